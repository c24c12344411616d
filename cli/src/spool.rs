//! Text that waits until it is known to be wanted: in memory at first, and beyond some size in a temporary file.

use std::fs::File;
use std::io::{self, Read, Seek, Write};

const MOST_BYTES_IN_MEMORY: usize = 32 << 20;

#[derive(Default)]
pub struct Spool {
    pieces: Vec<Piece>,
    bytes_in_memory: usize,
    file: Option<File>,
    /// The temporary folder is missing or full, so memory has to do.
    lacks_disk: bool,
}

enum Piece {
    Held(String),
    /// So many of the file's next bytes.
    Filed(usize),
}

impl Spool {
    pub fn push(&mut self, text: String) {
        if self.bytes_in_memory > MOST_BYTES_IN_MEMORY && !self.lacks_disk {
            match self.write(&text) {
                Ok(()) => return self.pieces.push(Piece::Filed(text.len())),
                Err(_) => self.lacks_disk = true,
            }
        }
        self.bytes_in_memory += text.capacity();
        self.pieces.push(Piece::Held(text));
    }

    fn write(&mut self, text: &str) -> io::Result<()> {
        let file = self.file.take().map_or_else(tempfile::tempfile, Ok)?;
        self.file.insert(file).write_all(text.as_bytes())
    }

    pub fn replay(&self, take: &mut dyn FnMut(&str)) -> io::Result<()> {
        self.file.as_ref().map(|mut file| file.rewind()).transpose()?;
        for piece in &self.pieces {
            match (piece, &self.file) {
                (Piece::Held(text), _) => take(text),
                (&Piece::Filed(bytes), Some(file)) => take(&io::read_to_string(file.take(bytes as u64))?),
                (Piece::Filed(_), None) => {}
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_does_not_fit_in_memory_comes_back_from_the_file() {
        let pieces = ["a".repeat(MOST_BYTES_IN_MEMORY + 1), "é".repeat(9), String::new(), "z".to_owned()];
        let (mut spool, mut back) = (Spool::default(), Vec::new());
        pieces.iter().for_each(|piece| spool.push(piece.clone()));
        assert_eq!(spool.bytes_in_memory, pieces[0].len());
        assert!(spool.replay(&mut |piece| back.push(piece.to_owned())).is_ok() && back == pieces);
    }
}

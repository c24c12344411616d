//! The building blocks of a table file, as views of its bytes.
//!
//! Unpacked, a file is a run of arrays, each behind its length in bytes and padded to eight. Nothing
//! names an array: `xtask/measure/src/tables/generator` writes them in the order in which they are read here.
//! Arrays past the end of the file are empty.

use std::fmt;

use bytemuck::Pod;

/// Stands for "none" where a number is expected.
pub(crate) const ABSENT: u16 = u16::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TablesError {
    /// Something else, such as a server's error page, or the tables of another release.
    WrongFormat,
    Damaged,
}

impl fmt::Display for TablesError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            TablesError::WrongFormat => "the file does not hold target tables for this release",
            TablesError::Damaged => "the target tables are damaged or incomplete",
        })
    }
}

impl std::error::Error for TablesError {}

pub(super) type Read<T> = Result<T, TablesError>;

/// The bytes must be aligned to eight.
pub(super) struct Cursor(pub &'static [u8]);

impl Cursor {
    pub fn array<T: Pod>(&mut self) -> Read<&'static [T]> {
        let Some((&length, rest)) = self.0.split_first_chunk() else { return Ok(&[]) };
        let length = usize::try_from(u64::from_le_bytes(length)).map_err(|_| TablesError::Damaged)?;
        let bytes = rest.get(..length).ok_or(TablesError::Damaged)?;
        self.0 = rest.get(length.next_multiple_of(8)..).ok_or(TablesError::Damaged)?;
        bytemuck::try_cast_slice(bytes).map_err(|_| TablesError::Damaged)
    }

    pub fn text(&mut self) -> Read<&'static str> {
        str::from_utf8(self.array()?).map_err(|_| TablesError::Damaged)
    }

    pub fn lists<T: Pod>(&mut self) -> Read<Lists<T>> {
        Ok(Lists { bounds: self.array()?, items: self.array()? })
    }
}

/// Numbered lists. Records refer to them by number, and so share equal ones.
pub(crate) struct Lists<T: 'static> {
    bounds: &'static [u32],
    items: &'static [T],
}

impl<T> Lists<T> {
    #[inline]
    pub fn get(&self, list: u16) -> &'static [T] {
        let list = usize::from(list);
        match self.bounds.get(list..list + 2) {
            Some(bounds) => &self.items[bounds[0] as usize..bounds[1] as usize],
            None => &[],
        }
    }
}

/// A set of small numbers, without its trailing empty words.
#[derive(Clone, Copy)]
pub struct Bits<'a>(pub &'a [u32]);

impl Bits<'_> {
    #[inline]
    pub fn has(self, index: usize) -> bool {
        self.0.get(index / 32).is_some_and(|word| word >> (index % 32) & 1 != 0)
    }
}

/// The positions of the set bits in `words`, lowest first.
pub fn set_bits(words: impl Iterator<Item = u32>) -> impl Iterator<Item = usize> {
    words.enumerate().flat_map(|(at, mut word)| {
        std::iter::from_fn(move || {
            let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
            word &= word - 1;
            Some(at * 32 + bit)
        })
    })
}

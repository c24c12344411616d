//! zlib streams that start from a preset dictionary (RFC 1950's `FDICT`) of what `llc` usually prints.
//!
//! A short function has little to repeat, so the dictionary takes a third off its link. It is part of
//! format 1 and must never change. `miniz_oxide` has no call for one, so it is passed through the
//! stream first, and that part is left out.

use adler2::adler32_slice;
use miniz_oxide::deflate::core::{
    CompressorOxide, TDEFLFlush, compress_to_output, create_comp_flags_from_zip_params,
};
use miniz_oxide::inflate::{self, DecompressError, TINFLStatus};

use super::{LinkError, MAX_UNPACKED_BYTES, to_json};

const HEADER: [u8; 2] = [0x78, 0xf9];
const HAS_DICTIONARY: u8 = 0x20;

/// As a JSON string, since that is how the text stands in a link.
fn dictionary() -> Vec<u8> {
    to_json(&include_str!("dictionary.txt").replace('\r', "")).into_bytes()
}

pub fn pack(data: &[u8]) -> Vec<u8> {
    // The best level takes seconds on a large dump, whose link is too long to post anyway.
    let level = if data.len() < 1 << 20 { 9 } else { 3 };
    let mut compressor = Box::new(CompressorOxide::new(create_comp_flags_from_zip_params(level, 0, 0)));
    let dictionary = dictionary();
    compress_to_output(&mut compressor, &dictionary, TDEFLFlush::Sync, |_| true);
    let mut packed = [&HEADER[..], &adler32_slice(&dictionary).to_be_bytes()].concat();
    compress_to_output(&mut compressor, data, TDEFLFlush::Finish, |bytes| {
        packed.extend_from_slice(bytes);
        true
    });
    packed.extend(adler32_slice(data).to_be_bytes());
    packed
}

/// Takes a stream without the dictionary too.
pub fn unpack(packed: &[u8]) -> Result<Vec<u8>, LinkError> {
    if packed.get(1).is_none_or(|flags| flags & HAS_DICTIONARY == 0) {
        return Ok(inflate::decompress_to_vec_zlib_with_limit(packed, MAX_UNPACKED_BYTES)?);
    }
    let (&[_, _, id @ ..], rest) = packed.split_first_chunk::<6>().ok_or(LinkError::CutOff)?;
    let (stream, &sum) = rest.split_last_chunk().ok_or(LinkError::CutOff)?;
    let dictionary = dictionary();
    if u32::from_be_bytes(id) != adler32_slice(&dictionary) {
        return Err(LinkError::Damaged);
    }
    let length = dictionary.len() as u16;
    let as_stored_block =
        [&[0][..], &length.to_le_bytes(), &(!length).to_le_bytes(), &dictionary, stream].concat();
    let mut data =
        inflate::decompress_to_vec_with_limit(&as_stored_block, dictionary.len() + MAX_UNPACKED_BYTES)?;
    data.drain(..dictionary.len());
    if u32::from_be_bytes(sum) == adler32_slice(&data) { Ok(data) } else { Err(LinkError::Damaged) }
}

impl From<DecompressError> for LinkError {
    fn from(error: DecompressError) -> LinkError {
        match error.status {
            TINFLStatus::HasMoreOutput => LinkError::TooLarge,
            TINFLStatus::FailedCannotMakeProgress | TINFLStatus::NeedsMoreInput => LinkError::CutOff,
            _ => LinkError::Damaged,
        }
    }
}

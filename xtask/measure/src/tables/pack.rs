//! Packs the generator's output, trying each of the filters that `tables::unpack` undoes.

use lanescope_core::tables::unpack::{MAGIC, SORTED_LINES, UNFILTERED};
use miniz_oxide::deflate::compress_to_vec_zlib;

const RECORD_SIZES: [u8; 7] = [2, 4, 8, 12, 16, 24, 32];

pub fn pack(mut arrays: &[u8]) -> Vec<u8> {
    let mut stream = Vec::new();
    while let Some((&length, rest)) = arrays.split_first_chunk() {
        let array = &rest[..u64::from_le_bytes(length) as usize];
        arrays = &rest[array.len().next_multiple_of(8)..];
        let fits = |size: &u8| array.len().is_multiple_of((*size).into());
        let by_record = RECORD_SIZES.into_iter().filter(fits).map(|size| (size, planes(array, size.into())));
        let others = by_record.chain(lines(array).map(|lines| (SORTED_LINES, lines)));
        let (filter, filtered) = others.fold((UNFILTERED, array.to_vec()), |best, other| {
            std::cmp::min_by_key(best, other, |(_, bytes)| cost(bytes))
        });
        stream.push(filter);
        stream.extend((filtered.len() as u32).to_le_bytes());
        stream.extend(filtered);
    }
    [MAGIC, &compress_to_vec_zlib(&stream, 10)].concat()
}

fn cost(bytes: &[u8]) -> usize {
    compress_to_vec_zlib(bytes, 3).len()
}

fn planes(array: &[u8], size: usize) -> Vec<u8> {
    let plane = |place| {
        let bytes = || array.iter().copied().skip(place).step_by(size);
        let steps =
            bytes().zip([0].into_iter().chain(bytes())).map(|(byte, previous)| byte.wrapping_sub(previous));
        let (plain, steps): (Vec<_>, Vec<_>) =
            ([0].into_iter().chain(bytes()).collect(), [1].into_iter().chain(steps).collect());
        std::cmp::min_by_key(plain, steps, |plane| cost(plane))
    };
    (0..size).flat_map(plane).collect()
}

fn lines(array: &[u8]) -> Option<Vec<u8>> {
    let (mut filtered, mut previous) = (Vec::new(), &[][..]);
    for line in array.strip_suffix(b"\n")?.split(|&byte| byte == b'\n') {
        let shared = line.iter().zip(previous).take(u8::MAX.into()).take_while(|(a, b)| a == b).count();
        filtered.extend([&[shared as u8], &line[shared..], b"\n"].concat());
        previous = line;
    }
    Some(filtered)
}

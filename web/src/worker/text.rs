//! Copies a text of the page into the worker's own memory.

use js_sys::{ArrayBuffer, JsString, Uint8Array};
use lanescope_protocol::{LargeLog, Text};
use wasm_bindgen::prelude::*;

use crate::Answer;

const CHUNK_BYTES: usize = 4 << 20;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = TextEncoder)]
    type Encoder;
    #[wasm_bindgen(constructor, js_class = "TextEncoder")]
    fn new() -> Encoder;
    #[wasm_bindgen(method, js_class = "TextEncoder", js_name = encodeInto)]
    fn encode_into(this: &Encoder, text: &JsString, bytes: &mut [u8]) -> Encoded;
    type Encoded;
    #[wasm_bindgen(method, getter)]
    fn read(this: &Encoded) -> u32;
    #[wasm_bindgen(method, getter)]
    fn written(this: &Encoded) -> usize;

    type Blob;
    #[wasm_bindgen(method)]
    fn slice(this: &Blob, start: usize, end: usize) -> Blob;
    type FileReaderSync;
    #[wasm_bindgen(constructor)]
    fn new() -> FileReaderSync;
    #[wasm_bindgen(method, catch, js_name = readAsArrayBuffer)]
    fn read_bytes(this: &FileReaderSync, blob: &Blob) -> Result<ArrayBuffer, JsValue>;
}

/// For a text that may be a large log.
pub fn input_of(text: &Text) -> Answer<String> {
    text.large_log().map_or_else(|| Ok(string_of(text)), read_log)
}

/// In chunks, so that there is never a second whole copy.
fn read_log(log: &LargeLog) -> Answer<String> {
    let (blob, length) = (log.blob().unchecked_into::<Blob>(), log.length() as usize);
    let (reader, mut bytes) = (FileReaderSync::new(), Vec::with_capacity(length));
    for start in (0..length).step_by(CHUNK_BYTES) {
        let chunk = reader.read_bytes(&blob.slice(start, start + CHUNK_BYTES));
        let chunk = chunk.map_err(|_| "The browser no longer has this log. Open its file again.")?;
        bytes.resize(start + chunk.byte_length() as usize, 0);
        Uint8Array::new(&chunk).copy_to(&mut bytes[start..]);
    }
    Ok(String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}

/// wasm-bindgen's own conversion copies one character at a time, which shows on a large text.
pub fn string_of(text: &Text) -> String {
    // Nearly all of it is ASCII, and a code unit of the rest takes at most three bytes.
    let (encoder, length) = (Encoder::new(), text.len() as u32);
    let mut bytes = vec![0; length as usize];
    let first = encoder.encode_into(&text.to_js(), &mut bytes);
    let (rest, written) = (text.to_js().slice(first.read(), length), first.written());
    bytes.resize(written + 3 * rest.length() as usize, 0);
    let second = encoder.encode_into(&rest, &mut bytes[written..]);
    bytes.truncate(written + second.written());
    String::from_utf8(bytes).expect("TextEncoder writes UTF-8")
}

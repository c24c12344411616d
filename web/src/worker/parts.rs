//! Loads a part of the engine. `web/split` makes the parts, and the stubs that call this.

use std::cell::Cell;

use js_sys::WebAssembly::{Instance, Module};
use js_sys::{Object, Reflect};
use lanescope_web::Reply;
use wasm_bindgen::prelude::*;

use crate::fetch;

thread_local! {
    /// A bit for each part.
    static LOADED: Cell<u32> = const { Cell::new(0) };
}

#[wasm_bindgen]
pub fn load_part(part: u32) {
    let is_new = LOADED.replace(LOADED.get() | 1 << part) != LOADED.get();
    if is_new && load(part).is_err() {
        crate::post(&Reply::Incomplete);
        wasm_bindgen::throw_str("a part of the engine is missing");
    }
}

#[cold]
fn load(part: u32) -> Result<Instance, JsValue> {
    let bytes = fetch::bytes(&format!("part-{part}.wasm"))?;
    let imports = Object::new();
    Reflect::set(&imports, &"first".into(), &wasm_bindgen::exports())?;
    Instance::new(&Module::new(&bytes)?, &imports)
}

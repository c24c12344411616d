//! What the page calls in TypeScript; `web/script/glue.ts` is the other side.

use js_sys::{Error, JsString};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "lanescope-glue")]
extern "C" {
    #[wasm_bindgen(js_name = assetUrl)]
    pub fn asset_url(path: &str) -> String;
    #[wasm_bindgen(js_name = startWorker)]
    pub fn start_worker() -> web_sys::Worker;
    #[wasm_bindgen(catch, js_name = readFile)]
    pub async fn read_file(file: &web_sys::Blob) -> Result<JsString, JsValue>;
    #[wasm_bindgen(catch, js_name = readLargeLog)]
    pub async fn read_large_log(file: &web_sys::Blob) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = holdIfLarge)]
    pub async fn hold_if_large(text: JsValue) -> Result<JsValue, JsValue>;
    pub fn appended(text: JsValue, addition: &str) -> JsValue;
    #[wasm_bindgen(js_name = fetchText)]
    pub fn fetch_text(url: &str) -> js_sys::Promise;
    #[wasm_bindgen(catch, js_name = copyText)]
    pub fn copy_text(text: &js_sys::Promise) -> Result<js_sys::Promise, JsValue>;
    #[wasm_bindgen(js_name = siteAddress)]
    pub fn site_address() -> String;
    #[wasm_bindgen(catch, js_name = chosenAddress)]
    pub fn chosen_address() -> Result<String, JsValue>;
    #[wasm_bindgen(catch, js_name = chooseAddress)]
    pub fn choose_address(address: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(catch, js_name = keepOffline)]
    pub async fn keep_offline(path: &str) -> Result<(), JsValue>;

    #[wasm_bindgen(js_name = saveWork)]
    pub fn save_work(saved: JsValue) -> js_sys::Promise;
    #[wasm_bindgen(catch, js_name = loadWork)]
    pub async fn load_work(id: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = recentWork)]
    pub async fn recent_work() -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = deleteWork)]
    pub async fn delete_work(id: Option<String>) -> Result<(), JsValue>;
    #[wasm_bindgen(js_name = rememberVisit)]
    pub fn remember_visit(visit: &str, saved: JsValue);
    #[wasm_bindgen(js_name = writeVisit)]
    pub fn write_visit() -> bool;
    #[wasm_bindgen(catch, js_name = recallVisit)]
    pub async fn recall_visit(visit: Option<String>) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = forgetVisits)]
    pub fn forget_visits(id: Option<String>);

    pub type Editor;
    #[wasm_bindgen(constructor)]
    pub fn new(listener: &JsValue, is_for_lesson: bool) -> Editor;
    #[wasm_bindgen(method)]
    pub fn mount(this: &Editor, parent: &web_sys::Element);
    #[wasm_bindgen(method)]
    pub fn load(this: &Editor, text: &JsValue) -> js_sys::Promise;
    #[wasm_bindgen(method)]
    pub fn flush(this: &Editor);
    #[wasm_bindgen(method, js_name = cursorLine)]
    pub fn cursor_line(this: &Editor) -> u32;
    #[wasm_bindgen(method, js_name = isAllSelected)]
    pub fn is_all_selected(this: &Editor) -> bool;
    #[wasm_bindgen(method, js_name = showProblems)]
    pub fn show_problems(this: &Editor, problems: JsValue);
    #[wasm_bindgen(method, js_name = showLines)]
    pub fn show_lines(this: &Editor, step: Option<u32>, selected: Option<u32>);
    #[wasm_bindgen(method, js_name = showFunction)]
    pub fn show_function(this: &Editor, line: u32);
    #[wasm_bindgen(method, js_name = goTo)]
    pub fn go_to(this: &Editor, line: u32, column: u32);
    #[wasm_bindgen(method, js_name = selectAll)]
    pub fn select_all(this: &Editor);
    #[wasm_bindgen(method)]
    pub fn find(this: &Editor);
}

/// What a rejected promise says.
pub fn cause(error: JsValue) -> String {
    error.dyn_ref::<Error>().map_or_else(|| "no reason given".to_owned(), |error| error.message().into())
}

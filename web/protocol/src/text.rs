//! Text that may be large.

use js_sys::JsString;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use crate::wire::attached;

#[cfg(target_arch = "wasm32")]
type Characters = JsValue;
#[cfg(not(target_arch = "wasm32"))]
type Characters = String;

/// In the browser it stays a JavaScript string, so the page passes it on without copying it. The text of
/// a `Setup` can also be a `LargeLog`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "AttachedText", into = "AttachedText")]
pub struct Text(Characters);

#[derive(Serialize, Deserialize)]
struct AttachedText(#[serde(with = "attached")] Preserved);

#[derive(Serialize, Deserialize)]
struct Preserved(#[serde(with = "serde_wasm_bindgen::preserve")] JsValue);

#[wasm_bindgen]
extern "C" {
    /// A log that stays in the browser's blob storage; `web/script/large_log.ts` is the other side.
    pub type LargeLog;
    #[wasm_bindgen(method, getter)]
    fn id(this: &LargeLog) -> JsValue;
    #[wasm_bindgen(method, getter)]
    pub fn blob(this: &LargeLog) -> JsValue;
    #[wasm_bindgen(method, getter)]
    pub fn head(this: &LargeLog) -> JsString;
    /// In bytes.
    #[wasm_bindgen(method, getter)]
    pub fn length(this: &LargeLog) -> u32;
}

#[cfg(target_arch = "wasm32")]
impl Text {
    pub fn of_value(value: JsValue) -> Text {
        Text(value)
    }

    /// A string or a `LargeLog`.
    pub fn to_value(&self) -> JsValue {
        self.0.clone()
    }

    pub fn large_log(&self) -> Option<&LargeLog> {
        (!self.0.is_string()).then(|| self.0.unchecked_ref())
    }

    /// In code units.
    pub fn len(&self) -> usize {
        self.large_log().map_or_else(|| self.to_js().length(), LargeLog::length) as usize
    }
}

#[cfg(not(target_arch = "wasm32"))]
impl Text {
    pub fn of_value(value: JsValue) -> Text {
        Text(value.as_string().unwrap_or_default())
    }

    pub fn to_value(&self) -> JsValue {
        self.0.as_str().into()
    }

    pub fn large_log(&self) -> Option<&LargeLog> {
        None
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Text {
    /// Of a large log, only its first lines.
    pub fn to_js(&self) -> JsString {
        self.large_log().map_or_else(|| self.to_value().unchecked_into(), LargeLog::head)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// Each message to the worker brings a new object for the same large log.
impl PartialEq for Text {
    fn eq(&self, other: &Text) -> bool {
        match self.large_log().zip(other.large_log()) {
            Some((log, other)) => log.id() == other.id(),
            None => self.0 == other.0,
        }
    }
}

impl From<Text> for AttachedText {
    fn from(text: Text) -> AttachedText {
        AttachedText(Preserved(text.to_value()))
    }
}

impl From<AttachedText> for Text {
    fn from(AttachedText(Preserved(text)): AttachedText) -> Text {
        Text::of_value(text)
    }
}

impl From<JsString> for Text {
    fn from(text: JsString) -> Text {
        Text::of_value(text.into())
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Text {
        Text(text.into())
    }
}

impl Default for Text {
    fn default() -> Text {
        "".into()
    }
}

//! What the page and the worker say to each other.
//!
//! The page asks, and the worker answers each question once, in order. Only plain data crosses, so
//! the engine stays out of the page's own download.

use lanescope_core::view;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;

pub trait Question: Into<Request> {
    type Answer: Serialize + DeserializeOwned;
}

macro_rules! questions {
    ($($question:ident -> $answer:ty,)*) => {
        #[derive(Serialize, Deserialize)]
        pub enum Request {
            $($question($question),)*
        }

        $(
            impl From<$question> for Request {
                fn from(question: $question) -> Request {
                    Request::$question(question)
                }
            }

            impl Question for $question {
                type Answer = $answer;
            }
        )*
    };
}

questions! {
    Draw -> view::Scene,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// The worker now listens. What is posted before this is lost.
    Started,
    Answer(#[serde(with = "serde_wasm_bindgen::preserve")] JsValue),
    Refusal(String),
    /// The worker's last words.
    Panic(String),
}

/// Lane masks need all of 64 bits.
pub fn to_message(value: &impl Serialize) -> Result<JsValue, serde_wasm_bindgen::Error> {
    value.serialize(&serde_wasm_bindgen::Serializer::new().serialize_large_number_types_as_bigints(true))
}

/// Which of two compared runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    #[default]
    First,
    Second,
}

/// One step of one run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    /// Counts runs. A question about any but the latest is refused.
    pub run: u32,
    pub side: Side,
    pub step: usize,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Draw {
    pub frame: Frame,
    pub request: view::Request,
}

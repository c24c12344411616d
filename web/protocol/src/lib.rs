//! What the page and the worker say to each other.
//!
//! The page asks, and the worker answers each question once, in order. Only plain data crosses, so
//! the engine stays out of the page's own download.

mod choices;
mod comparing;
mod compile;
mod lesson;
mod look;
mod run;
mod sharing;
mod steps;
mod text;
mod wire;

use js_sys::Array;
use lanescope_core::lesson::{Parsed, Term};
use lanescope_core::practice;
use lanescope_core::timeline::{BugEffect, Copies, Diff, Hit, StepFinding};
use lanescope_core::view::{self, Selection};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use choices::*;
pub use comparing::*;
pub use compile::*;
pub use lesson::*;
pub use look::*;
pub use run::*;
pub use sharing::*;
pub use steps::*;
pub use text::{LargeLog, Text};
pub use wire::{pack, to_object, unpack};

pub trait Question: Into<Request> {
    type Answer: Serialize + DeserializeOwned;
}

macro_rules! questions {
    ($($question:ident -> $answer:ty,)*) => {
        #[derive(Serialize, Deserialize)]
        pub enum Request {
            $($question(Box<$question>),)*
        }

        $(
            impl From<$question> for Request {
                fn from(question: $question) -> Request {
                    Request::$question(Box::new(question))
                }
            }

            impl Question for $question {
                type Answer = $answer;
            }
        )*
    };
}

questions! {
    Open -> Progress,
    Advance -> Progress,
    Check -> Option<Vec<StepFinding>>,
    CompareFunction -> Option<Parting>,
    TryBug -> BugEffect,
    Reduce -> Reduced,
    Draw -> view::Scene,
    Describe -> Step,
    Inspect -> Selected,
    Locate -> Selection,
    Find -> Option<usize>,
    LookUp -> Vec<Hit>,
    Why -> Option<usize>,
    StepHistogram -> Vec<Bucket>,
    ListSteps -> StepRows,
    CompareCopies -> Result<Copies, String>,
    Predict -> Option<practice::Question>,
    ListChanges -> Result<Diff, String>,
    ListProgram -> Program,
    ListReport -> Vec<Table>,
    TraceInst -> Life,
    Share -> Shared,
    Export -> Exported,
    VetExport -> Option<String>,
    ReadLink -> Opening,
    FindLink -> Option<Opening>,
    PlayLesson -> Parsed,
    ListTerms -> Vec<Term>,
}

/// The page posts an array of packed `Request`s, and the worker posts one of these, as an object.
#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// For each request, a packed `Result` whose error is a sentence for the user.
    Answers(#[serde(with = "serde_wasm_bindgen::preserve")] Array),
    /// After either of these, the worker is of no more use.
    Panic(String),
    Incomplete,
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

//! Links and exports.

use serde::{Deserialize, Serialize};

use crate::{Bookmark, Frame, Goal, Look, Setup, Side, Text};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Share {
    pub frame: Frame,
    /// The step of run B, and the side whose code is exported.
    pub beside: usize,
    pub side: Side,
    pub look: Look,
    pub note: String,
    pub llc_output: Text,
    pub lesson: Option<Bookmark>,
    /// The lesson from its first page, and nothing of the run.
    pub only_lesson: bool,
    pub only_function: bool,
    /// Where the link points.
    pub base: String,
}

#[derive(Serialize, Deserialize)]
pub struct Shared {
    /// The error says why there can be no link.
    pub url: Result<Text, String>,
    /// False if the text holds no function that could be cut out of it.
    pub can_shorten: bool,
    pub inside: Inside,
}

/// The texts that a link holds, apart from its note.
#[derive(Serialize, Deserialize)]
pub struct Inside {
    pub flags: String,
    pub input: Text,
    pub second_flags: String,
    pub second_input: Text,
    pub llc_output: Text,
    pub lesson: Text,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Product {
    Test,
    Output,
    Report,
    LinkFile,
    /// The link with the whole site, as one file.
    Html,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Export {
    pub share: Share,
    pub product: Product,
}

/// Why this step cannot be exported, or why `llc` could not read its test or would decide otherwise.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct VetExport(pub Frame);

#[derive(Serialize, Deserialize)]
pub struct Exported {
    pub extension: String,
    pub text: Text,
}

/// A URL, its fragment, or a link saved as a file.
#[derive(Serialize, Deserialize)]
pub struct ReadLink(pub Text);

/// A file or a paste. There is no answer if it is code, and neither a lesson nor a link in any of its forms.
#[derive(Serialize, Deserialize)]
pub struct FindLink(pub Text);

/// An input with everything that was on screen beside it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Opening {
    pub setup: Setup,
    pub goal: Goal,
    pub look: Look,
    pub note: String,
    pub llc_output: Text,
    /// If the input is empty, the lesson's page gives it.
    #[serde(default)]
    pub lesson: Option<Bookmark>,
}

impl Opening {
    pub fn of_lesson(text: Text, page: usize) -> Opening {
        Opening { lesson: Some(Bookmark { text, page, answers: Vec::new() }), ..Opening::of(Text::default()) }
    }

    pub fn of(text: Text) -> Opening {
        Opening {
            setup: Setup { text, ..Setup::default() },
            goal: Goal::START,
            look: Look::default(),
            note: String::new(),
            llc_output: Text::default(),
            lesson: None,
        }
    }
}

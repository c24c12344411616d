//! A lesson's text, and the reader's place in it.

use serde::{Deserialize, Serialize};

use crate::Text;

/// It holds the whole lesson, so saved work and links outlast any change to the file that it came from.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bookmark {
    pub text: Text,
    pub page: usize,
    /// Each choice that the reader has made, with its page, the latest last.
    pub answers: Vec<(usize, usize)>,
}

/// Runs every page, to check its claims and fill in its numbers.
#[derive(Serialize, Deserialize)]
pub struct PlayLesson(pub Text);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ListTerms;

//! Share links: everything on screen, in a URL's fragment or in a file. `docs/links.md` is the format.
//!
//! A fragment is `VERSION.DATA`, where the data is JSON, compressed by zlib and written in base64url.
//! A file is the same JSON, with the version as its first field. Every later release reads every
//! earlier version, and fields that a reader does not know are ignored.

mod address;
mod error;
mod html;
mod only;
mod packing;
mod passed_on;

use base64::Engine;
use serde::{Deserialize, Serialize};

pub use address::{ADDRESS_VARIABLE, Address, LOCAL_PORT};
pub use error::LinkError;
pub use html::HTML_TEMPLATE;
use passed_on::BASE64;

use crate::timeline::StepName;

pub const VERSION: u32 = 1;

/// The most JSON that a fragment may unpack to. Browsers take no URL that holds more real code.
pub const MAX_UNPACKED_BYTES: usize = 64 << 20;

/// GitHub shows a longer link as plain text.
pub const MAX_CLICKABLE_LINK_CHARS: usize = 4096;

/// A GitHub comment holds 65,536 characters, and the link should leave room for a few words.
pub const MAX_COMMENT_LINK_CHARS: usize = 65_000;

pub const FILE_EXTENSION: &str = "lanescope";

/// Where a link's `view` holds the pasted output of `llc`.
pub const LLC_OUTPUT: &str = "llc";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    /// Target, passes, options and bug switches, as `Flags` prints them.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub flags: String,
    /// The flags of a second run, shown beside the first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compare: Option<String>,
    /// Its input, if that is not `input`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compare_input: Option<String>,
    /// `None` for the first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    /// `None` for step 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<StepName>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
    /// The page's own state: selection, panes and cameras.
    #[serde(default, skip_serializing_if = "serde_json::Map::is_empty")]
    pub view: serde_json::Map<String, serde_json::Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lesson: Option<LinkedLesson>,
    /// The text as the user gave it. If it is empty, the lesson's page sets the scene.
    pub input: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LinkedLesson {
    /// The whole file, so that the link outlasts any change to it.
    pub text: String,
    /// From 0.
    #[serde(default)]
    pub page: usize,
}

#[derive(Deserialize)]
struct FileVersion {
    lanescope: u32,
}

impl Link {
    /// A link to its first page, if `text` is a lesson.
    pub fn of_lesson(text: &str) -> Option<Link> {
        let lesson =
            crate::lesson::is_lesson(text).then(|| LinkedLesson { text: text.to_owned(), page: 0 })?;
        Some(Link { lesson: Some(lesson), ..Link::default() })
    }

    /// What follows the `#`. Fails only where `from_fragment` would refuse the result as too large.
    pub fn to_fragment(&self) -> Result<String, LinkError> {
        let json = to_json(self);
        if json.len() > MAX_UNPACKED_BYTES {
            return Err(LinkError::TooLarge);
        }
        Ok(format!("{VERSION}.{}", BASE64.encode(packing::pack(json.as_bytes()))))
    }

    pub fn to_file(&self) -> String {
        let fields = &to_json(self)[1..];
        format!("{{\"lanescope\":{VERSION},{fields}\n")
    }

    /// Whether `text` is meant for `from_file`, and not to be read as code.
    pub fn is_file(text: &str) -> bool {
        let fields = without_mark(text).trim_start().strip_prefix('{');
        fields.is_some_and(|fields| fields.trim_start().starts_with('"') && fields.contains("\"lanescope\""))
    }

    pub fn from_file(text: &str) -> Result<Link, LinkError> {
        let text = without_mark(text);
        check_version(serde_json::from_str::<FileVersion>(text)?.lanescope)?;
        Ok(serde_json::from_str(text)?)
    }
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a link has only string keys")
}

fn without_mark(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

fn check_version(version: u32) -> Result<(), LinkError> {
    match version {
        0 => Err(LinkError::NotALink),
        1..=VERSION => Ok(()),
        newer => Err(LinkError::Newer(newer)),
    }
}

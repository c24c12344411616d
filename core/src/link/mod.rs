//! Share links: everything on screen, in a URL's fragment or in a file. `docs/links.md` is the format.
//!
//! A fragment is `VERSION.DATA`, where the data is JSON, compressed by zlib and written in base64url.
//! A file is the same JSON, with the version as its first field. Every later release reads every
//! earlier version, and fields that a reader does not know are ignored.

mod error;
mod packing;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use serde::{Deserialize, Serialize};

pub use error::LinkError;

use crate::timeline::StepName;

pub const VERSION: u32 = 1;

/// The most JSON that a fragment may unpack to. Browsers take no URL that holds more real code.
pub const MAX_UNPACKED_BYTES: usize = 64 << 20;

/// A GitHub comment holds 65,536 characters, and the link should leave room for a few words.
pub const MAX_COMMENT_LINK_CHARS: usize = 65_000;

pub const FILE_EXTENSION: &str = "lanescope";

/// A last group of characters that was cut short must reach zlib, which then knows that it was.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::URL_SAFE,
    GeneralPurposeConfig::new()
        .with_encode_padding(false)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    /// Target, passes, options and bug switches, as `Flags` prints them.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub flags: String,
    /// The flags of a second run, shown beside the first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compare: Option<String>,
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
    /// The text as the user gave it.
    pub input: String,
}

#[derive(Deserialize)]
struct FileVersion {
    lanescope: u32,
}

impl Link {
    /// What follows the `#`. Fails only where `from_fragment` would refuse the result as too large.
    pub fn to_fragment(&self) -> Result<String, LinkError> {
        let json = to_json(self);
        if json.len() > MAX_UNPACKED_BYTES {
            return Err(LinkError::TooLarge);
        }
        Ok(format!("{VERSION}.{}", BASE64.encode(packing::pack(json.as_bytes()))))
    }

    /// Takes a whole URL as well.
    pub fn from_fragment(fragment: &str) -> Result<Link, LinkError> {
        let fragment = fragment.rsplit_once('#').map_or(fragment, |(_, fragment)| fragment);
        let (version, data) = fragment.trim().split_once('.').ok_or(LinkError::NotALink)?;
        check_version(version.parse().map_err(|_| LinkError::NotALink)?)?;
        let packed = BASE64.decode(data_characters(data)).map_err(|_| LinkError::Damaged)?;
        let json = String::from_utf8(packing::unpack(&packed)?)
            .map_err(|_| LinkError::Content("it is not UTF-8".into()))?;
        Ok(serde_json::from_str(&json)?)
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

/// Mail wraps a long link, and prose leaves its punctuation at the end of one.
fn data_characters(data: &str) -> String {
    let is_data = |c: &char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    let mut data: String = data.chars().filter(|c| !c.is_whitespace()).take_while(is_data).collect();
    if data.len() % 4 == 1 {
        data.pop();
    }
    data
}

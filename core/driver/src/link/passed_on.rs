//! Finds a link in the text with which people pass it on.
//!
//! Mail wraps and quotes a link, Markdown escapes it, and a redirecting service percent-encodes it. Words
//! that follow it do no harm, since a zlib stream tells its own end.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::{Link, LinkError, check_version, html, packing};
use crate::paste::{self, Form};
use crate::target::TableSource;
use crate::timeline::REPORT_LINK_LABEL;

/// A last group of characters that was cut short must reach zlib, which then knows that it was.
pub const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::URL_SAFE,
    GeneralPurposeConfig::new()
        .with_encode_padding(false)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

/// No browser opens an address of even half this length.
const MOST_MESSAGE_BYTES: usize = 4 << 20;

impl Link {
    /// Takes a fragment, a URL, or a message that holds one. Of several, the first that opens counts.
    pub fn from_fragment(text: &str) -> Result<Link, LinkError> {
        let text = restored(text);
        let mut best = LinkError::NotALink;
        for fragment in text.split('#') {
            match decode(fragment) {
                Ok(link) => return Ok(link),
                Err(LinkError::TooLarge) => return Err(LinkError::TooLarge),
                // The `#12.` that ends a sentence about an issue is no link of format 12.
                Err(LinkError::NotALink) => {}
                Err(error @ LinkError::Newer(_)) if best == LinkError::NotALink => best = error,
                Err(LinkError::Newer(_)) => {}
                Err(error) => best = error,
            }
        }
        Err(best)
    }

    /// The link that a file or a paste stands for. `None` if it is to be read as code, even code with a
    /// link in a comment.
    pub fn in_text(text: &str, tables: &dyn TableSource) -> Option<Result<Link, LinkError>> {
        if let Some(file) = html::link_file(super::without_mark(text)).or(Link::is_file(text).then_some(text))
        {
            return Some(Link::from_file(file));
        }
        if let Some(link) = Link::of_lesson(text) {
            return Some(Ok(link));
        }
        let has_address = text.len() <= MOST_MESSAGE_BYTES && text.contains("http");
        let is_comment = |line: &&str| ["# ", ";"].iter().any(|mark| line.trim_start().starts_with(mark));
        let message: String =
            has_address.then(|| text.split_inclusive('\n').filter(|line| !is_comment(line)))?.collect();
        let found = Link::from_fragment(&message);
        let is_code = || match paste::read(text, &paste::Options::default(), tables).form {
            Form::Empty => false,
            // A word of prose, or a line of a wrapped link, can pass for an instruction.
            Form::Body => found.is_err() && text.contains(" = "),
            _ => !text.contains(REPORT_LINK_LABEL),
        };
        (found != Err(LinkError::NotALink) && !is_code()).then_some(found)
    }
}

/// Undoes percent-encoding, and drops what wrapping, quoting and escaping put between a link's characters.
fn restored(text: &str) -> String {
    let once = percent_decode_str(text).decode_utf8_lossy();
    let twice = percent_decode_str(&once).decode_utf8_lossy();
    let is_margin = |c: char| c.is_whitespace() || c == '>';
    let is_added = |c: char| c.is_whitespace() || matches!(c, '\\' | '\u{ad}' | '\u{200b}' | '\u{feff}');
    // Quoted-printable mail ends a wrapped line with `=`.
    let lines = twice.lines().map(|line| line.trim_start_matches(is_margin).trim_end().trim_end_matches('='));
    lines.flat_map(str::chars).filter(|&c| !is_added(c)).collect()
}

fn decode(fragment: &str) -> Result<Link, LinkError> {
    let (version, data) = fragment.split_once('.').ok_or(LinkError::NotALink)?;
    check_version(version.parse().map_err(|_| LinkError::NotALink)?)?;
    let length = data.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte)).count();
    let data = &data[..length - usize::from(length % 4 == 1)];
    let packed = BASE64.decode(data).map_err(|_| LinkError::Damaged)?;
    let json = String::from_utf8(packing::unpack(&packed)?)
        .map_err(|_| LinkError::Content("it is not UTF-8".into()))?;
    Ok(serde_json::from_str(&json)?)
}

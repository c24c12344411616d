//! Booleans and numbers in a function's header, spelt in any of the ways that `llc` accepts.

use super::{Yaml, port};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScalarType {
    Boolean,
    Integer,
    /// An integer that is always decimal.
    Alignment,
}

pub fn boolean(text: &str) -> Option<bool> {
    let is_among = |words: [&str; 4]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    is_among(["true", "yes", "y", "on"])
        .then_some(true)
        .or_else(|| is_among(["false", "no", "n", "off"]).then_some(false))
}

/// As in C, with `0b` and `0o` too. It has 64 bits, with a sign or without.
pub fn integer(text: &str) -> Option<i128> {
    let (sign, magnitude) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let (radix, digits) = match magnitude.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &magnitude[2..]),
        [b'0', b'b' | b'B', ..] => (2, &magnitude[2..]),
        [b'0', b'o', ..] => (8, &magnitude[2..]),
        [b'0', ..] => (8, magnitude),
        _ => (10, magnitude),
    };
    let value = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    Some(sign * i128::from(value))
}

/// Respells each field of a known type as `llc` prints it. Fails on the first that is not of its type.
pub fn normalise(node: &mut Yaml) -> Result<(), Mistyped> {
    match node {
        Yaml::Scalar(_) => Ok(()),
        Yaml::List(rows) => rows.iter_mut().try_for_each(normalise),
        Yaml::Map(fields) => fields.iter_mut().try_for_each(|(key, value)| match value {
            Yaml::Scalar(text) => respell(key, text),
            _ => normalise(value),
        }),
    }
}

pub struct Mistyped {
    pub key: String,
    pub value: String,
    pub expected: &'static str,
}

fn respell(key: &str, text: &mut String) -> Result<(), Mistyped> {
    let (usual, expected) = match port::scalar_type(key) {
        None => return Ok(()),
        Some(ScalarType::Boolean) if text == "false" || text == "true" => return Ok(()),
        Some(ScalarType::Boolean) => (boolean(text).map(|value| value.to_string()), "`true` or `false`"),
        Some(ScalarType::Integer) => (integer(text).map(|value| value.to_string()), "a number"),
        Some(ScalarType::Alignment) => {
            (text.parse::<u64>().ok().map(|value| value.to_string()), "a decimal number")
        }
    };
    *text = usual.ok_or_else(|| Mistyped { key: key.to_owned(), value: text.clone(), expected })?;
    Ok(())
}

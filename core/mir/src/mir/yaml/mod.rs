//! The small YAML values in a function's header.

mod usual;

use std::fmt::Write;

use saphyr_parser::{Event, Parser, ScalarStyle};

use super::lines::Lines;
use super::scalars::{self, Mistyped};
use super::{Diagnostic, port};

/// LLVM's own headers nest four deep.
const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Yaml {
    Scalar(String),
    List(Vec<Yaml>),
    Map(Vec<(String, Yaml)>),
}

impl Default for Yaml {
    fn default() -> Yaml {
        Yaml::Map(Vec::new())
    }
}

impl From<&str> for Yaml {
    fn from(text: &str) -> Yaml {
        Yaml::Scalar(text.to_owned())
    }
}

impl Yaml {
    /// Booleans and numbers get the spelling that `llc` prints. Other keys with no value are left out.
    pub(super) fn parse(lines: Lines<'_>) -> Result<Yaml, Diagnostic> {
        let mut node = usual::parse(lines.text()).map_or_else(|| Yaml::parse_as_written(lines), Ok)?;
        let Err(Mistyped { key, value, expected }) = scalars::normalise(&mut node) else { return Ok(node) };
        let place = lines.clone().find_map(|line| {
            let after_key = line.text.find(&key)? + key.len();
            Some((line.number, after_key + line.text[after_key..].find(&value)?))
        });
        let (line, column) = place.unwrap_or((lines.number(), 0));
        let found = if value.is_empty() { String::new() } else { format!(", not `{value}`") };
        Err(Diagnostic::error(line, column as u32 + 1, format!("`{key}` needs {expected}{found}")))
    }

    fn parse_as_written(lines: Lines<'_>) -> Result<Yaml, Diagnostic> {
        let error = |at: &saphyr_parser::Marker, cause: &str| {
            let last = lines.text().trim_end().lines().count().max(1);
            let line = lines.number() + at.line().clamp(1, last) as u32 - 1;
            Diagnostic::error(line, at.col() as u32 + 1, format!("bad YAML: {cause}"))
        };
        // Each open collection, with the key that waits for its value.
        let mut open: Vec<(Yaml, Option<String>)> = Vec::new();
        // White space at the end of a line must not count, and to YAML a tab there can.
        let text = lines.text().split('\n').map(str::trim_ascii_end).collect::<Vec<_>>().join("\n");
        for event in Parser::new_from_str(&text) {
            let (event, span) = event.map_err(|failure| error(failure.marker(), failure.info()))?;
            let value = match event {
                Event::MappingStart(..) | Event::SequenceStart(..) if open.len() == MAX_DEPTH => {
                    return Err(error(&span.start, &format!("nested more than {MAX_DEPTH} deep")));
                }
                Event::MappingStart(..) => {
                    open.push((Yaml::default(), None));
                    continue;
                }
                Event::SequenceStart(..) => {
                    open.push((Yaml::List(Vec::new()), None));
                    continue;
                }
                Event::MappingEnd | Event::SequenceEnd => open.pop().map(|(done, _)| done),
                Event::Scalar(text, ScalarStyle::Plain, ..) if text.is_empty() || text == "~" => None,
                Event::Scalar(text, ..) => Some(Yaml::Scalar(text.into_owned())),
                Event::Alias(_) => return Err(error(&span.start, "MIR has no aliases")),
                _ => continue,
            };
            match open.last_mut() {
                None => return Ok(value.unwrap_or_default()),
                Some((Yaml::Map(fields), waiting)) => match (waiting.take(), value) {
                    (Some(key), value) => {
                        let value = value.or_else(|| port::scalar_type(&key).map(|_| "".into()));
                        fields.extend(value.map(|value| (key, value)))
                    }
                    (None, Some(Yaml::Scalar(key))) => *waiting = Some(key),
                    (None, _) => return Err(error(&span.start, "expected a key")),
                },
                Some((Yaml::List(items), _)) => items.extend(value),
                Some((Yaml::Scalar(_), _)) => {}
            }
        }
        Ok(Yaml::default())
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Yaml::Scalar(text) => Some(text),
            _ => None,
        }
    }

    /// Empty unless this is a list.
    pub fn items(&self) -> &[Yaml] {
        match self {
            Yaml::List(items) => items,
            _ => &[],
        }
    }

    /// Empty unless this is a map.
    pub fn fields(&self) -> &[(String, Yaml)] {
        match self {
            Yaml::Map(fields) => fields,
            _ => &[],
        }
    }

    /// `path` is keys joined by dots.
    pub fn node(&self, path: &str) -> Option<&Yaml> {
        let (key, rest) = first_key(path);
        let child = &self.fields().iter().find(|field| field.0 == key)?.1;
        rest.map_or(Some(child), |rest| child.node(rest))
    }

    pub fn node_mut(&mut self, path: &str) -> Option<&mut Yaml> {
        let (Yaml::Map(fields), (key, rest)) = (self, first_key(path)) else { return None };
        let child = &mut fields.iter_mut().find(|field| field.0 == key)?.1;
        match rest {
            Some(rest) => child.node_mut(rest),
            None => Some(child),
        }
    }

    pub fn get(&self, path: &str) -> Option<&str> {
        self.node(path)?.as_str()
    }

    pub fn number(&self, path: &str) -> Option<i64> {
        scalars::integer(self.get(path)?).map(|value| value as i64)
    }

    /// Makes the maps on the way, if they are missing.
    pub fn set(&mut self, path: &str, value: Yaml) {
        let mut fields = match std::mem::take(self) {
            Yaml::Map(fields) => fields,
            _ => Vec::new(),
        };
        let (key, rest) = first_key(path);
        let position = fields.iter().position(|field| field.0 == key).unwrap_or(fields.len());
        if position == fields.len() {
            fields.push((key.to_owned(), Yaml::default()));
        }
        match rest {
            Some(rest) => fields[position].1.set(rest, value),
            None => fields[position].1 = value,
        }
        *self = Yaml::Map(fields);
    }

    pub fn remove(&mut self, path: &str) -> Option<Yaml> {
        let (parent, key) = match path.rsplit_once('.') {
            Some((parent, key)) => (self.node_mut(parent)?, key),
            None => (self, path),
        };
        let Yaml::Map(fields) = parent else { return None };
        Some(fields.remove(fields.iter().position(|field| field.0 == key)?).1)
    }

    /// Writes `key: self`, laid out much as `llc` does.
    pub(super) fn write_field(&self, key: &str, indent: usize, out: &mut String) {
        let spaces = |count: usize| std::iter::repeat_n(' ', count);
        out.extend(spaces(indent));
        write_scalar(key, out);
        out.push(':');
        match self {
            Yaml::Map(fields) if !fields.is_empty() && (indent == 0 || fields.len() > 2) => {
                out.push('\n');
                fields.iter().for_each(|(key, value)| value.write_field(key, indent + 2, out));
            }
            Yaml::List(items) if items.iter().any(|item| item.as_str().is_none()) => {
                out.push('\n');
                for item in items {
                    out.extend(spaces(indent + 2));
                    out.push_str("- ");
                    item.write_inline(out);
                    out.push('\n');
                }
            }
            _ => {
                out.extend(spaces(16usize.saturating_sub(key.len()).max(1)));
                self.write_inline(out);
                out.push('\n');
            }
        }
    }

    pub(super) fn write_inline(&self, out: &mut String) {
        match self {
            Yaml::Scalar(text) => write_scalar(text, out),
            Yaml::List(items) if items.is_empty() => out.push_str("[]"),
            Yaml::Map(fields) if fields.is_empty() => out.push_str("{}"),
            Yaml::List(items) => {
                for (position, item) in items.iter().enumerate() {
                    out.push_str(if position == 0 { "[ " } else { ", " });
                    item.write_inline(out);
                }
                out.push_str(" ]");
            }
            Yaml::Map(fields) => {
                for (position, (key, value)) in fields.iter().enumerate() {
                    out.push_str(if position == 0 { "{ " } else { ", " });
                    write_scalar(key, out);
                    out.push_str(": ");
                    value.write_inline(out);
                }
                out.push_str(" }");
            }
        }
    }
}

fn first_key(path: &str) -> (&str, Option<&str>) {
    path.bytes()
        .position(|byte| byte == b'.')
        .map_or((path, None), |dot| (&path[..dot], Some(&path[dot + 1..])))
}

fn write_scalar(text: &str, out: &mut String) {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
    if text.bytes().all(is_plain) && text.bytes().any(|byte| byte != b'-' && byte != b'.') {
        out.push_str(text);
    } else if text.chars().any(char::is_control) {
        out.push('"');
        for character in text.chars() {
            if character.is_control() || matches!(character, '"' | '\\') {
                let _ = write!(out, "\\x{:02X}", character as u32);
            } else {
                out.push(character);
            }
        }
        out.push('"');
    } else {
        out.push('\'');
        text.split_inclusive('\'')
            .for_each(|piece| out.extend([piece, if piece.ends_with('\'') { "'" } else { "" }]));
        out.push('\'');
    }
}

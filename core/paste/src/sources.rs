//! Source files that travel at the end of a text, so that a compile is one file:
//!
//! ```text
//! *** Source of gcd.c from line 1 ***
//! | unsigned gcd(unsigned a, unsigned b) {
//! ```

const BANNER_START: &str = "*** Source of ";
const BANNER_MIDDLE: &str = " from line ";
const BANNER_END: &str = " ***";

/// A file, or a run of its lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source<'a> {
    pub name: &'a str,
    pub first_line: u32,
    pub lines: Vec<&'a str>,
}

impl Source<'_> {
    pub fn append_to(&self, text: &mut String) {
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        let (name, first_line) = (self.name.replace(['\n', '\r'], " "), self.first_line.to_string());
        text.extend([BANNER_START, &name, BANNER_MIDDLE, &first_line, BANNER_END, "\n"]);
        text.extend(self.lines.iter().flat_map(|line| ["| ", line, "\n"]));
    }
}

pub fn append_source(text: &mut String, name: &str, source: &str) {
    Source { name, first_line: 1, lines: source.lines().collect() }.append_to(text);
}

pub fn sources(text: &str) -> Vec<Source<'_>> {
    let mut sources: Vec<Source<'_>> = Vec::new();
    for line in text[without_sources(text).len()..].lines() {
        if let Some((name, first_line)) = banner(line) {
            sources.push(Source { name, first_line, lines: Vec::new() });
        } else if let Some((source, line)) = sources.last_mut().zip(quoted(line)) {
            source.lines.push(line);
        }
    }
    sources
}

/// Reads from the end, and so takes no longer for a large log.
pub fn without_sources(text: &str) -> &str {
    let (mut start, mut end) = (text.len(), text.len());
    for line in text.split_inclusive('\n').rev() {
        start -= line.len();
        if banner(line).is_some() {
            end = start;
        } else if quoted(line.trim_end()).is_none() && !line.trim_end().is_empty() {
            break;
        }
    }
    &text[..end]
}

fn banner(line: &str) -> Option<(&str, u32)> {
    let inside = line.strip_prefix(BANNER_START)?.trim_end().strip_suffix(BANNER_END)?;
    let (name, first_line) = inside.rsplit_once(BANNER_MIDDLE)?;
    Some((name, first_line.parse().ok()?))
}

/// An editor may have removed the space from an empty line.
fn quoted(line: &str) -> Option<&str> {
    line.strip_prefix("| ").or((line == "|").then_some(""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sources_come_back_as_they_were_written() {
        let mut text = "RET 0".to_owned();
        append_source(&mut text, "a from line 2.c", "int a;\r\n\n*** Source of b.c from line 1 ***\n");
        Source { name: "b.h", first_line: 40, lines: vec!["| b"] }.append_to(&mut text);
        let expected = [
            Source {
                name: "a from line 2.c",
                first_line: 1,
                lines: vec!["int a;", "", "*** Source of b.c from line 1 ***"],
            },
            Source { name: "b.h", first_line: 40, lines: vec!["| b"] },
        ];
        assert_eq!(without_sources(&text), "RET 0\n");
        for edited in [text.replace('\n', "\r\n"), text.replace("| \n", "|\n") + "\n\n", text] {
            assert_eq!(sources(&edited), expected);
        }
    }

    #[test]
    fn quoted_lines_with_no_banner_are_not_a_source() {
        assert_eq!(without_sources("| RET 0\n"), "| RET 0\n");
    }
}

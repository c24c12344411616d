//! A field as `llc` prints it: words, simple strings, and maps and lists of those.
//!
//! Headers are a third of a file of small functions, and a general parser takes longer over them than a pass takes
//! over the code. This gives up at anything else, and so never has an error to report.

use super::Yaml;

const DEEPEST_FLOW: usize = 4;
const DEEPEST_INDENT: usize = 16;
/// YAML has a limit of its own.
const LONGEST_KEY: usize = 256;

pub fn parse(text: &str) -> Option<Yaml> {
    let mut rest = Rest(text);
    rest.block_map(0).filter(|_| rest.0.is_empty())
}

#[derive(Clone, Copy)]
struct Rest<'a>(&'a str);

impl<'a> Rest<'a> {
    fn eat(&mut self, start: &str) -> Option<()> {
        self.0 = self.0.strip_prefix(start)?;
        Some(())
    }

    fn take(&mut self, belongs: impl Fn(u8) -> bool) -> &'a str {
        let taken;
        (taken, self.0) = self.0.split_at(self.0.bytes().take_while(|&byte| belongs(byte)).count());
        taken
    }

    fn spaces(&mut self) -> usize {
        self.take(|byte| byte == b' ').len()
    }

    fn indent(mut self) -> usize {
        self.spaces()
    }

    fn line_end(&mut self) -> Option<()> {
        self.spaces();
        self.eat("\n").or_else(|| self.eat("\r\n"))
    }

    fn word(&mut self) -> Option<&'a str> {
        let word = self.take(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.'));
        let first = word.strip_prefix('-').unwrap_or(word).bytes().next()?;
        (first.is_ascii_alphanumeric() || first == b'_').then_some(word)
    }

    fn key(&mut self) -> Option<String> {
        let key = self.word().filter(|key| key.len() <= LONGEST_KEY)?;
        self.eat(":").map(|()| key.to_owned())
    }

    /// Starts at the start of a line, as `block_list` does.
    fn block_map(&mut self, indent: usize) -> Option<Yaml> {
        let mut fields = Vec::new();
        while !self.0.is_empty() && self.indent() == indent {
            self.spaces();
            let key = self.key()?;
            let is_spaced = self.spaces() > 0;
            let value = if self.line_end().is_some() {
                let inner = Some(self.indent()).filter(|&inner| inner > indent && inner <= DEEPEST_INDENT)?;
                if self.0[inner..].starts_with('-') { self.block_list(inner) } else { self.block_map(inner) }
            } else {
                self.rest_of_line(indent).filter(|_| is_spaced)
            };
            fields.push((key, value?));
        }
        (!fields.is_empty()).then_some(Yaml::Map(fields))
    }

    fn block_list(&mut self, indent: usize) -> Option<Yaml> {
        let mut items = Vec::new();
        while self.indent() == indent {
            self.spaces();
            self.eat("- ")?;
            items.push(self.rest_of_line(indent)?);
        }
        Some(Yaml::List(items))
    }

    fn rest_of_line(&mut self, indent: usize) -> Option<Yaml> {
        self.flow(indent, 0).filter(|_| self.line_end().is_some())
    }

    /// A value that may go on in lines which are indented by more than `indent`.
    fn flow(&mut self, indent: usize, depth: usize) -> Option<Yaml> {
        if self.eat("'").is_some() {
            let text = self.take(|byte| matches!(byte, b' '..=b'~') && byte != b'\'');
            return self.eat("'").map(|()| text.into());
        }
        let Some(end) = self.eat("{").map(|()| "}").or_else(|| self.eat("[").map(|()| "]")) else {
            return self.word().map(Yaml::from);
        };
        let (mut fields, mut items) = (Vec::new(), Vec::new());
        self.spaces();
        while self.eat(end).is_none() {
            if !fields.is_empty() || !items.is_empty() {
                self.eat(", ").or_else(|| self.eat(",").filter(|()| self.0.starts_with(['\r', '\n'])))?;
                if self.line_end().is_some() && self.spaces() <= indent {
                    return None;
                }
            }
            let key = if end == "}" { Some(self.key().filter(|_| self.spaces() > 0)?) } else { None };
            let value = (depth < DEEPEST_FLOW).then(|| self.flow(indent, depth + 1))??;
            match key {
                Some(key) => fields.push((key, value)),
                None => items.push(value),
            }
            self.spaces();
        }
        Some(if end == "}" { Yaml::Map(fields) } else { Yaml::List(items) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mir::lines::Lines;

    const FIELDS: [&str; 5] = [
        "name:            _Z1f.cold\n",
        "stack:           []\n",
        "liveins:\n  - { reg: '$x0', virtual-reg: '' }\n  - { reg: '$x1', flags: [ A, 'b c' ] }\n",
        "fixedStack:\n  - { id: 0, offset: -16, \n      stack-id: default }\n",
        "info:\r\n  mode:\r\n    ieee:  true\r\n  none: {}\r\n  x: { reg: '$v0', mask: 1023 }\r\n",
    ];

    #[test]
    fn whatever_is_read_here_the_library_reads_alike() {
        let mut read = 0;
        for field in FIELDS {
            assert!(parse(field).is_some(), "{field}");
            for at in 0..field.len() {
                let inserted = " \n\t\r-:,'\"#{}[]a.~é&|".chars().map(String::from);
                for (put, cut) in
                    inserted.flat_map(|it| [(it.clone(), 0), (it, 1)]).chain([(String::new(), 1)])
                {
                    let text = format!("{}{put}{}", &field[..at], &field[at + cut..]);
                    let Some(ours) = parse(&text) else { continue };
                    assert_eq!(Ok(ours), Yaml::parse_as_written(Lines::new(&text)), "{text:?}");
                    read += 1;
                }
            }
        }
        assert!(read > 500, "{read}");
    }
}

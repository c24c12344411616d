//! One line of the notation, as labels and statements whose names are still text.

use crate::tables::plain::{self, Operators};
use crate::tables::{Opcode, SubReg};

#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a str,
    /// From 1.
    pub column: u32,
}

#[derive(Clone, Copy)]
pub enum Term<'a> {
    Def(Word<'a>, SubReg),
    Use(Word<'a>, SubReg),
    Number(i64),
    Label(Word<'a>),
    Callee(Word<'a>),
    Slot(u16),
}

pub enum Item<'a> {
    Label(Word<'a>),
    /// `pair p, q`
    Pairs(Vec<Term<'a>>),
    /// Its terms are in the order of the instruction's operands. A PHI's label follows its source.
    Statement(Opcode, Vec<Term<'a>>),
}

/// A column and a cause.
pub type Fault = (u32, String);
type Parsed<T> = Result<T, Fault>;

const ASSIGNMENTS: [&str; 4] = [":=", "<-", "←", "="];
const KEYWORDS: [&str; 5] = ["if", "else", "goto", "return", "undefined"];

/// What the line holds before its first error, each item with its column.
pub fn parse(line: &str) -> (Vec<(u32, Item<'_>)>, Option<Fault>) {
    let (mut cursor, mut items) = (Cursor::new(line), Vec::new());
    let fault = cursor.line(&mut items).err();
    (items, fault)
}

/// Whether the line starts as `a =` does, whatever follows.
pub fn assigns(line: &str) -> bool {
    let mut cursor = Cursor::new(line);
    cursor.word().is_some() && cursor.take_assignment()
}

#[derive(Clone, Copy)]
struct Cursor<'a> {
    rest: &'a str,
    column: u32,
}

impl<'a> Cursor<'a> {
    fn new(line: &'a str) -> Cursor<'a> {
        let code = line.split('#').next().and_then(|code| code.split("//").next());
        let mut cursor = Cursor { rest: code.unwrap_or(""), column: 1 };
        cursor.skip(0);
        cursor
    }

    /// And the spaces after them.
    fn skip(&mut self, bytes: usize) {
        let rest = self.rest[bytes..].trim_start();
        self.column += self.rest[..self.rest.len() - rest.len()].chars().count() as u32;
        self.rest = rest;
    }

    fn take(&mut self, sign: &str) -> bool {
        self.rest.starts_with(sign).then(|| self.skip(sign.len())).is_some()
    }

    fn take_assignment(&mut self) -> bool {
        !self.rest.starts_with("==") && ASSIGNMENTS.iter().any(|sign| self.take(sign))
    }

    fn expected<T>(&self, what: &str) -> Parsed<T> {
        let found = self.rest.split_whitespace().next().map_or("the end of the line".to_owned(), |next| {
            format!("`{}`", &next[..next.floor_char_boundary(20)])
        });
        Err((self.column, format!("expected {what}, but found {found}")))
    }

    fn require(&mut self, sign: &str) -> Parsed<()> {
        if self.take(sign) { Ok(()) } else { self.expected(&format!("`{sign}`")) }
    }

    /// Reads on only if `read` finds what it wants.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Cursor<'a>) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    /// Passes name their own registers `%5`, and their own blocks `bb.5`.
    fn word(&mut self) -> Option<Word<'a>> {
        let body = match self.rest.strip_prefix('%') {
            Some(number) => Some(number).filter(|it| it.starts_with(|c: char| c.is_ascii_digit()))?,
            None => Some(self.rest).filter(|it| it.starts_with(|c: char| c.is_alphabetic() || c == '_'))?,
        };
        let after = body.trim_start_matches(|c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '\''));
        let word = Word { text: &self.rest[..self.rest.len() - after.len()], column: self.column };
        self.skip(word.text.len());
        Some(word)
    }

    fn keyword(&mut self, wanted: &str) -> bool {
        let is_assigned = |mut after: Cursor| after.take_assignment();
        self.attempt(|it| it.word().filter(|word| word.text == wanted && !is_assigned(*it))).is_some()
    }

    /// `name:`
    fn label(&mut self) -> Option<Word<'a>> {
        self.attempt(|it| it.word().filter(|_| !it.rest.starts_with(":=") && it.take(":")))
    }

    fn destination(&mut self) -> Parsed<Term<'a>> {
        self.word().map_or_else(|| self.expected("a label"), |word| Ok(Term::Label(word)))
    }

    fn register(&mut self, term: fn(Word<'a>, SubReg) -> Term<'a>, what: &str) -> Parsed<Term<'a>> {
        let Some(word) = self.attempt(|it| it.word().filter(|word| !KEYWORDS.contains(&word.text))) else {
            return self.expected(what);
        };
        match word.text.split_once('.') {
            None => Ok(term(word, SubReg::NONE)),
            Some((text, "lo")) => Ok(term(Word { text, ..word }, plain::LOW)),
            Some((text, "hi")) => Ok(term(Word { text, ..word }, plain::HIGH)),
            Some((text, _)) => {
                Err((word.column, format!("the halves of a pair are `{text}.lo` and `{text}.hi`")))
            }
        }
    }

    fn name(&mut self) -> Parsed<Term<'a>> {
        self.register(Term::Use, "a name")
    }

    fn new_name(&mut self) -> Parsed<Term<'a>> {
        self.register(Term::Def, "a name")
    }

    fn is_at_number(&self) -> bool {
        self.rest.strip_prefix('-').unwrap_or(self.rest).starts_with(|c: char| c.is_ascii_digit())
    }

    fn value(&mut self) -> Parsed<Term<'a>> {
        if !self.is_at_number() {
            return self.register(Term::Use, "a name or a number");
        }
        let after = self.rest[1..].trim_start_matches(|c: char| c.is_alphanumeric() || c == '.');
        let text = &self.rest[..self.rest.len() - after.len()];
        let number = text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| i64::from_str_radix(hex, 16));
        let Ok(number) = number else { return self.expected("a whole number that fits in 64 bits") };
        self.skip(text.len());
        Ok(Term::Number(number))
    }

    fn list(&mut self, item: fn(&mut Cursor<'a>) -> Parsed<Term<'a>>) -> Parsed<Vec<Term<'a>>> {
        let mut terms = vec![item(self)?];
        while self.take(",") {
            terms.push(item(self)?);
        }
        Ok(terms)
    }

    fn operator(&mut self, group: Operators) -> Option<Opcode> {
        let fitting = group.signs().filter(|(sign, _)| self.rest.starts_with(sign));
        let (sign, opcode) = fitting.max_by_key(|(sign, _)| sign.len())?;
        self.skip(sign.len());
        Some(opcode)
    }

    fn is_at_end(&self) -> bool {
        self.rest.is_empty() || self.rest.starts_with(';')
    }

    fn line(&mut self, items: &mut Vec<(u32, Item<'a>)>) -> Parsed<()> {
        while !self.rest.is_empty() {
            let column = self.column;
            if let Some(label) = self.label() {
                items.push((column, Item::Label(label)));
            } else if !self.take(";") {
                let item = self.statement()?;
                let otherwise = match item {
                    Item::Statement(opcode, _)
                        if plain::opposite(opcode).is_some() && self.keyword("else") =>
                    {
                        self.keyword("goto");
                        Some((self.column, Item::Statement(plain::GOTO, vec![self.destination()?])))
                    }
                    _ => None,
                };
                if { *self }.operator(Operators::Binary).is_some() {
                    let rule = match item {
                        Item::Statement(plain::RETURN, _) => "`return` takes only names and numbers",
                        _ => "a statement has one operator at most",
                    };
                    return Err((self.column, format!("{rule}; set a name to the first part")));
                } else if !self.is_at_end() {
                    return self.expected("the end of the statement");
                }
                items.push((column, item));
                items.extend(otherwise);
            }
        }
        Ok(())
    }

    fn statement(&mut self) -> Parsed<Item<'a>> {
        let (opcode, terms) = if self.keyword("pair") {
            return Ok(Item::Pairs(self.list(Cursor::name)?));
        } else if self.keyword("goto") {
            (plain::GOTO, vec![self.destination()?])
        } else if self.keyword("if") {
            self.test()?
        } else if self.keyword("return") {
            (plain::RETURN, if self.is_at_end() { Vec::new() } else { self.list(Cursor::value)? })
        } else if self.keyword("input") {
            (plain::INPUT, self.list(Cursor::new_name)?)
        } else if self.keyword("use") {
            (plain::USE, self.list(Cursor::name)?)
        } else if let Some(call) = self.call()? {
            (plain::CALL, call)
        } else if let Some(mut place) = self.memory()? {
            self.assignment()?;
            match place[..] {
                [slot] => (plain::SPILL, vec![self.name()?, slot]),
                _ => {
                    place.push(self.value()?);
                    (plain::STORE, place)
                }
            }
        } else {
            let start = self.column;
            if ["while", "for", "do"].iter().any(|word| self.keyword(word)) {
                return Err((start, "a loop is a label and a jump back, as in `if i < n goto loop`".into()));
            }
            let def = self.register(Term::Def, "a statement such as `a = b + 1`")?;
            self.assignment()?;
            let (opcode, mut terms) = self.expression()?;
            terms.insert(0, def);
            (opcode, terms)
        };
        Ok(Item::Statement(opcode, terms))
    }

    fn assignment(&mut self) -> Parsed<()> {
        if self.take_assignment() { Ok(()) } else { self.expected("`=`") }
    }

    /// After `if`. A value by itself is compared with 0.
    fn test(&mut self) -> Parsed<(Opcode, Vec<Term<'a>>)> {
        let is_enclosed = self.take("(");
        let left = self.value()?;
        let (opcode, right) = match self.operator(Operators::Tests) {
            Some(opcode) => (Some(opcode), self.value()?),
            None => (Cursor::new("!=").operator(Operators::Tests), Term::Number(0)),
        };
        if is_enclosed {
            self.require(")")?;
        }
        match opcode.filter(|_| self.keyword("goto")) {
            Some(opcode) => Ok((opcode, vec![left, right, self.destination()?])),
            None => self.expected("a test and `goto`, as in `if a < b goto done`"),
        }
    }

    fn expression(&mut self) -> Parsed<(Opcode, Vec<Term<'a>>)> {
        if self.attempt(|it| ((it.keyword("phi") || it.keyword("φ")) && it.take("(")).then_some(())).is_some()
        {
            return Ok((Opcode::PHI, self.sources()?));
        } else if let Some(call) = self.call()? {
            return Ok((plain::CALL, call));
        } else if let Some(place) = self.memory()? {
            return Ok((if place.len() == 1 { plain::RELOAD } else { plain::LOAD }, place));
        } else if self.keyword("undefined") {
            return Ok((Opcode::IMPLICIT_DEF, Vec::new()));
        } else if self.take("(") {
            let halves = vec![self.name()?, self.require(",").and_then(|()| self.name())?];
            return self.require(")").map(|()| (Opcode::REG_SEQUENCE, halves));
        } else if !self.is_at_number()
            && let Some(opcode) = self.operator(Operators::Unary)
        {
            return Ok((opcode, vec![self.value()?]));
        }
        let left = self.value()?;
        Ok(match (self.operator(Operators::Binary), left) {
            (Some(opcode), _) => (opcode, vec![left, self.value()?]),
            (None, Term::Number(_)) => (plain::CONST, vec![left]),
            (None, _) => (Opcode::COPY, vec![left]),
        })
    }

    /// After `phi(`.
    fn sources(&mut self) -> Parsed<Vec<Term<'a>>> {
        let mut terms = Vec::new();
        loop {
            let label = self.label();
            terms.push(self.register(Term::Use, "a name, since a phi takes no numbers")?);
            terms.extend(label.map(Term::Label));
            if !self.take(",") {
                return self.require(")").map(|()| terms);
            }
        }
    }

    /// `f(a, b)`, perhaps after `call`.
    fn call(&mut self) -> Parsed<Option<Vec<Term<'a>>>> {
        let callee = self.attempt(|it| {
            it.keyword("call");
            it.word().filter(|_| it.take("("))
        });
        let Some(callee) = callee else { return Ok(None) };
        let mut terms = if self.rest.starts_with(')') { Vec::new() } else { self.list(Cursor::value)? };
        terms.insert(0, Term::Callee(callee));
        self.require(")").map(|()| Some(terms))
    }

    /// A base and an offset, or a stack slot.
    fn memory(&mut self) -> Parsed<Option<Vec<Term<'a>>>> {
        let Some(space) = self.attempt(|it| it.word().filter(|_| it.take("["))) else { return Ok(None) };
        let start = *self;
        let terms = match (space.text, self.value()?) {
            ("stack", Term::Number(slot @ 0..=0xffff)) => vec![Term::Slot(slot as u16)],
            ("stack", _) => return start.expected("the number of a stack slot, from 0 to 65535"),
            ("M" | "mem", base) if self.take("+") => vec![base, self.value()?],
            ("M" | "mem", base) if self.take("-") => match ({ *self }, self.value()?) {
                (_, Term::Number(offset)) => vec![base, Term::Number(offset.wrapping_neg())],
                (offset, _) => return offset.expected("a number to subtract"),
            },
            ("M" | "mem", base) => vec![base, Term::Number(0)],
            (array, _) => return Err((space.column, format!("there are no arrays; write `M[{array} + i]`"))),
        };
        self.require("]").map(|()| Some(terms))
    }
}

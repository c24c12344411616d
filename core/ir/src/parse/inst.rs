//! One instruction. All but PHIs are read by one rule: a value is what follows a type, after any
//! attributes. That finds the operands of instructions and flags that we have never heard of.

use smallvec::SmallVec;

use super::Result;
use super::body::defined_twice;
use super::names::Names;
use super::result_type::{ParsedInst, resolve};
use super::tokens::{Cursor, Kind, Token};
use super::types::{address_space, parse_type, starts_type};
use crate::{BLOCK_HOLE, Block, FLOAT_PREDICATES, Function, INT_PREDICATES, Op, Type, Types};
use crate::{TypeKind, VALUE_HOLE, Value};

pub struct InstReader<'r, 'a> {
    cursor: &'r mut Cursor<'a>,
    types: &'r mut Types,
    f: &'r mut Function,
    names: &'r mut Names<'a>,
    operands: SmallVec<[Value; 4]>,
    blocks: SmallVec<[Block; 4]>,
    parsed: ParsedInst<'a>,
}

/// Whether the cursor, outside brackets, has left the instruction.
pub fn ends_inst(cursor: &Cursor) -> bool {
    let token = cursor.token;
    match token.kind {
        Kind::Definition | Kind::Label | Kind::End | Kind::Close => true,
        Kind::Word => Op::of_keyword(token.text).is_some_and(|op| {
            // Other keywords may also be the operation of an `atomicrmw`, or start a constant expression.
            op.is_terminator()
                || matches!(op, Op::Store | Op::Call | Op::Debug)
                || token.starts_line && cursor.peek().text != "("
        }),
        _ => false,
    }
}

impl<'r, 'a> InstReader<'r, 'a> {
    pub fn new(
        cursor: &'r mut Cursor<'a>,
        types: &'r mut Types,
        f: &'r mut Function,
        names: &'r mut Names<'a>,
    ) -> Self {
        let (operands, blocks, parsed) = Default::default();
        InstReader { cursor, types, f, names, operands, blocks, parsed }
    }

    pub fn read(mut self) -> Result<Value> {
        let start = self.cursor.token;
        let name = (start.kind == Kind::Definition).then(|| self.cursor.skip().text);
        self.cursor.echo.clear();
        let op =
            Op::of_keyword(self.cursor.token.text).ok_or_else(|| self.cursor.expected("an instruction"))?;
        let keyword = self.cursor.bump();
        self.parsed.keyword = keyword.text;
        let op = match op {
            Op::Phi => self.phi().map(|()| op)?,
            Op::ICmp(_) => Op::ICmp(self.predicate(&INT_PREDICATES)?),
            Op::FCmp(_) => Op::FCmp(self.predicate(&FLOAT_PREDICATES)?),
            Op::Call if keyword.text != "call" => self.cursor.expect("call").map(|()| op)?,
            _ => op,
        };
        self.scan(op)?;
        self.parsed.blocks = self.blocks.len();
        self.add_missing_type(op);
        let (op, ty) = resolve(op, &self.parsed, self.types).ok_or_else(|| {
            self.cursor.error(keyword, format!("these operands do not fit `{}`", keyword.text))
        })?;
        let op = match (op, &self.operands[..]) {
            (Op::Launch(what, _), &[dimension]) => match self.f.name(dimension).parse() {
                Ok(dimension @ 0..3) => Op::Launch(what, dimension),
                _ => Op::Call,
            },
            _ => op,
        };
        let inst = match name {
            None if ty == Type::VOID => self.f.add_value(op, ty, "", ""),
            Some(_) if ty == Type::VOID => {
                return Err(self.cursor.error(start, "this instruction has no result to name".into()));
            }
            _ => self.names.define_value(self.f, name).ok_or_else(|| defined_twice(self.cursor, start))?,
        };
        self.f.set_text(inst, &self.cursor.echo);
        let data = &mut self.f.values[inst];
        (data.op, data.ty, data.line, data.blocks) = (op, ty, start.line, self.blocks);
        for (position, &operand) in self.operands.iter().enumerate() {
            self.f.set_operand(inst, position, operand);
        }
        Ok(inst)
    }

    fn skip_flags(&mut self, until: &[&str]) {
        while self.cursor.token.kind == Kind::Word
            && !starts_type(self.cursor)
            && !until.contains(&self.cursor.token.text)
        {
            self.cursor.bump();
        }
    }

    fn predicate(&mut self, names: &[&str]) -> Result<u8> {
        self.skip_flags(names);
        let position = names.iter().position(|&name| self.cursor.eat(name));
        Ok(position.ok_or_else(|| self.cursor.expected("a predicate such as `ult`"))? as u8)
    }

    fn phi(&mut self) -> Result<()> {
        self.skip_flags(&[]);
        let ty = parse_type(self.cursor, self.types)?;
        self.parsed.types.push(ty);
        let list = self.cursor.mark();
        while self.cursor.eat("[") {
            self.value(Some(ty))?;
            self.cursor.expect(",")?;
            self.block()?;
            self.cursor.expect("]")?;
            if self.cursor.token.text == "," && self.cursor.peek().text == "[" {
                self.cursor.bump();
            }
        }
        self.fill(list, BLOCK_HOLE);
        Ok(())
    }

    /// Reads to the end of the instruction.
    fn scan(&mut self, op: Op) -> Result<()> {
        let mut open: Vec<Token> = Vec::new();
        // The type that the next value has.
        let mut pending = None;
        while !(open.is_empty() && ends_inst(self.cursor)) {
            let token = self.cursor.token;
            match (token.kind, token.text) {
                (Kind::Invalid, _) => return Err(self.cursor.expected("the rest of the instruction")),
                (Kind::End | Kind::Definition, _) => return Err(self.cursor.unclosed(open[0])),
                (Kind::Global, callee) if pending.is_some() && self.cursor.peek().text == "(" => {
                    (self.parsed.callee, pending) = (callee, None);
                    self.cursor.bump();
                }
                _ if pending.is_some() && self.starts_value() => {
                    // The type before a callee is that of the call.
                    let is_callee = open.is_empty() && self.cursor.peek().text == "(";
                    let ty = pending.take().filter(|_| !is_callee || token.kind != Kind::Local);
                    self.value(ty)?;
                    if op.is_binary() && self.operands.len() == 1 {
                        self.cursor.expect(",")?;
                        self.value(ty)?;
                    }
                }
                (Kind::Word, "label") => {
                    self.cursor.bump();
                    self.block()?;
                }
                (Kind::Word, word) if word == "metadata" || !starts_type(self.cursor) => {
                    pending = self.word(pending)?;
                }
                (Kind::Metadata, name) if name != "!DIArgList" => {
                    self.cursor.bump();
                    if self.cursor.token.kind == Kind::Open && self.cursor.token.text != "[" {
                        self.cursor.group()?;
                    }
                }
                _ if starts_type(self.cursor) => {
                    self.parsed.first_type_at.get_or_insert(self.cursor.mark());
                    pending = Some(parse_type(self.cursor, self.types)?);
                    self.parsed.types.extend(pending);
                }
                (kind, text) => {
                    match kind {
                        Kind::Open => open.push(token),
                        Kind::Close => drop(open.pop()),
                        Kind::Number => self.parsed.indices.extend(text.parse::<usize>()),
                        _ => {}
                    }
                    pending = pending.filter(|_| kind == Kind::String || text == "=");
                    self.cursor.bump();
                }
            }
        }
        Ok(())
    }

    /// Passes a flag or an attribute with its argument, and returns the type that the next value has.
    fn word(&mut self, pending: Option<Type>) -> Result<Option<Type>> {
        let token = self.cursor.token;
        if token.text == "addrspace" {
            self.parsed.space = address_space(self.cursor)?;
            return Ok(pending);
        }
        // A misspelt keyword must not pass for a flag of the instruction above it.
        let next = self.cursor.peek();
        if token.starts_line && pending.is_none() && self.is_complete() && !WRAPPED.contains(&token.text) {
            return Err(self.cursor.expected("an instruction"));
        }
        self.cursor.bump();
        match token.text {
            "align" | "cc" => return self.cursor.number().map(|_| pending),
            "within" | "from" => return Ok(Some(Type::TOKEN)),
            "asm" => return Ok(None),
            _ if next.text == "(" => self.cursor.group()?,
            _ => {}
        }
        Ok(pending)
    }

    /// Whether the text so far could be a whole instruction.
    fn is_complete(&self) -> bool {
        self.cursor.echo.ends_with([VALUE_HOLE, BLOCK_HOLE]) && !self.cursor.token.text.starts_with('#')
    }

    fn starts_value(&self) -> bool {
        let token = self.cursor.token;
        match token.kind {
            Kind::Local | Kind::Global | Kind::Number => true,
            Kind::Open => token.text != "(",
            Kind::Word => LITERALS.contains(&token.text) || is_expression(token.text),
            _ => false,
        }
    }

    fn value(&mut self, ty: Option<Type>) -> Result<()> {
        if !self.starts_value() {
            return Err(self.cursor.expected("a value"));
        }
        let (start, token) = (self.cursor.mark(), self.cursor.token);
        if token.kind == Kind::Word && is_expression(token.text) {
            while self.cursor.token.kind == Kind::Word {
                if self.cursor.bump().text == "inrange" {
                    self.cursor.group()?;
                }
            }
        }
        self.cursor.item()?;
        self.operands.push(match token.kind {
            Kind::Local => self.names.use_value(self.f, token, ty),
            _ => self.f.constant(ty.unwrap_or(Type::VOID), &self.cursor.echo[start..]),
        });
        self.parsed.operands.push(ty.unwrap_or(Type::VOID));
        self.fill(start, VALUE_HOLE);
        Ok(())
    }

    fn block(&mut self) -> Result<()> {
        if self.cursor.token.kind != Kind::Local {
            return Err(self.cursor.expected("a block such as `%exit`"));
        }
        let start = self.cursor.mark();
        self.blocks.push(self.names.use_block(self.f, self.cursor.bump()));
        self.fill(start, BLOCK_HOLE);
        Ok(())
    }

    /// Replaces the echo from `start` on with a hole.
    fn fill(&mut self, start: usize, hole: char) {
        self.cursor.echo.truncate(start);
        self.cursor.echo.push(hole);
    }

    /// Until 2015, `load` and `getelementptr` took their type from the pointer.
    fn add_missing_type(&mut self, op: Op) {
        let parsed = &mut self.parsed;
        if matches!(op, Op::Load | Op::Gep(_))
            && parsed.types.len() == parsed.operands.len()
            && let Some(at) = parsed.first_type_at
            && let TypeKind::Pointer { pointee: Some(ty), .. } =
                *self.types.kind(self.types.element(parsed.types[0]))
        {
            self.cursor.echo.insert_str(at, &format!("{}, ", self.types.text(ty)));
            parsed.types.insert(0, ty);
        }
    }
}

const LITERALS: [&str; 7] = ["true", "false", "null", "none", "undef", "poison", "zeroinitializer"];

/// Words that may follow an operand, and so may start a wrapped line.
const WRAPPED: [&str; 13] = [
    "to",
    "unwind",
    "catch",
    "filter",
    "cleanup",
    "syncscope",
    "singlethread",
    "unordered",
    "monotonic",
    "acquire",
    "release",
    "acq_rel",
    "seq_cst",
];

fn is_expression(word: &str) -> bool {
    matches!(word, "splat" | "blockaddress" | "ptrauth" | "dso_local_equivalent" | "no_cfi")
        || Op::of_keyword(word).is_some()
}

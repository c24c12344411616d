//! Makes a register of each name, and an instruction of each statement.
//!
//! A name is a pair if the text says so, names one of its halves, builds it from two, or copies it to or from one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::blocks::Placed;
use super::statement::{Fault, Term, Word};
use super::{Statement, past_number};
use crate::mir::{
    Block, Diagnostic, Function, Notes, Operand, OtherKind, Property, Reg, RegFlags, RegOperand, Text,
    VRegData,
};
use crate::tables::{Opcode, SubReg, Tables, plain};

fn names<'a>(terms: &[Term<'a>]) -> impl Iterator<Item = (Word<'a>, SubReg)> + Clone {
    terms.iter().filter_map(|term| match *term {
        Term::Def(word, half) | Term::Use(word, half) => Some((word, half)),
        _ => None,
    })
}

fn pairs<'a>(placed: &[Placed<'a>], declared: &[Term<'a>]) -> FxHashSet<&'a str> {
    let mut pending: Vec<&str> = names(declared).map(|(word, _)| word.text).collect();
    let mut partners = FxHashMap::<&str, Vec<&str>>::default();
    for (_, Statement { opcode, terms, .. }, _) in placed {
        let is_pair = |(word, half): &(Word, SubReg)| {
            let reg = Tables::plain().find_reg(word.text);
            half.is_some() || reg.is_some_and(|reg| Tables::plain().class_contains(plain::PAIR, reg))
        };
        pending.extend(names(terms).filter(is_pair).map(|(word, _)| word.text));
        let Some((def, SubReg::NONE)) = names(terms).next() else { continue };
        pending.extend((*opcode == Opcode::REG_SEQUENCE).then_some(def.text));
        let sources = names(terms).skip(1).filter(|_| matches!(*opcode, Opcode::COPY | Opcode::PHI));
        for (source, _) in sources.filter(|(_, half)| half.is_none()) {
            partners.entry(def.text).or_default().push(source.text);
            partners.entry(source.text).or_default().push(def.text);
        }
    }
    let mut pairs = FxHashSet::default();
    while let Some(name) = pending.pop() {
        pairs.insert(name);
        pending.extend(partners.remove(name).unwrap_or_default());
    }
    pairs
}

struct Builder<'a, 'f> {
    function: &'f mut Function,
    pairs: FxHashSet<&'a str>,
    regs: FxHashMap<&'a str, Reg>,
    first_number: u32,
    slots: FxHashSet<u16>,
    /// In a program with PHIs, the line that sets each name.
    set_on: Option<FxHashMap<&'a str, u32>>,
}

pub fn build<'a>(placed: &[Placed<'a>], declared: &[Term<'a>], function: &mut Function, notes: &mut Notes) {
    let all = placed.iter().flat_map(|(_, statement, _)| names(&statement.terms));
    let has_phis = placed.iter().any(|(_, statement, _)| statement.opcode == Opcode::PHI);
    let mut builder = Builder {
        pairs: pairs(placed, declared),
        regs: FxHashMap::default(),
        first_number: all.map(|(word, _)| past_number(word.text)).max().unwrap_or(0),
        slots: FxHashSet::default(),
        set_on: has_phis.then(FxHashMap::default),
        function,
    };
    for (block, statement, blocks) in placed {
        match builder.operands(statement, blocks) {
            Ok(mut operands) => {
                let copy = (statement.opcode == plain::CALL).then(|| builder.copy_result(&mut operands[0]));
                let mut add = |opcode, operands: &[Operand]| {
                    let inst = builder.function.new_inst(opcode, operands);
                    builder.function.insts[inst].line = statement.line;
                    builder.function.insert(inst, *block, None);
                };
                add(statement.opcode, &operands);
                copy.flatten().into_iter().for_each(|ends| add(Opcode::COPY, &ends));
            }
            Err((column, cause)) => notes.report(Diagnostic::error(statement.line, column, cause)),
        }
    }
    if !has_phis {
        function.set_property(Property::NoPhis, true);
    }
}

impl<'a> Builder<'a, '_> {
    fn operands(&mut self, statement: &Statement<'a>, blocks: &[Block]) -> Result<Vec<Operand>, Fault> {
        self.check_widths(statement)?;
        let mut blocks = blocks.iter().map(|&block| Operand::Block(block, Text::EMPTY));
        let (mut operands, mut halves) = (Vec::new(), [plain::LOW, plain::HIGH].into_iter());
        for &term in &statement.terms {
            match term {
                Term::Def(word, half) => {
                    operands.push(self.operand(word, half, RegFlags::DEF, statement.opcode)?);
                    self.check_single_def(word, half, statement.line)?;
                }
                Term::Use(word, half) => {
                    operands.push(self.operand(word, half, RegFlags::empty(), statement.opcode)?);
                    operands.extend(match statement.opcode {
                        Opcode::PHI => blocks.next(),
                        Opcode::REG_SEQUENCE => halves.next().map(Operand::SubRegIndex),
                        _ => None,
                    });
                }
                Term::Number(number) => operands.push(Operand::Imm(number)),
                Term::Label(_) if statement.opcode == Opcode::PHI => {}
                Term::Label(_) => operands.extend(blocks.next()),
                Term::Callee(word) => operands.push(self.other(OtherKind::External, word.text)),
                Term::Slot(slot) => {
                    if self.slots.insert(slot) {
                        self.function.header_mut().add_spill_slot(slot.into(), 8, 4, "default");
                    }
                    operands.push(self.other(OtherKind::StackSlot, &format!("%stack.{slot}")));
                }
            }
        }
        if statement.opcode == plain::CALL {
            operands.push(self.other(OtherKind::RegMask, plain::CALL_MASK));
        }
        Ok(operands)
    }

    /// Makes a call leave its result in the first register, and gives the ends of the copy from there.
    fn copy_result(&self, result: &mut Operand) -> Option<[Operand; 2]> {
        let def = result.reg()?;
        let class = self.function.vregs[def.reg.vreg()?].class.filter(|_| def.sub.is_none());
        let first = self.function.tables().class_members(class.unwrap_or(plain::SINGLE)).next()?;
        Some([std::mem::replace(result, Operand::def(first)), Operand::read(first)])
    }

    fn other(&mut self, kind: OtherKind, text: &str) -> Operand {
        Operand::Other(kind, self.function.texts.add(text))
    }

    fn operand(
        &mut self,
        word: Word<'a>,
        half: SubReg,
        flags: RegFlags,
        opcode: Opcode,
    ) -> Result<Operand, Fault> {
        let (name, tables) = (word.text, self.function.tables());
        let is_numbered = name.strip_prefix('r').is_some_and(|number| number.parse::<u32>().is_ok());
        let cause = match tables.find_reg(name).filter(|_| name.starts_with('r')) {
            Some(_) if matches!(opcode, Opcode::PHI | Opcode::REG_SEQUENCE) => {
                format!("`{name}` is a register of the machine; copy it to or from a name")
            }
            Some(reg) => match tables.sub_reg(reg, half) {
                Some(reg) => return Ok(RegOperand::new(reg, flags).into()),
                None => format!("`{name}` is one register, and has no halves"),
            },
            None if is_numbered => format!("the machine's registers are `r1` to `r{}`", plain::REGISTERS),
            None => {
                let reg = *self.regs.entry(name).or_insert_with(|| {
                    let data = VRegData {
                        number: self.first_number + self.function.vregs.len() as u32,
                        name: self.function.texts.add(name),
                        class: Some(if self.pairs.contains(name) { plain::PAIR } else { plain::SINGLE }),
                        ..VRegData::default()
                    };
                    self.function.add_vreg(data).into()
                });
                return Ok(RegOperand::new(reg, flags).with_sub(half).into());
            }
        };
        Err((word.column, cause))
    }

    /// What only moves bits needs ends of one size.
    fn check_widths(&self, statement: &Statement<'a>) -> Result<(), Fault> {
        let is_pair = |(word, half): (Word, SubReg)| {
            let is_single = |reg| Tables::plain().class_contains(plain::SINGLE, reg);
            half.is_none()
                && self.pairs.contains(word.text)
                && !Tables::plain().find_reg(word.text).is_some_and(is_single)
        };
        let mut names = names(&statement.terms);
        let Some(def) = names.next() else { return Ok(()) };
        let builds = statement.opcode == Opcode::REG_SEQUENCE;
        if builds && !is_pair(def) {
            return Err((def.0.column, "two values need a whole pair to go into".to_owned()));
        }
        for source in names.filter(|_| builds || matches!(statement.opcode, Opcode::COPY | Opcode::PHI)) {
            let name = source.0.text;
            let cause = match (is_pair(source), is_pair(def) && !builds) {
                _ if builds && name == def.0.text => {
                    format!("`{name}` cannot be built from itself; copy it first")
                }
                (true, false) => format!("`{name}` is a pair, and only one register fits here"),
                (false, true) => format!("`{}` is a pair, and this is only one register", def.0.text),
                _ => continue,
            };
            return Err((source.0.column, cause));
        }
        Ok(())
    }

    fn check_single_def(&mut self, word: Word<'a>, half: SubReg, line: u32) -> Result<(), Fault> {
        let Some(set_on) = self.set_on.as_mut().filter(|_| self.regs.contains_key(word.text)) else {
            return Ok(());
        };
        let (name, rule) = (word.text, "a program with a phi sets each name once");
        match set_on.insert(name, line) {
            _ if half.is_some() => {
                Err((word.column, format!("{rule}, and as a whole: write `{name} = (a, b)`")))
            }
            Some(earlier) => Err((word.column, format!("{rule}, and line {earlier} sets `{name}` too"))),
            None => Ok(()),
        }
    }
}

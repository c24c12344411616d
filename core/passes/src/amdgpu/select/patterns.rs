//! Covers a generic DAG with machine instructions, node by node.

use super::arithmetic::{ONE, ZERO};
use super::generic::{self, Generic};
use super::homes::{Homes, word_count};
use super::machine::{Arg, Builder, Class, Kind, Node, Word, Words};
use super::unsupported;
use crate::Failure;
use crate::ir::{Function, Op, Scalar, Value};
use crate::tables::Tables;

/// Flat, global and constant memory, today and in older releases.
fn is_global(space: u32) -> bool {
    matches!(space, 0 | 1 | 2 | 4 | 9)
}

struct Selector<'a> {
    f: &'a Function,
    homes: &'a Homes,
    dag: Builder,
}

/// The last node is the root.
pub fn select(
    f: &Function,
    homes: &Homes,
    tables: &'static Tables,
    generic: &Generic,
) -> Result<Vec<Node>, Failure> {
    let mut selector = Selector { f, homes, dag: Builder::new(tables) };
    // For each generic node, its value and the machine node that stands for it in chains.
    let mut results: Vec<(Words, usize)> = Vec::with_capacity(generic.nodes.len());
    for (index, node) in generic.nodes.iter().enumerate() {
        let operands: Vec<&[Word]> = node.operands.iter().map(|&operand| &results[operand].0[..]).collect();
        let chains: Vec<usize> = node.chains.iter().map(|&chain| results[chain].1).collect();
        selector.dag.origin = index;
        let result = selector.node(node.kind, &operands, &chains).ok_or_else(|| refusal(f, node.kind))?;
        if index == generic.start {
            selector.dag.start = result.1;
        }
        results.push(result);
    }
    Ok(selector.dag.nodes)
}

fn refusal(f: &Function, kind: generic::Kind) -> Failure {
    let Some(value) = kind.value() else { return Failure::new("selection failed") };
    let why = match f.op(value) {
        Op::Const if f.name(value).starts_with('@') => "it has no global or `__local` variables",
        Op::Const => "constants must be literals",
        Op::Call => "it makes no calls, and has no pattern for this function",
        Op::Other if f.has_word(value, "alloca") => {
            "it has no stack; `-O1` keeps most variables in registers"
        }
        Op::UDiv | Op::URem | Op::SDiv | Op::SRem => "it divides in 32 bits, so use `int` or `unsigned`",
        Op::FDiv => "division must be of 1.0, or allow a reciprocal with `arcp`",
        Op::Load | Op::Store => {
            "memory must be global or constant, and is accessed one to four words at a time"
        }
        Op::ExtractElement | Op::InsertElement => "the index must be a constant",
        Op::Switch | Op::OldCondition | Op::OldElse | Op::OldEndCf => "prepare-cfg must run first",
        _ => "it has no pattern for this operation on these types",
    };
    unsupported(f, value, why)
}

impl Selector<'_> {
    fn node(
        &mut self,
        kind: generic::Kind,
        operands: &[&[Word]],
        chains: &[usize],
    ) -> Option<(Words, usize)> {
        let node = match kind {
            generic::Kind::Entry => self.dag.push(Kind::Entry, None, &[], &[]),
            generic::Kind::TokenFactor => self.dag.push(Kind::TokenFactor, None, &[], chains),
            generic::Kind::Constant(value) => return Some((self.constant(value)?, 0)),
            generic::Kind::FromReg(value, reg, class) => {
                let node = self.dag.push(Kind::FromReg, Some(class), &[], chains);
                self.dag.nodes[node].reg = Some(reg.into());
                if matches!(self.f.op(value), Op::Launch(..)) && class == Class(2) {
                    return Some(([Word::Reg(node, Some(0)), ZERO][..].into(), node));
                }
                node
            }
            generic::Kind::ToReg(_, reg, class) => {
                let source = if class == Class::MASK {
                    self.dag.mask(*operands[0].first()?)
                } else {
                    self.dag.whole(operands[0])
                };
                self.dag.assign(reg, class, source)
            }
            generic::Kind::Exit(last, annotation) => self.exit(last, annotation, operands, chains)?,
            generic::Kind::Inst(inst) if chains.is_empty() => {
                let words = self.computed(inst, operands)?;
                return (Some(words.len()) == word_count(self.f, inst) || self.f.op(inst) == Op::IfBreak)
                    .then_some((words, 0));
            }
            generic::Kind::Inst(inst) => self.effect(inst, operands, chains)?,
        };
        Some((self.dag.words(node), node))
    }

    fn scalars(&self, value: Value) -> Option<&[Scalar]> {
        self.f.types.scalars(self.f.values[value].ty)
    }

    fn constant(&self, value: Value) -> Option<Words> {
        let mut words = Words::new();
        for (scalar, lane) in self.scalars(value)?.iter().zip(self.f.literal(value)?) {
            let half =
                |half| lane.map_or(Word::Undefined, |bits| Word::Constant((bits >> (32 * half)) as u32));
            words.extend((0..scalar.words()).map(half));
        }
        Some(words)
    }

    fn computed(&mut self, inst: Value, operands: &[&[Word]]) -> Option<Words> {
        let (f, count) = (self.f, word_count(self.f, inst)?);
        let (values, to) = (f.operands(inst), *self.scalars(inst)?.first()?);
        let (sources, width) = (f.types.scalars(f.values[*values.first()?].ty)?, to.words());
        let before = |scalars: u8| {
            Some(sources.get(..scalars.into())?.iter().map(|scalar| scalar.words()).sum::<usize>())
        };
        let index = |operand: usize| usize::try_from(f.integer(values[operand])?).ok()?.checked_mul(width);
        let splice = |at: usize| {
            let mut whole = Words::from(operands[0]);
            whole.get_mut(at..)?.get_mut(..operands[1].len())?.copy_from_slice(operands[1]);
            Some(whole)
        };
        match f.op(inst) {
            Op::BitCast => {
                (sources.first()?.bits() % 32 == 0 && to.bits() % 32 == 0).then(|| operands[0].into())
            }
            Op::ExtractElement => Some(operands[0].get(index(1)?..)?.get(..count)?.into()),
            Op::ExtractValue(at) => Some(operands[0].get(before(at)?..)?.get(..count)?.into()),
            Op::InsertElement => splice(index(2)?),
            Op::InsertValue(at) => splice(before(at)?),
            Op::ShuffleVector => {
                let both = [operands[0], operands[1]].concat();
                let pick = |word: usize| match *operands[2].get(word / width)? {
                    Word::Constant(lane) => {
                        both.get((lane as usize).checked_mul(width)? + word % width).copied()
                    }
                    _ => Some(Word::Undefined),
                };
                (0..count).map(pick).collect()
            }
            Op::Select => {
                let condition = |word: usize| operands[0].get(word / width).or(operands[0].first()).copied();
                let pairs = operands[1].iter().zip(operands[2]).enumerate();
                pairs.map(|(word, (&a, &b))| Some(self.dag.select(condition(word)?, a, b))).collect()
            }
            Op::Gep(_) => self.address(inst, operands),
            Op::IfBreak => {
                let args = [self.dag.mask(*operands[0].first()?), self.dag.mask(*operands[1].first()?)];
                let node = self.dag.pure("SI_IF_BREAK", Class::MASK, &args);
                Some(self.dag.words(node))
            }
            Op::FDiv if !f.may_use_reciprocal(inst) && operands[0].iter().any(|&word| word != ONE) => None,
            op => {
                let (from, mut words) = (*sources.first()?, Words::new());
                for lane in 0..sources.len() {
                    let parts = operands.iter().map(|words| words.chunks(from.words()).nth(lane));
                    words.extend(self.dag.element(
                        op,
                        from,
                        to,
                        &parts.collect::<Option<Vec<_>>>()?.concat(),
                    )?);
                }
                Some(words)
            }
        }
    }

    fn address(&mut self, gep: Value, operands: &[&[Word]]) -> Option<Words> {
        let displacement = self.f.displacement(gep).filter(|_| operands[0].len() == 2)?;
        let mut address = Words::from(operands[0]);
        for (index, stride) in displacement.scaled {
            let position = self.f.operands(gep).iter().position(|&operand| operand == index)?;
            self.scalars(index)?.first().filter(|scalar| scalar.bits() % 32 == 0)?;
            address = self.dag.multiply_add(&address, operands[position], stride)?;
        }
        match displacement.offset {
            0 => Some(address),
            bytes => self.dag.multiply_add(
                &address,
                &[bytes, bytes >> 32].map(|half| Word::Constant(half as u32)),
                1,
            ),
        }
    }

    fn effect(&mut self, inst: Value, operands: &[&[Word]], chains: &[usize]) -> Option<usize> {
        let (f, values) = (self.f, self.f.operands(inst));
        let (name, class, args) = match f.op(inst) {
            Op::EndCf => ("SI_END_CF".into(), None, vec![self.dag.mask(*operands[0].first()?)]),
            op @ (Op::Load | Op::Store) => {
                let (data, pointer) = if op == Op::Load { (inst, 0) } else { (values[0], 1) };
                let count = word_count(f, data).filter(|count| (1..=4).contains(count))?;
                let is_covered = self.scalars(data)?.iter().all(|scalar| scalar.bits() % 32 == 0)
                    && is_global(f.types.address_space(f.values[values[pointer]].ty)?)
                    && operands[pointer].len() == 2
                    && !f.has_word(inst, "atomic");
                let mut args = vec![is_covered.then(|| self.dag.whole(operands[pointer]))?];
                args.extend((op == Op::Store).then(|| self.dag.whole(operands[0])));
                args.extend([Arg::Imm(0); 2]);
                let (verb, size) = (["LOAD", "STORE"][pointer], ["", "X2", "X3", "X4"][count - 1]);
                (format!("GLOBAL_{verb}_DWORD{size}"), (op == Op::Load).then_some(Class(count as u8)), args)
            }
            op @ (Op::Export | Op::ExportVector) => {
                let (target, words) = if op == Op::Export {
                    (values[0], operands[2..6].concat())
                } else {
                    (values[1], operands[0].into())
                };
                let enabled = if op == Op::Export { f.integer(values[1])? } else { 15 };
                let mut args = vec![Arg::Imm(f.integer(target).filter(|_| words.len() == 4)? as i64)];
                args.extend(words.into_iter().map(|word| self.dag.vgpr(word)));
                args.extend([0, 0, enabled as i64].map(Arg::Imm));
                ("EXP".into(), None, args)
            }
            _ => return None,
        };
        Some(self.dag.ordered(&name, class, &args, chains))
    }

    /// The instructions that end the block follow everything else, and each other.
    fn exit(
        &mut self,
        last: Value,
        annotation: Option<Value>,
        operands: &[&[Word]],
        chains: &[usize],
    ) -> Option<usize> {
        let (f, dag) = (self.f, &mut self.dag);
        let targets: Vec<Arg> =
            f.values[last].blocks.iter().map(|&to| Arg::Block(self.homes.block(to))).collect();
        let mut sequence = Vec::new();
        match (f.op(annotation.unwrap_or(last)), &targets[..]) {
            (Op::Br, &[to]) => sequence.push(("S_BRANCH", None, vec![to])),
            (Op::Br, &[on_true, on_false]) => {
                let args = vec![Arg::Phys(dag.phys("exec")), dag.mask(*operands[0].first()?)];
                sequence.push(("S_AND_B64", Some(dag.phys("vcc").into()), args));
                sequence
                    .extend([("S_CBRANCH_VCCNZ", None, vec![on_true]), ("S_BRANCH", None, vec![on_false])]);
            }
            (op @ (Op::If | Op::Else | Op::Loop), &[on_true, on_false]) if f.op(last) == Op::Br => {
                let name = [(Op::If, "SI_IF"), (Op::Else, "SI_ELSE")].iter().find(|pair| pair.0 == op);
                let waiting = name.and(self.homes.regs[annotation?]).map(|(reg, _)| reg.into());
                let args = vec![dag.mask(*operands[0].first()?), on_false];
                sequence.extend([
                    (name.map_or("SI_LOOP", |pair| pair.1), waiting, args),
                    ("S_BRANCH", None, vec![on_true]),
                ]);
            }
            (Op::Ret | Op::Unreachable, _) if operands.is_empty() => {
                sequence.push(("S_ENDPGM", None, vec![Arg::Imm(0)]))
            }
            (Op::Ret, _) => {
                let mut results = Vec::new();
                for (position, &word) in operands[0].iter().enumerate() {
                    let reg = dag.phys(&format!("vgpr{position}"));
                    sequence.push(("COPY", Some(reg.into()), vec![dag.vgpr(word)]));
                    results.push(Arg::Phys(reg));
                }
                sequence.push(("SI_RETURN_TO_EPILOG", None, results));
            }
            _ => return None,
        }
        let mut before = chains.to_vec();
        let later_args = sequence.iter().skip(1).flat_map(|(_, _, args)| args);
        before.extend(later_args.filter_map(Arg::node));
        for (name, reg, args) in sequence {
            let class = reg.map(|_| if name == "COPY" { Class::WORD } else { Class::MASK });
            before = vec![dag.ordered(name, class, &args, &before)];
            dag.nodes[before[0]].reg = reg;
        }
        before.pop()
    }
}

//! A block's DAG before selection: a node for each instruction, joined by the values that they read
//! and by chains, which order memory accesses and changes of the exec mask. Operands come before users.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::homes::{Homes, fork_of};
use super::machine::Class;
use super::unsupported;
use crate::Failure;
use crate::ir::{Block, Function, Op, Value};
use crate::mir::VReg;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Entry,
    Constant(Value),
    FromReg(Value, VReg, Class),
    Inst(Value),
    /// A terminator, and the annotation that it branches on.
    Exit(Value, Option<Value>),
    ToReg(Value, VReg, Class),
    /// Comes after all of its chains.
    TokenFactor,
}

impl Kind {
    pub fn value(self) -> Option<Value> {
        match self {
            Kind::Entry | Kind::TokenFactor => None,
            Kind::Constant(value) | Kind::Inst(value) | Kind::Exit(value, _) => Some(value),
            Kind::FromReg(value, ..) | Kind::ToReg(value, ..) => Some(value),
        }
    }
}

type Inputs = SmallVec<[usize; 2]>;

pub struct Node {
    pub kind: Kind,
    pub operands: Inputs,
    pub chains: Inputs,
}

pub struct Generic {
    pub nodes: Vec<Node>,
    /// The node that everything which depends on the exec mask must follow.
    pub start: usize,
}

struct Builder<'a> {
    f: &'a Function,
    homes: &'a Homes,
    dag: Generic,
    known: FxHashMap<Value, usize>,
    last_effect: usize,
    /// Loads need no order among themselves.
    loads: Inputs,
}

impl Generic {
    pub fn new(f: &Function, homes: &Homes, block: Block, chain_endcf: bool) -> Result<Generic, Failure> {
        let dag = Generic { nodes: Vec::new(), start: 0 };
        let mut builder =
            Builder { f, homes, dag, known: FxHashMap::default(), last_effect: 0, loads: smallvec![] };
        builder.push(Kind::Entry, smallvec![], smallvec![]);
        let insts = &f.blocks[block].insts[f.phis(block).len()..];
        // Wherever it stands, `end.cf` acts at the top of the block.
        for &end in insts.iter().filter(|&&inst| f.op(inst) == Op::EndCf) {
            builder.add(end)?;
            if chain_endcf {
                builder.dag.start = builder.last_effect;
            }
        }
        let is_used = used(f, homes, insts);
        for (&inst, _) in insts.iter().zip(is_used).filter(|&(&inst, is_used)| is_used && is_plain(f, inst)) {
            builder.add(inst)?;
        }
        builder.finish(block)?;
        Ok(builder.dag)
    }
}

/// False for what is an input of the function, or part of the terminator.
fn is_plain(f: &Function, inst: Value) -> bool {
    !matches!(f.op(inst), Op::EndCf | Op::If | Op::Else | Op::Loop | Op::Launch(..) | Op::Debug)
        && !f.op(inst).is_terminator()
        && fork_of(f, inst, 0).or(fork_of(f, inst, 1)).is_none()
}

fn has_effect(f: &Function, inst: Value) -> bool {
    match f.op(inst) {
        Op::Load => f.has_word(inst, "volatile"),
        Op::Store | Op::Export | Op::ExportVector | Op::EndCf | Op::OldEndCf | Op::Call | Op::Other => true,
        op => op.is_terminator(),
    }
}

/// For each of a block's instructions, whether anything depends on it.
fn used(f: &Function, homes: &Homes, insts: &[Value]) -> Vec<bool> {
    let (mut read, mut used) = (FxHashSet::<Value>::default(), vec![false; insts.len()]);
    for (is_used, &inst) in used.iter_mut().zip(insts).rev() {
        *is_used = has_effect(f, inst) || homes.regs[inst].is_some() || read.contains(&inst);
        if *is_used {
            read.extend(f.operands(inst));
        }
    }
    used
}

impl Builder<'_> {
    fn push(&mut self, kind: Kind, operands: Inputs, chains: Inputs) -> usize {
        self.dag.nodes.push(Node { kind, operands, chains });
        self.dag.nodes.len() - 1
    }

    /// `None` for a result of an annotation that only the terminator may read.
    fn value(&mut self, value: Value, block: Option<Block>) -> Option<usize> {
        if let Some(&node) = self.known.get(&value) {
            return Some(node);
        }
        let data = &self.f.values[value];
        let node = match (data.op, self.homes.regs[value]) {
            (Op::Const, _) => self.push(Kind::Constant(value), smallvec![], smallvec![]),
            (op, Some((reg, class))) if matches!(op, Op::Phi | Op::Launch(..)) || data.block != block => {
                self.push(Kind::FromReg(value, reg, class), smallvec![], smallvec![self.dag.start])
            }
            _ => return None,
        };
        self.known.insert(value, node);
        Some(node)
    }

    fn operands(&mut self, inst: Value) -> Result<Inputs, Failure> {
        let f = self.f;
        let nodes: Option<Inputs> =
            f.operands(inst).iter().map(|&read| self.value(read, f.values[inst].block)).collect();
        nodes.ok_or_else(|| misplaced(f, inst))
    }

    fn effects(&mut self) -> Inputs {
        if self.loads.is_empty() { smallvec![self.last_effect] } else { std::mem::take(&mut self.loads) }
    }

    fn add(&mut self, inst: Value) -> Result<(), Failure> {
        let (operands, next) = (self.operands(inst)?, self.dag.nodes.len());
        let mut chains = Inputs::new();
        if has_effect(self.f, inst) {
            (chains, self.last_effect) = (self.effects(), next);
        } else if self.f.op(inst) == Op::Load {
            chains.push(self.last_effect);
            self.loads.push(next);
        }
        self.push(Kind::Inst(inst), operands, chains);
        self.known.insert(inst, next);
        Ok(())
    }

    fn finish(&mut self, block: Block) -> Result<(), Failure> {
        let (f, mut roots) = (self.f, self.effects());
        for &(value, reg, class) in &self.homes.exports[block] {
            let source = self.value(value, Some(block)).ok_or_else(|| misplaced(f, value))?;
            roots.push(self.push(
                Kind::ToReg(value, reg, class),
                smallvec![source],
                smallvec![self.dag.start],
            ));
        }
        let Some(last) = f.terminator(block) else { return Ok(()) };
        let annotation = f.condition(block).and_then(|condition| {
            fork_of(f, condition, 0).or(Some(condition).filter(|&call| f.op(call) == Op::Loop))
        });
        let is_fork = |inst: &&Value| matches!(f.op(**inst), Op::If | Op::Else | Op::Loop);
        let mut forks = f.blocks[block].insts.iter().filter(is_fork).copied();
        if forks.next() != annotation || forks.next().is_some() {
            return Err(misplaced(f, last));
        }
        let operands = self.operands(annotation.unwrap_or(last))?;
        let all = self.push(Kind::TokenFactor, smallvec![], roots);
        self.push(Kind::Exit(last, annotation), operands, smallvec![all]);
        Ok(())
    }
}

fn misplaced(f: &Function, inst: Value) -> Failure {
    unsupported(f, inst, "an `if`, `else` or `loop` must feed the branch of its own block")
}

//! A plain interpreter: one thread at a time, with no exec mask. It is the reference for what a
//! wavefront must compute, before and after structurizing.
//!
//! A thread's result is its effects, in order. A control-flow mask is read as the thread's own bit.

mod coverage;
mod inputs;
mod scalar;
mod thread;

use std::fmt;

pub use inputs::{InputWord, Inputs, Memory};

use super::{Function, Scalar, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Effect {
    pub kind: EffectKind,
    /// `None` for poison.
    pub words: Vec<Option<u32>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EffectKind {
    Store(u64),
    Export(u32),
    Return,
}

impl Effect {
    /// Whether `got` is a right outcome where this one is expected. Poison allows any word.
    pub fn allows(&self, got: &Effect) -> bool {
        self.kind == got.kind
            && self.words.len() == got.words.len()
            && self.words.iter().zip(&got.words).all(|(expected, got)| expected.is_none() || expected == got)
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            EffectKind::Store(address) => write!(f, "store at {address:#x}")?,
            EffectKind::Export(target) => write!(f, "export {target}")?,
            EffectKind::Return => f.write_str("return")?,
        }
        self.words.iter().enumerate().try_for_each(|(index, word)| {
            f.write_str(if index == 0 { ": " } else { ", " })?;
            word.map_or_else(|| "poison".to_owned(), |word| format!("{word:#x}")).fmt(f)
        })
    }
}

/// Why a thread has no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stop {
    pub cause: StopCause,
    pub inst: Value,
    text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopCause {
    Budget,
    Unsupported,
    /// A branch or an address depends on poison, or the thread reached `unreachable`.
    UndefinedBehaviour,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.cause {
            StopCause::Budget => "the step budget ran out at",
            StopCause::Unsupported => "the interpreter does not model",
            StopCause::UndefinedBehaviour => "with these inputs the behaviour is undefined at",
        };
        write!(f, "{what} `{}`", self.text)
    }
}

/// Runs one thread for at most `budget` instructions.
pub fn run(f: &Function, inputs: &Inputs, thread: usize, budget: usize) -> Result<Vec<Effect>, Stop> {
    watch(f, inputs, thread, budget, &mut |_, _| {})
}

/// Like `run`, and calls `seen` after each instruction but a PHI, with its result if that is one word.
pub fn watch(
    f: &Function,
    inputs: &Inputs,
    thread: usize,
    budget: usize,
    seen: &mut dyn FnMut(Value, Option<u32>),
) -> Result<Vec<Effect>, Stop> {
    let seen = &mut |inst, bits: Option<u64>| {
        let is_word = matches!(f.types.scalars(f.values[inst].ty), Some([Scalar::Int(32) | Scalar::Float]));
        seen(inst, bits.filter(|_| is_word).map(|bits| bits as u32))
    };
    thread::Thread::new(f, inputs, thread).run(budget, seen).map_err(|(cause, inst)| Stop {
        cause,
        inst,
        text: super::print::inst(f, inst),
    })
}

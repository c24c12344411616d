//! Every 32-bit place that the code names: words of registers, stack slots and scratch memory.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Contents, WordKind};
use crate::ir::interpret::Inputs;
use crate::mir::{Function, Reg, RegOperand, print};
use crate::sorting::Sorting;
use crate::tables::PhysReg;

pub const MAX_THREADS: usize = Inputs::MAX_THREADS;
/// What a place holds before it is written, so that reading it shows in the results. As a float it
/// is positive, and so survives a clamp.
pub const JUNK: u32 = 0x0BAD_0BAD;

#[derive(Clone)]
struct Word {
    name: String,
    is_vector: bool,
    /// A scalar has its value in every position.
    values: [u32; MAX_THREADS],
    written: u64,
}

/// An operand, ready to be read or written.
#[derive(Clone, Default)]
pub struct Arg {
    /// Empty for an immediate.
    pub words: SmallVec<[usize; 4]>,
    pub immediate: i64,
}

#[derive(Default)]
pub struct Storage {
    words: Vec<Word>,
    by_name: FxHashMap<String, usize>,
}

pub fn threads_of(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let thread = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        thread
    })
}

fn is_vector(function: &Function, reg: PhysReg) -> bool {
    function.tables().reg_name(reg).starts_with("vgpr")
}

impl Storage {
    pub fn named(&mut self, names: &[String], is_vector: bool) -> Arg {
        let words = names.iter().map(|name| {
            self.by_name.get(name).copied().unwrap_or_else(|| {
                self.by_name.insert(name.clone(), self.words.len());
                self.words.push(Word {
                    name: name.clone(),
                    is_vector,
                    values: [JUNK; MAX_THREADS],
                    written: 0,
                });
                self.words.len() - 1
            })
        });
        Arg { words: words.collect(), immediate: 0 }
    }

    /// `exec` or `vcc`.
    pub fn mask(&mut self, name: &str) -> Arg {
        self.named(&["lo", "hi"].map(|half| format!("${name}_{half}")), false)
    }

    /// `None` for a register with no class, and for a part that is not whole words.
    pub fn register(&mut self, function: &Function, operand: RegOperand) -> Option<Arg> {
        let tables = function.tables();
        let Some(reg) = operand.reg.vreg() else {
            let reg = operand.reg.phys()?;
            let parts = tables.sub_regs(reg).map(|(sub, part)| (tables.subreg_bits(sub), part));
            let mut parts: Vec<_> = parts.filter(|((_, size), _)| *size == 32).collect();
            parts.order();
            let parts = parts.iter().map(|part| part.1).chain(parts.is_empty().then_some(reg));
            let names: Vec<String> = parts.map(|part| print::reg(function, Reg::from(part))).collect();
            return Some(self.named(&names, is_vector(function, reg)));
        };
        let class = function.vregs[reg].class?;
        let bits = function.target.class_bits(class) as u16;
        let (offset, size) = if operand.sub.is_some() { tables.subreg_bits(operand.sub) } else { (0, bits) };
        let name = print::reg(function, reg);
        let words: Vec<String> = (offset / 32..(offset + size) / 32)
            .map(|word| if bits == 32 { name.clone() } else { format!("{name}.sub{word}") })
            .collect();
        let is_vector = is_vector(function, tables.class_members(class).next()?);
        (size > 0 && size.is_multiple_of(32)).then(|| self.named(&words, is_vector))
    }

    pub fn is_vector(&self, arg: &Arg) -> bool {
        arg.words.first().is_some_and(|&word| self.words[word].is_vector)
    }

    pub fn word(&self, arg: &Arg, word: usize, thread: usize) -> u32 {
        match arg.words.get(word) {
            Some(&word) => self.words[word].values[thread % MAX_THREADS],
            None if arg.words.is_empty() => (arg.immediate >> (32 * word.min(1))) as u32,
            None => 0,
        }
    }

    pub fn all(&self, arg: &Arg, thread: usize) -> SmallVec<[u32; 4]> {
        (0..arg.words.len().max(1)).map(|word| self.word(arg, word, thread)).collect()
    }

    pub fn wide(&self, arg: &Arg, thread: usize) -> u64 {
        u64::from(self.word(arg, 1, thread)) << 32 | u64::from(self.word(arg, 0, thread))
    }

    /// A scalar takes the value whatever the thread.
    pub fn set(&mut self, words: &[usize], thread: usize, values: &[u32]) {
        for (&word, &value) in words.iter().zip(values) {
            let word = &mut self.words[word];
            if word.is_vector {
                word.values[thread % MAX_THREADS] = value;
                word.written |= 1 << (thread % MAX_THREADS);
            } else {
                (word.values, word.written) = ([value; MAX_THREADS], u64::MAX);
            }
        }
    }

    pub fn set_wide(&mut self, arg: &Arg, thread: usize, value: u64) {
        self.set(&arg.words, thread, &[value as u32, (value >> 32) as u32]);
    }

    fn word_contents(&self, word: usize, threads: usize) -> Contents {
        let Word { name, is_vector, values, written } = &self.words[word];
        let values =
            (0..threads).map(|thread| (written >> thread & 1 == 1).then_some(values[thread])).collect();
        Contents {
            name: name.clone(),
            kind: if *is_vector { WordKind::Vector } else { WordKind::Scalar },
            values,
        }
    }

    /// A pair of scalars is shown as a mask, under `name`.
    pub fn contents(&self, arg: &Arg, name: impl FnOnce() -> String, threads: usize) -> Vec<Contents> {
        if arg.words.len() != 2 || self.is_vector(arg) {
            return arg.words.iter().map(|&word| self.word_contents(word, threads)).collect();
        }
        let values = (0..threads).map(|thread| Some((self.wide(arg, 0) >> thread & 1) as u32)).collect();
        vec![Contents { name: name(), kind: WordKind::Mask, values }]
    }

    /// Every place that has been written, in the order in which the code first named them.
    pub fn written(&self, threads: usize) -> Vec<Contents> {
        let written = (0..self.words.len()).filter(|&word| self.words[word].written != 0);
        written.map(|word| self.word_contents(word, threads)).collect()
    }
}

//! What a wavefront starts with. Everything follows from a seed, and the user may edit any of it.

use rustc_hash::FxHashMap;

use super::coverage;
use crate::{Function, Launch, Scalar};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inputs {
    pub threads: usize,
    /// The parameters, 32 bits at a time, and last what the function asks about its launch.
    pub words: Vec<InputWord>,
    pub memory: Memory,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputWord {
    pub name: String,
    /// Shared by all threads, and so passed in an SGPR.
    pub uniform: bool,
    pub is_float: bool,
    /// One for each thread, or one in all if the word is uniform.
    pub values: Vec<u32>,
}

/// A word at every address. Each thread sees this and its own stores, so threads never race.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Memory {
    pub seed: u64,
    pub edits: FxHashMap<u64, u32>,
    /// For each parameter, whether it points at floats.
    pub(super) floats: Vec<bool>,
    /// If there are any, half of all numbers are drawn from these.
    pub(super) notable: Vec<i32>,
}

/// The distance between the buffers of two parameters.
const BUFFER: u32 = 0x1000;

impl InputWord {
    pub fn value(&self, thread: usize) -> u32 {
        self.values.get(if self.uniform { 0 } else { thread }).copied().unwrap_or(0)
    }
}

impl Memory {
    /// Unless edited, mostly a number from 1 to 9: small enough to be a loop's bound.
    pub fn read(&self, address: u64) -> u32 {
        // A stencil reads a little before its buffer.
        let param = usize::try_from(address.wrapping_sub(u64::from(BUFFER) - 0x100) / u64::from(BUFFER));
        let is_float = param.is_ok_and(|param| self.floats.get(param) == Some(&true));
        let mut rng = fastrand::Rng::with_seed(self.seed.rotate_left(32) ^ address);
        self.edits.get(&address).copied().unwrap_or_else(|| self.draw(&mut rng, is_float, 1))
    }

    fn draw(&self, rng: &mut fastrand::Rng, is_float: bool, least: u32) -> u32 {
        let notable = (!self.notable.is_empty() && rng.bool())
            .then(|| self.notable[rng.u32(..self.notable.len() as u32) as usize]);
        match (notable, is_float) {
            (Some(number), true) => (number as f32).to_bits(),
            (Some(number), false) => number as u32,
            (None, true) => (rng.i32(-4..12) as f32 / 2.0).to_bits(),
            (None, false) => rng.u32(least..10),
        }
    }
}

impl Inputs {
    pub const MAX_THREADS: usize = 64;

    pub fn seeded(f: &Function, seed: u64, threads: usize) -> Inputs {
        let threads = threads.clamp(1, Inputs::MAX_THREADS);
        if f.header.is_kernel {
            return coverage::best_inputs(f, seed, threads);
        }
        Inputs::drawn(f, Memory { seed, ..Memory::default() }, threads)
    }

    pub(super) fn drawn(f: &Function, memory: Memory, threads: usize) -> Inputs {
        let mut rng = fastrand::Rng::with_seed(memory.seed);
        let mut words = Vec::new();
        for (index, &param) in f.header.params.iter().enumerate() {
            let uniform = f.header.is_uniform(param);
            let scalars = f.types.scalars(f.values[param].ty).unwrap_or_default();
            let parts =
                scalars.iter().flat_map(|&scalar| (0..scalar.words()).map(move |half| (scalar, half)));
            let is_split = parts.clone().count() > 1;
            for (position, (scalar, half)) in parts.enumerate() {
                let value = |thread: u32| match scalar {
                    _ if half == 1 => 0,
                    Scalar::Pointer => BUFFER * (index as u32 + 1) + 0x40 * thread,
                    Scalar::Float => memory.draw(&mut rng, true, 0),
                    Scalar::Int(_) => scalar.truncate(memory.draw(&mut rng, false, 0).into()) as u32,
                };
                let values = (0..if uniform { 1 } else { threads as u32 }).map(value).collect();
                let name =
                    if is_split { format!("{}[{position}]", f.name(param)) } else { f.name(param).into() };
                words.push(InputWord { name, uniform, is_float: scalar == Scalar::Float, values });
            }
        }
        add_launch(f, threads as u32, &mut words);
        Inputs { threads, words, memory }
    }
}

/// The wavefront is the launch's only group. It has two rows if the function asks about rows.
fn add_launch(f: &Function, threads: u32, words: &mut Vec<InputWord>) {
    let asked = f.launch_inputs();
    let rows = if threads.is_multiple_of(2) && asked.iter().any(|input| input.1 == 1) { 2 } else { 1 };
    let width = threads / rows;
    for (what, dimension) in asked {
        let (uniform, dimension) = (what.is_uniform(), usize::from(dimension));
        let value = |thread: u32| match what {
            Launch::ThreadId | Launch::GlobalId => [thread % width, thread / width, 0][dimension],
            Launch::GroupSize | Launch::GlobalSize => [width, rows, 1][dimension],
            Launch::GroupId => 0,
            Launch::GroupCount => 1,
        };
        let names = ["thread id", "global id", "group id", "group size", "global size", "group count"];
        let name = [names[what as usize], ["", " y", " z"][dimension]].concat();
        let values = (0..if uniform { 1 } else { threads }).map(value).collect();
        words.push(InputWord { name, uniform, is_float: false, values });
    }
}

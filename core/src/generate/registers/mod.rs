//! AMDGPU functions for the coalescer, as `llc -verify-machineinstrs` accepts them.
//!
//! A few variables are written, copied and read at random, in whole and in part, inside nested branches
//! and loops. Having few makes their live ranges meet. Each variable then becomes one register for each
//! group of defs that reach a common use, as in real code.

mod classes;
mod control;
mod program;
mod statements;

use fastrand::Rng;

use self::classes::Processor;
use self::program::Program;
use super::Case;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    #[default]
    Mixed,
    OneBlock,
    ManyBlocks,
    /// Registers of up to 1024 bits in every function.
    Wide,
    CopyChains,
}

impl Shape {
    pub const ALL: [Shape; 5] =
        [Shape::Mixed, Shape::OneBlock, Shape::ManyBlocks, Shape::Wide, Shape::CopyChains];

    pub fn name(self) -> &'static str {
        match self {
            Shape::Mixed => "mixed",
            Shape::OneBlock => "one-block",
            Shape::ManyBlocks => "many-blocks",
            Shape::Wide => "wide",
            Shape::CopyChains => "copy-chains",
        }
    }
}

/// A function of about `size` instructions.
pub fn function(seed: u64, shape: Shape, size: usize) -> Case {
    let mut rng = Rng::with_seed(seed);
    let processor = Processor::random(&mut rng);
    let classes = classes::pool(&mut rng, processor, shape == Shape::Wide);
    let mut writer =
        Writer { weights: statements::weights(&mut rng), rng, program: Program::new(classes), shape };
    writer.arguments();
    writer.region(size, 0);
    writer.finish();
    Case {
        flags: format!("-mtriple=amdgcn-amd-amdhsa -mcpu={} -run-pass=register-coalescer", processor.name()),
        document: format!(
            "---\nname: f{seed}\ntracksRegLiveness: true\nbody: |\n{}...\n",
            writer.program.body()
        ),
    }
}

/// A function whose shape and size the seed chooses too. Most are small, where differences are easy to read.
pub fn sample(seed: u64) -> Case {
    let mut rng = Rng::with_seed(!seed);
    let shape = if rng.bool() { Shape::Mixed } else { Shape::ALL[below(&mut rng, Shape::ALL.len())] };
    let most = [12, 25, 50, 100, 200][below(&mut rng, 5)];
    function(seed, shape, 4 + below(&mut rng, most))
}

/// Draws 32 bits on every platform, so that a seed gives the same function everywhere.
fn below(rng: &mut Rng, limit: usize) -> usize {
    rng.u32(..limit as u32) as usize
}

struct Writer {
    rng: Rng,
    program: Program,
    shape: Shape,
    /// How often this function uses each kind of statement.
    weights: Vec<usize>,
}

impl Writer {
    fn below(&mut self, limit: usize) -> usize {
        below(&mut self.rng, limit)
    }

    fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        (!items.is_empty()).then(|| items[self.below(items.len())])
    }
}

//! What stays the same while a function is allocated.

use lanescope_analysis::frequency::{self, Frequencies};

use lanescope_analysis::live::LiveFunction;
use lanescope_analysis::loops::Loops;
use lanescope_mir::mir::{Block, Function, VReg};

use super::order::Orders;
use super::round::Round;
use super::split::Bundles;
use crate::{Failure, Settings};

/// The frequency of the entry block that a target's costs assume.
const NOMINAL_ENTRY: u64 = 1 << 14;

pub(super) struct Setting {
    round: Round,
    pub frequencies: Frequencies,
    pub loops: Loops,
    pub bundles: Bundles,
    pub orders: Orders,
    /// The frequency of spill code that costs as much as saving one more register in the prologue.
    #[doc(alias = "CSRCost")]
    pub callee_saved_cost: u64,
    pub optimises_for_size: bool,
}

impl Setting {
    pub fn new(code: &LiveFunction, settings: &Settings, round: Option<Round>) -> Result<Setting, Failure> {
        let function = &code.function;
        if !function.target.models_allocation() {
            let name = function.tables().name;
            return Err(Failure::new(format!(
                "`greedy` is modelled for AMDGPU, AArch64, RISC-V and X86, and not for `{name}`"
            )));
        }
        if round.is_some_and(|round| round.family() != Some(function.target.family)) {
            return Err(Failure::new(format!(
                "`{}` has no such round of allocation",
                function.tables().name
            )));
        }
        let round = round.or(settings.is_own_pipeline.then_some(Round::All));
        let graph = code.graph();
        let loops = Loops::new(graph, code.dominators());
        let frequencies = Frequencies::new(function, graph, &loops);
        Ok(Setting {
            round: round.map_or_else(|| Round::due(function), Ok)?,
            callee_saved_cost: scaled(function.target.first_callee_saved_cost(), frequencies.entry()),
            orders: Orders::new(function, settings)?,
            bundles: Bundles::new(function),
            optimises_for_size: function.header.optimises_for_size(),
            frequencies,
            loops,
        })
    }

    /// Whether this round gives `reg` a register.
    pub fn allocates(&self, function: &Function, reg: VReg) -> bool {
        self.round.takes(function, reg)
    }

    /// The header of the innermost loop around `block`.
    pub fn loop_of(&self, block: Block) -> Option<Block> {
        self.loops.header(block.as_u32()).map(Block::from_u32)
    }

    /// Whether an edge from `block` leaves its innermost loop.
    pub fn exits_loop(&self, function: &Function, block: Block) -> bool {
        let leaves = |header: Block| {
            function.successors(block).any(|next| !self.loops.contains(header.as_u32(), next.as_u32()))
        };
        self.loop_of(block).is_some_and(leaves)
    }
}

fn scaled(cost: u64, entry: u64) -> u64 {
    match entry {
        ..NOMINAL_ENTRY => frequency::portion(cost, entry, NOMINAL_ENTRY),
        NOMINAL_ENTRY..=0xFFFF_FFFF => frequency::whole_of(cost, NOMINAL_ENTRY, entry),
        _ => cost * (entry / NOMINAL_ENTRY),
    }
}

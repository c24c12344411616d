//! What a step of a colouring allocator did.

use super::judge::Verdict;
use crate::Outcome;
use crate::mir::{Inst, Reg, VReg};
use crate::tables::PhysReg;

#[derive(Clone, Debug, PartialEq)]
pub enum Decision {
    Built(Occasion),
    /// `ends` are the nodes of its destination and source.
    Copy {
        copy: Inst,
        ends: [Reg; 2],
        verdict: Verdict,
    },
    Simplified(VReg),
    /// With the copies that were given up.
    Frozen(VReg, Vec<Inst>),
    /// The node went on the stack though it is significant. With the copies that were given up.
    MaySpill(VReg, Vec<Inst>),
    Coloured(VReg, PhysReg),
    Spilled(VReg),
    SpillCode {
        regs: Vec<VReg>,
        made: Vec<Inst>,
    },
    /// With the copies that went, and those that stay.
    Rewritten {
        erased: Vec<Inst>,
        kept: Vec<Inst>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    First,
    AfterJoins,
    AfterSpills,
}

const fn in_graph(name: &'static str) -> Outcome {
    Outcome { name, changes_code: false }
}

impl Decision {
    pub const BUILT: Outcome = in_graph("built");
    pub const JOINED: Outcome = in_graph("joined");
    pub const INTERFERES: Outcome = in_graph("interferes");
    pub const RISKY: Outcome = in_graph("too risky");
    pub const UNJOINABLE: Outcome = in_graph("not joinable");
    pub const SIMPLIFIED: Outcome = in_graph("simplified");
    pub const FROZEN: Outcome = in_graph("frozen");
    pub const MAY_SPILL: Outcome = in_graph("may spill");
    pub const COLOURED: Outcome = in_graph("coloured");
    pub const SPILLED: Outcome = in_graph("spilled");
    pub const SPILL_CODE: Outcome = Outcome { name: "spill code", changes_code: true };
    pub const REWRITTEN: Outcome = Outcome { name: "rewritten", changes_code: true };

    pub fn outcome(&self) -> &'static Outcome {
        match self {
            Decision::Built(_) => &Decision::BUILT,
            Decision::Copy { verdict, .. } => match verdict {
                Verdict::Join { .. } | Verdict::AlreadyOne => &Decision::JOINED,
                Verdict::Interfere(_) => &Decision::INTERFERES,
                Verdict::Risky(_) => &Decision::RISKY,
                _ => &Decision::UNJOINABLE,
            },
            Decision::Simplified(_) => &Decision::SIMPLIFIED,
            Decision::Frozen(..) => &Decision::FROZEN,
            Decision::MaySpill(..) => &Decision::MAY_SPILL,
            Decision::Coloured(..) => &Decision::COLOURED,
            Decision::Spilled(_) => &Decision::SPILLED,
            Decision::SpillCode { .. } => &Decision::SPILL_CODE,
            Decision::Rewritten { .. } => &Decision::REWRITTEN,
        }
    }

    /// The nodes that it is about.
    pub fn nodes(&self) -> [Reg; 2] {
        match *self {
            Decision::Copy { ends, .. } => ends,
            Decision::Coloured(reg, colour) => [reg.into(), colour.into()],
            Decision::Simplified(reg)
            | Decision::Frozen(reg, _)
            | Decision::MaySpill(reg, _)
            | Decision::Spilled(reg) => [reg.into(), Reg::NONE],
            Decision::Built(_) | Decision::SpillCode { .. } | Decision::Rewritten { .. } => [Reg::NONE; 2],
        }
    }
}

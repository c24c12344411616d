//! One processor of one target: its tables, and the hooks that tables cannot express.
#![allow(unused_variables)]

pub mod coalescing;

use crate::tables::{Opcode, OpcodeDesc, PhysReg, RegClass, SubReg, Tables};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Amdgcn,
    AArch64,
    RiscV,
    X86,
    Other,
}

/// Where tables come from: the CLI embeds them all, the page fetches those it needs.
pub trait TableSource {
    fn tables(&self, name: &str) -> Option<&'static Tables>;
}

/// Every target's tables, compiled in.
pub struct Embedded;

impl TableSource for Embedded {
    fn tables(&self, name: &str) -> Option<&'static Tables> {
        todo!()
    }
}

/// `llc`'s `-mtriple`, `-mcpu` and `-mattr`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TargetSpec {
    pub triple: String,
    pub cpu: String,
    pub features: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TargetError {
    UnknownTriple(String),
    UnknownProcessor(String),
    /// The source does not hold these tables yet; the page fetches them and tries again.
    TablesNeeded(&'static str),
}

pub struct Target {
    pub tables: &'static Tables,
    pub family: Family,
    pub spec: TargetSpec,
}

impl Target {
    pub fn new(spec: &TargetSpec, source: &dyn TableSource) -> Result<Target, TargetError> {
        todo!()
    }
    /// For an unknown target: only the target-independent opcodes.
    pub fn generic() -> Target {
        todo!()
    }

    /// A subtarget feature by its `-mattr` name, implied ones included.
    pub fn has_feature(&self, name: &str) -> bool {
        todo!()
    }
    /// Empty for `Opcode::UNKNOWN`.
    pub fn desc(&self, opcode: Opcode) -> OpcodeDesc {
        todo!()
    }
    pub fn tracks_subreg_liveness(&self) -> bool {
        todo!()
    }
    /// Whether the coalescer takes copies that span blocks first.
    pub fn joins_global_copies(&self) -> bool {
        todo!()
    }
    pub fn class_bits(&self, class: RegClass) -> u32 {
        todo!()
    }
    /// The largest subclass of `a` whose subregisters `index` are all in `b`.
    pub fn matching_super_class(&self, a: RegClass, b: RegClass, index: SubReg) -> Option<RegClass> {
        todo!()
    }
    /// The smallest class with indices `(x, y)` into `a` and `b` such that `x` then `in_a` equals `y` then `in_b`.
    pub fn common_super_class(
        &self,
        a: RegClass,
        in_a: SubReg,
        b: RegClass,
        in_b: SubReg,
    ) -> Option<(RegClass, SubReg, SubReg)> {
        todo!()
    }
    pub fn subclass_with_subreg(&self, class: RegClass, index: SubReg) -> Option<RegClass> {
        todo!()
    }
    pub fn largest_legal_super_class(&self, class: RegClass) -> RegClass {
        todo!()
    }
    /// A register that always reads the same value, such as `$xzr`.
    pub fn is_constant_reg(&self, reg: PhysReg) -> bool {
        todo!()
    }
}

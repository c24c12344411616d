//! One processor of one target: its tables, and the hooks that tables cannot express.

mod aarch64;
pub mod allocation;
mod amdgcn;
mod avr;
mod branches;
mod classes;
pub mod coalescing;
mod commute;
mod emergency;
mod exec_mask;
mod features;
mod fold;
mod fold_x86;
mod frame;
mod inline_asm;
mod late;
mod liveness;
mod loongarch;
mod options;
mod phi_copies;
mod reserved;
mod riscv;
mod size;
mod split_edge;
#[cfg(test)]
mod tests;
mod three_address;
mod triple;

use std::collections::BTreeMap;
use std::fmt;

pub use amdgcn::ScratchAccess;
pub use amdgcn::{assume_function_info, assume_vcc_hints};
pub use branches::{
    ACROSS_SECTIONS, Branch, BranchBits, BranchCode, Ending, Reach, analyze_branches, falls_through, is_cold,
    section, terminators,
};
pub use commute::{Commuted, commute, commute_with};
pub use exec_mask::{is_exec, is_scalar_alu, is_scalar_reg, is_vector_alu, writes_exec};
use features::Features;
pub use fold::{Folded, fold_load};
pub use late::{Emitter, FarJump, LateHooks, LongBranch, Spill, late_hooks};
pub use liveness::{Scavenger, compute_live_ins, live_ins_of_successors, untouched_callee_saved};
pub use options::{OPTIONS, TargetOption};
pub use phi_copies::{copy_among_terminators, first_reader, opens_block};
pub use reserved::{ReservedRegs, reserved_regs};
pub use riscv::simplify::simplify;
pub use size::{UNKNOWN_PROCESSOR, inst_size};
pub use split_edge::{DefOf, Unsplittable, split_edge};
pub use three_address::{ThreeAddress, feeds_address_sum, three_address_form, unfold_load};
use triple::Mode;
pub use triple::known_triples;

use crate::mir::{Function, Inst};
use crate::tables::format::Bits;
use crate::tables::processors::{Processor, Profile};
use crate::tables::{Commute, Fold, Opcode, OpcodeDesc, OpcodeFlags, OpcodeTraits, PhysReg, Tables, plain};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Amdgcn,
    AArch64,
    RiscV,
    X86,
    Arm,
    Avr,
    Bpf,
    Hexagon,
    Lanai,
    LoongArch,
    M68k,
    Mips,
    Msp430,
    Nvptx,
    PowerPc,
    R600,
    Sparc,
    Spirv,
    SystemZ,
    Ve,
    Wasm,
    XCore,
    Xtensa,
    /// The machine of the textbook notation, which LLVM does not have.
    Plain,
    /// A target that LLVM 22 does not have, or none at all.
    Unknown,
}

/// Where tables come from: the CLI embeds them all, the page fetches those it needs.
pub trait TableSource {
    fn tables(&self, name: &str) -> Option<&'static Tables>;
}

/// Every target's tables, compiled in.
#[cfg(not(target_arch = "wasm32"))]
pub struct Embedded;

#[cfg(not(target_arch = "wasm32"))]
impl TableSource for Embedded {
    fn tables(&self, name: &str) -> Option<&'static Tables> {
        Tables::embedded(name)
    }
}

/// `llc`'s `-mtriple`, `-mcpu` and `-mattr`, and its other flags about the target.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TargetSpec {
    pub triple: String,
    pub cpu: String,
    pub features: String,
    /// A function's `tune-cpu`.
    pub tuning: String,
    /// Values for `OPTIONS`, by name.
    pub options: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TargetError {
    UnknownTriple(String),
    UnknownProcessor(String),
    /// The source could not get these tables.
    TablesNeeded(&'static str),
}

impl fmt::Display for TargetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            TargetError::UnknownTriple(triple) => {
                write!(f, "LLVM 22 has no target for the triple `{triple}`")
            }
            TargetError::UnknownProcessor(cpu) => {
                write!(f, "LLVM 22 has no processor `{cpu}` for this target")
            }
            TargetError::TablesNeeded(name) => write!(f, "the tables for `{name}` are not loaded"),
        }
    }
}

impl std::error::Error for TargetError {}

#[doc(alias = "TargetSubtargetInfo")]
pub struct Target {
    pub tables: &'static Tables,
    pub family: Family,
    pub spec: TargetSpec,
    features: Features,
    profile: Profile,
    modal_classes: &'static [u16],
    /// The processor's column in the tables' behaviours.
    column: u16,
    super_classes: classes::SuperClasses,
    reserved_sets: reserved::Remembered,
    tracks_subreg_liveness: bool,
}

impl Target {
    pub fn new(spec: &TargetSpec, source: &dyn TableSource) -> Result<Target, TargetError> {
        if spec.triple == plain::NAME {
            return Ok(Target::plain());
        }
        let mode = Mode::of(&spec.triple).ok_or_else(|| TargetError::UnknownTriple(spec.triple.clone()))?;
        let tables = source.tables(mode.tables).ok_or(TargetError::TablesNeeded(mode.tables))?;
        let triple = mode.probed_triple(&spec.triple, tables);
        let find = |cpu: &str| {
            let named = |name: &str| tables.processors.find(&triple, name);
            named(cpu)
                .or_else(|| named(&cpu.to_ascii_lowercase()))
                .or_else(|| named("").filter(|_| cpu == "generic"))
        };
        let processor = find(&spec.cpu).ok_or_else(|| TargetError::UnknownProcessor(spec.cpu.clone()))?;
        let tuned_for = Some(&*spec.tuning).filter(|name| !name.is_empty()).and_then(find);
        let mut features = Features::new(&tables.processors, processor, tuned_for);
        if mode.family() == Family::Arm && matches!(&*spec.cpu, "" | "generic") {
            features.change(triple::arm_architecture(&spec.triple, tables).unwrap_or_default());
        }
        features.change(&spec.features);
        Ok(Target::of(tables, mode.family(), spec.clone(), processor, features))
    }

    /// For an unknown target: only the target-independent opcodes.
    pub fn generic() -> Target {
        let (tables, processor) = (Tables::generic(), Processor::default());
        let features = Features::new(&tables.processors, processor, None);
        Target::of(tables, Family::Unknown, TargetSpec::default(), processor, features)
    }

    pub fn plain() -> Target {
        let (tables, processor) = (Tables::plain(), Processor::default());
        let features = Features::new(&tables.processors, processor, None);
        let spec = TargetSpec { triple: plain::NAME.to_owned(), ..TargetSpec::default() };
        Target::of(tables, Family::Plain, spec, processor, features)
    }

    pub fn is_plain(&self) -> bool {
        self.family == Family::Plain
    }

    fn of(
        tables: &'static Tables,
        family: Family,
        spec: TargetSpec,
        processor: Processor,
        features: Features,
    ) -> Target {
        let profile = tables.processors.profile(processor, &features.settings);
        let mut target = Target {
            tables,
            family,
            spec,
            features,
            profile,
            modal_classes: tables.processors.profile_numbers.get(profile.modal_classes),
            column: processor.behaviour,
            super_classes: Default::default(),
            reserved_sets: Default::default(),
            tracks_subreg_liveness: false,
        };
        target.tracks_subreg_liveness =
            target.is_asked_to_track_subregs().unwrap_or(profile.tracks_subregs != 0);
        target
    }

    #[inline]
    fn numbers(&self, list: u16) -> &'static [u16] {
        self.tables.processors.profile_numbers.get(list)
    }

    fn is_thumb1(&self) -> bool {
        self.family == Family::Arm && self.has_feature("thumb-mode") && !self.has_feature("thumb2")
    }

    fn is_darwin(&self) -> bool {
        triple::system(&self.spec.triple) == triple::DARWIN
    }

    /// Every `-mcpu` of this target.
    pub fn processors(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.tables.processors.names.iter().skip(1)
    }

    /// A subtarget feature by its `-mattr` name, implied ones included.
    #[inline]
    pub fn has_feature(&self, name: &str) -> bool {
        self.features.has(name)
    }

    /// Empty for `Opcode::UNKNOWN`.
    #[inline]
    pub fn desc(&self, opcode: Opcode) -> OpcodeDesc {
        self.tables.desc(opcode, self.modal_classes)
    }

    pub fn traits(&self, opcode: Opcode) -> OpcodeTraits {
        self.tables.behaviours.traits(self.column, opcode)
    }

    /// In cycles, as passes before scheduling reckon it. `None` where only the target's own model knows.
    #[doc(alias = "getInstrLatency")]
    pub fn latency(&self, opcode: Opcode) -> Option<u32> {
        match self.family {
            Family::Amdgcn => Some(self.traits(opcode).latency()),
            Family::X86
            | Family::AArch64
            | Family::RiscV
            | Family::LoongArch
            | Family::SystemZ
            | Family::Avr => Some(1 + u32::from(self.desc(opcode).flags.contains(OpcodeFlags::MAY_LOAD))),
            _ => None,
        }
    }

    /// How the register at `position` swaps with others, if all sources are legal in both places.
    /// The partner that LLVM prefers comes first.
    pub fn commutes(&self, opcode: Opcode, position: usize) -> impl Iterator<Item = Commute> + Clone + use<> {
        self.tables.behaviours.commutes(self.column, opcode, position)
    }

    /// The form that reads the operand at `position` from memory.
    pub fn fold(&self, opcode: Opcode, position: usize) -> Option<Fold> {
        self.tables.behaviours.fold(self.column, opcode, position)
    }

    #[inline]
    pub fn tracks_subreg_liveness(&self) -> bool {
        self.tracks_subreg_liveness
    }

    fn is_asked_to_track_subregs(&self) -> Option<bool> {
        let own_switch = match self.family {
            Family::AArch64 => self.spec.switch(&options::AARCH64_SUBREG_LIVENESS),
            Family::SystemZ => self.spec.switch(&options::SYSTEMZ_SUBREG_LIVENESS),
            _ => None,
        };
        self.spec.switch(&options::SUBREG_LIVENESS).or(own_switch)
    }

    /// Whether the coalescer takes the copies of `function` that span blocks first.
    pub fn joins_global_copies(&self, function: &Function) -> bool {
        let is_small_microcontroller =
            self.has_feature("mclass") && function.header.attribute("minsize").is_some();
        self.profile.joins_global_copies != 0 && !is_small_microcontroller
    }

    /// Whether entering a funclet, or returning to another block of the function, clobbers every register.
    #[doc(alias = "getNoPreservedMask")]
    pub fn clobbers_at_funclets(&self) -> bool {
        use Family::{AArch64, Amdgcn, Arm, LoongArch, PowerPc, RiscV, SystemZ, Ve, X86};
        matches!(self.family, AArch64 | Amdgcn | Arm | LoongArch | PowerPc | RiscV | SystemZ | Ve | X86)
    }

    /// A register that always reads the same value, such as `$xzr`.
    pub fn is_constant_reg(&self, reg: PhysReg) -> bool {
        Bits(self.tables.processors.profile_sets.get(self.profile.constant)).has(reg.index())
    }

    /// What a function with the C calling convention must preserve.
    pub fn callee_saved(&self) -> impl Iterator<Item = PhysReg> + use<> {
        self.numbers(self.profile.callee_saved).iter().map(|&reg| PhysReg(reg))
    }
}

/// Empty for an opcode that the tables do not have, so that no hook matches it.
fn opcode_name(function: &Function, inst: Inst) -> &'static str {
    function.tables().opcode_name(function.opcode(inst))
}

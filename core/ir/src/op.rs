//! What an instruction does, as far as lanescope understands it.

use super::{Launch, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Param,
    Const,
    /// Operand `i` arrives from block `i`.
    Phi,
    /// With a condition and two blocks, or with one block.
    Br,
    /// The condition and the default block, then a constant and a block for each case.
    Switch,
    Ret,
    Unreachable,
    /// `invoke`, `indirectbr` and the like.
    OtherTerminator,
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FRem,
    FNeg,
    /// With its position in `INT_PREDICATES`.
    ICmp(u8),
    /// With its position in `FLOAT_PREDICATES`.
    FCmp(u8),
    Trunc,
    ZExt,
    SExt,
    FpToUi,
    FpToSi,
    UiToFp,
    SiToFp,
    BitCast,
    /// `ptrtoint`, `inttoptr` and `addrspacecast`, which keep the address.
    PointerCast,
    OtherCast,
    Freeze,
    Select,
    Load,
    Store,
    /// With the type that it indexes.
    Gep(Type),
    ExtractElement,
    InsertElement,
    ShuffleVector,
    /// With the position of the member's first scalar in the whole value.
    ExtractValue(u8),
    InsertValue(u8),
    /// Of a function that is not listed below. A direct callee is never an operand.
    Call,
    SMin,
    SMax,
    UMin,
    UMax,
    SClamp,
    UClamp,
    Abs,
    USubSat,
    FunnelLeft,
    CountOnes,
    Fma,
    FMin,
    FMax,
    FAbs,
    Sqrt,
    Floor,
    Clamp,
    /// With its dimension, below 3.
    Launch(Launch, u8),
    /// Target, enabled channels, four values, and two flags.
    Export,
    /// R600's export: a vector, a target and a kind.
    ExportVector,
    If,
    Else,
    IfBreak,
    Loop,
    EndCf,
    /// R600's `if`, `ifbreak` and `loop`, which hand one thread's condition through.
    OldCondition,
    OldElse,
    OldEndCf,
    Debug,
    Other,
}

pub const INT_PREDICATES: [&str; 10] = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];

/// A position's bits say when the predicate holds: equal (1), greater (2), less (4), unordered (8).
pub const FLOAT_PREDICATES: [&str; 16] = [
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule",
    "une", "true",
];

/// Name without `llvm.` and without type suffixes, meaning, and number of arguments.
const INTRINSICS: [(&str, Op, usize); 35] = [
    ("smin", Op::SMin, 2),
    ("smax", Op::SMax, 2),
    ("umin", Op::UMin, 2),
    ("umax", Op::UMax, 2),
    ("minnum", Op::FMin, 2),
    ("maxnum", Op::FMax, 2),
    ("fabs", Op::FAbs, 1),
    ("sqrt", Op::Sqrt, 1),
    ("floor", Op::Floor, 1),
    ("AMDIL.clamp", Op::Clamp, 3),
    ("abs", Op::Abs, 2),
    ("usub.sat", Op::USubSat, 2),
    ("fshl", Op::FunnelLeft, 3),
    ("ctpop", Op::CountOnes, 1),
    ("fma", Op::Fma, 3),
    ("fmuladd", Op::Fma, 3),
    ("amdgcn.workitem.id.x", Op::Launch(Launch::ThreadId, 0), 0),
    ("amdgcn.workitem.id.y", Op::Launch(Launch::ThreadId, 1), 0),
    ("amdgcn.workitem.id.z", Op::Launch(Launch::ThreadId, 2), 0),
    ("amdgcn.workgroup.id.x", Op::Launch(Launch::GroupId, 0), 0),
    ("amdgcn.workgroup.id.y", Op::Launch(Launch::GroupId, 1), 0),
    ("amdgcn.workgroup.id.z", Op::Launch(Launch::GroupId, 2), 0),
    ("r600.read.tidig.x", Op::Launch(Launch::ThreadId, 0), 0),
    ("amdgcn.exp", Op::Export, 8),
    ("R600.store.swizzle", Op::ExportVector, 3),
    ("amdgcn.if.break", Op::IfBreak, 2),
    ("amdgcn.if", Op::If, 1),
    ("amdgcn.else", Op::Else, 1),
    ("amdgcn.loop", Op::Loop, 1),
    ("amdgcn.end.cf", Op::EndCf, 1),
    ("R600.if", Op::OldCondition, 1),
    ("R600.ifbreak", Op::OldCondition, 1),
    ("R600.loop", Op::OldCondition, 1),
    ("R600.else", Op::OldElse, 1),
    ("R600.endcf", Op::OldEndCf, 1),
];

/// OpenCL's built-in functions, which stay calls when no device library is linked. Names follow `_Z`.
const BUILT_INS: [(&str, Op, usize); 17] = [
    ("12get_local_idj", Op::Launch(Launch::ThreadId, 0), 1),
    ("13get_global_idj", Op::Launch(Launch::GlobalId, 0), 1),
    ("12get_group_idj", Op::Launch(Launch::GroupId, 0), 1),
    ("14get_local_sizej", Op::Launch(Launch::GroupSize, 0), 1),
    ("15get_global_sizej", Op::Launch(Launch::GlobalSize, 0), 1),
    ("14get_num_groupsj", Op::Launch(Launch::GroupCount, 0), 1),
    ("3minii", Op::SMin, 2),
    ("3maxii", Op::SMax, 2),
    ("3minjj", Op::UMin, 2),
    ("3maxjj", Op::UMax, 2),
    ("3minff", Op::FMin, 2),
    ("3maxff", Op::FMax, 2),
    ("5clampiii", Op::SClamp, 3),
    ("5clampjjj", Op::UClamp, 3),
    ("5clampfff", Op::Clamp, 3),
    ("3absi", Op::Abs, 1),
    ("3madfff", Op::Fma, 3),
];

impl Op {
    pub(super) fn of_keyword(word: &str) -> Option<Op> {
        Some(match word {
            "phi" => Op::Phi,
            "br" => Op::Br,
            "switch" => Op::Switch,
            "ret" => Op::Ret,
            "unreachable" => Op::Unreachable,
            "invoke" | "callbr" | "indirectbr" | "resume" | "catchswitch" | "catchret" | "cleanupret" => {
                Op::OtherTerminator
            }
            "add" => Op::Add,
            "sub" => Op::Sub,
            "mul" => Op::Mul,
            "udiv" => Op::UDiv,
            "sdiv" => Op::SDiv,
            "urem" => Op::URem,
            "srem" => Op::SRem,
            "shl" => Op::Shl,
            "lshr" => Op::LShr,
            "ashr" => Op::AShr,
            "and" => Op::And,
            "or" => Op::Or,
            "xor" => Op::Xor,
            "fadd" => Op::FAdd,
            "fsub" => Op::FSub,
            "fmul" => Op::FMul,
            "fdiv" => Op::FDiv,
            "frem" => Op::FRem,
            "fneg" => Op::FNeg,
            "icmp" => Op::ICmp(0),
            "fcmp" => Op::FCmp(0),
            "trunc" => Op::Trunc,
            "zext" => Op::ZExt,
            "sext" => Op::SExt,
            "fptoui" => Op::FpToUi,
            "fptosi" => Op::FpToSi,
            "uitofp" => Op::UiToFp,
            "sitofp" => Op::SiToFp,
            "bitcast" => Op::BitCast,
            "ptrtoint" | "ptrtoaddr" | "inttoptr" | "addrspacecast" => Op::PointerCast,
            "fptrunc" | "fpext" => Op::OtherCast,
            "freeze" => Op::Freeze,
            "select" => Op::Select,
            "load" => Op::Load,
            "store" => Op::Store,
            "getelementptr" => Op::Gep(Type::VOID),
            "extractelement" => Op::ExtractElement,
            "insertelement" => Op::InsertElement,
            "shufflevector" => Op::ShuffleVector,
            "extractvalue" => Op::ExtractValue(0),
            "insertvalue" => Op::InsertValue(0),
            "call" | "tail" | "musttail" | "notail" => Op::Call,
            "alloca" | "atomicrmw" | "cmpxchg" | "fence" | "va_arg" | "landingpad" | "catchpad"
            | "cleanuppad" | "uselistorder" => Op::Other,
            _ if word.starts_with("#dbg_") => Op::Debug,
            _ => return None,
        })
    }

    /// What a call of `@callee` with that many arguments does.
    pub(super) fn of_callee(callee: &str, arguments: usize) -> Op {
        let Some(name) = callee.strip_prefix("@llvm.") else {
            let name = callee.strip_prefix("@_Z");
            let built_in = BUILT_INS.iter().find(|it| Some(it.0) == name && it.2 == arguments);
            return built_in.map_or(Op::Call, |it| it.1);
        };
        let is = |base| name.strip_prefix(base).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        match INTRINSICS.iter().find(|&&(base, _, count)| count == arguments && is(base)) {
            Some(&(_, op, _)) => op,
            None if is("dbg") => Op::Debug,
            None => Op::Call,
        }
    }

    pub fn is_terminator(self) -> bool {
        matches!(self, Op::Br | Op::Switch | Op::Ret | Op::Unreachable | Op::OtherTerminator)
    }

    /// One of today's control-flow intrinsics.
    pub fn is_annotation(self) -> bool {
        matches!(self, Op::If | Op::Else | Op::IfBreak | Op::Loop | Op::EndCf)
    }

    /// An instruction with two operands, of which only the first is written with its type.
    pub(super) fn is_binary(self) -> bool {
        use Op::*;
        matches!(self, Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor)
            || matches!(self, FAdd | FSub | FMul | FDiv | FRem | ICmp(_) | FCmp(_))
    }

    pub(super) fn is_cast(self) -> bool {
        use Op::*;
        matches!(self, Trunc | ZExt | SExt | FpToUi | FpToSi | UiToFp | SiToFp)
            || matches!(self, BitCast | PointerCast | OtherCast)
    }

    /// The number of operands, where the keyword fixes it.
    pub(super) fn operand_count(self) -> Option<usize> {
        match self {
            Op::FNeg | Op::Freeze | Op::Load | Op::ExtractValue(_) => Some(1),
            Op::Store | Op::ExtractElement | Op::InsertValue(_) => Some(2),
            Op::Select | Op::InsertElement | Op::ShuffleVector => Some(3),
            _ if self.is_cast() => Some(1),
            _ => self.is_binary().then_some(2),
        }
    }
}

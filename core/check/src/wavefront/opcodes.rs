//! What each opcode of the selected subset does, and those that later passes add.

#[derive(Clone, Copy)]
pub enum Action {
    Nothing,
    Phi,
    /// Copies its source word by word.
    Move,
    /// `REG_SEQUENCE` and `INSERT_SUBREG`.
    Assemble,
    Vector(fn(u32, u32) -> u32),
    Float(fn(f32, f32) -> f32),
    Fma,
    /// Of a pair, by its first source.
    Shift(fn(u64, u32) -> u64),
    /// The outcomes that make it true, as bits: less, equal, greater, unordered.
    Compare(Number, u8),
    Select,
    MultiplyAdd(Number),
    Scalar(fn(u64, u64) -> u64),
    /// A part of a long branch's address. It is not modelled, beyond overwriting its result.
    Address,
    SaveExec,
    WriteThread,
    ReadThread,
    Load,
    Store,
    Export,
    Return,
    Jump,
    /// Jumps if the register's being zero is as given.
    Branch(&'static str, bool),
    If,
    Else,
    IfBreak,
    Loop,
    EndCf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Number {
    Signed,
    Unsigned,
    Signed64,
    Unsigned64,
    Float,
}

/// The position of a condition is its set of outcomes.
const CONDITIONS: [&str; 15] =
    ["F", "LT", "EQ", "LE", "GT", "LG", "GE", "O", "U", "NGE", "NLG", "NGT", "NLE", "NEQ", "NLT"];

fn compare(name: &str) -> Option<Action> {
    let (condition, number) = name.strip_prefix("V_CMP_")?.strip_suffix("_e64")?.split_once('_')?;
    let outcomes =
        CONDITIONS.iter().position(|&it| it == if condition == "NE" { "LG" } else { condition })?;
    let numbers = [
        ("I32", Number::Signed),
        ("U32", Number::Unsigned),
        ("I64", Number::Signed64),
        ("U64", Number::Unsigned64),
        ("F32", Number::Float),
    ];
    Some(Action::Compare(numbers.iter().find(|it| it.0 == number)?.1, outcomes as u8))
}

/// A spill or a reload of any width, with its stack slot still named.
pub fn is_spill_code(name: &str) -> bool {
    let access = name.strip_suffix("_SAVE").or(name.strip_suffix("_RESTORE"));
    matches!(
        access.map(|it| it.trim_end_matches(|c: char| c.is_ascii_digit())),
        Some("SI_SPILL_V" | "SI_SPILL_S")
    )
}

pub fn action(name: &str) -> Option<Action> {
    use Action::*;
    Some(match name.trim_end_matches("_term") {
        "IMPLICIT_DEF" | "KILL" | "S_NOP" | "S_WAITCNT" | "S_WAITCNT_DEPCTR" => Nothing,
        "PHI" => Phi,
        "COPY" | "V_MOV_B32_e32" | "S_MOV_B32" | "S_MOV_B64" => Move,
        _ if is_spill_code(name) => Move,
        "BUFFER_STORE_DWORD_OFFSET" | "BUFFER_LOAD_DWORD_OFFSET" => Move,
        "REG_SEQUENCE" | "INSERT_SUBREG" => Assemble,
        "V_ADD_U32_e32" => Vector(u32::wrapping_add),
        "V_SUB_U32_e32" => Vector(u32::wrapping_sub),
        "V_MUL_LO_U32_e64" => Vector(u32::wrapping_mul),
        "V_MUL_HI_U32_e64" => Vector(|a, b| ((u64::from(a) * u64::from(b)) >> 32) as u32),
        "V_BCNT_U32_B32_e64" => Vector(|a, b| a.count_ones().wrapping_add(b)),
        "V_FFBH_U32_e32" => Vector(|a, _| if a == 0 { u32::MAX } else { a.leading_zeros() }),
        "V_AND_B32_e32" => Vector(|a, b| a & b),
        "V_OR_B32_e32" => Vector(|a, b| a | b),
        "V_XOR_B32_e32" => Vector(|a, b| a ^ b),
        "V_MIN_U32_e32" => Vector(u32::min),
        "V_MAX_U32_e32" => Vector(u32::max),
        "V_MIN_I32_e32" => Vector(|a, b| (a as i32).min(b as i32) as u32),
        "V_MAX_I32_e32" => Vector(|a, b| (a as i32).max(b as i32) as u32),
        "V_LSHLREV_B32_e32" => Vector(|a, b| b.wrapping_shl(a)),
        "V_LSHRREV_B32_e32" => Vector(|a, b| b.wrapping_shr(a)),
        "V_ASHRREV_I32_e32" => Vector(|a, b| (b as i32).wrapping_shr(a) as u32),
        "V_LSHLREV_B64_e64" => Shift(u64::wrapping_shl),
        "V_LSHRREV_B64_e64" => Shift(u64::wrapping_shr),
        "V_ASHRREV_I64_e64" => Shift(|pair, by| (pair as i64).wrapping_shr(by) as u64),
        "V_CVT_F32_I32_e32" => Vector(|a, _| (a as i32 as f32).to_bits()),
        "V_CVT_F32_U32_e32" => Vector(|a, _| (a as f32).to_bits()),
        "V_CVT_I32_F32_e32" => Vector(|a, _| f32::from_bits(a) as i32 as u32),
        "V_CVT_U32_F32_e32" => Vector(|a, _| f32::from_bits(a) as u32),
        "V_ADD_F32_e32" => Float(|a, b| a + b),
        "V_SUB_F32_e32" => Float(|a, b| a - b),
        "V_MUL_F32_e32" => Float(|a, b| a * b),
        "V_MIN_F32_e32" => Float(f32::min),
        "V_MAX_F32_e32" => Float(f32::max),
        "V_RCP_F32_e32" => Float(|a, _| 1.0 / a),
        "V_SQRT_F32_e32" => Float(|a, _| a.sqrt()),
        "V_FLOOR_F32_e32" => Float(|a, _| a.floor()),
        "V_FMA_F32_e64" => Fma,
        "V_CNDMASK_B32_e64" => Select,
        "V_MAD_I64_I32_e64" => MultiplyAdd(Number::Signed),
        "V_MAD_U64_U32_e64" => MultiplyAdd(Number::Unsigned),
        "S_AND_B64" => Scalar(|a, b| a & b),
        "S_OR_B64" => Scalar(|a, b| a | b),
        "S_XOR_B64" => Scalar(|a, b| a ^ b),
        "S_ANDN2_B64" => Scalar(|a, b| a & !b),
        "S_NOT_B64" => Scalar(|a, _| !a),
        "S_GETPC_B64" | "S_GETPC_B64_pseudo" | "S_ADD_U32" | "S_ADDC_U32" => Address,
        "S_OR_SAVEEXEC_B64" => SaveExec,
        "V_WRITELANE_B32" | "SI_SPILL_S32_TO_VGPR" => WriteThread,
        "V_READLANE_B32" | "SI_RESTORE_S32_FROM_VGPR" => ReadThread,
        "GLOBAL_LOAD_DWORD" | "GLOBAL_LOAD_DWORDX2" | "GLOBAL_LOAD_DWORDX3" | "GLOBAL_LOAD_DWORDX4" => Load,
        "GLOBAL_STORE_DWORD" | "GLOBAL_STORE_DWORDX2" | "GLOBAL_STORE_DWORDX3" | "GLOBAL_STORE_DWORDX4" => {
            Store
        }
        "EXP" => Export,
        "S_ENDPGM" | "SI_RETURN_TO_EPILOG" => Return,
        "S_BRANCH" | "S_SETPC_B64" => Jump,
        "S_CBRANCH_EXECZ" => Branch("exec", true),
        "S_CBRANCH_EXECNZ" => Branch("exec", false),
        "S_CBRANCH_VCCZ" => Branch("vcc", true),
        "S_CBRANCH_VCCNZ" => Branch("vcc", false),
        "SI_IF" => If,
        "SI_ELSE" => Else,
        "SI_IF_BREAK" => IfBreak,
        "SI_LOOP" => Loop,
        "SI_END_CF" => EndCf,
        _ => return compare(name),
    })
}

//! Patterns for the instructions that work on each element by itself.

use smallvec::smallvec;

use super::integers::spare_bits;
use super::machine::{Arg, Builder, Class, Word, Words};
use crate::ir::{Op, Scalar};

const SIGN: u32 = 1 << 31;
pub const ZERO: Word = Word::Constant(0);
pub const ONE: Word = Word::Constant(0x3f80_0000);

/// In the order of `INT_PREDICATES` and `FLOAT_PREDICATES`.
const INT_COMPARES: [&str; 10] =
    ["EQ_U", "NE_U", "GT_U", "GE_U", "LT_U", "LE_U", "GT_I", "GE_I", "LT_I", "LE_I"];
const FLOAT_COMPARES: [&str; 15] =
    ["", "EQ", "GT", "GE", "LT", "LE", "LG", "O", "U", "NLG", "NLE", "NLT", "NGE", "NGT", "NEQ"];

enum OperandOrder {
    Fixed,
    Either,
    Reversed,
}

fn binary_opcode(op: Op) -> Option<(&'static str, OperandOrder)> {
    Some(match op {
        Op::Add => ("ADD_U32", OperandOrder::Either),
        Op::Sub => ("SUB_U32", OperandOrder::Fixed),
        Op::And => ("AND_B32", OperandOrder::Either),
        Op::Or => ("OR_B32", OperandOrder::Either),
        Op::Xor => ("XOR_B32", OperandOrder::Either),
        Op::Shl => ("LSHLREV_B32", OperandOrder::Reversed),
        Op::LShr => ("LSHRREV_B32", OperandOrder::Reversed),
        Op::AShr => ("ASHRREV_I32", OperandOrder::Reversed),
        Op::SMin => ("MIN_I32", OperandOrder::Either),
        Op::SMax => ("MAX_I32", OperandOrder::Either),
        Op::UMin => ("MIN_U32", OperandOrder::Either),
        Op::UMax => ("MAX_U32", OperandOrder::Either),
        Op::FAdd => ("ADD_F32", OperandOrder::Either),
        Op::FSub => ("SUB_F32", OperandOrder::Fixed),
        Op::FMul => ("MUL_F32", OperandOrder::Either),
        Op::FMin => ("MIN_F32", OperandOrder::Fixed),
        Op::FMax => ("MAX_F32", OperandOrder::Fixed),
        _ => return None,
    })
}

fn unary_opcode(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::Sqrt => "SQRT_F32",
        Op::Floor => "FLOOR_F32",
        Op::SiToFp => "CVT_F32_I32",
        Op::UiToFp => "CVT_F32_U32",
        Op::FpToSi => "CVT_I32_F32",
        Op::FpToUi => "CVT_U32_F32",
        _ => return None,
    })
}

impl Builder {
    /// One element of the result, from the words of one element of each operand.
    pub fn element(&mut self, op: Op, from: Scalar, to: Scalar, operands: &[Word]) -> Option<Words> {
        let word = match (op, from.bits(), to.bits(), operands) {
            (Op::Freeze | Op::PointerCast | Op::ZExt | Op::SExt | Op::Trunc, from, to, _) if from == to => {
                return Some(operands.into());
            }
            (Op::FunnelLeft, ..) if from.bits() != 32 => return None,
            _ if spare_bits(from) + spare_bits(to) > 0 => return self.promoted(op, from, to, operands),
            (Op::ZExt | Op::PointerCast, 1 | 32, 64, &[a]) => return Some(smallvec![a, Word::Constant(0)]),
            (Op::SExt, 1 | 32, 64, _) => {
                let low = *self.element(op, from, Scalar::Int(32), operands)?.first()?;
                return Some(smallvec![low, self.sign_of(low)?]);
            }
            (Op::Add, 64, 64, &[a, b, c, d]) => return self.multiply_add(&[a, b], &[c, d], 1),
            (Op::And | Op::Or | Op::Xor, 64, 64, &[a, b, c, d]) => {
                return Some(smallvec![self.binary(op, a, c)?, self.binary(op, b, d)?]);
            }
            (Op::USubSat, ..) => {
                let larger = self.element(Op::UMax, from, to, operands)?;
                return self.element(Op::Sub, from, to, &[&larger, operands.get(from.words()..)?].concat());
            }
            (_, 64, 64, &[a, b, c, d]) => return self.wide(op, [a, b], [c, d]),
            (Op::ZExt, 1, 32, &[a]) | (Op::Trunc | Op::PointerCast, 64, 32, &[a, _]) => a,
            (Op::SExt, 1, 32, &[a]) => self.select(a, Word::Constant(u32::MAX), Word::Constant(0)),
            (Op::Trunc, 32 | 64, 1, &[a, ..]) => self.binary(Op::And, a, Word::Constant(1))?,
            (Op::And | Op::Or | Op::Xor, 1, 1, &[a, b]) => {
                let name = [(Op::And, "S_AND_B64"), (Op::Or, "S_OR_B64")].iter().find(|pair| pair.0 == op);
                let args = [self.mask(a), if b == Word::Constant(1) { Arg::Imm(-1) } else { self.mask(b) }];
                Word::Mask(self.pure(name.map_or("S_XOR_B64", |pair| pair.1), Class::MASK, &args))
            }
            (Op::ICmp(predicate), 32, _, &[a, b]) | (Op::ICmp(predicate @ 0..6), 1, _, &[a, b]) => {
                self.int_compare(predicate, &[a], &[b])
            }
            (Op::ICmp(predicate), 64, _, &[a, b, c, d]) => self.int_compare(predicate, &[a, b], &[c, d]),
            (Op::UDiv | Op::URem, 32, 32, &[a, b]) => self.divide(op == Op::URem, a, b)?,
            (Op::SDiv | Op::SRem, 32, 32, &[a, b]) => self.divide_signed(op == Op::SRem, a, b)?,
            (Op::Abs, 32, 32, &[a, ..]) => self.magnitude(a)?,
            (Op::UiToFp | Op::SiToFp, 64, 32, &[a, ZERO]) => self.unary("CVT_F32_U32", a),
            (Op::UiToFp, 64, 32, &[a, b]) => self.wide_to_float([a, b])?,
            (Op::SiToFp, 64, 32, &[a, b]) => {
                let sign = self.sign_of(b)?;
                let flipped = [self.binary(Op::Xor, a, sign)?, self.binary(Op::Xor, b, sign)?];
                let size = self.wide(Op::Sub, flipped, [sign; 2])?;
                let float = self.wide_to_float([size[0], size[1]])?;
                let sign = self.binary(Op::And, b, Word::Constant(SIGN))?;
                self.binary(Op::Or, float, sign)?
            }
            (Op::CountOnes, 32, 32, &[a]) => {
                let args = [self.inline(a), Arg::Imm(0)];
                self.word("V_BCNT_U32_B32_e64", &args)
            }
            (Op::FunnelLeft, 32, 32, &[a, b, by]) => {
                // A shift reads five bits of its amount, so 32 - `by` takes two.
                let rest = self.binary(Op::Xor, by, Word::Constant(31))?;
                let halved = self.binary(Op::LShr, b, Word::Constant(1))?;
                let (high, low) = (self.binary(Op::Shl, a, by)?, self.binary(Op::LShr, halved, rest)?);
                self.binary(Op::Or, high, low)?
            }
            (Op::Fma, 32, 32, &[a, b, c]) => {
                // Each source has a modifier before it, and the result has two.
                let mut args = [Arg::Imm(0); 8];
                (args[1], args[3], args[5]) = (self.inline(a), self.inline(b), self.inline(c));
                self.word("V_FMA_F32_e64", &args)
            }
            (Op::FCmp(predicate @ (0 | 15)), ..) => Word::Constant(u32::from(predicate & 1)),
            (Op::FCmp(predicate), 32, _, &[a, b]) => {
                let args = [Arg::Imm(0), self.inline(a), Arg::Imm(0), self.inline(b), Arg::Imm(0)];
                self.compare(&format!("{}_F32", FLOAT_COMPARES[usize::from(predicate)]), &args)
            }
            (Op::FNeg, 32, 32, &[a]) => self.binary(Op::Xor, a, Word::Constant(SIGN))?,
            (Op::FAbs, 32, 32, &[a]) => self.binary(Op::And, a, Word::Constant(!SIGN))?,
            (Op::FDiv, 32, 32, &[a, b]) => {
                let reciprocal = self.unary("RCP_F32", b);
                if a == ONE { reciprocal } else { self.binary(Op::FMul, a, reciprocal)? }
            }
            (Op::Clamp | Op::SClamp | Op::UClamp, 32, 32, &[a, low, high]) => {
                let (max, min) = match op {
                    Op::SClamp => (Op::SMax, Op::SMin),
                    Op::UClamp => (Op::UMax, Op::UMin),
                    _ => (Op::FMax, Op::FMin),
                };
                let raised = self.binary(max, low, a)?;
                self.binary(min, high, raised)?
            }
            (_, 32, 32, &[a]) | (Op::UiToFp, 1, 32, &[a]) => self.unary(unary_opcode(op)?, a),
            (_, 32, 32, &[a, b]) => self.binary(op, a, b)?,
            _ => return None,
        };
        Some(smallvec![word])
    }

    pub fn unary(&mut self, name: &str, a: Word) -> Word {
        let a = self.literal(a);
        self.word(&format!("V_{name}_e32"), &[a])
    }

    pub fn binary(&mut self, op: Op, a: Word, b: Word) -> Option<Word> {
        if op == Op::Mul {
            let args = [self.inline(a), self.inline(b)];
            return Some(self.word("V_MUL_LO_U32_e64", &args));
        }
        let (name, order) = binary_opcode(op)?;
        let (a, b) = match (order, b) {
            (OperandOrder::Reversed, _) | (OperandOrder::Either, Word::Constant(_)) => (b, a),
            _ => (a, b),
        };
        let args = [self.literal(a), self.vgpr(b)];
        Some(self.word(&format!("V_{name}_e32"), &args))
    }

    /// Of two numbers of one word, or of two.
    pub fn int_compare(&mut self, predicate: u8, a: &[Word], b: &[Word]) -> Word {
        let args =
            [a, b].map(|words| if let [word] = *words { self.inline(word) } else { self.whole(words) });
        self.compare(&format!("{}{}", INT_COMPARES[usize::from(predicate)], 32 * a.len()), &args)
    }

    fn compare(&mut self, name: &str, args: &[Arg]) -> Word {
        Word::Mask(self.pure(&format!("V_CMP_{name}_e64"), Class::MASK, args))
    }

    pub fn sign_of(&mut self, word: Word) -> Option<Word> {
        match word {
            Word::Constant(bits) => Some(Word::Constant((bits as i32 >> 31) as u32)),
            _ => self.binary(Op::AShr, word, Word::Constant(31)),
        }
    }

    /// `base + count * stride` in 64 bits. A `count` of one word is signed.
    pub fn multiply_add(&mut self, base: &[Word], count: &[Word], stride: u64) -> Option<Words> {
        let (low, stride) = (*count.first()?, Word::Constant(i32::try_from(stride).ok()? as u32));
        let high = count.get(1).copied().filter(|&high| Some(high) != self.sign_of(low));
        let args = [self.inline(low), self.inline(stride), self.whole(base), Arg::Imm(0)];
        let node = self.pure(
            if high.is_some() { "V_MAD_U64_U32_e64" } else { "V_MAD_I64_I32_e64" },
            Class(2),
            &args,
        );
        let mut sum = self.words(node);
        if let Some(high) = high.filter(|&high| high != Word::Constant(0)) {
            let carried =
                if stride == Word::Constant(1) { high } else { self.binary(Op::Mul, high, stride)? };
            sum[1] = self.binary(Op::Add, sum[1], carried)?;
        }
        Some(sum)
    }
}

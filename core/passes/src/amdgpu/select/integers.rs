//! Integer operations that GCN has no one instruction for: division, and widths other than 32 bits.

use smallvec::smallvec;

use super::arithmetic::ZERO;
use super::machine::{Builder, Class, Word, Words};
use crate::ir::{Op, Scalar};

/// Positions in `INT_PREDICATES`.
const EQ: u8 = 0;
const UGT: u8 = 2;
const UGE: u8 = 3;
const ULT: u8 = 4;
const SGT: u8 = 6;
const SLT: u8 = 8;

/// The bits of its top word that a type such as `i16` or `i33` leaves unused. They are kept zero.
pub fn spare_bits(scalar: Scalar) -> u32 {
    if scalar.bits() == 1 { 0 } else { scalar.bits().wrapping_neg() % 32 }
}

impl Builder {
    /// Works in whole words, and cuts the result back.
    pub fn promoted(&mut self, op: Op, from: Scalar, to: Scalar, operands: &[Word]) -> Option<Words> {
        let whole = |scalar: Scalar| Scalar::Int(scalar.bits() + spare_bits(scalar));
        let is_signed = matches!(op, Op::SDiv | Op::SRem | Op::AShr | Op::SMin | Op::SMax | Op::Abs)
            || matches!(op, Op::SExt | Op::SiToFp | Op::ICmp(SGT..));
        let (mut operands, spare) = (Words::from(operands), spare_bits(from));
        if is_signed && spare > 0 {
            for top in operands.iter_mut().skip(from.words() - 1).step_by(from.words()) {
                let raised = self.binary(Op::Shl, *top, Word::Constant(spare))?;
                *top = self.binary(Op::AShr, raised, Word::Constant(spare))?;
            }
        }
        let mut result = self.element(op, whole(from), whole(to), &operands)?;
        if let (Some(top), spare @ 1..) = (result.last_mut(), spare_bits(to)) {
            *top = self.binary(Op::And, *top, Word::Constant(u32::MAX >> spare))?;
        }
        Some(result)
    }

    /// An operation on two numbers of 64 bits, each with its low word first.
    pub fn wide(&mut self, op: Op, a: [Word; 2], b: [Word; 2]) -> Option<Words> {
        Some(match op {
            Op::Sub => {
                let borrow = self.int_compare(ULT, &a[..1], &b[..1]);
                let high = self.binary(Op::Sub, a[1], b[1])?;
                smallvec![self.binary(Op::Sub, a[0], b[0])?, self.binary(Op::Sub, high, borrow)?]
            }
            Op::Mul => {
                let mut high = self.multiply_high(a[0], b[0]);
                for (upper, lower) in [(a[1], b[0]), (b[1], a[0])] {
                    if upper != ZERO {
                        let product = self.binary(Op::Mul, upper, lower)?;
                        high = self.binary(Op::Add, high, product)?;
                    }
                }
                smallvec![self.binary(Op::Mul, a[0], b[0])?, high]
            }
            Op::Shl => self.shift("V_LSHLREV_B64_e64", a, b[0]),
            Op::LShr => self.shift("V_LSHRREV_B64_e64", a, b[0]),
            Op::AShr => self.shift("V_ASHRREV_I64_e64", a, b[0]),
            Op::UMin => self.choose(ULT, a, b),
            Op::UMax => self.choose(UGT, a, b),
            Op::SMin => self.choose(SLT, a, b),
            Op::SMax => self.choose(SGT, a, b),
            // An id fits in one word, and a divisor that does not is greater.
            Op::UDiv | Op::URem if a[1] == ZERO => {
                let mut low = self.divide(op == Op::URem, a[0], b[0])?;
                if b[1] != ZERO {
                    let fits = self.int_compare(EQ, &b[1..], &[ZERO]);
                    low = self.select(fits, low, if op == Op::URem { a[0] } else { ZERO });
                }
                smallvec![low, ZERO]
            }
            _ => return None,
        })
    }

    /// Converts the top 32 bits that count, in which the lowest stands for all below, so it rounds once.
    pub fn wide_to_float(&mut self, a: [Word; 2]) -> Option<Word> {
        let zeros = self.unary("FFBH_U32", a[1]);
        let by = self.binary(Op::UMin, zeros, Word::Constant(32))?;
        let raised = self.shift("V_LSHLREV_B64_e64", a, by);
        let sticky = self.binary(Op::UMin, raised[0], Word::Constant(1))?;
        let top = self.binary(Op::Or, raised[1], sticky)?;
        let float = self.unary("CVT_F32_U32", top);
        let exponent = self.binary(Op::Sub, Word::Constant(127 + 32), by)?;
        let scale = self.binary(Op::Shl, exponent, Word::Constant(23))?;
        self.binary(Op::FMul, float, scale)
    }

    fn shift(&mut self, name: &str, a: [Word; 2], by: Word) -> Words {
        let args = [self.inline(by), self.whole(&a)];
        let node = self.pure(name, Class(2), &args);
        self.words(node)
    }

    fn choose(&mut self, predicate: u8, a: [Word; 2], b: [Word; 2]) -> Words {
        let takes_a = self.int_compare(predicate, &a, &b);
        smallvec![self.select(takes_a, a[0], b[0]), self.select(takes_a, a[1], b[1])]
    }

    fn multiply_high(&mut self, a: Word, b: Word) -> Word {
        let args = [self.inline(a), self.inline(b)];
        self.word("V_MUL_HI_U32_e64", &args)
    }

    /// Multiplies by a little less than 2^32 / `b`, and then counts up to the true quotient.
    pub fn divide(&mut self, wants_remainder: bool, a: Word, b: Word) -> Option<Word> {
        let (inverse, shortfall) = match b {
            Word::Constant(b) => (Word::Constant(u32::MAX / b.max(1)), 1),
            _ => (self.inverse(b)?, 2),
        };
        let mut quotient = self.multiply_high(a, inverse);
        let covered = self.binary(Op::Mul, quotient, b)?;
        let mut remainder = self.binary(Op::Sub, a, covered)?;
        for _ in 0..shortfall {
            let is_short = self.int_compare(UGE, &[remainder], &[b]);
            quotient = self.binary(Op::Add, quotient, is_short)?;
            let less = self.binary(Op::Sub, remainder, b)?;
            remainder = self.select(is_short, less, remainder);
        }
        Some(if wants_remainder { remainder } else { quotient })
    }

    /// A float's estimate of 2^32 / `b`, kept low despite rounding, and one step of Newton's method.
    fn inverse(&mut self, b: Word) -> Option<Word> {
        const BELOW_2_TO_32: Word = Word::Constant(4_294_966_784f32.to_bits());
        let float = self.unary("CVT_F32_U32", b);
        let reciprocal = self.unary("RCP_F32", float);
        let scaled = self.binary(Op::FMul, reciprocal, BELOW_2_TO_32)?;
        let estimate = self.unary("CVT_U32_F32", scaled);
        let product = self.binary(Op::Mul, estimate, b)?;
        let error = self.binary(Op::Sub, ZERO, product)?;
        let step = self.multiply_high(estimate, error);
        self.binary(Op::Add, estimate, step)
    }

    /// A remainder has the sign of `a`, and a quotient that of the product.
    pub fn divide_signed(&mut self, wants_remainder: bool, a: Word, b: Word) -> Option<Word> {
        let (top, bottom) = (self.magnitude(a)?, self.magnitude(b)?);
        let result = self.divide(wants_remainder, top, bottom)?;
        let signed = if wants_remainder { a } else { self.binary(Op::Xor, a, b)? };
        let sign = self.sign_of(signed)?;
        let flipped = self.binary(Op::Xor, result, sign)?;
        self.binary(Op::Sub, flipped, sign)
    }

    pub fn magnitude(&mut self, a: Word) -> Option<Word> {
        if let Word::Constant(bits) = a {
            return Some(Word::Constant((bits as i32).unsigned_abs()));
        }
        let negated = self.binary(Op::Sub, ZERO, a)?;
        self.binary(Op::SMax, a, negated)
    }
}

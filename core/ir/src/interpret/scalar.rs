//! Operations on one element. They share no code with selection, which they are there to check.

use std::cmp::Ordering;

use crate::{Op, Scalar};

/// The result's bits before truncation, or `Some(None)` for poison; `None` if `op` is not elementwise.
/// `from` is the type of the operands, and `to` that of the result.
pub fn apply(op: Op, from: Scalar, to: Scalar, [a, b, c]: [u64; 3]) -> Option<Option<u64>> {
    let (signed_a, signed_b) = (from.signed(a), from.signed(b));
    let [x, y, z] = [a, b, c].map(|bits| f32::from_bits(bits as u32));
    let shift = (b < from.bits().into()).then_some(b);
    let float = |value: f32| Some(value.to_bits().into());
    let range = 2f64.powi(to.bits() as i32);
    let within = |low: f64| (low..low + range).contains(&x.trunc().into());
    Some(match op {
        Op::Add => Some(a.wrapping_add(b)),
        Op::Sub => Some(a.wrapping_sub(b)),
        Op::Mul => Some(a.wrapping_mul(b)),
        Op::UDiv => a.checked_div(b),
        Op::URem => a.checked_rem(b),
        Op::SDiv => signed_a.checked_div(signed_b).map(|n| n as u64),
        Op::SRem => signed_a.checked_rem(signed_b).map(|n| n as u64),
        Op::Shl => shift.map(|by| a << by),
        Op::LShr => shift.map(|by| a >> by),
        Op::AShr => shift.map(|by| (signed_a >> by) as u64),
        Op::And => Some(a & b),
        Op::Or | Op::IfBreak => Some(a | b),
        Op::Xor => Some(a ^ b),
        Op::SMin => Some(signed_a.min(signed_b) as u64),
        Op::SMax => Some(signed_a.max(signed_b) as u64),
        Op::UMin => Some(a.min(b)),
        Op::UMax => Some(a.max(b)),
        Op::SClamp => Some(signed_a.max(signed_b).min(from.signed(c)) as u64),
        Op::UClamp => Some(a.max(b).min(c)),
        Op::Abs => Some(signed_a.unsigned_abs()),
        Op::USubSat => Some(a.saturating_sub(b)),
        Op::FunnelLeft => {
            let by = (c % u64::from(from.bits())) as u32;
            Some(a << by | b.unbounded_shr(from.bits() - by))
        }
        Op::CountOnes => Some(a.count_ones().into()),
        Op::Fma => float(x.mul_add(y, z)),
        Op::FAdd => float(x + y),
        Op::FSub => float(x - y),
        Op::FMul => float(x * y),
        Op::FDiv => float(x / y),
        Op::FMin => float(x.min(y)),
        Op::FMax => float(x.max(y)),
        Op::FNeg => float(-x),
        Op::FAbs => float(x.abs()),
        Op::Sqrt => float(x.sqrt()),
        Op::Floor => float(x.floor()),
        Op::Clamp => float(z.min(y.max(x))),
        Op::ICmp(predicate) => {
            let order = if predicate >= 6 { signed_a.cmp(&signed_b) } else { a.cmp(&b) };
            Some(holds([1, 6, 2, 3, 4, 5, 2, 3, 4, 5][usize::from(predicate)], Some(order)))
        }
        Op::FCmp(predicate) => Some(holds(predicate, x.partial_cmp(&y))),
        Op::Trunc | Op::ZExt | Op::PointerCast | Op::Freeze | Op::Loop | Op::OldCondition => Some(a),
        Op::OldElse => Some(!a),
        Op::SExt => Some(signed_a as u64),
        Op::UiToFp => float(a as f32),
        Op::SiToFp => float(signed_a as f32),
        Op::FpToUi => within(0.0).then_some(x as u64),
        Op::FpToSi => within(-range / 2.0).then_some(x as i64 as u64),
        _ => return None,
    })
}

/// `accepted` has a bit for each outcome: equal, greater, less, unordered.
fn holds(accepted: u8, order: Option<Ordering>) -> u64 {
    let outcome = match order {
        Some(Ordering::Equal) => 1,
        Some(Ordering::Greater) => 2,
        Some(Ordering::Less) => 4,
        None => 8,
    };
    (accepted & outcome != 0).into()
}

//! A kernel's default inputs: of several draws, the one whose threads take the most sides of its branches.
//!
//! A kernel's arguments are uniform, so one unlucky `n` would send every thread past `if (i < n)`.

use cranelift_entity::SecondaryMap;

use super::thread::Thread;
use super::{Inputs, Memory, StopCause};
use crate::{Function, Op, Scalar, Type, Value};

/// The first draws are small numbers. The others also try the numbers that the kernel compares with.
const SMALL_DRAWS: u64 = 12;
const DRAWS: u64 = 32;
/// Instructions for one thread, and for the whole search.
const THREAD_BUDGET: usize = 2_000;
const BUDGET: usize = 50_000;

pub fn best_inputs(f: &Function, seed: u64, threads: usize) -> Inputs {
    let floats = f.header.params.iter().map(|&param| points_at_floats(f, param)).collect();
    let mut memory = Memory { seed, floats, ..Memory::default() };
    let (mut best, mut best_score, mut spent) = (Inputs::default(), None, 0);
    for draw in 0..DRAWS {
        if draw == SMALL_DRAWS {
            memory.notable = thresholds(f);
        }
        let inputs = Inputs::drawn(f, memory.clone(), threads);
        let score = Some(score(f, &inputs, &mut spent));
        if score > best_score {
            (best, best_score) = (inputs, score);
        }
        if spent > BUDGET {
            break;
        }
        memory.seed = fastrand::Rng::with_seed(memory.seed).u64(..);
    }
    best
}

/// Counts the instructions that gave a defined result, and each outcome of a condition.
fn score(f: &Function, inputs: &Inputs, spent: &mut usize) -> u32 {
    let mut outcomes = SecondaryMap::<Value, u8>::new();
    for thread in 0..inputs.threads {
        *spent += f.values.len();
        let end = Thread::new(f, inputs, thread).run(THREAD_BUDGET, &mut |inst, bits| {
            *spent += 1;
            let outcome = |bits: u64| if f.values[inst].ty == Type::I1 { 1 + bits as u8 } else { 1 };
            outcomes[inst] |= 4 | bits.map_or(0, outcome);
        });
        match end {
            Ok(_) => {}
            // A long loop is the kernel's own, unless a large number of ours is its bound.
            Err((StopCause::Budget, _)) if inputs.memory.notable.is_empty() => {}
            Err(_) => return 0,
        }
    }
    outcomes.values().map(|seen| seen.count_ones()).sum()
}

/// Each constant that something is compared with, and its neighbours.
fn thresholds(f: &Function) -> Vec<i32> {
    let mut numbers = Vec::new();
    for inst in f.all_insts().filter(|&inst| matches!(f.op(inst), Op::ICmp(_) | Op::FCmp(_) | Op::Switch)) {
        for bits in f.operands(inst).iter().filter_map(|&operand| f.integer(operand)) {
            let is_float = matches!(f.op(inst), Op::FCmp(_));
            let number = if is_float { f32::from_bits(bits as u32) as i32 } else { bits as i32 };
            numbers.extend([number.saturating_sub(1), number, number.saturating_add(1)]);
        }
    }
    numbers
}

/// Whether all that is loaded through the parameter is floats.
fn points_at_floats(f: &Function, param: Value) -> bool {
    let (mut work, mut seen, mut loads) = (vec![param], SecondaryMap::<Value, bool>::new(), false);
    while let Some(value) = work.pop() {
        let scalars = f.types.scalars(f.values[value].ty).unwrap_or_default();
        if f.op(value) == Op::Load {
            if scalars.iter().any(|&scalar| scalar != Scalar::Float) {
                return false;
            }
            loads = true;
        } else if scalars == [Scalar::Pointer] && !std::mem::replace(&mut seen[value], true) {
            work.extend(f.users(value));
        }
    }
    loads
}

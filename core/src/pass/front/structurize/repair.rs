//! A guard lets the wavefront pass by a block, so its values may no longer dominate their uses. No
//! thread that skips the block gets to such a use, and a PHI with poison says so.

use rustc_hash::FxHashSet;

use super::plan::Plan;
use super::shape::Shape;
use super::ssa::Variable;
use crate::ir::{Block, Function, Op, Value};
use crate::pass::front::build;

/// The region's instructions that have a use which they do not dominate, last first.
pub fn stranded_values(f: &Function, shape: &Shape, plan: &Plan) -> Vec<Value> {
    let (mut stack, mut seen) = (vec![plan.entry], FxHashSet::from_iter([plan.entry, plan.exit]));
    let mut values = Vec::new();
    while let Some(block) = stack.pop() {
        let insts = f.blocks[block].insts.iter().copied();
        values.extend(insts.filter(|&inst| !stranded_uses(f, shape, plan, inst).is_empty()));
        stack.extend(f.successors(block).iter().rev().filter(|&&next| seen.insert(next)));
    }
    values.reverse();
    values
}

/// Each with the operand's position, and the block after which it is read.
fn stranded_uses(f: &Function, shape: &Shape, plan: &Plan, value: Value) -> Vec<(Value, usize, Block)> {
    let (mut uses, Some(home)) = (Vec::new(), f.values[value].block) else { return Vec::new() };
    for user in f.users(value).into_iter().filter(|&user| f.op(user) != Op::Debug) {
        let data = &f.values[user];
        for position in (0..data.operands.len()).filter(|&position| data.operands[position] == value) {
            let block = if data.op == Op::Phi { data.blocks[position] } else { data.block.unwrap_or(home) };
            // What follows the region sees what arrives at its exit.
            let place = if shape.regions.contains(plan.region, block) { block } else { plan.exit };
            if shape.parents[block].is_some() && !shape.dominates(plan, home, place) {
                uses.push((user, position, place));
            }
        }
    }
    uses
}

/// Returns the users that changed, and the new PHIs.
pub fn reroute(f: &mut Function, shape: &Shape, plan: &Plan, value: Value) -> (Vec<Value>, Vec<Value>) {
    let ty = f.values[value].ty;
    let mut variable = Variable::new(ty, build::derived_name(f, value, ".flow"));
    let poison = build::poison(f, ty);
    variable.at_end.extend(shape.horizon(plan).map(|block| (block, poison)));
    variable.at_end.extend(f.values[value].block.map(|home| (home, value)));
    let mut users = Vec::new();
    for (user, position, place) in stranded_uses(f, shape, plan, value) {
        let arriving = variable.value_after(f, place);
        f.set_operand(user, position, arriving);
        users.push(user);
    }
    users.dedup();
    (users, variable.new_phis)
}

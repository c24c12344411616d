//! A guard lets the wavefront pass by a block, so its values may no longer dominate their uses. No
//! thread that skips the block gets to such a use, and a PHI with poison says so.

use cranelift_entity::SecondaryMap;

use super::analyses::Analyses;
use super::plan::Plan;
use super::regions::Region;
use super::ssa::Variable;
use crate::ir::{Block, Function, Op, Value};
use crate::ir_pass::build;
use crate::sorting::Sorting;

/// For each region that is not done, the values that rewiring it might strand. A value inside a finished
/// region is safe unless it is used outside, so deep nests are not searched again at every level.
#[derive(Clone)]
pub struct Suspects(SecondaryMap<Region, Vec<Value>>);

impl Suspects {
    pub fn new(f: &mut Function) -> Suspects {
        f.newly_used = Some(f.all_insts().collect());
        Suspects(SecondaryMap::new())
    }

    /// The values of the planned region that have a use which they do not dominate, last first.
    pub fn stranded(&mut self, f: &mut Function, analyses: &Analyses, plan: &Plan) -> Vec<Value> {
        let regions = &analyses.regions;
        for value in f.newly_used.replace(Vec::new()).unwrap_or_default() {
            let open = f.values[value]
                .block
                .and_then(|home| regions.around(home).find(|&region| region <= plan.region));
            open.into_iter().for_each(|region| self.0[region].push(value));
        }
        let mut values = std::mem::take(&mut self.0[plan.region]);
        values.order();
        values.dedup();
        if let Some(parent) = regions.all[plan.region].parent {
            let is_outside =
                |user: &Value| f.values[*user].block.is_some_and(|at| !regions.contains(plan.region, at));
            self.0[parent].extend(values.iter().filter(|&&value| f.users(value).iter().any(is_outside)));
        }
        values
            .into_iter()
            .rev()
            .filter(|&value| !stranded_uses(f, analyses, plan, value).is_empty())
            .collect()
    }
}

/// Each with the operand's position, and the block after which it is read.
fn stranded_uses(f: &Function, analyses: &Analyses, plan: &Plan, value: Value) -> Vec<(Value, usize, Block)> {
    let (mut uses, Some(home)) = (Vec::new(), f.values[value].block) else { return Vec::new() };
    for (user, position) in f.uses(value).into_iter().filter(|&(user, _)| f.op(user) != Op::Debug) {
        let data = &f.values[user];
        let block = if data.op == Op::Phi { data.blocks[position] } else { data.block.unwrap_or(home) };
        // What follows the region sees what arrives at its exit.
        let place = if analyses.regions.contains(plan.region, block) { block } else { plan.exit };
        if analyses.parents[block].is_some() && !analyses.dominates(plan, home, place) {
            uses.push((user, position, place));
        }
    }
    uses
}

/// Returns the users that changed, and the new PHIs.
pub fn reroute(f: &mut Function, analyses: &Analyses, plan: &Plan, value: Value) -> (Vec<Value>, Vec<Value>) {
    let ty = f.values[value].ty;
    let (name, poison) = (build::derived_name(f, value, ".flow"), build::poison(f, ty));
    let known = analyses.horizon(plan).map(|block| (block, poison)).into_iter();
    let known: Vec<_> = known.chain(f.values[value].block.map(|home| (home, value))).collect();
    let mut variable = Variable::new(&analyses.regions, plan.region, ty, name, &known);
    let mut users = Vec::new();
    for (user, position, place) in stranded_uses(f, analyses, plan, value) {
        let arriving = variable.value_after(f, place);
        f.set_operand(user, position, arriving);
        users.push(user);
    }
    users.dedup();
    (users, variable.new_phis)
}

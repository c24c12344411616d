//! Which values may differ between the threads of a wavefront, and why.
//!
//! Sound for the structured graphs that annotation accepts, where the threads that part at a branch
//! meet again only at its immediate post-dominator.

use cranelift_entity::SecondaryMap;

use crate::ir::{Block, Function, Op, Value};
use crate::ir_pass::cfg::{Cfg, search};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A parameter that each thread has for itself.
    Param,
    ThreadId,
    /// A load that may see the thread's own store.
    Memory,
    /// A call or an instruction that we do not understand.
    Unknown,
    Operand(Value),
    /// A PHI where the threads that this branch parted meet again.
    Join(Value),
    /// Reads a value of the loop that this branch ends, which threads leave in different iterations.
    LeftLoop(Value),
}

/// `None` for a uniform value. A branch is divergent if it has a cause.
pub type Divergence = SecondaryMap<Value, Option<Cause>>;

pub fn analyse(f: &Function, cfg: &Cfg, after: &[Option<Block>]) -> Divergence {
    let writes = f.all_insts().any(|inst| matches!(f.op(inst), Op::Store | Op::Call | Op::Other));
    let own_params = f.header.params.iter().filter(|&&param| !f.header.is_uniform(param));
    let mut work: Vec<(Value, Cause)> = own_params.map(|&param| (param, Cause::Param)).collect();
    for inst in f.all_insts() {
        // 4 is constant memory today; so were 2, and R600's buffers from 8 on.
        let is_constant =
            || matches!(f.types.address_space(f.values[f.operands(inst)[0]].ty), Some(2 | 4 | 8..));
        match f.op(inst) {
            Op::Launch(what, _) if !what.is_uniform() => work.push((inst, Cause::ThreadId)),
            Op::Load if writes && !is_constant() => work.push((inst, Cause::Memory)),
            Op::Call | Op::Other => work.push((inst, Cause::Unknown)),
            _ => {}
        }
    }
    let (mut causes, mut in_loop) = (Divergence::new(), vec![false; f.blocks.len()]);
    let readers = readers_elsewhere(f);
    // Breadth first, so that the chain of causes that an explanation shows is short.
    let mut done = 0;
    while let Some(&(value, cause)) = work.get(done) {
        done += 1;
        if causes[value].is_some() {
            continue;
        }
        causes[value] = Some(cause);
        work.extend(f.users(value).into_iter().map(|user| (user, Cause::Operand(value))));
        let Some(block) = f.values[value].block.filter(|_| f.op(value).is_terminator()) else { continue };
        let Some(join) = after[block.as_u32() as usize] else { continue };
        let differs = |phi: &&Value| f.operands(**phi).windows(2).any(|pair| pair[0] != pair[1]);
        work.extend(f.phis(join).iter().filter(differs).map(|&phi| (phi, Cause::Join(value))));
        if f.successors(block).iter().any(|&next| cfg.dominates(next, block)) {
            let onward = |from| f.successors(from).iter().copied().filter(|&next| next != join).collect();
            let body = search(vec![block], &mut in_loop, &onward);
            let users = body.iter().flat_map(|&member| &readers[member]).copied();
            let is_outside =
                |user: &Value| f.values[*user].block.is_some_and(|at| !in_loop[at.as_u32() as usize]);
            work.extend(users.filter(is_outside).map(|user| (user, Cause::LeftLoop(value))));
            body.iter().for_each(|member| in_loop[member.as_u32() as usize] = false);
        }
    }
    causes
}

/// For each block, the instructions in other blocks that read its values.
fn readers_elsewhere(f: &Function) -> SecondaryMap<Block, Vec<Value>> {
    let mut readers = SecondaryMap::<Block, Vec<Value>>::new();
    for block in f.layout() {
        let users = f.blocks[block].insts.iter().flat_map(|&inst| f.users(inst));
        readers[block].extend(users.filter(|&user| f.values[user].block != Some(block)));
    }
    readers
}

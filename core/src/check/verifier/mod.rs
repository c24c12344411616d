//! The machine verifier: what must hold of any machine function, on any target.

use super::Finding;
use crate::mir::Function;

pub fn verify(function: &Function) -> Vec<Finding> {
    let one_sided =
        |&&block: &&_| function.successors(block).any(|to| !function.predecessors(to).contains(&block));
    let blocks = function.layout.iter().filter(one_sided);
    blocks
        .map(|&block| {
            Finding::error("verifier", "a successor does not list this block as a predecessor")
                .in_block(block)
        })
        .collect()
}

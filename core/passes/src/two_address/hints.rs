//! What the pass has learned of the current block: how far down each instruction lies, and which
//! physical register each virtual one is likely to get.
//!
//! Copies and ties link registers into chains that the coalescer will probably join. A chain may start
//! in a physical register, such as an argument's, and may end in one, such as the return value's.

use std::iter::successors;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{as_copy, overlap, overwriter};
use crate::analysis::live_variables::kills;
use crate::analysis::scratch::Stamped;
use crate::editor::Editor;
use crate::mir::effects::writes;
use crate::mir::{Function, Inst, Reg, VReg};
use crate::tables::Opcode;
use crate::target::commute;

#[derive(Clone, Default)]
pub(super) struct Hints {
    /// How many instructions have been passed.
    pub depth: u32,
    #[doc(alias = "DistanceMap")]
    pub depths: Stamped<Inst, u32>,
    /// The least depth at which each register has been read.
    pub first_reads: Stamped<VReg, u32>,
    /// LLVM keys depths by address, and does not forget that of an instruction which it converts. So the
    /// next one that it makes, at the same address, inherits the depth. The last here is reused first.
    freed: Vec<Option<u32>>,
    #[doc(alias = "SrcRegMap")]
    previous: FxHashMap<Reg, Reg>,
    #[doc(alias = "DstRegMap")]
    following: FxHashMap<Reg, Reg>,
    /// The registers whose `previous` may be physical.
    arrivals: Vec<Reg>,
    /// Instructions through which a chain has been followed, from its first copy on.
    linked: Stamped<Inst, ()>,
    /// Registers whose chains have been followed since an instruction last moved.
    followed: Stamped<VReg, ()>,
}

/// Shortens the chain on the way. That is safe since links that a question has crossed change only at the
/// chain's last virtual register.
fn end_of(links: &mut FxHashMap<Reg, Reg>, reg: Reg) -> Option<Reg> {
    let chain = successors(Some(reg), |reg| links.get(reg).copied()).take(links.len() + 1);
    let virtuals: SmallVec<[Reg; 8]> = chain.take_while(|reg| reg.phys().is_none()).collect();
    let Some((&last, earlier)) = virtuals.split_last() else { return Some(reg) };
    links.extend(earlier.iter().map(|&reg| (reg, last)));
    links.get(&last).copied().filter(|end| end.phys().is_some())
}

/// Room that a huge block needed would make it slow to empty a map for each later one.
const USUAL_LINKS: usize = 64;

impl Hints {
    pub fn start_block(&mut self) {
        self.depth = 0;
        self.depths.clear();
        self.first_reads.clear();
        self.freed.clear();
        self.arrivals.clear();
        self.linked.clear();
        self.followed.clear();
        for links in [&mut self.previous, &mut self.following] {
            links.clear();
            links.shrink_to(USUAL_LINKS);
        }
    }

    pub fn comes_from(&mut self, reg: Reg) -> Option<Reg> {
        end_of(&mut self.previous, reg)
    }

    pub fn goes_to(&mut self, reg: Reg) -> Option<Reg> {
        end_of(&mut self.following, reg)
    }

    pub fn takes_over(&mut self, reg: Reg, from: Reg) {
        self.previous.insert(reg, from);
        if from.phys().is_some() {
            self.arrivals.push(reg);
        }
    }

    pub fn unlink(&mut self, result: Reg, source: Reg) {
        self.previous.remove(&result);
        self.following.remove(&source);
    }

    /// `inst` will be passed again, and a register dies elsewhere than it did.
    pub fn postpone(&mut self, inst: Inst) {
        self.depths.remove(inst);
        self.followed.clear();
    }

    /// `new` stands right above `inst`, the current instruction, and takes its depth.
    pub fn make_room(&mut self, new: Inst, inst: Inst) {
        self.depths.set(new, self.depth);
        self.allocate(new);
        self.depth += 1;
        self.depths.set(inst, self.depth);
    }

    /// `inst` is in its final form.
    pub fn note_reads(&mut self, function: &Function, inst: Inst) {
        let Some(depth) = self.depths.get(inst) else { return };
        for reg in function.reg_operands(inst).filter(|it| it.is_use()).filter_map(|it| it.reg.vreg()) {
            self.first_reads.set(reg, self.first_reads.get(reg).map_or(depth, |first| depth.min(first)));
        }
    }

    /// LLVM would have made a new object for `inst`.
    pub fn allocate(&mut self, inst: Inst) {
        if let Some(stale) = self.freed.pop().flatten() {
            self.depths.set(inst, stale);
        }
    }

    /// LLVM would have deleted an object, and kept this depth for it.
    pub fn free(&mut self, depth: Option<u32>) {
        self.freed.push(depth);
    }

    /// LLVM would have made two objects on trial, and deleted them in the same order.
    pub fn discard_two(&mut self) {
        let taken = [self.freed.pop().flatten(), self.freed.pop().flatten()];
        self.freed.extend(taken);
    }

    #[doc(alias = "processCopy")]
    pub fn pass_over(&mut self, editor: &Editor, inst: Inst) {
        self.depth += 1;
        self.depths.set(inst, self.depths.get(inst).unwrap_or(self.depth));
        match as_copy(&editor.function, inst).filter(|_| self.linked.set(inst, ())) {
            Some((to, from)) if to.phys().is_some() && from.phys().is_none() => {
                self.following.entry(from).or_insert(to);
            }
            Some((to, from)) if to.phys().is_none() && from.phys().is_some() => {
                if !self.previous.contains_key(&to) {
                    self.takes_over(to, from);
                }
                self.follow(editor, inst, to);
            }
            _ => {}
        }
    }

    /// Links up the chain that goes on from `start`, a result of `inst`.
    #[doc(alias = "scanUses")]
    pub fn follow(&mut self, editor: &Editor, inst: Inst, start: Reg) {
        let (mut reg, mut has_met_copy) = (start, false);
        if start.vreg().is_some_and(|start| self.followed.get(start).is_some()) {
            return;
        }
        let mut seen = FxHashSet::default();
        while let Some((user, heir)) = heir(editor, inst, reg).filter(|_| seen.insert(reg)) {
            has_met_copy |= as_copy(&editor.function, user).is_some();
            if has_met_copy && !self.linked.set(user, ()) || self.depths.get(user).is_some() {
                break;
            }
            self.following.entry(reg).or_insert(heir);
            reg.vreg().into_iter().for_each(|reg| _ = self.followed.set(reg, ()));
            if heir.vreg().is_none() {
                break;
            }
            self.previous.insert(heir, reg);
            reg = heir;
        }
    }

    /// A chain no longer starts in a physical register that `inst` overwrites with something else.
    #[doc(alias = "removeClobberedSrcRegMap")]
    pub fn forget_clobbered(&mut self, function: &Function, inst: Inst) {
        if let Some((to, from)) = as_copy(function, inst).filter(|_| function.opcode(inst) == Opcode::COPY)
            && (to.phys().is_none() || self.comes_from(from).is_some_and(|home| overlap(function, home, to)))
        {
            return;
        }
        let previous = &mut self.previous;
        self.arrivals.retain(|reg| match previous.get(reg).and_then(|home| home.phys()) {
            Some(home) if writes(function, inst, home) => previous.remove(reg).is_none(),
            home => home.is_some(),
        });
    }
}

/// If `reg` is read only in the block of `near`: its last reader, and the result that may take its register.
#[doc(alias = "findOnlyInterestingUse")]
fn heir(editor: &Editor, near: Inst, reg: Reg) -> Option<(Inst, Reg)> {
    let function = &editor.function;
    let reads = editor.mentions.of(reg.vreg()?).iter().filter(|it| {
        let operand = it.operand(function);
        operand.is_use() && !operand.is_undef()
    });
    if reads.clone().any(|read| function.block_of(read.inst) != function.block_of(near)) {
        return None;
    }
    let last = reads.filter(|read| kills(function, read.inst, reg)).max_by_key(|read| read.id)?;
    let after_a_swap = || {
        let partner = commute(function, last.inst, function.operand_position(last.inst, last.id))?.partner;
        overwriter(function, last.inst, function.operands(last.inst)[partner].reg()?.reg)
    };
    let copied = as_copy(function, last.inst).map(|(to, _)| to);
    Some((last.inst, copied.or_else(|| overwriter(function, last.inst, reg)).or_else(after_a_swap)?))
}

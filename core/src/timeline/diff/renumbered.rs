//! Compares two functions that number their registers and blocks differently.
//!
//! Numbering both afresh would let one extra register change every later line. So lines are aligned
//! with those names blanked out, and an aligned pair is equal if its names correspond as they did
//! where each was first seen.

use imara_diff::{Algorithm, InternedInput};
use rustc_hash::FxHashMap;

use super::rows::{Row, live_ins, rows};
use super::{Diff, Edit, edits};
use crate::mir::{Block, Function, Operand, OtherKind, RegFlags, VReg, print};
use crate::order::Order;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Name {
    Reg(VReg),
    Block(Block),
}

#[derive(Default)]
struct Correspondence {
    forth: FxHashMap<Name, Name>,
    back: FxHashMap<Name, Name>,
}

impl Correspondence {
    fn pair(&mut self, ours: Name, theirs: Name) -> bool {
        if !self.forth.contains_key(&ours) && !self.back.contains_key(&theirs) {
            self.forth.insert(ours, theirs);
            self.back.insert(theirs, ours);
        }
        self.forth.get(&ours) == Some(&theirs)
    }
}

pub fn diff(ours: &Function, theirs: &Function, limit: usize) -> Diff {
    let (old, new) = (rows(ours), rows(theirs));
    let mut shapes = InternedInput::default();
    shapes.update_before(old.iter().map(|&row| shape(ours, row)));
    shapes.update_after(new.iter().map(|&row| shape(theirs, row)));
    let aligned = edits(&imara_diff::Diff::compute(Algorithm::Myers, &shapes), old.len());

    // Blocks are paired by their labels, which may come after the branches to them.
    let mut pairs = Correspondence::default();
    for &edit in &aligned {
        if let Edit::Keep(a, b) = edit
            && let (Row::Label(a), Row::Label(b)) = (old[a as usize], new[b as usize])
        {
            pairs.pair(Name::Block(a), Name::Block(b));
        }
    }
    let mut corresponds = |a: Row, b: Row| {
        if let (Row::Successors(a), Row::Successors(b)) = (a, b) {
            return ours
                .successors(a)
                .all(|to| theirs.successors(b).any(|other| pairs.pair(Name::Block(to), Name::Block(other))));
        }
        let both = names(ours, a).into_iter().zip(names(theirs, b));
        both.filter(|&(a, b)| !pairs.pair(a, b)).count() == 0
    };
    let mut edits = Vec::with_capacity(aligned.len());
    for edit in aligned {
        match edit {
            Edit::Keep(a, b) if !corresponds(old[a as usize], new[b as usize]) => {
                edits.extend([Edit::Remove(a), Edit::Add(b)]);
            }
            _ => edits.push(edit),
        }
    }
    Diff::new(&edits, limit, |at| old[at].text(ours), |at| new[at].text(theirs))
}

fn names(function: &Function, row: Row) -> Vec<Name> {
    let Row::Inst(inst) = row else { return Vec::new() };
    let name = |operand: &Operand| {
        operand.block().map(Name::Block).or_else(|| operand.reg()?.reg.vreg().map(Name::Reg))
    };
    function.operands(inst).iter().filter_map(name).collect()
}

fn shape(function: &Function, row: Row) -> String {
    match row {
        Row::Label(_) => "bb".to_owned(),
        Row::Successors(block) => format!("successors {}", function.successors(block).len()),
        Row::LiveIns(block) => {
            let mut regs = live_ins(function, block);
            regs.order();
            regs.join(",")
        }
        Row::Inst(inst) => {
            let operands = function.operands(inst).iter().map(|operand| operand_shape(function, operand));
            operands.fold(print::opcode(function, inst).to_owned(), |shape, operand| shape + " " + &operand)
        }
    }
}

fn operand_shape(function: &Function, operand: &Operand) -> String {
    match *operand {
        Operand::Reg(reg) => {
            let flags = reg.flags.difference(RegFlags::KILLED | RegFlags::DEBUG).bits();
            let name = match reg.reg.vreg() {
                Some(vreg) if reg.is_def() => print::class(function, vreg).to_owned(),
                Some(_) => String::new(),
                None if reg.is_implicit() => print::reg(function, reg.reg).replace("$vcc_lo", "$vcc"),
                None => print::reg(function, reg.reg),
            };
            format!("{name}.{}/{flags}", reg.sub.0)
        }
        Operand::Block(..) => "bb".to_owned(),
        Operand::Other(OtherKind::Symbol | OtherKind::Metadata, _) => String::new(),
        Operand::Other(OtherKind::StackSlot, text) => function.text(text).split('.').take(2).collect(),
        _ => print::operand(function, operand),
    }
}

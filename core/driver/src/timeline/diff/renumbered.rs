//! Compares two functions that number their registers, blocks and stack objects differently.
//!
//! Numbering both afresh would let one extra register change every later line. So lines are aligned
//! with those names blanked out, and an aligned pair is equal if its names correspond as they did
//! where each was first seen. A pair can then differ and yet be spelt alike. Beside other differences
//! that is their echo, and is left out; by itself it is shown, with the name that does not correspond.

use imara_diff::{Algorithm, InternedInput};
use rustc_hash::FxHashMap;

use super::operands::{self, Name};
use super::rows::{Row, live_ins, rows};
use super::{Diff, Edit, edits, versions};
use crate::mir::Function;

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

    /// Why two rows that are spelt alike differ.
    fn mismatch(&self, (ours, old): (&Function, Row), (theirs, new): (&Function, Row)) -> String {
        let mut both = names(ours, old).into_iter().zip(names(theirs, new));
        let pair = both.find_map(|(a, b)| match (self.forth.get(&a), self.back.get(&b)) {
            (Some(&other), _) => (other != b).then_some((a, other)),
            (None, other) => other.map(|&other| (other, b)),
        });
        pair.map_or("these names stand for other things there".to_owned(), |(a, b)| {
            format!("our {} is their {}", a.text(ours), b.text(theirs))
        })
    }
}

/// What counts as a difference. Each level leaves out more than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Leniency {
    /// Numbers, kill flags, memory operands, symbols and branch weights do not count.
    Spelling,
    /// Nor do debug instructions.
    DebugInfo,
    /// Nor does what versions of LLVM note differently about the same instruction.
    Version,
}

fn counted_rows(function: &Function, leniency: Leniency) -> Vec<Row> {
    let mut rows = rows(function);
    if leniency >= Leniency::DebugInfo {
        rows.retain(|&row| !matches!(row, Row::Inst(inst) if function.insts[inst].is_debug()));
    }
    if leniency == Leniency::Version {
        rows.retain(|&row| versions::counts_row(function, row));
    }
    rows
}

/// Quicker than `diff` where they differ.
pub fn is_same(ours: &Function, theirs: &Function, leniency: Leniency) -> bool {
    let [old, new] = [ours, theirs].map(|function| counted_rows(function, leniency).len());
    old == new && diff(ours, theirs, 0, leniency).is_empty()
}

pub fn diff(ours: &Function, theirs: &Function, limit: usize, leniency: Leniency) -> Diff {
    let [old, new] = [ours, theirs].map(|function| counted_rows(function, leniency));
    let mut shapes = InternedInput::default();
    shapes.update_before(old.iter().map(|&row| shape(ours, row, leniency)));
    shapes.update_after(new.iter().map(|&row| shape(theirs, row, leniency)));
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
    // A dump counts offsets from another place than MIR does.
    let is_comparable = ours.header.dump.is_some() == theirs.header.dump.is_some();
    let [our_objects, their_objects] = [ours, theirs].map(|function| {
        operands::stack_objects(function).filter(|_| is_comparable).collect::<FxHashMap<_, _>>()
    });
    let are_alike = |a, b| our_objects.get(&a).zip(their_objects.get(&b)).is_none_or(|(a, b)| a == b);
    let mut corresponds = |a: Row, b: Row| {
        if let (Row::Successors(a), Row::Successors(b)) = (a, b) {
            return ours
                .successors(a)
                .all(|to| theirs.successors(b).any(|other| pairs.pair(Name::Block(to), Name::Block(other))));
        }
        let both = names(ours, a).into_iter().zip(names(theirs, b));
        both.filter(|&(a, b)| !(are_alike(a, b) && pairs.pair(a, b))).count() == 0
    };
    let mut edits = Vec::with_capacity(aligned.len());
    let mut echoes = FxHashMap::default();
    for edit in aligned {
        match edit {
            Edit::Keep(a, b) if !corresponds(old[a as usize], new[b as usize]) => {
                if old[a as usize].text(ours) == new[b as usize].text(theirs) {
                    echoes.insert(b as usize, old[a as usize]);
                    edits.push(edit);
                } else {
                    edits.extend([Edit::Remove(a), Edit::Add(b)]);
                }
            }
            _ => edits.push(edit),
        }
    }
    if edits.iter().all(|edit| matches!(edit, Edit::Keep(..))) {
        let split = |edit| match edit {
            Edit::Keep(a, b) if echoes.contains_key(&(b as usize)) => vec![Edit::Remove(a), Edit::Add(b)],
            _ => vec![edit],
        };
        edits = edits.into_iter().flat_map(split).collect();
    }
    let added = |at: usize| {
        let remark = echoes.get(&at).map(|&row| pairs.mismatch((ours, row), (theirs, new[at])));
        new[at].text(theirs) + &remark.map(|remark| format!("  ; {remark}")).unwrap_or_default()
    };
    Diff::new(&edits, limit, |at| old[at].text(ours), added)
}

fn names(function: &Function, row: Row) -> Vec<Name> {
    let Row::Inst(inst) = row else { return Vec::new() };
    function.operands(inst).iter().filter_map(|operand| Name::of(function, operand)).collect()
}

fn shape(function: &Function, row: Row, leniency: Leniency) -> String {
    match row {
        Row::Label(_) => "bb".to_owned(),
        Row::Successors(block) => format!("successors {}", function.successors(block).len()),
        Row::LiveIns(block) => {
            let mut regs = live_ins(function, block);
            regs.sort_unstable();
            regs.join(",")
        }
        Row::Inst(inst) => operands::shape(function, inst, leniency),
    }
}

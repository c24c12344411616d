//! Compares two functions that number their registers, blocks and stack objects differently.
//!
//! Numbering both afresh would let one extra register change every later line. So lines are aligned
//! with those names blanked out, and an aligned pair is equal if its names correspond as they did
//! where each was first seen. Their lines are shown with our names. A pair can differ though both
//! spelt it alike; beside other differences that is their echo, and is left out unless it names a block.

use imara_diff::{Algorithm, InternedInput};
use rustc_hash::FxHashMap;

use super::numbering::Correspondence;
use super::operands::{self, Name};
use super::rows::{Row, live_ins, rows};
use super::{Diff, Edit, edits, versions};
use crate::mir::Function;
use crate::sorting::Sorting;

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
    let differs: Vec<bool> = aligned
        .iter()
        .map(|&edit| matches!(edit, Edit::Keep(a, b) if !corresponds(old[a as usize], new[b as usize])))
        .collect();
    let is_whole = aligned.iter().all(|edit| matches!(edit, Edit::Keep(..)));
    if is_whole && !differs.contains(&true) {
        return Diff::default();
    }
    let renamed = pairs.in_our_names(ours, theirs);
    let is_echo = |edit: Edit| {
        let Edit::Keep(a, b) = edit else { return false };
        let (a, b) = (old[a as usize], new[b as usize]);
        let names_no_block = names(ours, a).iter().all(|name| !matches!(name, Name::Block(_)));
        matches!(a, Row::Inst(_)) && names_no_block && a.text(ours) == b.text(theirs)
    };
    let has_cause =
        !is_whole || aligned.iter().zip(&differs).any(|(&edit, &differs)| differs && !is_echo(edit));
    let mut edits = Vec::with_capacity(aligned.len());
    let mut unlike = FxHashMap::default();
    for (&edit, differs) in aligned.iter().zip(differs) {
        match edit {
            Edit::Keep(a, b) if differs && !(has_cause && is_echo(edit)) => {
                let mut both = names(ours, old[a as usize]).into_iter().zip(names(theirs, new[b as usize]));
                unlike.extend(both.find(|&(a, b)| !are_alike(a, b)).map(|(name, _)| (b as usize, name)));
                edits.extend([Edit::Remove(a), Edit::Add(b)]);
            }
            _ => edits.push(edit),
        }
    }
    let added = |at: usize| {
        let remark =
            unlike.get(&at).map(|name| format!("  ; not the size or offset of our {}", name.text(ours)));
        new[at].text(&renamed) + &remark.unwrap_or_default()
    };
    let is_respelt = |edit: &Edit| matches!(*edit, Edit::Add(at) if new[at as usize].text(&renamed) != new[at as usize].text(theirs));
    Diff {
        is_renumbered: edits.iter().any(is_respelt),
        ..Diff::new(&edits, limit, |at| old[at].text(ours), added)
    }
}

fn names(function: &Function, row: Row) -> Vec<Name> {
    let Row::Inst(inst) = row else { return Vec::new() };
    operands::names(function, inst).collect()
}

fn shape(function: &Function, row: Row, leniency: Leniency) -> String {
    match row {
        Row::Label(_) => "bb".to_owned(),
        Row::Successors(block) => format!("successors {}", function.successors(block).len()),
        Row::LiveIns(block) => {
            let mut regs = live_ins(function, block);
            regs.order();
            regs.join(",")
        }
        Row::Inst(inst) => operands::shape(function, inst, leniency),
    }
}

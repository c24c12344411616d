//! What two compiles of a function come to.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::compile::pressure::has_vregs;
use crate::compile::{Pressure, count_moves};
use crate::mir::Function;
use crate::tables::{Opcode, OpcodeFlags};
use crate::target::inst_size;
use crate::timeline::Timeline;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Total {
    /// Such as `spills` or `GPR peak`.
    pub name: String,
    pub values: [u64; 2],
    /// Whether it makes sense to add up those of several functions.
    pub adds_up: bool,
}

/// Those that take room in the object file.
fn instructions(function: &Function) -> u64 {
    let is_real = |&inst: &_| {
        function.opcode(inst) != Opcode::BUNDLE && !function.desc(inst).flags.contains(OpcodeFlags::META)
    };
    function.all_insts().filter(is_real).count() as u64
}

/// As branch relaxation estimates them, on the targets that have it.
fn bytes(function: &Function) -> Option<u64> {
    let heads = function.all_insts().filter(|&inst| !function.insts[inst].inside_bundle);
    (!has_vregs(function)).then(|| heads.map(|inst| inst_size(function, inst)).sum())?
}

/// Those that are known on both sides.
pub fn of(timelines: [&Timeline; 2]) -> Vec<Total> {
    let mut totals = Vec::new();
    let [Some(a), Some(b)] = timelines.map(|timeline| timeline.output().machine()) else { return totals };
    let mut add = |name: &str, [a, b]: [Option<u64>; 2], adds_up| {
        totals.extend(a.zip(b).map(|values| Total { name: name.to_owned(), values: values.into(), adds_up }));
    };
    let moves = timelines.map(count_moves);
    add("moves", moves.map(|it| Some(it.moves as u64)), true);
    add("spills", moves.map(|it| Some(it.spills as u64)), true);
    add("reloads", moves.map(|it| Some(it.reloads as u64)), true);
    add("instructions", [a, b].map(|code| Some(instructions(code))), true);
    add("bytes", [a, b].map(bytes), true);
    let [(a, a_occupancy), (b, b_occupancy)] = timelines.map(Pressure::summary);
    let peak = |peaks: &[(&str, u32)], file| peaks.iter().find(|it| it.0 == file).map_or(0, |it| it.1.into());
    for &(file, _) in a.iter().chain(b.iter().filter(|it| peak(&a, it.0) == 0)) {
        add(&format!("{file} peak"), [Some(peak(&a, file)), Some(peak(&b, file))], false);
    }
    add("occupancy", [a_occupancy, b_occupancy].map(|it| Some(it?.waves.into())), false);
    totals
}

impl Total {
    /// Of the totals that add up, and that every one of `functions` has.
    pub fn sum(functions: &[&[Total]]) -> Vec<Total> {
        let sum = |first: &Total| {
            let mut values = [0; 2];
            for totals in functions {
                let own = totals.iter().find(|total| total.name == first.name)?.values;
                values = [values[0] + own[0], values[1] + own[1]];
            }
            Some(Total { values, ..first.clone() })
        };
        functions.first().into_iter().copied().flatten().filter(|it| it.adds_up).filter_map(sum).collect()
    }
}

/// `spills 3 → 5 (+2)`, or `spills 3` if they are the same.
impl fmt::Display for Total {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Total { name, values: [a, b], .. } = self;
        if a == b {
            write!(f, "{name} {a}")
        } else {
            write!(f, "{name} {a} → {b} ({:+})", *b as i64 - *a as i64)
        }
    }
}

//! Where in a block a physical register is taken. Region splitting asks for every block and every candidate,
//! and from one split to the next only a few registers change.

use cranelift_entity::EntityRef;
use lanescope_analysis::live::LiveFunction;
use lanescope_analysis::slots::Slot;
use lanescope_mir::mir::Block;
use lanescope_mir::tables::PhysReg;

/// The cache holds about so many answers, for at most so many registers at a time.
const MOST_ANSWERS: usize = 1 << 19;
const MOST_REGISTERS: usize = 512;

/// From where to where something else has a part of `phys` in `block`. Either end may lie outside it.
pub(super) fn taken(code: &LiveFunction, phys: Option<PhysReg>, block: Block) -> Option<(Slot, Slot)> {
    let (phys, matrix) = (phys?, &code.matrix);
    let (start, end) = (code.slots().block_start(block), code.slots().block_end(block));
    let mut span: Option<(Slot, Slot)> = None;
    let mut widen = |first: Slot, last: Slot| {
        span = Some(span.map_or((first, last), |(a, b)| (a.min(first), b.max(last))))
    };
    for unit in code.function.tables().units(phys) {
        let occupants = matrix.occupants_between(unit, start, end);
        occupants
            .first()
            .zip(occupants.last())
            .into_iter()
            .for_each(|(first, last)| widen(first.start, last.end));
        let fixed = matrix.fixed_between(unit, start, end);
        fixed.first().zip(fixed.last()).into_iter().for_each(|(first, last)| widen(first.start, last.end));
    }
    let mut calls = matrix.calls_between(start, end, Some(phys));
    if let Some(first) = calls.next() {
        widen(first, calls.next_back().unwrap_or(first).dead());
    }
    span
}

#[doc(alias = "InterferenceCache")]
#[derive(Default)]
pub(super) struct Cache {
    rows: Vec<Row>,
}

/// The answers for one register, by block.
#[derive(Clone, Default)]
pub(super) struct Row {
    /// The register, and its version in the matrix.
    about: (PhysReg, u64),
    answers: Vec<Option<Option<(Slot, Slot)>>>,
    /// The blocks that have an answer.
    known: Vec<Block>,
}

impl Cache {
    /// The row holds until the code or the matrix changes.
    pub fn of(&mut self, code: &LiveFunction, phys: PhysReg) -> &mut Row {
        let blocks = code.function.blocks.len();
        let place = phys.index() % (MOST_ANSWERS / blocks).clamp(1, MOST_REGISTERS);
        self.rows.resize(self.rows.len().max(place + 1), Row::default());
        let (row, about) = (&mut self.rows[place], (phys, code.matrix.version(phys)));
        if std::mem::replace(&mut row.about, about) != about {
            row.known.drain(..).for_each(|block| row.answers[block.index()] = None);
        }
        row.answers.resize(blocks, None);
        row
    }
}

impl Row {
    #[inline]
    pub fn taken(&mut self, code: &LiveFunction, block: Block) -> Option<(Slot, Slot)> {
        let fresh = || taken(code, Some(self.about.0), block);
        let answer = *self.answers[block.index()].get_or_insert_with(|| {
            self.known.push(block);
            fresh()
        });
        debug_assert_eq!(answer, fresh(), "a change gives the register a new version");
        answer
    }
}

//! Where in a block a physical register is taken. Region splitting asks for every block and every candidate,
//! and from one split to the next only a few registers change.

use cranelift_entity::SecondaryMap;
use lanescope_analysis::live::LiveFunction;
use lanescope_analysis::slots::Slot;
use lanescope_mir::mir::Block;
use lanescope_mir::tables::PhysReg;
use smallvec::SmallVec;

/// The cache holds about so many answers, for at most so many registers at a time.
const MOST_ANSWERS: usize = 1 << 20;
const MOST_REGISTERS: usize = 512;
/// So many neighbours in the layout are answered at once, with one search of each unit.
const RUN: usize = 16;
const FREE: (Slot, Slot) = (Slot::INVALID, Slot(0));

/// From where to where something else has a part of `phys` in `block`. Either end may lie outside it.
pub(super) fn taken(code: &LiveFunction, phys: Option<PhysReg>, block: Block) -> Option<(Slot, Slot)> {
    let mut answer = [FREE];
    look_up(code, phys?, &[block], &mut answer);
    Some(answer[0]).filter(|&span| span != FREE)
}

/// `blocks` follow each other in the layout.
fn look_up(code: &LiveFunction, phys: PhysReg, blocks: &[Block], answers: &mut [(Slot, Slot)]) {
    let ends: SmallVec<[Slot; RUN]> = blocks.iter().map(|&block| code.slots().block_end(block)).collect();
    let (ends, matrix) = (&ends[..], &code.matrix);
    let (start, end) = (code.slots().block_start(blocks[0]), ends[ends.len() - 1]);
    answers.fill(FREE);
    // Each list is sorted, so `place` only moves on.
    let mut widen = |place: &mut usize, from: Slot, until: Slot| {
        while ends[*place] <= from {
            *place += 1;
        }
        for (answer, &end) in answers[*place..].iter_mut().zip(&ends[*place..]) {
            *answer = (answer.0.min(from), answer.1.max(until));
            if until <= end {
                break;
            }
        }
    };
    for unit in code.function.tables().units(phys) {
        let mut places = [0; 2];
        matrix
            .occupants_between(unit, start, end)
            .iter()
            .for_each(|it| widen(&mut places[0], it.start, it.end));
        matrix.fixed_between(unit, start, end).iter().for_each(|it| widen(&mut places[1], it.start, it.end));
    }
    let mut place = 0;
    matrix.calls_between(start, end, Some(phys)).for_each(|call| widen(&mut place, call, call.dead()));
}

#[doc(alias = "InterferenceCache")]
#[derive(Default)]
pub(super) struct Cache {
    /// Of the blocks, in the layout.
    places: SecondaryMap<Block, u32>,
    rows: Vec<Row>,
}

#[derive(Default)]
struct Row {
    /// The register, and its version in the matrix.
    about: (PhysReg, u64),
    /// By place in the layout.
    answers: Vec<(Slot, Slot)>,
    /// For each run.
    is_known: Vec<bool>,
}

/// The answers for one register.
pub(super) struct Taken<'a> {
    code: &'a LiveFunction,
    places: &'a SecondaryMap<Block, u32>,
    row: &'a mut Row,
}

impl Cache {
    pub fn of<'a>(&'a mut self, code: &'a LiveFunction, phys: PhysReg) -> Taken<'a> {
        let layout = &code.function.layout;
        if self.rows.is_empty() {
            layout.iter().zip(0..).for_each(|(&block, place)| self.places[block] = place);
            self.rows.resize_with((MOST_ANSWERS / layout.len()).clamp(1, MOST_REGISTERS), Row::default);
        }
        let (number, about) = (phys.index() % self.rows.len(), (phys, code.matrix.version(phys)));
        let row = &mut self.rows[number];
        if std::mem::replace(&mut row.about, about) != about {
            row.answers.resize(layout.len(), FREE);
            row.is_known.clear();
            row.is_known.resize(layout.len().div_ceil(RUN), false);
        }
        Taken { code, places: &self.places, row }
    }
}

impl Taken<'_> {
    #[inline]
    pub fn within(&mut self, block: Block) -> Option<(Slot, Slot)> {
        let (place, phys) = (self.places[block] as usize, self.row.about.0);
        if !std::mem::replace(&mut self.row.is_known[place / RUN], true) {
            let (layout, first) = (&self.code.function.layout, place - place % RUN);
            let run = first..layout.len().min(first + RUN);
            look_up(self.code, phys, &layout[run.clone()], &mut self.row.answers[run]);
        }
        let answer = Some(self.row.answers[place]).filter(|&span| span != FREE);
        debug_assert_eq!(
            answer,
            taken(self.code, Some(phys), block),
            "a change gives the register a new version"
        );
        answer
    }
}

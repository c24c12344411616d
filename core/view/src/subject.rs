//! The current step, as the pictures of code see it.

use super::{Aim, Request, Selection, code, without_annotations};
use crate::analysis::slots::Slot;
use crate::explain::{Line, Tone};
use crate::mir::Inst;
use crate::pass::greedy::{self, Turn};
use crate::pass::{CodeRef, Decision};
use crate::timeline::{State, Timeline};

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub timeline: &'a Timeline,
    /// In a comparison: the other run, on the same step.
    pub other: Option<&'a Timeline>,
    pub request: &'a Request,
}

/// The most places that a step is about.
const MOST_POINTS: usize = 6;

impl<'a> Subject<'a> {
    pub fn after(self) -> CodeRef<'a> {
        self.timeline.after().code()
    }

    /// `None` unless the step changed the code and kept its ids, which a pasted log does not.
    pub fn before(self) -> Option<CodeRef<'a>> {
        let is_ours = self.timeline.stage()?.kind.is_some();
        let before = self.timeline.before().code();
        let changes = self.timeline.summary()?.outcome.changes_code;
        (is_ours && changes && code::is_same_language(before, self.after())).then_some(before)
    }

    /// A step that is about a debug instruction shows them.
    pub fn lists_debug(self) -> bool {
        let code = self.before().unwrap_or(self.after());
        let is_debug = |inst| code::block_of(code, inst).is_some() && code::is_debug(code, inst);
        self.request.shows_debug || self.focus().inst.is_some_and(is_debug)
    }

    pub fn inst_text(self, code: CodeRef<'_>, inst: Inst) -> String {
        let text = code::inst_text(code, inst);
        if self.request.shows_debug { text } else { without_annotations(&text) }
    }

    /// The parts of a decision speak of the code before it.
    pub fn looks_back(self) -> bool {
        self.request.part.is_some() && self.before().is_some()
    }

    pub fn shown(self) -> &'a State {
        if self.looks_back() { self.timeline.before() } else { self.timeline.after() }
    }

    pub fn all_lines(self) -> impl Iterator<Item = &'a Line> {
        self.timeline.explanation().parts.iter().flat_map(|part| &part.lines)
    }

    /// The lines of the open part, or of all parts if none is open.
    pub fn lines(self) -> impl Iterator<Item = &'a Line> {
        let parts = self.timeline.explanation().parts.iter().enumerate();
        let open = parts.filter(move |&(position, _)| self.request.part.is_none_or(|open| open == position));
        open.flat_map(|(_, part)| &part.lines)
    }

    pub fn allocator_decision(self) -> Option<&'a greedy::Decision> {
        if let Decision::Greedy(decision) = self.timeline.decision()? { Some(decision) } else { None }
    }

    /// `None` unless a register leaves the allocator's queue at this step.
    pub fn turn(self) -> Option<&'a Turn> {
        if let greedy::Decision::Turn(turn) = self.allocator_decision()? { Some(turn) } else { None }
    }

    /// The instruction and block that the step is about.
    pub fn focus(self) -> Selection {
        let (inst, block) = self.timeline.summary().map_or((None, None), |step| (step.inst, step.block));
        Selection { inst, block, ..Selection::default() }
    }

    pub fn follows_step(self) -> bool {
        let request = self.request;
        let is_free = request.selection == Selection::default() || self.lesson_places().next().is_some();
        request.aim == Aim::Step || request.aim == Aim::Start && is_free
    }

    /// The instructions and blocks that a lesson's page names.
    pub fn lesson_places(self) -> impl Iterator<Item = Selection> {
        self.request.named.iter().copied().filter(has_place)
    }

    /// The places that the open part marks. With none open: the step's own, those that its headline
    /// names, and those of a conflict that it leads with.
    pub fn points(self) -> Vec<Selection> {
        let mark = |line: &Line| Selection::from(&line.mark);
        let mut points: Vec<Selection> =
            self.lines().filter(|_| self.request.part.is_some()).map(mark).collect();
        if !points.iter().any(has_place) {
            points = [self.focus()]
                .into_iter()
                .chain(self.named())
                .chain(self.conflict().iter().map(mark))
                .collect();
        }
        points.retain(has_place);
        if points.is_empty() {
            points.extend(self.lines().map(mark).find(has_place));
        }
        points.truncate(MOST_POINTS);
        points
    }

    /// The lines of the first part, if that tells of a conflict.
    pub fn conflict(self) -> &'a [Line] {
        let first = self.timeline.explanation().parts.first().map(|part| &part.lines[..]);
        first.filter(|lines| lines.iter().any(|line| line.tone == Tone::Bad)).unwrap_or_default()
    }

    /// The slots and blocks in the headline.
    fn named(self) -> Vec<Selection> {
        let mut named = Vec::new();
        for (at, piece) in self.timeline.explanation().headline.split('`').enumerate() {
            if at % 2 == 1 {
                named.extend(code::block_called(self.after(), piece).map(Selection::of_block));
            } else {
                let slots =
                    piece.split(|letter: char| !letter.is_ascii_alphanumeric()).filter_map(slot_called);
                named.extend(slots.map(|slot| Selection { slot: Some(slot), ..Selection::default() }));
            }
        }
        named
    }

    /// What the camera should bring into view, in a picture that shows one place.
    pub fn target(self) -> Option<Selection> {
        let of_reg = || {
            let reg = self.timeline.summary()?.regs[0];
            reg.vreg().map(|_| Selection { reg: Some(reg), ..Selection::default() })
        };
        match self.request.aim {
            _ if self.follows_step() => self.points().first().copied().or_else(of_reg),
            Aim::Start | Aim::Selection => Some(self.request.selection),
            _ => None,
        }
    }
}

fn has_place(it: &Selection) -> bool {
    it.inst.is_some() || it.block.is_some() || it.slot.is_some()
}

/// `48r`.
fn slot_called(word: &str) -> Option<Slot> {
    let kind = "Berd".find(word.chars().next_back()?)?;
    let index: u32 = word[..word.len() - 1].parse().ok()?;
    Some(Slot(index | kind as u32))
}

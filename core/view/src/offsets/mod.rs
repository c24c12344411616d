//! Block offsets before and after relaxation: a diagram to scale, beside a table.
//!
//! The table scrolls. The diagram stays, and shows the bytes of the rows that are in view.

mod diagram;
mod table;

use cranelift_entity::SecondaryMap;

use super::canvas::counted;
use super::subject::Subject;
use super::viewport::{Space, Viewport};
use super::{Action, Rect, Scene, Selection, Size};
use crate::mir::{Block, Function, print};
use crate::pass::Failure;
use crate::pass::relax::{BlockSpan, BranchSpan, Layout};
use crate::timeline::{State, Timeline};

const ROW: f64 = 20.0;
const HEADER: f64 = 38.0;

/// One state's layout, with look-ups by block.
struct Measured {
    layout: Layout,
    rows: SecondaryMap<Block, Option<usize>>,
}

pub struct Offsets {
    step: usize,
    now: Measured,
    /// While relaxation runs: its position among the stages, and its input.
    before: Option<(usize, Measured)>,
}

impl Measured {
    fn new(state: &State, timeline: &Timeline) -> Result<Measured, Failure> {
        let layout = state.layout(timeline.flags())?;
        let mut rows = SecondaryMap::new();
        layout.blocks.iter().enumerate().for_each(|(row, span)| rows[span.block] = Some(row));
        Ok(Measured { layout, rows })
    }

    fn span(&self, block: Block) -> Option<BlockSpan> {
        self.rows[block].map(|row| self.layout.blocks[row])
    }

    fn branches_from(&self, block: Block) -> &[BranchSpan] {
        let all = &self.layout.branches;
        let rest = &all[all.partition_point(|branch| self.rows[branch.from] < self.rows[block])..];
        &rest[..rest.partition_point(|branch| branch.from == block)]
    }
}

/// What the table and the diagram both draw from.
struct Sheet<'a> {
    function: &'a Function,
    now: &'a Measured,
    before: Option<&'a Measured>,
    /// The blocks of the step and of the selection.
    focus: Option<Block>,
    chosen: Option<Block>,
}

impl Offsets {
    pub fn new(old: Option<Offsets>, timeline: &Timeline) -> Result<Offsets, String> {
        let step = timeline.step();
        let kept = match old {
            Some(old) if old.step == step => return Ok(old),
            old => old.and_then(|old| old.before),
        };
        let measure = |state| Measured::new(state, timeline).map_err(|failure| failure.message);
        let before = match timeline.stage_of(step).filter(|_| timeline.after().pass().offsets().is_some()) {
            Some(stage) if kept.as_ref().is_some_and(|kept| kept.0 == stage) => kept,
            Some(stage) => Some((stage, measure(timeline.stages()[stage].input())?)),
            None => None,
        };
        Ok(Offsets { step, now: measure(timeline.after())?, before })
    }

    pub fn draw(&self, subject: Subject<'_>) -> Scene {
        let (request, blocks) = (subject.request, &self.now.layout.blocks);
        let Some(function) = subject.timeline.after().machine().filter(|_| !blocks.is_empty()) else {
            return Scene::saying("This function has no blocks.");
        };
        let block_of = |it: Selection| {
            let of_inst = it.inst.and_then(|inst| super::code::block_of(subject.after(), inst));
            of_inst.or(it.block).filter(|&block| self.now.rows[block].is_some())
        };
        let (focus, chosen) = (block_of(subject.focus()), block_of(request.selection));
        let sheet =
            Sheet { function, now: &self.now, before: self.before.as_ref().map(|it| &it.1), focus, chosen };

        let left = diagram::width(&sheet);
        let height = (ROW * blocks.len() as f64).max((request.size.height - HEADER - 1.0).min(560.0));
        let space =
            Space::table(Size::new(left + table::width(&sheet), height), Size::new(0.0, HEADER), 0.002);
        let row = subject.target().and_then(block_of).and_then(|block| self.now.rows[block]);
        let viewport =
            Viewport::new(request, space, row.map(|row| Rect::new(0.0, ROW * row as f64, 0.0, 2.0 * ROW)));
        let mut scene = viewport.scene();
        scene.valid = Rect { y: scene.camera.y - ROW, height: 2.0 * ROW, ..scene.valid };
        let visible = viewport.visible_rows(ROW * viewport.zoom, blocks.len());
        scene.layers = vec![
            table::rows(&sheet, &viewport, left),
            table::header(&sheet, &viewport, left),
            diagram::draw(&sheet, visible.clone(), viewport.visible.height.min(viewport.extent.height)),
        ];
        scene.note = sheet.summary();
        scene.description = format!("Block offsets of {}. ", function.header.name);
        scene.description.extend(chosen.map(|block| sheet.about(block)));
        let chosen = chosen.and_then(|block| self.now.rows[block]);
        let (up, down) =
            chosen.map_or((visible.start, visible.start), |row| (row.saturating_sub(1), row + 1));
        for (key, row) in [("ArrowUp", up), ("ArrowDown", down)] {
            let span = blocks[row.min(blocks.len() - 1)];
            scene.command(key, "", Action::Select(Selection::of_block(span.block)));
        }
        scene
    }
}

impl Sheet<'_> {
    fn name(&self, block: Block) -> String {
        print::block(self.function, block).split_off(1)
    }

    fn summary(&self) -> String {
        let size = self.now.layout.size();
        let total = match self.before.map(|before| before.layout.size()) {
            Some(old) => format!("{old:#x} → {size:#x} bytes ({:+})", size as i64 - old as i64),
            None => format!("{size:#x} bytes"),
        };
        let far = self.now.layout.branches.iter().filter(|branch| !branch.is_in_range()).count();
        let far = if far == 1 { "1 branch is".into() } else { format!("{far} branches are") };
        format!("{total}; {far} out of range. Offsets are LLVM's estimates, not the assembler's.")
    }

    fn about(&self, block: Block) -> String {
        let mut text = print::block_label(self.function, block);
        for (when, measured) in [("Before", self.before), ("Now", Some(self.now))] {
            if let Some(BlockSpan { offset, size, .. }) = measured.and_then(|measured| measured.span(block)) {
                text += &format!("\n{when}: {} at {offset:#x}.", counted(size as usize, "byte"));
            }
        }
        self.now
            .branches_from(block)
            .iter()
            .for_each(|branch| text += &format!("\n{}", self.about_branch(branch)));
        text
    }

    fn about_branch(&self, branch: &BranchSpan) -> String {
        let reach = match branch.reach {
            None => "a long branch, which reaches anywhere".into(),
            Some(_) if branch.crosses_sections => "in another section, and so beyond its reach".into(),
            Some(reach) => {
                let verdict = if branch.is_in_range() { "within" } else { "beyond" };
                format!("{verdict} its reach of {} to {:+}", reach.back, reach.forward)
            }
        };
        let (opcode, to) = (print::opcode(self.function, branch.inst), self.name(branch.to));
        format!("{opcode} at {:#x} to {to}: {:+} bytes, {reach}.", branch.offset, branch.displacement)
    }
}

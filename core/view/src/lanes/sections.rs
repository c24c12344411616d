//! Arranges the columns: first the step's registers, before and after it, and then the others.

use std::ops::Range;

use super::choice::{self, FEW};
use super::columns::{Columns, STRAND, Style, THIN_STRAND};
use super::notes::Note;
use super::pressure::Pressure;
use crate::mir::VReg;
use crate::sheet::{Sheet, Side};
use crate::subject::Subject;

/// The most registers in each of the step's sections.
const MOST: usize = 6;
/// The pane scrolls this many rows before its columns are chosen anew.
const ROWS_AHEAD: usize = 4;

#[derive(Clone, Copy)]
pub struct Sections<'a> {
    pub subject: Subject<'a>,
    /// Before and after the step.
    pub sheets: &'a [Sheet<'a>; 2],
    pub has_changed: bool,
    /// For each of the sheets.
    pub notes: [&'a [Note<'a>]; 2],
}

/// The registers that come first.
pub struct StepRegs {
    title: &'static str,
    before: Vec<VReg>,
    after: Vec<VReg>,
}

/// The first few of `regs` that exist on `side` and are not `taken`, each once.
fn few(side: Side<'_>, regs: impl Iterator<Item = VReg>, taken: &[VReg]) -> Vec<VReg> {
    let mut few = Vec::new();
    for reg in regs.filter(|&reg| side.function.vregs.is_valid(reg)) {
        if few.len() < MOST && !few.contains(&reg) && !taken.contains(&reg) {
            few.push(reg);
        }
    }
    few
}

impl StepRegs {
    /// `differing` are those that differ from a dump's code, or from another run.
    pub fn new(
        subject: Subject<'_>,
        (before, after): (Side<'_>, Side<'_>),
        has_changed: bool,
        differing: impl Iterator<Item = VReg>,
    ) -> StepRegs {
        let own =
            subject.timeline.summary().into_iter().flat_map(|step| step.regs).filter_map(|reg| reg.vreg());
        let mut own =
            own.chain(subject.conflict().iter().filter_map(|line| line.mark.reg?.vreg())).peekable();
        let title = match () {
            _ if has_changed => "before",
            _ if own.peek().is_some() => "this step",
            _ => "differs",
        };
        let regs = few(before, own.chain(differing), &[]);
        let new = choice::new_regs(before.function, after.function);
        let mut results: Vec<VReg> = regs.iter().copied().chain(new.take(MOST)).collect();
        results.retain(|&reg| has_changed && !after.live.of(reg).main.is_empty());
        StepRegs { title, before: regs, after: results }
    }

    /// About what their columns take, with a word for each register and a letter for each of its lanes.
    pub fn least_width(&self, before: Side<'_>, after: Side<'_>) -> f64 {
        let strands = |side: Side<'_>, regs: &[VReg]| {
            regs.iter().map(|&reg| 1 + side.live.of(reg).subranges.len()).sum::<usize>() as f64
        };
        (1.5 * strands(before, &self.before) + strands(after, &self.after) + 2.0 * self.before.len() as f64)
            * STRAND
    }
}

impl<'a> Sections<'a> {
    fn style(self) -> Style<'a> {
        let state = &self.subject.request.state;
        Style { state, opens_up_to: usize::MAX, thin: None, notes: self.notes[0], is_terse: false }
    }

    /// To keep a join and its result in view, the verdicts give up their words.
    pub fn of_step(self, regs: &StepRegs, left: f64) -> Columns<'a> {
        let ([before, after], request) = (self.sheets, self.subject.request);
        let arrange = |is_terse| {
            let mut columns = Columns::starting_at(left);
            columns.add(regs.title, before, &regs.before, Style { is_terse, ..self.style() });
            columns.add("after", after, &regs.after, Style { notes: self.notes[1], ..self.style() });
            columns
        };
        let fits =
            |columns: &Columns<'_>| columns.right <= request.size.width + 8.0 || request.part.is_some();
        let mut columns = Some(arrange(false)).filter(fits).unwrap_or_else(|| arrange(true));

        let named = self.subject.all_lines().filter(|line| line.mark.label.is_some());
        let related = few(before.side, named.filter_map(|line| line.mark.reg?.vreg()), &regs.before);
        columns.add(
            match () {
                _ if self.has_changed => "related, before",
                _ if regs.before.is_empty() => "this step",
                _ => "related",
            },
            before,
            &related,
            self.style(),
        );
        columns
    }

    /// Returns how many registers were left out.
    pub fn add_others(self, columns: &mut Columns<'a>, pressure: &Pressure, visible: &Range<usize>) -> usize {
        let sheet = &self.sheets[usize::from(!self.subject.looks_back())];
        let taken: Vec<VReg> = columns.all().map(|column| column.reg).collect();
        let rows = visible.start..visible.end + ROWS_AHEAD;
        let choice = choice::choose(sheet, pressure, rows, &taken, self.subject.request);
        let is_few = pressure.spans.count <= FEW;
        let style = Style { notes: if self.has_changed { &[] } else { self.notes[0] }, ..self.style() };
        columns.add("pinned", sheet, &choice.pinned, style);
        let title = match () {
            _ if !is_few => "in these rows",
            _ if columns.sections.is_empty() => "registers",
            _ => "others",
        };
        // Zoomed out, all share what is left of the pane, less the two sections' gaps and titles.
        let room = self.subject.request.size.width
            - columns.right
            - if choice.passing.is_empty() { 12.0 } else { 100.0 };
        let share = room / (choice.used.len() + choice.passing.len()).max(1) as f64;
        let thin = (!sheet.window.is_detailed()).then_some(share.clamp(0.5, THIN_STRAND));
        let notes = if thin.is_some() { &[] } else { style.notes };
        let style = Style { opens_up_to: if is_few { 8 } else { 4 }, thin, notes, ..style };
        columns.add(title, sheet, &choice.used, style);
        columns.add("live through", sheet, &choice.passing, Style { opens_up_to: 0, ..style });
        choice.left_out
    }
}

//! Run B beside run A: its input, its step and its findings.
//!
//! The document's step is A's. B is on the step that goes with it, unless the look puts it on another,
//! as it must for a pass that only B runs.

use lanescope_core::check::Finding;
use lanescope_core::compile::Comparison;
use lanescope_core::timeline::StepFinding;
use lanescope_core::view::Selection;
use lanescope_protocol::{Goal, Scope, Side, Sides, Text};

use crate::{Effect, Model};

impl Model {
    pub fn both_sides(&self) -> Option<&Sides> {
        self.run.as_ref()?.sides.as_ref()
    }

    /// How the passes of the two runs line up.
    pub fn line_up(&self) -> Option<&Comparison> {
        self.both_sides()?.comparison.as_ref()
    }

    /// Then ids and step numbers mean other things in B.
    pub fn has_two_inputs(&self) -> bool {
        self.both_sides().is_some_and(|sides| sides.have_own_inputs)
    }

    /// The other side's step that goes with `step` of `side`.
    pub fn step_beside(&self, side: Side, step: usize) -> usize {
        let by_pass = self.line_up().filter(|_| self.has_two_inputs());
        by_pass.map_or(step, |comparison| comparison.step_beside(side as usize, step))
    }

    /// Ends a phrase, and is empty if there is only one side.
    pub fn in_side(&self, side: Side) -> &'static str {
        if self.sides().len() > 1 { [" in A", " in B"][side as usize] } else { "" }
    }

    /// It may be past the side's end.
    pub fn step_of(&self, side: Side) -> usize {
        let step = self.document.step;
        match side {
            Side::First => step,
            Side::Second => self.document.look.beside.unwrap_or_else(|| self.step_beside(Side::First, step)),
        }
    }

    /// Empty until the checks are done.
    pub fn findings_of(&self, side: Side) -> &[StepFinding] {
        self.findings.as_ref().map_or(&[], |findings| &findings[side as usize])
    }

    pub fn first_bad_of(&self, side: Side) -> Option<&StepFinding> {
        self.findings_of(side).iter().find(|found| found.finding.is_error())
    }

    /// A's, or else B's.
    pub fn first_bad(&self) -> Option<(Side, &StepFinding)> {
        self.sides().iter().find_map(|&side| Some((side, self.first_bad_of(side)?)))
    }

    /// The steps of both sides at which two inputs first differ.
    pub fn parting_steps(&self) -> Option<[usize; 2]> {
        let comparison = self.line_up().filter(|_| self.has_two_inputs())?;
        Some(comparison.passes[comparison.first?].steps)
    }

    pub(crate) fn go_to_both(&mut self, [first, second]: [usize; 2]) {
        self.go_to(first);
        self.document.look.beside = Some(second).filter(|&step| step != self.step_beside(Side::First, first));
    }

    pub(crate) fn show_finding(&mut self, side: Side, found: &StepFinding) {
        let Finding { inst, block, reg, lanes, slot, .. } = found.finding;
        let selection = Selection { inst, block, reg, lanes, slot, ..Selection::default() };
        if side == Side::Second && self.has_two_inputs() {
            self.go_to_both([self.step_beside(side, found.step), found.step]);
            self.second_selection = selection;
        } else {
            self.go_to(found.step);
            self.document.look.selection = selection;
        }
    }

    /// An empty text gives B the input of A again.
    pub(crate) fn set_second_input(&mut self, title: String, text: Text) {
        let document = &mut self.document;
        document.setup.compare.get_or_insert_with(|| document.setup.flags.clone());
        (document.setup.compare_text, document.label.second_title) = (text, title);
        document.look.changes = Scope::Sides;
        self.run_to(Goal::FirstDifference);
    }

    pub(crate) fn stop_comparing(&mut self) {
        let document = &mut self.document;
        (document.setup.compare, document.setup.compare_text) = Default::default();
        document.label.second_title.clear();
        if document.look.changes == Scope::Sides {
            document.look.changes = Scope::Step;
        }
        self.run_again();
    }

    /// Only A can be edited, searched, traced and reduced.
    pub(crate) fn swap_sides(&mut self) {
        let step = self.step_of(Side::Second);
        let function = self
            .both_sides()
            .zip(self.run.as_ref())
            .and_then(|(sides, run)| sides.functions.get(run.reading.function)?[1].clone());
        let (setup, label) = (&mut self.document.setup, &mut self.document.label);
        let Some(flags) = &mut setup.compare else { return };
        std::mem::swap(&mut setup.flags, flags);
        if !setup.compare_text.is_empty() {
            std::mem::swap(&mut setup.text, &mut setup.compare_text);
            std::mem::swap(&mut label.title, &mut label.second_title);
            setup.function = function;
            self.effects.push(Effect::Edit(setup.text.clone()));
        }
        self.document.look.forget_ids();
        self.document.look.beside = None;
        (self.run, self.counts.pictures) = (None, self.counts.pictures + 1);
        self.run_to(Goal::Step(step));
    }
}

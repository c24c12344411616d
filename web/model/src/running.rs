//! Starting a run, and the place in it.

use std::rc::Rc;

use lanescope_core::timeline::Verdict;
use lanescope_core::view::Selection;
use lanescope_protocol::{Goal, Keep, Open, Pane, Reduced, Run, Side};

use crate::{Effect, Model, Notice, Status, flags};

impl Model {
    /// The step that the user is on, or is waiting for.
    pub(crate) fn place(&self) -> Goal {
        self.goal.clone().unwrap_or(Goal::Step(self.document.step))
    }

    /// Whoever was looking at the result sees the new result.
    pub(crate) fn run_again(&mut self) {
        (self.document.look.part, self.document.look.beside) = (None, None);
        let is_at_end =
            self.goal.is_none() && self.document.step > 0 && self.document.step == self.last_step();
        self.run_to(if is_at_end { Goal::END } else { self.place() });
    }

    pub(crate) fn run_to(&mut self, goal: Goal) {
        self.counts.runs += 1;
        (self.goal, self.has_moved) = (Some(goal.clone()), false);
        (self.status, self.findings, self.is_playing) = (Status::Reading, None, false);
        (self.finds, self.reduced) = (Vec::new(), None);
        self.notice.take_if(|notice| matches!(notice, Notice::Error(_)));
        let look = &self.document.look;
        let old_selection =
            Some(look.selection).filter(|&it| !look.has_lasting_ids && it != Selection::default());
        let open = Open { run: self.counts.runs, setup: self.document.setup.clone(), goal, old_selection };
        // First, so that the worker reads while the page does the rest.
        self.effects.insert(0, Effect::Run(Rc::new(open)));
    }

    pub(crate) fn report(&mut self, status: Status) {
        if !matches!(status, Status::Running { .. }) {
            (self.run, self.is_playing) = (None, false);
        }
        self.status = status;
    }

    pub(crate) fn end(&mut self, run: Rc<Run>) {
        if run.id != self.counts.runs {
            return;
        }
        let given = &self.document.setup.flags;
        if let Some(flags) =
            self.run.as_ref().and_then(|old| flags::after_edit(given, &old.choices, &run.choices))
        {
            self.document.setup.flags = flags;
            return self.run_to(self.place());
        }
        self.document.step = self.moved_to().unwrap_or(run.step).min(run.last_step());
        let look = &mut self.document.look;
        look.has_lasting_ids = run.verdict == Some(Verdict::FromLog);
        let reported = run.reading.complaints.first().map(|complaint| complaint.selection);
        let is_fresh = self.run.is_none() && look.selection == Selection::default();
        if let Some(selection) = run.selection.or(reported.filter(|_| is_fresh)) {
            look.selection = selection;
        }
        if !run.is_exact {
            let text = "This release no longer makes the step that the link names, so this is the nearest.";
            self.notice = Some(Notice::Warning(text.to_owned()));
        }
        // Once it is open, an edit may rename the function, and that is no news.
        let named = self.document.setup.function.as_ref().filter(|_| self.run.is_none());
        if let Some(name) = named.filter(|name| !run.reading.functions.contains(name))
            && let Some(first) = run.reading.functions.first()
        {
            let text = format!("The input has no function “{name}”, so this is its first, “{first}”.");
            (self.document.step, self.notice) = (0, Some(Notice::Warning(text)));
        }
        // The worker chose the function that failed, and later runs must stay on it.
        if self.document.setup.function.is_none() && run.reading.function > 0 {
            self.document.setup.function = run.reading.functions.get(run.reading.function).cloned();
        }
        let outcomes = run.tracks.iter().flat_map(|track| &track.outcomes);
        look.filter.outcomes.retain(|name| outcomes.clone().any(|(known, _)| known == name));
        let architecture = run.choices.triple.chosen.split('-').next().unwrap_or_default();
        self.document.label.target = format!("{architecture} {}", run.choices.cpu.chosen).trim().to_owned();
        let seeks_parting = self.goal == Some(Goal::FirstDifference);
        (self.status, self.run, self.goal, self.has_moved) = (Status::Ended, Some(run), None, false);
        if seeks_parting {
            self.document.look.beside = None;
            self.parting_steps().into_iter().for_each(|steps| self.go_to_both(steps));
        }
        // A lesson is listed by its title.
        if let Some(name) = self.function_name().filter(|_| !self.is_in_lesson()) {
            self.document.label.function = name.to_owned();
        }
    }

    /// A reduction that was stopped may start anew, and is then behind for a while.
    pub(crate) fn keep_reduced(&mut self, keep: Keep, new: Rc<Reduced>) {
        let is_behind = |(kept, old): &(Keep, Rc<Reduced>)| {
            *kept == keep && !new.progress.done && old.progress.tests > new.progress.tests
        };
        if !self.reduced.as_ref().is_some_and(is_behind) {
            self.reduced = Some((keep, new));
        }
    }

    /// Where the user went while the run was under way.
    fn moved_to(&self) -> Option<usize> {
        match self.goal {
            Some(Goal::Step(step)) if self.has_moved => Some(step),
            _ => None,
        }
    }

    pub(crate) fn move_by(&mut self, by: isize) {
        self.go_to(self.moved_to().unwrap_or(self.document.step).saturating_add_signed(by));
    }

    pub(crate) fn go_to(&mut self, step: usize) {
        self.finds.clear();
        // The report is the same on every step, so it gives the stage back to the code.
        self.document.look.layout.lead.take_if(|lead| *lead == Pane::Report);
        (self.document.look.beside, self.second_selection) = (None, Selection::default());
        if self.is_running() {
            (self.goal, self.has_moved) = (Some(Goal::Step(step)), true);
            return;
        }
        let step = step.min(self.last_step());
        let ir_steps = self.track(Side::First).map_or(0, |track| track.ir_steps);
        if (step < ir_steps) != (self.document.step < ir_steps) {
            // IR and machine code give the same ids to other instructions and blocks.
            let selection = &mut self.document.look.selection;
            *selection = Selection { reg: selection.reg, lanes: selection.lanes, ..Selection::default() };
        }
        if step != self.document.step {
            (self.document.step, self.document.look.part) = (step, None);
            // The welcome makes room for the explanation.
            self.document.look.layout.open.retain(|&(pane, _)| pane != Pane::Guide);
        }
        self.is_playing &= step < self.last_step();
    }
}

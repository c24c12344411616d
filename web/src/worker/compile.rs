//! Answers about a whole compile.

use lanescope_core::compile::{Guilty, Listing, Locations};
use lanescope_core::mir::{Inst, print};
use lanescope_core::paste;
use lanescope_core::timeline::{Input, State, Timeline};
use lanescope_protocol::{Failure, ListProgram, Program};

use crate::Answer;
use crate::session::Sessions;

pub fn has_locations(timeline: &Timeline) -> bool {
    let function = timeline.input().machine().or_else(|| timeline.stages().last()?.input().machine());
    function
        .is_some_and(|function| function.all_insts().any(|inst| Locations::of(function).get(inst).is_some()))
}

/// `open` has ended. Unless the compile failed there, this runs the function in which it did.
pub fn failure(input: &Input, text: &str, open: Option<&Timeline>) -> Option<Failure> {
    let describe = |guilty: &Guilty, timeline: Option<&Timeline>| {
        let label = input.failed_function().map(|index| input.labels().swap_remove(index));
        let said = guilty.message.as_deref().filter(|_| timeline.is_none()).and_then(|it| text.find(it));
        Failure {
            words: guilty.to_string(),
            message: guilty.message.clone(),
            step: label.zip(timeline.map(|timeline| guilty.step.unwrap_or(timeline.last_step()))),
            line: said.map(|at| text[..at].matches('\n').count() as u32 + 1),
        }
    };
    match open.and_then(Timeline::guilty) {
        Some(guilty) => Some(describe(guilty, open)),
        None => input.guilty().map(|(guilty, timeline)| describe(&guilty, timeline.as_ref())),
    }
}

/// Where the code of the timeline's step starts in a log.
pub fn dump_line(timeline: &Timeline) -> Option<u32> {
    let state = Some(timeline.after()).filter(|_| timeline.is_from_log())?;
    state.machine()?.all_insts().find_map(|inst| state.line_of(inst))
}

/// A dump has no text for an instruction that was removed earlier, or is made later.
pub fn absent(timeline: &Timeline, inst: Inst) -> Option<String> {
    let text_in = |state: &State| {
        let function = state.machine().filter(|function| function.has_inst(inst))?;
        Some(print::inst(function, inst))
    };
    if !timeline.is_from_log() || timeline.after().machine().is_none() || text_in(timeline.after()).is_some()
    {
        return None;
    }
    let latest = text_in(timeline.before())
        .or_else(|| timeline.stages().iter().rev().find_map(|stage| text_in(stage.input())));
    Some(format!("Not in the code here: {}", latest.unwrap_or_default()))
}

/// At the timeline's step.
pub fn location(timeline: &Timeline, inst: Inst) -> Option<String> {
    let function = timeline.after().machine().filter(|function| function.insts.is_valid(inst))?;
    Some(Locations::of(function).get(inst)?.to_string())
}

pub fn program(sessions: &mut Sessions, asked: &ListProgram) -> Answer<Program> {
    let text = sessions.of(asked.frame.run)?.text.clone();
    let timeline = sessions.at(asked.frame)?;
    let (function, selected) = match timeline.after().machine() {
        Some(function) => (Some(function), asked.selected.or_else(|| timeline.summary()?.inst)),
        // A log starts with IR, whose dumps lack their metadata. The final code stands in for it.
        None => (timeline.output().machine(), None),
    };
    let listing = |function| Listing::of(function, &paste::sources(&text), selected, asked.preferred);
    Ok(Program {
        listing: function.map(listing).unwrap_or_default(),
        step: if timeline.after().machine().is_some() { asked.frame.step } else { timeline.last_step() },
    })
}

//! Answers about a whole compile.

use lanescope_core::compile::{Listing, Locations};
use lanescope_core::mir::Inst;
use lanescope_core::paste;
use lanescope_core::timeline::Timeline;
use lanescope_protocol::ListProgram;

use crate::Answer;
use crate::session::Sessions;

pub fn has_locations(timeline: &Timeline) -> bool {
    let function = timeline.input().machine();
    function
        .is_some_and(|function| function.all_insts().any(|inst| Locations::of(function).get(inst).is_some()))
}

pub fn is_log(timeline: &Timeline) -> bool {
    timeline.stages().iter().any(|stage| stage.kind.is_none())
}

/// Where the code of the timeline's step starts in a log.
pub fn dump_line(timeline: &Timeline) -> Option<u32> {
    let state = Some(timeline.after()).filter(|_| is_log(timeline))?;
    state.machine()?.all_insts().find_map(|inst| state.line_of(inst))
}

/// At the timeline's step.
pub fn location(timeline: &Timeline, inst: Inst) -> Option<String> {
    let function = timeline.after().machine().filter(|function| function.insts.is_valid(inst))?;
    Some(Locations::of(function).get(inst)?.to_string())
}

pub fn program(sessions: &mut Sessions, asked: &ListProgram) -> Answer<Listing> {
    let text = sessions.of(asked.frame.run)?.text.clone();
    let timeline = sessions.at(asked.frame)?;
    let selected = asked.selected.or_else(|| timeline.summary()?.inst);
    let listing = |function| Listing::of(function, &paste::sources(&text), selected, asked.preferred);
    Ok(timeline.after().machine().map(listing).unwrap_or_default())
}

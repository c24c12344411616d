//! The fast path: a pipeline run to its end, with no log and no copy of the code.

use super::state::Still;
use super::{Flags, Task, Timeline};
use crate::analysis::live;
use crate::bug::Bugs;
use crate::mir::print;
use crate::pass::{Code, CodeRef, Detail, Failure, Pass, PassKind};

/// A `print<...>` in the pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Report {
    LiveIntervals,
    BlockOffsets,
}

/// How far a run has got. A pass computes its analyses as it starts.
#[derive(Clone, Copy)]
pub enum Phase {
    Starting(&'static PassKind),
    Started(&'static PassKind),
    Ended(&'static PassKind),
}

/// Returns the last pass, which holds the result. What the pipeline prints is added to `printed`.
pub fn run(code: Code, flags: &Flags, printed: &mut String) -> Result<Box<dyn Pass>, Failure> {
    run_watched(code, flags, printed, &mut |_| {})
}

pub fn run_watched(
    code: Code,
    flags: &Flags,
    printed: &mut String,
    watch: &mut dyn FnMut(Phase),
) -> Result<Box<dyn Pass>, Failure> {
    if let Some(refusal) = flags.refused.first() {
        return Err(Failure::new(refusal.to_string()));
    }
    let flags = flags.for_code(&code);
    let mut pass: Box<dyn Pass> = Box::new(Still(code));
    for task in flags.tasks() {
        match task {
            Task::Pass(kind) => {
                watch(Phase::Starting(kind));
                pass = kind.begin(pass.hand_over(), &flags.settings)?;
                watch(Phase::Started(kind));
                while pass.step(Detail::Summary)?.is_some() {}
                watch(Phase::Ended(kind));
            }
            Task::Print(report) => *printed += &report.of(&*pass, flags.settings.bugs)?,
            Task::Analysis(_) => {}
        }
    }
    Ok(pass)
}

impl Timeline {
    /// Adds to `printed` what `run` would, as far as the passes got.
    pub fn print_reports(&self, printed: &mut String) -> Result<(), Failure> {
        let (mut state, mut stages) = (self.input(), self.stages.iter());
        for task in self.flags.tasks() {
            match task {
                Task::Pass(_) => match stages.next().and_then(|stage| stage.output()) {
                    Some(output) => state = output,
                    None => break,
                },
                Task::Print(report) => *printed += &report.of(state.pass(), self.flags.settings.bugs)?,
                Task::Analysis(_) => {}
            }
        }
        Ok(())
    }
}

impl Report {
    pub const ALL: [Report; 2] = [Report::LiveIntervals, Report::BlockOffsets];

    pub fn name(self) -> &'static str {
        match self {
            Report::LiveIntervals => "print<live-intervals>",
            Report::BlockOffsets => "print<block-offsets>",
        }
    }

    fn of(self, pass: &dyn Pass, bugs: Bugs) -> Result<String, Failure> {
        let CodeRef::Machine(function) = pass.code() else {
            return Err(Failure::new(format!("`{}` needs machine code, and this is IR", self.name())));
        };
        match self {
            Report::LiveIntervals => live::print(function, pass.intervals(), bugs).map_err(|unreached| {
                let (reg, slot) = (print::reg(function, unreached.reg), unreached.slot);
                Failure::new(format!("some path reaches the use of `{reg}` at `{slot}` with no def"))
            }),
            Report::BlockOffsets => crate::pass::relax::print_offsets(function),
        }
    }
}

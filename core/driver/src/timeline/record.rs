//! The first run, which fills the log and lays the checkpoints.

use std::rc::Rc;

use super::dumps::Unread;
use super::{FAILED, Stage, State, Timeline};
use crate::mir::Reg;
use crate::pass::{Detail, Failure, Needs, Pass, PassKind, Summary};

/// Reading the browser's clock costs about as much as a cheap step.
const STEPS_PER_CLOCK_READING: usize = 16;
/// For so many steps. One region split in a large function may take a hundred times that of its neighbours.
const SLOW_MS: f64 = 40.0;

#[derive(Default)]
pub(super) struct Recorder {
    /// `None` between passes.
    pass: Option<Box<dyn Pass>>,
    /// The time that a replay from the newest checkpoint would take.
    replay_ms: f64,
    /// Where a log says what comes next, and not the flags.
    unread: Option<Unread>,
}

impl Recorder {
    pub fn of_log(unread: Unread) -> Recorder {
        Recorder { unread: Some(unread), ..Recorder::default() }
    }
}

impl Timeline {
    /// Runs for about `slice_ms`, and says whether the run has ended. `clock` counts milliseconds;
    /// it decides where slices end and checkpoints go, and never what a pass does.
    pub fn advance(&mut self, clock: &dyn Fn() -> f64, slice_ms: f64) -> bool {
        let deadline = clock() + slice_ms;
        while let Some(mut recorder) = self.recorder.take() {
            match recorder.pass.take() {
                Some(pass) => recorder.pass = self.record_steps(pass, clock, &mut recorder.replay_ms),
                None => {
                    let Some(pass) = self.go_on(recorder.unread.as_mut()) else { break };
                    (recorder.pass, recorder.replay_ms) = (pass, 0.0);
                }
            }
            if self.failure().is_none() || recorder.unread.is_some() {
                self.recorder = Some(recorder);
            }
            if clock() >= deadline {
                break;
            }
        }
        if self.ending.is_some() {
            self.forget_explanation();
        }
        self.is_finished()
    }

    /// Runs to the end with no checkpoints inside a pass, so a later seek replays from its start.
    pub fn finish(&mut self) {
        self.advance(&|| 0.0, f64::INFINITY);
    }

    /// Like `finish`, but a log's steps are only its dumps, and so have other numbers.
    pub fn finish_without_decisions(&mut self) {
        let unread = self.recorder.iter_mut().flat_map(|recorder| &mut recorder.unread);
        unread.for_each(|unread| unread.runs_our_passes = false);
        self.finish();
    }

    /// Adds a stage, and returns its pass if that has steps to make. `None` if there is no further stage.
    fn go_on(&mut self, unread: Option<&mut Unread>) -> Option<Option<Box<dyn Pass>>> {
        if let Some(unread) = unread {
            return self.go_on_in_log(unread);
        }
        let kind = self.flags.passes().nth(self.stages.len())?;
        Some(self.start_stage(kind, self.newest_output().clone()))
    }

    pub(super) fn start_stage(&mut self, kind: &'static PassKind, input: Rc<State>) -> Option<Box<dyn Pass>> {
        let is_live = kind.needs == Needs::Intervals;
        let code = if is_live { input.pass().checkpoint().hand_over() } else { input.to_code() };
        let started = kind.begin(code, &self.flags.settings);
        let start =
            started.as_ref().map_or_else(|_| input.clone(), |pass| self.newest_state(pass.checkpoint()));
        if kind.matches_llvm && started.is_ok() {
            input.borrow_intervals(&start);
        }
        let first = self.log.len() + 1;
        let name = kind.name.to_owned();
        self.stages.push(Stage {
            name,
            kind: Some(kind),
            steps: first..first,
            failure: None,
            agreement: None,
            input,
            start,
            end: None,
        });
        started.map_err(|failure| self.fail(failure)).ok()
    }

    /// Gives the pass back unless it has ended.
    fn record_steps(
        &mut self,
        mut pass: Box<dyn Pass>,
        clock: &dyn Fn() -> f64,
        replay_ms: &mut f64,
    ) -> Option<Box<dyn Pass>> {
        let began = clock();
        for _ in 0..STEPS_PER_CLOCK_READING {
            match pass.step(Detail::Summary) {
                Ok(Some(step)) => {
                    self.push_step(step.summary);
                    self.inst_counts
                        .push(pass.code().machine().map_or(0, |function| function.insts.len() as u32));
                }
                Ok(None) => {
                    let end = self.newest_state(pass);
                    self.stages.last_mut()?.end = Some(end);
                    return None;
                }
                Err(failure) => {
                    self.fail(failure);
                    return None;
                }
            }
        }
        let took = clock() - began;
        let end = self.log.len() + 1;
        self.slow.extend((took >= SLOW_MS).then_some(end - STEPS_PER_CLOCK_READING..end));
        *replay_ms += took;
        if self.checkpoints.is_due(*replay_ms) {
            let state = self.newest_state(pass.checkpoint());
            self.checkpoints.add(state, self.stages.len() - 1, std::mem::take(replay_ms));
        }
        Some(pass)
    }

    fn newest_state(&self, pass: Box<dyn Pass>) -> Rc<State> {
        Rc::new(State::new(pass, self.log.len(), self.flags.settings.bugs))
    }

    fn push_step(&mut self, summary: Summary) {
        self.log.push(summary);
        if let Some(stage) = self.stages.last_mut() {
            stage.steps.end += 1;
        }
    }

    fn fail(&mut self, failure: Failure) {
        self.push_step(Summary { outcome: &FAILED, inst: failure.inst, block: None, regs: [Reg::NONE; 2] });
        if let Some(stage) = self.stages.last_mut() {
            stage.failure = Some(failure);
        }
    }
}

//! A run at whose steps nobody looks: it keeps no log and copies no function.

use std::ops::Range;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use lanescope_core::mir::parse::{MOST_HELD, batches};
use lanescope_core::pass::{Code, CodeRef};
use lanescope_core::timeline::{self, Input, Phase};

use crate::output;
use crate::results::Results;
use crate::source::Source;
use crate::threads::{self, lock};

pub struct Run<'a> {
    source: &'a Source,
    input: &'a Input,
    held: Vec<Mutex<Option<Code>>>,
    wants_code: bool,
    failed: Mutex<Vec<usize>>,
}

impl<'a> Run<'a> {
    pub fn new(source: &'a Source, input: &'a mut Input, wants_code: bool) -> Run<'a> {
        let held = input.take_codes().into_iter().map(Some).map(Mutex::new).collect();
        Run { source, input, held, wants_code, failed: Mutex::default() }
    }

    fn count(&self) -> usize {
        self.held.len().max(self.input.count())
    }

    /// `take` gets the results in the order of the functions.
    pub fn on_every_core(&self, take: impl FnMut(Results) + Send) {
        let batches = batches(0..self.count());
        let run = |at: usize| self.of(batches[at].clone(), &mut |_| {});
        if self.count() > MOST_HELD {
            return threads::in_order(batches.len(), |at, hand_in| hand_in(run(at)), take);
        }
        let size = |index: usize| match self.held.get(index).map(lock).as_deref() {
            Some(Some(code)) if let CodeRef::Machine(function) = code.as_ref() => function.insts.len(),
            _ => 0,
        };
        let sizes: Vec<usize> = batches.iter().map(|batch| batch.clone().map(size).sum()).collect();
        let results: Vec<_> = batches.iter().map(|_| OnceLock::new()).collect();
        threads::largest_first(&sizes, &|at| {
            results[at].get_or_init(|| run(at));
        });
        results.into_iter().filter_map(OnceLock::into_inner).for_each(take);
    }

    /// Runs on one thread, and tells how long each pass took over all functions.
    pub fn timed(&self) -> Results {
        let (mut times, mut since) = (Vec::<(&str, [Duration; 2])>::new(), Instant::now());
        let results = self.of(0..self.count(), &mut |phase| {
            let elapsed = std::mem::replace(&mut since, Instant::now()).elapsed();
            match phase {
                Phase::Starting(kind) if times.iter().all(|it| it.0 != kind.name) => {
                    times.push((kind.name, Default::default()))
                }
                Phase::Starting(_) => {}
                Phase::Started(kind) | Phase::Ended(kind) => {
                    let column = usize::from(matches!(phase, Phase::Ended(_)));
                    times.iter_mut().filter(|it| it.0 == kind.name).for_each(|it| it.1[column] += elapsed);
                }
            }
        });
        for (name, time) in times {
            let [start, steps] = time.map(|time| time.as_secs_f64() * 1e3);
            output::tell(&format!("time: {name}: {start:.3} ms to start, {steps:.3} ms for its steps"));
        }
        results
    }

    fn of(&self, functions: Range<usize>, watch: &mut dyn FnMut(Phase)) -> Results {
        let mut results = Results::default();
        for index in functions {
            let code = self.held.get(index).map_or_else(|| self.input.code(index), |held| lock(held).take());
            let Some(code) = code else { continue };
            match timeline::run_watched(code, &self.input.flags, &mut results.report, watch) {
                Ok(pass) => {
                    if self.wants_code {
                        results.add_code(pass.code());
                    }
                    if self.count() == 1 {
                        // The process is about to end, which frees memory much faster.
                        std::mem::forget(pass);
                    }
                }
                Err(_) => lock(&self.failed).push(index),
            }
        }
        results
    }

    /// A function that has failed is read and run again, to say where.
    pub fn failures(&self) -> Results {
        let (mut failed, mut results) = (std::mem::take(&mut *lock(&self.failed)), Results::default());
        if !failed.is_empty() {
            results.fail();
            failed.sort_unstable();
            let again = self.source.read(&self.input.flags).ok();
            for mut timeline in failed.into_iter().filter_map(|index| again.as_ref()?.timeline(index)) {
                timeline.finish();
                results.note_faults(self.source, &timeline);
            }
        }
        results
    }
}

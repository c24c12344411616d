//! Run B: its input, and how it lines up with run A.

use std::rc::Rc;
use std::sync::Arc;

use lanescope_core::compile::{Comparison, Compile, FunctionPair, pair_functions};
use lanescope_core::timeline::{Diff, Input, Leniency, Timeline};
use lanescope_protocol::{Parting, Setup, Side, Sides};

use crate::session::{Session, no_function, read};
use crate::{Answer, input_of, reading};

#[derive(Clone)]
pub struct Second {
    /// A's, unless B has its own.
    pub text: Arc<String>,
    pub has_own_text: bool,
    pub input: Rc<Input>,
    pub pairs: Vec<FunctionPair>,
}

impl Second {
    /// `None` if there is nothing to compare. `kept` was read from the same text with the same flags.
    pub fn open(
        setup: &Setup,
        text: &Arc<String>,
        first: &Input,
        kept: Option<Second>,
    ) -> Answer<Option<Second>> {
        let Some(flags) = setup.compare.as_ref().filter(|_| !first.names().is_empty()) else {
            return Ok(None);
        };
        let has_own_text = !setup.compare_text.is_empty();
        let (text, input) = match kept {
            Some(kept) => (kept.text, kept.input),
            None => {
                let text = if has_own_text { Arc::new(input_of(&setup.compare_text)?) } else { text.clone() };
                (text.clone(), Rc::new(read(&text, flags).map_err(|error| format!("In run B: {error}"))?))
            }
        };
        // What is wrong with a shared text is said once, of A.
        if let Some(error) = reading::problems(&input).into_iter().find(|problem| problem.is_error)
            && (has_own_text || !first.document.has_errors())
        {
            return Err(format!("In run B, line {}, column {}: {}", error.line, error.column, error.cause));
        }
        if let Some(refusal) = input.flags.refused.first().filter(|_| first.flags.refused.is_empty()) {
            return Err(format!("In run B: {refusal}"));
        }
        if input.names().is_empty() {
            return Err("The input of run B holds no function.".to_owned());
        }
        Ok(Some(Second { text, has_own_text, pairs: pair_functions([first, &input]), input }))
    }

    /// B's function for A's at `position`.
    pub fn partner(&self, position: usize) -> Option<usize> {
        self.pairs.get(position)?[1]
    }
}

impl Session {
    /// The side's input, and the position of the function in it.
    pub fn source(&self, side: Side) -> (Rc<Input>, usize) {
        let second = self.second.as_ref().filter(|_| side == Side::Second);
        let own = second.and_then(|second| Some((second.input.clone(), second.partner(self.function)?)));
        own.unwrap_or_else(|| (self.input.clone(), self.function))
    }

    fn compare(&self, timelines: [&Timeline; 2]) -> Option<Comparison> {
        let inputs = [&*self.input, &*self.second.as_ref()?.input];
        Some(Comparison::of([0, 1].map(|side| Compile { input: inputs[side], timeline: timelines[side] })))
    }

    /// `None` if there is no run B.
    pub fn sides(&mut self) -> Option<Sides> {
        self.comparison = match &self.timelines[..] {
            [a, b] if a.is_finished() && b.is_finished() => self.compare([a, b]),
            _ => None,
        };
        let second = self.second.as_ref()?;
        let labels = [self.input.labels(), second.input.labels()];
        let named = |pair: &FunctionPair| [0, 1].map(|side| pair[side].map(|at| labels[side][at].clone()));
        Some(Sides {
            have_own_inputs: second.has_own_text,
            functions: second.pairs.iter().map(named).collect(),
            comparison: self.comparison.clone(),
        })
    }

    pub fn compare_function(&self, position: usize) -> Answer<Option<Parting>> {
        let second = self.second.as_ref().ok_or_else(no_function)?;
        let run = |input: &Input, side: usize| {
            let mut timeline = input.timeline(second.pairs.get(position)?[side]?)?;
            timeline.finish();
            Some(timeline)
        };
        let both = run(&self.input, 0).zip(run(&second.input, 1));
        let Some(comparison) = both.and_then(|(a, b)| self.compare([&a, &b])) else { return Ok(None) };
        let changed = comparison.totals.iter().filter(|total| total.values[0] != total.values[1]);
        let changed = changed.map(ToString::to_string).collect::<Vec<_>>().join(", ");
        Ok(Some(Parting {
            differs: comparison.first.is_some(),
            words: format!("{} {changed}", comparison.headline()),
        }))
    }

    /// From A's code after the first of `steps` to B's after the second.
    pub fn between_sides(&mut self, steps: [usize; 2], limit: usize) -> Answer<Diff> {
        let leniency = self.comparison.as_ref().map_or(Leniency::DebugInfo, Comparison::leniency);
        let [a, b] = &mut self.timelines[..] else {
            return Err("There is no run B of this function.".to_owned());
        };
        a.seek(steps[0]);
        b.seek(steps[1]);
        Ok(Diff::of_runs(a.after(), b.after(), leniency, limit))
    }
}

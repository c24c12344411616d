//! A decision in words, rendered only when someone looks at it.

mod annotate;
mod coalescer;
pub(crate) mod colouring;
mod dead_lanes;
mod expand;
mod greedy;
mod ir_lines;
mod live_variables;
mod lower_control_flow;
mod machine_cp;
mod machine_lines;
mod phi_elimination;
mod prepare;
mod relax;
mod rename_subregs;
mod rewriter;
mod select;
mod structurize;
mod two_address;
mod words;

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::analysis::slots::Slot;
use crate::mir::{Block, Inst, Reg, VReg};
use crate::pass::{CodeRef, Decision, Failure, Pass};
use crate::tables::LaneMask;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    /// One sentence: what happened, and why. Code stands between backticks, here and in each line.
    pub headline: String,
    pub parts: Vec<Part>,
}

/// One stage of a decision. The page steps into these, and draws the marks of the open one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub title: String,
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub text: String,
    pub tone: Tone,
    pub mark: Mark,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tone {
    #[default]
    Plain,
    Good,
    Bad,
}

/// What a line points at, in the code before the step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub inst: Option<Inst>,
    pub block: Option<Block>,
    pub reg: Option<Reg>,
    /// In `reg`'s own lanes; `None` for the main range.
    pub lanes: Option<LaneMask>,
    pub slot: Option<Slot>,
    /// A word to draw there, such as a value's verdict.
    pub label: Option<String>,
}

impl Line {
    pub fn new(text: impl Into<String>) -> Line {
        Line { text: text.into(), ..Line::default() }
    }

    pub fn toned(self, tone: Tone) -> Line {
        Line { tone, ..self }
    }

    pub fn marked(self, mark: Mark) -> Line {
        Line { mark, ..self }
    }
}

/// `before` and `after` are the pass on either side of the step that made `decision`.
pub fn explain(decision: &Decision, before: &dyn Pass, after: &dyn Pass) -> Explanation {
    use CodeRef::{Ir, Machine};
    match (decision, before.code(), after.code()) {
        (Decision::Prepare(change), Ir(old), _) => prepare::explain(change, old),
        (Decision::Structurize(made), _, Ir(new)) => structurize::explain(made, new),
        (Decision::Annotate(choice), Ir(old), Ir(new)) => annotate::explain(choice, old, new),
        (Decision::Select(report), _, Machine(new)) => select::explain(report, new),
        (Decision::DeadLanes(decision), Machine(old), Machine(new)) => {
            machine_lines::explanation(dead_lanes::explain(decision, old, new))
        }
        (Decision::LiveVariables(decision), Machine(old), Machine(new)) => {
            machine_lines::explanation(live_variables::explain(decision, old, new))
        }
        (Decision::Renamed(decision), Machine(old), Machine(new)) if let Some(live) = after.intervals() => {
            machine_lines::explanation(rename_subregs::explain(decision, old, new, live))
        }
        (Decision::Phi(decision), Machine(old), Machine(new)) => {
            machine_lines::explanation(phi_elimination::explain(decision, old, new))
        }
        (Decision::ControlFlow(decision), Machine(old), Machine(new)) => {
            machine_lines::explanation(lower_control_flow::explain(decision, old, new))
        }
        (Decision::TwoAddress(decision), Machine(old), Machine(new)) => {
            machine_lines::explanation(two_address::explain(decision, old, new))
        }
        (Decision::Expanded(decision), Machine(old), Machine(new)) => {
            machine_lines::explanation(expand::explain(decision, old, new))
        }
        (Decision::Greedy(decision), ..) => greedy::explain(decision, before, after),
        (Decision::Rewriter(decision), Machine(old), Machine(new)) => {
            machine_lines::explanation(rewriter::explain(decision, before, old, new))
        }
        (Decision::Coalescer(decision), ..) => coalescer::explain(decision, before, after),
        (Decision::CopyPropagation(decision), Machine(old), Machine(new)) => {
            machine_lines::explanation(machine_cp::explain(decision, old, new))
        }
        (Decision::Colouring(decision), _, Machine(code))
            if let Some((old, new)) = before.colouring().zip(after.colouring()) =>
        {
            machine_lines::explanation(colouring::explain(decision, old, new, code))
        }
        (Decision::Relax(decision), ..) => relax::explain(decision, before, after),
        _ => Explanation::default(),
    }
}

/// Where a join failed. `None` for any other failure.
pub fn explain_failure(failure: &Failure, pass: &dyn Pass) -> Option<Part> {
    let state = words::State::of(pass).filter(|_| !failure.values.is_empty())?;
    let line = |&(reg, lanes, def): &(VReg, LaneMask, Slot)| {
        let own = Some(lanes).filter(|lanes| !lanes.covers(state.function.lanes_of(reg)));
        let place = own.zip(state.function.vregs[reg].class);
        let place =
            place.map_or(String::new(), |(lanes, class)| format!(" in lanes {}", state.lanes(class, lanes)));
        let text = format!("{} has a value from {}{place}.", state.reg(reg), words::value(def));
        let mark = Mark { lanes: own, label: Some("conflict".into()), ..state.mark(reg, def) };
        Line::new(text).toned(Tone::Bad).marked(mark)
    };
    Some(Part { title: "The values that meet".into(), lines: failure.values.iter().map(line).collect() })
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.headline)?;
        for part in &self.parts {
            writeln!(f, "  {}", part.title)?;
            part.lines.iter().try_for_each(|line| writeln!(f, "    {}", line.text))?;
        }
        Ok(())
    }
}

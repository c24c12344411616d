//! The pass to blame for a compile that ended in a crash, an error or a verifier's report.
//!
//! The pass that crashes is often only the first to trip over code that an earlier one broke. So each dump is
//! checked, and the first pass after which a check fails is named. If all pass, the compiler's own word holds.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::check::Finding;
use crate::explain::{Explanation, Line, Part, Tone};
use crate::mir::{Function, Property};
use crate::paste::{Crash, Snapshot};
use crate::target::{Family, UNKNOWN_PROCESSOR};
use crate::timeline::{Checking, Input, State, Timeline};

const VERIFIER: &str = "Verify generated machine code";
/// Words of the verifier's findings that rest on an opcode's description.
const ABOUT_OPERANDS: [&str; 4] = [" class `", "too few operands", "operand too many", "the opcode defines"];
/// A pass that crashes prints no title, and a stack dump has only its description.
const NAMES: [(&str, &str); 20] = [
    ("Finalize ISel and expand pseudo-instructions", "finalize-isel"),
    ("Machine Common Subexpression Elimination", "machine-cse"),
    ("Machine code sinking", "machine-sink"),
    ("Peephole Optimizations", "peephole-opt"),
    ("Live Variable Analysis", "livevars"),
    ("Eliminate PHI nodes for register allocation", "phi-node-elimination"),
    ("Two-Address instruction pass", "twoaddressinstruction"),
    ("Live Interval Analysis", "liveintervals"),
    ("Register Coalescer", "register-coalescer"),
    ("Simple Register Coalescing", "simple-register-coalescing"),
    ("Rename Disconnected Subregister Components", "rename-independent-subregs"),
    ("Machine Instruction Scheduler", "machine-scheduler"),
    ("Greedy Register Allocator", "greedy"),
    ("Virtual Register Rewriter", "virtregrewriter"),
    ("Machine Copy Propagation Pass", "machine-cp"),
    ("Prologue/Epilogue Insertion & Frame Finalization", "prologepilog"),
    ("Control Flow Optimizer", "branch-folder"),
    ("Post-RA pseudo instruction expansion pass", "postrapseudos"),
    ("Branch Probability Basic Block Placement", "block-placement"),
    ("Branch relaxation pass", "branch-relaxation"),
];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Guilty {
    pub function: Option<String>,
    /// `llc`'s name for it, or else its description. `None` if the log has neither.
    pub pass: Option<String>,
    pub evidence: Evidence,
    /// What the check or the compiler said.
    pub message: Option<String>,
    /// The step that is the pass's dump. One that crashed has none.
    pub step: Option<usize>,
    /// The pass that crashed, if it is a later one.
    pub crashed_in: Option<String>,
    /// The log skips passes, of which one may have done it.
    pub may_be_earlier: bool,
    /// `None` unless the log has the machine code before the pass.
    pub start: Option<Start>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Evidence {
    /// One of ours fails on its dump.
    Check,
    /// LLVM's rejects its result.
    Verifier,
    Crash,
    /// The compiler reported one, and went on.
    Error,
}

/// Where a test of the guilty pass begins.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Start {
    /// The code is that after this step.
    pub step: usize,
    /// The guilty pass; or for the rewriter the allocator, whose choices no code shows.
    pub pass: String,
    /// How often it has run on the function before.
    pub instance: usize,
}

/// A dump of the log, the first included.
#[derive(Clone, Copy)]
struct Dump<'a> {
    title: &'a str,
    step: usize,
    /// `None` for the first.
    stage: Option<usize>,
    state: &'a State,
}

impl Dump<'_> {
    fn pass(&self) -> &str {
        Snapshot::pass_of(self.title)
    }

    fn is_before(&self) -> bool {
        self.title.starts_with("Before ")
    }
}

impl Guilty {
    /// From the compiler's last words alone.
    pub fn of_crash(crash: &Crash) -> Guilty {
        let is_verifier = crash.running.as_deref().is_none_or(|pass| pass == VERIFIER);
        let (evidence, pass) = match &crash.verified {
            Some(verified) if is_verifier => (Evidence::Verifier, Some(name_of(verified))),
            _ if crash.next_dump.is_some() => (Evidence::Error, None),
            _ => (Evidence::Crash, crash.name.clone().or(crash.running.as_deref().map(name_of))),
        };
        let (function, message) = (crash.function.clone(), crash.cause.clone());
        Guilty {
            function,
            pass,
            evidence,
            message,
            step: None,
            crashed_in: None,
            may_be_earlier: false,
            start: None,
        }
    }

    /// `timeline` is the finished log of the function that `crash` names.
    pub(crate) fn of(timeline: &Timeline, crash: &Crash) -> Guilty {
        let first = Dump {
            title: timeline.first_title().unwrap_or(""),
            step: 0,
            stage: None,
            state: timeline.input(),
        };
        let later = timeline.dumps().filter_map(|(at, stage)| {
            Some(Dump {
                title: &stage.name,
                step: stage.steps.start,
                stage: Some(at),
                state: stage.output()?,
            })
        });
        let dumps: Vec<Dump<'_>> = std::iter::once(first).chain(later).collect();
        // What LLVM's verifier has accepted is not the cause.
        let accepted = dumps
            .iter()
            .rposition(|it| !it.is_before() && it.title.contains(VERIFIER))
            .map_or(0, |at| at + 1);
        let mut guilty = Guilty::of_crash(crash);
        let mut at = match (&crash.verified, guilty.evidence) {
            (Some(pass), Evidence::Verifier) => {
                (accepted..dumps.len()).rfind(|&at| !dumps[at].is_before() && dumps[at].title.contains(pass))
            }
            _ => crash.next_dump.filter(|&at| at < dumps.len()),
        };
        let end = crash.next_dump.unwrap_or(usize::MAX).min(dumps.len());
        if let Some((failing, finding)) = first_to_fail(timeline, &dumps[..end], accepted)
            && at.is_none_or(|at| failing < at)
        {
            guilty.crashed_in = guilty.pass.take().filter(|_| guilty.evidence == Evidence::Crash);
            (guilty.evidence, guilty.message) = (Evidence::Check, Some(finding.message));
            guilty.may_be_earlier = !timeline.shows_every_pass() || failing == 0;
            at = Some(failing);
        }
        if let Some(at) = at {
            // With `-print-before-all`, a dump shows the work of the pass in the title before it.
            let titled = if dumps[at].is_before() { at.checked_sub(1) } else { Some(at) };
            (guilty.pass, guilty.step) = (titled.map(|at| dumps[at].pass().to_owned()), Some(dumps[at].step));
        }
        let earlier = &dumps[..at.unwrap_or(dumps.len())];
        let has_state = timeline.shows_every_pass() || earlier.last().is_some_and(Dump::is_before);
        guilty.start = guilty.pass.as_deref().filter(|_| has_state).and_then(|pass| Start::of(pass, earlier));
        guilty
    }

    /// What step 0 says. `is_own` if that is of the function in which the compile failed.
    pub(crate) fn explain(&self, is_own: bool) -> Explanation {
        let mut lines = Vec::from_iter(
            self.message
                .iter()
                .map(|text| Line::new(format!("`{}`", text.replace('`', "'"))).toned(Tone::Bad)),
        );
        if let Some(start) = &self.start {
            lines.push(Line::new(format!(
                "On this step, the exported test is the code before `{}`. With your own `llc` as the test, \
                 `lanescope reduce LOG --test 'llc {} %s'` shrinks it.",
                start.pass,
                start.flags()
            )));
        } else if !is_own && self.function.is_some() {
            lines.push(Line::new(
                "If the log has that function's passes, its step 0 checks them for an earlier cause.",
            ));
        }
        let parts = (!lines.is_empty()).then(|| Part { title: "The guilty pass".into(), lines });
        Explanation { headline: self.to_string(), parts: parts.into_iter().collect() }
    }
}

/// A name goes into commands, so it is no more than one plain word.
fn is_name(pass: &str) -> bool {
    pass.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
}

fn names_processor(code: &Function) -> bool {
    !["", UNKNOWN_PROCESSOR].contains(&code.target.spec.cpu.as_str())
}

fn name_of(description: &str) -> String {
    NAMES.iter().find(|(known, _)| *known == description).map_or(description, |(_, name)| name).to_owned()
}

/// The position of the first dump from `from` on that fails a check.
fn first_to_fail(timeline: &Timeline, dumps: &[Dump<'_>], from: usize) -> Option<(usize, Finding)> {
    let findings = |at: usize| match dumps[at].stage {
        Some(stage) => timeline.check_dump(stage, Checking::All),
        None => timeline.check_input(Checking::All),
    };
    // What we cannot read says nothing about the pass. Nor do our tables, of another version or processor.
    let knows_tables = |code: &Function| {
        !timeline.is_of_other_version() && (code.target.family != Family::Amdgcn || names_processor(code))
    };
    let is_known = dumps.iter().find_map(|dump| dump.state.machine()).is_some_and(knows_tables);
    let is_fault = |finding: &Finding| {
        let is_about_flow =
            || finding.check == "verifier" && !ABOUT_OPERANDS.iter().any(|it| finding.message.contains(it));
        finding.is_error() && finding.check != "reader" && (is_known || is_about_flow())
    };
    let (at, fault) =
        (from..dumps.len()).find_map(|at| Some((at, findings(at).into_iter().find(is_fault)?)))?;
    // Until selection is finalised a fault is only noted, but it is that of the pass that made it.
    let has_fault = |&earlier: &usize| findings(earlier).iter().any(|noted| noted.message == fault.message);
    Some(((from..at).find(has_fault).unwrap_or(at), fault))
}

impl Start {
    /// `earlier` are the dumps before `pass` ran.
    fn of(pass: &str, earlier: &[Dump<'_>]) -> Option<Start> {
        if pass == "virtregrewriter" {
            let allocation = earlier.iter().rposition(|dump| dump.pass() == "greedy")?;
            return Start::of(
                "greedy",
                &earlier[..allocation + usize::from(earlier[allocation].is_before())],
            );
        }
        let (last, rest) =
            earlier.split_last().filter(|(last, _)| last.state.machine().is_some() && is_name(pass))?;
        let count = |dumps: &[Dump<'_>], is_before| {
            dumps.iter().filter(|it| it.pass() == pass && it.is_before() == is_before).count()
        };
        Some(Start {
            step: last.step,
            pass: pass.to_owned(),
            instance: count(earlier, false).max(count(rest, true)),
        })
    }

    /// The value for `-stop-before` and `-start-before`.
    pub fn boundary(&self) -> String {
        if self.instance == 0 { self.pass.clone() } else { format!("{},{}", self.pass, self.instance) }
    }

    /// With which `llc` goes on from there. Only a pipeline tells a round of allocation its registers.
    pub fn flags(&self) -> String {
        match self.pass.as_str() {
            "greedy" => format!("-start-before={} -verify-machineinstrs", self.boundary()),
            pass => format!("-run-pass={pass} -verify-machineinstrs"),
        }
    }

    /// The code there, under the name that it had in the compile.
    pub fn code(&self, timeline: &Timeline) -> Option<Function> {
        let state = timeline
            .stage_of(self.step)
            .map_or(Some(timeline.input()), |at| timeline.stages()[at].output())?;
        let mut function = state.machine()?.clone();
        if let Some(name) = timeline.guilty().and_then(|guilty| guilty.function.clone()) {
            function.header_mut().name = name;
        }
        // An older `llc` works these out for itself, and refuses the keys.
        for property in Property::ALL.iter().filter(|_| timeline.is_of_other_version()) {
            function.header_mut().fields.remove(property.key());
        }
        Some(function)
    }
}

impl Input {
    /// The position in `names` of the log of the function in which the compile failed.
    pub fn failed_function(&self) -> Option<usize> {
        let (name, document) = (self.document.crash.as_ref()?.function.as_deref()?, &self.document);
        let is_named = |found: &str| found == name || found.strip_suffix(".log") == Some(name);
        let mut functions = document.module.functions.iter().enumerate();
        functions
            .rfind(|(at, it)| is_named(&it.header.name) && !document.snapshots_of(*at).is_empty())
            .map(|it| it.0)
    }

    /// `None` unless the text is the log of a compile that failed. With it comes that function's timeline.
    pub fn guilty(&self) -> Option<(Guilty, Option<Timeline>)> {
        let crash = self.document.crash.as_ref()?;
        let mut timeline = self.failed_function().and_then(|index| self.timeline(index));
        timeline.iter_mut().for_each(Timeline::finish);
        let found = timeline.as_ref().and_then(|timeline| timeline.guilty().cloned());
        Some((found.unwrap_or_else(|| Guilty::of_crash(crash)), timeline))
    }
}

/// One or two sentences, without `message`.
impl fmt::Display for Guilty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pass = self
            .pass
            .as_ref()
            .map_or("a pass that the log does not name".to_owned(), |pass| format!("`{pass}`"));
        let on = self.function.as_ref().map(|name| format!(" on `{name}`")).unwrap_or_default();
        match self.evidence {
            Evidence::Check => write!(f, "A check first fails after {pass}{on}")?,
            Evidence::Verifier => write!(f, "LLVM's verifier first fails after {pass}{on}")?,
            Evidence::Crash => write!(f, "The compile crashed in {pass}{on}")?,
            Evidence::Error => write!(f, "The compiler reported an error before the dump of {pass}{on}")?,
        }
        self.step.iter().try_for_each(|step| write!(f, ", at step {step}"))?;
        f.write_str(if self.may_be_earlier {
            ", or after an earlier pass that the log skips."
        } else {
            "."
        })?;
        self.crashed_in.iter().try_for_each(|later| write!(f, " The compile crashed later, in `{later}`."))
    }
}

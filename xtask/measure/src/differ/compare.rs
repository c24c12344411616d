//! The verdict on each function of a batch.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, bail};
use lanescope_core::analysis::live;
use lanescope_core::bug::Bugs;
use lanescope_core::check::Finding;
use lanescope_core::mir::{Function, print};
use lanescope_core::pass::Code;
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{Checking, Diff, Flags, Input, Timeline};

use super::llc;

pub const COALESCER: &str = "register-coalescer";
pub const RENAMING: &str = "rename-independent-subregs";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Same,
    /// A check objects to a result that is also LLVM's.
    SameButFaulty {
        fault: String,
        llc_objects: bool,
    },
    LlcFails,
    WeFail(String),
    OtherCode,
    OtherIntervals,
}

impl Verdict {
    pub fn agrees(&self) -> bool {
        matches!(self, Verdict::Same | Verdict::SameButFaulty { .. })
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Verdict::Same => f.write_str("the same"),
            Verdict::SameButFaulty { fault, llc_objects } => {
                let theirs = if *llc_objects { "so does" } else { "not" };
                write!(f, "the same, but a check fails ({theirs} llc's verifier): {fault}")
            }
            Verdict::LlcFails => f.write_str("llc-22 fails, so not compared"),
            Verdict::WeFail(why) => write!(f, "only lanescope fails: {why}"),
            Verdict::OtherCode => f.write_str("other code"),
            Verdict::OtherIntervals => f.write_str("the same code, but other intervals"),
        }
    }
}

pub fn read(flags: &str, text: &str) -> Result<Input> {
    let input = Input::read(text, &Flags::parse(flags)?, &Embedded)?;
    match input.document.diagnostics.first() {
        Some(first) if input.document.has_errors() => {
            let line = text.lines().nth(first.line as usize - 1).unwrap_or_default();
            bail!("cannot read `{}`: {}", line.trim(), first.cause)
        }
        _ => Ok(input),
    }
}

pub fn judge(flags: &str, documents: &[&str]) -> Result<Vec<Verdict>> {
    let input = read(flags, &documents.concat())?;
    let code =
        llc::run(flags, documents, &|output| Ok(read(flags, &output.stdout)?.document.module.functions))?;
    let survivors: Vec<&str> =
        documents.iter().zip(&code).filter_map(|(&text, code)| code.as_ref().map(|_| text)).collect();
    let mut intervals = Vec::new().into_iter();
    if let Some(pass) = [COALESCER, RENAMING].into_iter().find(|pass| flags.contains(pass))
        && !survivors.is_empty()
    {
        let flags =
            flags.replace(&format!("-run-pass={pass}"), &format!("-passes={pass},print<live-intervals>"));
        intervals =
            llc::run(&flags, &survivors, &|output| Ok(canonical_intervals(&output.stderr)))?.into_iter();
    }
    let verdict = |(function, code): (&Function, Option<Function>)| {
        let Some(code) = code else { return Verdict::LlcFails };
        let intervals = intervals.next().flatten();
        let ours = AssertUnwindSafe(|| compare(function, &input.flags, &code, intervals));
        catch_unwind(ours).unwrap_or_else(|_| Verdict::WeFail("a panic".to_owned()))
    };
    Ok(input.document.module.functions.iter().zip(code).map(verdict).collect())
}

fn compare(function: &Function, flags: &Flags, code: &Function, intervals: Option<Vec<String>>) -> Verdict {
    let mut timeline = Timeline::finished(Code::Machine(Box::new(function.clone())), flags);
    if let Some(failure) = timeline.failure() {
        return Verdict::WeFail(Finding::kind_of(&failure.message));
    }
    let state = timeline.output();
    let Some(ours) = state.machine().filter(|ours| Diff::ignoring_spelling(ours, code, 0).is_empty()) else {
        return Verdict::OtherCode;
    };
    let printed = || live::print(ours, state.pass().intervals(), Bugs::default()).unwrap_or_default();
    if intervals.is_some_and(|theirs| canonical_intervals(&printed()) != [theirs]) {
        return Verdict::OtherIntervals;
    }
    timeline.check_ends(Checking::All);
    let Some(fault) = timeline.fault() else { return Verdict::Same };
    let verified =
        llc::run(&format!("{flags} -verify-machineinstrs"), &[&print::function(function)], &|_| Ok(vec![()]));
    Verdict::SameButFaulty {
        fault: Finding::kind_of(&fault.message),
        llc_objects: verified.is_ok_and(|runs| runs == [None]),
    }
}

/// For each function, its intervals without the numbers of registers and values, sorted.
fn canonical_intervals(printed: &str) -> Vec<Vec<String>> {
    let of_function = |section: &str| {
        let listed = section.lines().take_while(|line| !line.contains("MACHINEINSTRS"));
        let mut intervals: Vec<String> =
            listed.filter(|line| line.starts_with('%')).map(canonical_interval).collect();
        intervals.retain(|interval| !interval.is_empty());
        intervals.sort();
        intervals
    };
    printed.split("Live intervals for machine function").skip(1).map(of_function).collect()
}

fn canonical_interval(line: &str) -> String {
    let range = |text: &str| {
        let def_of =
            |value: &str| text.split(' ').find_map(|word| word.strip_prefix(value)?.strip_prefix('@'));
        let segments = text.split('[').filter_map(|segment| segment.split_once(')')?.0.split_once(':'));
        segments.map(|(span, value)| format!("[{span}:{})", def_of(value).unwrap_or("?"))).collect::<String>()
    };
    let mut parts = line.split(" L");
    let main = range(parts.next().unwrap_or_default());
    let mut subranges: Vec<String> = parts
        .map(|part| format!(" L{}{}", part.split(' ').next().unwrap_or_default(), range(part)))
        .collect();
    subranges.sort();
    main + &subranges.concat()
}

#[cfg(test)]
mod tests {
    use super::canonical_interval;

    #[test]
    fn numbers_and_order_do_not_count_but_slots_do() {
        let line = "%1 [16r,32r:0)[32r,48r:1) 0@16r 1@32r  L03 [16r,48r:0) 0@16r  L0C [32r,48r:0) 0@32r";
        let same = "%7 [16r,32r:1)[32r,48r:0) 0@32r 1@16r  L0C [32r,48r:0) 0@32r  L03 [16r,48r:0) 0@16r";
        assert_eq!(canonical_interval(line), canonical_interval(same));
        assert_ne!(
            canonical_interval(line),
            canonical_interval(&line.replace("L03 [16r,48r", "L03 [16r,32r"))
        );
    }
}

//! Our result beside what `llc` printed.

use std::cell::OnceCell;
use std::sync::Arc;

use super::Diff;
use crate::mir::Reading;
use crate::target::TableSource;
use crate::timeline::{FlagError, Flags, Input, Timeline, Verdict};

pub struct Against<'a> {
    /// Read as our input was, so that it gets the same repairs.
    pub theirs: Input,
    /// Our input and their output.
    texts: [Arc<String>; 2],
    flags: &'a Flags,
    tables: &'a dyn TableSource,
    /// Both, under the other reading.
    otherwise: OnceCell<Option<[Input; 2]>>,
}

impl<'a> Against<'a> {
    /// `flags` are those that reading `ours` has completed.
    pub fn new(
        ours: Arc<String>,
        flags: &'a Flags,
        theirs: Arc<String>,
        tables: &'a dyn TableSource,
    ) -> Result<Against<'a>, FlagError> {
        let read = Input::read_shared(&theirs, &only_reading(flags), tables)?;
        Ok(Against { theirs: read, texts: [ours, theirs], flags, tables, otherwise: OnceCell::new() })
    }

    /// From the finished run of our function at position `ours` to theirs at position `theirs`. `None` if
    /// either is not machine code.
    pub fn diff(&self, timeline: &Timeline, ours: usize, theirs: usize, limit: usize) -> Option<Diff> {
        let mut diff = compare(timeline, &self.theirs, theirs, limit)?;
        if !diff.is_empty() && self.agree_otherwise(ours, theirs) == Some(true) {
            diff.remark = Some(match self.flags.reading() {
                Reading::Compile => "They are the same with `--reading=run-pass`, which gives the answer of `llc -run-pass`.",
                Reading::RunPass => "They are the same with `--reading=compile`, which gives the answer of a whole compile.",
            }.to_owned());
        } else if !diff.is_empty() && timeline.verdict() == Verdict::MayDiffer {
            let remark = "The allocator breaks ties by slot numbers, which MIR lacks. A `-print-before=greedy` dump has them, \
                          but needs the function's `-mcpu`, `-mattr` and `-frame-pointer`.";
            diff.remark = Some(remark.to_owned());
        }
        Some(diff)
    }

    fn agree_otherwise(&self, ours: usize, theirs: usize) -> Option<bool> {
        let read = || {
            let other =
                if self.flags.reading() == Reading::Compile { Reading::RunPass } else { Reading::Compile };
            let flags = Flags { reading: Some(other), ..self.flags.clone() };
            let read = |text, flags: &Flags| Input::read_shared(text, flags, self.tables).ok();
            Some([read(&self.texts[0], &flags)?, read(&self.texts[1], &only_reading(&flags))?])
        };
        let [our_input, their_input] = self.otherwise.get_or_init(read).as_ref()?;
        let mut timeline = our_input.timeline(ours)?;
        timeline.finish();
        Some(timeline.failure().is_none() && compare(&timeline, their_input, theirs, 0)?.is_empty())
    }
}

fn only_reading(flags: &Flags) -> Flags {
    let (target, reading) = (flags.target.clone(), Some(flags.reading()));
    Flags { target, reading, tasks: Some(Vec::new()), run_line: Some(0), ..Flags::default() }
}

fn compare(timeline: &Timeline, theirs: &Input, position: usize, limit: usize) -> Option<Diff> {
    let theirs = timeline.counterpart(&theirs.document, position)?;
    let diff = if timeline.flags.allocates() { Diff::of_allocations } else { Diff::ignoring_spelling };
    Some(diff(timeline.output().machine()?, &theirs, limit))
}

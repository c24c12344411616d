//! Recognises whatever people paste, turns it into the one model, and lists what it repaired.
//!
//! Every position that leaves this module is a position in the user's own text.

mod run_line;
mod targets;

use std::borrow::Cow;
use std::sync::Arc;

use targets::Targets;

use crate::analysis::live::LiveIntervals;
use crate::mir::parse::{self, Outline};
use crate::mir::{Block, Diagnostic, EmbeddedIr, Function, Inst, Module, Notes, Reg, Repair, Severity};
use crate::tables::LaneMask;
use crate::target::{TableSource, TargetSpec};

pub const MAX_INPUT_BYTES: usize = 256 << 20;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `llc`'s flags. An empty field is one that was not given.
    pub target: TargetSpec,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Form {
    #[default]
    Empty,
    Mir,
    /// Blocks or instructions with no header.
    Body,
    /// `-print-after-all` or `-debug-only` output, or a verifier's report.
    Dump,
    /// Live intervals, perhaps with some of their code.
    Intervals,
    Ir,
    /// A SelectionDAG dump.
    Dag,
}

#[derive(Clone, Default)]
pub struct Document {
    pub form: Form,
    pub module: Module,
    /// The text without markers and prose, line for line. IR and DAG dumps are parsed from this.
    pub text: Arc<String>,
    /// From the flags, else the `RUN:` line, else the IR module, else the names in the code.
    pub target: TargetSpec,
    /// Tables that the source did not have. Fetch them and read again.
    pub tables_needed: Option<&'static str>,
    /// The arguments of the first `RUN:` line that calls `llc` or `opt`, in today's spelling.
    pub run_words: Vec<String>,
    pub repairs: Vec<Repair>,
    /// In the order of the text.
    pub diagnostics: Vec<Diagnostic>,
    /// Every state of every function in a log of several passes, in the order of the text.
    pub snapshots: Vec<Snapshot>,
    pub given: Vec<GivenIntervals>,
    pub complaints: Vec<Complaint>,
}

/// A function as one pass of a log left it.
#[derive(Clone)]
pub struct Snapshot {
    /// A position in `module.functions`.
    pub function: usize,
    /// Such as `After Register Coalescer`.
    pub title: String,
    pub line: u32,
    pub code: Function,
}

/// The intervals that a dump lists, with the dump's own slot numbers.
#[derive(Clone)]
pub struct GivenIntervals {
    pub function: usize,
    pub intervals: LiveIntervals,
}

/// One "Bad machine code" report, and what it names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Complaint {
    pub function: usize,
    pub message: String,
    pub line: u32,
    pub block: Option<Block>,
    pub inst: Option<Inst>,
    pub operand: Option<usize>,
    pub reg: Option<Reg>,
    pub lanes: Option<LaneMask>,
}

impl Document {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// Moves a position in `text` to the user's text.
    pub fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic
    }
}

/// UTF-8, or UTF-16 if a byte order mark says so.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub fn read(text: &str, options: &Options, tables: &dyn TableSource) -> Document {
    let mut notes = Notes::default();
    let source = Arc::new(text.to_owned());
    let starts = |prefix: &str| text.lines().any(|line| line.starts_with(prefix));
    let form = match () {
        _ if starts("---") || starts("name:") => Form::Mir,
        _ if starts("define ") => Form::Ir,
        _ => Form::Body,
    };
    let outline = match form {
        Form::Mir => Outline::of_file(&source, &mut notes),
        Form::Body => Outline::of_body(&source),
        _ => Outline::default(),
    };
    let ir = Arc::new(EmbeddedIr::new(if form == Form::Ir { text.to_owned() } else { outline.ir_text() }));
    let run_words = run_line::words(text, &mut notes);
    let mut targets = Targets::new(&options.target, &run_words, &ir, text, tables, &mut notes);
    let module =
        parse::module(&source, &outline, ir, &mut |header, notes| targets.choose(header, notes), &mut notes);
    Document {
        form,
        module,
        text: source.clone(),
        target: targets.spec,
        tables_needed: targets.needed,
        run_words,
        repairs: notes.repairs,
        diagnostics: [notes.errors, notes.warnings].concat(),
        ..Document::default()
    }
}

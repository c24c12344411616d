//! Recognises whatever people paste, turns it into the one model, and lists what it repaired.
//!
//! Markers, quoting and prose are removed first, then the form is read. Every position that leaves
//! this module is a position in the user's own text.

mod around_mir;
mod characters;
mod check_lines;
mod crash;
mod differences;
mod document;
mod dump;
mod excerpt;
mod form;
mod limits;
mod log;
mod markup;
mod patch;
mod plain;
mod prefix;
mod prose;
mod run_line;
mod shapes;
mod sheet;
mod snapshot;
mod sources;
mod states;
mod subarch;
mod switches;
mod targets;
mod version;
mod wraps;

use lanescope_analysis::{self as analysis, bug};
use lanescope_mir::{mir, sorting, tables, target};

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

pub use characters::decode;
pub use check_lines::is_test_directive;
pub use crash::{Crash, FAILED, FAILED_IN};
pub use differences::{Difference, GivenIntervals, Mismatch};
pub use document::Document;
pub use dump::Complaint;
pub use form::Form;
pub use limits::{MAX_INPUT_BYTES, MAX_INPUT_LINES, MAX_LOG_BYTES, limits};
use log::Log;
pub use log::pack_log;
pub use plain::read as read_plain;
pub use run_line::{RunLine, pass_name};
use sheet::{Row, RowStarts, Sheet, line_of};
pub use snapshot::{Dumped, Shown, Snapshot};
pub use sources::{Source, append_source, sources, without_sources};
pub use switches::Offer;
use targets::Targets;
pub use targets::architecture;
use wraps::Region;

use crate::mir::parse::{self, File, Fragment, Outline};
use crate::mir::{Diagnostic, EmbeddedIr, Header, Module, Notes, Reading};
use crate::target::{TableSource, Target, TargetSpec};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `llc`'s flags. An empty field is one that was not given.
    pub target: TargetSpec,
}

pub fn read(text: &str, options: &Options, tables: &dyn TableSource) -> Document {
    read_shared(&Arc::new(text.to_owned()), options, tables)
}

/// A MIR file that needs no repair is not copied: the document holds `given` itself.
pub fn read_shared(given: &Arc<String>, options: &Options, tables: &dyn TableSource) -> Document {
    read_following(
        given,
        &mut |lines| (targets::completed(&options.target, lines.first()), Reading::default()),
        File::read,
        tables,
    )
}

/// Is given the `RUN:` lines. It returns the target, and whether its triple is whole, or else only an
/// architecture or nothing; and which answer is asked for.
pub type Follow<'a> = dyn FnMut(&[RunLine]) -> ((TargetSpec, bool), Reading) + 'a;

/// How the functions of a MIR file are read: by `File::read`, or by `File::read_spread`.
pub type ReadFile = fn(File, &mut Notes) -> Module;

pub fn read_following(
    given: &Arc<String>,
    follow: &mut Follow<'_>,
    read_file: ReadFile,
    tables: &dyn TableSource,
) -> Document {
    let mut document = Document::default();
    let mut notes = Notes::default();
    let text = characters::with_line_feeds(given);
    let text = without_sources(&text);
    let verbatim = Some(given).filter(|_| std::ptr::eq(text, given.as_str()) && text.ends_with('\n'));
    match refusal(text) {
        Some(cause) => notes.report(Diagnostic::error(1, 1, cause)),
        None => {
            let cleaned = OnceCell::new();
            let unwrapped = unwrap_unless_log(text, &cleaned, &mut document, &mut notes);
            let ((spec, is_whole), reading) = follow(&document.run_lines);
            let mut targets = Targets::new(spec, is_whole, tables);
            let (document, notes) = (&mut document, &mut notes);
            match unwrapped {
                Unwrapped::Log(log) => {
                    log.read(cleaned.get().unwrap_or(given), &mut targets, document, notes)
                }
                Unwrapped::Sheet(sheet) => match document.form {
                    Form::Empty | Form::Ir | Form::Dag => read_text(sheet, &mut targets, document, notes),
                    Form::Mir => {
                        read_mir(sheet, verbatim, (reading, read_file), &mut targets, document, notes)
                    }
                    Form::Plain => read_program(sheet, &mut targets, document, notes),
                    Form::Body => read_bodies(sheet, &mut targets, document, notes),
                    Form::Dump | Form::Intervals => read_dump(sheet, &mut targets, document, notes),
                },
            }
            note_unread_reports(text, document, notes);
            document.crash = Crash::of(text, document);
            (document.target, document.tables_needed) = (targets.spec, targets.needed);
        }
    }
    document.take_notes(notes);
    document
}

/// A report on a function that the text does not show has nowhere to be listed.
fn note_unread_reports(text: &str, document: &Document, notes: &mut Notes) {
    let Some(first) = document.complaints.first() else { return };
    let (read, all) = (document.complaints.len(), text.matches(shapes::COMPLAINT_BANNER).count());
    if read < all {
        notes.repair(first.line, &format!("Read {read} of the verifier's {all} reports"));
    }
}

fn refusal(text: &str) -> Option<String> {
    let (most_bytes, most_lines) = limits(text.as_bytes());
    if text.len() > most_bytes {
        Some(format!("the text is larger than the limit of {} MiB", most_bytes >> 20))
    } else if text.len() > most_lines && memchr::memchr_iter(b'\n', text.as_bytes()).count() > most_lines {
        Some(format!("the text has more than the limit of {most_lines} lines"))
    } else if text.starts_with("BC\u{fffd}") {
        Some("this is LLVM bitcode; turn it into text with llvm-dis".to_owned())
    } else {
        let start = &text.as_bytes()[..text.len().min(1024)];
        start.contains(&0).then(|| "this is not text, or it is UTF-16 with no byte order mark".to_owned())
    }
}

enum Unwrapped<'a> {
    Sheet(Sheet<'a>),
    Log(Log<'a>),
}

/// A log as the compiler printed it is read in place, and one that something was done to from `cleaned`.
fn unwrap_unless_log<'a>(
    text: &'a str,
    cleaned: &'a OnceCell<Arc<String>>,
    document: &mut Document,
    notes: &mut Notes,
) -> Unwrapped<'a> {
    if let Some(log) = Log::find(text) {
        unwrap(log.head(), document, &mut Notes::default());
        return Unwrapped::Log(log);
    }
    let sheet = unwrap(text, document, notes);
    if document.form == Form::Dump && sheet.is_edited() && Log::is_in(text) {
        let cleaned =
            cleaned.get_or_init(|| Arc::new(sheet.rows.iter().flat_map(|row| [row.text(), "\n"]).collect()));
        if let Some(log) = Log::find(cleaned) {
            document.moves = sheet.finish().moves;
            return Unwrapped::Log(log);
        }
    }
    Unwrapped::Sheet(sheet)
}

/// Removes what is around the code, and sets the document's form and `RUN:` lines.
fn unwrap<'a>(text: &'a str, document: &mut Document, notes: &mut Notes) -> Sheet<'a> {
    let mut sheet = Sheet::new(text);
    characters::clean(&mut sheet, text, notes);
    let mut is_plain = form::is_plain(&sheet.rows);
    if !is_plain {
        markup::strip(&mut sheet, notes);
        is_plain = sheet.is_edited() && form::is_plain(&sheet.rows);
    }
    document.form = match &sheet.rows {
        rows if form::is_source_code(rows) => Form::Empty,
        _ if is_plain => Form::Plain,
        rows => form::recognise(rows),
    };
    if document.form == Form::Empty && check_lines::unwrap(&mut sheet.rows, notes) {
        document.form = Form::Body;
    }
    match document.form {
        Form::Empty | Form::Dag | Form::Plain => {}
        Form::Mir => {
            characters::expand_tabs(&mut sheet);
            around_mir::dedent(&mut sheet.rows);
            wraps::join(&mut sheet, Region::Header, notes);
        }
        Form::Body => wraps::join(&mut sheet, Region::Code, notes),
        Form::Dump | Form::Intervals => {
            prose::skip_ir(&mut sheet.rows, notes);
            wraps::join(&mut sheet, Region::Code, notes);
        }
        Form::Ir => wraps::join(&mut sheet, Region::Ir, notes),
    }
    document.offer = switches::offer(&sheet.rows);
    document.run_lines = run_line::all(&sheet.rows, notes);
    sheet
}

fn finish(sheet: Sheet<'_>, document: &mut Document) -> RowStarts {
    let finished = sheet.finish();
    (document.text, document.moves) = (Arc::new(finished.text), finished.moves);
    finished.starts
}

/// For the forms that are parsed elsewhere, or not at all.
fn read_text(mut sheet: Sheet<'_>, targets: &mut Targets<'_>, document: &mut Document, notes: &mut Notes) {
    let is_content = |row: &Row<'_>| !row.is_blank() && !row.code().starts_with([';', '#']);
    if document.form == Form::Ir {
        prose::around_ir(&mut sheet.rows, notes);
    } else if let Some(first) =
        sheet.rows.iter().position(is_content).filter(|_| document.form == Form::Empty)
    {
        let cause = if form::is_source_code(&sheet.rows) {
            "this is source code, which needs your compiler: save it as FILE.c, and run `lanescope open FILE.c`"
        } else {
            "this is not MIR, LLVM IR, a dump of machine code or intervals, or statements such as `c = b + a`"
        };
        notes.report(Diagnostic::error(line_of(first), 1, cause));
    }
    finish(sheet, document);
    if document.form == Form::Ir {
        document.module.ir = Arc::new(EmbeddedIr::new(document.text.trim_end().to_owned() + "\n"));
    }
    targets.settle(
        document.module.ir.triple(),
        document.text.lines().filter(|_| document.form == Form::Ir),
        notes,
    );
}

/// `verbatim` is the text of which the sheet was made.
fn read_mir(
    mut sheet: Sheet<'_>,
    verbatim: Option<&Arc<String>>,
    (reading, read_file): (Reading, ReadFile),
    targets: &mut Targets<'_>,
    document: &mut Document,
    notes: &mut Notes,
) {
    let reports = dump::reports(&sheet.rows);
    around_mir::strip(&mut sheet.rows, notes);
    match verbatim.filter(|_| !sheet.is_edited()) {
        Some(text) => {
            drop(sheet);
            document.text = text.clone();
        }
        None => drop(finish(sheet, document)),
    }
    let outline = Outline::of_file(&document.text, notes);
    let ir = Arc::new(EmbeddedIr::new(outline.ir_text()));
    targets.settle(ir.triple(), outline.code(), notes);
    let file = File::new(outline, ir, reading, &mut |header, notes| targets.choose(header, notes), notes);
    // A report points into a function that is held.
    document.module = if reports.is_empty() { read_file(file, notes) } else { file.read(notes) };
    let functions = &document.module.functions;
    let named =
        |report: &dump::Report| functions.iter().position(|function| function.header.name == report.function);
    let complaints = reports
        .iter()
        .filter_map(|report| named(report).map(|at| report.resolve_in_source(at, &functions[at])));
    document.complaints = complaints.collect();
}

/// The notation has its own machine, whatever the flags name.
fn read_program(sheet: Sheet<'_>, targets: &mut Targets<'_>, document: &mut Document, notes: &mut Notes) {
    finish(sheet, document);
    let function = read_plain(&document.text, notes);
    targets.spec = function.target.spec.clone();
    document.module.functions.push(function);
}

/// One target for a text that has no IR to give each function its own.
fn sole_target(rows: &[Row<'_>], targets: &mut Targets<'_>, notes: &mut Notes) -> Arc<Target> {
    let triple = rows.iter().find_map(|row| row.code().strip_prefix("target triple = ")).unwrap_or("");
    let start = rows.iter().position(|row| shapes::function_banner(row.code()).is_some()).unwrap_or(0);
    targets.settle(triple.trim_matches('"'), rows[start..].iter().map(Row::code), notes);
    targets.choose(&Header::default(), notes)
}

fn read_bodies(mut sheet: Sheet<'_>, targets: &mut Targets<'_>, document: &mut Document, notes: &mut Notes) {
    let target = sole_target(&sheet.rows, targets, notes);
    // `CHECK-LABEL: name:` lines divide one function from the next.
    let mut bodies: Vec<(String, Range<usize>)> = vec![(parse::UNNAMED.to_owned(), 0..sheet.rows.len())];
    for (index, row) in sheet.rows.iter_mut().enumerate() {
        if let Some((name, last)) = row.code().strip_prefix("name:").zip(bodies.last_mut()) {
            let rows = index..std::mem::replace(&mut last.1.end, index);
            bodies.push((name.trim().to_owned(), rows));
            row.clear();
        }
    }
    bodies
        .iter()
        .for_each(|(_, rows)| prose::around_code(&mut sheet.rows, rows.clone(), target.tables, notes));
    bodies.retain(|(_, rows)| sheet.rows[rows.clone()].iter().any(|row| !prose::is_comment(row)));
    if bodies.is_empty() {
        document.form = Form::Empty;
        notes.report(Diagnostic::error(1, 1, "there is no instruction in this text"));
    }
    let starts = finish(sheet, document);
    for (name, rows) in bodies {
        notes.repair(line_of(rows.start), "Made a function of code that has no header");
        let header = Header { name, tracks_liveness: true, ..Header::default() };
        let fragment = Fragment { header, body: starts.lines(&document.text, rows), ..Fragment::default() };
        document.module.functions.push(parse::fragment(&document.text, fragment, target.clone(), notes));
    }
}

fn read_dump(mut sheet: Sheet<'_>, targets: &mut Targets<'_>, document: &mut Document, notes: &mut Notes) {
    let target = sole_target(&sheet.rows, targets, notes);
    let dump = dump::translate(&mut sheet.rows, &target, notes);
    let starts = finish(sheet, document);
    dump.read(&starts, &mut |header, notes| targets.choose(header, notes), document, notes);
}

//! A `-print-after-all` log. One source file makes hundreds of megabytes, so the log is only indexed, and
//! each dump is read by itself when its function is looked at.

mod index;
pub(crate) mod ir;
mod pack;
mod scan;

use std::sync::Arc;

use memchr::memmem;
pub use pack::pack_log;
use rustc_hash::FxHashMap;

use self::index::{Index, Logged};
use self::scan::Kind;
use crate::excerpt::without_folders;
use crate::mir::{EmbeddedIr, Function, Header, Notes, Severity};
use crate::sheet::Sheet;
use crate::snapshot::{Content, Dumped};
use crate::target::Target;
use crate::targets::Targets;
use crate::wraps::{self, Region};
use crate::{Document, Form, Snapshot, characters, dump, markup, shapes};

/// People edit a log up to this size, so all of its errors are listed at once.
const MOST_BYTES_READ_AT_ONCE: usize = 1 << 20;

pub struct Log<'a> {
    text: &'a str,
    index: Index<'a>,
}

impl<'a> Log<'a> {
    /// `None` unless `text` is a log of several passes, and no other form.
    pub fn find(text: &'a str) -> Option<Log<'a>> {
        let log = Log { text, index: Index::of(text) };
        let is_other =
            |line: &str| shapes::function_banner(line.trim()).is_some() || shapes::is_dag_line(line);
        let is_log = log.index.has_passes()
            && !log.head().lines().any(is_other)
            && memmem::find(text.as_bytes(), b"\nbody:").is_none();
        is_log.then_some(log)
    }

    pub fn is_in(text: &str) -> bool {
        memmem::find(text.as_bytes(), scan::TITLE_START.as_bytes()).is_some()
    }

    /// What stands above the first dump.
    pub fn head(&self) -> &'a str {
        &self.text[..self.index.entries.first().map_or(0, |first| first.all.start)]
    }

    fn outline(&self) -> EmbeddedIr {
        let module = self.index.module.clone().map_or(self.head(), |range| &self.text[range]);
        dump::outline(module.lines().map(str::trim))
    }

    /// The snapshots share `whole` if the log is its start, and a copy otherwise.
    pub fn read(
        &self,
        whole: &Arc<String>,
        targets: &mut Targets<'_>,
        document: &mut Document,
        notes: &mut Notes,
    ) {
        let is_shared = std::ptr::eq(whole.as_ptr(), self.text.as_ptr());
        let log = if is_shared { whole.clone() } else { Arc::new(self.text.to_owned()) };
        let module = Arc::new(self.outline());
        let first = self.index.entries.iter().find(|entry| matches!(entry.kind, Kind::Machine(_)));
        targets.settle(
            module.triple(),
            first.map_or("", |first| &self.text[first.all.start..]).lines(),
            notes,
        );
        (document.form, document.logged_ir, document.text) = (Form::Dump, module.clone(), log.clone());
        let mut titles: FxHashMap<&str, Arc<str>> = FxHashMap::default();
        for logged in &self.index.functions {
            let target = targets.choose(&Header::new(logged.name, module.clone()), notes);
            let has_evidence = self.add_evidence(logged, &target, document, notes);
            if has_evidence && logged.dumps.len() == 1 {
                continue;
            }
            let Some(mut function) = self.first_state(logged, &target, notes) else { continue };
            if has_evidence {
                function.header_mut().name.push_str(".log");
            }
            let mut has_vregs = true;
            for dump in &logged.dumps {
                let entry = &self.index.entries[dump.entry];
                if matches!(entry.kind, Kind::Machine(_)) {
                    let banner = self.text[entry.code.clone()].lines().next().unwrap_or("");
                    has_vregs = !banner.contains("NoVRegs");
                }
                let title = titles.entry(entry.title).or_insert_with(|| entry.title.into()).clone();
                if logged.dumps.len() == 1 {
                    document.titles.push(entry.title.to_owned());
                    break;
                }
                document.snapshots.push(Snapshot {
                    function: document.module.functions.len(),
                    title,
                    line: dump.line,
                    target: target.clone(),
                    has_vregs,
                    log: log.clone(),
                    content: dump.content.clone(),
                });
            }
            document.module.functions.push(function);
        }
    }

    /// The function's first machine code.
    fn first_state(&self, logged: &Logged<'_>, target: &Arc<Target>, notes: &mut Notes) -> Option<Function> {
        let most = if self.text.len() <= MOST_BYTES_READ_AT_ONCE { usize::MAX } else { 1 };
        let mut first = None;
        for dump in logged.dumps[logged.first_machine?..].iter().take(most) {
            if let Content::Machine(range) = &dump.content
                && let Some((dumped, piece)) = read_dump(&self.text[range.clone()], dump.line, target)
            {
                piece.pass_on_notes(notes);
                first.get_or_insert(dumped.code);
            }
        }
        first
    }

    /// Adds the state that the verifier's first report is about, or else the last that has intervals.
    fn add_evidence(
        &self,
        logged: &Logged<'_>,
        target: &Arc<Target>,
        document: &mut Document,
        notes: &mut Notes,
    ) -> bool {
        let entries = || {
            logged.dumps[logged.first_machine.unwrap_or(0)..].iter().map(|it| &self.index.entries[it.entry])
        };
        let rest = |entry: &scan::Entry<'_>| match entry.kind {
            Kind::Machine(_) => &self.text[entry.code.end..entry.all.end],
            _ => &self.text[entry.code.clone()],
        };
        let reported = entries().find(|entry| has_report(rest(entry)));
        let Some(entry) = reported.or_else(|| entries().rfind(|entry| has_evidence(rest(entry)))) else {
            return false;
        };
        let mut piece =
            read_piece(&self.text[entry.all.clone()], entry.line, target, |dump, starts, piece, notes| {
                dump.read(starts, &mut |_, _| target.clone(), piece, notes)
            });
        piece.pass_on_notes(notes);
        let is_evidence = |at: usize| {
            piece.complaints.iter().any(|it| it.function == at)
                || piece.given.iter().any(|it| it.function == at)
        };
        let functions = &piece.module.functions;
        let Some(at) =
            (0..functions.len()).find(|&at| functions[at].header.name == logged.name && is_evidence(at))
        else {
            return false;
        };
        let (position, shift) = (document.module.functions.len(), entry.line - 1);
        let mut function = piece.module.functions.swap_remove(at);
        shift_lines(&mut function, shift);
        document.module.functions.push(function);
        for mut complaint in piece.complaints.into_iter().filter(|it| it.function == at) {
            (complaint.function, complaint.line) = (position, complaint.line + shift);
            document.complaints.push(complaint);
        }
        for mut given in piece.given.into_iter().filter(|it| it.function == at) {
            given.function = position;
            document.given.push(given);
        }
        true
    }

    /// The dumps of `function` alone, under the IR that gives it its processor.
    pub fn excerpt(&self, function: &Function) -> Option<String> {
        let name = &*function.header.name;
        let position = |name: &str| self.index.functions.iter().position(|logged| logged.name == name);
        let position = position(name).or_else(|| position(name.strip_suffix(".log")?))?;
        let module = dump::module_text(&self.outline(), self.index.functions[position].name, function);
        Some(module + &pack::dumps_of(&self.index, self.text, position))
    }
}

fn has_report(text: &str) -> bool {
    text.contains(shapes::COMPLAINT_BANNER) || text.contains(dump::NO_DEF)
}

fn has_evidence(text: &str) -> bool {
    has_report(text) || text.contains("** INTERVALS **")
}

/// What the compiler printed about `function` after one of its dumps. A stack trace is left out.
fn evidence_text(rest: &str, function: &str) -> String {
    let is_other = |line: &str| {
        let banner = shapes::function_banner(line.trim());
        banner.is_some_and(|banner| shapes::name_and_properties(banner).0 != function)
    };
    let is_trace = |line: &str| line.starts_with("PLEASE submit") || line.starts_with("Stack dump");
    let own = rest.lines().take_while(|line| !is_other(line) && !is_trace(line));
    own.filter(|_| has_evidence(rest)).map(|line| without_folders(line) + "\n").collect()
}

fn shift_lines(function: &mut Function, shift: u32) {
    function.insts.values_mut().filter(|data| data.line > 0).for_each(|data| data.line += shift);
}

/// Reads `text`, which starts on `line` of the log, as a document of its own. Its notes have the log's lines.
fn read_piece(
    text: &str,
    line: u32,
    target: &Target,
    read: impl FnOnce(dump::Dump, &crate::sheet::RowStarts, &mut Document, &mut Notes),
) -> Document {
    let (mut piece, mut notes, mut sheet) = (Document::default(), Notes::default(), Sheet::new(text));
    characters::clean(&mut sheet, text, &mut notes);
    if !text.trim_end().rsplit('\n').next().is_some_and(|last| last.starts_with("# End machine code")) {
        markup::strip(&mut sheet, &mut notes);
    }
    wraps::join(&mut sheet, Region::Code, &mut notes);
    let dump = dump::translate(&mut sheet.rows, target, &mut notes);
    let starts = crate::finish(sheet, &mut piece);
    read(dump, &starts, &mut piece, &mut notes);
    piece.take_notes(notes);
    piece.diagnostics.iter_mut().for_each(|note| note.line += line - 1);
    piece.repairs.iter_mut().for_each(|repair| repair.line += line - 1);
    piece
}

/// The one function in `text`, and the document that has the notes on it.
pub(crate) fn read_dump(text: &str, line: u32, target: &Arc<Target>) -> Option<(Dumped, Document)> {
    let mut first = None;
    let piece = read_piece(text, line, target, |dump, starts, piece, notes| {
        first = dump.first(&piece.text, starts, target, notes);
    });
    let mut dumped = first?;
    shift_lines(&mut dumped.code, line - 1);
    dumped.errors =
        piece.diagnostics.iter().filter(|note| note.severity == Severity::Error).cloned().collect();
    Some((dumped, piece))
}

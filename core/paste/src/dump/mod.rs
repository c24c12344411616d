//! Reads what a compiler prints while it runs: functions, their intervals, and verifier reports.
//!
//! Each line of code is rewritten in place as a line of MIR, so that the one parser reads it.

mod code;
mod complaints;
mod excerpt;
mod header;
mod inline_asm;
mod intervals;
mod module;
mod numbers;
mod old;
mod remarks;
mod sections;
mod trace;

use std::sync::Arc;

pub use complaints::{Complaint, NO_DEF, Report, reports};
pub(super) use excerpt::{excerpt, module_text, report_texts};
pub(super) use module::outline;
use rustc_hash::FxHashMap;
use sections::Section;

use super::sheet::{Row, RowStarts, line_of};
use super::{Document, GivenIntervals, Snapshot, prose};
use crate::mir::parse::{self, ChooseTarget, Fragment};
use crate::mir::{Block, EmbeddedIr, Function, Header, Notes};
use crate::snapshot::{Content, Dumped, is_titled};
use crate::sorting::Sorting;
use crate::target::Target;

/// What a dump says, once its code is MIR and its other lines are blank.
pub struct Dump {
    sections: Vec<Section>,
    reports: Vec<Report>,
    module: Arc<EmbeddedIr>,
}

pub fn translate(rows: &mut [Row<'_>], target: &Target, notes: &mut Notes) -> Dump {
    let (reports, module) = (reports(rows), Arc::new(module::outline(rows.iter().map(Row::code))));
    let mut sections = sections::split(rows, notes);
    for section in &mut sections {
        prose::around_code(rows, section.rows.clone(), target.tables, notes);
        code::translate(rows, section, target, notes);
    }
    Dump { sections, reports, module }
}

impl Dump {
    /// The first function that the text shows.
    pub fn first(
        self,
        source: &Arc<String>,
        starts: &RowStarts,
        target: &Arc<Target>,
        notes: &mut Notes,
    ) -> Option<Dumped> {
        let section = self.sections.first()?;
        Some(dumped(build(source, starts, section, target, notes), section))
    }

    /// Fills in the functions, snapshots, intervals and complaints of `document`.
    pub fn read(
        self,
        starts: &RowStarts,
        choose_target: &mut ChooseTarget<'_>,
        document: &mut Document,
        notes: &mut Notes,
    ) {
        let mut groups: Vec<Vec<&Section>> = Vec::new();
        let mut positions = FxHashMap::default();
        for section in &self.sections {
            let position = *positions.entry(&section.name).or_insert(groups.len());
            groups.resize_with(groups.len().max(position + 1), Vec::new);
            groups[position].push(section);
        }
        let source = document.text.clone();
        let build = |section: &Section, target: &Arc<Target>, notes: &mut Notes| {
            build(&source, starts, section, target, notes)
        };
        for mut group in groups {
            if self.reports.is_empty() {
                keep_one_input(&mut group, notes);
            }
            let target = &choose_target(&Header::new(&*group[0].name, self.module.clone()), notes);
            let is_named = |report: &&Report| group[0].is_loose || report.function == group[0].name;
            let reports: Vec<&Report> = self.reports.iter().filter(is_named).collect();
            // A verifier prints the function, and then what is wrong with it.
            let reported = reports.first().map(|report| {
                group.iter().rfind(|section| line_of(section.rows.start) <= report.line).unwrap_or(&group[0])
            });
            let evidence = reported.or_else(|| group.iter().rfind(|section| !section.intervals.is_empty()));
            if let Some(section) = evidence {
                let function = build(section, target, notes);
                add_evidence(function, section, &reports, document, notes);
            }
            if evidence.is_none() || group.len() > 1 {
                let mut states: Vec<Function> =
                    group.iter().map(|section| build(section, target, notes)).collect();
                if evidence.is_some() {
                    states.iter_mut().for_each(|state| state.header_mut().name.push_str(".log"));
                }
                add_log(states, &group, document);
            }
        }
        document.logged_ir = self.module;
    }
}

fn build(
    source: &Arc<String>,
    starts: &RowStarts,
    section: &Section,
    target: &Arc<Target>,
    notes: &mut Notes,
) -> Function {
    let fragment = Fragment {
        header: Header { erased_before: intervals::erased_before(section), ..header::read(section) },
        body: starts.lines(source, section.rows.clone()),
        is_dump: true,
        lists_successors: section.is_complete,
    };
    let mut function = parse::fragment(source, fragment, target.clone(), notes);
    order_predecessors(&mut function, section, notes);
    if !section.locations.is_empty() {
        let locations = function.insts.iter().map(|(_, data)| section.location_on(data.line)).collect();
        function.header_mut().dumped_locations = locations;
    }
    if section.is_loose {
        trace::order_by_slot(&mut function, section);
    }
    function
}

fn dumped(code: Function, section: &Section) -> Dumped {
    let slots = (!section.slots.is_empty()).then(|| intervals::slots(&code, section, &[]));
    Dumped { code, slots, errors: Vec::new() }
}

/// `-print-before` dumps a function for each run of the pass. That is an input, and not a log of passes.
fn keep_one_input(group: &mut Vec<&Section>, notes: &mut Notes) {
    let all_precede =
        |pass| group.len() > 1 && group.iter().all(|section| is_titled(&section.title, "before", pass));
    let (kept, note) = match () {
        _ if all_precede("greedy") => {
            (group[group.len() - 1], "Took the dump before the last round of `greedy`")
        }
        _ if all_precede("machinecopyprop") => (group[0], "Took the dump before the first `machine-cp`"),
        _ => return,
    };
    notes.repair(kept.line, note);
    *group = vec![kept];
}

fn add_evidence(
    mut function: Function,
    section: &Section,
    reports: &[&Report],
    document: &mut Document,
    notes: &mut Notes,
) {
    let position = document.module.functions.len();
    let mut numbers = numbers::shown(&function);
    let given = intervals::read(&mut function, section, &mut numbers, notes);
    let slots = intervals::slots(&function, section, &given);
    document
        .complaints
        .extend(reports.iter().map(|report| report.resolve(position, &function, Some(&slots), &numbers)));
    if !given.is_empty() {
        let intervals = crate::analysis::live::LiveIntervals::given(slots, given);
        document.given.push(GivenIntervals {
            function: position,
            intervals,
            has_all_code: section.is_complete,
        });
    }
    document.module.functions.push(function);
}

fn add_log(mut states: Vec<Function>, sections: &[&Section], document: &mut Document) {
    let function = document.module.functions.len();
    if let [section] = sections {
        document.titles.push(section.title.clone());
        return document.module.functions.append(&mut states);
    }
    document.module.functions.extend(states.first().cloned());
    for (code, section) in states.into_iter().zip(sections) {
        document.snapshots.push(Snapshot {
            function,
            title: section.title.as_str().into(),
            line: section.line,
            target: code.target.clone(),
            has_vregs: !code.vregs.is_empty(),
            log: Arc::default(),
            content: Content::Read(Arc::new(dumped(code, section))),
        });
    }
}

/// A dump states the order of each block's predecessors, and so also those that it does not show.
fn order_predecessors(function: &mut Function, section: &Section, notes: &mut Notes) {
    let mut blocks: FxHashMap<u32, Block> =
        function.blocks.iter().map(|(block, data)| (data.number, block)).collect();
    for (number, listed) in &section.predecessors {
        let Some(&block) = blocks.get(number) else { continue };
        let mut add_block = |number: u32| {
            notes.repair(section.line, parse::ADDED_BLOCK);
            let block = function.add_block(number);
            function.layout.push(block);
            block
        };
        let listed: Vec<Block> =
            listed.iter().map(|&from| *blocks.entry(from).or_insert_with(|| add_block(from))).collect();
        if function.predecessors(block) == listed {
            continue;
        }
        for &from in &listed {
            if !section.is_complete && !function.successors(from).any(|to| to == block) {
                function.add_edge(from, block, None);
            }
        }
        let ranks: FxHashMap<Block, usize> = listed.into_iter().zip(0..).collect();
        function.blocks[block].predecessors.order_by_key(|from| ranks.get(from).copied());
    }
}

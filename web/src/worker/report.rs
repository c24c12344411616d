//! A compile's report and an instruction's trace, as tables whose rows lead to steps.

use lanescope_core::compile::{Event, FilePressure, Move, Pressure, Report, Trace, What, file_name};
use lanescope_core::mir::Inst;
use lanescope_core::timeline::Timeline;
use lanescope_core::view::Selection;
use lanescope_protocol::{Entry, Life, Table};

pub fn tables(timeline: &mut Timeline) -> Vec<Table> {
    if timeline.output().machine().is_none() {
        return Vec::new();
    }
    let report = Report::of(timeline);
    let pressure = &report.pressure;
    let peaks = pressure.files.iter().filter(|file| file.peak > 0).map(|file| peak(file, pressure));
    let by_pass = (pressure.passes.len() > 1 && !pressure.files.is_empty()).then(|| by_pass(pressure));
    [moves(&report)].into_iter().chain(peaks).chain(by_pass).collect()
}

fn moves(report: &Report) -> Table {
    let row = |found: &Move| {
        let source = found.source.as_deref().map(|source| {
            let innermost = file_name(source.split(", inlined at").next().unwrap_or(source));
            format!("{}{innermost}", if found.source_is_nearest { "near " } else { "" })
        });
        Entry {
            cells: vec![
                found.kind.to_string(),
                format!("`{}`", found.instruction),
                format!("{}×, depth {}", found.frequency, found.loop_depth),
                source.unwrap_or_default(),
            ],
            reason: format!("Made by `{}`. {}", found.created_by, found.reason),
            target: Some((found.step, Selection::of_inst(found.inst))),
        }
    };
    let none = report.moves.is_empty().then(|| "No move, spill or reload is left.".to_owned());
    Table {
        title: report.counts.to_string(),
        lead: report.notes.iter().cloned().chain(none).map(sentence).collect(),
        heads: words(&["Kind", "Instruction", "Runs per call", "Source"]),
        rows: report.moves.iter().map(row).collect(),
    }
}

fn words(list: &[&str]) -> Vec<String> {
    list.iter().map(|&word| word.to_owned()).collect()
}

fn sentence(reason: String) -> Entry {
    Entry { reason, ..Entry::default() }
}

fn peak(file: &FilePressure, pressure: &Pressure) -> Table {
    let at = Selection { inst: file.inst, ..Selection::default() };
    let source = file.source.as_ref().map(|source| format!(" ({source})")).unwrap_or_default();
    let jump = Entry {
        target: Some((file.step, at)),
        ..sentence(format!("Go to the peak before allocation: `{}`{source}", file.instruction))
    };
    let rows = file.by_line().into_iter().map(|(size, values)| {
        let names: Vec<&str> = values.iter().map(|value| value.name.as_str()).collect();
        let first = values[0];
        Entry {
            cells: vec![
                first.source.as_deref().unwrap_or("no source line").to_owned(),
                (size.ceil() as u32).to_string(),
                values.len().to_string(),
                format!("`{}`", names.join(", ")),
            ],
            reason: String::new(),
            target: Some((
                file.step,
                Selection { reg: Some(first.reg), inst: first.inst.or(file.inst), ..at },
            )),
        }
    });
    let occupancy = pressure.occupancy.as_ref().map(|occupancy| sentence(occupancy.to_string()));
    Table {
        title: format!("{} peak {} of {}", file.file, file.peak, file.allocatable),
        lead: occupancy.into_iter().chain([jump]).collect(),
        heads: words(&["Written at", "Registers", "Values", "Live at the peak"]),
        rows: rows.collect(),
    }
}

fn by_pass(pressure: &Pressure) -> Table {
    let mut before: Option<&[u32]> = None;
    let rows = pressure.passes.iter().map(|pass| {
        let earlier = before.replace(&pass.peaks).unwrap_or(&pass.peaks);
        let cell = |(&peak, &earlier): (&u32, &u32)| match i64::from(peak) - i64::from(earlier) {
            0 => peak.to_string(),
            change => format!("{peak} ({change:+})"),
        };
        Entry {
            cells: [pass.pass.clone()].into_iter().chain(pass.peaks.iter().zip(earlier).map(cell)).collect(),
            reason: String::new(),
            target: Some((pass.step, Selection::default())),
        }
    });
    Table {
        title: "Peaks by pass".to_owned(),
        lead: Vec::new(),
        heads: ["After".to_owned()]
            .into_iter()
            .chain(pressure.files.iter().map(|file| file.file.clone()))
            .collect(),
        rows: rows.collect(),
    }
}

pub fn life(timeline: &mut Timeline, inst: Inst) -> Life {
    let Trace { events, cost } = Trace::of(timeline, inst);
    let entry = |Event { step, inst, pass, what, instruction, reason }| {
        let what = match what {
            What::Made => "Made",
            What::Changed => "Changed",
            What::Moved => "Moved",
            What::Duplicated => "Duplicated",
            What::Kept => "Kept",
            What::Removed => "Removed",
        };
        let target = Some((step, Selection { inst, ..Selection::default() }));
        Entry { cells: vec![what.to_owned(), pass, instruction], reason, target }
    };
    Life { events: events.into_iter().map(entry).collect(), cost }
}

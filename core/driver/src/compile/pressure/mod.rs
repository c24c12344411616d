//! Register pressure through a compile: the peak of each file, what is live there, and which pass raised it.

mod files;
mod live;
mod occupancy;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use files::{Footprint, PARTS, RegisterFiles};
pub use occupancy::{NextOccupancy, Occupancy};

use super::Locations;
use super::states::{PassState, pass_states};
use crate::mir::{Function, Inst, Reg, print};
use crate::timeline::Timeline;
use live::{Liveness, Peak};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pressure {
    /// Each file that the function uses, just before allocation.
    pub files: Vec<FilePressure>,
    /// The first state, and each pass that changed the code.
    pub passes: Vec<PassPressure>,
    pub occupancy: Option<Occupancy>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FilePressure {
    /// Such as `GPR` or `VGPR`.
    pub file: String,
    /// In registers.
    pub peak: u32,
    pub allocatable: u32,
    /// `inst` is in the code after this step.
    pub step: usize,
    pub inst: Option<Inst>,
    pub instruction: String,
    pub source: Option<String>,
    /// The largest first.
    pub live: Vec<LiveValue>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LiveValue {
    pub reg: Reg,
    /// With its class, as in `%5:vreg_128`.
    pub name: String,
    /// In registers, of the lanes that are live.
    pub size: f32,
    /// Where it is written.
    pub inst: Option<Inst>,
    pub source: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PassPressure {
    pub step: usize,
    pub pass: String,
    /// In the order of `Pressure::files`.
    pub peaks: Vec<u32>,
}

pub(super) fn has_vregs(function: &Function) -> bool {
    function.all_insts().flat_map(|inst| function.reg_operands(inst)).any(|it| it.reg.vreg().is_some())
}

fn peaks(function: &Function, files: &RegisterFiles) -> Vec<u32> {
    Liveness::new(function, files).peaks().iter().map(|peak| peak.registers).collect()
}

type MachineState<'a> = (PassState<'a>, &'a Function);

fn machine_states(timeline: &Timeline) -> Vec<MachineState<'_>> {
    pass_states(timeline).into_iter().filter_map(|it| it.state.machine().map(|code| (it, code))).collect()
}

/// What the first allocator was given; or else the last state with virtual registers, or else the last.
fn before_allocation<'a, 'b>(states: &'a [MachineState<'b>]) -> Option<&'a MachineState<'b>> {
    let allocates = |(state, _): &MachineState<'_>| {
        ["greedy", "regalloc", "RAGreedy", "RegAlloc"].iter().any(|name| state.pass().starts_with(name))
    };
    let given = states.iter().position(allocates).map(|at| &states[at.saturating_sub(1)]);
    given.or_else(|| states.iter().rfind(|(_, function)| has_vregs(function))).or(states.last())
}

impl Pressure {
    /// Of a finished run. It is empty if there is no machine code.
    pub fn of(timeline: &Timeline) -> Pressure {
        let states = machine_states(timeline);
        let Some(((before, given), (_, last))) = before_allocation(&states).zip(states.last()) else {
            return Pressure::default();
        };
        let files = RegisterFiles::new(&given.target);
        let mut all = FilePressure::all(given, before.step, &files);
        let mut passes: Vec<_> = (states.iter().filter(|(state, _)| state.is_changed))
            .map(|(it, function)| PassPressure {
                step: it.step,
                pass: it.pass(),
                peaks: peaks(function, &files),
            })
            .collect();
        let at_peak: Vec<_> = all.iter().map(|file| file.peak).collect();
        for file in (0..all.len()).rev() {
            if passes.iter().all(|pass| pass.peaks[file] == 0) {
                all.remove(file);
                passes.iter_mut().for_each(|pass| _ = pass.peaks.remove(file));
            }
        }
        Pressure { files: all, passes, occupancy: Occupancy::of(last, &files, &at_peak) }
    }

    /// The cheap form: each file's peak just before allocation, and the occupancy.
    pub fn summary(timeline: &Timeline) -> (Vec<(&'static str, u32)>, Option<Occupancy>) {
        let states = machine_states(timeline);
        let Some(((_, given), (_, last))) = before_allocation(&states).zip(states.last()) else {
            return Default::default();
        };
        let files = RegisterFiles::new(&given.target);
        let peaks = peaks(given, &files);
        let occupancy = Occupancy::of(last, &files, &peaks);
        (files.names.into_iter().zip(peaks).filter(|&(_, peak)| peak > 0).collect(), occupancy)
    }
}

impl FilePressure {
    /// One for each of `files`, in `function` as it is after `step`.
    pub fn all(function: &Function, step: usize, files: &RegisterFiles) -> Vec<FilePressure> {
        let (mut liveness, locations) = (Liveness::new(function, files), Locations::of(function));
        let source = |inst: Option<Inst>| Some(locations.get(inst?)?.short());
        let peaks = liveness.peaks().into_iter().zip(files.allocatable(function)).enumerate();
        let describe = |(file, (peak, allocatable)): (usize, (Peak, u32))| {
            let values = liveness.values(file, peak);
            let writers = writers(function, &values, peak.inst, &|inst| locations.get(inst).is_some());
            let mut live: Vec<LiveValue> = Vec::new();
            for ((reg, parts), inst) in values.into_iter().zip(writers) {
                let class = reg.vreg().map(|reg| format!(":{}", print::class(function, reg)));
                let (name, size) =
                    (print::reg(function, reg) + &class.unwrap_or_default(), parts as f32 / PARTS as f32);
                let place = live.partition_point(|other| other.size >= size);
                live.insert(place, LiveValue { reg, name, size, inst, source: source(inst) });
            }
            FilePressure {
                file: files.names[file].to_owned(),
                peak: peak.registers,
                allocatable,
                step,
                inst: peak.inst,
                instruction: peak.inst.map(|inst| bare_text(function, inst)).unwrap_or_default(),
                source: source(peak.inst),
                live,
            }
        };
        peaks.map(describe).collect()
    }
}

/// Without its debug location and memory operands.
pub(super) fn bare_text(function: &Function, inst: Inst) -> String {
    let text = print::inst(function, inst);
    let rest = text.strip_suffix(function.text(function.insts[inst].suffix)).unwrap_or(&text);
    rest.trim_end_matches([' ', ',']).to_owned()
}

/// For each value, the instruction that writes it nearest above `peak`, or else first below. One with a
/// source line comes before one without.
fn writers(
    function: &Function,
    values: &[(Reg, u32)],
    peak: Option<Inst>,
    has_line: &dyn Fn(Inst) -> bool,
) -> Vec<Option<Inst>> {
    let places: rustc_hash::FxHashMap<Reg, usize> = values.iter().map(|&(reg, _)| reg).zip(0..).collect();
    let (mut writers, mut is_below) = (vec![None; values.len()], false);
    for inst in function.all_insts().filter(|&inst| !values.is_empty() && live::counts(function, inst)) {
        let mut note = |place: usize| {
            let rank = (has_line(inst), !is_below);
            if writers[place].is_none_or(|(_, best)| rank > best || (rank == best && !is_below)) {
                writers[place] = Some((inst, rank));
            }
        };
        for def in function.reg_operands(inst).filter(|operand| operand.is_def()) {
            match def.reg.phys() {
                Some(reg) => {
                    let overlaps = |own| function.tables().regs_overlap(own, reg);
                    (0..values.len())
                        .filter(|&at| values[at].0.phys().is_some_and(overlaps))
                        .for_each(&mut note);
                }
                None => places.get(&def.reg).copied().into_iter().for_each(&mut note),
            }
        }
        is_below |= Some(inst) == peak;
    }
    writers.into_iter().map(|writer| writer.map(|(inst, _)| inst)).collect()
}

impl FilePressure {
    /// The live values of each source line with the registers that they take, the most first.
    pub fn by_line(&self) -> Vec<(f32, Vec<&LiveValue>)> {
        let mut lines: Vec<(f32, Vec<&LiveValue>)> = Vec::new();
        let mut rest: Vec<&LiveValue> = self.live.iter().collect();
        while let Some(&first) = rest.first() {
            let line: Vec<&LiveValue>;
            (line, rest) = rest.iter().partition(|value| value.source == first.source);
            let size = line.iter().map(|value| value.size).sum();
            lines.insert(lines.partition_point(|other| other.0 >= size), (size, line));
        }
        lines
    }
}

/// Names that are listed for one source line; the rest are counted.
const MOST_NAMES: usize = 4;

/// The peak, and what is live there by source line.
impl fmt::Display for FilePressure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let FilePressure { file, peak, allocatable, step, instruction, .. } = self;
        let source = self.source.as_ref().map(|source| format!(", {source}")).unwrap_or_default();
        writeln!(f, "{file}: peak {peak} of {allocatable}, at step {step}{source}\n  at {instruction}")?;
        for (size, values) in self.by_line() {
            let (source, names) =
                (values[0].source.as_deref(), Vec::from_iter(values.iter().map(|it| &*it.name)));
            let listed = names[..names.len().min(MOST_NAMES)].join(", ");
            write!(f, "  {:>4}  {}  {listed}", size.ceil() as u32, source.unwrap_or("no source line"))?;
            match names.len().saturating_sub(MOST_NAMES) {
                0 => writeln!(f)?,
                more => writeln!(f, " and {more} more")?,
            }
        }
        Ok(())
    }
}

/// Of the passes, only those that move a peak are listed.
impl fmt::Display for Pressure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.files.iter().filter(|file| file.peak > 0).try_for_each(|file| write!(f, "{file}"))?;
        self.occupancy.iter().try_for_each(|occupancy| writeln!(f, "{occupancy}"))?;
        if self.passes.len() < 2 || self.files.is_empty() {
            return Ok(());
        }
        self.files.iter().try_for_each(|file| write!(f, "{:>6} ", file.file))?;
        writeln!(f, " peak after")?;
        for run in self.passes.chunk_by(|a, b| a.peaks == b.peaks) {
            let columns = run[0].peaks.iter().zip(&self.files);
            columns.into_iter().try_for_each(|(peak, it)| write!(f, "{peak:>0$} ", it.file.len().max(6)))?;
            writeln!(f, " {} (step {})", run[0].pass, run[0].step)?;
        }
        Ok(())
    }
}

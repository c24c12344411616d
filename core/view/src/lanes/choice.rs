//! Chooses the registers that get a column. A large function has too many, so only those that matter
//! to the step, to the user or to the visible rows do.

use std::ops::Range;

use super::pressure::Pressure;
use crate::Request;
use crate::mir::{Function, VReg, print};
use crate::sheet::Sheet;
use crate::sorting::Sorting;
use crate::subject::Subject;

/// Up to this many registers, each keeps its column wherever the pane is scrolled.
pub const FEW: usize = 16;
const MOST: usize = 300;

/// The registers that are not the step's.
#[derive(Default)]
pub struct Choice {
    pub pinned: Vec<VReg>,
    pub used: Vec<VReg>,
    /// Live in the visible rows, which do not mention them.
    pub passing: Vec<VReg>,
    pub left_out: usize,
}

struct Filter<'a>(Vec<&'a str>);

impl<'a> Filter<'a> {
    fn new(text: &'a str) -> Filter<'a> {
        let terms = text.split([' ', ',']).map(|term| term.trim_start_matches('%'));
        Filter(terms.filter(|term| !term.is_empty()).collect())
    }

    /// The registers that a term names outright.
    fn named(&self, function: &Function) -> Vec<VReg> {
        let numbers: Vec<u32> =
            self.0.iter().filter_map(|term| term.trim_start_matches("vreg").parse().ok()).collect();
        let named = function.vregs.iter().filter(|(_, data)| match function.text(data.name) {
            "" => numbers.contains(&data.number),
            name => self.0.contains(&name),
        });
        named.map(|(reg, _)| reg).collect()
    }

    fn admits(&self, function: &Function, reg: VReg) -> bool {
        let texts = [print::class(function, reg), function.text(function.vregs[reg].name)];
        let matches = |term: &&str| {
            let term = term.to_ascii_lowercase();
            term.parse::<u32>().is_err() && texts.iter().any(|text| text.to_ascii_lowercase().contains(&term))
        };
        self.0.is_empty() || self.0.iter().any(matches)
    }
}

/// All that may get a column before and after the step, apart from those that only pass through.
pub fn candidates(subject: Subject<'_>, sheets: &[Sheet<'_>; 2]) -> [Vec<VReg>; 2] {
    let (request, [before, after]) = (subject.request, sheets.each_ref().map(|sheet| sheet.side.function));
    let own = subject.timeline.summary().into_iter().flat_map(|step| step.regs);
    let chosen = request.state.pinned.iter().copied().chain(request.selection.reg);
    let named = own.chain(subject.all_lines().filter_map(|line| line.mark.reg)).chain(chosen);
    let mut regs: Vec<VReg> = named.filter_map(|reg| reg.vreg()).collect();
    regs.extend(new_regs(before, after));
    let (mut both, shown) = ([regs.clone(), regs], usize::from(!subject.looks_back()));
    both[shown].extend(sheets[shown].mentions.iter().map(|mention| mention.reg));
    let filter = Filter::new(&request.state.filter);
    if !filter.0.is_empty() {
        both[shown].extend(filter.named(after));
    }
    both
}

pub fn new_regs(before: &Function, after: &Function) -> impl Iterator<Item = VReg> {
    (before.vregs.len() as u32..after.vregs.len() as u32).map(VReg::from_u32)
}

pub fn choose(
    sheet: &Sheet<'_>,
    pressure: &Pressure,
    visible: Range<usize>,
    focus: &[VReg],
    request: &Request,
) -> Choice {
    let (function, live) = (sheet.side.function, sheet.side.live);
    let filter = Filter::new(&request.state.filter);
    let is_free = |reg: &VReg| function.vregs.is_valid(*reg) && !focus.contains(reg);
    let mut pinned: Vec<VReg> =
        request.state.pinned.iter().filter_map(|reg| reg.vreg()).filter(is_free).collect();
    pinned.order();

    let is_few = pressure.spans.count <= FEW;
    let mentions = sheet.mentions.iter().filter(|mention| is_few || visible.contains(&mention.row));
    let mut used: Vec<VReg> = mentions.map(|mention| mention.reg).collect();
    let mut passing = Vec::new();
    if is_few {
        used.extend(pressure.spans.iter().map(|span| span.reg));
    } else if let Some((first, last)) = sheet.span(&visible) {
        let near =
            pressure.spans.iter().filter(|span| span.start <= last && first < span.end).map(|span| span.reg);
        let is_passing = |reg: &VReg| {
            let mut near = live.of(*reg).main.segments_from(first).iter().take_while(|it| it.start < last);
            near.any(|it| !sheet.hides(it.start, it.end)) && used.binary_search(reg).is_err()
        };
        passing.extend(near.filter(is_passing));
    }
    for regs in [&mut used, &mut passing] {
        regs.retain(|&reg| filter.admits(function, reg));
    }
    if !filter.0.is_empty() {
        used.extend(filter.named(function));
    }
    let chosen = request.selection.reg.and_then(|reg| reg.vreg());
    used.extend(chosen.filter(|reg| !passing.iter().take(MOST / 2).any(|it| it == reg) && is_free(reg)));

    // An order that does not depend on the window, so that columns only slide as the pane scrolls.
    let start = |reg: VReg| live.of(reg).main.segments.first().map_or(u32::MAX, |first| first.start.0);
    used.order_by_key(|&reg| (start(reg), reg));
    used.dedup();
    used.retain(|reg| is_free(reg) && !pinned.contains(reg));
    let left_out = used.len().saturating_sub(MOST);
    used.truncate(MOST);
    passing.retain(|reg| is_free(reg) && !pinned.contains(reg) && !used.contains(reg));
    let left_out = left_out + passing.len().saturating_sub(MOST / 2);
    passing.truncate(MOST / 2);
    Choice { pinned, used, passing, left_out }
}

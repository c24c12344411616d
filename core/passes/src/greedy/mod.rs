//! LLVM's greedy register allocator: long and constrained registers first, and those that lose are cut up.
//!
//! ```text
//! %0 = COPY $edi                    %0 gets $ebx: the call clobbers its hint, $edi
//! CALL @f                     =>
//! $eax = COPY %0
//! ```
//!
//! A step takes one register from the `queue`, and `select` finds it a free register, `evict`s cheaper ones,
//! lets it wait, `split`s it or `spill`s it. Whatever that leaves without a register joins the queue. Last,
//! missed hints are mended and spills are hoisted. Operands stay virtual until `virtregrewriter`.

mod decision;
mod evict;
mod hint_recolouring;
pub(crate) mod input;
mod interference;
mod last_chance;
mod options;
mod order;
mod queue;
mod repeat;
mod round;
mod select;
mod setting;
mod spill;
mod split;
mod weights;

use std::sync::Arc;

pub use decision::*;
use lanescope_analysis::live::{LiveFunction, LiveIntervals};
use lanescope_analysis::scratch::Scratch;
use lanescope_mir::mir::{Inst, Property, Reg, VReg, print};
use lanescope_mir::tables::RegClass;
pub use options::BUDGETS;

use crate::live_edit::physical::PhysRegs;
use crate::live_edit::{self, inflate};
use crate::{
    Code, CodeRef, Detail, Failure, Needs, Outcome, Pass, PassKind, Picture, Pipelines, Proof, Settings,
    Started, Step, Summary,
};
use queue::{Entry, Queue};
use round::Round;
use setting::Setting;

pub const KIND: PassKind = PassKind {
    name: "greedy",
    aliases: &[],
    title: "Greedy register allocator",
    matches_llvm: true,
    pipelines: Pipelines::All,
    needs: Needs::Intervals,
    proof: Proof::Allocation,
    picture: Picture::Registers,
    options: options::ALL,
    start: |code, settings| Allocator::start(code, settings, None),
};

/// AMDGPU's rounds, under the names that LLVM's new pass manager has for them.
pub const SGPR_ROUND: PassKind = PassKind {
    name: "greedy<sgpr>",
    title: "Greedy allocator, scalar registers",
    start: |code, settings| Allocator::start(code, settings, Some(Round::Sgprs)),
    pipelines: Pipelines::None,
    ..KIND
};
pub const WHOLE_WAVE_ROUND: PassKind = PassKind {
    name: "greedy<wwm>",
    title: "Greedy allocator, whole-wave registers",
    start: |code, settings| Allocator::start(code, settings, Some(Round::WholeWave)),
    pipelines: Pipelines::None,
    ..KIND
};
pub const VGPR_ROUND: PassKind = PassKind {
    name: "greedy<vgpr>",
    title: "Greedy allocator, vector registers",
    start: |code, settings| Allocator::start(code, settings, Some(Round::Vgprs)),
    pipelines: Pipelines::None,
    ..KIND
};
/// RISC-V's first round.
pub const RVV_ROUND: PassKind = PassKind {
    name: "greedy<rvv>",
    title: "Greedy allocator, RISC-V vector registers",
    start: |code, settings| Allocator::start(code, settings, Some(Round::RiscVVectors)),
    pipelines: Pipelines::None,
    ..KIND
};

#[doc(alias("RAGreedy", "RegAllocGreedy"))]
#[derive(Clone)]
struct Allocator {
    setting: Arc<Setting>,
    code: LiveFunction,
    regs: PhysRegs,
    queue: Queue,
    spills: spill::Spills,
    workspace: Scratch<split::Workspace>,
    phase: Phase,
    /// What the current step has weighed, if someone will look at it.
    notes: Option<Notes>,
}

/// In each list the next one is last.
#[derive(Clone)]
enum Phase {
    SplittingByHand(Vec<(VReg, Inst)>),
    Allocating,
    OutOfRegisters(VReg),
    MendingHints(Vec<VReg>),
    Hoisting(spill::Hoisting),
    Done,
}

impl Allocator {
    fn start(code: Code, settings: &Settings, round: Option<Round>) -> Started {
        let mut code = live_edit::input::prepare(code, settings.bugs, input::problem_with)?;
        code.function.set_property(Property::IsSsa, false);
        if settings.is_own_pipeline {
            crate::amdgpu::expand::name_stack_pointer(&mut code.function);
        }
        let regs = PhysRegs::new(&code.function);
        let setting = Arc::new(Setting::new(&code, settings, round)?);
        let used: Vec<VReg> =
            code.function.vregs.keys().filter(|&reg| !code.mentions.of(reg).is_empty()).collect();
        if used.iter().any(|&reg| setting.allocates(&code.function, reg)) {
            code.pack_slots();
        }
        code.track_physical();
        input::drop_physical_kills(&mut code.function, &regs);
        let mut allocator = Allocator {
            queue: Queue::new(&code.function, setting.clone()),
            spills: spill::Spills::new(&code.function),
            workspace: Scratch::default(),
            phase: Phase::SplittingByHand(split::by_hand::parse(
                settings.text(&options::SPLIT),
                &code,
                &setting,
            )?),
            notes: None,
            setting,
            code,
            regs,
        };
        used.iter().for_each(|&reg| weights::update(&mut allocator, reg));
        used.iter().for_each(|&reg| allocator.queue.push(&allocator.code, reg));
        Ok(Box::new(allocator))
    }

    fn class(&self, reg: VReg) -> RegClass {
        self.code.function.vregs[reg].class.unwrap_or_default()
    }

    fn is_unused(&self, reg: VReg) -> bool {
        self.code.mentions.of(reg).is_empty()
    }

    fn note(&mut self, write: impl FnOnce(&mut Notes)) {
        if let Some(notes) = &mut self.notes {
            write(notes);
        }
    }

    /// A new register for a part of `parent`.
    fn new_part(&mut self, parent: VReg) -> VReg {
        let part = self.code.function.new_vreg_like(parent);
        self.code.homes.set_cut_from(part, parent);
        part
    }

    /// The registers made since there were `count`, with their classes widened and their weights worked out.
    #[doc(alias = "calculateRegClassAndHint")]
    fn settle_new_regs(&mut self, count: usize) -> Vec<VReg> {
        let new: Vec<VReg> =
            self.code.function.vregs.keys().skip(count).filter(|&reg| !self.queue.is_parked(reg)).collect();
        for &reg in &new {
            inflate::apply(&mut self.code, reg);
            weights::update(self, reg);
        }
        new
    }

    /// With `cut_at`, the register is split there whatever else could be done.
    fn take_turn(
        &mut self,
        Entry { reg, priority, .. }: Entry,
        cut_at: Option<Inst>,
        detail: Detail,
    ) -> Result<Step, Failure> {
        let standing = (detail == Detail::Full).then(|| interference::standing(self, reg, priority));
        self.notes = standing.as_ref().map(|_| Notes::default());
        let first_def = self.code.interval(reg).main.segments.first().map(|segment| segment.start);
        let inst = first_def.and_then(|slot| self.code.inst_at(slot));
        let block = first_def.map(|slot| self.code.slots().block_at(slot));

        let mut waiting = Vec::new();
        let fate = match cut_at {
            Some(inst) => split::by_hand::split(self, reg, inst, &mut waiting)?,
            None => select::choose(self, reg, &mut waiting, &mut last_chance::Search::default())?,
        };
        match fate.phys() {
            Some(phys) => self.code.assign(reg, phys),
            None if fate == Fate::OutOfRegisters => self.phase = Phase::OutOfRegisters(reg),
            None => {}
        }
        waiting.retain(|&reg| !self.is_unused(reg));
        waiting.iter().for_each(|&reg| self.queue.push(&self.code, reg));

        let regs = [reg.into(), fate.phys().map_or(Reg::NONE, Reg::from)];
        let turn = standing.zip(self.notes.take()).map(|(standing, notes)| Turn {
            reg,
            standing,
            notes,
            fate,
            waiting,
        });
        Ok(step(
            Summary { outcome: fate.outcome(), inst, block, regs },
            turn.map(Box::new).map(Decision::Turn),
        ))
    }

    fn out_of_registers(&self, reg: VReg) -> Failure {
        let function = &self.code.function;
        let (name, class) = (print::reg(function, reg), function.tables().class_name(self.class(reg)));
        let insts = self.code.mentions.insts_in_list_order(function, reg);
        let culprit = insts.iter().find(|&&inst| function.insts[inst].is_inline_asm()).or(insts.last());
        let message =
            format!("ran out of registers: `{name}` needs one of `{class}`, and none can be freed for it");
        Failure::new(message).at(culprit.copied())
    }
}

fn step(summary: Summary, decision: Option<Decision>) -> Step {
    Step { summary, decision: decision.map(|decision| crate::Decision::Greedy(Box::new(decision))) }
}

fn late_step(
    outcome: &'static Outcome,
    reg: Option<VReg>,
    decision: Decision,
    detail: Detail,
) -> Option<Step> {
    let summary =
        Summary { outcome, inst: None, block: None, regs: [reg.map_or(Reg::NONE, Reg::from), Reg::NONE] };
    Some(step(summary, (detail == Detail::Full).then_some(decision)))
}

impl Pass for Allocator {
    fn step(&mut self, detail: Detail) -> Result<Option<Step>, Failure> {
        self.code.unpin_all();
        self.queue.steps += 1;
        loop {
            match std::mem::replace(&mut self.phase, Phase::Allocating) {
                Phase::SplittingByHand(mut left) => {
                    let Some((original, inst)) = left.pop() else { continue };
                    self.phase = Phase::SplittingByHand(left);
                    if let Some(reg) = split::by_hand::holder(self, original, inst) {
                        let entry = self.queue.entry(&self.code, reg);
                        return self.take_turn(entry, Some(inst), detail).map(Some);
                    }
                }
                Phase::Allocating => match self.queue.pop() {
                    Some(Entry { reg, .. }) if self.is_unused(reg) => {}
                    Some(entry) => return self.take_turn(entry, None, detail).map(Some),
                    None => self.phase = Phase::MendingHints(self.queue.take_missed_hints()),
                },
                Phase::OutOfRegisters(reg) => return Err(self.out_of_registers(reg)),
                Phase::MendingHints(mut left) => {
                    let Some(reg) = left.pop() else {
                        self.phase = Phase::Hoisting(spill::Hoisting::new(self));
                        continue;
                    };
                    self.phase = Phase::MendingHints(left);
                    let moves = hint_recolouring::spread_from(self, reg);
                    if !moves.is_empty() {
                        return Ok(late_step(
                            &Decision::RECOLOURED,
                            Some(reg),
                            Decision::Recoloured { reg, moves },
                            detail,
                        ));
                    }
                }
                Phase::Hoisting(mut hoisting) => {
                    if let Some(hoisted) = hoisting.next(self)? {
                        self.phase = Phase::Hoisting(hoisting);
                        return Ok(late_step(
                            &Decision::HOISTED,
                            Some(hoisted.original),
                            Decision::Hoisted(hoisted),
                            detail,
                        ));
                    }
                    self.phase = Phase::Done;
                    let erased = self.queue.erase_parked(&mut self.code);
                    if !erased.is_empty() {
                        return Ok(late_step(&Decision::SWEPT, None, Decision::Swept(erased), detail));
                    }
                }
                Phase::Done => {
                    self.phase = Phase::Done;
                    return Ok(None);
                }
            }
        }
    }

    fn code(&self) -> CodeRef<'_> {
        CodeRef::Machine(&self.code.function)
    }

    fn intervals(&self) -> Option<&LiveIntervals> {
        Some(&self.code.live)
    }

    fn allocation(&self) -> Option<&LiveFunction> {
        Some(&self.code)
    }

    fn checkpoint(&self) -> Box<dyn Pass> {
        Box::new(self.clone())
    }

    fn hand_over(self: Box<Self>) -> Code {
        Code::Live(Box::new(self.code))
    }

    fn into_code(self: Box<Self>) -> Code {
        Code::Machine(Box::new(self.code.function))
    }
}

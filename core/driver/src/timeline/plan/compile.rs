//! A part of `llc`'s own pipeline that starts or stops at allocation or copy propagation. It is run only if every
//! pass in it is one of ours, or has nothing to do on this code.

use super::{Plan, Unplanned, family, has_begun_allocation, tasks};
use crate::analysis::live::LiveIntervals;
use crate::mir::{Function, Reading, VReg, print};
use crate::paste::Document;
use crate::target::{Family, allocation};
use crate::timeline::flags::{Boundary, GREEDY, PROPAGATION, REWRITER};
use crate::timeline::{FlagError, Flags, Task};

/// LLVM 22's passes from `rename-independent-subregs` to the second `machine-cp`, without those that only report.
fn passes(family: Family) -> Vec<&'static str> {
    let (allocation, after) = match family {
        Family::Amdgcn => (
            "rewrite-partial-reg-uses machine-scheduler amdgpu-pre-ra-optimizations si-wqm \
             si-optimize-exec-masking-pre-ra si-form-memory-clauses amdgpu-pre-ra-long-branch-reg greedy \
             virtregrewriter stack-slot-coloring si-lower-sgpr-spills si-pre-allocate-wwm-regs greedy \
             si-lower-wwm-copies virtregrewriter amdgpu-reserve-wwm-regs greedy amdgpu-nsa-reassign \
             amdgpu-rewrite-agpr-copy-mfma virtregrewriter amdgpu-mark-last-scratch-load",
            "si-fix-vgpr-copies si-optimize-exec-masking",
        ),
        Family::AArch64 => (
            "machine-scheduler aarch64-post-coalescer-pass greedy virtregrewriter",
            "aarch64-copyelim aarch64-a57-fp-load-balancing",
        ),
        Family::RiscV => (
            "machine-scheduler greedy virtregrewriter riscv-insert-vsetvli riscv-dead-defs greedy virtregrewriter",
            "riscv-copyelim",
        ),
        Family::X86 => (
            "machine-scheduler greedy x86-tile-config greedy virtregrewriter",
            "x86-lower-tile-copy x86-fp-stackifier x86-lvi-load",
        ),
        _ => ("machine-scheduler greedy virtregrewriter", ""),
    };
    let late = "removeredundantdebugvalues fixup-statepoint-caller-saved postra-machine-sink shrink-wrap \
                prologepilog machine-latecleanup branch-folder tailduplication machine-cp";
    let lists = [super::RENAMING, allocation, "stack-slot-coloring machine-cp machinelicm", after, late];
    lists.into_iter().flat_map(str::split_whitespace).collect()
}

pub fn is_late(boundary: Boundary) -> bool {
    [GREEDY, REWRITER, PROPAGATION].contains(&boundary.pass)
}

/// Whether `stop` means one round of allocation among several, which cannot be told apart before there is MIR.
pub fn depends_on_round(triple: &str, stop: Boundary) -> bool {
    let is_x86 = triple.starts_with("x86") || triple.get(2..4) == Some("86");
    [GREEDY, REWRITER].contains(&stop.pass) && triple.starts_with("riscv") || stop.pass == GREEDY && is_x86
}

/// What stands for one of LLVM's passes.
enum Standin {
    Ours(&'static str),
    Idle,
    Missing,
}

/// `start` is no earlier than `rename-independent-subregs`. With no stop, the run goes as far as it can.
pub fn between(flags: &Flags, document: &Document, start: Boundary) -> Result<Plan, Unplanned> {
    let all = passes(family(document).unwrap_or(Family::Unknown));
    let place = |boundary: Boundary, edge| {
        let mut runs = (0..all.len()).filter(|&at| all[at] == boundary.pass);
        let is_off = boundary.pass == PROPAGATION && flags.is("disable-copyprop", "true");
        let at =
            runs.nth(boundary.instance).filter(|_| !is_off).map(|at| at + usize::from(boundary.is_after));
        at.ok_or_else(|| (boundary.word(edge), FlagError::NotInPipeline(boundary.pass)))
    };
    let first = place(start, "start")?;
    let end = match flags.stop {
        Some(stop) if !is_late(stop) => {
            return Err((stop.word("stop"), FlagError::MissingPassesAfter(start.pass)));
        }
        Some(stop) => place(stop, "stop")?,
        None => all.len(),
    };
    let (mut names, mut missing) = (Vec::new(), Vec::new());
    for at in first..end {
        let instance = all[..at].iter().filter(|&&earlier| earlier == all[at]).count();
        match standin(all[at], instance, flags, document) {
            Standin::Ours(name) => names.push(name),
            Standin::Idle => {}
            Standin::Missing => missing.push(all[at]),
        }
        if flags.stop.is_none() && !missing.is_empty() {
            break;
        }
    }
    let blamed = flags.stop.map_or_else(|| start.word("start"), |stop| stop.word("stop"));
    let note = match (flags.stop, names.last()) {
        (Some(stop), _) if end < first => return Err((blamed, FlagError::NotInPipeline(stop.pass))),
        (Some(_), _) if missing.is_empty() => None,
        (None, Some(last)) => Some(format!(
            "Stopped after `{last}`; llc goes on with {}, which lanescope does not have",
            missing.first().map_or("passes".into(), |next| format!("`{next}`"))
        )),
        (None, None) if missing.is_empty() => {
            return Err((blamed, FlagError::MissingPassesAfter(start.pass)));
        }
        _ => {
            let last_missing = (first..end).rfind(|&at| missing.last() == Some(&all[at])).unwrap_or(first);
            let resume = (last_missing..end).find(|&at| [GREEDY, PROPAGATION].contains(&all[at]));
            let resume = resume.map(|at| Boundary {
                pass: all[at],
                instance: all[..at].iter().filter(|&&earlier| earlier == all[at]).count(),
                is_after: false,
            });
            return Err((blamed, FlagError::MissingPasses { missing, resume }));
        }
    };
    Ok(Plan { tasks: tasks(&names), notes: Vec::from_iter(note) })
}

/// Where code with no start named has got to, if that is past the coalescer.
pub fn reached(document: &Document, stop: Boundary) -> Option<Boundary> {
    let module = &document.module;
    if !module.any(&|function| !function.vregs.is_empty()) {
        return Some(Boundary { is_after: false, ..stop });
    }
    let rounds = passes(family(document)?).into_iter().filter(|&pass| pass == GREEDY).count();
    let last_round = Boundary { pass: GREEDY, instance: rounds - 1, is_after: false };
    module.any(&has_begun_allocation).then_some(last_round)
}

fn standin(pass: &'static str, instance: usize, flags: &Flags, document: &Document) -> Standin {
    let module = &document.module;
    let has_reg = |is: &(dyn Fn(&Function, VReg) -> bool + Sync)| {
        module.any(&|function| {
            let operands = function.all_insts().flat_map(|inst| function.reg_operands(inst));
            operands.filter_map(|operand| operand.reg.vreg()).any(|reg| is(function, reg))
        })
    };
    let has_opcode = |stem: &str| {
        module.any(&|function| function.all_insts().any(|inst| print::opcode(function, inst).contains(stem)))
    };
    let has_tiles = || has_reg(&|function, reg| print::class(function, reg) == "tile");
    let has_whole_waves = || has_reg(&allocation::is_whole_wave);
    let has_vectors = || {
        has_reg(&|function, reg| {
            function.vregs[reg].class.is_some_and(|it| function.target.class_traits(it).is_rvv())
        })
    };
    let ours_if = |has_work: bool, name| if has_work { Standin::Ours(name) } else { Standin::Idle };
    let missing_if = |has_work: bool| if has_work { Standin::Missing } else { Standin::Idle };
    match (pass, instance, family(document).unwrap_or(Family::Unknown)) {
        (GREEDY, 0, Family::Amdgcn) => Standin::Ours("greedy<sgpr>"),
        // Plain `greedy` says why it cannot repeat this round of a compile.
        (GREEDY, 1, Family::Amdgcn) if flags.reading() == Reading::Compile => {
            ours_if(has_whole_waves(), GREEDY)
        }
        (GREEDY, 1, Family::Amdgcn) => ours_if(has_whole_waves(), "greedy<wwm>"),
        (GREEDY, _, Family::Amdgcn) => Standin::Ours("greedy<vgpr>"),
        (GREEDY, 0, Family::RiscV) => ours_if(has_vectors(), "greedy<rvv>"),
        (GREEDY, 0, Family::X86) | ("x86-tile-config", ..) => missing_if(has_tiles()),
        (REWRITER, 0, Family::RiscV) => ours_if(has_vectors(), REWRITER),
        (REWRITER, 1, Family::Amdgcn) => ours_if(has_whole_waves(), REWRITER),
        ("si-lower-wwm-copies" | "amdgpu-reserve-wwm-regs", ..) => {
            let reserves = |function: &Function| {
                function
                    .header
                    .node("machineFunctionInfo.wwmReservedRegs")
                    .is_some_and(|it| !it.items().is_empty())
            };
            missing_if(has_whole_waves() || has_opcode("WWM") || module.any(&reserves))
        }
        ("amdgpu-nsa-reassign", ..) => missing_if(has_opcode("_nsa_")),
        ("amdgpu-rewrite-agpr-copy-mfma", ..) => missing_if(has_opcode("V_MFMA")),
        ("aarch64-post-coalescer-pass", ..) => missing_if(has_opcode("COALESCER_BARRIER")),
        ("riscv-insert-vsetvli", ..) => {
            missing_if(has_vectors() || has_opcode("PseudoV") || has_opcode("PseudoReadVL"))
        }
        ("riscv-dead-defs", ..) => missing_if(module.any(&|function| has_dead_def(function, flags))),
        // On RISC-V the passes before it could leave dead defs, which the input does not show.
        ("machine-scheduler", _, Family::AArch64 | Family::X86) => {
            missing_if(!flags.is("enable-misched", "false"))
        }
        _ if Task::named(pass).is_ok() => Standin::Ours(pass),
        _ => Standin::Missing,
    }
}

fn has_dead_def(function: &Function, flags: &Flags) -> bool {
    LiveIntervals::compute(function, flags.settings.bugs).is_ok_and(|live| {
        live.iter().any(|(_, it)| it.main.segments.iter().any(|segment| segment.end.is_dead()))
    })
}

//! Which passes run, where the flags name only a start or a stop, or nothing.

mod compile;

use super::flags::{
    ALLOCATION, Boundary, COALESCER, GREEDY, LIVE_VARIABLES, PHI_ELIMINATION, PROPAGATION, RELAXATION,
    REWRITER,
};
use super::{FlagError, Flags, Task};
use crate::analysis::mentions::{Mention, Mentions};
use crate::mir::{Function, Inst, Module, Property, RegFlags};
use crate::pass::amdgpu::lower_control_flow;
use crate::pass::rename_subregs;
use crate::paste::{Document, Form};
use crate::tables::Opcode;
use crate::target::{Family, late_hooks};

const RENAMING: &str = rename_subregs::KIND.name;
const EXPANSION: &str = "postrapseudos";
pub(super) const HUGE_SIZE: &str = "huge-size-for-split";

#[derive(Default)]
pub(super) struct Plan {
    pub tasks: Vec<Task>,
    /// What `llc` would run too.
    pub notes: Vec<String>,
}

/// The flag that cannot be followed, and why.
type Unplanned = (String, FlagError);

pub(super) fn plan(flags: &Flags, document: &Document) -> Result<Plan, Unplanned> {
    let plan = choose(flags, document)?;
    let allocates = plan.tasks.iter().any(|task| task.name().starts_with(GREEDY));
    if allocates && let Some(size) = flags.others.get(HUGE_SIZE) {
        let flag = format!("-{HUGE_SIZE}={size}");
        Err((flag.clone(), FlagError::ChangesGreedy(flag)))
    } else if allocates && flags.tasks.is_none() && flags.is("O", "0") {
        Err(("-O0".to_owned(), FlagError::NoGreedyAtO0))
    } else {
        Ok(plan)
    }
}

fn choose(flags: &Flags, document: &Document) -> Result<Plan, Unplanned> {
    let is_bounded = flags.start.is_some() || flags.stop.is_some();
    let mut plan = match &flags.tasks {
        Some(named) if is_for_students(named, document) => {
            return Ok(Plan {
                tasks: between(lowered_first(named, document), flags.start, flags.stop)?,
                notes: Vec::new(),
            });
        }
        Some(named) => {
            // Machine code joins the whole pipeline after selection.
            let joins = document.form != Form::Ir && named.starts_with(&tasks(&["pipeline"]));
            let named = if joins { machine_pipeline(document) } else { named.clone() };
            let tasks = between(named, flags.start, flags.stop)?;
            return Ok(Plan { notes: Vec::from_iter(shortcut(&tasks).filter(|_| joins)), tasks });
        }
        None if document.form == Form::Ir => {
            if let Some(stop) =
                flags.stop.filter(|&stop| compile::depends_on_round(&document.target.triple, stop))
            {
                let (missing, resume) = (vec!["instruction selection"], Some(Boundary::before(GREEDY)));
                return Err((stop.word("stop"), FlagError::MissingPasses { missing, resume }));
            }
            Plan { tasks: between(tasks(&["pipeline"]), flags.start, flags.stop)?, notes: Vec::new() }
        }
        None if flags.start.into_iter().chain(flags.stop).any(compile::is_late) => {
            around_allocation(flags, document)?
        }
        None if is_bounded => carried_on(flags, document)?,
        None => {
            let tasks = suitable_tasks(document);
            let round =
                position(&tasks, GREEDY).and_then(|_| compile::reached(document, Boundary::before(GREEDY)));
            Plan { notes: Vec::from_iter(round.map(|round| assumed(round.word("stop")))), tasks }
        }
    };
    if flags.is("O", "0") && position(&plan.tasks, COALESCER).is_some() {
        return Err(("-O0".to_owned(), FlagError::NoCoalescerAtO0));
    }
    if flags.is("O", "0") {
        plan.tasks.retain(|task| task.name() != LIVE_VARIABLES && !matches!(task, Task::Analysis(_)));
    }
    let skipped = skipped_passes(flags, document, &plan.tasks);
    Ok(Plan { notes: skipped.into_iter().chain(plan.notes).collect(), ..plan })
}

/// They need not know which passes come first, and no `llc` gives an answer to keep to.
fn is_for_students(named: &[Task], document: &Document) -> bool {
    matches!(named.first(), Some(Task::Pass(kind)) if kind.colours_a_graph() && document.form != Form::Ir)
        || document.form == Form::Plain && !named.starts_with(&tasks(&["pipeline"]))
}

/// `named`, after the passes that take the code out of SSA if it needs them and the first of `named` is a later one.
fn lowered_first(named: &[Task], document: &Document) -> Vec<Task> {
    let all = machine_pipeline(document);
    let lowering = &all[..position(&all, COALESCER).unwrap_or(0)];
    let is_later = matches!(named.first(), Some(first @ Task::Pass(_)) if !lowering.contains(first));
    let start = position(lowering, next_pass(&document.module)).filter(|_| is_later);
    [start.map_or(&[][..], |start| &lowering[start..]), named].concat()
}

/// Our own pipeline goes straight from the coalescer to allocation.
fn shortcut(tasks: &[Task]) -> Option<String> {
    position(tasks, GREEDY).filter(|&at| at > 0).map(|_| {
        "Left out `machine-scheduler` and the target's own passes before `greedy`, and allocated all classes at once, \
         so this is not the allocation of a compile"
            .to_owned()
    })
}

/// A part of LLVM's own pipeline that starts or stops past the coalescer's neighbours.
fn around_allocation(flags: &Flags, document: &Document) -> Result<Plan, Unplanned> {
    let start = flags.start.or_else(|| compile::reached(document, flags.stop?));
    if let Some(start) = start.filter(|&start| compile::is_late(start) || start.pass == RENAMING) {
        let mut plan = compile::between(flags, document, start)?;
        plan.notes.extend(flags.start.is_none().then(|| assumed(start.word("stop"))));
        return Ok(plan);
    }
    let early = Flags { stop: Some(Boundary::before(RENAMING)), ..flags.clone() };
    let early = carried_on(&early, document)?;
    let late = compile::between(flags, document, Boundary::before(RENAMING))?;
    Ok(Plan { tasks: [early.tasks, late.tasks].concat(), notes: [early.notes, late.notes].concat() })
}

/// The text does not show whether it has been through the passes that we lack.
fn assumed(stop: String) -> String {
    format!("Took this to be the code that `llc {stop}` prints, with all earlier passes done")
}

/// Only the rewriter marks a register `renamable`, so a round of allocation has left the virtual ones.
fn has_begun_allocation(function: &Function) -> bool {
    let mut operands = function.all_insts().flat_map(|inst| function.reg_operands(inst));
    matches!(function.target.family, Family::Amdgcn | Family::RiscV)
        && !function.vregs.is_empty()
        && operands.any(|operand| operand.flags.contains(RegFlags::RENAMABLE))
}

/// LLVM has passes up to PHI elimination that are not here.
fn skipped_passes(flags: &Flags, document: &Document, tasks: &[Task]) -> Option<String> {
    position(tasks, PHI_ELIMINATION)
        .filter(|&at| at > 0 && !matches!(document.form, Form::Ir | Form::Plain))?;
    let cause = match flags.start {
        Some(start) if start.pass == LIVE_VARIABLES && family(document) != Some(Family::Amdgcn) => {
            return None;
        }
        Some(_) => "The run starts before PHI elimination",
        None if document.module.any(&lacks_kill_flags) => {
            "This MIR lacks the kill flags that llc has by PHI elimination, so it was written by hand or stopped earlier"
        }
        None => return None,
    };
    Some(format!(
        "{cause}. LLVM's other passes before that one were not run; for MIR that has been through them, use \
         `llc {} -stop-before={PHI_ELIMINATION}`",
        Flags { tasks: Some(Vec::new()), ..flags.clone() }.for_compiling()
    ))
}

/// Whether some value ends in the block that defines it, with no flag to say so.
fn lacks_kill_flags(function: &Function) -> bool {
    let mentions = Mentions::new(function);
    function.vregs.keys().any(|reg| {
        let mut operands = mentions.operands(function, reg).filter(|(_, it)| it.is_def() || it.reads());
        let Some((first, _)) = operands.clone().next() else { return false };
        operands.all(|(Mention { inst, .. }, operand)| {
            function.block_of(inst) == function.block_of(first.inst)
                && (operand.is_def() || function.opcode(inst) != Opcode::PHI)
                && !operand.flags.intersects(RegFlags::KILLED | RegFlags::DEAD)
        })
    })
}

fn tasks(names: &[&str]) -> Vec<Task> {
    names.iter().flat_map(|name| Task::named(name)).flatten().collect()
}

fn position(tasks: &[Task], name: &str) -> Option<usize> {
    tasks.iter().position(|task| task.name() == name)
}

fn family(document: &Document) -> Option<Family> {
    document.module.functions.first().map(|function| function.target.family)
}

fn machine_pipeline(document: &Document) -> Vec<Task> {
    let family = family(document).unwrap_or(Family::Unknown);
    let mut all = Task::pipeline(family);
    all.retain(|task| !matches!(task, Task::Pass(kind) if kind.takes_ir()));
    all
}

/// How many of `tasks` come before the boundary. `edge` is `start` or `stop`.
fn place(tasks: &[Task], boundary: Boundary, edge: &str) -> Result<usize, Unplanned> {
    let pass = match boundary.pass {
        ALLOCATION if boundary.is_after => REWRITER,
        ALLOCATION => GREEDY,
        pass => pass,
    };
    let mut runs = (0..tasks.len()).filter(|&at| tasks[at].name() == pass);
    let at = runs.nth(boundary.instance).map(|at| at + usize::from(boundary.is_after));
    at.ok_or_else(|| (boundary.word(edge), FlagError::NotInPipeline(boundary.pass)))
}

fn between(
    tasks: Vec<Task>,
    start: Option<Boundary>,
    stop: Option<Boundary>,
) -> Result<Vec<Task>, Unplanned> {
    let first = start.map_or(Ok(0), |start| place(&tasks, start, "start"))?;
    let Some(stop) = stop else { return Ok(tasks[first..].to_vec()) };
    let chosen = tasks.get(first..place(&tasks, stop, "stop")?);
    chosen.map(<[Task]>::to_vec).ok_or_else(|| (stop.word("stop"), FlagError::NotInPipeline(stop.pass)))
}

/// A part of LLVM's own pipeline. With no start, it begins where the code is.
fn carried_on(flags: &Flags, document: &Document) -> Result<Plan, Unplanned> {
    let all = machine_pipeline(document);
    let start = flags.start.unwrap_or_else(|| {
        let due = next_pass(&document.module);
        // Code that needs none of the passes up to the stop still goes through that one.
        let last = flags.stop.filter(|stop| position(&all, stop.pass) < position(&all, due));
        let pass = last.map(|stop| stop.pass).filter(|pass| position(&all, pass).is_some());
        Boundary::before(pass.unwrap_or(due))
    });
    let only_renames = flags.stop.is_some_and(|stop| stop.pass == RENAMING);
    if start.is_after
        && [COALESCER, RENAMING, ALLOCATION, EXPANSION, RELAXATION].contains(&start.pass)
        && !only_renames
    {
        return Err((start.word("start"), FlagError::MissingPassesAfter(start.pass)));
    }
    let is_early = place(&all, start, "start")? <= position(&all, RENAMING).unwrap_or(0);
    let last_early = if start.pass == RENAMING { RENAMING } else { COALESCER };
    let stop = flags.stop.unwrap_or(Boundary::after(if is_early { last_early } else { RELAXATION }));
    // `llc` ties control-flow lowering to PHI elimination, so no boundary falls between the two.
    let tied = position(&all, lower_control_flow::KIND.name).map(|at| all[at].name());
    let past_tied = |edge: Boundary| match tied {
        Some(pass) if edge.is_after && edge.pass == PHI_ELIMINATION => Boundary { pass, ..edge },
        _ => edge,
    };
    let tasks = between(all, Some(past_tied(start)), Some(past_tied(stop)))?;
    let ends_in_coalescer = tasks.last().is_some_and(|last| last.name() == COALESCER);
    let note = if flags.stop.is_none() {
        Some(format!("Stopped after `{}`; llc goes on with passes that lanescope does not have", stop.pass))
    } else if ends_in_coalescer
        && family(document) == Some(Family::Hexagon)
        && !flags.is("hexagon-expand-condsets", "false")
    {
        Some(
            "Left out `expand-condsets`, which llc runs on Hexagon before it stops after the coalescer"
                .into(),
        )
    } else {
        None
    };
    Ok(Plan { notes: shortcut(&tasks).into_iter().chain(note).collect(), tasks })
}

/// The first pass of the pipeline that some function has not been through.
fn next_pass(module: &Module) -> &'static str {
    if module.any(&needs_lowering) {
        if module.any(&|it| !it.has_property(Property::IsSsa) || it.header.is_cut()) {
            PHI_ELIMINATION
        } else {
            LIVE_VARIABLES
        }
    } else if module.any(&|function| !function.vregs.is_empty()) {
        COALESCER
    } else if module.any(&|function| has_opcode(function, &[Opcode::COPY])) {
        EXPANSION
    } else {
        RELAXATION
    }
}

fn suitable_tasks(document: &Document) -> Vec<Task> {
    let module = &document.module;
    let is_evidence = !document.given.is_empty() || !document.complaints.is_empty();
    let has_sizes = module.functions.first().is_some_and(|function| late_hooks(&function.target).is_some());
    if is_evidence || module.any(&|function| has_opcode(function, &[Opcode::UNKNOWN])) {
        return Vec::new();
    }
    match next_pass(module) {
        COALESCER if document.precedes(GREEDY) || module.any(&has_begun_allocation) => tasks(&[ALLOCATION]),
        COALESCER => tasks(&[COALESCER]),
        EXPANSION | RELAXATION if document.precedes("machinecopyprop") => tasks(&[PROPAGATION]),
        EXPANSION | RELAXATION if has_sizes => tasks(&[RELAXATION]),
        EXPANSION | RELAXATION => Vec::new(),
        pass => {
            let (start, stop) = (Boundary::before(pass), Boundary::after(COALESCER));
            between(machine_pipeline(document), Some(start), Some(stop)).unwrap_or_default()
        }
    }
}

fn has_opcode(function: &Function, opcodes: &[Opcode]) -> bool {
    function.insts.values().any(|inst| opcodes.contains(&inst.opcode))
}

fn needs_lowering(function: &Function) -> bool {
    let has_open_tie = |inst: Inst| {
        let operands = function.operands(inst);
        function.reg_operands(inst).filter(|operand| operand.is_use()).any(|source| {
            let def = source.tied.and_then(|at| operands.get(usize::from(at))?.reg());
            def.is_some_and(|def| def.reg != source.reg && def.reg.vreg().is_some())
        })
    };
    match function.header.flag(Property::IsSsa.key()) {
        Some(true) if !function.vregs.is_empty() => true,
        stated => {
            has_opcode(function, &[Opcode::PHI, Opcode::REG_SEQUENCE, Opcode::INSERT_SUBREG])
                || (stated.is_none() && function.all_insts().any(has_open_tie))
        }
    }
}

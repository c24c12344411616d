//! The completed flags, with the other values that the page's controls offer.

use lanescope_core::mir::{Function, Reading};
use lanescope_core::pass::{self, PassKind, coalescer, colouring, relax, rewriter};
use lanescope_core::paste::Form;
use lanescope_core::target::known_triples;
use lanescope_core::timeline::{FlagError, Flags, Input, Task, Timeline};
use lanescope_protocol::{Answer, Choice, Choices, PassOption, Refusal, Remedy, RunLine};

pub fn of(input: &Input, timeline: Option<&Timeline>) -> Choices {
    let flags = &input.flags;
    let code = timeline.and_then(|timeline| timeline.output().machine());
    let cpu = code.map_or(&flags.target.cpu, |code| &code.target.spec.cpu);
    let has_two_answers =
        !matches!(input.document.form, Form::Ir | Form::Plain) && flags.passes().next().is_some();
    let run_lines = input.document.run_lines.iter();
    let choice = |chosen: &str, offered: Vec<&str>| Choice {
        chosen: chosen.to_owned(),
        offered: offered.into_iter().map(str::to_owned).collect(),
    };
    // A round of allocation or the rewriter is of little use alone.
    let names = pass::all().map(|kind| kind.name).filter(|name| !name.contains('<'));
    let names = names.map(|name| if name == rewriter::KIND.name { "regalloc" } else { name });
    // Between the dumps of a log, LLVM ran passes that our pipeline lacks.
    let pipeline = (input.document.form != Form::Dump).then_some("pipeline");
    let passes = ["none"].into_iter().chain(pipeline).chain(names);
    let mut all_options: Vec<PassOption> = Vec::new();
    for option in flags.passes().flat_map(|kind| options(kind, flags)) {
        if all_options.iter().all(|known| known.name != option.name) {
            all_options.push(option);
        }
    }
    let stages = timeline.iter().flat_map(|timeline| timeline.stages());
    let relaxed = stages.filter(|stage| stage.name == relax::KIND.name).filter_map(|it| it.input().machine());
    for range in relaxed.flat_map(relax::options_for) {
        all_options.iter_mut().for_each(|option| option.is_branch_range |= option.name == range.name);
    }
    Choices {
        triple: choice(
            &flags.target.triple,
            if input.document.form == Form::Plain { Vec::new() } else { known_triples() },
        ),
        cpu: choice(cpu, code.iter().flat_map(|code| code.target.processors()).collect()),
        passes: choice(&pass_list(flags), passes.collect()),
        options: all_options,
        cpu_reason: code.map(|code| cpu_reason(input, code)).unwrap_or_default(),
        answer: has_two_answers.then_some(match flags.reading() {
            Reading::Compile => Answer::Compile,
            Reading::RunPass => Answer::RunPass,
        }),
        rival: rival(input),
        is_dump: input.document.form == Form::Dump,
        run_lines: run_lines.map(|line| RunLine { line: line.line, words: line.words.clone() }).collect(),
        // A link has all the flags, and follows the first line if that gives the same.
        followed: input.run_line.or_else(|| input.flags_beyond_run_line().run_line?.checked_sub(1)),
        refusal: refusal(input),
    }
}

/// The passes of a textbook's coalescer and of LLVM's, each after the same others, if this run is either.
fn rival(input: &Input) -> Option<[String; 2]> {
    let (last, earlier) = input.flags.tasks().split_last()?;
    let textbook = match last {
        Task::Pass(kind) if kind.colours_a_graph() => kind.name,
        _ if input.document.form == Form::Plain && last.name() == coalescer::KIND.name => {
            colouring::ITERATED.name
        }
        _ => return None,
    };
    let earlier: String = earlier.iter().flat_map(|task| [task.name(), ","]).collect();
    Some([textbook, coalescer::KIND.name].map(|name| format!("{earlier}{name}")))
}

fn cpu_reason(input: &Input, code: &Function) -> String {
    let (used, flag) = (&*code.target.spec.cpu, &*input.flags.target.cpu);
    match code.header.attribute("target-cpu") {
        _ if input.document.form == Form::Ir => {
            format!("Instructions are selected for `{used}`, and for no other.")
        }
        Some(own) if own == used && !flag.is_empty() && flag != own => {
            format!(
                "`{used}` is in use: the function's `\"target-cpu\"` overrides `-mcpu={flag}`, as in llc."
            )
        }
        Some(own) if own == used => format!("`{used}` is in use, from the function's `\"target-cpu\"`."),
        _ if !used.is_empty() => format!("`{used}` is in use, from the flags."),
        None if flag.is_empty() => "None is named, so the target's default is in use.".to_owned(),
        own => format!("LLVM 22 does not know `{}`, so the target's default is in use.", own.unwrap_or(flag)),
    }
}

fn refusal(input: &Input) -> Option<Refusal> {
    let refused = &input.flags.refused;
    let texts: Vec<String> = refused.iter().map(ToString::to_string).collect();
    let remedy = match &refused.last()?.cause {
        FlagError::NeedsLlc { command, .. } => Remedy::Command(format!("{command} input.ll -o -")),
        _ => Remedy::Flags(input.flags_without_refused().to_string()),
    };
    Some(Refusal { text: texts.join("; "), line: refused.iter().find_map(|refusal| refusal.line), remedy })
}

fn pass_list(flags: &Flags) -> String {
    let names: Vec<&str> = flags.tasks().iter().map(|task| task.name()).collect();
    match names[..] {
        [] if flags.tasks.is_none() => String::new(),
        [] => "none".to_owned(),
        // The passes that leave SSA come before it unasked.
        [.., last]
            if flags.passes().last().is_some_and(PassKind::colours_a_graph)
                && !names.contains(&coalescer::KIND.name) =>
        {
            last.to_owned()
        }
        _ => {
            let is_all = |name: &&str| Task::named(name).is_ok_and(|all| all == flags.tasks());
            ["pipeline", "regalloc"].into_iter().find(is_all).map_or_else(|| names.join(","), str::to_owned)
        }
    }
}

/// An option that LLVM names after a target is offered only for that target.
fn options(kind: &'static PassKind, flags: &Flags) -> impl Iterator<Item = PassOption> {
    let is_foreign = |name: &str| {
        let targets = [
            ("amdgpu-", "amdgcn"),
            ("vgprs", "amdgcn"),
            ("sgprs", "amdgcn"),
            ("aarch64-", "aarch64"),
            ("riscv-", "riscv"),
        ];
        targets
            .iter()
            .any(|(prefix, triple)| name.starts_with(prefix) && !flags.target.triple.starts_with(triple))
    };
    kind.options.iter().filter(move |option| !is_foreign(option.name)).map(|option| PassOption {
        name: option.name.to_owned(),
        help: option.help.to_owned(),
        default: option.default.to_owned(),
        value: flags.settings.options.get(option.name).map_or(option.default, String::as_str).to_owned(),
        is_branch_range: false,
    })
}

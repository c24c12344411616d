//! Each stage of the engine by itself: its time, the memory it adds, and how both grow with the input.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use lanescope_core::link::Link;
use lanescope_core::pass::{Code, Detail, Failure};
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{self, Checking, Timeline};
use lanescope_core::view::{Aim, Picture, Request, Size, Source, Viewer};
use peak_alloc::PeakAlloc;
use xshell::Shell;

use super::inputs::Input;
use super::table::{self, elapsed_ms, growth_per_tenfold, median, percentile};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

#[derive(Clone, Copy)]
struct Cost {
    ms: f64,
    megabytes: f64,
}

/// What each stage cost, in the order in which they were first timed.
#[derive(Default)]
struct Costs(Vec<(&'static str, Cost)>);

impl Costs {
    /// Adds to the stage's time, for files of many functions.
    fn time<T>(&mut self, stage: &'static str, work: impl FnOnce() -> T) -> T {
        HEAP.reset_peak_usage();
        let (heap, began) = (HEAP.current_usage(), Instant::now());
        let result = black_box(work());
        let (ms, megabytes) = (elapsed_ms(began), (HEAP.peak_usage() - heap) as f64 / 1e6);
        match self.0.iter_mut().find(|(known, _)| *known == stage) {
            Some((_, cost)) => *cost = Cost { ms: cost.ms + ms, megabytes: cost.megabytes.max(megabytes) },
            None => self.0.push((stage, Cost { ms, megabytes })),
        }
        result
    }
}

pub fn measure(shell: &Shell, inputs: &[Input], runs: u32) -> Result<()> {
    let mut measured = Vec::new();
    for input in inputs {
        let text = shell.read_file(&input.path)?;
        match (0..runs).map(|_| stages(&text, input)).collect::<Result<Vec<_>>>() {
            Ok(runs) => measured.push((input, medians(&runs))),
            Err(error) => eprintln!("{}: {error}", input.path.display()),
        }
    }
    // A pipeline has other stages than a single pass.
    for alike in measured.chunk_by(|(a, _), (b, _)| a.has_peer() == b.has_peer()) {
        print_stages(alike);
    }
    let columns =
        ["input", "instructions", "steps", "forwards, 95%", "back, 95%", "slowest seek", "diff, 95%"];
    table::head("The timeline, in ms", &columns);
    measured.iter().try_for_each(|(input, _)| moves(&shell.read_file(&input.path)?, input))
}

fn print_stages(measured: &[(&Input, Costs)]) {
    let stages = measured.iter().take(1).flat_map(|(_, Costs(costs))| costs.iter().map(|&(stage, _)| stage));
    let columns: Vec<_> = ["input", "instructions"].into_iter().chain(stages).collect();
    table::head("The library, in ms", &columns);
    for (input, Costs(costs)) in measured {
        table::row(input, costs.iter().map(|(_, cost)| table::cell(cost.ms)));
    }
    table::head("Growth for ten times the input: time / memory", &columns);
    for [(small, Costs(less)), (large, Costs(more))] in measured.array_windows() {
        let growth = |less, more| growth_per_tenfold((small.instructions, less), (large.instructions, more));
        let cell = |((_, a), (_, b)): (&(_, Cost), &(_, Cost))| {
            [growth(a.ms, b.ms), growth(a.megabytes, b.megabytes)].map(table::cell).join(" / ")
        };
        if small.family == large.family {
            table::row(large, less.iter().zip(more).map(cell));
        }
    }
}

fn medians(runs: &[Costs]) -> Costs {
    let stages = runs.first().into_iter().flat_map(|first| first.0.iter().enumerate());
    let of = |at: usize, figure: fn(&Cost) -> f64| median(runs.iter().map(|run| figure(&run.0[at].1)));
    let cost = |at| Cost { ms: of(at, |cost| cost.ms), megabytes: of(at, |cost| cost.megabytes) };
    Costs(stages.map(|(at, &(stage, _))| (stage, cost(at))).collect())
}

fn stages(text: &str, input: &Input) -> Result<Costs> {
    let mut costs = Costs::default();
    let read = costs.time("read", || timeline::Input::read(text, &input.flags, &Embedded))?;
    for function in 0..read.names().len() {
        let code = read.code(function).context("a function is missing")?;
        passes(code.clone(), input, &mut costs).map_err(|failure| anyhow!(failure.message))?;
        let mut timeline = costs.time("timeline", || recorded(Timeline::new(code, &input.flags)));
        costs.time("print", || timeline.output().text());
        costs.time("check", || timeline.check_ends(Checking::All));
        costs.time("diff", || timeline.diff_stage(0, 1000));
        let source = Source { input: &read, function, timeline: Some(&timeline) };
        for (stage, picture) in
            [("blocks", Picture::Blocks), ("lanes", Picture::Lanes), ("offsets", Picture::Offsets)]
        {
            costs.time(stage, || Viewer::default().answer(source, &request(picture)));
        }
    }
    costs.time("link", || Link { input: text.to_owned(), ..Link::default() }.to_fragment())?;
    Ok(costs)
}

/// A single pass is timed in two parts, and each pass of a pipeline as a whole.
fn passes(mut code: Code, input: &Input, costs: &mut Costs) -> Result<(), Failure> {
    for kind in input.flags.passes() {
        let (start, steps) = if input.has_peer() { ("start", "steps") } else { (kind.name, kind.name) };
        let mut pass = costs.time(start, || (kind.start)(code, &input.flags.settings))?;
        let mut decisions = std::iter::from_fn(|| pass.step(Detail::Summary).transpose());
        costs.time(steps, || decisions.try_for_each(|step| step.map(drop)))?;
        costs.time("checkpoint", || drop(pass.checkpoint()));
        code = pass.into_code();
    }
    Ok(())
}

fn request(picture: Picture) -> Request {
    Request {
        picture,
        size: Size::new(1000.0, 800.0),
        camera: Default::default(),
        aim: Aim::Stay,
        selection: Default::default(),
        state: Default::default(),
        part: None,
        shows_debug: false,
        named: Vec::new(),
        export: false,
    }
}

fn recorded(mut timeline: Timeline) -> Timeline {
    let began = Instant::now();
    timeline.advance(&|| elapsed_ms(began), f64::INFINITY);
    timeline
}

fn moves(text: &str, input: &Input) -> Result<()> {
    let read = timeline::Input::read(text, &input.flags, &Embedded)?;
    let mut timeline = recorded(read.timeline(0).context("the input has no function")?);
    let last = timeline.last_step();
    let mut diffs = Vec::new();
    let mut show = |step: usize| {
        let began = Instant::now();
        timeline.seek(step);
        black_box(timeline.explanation());
        let (ms, began) = (elapsed_ms(began), Instant::now());
        black_box(timeline.diff_step(1000));
        diffs.push(elapsed_ms(began));
        ms
    };
    // Multiples of 7 modulo 20 jump back and forth over the whole run.
    let seek = percentile((1..=20).map(|turn| show(last - last * (turn * 7 % 20) / 20)), 1.0);
    let nearby = last / 2..=last.min(last / 2 + 200);
    let forwards = percentile(nearby.clone().map(&mut show), 0.95);
    let back = percentile(nearby.rev().map(&mut show), 0.95);
    let figures = [forwards, back, seek, percentile(diffs, 0.95)].map(table::cell);
    table::row(input, [last.to_string()].into_iter().chain(figures));
    Ok(())
}

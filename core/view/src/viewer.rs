//! Answers requests for the pictures of one run, and keeps what they share.

use super::blocks::Blocks;
use super::interference::{self, Interference};
use super::lanes::{Intervals, Lanes, Tally};
use super::listing::Listing;
use super::offsets::Offsets;
use super::registers::{self, Registers};
use super::subject::Subject;
use super::wavefront::Wavefront;
use super::{Aim, Camera, Framing, Picture, Request, Scene, Size, code, dag};
use crate::ir::dag::Dag;
use crate::pass;
use crate::paste::Form;
use crate::sorting::Sorting;
use crate::timeline::{Input, Stage, Timeline};

/// The largest picture that is exported whole. Browsers make no much larger PNG at twice this size.
const MAX_FILE: Size = Size::new(4000.0, 8000.0);

#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub input: &'a Input,
    /// A position in `input.names()`.
    pub function: usize,
    /// On the step to draw. A pasted DAG has none.
    pub timeline: Option<&'a Timeline>,
}

#[derive(Default)]
pub struct Viewer {
    /// The step of `listing` and `lanes`, and whether they list debug instructions.
    step: Option<(usize, bool)>,
    /// For the code after the step, and for that before it.
    lanes: [Option<Lanes>; 2],
    /// Each of these knows which of its work still holds at another step.
    listing: Listing,
    tally: Tally,
    intervals: Intervals,
    blocks: Option<Blocks>,
    offsets: Option<Offsets>,
    registers: Option<Registers>,
    wavefront: Option<Wavefront>,
    interference: Option<Interference>,
    pasted_dags: Option<Vec<Dag>>,
}

/// The pictures that have something to show at this step, best first.
pub fn pictures(source: Source<'_>) -> Vec<Picture> {
    let Some(timeline) = source.timeline else {
        return Vec::from_iter((source.input.document.form == Form::Dag).then_some(Picture::Dag));
    };
    let is_selecting = dag_of(timeline).is_some();
    let main: &[Picture] = match timeline.after().machine() {
        _ if is_selecting => &[Picture::Dag],
        None => &[],
        Some(_) if timeline.after().pass().offsets().is_some() => &[Picture::Offsets],
        Some(function) if function.vregs.is_empty() && !timeline.is_from_log() => &[Picture::Offsets],
        Some(_) => &[Picture::Lanes, Picture::Offsets],
    };
    let began_as_ir = timeline.input().machine().is_none() && !timeline.is_from_log();
    let mut all = [main, &[Picture::Blocks]].concat();
    all.extend(began_as_ir.then_some(Picture::Wavefront));
    all.extend(registers::has_allocation(timeline).then_some(Picture::Registers));
    let has_graph = main.contains(&Picture::Lanes) || timeline.after().pass().colouring().is_some();
    all.extend(has_graph.then_some(Picture::Interference));
    // A run that begins with allocation opens on its empty register file, or its graph.
    let colours = |stage: &&Stage| stage.start().pass().colouring().is_some();
    let first = timeline.stages().first().filter(|stage| all.contains(&Picture::Registers) || colours(stage));
    let best = timeline.stage().or(first).and_then(|stage| stage.kind).map(|kind| match kind.picture {
        pass::Picture::Blocks => Picture::Blocks,
        pass::Picture::Dag => Picture::Dag,
        pass::Picture::Interference => Picture::Interference,
        pass::Picture::Lanes => Picture::Lanes,
        pass::Picture::Offsets => Picture::Offsets,
        pass::Picture::Registers => Picture::Registers,
    });
    all.order_by_key(|&picture| Some(picture) != best);
    all
}

fn dag_of(timeline: &Timeline) -> Option<&Dag> {
    timeline.decision()?.dag()
}

impl Viewer {
    pub fn answer(&mut self, source: Source<'_>, request: &Request) -> Scene {
        self.answer_beside(source, None, request)
    }

    /// Marks what differs from `other`, which is the second run of a comparison, on the same step.
    pub fn answer_beside(
        &mut self,
        source: Source<'_>,
        other: Option<&Timeline>,
        request: &Request,
    ) -> Scene {
        let shown = self.draw(source, other, request);
        if !request.export {
            return shown;
        }
        let camera = Camera { x: 0.0, y: 0.0, framing: Framing::Free, ..shown.camera };
        // Blocks takes the width that it is given.
        let width = if request.picture == Picture::Blocks {
            shown.extent.width.max(request.size.width)
        } else {
            f64::MAX
        };
        let size = Size::new(width.min(MAX_FILE.width), MAX_FILE.height);
        let whole = self.draw(source, other, &Request { size, camera, aim: Aim::Stay, ..request.clone() });
        let fits = whole.extent.width <= MAX_FILE.width && whole.extent.height <= MAX_FILE.height;
        let file = if fits { whole.to_svg(whole.extent) } else { shown.to_svg(request.size) };
        Scene { file: Some(file).filter(|_| !shown.layers.is_empty()), ..Scene::saying(shown.note) }
    }

    fn draw(&mut self, source: Source<'_>, other: Option<&Timeline>, request: &Request) -> Scene {
        let document = &source.input.document;
        let Some(timeline) = source.timeline else {
            if (request.picture, document.form) != (Picture::Dag, Form::Dag) {
                return Scene::saying("The input holds no function.");
            }
            let dags = self.pasted_dags.get_or_insert_with(|| crate::ir::dag::parse(&document.text));
            return dag::draw_one_of(dags, request);
        };
        let (subject, step) = (Subject { timeline, other, request }, timeline.step());
        let lists_debug = subject.lists_debug();
        if matches!(request.picture, Picture::Blocks | Picture::Lanes | Picture::Registers)
            && self.step.replace((step, lists_debug)) != Some((step, lists_debug))
        {
            (self.listing, self.lanes) =
                (self.listing.updated(subject.after(), subject.before(), lists_debug), [None, None]);
            let intervals = timeline.before().pass().intervals().zip(timeline.after().pass().intervals());
            intervals
                .into_iter()
                .for_each(|(before, after)| self.listing.order_by_slot(&before.slots, &after.slots));
        }
        let Viewer { listing, lanes, tally, intervals, .. } = self;
        match request.picture {
            Picture::Blocks => {
                if listing.blocks.is_empty() {
                    return Scene::saying("This function has no blocks.");
                }
                let blocks = Blocks::new(self.blocks.take(), subject, listing);
                self.blocks.insert(blocks).draw(subject, listing)
            }
            Picture::Lanes => {
                let given =
                    document.given.iter().find(|given| given.function == source.function && step == 0);
                let lanes = &mut lanes[usize::from(subject.looks_back())];
                if lanes.is_none() {
                    intervals.turn_to(subject);
                    *lanes = Lanes::new(subject, listing, given, tally, intervals);
                }
                let scene = lanes.as_ref().and_then(|lanes| lanes.draw(subject, listing, given, intervals));
                scene.unwrap_or_else(|| Scene::saying("Live intervals begin once instructions are selected."))
            }
            Picture::Registers => {
                self.registers = Registers::new(self.registers.take(), subject);
                let scene = self.registers.as_ref().and_then(|registers| registers.draw(subject, listing));
                scene.unwrap_or_else(|| Scene::saying("The register file is drawn from allocation on."))
            }
            Picture::Offsets => match Offsets::new(self.offsets.take(), timeline) {
                Ok(offsets) => self.offsets.insert(offsets).draw(subject),
                Err(why) => Scene::saying(format!("There are no offsets: {why}.")),
            },
            Picture::Interference => interference::draw(&mut self.interference, subject),
            Picture::Dag => match dag_of(timeline) {
                Some(dag) => {
                    let mut scene = dag::draw(dag, request);
                    let made =
                        subject.focus().inst.filter(|&inst| code::block_of(subject.after(), inst).is_some());
                    scene
                        .note
                        .extend(made.map(|inst| format!(" · {}", subject.inst_text(subject.after(), inst))));
                    scene
                }
                None => Scene::saying("A SelectionDAG is drawn at the steps of instruction selection."),
            },
            Picture::Wavefront => match Wavefront::new(self.wavefront.take(), subject) {
                Ok(wavefront) => self.wavefront.insert(wavefront).draw(subject),
                Err(why) => Scene::saying(why),
            },
        }
    }
}

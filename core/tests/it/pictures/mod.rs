//! The pictures, through the scenes that the page gets.

mod blocks;
mod interference;
mod lanes;
mod others;
mod points;
mod registers;
mod verdicts;

use lanescope_core::target::Embedded;
use lanescope_core::timeline::{Flags, Input, Timeline};
use lanescope_core::view::{
    Action, Aim, Camera, Picture, Request, Scene, Selection, Size, Source, Spot, ViewState, Viewer,
};

/// One pane on one run, with the moves that a user has.
struct Pane {
    input: Input,
    timeline: Option<Timeline>,
    viewer: Viewer,
    request: Request,
}

impl Pane {
    fn new(picture: Picture, text: &str) -> Pane {
        Pane::with_flags(picture, text, "")
    }

    fn with_flags(picture: Picture, text: &str, flags: &str) -> Pane {
        let flags = Flags::parse(flags).expect("the flags are valid");
        let input = Input::read(text, &flags, &Embedded).expect("the flags suit the text");
        assert!(!input.document.has_errors(), "{:#?}", input.document.diagnostics);
        let mut timeline = input.timeline(0);
        timeline.iter_mut().for_each(Timeline::finish);
        let request = Request {
            picture,
            size: Size::new(1000.0, 700.0),
            camera: Camera::default(),
            aim: Aim::Start,
            selection: Selection::default(),
            state: ViewState::default(),
            part: None,
            shows_debug: false,
            named: Vec::new(),
            export: false,
        };
        Pane { input, timeline, viewer: Viewer::default(), request }
    }

    fn timeline(&mut self) -> &mut Timeline {
        self.timeline.as_mut().expect("the text holds a function")
    }

    fn look(&mut self, aim: Aim) -> Scene {
        self.request.aim = aim;
        let source = Source { input: &self.input, function: 0, timeline: self.timeline.as_ref() };
        let scene = self.viewer.answer(source, &self.request);
        self.request.camera = scene.camera;
        scene
    }

    fn go(&mut self, step: usize) -> Scene {
        self.timeline().seek(step);
        self.look(Aim::Step)
    }

    fn go_to_first(&mut self, outcome: &str) -> Scene {
        let step = self.timeline().log().iter().position(|step| step.outcome.name.starts_with(outcome));
        self.go(step.expect("a step has that outcome") + 1)
    }

    fn act(&mut self, action: Action) -> Scene {
        match action {
            Action::Select(selection) => self.request.selection = selection,
            Action::Change(change) => self.request.state.apply(change),
        }
        self.look(Aim::Selection)
    }

    fn click(&mut self, hover: &str) -> Scene {
        let scene = self.look(Aim::Stay);
        self.act(spot(&scene, hover).click)
    }

    fn press(&mut self, key: &str) -> Scene {
        let scene = self.look(Aim::Stay);
        self.act(scene.commands.iter().find(|command| command.key == key).expect("the key applies").action)
    }
}

/// The content of each `<text>`.
fn texts(scene: &Scene) -> Vec<String> {
    let without_tags =
        |line: &str| line.split('<').filter_map(|piece| Some(piece.split_once('>')?.1)).collect();
    scene.layers.iter().flat_map(|layer| layer.markup.lines()).map(without_tags).collect()
}

fn shows(scene: &Scene, text: &str) -> bool {
    texts(scene).iter().any(|shown| shown == text)
}

fn spots(scene: &Scene) -> Vec<Spot> {
    scene.layers.iter().flat_map(|layer| layer.spots.clone()).collect()
}

#[track_caller]
fn spot(scene: &Scene, hover: &str) -> Spot {
    let all = spots(scene);
    let found = all.iter().find(|spot| spot.hover.contains(hover)).cloned();
    found.unwrap_or_else(|| {
        panic!("no `{hover}` in {:#?}", all.iter().map(|it| &it.hover).collect::<Vec<_>>())
    })
}

fn weight(scene: &Scene) -> usize {
    scene.layers.iter().map(|layer| layer.markup.len()).sum()
}

//! The panes that show a picture. The worker draws; a pane scrolls, points and asks for more.
//!
//! Scrolling and pointing change the DOM directly and render nothing, so they cost next to no time.

mod export;
mod input;
mod key;
mod props;
mod stage;
mod toolbar;

use std::rc::Rc;

pub use export::export;
use lanescope_core::view::{Action, Aim, Picture, Request, Scene, Selection, ViewState};
use lanescope_protocol::Draw;
use props::use_view;
pub use props::{PaneProps, SavedHandle};
use stage::Stage;
use toolbar::Toolbar;
use yew::prelude::*;

pub fn pane(picture: Picture, pane: PaneProps) -> Html {
    html! { <PicturePane {picture} {pane} /> }
}

#[derive(PartialEq, Properties)]
struct Props {
    picture: Picture,
    pane: PaneProps,
}

/// What the handlers of one pane share.
#[derive(Clone)]
struct Controls {
    picture: Picture,
    pane: PaneProps,
    stage: Rc<Stage>,
    render: UseForceUpdateHandle,
}

impl PartialEq for Controls {
    fn eq(&self, other: &Controls) -> bool {
        self.pane == other.pane && Rc::ptr_eq(&self.stage, &other.stage)
    }
}

impl Controls {
    /// Asks for a new scene.
    fn look(&self, aim: Aim) {
        self.stage.want(aim);
        self.render.force_update();
    }

    fn change(&self, edit: impl FnOnce(&mut ViewState)) {
        self.pane.saved.update(edit);
        self.look(Aim::Stay);
    }

    fn act(&self, action: Action) {
        match action {
            Action::Select(selection) => self.pane.on_select.emit(selection),
            Action::Change(change) => self.change(|state| state.apply(change)),
        }
    }

    /// `None` while the pane has no size.
    fn request(&self, aim: Aim) -> Option<Request> {
        let PaneProps { selection, part, shows_debug, ref saved, .. } = self.pane;
        let state = ViewState { cameras: Default::default(), ..saved.get() };
        let (size, camera) = (self.stage.size()?, self.stage.camera());
        Some(Request {
            picture: self.picture,
            size,
            camera,
            aim,
            selection,
            named: self.pane.named.clone(),
            state,
            part,
            shows_debug,
            export: false,
        })
    }

    fn save_camera(&self) {
        self.pane.saved.update(|state| _ = state.cameras.insert(self.picture, self.stage.camera()));
    }
}

#[component]
fn PicturePane(Props { picture, pane }: &Props) -> Html {
    let picture = *picture;
    let stage = use_memo((), |()| Stage::new(pane.saved.get().cameras.get(&picture).copied()));
    let controls = Controls { picture, pane: pane.clone(), stage: stage.clone(), render: use_force_update() };
    let request = use_request(&controls);
    let answer = use_view(pane, request);
    input::use_listeners(&controls);
    let root = use_node_ref();
    export::use_export(&controls, &root);

    let painted = controls.clone();
    use_effect_with(answer.as_ref().map(Rc::as_ptr), {
        let answer = answer.clone();
        move |_| {
            if let Some(answer) = answer {
                painted.stage.show(answer);
                painted.save_camera();
                if painted.stage.is_stale() {
                    painted.look(Aim::Stay);
                }
            }
        }
    });
    // A pane that opens again later should look at the step that is current then.
    let saved = pane.saved.clone();
    use_effect_with((), move |()| move || saved.update(|state| _ = state.cameras.remove(&picture)));

    let none = Scene::default();
    let scene = answer.as_ref().map_or(&none, |answer| &answer.1);
    html! {
        <div class="picture" ref={root}>
            <Toolbar {controls} commands={scene.commands.clone()} />
            <div class="picture-stage scene">
                <div
                    class="picture-scroller"
                    ref={&stage.scroller}
                    tabindex="0"
                    role="application"
                    aria-roledescription="picture"
                    aria-label={key::label(picture)}
                >
                    <div class="picture-extent" ref={&stage.extent} />
                </div>
                <div class={if picture == Picture::Lanes { "picture-map" } else { "picture-map overview" }} ref={&stage.map} hidden={picture != Picture::Lanes && scene.minimap.is_none()} aria-hidden="true">
                    <div ref={&stage.map_drawing} />
                    <div class="picture-thumb" ref={&stage.thumb} />
                </div>
            </div>
            <p class="picture-note">{ for (!scene.note.is_empty()).then_some(&scene.note) }</p>
            <div class="picture-spoken" aria-live={if stage.has_focus() { "polite" } else { "off" }}>
                { &scene.description }
            </div>
            <div class="picture-tip" ref={&stage.tip} aria-hidden="true" />
        </div>
    }
}

/// Follows the step, and a selection made in any pane.
#[hook]
fn use_request(controls: &Controls) -> Option<Request> {
    let Controls { pane, stage, .. } = controls;
    let seen = use_mut_ref(|| (pane.frame, pane.part, pane.selection, pane.shows_debug));
    let (frame, part, selection, shows_debug) =
        seen.replace((pane.frame, pane.part, pane.selection, pane.shows_debug));
    if (frame, part) != (pane.frame, pane.part) {
        stage.want(Aim::Step);
    } else if shows_debug != pane.shows_debug {
        stage.want(if pane.selection == Selection::default() { Aim::Step } else { Aim::Selection });
    } else if selection != pane.selection {
        stage.want(if pane.selection == Selection::default() { Aim::Stay } else { Aim::Selection });
    }
    stage
        .question(|aim| Some(Draw { frame: pane.frame, request: controls.request(aim)? }))
        .map(|draw| draw.request)
}

//! What a picture is given: the step to draw, the selection, and a line to the worker.

use std::cell::RefCell;
use std::rc::Rc;

use lanescope_core::view::{Request, Scene, Selection, ViewState as Saved};
use lanescope_protocol::{Draw, Frame};
use yew::prelude::*;

use crate::engine::{Engine, use_answer};

#[derive(Clone, PartialEq, Properties)]
pub struct PaneProps {
    pub engine: Engine,
    pub frame: Frame,
    /// The open part of the decision. Its marks point at the code before the step.
    pub part: Option<usize>,
    pub shows_debug: bool,
    /// One for all panes.
    pub selection: Selection,
    /// What a lesson's page speaks of.
    pub named: Vec<Selection>,
    pub on_select: Callback<Selection>,
    /// Goes to the decision on what was double-clicked.
    pub on_why: Callback<Selection>,
    pub saved: SavedHandle,
}

/// The pictures' scroll, zoom and pins, for links and reloads. Changing it renders nothing.
#[derive(Clone)]
pub struct SavedHandle {
    saved: Rc<RefCell<Saved>>,
    on_change: Callback<()>,
}

impl PartialEq for SavedHandle {
    fn eq(&self, other: &SavedHandle) -> bool {
        Rc::ptr_eq(&self.saved, &other.saved)
    }
}

impl SavedHandle {
    pub fn new(saved: Saved, on_change: Callback<()>) -> SavedHandle {
        SavedHandle { saved: Rc::new(RefCell::new(saved)), on_change }
    }

    pub fn get(&self) -> Saved {
        self.saved.borrow().clone()
    }

    pub fn update(&self, change: impl FnOnce(&mut Saved)) {
        change(&mut self.saved.borrow_mut());
        self.on_change.emit(());
    }
}

/// The latest picture, with the frame and request that it answers.
#[hook]
pub fn use_view(props: &PaneProps, request: Option<Request>) -> Option<Rc<(Draw, Scene)>> {
    use_answer(&props.engine, request.map(|request| Draw { frame: props.frame, request }))
}

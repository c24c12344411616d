//! Holds the model, and carries out its effects.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use gloo::timers::callback::Timeout;
use gloo::utils::history;
use js_sys::{Date, Math};
use lanescope_model::{Action, Effect, Model};
use wasm_bindgen::JsValue;
use yew::Callback;

use super::authoring::{self, Authoring};
use super::editing::Editing;
use super::runner::Runner;
use super::{opening, saving};
use crate::activity::{self, Busy};
use crate::picture::SavedHandle;
use crate::{browser, glue, lessons};

const PICTURES_REST_MS: u32 = 300;

pub struct Store {
    model: RefCell<Rc<Model>>,
    render: Callback<()>,
    pub runner: Rc<Runner>,
    pub editing: Editing,
    pub authoring: Authoring,
    pictures: RefCell<SavedHandle>,
    /// For `Source::File`.
    pub file: Cell<Option<web_sys::File>>,
}

impl Store {
    pub fn new(render: Callback<()>) -> Rc<Store> {
        let model = Model::new(format!("{}-{}", Date::now() as u64, (Math::random() * 1e9) as u32));
        Rc::new_cyclic(|store: &Weak<Store>| Store {
            pictures: RefCell::new(pictures(store, &model)),
            model: RefCell::new(Rc::new(model)),
            render,
            runner: Rc::new(Runner::new(calling(store, Store::dispatch))),
            editing: Editing::new(calling(store, super::editing::hear), false),
            authoring: Authoring::new(calling(store, authoring::hear)),
            file: Cell::new(None),
        })
    }

    pub fn model(&self) -> Rc<Model> {
        self.model.borrow().clone()
    }

    pub fn pictures(&self) -> SavedHandle {
        self.pictures.borrow().clone()
    }

    /// For what the user did: the page is `busy` until the result is painted.
    pub fn act(self: &Rc<Store>, action: Action) {
        let _busy = Busy::begin();
        if action.may_open() {
            self.gather();
        }
        self.dispatch(action);
    }

    pub fn dispatch(self: &Rc<Store>, action: Action) {
        self.update(action);
        self.render.emit(());
    }

    /// Brings into the model what the editor and the pictures have kept to themselves so far.
    pub fn gather(self: &Rc<Store>) {
        self.editing.editor.flush();
        self.authoring.flush();
        self.gather_pictures(());
    }

    fn gather_pictures(self: &Rc<Store>, (): ()) {
        self.update(Action::SetPictures(self.pictures().get()));
    }

    /// Renders nothing.
    pub fn update(self: &Rc<Store>, action: Action) {
        let earlier = self.model().counts.pictures;
        let effects = Rc::make_mut(&mut self.model.borrow_mut()).update(action);
        if self.model().counts.pictures != earlier {
            self.pictures.replace(pictures(&Rc::downgrade(self), &self.model()));
        }
        effects.into_iter().for_each(|effect| self.carry_out(effect));
    }

    fn carry_out(self: &Rc<Store>, effect: Effect) {
        match effect {
            Effect::Run(open) => self.runner.clone().start(Rc::unwrap_or_clone(open)),
            Effect::Cancel => self.runner.cancel(),
            Effect::Find(find) => {
                let (store, answer) = (self.clone(), self.runner.engine().ask(find.clone()));
                activity::spawn(async move {
                    if let Ok(step) = answer.await {
                        store.act(Action::Found(find, step));
                    }
                });
            }
            Effect::Edit(text) => self.editing.load(&text),
            Effect::InEditor(request) => self.editing.serve(request),
            Effect::Fetch(ticket, source) => opening::fetch(self, ticket, source),
            Effect::ReadLesson(text) => authoring::read(self, text),
            Effect::List => saving::list(self),
            Effect::Delete(id) => saving::delete(self, id),
            // A page in a frame keeps nothing: its link and the tab's history are the embedder's.
            _ if browser::is_embedded() => {}
            Effect::PushVisit(visit) => {
                history().push_state_with_url(&visit.into(), "", Some(&browser::address())).ok();
            }
            Effect::NameVisit(visit) => _ = history().replace_state(&visit.into(), ""),
            Effect::DropLink => {
                let visit = history().state().unwrap_or(JsValue::NULL);
                history().replace_state_with_url(&visit, "", Some(&browser::address())).ok();
            }
            Effect::Remember(visit, saved) => {
                glue::remember_visit(&visit, lanescope_protocol::to_object(&*saved))
            }
            Effect::NoteProgress { title, page, is_finished } => {
                lessons::note_progress(&title, page, is_finished)
            }
            Effect::Save(saved) => saving::save(self, &saved),
        }
    }
}

fn calling<T: 'static>(store: &Weak<Store>, method: fn(&Rc<Store>, T)) -> Callback<T> {
    let store = store.clone();
    Callback::from(move |value| _ = store.upgrade().map(|store| method(&store, value)))
}

fn pictures(store: &Weak<Store>, model: &Model) -> SavedHandle {
    let (gather, timer) = (calling(store, Store::gather_pictures), Cell::new(None));
    let on_change = Callback::from(move |()| {
        let gather = gather.clone();
        timer.set(Some(Timeout::new(PICTURES_REST_MS, move || gather.emit(()))));
    });
    SavedHandle::new(model.document.look.pictures.clone(), on_change)
}

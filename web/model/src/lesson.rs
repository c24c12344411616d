//! The place in a lesson, and how its page sets the scene.

use std::rc::Rc;

use lanescope_core::lesson::{Lesson, Page, Position};
use lanescope_protocol::{Goal, Layout, Look, Opening, Pane, Setup};

use crate::{Model, Origin, flags};

#[derive(Clone)]
pub struct Course {
    pub file: String,
    pub lesson: Rc<Lesson>,
    pub page: usize,
    /// The reader's choice for the question on the page before.
    pub answer: Option<usize>,
}

impl Course {
    pub fn current(&self) -> &Page {
        &self.lesson.pages[self.page]
    }

    pub fn turned_to(&self, page: usize, answer: Option<usize>) -> Course {
        Course { page: page.min(self.lesson.pages.len() - 1), answer, ..self.clone() }
    }
}

impl Model {
    /// The pages of a lesson share one visit, unless the reader has made a scene their own.
    pub(crate) fn turn_page(&mut self, course: Course) {
        if self.document.label.origin == Origin::Own {
            self.visit_anew();
        }
        self.set_scene(course);
    }

    pub(crate) fn set_scene(&mut self, course: Course) {
        let scene = &course.current().scene;
        let flags = flags::with_bugs(&scene.flags, &scene.bugs);
        let setup = Setup { text: scene.input.as_str().into(), flags, ..Setup::default() };
        let open = scene.views.iter().copied().chain([Pane::Guide]).map(|pane| (pane, true)).collect();
        let layout = Layout { open, maximised: None, lead: None, ..self.document.look.layout.clone() };
        let look = Look { layout, ..Look::default() };
        let goal = match scene.step {
            Position::Start => Goal::START,
            Position::Step(step) => Goal::Step(step as usize),
            Position::End => Goal::END,
        };
        if self.document.label.origin == Origin::Unsaved && setup.text == self.document.setup.text {
            (self.document.setup, self.document.look) = (setup, look);
        } else {
            let label = self.ids.label(&course.lesson.title, Origin::Unsaved);
            self.show(label, Opening { setup, look, ..Opening::of("".into()) });
        }
        self.run_and_select(goal, scene.select.clone());
        self.course = Some(course);
    }
}

//! The place in a lesson, and how its page sets the scene.

use std::rc::Rc;

use lanescope_core::lesson::{Lesson, Page, Position};
use lanescope_web::{Goal, Layout, Look, Opening, Pane, Setup, Text};

use super::{Model, Origin, Work, flags, layout};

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
    pub(super) fn follow(&mut self, course: Option<Course>) {
        if let Some(course) = &course {
            self.set_scene(course);
        }
        self.course = course;
    }

    fn set_scene(&mut self, course: &Course) {
        let scene = &course.current().scene;
        let text = Text::from(scene.input.as_str());
        if text != self.setup.text {
            self.open(Work::new(&course.lesson.title, Origin::BuiltIn), Opening::of(text.clone()));
        }
        let flags = scene.bugs.iter().fold(String::new(), |flags, &bug| flags::with_bug(&flags, bug, true));
        self.setup = Setup { text, flags, ..Setup::default() };
        let forward = scene.view.as_deref().and_then(layout::named);
        let open = forward.into_iter().chain([Pane::Guide]).map(|pane| (pane, true)).collect();
        let layout = Layout { open, maximised: None, ..self.look.layout.clone() };
        self.look = Look { layout, ..Look::default() };
        self.run_to(match scene.step {
            Position::Start => Goal::START,
            Position::Step(step) => Goal::Step(step as usize),
            Position::End => Goal::END,
        });
        self.select = scene.select.clone();
    }
}

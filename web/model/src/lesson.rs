//! The place in a lesson, and how its page sets the scene.
//!
//! The document holds the lesson's text, and its input is that of the current page. The worker reads the
//! text, when it is opened and after each edit.

use std::rc::Rc;

use lanescope_core::lesson::{Lesson, Mistake, Page, Parsed, Position, Question, Scene};
use lanescope_core::view::Selection;
use lanescope_protocol::{Goal, Layout, Look, Opening, Pane, Setup, Text};

use crate::{Effect, Model, Origin, flags, layout};

/// What the worker made of the lesson's text.
#[derive(Clone, Default)]
pub struct Course {
    /// While the text has no page, it is the last one that had.
    pub lesson: Option<Rc<Lesson>>,
    /// `None` until the text has first been read.
    pub mistakes: Option<Rc<[Mistake]>>,
    /// The author's line in a text that is still being read.
    cursor: Option<u32>,
    /// Those with which the page opened. A link spells them otherwise than the page does.
    flags: String,
}

impl Course {
    pub fn errors(&self) -> usize {
        self.mistakes.as_ref().map_or(0, |all| all.iter().filter(|it| it.is_error()).count())
    }
}

fn step_of(scene: &Scene) -> usize {
    match scene.step {
        Position::Start => 0,
        Position::Step(step) => step as usize,
        Position::End => u32::MAX as usize,
    }
}

fn setup_of(scene: &Scene) -> Setup {
    let flags = flags::with_bugs(&scene.flags, &scene.bugs);
    Setup { text: scene.input.as_str().into(), flags, compare: scene.compare.clone(), ..Setup::default() }
}

fn shows_the_same(old: &Page, new: &Page) -> bool {
    let unplaced = |page: &Page| Scene { line: 0, ..page.scene.clone() };
    unplaced(old) == unplaced(new) && (&old.names, &old.nodes) == (&new.names, &new.nodes)
}

impl Model {
    pub fn is_in_lesson(&self) -> bool {
        self.document.bookmark.is_some()
    }

    /// From 0.
    pub fn page_number(&self) -> usize {
        self.document.bookmark.as_ref().map_or(0, |bookmark| bookmark.page)
    }

    pub fn page(&self) -> Option<&Page> {
        self.course.lesson.as_ref()?.pages.get(self.page_number())
    }

    /// The choices that the reader has made on a page, the latest last.
    pub fn answers(&self, page: usize) -> impl DoubleEndedIterator<Item = usize> {
        let all = self.document.bookmark.iter().flat_map(|bookmark| &bookmark.answers);
        all.filter(move |&&(own, _)| own == page).map(|&(_, choice)| choice)
    }

    /// The question of a page, until the reader has answered it rightly.
    pub fn open_question(&self, page: usize) -> Option<&Question> {
        let question = self.course.lesson.as_ref()?.pages.get(page)?.question.as_ref()?;
        let is_right = |choice: usize| question.choices.get(choice).is_some_and(|choice| choice.right);
        (!self.answers(page).any(is_right)).then_some(question)
    }

    pub fn awaits_answer(&self) -> bool {
        self.open_question(self.page_number()).is_some()
    }

    /// Whether the page must not tell what later steps do, since a question on this input is still to come.
    pub fn hides_answers(&self) -> bool {
        let first = self.page_number();
        let pages = self.course.lesson.as_ref().map_or(&[][..], |lesson| &lesson.pages[first..]);
        let alike = pages.iter().take_while(|page| page.scene.line == pages[0].scene.line).count();
        self.document.look.practises || (first..first + alike).any(|page| self.open_question(page).is_some())
    }

    pub(crate) fn has_left_step(&self) -> bool {
        let (Some(page), Goal::Step(step)) = (self.page(), self.place()) else { return false };
        step.min(self.last_step()) != step_of(&page.scene).min(self.last_step())
    }

    /// Whether the reader has stepped or changed the run, so that the prose may no longer fit the picture.
    pub fn has_left_scene(&self) -> bool {
        self.has_left_step() || self.has_changed_run()
    }

    pub fn has_changed_run(&self) -> bool {
        self.page()
            .is_some_and(|page| !self.has_input_of(page) || self.document.setup.flags != self.course.flags)
    }

    /// What the pictures must bring into view. Its ids hold only in the page's own scene.
    pub fn named(&self) -> Vec<Selection> {
        let Some(page) = self.page().filter(|_| !self.has_left_scene()) else { return Vec::new() };
        let entities = page.names.iter().map(|name| name.entity).chain(page.selected);
        let nodes =
            page.nodes.iter().map(|&(_, node)| Selection { node: Some(node), ..Selection::default() });
        entities.map(Selection::from).chain(nodes).collect()
    }

    fn has_input_of(&self, page: &Page) -> bool {
        self.document.setup.text == page.scene.input.as_str().into()
    }

    pub(crate) fn answer(&mut self, page: usize, choice: usize) {
        let is_asked = page == self.page_number() && self.awaits_answer();
        if let Some(bookmark) = self.document.bookmark.as_mut().filter(|_| is_asked) {
            bookmark.answers.retain(|&answer| answer != (page, choice));
            bookmark.answers.push((page, choice));
        }
    }

    pub(crate) fn turn_page(&mut self, page: usize) {
        let Some(lesson) = self.course.lesson.clone().filter(|it| page < it.pages.len()) else { return };
        self.course.cursor = None;
        self.set_scene(lesson.clone(), page);
        let is_finished = page + 1 == lesson.pages.len();
        self.effects.push(Effect::NoteProgress { title: lesson.title.clone(), page, is_finished });
    }

    /// The input stays on screen, as a document of its own.
    pub(crate) fn leave_lesson(&mut self) {
        let document = self.document.clone();
        let (setup, look) = (document.setup, document.look);
        let opening = Opening { setup, look, goal: self.place(), ..Opening::of(Text::default()) };
        self.visit_anew();
        self.open_new(&document.label.title, Origin::Unsaved, opening);
    }

    pub(crate) fn edit_lesson(&mut self, text: Text, line: u32) {
        let Some(bookmark) = &mut self.document.bookmark else { return };
        // Pages and choices may now have other numbers.
        (bookmark.text, bookmark.answers) = (text.clone(), Vec::new());
        self.course.cursor = Some(line);
        self.effects.push(Effect::ReadLesson(text));
    }

    pub(crate) fn point_in_lesson(&mut self, line: u32) {
        if let Some(cursor) = &mut self.course.cursor {
            *cursor = line;
        } else if let Some(lesson) = self.course.lesson.clone()
            && lesson.page_at(line) != self.page_number()
        {
            self.set_scene(lesson.clone(), lesson.page_at(line));
        }
    }

    pub(crate) fn lesson_read(&mut self, text: &Text, Parsed { lesson, mistakes }: Parsed) {
        if self.document.bookmark.as_ref().is_none_or(|bookmark| bookmark.text != *text) {
            return;
        }
        let (is_first, has_scene) = (self.course.mistakes.is_none(), !self.document.setup.text.is_empty());
        let is_authors = self.document.label.origin == Origin::Own && !has_scene;
        if is_first && (lesson.is_none() || is_authors && !mistakes.is_empty()) {
            self.document.look.layout = layout::with_shown(&self.document.look.layout, Pane::LessonText);
        }
        self.course.mistakes = Some(mistakes.into());
        let cursor = self.course.cursor.take();
        let Some(lesson) = lesson.map(Rc::new) else {
            if is_first && !has_scene {
                self.run_to(Goal::START);
            }
            return;
        };
        let page = cursor.map_or(self.page_number(), |line| lesson.page_at(line)).min(lesson.pages.len() - 1);
        self.document.label.title.clone_from(&lesson.title);
        if self.page().map_or(is_first && has_scene, |old| shows_the_same(old, &lesson.pages[page])) {
            self.document.bookmark.iter_mut().for_each(|bookmark| bookmark.page = page);
            self.course.lesson = Some(lesson);
            if is_first {
                self.course.flags.clone_from(&self.document.setup.flags);
                // The pictures may have opened before they knew what the page names.
                self.counts.pictures += 1;
            }
        } else {
            self.set_scene(lesson, page);
        }
    }

    /// Whether the document has a text that `lesson` could not give back.
    fn has_own_scene(&self, lesson: &Lesson) -> bool {
        let document = &self.document;
        let is_given = document.setup.text.is_empty()
            || self.page().into_iter().chain(&lesson.pages).any(|page| self.has_input_of(page));
        !is_given || !document.setup.compare_text.is_empty() || !document.llc_output.is_empty()
    }

    /// The pages of a lesson share one visit and one entry of the saved work. A scene that the reader has
    /// made their own keeps both, and the lesson goes on in new ones.
    fn set_scene(&mut self, lesson: Rc<Lesson>, number: usize) {
        let (before, page) = (self.document.clone(), &lesson.pages[number]);
        let Layout { mut open, heights, widths, .. } = before.look.layout.clone();
        open.retain(|&(pane, _)| pane == Pane::LessonText);
        let look = Look {
            selection: page.selected.map(Selection::from).unwrap_or_default(),
            has_lasting_ids: true,
            part: page.scene.part,
            layout: Layout { open, heights, widths, ..Layout::default() },
            ..Look::default()
        };
        let (setup, is_own) = (setup_of(&page.scene), self.has_own_scene(&lesson));
        let course =
            Course { lesson: Some(lesson.clone()), flags: setup.flags.clone(), ..self.course.clone() };
        if is_own {
            self.visit_anew();
        }
        if is_own || setup.text != before.setup.text {
            let label = match is_own || before.label.origin == Origin::Unsaved {
                true => self.ids.label(&lesson.title, before.label.origin),
                false => before.label.clone(),
            };
            let (note, lesson) = (before.note.clone(), before.bookmark.clone());
            self.show(label, Opening { setup, look, note, lesson, ..Opening::of(Text::default()) });
        } else {
            (self.document.setup, self.document.look) = (setup, look);
            self.counts.pictures += 1;
        }
        self.course = course;
        self.document.bookmark.iter_mut().for_each(|bookmark| bookmark.page = number);
        // A link without an input is still the same link once its page has given it one.
        let is_as_linked = before.label.origin == Origin::Link && before.setup.text.is_empty();
        if !is_own && !is_as_linked && before.label.origin != Origin::Unsaved {
            self.document.revise(&before, &mut self.ids);
            self.drop_link();
        }
        self.run_to(Goal::Step(step_of(&page.scene)));
    }
}

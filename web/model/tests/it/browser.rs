//! A browser without a screen: tabs with their history and storage, an editor, and the saved work.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use lanescope_core::lesson;
use lanescope_model::{Action, Effect, Found, Id, Model, Origin, Saved, Source, Ticket};
use lanescope_protocol::{Goal, Open, Opening, Reading, Run, Text, Track};

/// Every run has this many steps.
pub const STEPS: usize = 9;
/// Any other link holds its own spelling as its input.
pub const BAD_LINK: &str = "cut off";

#[derive(Default)]
pub struct Browser {
    pub tabs: Vec<Tab>,
    /// Oldest first.
    pub saved: Vec<Rc<Saved>>,
    /// What `Source::File` and `Source::Lesson` find: its name and text. A `.txt` is a lesson.
    pub file: (String, Text),
    pages: u32,
}

#[derive(Clone, Default)]
pub struct Tab {
    pub model: Model,
    pub history: Vec<Entry>,
    pub at: usize,
    /// The editor's text is the last, and undo goes back through the others.
    pub editor: Vec<Text>,
    pub fetches: VecDeque<(Ticket, Source)>,
    /// Saves that have not reached the disk.
    pub writes: VecDeque<Rc<Saved>>,
    /// Each page that was noted, and whether it finished its lesson.
    pub progress: Vec<(usize, bool)>,
    lessons: VecDeque<Text>,
    run: Option<Rc<Open>>,
    visits: BTreeMap<Id, Rc<Saved>>,
}

#[derive(Clone, Default)]
pub struct Entry {
    visit: Option<Id>,
    pub link: Option<String>,
}

impl Browser {
    pub fn new_tab(&mut self) -> usize {
        self.add(Tab { history: vec![Entry::default()], ..Tab::default() })
    }

    /// The copy has the history and the storage of `tab`.
    pub fn duplicate(&mut self, tab: usize) -> usize {
        self.add(self.tabs[tab].clone())
    }

    fn add(&mut self, tab: Tab) -> usize {
        self.tabs.push(tab);
        self.reload(self.tabs.len() - 1);
        self.tabs.len() - 1
    }

    /// Whatever was under way is lost.
    pub fn reload(&mut self, tab: usize) {
        self.pages += 1;
        let Tab { history, at, visits, .. } = std::mem::take(&mut self.tabs[tab]);
        let model = Model::new(format!("page{}", self.pages));
        self.tabs[tab] = Tab { model, history, at, visits, ..Tab::default() };
        self.traverse(tab, at);
    }

    /// Back and Forward.
    pub fn traverse(&mut self, tab: usize, to: usize) {
        self.tabs[tab].at = to;
        let Entry { visit, link } = self.tabs[tab].history[to].clone();
        self.act(tab, Action::Arrive { visit, link });
    }

    pub fn follow(&mut self, tab: usize, link: &str) {
        self.tabs[tab].push(Entry { visit: None, link: Some(link.to_owned()) });
        self.traverse(tab, self.tabs[tab].at);
    }

    pub fn open_file(&mut self, tab: usize, name: &str, text: &str) {
        self.file = (name.to_owned(), text.into());
        self.act(tab, Action::Fetch(Source::File));
    }

    pub fn edit(&mut self, tab: usize, text: &str) {
        self.tabs[tab].editor.push(text.into());
        self.act(tab, Action::Edit(text.into()));
    }

    pub fn undo(&mut self, tab: usize) {
        if let [.., earlier, _] = &self.tabs[tab].editor[..] {
            let earlier = earlier.clone();
            self.tabs[tab].editor.pop();
            self.act(tab, Action::Edit(earlier));
        }
    }

    pub fn act(&mut self, index: usize, action: Action) {
        for effect in self.tabs[index].model.update(action) {
            let tab = &mut self.tabs[index];
            match effect {
                Effect::Run(open) => tab.run = Some(open),
                Effect::Edit(text) => tab.editor = vec![text],
                Effect::Fetch(ticket, source) => tab.fetches.push_back((ticket, source)),
                Effect::PushVisit(visit) => tab.push(Entry { visit: Some(visit), link: None }),
                Effect::NameVisit(visit) => tab.history[tab.at].visit = Some(visit),
                Effect::DropLink => tab.history[tab.at].link = None,
                Effect::Remember(visit, saved) => _ = tab.visits.insert(visit, saved),
                Effect::ReadLesson(text) => tab.lessons.push_back(text),
                Effect::NoteProgress { page, is_finished, .. } => tab.progress.push((page, is_finished)),
                Effect::Save(saved) => tab.writes.push_back(saved),
                Effect::Delete(id) => {
                    self.write(index);
                    self.saved.retain(|saved| id.as_ref().is_some_and(|id| *id != saved.label.id));
                }
                Effect::Cancel | Effect::Find(_) | Effect::InEditor(_) | Effect::List => {}
            }
        }
    }

    /// Answers all that is under way in `tab`.
    pub fn settle(&mut self, tab: usize) {
        self.fetch(tab);
        while let Some(text) = self.tabs[tab].lessons.pop_front() {
            let parsed = lesson::parse(text.as_str());
            self.act(tab, Action::LessonRead(text, parsed));
        }
        self.end_run(tab);
        self.write(tab);
    }

    pub fn fetch(&mut self, tab: usize) {
        while let Some((ticket, source)) = self.tabs[tab].fetches.pop_front() {
            let new =
                |title: &str, origin, text| Found::New(title.into(), origin, Rc::new(Opening::of(text)));
            let lesson = |origin, page| {
                Found::New("Lesson".into(), origin, Opening::of_lesson(self.file.1.clone(), page).into())
            };
            let stored =
                |saved: Option<&Rc<Saved>>| saved.map_or(Found::Nothing, |saved| Found::Saved(saved.clone()));
            let found = match source {
                Source::Link(link) if link == BAD_LINK => Err(link),
                Source::Link(link) => Ok(new("Link", Origin::Link, link.as_str().into())),
                Source::Pasted(text) => Ok(new("Pasted", Origin::Own, text)),
                Source::File if self.file.0.ends_with(".txt") => Ok(lesson(Origin::Own, 0)),
                Source::File => Ok(new(&self.file.0, Origin::Own, self.file.1.clone())),
                Source::Visit(visit) => Ok(stored(visit.and_then(|visit| self.tabs[tab].visits.get(&visit)))),
                Source::Saved(id) => Ok(stored(self.saved.iter().find(|saved| saved.label.id == id))),
                Source::Lesson(_, page) => Ok(lesson(Origin::Unsaved, page)),
                Source::Starter => Ok(lesson(Origin::Unsaved, 0)),
            };
            self.act(tab, Action::Fetched(ticket, found));
        }
    }

    pub fn end_run(&mut self, tab: usize) {
        let Some(open) = self.tabs[tab].run.take() else { return };
        let run = Run {
            id: open.run,
            reading: Reading { functions: vec!["f".to_owned()], ..Reading::default() },
            tracks: vec![Track { last_step: STEPS, ..Track::default() }],
            step: if let Goal::Step(step) = open.goal { step } else { 0 },
            is_exact: true,
            ..Run::default()
        };
        self.act(tab, Action::Ended(Rc::new(run)));
    }

    pub fn write(&mut self, tab: usize) {
        while let Some(new) = self.tabs[tab].writes.pop_front() {
            self.saved
                .retain(|old| old.label.id != new.label.id && !new.label.replaces.contains(&old.label.id));
            self.saved.push(new.clone());
            self.act(tab, Action::Stored(new.label.id.clone()));
        }
    }
}

impl Tab {
    fn push(&mut self, entry: Entry) {
        self.at += 1;
        self.history.truncate(self.at);
        self.history.push(entry);
    }
}

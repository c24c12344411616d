//! Lessons: text files that drive the engine and ask the reader to predict it.
//!
//! A lesson is a list of pages, each with a scene to show. A page's question is answered by the scene
//! of the page after it. `parse` only reads the text, so whoever calls it links no pass. `play` also
//! runs each scene, tests the claims, and completes the prose. `docs/lessons.md` describes the format.

mod claims;
mod glossary;
mod mistakes;
mod named;
mod numbers;
mod parse;
mod play;
mod prose;
mod settings;

use serde::{Deserialize, Serialize};

pub use glossary::Glossary;
pub use mistakes::Mistake;
pub use parse::{OPENING_BYTES, describe, is_lesson, parse, parse_index};
pub use play::play;
pub use prose::{Prose, Span};

use crate::bug::Bug;
use crate::pane::Pane;
use crate::timeline::Entity;

/// The files that `static/lessons/index.txt` lists, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Index {
    pub lessons: Vec<String>,
    pub gallery: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parsed {
    /// `None` only if there is no page to show.
    pub lesson: Option<Lesson>,
    /// In the order of the text.
    pub mistakes: Vec<Mistake>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lesson {
    pub title: String,
    pub summary: String,
    /// Never empty.
    pub pages: Vec<Page>,
    /// The lesson's own, and once it is played the rest of the glossary.
    pub terms: Vec<Term>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Term {
    pub name: String,
    /// Other words for it, and forms that no rule gives.
    pub also: Vec<String>,
    pub meaning: Prose,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Page {
    /// Of the lesson's file, from 1, as is every `line` here.
    pub line: u32,
    pub title: Prose,
    pub scene: Scene,
    pub paragraphs: Vec<Prose>,
    /// What the prose says of this scene.
    pub claims: Vec<Claim>,
    /// Never on the last page.
    pub question: Option<Question>,
    /// What `scene.select` names, once the lesson is played.
    pub selected: Option<Entity>,
    /// What should be in view, once the lesson is played.
    pub names: Vec<Named>,
    /// The same for the nodes of a SelectionDAG: each label, with its position in the DAG.
    pub nodes: Vec<(String, u32)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Named {
    /// As the pictures print it.
    pub text: String,
    pub entity: Entity,
}

/// What the workbench shows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scene {
    pub input: String,
    /// Where `input` starts.
    pub line: u32,
    /// They overrule the input's `RUN:` line, if it has one.
    pub flags: String,
    pub bugs: Vec<Bug>,
    /// The flags of a second run, beside the first.
    pub compare: Option<String>,
    pub step: Position,
    /// The part of the step's explanation that is open, from 0.
    pub part: Option<usize>,
    /// The panes to bring forward. The first has the stage.
    pub views: Vec<Pane>,
    /// A register, block or instruction as the code spells it.
    pub select: Option<String>,
    /// What to bring into view, in place of what the prose names.
    pub show: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Position {
    /// Step 0, the input.
    #[default]
    Start,
    Step(u32),
    End,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub prompt: Prose,
    /// At least two, of which exactly one is right.
    pub choices: Vec<Choice>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    pub text: Prose,
    pub right: bool,
    /// Why it is right or wrong.
    pub why: Option<Prose>,
    /// The same answer in a form that can be tested against the next page's scene.
    pub claim: Option<Claim>,
}

/// That something the engine prints contains `text`, or does not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    pub subject: Subject,
    pub present: bool,
    pub text: String,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Subject {
    /// The word for how the step ended, such as `joined`.
    Outcome,
    Explanation,
    Code,
    Offsets,
    Graph,
    /// Each copy's fate in the two runs of a comparison.
    Copies,
    /// The pass's failure and the checks' errors, or `none`.
    Problems,
    /// The live interval of the register with this name.
    Interval(String),
}

impl Lesson {
    /// The page that `line` is a part of, or that first shows the input there.
    pub fn page_at(&self, line: u32) -> usize {
        let is_input = |page: &Page| (page.scene.line.saturating_sub(1)..page.line).contains(&line);
        let next = self.pages.partition_point(|page| page.line <= line);
        let is_new =
            next == 0 || self.pages.get(next).is_some_and(|page| page.scene.line > self.pages[next - 1].line);
        if is_new && is_input(&self.pages[next]) { next } else { next.saturating_sub(1) }
    }
}

impl Page {
    /// All that the reader can read on it, in order.
    pub fn prose_mut(&mut self) -> impl Iterator<Item = &mut Prose> {
        let asked = self.question.iter_mut().flat_map(|Question { prompt, choices }| {
            let answers = choices.iter_mut().flat_map(|it| [Some(&mut it.text), it.why.as_mut()]).flatten();
            [prompt].into_iter().chain(answers)
        });
        [&mut self.title].into_iter().chain(&mut self.paragraphs).chain(asked)
    }
}

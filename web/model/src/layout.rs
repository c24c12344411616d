//! The panes: their names, and which stand where at what size.
//!
//! Panes that take turns in one place are a group, with one bar of tabs. The picture that explains the step
//! has the stage. Whatever the user opened, folded or resized is in `Layout`, and overrules the rest.

use lanescope_core::timeline::Verdict;
use lanescope_core::view::Picture;
use lanescope_protocol::{Layout, Pane, Side, Track};

use crate::Model;

/// In their order on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Input,
    Graph,
    Stage,
    Diff,
    Guide,
    Step,
    Lists,
}

const COLUMNS: [&[Group]; 3] =
    [&[Group::Input, Group::Graph], &[Group::Stage, Group::Diff], &[Group::Guide, Group::Step, Group::Lists]];

pub struct PaneKind {
    pub pane: Pane,
    /// Its `data-view`.
    pub name: &'static str,
    pub title: &'static str,
    group: Group,
    height: u16,
}

const fn kind(pane: Pane, title: &'static str, group: Group, height: u16) -> PaneKind {
    PaneKind { pane, name: pane.name(), title, group, height }
}

/// In the order of `Pane`, which is that of their tabs.
pub static PANES: &[PaneKind] = &[
    kind(Pane::Source, "Source", Group::Input, 1100),
    kind(Pane::Program, "Program", Group::Input, 1300),
    kind(Pane::LessonText, "Lesson text", Group::Input, 1300),
    kind(Pane::Passes, "Passes", Group::Graph, 1300),
    kind(Pane::Compare, "Comparison", Group::Graph, 1300),
    kind(Pane::Blocks, "Blocks", Group::Graph, 1300),
    kind(Pane::Report, "Report", Group::Stage, 1900),
    kind(Pane::Registers, "Register file", Group::Stage, 1900),
    kind(Pane::Lanes, "Lanes", Group::Stage, 1900),
    kind(Pane::Interference, "Graph", Group::Stage, 1900),
    kind(Pane::Copies, "Copies", Group::Stage, 1900),
    kind(Pane::Offsets, "Offsets", Group::Stage, 1900),
    kind(Pane::Dag, "SelectionDAG", Group::Stage, 1900),
    kind(Pane::Wavefront, "Wavefront", Group::Stage, 1900),
    kind(Pane::Changes, "Changes", Group::Diff, 560),
    kind(Pane::Lesson, "Lesson", Group::Guide, 2300),
    kind(Pane::Guide, "Learn", Group::Guide, 4600),
    kind(Pane::Step, "Step", Group::Step, 1700),
    kind(Pane::Trace, "Trace", Group::Lists, 1700),
    kind(Pane::Log, "All steps", Group::Lists, 800),
    kind(Pane::Checks, "Checks", Group::Lists, 800),
    kind(Pane::Options, "Options", Group::Lists, 2400),
];

const WIDTHS: [u16; 3] = [2150, 5350, 2500];
const WIDTHS_WITH_PROGRAM: [u16; 3] = [2800, 4700, 2500];
const WIDTHS_IN_LESSON: [u16; 3] = [2800, 4400, 2800];
const WIDTHS_WITH_LESSON_TEXT: [u16; 3] = [3600, 3700, 2700];
/// The picture of a longer input needs all the room that it can get.
const MOST_ITEMS_OF_SMALL: usize = 100;
/// A diff compares the whole function, so on a larger one it waits until it is asked for.
const MOST_ITEMS_FOR_DIFF: usize = 15_000;

/// What the size of the window allows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Room {
    /// A phone, or a frame in course notes: there is only the stage, above the explanation.
    pub is_narrow: bool,
    is_wide: bool,
    is_short: bool,
}

impl Room {
    pub fn of(width: f64, height: f64) -> Room {
        Room { is_narrow: width <= 860.0, is_wide: width >= 1700.0, is_short: height < 720.0 }
    }
}

/// An open pane under its bar of tabs, or only the bar if the whole group is folded.
pub struct Slot {
    pub group: Group,
    /// The first slot of a group has the tabs of all that are folded.
    pub tabs: Vec<&'static PaneKind>,
    pub open: Option<&'static PaneKind>,
    pub height: u16,
}

/// The panes at one step.
pub struct Arrangement<'a> {
    model: &'a Model,
    layout: &'a Layout,
    /// Those that show something at this step, the most telling first.
    pictures: Vec<Pane>,
    /// Those that a lesson's page asks for. The first has the stage, and the others stand beside it.
    views: &'a [Pane],
    /// The pane that has the stage.
    lead: Pane,
}

impl<'a> Arrangement<'a> {
    pub fn new(model: &'a Model, pictures: &[Picture]) -> Arrangement<'a> {
        let pane_of =
            |&picture| PANES.iter().map(|kind| kind.pane).find(|&it| Picture::of(it) == Some(picture));
        let (layout, pictures) = (&model.document.look.layout, pictures.iter().filter_map(pane_of).collect());
        let views = model.page().map_or(&[][..], |page| &page.scene.views);
        let mut all = Arrangement { model, layout, pictures, views, lead: Pane::Lanes };
        let asked =
            all.asked().filter(|&pane| PANES[pane as usize].group == Group::Stage && !all.is_beside(pane));
        let lead = layout.lead.into_iter().chain(asked).find(|&pane| all.is_listed(pane));
        all.lead = lead.unwrap_or(all.best());
        all
    }

    fn best(&self) -> Pane {
        match self.pictures.first() {
            _ if let Some(&view) = self.views.first() => view,
            _ if self.is_listed(Pane::Copies) => Pane::Copies,
            _ if self.is_compile() && self.model.document.step == 0 && !self.model.has_two_inputs() => {
                Pane::Report
            }
            picture => picture.copied().unwrap_or(Pane::Lanes),
        }
    }

    fn is_beside(&self, pane: Pane) -> bool {
        self.views.iter().skip(1).any(|&view| view == pane)
    }

    fn has(&self, test: impl Fn(&Track) -> bool) -> bool {
        self.model.track(Side::First).is_some_and(test)
    }

    fn is_compile(&self) -> bool {
        self.has(Track::is_compile)
    }

    fn is_at_dump(&self) -> bool {
        let step = self.model.document.step;
        self.is_compile() && self.has(|track| track.stage_at(step).is_some_and(|stage| stage.is_dump))
    }

    /// The panes that the user opened, the latest last.
    fn asked(&self) -> impl DoubleEndedIterator<Item = Pane> {
        self.layout.open.iter().filter(|&&(_, is_open)| is_open).map(|&(pane, _)| pane)
    }

    fn is_asked(&self, pane: Pane) -> bool {
        get(&self.layout.open, pane) == Some(true)
    }

    fn items(&self) -> usize {
        self.model.run.as_ref().map_or(0, |run| run.reading.items)
    }

    fn is_large(&self) -> bool {
        self.items() > MOST_ITEMS_OF_SMALL
    }

    /// Whether the stage needs the width of the first column, which the user has not sized.
    fn is_crowded(&self) -> bool {
        let is_sized =
            widths(self.layout)[0] != WIDTHS[0] || get(&self.layout.heights, Pane::Blocks).is_some();
        self.is_large() && !self.model.room.is_wide && !is_sized
    }

    /// Whether it has a tab.
    fn is_listed(&self, pane: Pane) -> bool {
        let in_lesson = self.model.is_in_lesson();
        match pane {
            Pane::Lesson => in_lesson,
            Pane::LessonText => in_lesson && get(&self.layout.open, pane).is_some(),
            _ if self.layout.maximised == Some(pane) || self.views.contains(&pane) => true,
            // On a phone, a second row of tabs would take its room from the lesson's picture.
            Pane::Offsets
            | Pane::Changes
            | Pane::Log
            | Pane::Checks
            | Pane::Options
            | Pane::Report
            | Pane::Trace
                if in_lesson && self.model.room.is_narrow && !self.is_asked(pane) =>
            {
                false
            }
            Pane::Blocks | Pane::Lanes => true,
            Pane::Offsets => !self.has(|track| track.is_plain),
            _ if Picture::of(pane).is_some() => self.pictures.contains(&pane),
            Pane::Program => self.is_asked(pane) || self.has(|track| track.has_locations),
            Pane::Passes => self.has(Track::is_log),
            Pane::Report | Pane::Trace => {
                self.is_asked(pane) || self.has(|track| track.is_log() || track.allocates)
            }
            Pane::Compare => self.model.document.setup.compare.is_some(),
            Pane::Copies => self.model.run.as_ref().is_some_and(|run| {
                run.tracks.len() > 1
                    && run.tracks.iter().flat_map(|it| &it.stages).any(|it| it.verdict == Verdict::Textbook)
            }),
            // It would give the answers away.
            Pane::Log => !self.model.hides_answers(),
            Pane::Guide => self.is_asked(pane) || in_lesson,
            _ => true,
        }
    }

    fn group(&self, pane: Pane) -> Group {
        let (is_narrow, in_lesson) = (self.model.room.is_narrow, self.model.is_in_lesson());
        match PANES[pane as usize].group {
            _ if pane == self.lead || self.views.first() == Some(&pane) => Group::Stage,
            Group::Guide if is_narrow => Group::Step,
            Group::Step | Group::Lists if is_narrow && !in_lesson => Group::Step,
            _ if is_narrow => Group::Stage,
            _ if self.is_beside(pane) && self.is_asked(Pane::LessonText) => Group::Diff,
            _ if self.is_beside(pane) => Group::Graph,
            // A lesson has its column to itself.
            Group::Step if in_lesson => Group::Diff,
            Group::Graph if pane == Pane::Blocks && self.is_crowded() && !self.is_asked(pane) => Group::Stage,
            group => group,
        }
    }

    fn members(&self, group: Group) -> impl Iterator<Item = &'static PaneKind> {
        PANES.iter().filter(move |kind| self.is_listed(kind.pane) && self.group(kind.pane) == group)
    }

    pub fn is_open(&self, pane: Pane) -> bool {
        if let Some(maximised) = self.layout.maximised {
            return maximised == pane;
        }
        let group = self.group(pane);
        let latest = self.asked().rfind(|&other| self.is_listed(other) && self.group(other) == group);
        match get(&self.layout.open, pane) {
            Some(true) if self.model.room.is_narrow => latest == Some(pane),
            Some(is_open) => is_open,
            None if self.model.room.is_narrow => {
                let words = if self.model.is_in_lesson() { Pane::Lesson } else { Pane::Step };
                latest.is_none() && (pane == self.lead || pane == words)
            }
            None if group == Group::Stage => pane == self.lead && !self.is_diff_in_front(),
            None => latest.is_none() && self.opens_unasked(pane),
        }
    }

    /// The pictures of two logs do not mark what differs, so their diff gets the room.
    fn is_diff_in_front(&self) -> bool {
        let compares_dumps = self.model.has_two_inputs() && self.is_at_dump();
        let shows_sides = self.model.document.look.changes.is_between_runs();
        compares_dumps && shows_sides && self.layout.lead.is_none() && self.is_open(Pane::Changes)
    }

    fn opens_unasked(&self, pane: Pane) -> bool {
        let (model, is_sized) = (self.model, get(&self.layout.heights, pane).is_some());
        let is_alone = model.document.setup.compare.is_none();
        let is_tall = !model.room.is_short || is_sized;
        let shows_program = self.is_compile() && self.is_listed(Pane::Program);
        let is_traced =
            self.is_compile() && model.document.look.selection.inst.is_some() && model.first_bad().is_none();
        match pane {
            Pane::Step if model.has_left_step() || model.document.look.practises => true,
            _ if model.is_in_lesson() => pane == Pane::Lesson || self.is_beside(pane),
            Pane::Program => is_alone && shows_program,
            Pane::Passes => is_alone && self.is_compile(),
            Pane::Trace => is_traced,
            Pane::Source if shows_program => false,
            Pane::Blocks if self.is_compile() => false,
            Pane::Log if is_traced => false,
            Pane::Changes if self.is_at_dump() && !is_traced => true,
            Pane::Source => is_alone && (!self.is_crowded() || model.document.step == 0),
            Pane::Blocks => is_alone,
            Pane::Changes if model.document.look.changes.is_between_runs() => true,
            Pane::Changes if is_sized => self.items() <= MOST_ITEMS_FOR_DIFF,
            Pane::Changes => is_tall && !self.is_large(),
            Pane::Compare => !model.document.setup.compare_text.is_empty(),
            Pane::Step => true,
            Pane::Checks => model.first_bad().is_some(),
            Pane::Log => is_tall && !self.is_asked(Pane::Guide) && model.first_bad().is_none(),
            _ => false,
        }
    }

    fn height(&self, kind: &PaneKind) -> u16 {
        let sized = |kind: &PaneKind| get(&self.layout.heights, kind.pane);
        let usual = match kind.pane {
            Pane::Step if self.group(Pane::Step) == Group::Diff => kind.height * 2 / 3,
            Pane::Changes if self.model.document.look.changes.is_between_runs() || self.is_at_dump() => {
                3 * kind.height
            }
            // It takes the place of another picture, and so the height that the user gave that.
            pane if pane == self.lead => {
                let usual = PANES[Pane::Lanes as usize].height;
                self.members(Group::Stage).find_map(sized).unwrap_or(usual)
            }
            _ => kind.height,
        };
        sized(kind).unwrap_or(usual).max(1)
    }

    fn slots(&self, group: Group) -> Vec<Slot> {
        let (mut slots, mut tabs) = (Vec::new(), Vec::new());
        for kind in self.members(group) {
            let is_open = self.is_open(kind.pane);
            if !is_open || slots.is_empty() {
                tabs.push(kind);
            }
            if is_open {
                slots.push(Slot { group, tabs: vec![kind], open: Some(kind), height: self.height(kind) });
            }
        }
        match slots.first_mut() {
            Some(first) => first.tabs = tabs,
            None if tabs.is_empty() => {}
            None => slots.push(Slot { group, tabs, open: None, height: 0 }),
        }
        slots
    }

    /// The layout, with more room for a lesson or the lines of a program unless the user has sized the columns.
    pub fn with_usual_widths(&self) -> Layout {
        let shows = |pane| self.is_listed(pane) && self.is_open(pane);
        let usual = match () {
            _ if shows(Pane::LessonText) => Some(WIDTHS_WITH_LESSON_TEXT),
            _ if self.model.is_in_lesson() => Some(WIDTHS_IN_LESSON),
            _ => shows(Pane::Program).then_some(WIDTHS_WITH_PROGRAM),
        };
        Layout { widths: self.layout.widths.or(usual), ..self.layout.clone() }
    }

    pub fn columns(&self) -> [Vec<Slot>; 3] {
        COLUMNS.map(|groups| groups.iter().flat_map(|&group| self.slots(group)).collect())
    }

    /// A click on a tab folds an open pane, and opens any other in place of its group's. The stage keeps its
    /// last pane.
    pub fn with_tab(&self, pane: Pane) -> Layout {
        let (group, mut layout) = (self.group(pane), self.layout.clone());
        if self.is_open(pane) {
            let is_last = self.members(group).all(|kind| kind.pane == pane || !self.is_open(kind.pane));
            return if group == Group::Stage && is_last { layout } else { with_open(&layout, pane, false) };
        }
        layout.open.retain(|&(other, _)| self.group(other) != group);
        if group != Group::Stage {
            return with_open(&layout, pane, true);
        }
        // Back at the step's own picture, the stage follows the passes again.
        let is_chosen = pane != self.best() || self.model.has_two_inputs();
        Layout { lead: is_chosen.then_some(pane), maximised: None, ..layout }
    }

    /// Opens `pane`, and keeps the others of its group.
    pub fn with_also(&self, pane: Pane) -> Layout {
        let open = self.members(self.group(pane)).map(|kind| kind.pane).filter(|&it| self.is_open(it));
        let kept = open.filter(|&it| it != self.lead || PANES[it as usize].group == Group::Stage);
        kept.chain([pane]).fold(self.layout.clone(), |layout, pane| with_open(&layout, pane, true))
    }
}

pub fn widths(layout: &Layout) -> [u16; 3] {
    layout.widths.unwrap_or(WIDTHS).map(|width| width.max(1))
}

pub fn with_open(layout: &Layout, pane: Pane, is_open: bool) -> Layout {
    let mut layout = Layout { maximised: None, ..layout.clone() };
    set(&mut layout.open, pane, is_open);
    layout
}

/// Opens `pane` in place of the others of its group.
pub fn with_shown(layout: &Layout, pane: Pane) -> Layout {
    let (group, mut layout) = (PANES[pane as usize].group, layout.clone());
    layout.open.retain(|&(other, is_open)| !is_open || PANES[other as usize].group != group);
    layout.lead = layout.lead.filter(|_| group != Group::Stage);
    with_open(&layout, pane, true)
}

/// Gives the first of two columns `share` of the width that they have together. `lent` is what the stage
/// has of a folded column's.
pub fn with_widths(layout: &Layout, [first, second]: [usize; 2], lent: u16, share: f64) -> Layout {
    let mut widths = widths(layout);
    widths[1] = widths[1].saturating_add(lent);
    [widths[first], widths[second]] = divide([widths[first], widths[second]], share);
    widths[1] = widths[1].saturating_sub(lent).max(WIDTHS[0] / 2);
    Layout { widths: Some(widths), ..layout.clone() }
}

pub fn with_heights(layout: &Layout, panes: [(Pane, u16); 2], share: f64) -> Layout {
    let mut layout = layout.clone();
    for ((pane, _), height) in panes.into_iter().zip(divide(panes.map(|(_, height)| height), share)) {
        set(&mut layout.heights, pane, height);
    }
    layout
}

fn divide([first, second]: [u16; 2], share: f64) -> [u16; 2] {
    let total = first.saturating_add(second);
    let first = (f64::from(total) * share.clamp(0.1, 0.9)) as u16;
    [first, total - first]
}

fn get<T: Copy>(settings: &[(Pane, T)], pane: Pane) -> Option<T> {
    settings.iter().find(|(known, _)| *known == pane).map(|&(_, value)| value)
}

fn set<T>(settings: &mut Vec<(Pane, T)>, pane: Pane, value: T) {
    settings.retain(|(known, _)| *known != pane);
    settings.push((pane, value));
}

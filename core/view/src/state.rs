//! What the user has chosen in the pictures. A share link holds all of it.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{Point, Size};
use crate::analysis::slots::Slot;
use crate::explain::Mark;
use crate::mir::{Block, Inst, Reg};
use crate::pane::Pane;
use crate::tables::LaneMask;
use crate::timeline::Entity;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Picture {
    Blocks,
    Lanes,
    Registers,
    Offsets,
    Dag,
    Wavefront,
    Interference,
}

impl Picture {
    pub fn of(pane: Pane) -> Option<Picture> {
        match pane {
            Pane::Blocks => Some(Picture::Blocks),
            Pane::Registers => Some(Picture::Registers),
            Pane::Lanes => Some(Picture::Lanes),
            Pane::Interference => Some(Picture::Interference),
            Pane::Offsets => Some(Picture::Offsets),
            Pane::Dag => Some(Picture::Dag),
            Pane::Wavefront => Some(Picture::Wavefront),
            _ => None,
        }
    }
}

/// The one selection that all panes share. In IR, blocks and instructions go by the same numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Selection {
    pub inst: Option<Inst>,
    pub block: Option<Block>,
    pub reg: Option<Reg>,
    /// A subrange of `reg`; `None` for its main range.
    pub lanes: Option<LaneMask>,
    pub slot: Option<Slot>,
    /// A node of the SelectionDAG, or a row of the wavefront's trace.
    pub node: Option<u32>,
}

impl Selection {
    pub fn of_inst(inst: Inst) -> Selection {
        Selection { inst: Some(inst), ..Selection::default() }
    }

    pub fn of_block(block: Block) -> Selection {
        Selection { block: Some(block), ..Selection::default() }
    }
}

impl From<Entity> for Selection {
    fn from(entity: Entity) -> Selection {
        match entity {
            Entity::Reg(reg) => Selection { reg: Some(reg), ..Selection::default() },
            Entity::Inst(inst) | Entity::IrInst(inst) => Selection::of_inst(inst),
            Entity::Block(block) | Entity::IrBlock(block) => Selection::of_block(block),
        }
    }
}

impl From<&Mark> for Selection {
    fn from(mark: &Mark) -> Selection {
        let &Mark { inst, block, reg, lanes, slot, .. } = mark;
        Selection { inst, block, reg, lanes, slot, node: None }
    }
}

/// The pane's scroll position in screen pixels, and the picture's magnification.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Camera {
    pub x: f64,
    pub y: f64,
    pub zoom: f64,
    pub framing: Framing,
}

/// What a graph's zoom follows when the pane or the graph changes size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Framing {
    #[default]
    Free,
    /// The user has not zoomed yet.
    Opening,
    Whole,
}

impl Default for Camera {
    fn default() -> Camera {
        Camera { x: 0.0, y: 0.0, zoom: 1.0, framing: Framing::Free }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ViewState {
    /// A pane that has none looks at the current step.
    pub cameras: FxHashMap<Picture, Camera>,
    /// Registers that the user opened into their lanes (`true`) or closed.
    pub opened: FxHashMap<Reg, bool>,
    /// The same, for all other registers.
    pub all_opened: Option<bool>,
    pub pinned: FxHashSet<Reg>,
    /// Register names and classes, separated by spaces or commas.
    pub filter: String,
    /// Whether blocks show only their name.
    pub all_collapsed: bool,
    /// Blocks that differ from that.
    pub toggled: FxHashSet<Block>,
    /// Headers of the loops that are drawn as one box.
    pub folded: FxHashSet<Block>,
    /// The step at which the user unfolded the rows between those that it is about.
    pub unfolded: Option<usize>,
    /// Which of the DAGs in a pasted dump is drawn.
    pub dag: usize,
    /// The user's changes to the wavefront's inputs, such as `%x=3 [0x1000]=7`.
    pub inputs: String,
    /// Whether the wavefront shows all registers after the selected row, in place of its trace.
    pub shows_registers: bool,
}

/// What a click or a key does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    Select(Selection),
    Change(Change),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Change {
    Open(Reg, bool),
    OpenAll(bool),
    TogglePin(Reg),
    ToggleBlock(Block),
    CollapseAll(bool),
    ToggleLoop(Block),
    ToggleRows(usize),
    ShowDag(usize),
    ShowRegisters(bool),
}

impl ViewState {
    pub fn apply(&mut self, change: Change) {
        fn toggle<T: Eq + Hash>(set: &mut FxHashSet<T>, item: T) {
            if !set.remove(&item) {
                set.insert(item);
            }
        }
        match change {
            Change::Open(reg, open) => _ = self.opened.insert(reg, open),
            Change::OpenAll(open) => (self.all_opened, self.opened) = (Some(open), FxHashMap::default()),
            Change::TogglePin(reg) => toggle(&mut self.pinned, reg),
            Change::ToggleBlock(block) => toggle(&mut self.toggled, block),
            Change::CollapseAll(collapsed) => {
                (self.all_collapsed, self.toggled) = (collapsed, FxHashSet::default())
            }
            Change::ToggleLoop(header) => toggle(&mut self.folded, header),
            Change::ToggleRows(step) => {
                self.unfolded = Some(step).filter(|&step| self.unfolded != Some(step))
            }
            Change::ShowDag(position) => self.dag = position,
            Change::ShowRegisters(shows) => self.shows_registers = shows,
        }
    }

    pub fn is_collapsed(&self, block: Block) -> bool {
        self.all_collapsed != self.toggled.contains(&block)
    }
}

/// Where the camera should go before the scene is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Aim {
    #[default]
    Stay,
    /// To the current step, at the zoom that suits the picture.
    Start,
    Step,
    Selection,
    Fit,
    /// Zoom 1. Blocks also goes to the selection, or else to the step.
    LifeSize,
    /// Keeps the point of the pane at `about` where it is.
    Zoom {
        to: f64,
        about: Point,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub picture: Picture,
    /// The pane's size on the screen.
    pub size: Size,
    pub camera: Camera,
    pub aim: Aim,
    pub selection: Selection,
    /// What a lesson's page speaks of. The picture opens with as much of it in view as fits.
    pub named: Vec<Selection>,
    pub state: ViewState,
    /// The part of the explanation that the user stepped into.
    pub part: Option<usize>,
    /// Whether debug instructions, locations and memory operands are drawn.
    pub shows_debug: bool,
    /// Asks for `Scene::file`.
    pub export: bool,
}

impl Request {
    /// The point of the pane that a zoom keeps where it is.
    pub(crate) fn pivot(&self) -> Point {
        if let Aim::Zoom { about, .. } = self.aim { about } else { self.middle() }
    }

    pub(crate) fn middle(&self) -> Point {
        Point::new(self.size.width / 2.0, self.size.height / 2.0)
    }

    pub(crate) fn framing(&self) -> Framing {
        match self.aim {
            Aim::Fit => Framing::Whole,
            Aim::Start | Aim::LifeSize | Aim::Zoom { .. } => Framing::Free,
            Aim::Stay | Aim::Step | Aim::Selection => self.camera.framing,
        }
    }
}

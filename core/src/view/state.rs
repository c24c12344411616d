//! What the user has chosen in the pictures. A share link holds all of it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Size;
use crate::analysis::slots::Slot;
use crate::explain::Mark;
use crate::mir::{Block, Inst, Reg};
use crate::tables::LaneMask;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pane {
    Blocks,
    Lanes,
    Offsets,
    Dag,
    Wavefront,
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
    /// A node of the SelectionDAG.
    pub node: Option<u32>,
}

impl From<&Mark> for Selection {
    fn from(mark: &Mark) -> Selection {
        let &Mark { inst, block, reg, lanes, slot, .. } = mark;
        Selection { inst, block, reg, lanes, slot, node: None }
    }
}

/// The picture's point at the pane's top left corner, and its magnification.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Camera {
    pub x: u32,
    pub y: u32,
    /// In thousandths.
    pub zoom: u16,
}

impl Default for Camera {
    fn default() -> Camera {
        Camera { x: 0, y: 0, zoom: 1000 }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ViewState {
    /// A pane that has none looks at the current step.
    pub cameras: BTreeMap<Pane, Camera>,
    /// Registers that the user opened into their lanes (`true`) or closed.
    pub opened: BTreeMap<Reg, bool>,
    pub pinned: BTreeSet<Reg>,
    /// Register names and classes, separated by spaces or commas.
    pub filter: String,
    /// Blocks that show only their name.
    pub collapsed: BTreeSet<Block>,
    /// Headers of the loops that are drawn as one box.
    pub folded: BTreeSet<Block>,
}

/// What a click or a key does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    Select(Selection),
    Open(Reg, bool),
    TogglePin(Reg),
    ToggleBlock(Block),
    ToggleLoop(Block),
}

impl Action {
    pub fn apply(self, selection: &mut Selection, state: &mut ViewState) {
        fn toggle<T: Ord>(set: &mut BTreeSet<T>, item: T) {
            if !set.remove(&item) {
                set.insert(item);
            }
        }
        match self {
            Action::Select(chosen) => *selection = chosen,
            Action::Open(reg, open) => drop(state.opened.insert(reg, open)),
            Action::TogglePin(reg) => toggle(&mut state.pinned, reg),
            Action::ToggleBlock(block) => toggle(&mut state.collapsed, block),
            Action::ToggleLoop(header) => toggle(&mut state.folded, header),
        }
    }
}

/// Where the camera should go before the scene is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reveal {
    #[default]
    Nothing,
    Step,
    Selection,
    Everything,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub pane: Pane,
    /// The pane's size on the screen.
    pub size: Size,
    pub camera: Camera,
    pub reveal: Reveal,
    pub selection: Selection,
    pub state: ViewState,
    /// The part of the explanation that the user stepped into.
    pub part: Option<usize>,
    /// Draw as much of the picture as a file can hold, not only what is near the viewport.
    pub export: bool,
}

//! How a run is looked at. This is the `view` of a link, so old spellings must stay readable.

pub use lanescope_core::pane::Pane;
use lanescope_core::timeline::Filter;
use lanescope_core::view::{Selection, ViewState};
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Look {
    pub selection: Selection,
    /// In a log, the selection has the ids that last from dump to dump. Version 0.1.0 had none.
    pub has_lasting_ids: bool,
    /// The open part of the decision.
    pub part: Option<usize>,
    pub filter: Filter,
    pub changes: Scope,
    /// Whether debug instructions, locations and memory operands are shown.
    pub shows_debug: bool,
    /// Which part of the report is shown.
    pub report: usize,
    /// The step of run B, if it is not the one that goes with A's.
    pub beside: Option<usize>,
    /// Whether the page asks about each step before it is taken.
    pub practises: bool,
    pub layout: Layout,
    pub pictures: ViewState,
}

impl Look {
    /// For when the same ids may come to mean other things.
    pub fn forget_ids(&mut self) {
        (self.selection, self.filter.touching) = (Selection::default(), None);
    }
}

/// What the changes pane compares.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    #[default]
    Step,
    Pass,
    Llc,
    /// Run A against run B.
    Sides,
}

impl Scope {
    pub fn is_between_runs(self) -> bool {
        matches!(self, Scope::Llc | Scope::Sides)
    }
}

/// Only what the user set. Other panes open and fold to suit the step.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    pub open: Vec<(Pane, bool)>,
    /// Heights and widths are shares of the space, in any unit.
    pub heights: Vec<(Pane, u16)>,
    pub widths: Option<[u16; 3]>,
    pub maximised: Option<Pane>,
    /// The pane that has the stage in place of the step's own picture.
    pub lead: Option<Pane>,
}

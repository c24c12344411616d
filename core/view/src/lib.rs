//! The pictures: each answers a viewport with a scene, computed and tested without a browser.
//!
//! Only what lies in or near the viewport is drawn, so a scene stays small however large the function.
//! What takes a look at the whole function is done once for each step, and kept by the `Viewer`.

mod annotations;
mod blocks;
mod canvas;
mod code;
mod dag;
mod edges;
mod excerpt;
mod geometry;
mod interference;
mod lanes;
mod layout;
mod listing;
mod margin;
mod offsets;
mod registers;
mod rival;
mod scene;
mod sheet;
mod snapshot;
mod state;
mod statement;
mod subject;
mod viewer;
mod viewport;
mod wavefront;

use lanescope_analysis as analysis;
use lanescope_check as check;
use lanescope_driver::{compile, explain, pane, timeline};
use lanescope_ir as ir;
use lanescope_mir::{mir, paged, sorting, tables, target};
use lanescope_passes as pass;
use lanescope_paste as paste;

pub use annotations::{is_debug_line, prose_without_annotations, without_annotations};
pub use geometry::{Point, Rect, Size};
pub use scene::{Anchor, Command, Layer, Scene, Spot};
pub use state::{Action, Aim, Camera, Change, Framing, Picture, Request, Selection, ViewState};
pub use viewer::{Source, Viewer, pictures};

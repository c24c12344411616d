//! The pictures: each answers a viewport with a scene, computed and tested without a browser.
//!
//! Only what lies in or near the viewport is drawn, so a scene stays small however large the function.

mod geometry;
mod scene;
mod state;

pub use geometry::{Point, Rect, Size};
pub use scene::{Anchor, Layer, Scene, Spot};
pub use state::{Action, Camera, Pane, Request, Reveal, Selection, ViewState};

//! One drawn picture: layers of SVG markup, and what lies under the pointer.

use serde::{Deserialize, Serialize};

use super::{Action, Camera, Rect, Size};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    /// The size of the whole picture.
    pub extent: Size,
    pub camera: Camera,
    /// From back to front.
    pub layers: Vec<Layer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Anchor {
    Body,
    Left,
    Top,
    Corner,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    pub anchor: Anchor,
    pub area: Rect,
    pub markup: String,
    pub spots: Vec<Spot>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spot {
    pub area: Rect,
    pub hover: String,
    pub click: Option<Action>,
}

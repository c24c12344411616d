//! Runs passes on a pasted text: flags, the timeline, explanations, links, the reducer and the lessons.

pub mod compile;
pub mod explain;
pub mod lesson;
pub mod link;
pub mod pane;
pub mod practice;
pub mod reduce;
pub mod timeline;

use lanescope_analysis::{self as analysis, bug};
use lanescope_check as check;
use lanescope_ir as ir;
use lanescope_mir::{mir, paged, sorting, tables, target};
use lanescope_passes as pass;
use lanescope_paste as paste;

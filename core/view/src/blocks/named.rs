//! Opens the graph so that all that a lesson's page names is in view together.

use super::Blocks;
use super::diagram::TITLE;
use super::lens::{LEAST_READABLE, Lens};
use crate::listing::Listing;
use crate::subject::Subject;
use crate::viewport::PADDING;
use crate::{Aim, Rect, Selection};

/// Of a box, the part that has its name or the start of an instruction.
const START_WIDTH: f64 = 150.0;
const LEAST_ZOOM: f64 = 0.05;

/// The lens, no nearer than `usual`, and what to show through it: whole boxes while their code can be read,
/// and otherwise the names.
pub fn frame<'a>(
    blocks: &'a Blocks,
    subject: Subject<'_>,
    listing: &Listing,
    usual: Lens<'a>,
) -> Option<(Lens<'a>, Rect)> {
    let pane = Some(subject.request).filter(|request| request.aim == Aim::Start)?.size;
    let whole =
        |place: Selection| Some(blocks.places.rect(blocks.diagram.nodes[blocks.find(listing, &place)?.0]));
    let start = |place: Selection| {
        let rect = blocks.locate(listing, &place)?;
        Some(Rect { width: rect.width.min(START_WIDTH), height: rect.height.min(TITLE), ..rect })
    };
    let fitted = |area: Rect, least: f64| {
        let zooms =
            std::iter::successors(Some(usual.zoom), |zoom| Some(((zoom * 50.0).round() - 1.0) / 50.0));
        let lenses =
            zooms.take_while(|&zoom| zoom >= least).map(|zoom| Lens::new(&blocks.places.layout, pane, zoom));
        lenses
            .map(|lens| (lens, lens.rect(area)))
            .find(|(_, seen)| seen.width + PADDING <= pane.width && seen.height + PADDING <= pane.height)
    };
    let boxes = subject.lesson_places().filter_map(whole).reduce(Rect::with)?;
    fitted(boxes, LEAST_READABLE)
        .or_else(|| fitted(subject.lesson_places().filter_map(start).reduce(Rect::with)?, LEAST_ZOOM))
}

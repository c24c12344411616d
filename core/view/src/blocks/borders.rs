//! A region split on the graph: who holds the value as it enters and leaves each block.

use rustc_hash::FxHashMap;

use crate::canvas::{Canvas, Ink, counted};
use crate::edges::DETAIL_ZOOM;
use crate::mir::{Block, Function, print};
use crate::pass::greedy::{Border, Holder, Turn};
use crate::subject::Subject;
use crate::{Action, Aim, Point, Rect, Scene, Selection};

pub struct Borders<'a> {
    function: &'a Function,
    name: String,
    /// Each with the number of copies that the split put into the block.
    of_block: FxHashMap<Block, (Border, usize)>,
}

fn region_split(subject: Subject<'_>) -> Option<&Turn> {
    subject.turn().filter(|turn| !turn.notes.borders.is_empty())
}

/// The first block in which the value changes hands.
pub fn target(subject: Subject<'_>) -> Option<Selection> {
    let request = subject.request;
    let follows_step = request.aim == Aim::Step && request.part.is_none();
    let (turn, function) = (region_split(subject).filter(|_| follows_step)?, subject.after().machine()?);
    turn.notes.cuts.iter().find_map(|&cut| function.block_of(cut)).map(Selection::of_block)
}

pub fn describe(scene: &mut Scene, subject: Subject<'_>) {
    let Some(borders) = Borders::of(subject) else { return };
    scene.note = format!("{} is ■ in a register, or □ left for the stack.", borders.name);
    scene.description += &format!(" {}", scene.note);
}

impl<'a> Borders<'a> {
    pub fn of(subject: Subject<'a>) -> Option<Borders<'a>> {
        let (turn, function) = (region_split(subject)?, subject.after().machine()?);
        let mut of_block = FxHashMap::<Block, (Border, usize)>::default();
        for &border in &turn.notes.borders {
            // A block in which the value has a gap comes once for each side of it.
            let (known, _) = of_block.entry(border.block).or_insert((border, 0));
            (known.entry, known.exit) = (known.entry.or(border.entry), known.exit.or(border.exit));
        }
        for block in turn.notes.cuts.iter().filter_map(|&cut| function.block_of(cut)) {
            of_block.entry(block).and_modify(|(_, cuts)| *cuts += 1);
        }
        Some(Borders { function, name: print::reg(function, turn.reg), of_block })
    }

    /// A tag on the top and bottom edge of the block's box. Zoomed out, half of its right end.
    pub fn draw(&self, canvas: &mut Canvas, block: Block, area: Rect, zoom: f64) {
        let Some(&(border, cuts)) = self.of_block.get(&block) else { return };
        for (holder, is_entry) in [(border.entry, true), (border.exit, false)] {
            let Some(holder) = holder else { continue };
            let place = match holder {
                Holder::Register(phys) => print::reg(self.function, phys),
                Holder::Compact => "a register".to_owned(),
                Holder::Stack => "stack".to_owned(),
            };
            let is_held = holder != Holder::Stack;
            let label = format!("{} {place}", if is_held { '■' } else { '□' });
            let (width, height) = ((label.chars().count() + 1) as f64 * canvas.char_width(), 15.0 * zoom);
            let y = if is_entry { area.y - height } else { area.bottom() };
            // Edges meet a box at its left end.
            let mut tag = Rect::new(area.x + (area.width - width).min(64.0 * zoom), y, width, height);
            if zoom < DETAIL_ZOOM {
                let y = if is_entry { area.y } else { area.centre().y };
                tag = Rect::new(area.right() - area.width * 0.3, y, area.width * 0.3, area.height / 2.0);
                canvas.rect(Ink(21, if is_held { "held" } else { "unheld plain" }), tag);
            } else {
                canvas.rect(Ink(21, if is_held { "pill good" } else { "unheld" }), tag);
                let start = Point::new(tag.x + canvas.char_width() / 2.0, tag.centre().y);
                canvas.text(if is_held { "good" } else { "bad" }, start, &label);
            }
            canvas.spot(tag, Action::Select(Selection::of_block(block)), || {
                let verb = if is_entry { "enters" } else { "leaves" };
                let how = match is_held {
                    true => format!("in the part that is meant for {place}"),
                    false => "in the rest, which is likely to end on the stack".to_owned(),
                };
                let (name, block) = (&self.name, print::block(self.function, block));
                format!("{name} {verb} {block}\nIt is {how}. The split makes {} here.", counted(cuts, "cut"))
            });
        }
    }
}

//! The sticky strip above the register file: each column's name, and its verdict as a candidate.

use super::allocation::Allocation;
use super::columns::Column;
use super::grid::{Grid, HEADER, select};
use super::waiting::{self, PITCH, Waiting};
use super::{keys, stack};
use crate::canvas::{CHOSEN_TINT, Canvas, GOOD_TINT, PANEL, SMALL_CHAR, STRONG_RULE, fitted};
use crate::pass::greedy::{Blocker, Decision, Turn};
use crate::tables::PhysReg;
use crate::{Anchor, Layer, Point, Rect, code};

const TITLES: f64 = 14.0;
/// The most characters in a turned name.
const NAME_ROOM: usize = 10;

/// The position among the candidates of the one that begins in each drawn column: the chosen, or the first.
fn candidates_by_column(grid: &Grid<'_>, turn: &Turn) -> Vec<Option<usize>> {
    let mut found = vec![None; grid.drawn.len()];
    for (rank, &(phys, _)) in turn.standing.candidates.iter().enumerate() {
        let column = grid.columns.of_reg(grid.tables(), phys).map(|columns| columns.start);
        let Some(column) = column.filter(|column| grid.drawn.contains(column)) else { continue };
        let known = &mut found[column - grid.drawn.start];
        if known.is_none() || turn.fate.phys() == Some(phys) {
            *known = Some(rank);
        }
    }
    found
}

fn verdict(grid: &Grid<'_>, turn: &Turn, rank: usize) -> String {
    let (state, (phys, blocker)) = (grid.before, turn.standing.candidates[rank]);
    let standing = match blocker {
        None => "free".to_owned(),
        Some(Blocker::Call(slot)) => format!("clobbered by the call at {slot}"),
        Some(Blocker::Fixed { from, .. }) => format!("used by the code itself from {from}"),
        Some(Blocker::Virtual { reg, from }) => format!("held by {} from {from}", state.name(reg)),
    };
    let hint = if rank < turn.standing.hinted { ", a hint" } else { "" };
    let chosen = if turn.fate.phys() == Some(phys) { " It is chosen." } else { "" };
    format!(
        "{}\nCandidate {} for {}{hint}: {standing}.{chosen}",
        state.name(phys),
        rank + 1,
        state.name(turn.reg)
    )
}

fn register(canvas: &mut Canvas, grid: &Grid<'_>, cell: Rect, phys: PhysReg, rank: Option<usize>) {
    let turn = grid.subject.turn();
    if turn.and_then(|turn| turn.fate.phys()).is_some_and(|won| grid.tables().regs_overlap(won, phys)) {
        canvas.rect(GOOD_TINT, cell);
    }
    let Some((turn, rank)) = turn.zip(rank) else {
        return canvas.spot(cell, select(phys), || grid.after.name(phys));
    };
    let (candidate, blocker) = turn.standing.candidates[rank];
    canvas.spot(cell, select(candidate), || verdict(grid, turn, rank));
    let (class, sign) = match blocker {
        _ if turn.fate.phys() == Some(candidate) => ("middle good name", "✓"),
        Some(_) => ("middle bad", "×"),
        None => ("middle muted", "○"),
    };
    if grid.is_detailed() {
        let foot = Point::new(cell.right() - 7.0, HEADER - 9.0);
        canvas.text(class, foot, sign);
        if rank < turn.standing.hinted {
            canvas.text("middle warn", foot.moved(0.0, -13.0), "★");
        }
    }
}

/// `edge` is where the columns come out from under the code.
pub fn top(grid: &Grid<'_>, area: Rect, edge: f64) -> Layer {
    let mut canvas = Canvas::opaque(Anchor::Top, Rect { y: 0.0, height: HEADER, ..area });
    canvas.rect(PANEL, canvas.area());
    let ruler = grid.ruler;
    for (title, group) in &grid.columns.groups {
        let (start, end) = (ruler.x(group.start), ruler.x(group.end));
        if start < area.right() && area.x < end {
            let x = edge.min(end - (title.len() + 1) as f64 * SMALL_CHAR).max(start);
            let title = fitted(title, ((end - x - 3.0) / SMALL_CHAR) as usize);
            canvas.text("small heading", Point::new(x + 3.0, TITLES / 2.0 + 1.0), &title);
            canvas.upright(STRONG_RULE, end - 1.0);
        }
    }
    let ranks = grid.subject.turn().map(|turn| candidates_by_column(grid, turn)).unwrap_or_default();
    let named_every = (11.0 / ruler.width).ceil() as usize;
    for (position, at) in grid.drawn.clone().enumerate() {
        let cell = Rect::new(ruler.x(at), TITLES, ruler.width, HEADER - TITLES);
        if grid.is_chosen(at) {
            canvas.rect(CHOSEN_TINT, cell);
        }
        let name = match grid.columns.all[at] {
            Column::Register(phys) => {
                register(&mut canvas, grid, cell, phys, ranks.get(position).copied().flatten());
                grid.after.name(phys)
            }
            Column::Stack { original, slot } => {
                canvas.spot(cell, select(original), || stack::title(grid, (original, slot)));
                format!("%stack.{}", slot.id)
            }
        };
        if at % named_every == 0 {
            let foot = Point::new(cell.x + (ruler.width / 2.0).min(10.0), HEADER - 4.0);
            canvas.turned_text("small", foot, &fitted(&name, NAME_ROOM));
        }
    }
    canvas.level(STRONG_RULE, HEADER - 1.0);
    canvas.finish()
}

pub fn corner(grid: &Grid<'_>, allocation: Allocation<'_>, all: &[Waiting<'_>], code_width: f64) -> Layer {
    let mut canvas = Canvas::opaque(Anchor::Corner, Rect::new(0.0, 0.0, code_width + waiting::WIDTH, HEADER));
    canvas.rect(PANEL, canvas.area());
    let mut lines = vec![("name", allocation.after.function.header.name.clone())];
    match grid.subject.turn() {
        Some(turn) => lines.extend(
            keys::outcome(grid, turn)
                .into_iter()
                .chain(keys::other_candidate(grid, turn))
                .map(|line| ("", line)),
        ),
        None if let Some(Decision::Hoisted(spills)) = grid.subject.allocator_decision() => {
            lines.push(("", format!("Spills of {}", grid.after.name(spills.original))))
        }
        None if allocation.borrowed_from.is_none() => {}
        None if grid.subject.timeline.step() == 0 => lines.push(("muted", "Nothing is placed yet".into())),
        None => {
            let (state, subject) = (grid.after, grid.subject);
            let home = |it: &Waiting<'_>| {
                Some(format!(
                    "{} is in {}",
                    state.name(it.reg),
                    state.short_name(state.code.homes.phys(it.reg)?)
                ))
            };
            lines[0].1 += ", as allocation left it";
            lines.extend(all.iter().filter_map(home).take(2).map(|line| ("", line)));
            let code = subject.before().unwrap_or(subject.after());
            let copy = subject.focus().inst.filter(|&inst| code::block_of(code, inst).is_some());
            let now = copy
                .map(|inst| subject.inst_text(code, inst).replace("renamable ", "").replace("killed ", ""));
            lines.extend(now.map(|text| ("", format!("Now: {text}"))));
        }
    }
    let looks_back = grid.subject.request.part.is_some() && allocation.borrowed_from.is_none();
    lines.extend(looks_back.then(|| ("warn", "Drawn before this step".into())));
    for (from_bottom, (class, line)) in lines.iter().rev().enumerate() {
        let line = fitted(line, ((code_width - 12.0) / canvas.char_width()) as usize);
        canvas.text(class, Point::new(8.0, HEADER - 12.0 - 17.0 * from_bottom as f64), &line);
    }

    let more = all.len() - waiting::placed(all, code_width).count();
    let title = if more > 0 { format!("step, +{more}") } else { "step".to_owned() };
    canvas.text("small heading", Point::new(code_width + 3.0, TITLES / 2.0 + 1.0), &title);
    for (waiting, x) in waiting::placed(all, code_width) {
        let name = format!("{} {}", waiting.state.name(waiting.reg), waiting.role);
        let class = if waiting.role == "out" { "small bad" } else { "small" };
        canvas.turned_text(
            class,
            Point::new(x + PITCH / 2.0 - 1.0, HEADER - 4.0),
            &fitted(name.trim_end(), NAME_ROOM),
        );
        canvas.spot(Rect::new(x, TITLES, PITCH, HEADER - TITLES), select(waiting.reg), || waiting.hover());
    }
    canvas.level(STRONG_RULE, HEADER - 1.0);
    [code_width, code_width + waiting::WIDTH].into_iter().for_each(|x| canvas.upright(STRONG_RULE, x - 1.0));
    canvas.finish()
}

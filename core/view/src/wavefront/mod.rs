//! A wavefront's run: a column for each thread, and a row for each instruction that it executes.

mod inputs;
mod table;

use super::canvas::{BAD_TINT, CHOSEN_TINT, Canvas, Ink, PANEL, STRONG_RULE, TITLE_BAR, counted, fitted};
use super::subject::Subject;
use super::viewport::{Space, Viewport};
use super::{Action, Aim, Anchor, Change, Layer, Point, Rect, Scene, Selection, Size};
use crate::check::wavefront::{self, BUDGET, Comparison, Difference, Trace, Verdict};
use crate::ir::interpret::Inputs;
use crate::pass::CodeRef;
use crate::timeline::Timeline;
use table::{Cell, Entry, Line, readable};

const ROW: f64 = 18.0;
const HEADER: f64 = 22.0;
const NAME: f64 = 84.0;
const ON: Ink = Ink(3, "thread-on");

pub struct Wavefront {
    step: usize,
    typed: String,
    inputs: Inputs,
    /// Empty for IR, which only the interpreter runs.
    trace: Trace,
    comparison: Comparison,
    entries: Vec<Entry>,
}

impl Wavefront {
    pub fn new(old: Option<Wavefront>, subject: Subject<'_>) -> Result<Wavefront, String> {
        let (timeline, typed) = (subject.timeline, &subject.request.state.inputs);
        if let Some(old) = old.filter(|old| old.step == timeline.step() && old.typed == *typed) {
            return Ok(old);
        }
        let CodeRef::Ir(original) = timeline.input().code() else {
            return Err("A wavefront runs the code of a pipeline that began with IR.".into());
        };
        require_whole_code(timeline)?;
        let inputs = inputs::read(original, typed).map_err(|why| format!("In the inputs: {why}."))?;
        let trace = timeline.after().machine().map(|function| wavefront::trace(function, &inputs, BUDGET));
        let comparison = wavefront::compare(original, subject.after(), &inputs, BUDGET);
        let (step, typed, trace) = (timeline.step(), typed.clone(), trace.unwrap_or_default());
        let run = Wavefront { step, typed, inputs, trace, comparison, entries: Vec::new() };
        Ok(Wavefront { entries: run.entries(), ..run })
    }

    fn difference(&self) -> Option<&Difference> {
        if let Verdict::Differs(difference) = &self.comparison.verdict { Some(difference) } else { None }
    }

    fn selection(&self, row: usize) -> Selection {
        Selection { node: Some(row as u32), ..Selection::of_inst(self.trace.rows[row].inst) }
    }

    /// The selected row of the trace, or else the first time that the selected instruction runs.
    fn row_of(&self, selection: Selection) -> Option<usize> {
        let is_it =
            |&row: &usize| self.trace.rows.get(row).is_some_and(|row| Some(row.inst) == selection.inst);
        selection.node.map(|row| row as usize).into_iter().chain(0..self.trace.rows.len()).find(is_it)
    }

    pub fn draw(&self, subject: Subject<'_>) -> Scene {
        let (request, function) = (subject.request, subject.timeline.after().machine());
        let chosen = self.row_of(request.selection);
        let after_row = chosen.filter(|_| request.state.shows_registers).zip(function);
        let registers =
            after_row.map(|(row, function)| wavefront::registers_after(function, &self.inputs, row));
        let of_registers = chosen.zip(registers.as_ref()).map(|(row, registers)| {
            let head = [Entry::Executed(row, 0), Entry::Heading("All registers after it")];
            head.into_iter().chain((0..registers.len()).map(Entry::Register)).collect::<Vec<_>>()
        });
        let entries = of_registers.as_ref().unwrap_or(&self.entries);

        let left = (request.size.width * 0.45).clamp(180.0, 460.0).round();
        let cell = ((request.size.width - left) / self.inputs.threads as f64).clamp(40.0, 72.0).floor();
        let size = Size::new(cell * self.inputs.threads as f64, ROW * entries.len() as f64);
        let wrong =
            self.difference().and_then(|difference| difference.row).filter(|_| request.aim != Aim::Selection);
        let target = subject.target().and_then(|target| self.row_of(target));
        let target = wrong.filter(|_| matches!(request.aim, Aim::Start | Aim::Step)).or(target);
        let named =
            subject.lesson_places().filter(|_| request.aim == Aim::Start).filter_map(|it| self.row_of(it));
        let places = named
            .chain(target)
            .filter_map(|row| entries.iter().position(|&it| it == Entry::Executed(row, 0)));
        let target = places.map(|at| Rect::new(0.0, ROW * at as f64, 0.0, ROW)).reduce(Rect::with);
        let viewport = Viewport::new(request, Space::table(size, Size::new(left, HEADER), 0.75), target);

        let (area, height) = (viewport.drawn(), ROW * viewport.zoom);
        let mut body = Canvas::new(Anchor::Body, area);
        let mut ruler = Canvas::opaque(Anchor::Left, Rect { x: 0.0, width: left, ..area });
        for at in viewport.rows(area, height, entries.len()) {
            let line = self.line(entries[at], function, registers.as_deref().unwrap_or_default());
            let row = Rect::new(left, HEADER + height * at as f64, cell, height);
            let tint = match entries[at] {
                Entry::Heading(_) => Some(TITLE_BAR),
                Entry::Executed(row, _) if chosen == Some(row) => Some(CHOSEN_TINT),
                _ => line.cells.iter().any(|cell| cell.is_wrong).then_some(BAD_TINT),
            };
            for canvas in [&mut body, &mut ruler] {
                tint.into_iter().for_each(|ink| canvas.rect(ink, Rect { y: row.y, height, ..canvas.area() }));
            }
            label(&mut ruler, &line, Rect { x: 0.0, width: left, ..row });
            cells(&mut body, &line, row);
        }
        ruler.upright(STRONG_RULE, left - 1.0);
        let mut scene = viewport.scene();
        scene.layers = vec![body.finish(), ruler.finish(), self.header(area, left, cell), corner(left)];
        self.describe(&mut scene, subject, chosen);
        scene
    }

    fn header(&self, area: Rect, left: f64, cell: f64) -> Layer {
        let mut canvas = Canvas::new(Anchor::Top, Rect { y: 0.0, height: HEADER, ..area });
        canvas.rect(PANEL, canvas.area());
        for thread in 0..self.inputs.threads {
            let is_wrong = self.difference().is_some_and(|difference| difference.thread == thread);
            let (class, sign) = if is_wrong { ("name bad end", "≠ ") } else { ("name end", "") };
            let at = Point::new(left + cell * (thread + 1) as f64 - 4.0, HEADER / 2.0);
            canvas.text(class, at, &format!("{sign}{thread}"));
        }
        canvas.level(STRONG_RULE, HEADER - 1.0);
        canvas.finish()
    }

    fn describe(&self, scene: &mut Scene, subject: Subject<'_>, chosen: Option<usize>) {
        let function = subject.timeline.after().machine();
        scene.note = match &self.comparison.verdict {
            Verdict::Same => "Each thread does what the IR's interpreter does.".into(),
            Verdict::Differs(difference) => difference.message.replace('`', ""),
            Verdict::Unknown(why) => format!("Threads were not compared: {}.", why.replace('`', "")),
        };
        let (threads, rows) = (counted(self.inputs.threads, "thread"), &self.trace.rows);
        scene.description = format!("{threads}, {} run. {}", counted(rows.len(), "instruction"), scene.note);
        let (up, down) = chosen.map_or((0, 0), |row| (row.saturating_sub(1), row + 1));
        for (key, row) in [("ArrowUp", up), ("ArrowDown", down)].into_iter().filter(|it| it.1 < rows.len()) {
            scene.command(key, "", Action::Select(self.selection(row)));
        }
        if let Some(row) = chosen {
            let shows = subject.request.state.shows_registers;
            scene.command(
                "Enter",
                if shows { "Trace" } else { "Registers" },
                Action::Change(Change::ShowRegisters(!shows)),
            );
            let line = self.line(Entry::Executed(row, 0), function, &[]);
            let values: Vec<String> =
                line.cells.iter().map(|cell| if cell.is_off { "off".into() } else { shown(cell) }).collect();
            scene.description = format!("{}: {}", line.text, values.join(", "));
        }
    }
}

/// Passes on IR rewire it over several steps, and selection fills one block at a time.
fn require_whole_code(timeline: &Timeline) -> Result<(), String> {
    let Some(stage) = timeline.stage() else { return Ok(()) };
    let (is_on_ir, last) = (stage.input().machine().is_none(), stage.steps.end - 1);
    match stage.output() {
        None if is_on_ir || stage.fails_at(timeline.step()) => {
            Err(format!("There is no code to run: {} did not finish.", stage.name))
        }
        Some(_) if is_on_ir && timeline.step() < last => {
            Err(format!("The code is half built until {} ends, at step {last}.", stage.name))
        }
        _ => Ok(()),
    }
}

fn shown(cell: &Cell) -> String {
    match cell.value {
        Some(Some(word)) => readable(word),
        Some(None) => "?".into(),
        None if cell.is_off => String::new(),
        None => "on".into(),
    }
}

fn corner(left: f64) -> Layer {
    let mut canvas = Canvas::new(Anchor::Corner, Rect::new(0.0, 0.0, left, HEADER));
    canvas.rect(PANEL, canvas.area());
    canvas.text("small muted end", Point::new(left - 6.0, HEADER / 2.0), "thread");
    canvas.level(STRONG_RULE, HEADER - 1.0);
    canvas.upright(STRONG_RULE, left - 1.0);
    canvas.finish()
}

fn label(canvas: &mut Canvas, line: &Line, area: Rect) {
    let name = fitted(&line.name, if line.text.len() < 8 { 24 } else { 14 });
    let room = (area.width - 12.0 - if name.is_empty() { 0.0 } else { NAME }) / canvas.char_width();
    // The name beside the cells already says what an instruction defines.
    let text = line.text.split_once(" = ").filter(|_| !name.is_empty()).map_or(&*line.text, |(_, rest)| rest);
    let class = if line.cells.is_empty() { "name" } else { "code" };
    canvas.text(class, Point::new(6.0, area.centre().y), &fitted(text, room as usize));
    canvas.text("small muted end", Point::new(area.right() - 6.0, area.centre().y), &name);
    canvas.spot(area, Action::Select(line.selection), || {
        if line.text.is_empty() { &line.name } else { &line.text }.clone()
    });
}

/// `first` is the first thread's cell.
fn cells(canvas: &mut Canvas, line: &Line, first: Rect) {
    for (thread, cell) in line.cells.iter().enumerate() {
        let area = Rect { x: first.x + first.width * thread as f64, ..first };
        if !area.meets(canvas.area()) {
            continue;
        }
        if line.selection.inst.is_some() && !cell.is_off {
            canvas.rect(ON, area.grown(-1.0, 0.0));
        }
        let (class, text) = match cell {
            Cell { is_wrong: true, is_off: true, value: Some(_) } => {
                ("small bad name end", format!("≠({})", shown(cell)))
            }
            Cell { is_wrong: true, .. } => ("small bad name end", format!("≠{}", shown(cell))),
            Cell { is_off: true, value: None | Some(None), .. } => ("small muted end", "·".into()),
            Cell { is_off: true, .. } => ("small muted end", format!("({})", shown(cell))),
            Cell { value: None, .. } => ("small muted end", shown(cell)),
            _ => ("small end", shown(cell)),
        };
        let room = (area.width - 4.0) / (canvas.char_width() * 0.8);
        canvas.text(class, Point::new(area.right() - 4.0, area.centre().y), &fitted(&text, room as usize));
        canvas.spot(area, Action::Select(line.selection), || {
            let mut hover = format!("Thread {thread}{}", if cell.is_off { " is off" } else { "" });
            if let Some(Some(word)) = cell.value {
                hover += &format!(
                    "\n{} = {word:#010x}: {} or {:?}",
                    line.name,
                    word.cast_signed(),
                    f32::from_bits(word)
                );
            }
            line.remarks.get(thread).map_or(hover.clone(), |remark| format!("{hover}\n{remark}"))
        });
    }
}

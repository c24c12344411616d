//! Draws one instruction: its text, what the step did to it, and its registers as things to click.

use std::ops::Range;

use super::canvas::{BAD_TINT, CHAR, CHOSEN_TINT, Canvas, GOOD_TINT, Ink, STEP_TINT, fitted};
use super::listing::Row;
use super::subject::Subject;
use super::{Action, Point, Rect, Selection, code, rival};
use crate::mir::{Function, Inst, Reg, print};
use crate::pass::CodeRef;

#[derive(Clone, PartialEq)]
enum Fate {
    Kept,
    Added,
    Erased,
    /// With the text on the other side of the step.
    Rewritten(String),
    /// In code that is older than the step: the text that it has now, unless it was erased.
    Outdated(Option<String>),
}

pub struct Statement<'a> {
    subject: Subject<'a>,
    code: CodeRef<'a>,
    inst: Inst,
    pub text: String,
    fate: Fate,
    /// Set if the other run of a comparison differs here, to its text if it has the instruction.
    rival: Option<Option<String>>,
}

/// The characters by which an instruction's further lines are set in.
const INDENT: usize = 2;
const DIFFERS: Ink = Ink(7, "differs");

/// The characters that fit in `width`, after the sign.
fn room(width: f64, advance: f64) -> usize {
    (width / advance - 1.8) as usize
}

/// The background of a row that is selected, or that the step is about.
pub fn tint(subject: Subject<'_>, row: Row) -> Option<Ink> {
    let is_in = |code, inst| code::block_of(code, inst).is_some();
    let is_new = |inst| subject.before().is_some_and(|old| !is_in(old, inst)) && is_in(subject.after(), inst);
    let (row, _) = row.head();
    match row {
        _ if row.is_in(&subject.request.selection) => Some(CHOSEN_TINT),
        Row::Erased(_) if !subject.looks_back() => Some(BAD_TINT),
        Row::Inst(inst) if is_new(inst) => Some(GOOD_TINT),
        _ => row.is_in(&subject.focus()).then_some(STEP_TINT),
    }
}

impl<'a> Statement<'a> {
    pub fn new(subject: Subject<'a>, row: Row) -> Option<Statement<'a>> {
        let (inst, after) = (row.inst()?, subject.after());
        let statement = |code, fate| {
            let (text, rival) = (subject.inst_text(code, inst), rival::other_text(subject, inst));
            Statement { subject, code, inst, text, fate, rival }
        };
        Some(match (row, subject.before()) {
            (_, None) => statement(after, Fate::Kept),
            (Row::Erased(_), Some(before)) => statement(before, Fate::Erased),
            (_, Some(before)) if code::block_of(before, inst).is_none() => statement(after, Fate::Added),
            (_, Some(before)) => {
                let (shown, other) = if subject.looks_back() { (before, after) } else { (after, before) };
                let (kept, other) = (statement(shown, Fate::Kept), subject.inst_text(other, inst));
                if kept.text == other { kept } else { Statement { fate: Fate::Rewritten(other), ..kept } }
            }
        })
    }

    /// A row of `code`, which is older than the step.
    pub fn of_earlier(subject: Subject<'a>, code: CodeRef<'a>, row: Row) -> Option<Statement<'a>> {
        let (inst, after) = (row.inst()?, subject.after());
        let text = subject.inst_text(code, inst);
        let now = code::block_of(after, inst).map(|_| subject.inst_text(after, inst));
        let fate = if now.as_ref() == Some(&text) { Fate::Kept } else { Fate::Outdated(now) };
        Some(Statement { subject, code, inst, text, fate, rival: rival::other_text(subject, inst) })
    }

    /// The whole text in lines that fit `width` at life size, broken at spaces where there are any.
    pub fn lines(&self, width: f64) -> Vec<Range<usize>> {
        let (mut lines, mut start) = (Vec::new(), 0);
        loop {
            let room = room(width, CHAR).saturating_sub(if start > 0 { INDENT } else { 0 }).max(1);
            let rest = &self.text[start..];
            let Some((limit, next)) = rest.char_indices().nth(room) else {
                lines.push(start..self.text.len());
                return lines;
            };
            let space = rest[..limit + next.len_utf8()].rfind(' ').filter(|&at| at > 0);
            lines.push(start..start + space.unwrap_or(limit));
            start += space.map_or(limit, |at| at + 1);
        }
    }

    pub fn fits(&self, width: f64, advance: f64) -> bool {
        self.text.chars().count() <= room(width, advance)
    }

    /// Fills `area` with a sign for the fate, then as much of the text as fits.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let text = self.shortened(room(area.width, canvas.char_width()));
        self.draw_part(canvas, area, &text, 0..text.len(), false);
    }

    /// Draws one of `lines`. The last that has a row shows that there are more.
    pub fn draw_line(&self, canvas: &mut Canvas, area: Rect, line: usize, is_last: bool) {
        let lines = self.lines(area.width);
        let Some(span) = lines.get(line).cloned() else { return };
        if !is_last || line + 1 == lines.len() {
            return self.draw_part(canvas, area, &self.text, span, true);
        }
        let room = room(area.width, CHAR).saturating_sub(INDENT * line.min(1));
        let text = match line {
            0 => self.shortened(room),
            _ => self.text[..span.start].to_owned() + &fitted(&self.text[span.start..], room),
        };
        self.draw_part(canvas, area, &text, span.start..text.len(), true);
    }

    fn draw_part(&self, canvas: &mut Canvas, area: Rect, whole: &str, part: Range<usize>, is_point: bool) {
        let (advance, middle) = (canvas.char_width(), area.centre().y);
        let sign = match self.fate {
            _ if part.start > 0 => None,
            _ if self.rival.is_some() => Some(("violet name", "≠")),
            Fate::Kept | Fate::Outdated(Some(_)) => None,
            Fate::Added => Some(("good", "+")),
            Fate::Erased | Fate::Outdated(None) => Some(("bad", "−")),
            Fate::Rewritten(_) => Some(("warn", "~")),
        };
        if let Some((class, sign)) = sign {
            canvas.text(class, Point::new(area.x + 0.2 * advance, middle), sign);
        }
        if self.rival.is_some() {
            canvas.rect(DIFFERS, area);
        }
        let left = area.x + (1.5 + if part.start > 0 { INDENT as f64 } else { 0.0 }) * advance;
        let text = &whole[part.clone()];
        canvas.spot(area, Action::Select(Selection::of_inst(self.inst)), || self.hover());

        let (mut runs, mut done) = (Vec::new(), 0);
        let registers = self.registers(whole).into_iter();
        for (span, reg) in registers.filter(|(span, _)| part.start <= span.start && span.end <= part.end) {
            let span = span.start - part.start..span.end - part.start;
            let is_chosen = self.subject.request.selection.reg == Some(reg);
            runs.extend([
                ("", &text[done..span.start]),
                (if is_chosen { "reg chosen" } else { "reg" }, &text[span.clone()]),
            ]);
            done = span.end;
            let x = left + advance * text[..span.start].chars().count() as f64;
            let choice = Selection { reg: Some(reg), ..Selection::of_inst(self.inst) };
            canvas.spot(
                Rect::new(x, area.y, advance * span.len() as f64, area.height),
                Action::Select(choice),
                || self.hover(),
            );
        }
        runs.push(("", &text[done..]));
        let is_struck =
            self.fate == Fate::Outdated(None) || self.fate == Fate::Erased && !self.subject.looks_back();
        let classes = if is_struck { ["struck", "struck point"] } else { ["code", "code point"] };
        canvas.runs(classes[usize::from(is_point)], Point::new(left, middle), runs);
    }

    /// Drops what says least first: memory operands, implicit physical registers, `renamable`, then classes.
    fn shortened(&self, room: usize) -> String {
        let CodeRef::Machine(function) = self.code else { return fitted(&self.text, room) };
        let mut text = self.text.clone();
        for tail in [
            " :: ",
            ", debug-",
            ", implicit $",
            ", implicit killed $",
            ", implicit-def $",
            ", implicit-def dead $",
        ] {
            if let Some(at) = text
                .find(tail)
                .filter(|&at| text.len() > room && (tail == " :: " || !text[at..].contains('%')))
            {
                text.replace_range(at.., "…");
            }
        }
        if text.len() > room {
            text = text.replace("renamable ", "");
        }
        for reg in function.reg_operands(self.inst).filter(|it| it.is_def()).filter_map(|it| it.reg.vreg()) {
            if text.len() > room {
                text = text.replacen(&format!(":{} ", print::class(function, reg)), " ", 1);
            }
        }
        fitted(&text, room)
    }

    fn registers(&self, text: &str) -> Vec<(Range<usize>, Reg)> {
        let CodeRef::Machine(function) = self.code else { return Vec::new() };
        register_spans(function, self.inst, text)
    }

    pub fn hover(&self) -> String {
        let mut text = fitted(&self.text, 600);
        if let Some(theirs) = &self.rival {
            text +=
                &format!("\nIn the other run: {}", fitted(theirs.as_deref().unwrap_or("not there."), 600));
        }
        match &self.fate {
            Fate::Kept => text,
            Fate::Added => text + "\nThis step adds it.",
            Fate::Erased => text + "\nThis step erases it.",
            Fate::Outdated(None) => text + "\nIt is erased now.",
            Fate::Outdated(Some(now)) => format!("{text}\nNow: {}", fitted(now, 600)),
            Fate::Rewritten(other) => {
                let when = if self.subject.looks_back() { "After" } else { "Before" };
                format!("{text}\n{when} this step: {}", fitted(other, 600))
            }
        }
    }
}

/// Where the virtual registers stand in `text`, which names them in the order of the operands.
fn register_spans(function: &Function, inst: Inst, text: &str) -> Vec<(Range<usize>, Reg)> {
    let mut done = 0;
    let locate = |reg: Reg| {
        let name = print::reg(function, reg);
        let is_in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '\'');
        let stands_alone = |&at: &usize| {
            !text[..at].ends_with(is_in_word) && !text[at + name.len()..].starts_with(is_in_word)
        };
        let start = text[done..].match_indices(&name).map(|(at, _)| done + at).find(stands_alone)?;
        done = start + name.len();
        Some((start..done, reg))
    };
    function
        .reg_operands(inst)
        .map(|it| it.reg)
        .filter(|reg| reg.vreg().is_some())
        .map_while(locate)
        .collect()
}

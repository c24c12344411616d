//! Draws one instruction: its text, what the step did to it, and its registers as things to click.

use std::ops::Range;

use super::canvas::{BAD_TINT, CHOSEN_TINT, Canvas, GOOD_TINT, Ink, STEP_TINT, fitted};
use super::listing::Row;
use super::subject::Subject;
use super::{Action, Point, Rect, Selection, code};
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
}

/// The background of a row that is selected, or that the step is about.
pub fn tint(subject: Subject<'_>, row: Row) -> Option<Ink> {
    let is_in = |code, inst| code::block_of(code, inst).is_some();
    let is_new = |inst| subject.before().is_some_and(|old| !is_in(old, inst)) && is_in(subject.after(), inst);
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
        let statement =
            |code, fate| Statement { subject, code, inst, text: code::inst_text(code, inst), fate };
        Some(match (row, subject.before()) {
            (_, None) => statement(after, Fate::Kept),
            (Row::Erased(_), Some(before)) => statement(before, Fate::Erased),
            (_, Some(before)) if code::block_of(before, inst).is_none() => statement(after, Fate::Added),
            (_, Some(before)) => {
                let (shown, other) = if subject.looks_back() { (before, after) } else { (after, before) };
                let (kept, other) = (statement(shown, Fate::Kept), code::inst_text(other, inst));
                if kept.text == other { kept } else { Statement { fate: Fate::Rewritten(other), ..kept } }
            }
        })
    }

    /// A row of `code`, which is older than the step.
    pub fn of_earlier(subject: Subject<'a>, code: CodeRef<'a>, row: Row) -> Option<Statement<'a>> {
        let (inst, after) = (row.inst()?, subject.after());
        let text = code::inst_text(code, inst);
        let now = code::block_of(after, inst).map(|_| code::inst_text(after, inst));
        let fate = if now.as_ref() == Some(&text) { Fate::Kept } else { Fate::Outdated(now) };
        Some(Statement { subject, code, inst, text, fate })
    }

    /// Fills `area` with a sign for the fate, then as much of the text as fits.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let (advance, middle) = (canvas.char_width(), area.centre().y);
        let sign = match self.fate {
            Fate::Kept | Fate::Outdated(Some(_)) => None,
            Fate::Added => Some(("good", "+")),
            Fate::Erased | Fate::Outdated(None) => Some(("bad", "−")),
            Fate::Rewritten(_) => Some(("warn", "~")),
        };
        if let Some((class, sign)) = sign {
            canvas.text(class, Point::new(area.x + 0.2 * advance, middle), sign);
        }
        let left = area.x + 1.5 * advance;
        let text = self.shortened(((area.right() - left) / advance - 0.3) as usize);
        canvas.spot(area, Action::Select(Selection::of_inst(self.inst)), || self.hover());

        let (mut runs, mut done) = (Vec::new(), 0);
        for (span, reg) in self.registers(&text) {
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
        canvas.runs(if is_struck { "struck" } else { "code" }, Point::new(left, middle), runs);
    }

    /// Drops what says least first: memory operands, implicit physical registers, then classes.
    fn shortened(&self, room: usize) -> String {
        let CodeRef::Machine(function) = self.code else { return fitted(&self.text, room) };
        let mut text = self.text.clone();
        for tail in [" :: ", ", debug-location", ", implicit $", ", implicit-def $", ", implicit-def dead $"]
        {
            if let Some(at) = text
                .find(tail)
                .filter(|&at| text.len() > room && (tail == " :: " || !text[at..].contains('%')))
            {
                text.replace_range(at.., "…");
            }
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
        let text = fitted(&self.text, 600);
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

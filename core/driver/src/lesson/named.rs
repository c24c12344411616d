//! Finds the registers, blocks and instructions that a page names.

use std::cell::OnceCell;

use super::mistakes::Mistakes;
use super::{Named, Page, Span};
use crate::mir::{Block, Inst, Reg, print};
use crate::pane::Pane;
use crate::pass::CodeRef;
use crate::sorting::Sorting;
use crate::timeline::{Entity, State, Timeline, names};

/// Words that a lesson may leave out of an instruction.
const OPERAND_FLAGS: [&str; 4] = ["killed", "dead", "undef", "renamable"];

/// The names in some code.
pub struct Names {
    /// Registers and blocks, under each of their spellings.
    simple: Vec<(String, Named)>,
    insts: Vec<(Vec<String>, Named)>,
}

/// The names around one step. Each list is made when it is first needed.
pub struct Scope<'a> {
    pub timeline: &'a Timeline,
    lists: [OnceCell<Names>; 3],
}

#[derive(Clone, Copy)]
pub enum Moment {
    Input,
    Before,
    After,
}

impl<'a> Scope<'a> {
    pub fn new(timeline: &'a Timeline) -> Scope<'a> {
        Scope { timeline, lists: Default::default() }
    }

    pub fn at(&self, moment: Moment) -> (&State, &Names) {
        let state = match moment {
            Moment::Input => self.timeline.input(),
            Moment::Before => self.timeline.before(),
            Moment::After => self.timeline.after(),
        };
        (state, self.lists[moment as usize].get_or_init(|| Names::of(state)))
    }
}

/// Without commas, classes and flags.
fn words(text: &str) -> Vec<String> {
    let all = text.split([' ', ',']).filter(|word| !word.is_empty() && !OPERAND_FLAGS.contains(word));
    all.map(|word| word.split(':').next().unwrap_or(word).to_owned()).collect()
}

impl Names {
    fn of(state: &State) -> Names {
        let mut names = Names { simple: Vec::new(), insts: Vec::new() };
        names.add(state.code());
        // The graph keeps its nodes when the code has only their colours.
        if let Some(round) = state.pass().colouring() {
            names.add_registers(CodeRef::Machine(&round.code.function));
        }
        names
    }

    fn add(&mut self, code: CodeRef<'_>) {
        let (blocks, insts): (Vec<Block>, Vec<Inst>) = match code {
            CodeRef::Machine(function) => (function.layout.clone(), function.all_insts().collect()),
            CodeRef::Ir(function) => (function.layout().collect(), function.all_insts().collect()),
        };
        self.add_registers(code);
        for block in blocks {
            let name = names::block(code, block).unwrap_or_default();
            let bare = name.trim_start_matches('%').to_owned();
            let label = code.machine().map_or(bare.clone(), |function| print::block_label(function, block));
            let named = Named { text: bare.clone(), entity: Entity::of_block(code, block) };
            self.simple.extend([name, bare, label].map(|spelling| (spelling, named.clone())));
        }
        for inst in insts {
            let text = names::inst(code, inst).unwrap_or_default().trim().to_owned();
            self.insts.push((words(&text), Named { text, entity: Entity::of_inst(code, inst) }));
        }
    }

    fn add_registers(&mut self, code: CodeRef<'_>) {
        let Some(function) = code.machine() else { return };
        let operands = function.all_insts().flat_map(|inst| function.reg_operands(inst));
        let mut regs: Vec<Reg> = operands.map(|it| it.reg).filter(|&reg| reg != Reg::NONE).collect();
        regs.order();
        regs.dedup();
        let named = |reg| Named { text: print::reg(function, reg), entity: Entity::Reg(reg) };
        self.simple.extend(regs.into_iter().map(named).map(|named| (named.text.clone(), named)));
    }

    /// A part of a register, `%0.sub1`, and a joined node, `a&b`, stand for the register.
    pub fn find(&self, name: &str) -> Option<&Named> {
        let simple = |name: &str| self.simple.iter().find(|(known, _)| known == name).map(|(_, named)| named);
        let whole = || simple(name.split_once(['.', '&']).filter(|_| !name.contains(' '))?.0);
        simple(name).or_else(whole).or_else(|| self.inst(name))
    }

    /// The first that reads as `text`; else the only one that starts so, with or without what it writes.
    fn inst(&self, text: &str) -> Option<&Named> {
        let wanted = Some(words(text)).filter(|wanted| !wanted.is_empty())?;
        let starts_so = |words: &[String]| {
            let operation = words.iter().position(|word| word == "=").map_or(0, |at| at + 1);
            words.starts_with(&wanted) || words[operation..].starts_with(&wanted)
        };
        let mut near = self.insts.iter().filter(|(words, _)| starts_so(words));
        let exact = near.clone().find(|(words, _)| *words == wanted);
        exact.or(near.next().filter(|_| near.next().is_none())).map(|(_, named)| named)
    }

    /// How many instructions have the words of `text`, in a row.
    pub fn count(&self, text: &str) -> usize {
        let wanted = words(text);
        let has = |words: &[String]| wanted.is_empty() || words.windows(wanted.len()).any(|it| it == wanted);
        self.insts.iter().filter(|(words, _)| has(words)).count()
    }

    pub fn require(&self, name: &str) -> Result<&Named, String> {
        let missing = || format!("no register, block or single instruction is called `{name}` at this step");
        self.find(name).ok_or_else(missing)
    }

    fn mentions(&self, name: &str) -> bool {
        self.find(name).is_some() || self.count(name) > 0
    }
}

/// `%5`, `bb.2`, or in the plain notation a letter, perhaps with a number.
fn looks_like_name(text: &str, is_plain: bool) -> bool {
    let rest = match text.strip_prefix('%').or(text.strip_prefix("bb.")) {
        Some(rest) => return !rest.is_empty() && !rest.contains(' '),
        None => text.strip_prefix(|first: char| first.is_ascii_lowercase() && first != 'r'),
    };
    is_plain && rest.is_some_and(|rest| rest.chars().all(|digit| digit.is_ascii_digit()))
}

fn draws(pane: Option<Pane>, entity: Entity) -> bool {
    match (pane.unwrap_or(Pane::Lanes), entity) {
        (Pane::Lanes | Pane::Registers | Pane::Interference, Entity::Reg(reg)) => reg.vreg().is_some(),
        (Pane::Lanes | Pane::Registers | Pane::Blocks, Entity::Inst(_) | Entity::Block(_)) => true,
        (Pane::Blocks, Entity::IrInst(_) | Entity::IrBlock(_)) => true,
        (Pane::Offsets, Entity::Block(_)) | (Pane::Wavefront, Entity::Inst(_)) => true,
        _ => false,
    }
}

/// Fills in `selected` and `names`.
pub fn resolve(page: &mut Page, scope: &Scope, mistakes: &mut Mistakes) {
    let (timeline, before, after) = (scope.timeline, scope.at(Moment::Before).1, scope.at(Moment::After).1);
    // An open part shows the code before the step.
    let (shown, other) = if page.scene.part.is_some() { (before, after) } else { (after, before) };
    let mut require = |setting, name: &str, fallback: Option<&Named>| {
        let found = shown.require(name).or_else(|cause| fallback.ok_or(cause));
        found
            .map_err(|cause| mistakes.refute(page.line, setting, cause, &timeline.after().text()))
            .ok()
            .cloned()
    };
    let selected = page.scene.select.as_deref().and_then(|name| require("select:", name, other.find(name)));
    let mut named: Vec<Named> =
        page.scene.show.iter().flatten().filter_map(|name| require("show:", name, None)).collect();

    let shows_dag = page.scene.views.first() == Some(&Pane::Dag);
    let nodes =
        timeline.decision().and_then(|it| it.dag()).filter(|_| shows_dag).map_or(&[][..], |dag| &dag.nodes);
    let is_plain = timeline.after().machine().is_some_and(|function| function.target.is_plain());
    for prose in page.paragraphs.iter().chain(page.question.iter().map(|question| &question.prompt)) {
        for code in prose.spans.iter().filter(|span| matches!(span, Span::Code(_))).map(Span::text) {
            let is_wanted = |it: &&Named| page.scene.show.is_none() && !named.contains(it);
            let found = shown.find(code).filter(is_wanted);
            named.extend(found.filter(|it| draws(page.scene.views.first().copied(), it.entity)).cloned());
            let node = nodes.iter().position(|node| node.label == code);
            page.nodes.extend(node.map(|node| (code.to_owned(), node as u32)));
            if looks_like_name(code, is_plain) && !shown.mentions(code) && !other.mentions(code) {
                mistakes.warning(
                    prose.line,
                    &format!("`{code}`"),
                    format!("the code has no `{code}` at this step"),
                );
            }
        }
    }
    (page.selected, page.names) = (selected.map(|it| it.entity), named);
}

//! A question about the next decision of any run, whose answer is what the pass then does.
//!
//! A wrong choice is one that the rules exclude, never one that loses only a tie.

use serde::{Deserialize, Serialize};

use crate::explain::colouring::spill_price;
use crate::mir::{Reg, VReg, print};
use crate::pass::colouring::{self, Round, Standing, Strategy, Verdict};
use crate::pass::{CodeRef, Decision, coalescer, greedy};
use crate::timeline::{FAILED, Timeline};

/// Of a kind, such as colours.
const MOST_CHOICES: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    /// Code stands between backticks, here and in the choices.
    pub prompt: String,
    /// At least two, of which one is right.
    pub choices: Vec<Choice>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    pub text: String,
    /// Why it is wrong; `None` for the right one.
    pub objection: Option<String>,
}

fn choice(text: impl Into<String>, objection: Option<impl Into<String>>) -> Choice {
    Choice { text: text.into(), objection: objection.map(Into::into) }
}

impl Timeline {
    /// The question that the current step answers, put in terms of the code before it. `None` if the step could
    /// have gone only one way.
    pub fn question(&self) -> Option<Question> {
        let question = match self.decision()? {
            Decision::Colouring(decision) => {
                let first = self.stage()?.start();
                on_graph(decision, self.before().pass().colouring().or(first.pass().colouring())?)?
            }
            _ => self.on_outcome()?,
        };
        (question.choices.len() > 1).then_some(question)
    }

    /// The choices are the ways in which the pass's steps end in this run, and its commonest ones anyway.
    fn on_outcome(&self) -> Option<Question> {
        let (stage, step) = (self.stage()?, self.summary()?);
        let code = self.before().code();
        let inst = step.inst.and_then(|inst| match code {
            CodeRef::Machine(function) => function.insts.is_valid(inst).then(|| print::inst(function, inst)),
            CodeRef::Ir(function) => {
                function.values.is_valid(inst).then(|| crate::ir::print::inst(function, inst))
            }
        });
        let reg = code.machine().and_then(|function| {
            step.regs[0]
                .vreg()
                .filter(|&reg| function.vregs.is_valid(reg))
                .map(|reg| print::reg(function, reg))
        });
        let (subject, usual): (_, &[&str]) = match self.decision()? {
            Decision::Coalescer(decision) if matches!(**decision, coalescer::Decision::Copy(_)) => {
                (inst, &["joined", "refused", "erased", "rematerialised"])
            }
            Decision::Greedy(decision) if matches!(**decision, greedy::Decision::Turn(_)) => {
                (reg, &["assigned", "evicts", "deferred", "split", "spilled"])
            }
            Decision::Coalescer(_) | Decision::Greedy(_) => return None,
            _ => (inst.or(reg), &[]),
        };
        let seen = stage.steps.clone().filter_map(|step| self.summary_of(step)).map(|it| it.outcome);
        let seen = seen.filter(|&outcome| outcome != &FAILED && usual.is_empty()).map(|outcome| outcome.name);
        // In alphabetical order, since that of the run would give the answer away.
        let mut names: Vec<&str> = Vec::new();
        for name in usual.iter().copied().chain([step.outcome.name]).chain(seen) {
            if let Err(place) = names.binary_search(&name) {
                names.insert(place, name);
            }
        }
        let objection =
            |name| (name != step.outcome.name).then(|| format!("This step does not end in “{name}”."));
        Some(Question {
            prompt: format!("{} comes to `{}`. How does the step end?", stage.title(), subject?),
            choices: names.into_iter().map(|name| choice(name, objection(name))).collect(),
        })
    }
}

fn on_graph(decision: &colouring::Decision, round: &Round) -> Option<Question> {
    use colouring::Decision::*;
    Some(match *decision {
        Copy { copy, ref verdict, .. } => Question {
            prompt: format!("`{}` is next. Are its ends joined?", print::inst(&round.code.function, copy)),
            choices: on_copy(verdict, round.strategy)?,
        },
        Simplified(reg) | Frozen(reg, _) | MaySpill(reg, _) => Question {
            prompt: "Which of these comes next? A spill costs a node's defs and uses, each ten times over in a loop."
                .into(),
            choices: on_removal(decision, reg, round),
        },
        Coloured(reg, _) | Spilled(reg) => Question {
            prompt: format!("{} leaves the stack. Which colour does it get?", name(round, reg.into())),
            choices: on_colour(reg, round),
        },
        Built(_) | SpillCode { .. } | Rewritten { .. } => return None,
    })
}

fn name(round: &Round, node: Reg) -> String {
    format!("`{}`", round.graph.name(&round.code.function, node))
}

fn on_copy(verdict: &Verdict, strategy: Strategy) -> Option<Vec<Choice>> {
    const NO_EDGE: &str = "No edge runs between the two.";
    let [join, interfere, risky] = match verdict {
        Verdict::Join { .. } => {
            [None, Some(NO_EDGE), Some("Look at the degrees of their neighbours again: the test passes.")]
        }
        Verdict::Interfere(_) => [
            Some("Look for an edge between the two."),
            None,
            Some("Something else rules it out before any test."),
        ],
        Verdict::Risky(_) => [
            Some("They do not interfere, but a join must also pass the conservative test."),
            Some(NO_EDGE),
            None,
        ],
        _ => return None,
    };
    let mut choices = vec![choice("Yes", join), choice("No: they interfere", interfere)];
    choices
        .extend((strategy != Strategy::Aggressive).then(|| choice("No: the conservative test fails", risky)));
    Some(choices)
}

fn on_removal(decision: &colouring::Decision, chosen: VReg, round: &Round) -> Vec<Choice> {
    const SPILL: &str = "Choose for a spill:";
    const TOO_SOON: &str = "A node is chosen for a spill only when every node is significant.";
    let (graph, mut choices) = (&round.graph, Vec::new());
    let outcome = decision.outcome();
    let [simplifies, freezes] =
        [&colouring::Decision::SIMPLIFIED, &colouring::Decision::FROZEN].map(|it| it == outcome);
    let (has_spill, mut others) = (!simplifies && !freezes, 0);
    for reg in graph.with_standing(Standing::InGraph) {
        let (node, is_chosen) = (name(round, reg.into()), reg == chosen);
        let degree = || {
            format!("{node} has degree {}, which is not below K = {}.", graph.nodes[reg].degree, graph.k(reg))
        };
        let mut add =
            |verb, objection: Option<String>| choices.push(choice(format!("{verb} {node}"), objection));
        if !is_chosen && others + 2 >= MOST_CHOICES {
            continue;
        }
        let is_offered = is_chosen || graph.is_significant(reg) || round.has_moves(reg);
        match (graph.is_significant(reg), round.has_moves(reg)) {
            (true, _) if has_spill && is_chosen => {
                add("Simplify", Some(degree()));
                add(SPILL, None);
            }
            (true, _) if has_spill && round.spill_priority(reg) > round.spill_priority(chosen) => {
                let price = spill_price(round, reg);
                add(SPILL, Some(format!("{node}: {price}. Another node costs less for its degree.")))
            }
            (true, _) if has_spill || others % 2 == 0 => add("Simplify", Some(degree())),
            (true, _) => add(SPILL, Some(TOO_SOON.into())),
            (false, true) => {
                add("Simplify", Some(format!("{node} has a copy that may yet be joined.")));
                if is_chosen {
                    add("Freeze", None);
                }
            }
            (false, false) if is_chosen => add("Simplify", None),
            (false, false) => {}
        }
        others += usize::from(is_offered && !is_chosen);
    }
    if choices.len() == 1 {
        choices.push(choice(format!("{SPILL} {}", name(round, chosen.into())), Some(TOO_SOON)));
    }
    choices
}

fn on_colour(reg: VReg, round: &Round) -> Vec<Choice> {
    let (graph, function) = (&round.graph, &round.code.function);
    let (colours, free) = (&graph.palette(reg).colours, graph.free_colours(reg));
    let right = colours.iter().position(|colour| free.first() == Some(colour)).unwrap_or(0);
    let offered = colours.chunks(MOST_CHOICES).nth(right / MOST_CHOICES).unwrap_or_default();
    let describe = |colour| {
        let takes_it =
            |&node: &Reg| graph.colour(node).is_some_and(|it| function.tables().regs_overlap(it, colour));
        let objection = match graph.nodes[reg].edges.iter().map(|edge| edge.to).find(takes_it) {
            _ if free.first() == Some(&colour) => None,
            Some(node) if !free.contains(&colour) => {
                Some(format!("Its neighbour {} takes that colour.", name(round, node)))
            }
            _ => Some("That colour would do, but the pass takes the first that is free.".to_owned()),
        };
        choice(format!("`{}`", print::reg(function, colour)), objection)
    };
    let spilled =
        choice("None: it is spilled", (!free.is_empty()).then_some("Its neighbours leave a colour free."));
    offered.iter().copied().map(describe).chain([spilled]).collect()
}

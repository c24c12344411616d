//! A step of a graph-colouring allocator, in the textbook's words.

use super::machine_lines::{after, old_line, part};
use super::words::about;
use super::{Line, Mark, Part, Tone};
use crate::mir::{Function, Inst, Reg, VReg, print};
use crate::pass::colouring::{Decision, Neighbour, Occasion, Round, Standing, Strategy, Test, Verdict};

type Said = (String, Vec<Part>);

/// The pass on one side of the step.
#[derive(Clone, Copy)]
struct Words<'a>(&'a Round);

/// `code` is the function after the step.
pub fn explain(decision: &Decision, old: &Round, new: &Round, code: &Function) -> Said {
    let (words, function) = (Words(old), &old.code.function);
    let copies =
        |title, copies: &[Inst]| part(title, &mut copies.iter().map(|&copy| old_line(function, copy)));
    match *decision {
        Decision::Built(occasion) => Words(new).built(occasion),
        Decision::Copy { copy, ends, ref verdict } => words.copy(copy, ends, verdict),
        Decision::Simplified(reg) => (
            format!(
                "Simplified {}: {}, so it will find a colour. It goes on the stack.",
                words.node(reg),
                words.degree(reg)
            ),
            vec![words.neighbours(reg)],
        ),
        Decision::Frozen(reg, ref given_up) => (
            format!(
                "Froze {}: nothing can be simplified or joined, and {}. Without its copies it can be simplified.",
                words.node(reg),
                words.degree(reg)
            ),
            vec![copies("Copies given up", given_up)],
        ),
        Decision::MaySpill(reg, ref given_up) => (
            format!(
                "{} may spill: every node is significant, and it costs least for its degree. It goes on the stack, \
                 and may yet find a colour.",
                words.node(reg)
            ),
            vec![words.prices(reg), copies("Copies given up", given_up)],
        ),
        Decision::Coloured(reg, colour) => (
            format!(
                "{} gets `{}`, the first colour that no neighbour has.",
                words.node(reg),
                print::reg(function, colour)
            ),
            vec![words.colours_around(reg)],
        ),
        Decision::Spilled(reg) => (
            format!("{} is spilled: its neighbours have every colour.", words.node(reg)),
            vec![words.colours_around(reg)],
        ),
        Decision::SpillCode { ref regs, ref made } => {
            let mut names: Vec<String> =
                regs.iter().take(4).map(|&reg| format!("`{}`", print::reg(function, reg))).collect();
            names.extend((regs.len() > 4).then(|| format!("{} more", regs.len() - 4)));
            let is_spilled =
                |node: Reg| node.vreg().is_some_and(|it| old.graph.nodes[it].standing == Standing::Spilled);
            let aim = match regs.iter().all(|&reg| is_spilled(old.graph.leader(reg.into()))) {
                true => "",
                false => ", to make room for a register that cannot be spilled",
            };
            let names = names.join(", ");
            let headline = format!(
                "Moved {names} to the stack{aim}: a store after each def, and a load before each use."
            );
            (headline, vec![after(function, code, made)])
        }
        Decision::Rewritten { ref erased, ref kept } => (
            format!(
                "Replaced each register by its colour. That erases {}, and leaves {}.",
                counted(erased.len(), "copy", "copies"),
                kept.len()
            ),
            vec![copies("Both ends have one colour", erased), copies("Still copies", kept)],
        ),
    }
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

fn tone(is_good: bool) -> Tone {
    if is_good { Tone::Good } else { Tone::Bad }
}

impl Words<'_> {
    fn node(self, node: impl Into<Reg>) -> String {
        format!("`{}`", self.0.graph.name(&self.0.code.function, node.into()))
    }

    fn inst(self, inst: Inst) -> String {
        format!("`{}`", print::inst(&self.0.code.function, inst))
    }

    fn degree(self, reg: VReg) -> String {
        format!("its degree, {}, is below K = {}", self.0.graph.nodes[reg].degree, self.0.graph.k(reg))
    }

    fn built(self, occasion: Occasion) -> Said {
        let graph = &self.0.graph;
        let nodes: Vec<VReg> = graph.with_standing(Standing::InGraph).collect();
        let edges =
            nodes.iter().map(|&reg| graph.neighbours(reg).filter(|&to| to < reg.into()).count()).sum();
        let size =
            format!("{} and {}", counted(nodes.len(), "node", "nodes"), counted(edges, "edge", "edges"));
        let headline = match occasion {
            Occasion::First => format!(
                "Built the interference graph, with {size}: what an instruction writes interferes with all that is \
                 live after it, except the source of a copy."
            ),
            Occasion::AfterJoins => format!(
                "Built the graph again, with {size}: joined nodes may need fewer edges, so the other copies get \
                 another try."
            ),
            Occasion::AfterSpills => {
                format!("Built the graph of the new code, with {size}. All joins are undone.")
            }
        };
        let line = |&reg: &VReg| {
            let significant = if graph.is_significant(reg) { ": significant" } else { "" };
            about(reg, format!("{} has degree {}{significant}.", self.node(reg), graph.nodes[reg].degree))
        };
        (headline, vec![part("Nodes", &mut nodes.iter().map(line))])
    }

    fn copy(self, copy: Inst, ends: [Reg; 2], verdict: &Verdict) -> Said {
        let (text, [to, from]) = (self.inst(copy), ends.map(|end| self.node(end)));
        let stays = |why: String| (format!("Did not join {text}: {why}."), Vec::new());
        match *verdict {
            Verdict::Join { ref test, .. } => {
                let why = test.as_ref().map_or("they do not interfere".to_owned(), |test| self.finding(test));
                (
                    format!("Joined {to} and {from} for {text}: {why}."),
                    test.iter().map(|it| self.test(it)).collect(),
                )
            }
            Verdict::AlreadyOne => (format!("Both ends of {text} are {to} already."), Vec::new()),
            Verdict::Interfere(at) => {
                let slot = Some(self.0.code.live.slots.of(at).reg());
                let line = Line::new(format!("{} writes one while the other is live.", self.inst(at)));
                let mark = Mark { inst: Some(at), slot, ..Mark::default() };
                let place = part("Where", &mut [line.toned(Tone::Bad).marked(mark)].into_iter());
                (stays(format!("{to} and {from} interfere")).0, vec![place])
            }
            Verdict::Risky(ref tests) => {
                let why = tests.iter().map(|test| self.finding(test)).collect::<Vec<_>>().join(", and ");
                let later =
                    if self.0.strategy == Strategy::Iterated { ". It waits for degrees to fall" } else { "" };
                (stays(why + later).0, tests.iter().map(|test| self.test(test)).collect())
            }
            Verdict::Part => stays("it copies only some lanes, and a node is a whole register".into()),
            Verdict::Temporary(reg) => {
                stays(format!("spill code made {}, which has to stay short", self.node(reg)))
            }
            Verdict::BothPrecoloured => stays(format!("{to} and {from} have different colours already")),
            Verdict::NotAColour(reg, fixed) => {
                let (fixed, k) = (print::reg(&self.0.code.function, fixed), self.0.graph.k(reg));
                stays(format!("`{fixed}` is not among the K = {k} colours of {}", self.node(reg)))
            }
            Verdict::OtherColours => stays(format!("the classes of {to} and {from} have different colours")),
        }
    }

    fn finding(self, test: &Test) -> String {
        match *test {
            Test::Briggs { significant, k, .. } => format!(
                "the joined node would have {}, {} than K = {k}",
                counted(significant as usize, "significant neighbour", "significant neighbours"),
                if test.passes() { "fewer" } else { "not fewer" }
            ),
            Test::George { from, into, ref neighbours } => {
                let (from, into) = (self.node(from), self.node(into));
                match neighbours.iter().find(|it| it.burden > 0).map(|it| self.node(it.node)) {
                    None => format!(
                        "each neighbour of {from} has a degree below K, or interferes with {into} already"
                    ),
                    Some(it) => {
                        format!("{it}, a significant neighbour of {from}, does not interfere with {into}")
                    }
                }
            }
        }
    }

    fn test(self, test: &Test) -> Part {
        let (title, neighbours, into) = match test {
            Test::Briggs { neighbours, .. } => ("Briggs's test".to_owned(), neighbours, None),
            Test::George { from, into, neighbours } => {
                let name = self.0.graph.name(&self.0.code.function, (*from).into());
                (format!("George's test, on the neighbours of {name}"), neighbours, Some(self.node(*into)))
            }
        };
        let line = |&Neighbour { node, degree, is_shared, burden }: &Neighbour| {
            let size = match (degree, &into) {
                (None, _) => "is precoloured".to_owned(),
                (Some(degree), None) if is_shared => {
                    format!("is a neighbour of both, and would have degree {degree}")
                }
                (Some(degree), _) => format!("has degree {degree}"),
            };
            let result = match (&into, burden) {
                (Some(into), _) if is_shared => format!(", and interferes with {into} already"),
                (_, 0) => ": below K".to_owned(),
                (Some(into), _) => format!(": significant, and new to {into}"),
                (None, 1) => ": significant".to_owned(),
                (None, _) => format!(": significant, and it counts as {burden}"),
            };
            about(node, format!("{} {size}{result}.", self.node(node))).toned(tone(burden == 0))
        };
        part(&title, &mut neighbours.iter().map(line))
    }

    fn neighbours(self, reg: VReg) -> Part {
        let graph = &self.0.graph;
        let line = |node: Reg| match node.vreg() {
            Some(other) => {
                let (degree, name) = (graph.nodes[other].degree, self.node(node));
                about(
                    node,
                    format!(
                        "{name} falls from degree {degree} to {}.",
                        degree - graph.weight(other, reg.into())
                    ),
                )
            }
            None => about(node, format!("{} is precoloured.", self.node(node))),
        };
        part("Neighbours", &mut Vec::from_iter(graph.neighbours(reg)).into_iter().map(line))
    }

    fn prices(self, chosen: VReg) -> Part {
        let round = self.0;
        let line = |reg: VReg| {
            let line = about(reg, format!("{}: {}", self.node(reg), spill_price(round, reg)));
            line.toned(if reg == chosen { Tone::Good } else { Tone::Plain })
        };
        let others = round.graph.with_standing(Standing::InGraph).filter(|&reg| reg != chosen);
        let nodes: Vec<VReg> = [chosen].into_iter().chain(others).collect();
        part("Defs and uses, times ten in a loop, over degree", &mut nodes.into_iter().map(line))
    }

    fn colours_around(self, reg: VReg) -> Part {
        let (graph, function) = (&self.0.graph, &self.0.code.function);
        let coloured =
            graph.nodes[reg].edges.iter().filter_map(|edge| Some((edge.to, graph.colour(edge.to)?)));
        let line = |(node, colour): (Reg, _)| match node.vreg() {
            Some(_) => about(node, format!("{} has `{}`.", self.node(node), print::reg(function, colour))),
            None => about(node, format!("{} is precoloured.", self.node(node))),
        };
        part("Neighbours with a colour", &mut Vec::from_iter(coloured).into_iter().map(line))
    }
}

/// `3 / 2 = 1.50`: a node's cost over its degree.
pub(crate) fn spill_price(round: &Round, reg: VReg) -> String {
    let (cost, degree) = (round.cost(reg), round.graph.nodes[reg].degree);
    match (round.spill_priority(reg) * 100.0).round() as u64 {
        _ if cost.is_infinite() => "cannot be spilled".to_owned(),
        cents => format!("{} / {degree} = {}.{:02}", cost as u64, cents / 100, cents % 100),
    }
}

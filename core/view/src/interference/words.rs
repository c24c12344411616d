//! The graph in words: for the pointer, the line below the picture, and screen readers.

use super::Drawing;
use super::choice::Link;
use crate::canvas::{counted, fitted};
use crate::mir::{Reg, print};
use crate::pass::colouring::{Progress, Standing};

impl Drawing<'_> {
    pub(super) fn name(self, node: Reg) -> String {
        self.graph.name(self.function, node)
    }

    /// The line below a node's name.
    pub(super) fn caption(self, node: Reg) -> String {
        match node.vreg().map(|reg| &self.graph.nodes[reg]) {
            None => "fixed".to_owned(),
            Some(own) => match own.standing {
                Standing::Stacked => "on stack".to_owned(),
                Standing::Spilled => "spilled".to_owned(),
                Standing::Coloured(colour) => print::reg(self.function, colour),
                _ => format!("degree {}", own.degree),
            },
        }
    }

    pub(super) fn about_node(self, node: Reg) -> String {
        let Some(reg) = node.vreg() else {
            return format!("{}\nPrecoloured: a register of the machine.", self.name(node));
        };
        let (graph, class) = (self.graph, print::class(self.function, reg));
        let neighbours: Vec<String> = graph.neighbours(reg).take(12).map(|it| self.name(it)).collect();
        let mut text = format!("{} ({class}): {}", self.name(node), self.caption(node));
        if self.round.is_some() && graph.is_in(node) {
            let side = if graph.is_significant(reg) { "Significant: not" } else { "Insignificant:" };
            text += &format!("\n{side} below K = {}.", graph.k(reg));
        }
        if !neighbours.is_empty() {
            let more = if graph.neighbours(reg).nth(12).is_some() { ", …" } else { "." };
            text += &format!("\nInterferes with {}{more}", neighbours.join(", "));
        }
        text
    }

    pub(super) fn about_link(self, link: &Link) -> String {
        let (function, [a, b]) = (self.function, link.ends.map(|end| self.name(end)));
        let (text, slot) =
            (fitted(&print::inst(function, link.inst), 80), self.live.slots.of(link.inst).reg());
        let fate = match link.progress {
            Some(Progress::Waiting) => ", which waits for degrees to fall",
            Some(Progress::GivenUp) => ", which is given up",
            Some(_) => "",
            None => {
                let mut defs = function.reg_operands(link.inst).filter(|it| it.is_def());
                let writes_second = defs.any(|def| self.graph.leader(def.reg) == link.ends[1]);
                let (written, live) = if writes_second { (&b, &a) } else { (&a, &b) };
                return format!(
                    "{a} and {b} interfere\nAt {slot}, {text} writes {written} while {live} is live."
                );
            }
        };
        format!("A move between {a} and {b}{fate}\n{text} at {slot}")
    }

    /// What the picture leaves out.
    pub(super) fn remark(self) -> String {
        let centres: Vec<String> =
            self.choice.nodes[..self.choice.centres].iter().map(|&it| self.name(it)).collect();
        let rest = match self.choice.left_out {
            0 => String::new(),
            count => format!(" Not shown: {}.", counted(count, "more neighbour")),
        };
        match centres.is_empty() {
            true => format!("Click an edge to select the place where both ends are live.{rest}"),
            false => format!(
                "The neighbours of {}. Select a register to see its own.{rest}",
                centres.join(" and ")
            ),
        }
    }

    pub(super) fn overview(self) -> String {
        format!(
            "An interference graph of {}.",
            counted(self.graph.with_standing(Standing::InGraph).count(), "node")
        )
    }
}

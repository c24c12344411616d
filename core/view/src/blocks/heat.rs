//! How often each block runs, by the estimate that the allocator uses.

use crate::analysis::dominators::Dominators;
use crate::analysis::frequency::Frequencies;
use crate::analysis::graph::Graph;
use crate::analysis::loops::Loops;
use crate::canvas::Ink;
use crate::mir::{Block, Function};

const INKS: [&str; 5] = ["heat0", "heat1", "heat2", "heat3", "heat4"];
/// A function with no loop has no hot block.
const LEAST_HOTTEST: f64 = 16.0;

pub struct Heat {
    frequencies: Frequencies,
    hottest: f64,
}

impl Heat {
    pub fn new(function: &Function) -> Heat {
        let graph = Graph::of_blocks(function);
        let frequencies = Frequencies::new(function, &graph, &Loops::new(&graph, &Dominators::new(&graph)));
        let hottest = function.layout.iter().map(|&block| frequencies.of(block)).max().unwrap_or(0);
        Heat { hottest: frequencies.per_call(hottest).max(LEAST_HOTTEST), frequencies }
    }

    /// For each call. `None` for a block that was added since, or that nothing reaches.
    pub fn runs(&self, block: Block) -> Option<f64> {
        Some(self.frequencies.of(block))
            .filter(|&frequency| frequency > 0)
            .map(|it| self.frequencies.per_call(it))
    }

    /// Above the edges, which start beneath a box that the shape has stretched.
    pub fn ink(heat: Option<&Heat>, block: Block) -> Ink {
        let share =
            heat.and_then(|heat| Some(heat.runs(block)?.ln_1p() / heat.hottest.ln_1p())).unwrap_or(0.0);
        Ink(16, INKS[((share * 4.0).round() as usize).min(4)])
    }
}

/// To two digits, or whole from 10 up. Printing a float would add kilobytes to the page.
pub fn times(runs: f64) -> String {
    let (mut scale, mut decimals) = (1, 0);
    while runs * (scale as f64) < 9.95 && decimals < 18 {
        (scale, decimals) = (scale * 10, decimals + 1);
    }
    let digits = (runs * scale as f64).round() as u64;
    let text = format!("{}.{:02$}", digits / scale, digits % scale, decimals);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_frequency_keeps_two_digits() {
        let runs = [0.000_031, 0.046, 0.136, 0.14, 0.999, 1.0, 2.5, 9.97, 27.2, 1000.0];
        let expected = ["0.000031", "0.046", "0.14", "0.14", "1", "1", "2.5", "10", "27", "1000"];
        assert_eq!(runs.map(super::times), expected);
    }
}

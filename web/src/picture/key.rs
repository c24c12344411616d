//! What each picture's marks and keys mean.

use lanescope_core::view::Picture;
use yew::prelude::*;

type Entries = &'static [(&'static str, &'static str)];

const LANES: Entries = &[
    ("┃", "Live. Its colour and number are the value number."),
    ("●", "A def; grey and dashed for an IMPLICIT_DEF."),
    ("◆", "A PHI value: different values meet here."),
    ("●×", "A dead def."),
    ("◀", "A use."),
    ("◁", "A def of some lanes that keeps the others."),
    ("∅", "A use of undefined lanes."),
    ("◎╌╌", "A conflict: the def that would overwrite a live value, and its lanes."),
    ("defined, needed", "Where that value comes from, and where it is still read."),
    ("┆▒┆", "A stretch that differs: from the dump's code, or from the other run."),
    ("⋯", "Folded rows, between those that the step is about. Click, or press u, to unfold them."),
    ("K E M R U", "Verdicts, where words would not fit: keep, erase, merge, replace, unresolved."),
    ("+ − ~", "The step added, erased or rewrote this instruction."),
    (", .", "Select the previous or next register."),
    ("Enter, a", "Open or close its lanes, or all lanes."),
    ("k", "Pin it."),
];
const REGISTERS: Entries = &[
    ("█ %5", "A virtual register in its place. The parts of a split one share a colour."),
    ("▌", "It has only a part of the register."),
    ("▒ fix", "The code itself keeps a value here."),
    ("≈", "A call clobbers the register."),
    ("│", "Beside a candidate: where the step's register would need it."),
    ("┃×", "A conflict: something else has it there."),
    ("✓ × ○ ★", "A candidate: chosen, blocked, free, a hint."),
    ("⋯", "Folded rows, between a def and its conflict. Click, or press u, to unfold them."),
    ("┆ ┆", "Where an evicted or moved register was."),
    ("st ld", "A store to a stack slot, or a load. Its bar is where the spilled register was live."),
    ("● ◀", "A def or use of one of the step's registers."),
    (", .", "Select the previous or next register in the row."),
];
const BLOCKS: Entries = &[
    ("───", "A jump; violet if it leads back up."),
    ("╌╌╌", "A fall-through."),
    ("░▒▓", "Heat: the more orange a block, the more often it runs, by LLVM's estimate."),
    ("▭", "Violet ground: a loop, darker when nested. Double-click a block for its code."),
    ("↻", "A loop's header, with its depth. Click to fold the loop."),
    ("■ □", "After a region split: the value enters or leaves in a register, or is left for the stack."),
    ("Enter, a", "Hide or show the code of a block, or of all."),
    ("l", "Fold or unfold the loop."),
];
const INTERFERENCE: Entries = &[
    ("───", "The two interfere. Click to select an instruction that writes one while the other is live."),
    ("╌╌╌", "A move: a copy between the two. It is dotted once it is given up."),
    ("degree 3", "How many colours its neighbours can take. A heavy border: K or more, so significant."),
    ("a&b", "Joined registers."),
    ("▭", "Square corners: precoloured, a register of the machine."),
    ("Enter", "Select the next edge of the selected node."),
];
const OFFSETS: Entries = &[
    ("───", "A branch in range."),
    ("╌┼╌", "A branch out of range. The tick is where its reach ends."),
    ("━━━", "A long branch."),
    ("▒", "The reach of the step's or the selected branch."),
];
const DAG: Entries = &[
    ("───", "A value."),
    ("╌╌╌", "A chain: it only orders."),
    ("━━━", "Glue."),
    ("#3", "The place that the scheduler gave the node."),
];
const WAVEFRONT: Entries = &[
    ("· (3)", "The thread is off in the exec mask, and keeps what it had."),
    ("?", "Nothing was ever written."),
    ("≠", "A difference from the IR's interpreter."),
    ("Enter", "Show all registers after the selected instruction."),
];
const EVERYWHERE: Entries = &[
    ("≠", "In a comparison: the other run has something else here."),
    ("↑ ↓", "Move the selection. With Shift, all arrows scroll."),
    ("+ - 0 f", "Zoom in, out, to life size, to fit. Ctrl and the wheel zoom too."),
];

pub fn label(picture: Picture) -> &'static str {
    match picture {
        Picture::Blocks => "Control-flow graph. Up and Down select a block.",
        Picture::Lanes => {
            "Live intervals. Up and Down select an instruction, comma and full stop a register."
        }
        Picture::Registers => {
            "Register file. Up and Down select an instruction, comma and full stop a register."
        }
        Picture::Interference => "Interference graph. Up and Down select a node, and Enter one of its edges.",
        Picture::Offsets => "Block offsets. Up and Down select a block.",
        Picture::Dag => "SelectionDAG. Up and Down select a node.",
        Picture::Wavefront => "Wavefront trace. Up and Down select an instruction.",
    }
}

pub fn legend(picture: Picture) -> Html {
    let own = match picture {
        Picture::Blocks => BLOCKS,
        Picture::Lanes => LANES,
        Picture::Registers => REGISTERS,
        Picture::Interference => INTERFERENCE,
        Picture::Offsets => OFFSETS,
        Picture::Dag => DAG,
        Picture::Wavefront => WAVEFRONT,
    };
    let entry = |&(sign, meaning): &(&str, &str)| html! { <><dt>{ sign }</dt><dd>{ meaning }</dd></> };
    html! { <dl class="picture-key" tabindex="0">{ for own.iter().chain(EVERYWHERE).map(entry) }</dl> }
}

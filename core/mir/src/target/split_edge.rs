//! Putting a block of its own on an edge.
//!
//! The new block goes right after the edge's source, which then falls into it. So the source keeps only
//! its branch to the other successor, inverted if need be.
//!
//! ```text
//! bb.0: JCC bb.2, eq; JMP bb.1    =>    bb.0: JCC bb.1, ne
//!                                       bb.3: JMP bb.2
//! ```

use super::{Branch, Emitter, Ending, Family, analyze_branches, late_hooks, opcode_name, terminators};
use crate::mir::{Block, Function, Inst, Operand, RegFlags, Text, VReg, Yaml};

const X86_EQUAL: i64 = 4;
const X86_NOT_EQUAL: i64 = 5;
const X86_PARITY: i64 = 10;
const X86_NO_PARITY: i64 = 11;

/// Why an edge cannot have a block of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unsplittable {
    /// Unwinding or `asm goto` takes the edge, and no branch names it.
    NoBranch,
    /// The terminators are of a kind that LLVM does not rewrite.
    OpaqueBranch,
    /// Another block may jump through the same table.
    SharedJumpTable,
    /// This target's branches are not modelled.
    NotModelled,
}

/// The one def of a virtual register.
pub type DefOf<'a> = &'a dyn Fn(VReg) -> Option<Inst>;

/// How a block leaves, as far as LLVM can rewrite it.
struct Exit {
    test: Option<Test>,
    jump: Option<Branch>,
}

enum Test {
    One(Branch),
    /// x86 needs two branches to tell equal floats from others, since a NaN sets the parity flag.
    Floats {
        branches: [Inst; 2],
        unequal: Block,
        equal: Block,
    },
}

/// Returns the new block. The caller mends the PHIs of `to`.
#[doc(alias = "SplitCriticalEdge")]
pub fn split_edge(
    function: &mut Function,
    from: Block,
    to: Block,
    def_of: DefOf,
) -> Result<Block, Unsplittable> {
    if function.blocks[to].is_landing_pad || function.blocks[to].is_asm_goto_target {
        return Err(Unsplittable::NoBranch);
    }
    let jump = match function.target.family {
        Family::X86 => "JMP_1",
        Family::Plain => "GOTO",
        _ => late_hooks(&function.target).ok_or(Unsplittable::NotModelled)?.jump(),
    };
    let place = function.place_of(from).map_or(0, |at| at + 1);
    let next = function.layout.get(place).copied();
    let location = function.first_terminator(from).map_or(Text::EMPTY, |inst| function.location_of(inst));
    let new = match jump_table(function, from, def_of) {
        Some(table) if is_shared(function, table, from, def_of) => return Err(Unsplittable::SharedJumpTable),
        Some(table) => {
            let new = function.new_block();
            redirect_table(function, table, to, new);
            new
        }
        None => {
            // AVR's own analysis also sees through jumps that are never reached.
            let is_avr = function.target.family == Family::Avr;
            let opaque = if is_avr { Unsplittable::NotModelled } else { Unsplittable::OpaqueBranch };
            let exit = exit(function, from, next).ok_or(opaque)?;
            fall_into_new_block(function, exit, next, to).ok_or(Unsplittable::OpaqueBranch)?
        }
    };
    function.insert_block(place, new);
    function.redirect_edge(from, to, new);
    function.add_edge(new, to, Some(1 << 31));
    function.blocks[new].live_ins = function.blocks[to].live_ins.clone();
    if next != Some(to) {
        Emitter { function, block: new, location }.emit(jump, &[Operand::Block(to, Text::EMPTY)]);
    }
    Ok(new)
}

fn exit(function: &Function, block: Block, next: Option<Block>) -> Option<Exit> {
    let is_x86 = function.target.family == Family::X86;
    let is_plain = |inst| {
        matches!(opcode_name(function, inst), "JCC_1" | "JMP_1")
            && !function.reg_operands(inst).any(|flags| flags.is_undef())
    };
    if is_x86 && !terminators(function, block).all(is_plain) {
        return None;
    }
    let (test, jump) = match analyze_branches(function, block) {
        Ending::NoBranch => (None, None),
        Ending::Jump(jump) => (None, Some(jump)),
        Ending::Conditional(test) => (Some(Test::One(test)), None),
        Ending::ConditionalThenJump(test, jump) => (Some(Test::One(test)), Some(jump)),
        Ending::Unanalyzable => return is_x86.then(|| float_exit(function, block, next)).flatten(),
    };
    Some(Exit { test, jump })
}

fn float_exit(function: &Function, block: Block, next: Option<Block>) -> Option<Exit> {
    let branches: Vec<Branch> =
        terminators(function, block).filter_map(|it| Branch::of(function, it)).collect();
    let (first, second, jump) = match branches[..] {
        [first, second] => (first, second, None),
        [first, second, jump] if !jump.is_conditional => (first, second, Some(jump)),
        _ => return None,
    };
    let otherwise = jump.map(|jump| jump.to).or(next)?;
    let condition = |branch: Branch| function.operands(branch.inst).get(1)?.imm();
    let equal = match (condition(first)?, condition(second)?) {
        (X86_NOT_EQUAL, X86_PARITY) | (X86_PARITY, X86_NOT_EQUAL) if first.to == second.to => otherwise,
        (X86_NOT_EQUAL, X86_NO_PARITY) | (X86_PARITY, X86_EQUAL) if first.to == otherwise => second.to,
        _ => return None,
    };
    Some(Exit {
        test: Some(Test::Floats { branches: [first.inst, second.inst], unequal: first.to, equal }),
        jump,
    })
}

/// Makes the block, and sends what went to `to` off the end of the source instead.
fn fall_into_new_block(function: &mut Function, exit: Exit, next: Option<Block>, to: Block) -> Option<Block> {
    let otherwise = exit.jump.map(|jump| jump.to).or(next)?;
    let (one, other) = match exit.test {
        None => (Some(otherwise), None),
        Some(Test::One(test)) => (Some(test.to), Some(otherwise)),
        Some(Test::Floats { unequal, equal, .. }) => (Some(unequal), Some(equal)),
    };
    if (one == Some(to)) == (other == Some(to)) {
        return None;
    }
    if let Some(Test::One(test)) = exit.test.as_ref().filter(|_| otherwise != to) {
        invert(function, *test, otherwise)?;
    }
    let new = function.new_block();
    if let Some(Test::Floats { branches, unequal, equal }) = exit.test {
        let ways = match unequal == to {
            true => [(new, X86_NOT_EQUAL), (equal, X86_NO_PARITY)],
            false => [(unequal, X86_NOT_EQUAL), (unequal, X86_PARITY)],
        };
        for (inst, (block, condition)) in branches.into_iter().zip(ways) {
            let operands = [Operand::Block(block, Text::EMPTY), Operand::Imm(condition)];
            function.operands_mut(inst)[..2].copy_from_slice(&operands);
        }
    }
    exit.jump.into_iter().for_each(|jump| function.remove(jump.inst));
    Some(new)
}

fn invert(function: &mut Function, test: Branch, to: Block) -> Option<()> {
    let (opcode, mut operands) = test.inverted(function)?;
    for operand in &mut operands {
        match operand {
            Operand::Block(block, _) => *block = to,
            Operand::Reg(new) => {
                let old = function.reg_operands(test.inst).find(|old| old.reg == new.reg);
                new.flags |= old.map_or(RegFlags::empty(), |old| old.flags & RegFlags::KILLED);
            }
            _ => {}
        }
    }
    function.insts[test.inst].opcode = opcode;
    function.set_operands(test.inst, &operands);
    Some(())
}

/// The table that an x86 block jumps through: directly, or by adding an entry to the table's address.
#[doc(alias = "getJumpTableIndex")]
fn jump_table(function: &Function, block: Block, def_of: DefOf) -> Option<usize> {
    let named_by = |inst: Inst| {
        function.operands(inst).iter().find_map(|operand| match *operand {
            Operand::Other(_, text) => function.text(text).split_once("%jump-table.")?.1.parse().ok(),
            _ => None,
        })
    };
    let def = |inst: Inst, position: usize, names: [&str; 2]| {
        let def = def_of(function.operands(inst).get(position)?.reg()?.reg.vreg()?)?;
        names.contains(&opcode_name(function, def)).then_some(def)
    };
    let jump = function.first_terminator(block).filter(|_| function.target.family == Family::X86)?;
    match opcode_name(function, jump) {
        "JMP64m" | "JMP32m" => named_by(jump),
        "JMP64r" | "JMP32r" => {
            let sum = def(jump, 0, ["ADD64rr", "ADD32rr"])?;
            [1, 2].into_iter().find_map(|position| named_by(def(sum, position, ["LEA64r", "LEA32r"])?))
        }
        _ => None,
    }
}

/// The number in `%bb.3` or `%bb.3.name`.
fn number_in(entry: &Yaml) -> Option<u32> {
    entry.as_str()?.strip_prefix("%bb.")?.split('.').next()?.parse().ok()
}

/// Whoever jumps through a table is a predecessor of each block in it, so the first block tells.
fn is_shared(function: &Function, table: usize, user: Block, def_of: DefOf) -> bool {
    let row = function.header.node("jumpTable.entries").and_then(|tables| tables.items().get(table));
    let first = row.and_then(|row| number_in(row.node("blocks")?.items().first()?));
    let Some(first) = function.successors(user).find(|&block| Some(function.blocks[block].number) == first)
    else {
        return true;
    };
    function.predecessors(first).iter().filter(|&&other| other != user).any(|&other| {
        let next = function.place_of(other).and_then(|place| function.layout.get(place + 1)).copied();
        exit(function, other, next).is_none()
            && jump_table(function, other, def_of).is_none_or(|it| it == table)
    })
}

fn redirect_table(function: &mut Function, table: usize, old: Block, new: Block) {
    let [old, new] = [old, new].map(|block| function.blocks[block].number);
    if let Some(Yaml::List(tables)) = function.header_mut().fields.node_mut("jumpTable.entries")
        && let Some(Yaml::List(entries)) = tables.get_mut(table).and_then(|row| row.node_mut("blocks"))
    {
        for entry in entries.iter_mut().filter(|entry| number_in(entry) == Some(old)) {
            *entry = Yaml::Scalar(format!("%bb.{new}"));
        }
    }
}

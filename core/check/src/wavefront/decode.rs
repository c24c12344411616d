//! Turns a block's instructions into actions on storage, once, when the wavefront first gets there.

use super::opcodes::{Action, Number, action, is_spill_code};
use super::storage::{Arg, Storage};
use crate::mir::{Block, Function, Inst, Operand, OtherKind, print};
use crate::tables::Opcode;

pub struct Decoded {
    pub inst: Inst,
    /// `None` if the instruction is not modelled.
    pub action: Option<Action>,
    /// The result first. Modifiers, blocks and implicit operands are left out.
    pub args: Vec<Arg>,
    pub blocks: Vec<Block>,
    /// A PHI or a copy that stands above `SI_END_CF` or `SI_ELSE`, and yet serves the threads they bring back.
    pub leads: bool,
}

pub struct DecodedBlock {
    pub code: Vec<Decoded>,
    /// The position of its `SI_END_CF` or `SI_ELSE`.
    pub restore: Option<usize>,
}

pub fn block(function: &Function, storage: &mut Storage, block: Block) -> DecodedBlock {
    let mut code = Vec::new();
    for inst in function.block_insts(block).filter(|&inst| !function.insts[inst].is_debug()) {
        let mut decoded = Decoded { inst, action: None, args: Vec::new(), blocks: Vec::new(), leads: false };
        decoded.action = instruction(function, storage, &mut decoded);
        code.push(decoded);
    }
    let restore = code.iter().position(|it| matches!(it.action, Some(Action::EndCf | Action::Else)));
    if restore.is_some() {
        let leads = |it: &&mut Decoded| {
            matches!(function.opcode(it.inst), Opcode::PHI | Opcode::COPY | Opcode::IMPLICIT_DEF)
        };
        let count = code.iter_mut().take_while(leads).map(|it| it.leads = true).count();
        // One of the scalars may be the mask itself.
        let (mut scalars, mut vectors): (Vec<_>, Vec<_>) =
            code.drain(..count).partition(|it| !it.args.first().is_some_and(|arg| storage.is_vector(arg)));
        scalars.append(&mut vectors);
        scalars.append(&mut code);
        code = scalars;
    }
    DecodedBlock { code, restore }
}

fn instruction(function: &Function, storage: &mut Storage, decoded: &mut Decoded) -> Option<Action> {
    let name = print::opcode(function, decoded.inst);
    let action = action(name)?;
    let (operands, args) = (function.operands(decoded.inst), &mut decoded.args);
    let has_symbol = operands.iter().any(|it| matches!(it, Operand::Other(OtherKind::Symbol, _)));
    for operand in operands {
        match *operand {
            Operand::Reg(reg) if reg.is_implicit() => {}
            Operand::Reg(reg) => args.push(storage.register(function, reg)?),
            Operand::Imm(immediate) => args.push(Arg { immediate, ..Arg::default() }),
            Operand::SubRegIndex(sub) => {
                args.push(Arg {
                    immediate: (function.tables().subreg_bits(sub).0 / 32).into(),
                    ..Arg::default()
                });
            }
            Operand::Block(block, _) => decoded.blocks.push(block),
            Operand::Other(OtherKind::StackSlot, _) => {
                let (slot, data) = (print::operand(function, operand), args.first()?);
                let word =
                    |at| if data.words.len() == 1 { slot.clone() } else { format!("{slot}+{}", 4 * at) };
                let words: Vec<String> = (0..data.words.len()).map(word).collect();
                args.push(storage.named(&words, storage.is_vector(data)))
            }
            Operand::Other(OtherKind::Symbol, _) if matches!(action, Action::Address) => {}
            Operand::Other(..) => return None,
        }
    }
    // The positions of the operands that count. Any other must be a zero.
    let kept: &[usize] = match action {
        Action::Address if name.starts_with("S_ADD") && !has_symbol => return None,
        Action::Move if name.starts_with("BUFFER") || is_spill_code(name) => {
            let offset = args.get(3).map_or(0, |offset| offset.immediate);
            if name.starts_with("BUFFER") {
                *args.get_mut(1)? = storage.named(&[format!("scratch+{offset}")], true);
            }
            args.truncate(2);
            if operands[0].reg()?.is_use() {
                args.reverse();
            }
            return (offset == 0 || name.starts_with("BUFFER")).then_some(action);
        }
        Action::Branch(mask, _) => {
            args.push(storage.mask(mask));
            return Some(action);
        }
        Action::Compare(Number::Float, _) => &[0, 2, 4],
        Action::Fma => &[0, 2, 4, 6],
        Action::Select => &[0, 2, 4, 5],
        Action::MultiplyAdd(_) => &[0, 1, 2, 3, 4],
        Action::Load | Action::Store => &[0, 1],
        Action::Return if name == "S_ENDPGM" => &[],
        _ => return Some(action),
    };
    let is_zero = |arg: &Arg| arg.words.is_empty() && arg.immediate == 0;
    let is_plain = args.iter().enumerate().all(|(position, arg)| kept.contains(&position) || is_zero(arg));
    *args = kept.iter().map(|&position| args.get(position).cloned()).collect::<Option<_>>()?;
    is_plain.then_some(action)
}

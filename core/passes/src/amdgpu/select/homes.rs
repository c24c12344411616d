//! The machine function's skeleton: its blocks, edges and PHIs, the copies of its inputs, and a
//! virtual register, its home, for each value that leaves its block.

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::machine::{Class, sub_index};
use super::unsupported;
use crate::Failure;
use crate::ir::{self, Block, Op, Scalar, Value};
use crate::mir::{self, EmbeddedIr, Header, LiveIn, Operand, Property, Text, Texts, VReg};
use crate::tables::{LaneMask, Opcode};
use crate::target::Target;

#[derive(Default)]
pub struct Homes {
    pub blocks: SecondaryMap<Block, Option<mir::Block>>,
    pub regs: SecondaryMap<Value, Option<(VReg, Class)>>,
    /// What each block must leave in registers: its own values, and constants for its successors' PHIs.
    pub exports: SecondaryMap<Block, Vec<(Value, VReg, Class)>>,
}

/// The `if` or `else` that `value` is part `index` of.
pub fn fork_of(f: &ir::Function, value: Value, index: u8) -> Option<Value> {
    let pair = *f.operands(value).first().filter(|_| f.op(value) == Op::ExtractValue(index))?;
    matches!(f.op(pair), Op::If | Op::Else).then_some(pair)
}

pub fn word_count(f: &ir::Function, value: Value) -> Option<usize> {
    Some(f.types.scalars(f.values[value].ty)?.iter().map(|scalar| scalar.words()).sum())
}

impl Homes {
    pub fn new(
        f: &ir::Function,
        order: &[Block],
        target: Arc<Target>,
    ) -> Result<(Homes, mir::Function), Failure> {
        let mut homes = Homes::default();
        let mut out = homes.skeleton(f, order, target);
        let masks = masks(f)?;
        let class_of = |value| match word_count(f, value) {
            _ if masks[value] => Ok(Class::MASK),
            Some(words @ 1..=4) => Ok(Class(words as u8)),
            _ => Err(unsupported(
                f,
                value,
                "a register holds up to four words of integers, floats or pointers",
            )),
        };
        homes.receive_inputs(f, &mut out, &class_of)?;
        for &block in order {
            for &inst in &f.blocks[block].insts {
                let is_elsewhere = |user: &Value| {
                    f.op(*user) == Op::Phi || f.op(*user) != Op::Debug && f.values[*user].block != Some(block)
                };
                let is_waiting_mask = fork_of(f, inst, 1).is_some();
                if homes.regs[inst].is_some() || is_waiting_mask {
                    continue;
                }
                if matches!(f.op(inst), Op::If | Op::Else) {
                    let home = Some((Class::MASK.new_reg(&mut out), Class::MASK));
                    homes.regs[inst] = home;
                    f.users(inst)
                        .into_iter()
                        .filter(|&part| masks[part])
                        .for_each(|part| homes.regs[part] = home);
                } else if f.op(inst) == Op::Phi || f.users(inst).iter().any(is_elsewhere) {
                    let class = class_of(inst)?;
                    let reg = class.new_reg(&mut out);
                    homes.regs[inst] = Some((reg, class));
                    homes.exports[block].extend((f.op(inst) != Op::Phi).then_some((inst, reg, class)));
                }
            }
        }
        for &phi in order.iter().flat_map(|&block| f.phis(block)) {
            homes.add_phi(f, &mut out, phi);
        }
        Ok((homes, out))
    }

    fn skeleton(&mut self, f: &ir::Function, order: &[Block], target: Arc<Target>) -> mir::Function {
        // `llc` reads a block's name only if an IR function has that block.
        let name = &f.header.name;
        let mut stub = format!("target triple = \"{}\"\n", target.spec.triple);
        stub += &format!("define amdgpu_ps void @\"{name}\"() \"target-cpu\"=\"{}\" {{\n", target.spec.cpu);
        let mut out = mir::Function::new(Header::default(), target, Texts::default());
        for &block in order {
            let (made, name) = (out.new_block(), f.block_name(block));
            if !name.starts_with(|c: char| c.is_ascii_digit()) && !name.contains(['"', '\\']) {
                out.blocks[made].name = out.texts.add(name);
                stub.extend([name, ":\n"]);
            }
            stub += "  unreachable\n";
            out.layout.push(made);
            self.blocks[block] = Some(made);
        }
        *out.header_mut() = Header::new(name, Arc::new(EmbeddedIr::new(stub + "}\n")));
        out.header_mut().tracks_liveness = true;
        out.set_property(Property::IsSsa, true);
        for &block in order {
            let mut targets = f.successors(block).to_vec();
            targets.dedup();
            targets.into_iter().for_each(|to| out.add_edge(self.block(block), self.block(to), None));
        }
        out
    }

    /// For a reachable block.
    pub fn block(&self, block: Block) -> mir::Block {
        self.blocks[block].unwrap_or(mir::Block::from_u32(0))
    }

    /// Words that all threads share arrive in SGPRs and the others in VGPRs, in the order of `Inputs`.
    fn receive_inputs(
        &mut self,
        f: &ir::Function,
        out: &mut mir::Function,
        class_of: &dyn Fn(Value) -> Result<Class, Failure>,
    ) -> Result<(), Failure> {
        let (entry, mut next) = (self.block(f.entry()), [0, 0]);
        let receive = |out: &mut mir::Function, is_uniform: bool, number: usize| {
            let name = format!("{}gpr{number}", if is_uniform { 's' } else { 'v' });
            let source = out.tables().find_reg(&name).filter(|_| number < MAX_INPUT_WORDS)?;
            let reg = Class::WORD.new_reg(out);
            out.blocks[entry].live_ins.push(LiveIn { reg: source, lanes: LaneMask::ALL });
            append(out, entry, Opcode::COPY, &[Operand::def(reg), Operand::read(source)], f.header.line);
            Some(reg)
        };
        let join = |out: &mut mir::Function, words: &[VReg]| {
            let class = Class(words.len() as u8);
            if let [word] = *words {
                return (word, class);
            }
            let reg = class.new_reg(out);
            let mut operands = vec![Operand::def(reg)];
            for (&word, at) in words.iter().zip(0..) {
                operands.extend([Operand::read(word), Operand::SubRegIndex(sub_index(out.tables(), at))]);
            }
            append(out, entry, Opcode::REG_SEQUENCE, &operands, f.header.line);
            (reg, class)
        };
        let too_many = |input| unsupported(f, input, "there are too many parameters");
        for &param in &f.header.params {
            let is_uniform = f.header.is_uniform(param);
            let first = next[usize::from(is_uniform)];
            next[usize::from(is_uniform)] += word_count(f, param).unwrap_or(0);
            if !f.users(param).is_empty() {
                let mut words = Vec::new();
                for number in first..first + usize::from(class_of(param)?.0) {
                    words.push(receive(out, is_uniform, number).ok_or_else(|| too_many(param))?);
                }
                self.regs[param] = Some(join(out, &words));
            }
        }
        for (what, dimension) in f.launch_inputs() {
            let number = next[usize::from(what.is_uniform())];
            next[usize::from(what.is_uniform())] += 1;
            // One word arrives, and OpenCL's `size_t` has a zero above it.
            let (mut word, mut pair) = (None, None);
            for call in f.all_insts().filter(|&inst| f.op(inst) == Op::Launch(what, dimension)) {
                word = word.or_else(|| receive(out, what.is_uniform(), number));
                let low = word.ok_or_else(|| too_many(call))?;
                self.regs[call] = Some(match f.types.scalars(f.values[call].ty) {
                    Some([Scalar::Int(32)]) => (low, Class::WORD),
                    Some([Scalar::Int(64)]) => *pair.get_or_insert_with(|| {
                        let zero = Class::WORD.new_reg(out);
                        let opcode = out.tables().find_opcode("V_MOV_B32_e32").unwrap_or(Opcode::UNKNOWN);
                        append(out, entry, opcode, &[Operand::def(zero), Operand::Imm(0)], f.header.line);
                        join(out, &[low, zero])
                    }),
                    _ => return Err(unsupported(f, call, "an id or a size is an `i32` or an `i64`")),
                });
            }
        }
        Ok(())
    }

    fn add_phi(&mut self, f: &ir::Function, out: &mut mir::Function, phi: Value) {
        let (Some((reg, class)), Some(block)) = (self.regs[phi], f.values[phi].block) else { return };
        let (mut operands, mut seen) = (vec![Operand::def(reg)], FxHashSet::default());
        for (from, value) in f.incoming(phi) {
            let edge = self.blocks[from].map(|from| Operand::Block(from, Text::EMPTY));
            let Some(edge) = edge.filter(|_| seen.insert(from)) else { continue };
            let source = self.regs[value].map(|home| home.0).unwrap_or_else(|| {
                let constant = class.new_reg(out);
                self.exports[from].push((value, constant, class));
                constant
            });
            operands.extend([Operand::read(source), edge]);
        }
        append(out, self.block(block), Opcode::PHI, &operands, f.values[phi].line);
    }
}

const MAX_INPUT_WORDS: usize = 96;

pub fn append(
    out: &mut mir::Function,
    block: mir::Block,
    opcode: Opcode,
    operands: &[Operand],
    line: u32,
) -> mir::Inst {
    let inst = out.build(mir::Place::end(block), opcode, operands);
    out.insts[inst].line = line;
    inst
}

/// The `i64` values that are sets of threads. They must not mix with numbers.
fn masks(f: &ir::Function) -> Result<SecondaryMap<Value, bool>, Failure> {
    let mut masks = SecondaryMap::new();
    let mut work: Vec<Value> =
        f.all_insts().filter(|&inst| f.op(inst) == Op::IfBreak || fork_of(f, inst, 1).is_some()).collect();
    while let Some(mask) = work.pop() {
        if !std::mem::replace(&mut masks[mask], true) {
            work.extend(f.users(mask).into_iter().filter(|&user| f.op(user) == Op::Phi));
        }
    }
    for inst in f.all_insts().filter(|&inst| f.op(inst) != Op::Debug) {
        for (position, &operand) in f.operands(inst).iter().enumerate() {
            let wants_mask = match f.op(inst) {
                Op::Else | Op::Loop | Op::EndCf => true,
                Op::IfBreak => position == 1,
                op => op == Op::Phi && masks[inst],
            };
            let is_empty = f.integer(operand) == Some(0) || f.is_undefined(operand);
            let is_wave64 = f.types.scalars(f.values[operand].ty) == Some(&[Scalar::Int(64)]);
            if if wants_mask { !is_wave64 || !masks[operand] && !is_empty } else { masks[operand] } {
                return Err(unsupported(
                    f,
                    inst,
                    "masks have 64 bits, and only PHIs and annotations read them",
                ));
            }
        }
    }
    Ok(masks)
}

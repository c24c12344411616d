//! A machine function, and the edits that keep its lists consistent.
//!
//! A clone copies the operands and shares the other tables. Order is kept apart from identity:
//! `layout` orders the blocks, and a linked list orders the instructions of each.

use std::iter::successors;
use std::ops::Range;
use std::sync::Arc;

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use smallvec::SmallVec;

use super::{Block, Header, Inst, InstData, Operand, OperandId, Reading, Reg, RegOperand, Text, Texts, VReg};
use crate::paged::Paged;
use crate::tables::{LaneMask, Opcode, OpcodeDesc, OpcodeFlags, PhysReg, RegClass, Tables};
use crate::target::Target;

#[doc(alias("MachineFunction", "MachineRegisterInfo"))]
#[derive(Clone)]
pub struct Function {
    pub header: Arc<Header>,
    pub target: Arc<Target>,
    pub reading: Reading,
    pub texts: Texts,
    pub layout: Vec<Block>,
    pub blocks: Paged<Block, BlockData>,
    pub vregs: Paged<VReg, VRegData>,
    pub insts: Paged<Inst, InstData>,
    operands: OperandPool,
    /// Each instruction that has been taken out of a block, in the order of time.
    removed: Vec<Inst>,
    /// Passes work down the layout, so `place_of` looks here first.
    last_insertion: usize,
    next_block_number: u32,
    next_vreg_number: u32,
    /// See `count_instr_numbers`.
    pub(super) last_instr_number: u32,
}

#[derive(Default)]
struct OperandPool(Vec<Operand>);

impl Clone for OperandPool {
    /// With spare room, or the first new operand of a replay would copy them all again.
    fn clone(&self) -> OperandPool {
        let mut operands = Vec::with_capacity(self.0.len() + self.0.len() / 16);
        operands.extend_from_slice(&self.0);
        OperandPool(operands)
    }
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    /// The number in the user's text.
    pub number: u32,
    /// The IR block's name in `bb.0.entry`, without the dot.
    pub name: Text,
    /// What stands in the header's parentheses, as written.
    pub attributes: Text,
    pub log2_align: u8,
    pub is_landing_pad: bool,
    pub is_asm_goto_target: bool,
    pub successors: SmallVec<[Successor; 2]>,
    /// In the order in which the edges were added, as in LLVM.
    pub predecessors: SmallVec<[Block; 4]>,
    pub live_ins: Vec<LiveIn>,
    /// The live-ins that the tables do not have, as written.
    pub unknown_live_ins: Text,
    pub(super) first: PackedOption<Inst>,
    pub(super) last: PackedOption<Inst>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Successor {
    pub block: Block,
    /// Out of `1 << 31`.
    pub probability: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LiveIn {
    pub reg: PhysReg,
    pub lanes: LaneMask,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct VRegData {
    /// The number in the user's text; unused if the register has a name.
    pub number: u32,
    pub name: Text,
    /// `None` for a generic register, and for a class that the tables do not have.
    pub class: Option<RegClass>,
    /// What the text says in place of a known class: `gpr`, `_`, an unknown name.
    pub class_text: Text,
    /// A generic register's low-level type, without its parentheses.
    pub low_level_type: Text,
}

/// Compares many blocks at a time, and so takes no longer than moving them to make or close a gap.
fn position_in(blocks: &[Block], block: Block) -> Option<usize> {
    const RUN: usize = 32;
    let lacks = |run: &&[Block; RUN]| run.iter().fold(0, |found, &it| found | u32::from(it == block)) == 0;
    let start = RUN * blocks.as_chunks().0.iter().take_while(lacks).count();
    Some(start + blocks[start..].iter().position(|&it| it == block)?)
}

impl Function {
    pub fn new(header: Header, target: Arc<Target>, texts: Texts) -> Function {
        Function {
            header: Arc::new(header),
            target,
            reading: Reading::default(),
            texts,
            layout: Vec::new(),
            blocks: Paged::default(),
            vregs: Paged::default(),
            insts: Paged::default(),
            operands: OperandPool::default(),
            removed: Vec::new(),
            last_insertion: 0,
            next_block_number: 0,
            next_vreg_number: 0,
            last_instr_number: 0,
        }
    }

    pub fn header_mut(&mut self) -> &mut Header {
        Arc::make_mut(&mut self.header)
    }

    pub fn tables(&self) -> &'static Tables {
        self.target.tables
    }

    pub fn text(&self, text: Text) -> &str {
        self.texts.get(text)
    }

    pub fn add_vreg(&mut self, data: VRegData) -> VReg {
        self.next_vreg_number = self.next_vreg_number.max(data.number.saturating_add(1));
        self.vregs.push(data)
    }

    /// A register with a number that the text does not use.
    pub fn new_vreg(&mut self, class: Option<RegClass>) -> VReg {
        self.add_vreg(VRegData { number: self.next_vreg_number, class, ..VRegData::default() })
    }

    /// A new register with the class and the flags of `model`. In the plain notation it is named after it: `a'7`.
    #[doc(alias = "cloneVirtualRegister")]
    pub fn new_vreg_like(&mut self, model: VReg) -> VReg {
        let reg = self.new_vreg(self.vregs[model].class);
        let stem = self.text(self.vregs[model].name).split(['\'', '%']).next().unwrap_or("");
        if self.target.is_plain() && !stem.is_empty() {
            let name = format!("{stem}'{}", self.vregs[reg].number);
            self.vregs[reg].name = self.texts.add(&name);
        }
        let flags = self.header.register_fields.get(&model).and_then(|fields| fields.node("flags"));
        if let Some(flags) = flags.filter(|flags| !flags.items().is_empty()).cloned() {
            self.header_mut().register_fields.entry(reg).or_default().set("flags", flags);
        }
        reg
    }

    /// Looks up registers as the header names them: `$vcc`, `%5` or `%name`.
    pub fn reg_finder(&self) -> impl Fn(&str) -> Option<Reg> {
        let by_name = std::cell::LazyCell::new(|| {
            let key = |reg: VReg| match self.vregs[reg] {
                data if data.name.is_empty() => Ok(data.number),
                data => Err(self.text(data.name)),
            };
            self.vregs.keys().map(|reg| (key(reg), reg)).collect::<rustc_hash::FxHashMap<_, _>>()
        });
        move |text| match text.strip_prefix('%') {
            Some(name) => by_name.get(&name.parse::<u32>().map_err(|_| name)).map(|&reg| reg.into()),
            None => self.tables().find_reg(text.strip_prefix('$')?).map(Reg::from),
        }
    }

    /// Once no operand names a virtual register.
    pub fn forget_vregs(&mut self) {
        self.vregs.clear();
        let header = self.header_mut();
        header.register_fields.clear();
        header.live_ins.iter_mut().for_each(|(_, receiver)| *receiver = None);
    }

    /// Every lane that `reg` has.
    pub fn lanes_of(&self, reg: VReg) -> LaneMask {
        self.vregs[reg].class.map_or(LaneMask::ALL, |class| self.tables().class_lanes(class))
    }

    /// The caller places the block in `layout`.
    pub fn add_block(&mut self, number: u32) -> Block {
        self.next_block_number = self.next_block_number.max(number.saturating_add(1));
        self.blocks.push(BlockData { number, ..BlockData::default() })
    }

    /// A block with a number that the text does not use. The caller places it in `layout`.
    pub fn new_block(&mut self) -> Block {
        self.add_block(self.next_block_number)
    }

    pub fn successors(
        &self,
        block: Block,
    ) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + Clone + use<'_> {
        self.blocks[block].successors.iter().map(|edge| edge.block)
    }

    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.blocks[block].predecessors
    }

    pub fn add_edge(&mut self, from: Block, to: Block, probability: Option<u32>) {
        self.blocks[from].successors.push(Successor { block: to, probability });
        self.blocks[to].predecessors.push(from);
    }

    pub fn remove_edge(&mut self, from: Block, to: Block) {
        self.forget_predecessor(from, to);
        self.blocks[from].successors.retain(|edge| edge.block != to);
    }

    /// Half of `remove_edge`, to be done while `from` still lists `to`. That says how often to look.
    pub fn forget_predecessor(&mut self, from: Block, to: Block) {
        for _ in 0..self.successors(from).filter(|&next| next == to).count() {
            let predecessors = &mut self.blocks[to].predecessors;
            position_in(predecessors, from).map(|position| predecessors.remove(position));
        }
    }

    /// The edge keeps its place and probability. If `from` already leads to `new`, the two edges merge.
    pub fn redirect_edge(&mut self, from: Block, old: Block, new: Block) {
        let Some(place) = self.successors(from).position(|next| next == old) else { return };
        self.forget_predecessor(from, old);
        let edges = &mut self.blocks[from].successors;
        if let Some(twin) = edges.iter().position(|edge| edge.block == new) {
            let both = edges[twin].probability.zip(edges[place].probability);
            edges[twin].probability = both.map(|(a, b)| a.saturating_add(b).min(1 << 31));
        } else {
            edges[place].block = new;
            self.blocks[new].predecessors.push(from);
        }
        self.blocks[from].successors.retain(|edge| edge.block != old);
    }

    /// Where `block` stands in `layout`.
    pub fn place_of(&self, block: Block) -> Option<usize> {
        let (above, below) =
            self.layout.split_at(self.last_insertion.saturating_sub(1).min(self.layout.len()));
        position_in(below, block).map(|place| above.len() + place).or_else(|| position_in(above, block))
    }

    pub fn insert_block(&mut self, place: usize, block: Block) {
        self.layout.insert(place, block);
        self.last_insertion = place;
    }

    /// Moves what follows `inst`, and the edges out of `block`, to a new block that `block` falls into.
    #[doc(alias = "splitAt")]
    pub fn split_block_after(&mut self, inst: Inst, block: Block) -> Block {
        let rest = self.new_block();
        self.blocks[rest].name = self.blocks[block].name;
        let place = self.place_of(block).map_or(0, |place| place + 1);
        self.insert_block(place, rest);
        while let Some(next) = self.next_inst(inst) {
            self.remove(next);
            self.insert(next, rest, None);
        }
        for edge in self.blocks[block].successors.clone() {
            self.remove_edge(block, edge.block);
            self.add_edge(rest, edge.block, edge.probability);
        }
        self.add_edge(block, rest, Some(1 << 31));
        rest
    }

    /// An instruction that is in no block yet.
    pub fn new_inst(&mut self, opcode: Opcode, operands: &[Operand]) -> Inst {
        let (first_operand, operand_count) = (self.pool(operands), operands.len() as u32);
        self.insts.push(InstData { opcode, first_operand, operand_count, ..InstData::default() })
    }

    /// Places `inst` in `block`, before `before` or else at the end.
    pub fn insert(&mut self, inst: Inst, block: Block, before: Option<Inst>) {
        let prev = match before {
            Some(next) => std::mem::replace(&mut self.insts[next].prev, inst.into()),
            None => std::mem::replace(&mut self.blocks[block].last, inst.into()),
        };
        match prev.expand() {
            Some(prev) => self.insts[prev].next = inst.into(),
            None => self.blocks[block].first = inst.into(),
        }
        let data = &mut self.insts[inst];
        (data.block, data.prev, data.next) = (block.into(), prev, before.into());
    }

    /// Takes `inst` out of its block. Its data stays, so it can be shown or placed again.
    pub fn remove(&mut self, inst: Inst) {
        let data = &mut self.insts[inst];
        let Some(block) = data.block.take() else { return };
        let (prev, next) = (data.prev, data.next);
        self.removed.push(inst);
        match prev.expand() {
            Some(prev) => self.insts[prev].next = next,
            None => self.blocks[block].first = next,
        }
        match next.expand() {
            Some(next) => self.insts[next].prev = prev,
            None => self.blocks[block].last = prev,
        }
    }

    /// `None` once the instruction is removed.
    pub fn block_of(&self, inst: Inst) -> Option<Block> {
        self.insts[inst].block.expand()
    }

    /// Whether `inst`, which may be the id of a later state, is in a block of this one.
    pub fn has_inst(&self, inst: Inst) -> bool {
        self.insts.get(inst).is_some_and(|data| data.block.is_some())
    }

    /// What was in a block of `before`, an earlier state of this function, and is in none now.
    pub fn erased_since(&self, before: &Function) -> impl Iterator<Item = Inst> {
        let is_erased = |&inst: &Inst| before.block_of(inst).is_some() && self.block_of(inst).is_none();
        self.insts.unshared_keys(&before.insts).filter(is_erased)
    }

    /// Like `erased_since`, for a `before` that edits have turned into this function. It takes no longer in a large
    /// function, even if the two share no pages, but may give an instruction twice.
    pub fn erased_by_edits_since(&self, before: &Function) -> impl Iterator<Item = Inst> {
        let removed = self.removed.get(before.removed.len()..).unwrap_or_default();
        removed.iter().copied().filter(|&inst| before.has_inst(inst) && !self.has_inst(inst))
    }

    pub fn first_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block].first.expand()
    }

    pub fn last_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block].last.expand()
    }

    pub fn next_inst(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst].next.expand()
    }

    pub fn prev_inst(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst].prev.expand()
    }

    /// The block's instructions, those inside bundles included.
    pub fn block_insts(&self, block: Block) -> impl Iterator<Item = Inst> + Clone + use<'_> {
        successors(self.first_inst(block), |&inst| self.next_inst(inst))
    }

    pub fn block_insts_rev(&self, block: Block) -> impl Iterator<Item = Inst> + Clone + use<'_> {
        successors(self.last_inst(block), |&inst| self.prev_inst(inst))
    }

    /// Every instruction, in layout order.
    pub fn all_insts(&self) -> impl Iterator<Item = Inst> + use<'_> {
        self.layout.iter().flat_map(|&block| self.block_insts(block))
    }

    /// `head`, and the instructions bundled behind it.
    pub fn bundle(&self, head: Inst) -> impl Iterator<Item = Inst> + Clone + use<'_> {
        successors(Some(head), |&inst| self.next_inst(inst).filter(|&next| self.insts[next].inside_bundle))
    }

    pub fn opcode(&self, inst: Inst) -> Opcode {
        self.insts[inst].opcode
    }

    #[inline]
    pub fn desc(&self, inst: Inst) -> OpcodeDesc {
        self.target.desc(self.opcode(inst))
    }

    /// Whether `inst`, or an instruction of the bundle that it heads, has one of `flags`.
    pub fn has_flag(&self, inst: Inst, flags: OpcodeFlags) -> bool {
        if self.insts[inst].inside_bundle {
            return self.desc(inst).flags.intersects(flags);
        }
        self.bundle(inst).any(|part| self.desc(part).flags.intersects(flags))
    }

    /// The first of the terminators that end the block.
    pub fn first_terminator(&self, block: Block) -> Option<Inst> {
        self.block_insts_rev(block)
            .filter(|&inst| !self.insts[inst].inside_bundle && !self.insts[inst].is_debug())
            .take_while(|&inst| self.has_flag(inst, OpcodeFlags::TERMINATOR))
            .last()
    }

    fn operand_range(&self, inst: Inst) -> Range<usize> {
        let data = &self.insts[inst];
        data.first_operand as usize..(data.first_operand + data.operand_count) as usize
    }

    /// In LLVM's order: explicit defs, other explicit operands, implicit ones.
    pub fn operands(&self, inst: Inst) -> &[Operand] {
        &self.operands.0[self.operand_range(inst)]
    }

    pub fn operands_mut(&mut self, inst: Inst) -> &mut [Operand] {
        let range = self.operand_range(inst);
        &mut self.operands.0[range]
    }

    pub fn reg_operands(&self, inst: Inst) -> impl DoubleEndedIterator<Item = RegOperand> + Clone + use<'_> {
        self.operands(inst).iter().filter_map(Operand::reg)
    }

    /// The operands that name `reg` in `head` and the instructions bundled behind it, with their positions.
    pub fn operands_naming(
        &self,
        head: Inst,
        reg: Reg,
    ) -> impl Iterator<Item = (Inst, usize, RegOperand)> + Clone + use<'_> {
        self.bundle(head).flat_map(move |inst| {
            let operands = self.operands(inst).iter().enumerate();
            operands.filter_map(move |(position, it)| {
                Some((inst, position, it.reg().filter(|it| it.reg == reg)?))
            })
        })
    }

    /// Whether `inst` needs the old value of `reg`. A partial def does, unless a whole one goes with it.
    #[doc(alias = "readsVirtualRegister")]
    pub fn reads(&self, inst: Inst, reg: VReg) -> bool {
        let operands = || self.reg_operands(inst).filter(|operand| operand.reg == reg.into());
        let mut defs = operands().filter(|operand| operand.is_def()).peekable();
        operands().any(|operand| operand.is_use() && !operand.is_undef())
            || (defs.peek().is_some() && defs.all(|def| def.sub.is_some() && !def.is_undef()))
    }

    pub fn defines(&self, inst: Inst, reg: VReg) -> bool {
        self.reg_operands(inst).any(|operand| operand.reg == reg.into() && operand.is_def())
    }

    pub fn set_operands(&mut self, inst: Inst, operands: &[Operand]) {
        let data = &mut self.insts[inst];
        let fits = operands.len() <= data.operand_count as usize;
        data.operand_count = operands.len() as u32;
        if fits {
            self.operands_mut(inst).copy_from_slice(operands);
        } else {
            self.insts[inst].first_operand = self.pool(operands);
        }
    }

    /// Returns the place of the first.
    fn pool(&mut self, operands: &[Operand]) -> u32 {
        let first = self.operands.0.len();
        // Doubling would waste much of a checkpoint's memory.
        if first + operands.len() > self.operands.0.capacity() {
            self.operands.0.reserve_exact(operands.len() + 32 + first / 4);
        }
        self.operands.0.extend_from_slice(operands);
        first as u32
    }

    pub fn operand_ids(&self, inst: Inst) -> impl DoubleEndedIterator<Item = OperandId> + Clone + use<> {
        self.operand_range(inst).map(OperandId::new)
    }

    pub fn operand(&self, id: OperandId) -> &Operand {
        &self.operands.0[id.index()]
    }

    pub fn operand_mut(&mut self, id: OperandId) -> &mut Operand {
        &mut self.operands.0[id.index()]
    }

    /// The position of operand `id` in `inst`.
    pub fn operand_position(&self, inst: Inst, id: OperandId) -> usize {
        id.index() - self.insts[inst].first_operand as usize
    }

    pub fn operand_pool_len(&self) -> usize {
        self.operands.0.len()
    }
}

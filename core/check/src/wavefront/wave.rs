//! The wavefront: one program counter, an exec mask, and each thread's own view of memory.

use std::cmp::Ordering;
use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::decode::{self, Decoded, DecodedBlock};
use super::opcodes::{Action, Number};
use super::storage::{Arg, JUNK, MAX_THREADS, Storage, threads_of};
use super::{Halt, Stop};
use crate::ir::interpret::{Effect, EffectKind, Inputs};
use crate::mir::{Block, Function};
use crate::tables::Opcode;

/// One executed instruction, as a watcher sees it.
pub struct Event<'a> {
    pub decoded: &'a Decoded,
    /// The threads that it ran for.
    pub active: u64,
    /// Set on the first instruction of each visit to a block.
    pub enters_block: bool,
}

pub struct Wave<'a> {
    function: &'a Function,
    inputs: &'a Inputs,
    pub storage: Storage,
    exec: Arg,
    /// The mask at the top of a block that ends in `SI_ELSE`.
    first_arm: u64,
    /// The block that each thread last ran; a PHI of vectors chooses by thread.
    came_from: [Option<Block>; MAX_THREADS],
    /// For each thread.
    stored: Vec<FxHashMap<u64, u32>>,
    pub effects: Vec<Vec<Effect>>,
}

enum Flow {
    Next,
    Jump(Block),
    Return,
}

/// What a PHI will give each thread.
type Arrivals = Vec<(usize, SmallVec<[u32; 4]>)>;

impl<'a> Wave<'a> {
    pub fn new(function: &'a Function, inputs: &'a Inputs) -> Wave<'a> {
        let (mut storage, threads) = (Storage::default(), inputs.threads.clamp(1, MAX_THREADS));
        let exec = storage.mask("exec");
        storage.set_wide(&exec, 0, u64::MAX >> (MAX_THREADS - threads));
        for (bank, uniform) in [("sgpr", true), ("vgpr", false)] {
            for (number, word) in inputs.words.iter().filter(|word| word.uniform == uniform).enumerate() {
                let arg = storage.named(&[format!("${bank}{number}")], !uniform);
                (0..threads).for_each(|thread| storage.set(&arg.words, thread, &[word.value(thread)]));
            }
        }
        let (stored, effects) = (vec![FxHashMap::default(); MAX_THREADS], vec![Vec::new(); threads]);
        Wave {
            function,
            inputs,
            storage,
            exec,
            first_arm: 0,
            came_from: [None; MAX_THREADS],
            stored,
            effects,
        }
    }

    pub fn exec(&self) -> u64 {
        self.storage.wide(&self.exec, 0)
    }

    fn set_exec(&mut self, mask: u64) {
        self.storage.set_wide(&self.exec, 0, mask);
    }

    pub fn run(
        &mut self,
        mut budget: usize,
        watch: &mut dyn FnMut(&Wave<'_>, Event<'_>),
    ) -> Result<(), Stop> {
        let function = self.function;
        let mut blocks: SecondaryMap<Block, Option<Rc<DecodedBlock>>> = SecondaryMap::new();
        let mut follower: SecondaryMap<Block, Option<Block>> = SecondaryMap::new();
        function.layout.windows(2).for_each(|pair| follower[pair[0]] = Some(pair[1]));
        let (mut previous, mut next) = (None, function.layout.first().copied());
        while let Some(block) = next {
            let decoded = blocks[block]
                .get_or_insert_with(|| Rc::new(decode::block(function, &mut self.storage, block)));
            next = match self.run_block(block, previous, decoded, &mut budget, watch)? {
                Flow::Next => follower[block],
                Flow::Jump(target) => Some(target),
                Flow::Return => return Ok(()),
            };
            previous = Some(block);
        }
        Err(Stop { cause: Halt::RanOff, inst: previous.and_then(|block| function.last_inst(block)) })
    }

    fn run_block(
        &mut self,
        block: Block,
        previous: Option<Block>,
        decoded: &DecodedBlock,
        budget: &mut usize,
        watch: &mut dyn FnMut(&Wave<'_>, Event<'_>),
    ) -> Result<Flow, Stop> {
        // A block's PHIs all read before any of them writes.
        let arrivals: Vec<Arrivals> = decoded.code.iter().map(|it| self.arrivals(it, previous)).collect();
        let restore = decoded.restore.map(|position| &decoded.code[position]);
        let mut else_pending = restore.is_some_and(|it| matches!(it.action, Some(Action::Else)));
        let (mut flow, mut visitors) = (Flow::Next, 0);
        for (position, (current, arrivals)) in decoded.code.iter().zip(arrivals).enumerate() {
            // The copies that PHI elimination puts behind `SI_IF` belong to both of its edges.
            if !matches!((&flow, current.action), (Flow::Next, _) | (Flow::Jump(_), Some(Action::Move))) {
                break;
            }
            let stop = |cause| Stop { cause, inst: Some(current.inst) };
            *budget = budget.checked_sub(1).ok_or(stop(Halt::Budget))?;
            let waiting =
                || restore.and_then(|it| it.args.last()).map_or(0, |mask| self.storage.wide(mask, 0));
            let mut active = self.exec() | if current.leads { waiting() } else { 0 };
            if !current.leads && std::mem::take(&mut else_pending) {
                (self.first_arm, active) = (active, active | waiting());
                self.set_exec(active);
            }
            match self.execute(block, current, active, arrivals).ok_or(stop(Halt::NotModelled))? {
                Flow::Next => {}
                other => flow = other,
            }
            visitors |= self.exec() | if current.leads { 0 } else { active };
            watch(self, Event { decoded: current, active, enters_block: position == 0 });
        }
        threads_of(visitors | self.exec()).for_each(|thread| self.came_from[thread] = Some(block));
        Ok(flow)
    }

    fn arrivals(&self, phi: &Decoded, previous: Option<Block>) -> Arrivals {
        let (Some(Action::Phi), Some(result)) = (phi.action, phi.args.first()) else { return Vec::new() };
        let is_vector = self.storage.is_vector(result);
        let arrival = |thread: usize| {
            let from = if is_vector { self.came_from[thread] } else { previous }?;
            let source = phi.args.get(1 + phi.blocks.iter().position(|&block| block == from)?)?;
            Some((thread, self.storage.all(source, thread)))
        };
        (0..if is_vector { MAX_THREADS } else { 1 }).filter_map(arrival).collect()
    }

    /// `None` if the instruction is not modelled, or lacks an operand.
    fn execute(&mut self, block: Block, decoded: &Decoded, active: u64, arrivals: Arrivals) -> Option<Flow> {
        let (action, args, exec) = (decoded.action?, &decoded.args, self.exec());
        let scalar = |position: usize| args.get(position).map(|arg| self.storage.wide(arg, 0));
        let jump_if = |taken: bool| {
            if taken { decoded.blocks.first().copied().map(Flow::Jump) } else { Some(Flow::Next) }
        };
        let (result, new_exec) = match action {
            Action::Nothing => return Some(Flow::Next),
            Action::Jump => {
                return decoded
                    .blocks
                    .first()
                    .copied()
                    .or(self.function.successors(block).next())
                    .map(Flow::Jump);
            }
            Action::Branch(_, zero) => return jump_if((scalar(0)? == 0) == zero),
            Action::Scalar(apply) => (Some(apply(scalar(1)?, scalar(2).unwrap_or(0))), None),
            Action::Address => (Some(u64::from(JUNK) << 32 | u64::from(JUNK)), None),
            Action::SaveExec => (Some(exec), Some(exec | scalar(1)?)),
            Action::ReadThread => (Some(self.storage.wide(args.get(1)?, scalar(2)? as usize)), None),
            Action::Compare(number, outcomes) => (Some(self.compare(number, outcomes, args, active)?), None),
            Action::If => (Some(exec & !scalar(1)?), Some(exec & scalar(1)?)),
            Action::Else => (Some(exec & self.first_arm), Some(exec & !self.first_arm)),
            Action::IfBreak => (Some(exec & scalar(1)? | scalar(2)?), None),
            Action::Loop => (None, Some(exec & !scalar(0)?)),
            Action::EndCf => (None, Some(exec | scalar(0)?)),
            Action::WriteThread => {
                let (value, thread) = (scalar(1)?, scalar(2)?);
                self.storage.set_wide(&args[0], thread as usize, value);
                (None, None)
            }
            Action::Phi => {
                let is_vector = self.storage.is_vector(args.first()?);
                for (thread, words) in arrivals.iter().filter(|it| !is_vector || active >> it.0 & 1 == 1) {
                    self.storage.set(&args[0].words, *thread, words);
                }
                (None, None)
            }
            _ => {
                let is_scalar = matches!(action, Action::Move | Action::Assemble)
                    && !self.storage.is_vector(args.first()?);
                for thread in threads_of(if is_scalar { 1 } else { active }) {
                    self.execute_thread(action, decoded, thread)?;
                }
                return Some(if matches!(action, Action::Return) { Flow::Return } else { Flow::Next });
            }
        };
        if let Some(result) = result {
            self.storage.set_wide(args.first()?, 0, result);
        }
        new_exec.into_iter().for_each(|mask| self.set_exec(mask));
        match action {
            Action::If | Action::Else => jump_if(self.exec() == 0),
            Action::Loop => jump_if(self.exec() != 0),
            _ => Some(Flow::Next),
        }
    }

    fn compare(&self, number: Number, outcomes: u8, args: &[Arg], active: u64) -> Option<u64> {
        let [_, a, b] = args else { return None };
        Some(threads_of(active).fold(0, |mask, thread| {
            let (a, b) = (self.storage.wide(a, thread), self.storage.wide(b, thread));
            let order = match number {
                Number::Signed => Some((a as i32).cmp(&(b as i32))),
                Number::Unsigned => Some((a as u32).cmp(&(b as u32))),
                Number::Signed64 => Some((a as i64).cmp(&(b as i64))),
                Number::Unsigned64 => Some(a.cmp(&b)),
                Number::Float => f32::from_bits(a as u32).partial_cmp(&f32::from_bits(b as u32)),
            };
            let outcome = order.map_or(3, |order: Ordering| order as i8 + 1);
            mask | u64::from(outcomes >> outcome & 1) << thread
        }))
    }

    fn execute_thread(&mut self, action: Action, decoded: &Decoded, thread: usize) -> Option<()> {
        let (storage, args) = (&self.storage, &decoded.args);
        let word = |position: usize| args.get(position).map(|arg| storage.word(arg, 0, thread));
        let wide = |position: usize| args.get(position).map(|arg| storage.wide(arg, thread));
        let addresses = |start: u64| (0..).map(move |word: u64| start.wrapping_add(4 * word));
        let count = args.first().map_or(0, |arg| arg.words.len());
        let mut words: SmallVec<[u32; 4]> = SmallVec::new();
        match action {
            Action::Move => {
                words.extend(args.get(1).map(|from| (0..count).map(|word| storage.word(from, word, thread)))?)
            }
            Action::Assemble => {
                let inserts = self.function.opcode(decoded.inst) == Opcode::INSERT_SUBREG;
                words = storage.all(args.get(usize::from(inserts))?, thread);
                for part in args.get(1 + usize::from(inserts)..)?.chunks_exact(2) {
                    let places = words.iter_mut().skip(part[1].immediate as usize);
                    places.zip(storage.all(&part[0], thread)).for_each(|(place, word)| *place = word);
                }
            }
            Action::Vector(apply) => words.push(apply(word(1)?, word(2).unwrap_or(0))),
            Action::Float(apply) => {
                words.push(apply(f32::from_bits(word(1)?), f32::from_bits(word(2).unwrap_or(0))).to_bits())
            }
            Action::Fma => {
                let [a, b, c] = [word(1)?, word(2)?, word(3)?].map(f32::from_bits);
                words.push(a.mul_add(b, c).to_bits())
            }
            Action::Shift(apply) => {
                let pair = apply(wide(2)?, word(1)?);
                words.extend([pair as u32, (pair >> 32) as u32])
            }
            Action::Select => words.push(word(1 + (wide(3)? >> thread & 1) as usize)?),
            Action::MultiplyAdd(number) => {
                let widen =
                    |word: u32| if number == Number::Signed { word as i32 as u64 } else { word.into() };
                let sum = widen(word(2)?).wrapping_mul(widen(word(3)?)).wrapping_add(wide(4)?);
                words.extend([sum as u32, (sum >> 32) as u32]);
                // The carry is never read, but it does overwrite its register.
                self.storage.set(&args[1].words, thread, &[JUNK; 2]);
            }
            Action::Load => words.extend(addresses(wide(1)?).take(count).map(|address| {
                self.stored[thread].get(&address).copied().unwrap_or_else(|| self.inputs.memory.read(address))
            })),
            Action::Store => {
                let address = wide(0)?;
                self.stored[thread].extend(addresses(address).zip(storage.all(args.get(1)?, thread)));
                return self.record(thread, EffectKind::Store(address), &args[1..]);
            }
            Action::Export => return self.record(thread, EffectKind::Export(word(0)?), args.get(1..5)?),
            _ => return self.record(thread, EffectKind::Return, args),
        }
        self.storage.set(&args.first()?.words, thread, &words);
        Some(())
    }

    fn record(&mut self, thread: usize, kind: EffectKind, args: &[Arg]) -> Option<()> {
        let words = args.iter().flat_map(|arg| self.storage.all(arg, thread)).map(Some).collect();
        if let Some(effects) = self.effects.get_mut(thread) {
            effects.push(Effect { kind, words });
        }
        Some(())
    }
}

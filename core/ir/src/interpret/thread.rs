//! One thread's values and memory, and what each instruction does to them.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::StopCause::{self, Budget, UndefinedBehaviour, Unsupported};
use super::{Effect, EffectKind, Inputs, scalar};
use crate::{Block, Function, Lanes, Launch, Op, Scalar, Value};

type Result<T> = std::result::Result<T, StopCause>;

pub struct Thread<'a> {
    f: &'a Function,
    inputs: &'a Inputs,
    launch: Vec<((Launch, u8), u32)>,
    /// `None` for a value that we cannot hold, or that has not been computed.
    values: SecondaryMap<Value, Option<Lanes>>,
    stored: FxHashMap<u64, Option<u32>>,
    effects: Vec<Effect>,
}

fn from_words(scalars: &[Scalar], mut next: impl FnMut() -> Option<u32>) -> Lanes {
    let lane = |scalar: &Scalar| {
        let (low, high) = (next(), if scalar.words() == 2 { next() } else { Some(0) });
        Some(scalar.truncate(u64::from(high?) << 32 | u64::from(low?)))
    };
    scalars.iter().map(lane).collect()
}

impl<'a> Thread<'a> {
    pub fn new(f: &'a Function, inputs: &'a Inputs, thread: usize) -> Thread<'a> {
        let mut values = SecondaryMap::new();
        for value in f.values.keys().filter(|&value| f.op(value) == Op::Const) {
            values[value] = f.literal(value);
        }
        let mut words = inputs.words.iter().map(|word| word.value(thread));
        for &param in &f.header.params {
            values[param] = f.types.scalars(f.values[param].ty).map(|all| from_words(all, || words.next()));
        }
        let launch = f.launch_inputs().into_iter().zip(words).collect();
        Thread { f, inputs, launch, values, stored: FxHashMap::default(), effects: Vec::new() }
    }

    pub fn run(
        mut self,
        mut budget: usize,
        seen: &mut dyn FnMut(Value, Option<u64>),
    ) -> std::result::Result<Vec<Effect>, (StopCause, Value)> {
        let f = self.f;
        let mut next = Some(f.entry());
        while let Some(block) = next.take() {
            for &inst in &f.blocks[block].insts[f.phis(block).len()..] {
                budget = budget.checked_sub(1).ok_or((Budget, inst))?;
                if f.op(inst).is_terminator() {
                    next = self.leave(block, inst).map_err(|cause| (cause, inst))?;
                } else {
                    self.values[inst] = Some(self.execute(inst).map_err(|cause| (cause, inst))?);
                }
                seen(inst, self.defined(inst).ok());
            }
        }
        Ok(self.effects)
    }

    fn leave(&mut self, from: Block, last: Value) -> Result<Option<Block>> {
        let (f, operands) = (self.f, self.f.operands(last));
        let edge = match f.op(last) {
            Op::Br if operands.is_empty() => 0,
            Op::Br => usize::from(self.defined(operands[0])? == 0),
            Op::Switch => {
                let chosen = Some(self.defined(operands[0])?);
                (1..operands.len()).find(|&case| f.integer(operands[case]) == chosen).unwrap_or(0)
            }
            Op::Ret => return self.record(EffectKind::Return, operands).map(|_| None),
            Op::Unreachable => return Err(UndefinedBehaviour),
            _ => return Err(Unsupported),
        };
        let to = f.successors(from)[edge];
        // A block's PHIs all read before any of them writes.
        let arriving = f.phis(to).iter().map(|&phi| self.values[f.incoming_from(phi, from)?].clone());
        for (&phi, lanes) in f.phis(to).iter().zip(arriving.collect::<Vec<_>>()) {
            self.values[phi] = lanes;
        }
        Ok(Some(to))
    }

    fn execute(&mut self, inst: Value) -> Result<Lanes> {
        let (f, operands) = (self.f, self.f.operands(inst));
        let scalars = self.scalars(inst)?;
        let lanes = match f.op(inst) {
            Op::Debug | Op::EndCf | Op::OldEndCf => Lanes::new(),
            Op::Launch(what, dimension) => {
                let input = self.launch.iter().find(|input| input.0 == (what, dimension));
                smallvec![Some(input.map_or(0, |input| input.1.into()))]
            }
            // The mask holds the threads that wait.
            Op::If | Op::Else => {
                let enters = self.defined(operands[0])?;
                smallvec![Some(enters), Some(enters ^ 1)]
            }
            Op::BitCast => {
                let mut words = self.whole_words(operands[0])?.into_iter();
                from_words(self.in_memory(inst)?, || words.next().flatten())
            }
            Op::Gep(_) => smallvec![self.address(inst)?],
            Op::Load => self.load(inst)?,
            Op::Store => self.store(operands[0], operands[1])?,
            Op::Export => {
                self.record(EffectKind::Export(self.defined(operands[0])? as u32), &operands[2..6])?
            }
            Op::ExportVector => {
                self.record(EffectKind::Export(self.defined(operands[1])? as u32), &operands[..1])?
            }
            Op::Select | Op::ExtractElement | Op::InsertElement | Op::ShuffleVector => self.pick(inst)?,
            Op::ExtractValue(at) => {
                self.get(operands[0])?.iter().copied().skip(at.into()).take(scalars.len()).collect()
            }
            Op::InsertValue(at) => {
                let mut whole = self.get(operands[0])?.clone();
                whole
                    .iter_mut()
                    .skip(at.into())
                    .zip(self.get(operands[1])?)
                    .for_each(|(old, new)| *old = *new);
                whole
            }
            _ => (0..scalars.len()).map(|lane| self.elementwise(inst, lane)).collect::<Result<_>>()?,
        };
        let is_unknown = matches!(f.op(inst), Op::Call | Op::Other);
        if lanes.len() == scalars.len() && !is_unknown { Ok(lanes) } else { Err(Unsupported) }
    }

    fn elementwise(&self, inst: Value, lane: usize) -> Result<Option<u64>> {
        let (f, op, to) = (self.f, self.f.op(inst), self.scalars(inst)?[lane]);
        let source = *f.operands(inst).first().ok_or(Unsupported)?;
        let from = *self.scalars(source)?.get(lane).ok_or(Unsupported)?;
        let (mut bits, mut is_poison) = ([0; 3], false);
        for (slot, &operand) in bits.iter_mut().zip(f.operands(inst)) {
            let known = *self.get(operand)?.get(lane).ok_or(Unsupported)?;
            (*slot, is_poison) = (known.unwrap_or(0), is_poison || known.is_none());
        }
        let apply = |op, bits| scalar::apply(op, from, to, bits).ok_or(Unsupported);
        let result = if op == Op::FDiv && f.may_use_reciprocal(inst) {
            let reciprocal = apply(op, [1f32.to_bits().into(), bits[1], 0])?;
            apply(Op::FMul, [bits[0], reciprocal.unwrap_or(0), 0])?
        } else {
            apply(op, bits)?
        };
        // Frozen poison may be any value, so it stays unknown.
        Ok(result.filter(|_| !is_poison).map(|bits| to.truncate(bits)))
    }

    /// The instructions that only choose among their operands' elements.
    fn pick(&self, inst: Value) -> Result<Lanes> {
        let operands = self.f.operands(inst);
        let (a, b, last) =
            (self.get(operands[0])?, self.get(operands[1])?, self.get(operands[operands.len() - 1])?);
        let at = |lanes: &[Option<u64>], index: Option<u64>| *lanes.get(usize::try_from(index?).ok()?)?;
        let (index, both) = (at(last, Some(0)), [&a[..], &b[..]].concat());
        let lane = |lane: u64| match self.f.op(inst) {
            Op::Select => at(
                if at(a, Some(lane.min(a.len().saturating_sub(1) as u64)))? != 0 { b } else { last },
                Some(lane),
            ),
            Op::ExtractElement => at(a, index),
            Op::InsertElement if index? == lane => at(b, Some(0)),
            Op::InsertElement => at(a, index.filter(|&index| index < a.len() as u64).map(|_| lane)),
            _ => at(&both, at(last, Some(lane))),
        };
        Ok((0..self.scalars(inst)?.len() as u64).map(lane).collect())
    }

    fn address(&self, gep: Value) -> Result<Option<u64>> {
        let displacement = self.f.displacement(gep).ok_or(Unsupported)?;
        let mut sum =
            self.single(self.f.operands(gep)[0])?.map(|base| base.wrapping_add(displacement.offset));
        for (index, stride) in displacement.scaled {
            let (scalar, count) = (self.scalars(index)?[0], self.single(index)?);
            let bytes = count.map(|count| (scalar.signed(count) as u64).wrapping_mul(stride));
            sum = sum.zip(bytes).map(|(sum, bytes)| sum.wrapping_add(bytes));
        }
        let pointer = *self.scalars(gep)?.first().ok_or(Unsupported)?;
        Ok(sum.map(|sum| pointer.truncate(sum)))
    }

    fn load(&self, inst: Value) -> Result<Lanes> {
        let mut address = self.defined(self.f.operands(inst)[0])?;
        Ok(from_words(self.in_memory(inst)?, || {
            let word =
                self.stored.get(&address).copied().unwrap_or_else(|| Some(self.inputs.memory.read(address)));
            address = address.wrapping_add(4);
            word
        }))
    }

    fn store(&mut self, value: Value, pointer: Value) -> Result<Lanes> {
        let address = self.defined(pointer)?;
        for (index, word) in self.whole_words(value)?.into_iter().enumerate() {
            self.stored.insert(address.wrapping_add(4 * index as u64), word);
        }
        self.record(EffectKind::Store(address), &[value])
    }

    fn record(&mut self, kind: EffectKind, values: &[Value]) -> Result<Lanes> {
        let mut words = Vec::new();
        for &value in values {
            words.extend(self.words(value)?);
        }
        self.effects.push(Effect { kind, words });
        Ok(Lanes::new())
    }

    fn get(&self, value: Value) -> Result<&Lanes> {
        self.values[value].as_ref().ok_or(Unsupported)
    }

    fn single(&self, value: Value) -> Result<Option<u64>> {
        if let [lane] = self.get(value)?[..] { Ok(lane) } else { Err(Unsupported) }
    }

    fn defined(&self, value: Value) -> Result<u64> {
        self.single(value)?.ok_or(UndefinedBehaviour)
    }

    fn scalars(&self, value: Value) -> Result<&'a [Scalar]> {
        self.f.types.scalars(self.f.values[value].ty).ok_or(Unsupported)
    }

    /// Memory holds whole words, so narrower types cannot be stored or reinterpreted.
    fn in_memory(&self, value: Value) -> Result<&'a [Scalar]> {
        let scalars = self.scalars(value)?;
        if scalars.iter().all(|scalar| scalar.bits() % 32 == 0) { Ok(scalars) } else { Err(Unsupported) }
    }

    fn whole_words(&self, value: Value) -> Result<Vec<Option<u32>>> {
        self.in_memory(value).and_then(|_| self.words(value))
    }

    fn words(&self, value: Value) -> Result<Vec<Option<u32>>> {
        let lanes = self.scalars(value)?.iter().zip(self.get(value)?);
        let halves = |(scalar, lane): (&Scalar, &'_ Option<u64>)| {
            let lane = *lane;
            (0..scalar.words()).map(move |half| lane.map(|bits| (bits >> (32 * half)) as u32))
        };
        Ok(lanes.flat_map(halves).collect())
    }
}

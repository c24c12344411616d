//! Follows an instruction, and then those that a step puts in its place.

use super::Watch;
use crate::mir::Inst;
use crate::pass::{CodeRef, Pass, Summary};
use crate::timeline::names;

pub struct Watched {
    insts: Vec<(Inst, Standing)>,
    /// How many machine instructions had been made before the step.
    count: usize,
}

/// Where an instruction is and how it reads; `None` before it is made and once it is erased.
type Standing = Option<[String; 2]>;

fn standing(code: CodeRef<'_>, inst: Inst) -> Standing {
    let block = match code {
        CodeRef::Machine(function) => function.insts.get(inst)?.block(),
        CodeRef::Ir(function) => function.values.get(inst)?.block,
    };
    Some([names::block(code, block?)?, names::inst(code, inst)?])
}

fn count(pass: &dyn Pass) -> usize {
    pass.code().machine().map_or(0, |function| function.insts.len())
}

impl Watched {
    pub fn new(inst: Inst) -> Watched {
        Watched { insts: vec![(inst, None)], count: 0 }
    }
}

impl Watch for Watched {
    fn start(&mut self, pass: &dyn Pass) {
        self.insts.iter_mut().for_each(|(inst, old)| *old = standing(pass.code(), *inst));
        self.count = count(pass);
    }

    fn is_touched(&mut self, step: &Summary, pass: &dyn Pass) -> bool {
        let (mut is_touched, mut is_replaced) = (false, false);
        for (inst, old) in &mut self.insts {
            let (new, is_subject) = (standing(pass.code(), *inst), step.inst == Some(*inst));
            is_touched |= is_subject || new != *old;
            is_replaced |= is_subject && old.is_some() && new.is_none();
            *old = new;
        }
        let made = std::mem::replace(&mut self.count, count(pass))..self.count;
        if is_replaced {
            let made = made.map(|id| Inst::from_u32(id as u32));
            self.insts.extend(made.map(|inst| (inst, standing(pass.code(), inst))));
        }
        is_touched
    }
}

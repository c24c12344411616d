//! The registers that a function may not allocate.
//!
//! The tables hold what LLVM reserves with no frame pointer, with one, and with a base pointer too.
//! What the function's header, features or flags add is kept as units, which reserves every tuple over them.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::frame::Frame;
use super::{Family, Target, amdgcn, options};
use crate::mir::{Function, Reading};
use crate::tables::format::Bits;
use crate::tables::{PhysReg, RegClass, UnitSet};

/// So many different sets are remembered. The functions of a file share a few.
const REMEMBERED: usize = 32;

#[derive(Clone)]
pub struct ReservedRegs(Arc<Set>);

pub(super) type Remembered = Mutex<Vec<ReservedRegs>>;

/// All that a function contributes to its set.
#[derive(PartialEq, Eq)]
struct Needs {
    pointers: usize,
    named: Vec<PhysReg>,
    /// On AMDGPU.
    budgets: Option<[usize; 3]>,
}

struct Set {
    needs: Needs,
    probed: Bits<'static>,
    added: UnitSet,
    /// For each class, once asked for.
    left: Vec<(OnceLock<usize>, OnceLock<Vec<PhysReg>>)>,
}

impl ReservedRegs {
    fn new(target: &Target, needs: Needs) -> ReservedRegs {
        let probed = Bits(target.tables.processors.profile_sets.get(target.profile.reserved[needs.pointers]));
        let mut added = UnitSet::new(target.tables);
        let by_feature = target.features.enabled().filter_map(|name| name.strip_prefix("reserve-"));
        added.extend(
            by_feature.filter_map(|name| target.tables.find_reg(name)).chain(needs.named.iter().copied()),
        );
        if let Some(budgets) = needs.budgets {
            amdgcn::reserve_beyond(budgets, target.tables, &mut added);
        }
        let left = vec![Default::default(); target.tables.class_count()];
        ReservedRegs(Arc::new(Set { needs, probed, added, left }))
    }

    #[inline]
    pub fn contains(&self, reg: PhysReg) -> bool {
        self.0.probed.has(reg.index()) || self.0.added.overlaps(reg)
    }

    /// How many members of `class` are not reserved.
    pub fn count_left(&self, target: &Target, class: RegClass) -> usize {
        let count = || target.tables.class_members(class).filter(|&reg| !self.contains(reg)).count();
        *self.0.left[class.index()].0.get_or_init(count)
    }

    /// `Target::allocation_order` without the reserved registers.
    pub fn order_left(&self, target: &Target, class: RegClass) -> &[PhysReg] {
        self.0.left[class.index()].1.get_or_init(|| {
            let mut order = target.allocation_order(class);
            order.retain(|&reg| !self.contains(reg));
            order
        })
    }
}

#[doc(alias = "getReservedRegs")]
pub fn reserved_regs(function: &Function) -> ReservedRegs {
    let (target, frame) = (&function.target, Frame(function));
    let keeps_frame_register = matches!(target.family, Family::AArch64 | Family::Arm | Family::X86)
        && matches!(frame.frame_pointer_policy(), Some("reserved" | "non-leaf"));
    let pointers =
        if frame.has_base_pointer() { 2 } else { (keeps_frame_register || frame.has_frame_pointer()).into() };
    let relocation = target.spec.option(&options::RELOCATION_MODEL).unwrap_or_default();
    let also: &[&str] =
        match target.family {
            Family::AArch64 if function.header.attribute("speculative_load_hardening").is_some() => &["x16"],
            Family::Arm if relocation.ends_with("rwpi") => &["r9"],
            Family::PowerPc
                if target.spec.triple.split('-').next().is_some_and(|name| name.contains("64")) =>
            {
                if uses_toc(function) { &["r2"] } else { &[] }
            }
            // The address of the global offset table takes `$r30`, and pushes the base pointer down.
            Family::PowerPc if relocation == "pic" && !target.spec.triple.contains("aix") => {
                if frame.has_base_pointer() { &["r29", "r30"] } else { &["r30"] }
            }
            Family::Hexagon => {
                let base = function.header.get("machineFunctionInfo.stackAlignBaseReg");
                &[base.unwrap_or_default().trim_start_matches('$')]
            }
            _ => &[],
        };
    let mut named: Vec<PhysReg> = also.iter().filter_map(|name| target.tables.find_reg(name)).collect();
    let budgets = (target.family == Family::Amdgcn).then(|| {
        named.extend(amdgcn::set_aside(frame));
        amdgcn::budgets(function)
    });
    let needs = Needs { pointers, named, budgets };
    let mut known = target.reserved_sets.lock().unwrap_or_else(PoisonError::into_inner);
    known.iter().find(|set| set.0.needs == needs).cloned().unwrap_or_else(|| {
        let set = ReservedRegs::new(target, needs);
        known.truncate(REMEMBERED - 1);
        known.insert(0, set.clone());
        set
    })
}

/// A compile knows whether it used the table of contents. MIR does not say, so `llc` takes it that only
/// inline assembly may; but all other uses name `$x2`.
fn uses_toc(function: &Function) -> bool {
    let toc = function.tables().find_reg("x2").filter(|_| function.reading == Reading::Compile);
    function.all_insts().any(|inst| {
        function.insts[inst].is_inline_asm()
            || toc.is_some_and(|toc| function.reg_operands(inst).any(|operand| operand.reg == toc.into()))
    })
}

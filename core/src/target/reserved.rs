//! The registers that a function may not allocate.
//!
//! The tables hold what LLVM reserves with no frame pointer, with one, and with a base pointer too.
//! What the function's header or the triple adds is kept as units, which reserves every tuple over them.

use super::frame::Frame;
use super::{Family, amdgcn};
use crate::mir::Function;
use crate::tables::format::Bits;
use crate::tables::{PhysReg, UnitSet};

/// Systems that keep `$x18` for themselves.
const X18_SYSTEMS: [&str; 10] =
    ["apple", "darwin", "macos", "ios", "tvos", "windows", "win32", "android", "fuchsia", "ohos"];

#[derive(Clone)]
pub struct ReservedRegs {
    probed: Bits<'static>,
    added: UnitSet,
}

impl ReservedRegs {
    #[inline]
    pub fn contains(&self, reg: PhysReg) -> bool {
        self.probed.has(reg.index()) || self.added.overlaps(reg)
    }
}

pub fn reserved_regs(function: &Function) -> ReservedRegs {
    let (target, frame) = (&function.target, Frame(function));
    let keeps_frame_register = match target.family {
        Family::AArch64 if target.is_darwin() || target.spec.triple.contains("windows") => true,
        Family::AArch64 | Family::X86 => {
            matches!(function.header.attribute("frame-pointer"), Some("reserved" | "non-leaf"))
        }
        _ => false,
    };
    let pointers =
        if frame.has_base_pointer() { 2 } else { (keeps_frame_register || frame.has_frame_pointer()).into() };
    let probed = Bits(target.tables.processors.profile_sets.get(target.profile.reserved[pointers]));

    let mut added = UnitSet::new(target.tables);
    let by_feature = target.features.enabled().filter_map(|name| name.strip_prefix("reserve-"));
    added.extend(by_feature.filter_map(|name| target.tables.find_reg(name)));
    match target.family {
        Family::Amdgcn => amdgcn::reserve(frame, &mut added),
        Family::AArch64 => {
            if X18_SYSTEMS.iter().any(|system| target.spec.triple.contains(system)) {
                added.extend(target.tables.find_reg("x18"));
            }
            if function.header.attribute("speculative_load_hardening").is_some() {
                added.extend(target.tables.find_reg("x16"));
            }
        }
        _ => {}
    }
    ReservedRegs { probed, added }
}

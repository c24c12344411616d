//! The flags that shorten branches, so that a small function needs relaxing.

use std::collections::BTreeMap;

use crate::mir::Function;
use crate::target::{Branch, BranchBits, terminators};
use crate::{Failure, PassOption, Settings};

pub const OPTIONS: &[PassOption] = &[
    PassOption {
        name: "amdgpu-s-branch-bits",
        default: "16",
        help: "Bits in the displacement of an AMDGPU branch",
    },
    PassOption {
        name: "aarch64-tbz-offset-bits",
        default: "14",
        help: "Bits in the displacement of TBZ and TBNZ",
    },
    PassOption {
        name: "aarch64-cbz-offset-bits",
        default: "19",
        help: "Bits in the displacement of CBZ and CBNZ",
    },
    PassOption { name: "aarch64-bcc-offset-bits", default: "19", help: "Bits in the displacement of Bcc" },
    PassOption { name: "aarch64-cb-offset-bits", default: "9", help: "Bits in the displacement of CB" },
    PassOption { name: "aarch64-b-offset-bits", default: "26", help: "Bits in the displacement of B" },
];

/// From `Settings::options`.
pub fn branch_bits(options: &BTreeMap<String, String>) -> Result<BranchBits, Failure> {
    let settings = Settings { options: options.clone(), ..Settings::default() };
    let bits = |index: usize| match settings.number(&OPTIONS[index])? {
        bits @ 1..=48 => Ok(bits),
        bits => Err(Failure::new(format!("-{} takes 1 to 48 bits, not {bits}", OPTIONS[index].name))),
    };
    Ok(BranchBits {
        amdgpu: bits(0)?,
        aarch64_tbz: bits(1)?,
        aarch64_cbz: bits(2)?,
        aarch64_bcc: bits(3)?,
        aarch64_cb: bits(4)?,
        aarch64_b: bits(5)?,
    })
}

/// The options that set the range of some branch in `function`.
pub fn options_for(function: &Function) -> impl Iterator<Item = &'static PassOption> {
    let ends = function.layout.iter().flat_map(|&block| terminators(function, block));
    let branches: Vec<Branch> = ends.filter_map(|inst| Branch::of(function, inst)).collect();
    OPTIONS.iter().filter(move |option| {
        let reaches = |bits: &str| {
            let bits = branch_bits(&BTreeMap::from([(option.name.to_owned(), bits.to_owned())])).ok()?;
            Some(branches.iter().map(|branch| branch.reach(function, &bits)).collect::<Vec<_>>())
        };
        reaches("1") != reaches(option.default)
    })
}

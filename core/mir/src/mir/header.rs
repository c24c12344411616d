//! What a function's YAML says, apart from its body and registers.

use std::collections::BTreeMap;
use std::sync::Arc;

use cranelift_entity::EntityRef;

use super::embedded::words;
use super::{EmbeddedIr, Inst, VReg, Yaml, scalars};
use crate::tables::PhysReg;

#[derive(Clone, Debug, Default)]
pub struct Header {
    pub name: String,
    pub tracks_liveness: bool,
    /// The text leaves out some of the code.
    pub has_gaps: bool,
    /// The registers that are live on entry, each with the virtual register that receives it.
    pub live_ins: Vec<(PhysReg, Option<VReg>)>,
    /// The IR of the whole file.
    pub ir: Arc<EmbeddedIr>,
    /// Every other field, and the `liveins` rows whose register the tables do not have.
    pub fields: Yaml,
    /// `preferred-register` and `flags`, for the few rows of `registers:` that have them.
    pub register_fields: BTreeMap<VReg, Yaml>,
    /// Set if a compiler printed the function as it ran. A dump says far less than a header does.
    pub dump: Option<DumpExtent>,
    /// If a dump shows slot indexes: for each block and instruction, how many erased instructions came just before.
    /// They still count in the length of a live range.
    pub erased_before: Vec<u32>,
    /// By `Inst`, the comment in which a dump gives its source location.
    pub dumped_locations: Vec<Option<Arc<str>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DumpExtent {
    /// Only part of the function is shown, so a register may be defined out of sight.
    pub is_cut: bool,
    /// LLVM had live intervals, to which its verifier also holds the `dead` flags.
    pub had_intervals: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StackObject {
    /// The number in `%stack.N` or `%fixed-stack.N`.
    pub id: u32,
    pub offset: i64,
    pub size: u64,
    pub alignment: u64,
    pub is_spill_slot: bool,
}

impl Header {
    pub fn new(name: impl Into<String>, ir: Arc<EmbeddedIr>) -> Header {
        Header { name: name.into(), ir, ..Header::default() }
    }

    /// Whether the text leaves out some of the function's code.
    pub fn is_cut(&self) -> bool {
        self.has_gaps || self.dump.is_some_and(|dump| dump.is_cut)
    }

    /// Such as `a.h:3:7 @[ b.c:9:1 ]`.
    pub fn dumped_location(&self, inst: Inst) -> Option<&str> {
        self.dumped_locations.get(inst.index())?.as_deref()
    }

    /// A field by its path, such as `frameInfo.stackSize`.
    pub fn node(&self, path: &str) -> Option<&Yaml> {
        self.fields.node(path)
    }

    /// `None` also for `''`, which is how `llc` prints a field that is not set.
    pub fn get(&self, path: &str) -> Option<&str> {
        self.fields.get(path).filter(|value| !value.is_empty())
    }

    pub fn flag(&self, path: &str) -> Option<bool> {
        scalars::boolean(self.get(path)?)
    }

    pub fn number(&self, path: &str) -> Option<i64> {
        self.fields.number(path)
    }

    pub fn set(&mut self, path: &str, value: &str) {
        self.fields.set(path, value.into());
    }

    pub fn stack_objects(&self) -> impl Iterator<Item = StackObject> {
        self.objects("stack")
    }

    pub fn fixed_stack_objects(&self) -> impl Iterator<Item = StackObject> {
        self.objects("fixedStack")
    }

    fn objects(&self, list: &str) -> impl Iterator<Item = StackObject> + use<'_> {
        self.node(list).map_or(&[][..], Yaml::items).iter().filter_map(|row| {
            Some(StackObject {
                id: row.get("id")?.parse().ok()?,
                offset: row.number("offset").unwrap_or(0),
                size: row.number("size").unwrap_or(0) as u64,
                alignment: row.number("alignment").unwrap_or(1).max(1) as u64,
                is_spill_slot: row.get("type") == Some("spill-slot"),
            })
        })
    }

    /// Returns the first new object's id; the others follow it.
    pub fn add_spill_slots(&mut self, count: u32, size: u64, alignment: u64) -> u32 {
        let first = self.stack_objects().map(|object| object.id.saturating_add(1)).max().unwrap_or(0);
        for id in (0..count).map(|later| first.saturating_add(later)) {
            self.add_spill_slot(id, size, alignment, "default");
        }
        first
    }

    /// `stack` is the `stack-id`.
    pub fn add_spill_slot(&mut self, id: u32, size: u64, alignment: u64, stack: &str) {
        let mut row = Yaml::default();
        row.set("id", Yaml::Scalar(id.to_string()));
        row.set("type", "spill-slot".into());
        row.set("size", Yaml::Scalar(size.to_string()));
        row.set("alignment", Yaml::Scalar(alignment.to_string()));
        if stack != "default" {
            row.set("stack-id", stack.into());
        }
        self.add_row("stack", row);
    }

    pub fn add_row(&mut self, list: &str, row: Yaml) {
        match self.fields.node_mut(list) {
            Some(Yaml::List(rows)) => rows.push(row),
            _ => self.fields.set(list, Yaml::List(vec![row])),
        }
    }

    /// Whether the IR function's first line has this word, such as an attribute of a parameter.
    pub fn has_in_signature(&self, word: &str) -> bool {
        self.ir.signature(&self.name).is_some_and(|signature| words(signature).any(|own| own == word))
    }

    /// An attribute of the IR function, such as `target-cpu` or `nounwind`; empty if it has no value.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.ir.attribute(&self.name, name)
    }

    pub fn optimises_for_size(&self) -> bool {
        self.attribute("optsize").or(self.attribute("minsize")).is_some()
    }

    /// Such as `amdgpu_kernel`; empty for the default.
    pub fn calling_convention(&self) -> &str {
        self.ir.calling_convention(&self.name)
    }
}

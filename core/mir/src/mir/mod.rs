//! Machine IR: data, parser and printer.

pub mod asm_flags;
mod build;
mod edges;
pub mod effects;
mod embedded;
mod function;
mod gap;
mod header;
mod ids;
mod inst;
mod instr_ref;
pub mod lines;
mod notes;
mod operand;
pub mod parse;
mod port;
pub mod print;
mod properties;
mod reading;
mod reindex;
mod scalars;
mod spelling;
mod suffix;
mod text;
mod yaml;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use build::{Place, implicit};
pub use embedded::EmbeddedIr;
pub(crate) use embedded::unescape;
pub use function::{BlockData, Function, LiveIn, Successor, VRegData};
pub use header::{DumpExtent, Header, StackObject};
pub use ids::{Block, Inst, OperandId, Reg, VReg};
pub use inst::InstData;
pub use notes::{Diagnostic, Notes, Repair, Severity, Unlisted};
pub use operand::{Operand, OtherKind, RegFlags, RegOperand};
pub use properties::Property;
pub use reading::Reading;
pub use suffix::Suffix;
pub use text::{Text, Texts};
pub use yaml::Yaml;

/// The contents of one `.mir` file.
#[derive(Clone, Default)]
pub struct Module {
    pub ir: Arc<EmbeddedIr>,
    pub functions: Vec<Function>,
}

impl Module {
    /// The functions that only the IR defines. `llc` takes each for a machine function with no blocks.
    pub fn bodiless(&self) -> Vec<&str> {
        let with_code: BTreeSet<&str> =
            self.functions.iter().map(|function| &*function.header.name).collect();
        let is_compiled =
            |name: &str| !self.ir.signature(name).unwrap_or("").contains(" available_externally ");
        let mut names = self.ir.defined_names();
        names.retain(|name| !with_code.is_empty() && !with_code.contains(name) && is_compiled(name));
        names
    }
}

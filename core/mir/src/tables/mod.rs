//! Registers, classes and opcodes of each target, as data generated from LLVM 22.
//!
//! `Tables` is a view of one unpacked file of `static/tables`: opening it finds where each array starts, and
//! copies nothing. Names are spelled as in MIR, without `$`. What depends on the processor is
//! reached through `target::Target`.

mod behaviour;
mod classes;
mod embedded;
pub(crate) mod format;
mod ids;
mod lane_mask;
mod names;
mod opcode;
pub mod plain;
pub(crate) mod processors;
mod registers;
mod subregs;
mod unit_set;
pub mod unpack;

pub use behaviour::{Commute, Fold, FoldFlags, ImmediateMap, OpcodeTraits};
pub use classes::Pressure;
pub use format::TablesError;
pub use format::{Bits, set_bits};
pub use ids::{Opcode, PhysReg, RegClass, RegUnit, SubReg};
pub use lane_mask::LaneMask;
pub use opcode::{OpcodeDesc, OpcodeFlags, OperandDesc};
pub use unit_set::UnitSet;

#[doc(alias("TargetRegisterInfo", "MCInstrInfo"))]
pub struct Tables {
    /// The file's name, without `.bin`.
    pub name: &'static str,
    opcodes: opcode::Opcodes,
    registers: registers::Registers,
    subregs: subregs::SubRegs,
    classes: classes::Classes,
    pub(crate) processors: processors::Processors,
    pub(crate) behaviours: behaviour::Behaviours,
}

impl Tables {
    /// Checks and unpacks a fetched file, and keeps it for the rest of the program.
    pub fn from_bytes(file: &[u8]) -> Result<&'static Tables, TablesError> {
        let error =
            if file.starts_with(unpack::MAGIC) { TablesError::Damaged } else { TablesError::WrongFormat };
        let aligned: Vec<u64> = bytemuck::pod_collect_to_vec(&unpack::unpack(file).ok_or(error)?);
        let aligned = bytemuck::cast_slice(aligned.leak());
        Ok(Box::leak(Box::new(Tables::view(aligned)?)))
    }

    fn view(file: &'static [u8]) -> Result<Tables, TablesError> {
        let file = &mut format::Cursor(file);
        Ok(Tables {
            name: Some(file.text()?).filter(|name| !name.is_empty()).ok_or(TablesError::WrongFormat)?,
            opcodes: opcode::Opcodes::read(file)?,
            registers: registers::Registers::read(file)?,
            subregs: subregs::SubRegs::read(file)?,
            classes: classes::Classes::read(file)?,
            processors: processors::Processors::read(file)?,
            behaviours: behaviour::Behaviours::read(file)?,
        })
    }
}

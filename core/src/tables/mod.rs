//! Registers, classes and opcodes of each target, as data generated from LLVM 22.
//!
//! `Tables` is a view of one file in `static/tables`: opening it finds where each array starts, and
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
pub(crate) mod processors;
mod registers;
mod subregs;
mod unit_set;

pub use behaviour::{Commute, ImmediateChange, OpcodeTraits};
pub use classes::Pressure;
pub use format::TablesError;
pub use ids::{Opcode, PhysReg, RegClass, RegUnit, SubReg};
pub use lane_mask::LaneMask;
pub use opcode::{OpcodeDesc, OpcodeFlags, OperandDesc};
pub use unit_set::UnitSet;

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
    /// Checks a fetched file, and keeps a copy of it for the rest of the program.
    pub fn from_bytes(file: &[u8]) -> Result<&'static Tables, TablesError> {
        format::verify(file)?;
        let aligned: &'static mut [u8] = bytemuck::cast_slice_mut(vec![0u64; file.len().div_ceil(8)].leak());
        aligned[..file.len()].copy_from_slice(file);
        Ok(Box::leak(Box::new(Tables::view(aligned)?)))
    }

    fn view(file: &'static [u8]) -> Result<Tables, TablesError> {
        let file = &mut format::Cursor::new(file)?;
        Ok(Tables {
            name: file.text()?,
            opcodes: opcode::Opcodes::read(file)?,
            registers: registers::Registers::read(file)?,
            subregs: subregs::SubRegs::read(file)?,
            classes: classes::Classes::read(file)?,
            processors: processors::Processors::read(file)?,
            behaviours: behaviour::Behaviours::read(file)?,
        })
    }
}

//! Machine IR: data, parser and printer.

mod function;
mod header;
mod ids;
mod inst;
mod operand;
mod text;

pub use function::{BlockData, Function, LiveIn, Successor, VRegData};
pub use header::Header;
pub use ids::{Block, Inst, OperandId, Reg, VReg};
pub use inst::InstData;
pub use operand::{Operand, OtherKind, RegFlags, RegOperand};
pub use text::{Text, Texts};

//! LLVM IR: data, parser and printer.

#[derive(Clone, Debug)]
pub struct Function {}

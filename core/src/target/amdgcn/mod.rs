//! AMDGPU's hooks.

mod registers;

pub(super) use registers::{reserve, starts_the_stack};

//! What a thread may ask about its place in a kernel's launch.

use super::{Function, Op};

/// Each is an input of the function, in each of three dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Launch {
    ThreadId,
    GlobalId,
    GroupId,
    GroupSize,
    GlobalSize,
    GroupCount,
}

impl Launch {
    pub fn is_uniform(self) -> bool {
        !matches!(self, Launch::ThreadId | Launch::GlobalId)
    }
}

impl Function {
    /// What the function asks, with the dimension: once each, in the order of the inputs.
    pub fn launch_inputs(&self) -> Vec<(Launch, u8)> {
        let mut asked = [[None; 3]; 6];
        // Erased calls count too, so that no pass moves an input.
        for value in self.values.values() {
            if let Op::Launch(what, dimension) = value.op {
                asked[what as usize][usize::from(dimension)] = Some((what, dimension));
            }
        }
        asked.as_flattened().iter().flatten().copied().collect()
    }
}

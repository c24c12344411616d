//! Whether another version of LLVM wrote a text that needed no porting.

use crate::Snapshot;
use crate::mir::Module;

/// What `llc` prints in every full header, and the newest field that LLVM 22 prints there.
const OLD_FIELDS: [&str; 3] = ["exposesReturnsTwice", "legalized", "regBankSelected"];
const NEWEST_FIELD: &str = "hasEHContTarget";

/// A full header was written by the `llc` that counts. Without one, the front end's version stands for it.
pub fn is_other(module: &Module) -> bool {
    let mut headers = module.functions.iter().map(|function| &function.header);
    match headers.find(|header| OLD_FIELDS.iter().all(|field| header.get(field).is_some())) {
        Some(header) => header.get(NEWEST_FIELD).is_none(),
        None => {
            module.ir.text().rsplit_once("clang version ").is_some_and(|(_, rest)| !rest.starts_with("22."))
        }
    }
}

/// Whether a log has a pass that every pipeline of some older release had, and that LLVM 22 lacks.
pub fn has_old_pass(dumps: &[Snapshot]) -> bool {
    const OLD_PASSES: [&str; 4] =
        ["expand-large-div-rem", "expandvp", "simple-register-coalescing", "Simple Register Coalescing"];
    let first_function = dumps.iter().take_while(|dump| dump.function == dumps[0].function);
    first_function.map(Snapshot::pass).any(|pass| OLD_PASSES.contains(&pass))
}

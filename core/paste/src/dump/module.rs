//! What the IR at the top of a log says about each function's processor and features.

use crate::mir::EmbeddedIr;
use crate::shapes;

/// The signatures and attributes of the first whole module. Later dumps may number attributes otherwise.
pub fn outline<'a>(lines: impl Iterator<Item = &'a str>) -> EmbeddedIr {
    let module = lines.skip_while(|code| !code.starts_with("target triple"));
    let lines =
        module.take_while(|code| !code.contains("*** IR Dump ") && shapes::function_banner(code).is_none());
    let wanted = lines.filter(|code| {
        shapes::is_definition(code) || code.starts_with("attributes #") || code.starts_with("target triple")
    });
    EmbeddedIr::outline(wanted.flat_map(|code| [code, "\n"]).collect())
}

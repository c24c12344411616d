//! The source line of an instruction, from a MIR file's metadata or from the comments of a dump.

use std::fmt;
use std::iter::successors;

use serde::{Deserialize, Serialize};

use crate::mir::{EmbeddedIr, Function, Inst, Suffix};

/// Metadata that someone edited can form a cycle.
const MAX_INLINING_DEPTH: usize = 200;

#[doc(alias("DebugLoc", "DILocation"))]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    pub file: String,
    pub line: u32,
    /// 0 if it is not known.
    pub column: u32,
    /// The call that this code was inlined into.
    pub inlined_at: Option<Box<Location>>,
}

impl Location {
    /// This location, then each call that it was inlined into.
    pub fn frames(&self) -> impl Iterator<Item = &Location> {
        successors(Some(self), |frame| frame.inlined_at.as_deref())
    }

    /// `gcd.c:3`, with no folder, column or inlining.
    pub fn short(&self) -> String {
        format!("{}:{}", file_name(&self.file), self.line)
    }

    /// From a line of a dump that has not been read.
    pub(crate) fn on_line(line: &str) -> Option<Location> {
        let (code, rest) = line.split_once("debug-location ")?;
        let comment = rest.rsplit_once("; ").filter(|_| !code.contains("DBG_"))?.1;
        Location::chain(dumped_frames(comment.trim_end_matches('{')))
    }

    /// `frames` start with the innermost. LLVM gives line 0 to code that belongs to no one line; such a
    /// frame is left out, so that inlined code still has its call.
    fn chain(frames: Vec<Location>) -> Option<Location> {
        let frames = frames.into_iter().filter(|frame| frame.line != 0);
        frames.rev().fold(None, |caller, frame| Some(Location { inlined_at: caller.map(Box::new), ..frame }))
    }
}

/// A path without its folders.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// `a.h:3:7, inlined at b.c:9:1`.
impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.file, self.line)?;
        if self.column != 0 {
            write!(out, ":{}", self.column)?;
        }
        self.inlined_at.as_ref().map_or(Ok(()), |caller| write!(out, ", inlined at {caller}"))
    }
}

/// Costs nothing to make: each location is resolved when it is asked for.
#[derive(Clone, Copy)]
pub struct Locations<'a>(&'a Function);

impl<'a> Locations<'a> {
    pub fn of(function: &'a Function) -> Locations<'a> {
        Locations(function)
    }

    /// `None` for a debug instruction, whose location only names a scope.
    pub fn get(&self, inst: Inst) -> Option<Location> {
        let Locations(function) = *self;
        if function.insts[inst].is_debug() {
            return None;
        }
        Location::chain(match function.header.dumped_location(inst) {
            Some(comment) => dumped_frames(comment),
            None => {
                let node = Suffix::of(function, inst).location.strip_prefix("debug-location ")?;
                metadata_frames(&function.header.ir, node)
            }
        })
    }
}

fn dumped_frames(comment: &str) -> Vec<Location> {
    comment.split("@[").take(MAX_INLINING_DEPTH).map_while(dumped_frame).collect()
}

/// `a.c:3:7` or `a.c:3`, perhaps with the brackets that close the chain.
fn dumped_frame(text: &str) -> Option<Location> {
    fn split_number(text: &str) -> Option<(&str, u32)> {
        let (rest, number) = text.rsplit_once(':')?;
        Some((rest, number.parse().ok()?))
    }
    let (rest, last) = split_number(text.trim_start().trim_end_matches([' ', ']']))?;
    let (file, line, column) = split_number(rest).map_or((rest, last, 0), |(file, line)| (file, line, last));
    Some(Location { file: file.to_owned(), line, column, inlined_at: None })
}

fn metadata_frames(ir: &EmbeddedIr, node: &str) -> Vec<Location> {
    let nodes = successors(ir.metadata(node), |node| ir.metadata(node.field("inlinedAt")?));
    let frames = nodes.take(MAX_INLINING_DEPTH).map_while(|node| {
        let scope = ir.metadata(node.field("scope")?)?;
        let file = ir.metadata(scope.field("file")?)?.string("filename")?;
        let [line, column] = ["line", "column"].map(|name| node.number(name).unwrap_or(0));
        Some(Location { file, line, column, inlined_at: None })
    });
    frames.collect()
}

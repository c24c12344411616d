//! Checks that share no logic with the passes they judge, and never see bug switches.
//!
//! Each returns its findings with errors first. No finding means that the check passed.

mod dataflow;
mod finding;
mod listed;
mod liveness;
mod passages;
mod physical;
pub mod reads;
mod relax;
mod values;
mod verifier;
pub mod wavefront;

use lanescope_analysis::{self as analysis, bug};
use lanescope_ir as ir;
use lanescope_mir::{mir, paged, sorting, tables, target};

use cranelift_entity::SecondaryMap;
pub use finding::{Finding, Severity};
pub use listed::Listed;
pub use values::registers::{Freedom, Pairing, check as registers};
pub use values::{CHECK as VALUES, Dumped, check_dumps as coalesced_dumps};

use self::liveness::Age;
use self::verifier::Intervals;
use crate::analysis::code::{CodeRef, Proof};
use crate::analysis::live::LiveIntervals;
use crate::bug::Bugs;
use crate::mir::{Block, Function};
use crate::target::BranchBits;
use sorting::Sorting;

/// Its result is compared with the input of the allocator before it.
pub const REWRITER: &str = "virtregrewriter";

/// Code, with the analyses that are kept beside it.
#[derive(Clone, Copy)]
pub struct State<'a> {
    pub code: CodeRef<'a>,
    pub intervals: Option<&'a LiveIntervals>,
    pub offsets: Option<Offsets<'a>>,
}

/// Where a pass believes that each block starts, and how long it is.
#[derive(Clone, Copy)]
pub struct Offsets<'a> {
    pub starts: &'a SecondaryMap<Block, u64>,
    pub sizes: &'a SecondaryMap<Block, u64>,
    /// False while a block has grown and those after it have not moved.
    pub starts_are_exact: bool,
}

impl<'a> State<'a> {
    pub fn bare(code: CodeRef<'a>) -> State<'a> {
        State { code, intervals: None, offsets: None }
    }
}

/// What a pass has done so far.
#[derive(Clone, Copy)]
pub struct Change<'a> {
    /// The pass's name.
    pub pass: &'a str,
    pub proof: Proof,
    /// How far branches reach; `None` if the flags that say so are wrong.
    pub branch_bits: Option<BranchBits>,
    /// The input of the whole pipeline.
    pub original: CodeRef<'a>,
    /// The input of this pass.
    pub before: CodeRef<'a>,
    pub after: State<'a>,
    /// False between steps, where what only the finished pass promises is not checked.
    pub finished: bool,
}

/// The machine verifier alone: `-verify-machineinstrs`.
#[doc(alias = "MachineVerifier")]
pub fn verify(state: State<'_>) -> Vec<Finding> {
    match state.code {
        CodeRef::Machine(function) => {
            verifier::verify(function, state.intervals.map_or(Intervals::None, Intervals::Kept))
        }
        CodeRef::Ir(_) => Vec::new(),
    }
}

/// The verifier, on a whole dump and the intervals that it lists.
pub fn verify_listed(function: &Function, intervals: &LiveIntervals) -> Vec<Finding> {
    verifier::verify(function, Intervals::Listed(intervals))
}

/// Checks a state that no step has touched. Its intervals are freshly computed, so they must be exact.
pub fn state(state: State<'_>) -> Vec<Finding> {
    let mut findings = verify_with_liveness(state, Age::Fresh);
    if let CodeRef::Machine(function) = state.code
        && state.intervals.is_some()
        && findings.iter().any(|found| found.is_error() && found.check == liveness::CHECK)
    {
        attribute_to_llvm(function, &mut findings);
    }
    findings
}

/// LLVM 22 computes some subranges too short, and so does the engine unless it is asked to be sound.
/// What the verifier rejects stays an error, since `llc` fails on it too.
fn attribute_to_llvm(function: &Function, findings: &mut [Finding]) {
    let [llvm, sound] = [LiveIntervals::compute, LiveIntervals::compute_sound].map(|compute| {
        Some(liveness::check(function, &compute(function, Bugs::default()).ok()?, Age::Fresh))
    });
    let Some((llvm, sound)) = llvm.zip(sound) else { return };
    for finding in
        findings.iter_mut().filter(|found| found.is_error() && llvm.contains(found) && !sound.contains(found))
    {
        finding.severity = Severity::Llvm;
    }
    findings.order_by_key(|finding| finding.severity);
}

fn verify_with_liveness(state: State<'_>, age: Age) -> Vec<Finding> {
    let mut findings = verify(state);
    if let (CodeRef::Machine(function), Some(intervals)) = (state.code, state.intervals) {
        findings.extend(liveness::check(function, intervals, age));
        findings.order_by_key(|finding| finding.severity);
    }
    findings
}

/// Checks a state during or after a pass, and that it still means what the pass's input meant.
pub fn change(change: &Change<'_>) -> Vec<Finding> {
    // Only machine passes leave whole code after every step; selection has blocks yet to fill.
    if !change.finished && matches!(change.before, CodeRef::Ir(_)) {
        return Vec::new();
    }
    let age = match change.proof {
        Proof::Values => change.before.machine().map(Age::Maintained),
        Proof::Allocation => change.before.machine().map(Age::Allocating),
        _ => change.after.code.machine().map(Age::Maintained),
    };
    let mut findings = age.map_or(Vec::new(), |age| verify_with_liveness(change.after, age));
    findings.extend(prove(change));
    findings.extend(wavefront::check(change));
    findings.order_by_key(|finding| finding.severity);
    findings
}

fn prove(change: &Change<'_>) -> Vec<Finding> {
    match (change.proof, change.before.machine().zip(change.after.code.machine())) {
        (Proof::Values, Some((before, after))) => values::check(before, after),
        (Proof::OutOfSsa, Some((before, after))) => values::check_out_of_ssa(before, after),
        (Proof::Allocation, Some((before, after))) => {
            registers(before, after, Freedom::Allocation, Pairing::ById)
        }
        (Proof::Copies, Some((before, after))) => registers(before, after, Freedom::Renaming, Pairing::ById),
        (Proof::Branches, Some((before, after))) => relax::check(before, after, change),
        // The simulator runs after every pass of a pipeline that began with IR.
        _ if change.original.machine().is_none() || !change.finished => Vec::new(),
        _ => {
            let message =
                format!("Values were not compared across `{}`: that takes a run from IR.", change.pass);
            vec![Finding::new("values", Severity::Note, message)]
        }
    }
}

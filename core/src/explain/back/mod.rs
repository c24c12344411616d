use super::Explanation;
use crate::pass::Pass;
use crate::pass::back::Decision;

pub fn explain(_decision: &Decision, _before: &dyn Pass, _after: &dyn Pass) -> Explanation {
    Explanation::default()
}

//! When the wavefront has nothing to judge.

use lanescope_core::view::Picture;

use super::Pane;

const SHADER: &str = include_str!("../timeline/loop-shader.ll");

#[test]
fn half_built_code_gets_no_verdict() {
    let (mut pane, mut judged, mut half_built) = (Pane::new(Picture::Wavefront, SHADER), 0, 0);
    for step in 1..=pane.timeline().last_step() {
        let note = pane.go(step).note;
        let stage = pane.timeline().stage().unwrap();
        if stage.input().machine().is_none() && step + 1 < stage.steps.end {
            let end = format!("{} ends, at step {}.", stage.name, stage.steps.end - 1);
            assert_eq!(note, format!("The code is half built until {end}"));
            half_built += 1;
        } else {
            assert!(note.starts_with("Each thread does"), "step {step}: {note}");
            judged += 1;
        }
    }
    assert!(judged > 20 && half_built > 20, "{judged}, {half_built}");
}

#[test]
fn code_that_selection_never_made_gets_no_verdict() {
    let ir = "define amdgpu_ps i64 @f(i64 %x) {\n  %y = sdiv i64 %x, 10\n  ret i64 %y\n}\n";
    let mut pane = Pane::new(Picture::Wavefront, ir);
    assert_eq!(pane.go(usize::MAX).note, "There is no code to run: amdgpu-isel did not finish.");
    let advice = &pane.timeline().failure().unwrap().message;
    assert!(advice.contains("`llc -stop-before=register-coalescer` with the `-mtriple`"), "{advice}");
}

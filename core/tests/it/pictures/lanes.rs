use lanescope_core::view::{Action, Aim, Picture, Scene, Selection, Spot};
use lanescope_testgen::registers::{self, FunctionKind};

use super::{Pane, shows, spot, spots, texts, weight};

const JOIN: &str = include_str!("../../coalescer/lanes-become-one.mir");
const CONFLICT: &str = include_str!("../../coalescer/live-lane-conflict.mir");
const MARKS: &str = "
bb.0:
  undef %0.sub0:vreg_64 = V_MOV_B32_e32 1, implicit $exec
  dead %1:vgpr_32 = V_MOV_B32_e32 2, implicit $exec
bb.1:
  %0.sub0:vreg_64 = V_ADD_U32_e32 1, %0.sub0, implicit $exec
  S_CBRANCH_SCC1 %bb.1, implicit undef $scc
bb.2:
  S_ENDPGM 0, implicit %0
";

#[test]
fn each_mark_says_what_it_means() {
    let scene = Pane::new(Picture::Lanes, MARKS).look(Aim::Start);
    for label in ["16B", "%0", "vreg_64", "sub0", "L0003"] {
        assert!(shows(&scene, label), "{label} in {:?}", texts(&scene));
    }
    assert!(spot(&scene, "It is dead").hover.starts_with("%1"));
    assert!(spot(&scene, "a PHI value").hover.contains("@48B-phi"));
    assert!(spot(&scene, "reads undefined lanes").hover.starts_with("%0 L000C sub1"));
    assert!(spot(&scene, "keeps the others").hover.starts_with("%0 vreg_64"));
}

#[test]
fn a_bar_runs_from_its_def_to_its_last_use() {
    let scene = Pane::new(Picture::Lanes, JOIN).look(Aim::Start);
    let bar = spot(&scene, "is live in [16r,32r)").area;
    assert_eq!(bar.y, spot(&scene, "V_MOV_B32_e32 1").area.centre().y);
    assert_eq!(bar.bottom(), spot(&scene, "= COPY %0").area.centre().y);
}

#[test]
fn a_join_shows_both_registers_their_verdicts_and_the_result() {
    let scene = Pane::new(Picture::Lanes, JOIN).go_to_first("joined");
    for label in ["before", "after", "keep", "erase"] {
        assert!(shows(&scene, label), "{label} in {:?}", texts(&scene));
    }
    assert_eq!(texts(&scene).iter().filter(|text| *text == "%2").count(), 2);
    assert!(spot(&scene, "This step erases it").hover.contains("COPY"));
    spot(&scene, "Before this step: ");
}

#[test]
fn a_refusal_points_at_its_conflict() {
    let mut pane = Pane::new(Picture::Lanes, CONFLICT);
    let is_conflict = |scene: Scene| scene.layers[0].markup.contains("\"conflict\"");
    assert!(!is_conflict(pane.go(0)));
    assert!((1..=pane.timeline().last_step()).any(|step| is_conflict(pane.go(step))));
}

#[test]
fn registers_close_filter_and_pin() {
    let mut pane = Pane::new(Picture::Lanes, MARKS);
    assert!(!shows(&pane.click("Close the lanes of %0"), "L0003"));
    pane.request.state.filter = "vgpr".into();
    let scene = pane.look(Aim::Stay);
    assert!(shows(&scene, "%1") && !shows(&scene, "%0"));
    pane.press(".");
    pane.press("k");
    pane.request.selection = Default::default();
    pane.request.state.filter = "%0".into();
    let scene = pane.look(Aim::Stay);
    assert!(shows(&scene, "pinned") && shows(&scene, "%1") && shows(&scene, "%0"));
}

#[test]
fn pressure_counts_only_the_live_lanes() {
    let map = Pane::new(Picture::Lanes, JOIN).look(Aim::Start).minimap.unwrap();
    let live = |spot: &Spot| spot.hover.rsplit(": ").next().unwrap().to_owned();
    let levels: Vec<String> = map.spots.iter().map(live).collect();
    assert_eq!(levels, ["0 live", "1 live", "1 live", "2 live", "2 live", "0 live"]);
}

#[test]
fn a_dump_is_drawn_as_given_with_its_differences() {
    let intervals = "%0 [16r,48r:0) 0@16r\n";
    let alone = Pane::new(Picture::Lanes, intervals).look(Aim::Start);
    assert!(shows(&alone, "48B") && alone.note.contains("not checked"), "{}", alone.note);
    let code = "# Machine code for function f: NoPHIs, TracksLiveness\n\n0B\tbb.0:\n\
        16B\t  %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec\n32B\t  S_NOP 0, implicit %0:vgpr_32\n\
        48B\t  S_ENDPGM 0\n\n# End machine code for function f.\n";
    let scene = Pane::new(Picture::Lanes, &format!("{intervals}{code}")).look(Aim::Start);
    assert!(shows(&scene, "extra") && scene.note.contains("1 difference"), "{}", scene.note);
}

#[test]
fn a_large_function_follows_its_step_in_a_small_scene() {
    let mut pane = Pane::new(Picture::Lanes, &registers::function(1, FunctionKind::Mixed, 3000).file());
    let last = pane.timeline().last_step();
    for step in (1..last).step_by(last / 12) {
        let scene = pane.go(step);
        assert!(weight(&scene) < 400_000 && scene.extent.height > 20_000.0);
        let Some(inst) = pane.timeline().summary().unwrap().inst else { continue };
        let row = Action::Select(Selection::of_inst(inst));
        let y = spots(&scene).iter().find(|spot| spot.click == row).unwrap().area.y - scene.camera.y;
        assert!((96.0..700.0).contains(&y), "step {step} is at {y}");
    }
}

#[test]
fn a_pass_without_intervals_shows_the_same_bars_in_a_large_function_as_in_a_small_one() {
    let bars = |length: usize| {
        let add = |n: usize| format!("  %{}:gr32 = IMUL32rr %{n}, %0, implicit-def dead $eflags\n", n + 1);
        let adds: String = (0..length).map(add).collect();
        let text = format!("bb.0:\n  %0:gr32 = MOV32ri 1\n{adds}  RET 0, %{length}\n");
        let mut pane =
            Pane::with_flags(Picture::Lanes, &text, "-mtriple=x86_64 -run-pass=twoaddressinstruction");
        let scene = [60, 61, 60].map(|step| pane.go(step)).into_iter().next_back().unwrap();
        let is_near =
            |spot: &Spot| ["%59", "%60", "%61", "%65"].iter().any(|reg| spot.hover.starts_with(reg));
        let bars = spots(&scene).into_iter().filter(is_near).map(|spot| (spot.area, spot.hover));
        (bars.collect::<Vec<_>>(), scene.note)
    };
    let ((all, no_note), (some, note)) = (bars(14_000), bars(16_000));
    assert!(no_note.is_empty() && note.contains("this large"), "{note}");
    assert!(all.len() > 4);
    assert_eq!(all, some);
}

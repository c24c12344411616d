//! A step opens on its point, and what does not matter is folded away.

use lanescope_core::view::{Action, Aim, Picture, Scene, Selection, Size, Source, Viewer};

use super::{Pane, shows, spot, texts};

/// The copy at the top is refused for a def `distance` rows below it.
fn far_conflict(distance: usize) -> String {
    format!(
        "bb.0:
  liveins: $vgpr0
  %0:vgpr_32 = COPY $vgpr0
  %1:vgpr_32 = COPY %0
{}  %1:vgpr_32 = V_ADD_U32_e32 1, %1, implicit $exec
{}  S_ENDPGM 0, implicit %0, implicit %1
",
        "  S_NOP 1\n".repeat(distance),
        "  S_NOP 2\n".repeat(distance)
    )
}

fn on_conflict(text: &str, size: Size) -> (Pane, Scene) {
    let mut pane = Pane::with_flags(Picture::Lanes, text, "-run-pass=register-coalescer");
    pane.request.size = size;
    for step in 1..=pane.timeline().last_step() {
        let scene = pane.go(step);
        if pane.timeline().explanation().headline.contains("would overwrite") {
            return (pane, scene);
        }
    }
    panic!("no copy is refused for a conflict")
}

fn is_in_view(pane: &Pane, scene: &Scene, hover: &str) -> bool {
    let area = spot(scene, hover).area;
    scene.camera.y + 96.0 <= area.y && area.bottom() <= scene.camera.y + pane.request.size.height
}

fn folds(scene: &Scene) -> usize {
    texts(scene).iter().filter(|text| text.starts_with('⋯')).count()
}

#[test]
fn a_conflict_is_in_view_however_far_it_is() {
    for distance in (0..30).chain([500]) {
        for height in [330.0, 460.0, 900.0] {
            let (mut pane, scene) = on_conflict(&far_conflict(distance), Size::new(900.0, height));
            for hover in ["= COPY %0", "is written at", "holds its value", "still needed"] {
                assert!(is_in_view(&pane, &scene, hover), "{hover}, {distance} rows away in {height}");
            }
            assert_eq!(pane.timeline().explanation().parts[0].title, "Why there is no join");
        }
    }
}

#[test]
fn folded_rows_unfold_and_never_hide_the_selection() {
    assert_eq!(folds(&on_conflict(&far_conflict(3), Size::new(900.0, 460.0)).1), 0);
    let (mut pane, scene) = on_conflict(&far_conflict(100), Size::new(900.0, 460.0));
    assert_eq!(folds(&scene), 2);
    let function = pane.timeline().after().machine().unwrap();
    let hidden = Selection::of_inst(function.all_insts().nth(50).unwrap());
    let scene = pane.act(Action::Select(hidden));
    assert!(
        folds(&scene) == 3 && super::spots(&scene).iter().any(|spot| spot.click == Action::Select(hidden))
    );
    let unfolded = pane.click("Unfold these rows");
    assert!(folds(&unfolded) == 0 && unfolded.extent.height > 200.0 * 20.0);
}

#[test]
fn the_instruction_of_the_step_is_whole_at_any_width() {
    for width in [330.0, 500.0, 1200.0] {
        let (_, scene) = on_conflict(&far_conflict(1), Size::new(width, 700.0));
        assert!(texts(&scene).join(" ").contains("%1:vgpr_32 = COPY %0"), "{width}: {:?}", texts(&scene));
    }
}

#[test]
fn debug_information_shows_only_when_asked_for() {
    let text = "bb.0:
  %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec, debug-instr-number 1
  DBG_VALUE %0, $noreg
  S_ENDPGM 0, implicit %0
";
    for picture in [Picture::Lanes, Picture::Blocks] {
        let mut pane = Pane::new(picture, text);
        for shows_debug in [false, true, false] {
            pane.request.shows_debug = shows_debug;
            let scene = pane.look(Aim::Start);
            assert_eq!(shows(&scene, "DBG_VALUE %0, $noreg"), shows_debug);
            assert_eq!(spot(&scene, "V_MOV_B32_e32").hover.contains("debug-instr-number"), shows_debug);
        }
    }
}

#[test]
fn a_comparison_marks_the_rows_and_stretches_that_differ() {
    let code = |reg| {
        format!(
            "bb.0:\n  %0:sreg_32 = S_MOV_B32 0\n  %1:sreg_32 = S_MOV_B32 1\n  S_NOP 0, implicit %0, implicit %1\n  S_ENDPGM 0, implicit %{reg}\n"
        )
    };
    let [mut ours, mut theirs, mut same] = [0, 1, 0].map(|reg| Pane::new(Picture::Lanes, &code(reg)));
    ours.timeline().seek(0);
    let beside = |other: &mut Pane| {
        other.timeline().seek(0);
        let source = Source { input: &ours.input, function: 0, timeline: ours.timeline.as_ref() };
        Viewer::default().answer_beside(source, other.timeline.as_ref(), &ours.request)
    };
    let scene = beside(&mut theirs);
    assert!(spot(&scene, "In the other run: ").hover.ends_with("S_ENDPGM 0, implicit %1"));
    assert!(spot(&scene, "but not in the other").hover.starts_with("%0"));
    assert!(spot(&scene, "but not in this one").hover.starts_with("%1"));
    assert!(!shows(&beside(&mut same), "≠"));
}

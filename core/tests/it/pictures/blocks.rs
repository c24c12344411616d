use lanescope_core::mir::print;
use lanescope_core::view::{Aim, Picture, Point, Rect, Scene, Viewer};

use super::{Pane, shows, spot, spots, texts, weight};

const RELAXED: &str = include_str!("../../relax/restore-after-conditional.mir");
const LOOP: &str = "
bb.0:
  S_NOP 0
bb.1:
  S_NOP 1
bb.2:
  S_CBRANCH_SCC1 %bb.1, implicit undef $scc
bb.3:
  S_ENDPGM 0
";

fn title(scene: &Scene, block: &str) -> Rect {
    spots(scene)
        .iter()
        .find(|spot| spot.hover.starts_with(&format!("{block}\n")))
        .expect("the block is drawn")
        .area
}

#[test]
fn no_block_moves_while_a_pass_adds_others() {
    let mut pane = Pane::new(Picture::Blocks, RELAXED);
    pane.request.size.height = 4000.0;
    let first = pane.go(0);
    for step in 1..=pane.timeline().last_step() {
        let scene = pane.go(step);
        ["bb.0", "bb.1", "bb.2"]
            .iter()
            .for_each(|block| assert_eq!(title(&scene, block), title(&first, block)));
    }
    assert!(texts(&pane.look(Aim::Stay)).len() > texts(&first).len());
}

#[test]
fn a_fall_through_differs_from_a_jump() {
    let scene = Pane::new(Picture::Blocks, LOOP).look(Aim::Start);
    spot(&scene, "bb.2 → bb.3\nFalls through");
    spot(&scene, "bb.2 → bb.1\nA jump");
    assert!(scene.layers[0].markup.contains("\"edge dashed\""));
}

#[test]
fn blocks_collapse_and_loops_fold() {
    let mut pane = Pane::new(Picture::Blocks, LOOP);
    assert!(shows(&pane.look(Aim::Start), "S_NOP 0"));
    assert!(!shows(&pane.click("Hide the code"), "S_NOP 0"));
    let folded = pane.click("Fold the loop");
    assert!(shows(&folded, "↻ 2 blocks") && !shows(&folded, "bb.2"));
    spot(&folded, "bb.1 → bb.3");
    assert!(shows(&pane.click("Unfold the loop"), "bb.2"));
}

#[test]
fn zooming_keeps_the_point_under_the_pointer_and_drops_detail() {
    let body: String = (0..600).map(|n| format!("bb.{n}:\n  S_NOP {n}\n")).collect();
    let mut pane = Pane::new(Picture::Blocks, &body);
    pane.request.camera.y = 20_000.0;
    let near = pane.look(Aim::Stay);
    assert!(weight(&near) < 20_000 && texts(&near).iter().any(|text| text.starts_with("S_NOP")));
    let far = pane.look(Aim::Zoom { to: 0.25, about: Point::new(0.0, 400.0) });
    assert_eq!(far.camera.y + 400.0, (20_000.0 + 400.0) / 4.0);
    assert!(texts(&far).iter().all(|text| !text.starts_with("S_NOP")));
    assert!(pane.look(Aim::Fit).extent.height <= 700.0);
}

#[test]
fn a_small_box_has_its_whole_name_in_either_notation() {
    for (text, name) in [(LOOP, "bb.2"), ("input a\nloop: a = a - 1\nif a > 0 goto loop\nreturn a", "loop")] {
        let far = Pane::new(Picture::Blocks, text).look(Aim::Zoom { to: 0.4, about: Point::default() });
        assert!(texts(&far).iter().any(|text| text == name), "{:?}", texts(&far));
    }
}

#[test]
fn markup_in_a_name_stays_text_in_an_export() {
    let ir = "define void @f() {\n\"<script>&\":\n  ret void\n}\n";
    let mut pane = Pane::new(Picture::Blocks, ir);
    pane.request.export = true;
    let file = pane.look(Aim::Stay).file.unwrap();
    assert!(file.contains("&lt;script&gt;&amp;") && !file.contains("<script"), "{file}");
}

#[test]
fn a_large_graph_opens_whole_with_its_loops_and_heat_and_stays_so() {
    let body: String = (0..80).map(|n| format!("bb.{n}:\n{}", "  S_NOP 0\n".repeat(1 + n % 7))).collect();
    let mut pane = Pane::new(
        Picture::Blocks,
        &format!("{body}  S_CBRANCH_SCC1 %bb.70, implicit undef $scc\nbb.80:\n  S_ENDPGM 0\n"),
    );
    let scene = pane.look(Aim::Start);
    assert!(scene.extent.height <= 700.0 && scene.minimap.is_none() && !shows(&scene, "S_NOP 0"));
    assert!(scene.layers[0].markup.contains("\"loop1\"") && scene.layers[0].markup.contains("\"heat1\""));
    assert!(spot(&scene, "bb.75\n").hover.contains("runs 2 times"));
    assert!((title(&scene, "bb.0").height - title(&scene, "bb.6").height).abs() <= 1.0);
    pane.request.size.height = 300.0;
    assert!(pane.look(Aim::Stay).extent.height <= 300.0);

    let about = title(&pane.look(Aim::Stay), "bb.40").centre();
    let near = pane.look(Aim::Zoom { to: 1.0, about });
    assert!(shows(&near, "S_NOP 0") && near.minimap.is_some());
    assert!((title(&near, "bb.40").y - near.camera.y - about.y).abs() < 130.0);
}

#[test]
fn life_size_goes_to_the_selection_from_any_zoom() {
    let body: String = (0..200).map(|n| format!("bb.{n}:\n  S_NOP {n}\n")).collect();
    let mut pane = Pane::new(Picture::Blocks, &body);
    pane.look(Aim::Start);
    pane.press("ArrowDown");
    for to in [0.2, 0.7, 1.0, 1.5] {
        pane.look(Aim::Zoom { to, about: Point::new(500.0, 350.0) });
        pane.request.camera.y = 8000.0 * to;
        let camera = pane.look(Aim::LifeSize).camera;
        assert_eq!((camera.zoom, camera.y), (1.0, 0.0), "from {to}");
    }
}

#[test]
fn a_graph_of_thousands_of_blocks_shows_each_step_however_that_was_reached() {
    let block = |n| {
        format!("bb.{n}:\n{}  S_CBRANCH_SCC1 %bb.{}, implicit undef $scc\n", "  S_NOP 0\n".repeat(3), n + 3)
    };
    let ends: String = (1500..1503).map(|n| format!("bb.{n}:\n  S_ENDPGM 0\n")).collect();
    let text = (0..1500).map(block).collect::<String>() + &ends;
    let flags = "-mtriple=amdgcn -mcpu=gfx900 -run-pass=branch-relaxation -amdgpu-s-branch-bits=4";
    let mut pane = Pane::with_flags(Picture::Blocks, &text, flags);
    let (whole, middle) = (pane.look(Aim::Start), pane.timeline().last_step() / 2);
    assert!(whole.extent.height <= 700.0 && weight(&whole) < 200_000);
    for aim in [Aim::Fit, Aim::LifeSize] {
        pane.look(aim);
        (middle..middle + 8).for_each(|step| drop(pane.go(step)));
        let stepped = pane.look(Aim::Stay);
        assert!(stepped.layers[0].markup.contains("step-frame") && stepped.description != whole.description);
        pane.viewer = Viewer::default();
        for step in [0, middle + 7] {
            pane.timeline().seek(step);
            pane.look(Aim::Stay);
            pane.request.camera = stepped.camera;
        }
        assert!(pane.look(Aim::Stay) == stepped);
    }
    let from = pane.timeline().summary().unwrap().block.unwrap();
    let function = pane.timeline().after().machine().unwrap();
    let name = |block| print::block(function, block).split_off(1);
    let edges: Vec<_> =
        function.successors(from).map(|to| format!("{} → {}\n", name(from), name(to))).collect();
    let scene = pane.look(Aim::Step);
    edges.iter().for_each(|edge| drop(spot(&scene, edge)));
}

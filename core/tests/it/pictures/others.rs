use lanescope_core::mir::{Block, Inst, VReg};
use lanescope_core::view::{Aim, Picture, Selection, Size, Source, Viewer};
use lanescope_testgen::{branches, program_of_size, registers};

use super::{Pane, shows, spot, texts};

const RELAXED: &str = include_str!("../../relax/restore-after-conditional.mir");
const SHADER: &str = include_str!("../../bugs/endcf-order.ll");

#[test]
fn offsets_show_both_sides_to_one_scale() {
    let mut pane = Pane::new(Picture::Offsets, RELAXED);
    let input = pane.go(0);
    assert!(input.note.starts_with("0x54 bytes") && input.note.contains("estimates"), "{}", input.note);
    spot(&input, "beyond its reach");
    let relaxed = pane.go(usize::MAX);
    assert!(relaxed.note.starts_with("0x54 → 0xa8 bytes (+84); 0 branches"), "{}", relaxed.note);
    assert!(shows(&relaxed, "new"));
    spot(&relaxed, "a long branch");
    let bars = relaxed.layers[2].spots.iter().filter(|spot| spot.hover.starts_with("bb."));
    let mut ends = bars.map(|bar| (bar.area.x, bar.area.y, bar.area.bottom())).collect::<Vec<_>>();
    ends.sort_by(|a, b| a.partial_cmp(b).unwrap());
    let lengths: Vec<f64> =
        ends.chunk_by(|a, b| a.0 == b.0).map(|bar| bar[bar.len() - 1].2 - bar[0].1).collect();
    assert!((lengths[1] / lengths[0] - 2.0).abs() < 0.02, "{lengths:?}");
}

#[test]
fn a_pasted_dag_draws_its_values_and_chains() {
    let dump = "Initial selection DAG: %bb.0 'f:entry'\nSelectionDAG has 4 nodes:\n  t0: ch = EntryToken\n  \
        t2: i32,ch = CopyFromReg t0, Register:i32 %0\n  t4: i32 = add t2, Constant:i32<1>\n  \
        t6: ch = CopyToReg t2:1, Register:i32 %1, t4\n";
    let scene = Pane::new(Picture::Dag, dump).look(Aim::Start);
    assert!(shows(&scene, "t2, Constant&lt;1&gt;"), "{:?}", texts(&scene));
    spot(&scene, "t2:0 → t4\nA value");
    spot(&scene, "t2:1 → t6\nA chain");
}

#[test]
fn the_scheduler_shows_its_ready_list() {
    let mut pane = Pane::new(Picture::Dag, SHADER);
    assert!(
        (1..pane.timeline().last_step()).map(|step| pane.go(step)).any(|scene| {
            shows(&scene, "ready") && shows(&scene, "#1") && scene.note.contains("Ready: t")
        })
    );
}

#[test]
fn the_wavefront_runs_the_inputs_that_the_user_types() {
    let ir = "target triple = \"amdgcn--\"\ndefine amdgpu_ps float @f(float %x) {\n  %y = fmul float %x, 2.0\n  ret float %y\n}\n";
    let mut pane = Pane::new(Picture::Wavefront, ir);
    pane.request.state.inputs = "%x=10.25,11.25 threads=2".into();
    let scene = pane.go(usize::MAX);
    assert!(shows(&scene, "20.5") && shows(&scene, "22.5"), "{:?}", texts(&scene));
    assert!(scene.note.starts_with("Each thread does"), "{}", scene.note);
    pane.press("ArrowDown");
    assert!(shows(&pane.press("Enter"), "All registers after it"));
    pane.request.state.inputs = "%z=1".into();
    assert_eq!(pane.look(Aim::Stay).note, "In the inputs: there is no input named %z, only %x.");
}

#[test]
fn the_wavefront_marks_the_first_difference() {
    let mut pane = Pane::with_flags(Picture::Wavefront, SHADER, "--bug endcf-unchained");
    let scene = pane.go(usize::MAX);
    assert!(scene.note.contains("is still off"), "{}", scene.note);
    assert!(texts(&scene).iter().filter(|text| text.starts_with('≠')).count() >= 2);
}

/// A link may hold any selection and camera, and a pane may have any size.
#[test]
fn every_picture_draws_every_step_of_generated_runs() {
    let pictures = [Picture::Blocks, Picture::Lanes, Picture::Offsets, Picture::Dag, Picture::Wavefront];
    for seed in 0..3 {
        let mut rng = fastrand::Rng::with_seed(seed);
        for text in [registers::sample(seed).file(), branches::sample(seed).file(), program_of_size(seed, 3)]
        {
            let mut pane = Pane::new(Picture::Blocks, &text);
            let last = pane.timeline().last_step();
            for step in (0..=last).step_by(last / 25 + 1) {
                pane.timeline().seek(step);
                let mut id = || Some(rng.u32(..60)).filter(|_| rng.bool());
                let (inst, block, reg) =
                    (id().map(Inst::from_u32), id().map(Block::from_u32), id().map(VReg::from_u32));
                let request = &mut pane.request;
                request.selection =
                    Selection { inst, block, reg: reg.map(Into::into), node: id(), ..Selection::default() };
                request.part = id().map(|part| part as usize % 5);
                request.state.folded = id().map(|block| Block::from_u32(block % 8)).into_iter().collect();
                request.size = Size::new(rng.f64() * 900.0, rng.f64() * 700.0);
                for picture in pictures {
                    pane.request.picture = picture;
                    pane.request.camera.zoom = rng.f64() * 2.0;
                    let scene =
                        pane.look(*rng.choice(&[Aim::Stay, Aim::Step, Aim::Selection, Aim::Fit]).unwrap());
                    assert!(!scene.layers.is_empty() || !scene.note.is_empty(), "seed {seed}, step {step}");
                    assert!(scene.layers.is_empty() || scene.camera.y <= scene.extent.height, "seed {seed}");
                }
            }
        }
    }
}

#[test]
fn what_a_viewer_keeps_from_other_steps_changes_no_picture() {
    for seed in 0..4 {
        let mut rng = fastrand::Rng::with_seed(seed);
        // Where passes add code, the blocks' places depend on the step that was drawn first.
        for (text, pictures) in [
            (registers::sample(seed).file(), &[Picture::Lanes, Picture::Blocks][..]),
            (branches::sample(seed).file(), &[Picture::Lanes]),
            (program_of_size(seed, 3), &[Picture::Lanes]),
        ] {
            let mut pane = Pane::new(Picture::Lanes, &text);
            let (mut step, last) = (0, pane.timeline().last_step());
            for _ in 0..30 {
                step = [step + 1, step.max(1) - 1, rng.usize(..=last)][rng.usize(..3)];
                pane.timeline().seek(step);
                pane.request.part = rng.bool().then_some(0);
                pane.request.picture = *rng.choice(pictures).unwrap();
                let source = Source { input: &pane.input, function: 0, timeline: pane.timeline.as_ref() };
                let [kept, fresh] =
                    [&mut pane.viewer, &mut Viewer::default()].map(|it| it.answer(source, &pane.request));
                assert!(kept == fresh, "seed {seed}, step {step}");
            }
        }
    }
}

use lanescope_core::mir::{Inst, VReg};
use lanescope_core::view::{self, Action, Aim, Picture, Rect, Scene, Selection, Size, Source, Viewer};

use super::{Pane, shows, spot, spots, texts, weight};

const CROWDED: &str = include_str!("crowded.mir");
const CALL: &str = "
bb.0:
  liveins: $edi, $esi
  %0:gr32 = COPY $edi
  %1:gr8 = COPY $sil, implicit $esi
  NOOP implicit %1
  CALL64pcrel32 &g, csr_64, implicit $rsp, implicit $ssp
  $eax = COPY %0
  RET 0, $eax
";
const TUPLE: &str = "
bb.0:
  undef %0.sub0:vreg_64 = V_MOV_B32_e32 1, implicit $exec
  S_NOP 0
  %0.sub1:vreg_64 = V_MOV_B32_e32 2, implicit $exec
  %1:sreg_32 = S_MOV_B32 3
  S_ENDPGM 0, implicit %0, implicit %1
";

fn allocating(text: &str, triple: &str) -> Pane {
    Pane::with_flags(Picture::Registers, text, &format!("-mtriple={triple} -run-pass=greedy,virtregrewriter"))
}

fn areas(scene: &Scene, hover: &str) -> Vec<Rect> {
    scene.layers[0].spots.iter().filter(|spot| spot.hover.contains(hover)).map(|spot| spot.area).collect()
}

/// Each of `count` values lives across the next `span` instructions.
fn sliding(count: usize, span: usize) -> String {
    let line = |at: usize| {
        format!("  %{at}:vgpr_32 = V_ADD_U32_e32 1, %{}, implicit $exec\n", at.saturating_sub(span))
    };
    let body: String = (1..count).map(line).collect();
    format!("bb.0:\n  %0:vgpr_32 = V_MOV_B32_e32 0, implicit $exec\n{body}  S_ENDPGM 0\n")
}

#[test]
fn an_allocation_opens_on_the_registers_that_it_will_fill() {
    let mut pane = Pane::new(Picture::Registers, CROWDED);
    let source = Source { input: &pane.input, function: 0, timeline: pane.timeline.as_ref() };
    assert_eq!(view::pictures(source)[0], Picture::Registers);
    let scene = pane.look(Aim::Start);
    let names: Vec<String> =
        texts(&scene).into_iter().filter(|text| text.len() == 4 && text.starts_with('$')).collect();
    assert_eq!(names, ["$eax", "$ecx", "$edi", "$edx", "$esi"]);
    assert_eq!(areas(&scene, "The code itself keeps a value here").len(), 3);
    assert!(areas(&scene, "gr32 in").is_empty());
}

#[test]
fn a_tuple_takes_each_register_while_that_lane_is_live() {
    let scene = allocating(TUPLE, "amdgcn -mcpu=gfx900").go_to_first("renamed");
    let [low, high] = areas(&scene, "%0 vreg_64 in $vgpr0_vgpr1")[..] else { panic!("two lanes") };
    assert!(low.right() < high.x);
    assert_eq!((high.y - low.y, high.bottom()), (40.0, low.bottom()));
    assert!(
        ["$vgpr0", "$vgpr1", "VGPR"].iter().all(|name| shows(&scene, name)) && !shows(&scene, "$exec_lo")
    );
}

#[test]
fn a_byte_takes_a_part_of_its_column_and_a_call_blocks_what_it_clobbers() {
    let mut pane = allocating(CALL, "x86_64");
    let scene = pane.go(1);
    assert!(spot(&scene, "Candidate 1 for %0").hover.contains("a hint: clobbered by the call at 64r"));
    assert!(spot(&scene, "It is chosen").hover.starts_with("$ebx"));
    let (chosen, conflicts) =
        (areas(&scene, "%0 gr32 in $ebx")[0], areas(&scene, "%0 meets the call at 64r"));
    assert!(conflicts.len() >= 2 && conflicts.iter().all(|it| !(0.0..28.0).contains(&(it.x - chosen.x))));
    assert!(areas(&scene, "$ebx\nThe call").is_empty() && areas(&scene, "$eax\nThe call").len() == 1);

    let scene = pane.go(2);
    assert!(areas(&scene, "%1 gr8 in $sil")[0].width < chosen.width / 2.0);
    assert!(shows(&scene, "$esi") && !shows(&scene, "$sil"));
}

#[test]
fn an_eviction_shows_the_conflict_and_who_left() {
    let mut pane = Pane::new(Picture::Registers, CROWDED);
    let scene = pane.go_to_first("evicts");
    let evicted = spot(&scene, "This step evicts it").hover.split(' ').next().unwrap().to_owned();
    assert!(shows(&scene, &format!("evicts {evicted}")) && shows(&scene, &format!("{evicted} out")));
    let column = spot(&scene, "It is chosen").area;
    let conflicts = areas(&scene, &format!("meets {evicted} from"));
    assert!(conflicts.iter().any(|it| (column.x..column.right()).contains(&it.x)));
    assert!(
        scene.layers[0].markup.contains("vacated") && areas(&scene, &format!("{evicted} gr32 in")).is_empty()
    );

    pane.request.part = Some(0);
    assert!(!areas(&pane.look(Aim::Step), &format!("{evicted} gr32 in")).is_empty());
}

#[test]
fn a_spill_fills_a_stack_slot_which_the_rewriter_still_shows() {
    let mut pane = Pane::new(Picture::Registers, CROWDED);
    for outcome in ["spilled", "copy erased"] {
        let scene = pane.go_to_first(outcome);
        let (store, load) = (spot(&scene, "A store to %stack.0"), spot(&scene, "A load from %stack.0"));
        assert!(store.area.y < load.area.y && store.hover.contains("4 bytes, for %0"));
    }
    let scene = pane.look(Aim::Stay);
    assert!(spot(&scene, "It is erased now").hover.starts_with("$eax = COPY %1"));
    assert!(scene.layers[0].markup.contains("placed") && !areas(&scene, "%1 gr32 in $eax").is_empty());
}

#[test]
fn a_region_split_is_drawn_on_the_blocks() {
    let mut pane = Pane::new(Picture::Blocks, CROWDED);
    let scene = pane.go_to_first("split");
    for (border, place) in
        [("enters %bb.1", "$e"), ("enters %bb.2", "$e"), ("leaves %bb.2", "stack"), ("leaves %bb.3", "stack")]
    {
        assert!(spot(&scene, &format!("%0 {border}")).hover.contains(place), "{border}");
    }
    assert!(spot(&scene, "%0 leaves %bb.2").hover.contains("1 cut") && shows(&scene, "□ stack"));
    assert!(!shows(&pane.go(1), "□ stack"));
}

#[test]
fn clicks_and_keys_select_a_register_at_a_row() {
    let mut pane = Pane::new(Picture::Registers, CROWDED);
    let scene = pane.go_to_first("renamed");
    let bar = areas(&scene, "%1 gr32 in $eax")[0];
    let click = scene.layers[0].spot_at(bar.centre()).unwrap().click;
    let Action::Select(Selection { reg, inst: Some(_), .. }) = click else { panic!("{click:?}") };
    assert_eq!(reg, Some(VReg::from_u32(1).into()));
    pane.act(click);
    assert!(pane.press(".").description.contains(" in $ecx"));
    assert!(pane.press(",").description.contains("%1 gr32 in $eax"));
}

#[test]
fn a_large_function_keeps_its_step_in_view_in_a_small_scene() {
    let mut pane = allocating(&sliding(3000, 50), "amdgcn -mcpu=gfx900");
    for step in (1..2800).step_by(311) {
        let scene = pane.go(step);
        assert!(weight(&scene) < 400_000 && scene.extent.height > 60_000.0);
        let chosen = spot(&scene, "It is chosen").area.x - scene.camera.x;
        assert!((scene.layers[1].area.width..1000.0).contains(&chosen), "step {step} is at {chosen}");
        let row = Action::Select(Selection::of_inst(pane.timeline().summary().unwrap().inst.unwrap()));
        let y = spots(&scene).iter().find(|spot| spot.click == row).unwrap().area.y - scene.camera.y;
        assert!((76.0..700.0).contains(&y), "step {step} is at {y}");
    }
}

/// A link may hold any selection and camera, and a pane may have any size.
#[test]
fn any_request_draws_what_a_new_viewer_would() {
    let mut rng = fastrand::Rng::with_seed(1);
    let squeezed = "amdgcn -mcpu=gfx900 -stress-regalloc=3";
    for mut pane in [
        Pane::new(Picture::Registers, CROWDED),
        allocating(CALL, "x86_64"),
        allocating(&sliding(20, 5), squeezed),
    ] {
        for _ in 0..150 {
            let step = rng.usize(..=pane.timeline().last_step());
            pane.timeline().seek(step);
            let mut id = || Some(rng.u32(..40)).filter(|_| rng.bool());
            let (inst, reg) = (id().map(Inst::from_u32), id().map(|reg| VReg::from_u32(reg).into()));
            let reg =
                reg.or(id().map(|reg| lanescope_core::tables::PhysReg(1 + (reg * reg * 40) as u16).into()));
            let request = &mut pane.request;
            (request.selection, request.part) =
                (Selection { inst, reg, ..Selection::default() }, id().map(|_| 0));
            (request.size, request.camera.zoom) =
                (Size::new(rng.f64() * 900.0, rng.f64() * 700.0), rng.f64() * 2.0);
            request.aim = *rng.choice(&[Aim::Start, Aim::Stay, Aim::Step, Aim::Selection, Aim::Fit]).unwrap();
            let source = Source { input: &pane.input, function: 0, timeline: pane.timeline.as_ref() };
            let [kept, fresh] =
                [&mut pane.viewer, &mut Viewer::default()].map(|it| it.answer(source, &pane.request));
            assert!(kept == fresh && kept.layers.len() == 4, "step {step}");
        }
    }
}

#[test]
fn a_removed_row_stands_in_the_order_of_the_slots() {
    let mut removed = 0;
    for text in [
        include_str!("../../greedy/fold.mir"),
        include_str!("../../greedy/remat.mir"),
        include_str!("../../greedy/hoist.mir"),
    ] {
        let mut pane = Pane::new(Picture::Registers, text);
        pane.request.size.height = 3000.0;
        for step in 1..=pane.timeline().last_step() {
            let scene = pane.go(step);
            let slots: Vec<u32> =
                texts(&scene).iter().filter_map(|text| text.strip_suffix('B')?.parse().ok()).collect();
            assert!(slots.is_sorted(), "step {step}: {slots:?}");
            removed += spots(&scene).iter().filter(|spot| spot.hover.contains("This step erases it")).count();
        }
    }
    assert!(removed > 0);
}

#[test]
fn a_file_from_which_nothing_is_handed_out_has_no_columns() {
    let text = "bb.0:\n  liveins: $sgpr4\n  %0:vgpr_32 = COPY $sgpr4\n  S_ENDPGM 0, implicit %0\n";
    let scene = allocating(text, "amdgcn -mcpu=gfx900").go(1);
    assert!(shows(&scene, "$vgpr0") && !shows(&scene, "$sgpr4"), "{:?}", texts(&scene));
}

use lanescope_core::mir::print;
use lanescope_core::pass::colouring::Graph;
use lanescope_core::view::{self, Aim, Picture, Source};
use lanescope_testgen::registers::{self, FunctionKind};

use super::{Pane, shows, spot, spots, texts, weight};

const PROGRAM: &str = "a = r1\nb = a\nc = b + 1\nd = c + a\nr1 = f(d)\nreturn r1, c";

#[test]
fn an_edge_selects_the_place_where_both_ends_are_live() {
    let mut pane = Pane::new(Picture::Interference, PROGRAM);
    let scene = pane.look(Aim::Start);
    assert!(spot(&scene, "c (reg)").hover.ends_with("degree 4\nInterferes with r1, r2, a, d."));
    assert!(spot(&scene, "r2\nPrecoloured").area.width > 0.0);
    assert!(spot(&scene, "A move between b and a").hover.ends_with("b = a at 32r"));
    assert!(!spots(&scene).iter().any(|it| it.hover.starts_with("a and b interfere")));
    assert_eq!(
        pane.click("a and c interfere").note,
        "a and c interfere: At 48r, c = b + 1 writes c while a is live."
    );
    let (selection, function) = (pane.request.selection, pane.timeline().after().machine().unwrap());
    assert_eq!(print::inst(function, selection.inst.unwrap()), "c = b + 1");
    assert_eq!(print::reg(function, selection.reg.unwrap()), "c");
    assert!(pane.press("Enter").note.starts_with("c and d interfere: At 64r"));
    assert!(pane.click("r2 and c interfere").note.contains("r1 = f(d) writes r2 while c is live"));
}

#[test]
fn nodes_keep_their_places_while_others_are_joined_stacked_and_coloured() {
    let mut pane = Pane::with_flags(Picture::Interference, PROGRAM, "-run-pass=briggs-coalescing -k=3");
    let source = Source { input: &pane.input, function: 0, timeline: pane.timeline.as_ref() };
    assert_eq!(view::pictures(source)[0], Picture::Interference);
    let place = spot(&pane.look(Aim::Start), "c (reg)").area.centre();
    for step in 1..=pane.timeline().last_step() {
        let now = spot(&pane.go(step), "c (reg)").area.centre();
        assert!((now.x - place.x).abs() < 1.5 && now.y == place.y, "{step}");
    }
    let last = pane.look(Aim::Stay);
    assert!(shows(&last, "r1&amp;a&amp;b") && !shows(&last, "b"), "{:?}", texts(&last));
    assert!(spot(&last, "c (reg)").hover.contains(": r3"));
    assert!(shows(&pane.go_to_first("simplified"), "on stack"));
}

#[test]
fn a_large_function_shows_the_neighbourhood_of_the_selection_with_true_degrees() {
    let text = registers::function(3, FunctionKind::Mixed, 400).file();
    let mut pane = Pane::new(Picture::Interference, &text);
    let whole = whole_graph(&mut pane);
    for _ in 0..12 {
        let scene = pane.press("ArrowUp");
        let (reg, function) =
            (pane.request.selection.reg.unwrap(), pane.timeline().after().machine().unwrap());
        let Some(vreg) = reg.vreg() else { continue };
        let name = print::reg(function, reg);
        assert!(scene.note.starts_with(&format!("The neighbours of {name}.")), "{}", scene.note);
        assert!(
            spot(&scene, &format!("{name} ("))
                .hover
                .contains(&format!("degree {}", whole.nodes[vreg].degree))
        );
        assert!(texts(&scene).len() <= 50 && weight(&scene) < 30_000);
    }
}

fn whole_graph(pane: &mut Pane) -> Graph {
    let state = pane.timeline().after();
    let (function, live) = (state.machine().unwrap(), state.intervals().unwrap().unwrap());
    let mut graph = Graph::without_edges(function, usize::MAX);
    graph.find_edges(function, live, None).unwrap();
    graph
}

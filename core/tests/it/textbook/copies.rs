use lanescope_core::mir::print;
use lanescope_core::timeline::Copies;
use lanescope_testgen::plain::{program, ssa_program};

use super::{APPEL, checked};

fn compared(text: &str, k: u32) -> Copies {
    let mut textbook = checked(text, &format!("-run-pass=iterated-coalescing -k={k}"));
    textbook.compare_copies(&mut checked(text, "-run-pass=register-coalescer")).unwrap()
}

fn lessons(copies: &Copies) -> Vec<&str> {
    copies.rows.iter().map(|row| row.lesson.as_ref().map_or("", |it| &it.title)).collect()
}

#[test]
fn values_beat_interference_where_two_copies_of_one_value_are_live() {
    let copies = compared("input a\nb = a\nc = a\nreturn a, b, c", 3);
    assert_eq!((copies.total, copies.removed, copies.differing), (2, [1, 2], 1));
    assert_eq!(lessons(&copies), ["", "Values beat interference"]);
    let row = &copies.rows[1];
    assert_eq!([&*row.text, &row.fates[0].outcome, &row.fates[1].outcome], ["c = a", "interferes", "joined"]);
    assert!(row.lesson.as_ref().unwrap().text.starts_with("`c = a` writes `c` while `b` is live"));
    // Here the two really differ, and neither coalescer joins them.
    assert_eq!(lessons(&compared("input a\nb = a\na = a + 1\nreturn a, b", 3)), [""]);
}

#[test]
fn the_other_reasons_for_parting_are_named() {
    assert_eq!(
        lessons(&compared("input a\ninput b\np.lo = a\np.hi = b\nuse p, a", 4))[0],
        "Lanes beat whole registers"
    );
    assert_eq!(lessons(&compared("a = 1\nb = a\na = a + 1\nreturn a, b", 3)), ["No join is needed"]);
    assert_eq!(lessons(&compared(APPEL, 3))[1], "LLVM leaves it to the allocator");
    let path = "input a, x\nuse a\ninput y\nuse x\ninput b\nuse y\na = b\nreturn a";
    assert!(compared(path, 2).rows[0].fates[0].outcome == "too risky");
}

#[test]
fn each_fate_is_what_the_result_shows() {
    for text in (0..30).flat_map(|seed| [program(seed, 20), ssa_program(seed, 3)]) {
        let copies = compared(&text, 4);
        for (side, pass) in ["iterated-coalescing", "register-coalescer"].into_iter().enumerate() {
            let timeline = checked(&text, &format!("-run-pass={pass}"));
            let code = timeline.output().machine().unwrap();
            for row in &copies.rows {
                let is_left = code.block_of(row.copy).is_some() && print::opcode(code, row.copy) == "COPY";
                let fate = &row.fates[side];
                let says_kept =
                    ["interferes", "too risky", "not joinable", "refused"].contains(&&*fate.outcome);
                let is_removed = !is_left && fate.outcome != "spill code";
                assert_eq!((fate.is_removed, says_kept), (is_removed, is_left), "{row:?}\n{text}");
            }
        }
    }
}

#[test]
fn the_totals_count_removed_copies_as_the_comparison_does() {
    let totals = checked(APPEL, "-run-pass=iterated-coalescing -k=3").totals(0).to_string();
    assert_eq!(compared(APPEL, 3).removed[0], 3);
    assert!(totals.ends_with("3 copies removed, 1 kept, 2 turned into spill code"), "{totals}");
}

#[test]
fn runs_that_cannot_be_compared_say_why() {
    let why = checked(APPEL, "-run-pass=none").compare_copies(&mut checked(APPEL, "")).unwrap_err();
    assert_eq!(why, "Both runs need a pass that coalesces.");
}

use lanescope_core::link::Link;
use lanescope_core::paste::Form;
use lanescope_core::reduce::{Goal, Reducer};
use lanescope_core::target::Embedded;
use lanescope_testgen::plain::{program, ssa_program};

use super::{checked, input, result};
use crate::support::read;

fn printed(text: &str) -> String {
    result(text, "-run-pass=none")
}

#[test]
fn every_statement_prints_as_it_is_read() {
    let text = "pair p; input a, r3; top:; b = a; c = -5; c = -c; d = b << c; d = 1 - d; e = M[d - 8]; M[e + b] = 7; \
                stack[2] = e; e = stack[2]; p = (d, e); p.hi = r3; g(); r1 = f(p.lo, 2); h = r1; use h, p; u = undefined; \
                if h >= 10 goto top; goto end; end:; return h, u";
    assert_eq!(printed(text), text);
}

#[test]
fn the_spellings_of_other_books_are_read() {
    let text =
        "g := mem[j+12]  // Appel\nh ← g-1;\nk <- call f(h)\nL: if (k) goto L else goto out # again\nout:";
    assert_eq!(
        printed(text),
        "input j; g = M[j + 12]; h = g - 1; r1 = f(h); k = r1; L:; if k != 0 goto L; goto out; out:; return"
    );
    assert_eq!(printed("Try this:\n```\nb = a\nreturn b\n```\n"), "input a; b = a; return b");
}

#[test]
fn what_is_read_before_it_is_set_is_an_input() {
    let text = "loop: i = i + n\nif i < 9 goto loop\np.lo = i\nq.lo = i\nq.hi = n\nreturn p, q";
    assert!(printed(text).starts_with("pair p, q; input i, n, p; loop:"), "{}", printed(text));
    assert_eq!(read(text).repairs[0].what, "Added `input i, n, p`, for what is read before it is set");
}

#[test]
fn a_phi_takes_its_values_by_label_or_in_the_order_of_the_text() {
    let with = |phi: &str| {
        printed(&format!("start: a = 0\nloop: i = {phi}\nj = i + 1\nif j < 9 goto loop\nreturn j"))
    };
    assert!(with("φ(a, j)").contains("i = phi(start: a, loop: j)"));
    assert!(with("phi(loop: j, start: a)").contains("i = phi(loop: j, start: a)"));
}

#[test]
fn an_error_has_its_line_column_and_cause() {
    for (line, column, cause) in [
        ("c = a + b + 1", 11, "one operator at most"),
        ("return a + b", 10, "only names and numbers"),
        ("while a < b", 1, "`if i < n goto loop`"),
        ("c = a +", 8, "expected a name or a number, but found the end of the line"),
        ("c = 1.5", 5, "a whole number"),
        ("é = a b", 7, "the end of the statement"),
        ("if a < b then x", 10, "`goto`"),
        ("goto nowhere", 6, "no line has the label `nowhere:`"),
        ("top: c = a", 1, "`top` is a label already"),
        ("c = v[a]", 5, "no arrays"),
        ("c = a.x", 5, "`a.lo` and `a.hi`"),
        ("c = r17", 5, "`r1` to `r16`"),
        ("c = r1.lo", 5, "no halves"),
        ("p.lo = a; q.hi = p", 18, "`p` is a pair"),
        ("p = (p.hi, a)", 6, "from itself"),
        ("return a; c = a", 11, "no path leads"),
        ("c = phi(a)", 1, "comes first"),
        ("l: c = phi(a, b)", 4, "needs 1, not 2"),
        ("l: c = phi(0)", 12, "no numbers"),
        ("l: c = phi(l: a)", 12, "from a block `l`"),
        ("l: c = phi(a); b = c", 16, "line 2 sets `b` too"),
    ] {
        let document = read(&format!("top: a = 1\nb = a\n{line}\nreturn b"));
        let [error] = &document.diagnostics[..] else { panic!("{line}: {:?}", document.diagnostics) };
        assert!((error.line, error.column) == (3, column) && error.cause.contains(cause), "{line}: {error}");
        assert_eq!(document.module.functions.len(), 1);
    }
}

#[test]
fn no_cut_or_shuffled_program_makes_the_reader_panic() {
    for seed in 0..300 {
        let text = program(seed, 12) + &ssa_program(seed, 2);
        let (mut random, mut words) =
            (fastrand::Rng::with_seed(seed), Vec::from_iter(text.split_inclusive([' ', '\n'])));
        let [a, b, end] = [(); 3].map(|()| random.usize(10..words.len()));
        words.swap(a, b);
        let document = read(&words[..end].concat());
        let lines = words[..end].concat().lines().count() as u32;
        assert!(
            document.form == Form::Plain
                && document.diagnostics.iter().all(|it| (1..=lines).contains(&it.line))
        );
    }
}

#[test]
fn machine_code_and_prose_are_not_taken_for_the_notation() {
    for text in ["%0 = IMPLICIT_DEF", "bb.0:\n  %1 = COPY %0", "Hello,\nuse this one.\nThanks", "S_ENDPGM 0"]
    {
        assert_ne!(read(text).form, Form::Plain, "{text}");
    }
}

#[test]
fn llvm_s_coalescer_joins_by_values_and_by_lanes() {
    assert_eq!(result("input a\nb = a\nc = a\nreturn a, b, c", ""), "input c; return c, c, c");
    assert_eq!(result("input a, b\np = (a, b)\nreturn p", ""), "pair p; input p.lo, p.hi; return p");
    assert_eq!(
        result("input a\nb = a\na = a + 1\nreturn a, b", ""),
        "input a; b = a; a = a + 1; return a, b"
    );
}

#[test]
fn generated_programs_pass_every_check_and_read_back() {
    for seed in 0..60 {
        for text in [program(seed, 24), ssa_program(seed, 4)] {
            for flags in ["-run-pass=none", "", "-run-pass=register-coalescer,regalloc -stress-regalloc=4"] {
                let once = checked(&text, flags).output().text();
                assert_eq!(checked(&once, "-run-pass=none").output().text(), once, "{flags}\n{text}");
            }
        }
    }
}

#[test]
fn a_program_is_reduced_in_its_own_notation() {
    let read =
        input("input a, z\nq = z + 1\nl: b = a\na = a + 1\nif a < 3 goto l\nM[q] = a\nreturn a, b", "");
    let copy = read.document.module.functions[0].all_insts().nth(2).unwrap();
    let mut reducer = Reducer::of_input(&read, 0..1, &Goal::Refusal(copy)).unwrap();
    reducer.finish();
    assert!(reducer.progress().best.instructions <= 5, "{}", reducer.best());
    assert_eq!(checked(&reducer.best(), "").log()[0].outcome.name, "refused");
}

#[test]
fn a_link_and_an_export_give_the_same_steps() {
    let text = format!("# A comment\n{}", ssa_program(1, 3));
    let (read, timeline) = (input(&text, ""), checked(&text, ""));
    let mut link = Link { input: text.clone(), ..Link::default() };
    assert!(link.keep_only(&read, 0, &Embedded));
    assert_eq!(link.input, text);
    assert_eq!(checked(&link.input, &link.flags).log(), timeline.log());
    let test = timeline.export_test(&read, &Embedded);
    assert_eq!((&*test.extension, checked(&test.text, "").log()), ("txt", timeline.log()));
}

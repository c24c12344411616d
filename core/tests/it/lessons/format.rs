//! What a teacher can write, and what is said of a mistake.

use lanescope_core::lesson::{self, Mistake, Position, Span, is_lesson};
use lanescope_core::pane::Pane;
use lanescope_core::target::Embedded;

use super::played;

const LESSON: &str = "\
title: Joins

== input
input a
b = a
c = b + 1
done: return a, c

== page First
view: lanes, step
select: b

`b = a` writes `b` at
{{slot b = a}}, and `a` lives until `done`. It may be [[joined]].

? Joined
or not?
+ Yes => outcome has joined
- No
  => outcome has refused
! Both hold one value.

== page Second
step: 1
claim: code lacks b = a

{{before copies}} copy, then {{copies}}.
";

const RELEASED: [&str; 2] =
    [include_str!("../../lessons/released-lanes.txt"), include_str!("../../lessons/released-threads.txt")];

fn mistakes(from: &str, to: &str) -> Vec<Mistake> {
    assert!(LESSON.contains(from), "{from}");
    lesson::play(&LESSON.replace(from, to), &Embedded).mistakes
}

#[test]
fn a_played_page_has_its_numbers_terms_and_names() {
    let lesson = played("", LESSON);
    let [first, second] = &lesson.pages[..] else { panic!() };
    assert_eq!(
        first.paragraphs[0].to_string(),
        "b = a writes b at 32r, and a lives until done. It may be joined."
    );
    assert!(first.paragraphs[0].spans.contains(&Span::Number("32r".into())));
    let term = lesson.terms.iter().position(|term| term.name == "join").unwrap();
    let joined = |text: &str, introduces| Span::Term { text: text.into(), term, introduces };
    assert!(first.paragraphs[0].spans.contains(&joined("joined", true)));
    let question = first.question.as_ref().unwrap();
    assert_eq!(question.prompt.spans, [joined("Joined", false), Span::Text(" or not?".into())]);
    assert_eq!(question.choices[1].why.as_ref().unwrap().to_string(), "Both hold one value.");
    assert_eq!(first.names.iter().map(|it| &it.text).collect::<Vec<_>>(), ["b = a", "b", "a", "done"]);
    assert_eq!(first.selected, Some(first.names[1].entity));
    assert_eq!(
        (second.scene.step, &second.scene.views[..]),
        (Position::Step(1), &[Pane::Lanes, Pane::Step][..])
    );
    assert_eq!(second.paragraphs[0].to_string(), "1 copy, then 0.");
}

#[test]
fn a_page_names_what_its_view_draws_or_what_it_shows() {
    let names = |settings| {
        let lesson = played("", &LESSON.replace("view: lanes, step", settings));
        lesson.pages[0].names.iter().map(|it| it.text.clone()).collect::<Vec<_>>()
    };
    assert_eq!(names("view: interference"), ["b", "a"]);
    assert_eq!(names("view: blocks"), ["b = a", "done"]);
    assert_eq!(names("show: c, return"), ["c", "return a, c"]);
}

#[test]
fn every_pane_can_be_a_view() {
    for pane in Pane::views() {
        assert_eq!(played("", &LESSON.replace("lanes, step", pane.name())).pages[0].scene.views, [pane]);
    }
}

#[test]
fn numbers_are_spelt_as_the_pictures_spell_them() {
    let numbers = |input: &str, settings, prose| {
        let text = format!("title: T\n== input\n{input}\n== page P\n{settings}\n\n{prose}");
        played("", &text).pages[0].paragraphs[0].to_string()
    };
    let pair = "input a\np.lo = a + 1\nnext: p.hi = a + 2\nreturn p";
    let prose =
        "{{row next}} {{row p.hi = a}} {{start p}} {{start p.hi}} {{end a}} {{mask p.hi}} {{count a}}";
    assert_eq!(numbers(pair, "step: 0", prose), "48B 64B 32r 64r 64r L0002 3");
    assert_eq!(numbers("a = 1\nuse a\na = 2\nuse a", "step: 0", "{{value a = 1}} {{value a = 2}}"), "1 0");
    let prose = "{{input degree a}} {{k a}} {{colour a}} {{colour b}} {{step}} {{said erases}}";
    let flags = "flags: -run-pass=briggs-coalescing -k=3\nstep: end";
    assert_eq!(numbers("input a, b\nreturn a, b", flags, prose), "1 3 r2 r1 6 0");
    let mir = "# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -amdgpu-s-branch-bits=5 -run-pass=none\n---\nname: f\n\
        body: |\n  bb.0:\n    S_BRANCH %bb.2\n  bb.1:\n    INLINEASM &\".space 16\", 1\n  bb.2:\n    S_ENDPGM 0\n...";
    let prose = "{{offset bb.2}} {{size bb.1}} {{size}} {{distance bb.0}} {{reach bb.0}}";
    assert_eq!(numbers(mir, "step: 0", prose), "0x14 0x10 0x18 +20 +64");
}

#[test]
fn mistakes_name_their_line_column_and_cause() {
    for (from, to, expected) in [
        ("title:", "titel:", "1:1: error: a lesson starts with"),
        ("c = b + 1", "c = b +", "6:8: error:"),
        ("lanes, step", "lanes, stop", "10:14: error: a view is one of source,"),
        ("select: b", "select: z", "11:1: error: no register, block or single instruction is called `z`"),
        (
            "select: b",
            "show: a, bb.7",
            "11:1: error: no register, block or single instruction is called `bb.7`",
        ),
        ("select: b", "bugs: chain", "11:7: error: no bug switch is called `chain`"),
        ("select: b", "flags: -run-pass=nonsense", "11:8: error:"),
        ("select: b", "run: llc", "11:1: error: this input has no `RUN:` line"),
        (
            "slot b = a",
            "slot b = c",
            "14:1: error: no register, block or single instruction is called `b = c`",
        ),
        ("slot b = a", "degree done", "14:1: error: `done` is not a virtual register"),
        ("slot b = a", "slto b = a", "14:1: warning: this stays text"),
        ("`a` lives", "`z` lives", "14:21: warning: the code has no `z`"),
        ("[[joined]]", "[[fused]]", "14:55: warning: the glossary has no `fused`"),
        ("- No", "+ No", "16:1: error: a question needs one right choice"),
        ("has joined", "is joined", "18:10: error: a claim reads"),
        ("has joined", "has erased", "18:18: error: this claim is false at step 1\n    joined"),
        ("has refused", "has join", "20:14: error: the claim of this wrong choice is true at step 1"),
        ("outcome has joined", "outcom has joined", "18:17: error: a claim is about outcome,"),
        ("step: 1", "step: 9", "24:1: error: there is no step 9: the run ends at 1"),
        ("step: 1", "step: 1\npart: 9", "25:1: error: the parts of step 1 end at 4"),
        ("code lacks", "copies lacks", "25:15: error: a claim about copies needs a `compare:`"),
        ("then {{copies}}.", "\n\n? Last\n+ a\n- b", "29:1: error: a question needs a page after it"),
    ] {
        let found = mistakes(from, to).first().map(Mistake::to_string).unwrap_or_default();
        assert!(found.starts_with(expected), "{to}: {found}");
    }
}

#[test]
fn one_mistake_hides_neither_the_next_nor_the_pages() {
    let text = LESSON.replace("select:", "choose:").replace("code lacks", "code has");
    let played = lesson::play(&text, &Embedded);
    assert_eq!(played.mistakes.iter().map(|it| it.diagnostic.line).collect::<Vec<_>>(), [11, 25]);
    assert!(played.mistakes[1].printed.contains("c = b + 1"));
    assert_eq!(played.lesson.unwrap().pages.len(), 2);
}

#[test]
fn an_input_that_fails_a_check_is_a_mistake() {
    let text = RELEASED[0].replacen("undef %2.sub0:sreg_64 = COPY %0", "%2:sreg_64 = S_MOV_B32 1", 1);
    let mistakes = lesson::play(&text, &Embedded).mistakes;
    assert!(
        mistakes.iter().any(|it| it.diagnostic.cause.starts_with("with no bug switch on")),
        "{mistakes:#?}"
    );
}

#[test]
fn a_lesson_can_add_a_term_or_replace_one() {
    let own = "\n== term web\nalso: du-chain\nDefs that reach one use.\n\n== term join\nTo fuse webs.\n";
    let lesson = played("", &(LESSON.replace("It may be", "Webs and du-chains may be") + own));
    let terms = lesson.pages[0].paragraphs[0].spans.iter().filter_map(|span| match span {
        Span::Term { text, term, .. } => Some(format!("{text}: {}", lesson.terms[*term].meaning)),
        _ => None,
    });
    let expected =
        ["Webs: Defs that reach one use.", "du-chains: Defs that reach one use.", "joined: To fuse webs."];
    assert_eq!(terms.collect::<Vec<_>>(), expected);
}

#[test]
fn markup_stays_text() {
    let words = "<img src=x> &amp; {a} [b] {{ and [[ é";
    let lesson = played("", &LESSON.replace("{{before copies}} copy, then {{copies}}.", words));
    assert_eq!(lesson.pages[1].paragraphs[0].spans, [Span::Text(words.into())]);
}

#[test]
fn lessons_of_the_released_format_still_play() {
    for text in RELEASED {
        let played = lesson::play(text, &Embedded);
        assert!(is_lesson(text) && !played.mistakes.iter().any(Mistake::is_error), "{:#?}", played.mistakes);
        assert_eq!(played.lesson.unwrap().pages.len(), text.matches("== page").count());
    }
}

#[test]
fn line_ends_tabs_and_case_do_not_matter() {
    let untidy = LESSON
        .replace("== page ", "==\tPAGE\t")
        .replace("view: lanes", "View:\tLanes")
        .replace("- No", "-\tNo");
    let untidy = untidy.replace("outcome has", "Outcome\tHAS").replace('\n', " \r\n");
    assert_eq!(played("", &format!("\u{feff}{untidy}")), played("", LESSON));
}

#[test]
fn a_lesson_is_told_from_code_even_with_mistakes() {
    let (untitled, unfinished) = (LESSON.replace("title: Joins", "Joins"), "Title: Soon\nsummary: More.");
    assert!([LESSON, &untitled, unfinished, "title: Soon"].into_iter().all(is_lesson));
    let explained = "== program: register-coalescer ==\nstep 1: Joined";
    let others = ["", "title: a = 1\nreturn a", "Title: a crash\n\nbb.0:\n  RET 0", explained];
    assert_eq!(others.into_iter().find(|text| is_lesson(text)), None);
}

#[test]
fn a_line_belongs_to_its_page_or_to_the_first_that_shows_its_input() {
    let lesson = played("", &format!("{LESSON}\n== input\nreturn\n\n== page Third\n"));
    assert_eq!(
        [0, 1, 5, 9, 22, 23, 28, 29, 30, 32, 99].map(|line| lesson.page_at(line)),
        [0, 0, 0, 0, 0, 1, 1, 2, 2, 2, 2]
    );
}

#[test]
fn no_prefix_of_a_lesson_panics() {
    let play = |end| lesson::play(&LESSON[..end], &Embedded);
    let sound = (0..LESSON.len()).filter(|&end| play(end).mistakes.is_empty()).count();
    assert!(sound > 0 && sound < LESSON.len());
}

#[test]
fn a_huge_lesson_is_refused_by_name() {
    let cause = |more: &str, times| mistakes("== page Second", &(more.repeat(times) + "== page Second"));
    assert!(
        cause("== page More\n", 300).iter().any(|it| it.diagnostic.cause == "a lesson has at most 200 pages")
    );
    assert_eq!(cause("\n", 1 << 20)[0].diagnostic.cause, "a lesson has at most 1 MiB");
}

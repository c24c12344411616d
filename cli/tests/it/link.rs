use lanescope_core::link::Link;

use super::{COPIES, LESSON, command, lanescope, output_of};

#[test]
fn a_link_holds_text_flags_and_step() {
    let url = output_of(
        "link - --base https://example.org/tool/#old --step 2 --note 'a note' -mcpu=gfx90a",
        COPIES,
    );
    assert!(url.starts_with("https://example.org/tool/#1."));
    let link = Link::from_fragment(&url).unwrap();
    assert_eq!((&*link.input, &*link.note), (COPIES, "a note"));
    assert_eq!(link.flags, "-mtriple=amdgcn -mcpu=gfx90a -run-pass=register-coalescer");
    assert_eq!(link.step.unwrap().position, 1);
}

#[test]
fn one_function_can_be_shared_alone_and_as_a_file() {
    let call = "link - --function second --only-function";
    let link = Link::from_fragment(&output_of(call, COPIES)).unwrap();
    assert!(link.input.contains("S_NOP 7") && !link.input.contains("first"));
    assert_eq!(Link::from_file(&output_of(&format!("{call} -o -"), COPIES)), Ok(link));
}

#[test]
fn a_named_function_goes_alone_unless_the_whole_input_is_asked_for() {
    let link = |call: &str| Link::from_fragment(&output_of(call, COPIES)).unwrap();
    assert_eq!(link("link - --function second"), link("link - --function second --only-function"));
    let whole = link("link - --function second --whole-input");
    assert_eq!((&*whole.input, whole.function.as_deref()), (COPIES, Some("second")));
}

#[test]
fn the_public_address_comes_from_the_environment_and_a_local_link_says_so() {
    let with = |address: &str, more: &str| {
        let done =
            command(&format!("link ../static/example.mir {more}")).env("LANESCOPE_URL", address).output();
        let (done, text) = (done.unwrap(), |bytes| String::from_utf8(bytes).unwrap());
        (done.status.code().unwrap(), text(done.stdout), text(done.stderr))
    };
    let (_, url, said) = with("https://example.org/a/", "");
    assert!(url.starts_with("https://example.org/a/#1.") && !said.contains("local"));
    assert!(with("https://example.org/a/", "--base https://example.org/b/").1.contains("/b/#1."));
    let (_, url, said) = with("", "");
    assert!(url.starts_with("http://127.0.0.1:8377/#1.") && said.contains("local") && said.contains(".html"));
    let (status, _, said) = with("example.org", "");
    assert!(status == 2 && said.contains("LANESCOPE_URL"));
}

#[test]
fn a_step_past_the_end_is_a_wrong_call() {
    let done = lanescope("link - --step 99", COPIES);
    assert!(done.status == 2 && done.err.contains("no step 99"));
}

#[test]
fn a_link_too_long_for_a_comment_gets_a_warning() {
    let noise = (0..600u64).map(|line| format!("# {:x}\n", line.pow(3).wrapping_mul(0x9e37_79b9_7f4a_7c15)));
    let done = lanescope("link -", COPIES.to_owned() + &noise.collect::<String>());
    assert!(done.status == 0 && done.err.contains("too long for a GitHub comment"));
    assert!(done.out.len() < 10_000, "a comment would hold it, but not as a link");
}

#[test]
fn a_lesson_goes_whole_and_takes_no_position() {
    let link = Link::from_fragment(&output_of("link - --note Week1", LESSON)).unwrap();
    assert_eq!((&*link.input, &*link.note, &*link.lesson.unwrap().text), ("", "Week1", LESSON));
    for more in ["--step 1", "--function f", "-mcpu=gfx900"] {
        let done = lanescope(&format!("link - {more}"), LESSON);
        assert!(done.status == 2 && done.err.contains("is a lesson"), "{more}");
    }
}

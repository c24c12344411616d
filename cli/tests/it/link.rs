use lanescope_core::link::Link;

use super::{COPIES, lanescope, output_of};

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
fn a_step_past_the_end_is_a_wrong_call() {
    let done = lanescope("link - --step 99", COPIES);
    assert!(done.status == 2 && done.err.contains("no step 99"));
}

#[test]
fn a_link_too_long_for_a_comment_gets_a_warning() {
    let noise =
        (0..12_000u64).map(|line| format!("# {:x}\n", line.pow(3).wrapping_mul(0x9e37_79b9_7f4a_7c15)));
    let done = lanescope("link -", COPIES.to_owned() + &noise.collect::<String>());
    assert!(done.status == 0 && done.err.contains("too long for a GitHub comment"));
}

use super::{lanescope, output_of, word};

const STARTER: &str = include_str!("../../../static/lessons/starter.txt");

#[test]
fn a_sound_lesson_passes_and_its_pages_have_their_numbers() {
    let done = lanescope("run --check -", STARTER);
    assert_eq!((done.status, &*done.out, &*done.err), (0, "", "note: no claim failed on 2 pages\n"));
    assert!(
        output_of("run --explain -", STARTER).contains("writes b at slot 32r, and a stays live until 64r.")
    );
}

#[test]
fn a_false_claim_fails_at_its_line_with_what_the_engine_prints() {
    let done = lanescope("run --check -", STARTER.replace("code lacks", "code has"));
    assert_eq!(done.status, 1);
    for words in ["this claim is false at step 1", "<stdin>:22:13", "c = b + 1"] {
        assert!(done.err.contains(words), "{}", done.err);
    }
}

#[test]
fn a_lesson_with_a_false_claim_gets_no_link() {
    let done = lanescope("link -", STARTER.replace("code lacks", "code has"));
    assert!(done.status == 1 && done.out.is_empty() && done.err.contains("<stdin>:22:13"), "{}", done.err);
}

#[test]
fn a_lesson_is_never_overwritten_and_takes_no_flags_of_a_run() {
    let folder = tempfile::tempdir().unwrap();
    let (path, file) = (folder.path().join("lesson.txt"), word(&folder, "lesson.txt"));
    std::fs::write(&path, STARTER).unwrap();
    for more in [&format!("--explain -o {file}"), "-k=2", "--json"] {
        assert_eq!(lanescope(&format!("run {file} {more}"), "").status, 2, "{more}");
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), STARTER);
}

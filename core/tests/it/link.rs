//! Share links, and above all that old ones still open.

use lanescope_core::link::{Link, LinkError, MAX_UNPACKED_BYTES};
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{Flags, Input};

/// Written by the script in docs/links.md. Never change it: links like it are in bug reports.
const FORMAT_1: &str = include_str!("links/1.txt");

fn sample() -> Link {
    Link::from_fragment(FORMAT_1).unwrap()
}

#[test]
fn a_link_of_format_1_opens_on_its_step() {
    let link = sample();
    assert_eq!(link.note, "Why <b>this</b> copy? é");
    let input = Input::read(&link.input, &Flags::parse(&link.flags).unwrap(), &Embedded).unwrap();
    let mut timeline = input.timeline(input.position(link.function.as_ref().unwrap()).unwrap()).unwrap();
    timeline.finish();
    let found = timeline.find_step(link.step.as_ref().unwrap());
    assert!(found.exact);
    timeline.seek(found.step);
    let line = timeline.before().line_of(timeline.summary().unwrap().inst.unwrap()).unwrap();
    assert_eq!(link.input.lines().nth(line as usize - 1).unwrap().trim(), "%2:vgpr_32 = COPY %1");
}

#[test]
fn the_dictionary_of_format_1_is_unchanged() {
    assert_eq!(Link::from_fragment(include_str!("links/1-dictionary.txt")), Ok(sample()));
    assert!(sample().to_fragment().unwrap().len() < FORMAT_1.len() * 3 / 4);
}

#[test]
fn a_large_input_comes_back_whole() {
    let link = Link { input: (0..200_000).map(|line| format!("%{line} = COPY\n")).collect(), ..sample() };
    assert!(Link::from_fragment(&link.to_fragment().unwrap()) == Ok(link));
}

#[test]
fn fragment_and_file_hold_the_same() {
    let mut link = Link { compare: Some("--bug=subreg-def-reads".into()), ..sample() };
    link.view.insert("zoom".into(), 2.into());
    assert_eq!(Link::from_fragment(&link.to_fragment().unwrap()).as_ref(), Ok(&link));
    let saved_on_windows = format!("\u{feff}{}", link.to_file().replace('\n', "\r\n"));
    assert!(Link::is_file(&saved_on_windows) && !Link::is_file(&link.input));
    assert_eq!(Link::from_file(&saved_on_windows), Ok(link));
}

#[test]
fn wrapping_and_punctuation_do_no_harm() {
    let (start, end) = FORMAT_1.trim().split_at(70);
    assert_eq!(Link::from_fragment(&format!("{start}\r\n  {end}).")), Ok(sample()));
}

#[test]
fn a_link_that_is_cut_anywhere_says_so() {
    let fragment = sample().to_fragment().unwrap();
    for length in 2..fragment.len() {
        assert_eq!(Link::from_fragment(&fragment[..length]), Err(LinkError::CutOff), "{length}");
    }
    assert_eq!(Link::from_file(&sample().to_file()[..50]), Err(LinkError::CutOff));
}

#[test]
fn a_changed_character_never_opens_as_something_else() {
    let fragment = sample().to_fragment().unwrap();
    for at in 2..fragment.len() {
        let mut changed = fragment.clone();
        changed.replace_range(at..=at, if &fragment[at..=at] == "A" { "w" } else { "A" });
        assert!(Link::from_fragment(&changed).ok().is_none_or(|link| link == sample()), "{at}");
    }
}

#[test]
fn other_fragments_and_versions_are_told_apart() {
    assert_eq!(Link::from_fragment("#install"), Err(LinkError::NotALink));
    assert_eq!(Link::from_fragment("#2.anything"), Err(LinkError::Newer(2)));
    assert_eq!(Link::from_file(r#"{"input": [], "lanescope": 7}"#), Err(LinkError::Newer(7)));
    assert!(matches!(Link::from_file(r#"{"lanescope": 1}"#), Err(LinkError::Content(_))));
    assert_eq!(Link::from_file(r#"{"lanescope": 1, "input": "x", "later": 1}"#).unwrap().input, "x");
}

#[test]
fn a_bomb_is_refused() {
    use base64::Engine;
    // One block of fixed codes: a zero, then "repeat the last byte 258 times" in 13 bits, again and again.
    let start = [1, 1, 0, 0, 0, 1, 1, 0, 0, 0, 0];
    let repeat = [1, 1, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0];
    let bits: Vec<u8> = [&start[..], &repeat.repeat(MAX_UNPACKED_BYTES / 250)].concat();
    let bytes = bits.chunks(8).map(|bits| bits.iter().rfold(0, |byte, bit| byte << 1 | bit));
    let packed: Vec<u8> = [0x78, 0x9c].into_iter().chain(bytes).collect();
    let fragment = format!("1.{}", base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(packed));
    assert_eq!(Link::from_fragment(&fragment), Err(LinkError::TooLarge));
}

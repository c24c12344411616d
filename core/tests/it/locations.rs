//! Source lines, from metadata and from the comments of dumps.

use lanescope_core::compile::{Listing, ListingRow, Locations};
use lanescope_core::link::Link;
use lanescope_core::paste::{append_source, sources};
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{Flags, Input};

use crate::support::read;

fn locations(text: &str) -> Vec<String> {
    let document = read(text);
    assert!(!document.has_errors(), "{:?}", document.diagnostics);
    let function = &document.module.functions[0];
    let location = |inst| Locations::of(function).get(inst).map_or(String::new(), |it| it.to_string());
    function.all_insts().map(location).collect()
}

const DUMP: &str = "# Machine code for function f: NoPHIs, TracksLiveness
bb.0:
  $eax = MOV32rm $rdi, 1, $noreg, 0, $noreg, debug-location !7 :: (load (s32)); src/a.c:3:7
  DBG_VALUE $eax, $noreg, !\"a\", !DIExpression(), debug-location !8; a.c:2 line no:1
  $ecx = MOV32ri 1, debug-location !9; a (1).h:4:2 @[ C:\\b.h:5 @[ a.c:6:1 ] ]
  $edx = MOV32ri 2, debug-location !10; a.h:0 @[ a.c:8:3 ]
  $esi = MOV32ri 3, debug-location !11; a.c:0
  RET64 $eax ; see b.c:3
# End machine code for function f.
";

#[test]
fn a_dump_gives_locations_in_comments() {
    let inlined = "a (1).h:4:2, inlined at C:\\b.h:5, inlined at a.c:6:1";
    assert_eq!(locations(DUMP), ["src/a.c:3:7", "", inlined, "a.c:8:3", "", ""]);
}

#[test]
fn source_files_at_the_end_are_not_read_as_code() {
    let mut text = DUMP.to_owned();
    append_source(&mut text, "a.c", "// RUN: llc -mtriple=aarch64\nbody: |\n  $eax = MOV32ri 1\n");
    assert_eq!(locations(&text), locations(DUMP));
    assert!(read(&text).run_lines.is_empty());
}

#[test]
fn mir_gives_locations_as_metadata() {
    let text = r#"--- |
  target triple = "x86_64"
  define void @f() { ret void }
  !1 = !DIFile(filename: "a\5Cb.c", directory: "/src")
  !2 = distinct !DISubprogram(name: "file: !3", scope: !1, file: !1, line: 1)
  !3 = !DIFile(filename: "c.h", directory: "/src")
  !4 = distinct !DILexicalBlock(scope: !2, file: !3, line: 9)
  !5 = !DILocation(line: 10, column: 4, scope: !4, inlinedAt: !6)
  !6 = distinct !DILocation(line: 2, scope: !2)
...
---
name: f
body: |
  bb.0:
    $eax = MOV32ri 1, debug-location !5
    $ecx = MOV32ri 1, debug-location !DILocation(scope: !4, inlinedAt: !DILocation(line: 7, scope: !2))
    RET64 debug-location !99
...
"#;
    assert_eq!(locations(text), ["c.h:10:4, inlined at a\\b.c:2", "a\\b.c:7", ""]);
}

const INLINED: &str = "# Machine code for function f: NoPHIs, TracksLiveness
bb.0:
  $eax = MOV32ri 1, debug-location !7; src/a.c:2:7
  $ecx = MOV32ri 2, debug-location !8; b.h:4:2 @[ src/a.c:12:1 ]
  RET64 $eax, debug-location !9; src/a.c:12:3
# End machine code for function f.
# Machine code for function g: NoPHIs, TracksLiveness
bb.0:
  RET64 debug-location !10; src/a.c:13:3
# End machine code for function g.
";

fn with_source() -> String {
    let mut text = INLINED.to_owned();
    append_source(&mut text, "src/a.c", &(1..=13).map(|line| format!("text {line}\n")).collect::<String>());
    text
}

#[test]
fn a_listing_opens_the_line_of_the_selected_instruction() {
    let text = with_source();
    let function = &read(&text).module.functions[0];
    let listing = Listing::of(function, &sources(&text), function.all_insts().nth(1), None);
    let shown = |row: &ListingRow| match row {
        ListingRow::File { name, has_text } => format!("{name} {has_text}"),
        ListingRow::Gap => "...".to_owned(),
        ListingRow::Line(line) => {
            format!("{}{}", line.text, if line.is_selected { "!" } else { "" }) + &"+".repeat(line.insts)
        }
        ListingRow::Inst { text, .. } => text.clone(),
    };
    assert_eq!(
        listing.rows.iter().map(shown).collect::<Vec<_>>().join("|"),
        "src/a.c true|text 1|text 2+|text 3|text 4|text 5|...|text 9|text 10|text 11|text 12!++|text 13|\
         b.h false|b.h:4!+|$ecx = MOV32ri 2"
    );
    assert_eq!(listing.current, Some(listing.rows.len() - 1));
}

#[test]
fn a_link_to_one_function_holds_only_its_source_lines() {
    let mut link = Link { input: with_source(), ..Link::default() };
    let input = Input::read(&link.input, &Flags::default(), &Embedded).unwrap();
    assert!(link.keep_only(&input, 0, &Embedded));
    let kept = "*** Source of a.c from line 2 ***\n| text 2\n*** Source of a.c from line 12 ***\n| text 12\n";
    assert!(link.input.ends_with(kept) && link.input.matches("text ").count() == 2, "{}", link.input);
    assert!(!link.input.contains("src/"));
}

//! A link to one function holds nothing else, and has the same steps.

use lanescope_core::link::{LLC_OUTPUT, Link};
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{Flags, Input};

const LOG: &str = include_str!("links/two-functions.log");
/// `clang -O2 -g` on a file with a `secret_` enum, table and function beside `f`, then `llc`.
const WITH_DEBUG_INFO: &str = include_str!("links/debug-info.mir");
const MODULE: &str = include_str!("links/module.ll");

fn read(link: &Link) -> (Input, usize) {
    let input = Input::read(&link.input, &Flags::parse(&link.flags).unwrap(), &Embedded).unwrap();
    let index = link.function.as_ref().map_or(0, |name| input.position(name).unwrap());
    (input, index)
}

fn steps(link: &Link) -> Vec<String> {
    let (input, index) = read(link);
    let mut timeline = input.timeline(index).unwrap();
    timeline.finish();
    let last = timeline.last_step();
    let step = |step| {
        timeline.seek(step);
        format!("{:?} {}", timeline.name_step(step), timeline.explanation())
    };
    (1..=last).map(step).collect()
}

fn whole(text: &str, function: &str) -> Link {
    let flags = Input::read(text, &Flags::default(), &Embedded).unwrap().flags.to_string();
    Link { input: text.to_owned(), flags, function: Some(function.to_owned()), ..Link::default() }
}

/// Everything that must stay out is called `secret` or 424242.
fn cut(whole: &Link) -> Link {
    let (input, index) = read(whole);
    let mut link = whole.clone();
    assert!(link.keep_only(&input, index, &Embedded));
    let file = link.to_file().to_lowercase();
    assert!(!file.contains("secret") && !file.contains("424242"), "{}", link.input);
    assert_eq!(steps(&link), steps(whole));
    link
}

#[test]
fn a_dump_loses_its_other_functions() {
    let link = cut(&whole(LOG, "f"));
    assert!(link.input.contains("32B\t  %1:vgpr_32 = COPY %0:vgpr_32") && steps(&link).len() == 1);
}

#[test]
fn a_log_keeps_each_state_of_the_function() {
    let after = LOG.replace("Before", "After").replace("COPY %0:vgpr_32", "V_MOV_B32_e32 1, implicit $exec");
    let log = format!("clang -c /secret/a.cl\n{LOG}{after}");
    for text in
        [log.clone(), log.replace('\n', "\r\n"), log.lines().map(|line| format!("> {line}\n")).collect()]
    {
        assert!(steps(&cut(&whole(&text, "f"))).last().unwrap().contains("After Register Coalescer"));
    }
}

#[test]
fn a_log_keeps_the_processor_that_its_ir_gives_the_function() {
    let define = |name, group| {
        format!("define void @{name}() #{group} {{\n  store i32 424242, ptr null\n  ret void\n}}\n")
    };
    let groups = "attributes #0 = { \"target-cpu\"=\"gfx1010\" }\nattributes #1 = { \"secret\" }\n";
    let module =
        ["target triple = \"amdgcn\"\n", &define("f", 0), &define("secret_kernel", 1), groups].concat();
    let (input, index) = read(&cut(&whole(&(module + LOG), "f")));
    assert_eq!(input.document.module.functions[index].target.spec.cpu, "gfx1010");
}

#[test]
fn a_dump_keeps_its_own_intervals_and_reports() {
    let report = |name: &str| {
        format!(
            "*** Bad machine code: Trouble in {name} ***\n- function:    {name}\n- basic block: %bb.0\n\n"
        )
    };
    let intervals = "********** INTERVALS **********\n%0 [16r,32r:0) 0@16r\n%1 [32r,48r:0) 0@32r\n";
    let text = format!("{intervals}{LOG}{}{}", report("secret_kernel"), report("f"));
    let (input, _) = read(&cut(&whole(&text, "f")));
    assert_eq!(input.document.given.len(), 1);
    let messages: Vec<&str> = input.document.complaints.iter().map(|complaint| &*complaint.message).collect();
    assert_eq!(messages, ["Trouble in f"]);
}

#[test]
fn a_report_keeps_its_fields_but_not_their_folders() {
    let report = "*** Bad machine code: Trouble ***\n- function:    f\n- basic block: %bb.0\n\
                  - instruction: %1:vgpr_32 = COPY %0:vgpr_32, debug-location !7; /secret/a.cl:3:7\n";
    for above in ["Our secret project fails.\n", LOG] {
        let (input, _) = read(&cut(&whole(&format!("{above}{report}"), "f")));
        assert!(input.document.complaints[0].inst.is_some());
    }
}

#[test]
fn a_dump_names_source_files_without_their_folders() {
    let place = "COPY %0:vgpr_32, debug-location !7; /home/secret dir/a.h:3:7 @[ C:\\secret\\b.c:9:1 ]";
    let link = cut(&whole(&LOG.replace("COPY %0:vgpr_32", place), "f"));
    assert!(link.input.contains("; a.h:3:7 @[ b.c:9:1 ]"));
}

#[test]
fn debug_info_keeps_only_source_lines() {
    let link = cut(&whole(WITH_DEBUG_INFO, "f"));
    for kept in ["filename: \"debug-info.c\"", "line: 3, column: 22", "name: \"a\"", "Debug Info Version"] {
        assert!(link.input.contains(kept), "{kept} is not in {}", link.input);
    }
    assert!(!steps(&link).is_empty());
}

#[test]
fn what_a_function_refers_to_is_only_declared() {
    let link = cut(&Link { flags: "-run-pass=structurizecfg".into(), ..whole(MODULE, "f") });
    for declaration in [
        "@table = external dso_local addrspace(4) constant [2 x ptr], align 8\n",
        "@count = external addrspace(1) global i32\n",
        "@other_name = external addrspace(1) global i8\n",
        "declare dso_local i32 @callee(i32 %x) #1\n",
        "[ptr blockaddress(@f, %end)]\n",
        "$f = comdat any\n",
        "!llvm.module.flags = !{!0}\n",
    ] {
        assert!(link.input.contains(declaration), "{declaration} is not in {}", link.input);
    }
    assert_eq!(read(&link).0.names(), ["f"]);
}

#[test]
fn a_function_with_an_error_keeps_its_broken_line() {
    let broken = WITH_DEBUG_INFO.replace("$eax = COPY killed %1", "$eax = COPY killed %1 %1");
    let link = cut(&whole(&broken, "f"));
    assert!(link.input.contains("killed %1 %1") && read(&link).0.document.has_errors());
}

#[test]
fn a_bare_body_loses_its_neighbours_and_the_prose_around_it() {
    let body = |name: &str, value: u32| {
        format!(
            "; CHECK-LABEL: name: {name}\n; CHECK: %0:vgpr_32 = V_MOV_B32_e32 {value}, implicit $exec\n\
             ; CHECK: %1:vgpr_32 = COPY %0\n; CHECK: S_ENDPGM 0, implicit %1\n"
        )
    };
    let checks = [body("secret", 424242), body("f", 1), body("secret2", 424242)].concat();
    assert_eq!(read(&cut(&whole(&checks, "f"))).0.names(), ["f"]);
    let mail = "This is from our secret project.\n\n%0:vgpr_32 = COPY $vgpr0\n%1:vgpr_32 = COPY %0\n\nKeep it secret, please.\n";
    assert!(cut(&whole(mail, "pasted")).input.contains("COPY %0"));
}

#[test]
fn lines_cut_out_of_a_dump_lose_the_prose_around_them_and_keep_their_titles() {
    let state =
        |title, copied| format!("{title}:\n16B\t%0:vgpr_32 = COPY $vgpr0\n32B\t%1:vgpr_32 = COPY {copied}\n");
    let text = format!(
        "It fails in /home/secret.\n{}{}Keep this secret.\n",
        state("Before", "%0"),
        state("After", "$vgpr0")
    );
    assert!(steps(&cut(&whole(&text, "pasted")))[0].contains("After"));
}

#[test]
fn separate_excerpts_stay_separate() {
    let hunks = |start: &str| {
        format!(
            "--- a/secret.mir\n+++ b/secret.mir\n@@ -3,6 +3,6 @@\n{start}   bb.0:\n+    %0:vgpr_32 = COPY $vgpr0\n\
             @@ -140,3 +140,3 @@ secret\n+    %1:vgpr_32 = COPY %0\n     S_ENDPGM 0, implicit %1\n"
        )
    };
    let header = " name: pasted\n body: |\n";
    let broken = hunks(header).replace("implicit %1", "implicit %1 %1");
    for text in [hunks(""), hunks(" # Machine code for function pasted: NoPHIs\n"), hunks(header), broken] {
        let (input, index) = read(&cut(&whole(&text, "pasted")));
        assert!(input.document.module.functions[index].first_gap().is_some(), "{text}");
    }
}

#[test]
fn the_output_of_llc_is_cut_down_too() {
    let with_output = |output: &str| {
        let mut link = whole(WITH_DEBUG_INFO, "f");
        link.view.insert(LLC_OUTPUT.into(), output.into());
        cut(&link).view.get(LLC_OUTPUT).map(|kept| kept.as_str().unwrap().to_owned())
    };
    assert!(with_output(WITH_DEBUG_INFO).unwrap().contains("LEA64_32r"));
    assert_eq!(with_output("a secret that was on the clipboard"), None);
}

/// The first release wrote this link, to a function on which the compile and `llc -run-pass` part at step 12.
#[test]
fn a_link_keeps_the_answer_that_it_was_made_with() {
    let old = Link::from_fragment(include_str!("links/1-ties.txt")).unwrap();
    let continued = whole(&old.input, read(&old).0.names()[0]);
    for (link, twelfth) in [(old, "Joined `%4` into `%10`"), (continued, "Joined `%4` into `%8`")] {
        assert!(steps(&cut(&link))[11].contains(twelfth));
    }
}

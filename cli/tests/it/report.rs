//! `lanescope report`.

use serde_json::Value;

use super::compile::{Folder, has_llvm};
use super::{COPIES, lanescope};

#[test]
fn moves_are_listed_hottest_first_with_their_line_pass_and_reason() {
    if !has_llvm() {
        return;
    }
    let folder = Folder::new();
    let flags = "--clang clang-22 --save gcd.log -- --target=x86_64-linux-gnu -I inc -DSCALE=2";
    let text = folder.output_of(&format!("report gcd.c --json {flags}"));
    assert_eq!(folder.output_of("report gcd.log --json"), text);
    let report: Value = serde_json::from_str(&text).unwrap();
    let functions = report["functions"].as_array().unwrap();
    assert_eq!(functions.iter().map(|it| it["name"].as_str().unwrap()).collect::<Vec<_>>(), ["gcd", "mix"]);
    let moves = functions[0]["moves"].as_array().unwrap();
    let field = |name: &str| moves[0][name].as_str().unwrap();
    assert_eq!(
        (field("kind"), field("created_by"), moves[0]["loop_depth"].as_u64()),
        ("move", "phi-node-elimination", Some(1))
    );
    assert!(
        field("instruction").contains("COPY")
            && field("source").contains("gcd.c:2")
            && field("reason").contains("PHI")
    );

    let listed = |flags: &str| folder.output_of(&format!("report gcd.log --function gcd {flags}"));
    assert_eq!(
        listed("--all").matches(" = COPY ").count().min(listed("--all").matches("Made by").count()),
        moves.len()
    );
    assert_eq!(listed("--top 1").matches("Made by").count(), 1);
    assert!(listed("--top 1").contains("--all") && !listed("").contains("mix"));
}

#[test]
fn a_mir_file_is_refused() {
    let done = lanescope("report -", COPIES);
    assert!(done.status == 2 && done.err.contains("-print-after-all"), "{}", done.err);
}

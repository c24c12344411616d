//! The command that a test's `RUN:` line gives.

use super::sheet::{Row, line_of};
use crate::mir::Notes;

const RENAMED_PASSES: [(&str, &str); 6] = [
    ("simple-register-coalescing", "register-coalescer"),
    ("amdgpu-branch-relax", "branch-relaxation"),
    ("aarch64-branch-relax", "branch-relaxation"),
    ("expand-isel-pseudos", "finalize-isel"),
    ("si-insert-waits", "si-insert-waitcnts"),
    ("si-insert-skips", "si-late-branch-lowering"),
];

/// Flags that may have their value in the next word.
const TAKE_A_VALUE: [&str; 11] = [
    "-mtriple",
    "-march",
    "-mcpu",
    "-mattr",
    "-run-pass",
    "-passes",
    "-stop-before",
    "-stop-after",
    "-start-before",
    "-start-after",
    "-x",
];

/// The flags of the first line that runs `llc` or `opt`, each as one word with one dash.
/// The input and the output are left out.
pub fn words(rows: &[Row<'_>], notes: &mut Notes) -> Vec<String> {
    let mut command = String::new();
    let header = rows.iter().enumerate().take_while(|(_, row)| !row.starts_with("body:"));
    for (index, row) in header.filter(|(_, row)| matches!(row.first_byte(), b'#' | b';' | b'/' | b'R')) {
        let Some(part) = row.code().trim_start_matches(['#', ';', '/', ' ', '\t']).strip_prefix("RUN:")
        else {
            continue;
        };
        command.push_str(part.trim_end());
        if command.ends_with('\\') {
            command.pop();
        } else if let Some(flags) = std::mem::take(&mut command).split('|').find_map(flags_of) {
            return flags.into_iter().map(|flag| modernised(flag, line_of(index), notes)).collect();
        }
    }
    Vec::new()
}

fn flags_of(command: &str) -> Option<Vec<String>> {
    let mut words = command.split_whitespace().map(|word| word.replace(['\'', '"'], "")).peekable();
    words.find(|word| {
        let program = word.rsplit('/').next().unwrap_or(word).trim_start_matches('%');
        matches!(program.split('-').next(), Some("llc" | "opt" | "lanescope"))
    })?;
    let mut flags = Vec::new();
    while let Some(word) = words.next() {
        let flag = word.strip_prefix('-').filter(|rest| rest.starts_with('-')).unwrap_or(&word);
        let is_bare = flag.starts_with('-') && !flag.contains('=');
        if flag == "-o" {
            words.next();
        } else if TAKE_A_VALUE.contains(&flag)
            || (is_bare && words.peek().is_some_and(|next| next.parse::<u32>().is_ok()))
        {
            flags.extend(words.next().map(|value| format!("{flag}={value}")));
        } else if flag.len() > 1 && flag.starts_with('-') && !flag.starts_with("-o=") && flag != "-o-" {
            flags.push(flag.to_owned());
        }
    }
    Some(flags)
}

/// Today's name for a pass.
pub fn pass_name(name: &str) -> &str {
    RENAMED_PASSES.iter().find(|(old, _)| *old == name).map_or(name, |(_, new)| new)
}

fn modernised(flag: String, line: u32, notes: &mut Notes) -> String {
    let Some((name, passes)) = flag.split_once('=') else { return flag };
    for old in passes.split(',').filter(|&pass| pass_name(pass) != pass) {
        notes.repair(line, &format!("Renamed the pass `{old}` to `{}`", pass_name(old)));
    }
    format!("{name}={}", passes.split(',').map(pass_name).collect::<Vec<_>>().join(","))
}

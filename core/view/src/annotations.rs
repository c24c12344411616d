//! What is folded away until the user asks for it: debug instructions, locations and memory operands.
//!
//! These work on printed text, so that pictures, sentences and diffs all fold alike.

/// Each ends at the next comma. `::` begins the memory operands, which end the instruction.
const ANNOTATIONS: [&str; 6] =
    [" debug-location ", " debug-instr-number ", " !dbg ", " !tbaa ", " !DIAssignID ", " :: "];

/// An instruction of MIR or IR, without its annotations.
pub fn without_annotations(inst: &str) -> String {
    let (mut kept, mut rest) = (String::new(), inst);
    while let Some((at, word)) = first_annotation(rest) {
        kept.push_str(rest[..at].trim_end_matches(','));
        rest = if word == " :: " { "" } else { after_value(&rest[at + word.len()..]) };
    }
    kept + rest
}

fn first_annotation(text: &str) -> Option<(usize, &'static str)> {
    let mut is_quoted = false;
    text.bytes().enumerate().find_map(|(at, byte)| {
        is_quoted ^= byte == b'"';
        let words = ANNOTATIONS.into_iter().filter(|_| byte == b' ' && !is_quoted);
        words.map(|word| (at, word)).find(|(_, word)| text[at..].starts_with(word))
    })
}

/// A value is a number, a node such as `!12`, or a node written out in brackets.
fn after_value(text: &str) -> &str {
    let mut depth = 0;
    let end = text.bytes().position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth <= 0 && matches!(byte, b',' | b' ')
    });
    &text[end.unwrap_or(text.len())..]
}

/// A sentence whose code stands between backticks.
pub fn prose_without_annotations(words: &str) -> String {
    let piece =
        |(at, piece): (usize, &str)| if at % 2 == 1 { without_annotations(piece) } else { piece.into() };
    words.split('`').enumerate().map(piece).collect::<Vec<_>>().join("`")
}

pub fn is_debug_line(line: &str) -> bool {
    let line = line.trim_start();
    ["DBG_", "PSEUDO_PROBE ", "#dbg_"].iter().any(|word| line.starts_with(word))
        || line.contains("call void @llvm.dbg.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn annotations_go_and_operands_stay() {
        for (whole, folded) in [
            ("%1 = COPY %0, debug-location !180", "%1 = COPY %0"),
            ("RET debug-location !DILocation(line: 1, scope: !2)", "RET"),
            ("%1 = MOV32rm %0, debug-instr-number 3, debug-location !7 :: (load (s32))", "%1 = MOV32rm %0"),
            (
                "%a = load i32, ptr %p, !dbg !4, !tbaa !5, !amdgpu.noclobber !0",
                "%a = load i32, ptr %p, !amdgpu.noclobber !0",
            ),
            ("INLINEASM &\"a :: é debug-location \", 1", "INLINEASM &\"a :: é debug-location \", 1"),
        ] {
            assert_eq!(without_annotations(whole), folded);
        }
        assert_eq!(
            prose_without_annotations("Erased `X %0, debug-location !1`, a :: b."),
            "Erased `X %0`, a :: b."
        );
    }
}

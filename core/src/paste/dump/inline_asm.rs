//! A dump spells out the flag words of inline assembly, which MIR gives as numbers.

use crate::tables::Tables;

/// In the order of their bits.
const EXTRAS: [&str; 7] = [
    "[sideeffect]",
    "[alignstack]",
    "[inteldialect]",
    "[mayload]",
    "[maystore]",
    "[isconvergent]",
    "[unwind]",
];
/// From 1.
const KINDS: [&str; 7] = ["reguse", "regdef", "regdef-ec", "clobber", "imm", "mem", "func"];
const MEMORY_CONSTRAINTS: [&str; 28] = [
    "es", "i", "k", "m", "o", "v", "A", "Q", "R", "S", "T", "Um", "Un", "Uq", "Us", "Ut", "Uv", "Uy", "X",
    "Z", "ZB", "ZC", "Zy", "p", "ZQ", "ZR", "ZS", "ZT",
];
const IS_TIED: u32 = 1 << 31;

/// `&"nop" [sideeffect] [attdialect], $0:[reguse:GPR], %1` becomes `&"nop", 1, 65545, %1`.
pub fn numbered(code: &str, tables: &Tables) -> String {
    let dialect =
        ["[attdialect]", "[inteldialect]"].iter().find_map(|word| Some(code.rfind(word)? + word.len()));
    let Some((mut head, operands)) = dialect.map(|end| code.split_at(end)) else { return code.to_owned() };
    let mut extras = 0;
    while let Some((before, word)) =
        head.rsplit_once(' ').filter(|(_, word)| word.starts_with('[') && word.ends_with(']'))
    {
        extras |= EXTRAS.iter().position(|known| *known == word).map_or(0, |bit| 1 << bit);
        head = before;
    }
    let operands: Vec<&str> = operands.split(", ").collect();
    let mut new = format!("{head}, {extras}{}", operands[0]);
    for (position, operand) in operands.iter().enumerate().skip(1) {
        new.push_str(", ");
        let Some(group) = group_of(operand) else {
            new.push_str(operand);
            continue;
        };
        let is_member = |(index, operand): &(usize, &&str)| {
            group_of(operand).is_none()
                && !operand.starts_with('!')
                && !(*index > 0 && operand.starts_with("implicit"))
        };
        let count = operands[position + 1..].iter().enumerate().take_while(is_member).count();
        new.push_str(&(flag_word(group, tables) | (count as u32) << 3).to_string());
    }
    new
}

/// `reguse:GPR`, from `$0:[reguse:GPR]`.
fn group_of(operand: &str) -> Option<&str> {
    operand.strip_prefix('$')?.split_once(":[")?.1.strip_suffix(']')
}

fn flag_word(group: &str, tables: &Tables) -> u32 {
    let first = group.split(' ').next().unwrap_or(group);
    let (kind, constraint) = first.split_once(':').unwrap_or((first, ""));
    let from_one = |list: &[&str], word: &str| {
        list.iter().position(|known| *known == word).map_or(0, |at| at as u32 + 1)
    };
    let tie = group.split_once("tiedto:$").and_then(|(_, rest)| rest.split(' ').next()?.parse::<u16>().ok());
    let detail = match (tie, kind) {
        (Some(def), _) => IS_TIED | u32::from(def) << 16,
        (None, "mem" | "func") => from_one(&MEMORY_CONSTRAINTS, constraint) << 16,
        (None, _) => tables
            .find_class(&constraint.to_ascii_lowercase())
            .map_or(0, |class| (u32::from(class.0) + 1) << 16),
    };
    from_one(&KINDS, kind) | detail
}

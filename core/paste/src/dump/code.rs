//! Rewrites the lines of a dumped function as lines of a MIR body.

use super::sections::Section;
use super::{inline_asm, old, remarks};
use crate::mir::Notes;
use crate::shapes;
use crate::sheet::{Row, line_of};
use crate::tables::Bits;
use crate::tables::{PhysReg, Tables};
use crate::target::Target;

pub fn translate(rows: &mut [Row<'_>], section: &mut Section, target: &Target, notes: &mut Notes) {
    // A dump's syntax shows in its first lines.
    let mut sample = rows[section.rows.clone()].iter().filter(|row| !row.is_blank()).take(50);
    let is_old = sample.any(|row| shapes::is_old_dump_line(shapes::without_slot(row.code())));
    if is_old {
        notes.port(line_of(section.rows.start), "Rewrote a dump from before LLVM 7 in today's syntax");
    }
    let (mut block, mut last_code) = (None, None::<usize>);
    let mut in_bundle = false;
    for index in section.rows.clone() {
        let row = &mut rows[index];
        let slot = shapes::slot_prefix(row.code()).map(|(slot, rest)| (slot, row.text().len() - rest.len()));
        if let Some((_, length)) = slot {
            row.drop_start(length);
        }
        let code = row.code();
        if let Some((number, rest)) = shapes::block_number(code) {
            block = Some(number);
            section.block_slots.extend(slot.map(|(slot, _)| (number, slot)));
            if !code.starts_with("bb.") {
                row.rewrite(old::block_header(number, rest));
            }
        } else if let Some(list) =
            code.strip_prefix("; predecessors:").or(code.strip_prefix("Predecessors according to CFG:"))
        {
            let numbers = list.split([' ', ',']).filter_map(shapes::block_number).map(|(number, _)| number);
            section.predecessors.extend(block.map(|block| (block, numbers.collect())));
            row.clear();
        } else if !code.is_empty() && !code.starts_with([';', '#']) {
            section.slots.extend(slot.map(|(slot, _)| (line_of(index), slot)));
            if !is_old {
                drop_remarks(row, index, section, notes);
            }
            let code = row.code();
            // An old dump stars the instructions inside a bundle.
            let is_bundled = code.starts_with("* ") && last_code.is_some();
            if let Some(new) = instruction(code, is_old, target) {
                row.rewrite(new);
            }
            if let Some(last) = last_code.filter(|_| is_bundled != in_bundle) {
                let braced = format!("{} {}", rows[last].code(), if is_bundled { '{' } else { '}' });
                rows[last].rewrite(braced);
            }
            (in_bundle, last_code) = (is_bundled, Some(index));
        }
    }
    if let Some(last) = last_code.filter(|_| in_bundle) {
        let braced = format!("{} }}", rows[last].code());
        rows[last].rewrite(braced);
    }
}

/// The `{` that opens a bundle comes after the comment, where the parser would not see it.
fn drop_remarks(row: &mut Row<'_>, index: usize, section: &mut Section, notes: &mut Notes) {
    let code = row.code();
    let comment = remarks::comment(code);
    if let Some(at) =
        comment.filter(|&at| code[..at].contains("debug-location ") && !code.starts_with("DBG_"))
    {
        let location = code[at + 1..].trim_end_matches('{').trim();
        section.locations.push((line_of(index), location.into()));
    }
    match comment {
        Some(at) if code.ends_with(" {") => row.rewrite(format!("{} {{", &code[..at])),
        Some(at) => row.drop_end(code.len() - at),
        None => {}
    }
    if let Some(at) = remarks::remark(row.code()) {
        row.drop_end(row.code().len() - at);
        notes.repair(line_of(index), "Ignored a remark after an instruction");
    }
}

/// `None` if the line is MIR already.
pub fn instruction(code: &str, is_old: bool, target: &Target) -> Option<String> {
    let mut new = is_old.then(|| old::line(code, target.tables));
    type Step = fn(&str, &Tables) -> String;
    let steps: [(&str, Step); 5] = [
        ("DBG_LABEL \"", |code, _| code.replacen("DBG_LABEL ", "DBG_LABEL !", 1)),
        ("INLINEASM", inline_asm::numbered),
        ("<regmask", named_mask),
        ("%stack.", unnamed_stack),
        (" !", without_metadata),
    ];
    for (sign, step) in steps {
        let code = new.as_deref().unwrap_or(code);
        if code.contains(sign) {
            new = Some(step(code, target.tables));
        }
    }
    new
}

/// `<regmask $a $b and 900 more...>` becomes the target's mask that has those registers and that many.
fn named_mask(code: &str, tables: &Tables) -> String {
    let found = || {
        let (before, rest) = code.split_once("<regmask")?;
        let (list, after) = rest.split_once('>')?;
        let names = list.split(' ').filter_map(|word| word.strip_prefix(['$', '%']));
        let shown: Vec<PhysReg> =
            names.map(|name| tables.find_reg(&name.to_ascii_lowercase())).collect::<Option<_>>()?;
        let more: usize = list.split(' ').find_map(|word| word.parse().ok()).unwrap_or(0);
        let fits = |mask: &[u32]| {
            shown.iter().all(|reg| Bits(mask).has(reg.index()))
                && mask.iter().map(|word| word.count_ones() as usize).sum::<usize>()
                    == shown.len().saturating_add(more)
        };
        let named = tables.reg_mask_names().find(|name| tables.find_reg_mask(name).is_some_and(fits));
        let listed = || {
            let names: Vec<String> = shown.iter().map(|&reg| format!("${}", tables.reg_name(reg))).collect();
            (more == 0 && !names.is_empty()).then(|| format!("CustomRegMask({})", names.join(",")))
        };
        let mask = named.filter(|_| !list.contains("...") || more > 0).map(str::to_owned).or_else(listed)?;
        Some(format!("{before}{mask}{after}"))
    };
    found().unwrap_or_else(|| code.to_owned())
}

/// `%stack.0.buffer` names an IR value, and a dump comes with no IR.
fn unnamed_stack(code: &str, _: &Tables) -> String {
    let mut parts = code.split("%stack.");
    let mut new = parts.next().unwrap_or("").to_owned();
    for part in parts {
        let (id, rest) = part.split_at(part.bytes().take_while(u8::is_ascii_digit).count());
        new.extend(["%stack.", id, &rest[rest.find([',', ')', ' ']).unwrap_or(rest.len())..]]);
    }
    new
}

/// A dump does not show the metadata that it refers to. Debug instructions keep theirs, as operands.
fn without_metadata(code: &str, _: &Tables) -> String {
    if code.contains("DBG_") {
        return code.to_owned();
    }
    // Only what follows the last string can be metadata.
    let (quoted, rest) = code.split_at(code.contains('"').then(|| code.rfind("\", ")).flatten().unwrap_or(0));
    let mut rest = rest.to_owned();
    if let Some(start) = rest.find(" debug-location ") {
        let length = [" ::", ";", " {"].iter().filter_map(|end| rest[start..].find(end)).min();
        let start_with_comma = rest[..start].trim_end_matches(',').len();
        rest.replace_range(start_with_comma..length.map_or(rest.len(), |length| start + length), "");
    }
    let mut pieces = rest.split(", !");
    let first = pieces.next();
    let tails =
        pieces.map(|piece| &piece[piece.find([',', ')', ';']).or(piece.find(" {")).unwrap_or(piece.len())..]);
    [quoted].into_iter().chain(first).chain(tails).collect()
}

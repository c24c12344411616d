//! Prints blocks.

use cranelift_entity::{EntityRef, EntitySet};

use super::inst::{self, write_block, write_reg};
use super::write_number;
use crate::mir::{Block, Function, Operand, Reg, VReg};
use crate::tables::LaneMask;

/// What a file needs of its instructions, beyond what each says alone.
#[derive(Default)]
pub struct Style {
    /// The registers whose class is printed after the opcode too, since nothing else would give it.
    pub classed_uses: EntitySet<VReg>,
    pub wave32_vcc: Option<(Reg, Reg)>,
    /// With no IR function, `llc` refuses the names of IR blocks.
    pub lacks_ir_names: bool,
    /// Nor does it take references to IR values and unnamed blocks that are not there.
    pub lacks_ir_values: bool,
    /// For an excerpt: no operand begins after so many bytes.
    pub enough_bytes: Option<usize>,
}

impl Style {
    /// The `registers:` table holds the first `listed` registers.
    pub fn for_file(function: &Function, listed: usize) -> Style {
        let mut classed_uses = EntitySet::with_capacity(function.vregs.len());
        classed_uses.extend(function.vregs.keys());
        for inst in function.all_insts() {
            let leading = inst::leading_defs(function.operands(inst));
            for (position, operand) in function.operands(inst).iter().enumerate() {
                if let Operand::Reg(def) = operand
                    && let Some(reg) = def.reg.vreg().filter(|_| def.is_def())
                    && (position < leading || (reg.index() < listed && function.vregs[reg].name.is_empty()))
                {
                    classed_uses.remove(reg);
                }
            }
        }
        let lacks_ir = !function.header.ir.defines(&function.header.name);
        Style {
            enough_bytes: None,
            classed_uses,
            wave32_vcc: function.wave32_vcc(),
            lacks_ir_names: lacks_ir,
            lacks_ir_values: lacks_ir,
        }
    }
}

pub fn write(function: &Function, style: &Style, margin: &str, out: &mut String) {
    if function.target.is_plain() {
        return super::plain::write_body(function, out);
    }
    for (position, &block) in function.layout.iter().enumerate() {
        if position > 0 {
            out.push('\n');
        }
        out.push_str(margin);
        write_header(function, block, style, margin, out);
        let before_lists = out.len();
        write_successors(function, block, function.layout.get(position + 1).copied(), margin, out);
        write_live_ins(function, block, margin, out);
        if out.len() > before_lists && function.first_inst(block).is_some() {
            out.push('\n');
        }
        for inst in function.block_insts(block) {
            let is_inside = function.insts[inst].inside_bundle;
            let goes_on = function.next_inst(inst).is_some_and(|next| function.insts[next].inside_bundle);
            out.push_str(margin);
            out.push_str(if is_inside { "    " } else { "  " });
            inst::write(function, inst, style, out);
            match (is_inside, goes_on) {
                (false, true) => out.push_str(" {\n"),
                (true, false) => out.extend(["\n", margin, "  }\n"]),
                _ => out.push('\n'),
            }
        }
    }
}

fn write_header(function: &Function, block: Block, style: &Style, margin: &str, out: &mut String) {
    let data = &function.blocks[block];
    let name = function.text(data.name);
    out.push_str("bb.");
    write_number(data.number, out);
    if !name.is_empty() && !style.lacks_ir_names {
        out.extend([".", name]);
    }
    let alignment = (data.log2_align > 0).then(|| format!("align {}", 1u64 << data.log2_align.min(63)));
    let written = function.text(data.attributes).split(',').map(str::trim);
    let mut attributes = written
        .filter(|word| {
            !(word.is_empty() || word.starts_with("align ") || style.lacks_ir_values && word.contains("%ir-"))
        })
        .chain(alignment.as_deref());
    if let Some(first) = attributes.next() {
        out.extend([" (", first]);
        out.extend(attributes.flat_map(|word| [", ", word]));
        out.push(')');
    }
    out.push(':');
    if !name.is_empty() && style.lacks_ir_names {
        out.extend(["\n", margin, "  ; ", name]);
    }
    out.push('\n');
}

fn write_successors(function: &Function, block: Block, next: Option<Block>, margin: &str, out: &mut String) {
    let edges = &function.blocks[block].successors;
    // An empty list is printed only to stop a reader from guessing.
    if edges.is_empty() && function.implied_successors(block, next).is_empty() {
        return;
    }
    out.extend([margin, "  successors:"]);
    let is_weighted = edges.iter().all(|edge| edge.probability.is_some());
    for (position, edge) in edges.iter().enumerate() {
        out.push_str(if position == 0 { " " } else { ", " });
        write_block(function, edge.block, out);
        if let Some(probability) = edge.probability.filter(|_| is_weighted) {
            out.push('(');
            write_hex(probability.into(), b"0123456789abcdef", 8, out);
            out.push(')');
        }
    }
    out.push('\n');
}

fn write_live_ins(function: &Function, block: Block, margin: &str, out: &mut String) {
    let data = &function.blocks[block];
    if data.live_ins.is_empty() && data.unknown_live_ins.is_empty() {
        return;
    }
    out.extend([margin, "  liveins:"]);
    let mut separator = " ";
    for live_in in &data.live_ins {
        out.push_str(std::mem::replace(&mut separator, ", "));
        write_reg(function, live_in.reg.into(), out);
        if live_in.lanes != LaneMask::ALL {
            out.push(':');
            write_hex(live_in.lanes.0, b"0123456789ABCDEF", 16, out);
        }
    }
    if !data.unknown_live_ins.is_empty() {
        out.extend([separator, function.text(data.unknown_live_ins)]);
    }
    out.push('\n');
}

/// Allocated code has millions of these, and `write!` pads a character at a time.
fn write_hex(number: u64, digits: &[u8; 16], width: usize, out: &mut String) {
    let text: [u8; 16] = std::array::from_fn(|place| digits[(number >> (60 - 4 * place) & 15) as usize]);
    out.push_str("0x");
    out.push_str(str::from_utf8(&text[16 - width..]).unwrap_or_default());
}

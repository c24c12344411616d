//! A function: its parameters, its blocks, and the rules that every pass relies on.

use std::sync::Arc;

use super::inst::{InstReader, ends_inst};
use super::names::Names;
use super::tokens::{Cursor, Kind, Token};
use super::types::{parse_type, starts_type};
use super::{ParseError, Result};
use crate::sorting::Sorting;
use crate::{Block, Function, Header, Op, Type, Types, Value};

/// Reads from `define`, and leaves the cursor on the closing brace.
pub fn function(cursor: &mut Cursor, types: &mut Types) -> Result<Function> {
    let (mut f, mut names) = (Function::default(), Names::default());
    f.header = Arc::new(header(cursor, types, &mut f, &mut names)?);
    let mut phis = Vec::new();
    while f.blocks.is_empty() || cursor.token.text != "}" {
        if cursor.token.text.starts_with("uselistorder") {
            // The order of uses is lost in any case, and a stale directive is an error.
            cursor.skip();
            while !ends_inst(cursor) {
                cursor.item()?;
            }
            continue;
        }
        let block = label(cursor, &mut f, &mut names)?;
        while f.terminator(block).is_none() {
            let start = cursor.token;
            if matches!(start.kind, Kind::Label | Kind::Close | Kind::End) {
                return Err(cursor.expected(&format!("a terminator to end `%{}`", f.block_name(block))));
            }
            let inst = InstReader::new(cursor, types, &mut f, &mut names).read()?;
            if f.op(inst) == Op::Phi {
                if f.phis(block).len() != f.blocks[block].insts.len() {
                    return Err(cursor.error(start, "a PHI must be at the top of its block".into()));
                }
                phis.push((inst, block, start));
            } else if f.values[inst].blocks.contains(&f.entry()) {
                return Err(cursor.error(start, "nothing may branch to the entry block".into()));
            }
            f.insert(inst, block, f.blocks[block].insts.len());
        }
        if cursor.token.kind == Kind::End {
            return Err(cursor.expected("`}` to end the function"));
        }
    }
    names.check(&f, types, cursor)?;
    for (phi, block, start) in phis {
        match_phi_to_edges(&mut f, phi, block).map_err(|cause| cursor.error(start, cause))?;
    }
    Ok(f)
}

pub fn defined_twice(cursor: &Cursor, at: Token) -> ParseError {
    cursor.error(at, format!("`{}` is defined twice", at.text))
}

fn label<'a>(cursor: &mut Cursor<'a>, f: &mut Function, names: &mut Names<'a>) -> Result<Block> {
    let start = cursor.token;
    let name = (start.kind == Kind::Label).then(|| cursor.skip().text);
    let block = names.define_block(f, name).ok_or_else(|| defined_twice(cursor, start))?;
    f.place_block(block, None);
    Ok(block)
}

fn header<'a>(
    cursor: &mut Cursor<'a>,
    types: &mut Types,
    f: &mut Function,
    names: &mut Names<'a>,
) -> Result<Header> {
    let mut header = Header { line: cursor.token.line, ..Header::default() };
    while cursor.token.kind != Kind::Global {
        header.is_kernel |= cursor.token.text.ends_with("_kernel");
        advance(cursor, "the function's name")?;
    }
    header.name = cursor.bump().text[1..].trim_matches('"').into();
    cursor.expect("(")?;
    while !cursor.eat(")") {
        if cursor.eat(",") || cursor.eat("...") {
            continue;
        }
        let ty = parse_type(cursor, types)?;
        let mut is_uniform = header.is_kernel;
        while cursor.token.kind != Kind::Local && !matches!(cursor.token.text, "," | ")") {
            is_uniform |= cursor.token.text == "inreg";
            advance(cursor, "`)`")?;
        }
        let start = cursor.token;
        let name = (start.kind == Kind::Local).then(|| cursor.bump().text);
        let param = names.define_value(f, name).ok_or_else(|| defined_twice(cursor, start))?;
        f.values[param].ty = ty;
        header.params.push(param);
        header.uniform_params.extend(is_uniform.then_some(param));
    }
    while !cursor.eat("{") {
        if matches!(cursor.token.text, "prefix" | "prologue" | "personality") {
            // The type and the constant that follow may have braces of their own.
            cursor.bump();
            if starts_type(cursor) && parse_type(cursor, types)? != Type::VOID {
                advance(cursor, "a constant")?;
            }
        } else {
            advance(cursor, "`{` to start the function")?;
        }
    }
    header.has_entry_label = cursor.token.kind == Kind::Label;
    header.text = std::mem::take(&mut cursor.echo);
    Ok(header)
}

/// Passes one token, or one bracketed group, on the way to `goal`.
fn advance(cursor: &mut Cursor, goal: &str) -> Result<()> {
    match cursor.token.kind {
        Kind::End | Kind::Invalid | Kind::Definition | Kind::Label | Kind::Close => {
            Err(cursor.expected(goal))
        }
        _ => cursor.item(),
    }
}

/// Refuses a PHI that lacks a predecessor or names a stranger. Repeats beyond one entry for each edge go.
fn match_phi_to_edges(f: &mut Function, phi: Value, block: Block) -> std::result::Result<(), String> {
    let (mut listed, mut real) = (f.values[phi].blocks.to_vec(), f.predecessors(block).to_vec());
    listed.order();
    real.order();
    if let Some(&from) = real.iter().find(|from| listed.binary_search(from).is_err()) {
        return Err(format!("this PHI has no value for the edge from `%{}`", f.block_name(from)));
    }
    for entries in listed.chunk_by(|a, b| a == b) {
        let from = entries[0];
        let edges = real.partition_point(|&it| it <= from) - real.partition_point(|&it| it < from);
        if edges == 0 {
            return Err(format!("this PHI names `%{}`, which does not branch here", f.block_name(from)));
        }
        for _ in edges..entries.len() {
            f.remove_incoming(phi, from);
        }
    }
    Ok(())
}

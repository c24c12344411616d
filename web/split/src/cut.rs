//! Makes each part from a copy of the whole module.
//!
//! The first part owns the memory, the data and the tables, and exports what the others import. Those
//! put their entries at the end of the function table, which is where the stubs call them.

use anyhow::{Context, Result};
use walrus::ir::Value;
use walrus::passes::gc;
use walrus::{
    ConstExpr, ElementItems, ElementKind, ExportItem, FunctionBuilder, FunctionId, FunctionKind, GlobalKind,
    ImportedFunction, Module, TableId,
};

use crate::plan::Plan;

/// Both are in `web/src/worker/parts.rs` too.
const LOADER: &str = "load_part";
const FIRST: &str = "first";

pub fn later(module: &mut Module, plan: &Plan, part: usize) -> Result<()> {
    let (functions, (table, first_slot)) = (functions(module), table_end(module)?);
    (module.start, module.imports, module.exports, module.data, module.elements) = Default::default();
    for (name, item) in shareable(module) {
        let imports = &mut module.imports;
        match item {
            ExportItem::Function(id) => {
                let function = module.funcs.get_mut(id);
                if plan.is_imported(id.index(), part) || matches!(function.kind, FunctionKind::Import(_)) {
                    let (import, ty) = (imports.add(FIRST, &name, id), function.ty());
                    function.kind = FunctionKind::Import(ImportedFunction { import, ty });
                }
            }
            ExportItem::Table(id) => {
                let table = module.tables.get_mut(id);
                (table.import, table.maximum) = (Some(imports.add(FIRST, &name, id)), None);
                table.elem_segments.clear();
            }
            ExportItem::Memory(id) => {
                let memory = module.memories.get_mut(id);
                memory.import = Some(imports.add(FIRST, &name, id));
                memory.data_segments.clear();
            }
            ExportItem::Global(id) => {
                module.globals.get_mut(id).kind = GlobalKind::Import(imports.add(FIRST, &name, id));
            }
            ExportItem::Tag(_) => {}
        }
    }
    for (slot, &(entry, _)) in (first_slot..).zip(&plan.entries).filter(|(_, entry)| entry.1 == part) {
        let kind = ElementKind::Active { table, offset: ConstExpr::Value(Value::I32(slot)) };
        let element = module.elements.add(kind, ElementItems::Functions(vec![functions[entry]]));
        module.tables.get_mut(table).elem_segments.insert(element);
    }
    gc::run(module);
    Ok(())
}

/// Exports from `first` what `later` imports.
pub fn share(first: &mut Module, later: &Module) {
    for (name, item) in shareable(first) {
        if later.imports.find(FIRST, &name).is_some() && first.exports.iter().all(|it| it.name != name) {
            first.exports.add(&name, item);
        }
    }
}

pub fn first(module: &mut Module, plan: &Plan) -> Result<()> {
    let (functions, (table, first_slot)) = (functions(module), table_end(module)?);
    let loader = module.exports.get_func(LOADER)?;
    for (slot, &(entry, part)) in (first_slot..).zip(&plan.entries) {
        let function = module.funcs.get_mut(functions[entry]);
        let (ty, arguments) = (function.ty(), function.kind.unwrap_local().args.clone());
        let signature = module.types.get(ty).clone();
        let mut builder = FunctionBuilder::new(&mut module.types, signature.params(), signature.results());
        let mut body = builder.func_body();
        body.i32_const(part.try_into()?).call(loader);
        arguments.iter().for_each(|&argument| _ = body.local_get(argument));
        body.i32_const(slot).call_indirect(ty, table);
        function.kind = FunctionKind::Local(builder.local_func(arguments));
    }
    let table = module.tables.get_mut(table);
    (table.initial, table.maximum) = (table.initial + plan.entries.len() as u64, None);
    gc::run(module);
    Ok(())
}

fn functions(module: &Module) -> Vec<FunctionId> {
    module.funcs.iter().map(|function| function.id()).collect()
}

/// Each with the name that it is exported by.
fn shareable(module: &Module) -> Vec<(String, ExportItem)> {
    let functions = module.funcs.iter().map(|it| ExportItem::Function(it.id()));
    let tables = module.tables.iter().map(|it| ExportItem::Table(it.id()));
    let memories = module.memories.iter().map(|it| ExportItem::Memory(it.id()));
    let globals = module.globals.iter().map(|it| ExportItem::Global(it.id()));
    let all = functions.chain(tables).chain(memories).chain(globals);
    all.enumerate().map(|(position, item)| (position.to_string(), item)).collect()
}

fn table_end(module: &Module) -> Result<(TableId, i32)> {
    let table = module.tables.main_function_table()?.context("there is no function table")?;
    Ok((table, module.tables.get(table).initial.try_into()?))
}

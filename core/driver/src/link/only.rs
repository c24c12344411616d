//! Takes all that is not about one function out of a link.

use serde_json::Value;

use super::{LLC_OUTPUT, Link};
use crate::compile::{Location, Locations, named_lines};
use crate::paste::{self, Form};
use crate::target::TableSource;
use crate::timeline::{Flags, Input};

impl Link {
    /// Keeps the function at `index` of `input`, which was read from this link's text, and the same steps.
    /// Returns false, and changes nothing, if there is no such function.
    pub fn keep_only(&mut self, input: &Input, index: usize, tables: &dyn TableSource) -> bool {
        let whole = std::mem::take(&mut self.input);
        let is_cut = self.hold_only(&whole, input, index, tables);
        if !is_cut {
            self.input = whole;
        }
        is_cut
    }

    /// `keep_only`, for a link that has no copy of the `whole` text.
    pub fn hold_only(&mut self, whole: &str, input: &Input, index: usize, tables: &dyn TableSource) -> bool {
        let Some(text) = only(input, whole, index) else { return false };
        let text = with_source_lines(text, whole, input, index);
        let name = input.names()[index];
        // The `RUN:` line is gone, so the flags have to say everything.
        (self.input, self.flags) = (text, input.flags.to_string());
        // A function of a log can be read twice: as it was reported, and through all its states.
        self.function = (input.document.form == Form::Dump).then(|| name.to_owned());
        if let Some(Value::String(output)) = self.view.remove(LLC_OUTPUT) {
            let kept = only_of_output(&output, name, input, tables);
            self.view.extend(kept.map(|kept| (LLC_OUTPUT.to_owned(), kept.into())));
        }
        true
    }

    /// Gives the second run the function at `index` of `input`, which was read from `whole`.
    pub fn compare_with_only(&mut self, whole: &str, input: &Input, index: usize) -> bool {
        self.compare_input =
            only(input, whole, index).map(|text| with_source_lines(text, whole, input, index));
        self.compare_input.is_some()
    }
}

fn only(input: &Input, text: &str, index: usize) -> Option<String> {
    match input.document.form {
        Form::Ir => input.ir.functions.get(index).map(|function| input.standalone_ir(function)),
        _ => input.document.excerpt(text, index),
    }
}

/// Adds to `excerpt` the lines of the source files in `whole` that its instructions come from.
fn with_source_lines(excerpt: String, whole: &str, input: &Input, index: usize) -> String {
    let sources = paste::sources(whole);
    let Some(function) = (!sources.is_empty()).then(|| input.document.module.function(index)).flatten()
    else {
        return excerpt;
    };
    let mut locations: Vec<Location> = excerpt.lines().filter_map(Location::on_line).collect();
    if input.document.form == Form::Mir {
        locations.extend(function.all_insts().filter_map(|inst| Locations::of(&function).get(inst)));
    }
    let lines = named_lines(&sources, locations);
    excerpt + &lines
}

/// What the function `name` is compared with.
fn only_of_output(text: &str, name: &str, input: &Input, tables: &dyn TableSource) -> Option<String> {
    let flags = Flags { target: input.flags.target.clone(), ..Flags::default() };
    let output = Input::read(text, &flags, tables).ok()?;
    only(&output, text, output.position(name).or((output.names().len() == 1).then_some(0))?)
}

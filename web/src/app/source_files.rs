//! A source file is not an input. It joins the input that was compiled from it.

use std::rc::Rc;

use lanescope_core::compile::{ListingRow, file_name};
use lanescope_core::paste::append_source;
use lanescope_model::{Action, Notice};
use lanescope_protocol::{ListProgram, Side, Text};

use super::store::Store;
use crate::{activity, glue};

const EXTENSIONS: [&str; 12] = ["c", "C", "cc", "cpp", "cxx", "c++", "cl", "cu", "hip", "h", "hh", "hpp"];
const MOST_BYTES: u32 = 16 << 20;

pub fn is_source(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
}

/// `otherwise` gets a file that the open function does not come from, and that is not named like a source.
pub fn add(store: &Rc<Store>, file: web_sys::File, otherwise: fn(&Rc<Store>, web_sys::File)) {
    let store = store.clone();
    activity::spawn(async move {
        let name = file.name();
        let added = match is_wanted(&store, &name).await {
            true => append(&store, &file).await,
            false if is_source(&name) => Err(how_to_compile(&name)),
            false => return otherwise(&store, file),
        };
        store.act(added.map_or_else(|words| Action::Notify(Some(Notice::Error(words))), Action::AddSource));
    });
}

async fn is_wanted(store: &Store, name: &str) -> bool {
    let Some(frame) = store.model().frame(Side::First) else { return false };
    let listing = store.runner.engine().ask(ListProgram { frame, selected: None, preferred: None }).await;
    let is_named =
        |row: &ListingRow| matches!(row, ListingRow::File { name: path, .. } if file_name(path) == name);
    listing.is_ok_and(|program| program.listing.rows.iter().any(is_named))
}

/// The whole text of the input, with the file at its end.
async fn append(store: &Rc<Store>, file: &web_sys::File) -> Result<Text, String> {
    let name = file.name();
    if file.size() > f64::from(MOST_BYTES) {
        return Err(format!("{name} is larger than {} MiB, the most for a source file.", MOST_BYTES >> 20));
    }
    let source = glue::read_file(file).await;
    let source = source.map_err(|error| format!("{name} could not be read: {}", glue::cause(error)))?;
    let mut addition = String::from("\n");
    append_source(&mut addition, &name, &String::from(source));
    store.gather();
    Ok(Text::of_value(glue::appended(store.model().document.setup.text.to_value(), &addition)))
}

fn how_to_compile(name: &str) -> String {
    let (target, threads) = match name.ends_with(".cl") {
        true => (
            " --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib",
            format!(" To watch its threads, run `lanescope open {name} -passes=pipeline`."),
        ),
        false => ("", String::new()),
    };
    format!(
        "{name} is source code, and the page has no compiler. Run `lanescope open {name} -- -O2{target}`, or open \
         the log from `clang -O2{target} -g -S -emit-llvm {name} -o - | llc -print-after-all -filetype=null 2> compile.log`.{threads}"
    )
}

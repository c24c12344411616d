//! Reads the user's changes to a wavefront's inputs: `%x=3 %y=1.5,2 [0x1000]=7 seed=1 threads=4`.

use crate::check::wavefront::{SEED, THREADS};
use crate::ir::Function;
use crate::ir::interpret::Inputs;

fn number(text: &str) -> Result<u64, String> {
    let read = match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => text.parse::<i64>().ok().map(i64::cast_unsigned),
    };
    read.ok_or_else(|| format!("“{text}” is not a whole number"))
}

/// A number in hexadecimal is the word's bits, also for a float.
fn word(text: &str, is_float: bool) -> Result<u32, String> {
    if (is_float || text.contains('.')) && !text.starts_with("0x") {
        return text.parse().map(f32::to_bits).map_err(|_| format!("“{text}” is not a number"));
    }
    let value = number(text)?;
    let signed = i32::try_from(value.cast_signed()).map(i32::cast_unsigned);
    u32::try_from(value).or(signed).map_err(|_| format!("{text} does not fit in 32 bits"))
}

/// A list of values is dealt to the threads in turn.
pub fn read(function: &Function, text: &str) -> Result<Inputs, String> {
    let terms =
        text.split_whitespace().map(|term| term.split_once('=').ok_or_else(|| format!("“{term}” has no =")));
    let terms: Vec<(&str, &str)> = terms.collect::<Result<_, _>>()?;
    let setting =
        |name, default| terms.iter().rfind(|term| term.0 == name).map_or(Ok(default), |term| number(term.1));
    let threads = setting("threads", THREADS as u64)?;
    if !(1..=Inputs::MAX_THREADS as u64).contains(&threads) {
        return Err(format!("a wavefront has 1 to {} threads", Inputs::MAX_THREADS));
    }
    let mut inputs = Inputs::seeded(function, setting("seed", SEED)?, threads as usize);
    for &(name, values) in terms.iter().filter(|term| !matches!(term.0, "seed" | "threads")) {
        if let Some(address) = name.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            inputs.memory.edits.insert(number(address)?, word(values, false)?);
            continue;
        }
        let names = Vec::from_iter(inputs.words.iter().map(|word| &*word.name));
        let at = names.iter().position(|known| known.trim_start_matches('%') == name.trim_start_matches('%'));
        let at = at.ok_or_else(|| format!("there is no input named {name}, only {}", names.join(", ")))?;
        let input = &mut inputs.words[at];
        let values: Vec<u32> =
            values.split(',').map(|value| word(value, input.is_float)).collect::<Result<_, _>>()?;
        if input.uniform && values.len() > 1 {
            return Err(format!("{name} is uniform, so it takes one value"));
        }
        input.values.iter_mut().zip(values.iter().cycle()).for_each(|(old, &new)| *old = new);
    }
    Ok(inputs)
}

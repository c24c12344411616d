//! Plants a difference in the text of a log.

use std::collections::BTreeMap;

use super::Parting;

const TITLE: &str = "# *** IR Dump After ";

/// Adds a digit to one number in one dump of each function, and says after which pass.
pub fn one_dump_of_each_function(log: &str) -> (String, BTreeMap<String, Parting>) {
    let mut dumps: Vec<String> = log.split(TITLE).map(str::to_owned).collect();
    let mut functions: BTreeMap<String, Vec<(usize, String)>> = BTreeMap::new();
    for (position, dump) in dumps.iter().enumerate() {
        if let Some((function, pass)) = names(dump) {
            functions.entry(function.to_owned()).or_default().push((position, pass.to_owned()));
        }
    }
    let (mut random, mut partings) = (fastrand::Rng::with_seed(functions.len() as u64), BTreeMap::new());
    for (function, passes) in functions {
        random.seed(random.get_seed() ^ passes.len() as u64);
        let chosen = random.usize(..passes.len());
        let (position, pass) = &passes[chosen];
        if let Some(end) = random.choice(immediates(&dumps[*position])) {
            dumps[*position].insert(end, '1');
            let run = passes[..=chosen].iter().filter(|(_, other)| other == pass).count();
            partings.insert(function, Some((pass.clone(), run as u64)));
        }
    }
    (dumps.join(TITLE), partings)
}

fn names(dump: &str) -> Option<(&str, &str)> {
    let (title, rest) = dump.split_once(") ***:\n")?;
    Some((rest.strip_prefix("# Machine code for function ")?.split(':').next()?, title.rsplit('(').next()?))
}

/// Where each operand ends that is a positive number, in an instruction that writes a register.
fn immediates(dump: &str) -> Vec<usize> {
    let lines = dump.lines().take_while(|line| !line.starts_with("# End machine code"));
    let lines = lines.filter(|line| line.contains(" = ") && !line.contains("SUBREG"));
    let code = lines.filter_map(|line| line.split(" :: ").next()?.split(';').next());
    let operands = code.flat_map(|line| line.split(", ").skip(1));
    let numbers = operands.filter(|operand| operand.parse::<u16>().is_ok_and(|number| number > 0));
    numbers.map(|number| number.as_ptr() as usize - dump.as_ptr() as usize + number.len()).collect()
}

//! The guilty pass of a compile that failed, and the code before it.

use lanescope_core::compile::{Guilty, Start};
use lanescope_core::mir::{Function, Reading, print};
use lanescope_core::target::Embedded;
use lanescope_core::timeline::{Flags, Input, Timeline};

use crate::compile::{Loaded, without_repeats};
use crate::{Error, Result, output};

/// The code before the guilty pass.
pub struct Before {
    pub function: Function,
    /// They run that pass if we have it.
    pub flags: Flags,
    /// With which `llc` should fail on the code.
    pub llc_flags: String,
    /// A dump lacks some of what MIR has.
    pub is_from_compiler: bool,
}

pub fn describe(guilty: &Guilty) -> String {
    let message = guilty.message.as_ref().map(|message| format!("\n  {message}")).unwrap_or_default();
    format!("{guilty}{message}")
}

pub fn tell(guilty: &Guilty) {
    output::tell(&format!("error: {}", describe(guilty)));
    if let Some(start) = &guilty.start {
        output::tell(&format!(
            "note: `run --export-step 0` writes the code before `{}` as a test, and `reduce --test 'llc {}'` shrinks it",
            start.pass,
            start.flags()
        ));
    }
}

/// `timeline` is that of the function in which the compile failed.
pub fn before(loaded: &Loaded, timeline: &Timeline) -> Option<Before> {
    let (start, (dumped, flags)) = (timeline.guilty()?.start.as_ref()?, timeline.before_guilty()?);
    let compiled = from_compiler(loaded, start, &dumped.header.name).unwrap_or_else(|error| {
        if let Error::Failed(why) = error {
            output::tell(&format!("warning: taking the log's dump, since {why}"));
        }
        None
    });
    let target = Flags { target: flags.target.clone(), ..Flags::default() }.for_compiling().to_string();
    let options = loaded.backend.iter().flat_map(|backend| backend.options_beyond_target());
    let mut words = without_repeats(target.split(' ').map(str::to_owned).collect(), options.collect());
    words.push(start.flags());
    let is_from_compiler = compiled.is_some();
    Some(Before { function: compiled.unwrap_or(dumped), flags, llc_flags: words.join(" "), is_from_compiler })
}

fn from_compiler(loaded: &Loaded, start: &Start, name: &str) -> Result<Option<Function>> {
    let Some(backend) = &loaded.backend else { return Ok(None) };
    // After an error such as running out of registers, LLVM fails but still prints the code.
    let (call, ended) = backend.try_stopping_before(&start.boundary())?;
    if !ended.output.ends_with(b"\n...\n") {
        return Err(Error::Failed(call.complaint(&ended)));
    }
    let flags = Flags { tasks: Some(Vec::new()), reading: Some(Reading::RunPass), ..Flags::default() };
    let read = |text: &str| {
        let input = Input::read(text, &flags, &Embedded).ok().filter(|input| !input.document.has_errors())?;
        input.document.module.functions.get(input.position(name)?).cloned()
    };
    // `llc` would take each other function of the module for an empty one.
    let function = read(&String::from_utf8_lossy(&ended.output))
        .and_then(|function| read(&print::standalone(&function)));
    let function = function.ok_or_else(|| Error::Failed(format!("the output of `{call}` cannot be read")))?;
    output::tell(&format!("note: reading the output of `{call}`"));
    Ok(Some(function))
}

impl Before {
    pub fn run_line(&self) -> String {
        format!("# RUN: llc {} -o - %s\n", self.llc_flags.replace(char::is_control, " "))
    }

    pub fn test(&self) -> String {
        format!("{}\n{}", self.run_line(), print::standalone(&self.function))
    }
}

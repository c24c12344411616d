//! LLVM's code generator with its input, in `llc` or inside `clang`.

use std::sync::Arc;

use super::call::{Call, Ended, quoted};
use crate::{Error, Result};

#[derive(Clone)]
pub enum Backend {
    Llc(Call),
    /// Compiles the source itself, so that the code is what the user's own command gives.
    Clang {
        call: Call,
        language: &'static str,
    },
}

impl Backend {
    pub fn call(&self) -> &Call {
        let (Backend::Llc(call) | Backend::Clang { call, .. }) = self;
        call
    }

    /// The call with more of LLVM's own options.
    pub fn with(&self, options: &[String]) -> Call {
        match self {
            Backend::Llc(call) => call.with(options),
            Backend::Clang { call, .. } => call.with(options.iter().flat_map(|option| ["-mllvm", option])),
        }
    }

    /// The words that LLVM's back end gets as `llc` would, quoted for a shell, but for the target, which the
    /// module names too.
    pub fn options_beyond_target(&self) -> Vec<String> {
        let words = self.call().words.iter().map(String::as_str);
        let options: Vec<&str> = match self {
            Backend::Llc(_) => words.collect(),
            Backend::Clang { .. } => {
                let level = words.clone().rfind(|word| word.starts_with("-O"));
                let level = level.filter(|level| ["-O0", "-O1", "-O3"].contains(level));
                let pairs = words.clone().zip(words.skip(1));
                pairs.filter_map(|(flag, value)| (flag == "-mllvm").then_some(value)).chain(level).collect()
            }
        };
        let is_left_out = |word: &str| {
            let name = word.trim_start_matches('-').split('=').next().unwrap_or("");
            !word.starts_with('-')
                || ["mtriple", "march", "mcpu", "mattr", "verify-machineinstrs"].contains(&name)
        };
        options.into_iter().filter(|word| !is_left_out(word)).map(quoted).collect()
    }

    /// The option that dumps the code `before` or `after` every pass of the back end.
    pub fn printing(&self, moment: &str) -> Result<String> {
        let mut passes = Vec::new();
        // In `clang`, `-print-after-all` would also print the optimiser's work, which is many times as much.
        if let Backend::Clang { language, .. } = self {
            let asking = self.with(&["-debug-pass=Arguments".to_owned()]).with(["-x", language]);
            let listing = Call { file: "-".to_owned(), stdin: Arc::default(), ..asking }.run()?.messages();
            let lines = listing.lines().filter_map(|line| line.strip_prefix("Pass Arguments:"));
            let names = lines.flat_map(str::split_whitespace).filter_map(|word| word.strip_prefix('-'));
            for name in names {
                if !passes.iter().any(|known| known == name) {
                    passes.push(name.to_owned());
                }
            }
        }
        Ok(match passes.is_empty() {
            true => format!("-print-{moment}-all"),
            false => format!("-print-{moment}={}", passes.join(",")),
        })
    }

    /// Runs up to `pass`, which may end in `,N` for a later run of it, and prints MIR.
    pub fn try_stopping_before(&self, pass: &str) -> Result<(Call, Ended)> {
        let call = self.with(&[format!("-stop-before={pass}")]);
        let ended = call.run()?;
        // Before LLVM 17 the coalescer had another name.
        if pass == "register-coalescer" && ended.messages().contains("is not registered") {
            return self.try_stopping_before("simple-register-coalescing");
        }
        Ok((call, ended))
    }

    pub fn stop_before(&self, pass: &str) -> Result<(Call, Vec<u8>)> {
        let (call, ended) = self.try_stopping_before(pass)?;
        if ended.status.success() {
            Ok((call, ended.output))
        } else {
            Err(Error::Failed(call.complaint(&ended)))
        }
    }
}

//! `method=sample`: each chain's files, and its progress lines.

mod arguments;

use std::path::PathBuf;

pub use arguments::{ARGUMENTS, MOST_CHAINS, settings};

use super::{Config, files};
use crate::cli::chains::{self, Job, Observer};
use crate::cli::load::Build;
use crate::cli::{Result, console};
use crate::model::fit::{Outcome, Phase};

pub fn run(build: &Build, config: &Config) -> Result {
    let settings = settings(config)?;
    let (first, count): (u32, u32) =
        (config.number("id")?, config.number("method.sample.num_chains")?);
    let ids: Vec<u32> = (first..first + count).collect();
    let outputs = files::outputs("file", config.text("output.file"), &ids)?;
    let inits = config.init_file().map(|names| files::inputs("init", names, &ids)).transpose()?;
    let (refresh, warmup) = (config.number("output.refresh")?, settings.warmup_iterations());
    let job = |(index, (&id, output)): (usize, (&u32, PathBuf))| {
        let prefix = if count > 1 { format!("Chain [{id}] ") } else { String::new() };
        let observer = Lines { prefix, refresh, warmup, total: warmup + settings.draws };
        Job { id, inits: inits.as_ref().map(|files| files[index].clone()), output, observer }
    };
    let mut jobs: Vec<_> = ids.iter().zip(outputs).enumerate().map(job).collect();
    let mut loaded = super::begin(build, config)?;
    chains::sample(&mut loaded, config, &settings, config.precision(), &mut jobs)
}

/// Prints the lines from which clients follow a chain.
struct Lines {
    prefix: String,
    refresh: usize,
    warmup: usize,
    total: usize,
}

impl Observer for Lines {
    fn progress(&mut self, done: usize, phase: Phase) {
        let Self { prefix, refresh, warmup, total } = self;
        let (within, label) = match phase {
            Phase::Warmup => (done, "Warmup"),
            Phase::Sampling => (done - *warmup, "Sampling"),
        };
        if *refresh > 0 && (within == 1 || within.is_multiple_of(*refresh) || done == *total) {
            let (width, percent) = (total.to_string().len(), 100 * done / *total);
            console::status(&format!(
                "{prefix}Iteration: {done:width$} / {total} [{percent:3}%]  ({label})"
            ));
        }
    }

    fn finish(&mut self, outcome: &Outcome) {
        console::status(&chains::elapsed_time(outcome));
    }
}

//! `method=sample`: each chain's files by CmdStan's rules, and its progress lines.

use std::path::{Path, PathBuf};

use super::Config;
use crate::cli::chains::{self, Job, Observer};
use crate::cli::load::Build;
use crate::cli::{Result, console};
use crate::io;
use crate::model::fit::{Outcome, Phase};

pub fn run(build: &Build, config: &Config) -> Result {
    let settings = config.settings()?;
    let (first, count): (u32, u32) =
        (config.number("id")?, config.number("method.sample.num_chains")?);
    let ids: Vec<u32> = (first..first + count).collect();
    let outputs = output_files(config.text("output.file"), &ids)?;
    let inits = config.init_file().map(|names| init_files(names, &ids)).transpose()?;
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

/// The names between the commas, if there are several chains and any commas.
fn listed(argument: &str, names: &str, chains: usize) -> Result<Option<Vec<PathBuf>>> {
    let files: Vec<PathBuf> = names.split(',').map(PathBuf::from).collect();
    match files.len() {
        count if count == 1 || chains == 1 => Ok(None),
        count if count == chains => Ok(Some(files)),
        count => Err(format!("`{argument}={names}` lists {count} files for {chains} chains")),
    }
}

/// `a.csv` becomes `a_3.csv`.
fn numbered(path: &Path, id: u32, default_extension: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("_{id}."));
    name.push(path.extension().unwrap_or(default_extension.as_ref()));
    path.with_file_name(name)
}

fn output_files(names: &str, ids: &[u32]) -> Result<Vec<PathBuf>> {
    let Some(files) = listed("file", names, ids.len())? else {
        let path = Path::new(names);
        let file = |&id| if ids.len() == 1 { path.into() } else { numbered(path, id, "csv") };
        return Ok(ids.iter().map(file).collect());
    };
    for (index, file) in files.iter().enumerate() {
        if files[..index].iter().any(|earlier| io::same_file(earlier, file)) {
            return Err(format!("two chains would both write {}", file.display()));
        }
    }
    Ok(files)
}

/// With several chains, `a.json` stands for `a_ID.json` if the first chain's exists.
fn init_files(names: &str, ids: &[u32]) -> Result<Vec<PathBuf>> {
    let path = Path::new(names);
    let own_files = ids.len() > 1 && numbered(path, ids[0], "json").exists();
    let file = |&id| if own_files { numbered(path, id, "json") } else { path.into() };
    Ok(listed("init", names, ids.len())?.unwrap_or_else(|| ids.iter().map(file).collect()))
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

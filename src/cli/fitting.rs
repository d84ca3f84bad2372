//! The options that every everyday fitting command has: a model, a [`Config`] and a folder out.

use std::path::PathBuf;

use clap::value_parser;

use super::cmdstan::Config;
use super::data::Data;
use super::load::{Build, Loaded};
use super::output::Output;
use super::{Result, console, json};
use crate::check::lint;
use crate::io::Folder;

/// The largest count that an option takes.
pub const MOST: i64 = i32::MAX as i64;

pub fn positive(text: &str) -> Result<f64> {
    let number = text.parse().ok().filter(|&number: &f64| number > 0.0 && number.is_finite());
    number.ok_or_else(|| "it must be a number above 0".into())
}

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    pub build: Build,
    #[command(flatten)]
    data: Data,
    /// The folder for the results [default: a new one, named MODEL-fit, MODEL-fit-2, ...]
    #[arg(long, short, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// Replace an earlier fit in the folder
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    pub written: Output,
    /// The seed, which fixes the results [default: random]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// A file of initial values, an earlier fit, or the radius to draw unconstrained values in
    #[arg(long, value_name = "FILE|FIT|RADIUS", default_value = "2")]
    init: String,
    /// The most threads to use [default: the number of cores]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MOST))]
    threads: Option<u32>,
    /// Show every element of these variables in the table, and no others
    #[arg(long, value_name = "NAME", num_args = 1..)]
    pub variables: Vec<String>,
    /// Print the summary of every column as JSON, with the warnings in it
    #[arg(long)]
    pub json: bool,
}

impl Options {
    /// The request in CmdStan's terms, which is how the files record it.
    pub fn config(&self, method: &str) -> Result<Config> {
        Ok(Config::new(&self.build, &[method.into()])?
            // CmdStan's word takes 32 bits, and the seed of one of many fits has more.
            .with("random.seed", self.seed.unwrap_or_else(crate::infer::random_seed))
            .with("data.file", self.data.record())
            .with("init", &self.init)
            .with("output.sig_figs", 17)
            .with("num_threads", self.threads.map_or(-1, i64::from)))
    }

    /// Loads the model, and mentions its likely mistakes.
    pub fn load(&self, seed: u64) -> Result<Loaded> {
        if self.json {
            json::divert_print();
        }
        let loaded = self
            .build
            .load(&self.data, seed)?
            .with_outputs(&self.written.keep, &self.written.drop)?;
        let program = loaded.model.program();
        lint::briefly(&lint(program), &program.sources).iter().for_each(|line| console::note(line));
        Ok(loaded)
    }

    /// The folder to write to. It holds an earlier fit only if that may be replaced.
    pub fn claim_folder(&self) -> Result<Folder> {
        let default = format!("{}-fit", self.build.program.stem());
        let mut folder = Folder::open(self.output.as_deref().unwrap_or(default.as_ref()))?;
        if self.output.is_none() && !self.overwrite {
            let mut number = 1;
            while !folder.is_new {
                number += 1;
                folder = Folder::open(format!("{default}-{number}").as_ref())?;
            }
        }
        let folder = folder.claim()?;
        if !self.overwrite && !folder.earlier.is_empty() {
            return Err(format!(
                "{} holds an earlier fit: choose another --output, or add --overwrite",
                folder.path.display()
            ));
        }
        Ok(folder)
    }
}

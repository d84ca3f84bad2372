//! `stannic run`: CmdStan's arguments in, CmdStan's console lines and files out.
//!
//! `table` declares the arguments, `parse` reads words against it, and `config` holds the result.
//! `files` names the files of several chains. Each method has a file of its own, and `job` has what
//! those other than `sample` share.

mod config;
mod config_file;
mod diagnose;
mod files;
pub mod generate_quantities;
pub mod job;
pub mod laplace;
mod log_prob;
pub mod optimize;
mod parse;
pub mod pathfinder;
pub mod sample;
mod table;
pub mod variational;

pub use config::{Config, stan_version};
pub use config_file::save_beside as save_config_beside;
pub use parse::parse;

use super::data::Data;
use super::load::{Build, Loaded};
use super::{Result, console};
use job::Job;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    pub build: Build,
    /// CmdStan's arguments, such as `sample num_chains=4 data file=data.json`
    #[arg(value_name = "ARGUMENT")]
    pub words: Vec<String>,
}

impl Arguments {
    pub fn run(&self) -> Result {
        if self.words.iter().any(|word| word == "help" || word == "help-all") {
            return console::result(&config::help());
        }
        if self.words.iter().any(|word| word == "info") {
            return console::result(&config::info(&self.build));
        }
        let config = threads_from_environment(Config::new(&self.build, &self.words)?)?;
        let run = match config.text("method") {
            "optimize" => optimize::run,
            "laplace" => laplace::run,
            "variational" => variational::run,
            "pathfinder" => pathfinder::run,
            "generate_quantities" => generate_quantities::run,
            "diagnose" => diagnose::run,
            "log_prob" => log_prob::run,
            _ => return sample::run(&self.build, &config),
        };
        let loaded = if config.text("method") == "generate_quantities" {
            let is_given = parse(&self.words)?.get("random.seed").is_some_and(|seed| seed != "-1");
            let inputs = generate_quantities::inputs(&config)?;
            let load = |seed| begin_with(&self.build, &config, seed);
            generate_quantities::load(&inputs, config.seed()?, is_given, load)?
        } else {
            begin(&self.build, &config)?
        };
        let account = run(&mut Job::new(loaded, config))?;
        account.warn();
        Ok(())
    }
}

/// Echoes the arguments, and compiles the program with the data that they name.
fn begin(build: &Build, config: &Config) -> Result<Loaded> {
    begin_with(build, config, config.seed()?)
}

/// The same, with this seed for the transformed data.
fn begin_with(build: &Build, config: &Config, seed: u64) -> Result<Loaded> {
    // cmdstanr shows nothing before the blank line that follows the arguments.
    console::status(&format!("{}\nRunning stannic {}", config.echo(), env!("CARGO_PKG_VERSION")));
    if config.text("output.file").is_empty() {
        return Err("`output file=` needs the name of a file".into());
    }
    let loaded = build.load(&Data::file(config.file("data.file")), seed)?;
    config_file::prepare(config, &loaded)?;
    Ok(loaded)
}

/// Fills in `num_threads` from `STAN_NUM_THREADS`, which is how clients give it.
fn threads_from_environment(config: Config) -> Result<Config> {
    let text = std::env::var("STAN_NUM_THREADS").unwrap_or_default();
    match text.trim().parse::<i32>() {
        _ if text.is_empty() || config.is_given("num_threads") => Ok(config),
        Ok(threads @ (-1 | 1..)) => Ok(config.with("num_threads", threads)),
        _ => {
            Err(format!("STAN_NUM_THREADS is `{text}`; it must be 1 or more, or -1 for all cores"))
        }
    }
}

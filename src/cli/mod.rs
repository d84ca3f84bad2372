//! The command lines: arguments in; files, console output and an exit status out.
//!
//! `run` takes CmdStan's arguments, for the programs that drive CmdStan. The other commands are
//! for people. A fault becomes one message on standard error and exit status 1.

mod bench;
mod chains;
mod cmdstan;
mod colour;
mod completions;
mod console;
mod data;
mod earlier;
mod fitting;
mod format;
mod help;
mod inspect;
mod json;
mod load;
mod loo;
mod methods;
mod output;
mod progress;
mod report;
mod sample;
mod stand_in;
mod summary;
mod utilities;

pub use cmdstan::parse as parse_cmdstan_arguments;

use std::process::ExitCode;

use clap::Parser;

use crate::io::interrupt;
use crate::model::{cores, fit};

/// A command's result. The error is the whole message for the user.
type Result<T = (), E = String> = std::result::Result<T, E>;

/// Fit Stan programs, with no C++ compiler
#[derive(Parser)]
#[command(name = "stannic", version)]
enum Command {
    /// Draw from the posterior, write the draws and summarise them
    Sample(sample::Arguments),
    /// Go on with a fit that was interrupted, or add draws to one that finished
    Resume(chains::resume::Arguments),
    #[command(flatten)]
    Method(methods::Command),
    /// Run a method with CmdStan's arguments and output
    Run(cmdstan::Arguments),
    /// Summarise the draws of a fit
    Summary(summary::Summarise),
    /// Check the chains of a fit for signs that they cannot be trusted
    Diagnose(summary::Diagnose),
    /// Write a page with a fit's summary, diagnostics and plots
    Report(report::Arguments),
    /// Estimate how well a fit predicts new data, by leave-one-out cross-validation
    Loo(loo::Validate),
    /// Rank fits to the same data by how well they predict
    Compare(loo::Compare),
    /// Summarise Stan CSV files as CmdStan's `stansummary` does
    #[command(hide = true)]
    Stansummary(utilities::Stansummary),
    /// Check Stan CSV files as CmdStan's `diagnose` does
    #[command(hide = true)]
    CmdstanDiagnose(utilities::Diagnose),
    /// Check a program's syntax and types, and look for likely mistakes
    Check(inspect::Check),
    /// Format programs, and upgrade their old syntax
    Fmt(format::Arguments),
    /// Time the gradient of the log density
    Bench(bench::Arguments),
    /// Print a program at one stage of its compilation
    Explain(inspect::Explain),
    #[command(flatten)]
    StandIn(stand_in::Command),
    /// Print a script that completes commands, options and files in a shell
    Completions(completions::Arguments),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let arguments = stand_in::arguments();
    let command = match Command::try_parse_from(&arguments) {
        Ok(command) => command,
        Err(error) => {
            let error = help::command().try_get_matches_from(&arguments).err().unwrap_or(error);
            let shown = console::usage(&error).is_ok();
            return if shown && !error.use_stderr() {
                ExitCode::SUCCESS
            } else {
                ExitCode::FAILURE
            };
        }
    };
    interrupt::watch();
    let result = fit::with_large_stack(|| match command {
        Command::Sample(arguments) => arguments.run(),
        Command::Resume(arguments) => arguments.run(),
        Command::Method(command) => command.run(),
        Command::Run(arguments) => arguments.run(),
        Command::Summary(arguments) => arguments.run(),
        Command::Diagnose(arguments) => arguments.run(),
        Command::Report(arguments) => arguments.run(),
        Command::Loo(arguments) => arguments.run(),
        Command::Compare(arguments) => arguments.run(),
        Command::Stansummary(arguments) => arguments.run(),
        Command::CmdstanDiagnose(arguments) => arguments.run(),
        Command::Check(arguments) => arguments.run(),
        Command::Fmt(arguments) => arguments.run(),
        Command::Bench(arguments) => arguments.run(),
        Command::Explain(arguments) => arguments.run(),
        Command::StandIn(command) => command.run(),
        Command::Completions(arguments) => arguments.run(),
    });
    match result.unwrap_or_else(|fatal| Err(fatal.0)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            console::error(&message);
            interrupt::obey();
            ExitCode::FAILURE
        }
    }
}

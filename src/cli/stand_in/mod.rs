//! What cmdstanr, cmdstanpy and brms take for CmdStan: a folder of tools, and built programs.
//!
//! All of them are copies of this executable. A copy that carries a program (`package`) runs it,
//! and one that is named after a tool acts as that tool. `install` lays out the folder, `make`
//! answers the clients' calls of `make`, `stanc` those of the compiler, and `build` does the
//! building for both `make` and people.

mod build;
mod flags;
mod info;
mod install;
mod launcher;
mod make;
mod package;
mod stanc;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Result, cmdstan, console};

/// The names under which a copy acts as a tool, and the command that each stands for.
const TOOLS: [(&str, &[&str]); 4] = [
    ("stanc", &["stanc", "--"]),
    ("make", &["cmdstan-make", "--"]),
    ("stansummary", &["stansummary"]),
    ("diagnose", &["cmdstan-diagnose"]),
];

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make an executable that carries a program and takes CmdStan's arguments
    Build(build::Arguments),
    /// Lay out a folder that cmdstanr, cmdstanpy and brms take for CmdStan
    InstallCmdstan(install::Arguments),
    #[command(hide = true)]
    Stanc { words: Vec<String> },
    #[command(hide = true)]
    CmdstanMake { words: Vec<OsString> },
    /// What the folder's makefile runs.
    #[command(hide = true)]
    CmdstanRecipe,
    #[command(hide = true)]
    RunBuilt { executable: PathBuf, words: Vec<String> },
}

impl Command {
    pub fn run(self) -> Result {
        match self {
            Command::Build(arguments) => arguments.run(),
            Command::InstallCmdstan(arguments) => arguments.run(),
            Command::Stanc { words } => stanc::run(&words),
            Command::CmdstanMake { words } => make::run(&words),
            Command::CmdstanRecipe => make::recipe(),
            Command::RunBuilt { executable, words } => {
                console::label_for_clients();
                let package = package::read(&executable)?;
                cmdstan::Arguments { build: package.into_build(executable), words }.run()
            }
        }
    }
}

/// The process's arguments, with the command put in that this copy of stannic stands for.
pub fn arguments() -> Vec<OsString> {
    let mut given = env::args_os();
    let name = given.next().unwrap_or_default();
    let called = Path::new(&name).file_stem().unwrap_or_default();
    let tool = TOOLS.iter().find(|(tool, _)| called.eq_ignore_ascii_case(tool));
    let command = match env::current_exe() {
        Ok(path) if package::is_in(&path) => vec!["run-built".into(), "--".into(), path.into()],
        _ => tool.map_or(Vec::new(), |(_, words)| words.iter().map(OsString::from).collect()),
    };
    let name = if command.is_empty() { name } else { "stannic".into() };
    [name].into_iter().chain(command).chain(given).collect()
}

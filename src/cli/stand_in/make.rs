//! CmdStan's `make`: goals and variables in, built programs out.
//!
//! GNU make reaches this through the folder's makefile. On a machine without it, `bin/make` reads
//! the arguments itself.

use std::collections::BTreeMap;
use std::env::{self, consts::EXE_SUFFIX};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process;

use super::flags::{self, Flags};
use super::package::Package;
use super::{build, install, stanc};
use crate::cli::load::Carried;
use crate::cli::{Result, console};
use crate::io;

/// The variables that mean something without C++. The makefile lists the same.
const SETTINGS: [&str; 5] =
    ["STANCFLAGS", "STAN_THREADS", "STAN_MPI", "STAN_OPENCL", "USER_HEADER"];

const HELP: &str = "\
This folder stands in for CmdStan. `make PATH/MODEL` builds an executable from PATH/MODEL.stan,
with stannic and no C++ compiler. STANCFLAGS and STAN_THREADS may be set here or in make/local.
";

#[derive(Default)]
struct Variables(BTreeMap<String, String>);

impl Variables {
    fn from_environment(prefix: &str) -> Self {
        let read =
            |name: &&str| Some((name.to_string(), env::var(format!("{prefix}{name}")).ok()?));
        Self(SETTINGS.iter().filter_map(read).collect())
    }

    /// Applies `NAME=value`, `NAME += value` or their kin, and says whether `text` is one.
    fn assign(&mut self, text: &str) -> bool {
        let Some((left, value)) = text.split_once('=') else { return false };
        let name = left.trim_end_matches(['+', ':', '?']).trim();
        if !name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_') {
            return false;
        }
        let value = match (left.chars().last(), self.0.get(name)) {
            (Some('+'), Some(old)) => format!("{old} {}", value.trim()),
            (Some('?'), Some(old)) => old.clone(),
            _ => value.trim().into(),
        };
        self.0.insert(name.into(), value);
        true
    }

    fn text(&self, name: &str) -> &str {
        self.0.get(name).map_or("", |value| value.trim())
    }

    fn is_on(&self, name: &str) -> bool {
        !["", "0", "false"].contains(&self.text(name).to_ascii_lowercase().as_str())
    }
}

/// The goal that the makefile hands over.
pub fn recipe() -> Result {
    let goal = env::var("STANNIC_GOAL").map_err(|error| format!("STANNIC_GOAL: {error}"))?;
    reach(&goal, &Variables::from_environment("STANNIC_"))
}

/// `bin/make`. It may be first on `PATH`, so in any other folder it defers to the real one.
pub fn run(words: &[OsString]) -> Result {
    let (mut folder, mut goals, mut given) = (PathBuf::from("."), Vec::new(), Variables::default());
    let mut rest = words.iter().map(|word| word.to_string_lossy());
    while let Some(word) = rest.next() {
        if let Some(path) = word.strip_prefix("-C").or(word.strip_prefix("--directory=")) {
            folder.push(
                if path.is_empty() { rest.next().unwrap_or_default() } else { path.into() }
                    .as_ref(),
            );
        } else if !(word.starts_with('-') || word.parse::<u32>().is_ok() || given.assign(&word)) {
            goals.push(word.into_owned());
        }
    }
    if !install::is_installed(&folder) {
        return defer(words);
    }
    env::set_current_dir(&folder)
        .map_err(|error| format!("cannot enter {}: {}", folder.display(), io::reason(&error)))?;
    // As in make, the arguments override make/local, which overrides the environment.
    let mut variables = Variables::from_environment("");
    let local = std::fs::read("make/local").unwrap_or_default();
    for line in String::from_utf8_lossy(&local).trim_start_matches('\u{feff}').lines() {
        variables.assign(line.split('#').next().unwrap_or_default());
    }
    variables.0.extend(given.0);
    if goals.is_empty() {
        goals.push("help".into());
    }
    goals.iter().try_for_each(|goal| reach(goal, &variables))
}

/// Runs the first `make` on `PATH` that is not a stand-in, and exits as it does.
fn defer(words: &[OsString]) -> Result {
    let own = env::current_exe().unwrap_or_default();
    let is_real = |path: &PathBuf| {
        let folder = path.canonicalize().ok().and_then(|path| Some(path.parent()?.join("..")));
        path.is_file()
            && !io::same_file(path, &own)
            && !folder.is_some_and(|folder| install::is_installed(&folder))
    };
    let real = env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .map(|folder| folder.join(format!("make{EXE_SUFFIX}")))
        .find(is_real)
        .ok_or(
            "this `make` works only in a folder from `stannic install-cmdstan`, and there is no \
             other on PATH",
        )?;
    let status = (process::Command::new(&real).args(words).status())
        .map_err(|error| format!("cannot run {}: {}", real.display(), io::reason(&error)))?;
    process::exit(status.code().unwrap_or(2))
}

fn reach(goal: &str, variables: &Variables) -> Result {
    let stem = goal.strip_suffix(".exe").unwrap_or(goal);
    let program = PathBuf::from(format!("{stem}.stan"));
    match (stem, goal.strip_prefix("print-")) {
        _ if program.is_file() => build_program(&program, goal.as_ref(), variables),
        (_, Some(name)) if SETTINGS.contains(&name) => {
            console::result(&format!("{}\n", format!("{name} = {}", variables.text(name)).trim()))
        }
        // cmdstanr asks for the compiler's flags just before it would compile C++.
        (_, Some(_)) => Err(stanc::NO_CPP.into()),
        ("help", _) => console::result(HELP),
        ("clean" | "clean-all", _) => Ok(()),
        ("build" | "bin/stanc" | "bin/stansummary" | "bin/diagnose", _) => {
            install::restore_tools(Path::new("."))
        }
        _ if goal.ends_with(".hpp") => Err(stanc::NO_CPP.into()),
        _ if goal.ends_with(".stan") => Err(format!("name the goal without `.stan`, not {goal}")),
        _ => Err(format!("cannot make {goal}: there is no program {}", program.display())),
    }
}

fn build_program(program: &Path, executable: &Path, variables: &Variables) -> Result {
    if !variables.text("USER_HEADER").is_empty() {
        return Err(format!(
            "the user header {} is C++, and stannic, which stands in for CmdStan here, compiles \
             none: write its functions in Stan, or use CmdStan for this program",
            variables.text("USER_HEADER")
        ));
    }
    if variables.is_on("STAN_MPI") {
        return Err("stannic has no MPI: use STAN_THREADS, which also covers `map_rect`".into());
    }
    if variables.is_on("STAN_OPENCL") {
        console::note("Warning: stannic has no OpenCL, so this program will run on the processor");
    }
    let flags = Flags::parse(&flags::split(variables.text("STANCFLAGS")))?;
    let compiled = stanc::compile(flags.sources(program)?, &flags)?;
    let stem = program.file_stem().unwrap_or_default().to_string_lossy();
    let program = Carried {
        sources: (*compiled.program.sources).clone(),
        name: flags.name.unwrap_or_else(|| format!("{stem}_model")),
        threads: variables.is_on("STAN_THREADS"),
    };
    build::write(&Package { program, no_optimise: false }, executable, build::LAUNCHED)
}

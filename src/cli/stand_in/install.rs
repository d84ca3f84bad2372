//! `stannic install-cmdstan`: a path in, a folder laid out as a CmdStan installation out.

use std::env::consts::EXE_EXTENSION;
use std::fs;
use std::path::{Path, PathBuf};

use super::{TOOLS, package};
use crate::cli::cmdstan::stan_version;
use crate::cli::{Result, console};
use crate::io;

/// How every release's makefile starts.
const MARK: &str = "# Written by stannic";

/// Files that a user may edit. The clients' tutorials, and cmdstanpy's `rebuild_cmdstan`, look for
/// an example at this path.
const EDITABLE: [(&str, &str); 3] = [
    ("make/local", ""),
    ("examples/bernoulli/bernoulli.stan", include_str!("files/bernoulli.stan")),
    ("examples/bernoulli/bernoulli.data.json", include_str!("files/bernoulli.data.json")),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// A new or empty folder, or one that this command made before
    #[arg(value_name = "FOLDER")]
    folder: PathBuf,
}

impl Arguments {
    pub fn run(&self) -> Result {
        let folder = std::path::absolute(&self.folder)
            .map_err(|error| io::write_failure(&self.folder, &error))?;
        let shown = folder.display();
        if !is_installed(&folder) && fs::read_dir(&folder).is_ok_and(|mut all| all.next().is_some())
        {
            let what = match makefile(&folder).contains("CMDSTAN_VERSION") {
                true => "holds a real CmdStan",
                false => "is not empty",
            };
            return Err(format!("{shown} {what}, so it is left alone: name a new folder"));
        }
        let version = env!("CARGO_PKG_VERSION");
        let rules = include_str!("files/makefile");
        let head = format!("{MARK} {version}.\nCMDSTAN_VERSION := {}\n", stan_version());
        // The makefile is first, so that an installation that failed can be repeated.
        write(&folder.join("makefile"), &(head + rules))?;
        for (name, text) in EDITABLE.iter().filter(|(name, _)| !folder.join(name).exists()) {
            write(&folder.join(name), text)?;
        }
        let bin = folder.join("bin");
        fs::create_dir_all(&bin).map_err(|error| io::write_failure(&bin, &error))?;
        copy_stannic(&tool_path(&folder, "stannic"))?;
        TOOLS.iter().try_for_each(|(tool, _)| link_tool(&folder, tool))?;
        console::status(&format!(
            "stannic {version} stands in for CmdStan {} in {shown}\n\n\
             Give that path to set_cmdstan_path() in R or Python, or put it in the environment \
             variable CMDSTAN.\nIf the machine has no `make`, put {} first on PATH.\n\n\
             The clients keep executables that CmdStan or an earlier stannic built. To rebuild \
             one:\n  cmdstanr   cmdstan_model(file, force_recompile = TRUE)\n  \
             cmdstanpy  CmdStanModel(stan_file=file, force_compile=True)\n  \
             brms       options(cmdstanr_force_recompile = TRUE); update(fit, recompile = TRUE)",
            stan_version(),
            bin.display(),
        ));
        Ok(())
    }
}

/// Whether some release of stannic laid out the folder.
pub fn is_installed(folder: &Path) -> bool {
    makefile(folder).starts_with(MARK)
}

/// Puts back the tools that are missing.
pub fn restore_tools(folder: &Path) -> Result {
    let mut missing = TOOLS.iter().filter(|(tool, _)| !tool_path(folder, tool).exists());
    missing.try_for_each(|(tool, _)| link_tool(folder, tool))
}

fn makefile(folder: &Path) -> String {
    String::from_utf8_lossy(&fs::read(folder.join("makefile")).unwrap_or_default()).into()
}

fn tool_path(folder: &Path, tool: &str) -> PathBuf {
    folder.join("bin").join(tool).with_extension(EXE_EXTENSION)
}

/// A hard link to `bin/stannic`, or a copy on a file system without links.
fn link_tool(folder: &Path, tool: &str) -> Result {
    let path = tool_path(folder, tool);
    let _ = fs::remove_file(&path);
    fs::hard_link(tool_path(folder, "stannic"), &path).or_else(|_| copy_stannic(&path))
}

fn copy_stannic(path: &Path) -> Result {
    package::write_executable(path, |file, runtime| std::io::copy(runtime, file).map(drop))
}

fn write(path: &Path, text: &str) -> Result {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all);
    written.and_then(|()| fs::write(path, text)).map_err(|error| io::write_failure(path, &error))
}

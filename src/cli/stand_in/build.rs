//! `stannic build`: a program in; an executable that carries it, and what it includes, out.

use std::env::consts::EXE_EXTENSION;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::package::{self, Package};
use crate::cli::load::{Build, Carried};
use crate::cli::{Result, console};
use crate::io;

/// Whether built programs start with a [launcher](super::launcher).
pub const LAUNCHED: bool = cfg!(target_os = "macos");

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    build: Build,
    /// The executable [default: the program's path without `.stan`]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The model's name in output files [default: MODEL_model]
    #[arg(long)]
    name: Option<String>,
    /// Build as on macOS, so that this form can be tested elsewhere
    #[arg(long, hide = true)]
    launcher: bool,
}

impl Arguments {
    pub fn run(self) -> Result {
        let Build { program, no_optimise } = self.build;
        let compiled = program.compile()?;
        compiled.notes.iter().for_each(|note| console::note(note));
        let output = match self.output {
            Some(path) if path.extension().is_some() => path,
            Some(path) => path.with_extension(EXE_EXTENSION),
            None => program.path.with_extension(EXE_EXTENSION),
        };
        let sources = (*compiled.program.sources).clone();
        let name = self.name.unwrap_or_else(|| program.model_name());
        let package = Package { program: Carried { sources, name, threads: true }, no_optimise };
        write(&package, &output, self.launcher || LAUNCHED)
    }
}

/// Writes the executable, unless that would destroy anything but an earlier one.
pub fn write(package: &Package, output: &Path, launched: bool) -> Result {
    let shown = output.display();
    let own = std::env::current_exe().unwrap_or_default();
    let mut inputs = package.program.sources.paths().chain([own.as_path()]);
    if let Some(input) = inputs.find(|input| io::same_file(input, output)) {
        return Err(format!("the executable {shown} would replace {}", input.display()));
    }
    if output.exists() && !is_executable(output) {
        return Err(format!("{shown} exists and is not an executable, so it is not replaced"));
    }
    package.write(output, launched)?;
    console::status(&format!("stannic {} built {shown}", env!("CARGO_PKG_VERSION")));
    Ok(())
}

/// Whether stannic or a linker wrote the file: ELF, Mach-O, universal Mach-O or PE.
fn is_executable(path: &Path) -> bool {
    const MARKS: [&[u8]; 4] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ\x90"];
    let mut start = Vec::new();
    path.is_file()
        && File::open(path).and_then(|file| file.take(4).read_to_end(&mut start)).is_ok()
        && (start.is_empty()
            || MARKS.iter().any(|mark| start.starts_with(mark))
            || package::is_in(path))
}

//! The files that every command starts from: paths in; a model, or points to evaluate it at, out.

use std::path::{Path, PathBuf};

use super::data::Data;
use super::{Result, console};
use crate::check::{self, Compiled};
use crate::io;
use crate::ir::{self, Declaration};
use crate::model::{self, Gathered, Model};
use crate::syntax::Sources;
use crate::value::{Datum, Type};

/// A Stan program and where to find what it includes.
#[derive(clap::Args)]
pub struct Program {
    /// The Stan program
    #[arg(value_name = "MODEL.stan")]
    pub path: PathBuf,
    /// A folder to search for `#include` files; may be repeated
    #[arg(long = "include-path", value_name = "FOLDER")]
    include_paths: Vec<PathBuf>,
    /// What `path` holds, if it is a built executable.
    #[arg(skip)]
    carried: Option<Carried>,
}

/// The program inside a built executable.
pub struct Carried {
    pub sources: Sources,
    /// The model's name in output files.
    pub name: String,
    /// What `info` says of `STAN_THREADS`. Threads work either way.
    pub threads: bool,
}

impl Program {
    pub fn carried(executable: PathBuf, carried: Carried) -> Self {
        Self { path: executable, include_paths: Vec::new(), carried: Some(carried) }
    }

    pub fn sources(&self) -> Result<Sources> {
        match &self.carried {
            Some(carried) => Ok(carried.sources.clone()),
            None => Sources::load(&self.path, &self.include_paths),
        }
    }

    pub fn model_name(&self) -> String {
        self.carried.as_ref().map_or_else(|| self.stem() + "_model", |carried| carried.name.clone())
    }

    pub fn claims_threads(&self) -> bool {
        self.carried.as_ref().is_none_or(|carried| carried.threads)
    }

    /// The files that must not be overwritten. For a built executable they are itself, and its
    /// sources if those are still beside it.
    fn files(&self, sources: &Sources) -> Vec<PathBuf> {
        if self.carried.is_none() {
            return sources.paths().map(Path::to_path_buf).collect();
        }
        let names = sources.files().filter_map(|(name, _)| Path::new(name).file_name());
        names.map(|name| self.path.with_file_name(name)).chain([self.path.clone()]).collect()
    }

    pub fn compile(&self) -> Result<Compiled> {
        check::compile(self.sources()?)
    }

    /// The file's name without its extension.
    pub fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// A program that is to be compiled together with its data.
#[derive(clap::Args)]
pub struct Build {
    #[command(flatten)]
    pub program: Program,
    /// Evaluate the program as written, one scalar at a time (slow; for checking results)
    #[arg(long, alias = "no-optimize")]
    pub no_optimise: bool,
}

/// A model, and the files that went into it.
pub struct Loaded {
    pub model: Model,
    pub data: Data,
    pub inputs: Vec<PathBuf>,
    pub outputs: io::Outputs,
}

impl Build {
    pub fn load(&self, data: &Data, seed: u64) -> Result<Loaded> {
        let program = self.program.compile()?.program;
        let mut inputs = self.program.files(&program.sources);
        inputs.extend(data.files().map(Path::to_path_buf));
        let gathered = data.gather(&program)?;
        let options = model::Options { seed, optimise: !self.no_optimise };
        let hint = missing_number(&program, &gathered);
        let model = Model::from_gathered(program, gathered, options).map_err(|error| {
            if data.sources.is_empty() {
                in_file("no data file was given".as_ref(), &error)
            } else {
                error.to_string() + &hint.unwrap_or_default()
            }
        })?;
        Ok(Loaded { model, data: data.clone(), inputs, outputs: io::Outputs::default() })
    }
}

/// How to give a number that is missing, if tables have given others.
fn missing_number(program: &ir::Program, data: &Gathered) -> Option<String> {
    let is_missing = |declaration: &&Declaration| {
        matches!(declaration.type_, Type::INT | Type::REAL)
            && !data.bindings.contains_key(&declaration.name)
    };
    let name = &program.data.iter().find(is_missing).filter(|_| !data.inferred.is_empty())?.name;
    Some(format!("\nhint: no table implies `{name}`; add --data {name}=VALUE"))
}

impl Loaded {
    /// Checks that `path` can be written, and that doing so destroys no input or other output.
    pub fn reserve(&self, path: &Path) -> Result<io::OutputFile> {
        if let Some(input) = self.inputs.iter().find(|input| io::same_file(input, path)) {
            let (path, input) = (path.display(), input.display());
            return Err(format!("the output file {path} would replace the input file {input}"));
        }
        self.outputs.reserve(path)
    }

    /// Whether `path` is an input, or has been reserved.
    pub fn uses(&self, path: &Path) -> bool {
        self.outputs.contains(path) || self.inputs.iter().any(|input| io::same_file(input, path))
    }
}

/// The error's message, after the name of the file if the fault is in its values.
pub fn in_file(path: &Path, error: &model::Error) -> String {
    let message = error.to_string();
    if error.is_about_input() {
        format!("{}: {}", path.display(), console::unlabelled(&message))
    } else {
        message
    }
}

/// Reads `{"params_r": ...}`, which holds one unconstrained point or a list of them.
pub fn unconstrained_points(path: &Path, dimension: usize) -> Result<Vec<Vec<f64>>> {
    let fault = |fault: &str| format!("{}: `params_r` {fault}", path.display());
    let (dims, values) = match io::data::read(path)?.remove("params_r") {
        Some(Datum::Numbers { dims, values }) => (dims, values),
        Some(Datum::Unusable(reason)) => return Err(fault(&reason)),
        Some(Datum::Tuple(_) | Datum::List(_)) => return Err(fault("must hold only numbers")),
        None => return Err(fault("is missing; it should list unconstrained points")),
    };
    let (count, length) = match dims[..] {
        [] => (1, 1),
        [length] => (1, length),
        [count, length] => (count, length),
        _ => return Err(fault("must be one point or a list of points")),
    };
    if length != dimension {
        return Err(fault(&format!(
            "has {length} values for each point, but the model has {dimension} unconstrained \
             parameters"
        )));
    }
    Ok((0..count).map(|index| values[index * length..][..length].to_vec()).collect())
}

//! Stan source in, a checked program out.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::stack::{Deep, spawned};
use super::{ErrorKind, Result};
use crate::check::{self, Compiled, lint};
use crate::ir;
use crate::syntax::Sources;

/// A Stan program that has been parsed and checked. It holds the text of its files, and is cheap
/// to clone.
///
/// ```
/// use stannic::{ErrorKind, Program};
///
/// let error = Program::from_code("model { y ~ normal(0, 1); }", &[]).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Program);
/// assert!(error.to_string().contains("`y`"));
/// ```
#[derive(Clone)]
pub struct Program(Arc<Deep<Compiled>>);

impl Program {
    /// Reads a program. `#include` looks in `include_paths`, and then in the program's folder.
    pub fn read(path: impl AsRef<Path>, include_paths: &[PathBuf]) -> Result<Self> {
        Self::compile(Sources::load(path.as_ref(), include_paths).map_err(ErrorKind::File.of())?)
    }

    /// A program from its text, which messages call `model.stan`.
    pub fn from_code(code: &str, include_paths: &[PathBuf]) -> Result<Self> {
        Self::compile(Sources::from_text("model.stan", code).searching(include_paths))
    }

    pub(super) fn compile(sources: Sources) -> Result<Self> {
        let compiled = spawned(|| check::compile(sources).map_err(ErrorKind::Program.of()))?;
        Ok(Self(Arc::new(Deep::new(compiled))))
    }

    /// The name of the main file, without its folder and extension.
    pub fn name(&self) -> String {
        let path = Path::new(self.ir().sources.name());
        path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The text of the main file.
    pub fn code(&self) -> &str {
        self.ir().sources.files().next().map_or("", |(_, text)| text)
    }

    /// A note for each kind of syntax that the program uses and Stan has removed. It still runs.
    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }

    /// The program's likely mistakes, each with its line and a fix, as `stannic check` shows them.
    pub fn lints(&self) -> Result<Vec<String>> {
        spawned(|| Ok(lint::in_full(&lint(self.ir()), &self.ir().sources)))
    }

    /// A line for each of those that is seldom meant, which a flat prior often is.
    pub fn warnings(&self) -> Result<Vec<String>> {
        let lints = spawned(|| Ok(lint(self.ir())))?;
        let faults = lints.iter().filter(|own| own.kind != lint::Kind::NoPrior);
        Ok(faults.map(|own| own.line(&self.ir().sources)).collect())
    }

    #[doc(hidden)]
    pub fn ir(&self) -> &Arc<ir::Program> {
        &self.0.program
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Program").field(&self.name()).finish()
    }
}

//! What the methods other than `sample` share on both command lines: starts, files and warnings.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::{Config, files};
use crate::cli::load::Loaded;
use crate::cli::{Result, console, earlier};
use crate::infer::{Fatal, require_room};
use crate::io::draws::{Format, Writer};
use crate::io::{self, CsvWriter, Precision};
use crate::model::Column;
use crate::model::fit::Trouble;
use crate::model::methods::{Columns, Quality, Seed, Start, failed_rows};
use crate::value::Bindings;

/// One run of a method.
pub struct Job {
    pub loaded: Loaded,
    pub config: Config,
    /// For an everyday command, which of the model's columns to keep for its table, counted back
    /// from the last. It then writes at full precision, and prints none of CmdStan's lines.
    pub shown: Option<Vec<usize>>,
    /// The files of an earlier fit. Those that this run does not use go when it writes a row.
    pub earlier: Vec<PathBuf>,
    pub format: Format,
}

/// What a method has to tell when it is done.
#[derive(Default)]
pub struct Account {
    /// A phrase that says what was found.
    pub headline: String,
    /// The shown columns of the draws, row after row.
    pub values: Vec<f64>,
    pub warnings: Vec<String>,
    pub failed_rows: Vec<Trouble>,
}

impl Account {
    /// Prints the warnings.
    pub fn warn(&self) {
        self.warnings.iter().for_each(|warning| console::warning(warning));
        failed_rows(&self.failed_rows).iter().for_each(|trouble| console::exception(trouble));
    }

    pub fn note_quality(&mut self, quality: Quality) {
        self.warnings.extend(quality.warning());
        self.failed_rows.push(quality.failed_rows);
        if let Some(k) = quality.pareto_k {
            self.headline += &format!(", Pareto k {k:.2}");
        }
    }
}

/// The initial values of the runs that a method makes.
pub struct Starts {
    runs: Vec<(Seed, Option<Arc<Bindings>>, String)>,
    radius: f64,
}

impl Starts {
    pub fn all(&self) -> Vec<Start<'_>> {
        let runs = self.runs.iter();
        runs.map(|(seed, inits, source)| Start {
            seed: *seed,
            inits: inits.as_deref().map(|inits| (inits, source.as_str())),
            radius: self.radius,
        })
        .collect()
    }
}

impl Job {
    /// A job for `run`.
    pub fn new(loaded: Loaded, config: Config) -> Self {
        Self { loaded, config, shown: None, earlier: Vec::new(), format: Format::Csv }
    }

    /// Prints one of CmdStan's lines.
    pub fn say(&self, line: &str) {
        if self.shown.is_none() {
            console::status(line);
        }
    }

    /// The iterations between progress lines, which is zero if there are to be none.
    pub fn refresh(&self) -> Result<usize> {
        if self.shown.is_some() { Ok(0) } else { self.config.number("output.refresh") }
    }

    pub fn precision(&self) -> Precision {
        if self.shown.is_some() { Precision::Full } else { self.config.precision() }
    }

    /// The ids of `count` runs.
    pub fn ids(&self, count: u32) -> Result<Vec<u32>> {
        let first: u32 = self.config.number("id")?;
        Ok((first..first + count).collect())
    }

    pub fn seed(&self) -> Result<Seed> {
        Ok(Seed { seed: self.config.seed()?, id: self.config.number("id")? })
    }

    pub fn starts(&mut self, count: u32) -> Result<Starts> {
        let (ids, seed, radius) =
            (self.ids(count)?, self.config.seed()?, self.config.init_radius()?);
        let files: Vec<PathBuf> = match self.config.init_file() {
            None => Vec::new(),
            Some(name) if self.shown.is_some() => vec![name.into(); ids.len()],
            Some(names) => files::inputs("init", names, &ids)?,
        };
        let file = |index: usize| files.get(index).map(PathBuf::as_path);
        let runs: Vec<_> = ids.iter().enumerate().map(|(index, &id)| (id, file(index))).collect();
        let inits = earlier::inits(&mut self.loaded, &runs)?;
        let run = |((id, path), inits): ((u32, Option<&Path>), _)| {
            (Seed { seed, id }, inits, path.unwrap_or("".as_ref()).display().to_string())
        };
        Ok(Starts { runs: runs.into_iter().zip(inits).map(run).collect(), radius })
    }

    /// The number of draws that an argument asks for, if what is kept of each will fit in memory.
    pub fn draws(&self, argument: &str) -> Result<usize> {
        let count: usize = self.config.number(argument)?;
        // Besides its shown columns, a draw has an importance ratio, and room to be sorted in.
        let each = self.shown.as_ref().map_or(1, |shown| shown.len() + 4) * size_of::<f64>();
        require_room(count.saturating_mul(each), || format!("{count} draws"))
            .map_err(|fatal| fatal.0)?;
        Ok(count)
    }

    /// A CSV file that so far has only the run's arguments, with this id among them.
    pub fn file(&self, path: &Path, id: u32) -> Result<CsvWriter> {
        let mut writer = CsvWriter::new(self.loaded.reserve(path)?, self.precision());
        writer.comment(&self.config.clone().with("id", id).file_comments());
        Ok(writer)
    }

    /// A file of draws, with the names of a method's own columns and of the model's.
    pub fn table_at(&self, path: &Path, id: u32, own: Columns, rest: &[Column]) -> Result<Table> {
        let file = (path, self.format, self.precision());
        let mut writer = self.loaded.writer(file, &self.config, id)?;
        let unused = self.earlier.iter().filter(|path| !self.loaded.uses(path));
        self.loaded.outputs.supersede(unused.cloned().collect());
        let rest = rest.iter().map(|column| (column.name.as_str(), column.integer));
        writer.header(own.iter().copied().chain(rest));
        Ok(Table { writer, shown: self.shown.clone().unwrap_or_default(), values: Vec::new() })
    }

    /// The run's main file.
    pub fn table(&self, own: Columns) -> Result<Table> {
        let path = self.config.text("output.file").as_ref();
        self.table_at(path, self.seed()?.id, own, self.loaded.model.columns())
    }

    /// Writes the times of the program's `profile` blocks, if it has any.
    pub fn profile(&self, point: &[f64], gradients: u64) -> Result {
        let model = &self.loaded.model;
        if model.program().profiles.is_empty() {
            return Ok(());
        }
        let file = self.loaded.reserve(self.config.text("output.profile_file").as_ref())?;
        io::profile::write(file, &model.costs(point)?.profiles, gradients)
    }
}

/// A file of rows, and the part of them that an everyday command shows.
pub struct Table {
    pub writer: Writer,
    shown: Vec<usize>,
    pub values: Vec<f64>,
}

impl Table {
    pub fn row(&mut self, row: &[f64]) -> Result<(), Fatal> {
        self.values.extend(self.shown.iter().map(|back| row[row.len() - 1 - back]));
        self.writer.row(row).map_err(Fatal)
    }

    /// Leaves the rows so far out of what is shown.
    pub fn forget(&mut self) {
        self.values.clear();
    }

    pub fn finish(self) -> Result<Vec<f64>> {
        self.writer.finish().map(|()| self.values)
    }
}

/// A number on the console, as C++ prints it.
pub fn figures(value: f64, figures: u8) -> String {
    io::format_real(value, Precision::Figures(figures))
}

pub fn seconds(time: Duration) -> String {
    figures(time.as_micros() as f64 / 1e6, 6)
}

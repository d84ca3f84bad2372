//! `--data`: files and `NAME=VALUE` in; a program's data, and the text that records them, out.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Once;

use clap::builder::{PathBufValueParser, TypedValueParser};
use serde_json::json;

use super::{Result, console};
use crate::io::{self, draws::Header};
use crate::ir::Program;
use crate::model::{self, DataSource, Gathered};

/// A warning names at most this many columns.
const MOST_COLUMNS: usize = 8;

#[derive(clap::Args, Clone, Default)]
pub struct Data {
    /// A JSON, CSV or R dump file, or one variable, as in N=100; may be repeated
    #[arg(
        id = "data",
        long,
        value_name = "FILE|NAME=VALUE",
        value_parser = PathBufValueParser::new().map(Source::new),
    )]
    pub sources: Vec<Source>,
}

#[derive(Clone, PartialEq)]
pub enum Source {
    File(PathBuf),
    /// A variable's name, and its value in JSON.
    Value(String, String),
}

impl Source {
    /// A file that exists is a file, whatever its name.
    fn new(argument: PathBuf) -> Self {
        let is_name = |name: &str| {
            name.starts_with(|first: char| first.is_ascii_alphabetic())
                && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        };
        match argument.to_str().and_then(|text| text.split_once('=')) {
            Some((name, value)) if is_name(name.trim()) && !argument.exists() => Self::Value(
                name.trim().into(),
                value.split_whitespace().collect::<Vec<_>>().join(" "),
            ),
            _ => Self::File(argument),
        }
    }

    /// Whether they are one value or one file, under whatever names.
    fn is_same(&self, other: &Self) -> bool {
        self == other
            || matches!((self, other), (Self::File(a), Self::File(b)) if io::same_file(a, b))
    }

    fn read(&self, wanted: &[&str]) -> Result<DataSource> {
        let (name, value) = match self {
            Self::File(path) => return io::data::source(path, wanted),
            Self::Value(name, value) => (name, value),
        };
        let datum = io::json::value(value).map_err(|fault| {
            format!(
                "{self}: there is no such file, and what follows `=` is not a JSON value such as \
                 3 or [1,2]: {fault}"
            )
        })?;
        Ok(DataSource {
            name: self.to_string(),
            bindings: [(name.clone(), datum)].into(),
            rows: None,
        })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Value(name, value) if value.len() > 30 => write!(f, "--data {name}=..."),
            Self::Value(name, value) => write!(f, "--data {name}={value}"),
        }
    }
}

impl fmt::Display for Data {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.sources.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "))
    }
}

impl Data {
    pub fn file(path: Option<PathBuf>) -> Self {
        Self { sources: path.into_iter().map(Source::File).collect() }
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.sources.iter().filter_map(|source| match source {
            Source::File(path) => Some(path.as_path()),
            Source::Value(..) => None,
        })
    }

    /// The variables that were given by themselves.
    pub fn values(&self) -> impl Iterator<Item = (String, String)> {
        self.sources.iter().filter_map(|source| match source {
            Source::File(_) => None,
            Source::Value(name, value) => Some((name.clone(), value.clone())),
        })
    }

    /// What a fit's files record as `data file`: one file's name, or a list in JSON. Clients split
    /// a comment at every `=`, so the list has none.
    pub fn record(&self) -> String {
        let entry = |source: &Source| match source {
            Source::File(path) => json!(path.to_string_lossy()),
            Source::Value(name, value) => json!({ name: value }),
        };
        match &self.sources[..] {
            [] => String::new(),
            [Source::File(path)] => path.display().to_string(),
            all => {
                json!(all.iter().map(entry).collect::<Vec<_>>()).to_string().replace('=', r"\u003d")
            }
        }
    }

    /// The sources that a fit's [record](Self::record) names.
    pub fn of_fit(header: &Header) -> Self {
        let record = header.setting("data.file").unwrap_or_default();
        let source = |entry: &serde_json::Value| match entry.as_object() {
            Some(object) => {
                let (name, value) = object.iter().next()?;
                Some(Source::Value(name.clone(), value.as_str()?.into()))
            }
            None => Some(Source::File(entry.as_str()?.into())),
        };
        let list = serde_json::from_str::<Vec<serde_json::Value>>(record).ok();
        match list.and_then(|list| list.iter().map(source).collect()) {
            Some(sources) => Self { sources },
            None => Self::file((!record.is_empty()).then(|| record.into())),
        }
    }

    /// Whether both have the same sources, in any order.
    pub fn is_same(&self, other: &Self) -> bool {
        self.sources.iter().all(|own| other.has(own))
            && other.sources.iter().all(|own| self.has(own))
    }

    /// Whether both have files, and none in common.
    pub fn has_other_files_than(&self, other: &Self) -> bool {
        self.files().next().and(other.files().next()).is_some()
            && !self.files().any(|file| other.has(&Source::File(file.into())))
    }

    fn has(&self, source: &Source) -> bool {
        self.sources.iter().any(|own| own.is_same(source))
    }

    /// Reads every source. Of a table it keeps the columns that fill `wanted`.
    pub fn read(&self, wanted: &[&str]) -> Result<Vec<DataSource>> {
        self.sources.iter().map(|source| source.read(wanted)).collect()
    }

    /// The program's data. Says which sizes were inferred, and which sources went unused.
    pub fn gather(&self, program: &Program) -> Result<Gathered> {
        // `generate` may load the same data again, with another seed.
        static SAID: Once = Once::new();
        let names = model::data_names(program);
        let sources = self.read(&names)?;
        let is_used = |read: &DataSource| {
            let fills = |given: &str, name| {
                given == name || read.rows.is_some() && model::may_fill(given, name)
            };
            read.bindings.keys().any(|given| names.iter().any(|&name| fills(given, name)))
        };
        let warnings: Vec<String> = (self.sources.iter().zip(&sources))
            .filter(|(given, read)| read.rows.is_some() || matches!(given, Source::Value(..)))
            .filter(|(_, read)| !is_used(read))
            .map(|(_, read)| unused(read))
            .collect();
        let gathered = model::gather(program, sources)?;
        SAID.call_once(|| {
            warnings.iter().for_each(|warning| console::warning(warning));
            gathered.notes().iter().for_each(|note| console::note(&format!("note: {note}")));
        });
        Ok(gathered)
    }
}

/// The warning for a source that gives nothing. A table's columns may show why.
fn unused(DataSource { name, bindings, rows }: &DataSource) -> String {
    let mut columns: Vec<_> =
        bindings.keys().take(MOST_COLUMNS).map(|name| format!("`{name}`")).collect();
    columns.extend((bindings.len() > MOST_COLUMNS).then(|| "...".into()));
    let columns = rows.map(|_| format!("; its columns are {}", columns.join(", ")));
    format!("{name} has none of the program's data variables{}", columns.unwrap_or_default())
}

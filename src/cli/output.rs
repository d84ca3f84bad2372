//! The options that say what a fit's files hold, and in which format; a writer of such a file out.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::Result;
use super::cmdstan::Config;
use super::load::Loaded;
use crate::io::draws::{self, Format, Writer};
use crate::io::{Precision, same_file};

#[derive(clap::Args)]
pub struct Output {
    /// Write only these variables, and the method's own columns
    #[arg(long, value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    pub keep: Vec<String>,
    /// Leave these variables out, and skip the work that only they need
    #[arg(long, value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    pub drop: Vec<String>,
    /// The format of the draws
    #[arg(long, value_name = "FORMAT", default_value = "csv",
        value_parser = PossibleValuesParser::new(["csv", "parquet"]).try_map(|name| name.parse::<Format>()))]
    pub format: Format,
}

impl Output {
    /// The indices that `--variables` picks among the columns that are written.
    pub fn select(loaded: &Loaded, columns: &[&str], variables: &[String]) -> Result<Vec<usize>> {
        let dropped = loaded.model.dropped();
        let is_dropped = |name: &&String| {
            dropped.iter().any(|variable| crate::analysis::selects(variable, name))
        };
        match variables.iter().find(is_dropped) {
            Some(name) => Err(format!("`{name}` is left out by --keep or --drop")),
            None => crate::analysis::select(columns, variables),
        }
        .map_err(|fault| format!("--variables: {fault}"))
    }
}

impl Loaded {
    /// The same, with only these variables in its rows.
    pub fn with_outputs(self, keep: &[String], drop: &[String]) -> Result<Self> {
        Ok(Self { model: self.model.with_outputs(keep, drop)?, ..self })
    }

    /// A file of draws that so far has only the run's arguments, with this id among them.
    pub fn writer(
        &self,
        (path, format, precision): (&Path, Format, Precision),
        config: &Config,
        id: u32,
    ) -> Result<Writer> {
        // Two forms of one name stand for one chain, so the other must not be an input.
        let forms = [Format::Csv, Format::Parquet].map(|other| other.file(path));
        let is_input = |form: &&PathBuf| self.inputs.iter().any(|input| same_file(input, form));
        if let Some(input) = forms.iter().find(is_input).filter(|_| format.file(path) == path) {
            self.reserve(input)?;
        }
        let mut writer = Writer::new(path, format, precision, |path| self.reserve(path))?;
        writer.comment(&config.clone().with("id", id).file_comments());
        draws::dropped_setting(&self.model).iter().for_each(|line| writer.comment(line));
        Ok(writer)
    }
}

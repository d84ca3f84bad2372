//! Values, tables and files in; data that wait for a program's declarations out.

use std::path::Path;

use super::{Datum, Error, ErrorKind, Program, Result};
use crate::io;
use crate::model::{DataSource, data_names};
use crate::value::Bindings;

/// Data or initial values, from any number of sources. A name that the program declares may be
/// given only once, and others are ignored.
///
/// ```
/// use stannic::{Data, Datum, Model, Program};
///
/// let program = Program::from_code("data { int N; vector[N] y; matrix[2, 2] S; }", &[])?;
/// let table = Data::table("the survey", 3, [("y", vec![0.1, 0.4, 0.2])]);
/// let matrix = Datum::Numbers { dims: vec![2, 2], values: vec![1.0, 0.5, 0.5, 1.0] };
/// let model = Model::new(&program, table.with("S", matrix))?;
/// assert_eq!(model.inferred_sizes(), [("N".to_string(), 3)]);
/// # Ok::<(), stannic::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Data {
    pub(super) sources: Vec<DataSource>,
}

impl Data {
    /// No data.
    pub fn new() -> Self {
        Self::default()
    }

    /// Values under their names. Messages call them `source`.
    pub fn named(
        source: &str,
        values: impl IntoIterator<Item = (impl Into<String>, impl Into<Datum>)>,
    ) -> Self {
        let mut bindings = Bindings::new();
        for (name, value) in values {
            let twice = |datum: &mut _| *datum = Datum::Unusable("is given twice; keep one".into());
            bindings.entry(name.into()).and_modify(twice).or_insert(value.into());
        }
        Self { sources: vec![DataSource { name: source.into(), bindings, rows: None }] }
    }

    /// Columns of `rows` values each. A size such as `N` that nothing else gives is inferred.
    pub fn table(
        source: &str,
        rows: usize,
        columns: impl IntoIterator<Item = (impl Into<String>, impl Into<Datum>)>,
    ) -> Self {
        let mut table = Self::named(source, columns);
        table.sources[0].rows = Some(rows);
        table
    }

    /// Reads JSON, an R dump, or those columns of a CSV file that `program` declares.
    pub fn read(path: impl AsRef<Path>, program: &Program) -> Result<Self> {
        let source = io::data::source(path.as_ref(), &data_names(program.ir()));
        Ok(Self { sources: vec![source.map_err(ErrorKind::Data.of())?] })
    }

    /// Parses the text of a JSON data file.
    pub fn from_json(text: &str) -> Result<Self> {
        let bindings = io::json::parse(text.as_bytes(), "the JSON text");
        Ok(Self::named("the JSON text", bindings.map_err(ErrorKind::Data.of())?))
    }

    /// The same, and one more value.
    pub fn with(self, name: &str, value: impl Into<Datum>) -> Self {
        self.and(Self::named(&format!("the value of {name}"), [(name, value)]))
    }

    /// The same, and all of `other`.
    pub fn and(mut self, other: Self) -> Self {
        self.sources.extend(other.sources);
        self
    }

    /// The sources, once each block is known to have as many numbers as its sizes say.
    pub(super) fn checked(self) -> Result<Vec<DataSource>> {
        let mut all = self.sources.iter().flat_map(|source| &source.bindings);
        match all.find(|(_, datum)| !is_whole(datum)) {
            None => Ok(self.sources),
            Some((name, _)) => Err(Error::new(
                ErrorKind::Data,
                format!("`{name}` does not have as many values as its sizes call for"),
            )),
        }
    }

    /// The values of all the sources, as initial values are given.
    pub(super) fn merged(self) -> Result<Bindings> {
        let all = self.checked()?.into_iter().flat_map(|source| source.bindings);
        Ok(Self::named("", all).sources.swap_remove(0).bindings)
    }
}

fn is_whole(datum: &Datum) -> bool {
    match datum {
        Datum::Numbers { dims, values } => {
            dims.iter().fold(1, |count: usize, &size| count.saturating_mul(size)) == values.len()
        }
        Datum::Tuple(parts) | Datum::List(parts) => parts.iter().all(is_whole),
        Datum::Unusable(_) => true,
    }
}

impl From<f64> for Datum {
    fn from(value: f64) -> Self {
        Self::Numbers { dims: Vec::new(), values: vec![value] }
    }
}

impl From<i32> for Datum {
    fn from(value: i32) -> Self {
        f64::from(value).into()
    }
}

impl<T: Into<f64>> From<Vec<T>> for Datum {
    fn from(values: Vec<T>) -> Self {
        let dims = vec![values.len()];
        Self::Numbers { dims, values: values.into_iter().map(Into::into).collect() }
    }
}

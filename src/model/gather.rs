//! Files, tables and single values in; one set of [`Bindings`], with the sizes that the tables
//! imply, out.
//!
//! Nothing is dropped, joined or recoded. Values meet their declarations later, in the model.

use std::collections::{BTreeMap, BTreeSet};

use crate::ir::{Declaration, Element, Expression, ExpressionKind, Program};
use crate::value::{Bindings, Datum, Real};

/// One of the places that a program's data come from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DataSource {
    /// What messages call it.
    pub name: String,
    pub bindings: Bindings,
    /// For a table, the length of its columns, which are its bindings.
    pub rows: Option<usize>,
}

/// The data of all the sources, for [`Model::from_gathered`](super::Model::from_gathered).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gathered {
    pub bindings: Bindings,
    /// The sizes that only tables gave. They are among the bindings too.
    pub inferred: Vec<(String, usize)>,
    /// The variables that were filled by a column whose name is in another case, and that name.
    pub respelt: Vec<(String, String)>,
    /// Where each data variable came from, in a message's words; if from nowhere, every source.
    pub origins: BTreeMap<String, String>,
}

/// What a table says a size is.
struct Extent {
    size: usize,
    /// As in "the rows of a.csv".
    origin: String,
    /// The variable that has this size.
    variable: String,
}

/// The names of the variables in a program's `data` block.
pub fn data_names(program: &Program) -> Vec<&str> {
    program.data.iter().map(|declaration| declaration.name.as_str()).collect()
}

/// Whether a table's column may fill a variable, or a column of it. Case matters in a name of one
/// letter, since `x` and `X`, or `n` and `N`, are seldom the same thing.
pub fn may_fill(column: &str, variable: &str) -> bool {
    let stem = stem(column);
    stem == variable || stem.len() > 1 && stem.eq_ignore_ascii_case(variable)
}

/// A column's name without its number in a matrix.
fn stem(column: &str) -> &str {
    matrix_column(column).map_or(column, |(matrix, _)| matrix)
}

/// The matrix and the number in a column's name such as `X.2` or `X[2]`.
fn matrix_column(name: &str) -> Option<(&str, usize)> {
    let (matrix, number) = match name.strip_suffix(']') {
        Some(open) => open.split_once('[')?,
        None => name.split_once('.')?,
    };
    Some((matrix, number.parse().ok()?))
}

/// Merges the sources. It is an error if two give the same data variable, or differ on a size.
pub fn gather(program: &Program, mut sources: Vec<DataSource>) -> Result<Gathered, String> {
    let mut gathered = Gathered::default();
    let mut extents: BTreeMap<usize, Vec<Extent>> = BTreeMap::new();
    for declaration in &program.data {
        let (name, sizes) = (&declaration.name, sizes(declaration));
        let respelt = other_case(program, &sources, name).filter(|_| !sizes.is_empty());
        let key = respelt.as_ref().unwrap_or(name);
        for source in &mut sources {
            let matrix = source.rows.filter(|_| sizes.len() == 2);
            let matrix = matrix.and_then(|rows| take_matrix(&mut source.bindings, key, rows));
            let (datum, width) = matrix.unzip();
            let Some(datum) = datum.or_else(|| source.bindings.remove(key)) else { continue };
            if let Some(first) = gathered.origins.insert(name.clone(), source.name.clone()) {
                let second = &source.name;
                return Err(format!("`{name}` is given twice, by {first} and {second}; keep one"));
            }
            gathered.bindings.insert(name.clone(), datum);
            gathered.respelt.extend(respelt.clone().map(|column| (name.clone(), column)));
            let counts = [(source.rows, "rows".into()), (width, format!("`{name}` columns"))];
            for (expression, (count, what)) in sizes.iter().zip(counts) {
                if let (&ExpressionKind::Variable(slot), Some(size)) = (&expression.kind, count) {
                    let origin = format!("the {what} of {}", source.name);
                    extents.entry(slot).or_default().push(Extent {
                        size,
                        origin,
                        variable: name.clone(),
                    });
                }
            }
        }
    }
    let names: Vec<&str> = sources.iter().map(|source| source.name.as_str()).collect();
    for Declaration { name, slot, .. } in &program.data {
        if let Some(extents) = extents.get(slot) {
            gathered.settle(name, extents)?;
        } else if !names.is_empty() {
            gathered.origins.entry(name.clone()).or_insert_with(|| names.join(", "));
        }
    }
    // A name that is left over may be a slip for one that is missing.
    for source in sources {
        gathered.bindings.extend(source.bindings);
    }
    Ok(gathered)
}

impl Gathered {
    /// What was taken for granted, for the user to see.
    pub fn notes(&self) -> Vec<String> {
        let origin = |name: &String| &self.origins[name];
        let sizes = self
            .inferred
            .iter()
            .map(|(name, size)| format!("{name} = {size}, from {}", origin(name)));
        let columns = self
            .respelt
            .iter()
            .map(|(name, column)| format!("`{name}` is `{column}` in {}", origin(name)));
        sizes.chain(columns).collect()
    }

    /// Gives the size `name` the value that the tables agree on, or checks the one that it has.
    fn settle(&mut self, name: &str, extents: &[Extent]) -> Result<(), String> {
        let account = |Extent { size, origin, variable }: &Extent| {
            format!("{size} by {origin}, as a size of `{variable}`")
        };
        let Some(first) = extents.first() else { return Ok(()) };
        if let Some(other) = extents.iter().find(|other| other.size != first.size) {
            return Err(format!("`{name}` is {}, but {}", account(first), account(other)));
        }
        let size = first.size as f64;
        match self.bindings.get(name) {
            Some(Datum::Numbers { values, .. }) if values.len() == 1 && values[0] != size => {
                let (given, origin) = (Real::new(values[0]), &self.origins[name]);
                return Err(format!("`{name}` is {given} in {origin}, but {}", account(first)));
            }
            Some(_) => {}
            None => {
                let datum = Datum::Numbers { dims: Vec::new(), values: vec![size] };
                self.bindings.insert(name.into(), datum);
                self.origins.insert(name.into(), first.origin.clone());
                self.inferred.push((name.into(), first.size));
            }
        }
        Ok(())
    }
}

/// How the tables spell a variable, if in only one way, which is no variable's own.
fn other_case(program: &Program, sources: &[DataSource], name: &str) -> Option<String> {
    if sources.iter().any(|source| source.bindings.contains_key(name)) {
        return None;
    }
    let tables = sources.iter().filter(|source| source.rows.is_some());
    let columns = tables.flat_map(|table| table.bindings.keys());
    let mut spellings: BTreeSet<&str> =
        columns.filter(|column| may_fill(column, name)).map(|column| stem(column)).collect();
    let only = spellings.pop_first().filter(|_| spellings.is_empty())?;
    let is_elsewhere =
        |source: &DataSource| source.rows.is_none() && source.bindings.contains_key(only);
    let is_taken = program.data.iter().any(|declaration| declaration.name == only);
    (!is_taken && !sources.iter().any(is_elsewhere)).then(|| only.into())
}

/// A variable's sizes, outermost first. Tuples, which no table holds, have none.
fn sizes(declaration: &Declaration) -> Vec<&Expression> {
    match &declaration.sized.element {
        Element::Numeric { sizes, .. } => {
            declaration.sized.dimensions.iter().chain(sizes).collect()
        }
        Element::Tuple(_) => Vec::new(),
    }
}

/// Takes the columns `name.1`, `name.2`, ... from a table, and gives their matrix and its width.
fn take_matrix(table: &mut Bindings, name: &str, rows: usize) -> Option<(Datum, usize)> {
    let number =
        |column: &str| matrix_column(column).filter(|found| found.0 == name).map(|found| found.1);
    let mut names: Vec<(usize, String)> =
        table.keys().filter_map(|column| Some((number(column)?, column.clone()))).collect();
    names.sort();
    let (width, (_, first)) = (names.len(), names.first()?);
    let unusable = |reason| Some((Datum::Unusable(reason), width));
    if table.remove(name).is_some() {
        return unusable(format!("is given twice, as `{name}` and as `{first}`; keep one"));
    }
    let mut columns = Vec::new();
    for (index, (number, column)) in names.iter().enumerate() {
        match table.remove(column)? {
            _ if *number != index + 1 => {
                return unusable(format!(
                    "has `{column}` where its column {} belongs: they must be numbered from 1, \
                     once each",
                    index + 1
                ));
            }
            Datum::Numbers { values, .. } if values.len() == rows => columns.push(values),
            Datum::Unusable(reason) => {
                return unusable(format!("takes the column `{column}`, which {reason}"));
            }
            _ => return unusable(format!("takes `{column}`, which must have one number a row")),
        }
    }
    let mut values = Vec::with_capacity(rows * width);
    (0..rows).for_each(|row| values.extend(columns.iter().map(|column| column[row])));
    Some((Datum::Numbers { dims: vec![rows, width], values }, width))
}

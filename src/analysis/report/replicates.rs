//! Column names and data in; the variables that replicate observed ones, and their draws, out.

use super::Options;
use super::distribution::spread;
use crate::analysis::names::{FIRST_AMBIGUOUS, replicated, variable};
use crate::analysis::{Posterior, select};
use crate::value::Datum;

const MOST_CHECKS: usize = 3;

/// The draws that are kept: as many as fit in [`MOST_VALUES`], within these limits.
const DRAWS: std::ops::RangeInclusive<usize> = 50..=1000;
const MOST_VALUES: usize = 10_000_000;

/// An observed variable, and draws of its replicate.
pub struct Replicates {
    pub name: String,
    pub observed_name: String,
    /// Whether they were paired by a name that may mean something else.
    pub is_guess: bool,
    dims: Vec<usize>,
    /// Last index fastest, as in each of `draws`.
    pub observed: Vec<f64>,
    pub draws: Vec<Vec<f64>>,
}

/// The variables that may be replicates, each with its stem and the index of its suffix.
fn candidates<'a>(names: &[&'a str]) -> Vec<(&'a str, &'a str, usize)> {
    let mut variables: Vec<&str> = names.iter().map(|name| variable(name)).collect();
    variables.dedup();
    let split = |name: &'a str| replicated(name).map(|(stem, suffix)| (name, stem, suffix));
    let mut found: Vec<_> = variables.into_iter().filter_map(split).collect();
    found.sort_by_key(|&(_, _, suffix)| suffix);
    found
}

/// The data variables that the report of a fit with these columns may have a use for.
pub fn observed_names<'a>(names: &[&'a str], options: &'a Options) -> Vec<&'a str> {
    let stems = candidates(names).into_iter().map(|(_, stem, _)| stem);
    let named = options.observed.as_deref().or(options.replicates.as_ref().map(|_| "y"));
    stems.chain(named).collect()
}

/// The pairs, and why each other candidate is not one. What was asked for by name must be.
pub fn find(names: &[&str], options: &Options) -> Result<(Vec<Replicates>, Vec<String>), String> {
    let mut candidates = candidates(names);
    if let Some(name) = &options.replicates {
        select(names, std::slice::from_ref(name))?;
        let known = candidates.iter().find(|(own, ..)| own == name).copied();
        candidates = vec![(name, known.map_or("y", |(_, stem, _)| stem), 0)];
    } else if let Some(observed) = &options.observed {
        let own = candidates.iter().find(|(_, stem, _)| stem == observed).or(candidates.first());
        let missing =
            format!("no variable is named like `{observed}_rep`: name its replicates too");
        candidates = vec![*own.ok_or(missing)?];
    }
    let (mut pairs, mut faults) = (Vec::new(), Vec::new());
    for (name, stem, suffix) in candidates {
        match Replicates::new(names, name, options.observed.as_deref().unwrap_or(stem), options) {
            Ok(pair) => pairs.push(Replicates { is_guess: suffix >= FIRST_AMBIGUOUS, ..pair }),
            Err(fault) if options.replicates.is_some() || options.observed.is_some() => {
                return Err(fault);
            }
            Err(fault) => faults.push(fault),
        }
    }
    let others = pairs.split_off(pairs.len().min(MOST_CHECKS));
    faults.extend(others.iter().map(|pair| format!("`{}` is left out, for room", pair.name)));
    faults.truncate(2 * MOST_CHECKS);
    Ok((pairs, faults))
}

/// The indices of a column of the variable `name`, counted from one.
fn indices(column: &str, name: &str) -> Option<Vec<usize>> {
    let rest = column.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with('.'))?;
    rest.split('.').skip(1).map(|index| index.parse().ok().filter(|&index| index > 0)).collect()
}

impl Replicates {
    fn new(names: &[&str], name: &str, wanted: &str, options: &Options) -> Result<Self, String> {
        let Some(data) = options.data else {
            let reason = options.data_caveat.as_deref().unwrap_or("no data were given");
            return Err(format!("`{name}` cannot be checked: {reason}"));
        };
        let similar = || data.iter().find(|(own, _)| own.eq_ignore_ascii_case(wanted));
        let Some((observed_name, Datum::Numbers { dims, values })) =
            data.get_key_value(wanted).or_else(similar)
        else {
            return Err(format!(
                "the data have no numbers named `{wanted}` to set beside `{name}`"
            ));
        };
        let elements: Vec<_> = names.iter().filter_map(|column| indices(column, name)).collect();
        let shape = elements.iter().max().cloned().unwrap_or_default();
        // A column of a table may fill a matrix of one column, and one number an array of one.
        let long =
            |dims: &[usize]| dims.iter().copied().filter(|&size| size != 1).collect::<Vec<_>>();
        let is_within =
            |at: &Vec<usize>| at.len() == shape.len() && at.iter().zip(&shape).all(|(a, b)| a <= b);
        if long(&shape) != long(dims)
            || elements.len() != values.len()
            || !elements.iter().all(is_within)
        {
            return Err(format!(
                "`{name}` has {} values in the shape {shape:?}, so it does not replicate \
                 `{observed_name}`, which has the shape {dims:?}",
                elements.len()
            ));
        }
        if !values.iter().all(|value| value.is_finite()) {
            return Err(format!("`{observed_name}` has values that are not finite"));
        }
        Ok(Self {
            name: name.into(),
            observed_name: observed_name.clone(),
            is_guess: false,
            dims: shape,
            observed: values.clone(),
            draws: Vec::new(),
        })
    }

    /// Keeps some draws of those of its columns that `posterior` has.
    pub fn add(&mut self, posterior: &Posterior) {
        let offset = |at: Vec<usize>| {
            at.iter().zip(&self.dims).fold(0, |sum, (at, size)| sum * size + at - 1)
        };
        let named = posterior.names.iter().zip(posterior.places);
        let columns: Vec<(usize, usize)> = named
            .filter_map(|(column, &place)| Some((offset(indices(column, &self.name)?), place)))
            .collect();
        let (rows, size) = (posterior.rows(), self.observed.len());
        let kept = spread(rows.len(), (MOST_VALUES / size).clamp(*DRAWS.start(), *DRAWS.end()));
        self.draws.resize_with(kept.clone().count(), || vec![f64::NAN; size]);
        for (draw, row) in self.draws.iter_mut().zip(kept) {
            columns.iter().for_each(|&(offset, place)| draw[offset] = rows[row][place]);
        }
    }
}

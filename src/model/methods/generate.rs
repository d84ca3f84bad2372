//! The points of an earlier fit in; a row of generated quantities alone for each out.

use super::rows::Rows;
use super::{Seed, Sink};
use crate::model::fit::Trouble;
use crate::model::{Column, Error, Model};

/// The columns of the generated quantities. It is an error if there are none.
pub fn columns(model: &Model) -> Result<&[Column], Error> {
    match model.selection.generated_width {
        0 if !model.selection.is_whole() => Err(Error::plain("no generated quantity is kept")),
        0 => Err(Error::plain("the program has no generated quantities")),
        width => Ok(&model.columns()[model.selection.width - width..]),
    }
}

/// The warning if the model's transformed data, drawn with `seed`, may not be those of a fit whose
/// `chains` have these names and seeds. Seeds that differ are an error, unless `seed` `overrides`.
pub fn doubt_about_data(
    model: &Model,
    seed: u64,
    chains: &[(String, Option<u64>)],
    overrides: bool,
) -> Result<Option<String>, Error> {
    let known: Vec<_> = chains.iter().filter_map(|(name, own)| Some((name, (*own)?))).collect();
    let reason = match known.iter().find(|&&(_, own)| own != seed) {
        _ if !model.has_random_data() => return Ok(None),
        Some((name, other)) if !overrides => {
            return Err(Error::plain(&format!(
                "the transformed data are random, and {} has seed {seed}, but {name} has seed \
                 {other}: generate for each by itself",
                known[0].0
            )));
        }
        Some((name, other)) => format!("{name} has seed {other}. Give that seed, or none"),
        None if known.len() < chains.len() => "its files do not name a seed of stannic's".into(),
        None => return Ok(None),
    };
    Ok(Some(format!("the transformed data are random, and may not be the fit's: {reason}")))
}

/// The names of the generated quantities, whether or not they are kept.
pub fn names(model: &Model) -> Vec<&str> {
    model.instance.generated_quantities().map(|(own, _)| own.name.as_str()).collect()
}

/// Sends the rows, and returns those that hold NaN because they failed.
pub fn run(
    model: &Model,
    points: &[Vec<f64>],
    seed: Seed,
    sink: &mut Sink,
) -> Result<Trouble, Error> {
    let first = model.selection.width - columns(model)?.len();
    let mut sink = |row: &[f64]| sink(&row[first..]);
    let mut rows = Rows::new(model, &[], seed, &mut sink)?;
    points.iter().try_for_each(|point| rows.send(&[], point))?;
    Ok(rows.failed)
}

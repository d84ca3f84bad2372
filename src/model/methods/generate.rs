//! The points of an earlier fit in; a row of generated quantities alone for each out.

use super::rows::Rows;
use super::{Seed, Sink};
use crate::model::fit::Trouble;
use crate::model::{Column, Error, Model};

/// The columns of the generated quantities. It is an error if there are none.
pub fn columns(model: &Model) -> Result<&[Column], Error> {
    match model.instance.generated_width() {
        0 => Err(Error::plain("the program has no generated quantities")),
        width => Ok(&model.columns()[model.instance.width - width..]),
    }
}

/// Sends the rows, and returns those that hold NaN because they failed.
pub fn run(
    model: &Model,
    points: &[Vec<f64>],
    seed: Seed,
    sink: &mut Sink,
) -> Result<Trouble, Error> {
    let first = model.instance.width - columns(model)?.len();
    let mut sink = |row: &[f64]| sink(&row[first..]);
    let mut rows = Rows::new(model, &[], seed, &mut sink)?;
    points.iter().try_for_each(|point| rows.send(&[], point))?;
    Ok(rows.failed)
}

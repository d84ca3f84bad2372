//! The log density and its gradient at given points, and a check of that by finite differences.

use super::Start;
use crate::infer::LogDensity;
use crate::model::{Error, Model, Terms};

/// For each point, the log density less its constants and then the gradient. A rejected point is an
/// error, but a density of zero is an answer.
pub fn at_points(
    model: &Model,
    points: &[Vec<f64>],
    jacobian: bool,
    source: &str,
) -> Result<Vec<Vec<f64>>, Error> {
    let mut density = model.density(jacobian)?;
    let row = |(point, number): (&Vec<f64>, usize)| {
        let mut row = vec![0.0; 1 + point.len()];
        row[0] = density.evaluate(point, &mut row[1..])?;
        if !row[0].is_finite() {
            let again = model.log_density(point, Terms { jacobian, drop_constants: true });
            again.map_err(|error| error.within(&format!("{source}: at point {number}")))?;
        }
        Ok(row)
    };
    points.iter().zip(1..).map(row).collect()
}

pub struct Comparison {
    pub point: Vec<f64>,
    pub log_density: f64,
    pub gradient: Vec<f64>,
    /// The central differences of the log density.
    pub differences: Vec<f64>,
}

/// Takes the sampler's gradient at an initial point, and again by steps of `epsilon` either way.
pub fn compare(model: &Model, start: &Start, epsilon: f64) -> Result<Comparison, Error> {
    let mut density = model.density(true)?;
    let point = start.point(model, &mut density)?;
    let (mut gradient, mut moved) = (point.clone(), point.clone());
    let log_density = density.evaluate(&point, &mut gradient)?;
    let difference = |(index, &x): (usize, &f64)| {
        moved[index] = x + epsilon;
        let above = density.value(&moved)?;
        moved[index] = x - epsilon;
        let below = density.value(&moved)?;
        moved[index] = x;
        Ok((above - below) / (2.0 * epsilon))
    };
    let differences = point.iter().enumerate().map(difference).collect::<Result<_, Error>>()?;
    Ok(Comparison { point, log_density, gradient, differences })
}

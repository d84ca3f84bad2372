//! The methods other than sampling: a model and settings in; rows and an account of the run out.
//!
//! Each file joins one algorithm of `infer` to the model's density, initial values and output rows.
//! A row has the method's `COLUMNS` and then the model's. Every draw depends on the seed and the id
//! alone. Call these [`with_large_stack`](super::fit::with_large_stack).

pub mod generate;
pub mod gradient;
pub mod laplace;
pub mod optimize;
pub mod pathfinder;
mod rows;
pub mod variational;

pub use rows::{Quality, Sink, failed_rows};

use super::{Density, Error, Model};
use crate::infer::{LogDensity, Normal, Purpose, Rng, stream};
use crate::value::Bindings;

/// The names of a method's own columns, with whether each holds integers.
pub type Columns = &'static [(&'static str, bool)];

/// What selects a run's random streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seed {
    pub seed: u64,
    /// The id of the chain or path.
    pub id: u32,
}

impl Seed {
    fn stream(self, purpose: Purpose) -> Rng {
        stream(self.seed, self.id, purpose)
    }
}

/// Where a run begins.
#[derive(Clone, Copy)]
pub struct Start<'a> {
    pub seed: Seed,
    /// Initial values for some or all parameters, and what to call them in a message.
    pub inits: Option<(&'a Bindings, &'a str)>,
    /// The other parameters start within this distance of zero, unconstrained.
    pub radius: f64,
}

impl Start<'_> {
    fn point(&self, model: &Model, density: &mut Density) -> Result<Vec<f64>, Error> {
        let (inits, source) = self.inits.unzip();
        let mut rng = self.seed.stream(Purpose::Inits);
        model.initial_point(inits, self.radius, density, &mut rng).map_err(|error| match source {
            Some(source) if error.is_about_input() => error.within(source),
            _ => error,
        })
    }
}

/// A coordinate of the model's points, as a message names it.
fn coordinate(model: &Model, index: usize) -> String {
    format!("`{}`", model.unconstrained_names()[index])
}

/// `message`, and then why the point is rejected, if it is.
fn explained(message: &str, density: &Density, point: Option<&[f64]>, lead_in: &str) -> Error {
    match point.and_then(|point| density.diagnose(point)) {
        Some(cause) => cause.within(&format!("{message}. {lead_in}")).fatal(),
        None => Error::plain(message),
    }
}

fn require_parameters(model: &Model, method: &str) -> Result<(), Error> {
    match model.dimension() {
        0 => Err(Error::plain(&format!("the model has no parameters for {method} to approximate"))),
        _ => Ok(()),
    }
}

/// Fails if the density is seen to have no end, on the way from `start` through the mean of `normal`
/// or one of its draws.
fn require_proper(
    model: &Model,
    density: &mut Density,
    normal: &impl Normal,
    start: &[f64],
    seed: Seed,
) -> Result<(), Error> {
    let [mut standard, mut mean, mut draw] = std::array::from_fn(|_| vec![0.0; start.len()]);
    normal.place(&standard, &mut mean);
    normal.draw(&mut seed.stream(Purpose::Draws), &mut standard, &mut draw);
    for point in [mean, draw] {
        if density.value(&point)?.is_finite() {
            model.impropriety(density, [start, &[]], &point, 0).map_or(Ok(()), Err)?;
        }
    }
    Ok(())
}

//! Draws from the normal distribution that has the density's mode and its curvature there.

use super::rows::Rows;
use super::{Columns, Quality, Seed, Sink, coordinate, explained, require_parameters};
use crate::infer::{Hessian, Laplace, Purpose};
use crate::model::{Density, Error, Model};

pub const COLUMNS: Columns = &[("log_p__", false), ("log_q__", false)];

/// A point farther than this from the mode, in standard deviations, gets a warning.
const NEAR: f64 = 0.1;

/// The density at a point that is taken for its mode, to the second order.
pub struct Expansion<'a> {
    model: &'a Model,
    density: Density,
    mode: &'a [f64],
    pub log_density: f64,
    pub gradient: Vec<f64>,
    pub hessian: Hessian,
}

pub struct Outcome {
    /// How far the true mode is from the one given, in standard deviations.
    pub distance_to_mode: f64,
    pub quality: Quality,
}

impl Outcome {
    /// The warning for draws that are off the mode of the density with or without the `jacobian`.
    pub fn warning(&self, jacobian: bool) -> Option<String> {
        (self.distance_to_mode > NEAR).then(|| {
            format!(
                "the draws are centred about {:.1} standard deviations from the true mode. Did \
                 the optimiser converge, and was it run {} the Jacobian too?",
                self.distance_to_mode,
                if jacobian { "with" } else { "without" }
            )
        })
    }
}

impl<'a> Expansion<'a> {
    pub fn at(
        model: &'a Model,
        mode: &'a [f64],
        jacobian: bool,
        threads: usize,
    ) -> Result<Self, Error> {
        require_parameters(model, "laplace")?;
        let (mut density, mut gradient) = (model.density(jacobian)?, vec![0.0; mode.len()]);
        density.set_threads(threads);
        let log_density = density.evaluate(mode, &mut gradient)?;
        if !(log_density.is_finite() && gradient.iter().all(|slope| slope.is_finite())) {
            let message = "the log density or its gradient is not finite at the mode";
            return Err(explained(message, &density, Some(mode), "There"));
        }
        let hessian = Hessian::at(&mut density, mode)?;
        Ok(Self { model, density, mode, log_density, gradient, hessian })
    }

    /// Sends `count` rows. Their `log_p__` is NaN unless `with_density`.
    pub fn draw(
        &mut self,
        count: usize,
        with_density: bool,
        seed: Seed,
        sink: &mut Sink,
    ) -> Result<Outcome, Error> {
        let normal = self.normal()?;
        let (density, rng) =
            (with_density.then_some(&mut self.density), seed.stream(Purpose::Draws));
        let rows = Rows::new(self.model, COLUMNS, seed, sink)?;
        let quality = rows.send_draws(self.model, &normal, count, density, rng)?;
        Ok(Outcome { distance_to_mode: normal.distance_to_mode(&self.gradient), quality })
    }

    fn normal(&self) -> Result<Laplace, Error> {
        if let Some(edge) = self.hessian.edge {
            return Err(Error::plain(&format!(
                "there is no Hessian at the mode: the least change in {} is rejected",
                coordinate(self.model, edge)
            )));
        }
        Laplace::new(self.mode, &self.hessian).map_err(|flat| {
            Error::plain(&format!(
                "the negated Hessian is not positive definite: the log density does not curve down \
                 along {}, or along a mix of it and earlier parameters. The point is not a \
                 maximum, or the parameters are not identified",
                coordinate(self.model, flat)
            ))
        })
    }
}

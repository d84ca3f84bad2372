//! Monte Carlo estimates of the ELBO and of its gradient, and the steps that climb it.

use super::{Approximation, Settings};
use crate::infer::{Fatal, LogDensity, Normal, Rng};

/// A gradient is given up when this many draws have been rejected for each that it needs.
const MOST_REJECTIONS_PER_DRAW: usize = 10;

/// The weight of the latest squared gradient in the running mean that scales the steps.
const RECENCY: f64 = 0.1;

pub struct Estimator<'a, D> {
    density: &'a mut D,
    settings: &'a Settings,
    pub rng: Rng,
    standard: Vec<f64>,
    /// The latest draw. After a failure, it is one that was rejected.
    pub point: Vec<f64>,
    slope: Vec<f64>,
    pub gradients: u64,
}

impl<'a, D: LogDensity> Estimator<'a, D> {
    pub fn new(density: &'a mut D, settings: &'a Settings, rng: Rng) -> Self {
        let [standard, point, slope] = std::array::from_fn(|_| vec![0.0; density.dimension()]);
        Self { density, settings, rng, standard, point, slope, gradients: 0 }
    }

    /// The ELBO. Rejected draws are replaced; it is `None` if they are half of all.
    pub fn elbo(&mut self, approximation: &Approximation) -> Result<Option<f64>, Fatal> {
        let draws = self.settings.elbo_draws;
        let (mut total, mut accepted, mut rejected) = (0.0, 0, 0);
        while accepted < draws && rejected < draws {
            approximation.draw(&mut self.rng, &mut self.standard, &mut self.point);
            match self.density.value(&self.point)? {
                value if value.is_finite() => (total, accepted) = (total + value, accepted + 1),
                _ => rejected += 1,
            }
        }
        let elbo = total / draws as f64 + approximation.entropy();
        Ok((accepted == draws && elbo.is_finite()).then_some(elbo))
    }

    /// Writes the ELBO's gradient, and says whether enough draws were accepted for that.
    fn gradient(&mut self, at: &Approximation, gradient: &mut [f64]) -> Result<bool, Fatal> {
        let draws = self.settings.gradient_draws;
        let (mut accepted, mut rejected) = (0, 0);
        at.entropy_gradient(gradient);
        while accepted < draws && rejected < MOST_REJECTIONS_PER_DRAW * draws {
            at.draw(&mut self.rng, &mut self.standard, &mut self.point);
            let log_density = self.density.gradient(&self.point, &mut self.slope)?;
            self.gradients += 1;
            if self.slope.iter().fold(log_density.is_finite(), |all, x| all & x.is_finite()) {
                at.add_gradient((draws as f64).recip(), &self.standard, &self.slope, gradient);
                accepted += 1;
            } else {
                rejected += 1;
            }
        }
        Ok(accepted == draws)
    }
}

/// Stochastic gradient ascent. Step `i` is `eta / sqrt(i) g / (1 + sqrt(s))`, where `s` is a
/// running mean of `g²`.
pub struct Ascent {
    pub approximation: Approximation,
    pub eta: f64,
    pub iteration: usize,
    gradient: Vec<f64>,
    squares: Vec<f64>,
}

impl Ascent {
    pub fn new(start: &Approximation, eta: f64) -> Self {
        let [gradient, squares] = std::array::from_fn(|_| vec![0.0; start.parameters().len()]);
        Self { approximation: start.clone(), eta, iteration: 0, gradient, squares }
    }

    /// Takes a step, and says whether there was a gradient to take it along.
    pub fn step(&mut self, estimator: &mut Estimator<impl LogDensity>) -> Result<bool, Fatal> {
        if !estimator.gradient(&self.approximation, &mut self.gradient)? {
            return Ok(false);
        }
        self.iteration += 1;
        let rate = self.eta / (self.iteration as f64).sqrt();
        let recency = if self.iteration == 1 { 1.0 } else { RECENCY };
        self.approximation.change(|parameters| {
            for ((x, g), square) in parameters.iter_mut().zip(&self.gradient).zip(&mut self.squares)
            {
                *square = recency * g * g + (1.0 - recency) * *square;
                *x += rate * g / (1.0 + square.sqrt());
            }
        });
        Ok(true)
    }
}

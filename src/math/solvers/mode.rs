//! The mode of `l(x) - x' inverse(K) x / 2`, for the embedded Laplace approximation.
//!
//! The system gives the gradient `g` of the log likelihood `l`, and then `l` itself, so that its
//! Jacobian holds the Hessian `-W`. Newton's method runs on `a = inverse(K) x`, as in Rasmussen and
//! Williams, Gaussian Processes for Machine Learning, 3.4: a step is `inverse(I + W K) (g - a)`.
//! That needs no root of `W` or of `K`, and so serves for all three of Stan's solvers.

use super::linear::Linear;
use super::{Failure, Outcome, SavedJacobian, System};
use crate::math::dense::{add_scaled, dot, symmetric_times};

const MOST_RETREATS: usize = 100;

pub struct ModeFinder {
    n: usize,
    tolerance: f64,
    steps: u64,
    covariance: Vec<f64>,
    /// The system's values at the latest point.
    values: Vec<f64>,
    in_variables: SavedJacobian,
    in_parameters: SavedJacobian,
    linear: Linear,
    weights: Vec<f64>,
    trial: Vec<f64>,
    step: Vec<f64>,
    scratch: Vec<f64>,
}

impl ModeFinder {
    pub fn new(n: usize, tolerance: f64, steps: u64) -> ModeFinder {
        let zeros = || vec![0.0; n];
        ModeFinder {
            n,
            tolerance: tolerance.clamp(1e-14, 1e-8),
            steps,
            covariance: vec![0.0; n * n],
            values: vec![0.0; n + 1],
            in_variables: SavedJacobian::default(),
            in_parameters: SavedJacobian::default(),
            linear: Linear::new(n),
            weights: zeros(),
            trial: zeros(),
            step: zeros(),
            scratch: zeros(),
        }
    }

    /// `g` and then `l`, at the latest mode.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The row, column and value of the entries of `-W`, at the latest mode.
    pub fn hessian(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        self.in_variables.entries().filter(|entry| entry.0 < self.n)
    }

    /// Replaces the guess `x` by the mode or, as Stan does, by wherever the steps allowed end.
    pub fn solve(
        &mut self,
        system: &mut impl System,
        covariance: &[f64],
        x: &mut [f64],
    ) -> Outcome {
        if !covariance.iter().chain(&*x).all(|x| x.is_finite()) {
            return Err(Failure::Arguments);
        }
        self.covariance.copy_from_slice(covariance);
        self.weights.fill(0.0);
        self.step.copy_from_slice(x);
        if x.iter().any(|&x| x != 0.0) {
            self.linear.matrix.copy_from_slice(covariance);
            self.linear.factorise();
            self.linear.solve::<f64>(&mut self.step);
            if !self.step.iter().all(|x| x.is_finite()) {
                self.step.fill(0.0);
            }
        }
        let mut height = self.try_step(system, x, 1.0, f64::MIN)?.ok_or(Failure::NoMode)?;
        for _ in 0..self.steps {
            let rise = self.find_step();
            // Near the mode the rise is lost in rounding, and the whole step is safe.
            let slack = 1e-12 * (1.0 + height.abs());
            let mut shares = (0..MOST_RETREATS).map(|retreats| 0.5f64.powi(retreats as i32));
            height = shares
                .find_map(|share| {
                    let needed = height + 1e-4 * share * rise - slack;
                    self.try_step(system, x, share, needed).ok().flatten()
                })
                .ok_or(Failure::NoMode)?;
            if rise <= self.tolerance.max(slack) {
                break;
            }
        }
        Ok(())
    }

    /// Takes a share of the step, and gives the objective there, if that is at least `needed`.
    fn try_step(
        &mut self,
        system: &mut impl System,
        x: &mut [f64],
        share: f64,
        needed: f64,
    ) -> Outcome<Option<f64>> {
        self.trial.copy_from_slice(&self.weights);
        add_scaled(&mut self.trial, share, &self.step);
        symmetric_times(&self.covariance, &self.trial, &mut self.scratch);
        system.variables()[..self.n].copy_from_slice(&self.scratch);
        let at = system.evaluate()?;
        let height = at.values[self.n] - 0.5 * dot(&self.trial, &self.scratch).abs();
        if !(needed..f64::INFINITY).contains(&height) {
            return Ok(None);
        }
        x.copy_from_slice(&self.scratch);
        std::mem::swap(&mut self.weights, &mut self.trial);
        self.values.copy_from_slice(at.values);
        self.in_variables.save(at.in_variables);
        self.in_parameters.save(at.in_parameters);
        Ok(Some(height))
    }

    /// Sets Newton's step or, if that does not climb, `g - a`. It gives the slope along the step.
    fn find_step(&mut self) -> f64 {
        self.factorise();
        self.trial.copy_from_slice(&self.values[..self.n]);
        add_scaled(&mut self.trial, -1.0, &self.weights);
        symmetric_times(&self.covariance, &self.trial, &mut self.scratch);
        self.step.copy_from_slice(&self.trial);
        self.linear.solve::<f64>(&mut self.step);
        let rise = dot(&self.step, &self.scratch);
        if rise > -self.tolerance && rise.is_finite() {
            return rise;
        }
        self.step.copy_from_slice(&self.trial);
        dot(&self.step, &self.scratch)
    }

    /// Factorises `I + W K`.
    fn factorise(&mut self) {
        let (n, matrix) = (self.n, &mut self.linear.matrix);
        matrix.fill(0.0);
        (0..n).for_each(|i| matrix[i * n + i] = 1.0);
        for (i, k, partial) in self.in_variables.entries().filter(|entry| entry.0 < n) {
            add_scaled(&mut matrix[i * n..][..n], -partial, &self.covariance[k * n..]);
        }
        self.linear.factorise();
    }

    /// The mode obeys `x = K g`. With `v = inverse(I + W K) seeds`, the adjoint of `K` is `v g'`,
    /// and that of `g` is `K v`.
    pub fn add_adjoints(&mut self, seeds: &[f64], covariance: &mut [f64], parameters: &mut [f64]) {
        self.factorise();
        self.step.copy_from_slice(seeds);
        self.linear.solve::<f64>(&mut self.step);
        for (column, &slope) in covariance.chunks_mut(self.n).zip(&self.values) {
            add_scaled(column, slope, &self.step);
        }
        symmetric_times(&self.covariance, &self.step, &mut self.scratch);
        for (i, j, partial) in self.in_parameters.entries().filter(|entry| entry.0 < self.n) {
            parameters[j] += partial * self.scratch[i];
        }
    }
}

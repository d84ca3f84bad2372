//! A starting point in, a mode out: L-BFGS, BFGS and Newton's method (Nocedal and Wright, 2006).
//!
//! An [`Optimizer`] is driven one iteration at a time. Each takes a direction from `curvature`,
//! moves along it by `line_search`, and asks `stopping` whether it is done.

mod curvature;
mod history;
mod line_search;
mod ridge;
mod stopping;
#[cfg(test)]
mod tests;

pub(super) use history::History;
pub use stopping::{Stop, Tolerances};

use super::{Fatal, LogDensity};
use crate::math::dense::{add_scaled, dot};
use curvature::Curvature;
use line_search::{Ending, FARTHEST, Line, Point};

/// Where no step gains anything, a gradient this short marks a mode, whatever the tolerances.
const LEVEL: f64 = 1e-12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    /// Remembers this many steps.
    Lbfgs(usize),
    Bfgs,
    Newton,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub algorithm: Algorithm,
    pub iterations: usize,
    /// The first step size tried along the gradient, while the curvature is unknown.
    pub first_step_size: f64,
    pub tolerances: Tolerances,
}

impl Default for Settings {
    fn default() -> Self {
        let tolerances = Tolerances {
            objective: 1e-12,
            relative_objective: 1e4,
            gradient: 1e-8,
            relative_gradient: 1e7,
            parameters: 1e-8,
        };
        Self { algorithm: Algorithm::Lbfgs(5), iterations: 2000, first_step_size: 1e-3, tolerances }
    }
}

/// What one iteration did.
#[derive(Clone, Copy, Debug, Default)]
pub struct Step {
    /// Counts from 1; the start is 0.
    pub iteration: usize,
    pub log_density: f64,
    /// The rise in the log density, and the distance moved.
    pub gain: f64,
    pub distance: f64,
    pub gradient_norm: f64,
    /// The multiple of the direction that was taken, and the one that was tried first.
    pub step_size: f64,
    pub first_step_size: f64,
    /// The gradients taken so far.
    pub evaluations: u64,
    /// Whether the estimate of the curvature led nowhere, and was forgotten.
    pub was_reset: bool,
    pub stop: Option<Stop>,
}

pub struct Optimizer {
    settings: Settings,
    curvature: Curvature,
    here: Point,
    /// Where the line search works.
    there: Point,
    direction: Vec<f64>,
    obstacle: Option<Vec<f64>>,
    last: Step,
}

impl Optimizer {
    /// The density and its gradient must be finite at `start`.
    pub fn new(
        density: &mut impl LogDensity,
        start: &[f64],
        settings: &Settings,
    ) -> Result<Self, Fatal> {
        let curvature = Curvature::new(settings.algorithm, start.len())?;
        let mut gradient = vec![0.0; start.len()];
        let log_density = density.gradient(start, &mut gradient)?;
        let last =
            Step { log_density, gradient_norm: norm(&gradient), evaluations: 1, ..Step::default() };
        let here = Point { position: start.to_vec(), gradient, log_density };
        let (there, direction) = (here.clone(), here.gradient.clone());
        Ok(Self { settings: *settings, curvature, here, there, direction, obstacle: None, last })
    }

    pub fn position(&self) -> &[f64] {
        &self.here.position
    }

    pub fn gradient(&self) -> &[f64] {
        &self.here.gradient
    }

    /// The line of the next search, or after a failure of the last one.
    pub fn direction(&self) -> &[f64] {
        &self.direction
    }

    /// A rejected point that stood in the way of the last line search.
    pub fn obstacle(&self) -> Option<&[f64]> {
        self.obstacle.as_deref()
    }

    /// The latest iteration, or the start.
    pub fn last(&self) -> &Step {
        &self.last
    }

    /// What L-BFGS remembers.
    pub(super) fn history(&self) -> Option<&History> {
        self.curvature.history()
    }

    /// Runs one iteration. After one that has a [`Step::stop`], there is no use in more.
    pub fn step(&mut self, density: &mut impl LogDensity) -> Result<Step, Fatal> {
        let Step { iteration, log_density, gradient_norm, evaluations, .. } = self.last;
        let iteration = iteration + 1;
        self.last = Step { iteration, log_density, gradient_norm, evaluations, ..Step::default() };
        self.last.stop = if gradient_norm == 0.0 {
            self.lack_of_progress().or(Some(Stop::Gradient))
        } else {
            self.advance(density)?
        };
        if iteration >= self.settings.iterations {
            self.last.stop.get_or_insert(Stop::IterationLimit);
        }
        Ok(self.last)
    }

    fn advance(&mut self, density: &mut impl LogDensity) -> Result<Option<Stop>, Fatal> {
        if self.settings.algorithm == Algorithm::Newton {
            self.last.evaluations += self.curvature.measure(density, &self.here.position)?;
            self.curvature.direction(&self.here.gradient, &mut self.direction);
        }
        let ending = loop {
            match self.search(density)? {
                Ending::Unbounded => return Ok(Some(Stop::Unbounded)),
                Ending::Blocked if self.lack_of_progress().is_some() => {}
                ending => break ending,
            }
            if !self.curvature.is_known() {
                (self.last.gain, self.last.distance, self.last.step_size) = (0.0, 0.0, 0.0);
                // A run that starts at a mode has only rounding for a slope.
                let level = self.settings.tolerances.gradient.max(LEVEL);
                let is_level = self.last.gradient_norm < level;
                return Ok(Some(if is_level { Stop::Gradient } else { Stop::LineSearchFailed }));
            }
            self.reset();
        };

        std::mem::swap(&mut self.here, &mut self.there);
        let (here, before) = (&self.here, &mut self.there);
        (self.last.log_density, self.last.gradient_norm) = (here.log_density, norm(&here.gradient));
        // The old point's buffers become the step, and the fall in the gradient over it.
        before.position.iter_mut().zip(&here.position).for_each(|(old, new)| *old = new - *old);
        add_scaled(&mut before.gradient, -1.0, &here.gradient);
        self.curvature.update(&before.position, &before.gradient);
        self.curvature.direction(&here.gradient, &mut self.direction);
        if here.log_density > FARTHEST {
            self.direction.copy_from_slice(&here.position);
            return Ok(Some(Stop::Unbounded));
        }
        Ok(match self.convergence().filter(|_| ending == Ending::Found) {
            stop @ (None | Some(Stop::Gradient)) => stop,
            Some(_) if self.is_on_a_ramp(density)? => Some(Stop::Unbounded),
            Some(_) if self.can_gain_more(density)? => {
                self.reset();
                None
            }
            Some(_) if self.is_on_a_ridge(density)? => None,
            stop => stop,
        })
    }

    fn reset(&mut self) {
        self.last.was_reset = true;
        self.curvature.forget();
        self.direction.copy_from_slice(&self.here.gradient);
    }

    /// Searches along the direction, and notes in `last` what a move to `there` would do.
    fn search(&mut self, density: &mut impl LogDensity) -> Result<Ending, Fatal> {
        // A wild gradient must not throw the first trial onto some far plateau.
        let cautious = self.settings.first_step_size.min(self.last.gradient_norm.recip());
        let first_step_size = if self.curvature.is_known() { 1.0 } else { cautious };
        let line = Line { from: &self.here, direction: &self.direction };
        let search = line.search(density, first_step_size, &mut self.there)?;
        self.obstacle = search.obstacle;
        self.last = Step {
            gain: self.there.log_density - self.here.log_density,
            distance: search.step_size * norm(&self.direction),
            step_size: search.step_size,
            first_step_size,
            evaluations: self.last.evaluations + search.evaluations,
            ..self.last
        };
        Ok(search.ending)
    }
}

fn norm(vector: &[f64]) -> f64 {
    let length = dot(vector, vector).sqrt();
    if length.is_finite() { length } else { vector.iter().fold(0.0, |sum, &x| sum.hypot(x)) }
}

/// The index of the entry that is farthest from zero.
pub fn largest(vector: &[f64]) -> usize {
    (0..vector.len()).max_by(|&a, &b| vector[a].abs().total_cmp(&vector[b].abs())).unwrap_or(0)
}

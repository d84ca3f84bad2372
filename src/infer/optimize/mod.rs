//! A starting point in, a mode out: L-BFGS, BFGS and Newton's method (Nocedal and Wright, 2006).
//!
//! An [`Optimizer`] is driven one iteration at a time. Each takes a direction from `curvature`,
//! moves along it by `line_search`, and applies Stan's tests of convergence.

mod curvature;
mod history;
mod line_search;
#[cfg(test)]
mod tests;

pub(super) use history::History;

use super::{Fatal, LogDensity};
use crate::math::dense::{add_scaled, dot};
use curvature::Curvature;
use line_search::{Ending, FARTHEST, Line, Point};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    /// Remembers this many steps.
    Lbfgs(usize),
    Bfgs,
    Newton,
}

/// The run has converged once any of these quantities is below its tolerance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerances {
    /// The change in the log density.
    pub objective: f64,
    /// That change over the size of the log density, in units of the machine epsilon.
    pub relative_objective: f64,
    /// The length of the gradient.
    pub gradient: f64,
    /// `g' inverse(H) g` over the size of the log density, in units of the machine epsilon.
    pub relative_gradient: f64,
    /// The length of the step.
    pub parameters: f64,
}

impl Tolerances {
    /// Stan's one test for Newton's method.
    pub const NEWTON: Self = Self {
        objective: 1e-8,
        relative_objective: 0.0,
        gradient: 0.0,
        relative_gradient: 0.0,
        parameters: 0.0,
    };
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

/// Why a run ended. The first five are named for the test of [`Tolerances`] that was met.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Objective,
    RelativeObjective,
    Gradient,
    RelativeGradient,
    Parameters,
    IterationLimit,
    /// The slope is not zero, yet no step gains anything.
    LineSearchFailed,
    /// The density rises for ever along the last direction.
    Unbounded,
}

impl Stop {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::LineSearchFailed | Self::Unbounded)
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
                return Ok(Some(Stop::LineSearchFailed));
            }
            self.last.was_reset = true;
            self.curvature.forget();
            self.direction.copy_from_slice(&self.here.gradient);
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
        match self.convergence().filter(|_| ending == Ending::Found) {
            Some(stop) if stop != Stop::Gradient && self.is_on_a_ramp(density)? => {
                Ok(Some(Stop::Unbounded))
            }
            stop => Ok(stop),
        }
    }

    /// Whether the steepest coordinate alone keeps its slope for a long way, as in the neck of a
    /// funnel, where it is rounding that stalls a run. If so, it becomes the direction.
    fn is_on_a_ramp(&mut self, density: &mut impl LogDensity) -> Result<bool, Fatal> {
        const LEAST_SLOPE: f64 = 0.1;
        const DISTANCES: [f64; 4] = [1.0, 4.0, 16.0, 64.0];
        let (Point { position, gradient, log_density }, ahead) =
            (&self.here, &mut self.there.position);
        let steepest = largest(gradient);
        let slope = gradient[steepest];
        ahead.copy_from_slice(position);
        for distance in DISTANCES {
            ahead[steepest] = position[steepest] + distance.copysign(slope);
            let needed = log_density + 0.5 * slope.abs() * distance;
            let is_straight = slope.abs() >= LEAST_SLOPE && density.value(ahead)? > needed;
            if !is_straight {
                return Ok(false);
            }
        }
        self.direction.fill(0.0);
        self.direction[steepest] = slope;
        Ok(true)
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

    fn convergence(&self) -> Option<Stop> {
        let tolerances = &self.settings.tolerances;
        let promise =
            dot(&self.here.gradient, &self.direction) / self.last.log_density.abs().max(1.0);
        let is_level = promise < tolerances.relative_gradient * f64::EPSILON;
        (self.last.gradient_norm < tolerances.gradient)
            .then_some(Stop::Gradient)
            .or(self.lack_of_progress())
            .or((is_level && self.curvature.is_known()).then_some(Stop::RelativeGradient))
    }

    /// The test, if any, by which the latest step is too small to matter.
    fn lack_of_progress(&self) -> Option<Stop> {
        let (tolerances, change) = (&self.settings.tolerances, self.last.gain.abs());
        let size = self.last.log_density.abs().max(1.0);
        if change < tolerances.objective {
            Some(Stop::Objective)
        } else if self.last.distance < tolerances.parameters {
            Some(Stop::Parameters)
        } else {
            (change / size < tolerances.relative_objective * f64::EPSILON)
                .then_some(Stop::RelativeObjective)
        }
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

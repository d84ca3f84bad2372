//! When a run is over: Stan's tests of convergence, and three probes of whether they have been fooled.

use super::line_search::{Ending, Line, Point};
use super::{Optimizer, largest, ridge};
use crate::infer::{Fatal, LogDensity};
use crate::math::dense::{add_scaled, dot};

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

impl Optimizer {
    pub(super) fn convergence(&self) -> Option<Stop> {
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
    pub(super) fn lack_of_progress(&self) -> Option<Stop> {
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

    /// Whether the steepest coordinate alone keeps its slope for a long way, as in the neck of a
    /// funnel, where it is rounding that stalls a run. If so, it becomes the direction.
    pub(super) fn is_on_a_ramp(&mut self, density: &mut impl LogDensity) -> Result<bool, Fatal> {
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

    /// Whether a step along the gradient gains far more than the tolerances allow for. That shows
    /// an estimate of the curvature left over from a steeper region.
    pub(super) fn can_gain_more(&mut self, density: &mut impl LogDensity) -> Result<bool, Fatal> {
        let (slope, gain) = (self.last.gradient_norm, self.telling_gain());
        let (Point { position, gradient, log_density }, ahead) =
            (&self.here, &mut self.there.position);
        ahead.copy_from_slice(position);
        add_scaled(ahead, 2.0 * gain / slope / slope, gradient);
        Ok(density.value(ahead)? > log_density + gain)
    }

    /// Whether Newton's step gains that much, as it does along the ridge that a predictor far from
    /// zero makes. If so, it becomes the direction.
    pub(super) fn is_on_a_ridge(&mut self, density: &mut impl LogDensity) -> Result<bool, Fatal> {
        let (step, evaluations) = ridge::newton_step(density, &self.here)?;
        let search =
            Line { from: &self.here, direction: &step }.search(density, 1.0, &mut self.there)?;
        self.last.evaluations += evaluations + search.evaluations;
        let gains = search.ending != Ending::Unbounded
            && self.there.log_density > self.here.log_density + self.telling_gain();
        if gains {
            self.direction.iter_mut().zip(step).for_each(|(to, x)| *to = search.step_size * x);
        }
        Ok(gains)
    }

    /// A gain far beyond what the tolerances allow for.
    fn telling_gain(&self) -> f64 {
        const MARGIN: f64 = 1e3;
        let tolerances = &self.settings.tolerances;
        let relative = tolerances.relative_objective.max(tolerances.relative_gradient).max(MARGIN);
        let allowed = (relative * f64::EPSILON * self.here.log_density.abs().max(1.0))
            .max(tolerances.objective)
            .max(tolerances.parameters * self.last.gradient_norm);
        MARGIN * allowed
    }
}

//! A point and a direction uphill in; a step that meets the strong Wolfe conditions out.

use crate::infer::{Fatal, LogDensity};
use crate::math::dense::{add_scaled, dot};

/// A step must gain this share of what the first slope promises, and leave at most that share of
/// the slope.
const LEAST_GAIN: f64 = 1e-4;
const MOST_SLOPE: f64 = 0.9;

/// Log densities this close, relative to their size, differ by rounding. The slopes then decide.
const NOISE: f64 = 16.0 * f64::EPSILON;

/// The most trials once a maximum is bracketed, and the relative width at which a bracket is spent.
const MOST_REFINEMENTS: usize = 50;
const NARROWEST: f64 = 1e-9;

/// A log density that still rises steeply this far away, or gets this high, has no maximum.
pub const FARTHEST: f64 = 1e50;

#[derive(Clone)]
pub struct Point {
    pub position: Vec<f64>,
    pub gradient: Vec<f64>,
    pub log_density: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The step is near a maximum along the line, which may be a kink.
    Found,
    /// The density still rises at the step, which may be zero, but beyond it is a wall or a cliff.
    Blocked,
    Unbounded,
}

pub struct Search {
    pub ending: Ending,
    pub step_size: f64,
    pub evaluations: u64,
    /// The rejected point that blocked the way, if it was one.
    pub obstacle: Option<Vec<f64>>,
}

/// The density along the line. At a rejected point, `height` is NaN.
#[derive(Clone, Copy)]
struct Trial {
    step_size: f64,
    height: f64,
    slope: f64,
}

pub struct Line<'a> {
    pub from: &'a Point,
    pub direction: &'a [f64],
}

impl Line<'_> {
    /// Leaves the end of the step in `to`, unless the density is unbounded.
    pub fn search(
        &self,
        density: &mut impl LogDensity,
        mut step_size: f64,
        to: &mut Point,
    ) -> Result<Search, Fatal> {
        let slope = dot(&self.from.gradient, self.direction);
        let origin = Trial { step_size: 0.0, height: self.from.log_density, slope };
        let noise = NOISE * origin.height.abs();
        // A maximum lies between the best trial and the bound, once there is one.
        let (mut best, mut bound) = (origin, None::<Trial>);
        let (mut evaluations, mut refinements) = (0, 0);
        let done = |ending, step_size, evaluations| {
            Ok(Search { ending, step_size, evaluations, obstacle: None })
        };
        while slope > 0.0 && refinements < MOST_REFINEMENTS {
            let trial = self.trial(density, step_size, to)?;
            evaluations += 1;
            let needed = best.height.max(origin.height + LEAST_GAIN * step_size * slope) - noise;
            if to.log_density == f64::INFINITY {
                return done(Ending::Unbounded, 0.0, evaluations);
            } else if trial.height.is_nan() || trial.height < needed {
                bound = Some(trial);
            } else if trial.slope.abs() <= MOST_SLOPE * slope {
                return done(Ending::Found, step_size, evaluations);
            } else {
                if trial.slope * bound.map_or(1.0, |bound| bound.step_size - step_size) < 0.0 {
                    bound = Some(best);
                }
                best = trial;
            }
            match bound {
                Some(bound) if (bound.step_size / best.step_size - 1.0).abs() < NARROWEST => break,
                Some(bound) => (step_size, refinements) = (between(best, bound), refinements + 1),
                None if step_size * super::norm(self.direction) > FARTHEST => {
                    return done(Ending::Unbounded, 0.0, evaluations);
                }
                // Where the slope would reach zero, were it to go on falling as it has.
                None => step_size *= (slope / (slope - best.slope)).abs().clamp(2.0, 30.0),
            }
        }

        let wall = bound.filter(|bound| bound.height.is_nan());
        let obstacle = wall.map(|wall| {
            self.place(wall.step_size, &mut to.position);
            to.position.clone()
        });
        if best.step_size > 0.0 {
            self.trial(density, best.step_size, to)?;
            evaluations += 1;
        } else {
            to.clone_from(self.from);
        }
        let is_kink = wall.is_none() && bound.is_some_and(|bound| bound.slope * best.slope < 0.0);
        let ending = if is_kink && best.step_size > 0.0 { Ending::Found } else { Ending::Blocked };
        Ok(Search { ending, step_size: best.step_size, evaluations, obstacle })
    }

    fn place(&self, step_size: f64, position: &mut [f64]) {
        position.copy_from_slice(&self.from.position);
        add_scaled(position, step_size, self.direction);
    }

    fn trial(
        &self,
        density: &mut impl LogDensity,
        step_size: f64,
        to: &mut Point,
    ) -> Result<Trial, Fatal> {
        self.place(step_size, &mut to.position);
        to.log_density = density.gradient(&to.position, &mut to.gradient)?;
        let slope = dot(&to.gradient, self.direction);
        let is_usable = to.log_density.is_finite() && slope.is_finite();
        Ok(Trial { step_size, height: if is_usable { to.log_density } else { f64::NAN }, slope })
    }
}

/// The maximum of the cubic through two trials, kept away from both.
fn between(best: Trial, bound: Trial) -> f64 {
    let width = bound.step_size - best.step_size;
    // On t from 0 to 1, the cubic is a t³ + b t² + c t.
    let (rise, c, last) = (bound.height - best.height, best.slope * width, bound.slope * width);
    let (a, b) = (c + last - 2.0 * rise, 3.0 * rise - 2.0 * c - last);
    let peak = c / ((b * b - 3.0 * a * c).sqrt() - b);
    let share = match peak {
        _ if peak.is_finite() => peak.clamp(0.1, 0.9),
        _ if best.step_size == 0.0 => 0.1,
        _ => 0.5,
    };
    best.step_size + share * width
}

//! Hamiltonian dynamics: leapfrog steps between reusable buffers.
//!
//! A step reads one point and one momentum and writes others, so a sampler keeps a state by
//! keeping its index and never copies one.

use fearless_simd::{Level, Simd, dispatch};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::lanes::{self, Vector};
use super::metric::{InverseMetric, Metric};
use crate::infer::{Fatal, LogDensity, Rng};

/// A rise in energy beyond this is a divergence.
pub(super) const DIVERGENCE: f64 = 1000.0;

/// A trajectory's two ends, its choice so far, the new subtree's choice, and the next step.
const POINTS: usize = 5;

/// A position, with what was computed there.
pub(super) struct Point {
    position: Vector,
    gradient: Vector,
    /// The gradient as it acts on a whitened momentum.
    force: Vector,
    /// A copy of the trajectory's whitened momentum, if they are being kept.
    momentum: Option<Vector>,
    pub log_density: f64,
    /// Potential plus kinetic energy, with the momentum that the trajectory had here.
    pub energy: f64,
}

impl Point {
    #[inline(always)]
    fn keep(&mut self, momentum: &Vector) {
        if let Some(kept) = &mut self.momentum {
            kept.copy_from_slice(momentum);
        }
    }
}

/// The index of a momentum, or of a sum of momenta.
pub(super) type Momentum = usize;

/// Buffers for momenta. They are allocated when a tree first grows deep enough to need them.
pub(super) struct Momenta {
    dimension: usize,
    buffers: Vec<Vector>,
    /// Buffers from this index on have not been handed out in this trajectory.
    untouched: usize,
    released: Vec<Momentum>,
}

impl Momenta {
    #[inline(always)]
    pub fn acquire(&mut self) -> Momentum {
        if let Some(momentum) = self.released.pop() {
            return momentum;
        }
        if self.untouched == self.buffers.len() {
            self.allocate();
        }
        self.untouched += 1;
        self.untouched - 1
    }

    #[cold]
    fn allocate(&mut self) {
        self.buffers.push(lanes::zeros(self.dimension));
    }

    #[inline]
    pub fn release(&mut self, momentum: Momentum) {
        self.released.push(momentum);
    }

    /// Borrows distinct buffers together.
    #[inline(always)]
    pub fn get<const COUNT: usize>(&mut self, momenta: [Momentum; COUNT]) -> [&mut Vector; COUNT] {
        self.buffers.get_disjoint_mut(momenta).expect("a buffer has one use at a time")
    }
}

pub(super) struct Integrator {
    dimension: usize,
    metric: Metric,
    pub points: [Point; POINTS],
    pub momenta: Momenta,
    /// The index of the chain's state in `points`.
    pub current: usize,
}

impl Integrator {
    pub fn new(
        density: &mut impl LogDensity,
        start: &[f64],
        metric: Metric,
    ) -> Result<Self, Fatal> {
        let dimension = density.dimension();
        if start.len() != dimension {
            let found = start.len();
            return Err(Fatal(format!("the initial point has {found} values, not {dimension}")));
        }
        let mut points: [Point; POINTS] = std::array::from_fn(|_| Point {
            position: lanes::zeros(dimension),
            gradient: lanes::zeros(dimension),
            force: lanes::zeros(dimension),
            momentum: None,
            log_density: 0.0,
            energy: 0.0,
        });
        let first = &mut points[0];
        lanes::values_mut(&mut first.position, dimension).copy_from_slice(start);
        let gradient = lanes::values_mut(&mut first.gradient, dimension);
        first.log_density = density.gradient(start, gradient)?;
        if !(first.log_density.is_finite() && gradient.iter().all(|slope| slope.is_finite())) {
            let message = "the log density or its gradient is not finite at the initial point";
            return Err(Fatal(message.into()));
        }
        let momenta =
            Momenta { dimension, buffers: Vec::new(), untouched: 0, released: Vec::new() };
        let mut integrator = Self { dimension, metric, points, momenta, current: 0 };
        integrator.update_force();
        Ok(integrator)
    }

    pub fn metric(&self) -> &Metric {
        &self.metric
    }

    /// It is an error, which changes nothing, if this is not a metric.
    pub fn set_metric(&mut self, inverse: InverseMetric) -> Result<(), Fatal> {
        self.metric = Metric::new(inverse, self.dimension)?;
        self.update_force();
        Ok(())
    }

    fn update_force(&mut self) {
        let Point { gradient, force, .. } = &mut self.points[self.current];
        dispatch!(Level::new(), simd => self.metric.whiten(simd, gradient, force));
    }

    pub fn keep_momenta(&mut self) {
        for point in &mut self.points {
            point.momentum = Some(lanes::zeros(self.dimension));
        }
    }

    pub fn momentum(&self) -> Option<Vec<f64>> {
        self.points[self.current].momentum.clone().map(|kept| self.metric.unwhiten(kept))
    }

    pub fn gradient(&self) -> &[f64] {
        lanes::values(&self.points[self.current].gradient, self.dimension)
    }

    /// The chain's state.
    pub fn position(&self) -> &[f64] {
        lanes::values(&self.points[self.current].position, self.dimension)
    }

    /// Starts a trajectory: releases every momentum, and draws one for the current point.
    #[inline]
    pub fn launch(&mut self, rng: &mut Rng) -> Momentum {
        self.momenta.untouched = 0;
        self.momenta.released.clear();
        let momentum = self.momenta.acquire();
        let mut squares = 0.0;
        for value in lanes::values_mut(&mut self.momenta.buffers[momentum], self.dimension) {
            *value = rng.sample(StandardNormal);
            squares += *value * *value;
        }
        let point = &mut self.points[self.current];
        point.energy = 0.5 * squares - point.log_density;
        point.keep(&self.momenta.buffers[momentum]);
        momentum
    }

    /// The index of a point that is none of those `in_use`.
    #[inline]
    pub fn spare_point(in_use: [usize; POINTS - 1]) -> usize {
        in_use.iter().fold(0_u32, |mask, index| mask | 1 << index).trailing_ones() as usize
    }

    /// Steps from the point `from`, with `momentum`, into the point `to`. Returns the new momentum.
    /// Where the density rejects the new position, its energy is infinite.
    #[inline(always)]
    pub fn leapfrog<S: Simd>(
        &mut self,
        simd: S,
        density: &mut impl LogDensity,
        step: f64,
        (from, momentum): (usize, Momentum),
        to: usize,
    ) -> Result<Momentum, Fatal> {
        let [old, new] = self.points.get_disjoint_mut([from, to]).expect("`to` is a spare point");
        let (metric, dimension) = (&self.metric, self.dimension);
        let moved = self.momenta.acquire();
        let [old_momentum, new_momentum] = self.momenta.get([momentum, moved]);
        let start = [&*old.position, old_momentum, &old.force];
        metric.kick_and_drift(simd, step, start, &mut new.position, new_momentum);
        new.log_density = density.gradient(
            lanes::values(&new.position, dimension),
            lanes::values_mut(&mut new.gradient, dimension),
        )?;
        let kinetic = metric.kick(simd, step, &new.gradient, &mut new.force, new_momentum);
        new.keep(new_momentum);
        let energy = kinetic - new.log_density;
        new.energy = if energy.is_finite() { energy } else { f64::INFINITY };
        Ok(moved)
    }

    #[cfg(test)]
    pub fn momentum_buffers(&self) -> usize {
        self.momenta.buffers.len()
    }
}

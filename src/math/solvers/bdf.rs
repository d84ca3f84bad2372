//! Backward differentiation formulas of orders 1 to 5, for stiff ODEs and for DAEs of index 1.
//!
//! The history is the backward differences `D[j]` of the point at a constant step `h`, which are
//! interpolated when `h` changes (the form of Shampine and Reichelt's ode15s). With
//! `g[j] = 1 + 1/2 + ... + 1/j`, a step of order `k` finds the correction `d` for which
//!
//! ```text
//! z = D[0] + ... + D[k] + d,    h z' = g[1] D[1] + ... + g[k] D[k] + g[k] d,    F(t, z, z') = 0,
//! ```
//!
//! and its error is `d / (k + 1)`. An ODE is `F = f - y'`. The sensitivities obey a linear equation
//! with Newton's matrix `F_y + (g[k] / h) F_y'`, so its last factorisation gives them exactly.

use std::array::from_fn;

use super::linear::Linear;
use super::quad::{LANES, Quad, largest, numbers, numbers_mut};
use super::trajectory::Layout;
use super::{Failure, Linearisation, Outcome, System, Tolerances, Trajectory};

const HIGHEST_ORDER: usize = 5;
const HARMONIC: [f64; 6] = [0.0, 1.0, 1.5, 11.0 / 6.0, 25.0 / 12.0, 137.0 / 60.0];
const MOST_ITERATIONS: usize = 5;
/// Newton's method stops at a change of this share of the tolerance.
const SETTLED: f64 = 0.1;
/// Rounding keeps the error estimates from going below about this.
const FINEST_TOLERANCE: f64 = 1e-14;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Equation {
    /// The system is `f(t, y)`.
    Slope,
    /// The system is `F(t, y, y')`, and the start is `y` and then `y'`.
    Residual,
}

pub struct Bdf {
    equation: Equation,
    tolerances: Tolerances,
    layout: Layout,
    order: usize,
    step: f64,
    differences: [Vec<Quad>; HIGHEST_ORDER + 3],
    point: Vec<Quad>,
    slope: Vec<Quad>,
    correction: Vec<Quad>,
    residual: Vec<Quad>,
    /// `1 / (atol + rtol |z|)` at the start of the step.
    weights: Vec<Quad>,
    linear: Linear,
    /// The `g[k] / h` of the latest factorisation.
    factorised_for: f64,
}

impl Bdf {
    pub fn new(equation: Equation, tolerances: Tolerances, trajectory: &Trajectory) -> Bdf {
        let layout = trajectory.layout;
        let zeros = || vec![Quad::ZERO; layout.len()];
        let relative = tolerances.relative.max(FINEST_TOLERANCE);
        Bdf {
            equation,
            tolerances: Tolerances { relative, ..tolerances },
            layout,
            order: 1,
            step: 0.0,
            differences: from_fn(|_| zeros()),
            point: zeros(),
            slope: zeros(),
            correction: zeros(),
            residual: zeros(),
            weights: zeros(),
            linear: Linear::new(layout.states),
            factorised_for: 0.0,
        }
    }

    /// Solves from `times[0]` to each later time.
    pub fn solve(
        &mut self,
        system: &mut impl System,
        initial: &[f64],
        times: &[f64],
        trajectory: &mut Trajectory,
    ) -> Outcome {
        self.differences.iter_mut().for_each(|difference| difference.fill(Quad::ZERO));
        let (layout, [point, slope, ..]) = (self.layout, &mut self.differences);
        trajectory.start(system, initial, times, point)?;
        match self.equation {
            Equation::Slope => {
                layout.write_slope(&layout.evaluate(system, times[0], point)?, point, slope);
            }
            Equation::Residual => {
                numbers_mut(slope)[..layout.states].copy_from_slice(&initial[layout.states..])
            }
        }
        self.weigh();
        let first = (1e-6 * (times[1] - times[0])).min(100.0 / self.norm(&self.differences[1]));
        (self.order, self.step, self.factorised_for) = (1, 1.0, 0.0);
        self.rescale(first.max(100.0 * f64::EPSILON * times[0].abs()));
        fearless_simd::dispatch!(fearless_simd::Level::new(), _simd => {
            self.integrate(system, times, trajectory)
        })
    }

    #[inline(always)]
    fn integrate(
        &mut self,
        system: &mut impl System,
        times: &[f64],
        trajectory: &mut Trajectory,
    ) -> Outcome {
        let (mut t, last, mut next) = (times[0], times[times.len() - 1], 1);
        let (mut steps, mut equal_steps, mut failures) = (0, 0, 0);
        // A DAE's first sensitivities need not meet its constraints. They jump to them in the
        // first step, and the jump has left the history after the second.
        let mut unchecked = if self.equation == Equation::Residual { 2 } else { 0 };
        while next < times.len() {
            let end = (t + self.step).min(last);
            if end == t {
                return Err(Failure::Stalled(t));
            }
            if end == last {
                self.rescale((last - t) / self.step);
            }
            let checked = if unchecked > 0 { self.layout.head } else { self.layout.len() };
            let error = match self.correct(system, end)? {
                true => self.norm(&self.correction[..checked]) / (self.order + 1) as f64,
                false => f64::INFINITY,
            };
            if error > 1.0 {
                (equal_steps, failures) = (0, failures + 1);
                if failures > 2 {
                    self.order = (self.order - 1).max(1);
                }
                self.rescale(step_ratio(error, self.order).max(0.2));
                if t + self.step >= end {
                    return Err(Failure::Stalled(t));
                }
                continue;
            }
            self.accept();
            (t, steps, failures) = (end, steps + 1, 0);
            if steps > self.tolerances.steps {
                return Err(Failure::TooManySteps(times[next]));
            }
            while next < times.len() && times[next] <= t {
                self.interpolate((times[next] - t) / self.step, trajectory.point(next - 1));
                (next, steps) = (next + 1, 0);
            }
            match unchecked {
                0 => equal_steps += 1,
                _ => unchecked -= 1,
            }
            if equal_steps > self.order {
                self.adapt(error);
                equal_steps = 0;
            }
        }
        Ok(())
    }

    /// Finds the correction for a step to `t`, and tells whether Newton's method settled.
    #[inline(always)]
    fn correct(&mut self, system: &mut impl System, t: f64) -> Outcome<bool> {
        let layout @ Layout { states: n, head, .. } = self.layout;
        let per_step = self.step.recip();
        let gain = HARMONIC[self.order] * per_step;
        for i in 0..layout.len() {
            let (mut point, mut slope) = (Quad::ZERO, Quad::ZERO);
            for (&g, difference) in HARMONIC.iter().zip(&self.differences).take(self.order + 1) {
                point += difference[i];
                slope += g * difference[i];
            }
            (self.point[i], self.slope[i]) = (point, per_step * slope);
            self.correction[i] = Quad::ZERO;
        }
        for iteration in 0..MOST_ITERATIONS {
            if self.equation == Equation::Residual {
                system.variables()[1 + n..][..n].copy_from_slice(&numbers(&self.slope)[..n]);
            }
            let at = layout.evaluate(system, t, &self.point)?;
            let is_fresh = iteration > 0 || gain != self.factorised_for;
            if is_fresh {
                self.factorise(&at, gain);
            }
            for (i, residual) in self.residual[..head].iter_mut().enumerate() {
                *residual = Quad::padded(&at.values[i * LANES..]);
                if self.equation == Equation::Slope {
                    *residual = *residual - self.slope[i];
                }
            }
            self.linear.solve::<f64>(numbers_mut(&mut self.residual));
            for (i, &change) in self.residual[..head].iter().enumerate() {
                self.correction[i] = self.correction[i] - change;
                self.point[i] = self.point[i] - change;
                self.slope[i] = self.slope[i] - gain * change;
            }
            let change = self.norm(&self.residual[..head]);
            if change == f64::INFINITY {
                break;
            }
            if is_fresh && change <= SETTLED {
                self.correct_sensitivities(&at);
                return Ok(true);
            }
        }
        self.factorised_for = 0.0;
        Ok(false)
    }

    #[inline(always)]
    fn factorise(&mut self, at: &Linearisation, gain: f64) {
        let (n, matrix) = (self.layout.states, &mut self.linear.matrix);
        matrix.fill(0.0);
        // An infinite slope, as of a root at zero, would make any residual look small.
        for (i, k, partial) in at.in_variables.entries().filter(|entry| entry.2.is_finite()) {
            match k.checked_sub(n) {
                None => matrix[i * n + k] += partial,
                Some(k) => matrix[i * n + k] += gain * partial,
            }
        }
        if self.equation == Equation::Slope {
            (0..n).for_each(|i| matrix[i * n + i] -= gain);
        }
        self.linear.factorise();
        self.factorised_for = gain;
    }

    /// One Newton step on `F_y S + F_y' S' + F_p = 0`, from the predicted `S` and `S'`.
    #[inline(always)]
    fn correct_sensitivities(&mut self, at: &Linearisation) {
        let layout @ Layout { states, head, .. } = self.layout;
        layout.write_slope(at, &self.point, &mut self.residual);
        match self.equation {
            Equation::Slope => {
                for (residual, &slope) in self.residual.iter_mut().zip(&self.slope) {
                    *residual = *residual - slope;
                }
            }
            Equation::Residual => {
                layout.add_product(at.in_variables, states, &self.slope, &mut self.residual);
            }
        }
        for panel in 0..layout.panels {
            self.linear.solve::<Quad>(&mut self.residual[head + panel * states..]);
        }
        for (correction, &change) in self.correction[head..].iter_mut().zip(&self.residual[head..])
        {
            *correction = -1.0 * change;
        }
    }

    /// Moves the differences to the end of the step, where `D[k + 1] = d`.
    #[inline(always)]
    fn accept(&mut self) {
        let (lower, higher) = self.differences.split_at_mut(self.order + 1);
        for (i, &correction) in self.correction.iter().enumerate() {
            higher[1][i] = correction - higher[0][i];
            higher[0][i] = correction;
            let mut sum = correction;
            for difference in lower.iter_mut().rev() {
                sum += difference[i];
                difference[i] = sum;
            }
        }
        self.weigh();
    }

    /// Takes whichever of this order and its neighbours allows the longest step.
    fn adapt(&mut self, error: f64) {
        let mut best = (step_ratio(error, self.order), self.order);
        for order in [self.order - 1, self.order + 1] {
            if (1..=HIGHEST_ORDER).contains(&order) {
                let error = self.norm(&self.differences[order + 1]) / (order + 1) as f64;
                let ratio = step_ratio(error, order);
                best = if ratio > best.0 { (ratio, order) } else { best };
            }
        }
        if best.1 != self.order || !(1.0..1.1).contains(&best.0) {
            self.order = best.1;
            self.rescale(best.0.min(10.0));
        }
    }

    /// Multiplies the step by `ratio`. The new `D[j]` is the `j`th difference of the interpolant's
    /// values at `0, -ratio, -2 ratio, ...`, to which only `D[j]` and those above contribute.
    fn rescale(&mut self, ratio: f64) {
        let mut table: [_; 6] = from_fn(|m| newton_basis(-ratio * m as f64));
        for j in 1..=self.order {
            for m in 0..=self.order - j {
                table[m] = from_fn(|i| table[m][i] - table[m + 1][i]);
            }
            combine(&mut self.point, &table[0][j..=self.order], &self.differences[j..]);
            std::mem::swap(&mut self.point, &mut self.differences[j]);
        }
        self.step *= ratio;
    }

    /// The point `x` steps after the latest one.
    fn interpolate(&self, x: f64, point: &mut [Quad]) {
        combine(point, &newton_basis(x)[..=self.order], &self.differences);
    }

    #[inline(always)]
    fn weigh(&mut self) {
        let Tolerances { relative, absolute, .. } = self.tolerances;
        for (weight, z) in self.weights.iter_mut().zip(&self.differences[0]) {
            *weight = 1.0 / (absolute + relative * z.abs());
        }
    }

    /// The largest entry of the first part of a point, in units of the tolerance.
    #[inline(always)]
    fn norm(&self, part: &[Quad]) -> f64 {
        largest(part.len(), |i| part[i].abs() * self.weights[i])
    }
}

/// How much longer a step could be, with a margin, given its error at this order.
fn step_ratio(error: f64, order: usize) -> f64 {
    0.85 * error.powf(-1.0 / (order + 1) as f64)
}

/// `x (x + 1) ... (x + j - 1) / j!`, the weight of `D[j]` in the interpolant.
fn newton_basis(x: f64) -> [f64; 6] {
    let mut basis = [1.0; 6];
    for j in 1..6 {
        basis[j] = basis[j - 1] * (x + (j - 1) as f64) * (1.0 / j as f64);
    }
    basis
}

/// Writes the weighted sum of the first few terms.
#[inline(always)]
fn combine(target: &mut [Quad], weights: &[f64], terms: &[Vec<Quad>]) {
    for (i, target) in target.iter_mut().enumerate() {
        *target = weights.iter().zip(terms).fold(Quad::ZERO, |sum, (&w, term)| sum + w * term[i]);
    }
}

//! The explicit pairs of Dormand and Prince and of Cash and Karp, with forward sensitivities.
//!
//! The step size follows the rule of Boost's odeint, which Stan uses, so that the two take the
//! same steps and agree far more closely than their tolerances promise.

use std::array::from_fn;

use super::quad::{Quad, largest};
use super::trajectory::Layout;
use super::{Failure, Outcome, System, Tolerances, Trajectory};

const FIRST_STEP: f64 = 0.1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pair {
    /// Steps past the output times, and interpolates.
    DormandPrince,
    /// Stops at each output time.
    CashKarp,
}

/// A Butcher tableau whose last row holds the weights of the solution.
struct Tableau {
    nodes: [f64; 6],
    rows: [[f64; 6]; 6],
    /// The weights of the solution less those of the embedded one.
    error: [f64; 7],
}

#[rustfmt::skip]
const DORMAND_PRINCE: Tableau = Tableau {
    nodes: [0.2, 0.3, 0.8, 8.0 / 9.0, 1.0, 1.0],
    rows: [
        [0.2, 0.0, 0.0, 0.0, 0.0, 0.0],
        [3.0 / 40.0, 9.0 / 40.0, 0.0, 0.0, 0.0, 0.0],
        [44.0 / 45.0, -56.0 / 15.0, 32.0 / 9.0, 0.0, 0.0, 0.0],
        [19372.0 / 6561.0, -25360.0 / 2187.0, 64448.0 / 6561.0, -212.0 / 729.0, 0.0, 0.0],
        [9017.0 / 3168.0, -355.0 / 33.0, 46732.0 / 5247.0, 49.0 / 176.0, -5103.0 / 18656.0, 0.0],
        [35.0 / 384.0, 0.0, 500.0 / 1113.0, 125.0 / 192.0, -2187.0 / 6784.0, 11.0 / 84.0],
    ],
    error: [
        71.0 / 57600.0, 0.0, -71.0 / 16695.0, 71.0 / 1920.0, -17253.0 / 339200.0, 22.0 / 525.0,
        -1.0 / 40.0,
    ],
};

#[rustfmt::skip]
const CASH_KARP: Tableau = Tableau {
    nodes: [0.2, 0.3, 0.6, 1.0, 0.875, 1.0],
    rows: [
        [0.2, 0.0, 0.0, 0.0, 0.0, 0.0],
        [3.0 / 40.0, 9.0 / 40.0, 0.0, 0.0, 0.0, 0.0],
        [0.3, -0.9, 1.2, 0.0, 0.0, 0.0],
        [-11.0 / 54.0, 2.5, -70.0 / 27.0, 35.0 / 27.0, 0.0, 0.0],
        [1631.0 / 55296.0, 175.0 / 512.0, 575.0 / 13824.0, 44275.0 / 110592.0, 253.0 / 4096.0, 0.0],
        [37.0 / 378.0, 0.0, 250.0 / 621.0, 125.0 / 594.0, 0.0, 512.0 / 1771.0],
    ],
    error: [
        37.0 / 378.0 - 2825.0 / 27648.0, 0.0, 250.0 / 621.0 - 18575.0 / 48384.0,
        125.0 / 594.0 - 13525.0 / 55296.0, -277.0 / 14336.0, 512.0 / 1771.0 - 0.25, 0.0,
    ],
};

/// The weights of Dormand and Prince's interpolant at the fraction `x` of a step (Hairer, Norsett
/// and Wanner, Solving Ordinary Differential Equations I, II.6): Hermite's cubic through both ends,
/// plus `x^2 (1 - x)^2` times a line for each stage.
fn interpolation_weights(x: f64) -> [f64; 7] {
    const LINES: [[f64; 3]; 7] = [
        [-5.0 / 11282082432.0, 2558722523.0, 31403016.0],
        [0.0; 3],
        [100.0 / 32700410799.0, 882725551.0, 15701508.0],
        [-25.0 / 1880347072.0, 443332067.0, 31403016.0],
        [32805.0 / 199316789632.0, 23143187.0, 3489224.0],
        [-55.0 / 822651844.0, 29972135.0, 7076736.0],
        [10.0 / 29380423.0, 7414447.0, 829305.0],
    ];
    let rest = 1.0 - x;
    let mut weights = LINES.map(|[scale, a, b]| (x * rest).powi(2) * scale * (a - b * x));
    for (weight, of_solution) in weights.iter_mut().zip(DORMAND_PRINCE.rows[5]) {
        *weight += x * x * (3.0 - 2.0 * x) * of_solution;
    }
    weights[0] += x * rest * rest;
    weights[6] -= x * x * rest;
    weights
}

pub struct RungeKutta {
    pair: Pair,
    tolerances: Tolerances,
    layout: Layout,
    point: Vec<Quad>,
    /// Each stage's point in turn, and last the end of the step.
    trial: Vec<Quad>,
    slopes: [Vec<Quad>; 7],
}

impl RungeKutta {
    pub fn new(pair: Pair, tolerances: Tolerances, trajectory: &Trajectory) -> RungeKutta {
        let layout = trajectory.layout;
        let zeros = || vec![Quad::ZERO; layout.len()];
        let slopes = from_fn(|_| zeros());
        RungeKutta { pair, tolerances, layout, point: zeros(), trial: zeros(), slopes }
    }

    /// Solves `y' = f(t, y)` from `times[0]` to each later time.
    pub fn solve(
        &mut self,
        system: &mut impl System,
        initial: &[f64],
        times: &[f64],
        trajectory: &mut Trajectory,
    ) -> Outcome {
        trajectory.start(system, initial, times, &mut self.point)?;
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
        let (mut t, mut proposed, mut next, mut steps) = (times[0], FIRST_STEP, 1, 0);
        let at = self.layout.evaluate(system, t, &self.point)?;
        self.layout.write_slope(&at, &self.point, &mut self.slopes[0]);
        let interpolates = self.pair == Pair::DormandPrince;
        while next < times.len() {
            let stop = times[if interpolates { times.len() - 1 } else { next }];
            let (h, end) = match t + proposed < stop {
                true => (proposed, t + proposed),
                false => (stop - t, stop),
            };
            if end == t {
                return Err(Failure::Stalled(t));
            }
            let error = self.attempt(system, t, h)?;
            if error > 1.0 {
                proposed = h * (0.9 / error.cbrt()).max(0.2);
                // A step that rounds to the same end would be tried for ever.
                if t + proposed >= end {
                    return Err(Failure::Stalled(t));
                }
                continue;
            }
            let growth = if error < 0.5 { (0.9 * error.powf(-0.2)).min(4.5) } else { 1.0 };
            proposed = proposed.max(h * growth);
            steps += 1;
            if steps > self.tolerances.steps {
                return Err(Failure::TooManySteps(times[next]));
            }
            while next < times.len() && times[next] <= end {
                let output = trajectory.point(next - 1);
                if times[next] == end {
                    output.copy_from_slice(&self.trial);
                } else {
                    let weights = interpolation_weights((times[next] - t) / h);
                    advance::<7>(output, &self.point, h, &weights, &self.slopes);
                }
                (next, steps) = (next + 1, 0);
            }
            std::mem::swap(&mut self.point, &mut self.trial);
            self.slopes.swap(0, 6);
            t = end;
        }
        Ok(())
    }

    /// Tries a step, and gives the largest `|error| / (atol + rtol (|z| + h |z'|))` over the point.
    #[inline(always)]
    fn attempt(&mut self, system: &mut impl System, t: f64, h: f64) -> Outcome<f64> {
        let tableau = match self.pair {
            Pair::DormandPrince => &DORMAND_PRINCE,
            Pair::CashKarp => &CASH_KARP,
        };
        let RungeKutta { layout, point, trial, slopes, tolerances, .. } = self;
        for (stage, (weights, node)) in tableau.rows.iter().zip(tableau.nodes).enumerate() {
            match stage {
                0 => advance::<1>(trial, point, h, weights, slopes),
                1 => advance::<2>(trial, point, h, weights, slopes),
                2 => advance::<3>(trial, point, h, weights, slopes),
                3 => advance::<4>(trial, point, h, weights, slopes),
                4 => advance::<5>(trial, point, h, weights, slopes),
                _ => advance::<6>(trial, point, h, weights, slopes),
            }
            let at = layout.evaluate(system, t + node * h, trial)?;
            layout.write_slope(&at, trial, &mut slopes[stage + 1]);
        }
        let slopes = first_slopes::<7>(slopes, point.len());
        Ok(h * largest(
            point.len(),
            #[inline(always)]
            |i| {
                let size = point[i].abs() + h * slopes[0][i].abs();
                combine(Quad::ZERO, &tableau.error, &slopes, i).abs()
                    / (tolerances.absolute + tolerances.relative * size)
            },
        ))
    }
}

/// `target = point + h sum(weight slope)` over the first `N` slopes.
#[inline(always)]
fn advance<const N: usize>(
    target: &mut [Quad],
    point: &[Quad],
    h: f64,
    weights: &[f64],
    slopes: &[Vec<Quad>; 7],
) {
    let weights: [f64; N] = from_fn(|j| h * weights[j]);
    let (target, slopes) = (&mut target[..point.len()], first_slopes(slopes, point.len()));
    for i in 0..point.len() {
        target[i] = combine(point[i], &weights, &slopes, i);
    }
}

/// Cut to a length that is then known, so that indexing needs no checks.
#[inline(always)]
fn first_slopes<const N: usize>(slopes: &[Vec<Quad>; 7], len: usize) -> [&[Quad]; N] {
    let mut first = [&slopes[0][..len]; N];
    for j in 1..N {
        first[j] = &slopes[j][..len];
    }
    first
}

#[inline(always)]
fn combine<const N: usize>(
    mut sum: Quad,
    weights: &[f64; N],
    slopes: &[&[Quad]; N],
    i: usize,
) -> Quad {
    for j in 0..N {
        sum += weights[j] * slopes[j][i];
    }
    sum
}

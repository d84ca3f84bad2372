//! Double-exponential quadrature (Takahasi and Mori) of an integrand and its derivatives at once.
//!
//! With `u = (pi / 2) sinh t`, the abscissa is `tanh u` on a finite interval, `exp u` on a half
//! line and `sinh u` on the whole line. The trapezoid rule in `t` is halved until it settles.

use std::f64::consts::FRAC_PI_2;
use std::sync::OnceLock;

use super::{Failure, Outcome, System};

/// The largest `t`, where a finite interval's end is 1e-275 away.
const FARTHEST: usize = 6;
/// Beyond this `t`, terms may be left out once they are negligible, or if they are not finite.
const TAIL: f64 = 2.75;
const NEGLIGIBLE: f64 = 1e-18;
const FEWEST_LEVELS: usize = 4;
const MOST_LEVELS: usize = 16;

struct Node {
    t: f64,
    /// `exp(u)`.
    growth: f64,
    /// `du / dt`.
    rate: f64,
}

/// The nodes with `t >= 0` that are new at a spacing of `2^-level`.
fn nodes(level: usize) -> &'static [Node] {
    static LEVELS: [OnceLock<Vec<Node>>; MOST_LEVELS] = [const { OnceLock::new() }; MOST_LEVELS];
    LEVELS[level].get_or_init(|| {
        let node = |j: usize| {
            let t = j as f64 / f64::from(1 << level);
            Node { t, growth: (FRAC_PI_2 * t.sinh()).exp(), rate: FRAC_PI_2 * t.cosh() }
        };
        (0..=FARTHEST << level).filter(|j| level == 0 || j % 2 == 1).map(node).collect()
    })
}

/// The abscissa of a node on the lower or upper side, the nearer end less it, and its weight.
fn place(node: &Node, is_upper: bool, [low, high]: [f64; 2]) -> [f64; 3] {
    let (large, small) = (node.growth, node.growth.recip());
    let (sign, end, away) = if is_upper { (1.0, high, large) } else { (-1.0, low, small) };
    match (low.is_finite(), high.is_finite()) {
        (true, true) => {
            let share = 1.0 / (1.0 + large * large);
            let gap = (high - low) * share;
            [end - sign * gap, sign * gap, 2.0 * node.rate * gap * (1.0 - share)]
        }
        (true, false) => [low + away, f64::NAN, node.rate * away],
        (false, true) => [high - away, f64::NAN, node.rate * away],
        (false, false) => {
            [sign * (large - small) / 2.0, f64::NAN, node.rate * (large + small) / 2.0]
        }
    }
}

/// Each vector has an entry for the integrand, then one for its derivative in each parameter.
pub struct Quadrature {
    tolerance: f64,
    terms: Vec<f64>,
    sums: Vec<f64>,
    /// The sums of the absolute values.
    norms: Vec<f64>,
    /// The estimates of the level before.
    earlier: Vec<f64>,
    totals: Vec<f64>,
}

impl Quadrature {
    pub fn new(parameters: usize, tolerance: f64) -> Quadrature {
        let zeros = || vec![0.0; 1 + parameters];
        let [terms, sums, norms, earlier, totals] = [(); 5].map(|()| zeros());
        Quadrature { tolerance, terms, sums, norms, earlier, totals }
    }

    /// The latest integral, then its derivatives.
    pub fn totals(&self) -> &[f64] {
        &self.totals
    }

    /// Integrates `f(x, xc)`. As in Stan, an interval with a finite end is split at zero, and `xc`
    /// is the nearer end of the piece less `x`, or NaN if either limit is infinite.
    pub fn integrate(&mut self, system: &mut impl System, low: f64, high: f64) -> Outcome {
        self.totals.fill(0.0);
        let has_gaps = low.is_finite() && high.is_finite();
        if low < 0.0 && 0.0 < high && (low.is_finite() || high.is_finite()) {
            self.add_piece(system, [low, 0.0], has_gaps)?;
            self.add_piece(system, [0.0, high], has_gaps)
        } else if low < high {
            self.add_piece(system, [low, high], has_gaps)
        } else if low == high && has_gaps {
            Ok(())
        } else {
            Err(Failure::Arguments)
        }
    }

    fn add_piece(&mut self, system: &mut impl System, limits: [f64; 2], has_gaps: bool) -> Outcome {
        self.sums.fill(0.0);
        self.norms.fill(0.0);
        // On each side, the largest `t` whose term was not negligible.
        let (mut reaches, mut error) = ([0.0f64; 2], f64::INFINITY);
        for level in 0..MOST_LEVELS {
            let spacing = 1.0 / f64::from(1 << level);
            for (reach, is_upper) in reaches.iter_mut().zip([false, true]) {
                for node in nodes(level).iter().filter(|node| is_upper || node.t > 0.0) {
                    let is_past = node.t > TAIL.max(*reach + (4.0 * spacing).min(1.0));
                    if is_past && self.norms[0] > 0.0 {
                        break;
                    }
                    let [x, gap, weight] = place(node, is_upper, limits);
                    let is_finite =
                        self.find_terms(system, x, if has_gaps { gap } else { f64::NAN })?;
                    if !is_finite && node.t <= TAIL {
                        return Err(Failure::NotFinite(x));
                    }
                    if is_finite && self.add_terms(weight) {
                        *reach = reach.max(node.t);
                    }
                }
            }
            error = self.relative_change(spacing);
            if level >= FEWEST_LEVELS && error <= self.tolerance {
                self.totals
                    .iter_mut()
                    .zip(&self.earlier)
                    .for_each(|(total, piece)| *total += piece);
                return Ok(());
            }
        }
        Err(Failure::Inexact(error))
    }

    /// Evaluates the integrand, and tells whether all is finite. Where it is zero, so is a NaN slope.
    fn find_terms(&mut self, system: &mut impl System, x: f64, gap: f64) -> Outcome<bool> {
        system.variables()[..2].copy_from_slice(&[x, gap]);
        let at = system.evaluate()?;
        self.terms.fill(0.0);
        self.terms[0] = at.values[0];
        for (_, j, partial) in at.in_parameters.entries() {
            self.terms[1 + j] = if at.values[0] == 0.0 && partial.is_nan() { 0.0 } else { partial };
        }
        Ok(self.terms.iter().all(|term| term.is_finite()))
    }

    /// Tells whether any of them matters.
    fn add_terms(&mut self, weight: f64) -> bool {
        let mut matters = false;
        for ((sum, norm), term) in self.sums.iter_mut().zip(&mut self.norms).zip(&self.terms) {
            let term = weight * term;
            *sum += term;
            *norm += term.abs();
            matters |= term.abs() > NEGLIGIBLE * *norm;
        }
        matters
    }

    /// The largest change since the level before, relative to the integral of the absolute value.
    fn relative_change(&mut self, spacing: f64) -> f64 {
        let mut largest = 0.0f64;
        for ((earlier, sum), norm) in self.earlier.iter_mut().zip(&self.sums).zip(&self.norms) {
            let change = (spacing * sum - *earlier).abs() / (spacing * norm);
            largest = if norm.is_finite() { largest.max(change) } else { f64::INFINITY };
            *earlier = spacing * sum;
        }
        largest
    }
}

//! Gauss's rules on `[0, 1]`, for the integrals inside special functions.

use smallvec::{SmallVec, smallvec};

use super::coefficients::LEGENDRE;
use super::dual::Dual;
use super::log_sum_exp;

/// The nodes of the three-point rule, each with its weight in eighteenths.
#[inline]
pub(super) fn three_points() -> [(f64, f64); 3] {
    let offset = 0.15f64.sqrt();
    [(0.5 - offset, 5.0), (0.5, 8.0), (0.5 + offset, 5.0)]
}

/// `ln(e^a + e^b)`.
pub(super) fn add_logs<const N: usize>(a: Dual<N>, b: Dual<N>) -> Dual<N> {
    a.chain_both(b, log_sum_exp(a.value, b.value))
}

/// A piece of the interval, and the sixteen-point rule on it.
struct Panel<const N: usize> {
    from: f64,
    width: f64,
    log_area: Dual<N>,
    /// The log of the size of the last two Legendre coefficients that the nodes can tell.
    log_doubt: f64,
}

impl<const N: usize> Panel<N> {
    fn new(from: f64, width: f64, log_integrand: &impl Fn(f64) -> Dual<N>) -> Panel<N> {
        let logs = LEGENDRE.map(|(node, _)| log_integrand(from + width * node));
        let largest = logs.iter().fold(f64::MIN, |largest, log| largest.max(log.value));
        let (mut area, mut last_two) = (Dual::constant(0.0), [0.0; 2]);
        for ((log, (_, weight)), polynomials) in logs.into_iter().zip(LEGENDRE).zip(HIGHEST) {
            let term = (log - largest).exp() * weight;
            area = area + term;
            last_two = [0, 1].map(|k| last_two[k] + term.value * polynomials[k]);
        }
        let scale = largest + width.ln();
        let log_area =
            if area.value == 0.0 { Dual::constant(f64::NEG_INFINITY) } else { area.ln() };
        let log_doubt = (last_two[0].abs() + last_two[1].abs()).ln() + scale;
        Panel { from, width, log_area: log_area + scale, log_doubt }
    }
}

/// The Legendre polynomials of degrees 14 and 15 at each node.
const HIGHEST: [[f64; 2]; LEGENDRE.len()] = {
    let mut values = [[0.0; 2]; LEGENDRE.len()];
    let mut node = 0;
    while node < values.len() {
        let x = 2.0 * LEGENDRE[node].0 - 1.0;
        let (mut older, mut newer, mut n) = (1.0, x, 1.0);
        while n < 15.0 {
            (older, newer) = (newer, ((2.0 * n + 1.0) * x * newer - n * older) / (n + 1.0));
            n += 1.0;
        }
        values[node] = [older, newer];
        node += 1;
    }
    values
};

/// `ln ∫₀¹ exp(log_integrand)`, halving the most doubtful panel until none matters. The rule is
/// exact to degree 31, so its error is about the square of the doubt.
pub(super) fn log_integral<const N: usize>(log_integrand: impl Fn(f64) -> Dual<N>) -> Dual<N> {
    const MOST_PANELS: usize = 32;
    const LOG_TOLERANCE: f64 = -16.0;
    let mut panels: SmallVec<[_; MOST_PANELS]> = smallvec![Panel::new(0.0, 1.0, &log_integrand)];
    loop {
        let total =
            panels[1..].iter().fold(panels[0].log_area, |sum, panel| add_logs(sum, panel.log_area));
        let full = panels.len() == MOST_PANELS;
        let worst = panels.iter_mut().max_by(|a, b| a.log_doubt.total_cmp(&b.log_doubt));
        let Some(worst) =
            worst.filter(|worst| !full && worst.log_doubt > total.value + LOG_TOLERANCE)
        else {
            return total;
        };
        let (from, half) = (worst.from, 0.5 * worst.width);
        *worst = Panel::new(from, half, &log_integrand);
        panels.push(Panel::new(from + half, half, &log_integrand));
    }
}

//! Differences of the logarithm of Mills's ratio, `M(t) = Φ(-t) / φ(t)`.

use super::gauss::three_points;
use super::{LOG_ROOT_TWO_PI, log_phi};

/// `ln M(t)`, `h = -(ln M)' = 1 / M - t` and `h'`.
fn log_mills(t: f64) -> [f64; 3] {
    if t < 6.0 {
        let (log_tail, hazard) = log_phi(-t);
        return [log_tail + 0.5 * t * t + LOG_ROOT_TWO_PI, hazard - t, (hazard - t) * hazard - 1.0];
    }
    // Laplace's fraction: h = 1 / (t + 2 / (t + 3 / (t + …))).
    let rest = (2..24).rev().fold(0.0, |rest, n| f64::from(n) / (t + rest));
    let h = 1.0 / (t + rest);
    [-(t + h).ln(), h, h * (h - rest)]
}

/// `ln M(x + step) - ln M(x)` for `step ≥ 0`, and both partials, with little cancellation.
pub fn log_mills_step(x: f64, step: f64) -> [f64; 3] {
    let end = x + step;
    let [log_end, h_end, _] = log_mills(end);
    if step < 0.01 * x.max(1.0) {
        // -∫ h and -∫ h', by Gauss's rule of three points.
        let mut result = [0.0, 0.0, -h_end];
        for (node, weight) in three_points() {
            let [_, h, slope] = log_mills(x + node * step);
            result[0] -= step * weight / 18.0 * h;
            result[1] -= step * weight / 18.0 * slope;
        }
        result
    } else if end < 0.0 {
        let (first, last) = (log_phi(-x), log_phi(-end));
        [last.0 - first.0 + step * (x + 0.5 * step), first.1 - last.1 + step, -h_end]
    } else {
        let [log_start, h_start, _] = log_mills(x);
        [log_end - log_start, h_start - h_end, -h_end]
    }
}

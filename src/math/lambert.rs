//! The two real branches of Lambert's `W`, the inverse of `w e^w`.

use std::f64::consts::E;

use super::incomplete::deviance;

/// `1 / e` as a sum of two.
const INVERSE_E: [f64; 2] = [0.36787944117144233, -1.2428753672788363e-17];
/// Below this `x`, `W` is found as an offset from the branch point.
const NEAR_BRANCH: f64 = -0.25;
/// Newton steps; each start is close enough for fewer.
const STEPS: usize = 7;

/// The branch with `W ≥ -1`, for `x ≥ -1 / e`, and its derivative.
pub fn lambert_w0(x: f64) -> (f64, f64) {
    if x < NEAR_BRANCH {
        near_branch(x, 1.0)
    } else if x.abs() < 1e-9 {
        (x * (1.0 - x), 1.0 - 2.0 * x)
    } else if x == f64::INFINITY {
        (x, 0.0)
    } else {
        let log = x.ln_1p();
        refine(x, log * (1.0 - log.ln_1p() / (2.0 + log)), |w| (x / w).ln())
    }
}

/// The branch with `W ≤ -1`, for `-1 / e ≤ x ≤ 0`, and its derivative.
pub fn lambert_wm1(x: f64) -> (f64, f64) {
    if x < NEAR_BRANCH {
        near_branch(x, -1.0)
    } else if x == 0.0 {
        (f64::NEG_INFINITY, f64::NEG_INFINITY)
    } else {
        let log = (-x).ln();
        refine(x, log - (-log).ln(), |w| log - (-w).ln())
    }
}

/// Newton's method on `w = ln(x / w)`.
fn refine(x: f64, mut w: f64, log_ratio: impl Fn(f64) -> f64) -> (f64, f64) {
    for _ in 0..STEPS {
        w += (log_ratio(w) - w) * w / (1.0 + w);
    }
    (w, w / (1.0 + w) / x)
}

/// With `W = -1 - u`, the equation is `u - ln(1 + u) = -ln(-e x)`, and both sides keep their digits.
fn near_branch(x: f64, sign: f64) -> (f64, f64) {
    if x == -INVERSE_E[0] {
        return (-1.0, sign * f64::INFINITY);
    }
    let target = -(-E * (x + INVERSE_E[0] + INVERSE_E[1])).ln_1p();
    let root = -sign * (2.0 * target).sqrt();
    let mut u = root + root * root / 3.0;
    for _ in 0..STEPS {
        u -= (deviance(u, || u.ln_1p()).0 - target) * (1.0 + u) / u;
    }
    (-1.0 - u, (1.0 + u) / (u * x))
}

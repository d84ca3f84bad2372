//! The generalised hypergeometric function `pFq(a; b; z) = Σ Π(aᵢ)ₙ / Π(bⱼ)ₙ zⁿ / n!`, with partials.
//!
//! The result is NaN where the series diverges; `₂F₁` alone is continued, to all `z < 1`. Large
//! parameters can make the terms cancel, which costs digits, and gives NaN where large terms
//! exceed their sum by 10¹⁰.

use smallvec::SmallVec;

use super::dual::{Dual, MOST_TERMS};

type Parameters<const N: usize> = SmallVec<[Dual<N>; 4]>;

/// `₁F₀(a;; z) = (1 - z)^-a` and both partials.
pub fn hypergeometric_1f0(a: f64, z: f64) -> [f64; 3] {
    let log = (-z).ln_1p();
    let value = (-a * log).exp();
    [value, -log * value, a * value / (1.0 - z)]
}

/// `pFq(a; b; z)`.
pub fn hypergeometric(a: &[f64], b: &[f64], z: f64) -> f64 {
    evaluate::<0>(&seeded(a, None), &seeded(b, None), z).value
}

/// The partial of `pFq(a; b; z)` by one argument, counting through `a`, then `b`, then `z`.
pub fn hypergeometric_partial(a: &[f64], b: &[f64], z: f64, argument: usize) -> f64 {
    if argument < a.len() + b.len() {
        let (a, b) = (seeded(a, Some(argument)), seeded(b, argument.checked_sub(a.len())));
        return evaluate::<1>(&a, &b, z).slope[0];
    }
    // Πa / Πb pFq(a + 1; b + 1; z).
    let raised = |list: &[f64]| list.iter().map(|x| x + 1.0).collect::<SmallVec<[f64; 4]>>();
    match a.iter().product::<f64>() {
        0.0 => 0.0,
        top => top / b.iter().product::<f64>() * hypergeometric(&raised(a), &raised(b), z),
    }
}

fn seeded<const N: usize>(values: &[f64], varying: Option<usize>) -> Parameters<N> {
    let seed = |(index, &value)| {
        if Some(index) == varying { Dual::variable(value, 0) } else { Dual::constant(value) }
    };
    values.iter().enumerate().map(seed).collect()
}

fn evaluate<const N: usize>(a: &[Dual<N>], b: &[Dual<N>], z: f64) -> Dual<N> {
    if !z.is_finite() || a.iter().chain(b).any(|x| !x.value.is_finite()) {
        return Dual::NAN;
    }
    let ends = |x: &Dual<N>| x.value <= 0.0 && x.value.fract() == 0.0;
    let polynomial = a.iter().any(|x| ends(x) && x.slope.iter().all(|&slope| slope == 0.0));
    let direct = || Series::new(a, b, z).total(MOST_TERMS).unwrap_or(Dual::NAN);
    match (a, b) {
        _ if polynomial || z == 0.0 => direct(),
        (&[a], []) => (a * -(-z).ln_1p()).exp(),
        ([], []) => Dual::constant(z.exp()),
        // Kummer's and Pfaff's transformations turn alternating series into steadier ones.
        (&[a], &[b]) if (-700.0..0.0).contains(&z) && !ends(&b) => {
            evaluate(&[b - a], &[b], -z) * z.exp()
        }
        (&[a, b], &[c]) if z < 0.0 && !ends(&c) => {
            let (a, b) = if a.value < b.value { (b, a) } else { (a, b) };
            (b * -(-z).ln_1p()).exp() * gauss(b, c - a, c, z / (z - 1.0), 1.0 / (1.0 - z))
        }
        (&[a, b], &[c]) if z < 1.0 => gauss(a, b, c, z, 1.0 - z),
        _ if a.len() <= b.len() || (a.len() == b.len() + 1 && z.abs() < 1.0) => direct(),
        _ if a.len() == b.len() + 1 && z.abs() == 1.0 => on_unit_circle(a, b, z),
        _ => Dual::NAN,
    }
}

/// The defining series, part way through.
struct Series<'a, const N: usize> {
    a: &'a [Dual<N>],
    b: &'a [Dual<N>],
    z: f64,
    count: u32,
    term: Dual<N>,
    sum: Dual<N>,
    /// What rounding has dropped from `sum` (Kahan).
    dropped: Dual<N>,
    largest: f64,
}

impl<'a, const N: usize> Series<'a, N> {
    fn new(a: &'a [Dual<N>], b: &'a [Dual<N>], z: f64) -> Self {
        let (one, dropped) = (Dual::constant(1.0), Dual::constant(0.0));
        Series { a, b, z, count: 0, term: one, sum: one, dropped, largest: 1.0 }
    }

    /// Adds terms up to the `limit`th, and gives the sum if it is complete by then.
    fn total(&mut self, limit: u32) -> Option<Dual<N>> {
        // Terms can dwindle and then grow again as a negative denominator passes zero.
        let settled = self.b.iter().fold(0.0, |most: f64, x| most.max(-x.value));
        while self.count < limit {
            let n = f64::from(self.count);
            self.count += 1;
            let top = self.a.iter().fold(Dual::constant(self.z), |top, &x| top * (x + n));
            if top.is_zero() || self.term.is_zero() {
                return Some(self.checked());
            }
            let ratio = top / self.b.iter().fold(Dual::constant(n + 1.0), |low, &x| low * (x + n));
            self.term = self.term * ratio;
            self.largest = self.largest.max(self.term.value.abs());
            let (addend, before) = (self.term + self.dropped, self.sum);
            self.sum = before + addend;
            self.dropped = addend - (self.sum - before);
            // The rest is about term / (1 - ratio).
            let shrink = 1.0 - ratio.value.abs();
            let small = shrink > 0.0 && (self.term / shrink).is_negligible_beside(self.sum);
            if (small && n >= settled) || !self.sum.value.is_finite() {
                return Some(self.checked());
            }
        }
        None
    }

    fn checked(&self) -> Dual<N> {
        let lost = self.largest > 1e10 * self.sum.value.abs() && self.largest > 1e3;
        if lost { Dual::NAN } else { self.sum }
    }
}

/// `₂F₁(a, b; c; z)` for `0 ≤ z < 1`, with `y = 1 - z`.
///
/// Where the series is too slow, the differential equation carries the function from 0.9 towards 1
/// in Taylor steps. Unlike the connection formulas, that has no special cases at integers.
fn gauss<const N: usize>(a: Dual<N>, b: Dual<N>, c: Dual<N>, z: f64, y: f64) -> Dual<N> {
    const START: f64 = 0.9;
    let sum = |a, b, c, z, limit| Series::new(&[a, b], &[c], z).total(limit);
    if let Some(total) = sum(a, b, c, z, if z > START { 1000 } else { MOST_TERMS }) {
        return total;
    }
    let raised = sum(a + 1.0, b + 1.0, c + 1.0, START, MOST_TERMS);
    let (Some(mut value), Some(raised), true) =
        (sum(a, b, c, START, MOST_TERMS), raised, z > START)
    else {
        return Dual::NAN;
    };
    // `scaled` is the derivative times the distance to 1. Larger parameters need shorter steps.
    let mut distance = 1.0 - START;
    let mut scaled = a * b / c * raised * distance;
    let stride = (8.0 / (c - a - b).value.abs()).min(0.5);
    let mut budget = MOST_TERMS;
    while distance > y {
        let next = (distance * (1.0 - stride)).max(y);
        let (here, share) = (1.0 - distance, (distance - next) / distance);
        // z (1 - z) F'' + (c - (a + b + 1) z) F' - a b F = 0, term by term.
        let drag = (c - a - b - 1.0) + (a + b + 1.0) * distance;
        let (mut older, mut newer) = (value, scaled * share);
        let mut weighted = newer;
        value = value + newer;
        for n in (0..).map(f64::from) {
            let push = (a + n) * (b + n) * older * (share * distance / (n + 1.0));
            let term =
                (push - (drag + n * (distance - here)) * newer) * (share / (here * (n + 2.0)));
            (value, weighted) = (value + term, weighted + term * (n + 2.0));
            budget -= 1;
            if budget == 0 {
                return Dual::NAN;
            }
            if newer.is_negligible_beside(value)
                && (term * (n + 2.0)).is_negligible_beside(weighted)
            {
                break;
            }
            (older, newer) = (newer, term);
        }
        scaled = weighted * (next / (distance - next));
        distance = next;
    }
    value
}

/// `p = q + 1` at `z = ±1`. After `n` terms, `n` even, the rest is `n^-s (c₀ + c₁ / n + …)` with
/// `s = Σb - Σa` at 1 and one more at -1, so Richardson's extrapolation over doubled `n` removes it.
fn on_unit_circle<const N: usize>(a: &[Dual<N>], b: &[Dual<N>], z: f64) -> Dual<N> {
    const LEVELS: usize = 8;
    let total = |list: &[Dual<N>]| list.iter().fold(Dual::constant(0.0), |sum, &x| sum + x);
    let excess = total(b) - total(a) + f64::from(z < 0.0);
    if excess.value <= 0.0 {
        return Dual::NAN;
    }
    let size = a.iter().chain(b).fold(0.0, |most: f64, x| most.max(x.value.abs()));
    let first = 16.0 + 2.0 * (2.0 * size).ceil();
    let mut series = Series::new(a, b, z);
    if first > 20_000.0 {
        return series.total(MOST_TERMS).unwrap_or(Dual::NAN);
    }
    let mut sums = [Dual::NAN; LEVELS];
    for (level, sum) in sums.iter_mut().enumerate() {
        if let Some(total) = series.total((first as u32) << level) {
            return total;
        }
        *sum = series.checked();
    }
    for removed in 0..LEVELS - 1 {
        let power = (excess + removed as f64) * std::f64::consts::LN_2;
        let weight = power.chain(super::expm1(power.value.min(600.0))).recip();
        for level in 0..LEVELS - 1 - removed {
            sums[level] = sums[level + 1] + (sums[level + 1] - sums[level]) * weight;
        }
    }
    sums[0]
}

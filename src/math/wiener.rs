//! When a diffusion first reaches its upper boundary: the log of the density and of its two tails.
//!
//! The density is a closed form (Navarro and Fuss 2009; Blurton et al. 2017 for a drift that
//! varies). All else is a quadrature of it, kept as a logarithm, so nothing cancels or underflows.

use std::f64::consts::PI;

use super::dual::{Dual, series};
use super::gauss::{add_logs, log_integral};

/// What is asked of the time of arrival. Arrivals at the lower boundary count in neither tail.
#[derive(Clone, Copy)]
pub enum Passage {
    At,
    Before,
    After,
}

/// The log density or probability, and with `slopes` its partials. `x` holds the time since the
/// least non-decision time, the boundary separation `a`, the relative start `w`, the drift `v`, the
/// drift's standard deviation, the range of starts and the range of non-decision times.
pub fn wiener(passage: Passage, x: [f64; 7], slopes: bool) -> [f64; 8] {
    fn with<const N: usize>(passage: Passage, x: [f64; 7]) -> [f64; 8] {
        let result = averaged::<N>(passage, std::array::from_fn(|k| Dual::variable(x[k], k)));
        std::array::from_fn(|k| if k == 0 { result.value } else { result.partial(k - 1) })
    }
    let [time, a, w, _, sv, sw, st0] = x;
    let valid = x.iter().all(|x| x.is_finite())
        && time.min(a) > 0.0
        && sv.min(sw).min(st0) >= 0.0
        && w.min(1.0 - w) >= 0.5 * sw;
    match (valid, slopes) {
        (false, _) => [f64::NAN; 8],
        (true, false) => with::<0>(passage, x),
        (true, true) => with::<7>(passage, x),
    }
}

/// The mean over the start, which is uniform about `w`.
fn averaged<const N: usize>(passage: Passage, x: [Dual<N>; 7]) -> Dual<N> {
    let [time, a, w, v, sv, sw, st0] = x;
    let from = |w: Dual<N>| Diffusion { a, gap: -w + 1.0, v, sv }.delayed(passage, time, st0);
    if sw.value == 0.0 { from(w) } else { log_integral(|u| from(w + sw * (u - 0.5))) }
}

struct Diffusion<const N: usize> {
    a: Dual<N>,
    /// The distance from the start to the upper boundary, over `a`.
    gap: Dual<N>,
    v: Dual<N>,
    sv: Dual<N>,
}

impl<const N: usize> Diffusion<N> {
    /// With `d = a gap` and `s = 1 + sv² t`, the density is
    /// `exp((sv² d² + 2 d v - v² t) / 2s) g(t / a², gap) / (a² sqrt(s))`.
    fn log_density(&self, t: Dual<N>) -> Dual<N> {
        let Diffusion { a, gap, v, sv } = *self;
        let (distance, variance, a_squared) = (a * gap, sv * sv, a * a);
        let spread = variance * t + 1.0;
        let pull = (distance * (variance * distance + v * 2.0) - v * v * t) / (spread * 2.0);
        let u = t / a_squared;
        pull - a_squared.ln() - spread.ln() * 0.5
            + u.chain_both(gap, log_standard(u.value, gap.value))
    }

    /// The mean over a further delay that is uniform from 0 to `range`.
    fn delayed(&self, passage: Passage, t: Dual<N>, range: Dual<N>) -> Dual<N> {
        let (zero, one, never) = [0.0, 1.0, f64::INFINITY].map(Dual::constant).into();
        if range.value <= 1e-9 * t.value {
            let t = t - range * 0.5;
            return match passage {
                Passage::At => self.log_density(t),
                Passage::Before => self.log_mass(zero, t, |_| one),
                Passage::After => self.log_mass(t, never, |_| one),
            };
        }
        // An arrival between `t - range` and `t` is seen by `t` only if the delay is short enough.
        let (early, sure) = (t - range, t.value > range.value);
        let start = if sure { early } else { zero };
        match passage {
            Passage::At => self.log_mass(start, t, |_| one) - range.ln(),
            Passage::Before => {
                let doubtful = self.log_mass(start, t, |s| (t - s) / range);
                if sure {
                    add_logs(doubtful, self.log_mass(zero, early, |_| one))
                } else {
                    doubtful
                }
            }
            Passage::After => add_logs(
                self.log_mass(start, t, |s| (s - early) / range),
                self.log_mass(t, never, |_| one),
            ),
        }
    }

    /// `ln ∫ weight(s) density(s) ds`, taken in `ln s` over the part of the range that matters.
    /// The density falls away as `exp(-early / s - late s)`, with `late` between the two rates.
    fn log_mass(&self, from: Dual<N>, to: Dual<N>, weight: impl Fn(Dual<N>) -> Dual<N>) -> Dual<N> {
        const NEGLIGIBLE: f64 = 45.0;
        let [a, gap, v, sv] = [self.a, self.gap, self.v, self.sv].map(|x| x.value);
        let (early, leak) = (0.5 * (a * gap).powi(2), 0.5 * (PI / a).powi(2));
        let fastest = leak + 0.5 * (v.abs() + sv * sv * a * gap).powi(2);
        let slowest = if sv == 0.0 { fastest } else { leak };
        let peak = (early / fastest).sqrt().max(from.value).min(to.value);
        let first = early / (early / peak + fastest * peak + NEGLIGIBLE);
        let last = peak + (early / peak + NEGLIGIBLE) / slowest;
        let from = if from.value < first { Dual::constant(first) } else { from };
        let to = if to.value > last { Dual::constant(last) } else { to };
        let (log_from, span) = (from.ln(), ((to - from) / from).ln_1p());
        let integral = log_integral(|u| {
            let log_s = log_from + span * u;
            let s = log_s.exp();
            match weight(s) {
                weight if weight.value <= 0.0 => Dual::constant(f64::NEG_INFINITY),
                weight => self.log_density(s) + log_s + weight.ln(),
            }
        });
        integral + span.ln()
    }
}

/// `ln g(u, gap)` and its partials: the density with no drift and boundaries 1 apart. Each series
/// has its first exponential taken out, and needs a handful of terms on its side of the switch.
fn log_standard(u: f64, gap: f64) -> [f64; 3] {
    let (u, gap) = (Dual::<2>::variable(u, 0), Dual::<2>::variable(gap, 1));
    let (total, taken_out) = if u.value < 0.4 {
        // (2π u³)^(-1/2) Σ (gap + 2k) exp(-(gap + 2k)² / 2u), over all integers k
        let rate = u.recip() * -2.0;
        let image = |k: f64| (gap + 2.0 * k) * (rate * (gap + k) * k).exp();
        let taken_out = gap * gap * rate * 0.25 - u.ln() * 1.5 - 0.5 * (2.0 * PI).ln();
        (gap + series(|k| image(k) + image(-k)), taken_out)
    } else {
        // π Σ k sin(kπ gap) exp(-k² π² u / 2), over k ≥ 1
        let rate = u * (-0.5 * PI * PI);
        let wave = |k: f64| {
            let angle = gap * (k * PI);
            angle.chain(angle.value.sin_cos()) * (rate * (k * k - 1.0)).exp() * k
        };
        (wave(1.0) + wave(2.0) + wave(3.0) + wave(4.0), rate + PI.ln())
    };
    if total.value <= 0.0 || gap.value == 1.0 {
        return [f64::NEG_INFINITY, 0.0, 0.0];
    }
    let result = total.ln() + taken_out;
    [result.value, result.slope[0], result.slope[1]]
}

#[cfg(test)]
mod tests {
    use super::*;

    const CASES: [[f64; 7]; 6] = [
        [0.6, 1.4, 0.45, 0.8, 0.0, 0.0, 0.0],
        [0.05, 2.5, 0.2, -3.0, 0.0, 0.0, 0.0],
        [3.0, 0.7, 0.9, 6.0, 1.5, 0.0, 0.0],
        [0.3, 1.1, 0.5, 0.4, 0.6, 0.3, 0.1],
        [0.2, 1.6, 0.6, -1.0, 0.3, 0.5, 0.5],
        [0.07, 3.0, 0.3, 40.0, 0.0, 0.0, 0.02],
    ];

    #[test]
    fn the_tails_sum_to_the_chance_of_the_upper_boundary() {
        for [t, a, w, v, _, _, st0] in CASES {
            let tail = |passage| wiener(passage, [t, a, w, v, 0.0, 0.0, st0], false)[0].exp();
            let chance = (-2.0 * v * a * w).exp_m1() / (-2.0 * v * a).exp_m1();
            let total = tail(Passage::Before) + tail(Passage::After);
            assert!((total / chance - 1.0).abs() < 1e-11, "{total} and {chance} at {t}");
        }
    }

    #[test]
    fn the_density_is_the_slope_of_each_tail() {
        for x in CASES
            .into_iter()
            .chain([[1e-3, 2.0, 0.5, 1.0, 0.0, 0.0, 0.0], [300.0, 1.0, 0.5, 2.0, 0.5, 0.0, 0.0]])
        {
            let log_density = wiener(Passage::At, x, false)[0];
            for (passage, sign) in [(Passage::Before, 1.0), (Passage::After, -1.0)] {
                let [log_tail, slope, ..] = wiener(passage, x, true);
                let expected = sign * (log_density - log_tail).exp();
                assert!(
                    (slope - expected).abs() < 1e-8 * expected.abs().max(1.0),
                    "{x:?}: {slope}, {expected}"
                );
            }
        }
    }

    #[test]
    fn partials_agree_with_differences() {
        for x in CASES {
            for passage in [Passage::At, Passage::Before, Passage::After] {
                let result = wiener(passage, x, true);
                for k in (0..7).filter(|&k| x[k] != 0.0) {
                    let at = |step: f64| {
                        let mut moved = x;
                        moved[k] += step;
                        wiener(passage, moved, false)[0]
                    };
                    let difference = (at(1e-6) - at(-1e-6)) / 2e-6;
                    let slope = result[k + 1];
                    assert!((slope - difference).abs() < 1e-6 * slope.abs().max(1.0), "{x:?}, {k}");
                }
            }
        }
    }

    #[test]
    fn the_two_series_meet() {
        for gap in [0.01, 0.3, 0.5, 0.99] {
            let (below, above) = (log_standard(0.4f64.next_down(), gap), log_standard(0.4, gap));
            assert!((0..3).all(|k| (below[k] - above[k]).abs() < 1e-12 * above[k].abs().max(1.0)));
        }
    }
}

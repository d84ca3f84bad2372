//! The step size, by stochastic approximation: acceptance rates go in.
//!
//! The gain falls only when the correction changes sign (Kesten's rule), so a step size that is far
//! off is mended quickly, and one that is right hardly wanders.

use serde::{Deserialize, Serialize};

use crate::infer::hmc::integrator::DIVERGENCE;

/// The rate of rejection aimed at, as a share of the `1 - delta` asked for. Stan's own scheme ends
/// well below that rate, and users' choices of `delta` allow for it.
const USUAL_AIM: f64 = 0.8;
/// Divergences lower the aim, down to this.
const LEAST_AIM: f64 = 0.2;
/// Divergences may be too rare to be seen in warmup. An error in energy beyond this foretells them,
/// and counts as part of one.
const NEAR_MISS: f64 = 10.0;
const NEAR_MISS_WEIGHT: f64 = 0.3;
/// The gain falls as this power of the number of turns.
const GAIN_DECAY: f64 = 0.8;
/// The least that one iteration multiplies the step size by.
const GREATEST_CUT: f64 = 0.3;
/// See [`Pace::average`].
const MOST_ABOVE_LATEST: f64 = 1.15;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Pace {
    delta: f64,
    step_size: f64,
    /// How often the correction has changed sign since the last restart.
    turns: f64,
    was_growing: bool,
    divergences_per_thousand: f64,
    log_sum: f64,
    averaged: f64,
}

impl Pace {
    pub fn new(delta: f64) -> Self {
        Self { delta, ..Self::default() }
    }

    /// Goes on from a step size that is only a guess, and returns it.
    pub fn restart(&mut self, step_size: f64) -> f64 {
        (self.step_size, self.turns) = (step_size, 0.0);
        step_size
    }

    /// Takes a trajectory's worst error in energy, unless the step size is still a guess.
    pub fn heed(&mut self, error: f64, iterations: usize) {
        if error > NEAR_MISS && self.turns >= 2.0 {
            let weight = if error > DIVERGENCE { 1.0 } else { NEAR_MISS_WEIGHT };
            self.divergences_per_thousand += weight * 1000.0 / iterations as f64;
        }
    }

    /// Returns the next step size. Rejections grow about as its square.
    pub fn learn(&mut self, acceptance: f64, is_averaged: bool) -> f64 {
        let aim = (USUAL_AIM / (1.0 + self.divergences_per_thousand)).max(LEAST_AIM);
        let excess = (1.0 - acceptance) / (aim * (1.0 - self.delta)) - 1.0;
        let is_growing = excess < 0.0;
        self.turns += f64::from(std::mem::replace(&mut self.was_growing, is_growing) != is_growing);
        let gain = (self.turns + 2.0).powf(-GAIN_DECAY);
        self.step_size *= (-0.5 * gain * excess).exp().max(GREATEST_CUT);
        if is_averaged {
            self.log_sum += self.step_size.ln();
            self.averaged += 1.0;
        }
        self.step_size
    }

    /// The geometric mean, but little more than the latest step size. The chain may have followed
    /// that into a funnel's neck, where the mean would never let it move.
    pub fn average(&self) -> Option<f64> {
        let mean = (self.averaged > 0.0).then(|| (self.log_sum / self.averaged).exp())?;
        Some(mean.min(MOST_ABOVE_LATEST * self.step_size))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settled(start: f64, divergences: usize) -> f64 {
        let mut pace = Pace::new(0.8);
        let mut step_size = pace.restart(start);
        for iteration in 0..600 {
            pace.heed(if (100..100 + divergences).contains(&iteration) { 2e3 } else { 1.0 }, 1000);
            step_size = pace.learn(
                (1.0 - step_size * step_size * [0.5, 1.5][iteration % 2]).max(0.0),
                iteration >= 400,
            );
        }
        pace.average().unwrap().powi(2)
    }

    #[test]
    fn the_aim_is_found_from_afar_and_lowered_by_divergences() {
        for (start, divergences, rejections) in [(1e-6, 0, 0.16), (1e6, 1, 0.08), (1.0, 50, 0.04)] {
            assert!((settled(start, divergences) - rejections).abs() < 3e-3);
        }
    }
}

//! Stan's search for a first step size, and its dual averaging.

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use super::Adaptation;
use crate::infer::hmc::integrator::Integrator;
use crate::infer::{Fatal, LogDensity, Rng};

/// A step size that is still accurate beyond this means that the density is flat.
const LARGEST_STEP_SIZE: f64 = 1e7;

/// Doubles or halves `step_size` until the acceptance probability of one step crosses 0.8.
pub(super) fn find_step_size(
    mut step_size: f64,
    integrator: &mut Integrator,
    density: &mut impl LogDensity,
    rng: &mut Rng,
) -> Result<f64, Fatal> {
    if !(step_size > 0.0 && step_size <= LARGEST_STEP_SIZE) {
        return Ok(step_size);
    }
    let mut accurate = |step_size: f64| {
        let momentum = integrator.launch(rng);
        let from = integrator.current;
        let to = Integrator::spare_point([from; 4]);
        let start = (from, momentum);
        dispatch!(Level::new(), simd => integrator.leapfrog(simd, density, step_size, start, to))?;
        Ok(integrator.points[from].energy - integrator.points[to].energy > 0.8_f64.ln())
    };
    let growing = accurate(step_size)?;
    while accurate(step_size)? == growing {
        step_size *= if growing { 2.0 } else { 0.5 };
        if step_size > LARGEST_STEP_SIZE {
            return Err(Fatal(
                "the posterior is improper: its density does not fall however far the sampler \
                 steps. Check that every parameter has a prior or appears in the likelihood"
                    .into(),
            ));
        }
        if step_size == 0.0 {
            return Err(Fatal(
                "no step is small enough to follow the density. Check for a jump in it, or for \
                 a parameter that is declared without the bounds it needs"
                    .into(),
            ));
        }
    }
    Ok(step_size)
}

/// Nesterov's dual averaging of the log step size.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct DualAveraging {
    anchor: f64,
    count: f64,
    mean_shortfall: f64,
    mean_log_step: f64,
}

impl DualAveraging {
    pub fn around(step_size: f64) -> Self {
        let anchor = (10.0 * step_size).ln();
        Self { anchor, count: 0.0, mean_shortfall: 0.0, mean_log_step: 0.0 }
    }

    /// With `m` iterations so far: `H += (delta - acceptance - H) / (m + t0)`,
    /// `x = anchor - sqrt(m) H / gamma`, and `mean x += (x - mean x) / m^kappa`. Returns `exp(x)`.
    pub fn learn(&mut self, settings: &Adaptation, acceptance: f64) -> f64 {
        self.count += 1.0;
        let shortfall = settings.delta - acceptance.min(1.0);
        self.mean_shortfall += (shortfall - self.mean_shortfall) / (self.count + settings.t0);
        let log_step = self.anchor - self.mean_shortfall * self.count.sqrt() / settings.gamma;
        self.mean_log_step += (log_step - self.mean_log_step) * self.count.powf(-settings.kappa);
        log_step.exp()
    }

    /// The step size for sampling, unless there has been no iteration to average over.
    pub fn average(&self) -> Option<f64> {
        (self.count > 0.0).then(|| self.mean_log_step.exp())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dual_averaging_finds_the_step_with_the_target_acceptance() {
        let settings = Adaptation::default();
        let mut averaging = DualAveraging::around(1.0);
        let mut step_size: f64 = 1.0;
        for _ in 0..5000 {
            step_size = averaging.learn(&settings, (-step_size).exp());
        }
        assert!(((-averaging.average().unwrap()).exp() - settings.delta).abs() < 0.01);
    }
}

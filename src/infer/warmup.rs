//! Stan's warmup: each transition goes in, and a new step size (at times a new metric) comes out.
//!
//! The step size follows dual averaging throughout. The diagonal metric is estimated from the
//! draws of windows that double in length, between an initial and a final buffer.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::integrator::Integrator;
use super::metric::Metric;
use super::{Fatal, LogDensity, Rng};

/// A shorter warmup tunes only the step size.
const FEWEST_FOR_A_METRIC: usize = 20;

/// A step size that is still accurate beyond this means that the density is flat.
const LARGEST_STEP_SIZE: f64 = 1e7;

/// The settings of warmup, under CmdStan's names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Adaptation {
    /// The target acceptance rate.
    pub delta: f64,
    /// How far the log step size may stray from its anchor: smaller is further.
    pub gamma: f64,
    /// How quickly the averaged step size forgets early iterations.
    pub kappa: f64,
    /// Damps the first iterations.
    pub t0: f64,
    /// Iterations before the first window.
    pub init_buffer: usize,
    /// Iterations after the last window.
    pub term_buffer: usize,
    /// The length of the first window.
    pub window: usize,
}

impl Default for Adaptation {
    fn default() -> Self {
        Self {
            delta: 0.8,
            gamma: 0.05,
            kappa: 0.75,
            t0: 10.0,
            init_buffer: 75,
            term_buffer: 50,
            window: 25,
        }
    }
}

impl Adaptation {
    /// The iterations, counted from zero, from which each successive metric is estimated.
    ///
    /// If the buffers and first window do not fit, they get 15%, 10% and the rest of the warmup.
    pub fn windows(&self, iterations: usize) -> Vec<Range<usize>> {
        if iterations < FEWEST_FOR_A_METRIC {
            return Vec::new();
        }
        let mut length = self.window.max(1);
        let needed = self.init_buffer.saturating_add(length).saturating_add(self.term_buffer);
        let (mut start, mut last) = (self.init_buffer, iterations.saturating_sub(self.term_buffer));
        if needed > iterations {
            (start, last) = (iterations * 15 / 100, iterations - iterations / 10);
            length = last - start;
        }
        let mut windows = Vec::new();
        while start < last {
            // A later window takes in what follows it, unless that can hold one twice as long.
            let stretch = !windows.is_empty() && start + 3 * length > last;
            let end = if stretch { last } else { start + length };
            windows.push(start..end);
            (start, length) = (end, 2 * length);
        }
        windows
    }
}

/// The state of adaptation in one chain.
pub(super) struct Warmup {
    settings: Adaptation,
    iteration: usize,
    /// The windows still to finish, the next one last.
    windows: Vec<Range<usize>>,
    averaging: DualAveraging,
    moments: Moments,
}

impl Warmup {
    pub fn new(settings: Adaptation, iterations: usize, step_size: f64, dimension: usize) -> Self {
        let mut windows = settings.windows(iterations);
        windows.reverse();
        let (averaging, moments) = (DualAveraging::around(step_size), Moments::new(dimension));
        Self { settings, iteration: 0, windows, averaging, moments }
    }

    /// Learns from the transition just made. Returns the step size for the next.
    pub fn learn(
        &mut self,
        acceptance: f64,
        integrator: &mut Integrator,
        density: &mut impl LogDensity,
        rng: &mut Rng,
    ) -> Result<f64, Fatal> {
        let mut step_size = self.averaging.learn(&self.settings, acceptance);
        if let Some(window) = self.windows.last().filter(|next| next.contains(&self.iteration)) {
            self.moments.add(integrator.position());
            if self.iteration + 1 == window.end {
                self.windows.pop();
                integrator.metric = self.moments.take_metric(integrator.metric.inverse())?;
                step_size = find_step_size(step_size, integrator, density, rng)?;
                self.averaging = DualAveraging::around(step_size);
            }
        }
        self.iteration += 1;
        Ok(step_size)
    }

    /// The step size for sampling, unless there has been no iteration to average over.
    pub fn final_step_size(&self) -> Option<f64> {
        (self.averaging.count > 0.0).then(|| self.averaging.mean_log_step.exp())
    }
}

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
                "the posterior is improper: its density stays level however far the sampler \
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
struct DualAveraging {
    anchor: f64,
    count: f64,
    mean_shortfall: f64,
    mean_log_step: f64,
}

impl DualAveraging {
    fn around(step_size: f64) -> Self {
        let anchor = (10.0 * step_size).ln();
        Self { anchor, count: 0.0, mean_shortfall: 0.0, mean_log_step: 0.0 }
    }

    /// With `m` iterations so far: `H += (delta - acceptance - H) / (m + t0)`,
    /// `x = anchor - sqrt(m) H / gamma`, and `mean x += (x - mean x) / m^kappa`. Returns `exp(x)`.
    fn learn(&mut self, settings: &Adaptation, acceptance: f64) -> f64 {
        self.count += 1.0;
        let shortfall = settings.delta - acceptance.min(1.0);
        self.mean_shortfall += (shortfall - self.mean_shortfall) / (self.count + settings.t0);
        let log_step = self.anchor - self.mean_shortfall * self.count.sqrt() / settings.gamma;
        self.mean_log_step += (log_step - self.mean_log_step) * self.count.powf(-settings.kappa);
        log_step.exp()
    }
}

/// Welford's running mean and sum of squared deviations, per coordinate.
struct Moments {
    count: f64,
    means: Vec<f64>,
    squares: Vec<f64>,
}

impl Moments {
    fn new(dimension: usize) -> Self {
        Self { count: 0.0, means: vec![0.0; dimension], squares: vec![0.0; dimension] }
    }

    fn add(&mut self, draw: &[f64]) {
        self.count += 1.0;
        let share = self.count.recip();
        for ((mean, squares), value) in self.means.iter_mut().zip(&mut self.squares).zip(draw) {
            let deviation = value - *mean;
            *mean += deviation * share;
            *squares += deviation * (value - *mean);
        }
    }

    /// The variances, shrunk towards 0.001 as if by five more draws. The moments start afresh.
    fn take_metric(&mut self, previous: &[f64]) -> Result<Metric, Fatal> {
        let Self { count, squares, .. } = std::mem::replace(self, Self::new(previous.len()));
        let mut variances = squares;
        for (entry, previous) in variances.iter_mut().zip(previous) {
            let variance = if count > 1.0 { *entry / (count - 1.0) } else { *previous };
            *entry = (count * variance + 5.0 * 1e-3) / (count + 5.0);
        }
        if variances.iter().all(|variance| variance.is_finite()) {
            return Ok(Metric::diagonal(variances));
        }
        Err(Fatal(
            "the warmup draws are too large for their variance to be computed, so the posterior \
             is probably improper. Check that every parameter has a prior"
                .into(),
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn boundaries(iterations: usize) -> Vec<(usize, usize)> {
        let windows = Adaptation::default().windows(iterations);
        windows.into_iter().map(|window| (window.start, window.end)).collect()
    }

    #[test]
    fn windows_double_and_the_last_is_stretched() {
        assert_eq!(boundaries(1000), [(75, 100), (100, 150), (150, 250), (250, 450), (450, 950)]);
        assert_eq!(boundaries(300), [(75, 100), (100, 150), (150, 250)]);
        assert_eq!(boundaries(299), [(75, 100), (100, 249)]);
        assert_eq!(boundaries(160), [(75, 100), (100, 110)]);
        assert_eq!(boundaries(150), [(75, 100)]);
    }

    #[test]
    fn short_warmups_have_one_window_or_none() {
        assert_eq!(boundaries(100), [(15, 90)]);
        assert_eq!(boundaries(20), [(3, 18)]);
        assert_eq!(boundaries(19), []);
    }

    #[test]
    fn the_metric_is_the_shrunk_variance() {
        let mut moments = Moments::new(1);
        for value in [1.0, 2.0, 3.0, 4.0, 5.0] {
            moments.add(&[1e9 + value]);
        }
        let metric = moments.take_metric(&[1.0]).unwrap();
        assert!((metric.inverse()[0] - (0.5 * 2.5 + 0.5 * 1e-3)).abs() < 1e-12);
        assert_eq!(moments.count, 0.0);
    }

    #[test]
    fn dual_averaging_finds_the_step_with_the_target_acceptance() {
        let settings = Adaptation::default();
        let mut averaging = DualAveraging::around(1.0);
        let mut step_size: f64 = 1.0;
        for _ in 0..5000 {
            step_size = averaging.learn(&settings, (-step_size).exp());
        }
        assert!(((-averaging.mean_log_step.exp()).exp() - settings.delta).abs() < 0.01);
    }
}

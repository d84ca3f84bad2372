//! Stan's warmup. The step size follows dual averaging throughout. The metric is estimated from the
//! draws of windows that double in length, between an initial and a final buffer.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::step_size::{DualAveraging, find_step_size};
use super::{Adaptation, FEWEST_FOR_A_METRIC, MetricKind, draws_too_large};
use crate::infer::hmc::integrator::Integrator;
use crate::infer::hmc::{InverseMetric, Transition};
use crate::infer::{Fatal, LogDensity, Rng};
use crate::math::dense::add_scaled;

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

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Windowed {
    settings: Adaptation,
    is_dense: bool,
    iteration: usize,
    /// The windows still to finish, the next one last.
    windows: Vec<Range<usize>>,
    averaging: DualAveraging,
    moments: Option<Moments>,
}

impl Windowed {
    pub fn new(kind: MetricKind, settings: Adaptation, iterations: usize) -> Self {
        let mut windows = settings.windows(if kind == MetricKind::Unit { 0 } else { iterations });
        windows.reverse();
        let (is_dense, averaging) = (kind == MetricKind::Dense, DualAveraging::around(1.0));
        Self { settings, is_dense, iteration: 0, windows, averaging, moments: None }
    }

    pub fn begin(
        &mut self,
        step_size: f64,
        integrator: &mut Integrator,
        density: &mut impl LogDensity,
        rng: &mut Rng,
    ) -> Result<f64, Fatal> {
        self.averaging = DualAveraging::around(step_size);
        find_step_size(step_size, integrator, density, rng)
    }

    pub fn learn(
        &mut self,
        transition: &Transition,
        integrator: &mut Integrator,
        density: &mut impl LogDensity,
        rng: &mut Rng,
    ) -> Result<f64, Fatal> {
        let mut step_size = self.averaging.learn(&self.settings, transition.acceptance);
        if let Some(window) = self.windows.last().filter(|next| next.contains(&self.iteration)) {
            let draw = integrator.position();
            let moments =
                self.moments.get_or_insert_with(|| Moments::new(draw.len(), self.is_dense));
            moments.add(draw);
            if self.iteration + 1 == window.end {
                self.windows.pop();
                if let Some(metric) = self.moments.take().and_then(Moments::into_metric) {
                    integrator.set_metric(metric).map_err(|_| draws_too_large())?;
                }
                step_size = find_step_size(step_size, integrator, density, rng)?;
                self.averaging = DualAveraging::around(step_size);
            }
        }
        self.iteration += 1;
        Ok(step_size)
    }

    pub fn final_step_size(&self) -> Option<f64> {
        self.averaging.average()
    }
}

/// Welford's running mean, with the sums of squared deviations or of all their products.
#[derive(Clone, Serialize, Deserialize)]
struct Moments {
    is_dense: bool,
    count: f64,
    means: Vec<f64>,
    deviations: Vec<f64>,
    /// If dense, a square of which only the lower triangle is kept up.
    products: Vec<f64>,
}

impl Moments {
    fn new(n: usize, is_dense: bool) -> Self {
        let products = vec![0.0; if is_dense { n * n } else { n }];
        Self { is_dense, count: 0.0, means: vec![0.0; n], deviations: vec![0.0; n], products }
    }

    fn add(&mut self, draw: &[f64]) {
        let Self { is_dense, count, means, deviations, products } = self;
        *count += 1.0;
        for ((deviation, mean), value) in deviations.iter_mut().zip(&*means).zip(draw) {
            *deviation = value - mean;
        }
        add_scaled(means, count.recip(), deviations);
        let share = 1.0 - count.recip();
        for (i, deviation) in deviations.iter().enumerate() {
            if *is_dense {
                add_scaled(&mut products[i * draw.len()..][..=i], share * deviation, deviations);
            } else {
                products[i] += share * deviation * deviation;
            }
        }
    }

    /// The covariance, shrunk towards 0.001 times the identity as if by five more draws.
    fn into_metric(self) -> Option<InverseMetric> {
        let (count, n) = (self.count, self.means.len());
        let entry = |product: f64, on_diagonal: bool| {
            (count * product / (count - 1.0) + f64::from(on_diagonal) * 5.0 * 1e-3) / (count + 5.0)
        };
        let dense = |i: usize, j: usize| entry(self.products[i.max(j) * n + i.min(j)], i == j);
        (count > 1.0).then(|| match self.is_dense {
            true => InverseMetric::Dense((0..n * n).map(|k| dense(k / n, k % n)).collect()),
            false => {
                InverseMetric::Diagonal(self.products.iter().map(|&x| entry(x, true)).collect())
            }
        })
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
    fn the_metric_is_the_shrunk_covariance() {
        let metric = |is_dense| {
            let mut moments = Moments::new(2, is_dense);
            (1..=5).map(f64::from).for_each(|x| moments.add(&[1e9 + x, -2.0 * x]));
            moments.into_metric().unwrap()
        };
        let InverseMetric::Dense(dense) = metric(true) else { panic!("it is not dense") };
        for (found, expected) in dense.iter().zip([1.2505, -2.5, -2.5, 5.0005]) {
            assert!((found - expected).abs() < 1e-12);
        }
        assert_eq!(metric(false), InverseMetric::Diagonal(vec![dense[0], dense[3]]));
    }
}

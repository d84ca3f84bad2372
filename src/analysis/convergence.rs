//! Chains of equal length in, laid end to end; R-hat and effective sample size out.
//!
//! Splitting and rank normalisation are the caller's. A result that is undefined is NaN.

use std::sync::Arc;

use rustfft::num_complex::Complex;
use rustfft::{Fft, FftPlanner};

/// Autocovariances up to this lag are dot products, which is all that a well-mixed chain needs.
/// A single FFT gives the rest.
const DIRECT_LAGS: usize = 48;

/// The variances that both diagnostics compare.
#[derive(Clone, Copy)]
pub(super) struct Variances {
    /// `W`, the mean of the chains' variances.
    within: f64,
    /// `var+ = W (n - 1) / n + B / n`, where `B / n` is the variance of the chains' means.
    pooled: f64,
}

impl Variances {
    pub fn r_hat(self) -> f64 {
        (self.pooled / self.within).sqrt()
    }
}

/// Buffers for at least two chains of one length, reused from column to column.
pub(super) struct Estimator {
    length: usize,
    means: Vec<f64>,
    /// The mean over chains of the autocovariance at each lag, once the FFT has been run.
    autocovariances: Vec<f64>,
    transform: Option<Arc<dyn Fft<f64>>>,
}

impl Estimator {
    pub fn new(length: usize) -> Self {
        Self { length, means: Vec::new(), autocovariances: Vec::new(), transform: None }
    }

    /// Subtracts each chain's mean from it.
    pub fn centre(&mut self, chains: &mut [f64]) -> Variances {
        if self.length < 2 || chains.iter().all(|&value| value == chains[0]) {
            return Variances { within: f64::NAN, pooled: f64::NAN };
        }
        let length = self.length as f64;
        self.means.clear();
        for chain in chains.chunks_exact_mut(self.length) {
            let mean = mean(chain);
            chain.iter_mut().for_each(|value| *value -= mean);
            self.means.push(mean);
        }
        let biased = dot(chains, chains) / chains.len() as f64;
        let (_, between) = mean_and_variance(&self.means);
        Variances { within: biased * length / (length - 1.0), pooled: biased + between }
    }

    /// `S / tau` for `S` centred draws, where `tau = -1 + 2 sum(rho_t)` and
    /// `rho_t = 1 - (W - autocovariance_t) / var+`.
    ///
    /// The sum is Geyer's: it takes lags in pairs while their sums are positive, lets no pair
    /// exceed the one before, and ends with half of the next even lag.
    pub fn effective_size(&mut self, centred: &[f64], variances: Variances) -> f64 {
        let length = self.length;
        if length < 3 || variances.pooled.is_nan() {
            return f64::NAN;
        }
        self.autocovariances.clear();
        let mut rho =
            |lag| 1.0 - (variances.within - self.autocovariance(centred, lag)) / variances.pooled;
        let (mut lag, mut even, mut odd) = (0, 1.0, rho(1));
        let (mut sum, mut pair) = (0.0, f64::INFINITY);
        while lag + 5 < length && even + odd > 0.0 {
            pair = pair.min(even + odd);
            sum += pair;
            lag += 2;
            (even, odd) = (rho(lag), rho(lag + 1));
        }
        if lag == 0 {
            // With no pair to sum, `posterior` counts lag zero.
            sum = 1.0;
        }
        let last = if even > 0.0 || even + odd >= 0.0 { even } else { 0.0 };
        let draws = centred.len() as f64;
        draws / (2.0 * sum + last - 1.0).max(1.0 / draws.log10())
    }

    fn autocovariance(&mut self, centred: &[f64], lag: usize) -> f64 {
        if lag <= DIRECT_LAGS {
            let products = centred.chunks_exact(self.length).map(|chain| dot(chain, &chain[lag..]));
            return products.sum::<f64>() / centred.len() as f64;
        }
        if self.autocovariances.is_empty() {
            self.transform_all(centred);
        }
        self.autocovariances[lag]
    }

    /// Fills `autocovariances` from the chains' summed power spectrum.
    ///
    /// Two chains share a transform, as its real and imaginary parts: their cross terms land in
    /// the imaginary part of the result. The spectrum is real, so the forward transform also
    /// serves to bring back the real part.
    fn transform_all(&mut self, centred: &[f64]) {
        let size = (2 * self.length).next_power_of_two();
        let transform =
            self.transform.get_or_insert_with(|| FftPlanner::new().plan_fft_forward(size));
        let mut power = vec![Complex::ZERO; size];
        let mut signal = power.clone();
        for pair in centred.chunks(2 * self.length) {
            let (real, imaginary) = pair.split_at(self.length);
            signal.fill(Complex::ZERO);
            signal.iter_mut().zip(real).for_each(|(entry, &value)| entry.re = value);
            signal.iter_mut().zip(imaginary).for_each(|(entry, &value)| entry.im = value);
            transform.process(&mut signal);
            power.iter_mut().zip(&signal).for_each(|(power, entry)| power.re += entry.norm_sqr());
        }
        transform.process(&mut power);
        let divisor = size as f64 * centred.len() as f64;
        self.autocovariances.extend(power[..self.length].iter().map(|entry| entry.re / divisor));
    }
}

/// The autocorrelation of one chain at each lag, as the mean over the pairs at that lag.
pub fn autocorrelations(chain: &[f64]) -> Vec<f64> {
    if chain.is_empty() {
        return Vec::new();
    }
    let (centre, mut estimator) = (mean(chain), Estimator::new(chain.len()));
    estimator.transform_all(&chain.iter().map(|value| value - centre).collect::<Vec<_>>());
    let covariance = |lag: usize| estimator.autocovariances[lag] / (chain.len() - lag) as f64;
    (0..chain.len()).map(|lag| covariance(lag) / covariance(0)).collect()
}

fn mean(values: &[f64]) -> f64 {
    // Measuring from the first value makes the mean of a constant exact.
    let origin = values.first().copied().filter(|first| first.is_finite()).unwrap_or_default();
    origin + sum(values, |value| value - origin) / values.len() as f64
}

/// The mean and the unbiased variance.
pub(super) fn mean_and_variance(values: &[f64]) -> (f64, f64) {
    let mean = mean(values);
    (mean, sum(values, |value| (value - mean) * (value - mean)) / (values.len() as f64 - 1.0))
}

/// Eight running sums, so that no addition waits for the one before.
fn sum(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let (blocks, rest) = values.as_chunks::<8>();
    let mut sums = [0.0; 8];
    for block in blocks {
        sums.iter_mut().zip(block).for_each(|(sum, &value)| *sum += term(value));
    }
    sums.into_iter().chain(rest.iter().map(|&value| term(value))).sum()
}

/// The dot product over the length of the shorter.
fn dot(left: &[f64], right: &[f64]) -> f64 {
    let length = left.len().min(right.len());
    let (left, left_rest) = left[..length].as_chunks::<8>();
    let (right, right_rest) = right[..length].as_chunks::<8>();
    let mut sums = [0.0; 8];
    for (left, right) in left.iter().zip(right) {
        for lane in 0..8 {
            sums[lane] += left[lane] * right[lane];
        }
    }
    let rest = left_rest.iter().zip(right_rest).map(|(left, right)| left * right);
    sums.into_iter().chain(rest).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_transform_agrees_with_dot_products() {
        let chains: Vec<f64> = (0..300).map(|index| f64::from(index * index).sin()).collect();
        let mut estimator = Estimator::new(100);
        estimator.transform_all(&chains);
        for lag in 0..=DIRECT_LAGS {
            let direct = estimator.autocovariance(&chains, lag);
            assert!((estimator.autocovariances[lag] - direct).abs() < 1e-14);
        }
    }
}

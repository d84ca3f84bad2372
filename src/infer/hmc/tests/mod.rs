//! The sampler against densities whose moments are known.

mod metrics;

use super::integrator::Integrator;
use super::*;
use crate::infer::{Fatal, LogDensity, Purpose, stream};
use crate::math::dense::{add_scaled, dot};

/// A density given by its dimension and a closure.
struct Formula<F>(usize, F);

impl<F: FnMut(&[f64], &mut [f64]) -> f64> LogDensity for Formula<F> {
    fn dimension(&self) -> usize {
        self.0
    }

    fn gradient(&mut self, point: &[f64], gradient: &mut [f64]) -> Result<f64, Fatal> {
        Ok(self.1(point, gradient))
    }
}

/// Independent normals with mean zero.
fn normal(scales: &[f64]) -> impl LogDensity {
    Formula(scales.len(), move |point: &[f64], gradient: &mut [f64]| {
        let mut log_density = 0.0;
        for ((slope, value), scale) in gradient.iter_mut().zip(point).zip(scales) {
            *slope = -value / (scale * scale);
            log_density += 0.5 * *slope * value;
        }
        log_density
    })
}

struct Run {
    chain: Chain,
    draws: Vec<Vec<f64>>,
    transitions: Vec<Transition>,
}

impl Run {
    fn new(mut density: impl LogDensity, start: f64, settings: HmcSettings, draws: usize) -> Self {
        let start = vec![start; density.dimension()];
        let rng = stream(1, 1, Purpose::Sampler);
        let mut chain = Chain::new(&mut density, &start, &settings, None, 1000, rng).unwrap();
        let mut step = || (chain.step(&mut density).unwrap(), chain.position().to_vec());
        let all: Vec<_> = (0..1000 + draws).map(|_| step()).collect();
        let (transitions, draws) = all.into_iter().skip(1000).unzip();
        Self { chain, draws, transitions }
    }

    #[track_caller]
    fn expect_mean(&self, of: impl Fn(&[f64]) -> f64, expected: f64, tolerance: f64) {
        let mean = self.draws.iter().map(|draw| of(draw)).sum::<f64>() / self.draws.len() as f64;
        assert!((mean - expected).abs() < tolerance, "{mean} is not {expected}");
    }
}

fn fixed(step_size: f64) -> HmcSettings {
    HmcSettings { step_size, adaptation: None, ..HmcSettings::default() }
}

#[test]
fn warmup_learns_scales_that_differ_by_a_hundred_thousand() {
    let scales = [0.01, 0.3, 1.0, 40.0, 1000.0];
    let run = Run::new(normal(&scales), 1.0, HmcSettings::default(), 20_000);
    for (index, scale) in scales.into_iter().enumerate() {
        run.expect_mean(|draw| draw[index] / scale, 0.0, 0.03);
        run.expect_mean(|draw| (draw[index] / scale).powi(2), 1.0, 0.06);
        let ratio = run.chain.inverse_metric().diagonal()[index] / (scale * scale);
        assert!((0.6..1.6).contains(&ratio), "{ratio}");
    }
    let acceptance = run.transitions.iter().map(|step| step.acceptance).sum::<f64>() / 20_000.0;
    assert!((0.78..0.95).contains(&acceptance), "{acceptance}");
    assert!(run.transitions.iter().all(|step| !step.divergent && step.depth <= 4));
}

#[test]
fn a_correlated_normal_has_its_covariance() {
    let density = Formula(2, |point: &[f64], gradient: &mut [f64]| {
        gradient[0] = (0.95 * point[1] - point[0]) / (1.0 - 0.95 * 0.95);
        gradient[1] = (0.95 * point[0] - point[1]) / (1.0 - 0.95 * 0.95);
        0.5 * (gradient[0] * point[0] + gradient[1] * point[1])
    });
    let run = Run::new(density, 1.0, HmcSettings::default(), 60_000);
    run.expect_mean(|draw| draw[0] * draw[0], 1.0, 0.05);
    run.expect_mean(|draw| draw[0] * draw[1], 0.95, 0.05);
}

/// Large steps make the weights along a trajectory very unequal, which shows any fault in them.
#[test]
fn a_skewed_density_is_exact_at_coarse_and_fine_steps() {
    for step_size in [0.15, 0.7] {
        // The log of a gamma(3, 1) variable.
        let density = Formula(1, |point: &[f64], gradient: &mut [f64]| {
            gradient[0] = 3.0 - point[0].exp();
            3.0 * point[0] - point[0].exp()
        });
        let run = Run::new(density, 0.0, fixed(step_size), 200_000);
        run.expect_mean(|draw| draw[0].exp(), 3.0, 0.025);
        run.expect_mean(|draw| (draw[0].exp() - 3.0).powi(2), 3.0, 0.08);
    }
}

#[test]
fn static_trajectories_are_exact_and_of_the_length_asked_for() {
    let settings = HmcSettings { engine: Engine::Static { time: 2.5 }, ..fixed(0.8) };
    let run = Run::new(normal(&[0.6, 2.0]), 1.0, settings, 40_000);
    run.expect_mean(|draw| draw[0] * draw[0], 0.36, 0.02);
    run.expect_mean(|draw| draw[1] * draw[1], 4.0, 0.15);
    assert!(run.transitions.iter().all(|step| step.leapfrogs == 3));
}

#[test]
fn rejected_points_are_divergences_and_never_draws() {
    for rejection in [f64::NEG_INFINITY, f64::NAN] {
        let density = Formula(1, |point: &[f64], gradient: &mut [f64]| {
            gradient[0] = -point[0];
            if point[0] > 0.0 { -0.5 * point[0] * point[0] } else { rejection }
        });
        let run = Run::new(density, 1.0, fixed(0.3), 50_000);
        assert!(run.draws.iter().all(|draw| draw[0] > 0.0));
        assert!(run.transitions.iter().any(|step| step.divergent));
        run.expect_mean(|draw| draw[0], (2.0 / std::f64::consts::PI).sqrt(), 0.025);
    }
}

#[test]
fn a_start_far_in_the_tail_does_not_overflow_the_weights() {
    let run = Run::new(normal(&[1.0; 3]), 1e6, fixed(0.9), 10_000);
    run.expect_mean(|draw| draw[0] * draw[0], 1.0, 0.08);
}

#[test]
fn reports_describe_the_draw_and_its_tree() {
    let settings = HmcSettings { engine: Engine::Nuts { max_depth: 5 }, jitter: 0.5, ..fixed(0.1) };
    let run = Run::new(normal(&[1.0; 7]), 1.0, settings, 2000);
    for (step, draw) in run.transitions.iter().zip(&run.draws) {
        let log_density: f64 = draw.iter().map(|value| -0.5 * value * value).sum();
        assert!((step.log_density - log_density).abs() < 1e-12 && step.energy > -log_density);
        assert!(step.leapfrogs >= (1 << step.depth) - 1 && step.leapfrogs < 2 << step.depth);
        assert!(step.leapfrogs < 32 && (0.05..0.15).contains(&step.step_size));
    }
    assert!(run.transitions.iter().any(|step| step.depth == 5 && step.step_size < 0.06));
    assert_eq!((run.chain.step_size(), run.chain.inverse_metric().diagonal()), (0.1, vec![1.0; 7]));
}

#[test]
fn memory_grows_with_the_depth_reached_and_is_reused() {
    let (mut density, mut rng) = (normal(&[1.0]), stream(1, 1, Purpose::Sampler));
    let metric = metric::Metric::new(InverseMetric::Diagonal(vec![1.0]), 1).unwrap();
    let mut integrator = Integrator::new(&mut density, &[0.5], metric).unwrap();
    let mut deepest = 0;
    for _ in 0..200 {
        let step = nuts::transition(&mut integrator, &mut density, &mut rng, 0.05, 30).unwrap();
        deepest = deepest.max(step.depth as usize);
    }
    assert!(deepest >= 5 && integrator.momentum_buffers() <= 3 * (deepest + 1));
}

#[test]
fn no_parameters_is_a_valid_chain() {
    let run = Run::new(normal(&[]), 0.0, HmcSettings::default(), 3);
    let step = run.transitions[2];
    assert_eq!((step.acceptance, step.step_size, step.depth, step.leapfrogs), (1.0, 1.0, 1, 1));
}

#[test]
fn hopeless_densities_are_refused_with_the_reason() {
    let refusal = |log_density: fn(f64) -> f64, slope: f64| {
        let mut density = Formula(1, |point: &[f64], gradient: &mut [f64]| {
            gradient[0] = slope;
            log_density(point[0])
        });
        let rng = stream(1, 1, Purpose::Sampler);
        Chain::new(&mut density, &[0.0], &HmcSettings::default(), None, 100, rng).err().unwrap().0
    };
    assert!(refusal(|_| 0.0, 0.0).contains("improper"));
    assert!(refusal(|_| 0.0, f64::NAN).contains("initial point"));
    assert!(refusal(|_| f64::NEG_INFINITY, 0.0).contains("initial point"));
}

#[test]
fn a_fatal_error_ends_the_chain() {
    struct Fragile;
    impl LogDensity for Fragile {
        fn dimension(&self) -> usize {
            1
        }
        fn gradient(&mut self, point: &[f64], gradient: &mut [f64]) -> Result<f64, Fatal> {
            gradient[0] = -point[0];
            if point[0] > 2.0 { Err(Fatal("too far".into())) } else { Ok(-0.5 * point[0].powi(2)) }
        }
    }
    let rng = stream(1, 1, Purpose::Sampler);
    let mut chain = Chain::new(&mut Fragile, &[0.0], &fixed(0.5), None, 0, rng).unwrap();
    let error = (0..10_000).find_map(|_| chain.step(&mut Fragile).err());
    assert_eq!(error, Some(Fatal("too far".into())));
}

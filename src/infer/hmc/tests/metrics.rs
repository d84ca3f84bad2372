//! Each form of metric, and the default warmup's choice among them.

use super::*;

/// A standard normal, but for these variances along the first few waves of a cosine basis.
fn stretched(dimension: usize, variances: &[f64]) -> (impl LogDensity + use<>, InverseMetric) {
    let wave = |k: usize| {
        let angle =
            move |i| std::f64::consts::PI * (k + 1) as f64 * (i as f64 + 0.5) / dimension as f64;
        (0..dimension).map(move |i| angle(i).cos() * (2.0 / dimension as f64).sqrt())
    };
    let (values, vectors) =
        (variances.to_vec(), (0..variances.len()).flat_map(wave).collect::<Vec<_>>());
    let scales = vec![1.0; dimension];
    let covariance =
        InverseMetric::LowRank { scales, values: values.clone(), vectors: vectors.clone() };
    let density = Formula(dimension, move |point: &[f64], gradient: &mut [f64]| {
        gradient.iter_mut().zip(point).for_each(|(slope, value)| *slope = -value);
        for (vector, variance) in vectors.chunks(dimension).zip(&values) {
            add_scaled(gradient, (1.0 - variance.recip()) * dot(vector, point), vector);
        }
        0.5 * dot(gradient, point)
    });
    (density, covariance)
}

fn rank(run: &Run) -> usize {
    match run.chain.inverse_metric() {
        InverseMetric::LowRank { values, .. } => values.len(),
        _ => 0,
    }
}

fn mean_steps(run: &Run) -> u64 {
    run.transitions.iter().map(|step| step.leapfrogs).sum::<u64>() / run.transitions.len() as u64
}

/// Under the posterior's own covariance, every form must move as the identity does on a standard
/// normal, and report momenta whose kinetic energy is the rest of the total.
#[test]
fn the_true_covariance_whitens_the_posterior() {
    for (dimension, variances) in [(6, &[900.0, 1e-3][..]), (41, &[900.0, 1e-3, 50.0, 0.1, 7.0])] {
        let (mut density, low_rank) = stretched(dimension, variances);
        let InverseMetric::LowRank { vectors, .. } = &low_rank else { unreachable!() };
        let entry = |i: usize, j: usize| {
            let along = vectors.chunks(dimension).zip(variances);
            f64::from(i == j) + along.map(|(u, v)| (v - 1.0) * u[i] * u[j]).sum::<f64>()
        };
        let matrix: Vec<f64> =
            (0..dimension.pow(2)).map(|k| entry(k / dimension, k % dimension)).collect();
        for metric in [&low_rank, &InverseMetric::Dense(matrix.clone())] {
            let (start, rng) = (vec![0.0; dimension], stream(1, 1, Purpose::Sampler));
            let mut chain =
                Chain::new(&mut density, &start, &fixed(0.5), Some(metric), 0, rng).unwrap();
            chain.keep_momenta();
            let (mut squares, mut acceptance) = (0.0, 0.0);
            for _ in 0..2000 {
                let (step, p) = (chain.step(&mut density).unwrap(), chain.momentum().unwrap());
                let kinetic: f64 =
                    matrix.chunks(dimension).zip(&p).map(|(row, x)| 0.5 * x * dot(row, &p)).sum();
                assert!((step.energy + step.log_density - kinetic).abs() < 1e-6);
                squares += dot(&vectors[..dimension], chain.position()).powi(2) / 2000.0;
                acceptance += step.acceptance / 2000.0;
            }
            assert!(
                (squares / 900.0 - 1.0).abs() < 0.15 && acceptance > 0.8,
                "{squares} {acceptance}"
            );
        }
    }
}

#[test]
fn what_is_not_a_metric_is_refused() {
    let low_rank =
        |vectors| InverseMetric::LowRank { scales: vec![1.0; 2], values: vec![2.0], vectors };
    for (metric, reason) in [
        (InverseMetric::Diagonal(vec![1.0]), "has 1 elements"),
        (InverseMetric::Diagonal(vec![1.0, 0.0]), "0 as diagonal element 2"),
        (InverseMetric::Dense(vec![1.0, 0.5, 0.0, 1.0]), "symmetric"),
        (InverseMetric::Dense(vec![1.0, 2.0, 2.0, 1.0]), "not positive definite"),
        (low_rank(vec![1.0, 1.0]), "not orthonormal"),
    ] {
        assert!(metric.check(2).unwrap_err().0.contains(reason), "{reason}");
    }
}

#[test]
fn warmup_stretches_only_the_directions_that_need_it() {
    let run = |dimension, variances: &[f64]| {
        Run::new(stretched(dimension, variances).0, 1.0, HmcSettings::default(), 200)
    };
    assert_eq!(rank(&run(100, &[])), 0);
    let few = run(100, &[400.0, 0.01]);
    assert!((2..=8).contains(&rank(&few)) && mean_steps(&few) <= 20, "{}", mean_steps(&few));
    let all = run(6, &[1e4, 1e-4, 100.0, 0.01, 10.0]);
    assert!(rank(&all) >= 4 && mean_steps(&all) <= 8, "{}", mean_steps(&all));
}

#[test]
fn stans_dense_warmup_learns_a_correlation() {
    let settings = HmcSettings { metric: MetricKind::Dense, ..HmcSettings::default() };
    let run = Run::new(stretched(2, &[100.0]).0, 1.0, settings, 0);
    let InverseMetric::Dense(matrix) = run.chain.inverse_metric() else {
        panic!("it is not dense")
    };
    assert!((matrix[1] / (matrix[0] * matrix[3]).sqrt() + 99.0 / 101.0).abs() < 0.01);
}

/// Poisson counts of 20 with a log link, from a start where the log density is near -1e26.
#[test]
fn warmup_comes_down_from_a_cliff() {
    let density = Formula(2, |point: &[f64], gradient: &mut [f64]| {
        gradient.fill(0.0);
        let term = |x: f64| {
            let log_mean = 10.0 * (point[0] + x * point[1]);
            add_scaled(gradient, 10.0 * (20.0 - log_mean.exp()), &[1.0, x]);
            20.0 * log_mean - log_mean.exp()
        };
        [-2.0, -1.0, 0.0, 1.0, 2.0].map(term).iter().sum()
    });
    let run = Run::new(density, 2.0, HmcSettings::default(), 1000);
    run.expect_mean(|draw| 10.0 * draw[0], 20.0_f64.ln(), 0.03);
}

#[test]
fn a_chain_resumes_from_any_iteration_with_the_same_draws() {
    for metric in [MetricKind::Automatic, MetricKind::Dense] {
        let (mut density, _) = stretched(5, &[100.0, 0.01]);
        let (settings, rng) =
            (HmcSettings { metric, ..Default::default() }, stream(1, 1, Purpose::Sampler));
        let mut chain = Chain::new(&mut density, &[1.0; 5], &settings, None, 200, rng).unwrap();
        let mut broken = Chain::resume(&mut density, &settings, chain.state()).unwrap();
        for _ in 0..220 {
            assert_eq!(chain.step(&mut density), broken.step(&mut density));
            broken = Chain::resume(&mut density, &settings, broken.state()).unwrap();
        }
    }
}

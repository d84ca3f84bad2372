//! The optimisers on densities whose modes are known.

use super::*;

struct Function<F>(usize, F);

impl<F: FnMut(&[f64], &mut [f64]) -> f64> LogDensity for Function<F> {
    fn dimension(&self) -> usize {
        self.0
    }

    fn gradient(&mut self, point: &[f64], gradient: &mut [f64]) -> Result<f64, Fatal> {
        Ok(self.1(point, gradient))
    }
}

/// Runs each algorithm to its end, and checks where and why that is.
fn each_algorithm(
    start: &[f64],
    function: impl Fn(&[f64], &mut [f64]) -> f64,
    check: impl Fn(&Optimizer, Stop) -> bool,
) {
    for algorithm in [Algorithm::Lbfgs(5), Algorithm::Bfgs, Algorithm::Newton] {
        let (mut density, settings) =
            (Function(start.len(), &function), Settings { algorithm, ..Settings::default() });
        let mut optimizer = Optimizer::new(&mut density, start, &settings).unwrap();
        let stop = std::iter::repeat_with(|| optimizer.step(&mut density).unwrap())
            .find_map(|step| step.stop);
        let (position, last) = (optimizer.position(), optimizer.last());
        assert!(check(&optimizer, stop.unwrap()), "{algorithm:?} ended at {position:?}: {last:?}");
    }
}

fn is_at(optimizer: &Optimizer, stop: Stop, goal: f64, tolerance: f64) -> bool {
    let has_converged = !stop.is_failure() && stop != Stop::IterationLimit;
    has_converged && optimizer.position().iter().all(|x| (x - goal).abs() < tolerance)
}

#[test]
fn a_curved_valley_is_followed_to_its_end() {
    let rosenbrock = |x: &[f64], gradient: &mut [f64]| {
        let (along, across) = (1.0 - x[0], x[1] - x[0] * x[0]);
        gradient.copy_from_slice(&[2.0 * along + 400.0 * across * x[0], -200.0 * across]);
        -along * along - 100.0 * across * across
    };
    for start in [[-1.2, 1.0], [0.0, 30.0], [1.0, 1.0]] {
        each_algorithm(&start, rosenbrock, |optimizer, stop| is_at(optimizer, stop, 1.0, 1e-3));
    }
}

#[test]
fn scales_a_thousandfold_apart_cost_few_gradients() {
    let precision = |i: usize| 10f64.powf(i as f64 / 5.0);
    let bowl = |x: &[f64], gradient: &mut [f64]| {
        (0..x.len()).for_each(|i| gradient[i] = -precision(i) * x[i]);
        0.5 * dot(x, gradient)
    };
    each_algorithm(&[1.0; 31], bowl, |optimizer, stop| {
        let is_limited = optimizer.history().is_some();
        !is_limited || is_at(optimizer, stop, 0.0, 1e-3) && optimizer.last().evaluations < 400
    });
}

#[test]
fn a_kink_is_a_maximum_but_a_wall_is_not() {
    let peak = |x: &[f64], gradient: &mut [f64]| {
        gradient[0] = -(x[0] - 0.3).signum();
        -(x[0] - 0.3).abs()
    };
    each_algorithm(&[-2.0], peak, |optimizer, _| (optimizer.position()[0] - 0.3).abs() < 1e-7);
    let ramp = |x: &[f64], gradient: &mut [f64]| {
        gradient[0] = 1.0;
        if x[0] < 1.0 { x[0] } else { f64::NEG_INFINITY }
    };
    each_algorithm(&[-2.0], ramp, |optimizer, stop| {
        stop == Stop::LineSearchFailed && optimizer.obstacle().is_some_and(|point| point[0] >= 1.0)
    });
}

#[test]
fn an_endless_slope_is_unbounded() {
    let slope = |x: &[f64], gradient: &mut [f64]| {
        gradient[0] = -3.0;
        -3.0 * x[0]
    };
    each_algorithm(&[1.0], slope, |optimizer, stop| {
        stop == Stop::Unbounded && optimizer.direction()[0] < 0.0
    });
}

#[test]
fn the_curvature_of_a_cliff_does_not_end_the_run_at_its_foot() {
    let cliff = |x: &[f64], gradient: &mut [f64]| {
        let fall = (60.0 * x[0]).exp();
        gradient.copy_from_slice(&[60.0 - 60.0 * fall, -x[1]]);
        60.0 * x[0] - fall - 0.5 * x[1] * x[1]
    };
    each_algorithm(&[1.2, 3.0], cliff, |optimizer, stop| is_at(optimizer, stop, 0.0, 1e-3));
}

#[test]
fn a_trend_over_calendar_years_is_followed_along_its_ridge() {
    // Normal errors about a line of slope 1, with an unknown log scale.
    let regression = |x: &[f64], gradient: &mut [f64]| {
        gradient.fill(0.0);
        let term = |k: i32| {
            let year = f64::from(2000 + k);
            let error =
                (f64::from(k + [1, -1, -1, 1][k as usize % 4]) - x[0] - x[1] * year) / x[2].exp();
            let pull = error / x[2].exp();
            add_scaled(gradient, 1.0, &[pull, pull * year, error * error - 1.0]);
            -0.5 * error * error - x[2]
        };
        (0..20).map(term).sum::<f64>()
    };
    for start in [[1.0, -1.5, 0.5], [-0.3, 0.4, -1.9], [0.0; 3]] {
        each_algorithm(&start, regression, |optimizer, stop| {
            !stop.is_failure() && (optimizer.position()[1] - 1.0).abs() < 1e-3
        });
    }
}

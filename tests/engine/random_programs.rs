//! Every way of running a random program gives what the plain scalar tape gives.

use std::sync::Arc;

use fearless_simd::{Level, Simd};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use stannic::infer::LogDensity;
use stannic::model::{Model, Terms};
use stannic::plan::{Options, plan};
use stannic::tape::Workspace;

use crate::generator::generate;
use crate::support::{is_within, try_model, with_large_stack};

const SAMPLER: Terms = Terms { jacobian: true, drop_constants: true };

/// Set `RANDOM_PROGRAMS` to try more.
fn program_count() -> u64 {
    std::env::var("RANDOM_PROGRAMS").map_or(400, |count| count.parse().unwrap())
}

/// Each instruction set that this machine has.
fn levels() -> Vec<Level> {
    let best = Level::new();
    let mut levels = vec![best, Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(best.as_avx2().map(Simd::level));
    levels
}

struct Answer {
    log_density: f64,
    gradient: Vec<f64>,
}

impl Answer {
    fn of(density: &mut impl LogDensity, point: &[f64]) -> Answer {
        let mut gradient = vec![f64::NAN; point.len()];
        Answer {
            log_density: density
                .gradient(point, &mut gradient)
                .unwrap_or_else(|fatal| panic!("{}", fatal.0)),
            gradient,
        }
    }

    fn agrees_with(&self, plain: &Answer, way: &str) -> Result<(), String> {
        if !is_within(self.log_density, plain.log_density, 1e-9 * plain.log_density.abs().max(10.0))
        {
            return Err(format!(
                "{way}: the density is {}, not {}",
                self.log_density, plain.log_density
            ));
        }
        let allowed =
            1e-8 * plain.gradient.iter().fold(1.0, |largest: f64, x| largest.max(x.abs()));
        let differs = |&i: &usize| {
            plain.log_density.is_finite()
                && !is_within(self.gradient[i], plain.gradient[i], allowed)
        };
        match (0..plain.gradient.len()).find(differs) {
            Some(i) => Err(format!(
                "{way}: gradient {i} is {}, not {}",
                self.gradient[i], plain.gradient[i]
            )),
            None => Ok(()),
        }
    }
}

fn compare(optimised: &Model, plain: &Model, seed: u64) -> Result<(), String> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let [mut fast, mut slow] = [optimised, plain]
        .map(|model| model.density(true).unwrap_or_else(|error| panic!("{error}")));
    for attempt in 0..3 {
        let point: Vec<f64> = (0..plain.dimension()).map(|_| rng.random_range(-1.0..1.0)).collect();
        let expected = Answer::of(&mut slow, &point);
        Answer::of(&mut fast, &point).agrees_with(&expected, "optimised")?;
        let evaluated = plain.log_density(&point, SAMPLER).unwrap_or(f64::NEG_INFINITY);
        Answer { log_density: evaluated, gradient: expected.gradient.clone() }
            .agrees_with(&expected, "evaluated")?;
        if attempt > 0 || !expected.log_density.is_finite() {
            continue;
        }
        for largest_whole_graph in [Options::default().largest_whole_graph, 1024, 64] {
            let graph = optimised.graph(&point).map_err(|error| error.to_string())?;
            let tape = Arc::new(
                plan(graph, Options { largest_whole_graph, ..Options::default() }).unwrap(),
            );
            for level in levels() {
                let (mut workspace, mut gradient) =
                    (Workspace::with_level(tape.clone(), level), point.clone());
                workspace.set_threads(2);
                // Nothing may be left over from an earlier run.
                workspace.gradient(&vec![f64::NAN; point.len()], &mut gradient);
                let outcome = workspace.gradient(&point, &mut gradient);
                let log_density =
                    if outcome.flags == [false; 3] { outcome.target } else { f64::NEG_INFINITY };
                let way = format!("{level:?}, whole up to {largest_whole_graph}");
                let interpreted = Answer { log_density, gradient: gradient.clone() };
                interpreted.agrees_with(&expected, &way)?;

                // Neither machine code nor the number of threads may change a single bit.
                workspace.set_threads(1);
                if seed.is_multiple_of(4) {
                    workspace.compile();
                }
                let again = workspace.gradient(&point, &mut gradient);
                if (again.target, &gradient) != (outcome.target, &interpreted.gradient) {
                    return Err(format!("{way}: a second run differs"));
                }
            }
        }
    }
    Ok(())
}

#[test]
fn optimised_tapes_agree_with_the_plain_one() {
    for seed in 0..program_count() {
        let program = generate(seed);
        let [optimised, plain] =
            [true, false].map(|optimise| try_model(&program.source, &program.data, optimise));
        let outcome =
            optimised.and_then(|optimised| with_large_stack(|| compare(&optimised, &plain?, seed)));
        if let Err(message) = outcome {
            panic!("seed {seed}: {message}\n{}\n{}", program.source, program.data);
        }
    }
}

#[test]
fn the_plain_tape_agrees_with_finite_differences() {
    for seed in 0..100 {
        let program = generate(seed);
        let model = try_model(&program.source, &program.data, false).unwrap();
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let [point, direction] = [(); 2].map(|()| {
            (0..model.dimension()).map(|_| rng.random_range(-0.8..0.8)).collect::<Vec<f64>>()
        });
        with_large_stack(|| {
            let answer = Answer::of(&mut model.density(true).unwrap(), &point);
            let at = |step: f64| {
                let moved: Vec<f64> =
                    point.iter().zip(&direction).map(|(x, d)| x + step * d).collect();
                model.log_density(&moved, SAMPLER).unwrap()
            };
            let slope: f64 = answer.gradient.iter().zip(&direction).map(|(g, d)| g * d).sum();
            let difference = (at(1e-6) - at(-1e-6)) / 2e-6;
            let allowed = 1e-5 * slope.abs().max(1.0) + 1e-8 * answer.log_density.abs();
            assert!(
                is_within(slope, difference, allowed),
                "seed {seed}: {slope} against {difference}\n{}",
                program.source
            );
        });
    }
}

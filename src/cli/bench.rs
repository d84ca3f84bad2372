//! `stannic bench`: a model and points in, the time of one gradient out.

use std::hint::black_box;
use std::path::PathBuf;
use std::time::Instant;

use super::data::Data;
use super::load::{self, Build};
use super::{Result, console};
use crate::infer::{LogDensity, Purpose, stream};

const ROUNDS: usize = 7;
const SECONDS_PER_ROUND: f64 = 0.03;
const SEED: u64 = 1;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    build: Build,
    #[command(flatten)]
    data: Data,
    /// Unconstrained points, as {"params_r": [[...], ...]} [default: four random ones]
    #[arg(long, value_name = "FILE")]
    points: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Arguments {
    pub fn run(&self) -> Result {
        let began = Instant::now();
        let model = self.build.load(&self.data, SEED)?.model;
        let mut density = model.density(true).map_err(|error| error.to_string())?;
        let load_seconds = began.elapsed().as_secs_f64();
        let dimension = model.dimension();
        let points = match &self.points {
            Some(path) => load::unconstrained_points(path, dimension)?,
            None => {
                let mut rng = stream(SEED, 1, Purpose::Inits);
                let random = (0..4).map(|_| model.initial_point(None, 2.0, &mut density, &mut rng));
                random
                    .map(|point| point.map_err(|error| error.to_string()))
                    .collect::<Result<_>>()?
            }
        };
        let (nanoseconds, log_densities) = measure(&mut density, &points)?;
        console::result(&if self.json {
            let answer = serde_json::json!({
                "ns_per_gradient": nanoseconds,
                "lp": log_densities,
                "dimension": dimension,
                "load_seconds": load_seconds,
            });
            format!("{answer}\n")
        } else {
            format!(
                "{nanoseconds:.0} ns per gradient, with {dimension} parameters; loaded in \
                 {load_seconds:.3} s\n"
            )
        })
    }
}

/// The median round's nanoseconds per gradient, and the log density that it gave at each point.
fn measure(density: &mut impl LogDensity, points: &[Vec<f64>]) -> Result<(f64, Vec<f64>)> {
    let mut gradient = vec![0.0; density.dimension()];
    let mut log_densities = vec![0.0; points.len()];
    let mut seconds_for = |cycles: usize| -> Result<f64> {
        let began = Instant::now();
        for _ in 0..cycles {
            for (point, log_density) in points.iter().zip(&mut log_densities) {
                let value = density.gradient(black_box(point), black_box(&mut gradient));
                *log_density = value.map_err(|fatal| fatal.0)?;
            }
        }
        Ok(began.elapsed().as_secs_f64())
    };
    let mut cycles = 1;
    while seconds_for(cycles)? < SECONDS_PER_ROUND / 10.0 {
        cycles *= 2;
    }
    cycles = 1 + (cycles as f64 * SECONDS_PER_ROUND / seconds_for(cycles)?) as usize;
    let mut rounds = (0..ROUNDS).map(|_| seconds_for(cycles)).collect::<Result<Vec<_>>>()?;
    rounds.sort_by(f64::total_cmp);
    Ok((1e9 * rounds[ROUNDS / 2] / (cycles * points.len()) as f64, log_densities))
}

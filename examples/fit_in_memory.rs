//! Uses the library directly: compiles a program, runs one chain, and prints a posterior mean.
//!
//! `cargo run --release --example fit_in_memory`

use std::error::Error;

use stannic::infer::{Chain, HmcSettings, Purpose, stream};
use stannic::model::{Model, Options};
use stannic::syntax::Sources;
use stannic::{check, io};

const PROGRAM: &str = "
data { int trials; int successes; }
parameters { real<lower=0, upper=1> chance; }
model { successes ~ binomial(trials, chance); }
";
const WARMUP: usize = 1000;
const DRAWS: usize = 4000;

fn main() -> Result<(), Box<dyn Error>> {
    let program = check::compile(Sources::from_text("coin.stan", PROGRAM))?.program;
    let data = io::json::parse(r#"{"trials": 18, "successes": 4}"#.as_bytes(), "data")?;
    let seed = 1;
    let model = Model::new(program, data, Options { seed, optimise: true })?;

    let mut density = model.density(true)?;
    let start =
        model.initial_point(None, 2.0, &mut density, &mut stream(seed, 1, Purpose::Inits))?;
    let rng = stream(seed, 1, Purpose::Sampler);
    let mut chain = Chain::new(&mut density, &start, &HmcSettings::default(), None, WARMUP, rng)?;

    let (mut writer, mut output_rng) = (model.writer()?, stream(seed, 1, Purpose::Output));
    let (mut row, mut total) = ([0.0], 0.0);
    for iteration in 0..WARMUP + DRAWS {
        chain.step(&mut density)?;
        if iteration >= WARMUP {
            writer.row(chain.position(), &mut output_rng, &mut row)?;
            total += row[0];
        }
    }
    println!("The posterior mean is about {:.3}; exactly, it is 0.25.", total / DRAWS as f64);
    Ok(())
}

//! Uses the library directly: fits a regression, shows its progress, and reads the draws.
//!
//! `cargo run --release --example fit_in_memory`

use std::sync::Arc;

use stannic::{Data, Model, Optimize, Program, Progress, Run, Sample};

const CODE: &str = "
data { int N; vector[N] x; vector[N] y; }
parameters { real intercept; real slope; real<lower=0> sigma; }
model {
  [intercept, slope] ~ normal(0, 5);
  sigma ~ exponential(1);
  y ~ normal(intercept + slope * x, sigma);
}
";

fn main() -> stannic::Result<()> {
    let x = vec![-3.0, -2.0, -1.0, 0.0, 1.0, 2.0, 3.0, 4.0];
    let y = vec![-0.4, 0.3, 0.2, 1.3, 1.2, 2.4, 2.3, 3.1];
    let data = Data::table("the measurements", x.len(), [("x", x), ("y", y)]);
    let model = Model::new(&Program::from_code(CODE, &[])?, data)?;

    let run = Run { seed: Some(1), ..Run::default() };
    let mode = model.optimize(&Optimize::default(), &run)?;
    println!("The slope at the mode is {:.3}.", mode.draws("slope")?.values[0]);

    let progress = Arc::new(|Progress { chain, done, total }| {
        if done == total {
            println!("Chain {chain} is done.");
        }
    });
    let options = Sample { draws: 2000, ..Sample::default() };
    let fit = model.sample(&options, &Run { progress: Some(progress), ..run })?;
    println!("\n{fit}");
    fit.warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));

    let slopes = fit.draws("slope")?.values;
    let steep = slopes.iter().filter(|&&slope| slope > 0.5).count();
    println!("The slope is above 0.5 with probability {:.2}.", steep as f64 / slopes.len() as f64);
    Ok(())
}

//! The everyday commands other than `sample`: their options in, the same in CmdStan's terms out.
//!
//! `perform` then runs the method as `stannic run` would, and shows the result.

mod perform;

use std::path::PathBuf;

use clap::builder::RangedI64ValueParser;
use clap::value_parser;

pub(super) use perform::estimates;
use perform::{perform, perform_with};

use super::cmdstan::sample::MOST_CHAINS;
use super::cmdstan::{generate_quantities, laplace, optimize, pathfinder, variational};
use super::fitting::{MOST, Options, positive};
use super::{Result, earlier};
use crate::api;
use crate::io::draws::{self, Fit};
use crate::model::methods::generate;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Find a mode: a maximum a posteriori or maximum likelihood estimate
    Optimize(Optimize),
    /// Draw from the normal approximation at the mode
    Laplace(Laplace),
    /// Draw from a variational approximation (ADVI)
    Variational(Variational),
    /// Draw from Pathfinder's approximation
    Pathfinder(Pathfinder),
    /// Run the generated quantities for the draws of an earlier fit
    Generate(Generate),
}

impl Command {
    pub fn run(&self) -> Result {
        match self {
            Self::Optimize(arguments) => arguments.run(),
            Self::Laplace(arguments) => arguments.run(),
            Self::Variational(arguments) => arguments.run(),
            Self::Pathfinder(arguments) => arguments.run(),
            Self::Generate(arguments) => arguments.run(),
        }
    }
}

fn count() -> RangedI64ValueParser<u32> {
    value_parser!(u32).range(1..=MOST)
}

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Optimize {
    #[command(flatten)]
    common: Options,
    /// How each step is chosen
    #[arg(long, value_name = "NAME", default_value = "lbfgs", value_parser = ["lbfgs", "bfgs", "newton"])]
    algorithm: String,
    /// Include the Jacobian of the constraints, to find the mode on the unconstrained scale
    #[arg(long)]
    jacobian: bool,
    /// The most iterations
    #[arg(long, value_name = "N", default_value_t = api::Optimize::default().iterations, value_parser = count())]
    iterations: u32,
    /// Write the start and every iteration, and not only the last
    #[arg(long)]
    save_iterations: bool,
}

impl Optimize {
    fn run(&self) -> Result {
        let config = (self.common.config("optimize")?)
            .with("method.optimize.algorithm", &self.algorithm)
            .with("method.optimize.jacobian", u8::from(self.jacobian))
            .with("method.optimize.iter", self.iterations)
            .with("method.optimize.save_iterations", u8::from(self.save_iterations));
        perform(&self.common, config, |job, _| optimize::run(job))
    }
}

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Laplace {
    #[command(flatten)]
    common: Options,
    /// The mode: the fit of `optimize`, or a file of values [default: find it]
    #[arg(long, value_name = "FIT|FILE", conflicts_with_all = ["init", "iterations"])]
    mode: Option<PathBuf>,
    /// Leave out the Jacobian of the constraints, as `optimize` does by default
    #[arg(long)]
    no_jacobian: bool,
    /// The most iterations in the search for the mode
    #[arg(long, value_name = "N", default_value_t = api::Laplace::default().iterations, value_parser = count())]
    iterations: u32,
    /// The number of draws
    #[arg(long, value_name = "N", default_value_t = api::Laplace::default().draws, value_parser = count())]
    draws: u32,
}

impl Laplace {
    fn run(&self) -> Result {
        let config = (self.common.config("laplace")?)
            .with("method.laplace.mode", self.mode.clone().unwrap_or_default().display())
            .with("method.laplace.jacobian", u8::from(!self.no_jacobian))
            .with("method.laplace.draws", self.draws)
            .with("method.optimize.jacobian", u8::from(!self.no_jacobian))
            .with("method.optimize.iter", self.iterations);
        let run = if self.mode.is_some() { laplace::run } else { laplace::find_mode_and_run };
        // Random transformed data must be those that the mode was found with.
        let files = self.mode.as_ref().and_then(|mode| draws::files(&[mode]).ok());
        let of_mode = files.and_then(|files| earlier::seed(files.first()?));
        let seed = self.common.seed.or(of_mode).unwrap_or(config.seed()?);
        let load = |_| self.common.load(seed);
        perform_with(&self.common, config, load, |job, _| {
            if job.loaded.model.has_random_data() {
                job.config = job.config.clone().with("random.seed", seed);
            }
            run(job)
        })
    }
}

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Variational {
    #[command(flatten)]
    common: Options,
    /// Independent normal distributions, or one with any covariance
    #[arg(long, value_name = "NAME", default_value = "meanfield", value_parser = ["meanfield", "fullrank"])]
    algorithm: String,
    /// The most iterations
    #[arg(long, value_name = "N", default_value_t = api::Variational::default().iterations, value_parser = count())]
    iterations: u32,
    /// The number of draws
    #[arg(long, value_name = "N", default_value_t = api::Variational::default().draws, value_parser = count())]
    draws: u32,
    /// The step size [default: chosen by trial runs]
    #[arg(long, value_name = "SIZE", value_parser = positive)]
    eta: Option<f64>,
    /// Stop when the relative changes in the ELBO are below this
    #[arg(long, value_name = "SHARE", default_value_t = api::Variational::default().tolerance, value_parser = positive)]
    tolerance: f64,
    /// The draws for each gradient
    #[arg(long, value_name = "N", default_value_t = api::Variational::default().gradient_draws, value_parser = count())]
    gradient_draws: u32,
}

impl Variational {
    fn run(&self) -> Result {
        let config = (self.common.config("variational")?)
            .with("method.variational.algorithm", &self.algorithm)
            .with("method.variational.iter", self.iterations)
            .with("method.variational.output_samples", self.draws)
            .with("method.variational.eta", self.eta.unwrap_or(1.0))
            .with("method.variational.adapt.engaged", u8::from(self.eta.is_none()))
            .with("method.variational.tol_rel_obj", self.tolerance)
            .with("method.variational.grad_samples", self.gradient_draws);
        perform(&self.common, config, |job, _| variational::run(job))
    }
}

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Pathfinder {
    #[command(flatten)]
    common: Options,
    /// The number of paths; the draws of a single one are not resampled
    #[arg(long, value_name = "N", default_value_t = api::Pathfinder::default().paths, value_parser = value_parser!(u32).range(1..=MOST_CHAINS))]
    paths: u32,
    /// The draws of each path, and the number resampled from them all
    #[arg(long, value_name = "N", default_value_t = api::Pathfinder::default().draws, value_parser = count())]
    draws: u32,
    /// The most iterations of a path
    #[arg(long, value_name = "N", default_value_t = api::Pathfinder::default().iterations, value_parser = count())]
    iterations: u32,
    /// Write every path's draws, without importance resampling
    #[arg(long)]
    no_resample: bool,
}

impl Pathfinder {
    fn run(&self) -> Result {
        let config = (self.common.config("pathfinder")?)
            .with("method.pathfinder.num_paths", self.paths)
            .with("method.pathfinder.num_draws", self.draws)
            .with("method.pathfinder.num_psis_draws", self.draws)
            .with("method.pathfinder.max_lbfgs_iters", self.iterations)
            .with("method.pathfinder.psis_resample", u8::from(!self.no_resample));
        perform(&self.common, config, |job, _| pathfinder::run(job))
    }
}

#[derive(clap::Args)]
#[command(mut_arg("init", |init| init.hide(true).conflicts_with("fit")))]
pub struct Generate {
    #[command(flatten)]
    common: Options,
    /// The earlier fit: its folder, or its files of draws
    #[arg(long, value_name = "FIT", required = true, num_args = 1..)]
    fit: Vec<PathBuf>,
}

impl Generate {
    fn run(&self) -> Result {
        let inputs = draws::files(&self.fit)?;
        // A pipe can be read only once.
        if inputs.iter().all(|path| path.is_file()) {
            let advice = |fault| format!("{fault}. Generate for each fit by itself.");
            Fit::open(&inputs)?.check_settings().map_err(advice)?;
        }
        let names: Vec<_> = inputs.iter().map(|path| path.to_string_lossy()).collect();
        let config = (self.common.config("generate_quantities")?)
            .with("method.generate_quantities.fitted_params", names.join(","))
            .with("method.generate_quantities.num_chains", inputs.len());
        let load =
            |seed| generate_quantities::load(&inputs, seed, false, |seed| self.common.load(seed));
        perform_with(&self.common, config, load, |job, folder| {
            let generated = generate::names(&job.loaded.model);
            if let Some(name) =
                self.common.written.keep.iter().find(|name| !generated.contains(&name.as_str()))
            {
                return Err(format!(
                    "--keep: `generate` writes only generated quantities, and `{name}` is not one"
                ));
            }
            let format = job.format;
            let file = format.file(&folder.path.join("chain"));
            job.config = job.config.clone().with("output.file", file.display());
            let outputs: Vec<_> =
                (1..=inputs.len() as u32).map(|id| format.file(&folder.chain_file(id))).collect();
            generate_quantities::from_files(job, &inputs, &outputs)
        })
    }
}

//! `method=optimize`: its arguments, its progress lines, and the row of the mode.

use super::Config;
use super::job::{Account, Job, figures};
use super::table::{Argument, Kind, POSITIVE, POSITIVE_COUNT, group, value};
use crate::cli::Result;
use crate::infer::optimize::{self, Algorithm, Step, Stop, Tolerances};
use crate::model::methods::optimize::{self as method, COLUMNS, Settings};

pub const ARGUMENTS: &[Argument] = &[
    value("algorithm", Kind::Choice(ALGORITHMS), "lbfgs", "how each step is chosen"),
    value("jacobian", Kind::Boolean, "0", "find the mode on the unconstrained scale"),
    value("iter", POSITIVE_COUNT, "2000", "the most iterations"),
    value("save_iterations", Kind::Boolean, "0", "write the start and every iteration"),
];

const ALGORITHMS: &[Argument] = &[
    group("bfgs", LBFGS.split_at(LBFGS.len() - 1).0, "quasi-Newton, with a full matrix"),
    group("lbfgs", LBFGS, "quasi-Newton, with the latest steps"),
    group("newton", &[], "Newton's method"),
];

const TOLERANCE: Kind = Kind::Real(|value| value >= 0.0, "a number of 0 or more");

pub const LBFGS: &[Argument] = &[
    value("init_alpha", POSITIVE, "0.001", "the first step size to try"),
    value("tol_obj", TOLERANCE, "1e-12", "stop at a change in the log density below this"),
    value("tol_rel_obj", TOLERANCE, "10000", "or at a relative change, in machine epsilons"),
    value("tol_grad", TOLERANCE, "1e-8", "or at a gradient shorter than this"),
    value("tol_rel_grad", TOLERANCE, "10000000", "or at a relative gradient, in machine epsilons"),
    value("tol_param", TOLERANCE, "1e-8", "or at a step shorter than this"),
    value("history_size", POSITIVE_COUNT, "5", "the steps that L-BFGS remembers"),
];

/// The settings that the arguments of [`LBFGS`] give, in the group at `prefix`.
pub fn quasi_newton(
    config: &Config,
    prefix: &str,
    is_limited: bool,
    iterations: usize,
) -> Result<optimize::Settings> {
    let real = |name: &str| config.number(&format!("{prefix}.{name}"));
    let tolerances = Tolerances {
        objective: real("tol_obj")?,
        relative_objective: real("tol_rel_obj")?,
        gradient: real("tol_grad")?,
        relative_gradient: real("tol_rel_grad")?,
        parameters: real("tol_param")?,
    };
    let algorithm = match is_limited {
        true => Algorithm::Lbfgs(config.number(&format!("{prefix}.history_size"))?),
        false => Algorithm::Bfgs,
    };
    let first_step_size = real("init_alpha")?;
    Ok(optimize::Settings { algorithm, iterations, first_step_size, tolerances })
}

pub fn settings(config: &Config) -> Result<Settings> {
    let iterations = config.number("method.optimize.iter")?;
    let optimizer = match config.text("method.optimize.algorithm") {
        "newton" => optimize::Settings {
            algorithm: Algorithm::Newton,
            iterations,
            tolerances: Tolerances::NEWTON,
            ..Default::default()
        },
        name => {
            let prefix = format!("method.optimize.algorithm.{name}");
            quasi_newton(config, &prefix, name == "lbfgs", iterations)?
        }
    };
    Ok(Settings {
        optimizer,
        jacobian: config.flag("method.optimize.jacobian"),
        save_iterations: config.flag("method.optimize.save_iterations"),
        threads: config.threads()?,
    })
}

pub fn run(job: &mut Job) -> Result<Account> {
    let (settings, refresh, starts) = (settings(&job.config)?, job.refresh()?, job.starts(1)?);
    let mut table = job.table(COLUMNS)?;
    let mut observe = |step: &Step| {
        match step.iteration {
            0 => job
                .say(&format!("Initial log joint probability = {}", figures(step.log_density, 6))),
            _ if refresh == 0 => {}
            _ if settings.optimizer.algorithm == Algorithm::Newton => job.say(&newton_line(step)),
            done if done.is_multiple_of(refresh) || step.stop.is_some() => job.say(&lines(step)),
            _ => {}
        }
        Ok(())
    };
    // The lone row of a failure is not worth an earlier fit.
    let spares_earlier = !(job.earlier.is_empty() || settings.save_iterations);
    let failed = f64::from(method::code(Stop::LineSearchFailed));
    let (mode, failed_rows) =
        method::run(&job.loaded.model, &settings, &starts.all()[0], &mut observe, &mut |row| {
            table.forget();
            if spares_earlier && row[1] == failed { Ok(()) } else { table.row(row) }
        })?;
    if spares_earlier {
        mode.doubts()?;
    }

    let manner = if mode.stop.is_failure() { "with error" } else { "normally" };
    job.say(&format!("Optimization terminated {manner}: \n  {}", verdict(mode.stop)));
    table.writer.comment(&format!("Optimization terminated {manner}: {}", verdict(mode.stop)));
    let (Step { log_density, iteration, evaluations, .. }, values) = (mode.last, table.finish()?);
    let headline = format!("log density {} after {iteration} iterations", figures(log_density, 8));
    let account =
        Account { headline, values, warnings: mode.doubts()?, failed_rows: vec![failed_rows] };
    job.profile(&mode.point, evaluations).map(|()| account)
}

/// CmdStan's words for each ending, which clients look for.
fn verdict(stop: Stop) -> &'static str {
    match stop {
        Stop::Objective => {
            "Convergence detected: absolute change in objective function was below tolerance"
        }
        Stop::RelativeObjective => {
            "Convergence detected: relative change in objective function was below tolerance"
        }
        Stop::Gradient => "Convergence detected: gradient norm is below tolerance",
        Stop::RelativeGradient => {
            "Convergence detected: relative gradient magnitude is below tolerance"
        }
        Stop::Parameters => "Convergence detected: absolute parameter change was below tolerance",
        Stop::IterationLimit => "Maximum number of iterations hit, may not be at an optima",
        Stop::LineSearchFailed => {
            "Line search failed to achieve a sufficient decrease, no more progress can be made"
        }
        Stop::Unbounded => "Line search failed to find an end to the rise in the density",
    }
}

/// The progress of an iteration, in the columns `Iter` to `alpha0`.
pub fn cells(step: &Step) -> String {
    let [density, distance, gradient] =
        [step.log_density, step.distance, step.gradient_norm].map(|value| figures(value, 6));
    let [taken, tried] = [step.step_size, step.first_step_size].map(|value| figures(value, 4));
    format!("{:8}{density:>14}{distance:>14}{gradient:>14}{taken:>12}{tried:>12}", step.iteration)
}

pub const TITLES: &str =
    "    Iter      log prob        ||dx||      ||grad||       alpha      alpha0  # evals";

fn lines(step: &Step) -> String {
    let note = if step.was_reset { "LS failed, Hessian reset" } else { "" };
    format!("{TITLES}  Notes \n{}{:9}  {note}", cells(step), step.evaluations)
}

fn newton_line(step: &Step) -> String {
    let (density, gain) = (figures(step.log_density, 6), figures(step.gain, 6));
    format!(
        "Iteration {:2}. Log joint probability = {density:>10}. Improved by {gain}.",
        step.iteration
    )
}

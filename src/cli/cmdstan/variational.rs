//! `method=variational`: its arguments, its progress lines, the draws, and the file of ELBOs.

use std::time::Instant;

use super::Config;
use super::job::{Account, Job};
use super::table::{Argument, COUNT, Kind, POSITIVE, POSITIVE_COUNT, group, value};
use crate::cli::Result;
use crate::infer::Fatal;
use crate::infer::variational::{Checkup, ETAS, Event, Family, Fit, Settings, StepSize};
use crate::model::methods::variational::{self as method, COLUMNS};

pub const ARGUMENTS: &[Argument] = &[
    value("algorithm", Kind::Choice(FAMILIES), "meanfield", "the form of the approximation"),
    value("iter", POSITIVE_COUNT, "10000", "the most iterations"),
    value("grad_samples", POSITIVE_COUNT, "1", "draws for each gradient"),
    value("elbo_samples", POSITIVE_COUNT, "100", "draws for each estimate of the ELBO"),
    value("eta", POSITIVE, "1", "the step size, if it is not adapted"),
    group("adapt", ADAPT, "the choice of eta"),
    value("tol_rel_obj", POSITIVE, "0.01", "stop at relative changes in the ELBO below this"),
    value("eval_elbo", POSITIVE_COUNT, "100", "iterations between estimates of the ELBO"),
    value("output_samples", COUNT, "1000", "the number of draws"),
];

const FAMILIES: &[Argument] = &[
    group("meanfield", &[], "independent normal distributions"),
    group("fullrank", &[], "a normal distribution with any covariance"),
];

const ADAPT: &[Argument] = &[
    value("engaged", Kind::Boolean, "1", "choose eta by trial runs"),
    value("iter", POSITIVE_COUNT, "50", "the iterations of each trial"),
];

fn settings(config: &Config) -> Result<Settings> {
    let count = |name: &str| config.number(&format!("method.variational.{name}"));
    Ok(Settings {
        family: match config.text("method.variational.algorithm") {
            "fullrank" => Family::FullRank,
            _ => Family::MeanField,
        },
        iterations: count("iter")?,
        gradient_draws: count("grad_samples")?,
        elbo_draws: count("elbo_samples")?,
        step_size: match config.flag("method.variational.adapt.engaged") {
            true => StepSize::Adapted(count("adapt.iter")?),
            false => StepSize::Fixed(config.number("method.variational.eta")?),
        },
        tolerance: config.number("method.variational.tol_rel_obj")?,
        interval: count("eval_elbo")?,
    })
}

pub fn run(job: &mut Job) -> Result<Account> {
    let count = job.draws("method.variational.output_samples")?;
    let (settings, starts) = (settings(&job.config)?, job.starts(1)?);
    let (config, start) = (&job.config, starts.all()[0]);
    let mut table = job.table(COLUMNS)?;
    let elbos = config.file("output.diagnostic_file").map(|path| job.file(&path, start.seed.id));
    let mut elbos = elbos.transpose()?;
    if let Some(file) = &mut elbos {
        // As in CmdStan, the names are a comment.
        file.comment("iter,time_in_seconds,ELBO");
        file.columns([true, false, false]);
    }

    let (began, mut ascents) = (Instant::now(), 0);
    let mut observe = |event: Event| {
        ascents += usize::from(matches!(event, Event::Ascending(_)));
        job.say(&line(event, &settings, ascents));
        match (event, &mut elbos) {
            (Event::Checkup(Checkup { iteration, elbo, .. }), Some(file)) => {
                file.row(&[iteration as f64, began.elapsed().as_secs_f64(), elbo]).map_err(Fatal)
            }
            _ => Ok(()),
        }
    };
    let fitted = method::fit(&job.loaded.model, &settings, &start, config.threads()?, &mut observe);
    // The ELBOs are wanted most when the fit has failed.
    elbos.filter(|file| file.has_started()).map(|mut file| file.flush()).transpose()?;
    let mut fitted = fitted?;

    let Fit { eta, iterations, elbo, gradients, .. } = fitted.fit;
    job.say(&format!("\nDrawing a sample of size {count} from the approximate posterior... "));
    table.writer.comment(&format!("Stepsize adaptation complete.\neta = {eta}"));
    let mut is_mean = true;
    let quality = fitted.draw(count, &mut |row| {
        table.row(row)?;
        if std::mem::take(&mut is_mean) {
            table.forget();
        }
        Ok(())
    })?;
    let headline = format!("{count} draws, with ELBO {elbo:.2} after {iterations} iterations");
    let mut account = Account {
        headline,
        values: table.finish()?,
        warnings: method::doubts(&fitted.fit),
        ..Account::default()
    };
    job.say("COMPLETED.");
    account.note_quality(quality);
    job.profile(fitted.fit.approximation.mean(), gradients).map(|()| account)
}

/// What CmdStan prints for an event, by when this many ascents have begun.
fn line(event: Event, settings: &Settings, ascents: usize) -> String {
    match (event, settings.step_size) {
        (Event::Tried(done), step_size) => {
            let each = if let StepSize::Adapted(iterations) = step_size { iterations } else { 0 };
            let (total, percent) = (each * ETAS.len(), 100 * done / ETAS.len());
            let (opening, width) =
                (if done == 1 { "Begin eta adaptation.\n" } else { "" }, total.to_string().len());
            format!(
                "{opening}Iteration: {:width$} / {total} [{percent:3}%]  (Adaptation)",
                done * each
            )
        }
        (Event::Ascending(eta), step_size) => {
            let choice = match step_size {
                StepSize::Fixed(_) => String::new(),
                _ if ascents == 1 => format!("Success! Found best value [eta = {eta}].\n\n"),
                _ => format!("The ascent diverged. Starting again with [eta = {eta}].\n\n"),
            };
            choice
                + "Begin stochastic gradient ascent.\n  \
                   iter             ELBO   delta_ELBO_mean   delta_ELBO_med   notes "
        }
        (Event::Checkup(Checkup { iteration, elbo, mean_change, median_change }), _) => {
            let is_wild =
                iteration > 10 * settings.interval && mean_change.max(median_change) > 0.5;
            let notes = [
                (mean_change < settings.tolerance, "   MEAN ELBO CONVERGED"),
                (median_change < settings.tolerance, "   MEDIAN ELBO CONVERGED"),
                (is_wild, "   MAY BE DIVERGING... INSPECT ELBO"),
            ];
            let notes = notes.map(|(applies, note)| if applies { note } else { "" }).concat();
            format!("{iteration:6} {elbo:16.3} {mean_change:17.3} {median_change:16.3}{notes}")
        }
    }
}

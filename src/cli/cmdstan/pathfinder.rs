//! `method=pathfinder`: its arguments, its progress lines, the draws, and each path's own files.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use serde_json::json;

use super::job::{Account, Job, Table, figures, seconds};
use super::optimize::{self, LBFGS};
use super::sample::MOST_CHAINS;
use super::table::{Argument, Kind, POSITIVE_COUNT, joined, value};
use super::{Config, files};
use crate::cli::Result;
use crate::infer::Fatal;
use crate::infer::optimize::Stop;
use crate::infer::pathfinder::{Candidate, Iterate};
use crate::io::OutputFile;
use crate::model::Model;
use crate::model::methods::pathfinder::{self as method, COLUMNS, Settings};

pub const ARGUMENTS: &[Argument] = &joined::<{ LBFGS.len() + OWN.len() }>(LBFGS, OWN);

const OWN: &[Argument] = &[
    value("num_psis_draws", POSITIVE_COUNT, "1000", "the draws to resample from all paths"),
    value(
        "num_paths",
        Kind::Integer(1, MOST_CHAINS),
        "4",
        "the number of paths; one is not resampled",
    ),
    value("save_single_paths", Kind::Boolean, "0", "write each path's draws and iterations"),
    value("psis_resample", Kind::Boolean, "1", "resample, or else write every path's draws"),
    value("calculate_lp", Kind::Boolean, "1", "find each draw's log density, as resampling needs"),
    value("max_lbfgs_iters", POSITIVE_COUNT, "1000", "the most iterations of a path"),
    value("num_draws", POSITIVE_COUNT, "1000", "the draws of each path"),
    value("num_elbo_draws", POSITIVE_COUNT, "25", "draws for each estimate of the ELBO"),
];

fn settings(config: &Config) -> Result<Settings> {
    let iterations = config.number("method.pathfinder.max_lbfgs_iters")?;
    Ok(Settings {
        optimizer: optimize::quasi_newton(config, "method.pathfinder", true, iterations)?,
        elbo_draws: config.number("method.pathfinder.num_elbo_draws")?,
        draws: config.number("method.pathfinder.num_draws")?,
        with_density: config.flag("method.pathfinder.calculate_lp"),
        threads: config.threads()?,
    })
}

pub fn run(job: &mut Job) -> Result<Account> {
    let (settings, count) =
        (settings(&job.config)?, job.config.number("method.pathfinder.num_paths")?);
    let (starts, ids, refresh) = (job.starts(count)?, job.ids(count)?, job.refresh()?);
    let (config, model) = (&job.config, &job.loaded.model);
    let resamples =
        count > 1 && settings.with_density && config.flag("method.pathfinder.psis_resample");
    let resampled =
        resamples.then(|| config.number("method.pathfinder.num_psis_draws")).transpose()?;
    let own = &COLUMNS[..COLUMNS.len() - usize::from(is_for_brms(model))];
    let mut table = job.table(own)?;
    let (singles, journals) = own_files(job, &ids)?;

    let began = Instant::now();
    let paths = method::follow(model, &settings, &starts.all(), &|index, iterate| {
        if refresh > 0 {
            report(job, ids[index], iterate, refresh);
        }
        let Some(journal) = journals.get(index) else { return Ok(()) };
        let mut journal = journal.lock().unwrap_or_else(PoisonError::into_inner);
        journal.write(entry(iterate).as_bytes()).map_err(Fatal)
    })?;
    let following = began.elapsed();
    let timing = format!("\nElapsed Time: {} seconds", seconds(following));
    for (path, mut single) in paths.iter().zip(singles) {
        method::send(model, std::slice::from_ref(path), None, path.seed, &mut |row| {
            single.row(row)
        })?;
        single.writer.comment(&format!("{timing} (Pathfinder)\n"));
        single.finish()?;
    }
    let quality = method::send(model, &paths, resampled, job.seed()?, &mut |row| {
        table.row(&[&row[..own.len()], &row[COLUMNS.len()..]].concat())
    })?;
    let (rest, total) = (seconds(began.elapsed() - following), seconds(began.elapsed()));
    table.writer.comment(&match count {
        1 => format!("{timing} (Pathfinder)\n"),
        _ => format!(
            "{timing} (Pathfinders)\n{0:14}{rest} seconds (PSIS)\n{0:14}{total} seconds (Total)\n",
            ""
        ),
    });

    let mut account = summary(&paths, settings.draws, resampled);
    account.values = table.finish()?;
    account.note_quality(quality);
    let gradients = paths.iter().map(|path| path.course.last.evaluations).sum();
    job.profile(&paths[0].course.end, gradients).map(|()| account)
}

/// Whether brms wrote the program's file, and so will read the draws. It fails on `path__`.
fn is_for_brms(model: &Model) -> bool {
    let mut main = model.program().sources.files().take(1);
    main.any(|(name, text)| {
        name.starts_with("model_") && text.starts_with("// generated with brms")
    })
}

fn summary(paths: &[method::Path], each: usize, resampled: Option<usize>) -> Account {
    let good = paths.iter().filter(|path| path.approximation().is_some()).count();
    let count = resampled.unwrap_or(good * each);
    let headline =
        format!("{count} draws from {good} {}", if good == 1 { "path" } else { "paths" });
    Account { headline, warnings: method::doubts(paths, resampled), ..Account::default() }
}

/// Each path's file of draws, unless it is the only path, and its file of iterations.
fn own_files(job: &Job, ids: &[u32]) -> Result<(Vec<Table>, Vec<Mutex<OutputFile>>)> {
    let (output, diagnostics) =
        (Path::new(job.config.text("output.file")), job.config.file("output.diagnostic_file"));
    let (mut tables, mut journals) = (Vec::new(), Vec::new());
    if diagnostics.is_some() || job.config.flag("method.pathfinder.save_single_paths") {
        for &id in ids {
            let infix = if ids.len() == 1 { ".".into() } else { format!("_path_{id}.") };
            let journal: PathBuf =
                files::beside(diagnostics.as_deref().unwrap_or(output), &infix, "json");
            journals.push(Mutex::new(job.loaded.reserve(&journal)?));
            if ids.len() > 1 {
                let path =
                    files::beside(output, &infix, output.extension().unwrap_or("csv".as_ref()));
                tables.push(job.table_at(&path, id, COLUMNS, job.loaded.model.columns())?);
            }
        }
    }
    Ok((tables, journals))
}

fn report(job: &Job, id: u32, iterate: &Iterate, refresh: usize) {
    let (step, evaluations, path) =
        (iterate.optimizer.last(), iterate.evaluations, format!("Path [{id}] :"));
    let elbo = |candidate: Option<&Candidate>| {
        figures(candidate.map_or(f64::NAN, |own| own.elbo.value), 6)
    };
    if step.iteration == 0 {
        job.say(&format!("{path}Initial log joint density = {:.6}", step.log_density));
    } else if step.iteration.is_multiple_of(refresh) || step.stop.is_some() {
        let (titles, cells, margin) = (optimize::TITLES, optimize::cells(step), path.len());
        let (own, best) = (elbo(iterate.candidate), elbo(iterate.best));
        job.say(&format!(
            "{path}{titles}          ELBO     Best ELBO\n{:margin$}{cells}{evaluations:9}{own:>14}{best:>14}",
            ""
        ));
    }
    if let (Some(_), Some(Candidate { iteration, elbo, .. })) = (step.stop, iterate.best) {
        job.say(&format!(
            "{path}Best Iter: [{iteration}] ELBO ({:.6}) evaluations: ({evaluations})",
            elbo.value
        ));
    }
}

/// An iteration's part of the path's JSON object, which the first opens and the last closes.
fn entry(iterate: &Iterate) -> String {
    let (optimizer, step) = (iterate.optimizer, iterate.optimizer.last());
    let mut entry = json!({
        "iter": step.iteration,
        "unconstrained_parameters": optimizer.position(),
        // CmdStan's optimiser minimises.
        "grads": optimizer.gradient().iter().map(|slope| -slope).collect::<Vec<_>>(),
    });
    if step.iteration > 0 {
        entry["lbfgs_success"] = json!(!step.stop.is_some_and(Stop::is_failure));
        entry["pathfinder_success"] = json!(iterate.candidate.is_some());
    }
    if let Some(Candidate { approximation, elbo, .. }) = iterate.candidate {
        entry["history_size"] = json!(approximation.history_size());
        entry["x_center"] = json!(approximation.mean);
        entry["logDetCholHk"] = json!(approximation.log_determinant);
        entry["alpha"] = approximation.scales.iter().map(|scale| scale * scale).collect();
        entry["elbo"] = json!(elbo.value);
    }
    let opening = if step.iteration == 0 { "{" } else { "," };
    format!(
        "{opening}\n  \"{}\": {entry}{}",
        step.iteration,
        if step.stop.is_some() { "\n}\n" } else { "" }
    )
}

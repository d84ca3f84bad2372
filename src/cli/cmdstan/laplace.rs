//! `method=laplace`: a mode in; draws, and on request the Hessian, out.

use serde_json::json;

use super::job::{Account, Job};
use super::table::{Argument, Kind, POSITIVE_COUNT, value};
use super::{files, optimize};
use crate::cli::earlier;
use crate::cli::{Result, console};
use crate::io::{OutputFile, draws};
use crate::model::methods::laplace::{COLUMNS, Expansion};
use crate::model::methods::optimize::find;

pub const ARGUMENTS: &[Argument] = &[
    value("mode", Kind::Text, "", "the CSV file of `optimize`, or a JSON file of parameters"),
    value("jacobian", Kind::Boolean, "1", "whether the mode was found with the Jacobian"),
    value("draws", POSITIVE_COUNT, "1000", "the number of draws"),
    value("calculate_lp", Kind::Boolean, "1", "find the log density of each draw"),
];

/// An everyday command goes on optimising from a mode that has the other setting of the Jacobian.
/// `run` takes the mode as it is, as CmdStan does.
pub fn run(job: &mut Job) -> Result<Account> {
    let path = job.config.file("method.laplace.mode");
    let path = path.ok_or("laplace needs `mode=`: the output of `optimize jacobian=1`")?;
    let files = draws::files(&[&path])?;
    job.loaded.inputs.extend(files.iter().cloned());
    let model = &job.loaded.model;
    if !draws::is_fit(&path) {
        return draw(job, &earlier::given_point(model, &path)?);
    }
    let (fit, jacobian) =
        (earlier::read(model, &files[0], false)?, job.config.flag("method.laplace.jacobian"));
    if fit.count() > 1 || files.len() > 1 {
        let path = path.display();
        return Err(format!(
            "{path} holds many draws, but a mode is one point: find it by `optimize`"
        ));
    }
    if fit.jacobian() == Some(!jacobian) {
        if job.shown.is_some() {
            job.config = job.config.clone().with("init", files[0].display());
            let mut account = find_mode_and_run(job)?;
            account.headline += &format!(", from a new search {} the Jacobian", with(jacobian));
            return Ok(account);
        }
        console::warning(&format!(
            "the mode in {} was found {} the Jacobian, but `laplace` is run {} it. Give both the same `jacobian=`.",
            path.display(),
            with(!jacobian),
            with(jacobian)
        ));
    }
    draw(job, &fit.draws()?[0])
}

fn with(jacobian: bool) -> &'static str {
    if jacobian { "with" } else { "without" }
}

/// Finds the mode as `method.optimize` says, and goes on from there.
pub fn find_mode_and_run(job: &mut Job) -> Result<Account> {
    let (settings, starts) = (optimize::settings(&job.config)?, job.starts(1)?);
    let mode = find(&job.loaded.model, &settings, &starts.all()[0], &mut |_, _| Ok(()))?;
    // They may explain a failure to come.
    mode.doubts()?.iter().for_each(|doubt| console::warning(doubt));
    draw(job, &mode.point)
}

fn draw(job: &Job, mode: &[f64]) -> Result<Account> {
    let config = &job.config;
    let (count, jacobian) =
        (job.draws("method.laplace.draws")?, config.flag("method.laplace.jacobian"));
    let mut table = job.table(COLUMNS)?;
    let diagnostics = config.file("output.diagnostic_file");
    let diagnostics = diagnostics
        .map(|path| job.loaded.reserve(&files::beside(&path, ".", "json")))
        .transpose()?;

    job.say("Calculating Hessian");
    let mut expansion = Expansion::at(&job.loaded.model, mode, jacobian, config.threads()?)?;
    diagnostics.map(|file| write_hessian(file, &expansion)).transpose()?;
    job.say("Calculating inverse of Cholesky factor\nGenerating draws");
    let (refresh, mut done) = (job.refresh()?, 0);
    let with_density = config.flag("method.laplace.calculate_lp");
    let outcome = expansion.draw(count, with_density, job.seed()?, &mut |row| {
        if refresh > 0 && done % refresh == 0 {
            job.say(&format!("iteration: {done}"));
        }
        done += 1;
        table.row(row)
    })?;

    let headline = format!("{count} draws around the mode");
    let mut account = Account { headline, values: table.finish()?, ..Account::default() };
    account.warnings.extend(outcome.warning(jacobian));
    account.note_quality(outcome.quality);
    job.profile(mode, expansion.hessian.evaluations).map(|()| account)
}

fn write_hessian(mut file: OutputFile, expansion: &Expansion) -> Result {
    let (density, gradient) = (json!(expansion.log_density), json!(expansion.gradient));
    let mut text =
        format!("{{\n  \"lp_mode\": {density},\n  \"gradient\": {gradient},\n  \"Hessian\": [");
    let size = expansion.gradient.len();
    for i in 0..size {
        let row: Vec<f64> = (0..size).map(|j| expansion.hessian.entry(i, j)).collect();
        text += &format!("\n    {}{}", json!(row), if i + 1 < size { "," } else { "\n  ]\n}\n" });
        file.write(std::mem::take(&mut text).as_bytes())?;
    }
    Ok(())
}

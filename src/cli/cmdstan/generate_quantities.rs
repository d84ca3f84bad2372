//! `method=generate_quantities`: a file of draws for each chain in, a file of quantities for each out.

use std::path::PathBuf;
use std::time::Instant;

use super::job::{Account, Job, Table, seconds};
use super::sample::MOST_CHAINS;
use super::table::{Argument, Kind, value};
use super::{Config, files};
use crate::cli::earlier;
use crate::cli::load::Loaded;
use crate::cli::{Result, console};
use crate::io::Earlier;
use crate::model::in_parallel;
use crate::model::methods::{Seed, generate};

pub const ARGUMENTS: &[Argument] = &[
    value("fitted_params", Kind::Text, "", "a Stan CSV file, or one per chain with commas between"),
    value("num_chains", Kind::Integer(1, MOST_CHAINS), "1", "the number of files"),
];

pub fn run(job: &mut Job) -> Result<Account> {
    let (inputs, config) = (inputs(&job.config)?, &job.config);
    let outputs =
        files::outputs("file", config.text("output.file"), &job.ids(inputs.len() as u32)?)?;
    from_files(job, &inputs, &outputs)
}

/// The files of draws, which are named as the run that wrote them named its outputs.
pub fn inputs(config: &Config) -> Result<Vec<PathBuf>> {
    let names = config.text("method.generate_quantities.fitted_params");
    if names.is_empty() {
        return Err("generate_quantities needs `fitted_params=`: a CSV file of draws".into());
    }
    let first: u32 = config.number("id")?;
    let count: u32 = config.number("method.generate_quantities.num_chains")?;
    files::outputs("fitted_params", names, &(first..first + count).collect::<Vec<_>>())
}

/// Loads the model with the fit's seed, so that random transformed data are the fit's. The run's
/// own `seed` is used if it `overrides` that, or if the fit's is not known.
pub fn load(
    inputs: &[PathBuf],
    seed: u64,
    overrides: bool,
    load: impl FnOnce(u64) -> Result<Loaded>,
) -> Result<Loaded> {
    let seeds: Vec<_> =
        inputs.iter().map(|path| (path.display().to_string(), earlier::seed(path))).collect();
    let used = seeds.iter().find_map(|&(_, seed)| seed).filter(|_| !overrides).unwrap_or(seed);
    let loaded = load(used)?;
    let doubt = generate::doubt_about_data(&loaded.model, used, &seeds, overrides)?;
    doubt.iter().for_each(|doubt| console::warning(doubt));
    Ok(loaded)
}

/// Makes a row for every row of each input, as clients expect, or in an everyday command for every
/// draw. Nothing is written until all have been read.
pub fn from_files(job: &mut Job, inputs: &[PathBuf], outputs: &[PathBuf]) -> Result<Account> {
    job.loaded.inputs.extend_from_slice(inputs);
    let (model, threads, seed) = (&job.loaded.model, job.config.threads()?, job.config.seed()?);
    let (columns, ids) = (generate::columns(model)?, job.ids(inputs.len() as u32)?);
    let tables = outputs.iter().zip(&ids).map(|(path, &id)| job.table_at(path, id, &[], columns));
    let tables: Vec<Table> = tables.collect::<Result<_>>()?;
    let read =
        in_parallel(inputs.iter().collect(), threads, |path| earlier::read(model, path, false));
    let read: Vec<Earlier> = read.into_iter().collect::<Result<_>>()?;
    if job.shown.is_some() {
        Earlier::check_distinct(&read)?;
    }
    let points = in_parallel(read, threads, |earlier| {
        if job.shown.is_some() { earlier.draws() } else { earlier.every_row() }
    });
    let points: Vec<Vec<Vec<f64>>> = points.into_iter().collect::<Result<_>>()?;

    let chains = tables.into_iter().zip(ids).zip(&points).collect();
    let results = in_parallel(chains, threads, |((mut table, id), points): ((Table, _), _)| {
        let began = Instant::now();
        let failed_rows =
            generate::run(model, points, Seed { seed, id }, &mut |row| table.row(row))?;
        let timing = format!(
            "\n Elapsed Time: {} seconds (Generated Quantities)\n",
            seconds(began.elapsed())
        );
        table.writer.comment(&timing);
        job.say(&timing);
        Ok((table.finish()?, failed_rows))
    });
    let (values, failed_rows): (Vec<_>, Vec<_>) = results.into_iter().collect::<Result<_>>()?;
    let headline = format!("quantities for {} draws", points.iter().map(Vec::len).sum::<usize>());
    Ok(Account { headline, values: values.concat(), warnings: Vec::new(), failed_rows })
}

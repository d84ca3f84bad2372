//! `method=generate_quantities`: a file of draws for each chain in, a file of quantities for each out.

use std::path::PathBuf;
use std::time::Instant;

use super::files;
use super::job::{Account, Job, Table, seconds};
use super::sample::MOST_CHAINS;
use super::table::{Argument, Kind, value};
use crate::cli::Result;
use crate::cli::earlier::Earlier;
use crate::model::in_parallel;
use crate::model::methods::{Seed, generate};

pub const ARGUMENTS: &[Argument] = &[
    value("fitted_params", Kind::Text, "", "a Stan CSV file, or one per chain with commas between"),
    value("num_chains", Kind::Integer(1, MOST_CHAINS), "1", "the number of files"),
];

pub fn run(job: &mut Job) -> Result<Account> {
    let config = &job.config;
    let names = config.text("method.generate_quantities.fitted_params");
    if names.is_empty() {
        return Err("generate_quantities needs `fitted_params=`: a CSV file of draws".into());
    }
    let ids = job.ids(config.number("method.generate_quantities.num_chains")?)?;
    // The draws are named as the run that wrote them named its outputs.
    let inputs = files::outputs("fitted_params", names, &ids)?;
    let outputs = files::outputs("file", config.text("output.file"), &ids)?;
    from_files(job, &inputs, &outputs)
}

/// Makes a row for every row of each input, as clients expect, or in an everyday command for every
/// draw. Nothing is written until all have been read.
pub fn from_files(job: &mut Job, inputs: &[PathBuf], outputs: &[PathBuf]) -> Result<Account> {
    job.loaded.inputs.extend_from_slice(inputs);
    let (model, threads, seed) = (&job.loaded.model, job.config.threads()?, job.config.seed()?);
    let (columns, ids) = (generate::columns(model)?, job.ids(inputs.len() as u32)?);
    let tables = outputs.iter().zip(&ids).map(|(path, &id)| job.table_at(path, id, &[], columns));
    let tables: Vec<Table> = tables.collect::<Result<_>>()?;
    let points = in_parallel(inputs.iter().collect(), threads, |path| {
        let earlier = Earlier::read(model, path)?;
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

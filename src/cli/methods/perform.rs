//! A method and its options in; a folder with its results, a table and warnings out.

use std::time::Instant;

use crate::analysis::{self, Overview, Rows, align, bracketed};
use crate::cli::cmdstan::Config;
use crate::cli::cmdstan::job::{Account, Job, figures};
use crate::cli::fitting::Options;
use crate::cli::load::Loaded;
use crate::cli::output::Output;
use crate::cli::{Result, console, json};
use crate::io::Folder;
use crate::model::methods::generate;

/// Runs a method into a folder, and reports on it.
pub fn perform(
    options: &Options,
    config: Config,
    run: impl FnOnce(&mut Job, &Folder) -> Result<Account>,
) -> Result {
    perform_with(options, config, |seed| options.load(seed), run)
}

/// The same, on the model that `load` makes from the run's seed.
pub fn perform_with(
    options: &Options,
    config: Config,
    load: impl FnOnce(u64) -> Result<Loaded>,
    run: impl FnOnce(&mut Job, &Folder) -> Result<Account>,
) -> Result {
    let began = Instant::now();
    let (loaded, method) = (load(config.seed()?)?, config.text("method").to_string());
    let columns = match method.as_str() {
        "generate_quantities" => generate::columns(&loaded.model)?,
        _ => loaded.model.columns(),
    };
    let all: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
    let picked = match &options.variables[..] {
        [] if options.json => (0..all.len()).collect(),
        [] => analysis::brief(&all),
        variables => Output::select(&loaded, &all, variables)?,
    };
    let names: Vec<String> = picked.iter().map(|&index| all[index].into()).collect();
    let (total, shown) = (all.len(), picked.iter().map(|index| all.len() - 1 - index).collect());

    let (folder, format) = (options.claim_folder()?, options.written.format);
    let config = config
        .with("output.file", format.file(&folder.path.join(&method)).display())
        .with("output.profile_file", folder.path.join("profile.csv").display());
    let mut job =
        Job { loaded, config, shown: Some(shown), earlier: folder.earlier.clone(), format };
    let account = run(&mut job, &folder)?;
    let Account { headline, values, .. } = &account;

    let (seconds, seed) = (began.elapsed().as_secs_f64(), job.config.seed()?);
    if options.json {
        account.warn();
        let (model, overview) =
            (job.config.model_name(), overview(&names, values, job.config.threads()?));
        let summary = json::summary(Some(model), &method, &overview, Rows::All);
        return json::print(json::of_new_fit(summary, seed, seconds, &folder.path), &[]);
    }
    let mut table = match method.as_str() {
        _ if names.is_empty() => String::new(),
        "optimize" => {
            estimates(names.iter().map(|name| bracketed(name)).zip(values.iter().copied()))
        }
        _ => overview(&names, values, 1).table_of(Rows::All),
    };
    if options.variables.is_empty() && names.len() < total {
        table += &format!("({} of {total} columns are shown)\n", names.len());
    }
    let folder = folder.path.display();
    let shown = console::result(&format!(
        "{headline}, in {seconds:.2} s, with seed {seed}, written to {folder}\n\n{table}"
    ));
    account.warn();
    shown
}

/// The table of an optimum.
pub fn estimates(rows: impl Iterator<Item = (String, f64)>) -> String {
    let lines = rows.map(|(name, value)| vec![name, figures(value, 6)]);
    align(&[vec![String::new(), "estimate".into()]].into_iter().chain(lines).collect::<Vec<_>>())
}

fn overview(names: &[String], values: &[f64], threads: usize) -> Overview {
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let overview = Overview::new(&names, &(0..names.len()).collect::<Vec<_>>(), &[values], threads);
    Overview { origin: analysis::Origin::Approximation, ..overview }
}

//! `stannic resume`: a checkpoint in; the rest of its fit's draws, or more of them, out.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use clap::value_parser;

use super::keeper::folder;
use super::{FileSink, INTERVAL, Keeper, Run, record};
use crate::cli::cmdstan::{self, Config};
use crate::cli::data::Data;
use crate::cli::fitting::MOST;
use crate::cli::progress::Bars;
use crate::cli::sample::seconds;
use crate::cli::{Result, console, json, report, summary};
use crate::io::Folder;
use crate::io::checkpoint::{self, Checkpoint, Files};
use crate::io::{self, Precision};
use crate::model::fit::{Chain, Settings};

#[derive(clap::Args)]
#[command(mut_arg("data", |data| {
    data.value_name("FILE").help("A data file of the fit that has moved; may be repeated")
}))]
pub struct Arguments {
    /// The folder of a fit, or a checkpoint file
    #[arg(value_name = "FIT")]
    fit: PathBuf,
    /// Iterations per chain after warmup, in all [default: as many as the fit was asked for]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MOST))]
    draws: Option<u32>,
    #[command(flatten)]
    data: Data,
    /// The most threads to use [default: as before]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MOST))]
    threads: Option<u32>,
    /// The time between checkpoints [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    checkpoint_every: Option<Duration>,
    /// Write report.html, with diagnostics and plots, beside the draws
    #[arg(long)]
    report: bool,
    /// Print the summary of every column as JSON, with the warnings in it
    #[arg(long)]
    json: bool,
}

impl Arguments {
    pub fn run(&self) -> Result {
        let path = locate(&self.fit)?;
        let (mut record, claim) = Checkpoint::read(&path)?;
        let claimed = record.everyday.then(|| Folder::open(folder(&path))?.claim()).transpose()?;
        let page = folder(&path).join(io::report::NAME);
        if self.report && claimed.is_none() {
            return Err("--report: this fit has no folder of its own; use `stannic report`".into());
        } else if self.report {
            io::report::check(&page)?;
        }
        if self.json {
            json::divert_print();
        }
        let build = record::program(&record, &path)?;
        let data = record::data(&mut record, &path, &self.data)?;
        let changes = [("method.sample.num_samples", self.draws), ("num_threads", self.threads)];
        for (argument, value) in changes {
            record.arguments.extend(value.map(|value| (argument.into(), value.to_string())));
        }
        let config = Config::new(&build, &["sample".into()])?;
        let config = (record.arguments.iter())
            .fold(config, |config, (path, value)| config.with(path, value));
        let settings = cmdstan::sample::settings(&config)?;
        let place = |file: &Path| folder(&path).join(file);
        let files: Vec<Files> = record.chains.iter().map(|chain| chain.files.map(place)).collect();
        let is_named =
            |table| record.format.files(table).any(|file| io::same_file(&file, &self.fit));
        if self.fit != path
            && self.fit.is_file()
            && !files.iter().flat_map(Files::tables).any(is_named)
        {
            let (table, path) = (self.fit.display(), path.display());
            return Err(format!("{table} has no checkpoint: {path} is another fit's"));
        }
        check(&record, &files, &settings)?;
        let loaded = build.load(&data, settings.seed)?.with_outputs(&[], &record.dropped)?;
        if record.chains.iter().any(|chain| chain.state.position.len() != loaded.model.dimension())
        {
            return Err(format!("{}: its chains do not fit its program", path.display()));
        }

        // A fit with no row yet may be standing among the files of one that it is to replace.
        let has_rows = record.chains.iter().any(|chain| chain.marks[0].is_some());
        let mut earlier = Vec::new();
        if let Some(claimed) = claimed.as_ref().filter(|_| !has_rows) {
            earlier.extend(claimed.earlier.iter().filter(|file| !loaded.uses(file)).cloned());
        }
        record::adopt(&mut record);
        cmdstan::save_config_beside(&path, &config, &loaded)?;
        let profile_file = record.profile_file.as_ref().map(|file| loaded.reserve(&place(file)));
        let precision = if record.everyday { Precision::Full } else { config.precision() };
        let saved: Vec<_> =
            record.chains.iter().map(|chain| (chain.state.clone(), chain.marks)).collect();
        let interval = self.checkpoint_every.unwrap_or(INTERVAL);
        let format = record.format;
        let keeper = Some(Keeper::new(path.clone(), record, interval, Some(claim)));
        let (loaded, config, begun) = (&loaded, &config, OnceLock::new());
        let run = Run { loaded, config, settings, format, precision, keeper, earlier, begun };

        let bars = Bars::new(settings.iterations());
        let mut observers: Vec<_> = saved.iter().map(|(state, _)| bars.add(state.id)).collect();
        let (mut chains, mut marks) = (Vec::new(), Vec::new());
        for (index, ((state, mark), observer)) in saved.into_iter().zip(&mut observers).enumerate()
        {
            let sink = FileSink::new(&run, (index, state.id), &files[index], observer)?;
            chains.push(Chain { state, sink });
            marks.push(mark);
        }
        let profile_file = profile_file.transpose()?;
        // From here on, a kill leaves a checkpoint that asks for the new number of draws.
        run.keeper.iter().try_for_each(|keeper| keeper.write(false).map(drop))?;
        chains.iter_mut().zip(marks).try_for_each(|(chain, marks)| chain.sink.resume(marks))?;
        let is_unfinished = |chain: &Chain<_>| chain.state.done < settings.iterations();
        if claimed.is_some() && chains.iter().any(is_unfinished) && io::report::is_report(&page) {
            io::remove(&page)?;
            console::note(&format!("note: {} is of fewer draws, and is removed", page.display()));
        }
        run.sample(chains, profile_file)?;
        // The report reads the checkpoint, which the run has a claim on.
        drop(run);

        if settings.draws == 0 && !self.json {
            return Ok(());
        }
        let files: Vec<PathBuf> = files.into_iter().map(|files| files.draws).collect();
        let shown = summary::briefly(files.clone(), self.json);
        if self.report {
            report::on_new_fit(&files, folder(&path), &[])?;
        }
        shown
    }
}

/// The checkpoint that `fit` is, or holds, or has beside it.
pub fn locate(fit: &Path) -> Result<PathBuf> {
    let is_table = io::draws::is_named_as_draws(fit);
    if !fit.is_dir() && !is_table {
        return Ok(fit.into());
    }
    let found: Vec<PathBuf> = match is_table && !fit.is_dir() {
        true => beside(fit).into_iter().collect(),
        false => fit.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect(),
    };
    let is_named =
        |path: &PathBuf| path.extension().is_some_and(|end| end == checkpoint::EXTENSION);
    let mut found: Vec<PathBuf> =
        found.into_iter().filter(|path| is_named(path) && path.is_file()).collect();
    found.sort();
    match &found[..] {
        [one] => Ok(one.clone()),
        [] => Err(format!(
            "{} has no checkpoint. `stannic sample` keeps one in its folder; `stannic run` keeps \
             one only if it is interrupted or lasts over {} seconds",
            fit.display(),
            INTERVAL.as_secs()
        )),
        [first, ..] => Err(format!(
            "{} has {} checkpoints: name one, such as {}",
            fit.display(),
            found.len(),
            first.display()
        )),
    }
}

/// The checkpoint of `a_1.csv` is `a_1.checkpoint`, `a.checkpoint`, or that of its folder.
fn beside(table: &Path) -> Option<PathBuf> {
    let stem = table.file_stem()?.to_string_lossy();
    let shared = stem.rsplit_once('_').filter(|(_, id)| id.parse::<u32>().is_ok());
    let stems =
        [&*stem].into_iter().chain(shared.into_iter().flat_map(|(start, _)| [start, "fit"]));
    let named = |stem| table.with_file_name(format!("{stem}.{}", checkpoint::EXTENSION));
    stems.map(named).find(|path| path.is_file())
}

/// Refuses to drop draws, or to go on from files that are not the ones the checkpoint knew.
fn check(record: &Checkpoint, files: &[Files], settings: &Settings) -> Result {
    let done = record.chains.iter().map(|chain| chain.state.done).max().unwrap_or(0);
    if done > settings.iterations() {
        let draws = done - settings.warmup_iterations();
        return Err(format!("--draws counts those already made, of which a chain has {draws}"));
    }
    for (chain, files) in record.chains.iter().zip(files) {
        let mut marked = files.tables().zip(chain.marks.into_iter().flatten());
        marked.try_for_each(|(path, mark)| record.format.check(path, mark))?;
    }
    Ok(())
}

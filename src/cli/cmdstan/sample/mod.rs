//! `method=sample`: each chain's files, and its progress lines.

mod arguments;

use std::path::{Path, PathBuf};

pub use arguments::{ARGUMENTS, MOST_CHAINS, settings};

use super::{Config, files};
use crate::cli::chains::{self, Job, Observer, Request};
use crate::cli::load::Build;
use crate::cli::{Result, console};
use crate::io::checkpoint::{self, Files};
use crate::model::fit::{Phase, Settings, State};

pub fn run(build: &Build, config: &Config) -> Result {
    let settings = settings(config)?;
    let (first, count): (u32, u32) =
        (config.number("id")?, config.number("method.sample.num_chains")?);
    let ids: Vec<u32> = (first..first + count).collect();
    let each = |rule: fn(&str, &str, &[u32]) -> _, argument, names: Option<&str>| -> Result<_> {
        let names = names.filter(|names| !names.is_empty());
        names.map_or(Ok(Vec::new()), |names| rule(argument, names, &ids))
    };
    let names = config.text("output.file");
    let draws = files::outputs("file", names, &ids)?;
    let diagnostics = Some(config.text("output.diagnostic_file"));
    let diagnostics = each(files::outputs, "diagnostic_file", diagnostics)?;
    let inits = each(files::inputs, "init", config.init_file())?;
    let metrics = Some(config.text("method.sample.algorithm.hmc.metric_file"));
    let metrics = each(files::inputs, "metric_file", metrics)?;

    // Other files are named after the one name given, or else after each in the list.
    let is_list = count > 1 && names.contains(',');
    let save_metric = config.flag("method.sample.adapt.save_metric") && settings.hmc().is_some();
    let metric_output = |draws: &Path, id| match count == 1 || is_list {
        true => files::beside(draws, "_metric.", "json"),
        false => files::beside(names.as_ref(), &format!("_metric_{id}."), "json"),
    };
    let stem: PathBuf = if is_list { draws[0].clone() } else { names.into() };
    let checkpoint = Some((files::beside(&stem, ".", checkpoint::EXTENSION), chains::INTERVAL));

    let refresh = config.number("output.refresh")?;
    let job = |(index, (&id, draws)): (usize, (&u32, PathBuf))| Job {
        id,
        inits: inits.get(index).cloned(),
        metric_file: metrics.get(index).cloned(),
        outputs: Files {
            metric: save_metric.then(|| metric_output(&draws, id)),
            diagnostics: diagnostics.get(index).cloned(),
            draws,
        },
        observer: Lines::new((count > 1).then_some(id), refresh, &settings),
    };
    let mut jobs: Vec<_> = ids.iter().zip(draws).enumerate().map(job).collect();
    let mut loaded = super::begin(build, config)?;
    let request = Request {
        build,
        config,
        settings,
        everyday: false,
        format: Default::default(),
        checkpoint,
        earlier: Vec::new(),
    };
    chains::sample(request, &mut loaded, &mut jobs)
}

/// Prints the lines from which clients follow a chain.
struct Lines {
    prefix: String,
    refresh: usize,
    warmup: usize,
    total: usize,
    /// The iteration that gets the next line.
    next: usize,
}

impl Lines {
    fn new(id: Option<u32>, refresh: usize, settings: &Settings) -> Self {
        let prefix = id.map_or_else(String::new, |id| format!("Chain [{id}] "));
        let (warmup, total) = (settings.warmup_iterations(), settings.iterations());
        Self { prefix, refresh, warmup, total, next: usize::from(refresh > 0) }
    }

    fn print(&self, done: usize) {
        let Self { prefix, total, .. } = self;
        let label = if done > self.warmup { "Sampling" } else { "Warmup" };
        let (width, percent) = (total.to_string().len(), 100 * done / total);
        console::status(&format!(
            "{prefix}Iteration: {done:width$} / {total} [{percent:3}%]  ({label})"
        ));
    }
}

impl Observer for Lines {
    /// A phase's first iteration gets a line, and then every `refresh`th.
    #[inline]
    fn progress(&mut self, done: usize, phase: Phase) {
        if done == self.next && done < self.total {
            self.print(done);
            let after = |within: usize| (within + 1).next_multiple_of(self.refresh);
            self.next = match phase {
                Phase::Warmup => after(done).min(self.warmup + 1),
                Phase::Sampling => self.warmup + after(done - self.warmup),
            };
        }
    }

    /// cmdstanr ignores the exit status, and takes either of the closing lines for success.
    fn finish(&mut self, state: &State, fault: Option<&str>) {
        if let Some(fault) = fault {
            let reason = console::unlabelled(fault).lines().next().unwrap_or_default();
            return console::status(&format!("{}Failed: {reason}", self.prefix));
        }
        if self.refresh > 0 && self.total > 0 {
            self.print(self.total);
        }
        console::status(&state.elapsed_time());
    }
}

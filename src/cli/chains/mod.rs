//! What the command lines do to sample: chains and their files in; files of draws out.
//!
//! Each chain writes through a `sink`. A `keeper` saves their states as they run, in a checkpoint
//! that `record` describes. `start` makes the states of a new fit, and `resume` those of an old one.

mod keeper;
pub mod record;
pub mod resume;
mod sink;
mod start;

use std::path::PathBuf;
use std::sync::OnceLock;

pub use keeper::INTERVAL;
pub use start::{Job, Request, sample};

use super::cmdstan::Config;
use super::load::Loaded;
use super::{Result, console};
use crate::io::draws::Format;
use crate::io::{self, OutputFile, Precision, interrupt};
use crate::model::fit::{self, Chain, Failure, Phase, Settings, State};
use keeper::Keeper;
use sink::FileSink;

/// What a command does with a chain besides writing its files.
pub trait Observer: Send {
    /// Called after every iteration, so it must be quick.
    fn progress(&mut self, done: usize, phase: Phase);

    /// Sees each row that is saved after warmup.
    fn draw(&mut self, _row: &[f64]) {}

    /// `fault` is why the chain's draws are not to be used, if they are not.
    fn finish(&mut self, state: &State, fault: Option<&str>);
}

/// What the chains of a run share.
struct Run<'a> {
    loaded: &'a Loaded,
    /// Heads each file.
    config: &'a Config,
    settings: Settings,
    format: Format,
    precision: Precision,
    keeper: Option<Keeper>,
    /// The files of an earlier fit, which go when there is a draw to take their place.
    earlier: Vec<PathBuf>,
    /// Set once the files are this fit's, and no longer an earlier one's.
    begun: OnceLock<Result>,
}

impl Run<'_> {
    /// To be called before a write to any output.
    fn begin(&self) -> Result {
        let begin = || {
            self.earlier.iter().try_for_each(|path| io::remove(path))?;
            self.keeper.iter().for_each(Keeper::take_over);
            Ok(())
        };
        self.begun.get_or_init(begin).clone()
    }

    /// Samples, and warns of the faults that the chains survived.
    fn sample<O: Observer>(
        &self,
        mut chains: Vec<Chain<FileSink<O>>>,
        profile_file: Option<OutputFile>,
    ) -> Result {
        let model = &self.loaded.model;
        interrupt::ask_for_grace();
        let mut work = || fit::sample(model, &self.settings, &mut chains);
        let result = match &self.keeper {
            Some(keeper) => keeper.alongside(work),
            None => work(),
        };
        if result.is_err() {
            // The draws made before a failure are kept. That failure is the one to report.
            chains.iter_mut().for_each(|chain| drop(chain.sink.flush()));
        }
        let has_rows = self.begun.get().is_some();
        let advice = self.keeper.as_ref().and_then(|keeper| keeper.end(&result, has_rows));
        // Where this fails, as on a full disk, the draws stay in the form that they have.
        chains.iter_mut().for_each(|chain| drop(chain.sink.close()));
        interrupt::end_grace();
        let faults = result.map_err(|failure| match (failure, advice) {
            (Failure::Stopped, Some(advice)) => format!("interrupted; {advice}"),
            (Failure::Stopped, None) => "interrupted".into(),
            (Failure::Run(fatal), _) => fatal.0,
        })?;

        let states = || chains.iter().map(|chain| &chain.state);
        if let (Some(file), Some(first)) = (profile_file, states().next()) {
            let costs = model.costs(&first.position).map_err(|error| error.to_string())?;
            io::profile::write(file, &costs.profiles, states().map(|state| state.gradients).sum())?;
        }
        if let Some(fault) = faults.into_iter().flatten().next() {
            return Err(format!(
                "{}\nThe draws are written, but are not to be relied on.",
                fault.trim_end()
            ));
        }
        State::troubles(states()).iter().for_each(|trouble| console::exception(trouble));
        Ok(())
    }
}

//! One chain's results in; its files of draws, diagnostics and metric out.

use super::{Observer, Run};
use crate::cli::Result;
use crate::infer::{Fatal, InverseMetric, MetricKind};
use crate::io::checkpoint::Files;
use crate::io::draws::Writer;
use crate::io::{self, Mark, OutputFile, interrupt};
use crate::model::Column;
use crate::model::fit::{Next, Phase, Settings, Sink, State};

pub(super) struct FileSink<'a, O> {
    run: &'a Run<'a>,
    /// The chain's place in the run.
    index: usize,
    /// The writer of draws, then any of diagnostics.
    writers: Vec<Writer>,
    metric_file: Option<OutputFile>,
    observer: &'a mut O,
    /// The keeper's round that this chain last answered.
    round: usize,
}

impl<'a, O: Observer> FileSink<'a, O> {
    /// Checks that the files can be written, and changes none of them.
    pub fn new(
        run: &'a Run<'a>,
        (index, id): (usize, u32),
        files: &Files,
        observer: &'a mut O,
    ) -> Result<Self> {
        let Run { loaded, settings, .. } = run;
        let writer = |(path, columns): (_, fn(&Settings, &_) -> Vec<Column>)| {
            let mut writer = loaded.writer((path, run.format, run.precision), run.config, id)?;
            writer.comment(&format!("stannic_warmup = {}", settings.warmup_scheme()));
            let columns = columns(settings, &loaded.model);
            writer.header(columns.iter().map(|column| (column.name.as_str(), column.integer)));
            Ok(writer)
        };
        let tables = files.tables().zip([Settings::columns, Settings::diagnostic_columns]);
        let writers = tables.map(writer).collect::<Result<_>>()?;
        let metric_file = files.metric.as_ref().map(|path| loaded.reserve(path)).transpose()?;
        Ok(Self { run, index, writers, metric_file, observer, round: 0 })
    }

    /// Cuts the files back to their marks, and goes on from there.
    pub fn resume(&mut self, marks: [Option<Mark>; 2]) -> Result {
        let mut marked = self.writers.iter_mut().zip(marks.into_iter().flatten());
        marked.try_for_each(|(writer, mark)| writer.resume(mark, "num_samples"))
    }

    /// Writes out the rows that are held back, if there have been any.
    pub fn flush(&mut self) -> Result {
        self.writers.iter_mut().filter(|writer| writer.has_started()).try_for_each(Writer::flush)
    }

    /// Leaves the files of a chain that has not finished in their final form.
    pub fn close(&mut self) -> Result {
        self.writers.drain(..).filter(Writer::has_started).try_for_each(Writer::finish)
    }

    fn metric_kind(&self) -> MetricKind {
        self.run.settings.hmc().map_or(MetricKind::Unit, |hmc| hmc.metric)
    }
}

impl<O: Observer> Sink for FileSink<'_, O> {
    #[inline]
    fn is_interrupted(&self) -> bool {
        interrupt::is_requested()
    }

    fn progress(&mut self, done: usize, phase: Phase) -> Next {
        self.observer.progress(done, phase);
        let round = self.run.keeper.as_ref().map_or(0, |keeper| keeper.round());
        if self.is_interrupted() {
            Next::Stop
        } else if std::mem::replace(&mut self.round, round) != round {
            Next::Save
        } else {
            Next::Continue
        }
    }

    #[inline]
    fn row(&mut self, row: &[f64], phase: Phase) -> Result<(), Fatal> {
        if phase == Phase::Sampling {
            self.observer.draw(row);
        }
        if !self.writers[0].has_started() {
            self.run.begin().map_err(Fatal)?;
        }
        self.writers[0].row(row).map_err(Fatal)
    }

    fn diagnostics(&mut self, row: &[f64]) -> Result<(), Fatal> {
        self.writers[1..].iter_mut().try_for_each(|writer| writer.row(row)).map_err(Fatal)
    }

    fn adapted(&mut self, step_size: f64, metric: &InverseMetric) -> Result<(), Fatal> {
        let kind = self.metric_kind();
        self.run.begin().map_err(Fatal)?;
        self.writers[0].comment(&io::metric::comments(step_size, metric, kind, self.run.precision));
        let json = || io::metric::json(step_size, metric, kind);
        self.metric_file
            .take()
            .map_or(Ok(()), |mut file| file.write(json().as_bytes()))
            .map_err(Fatal)
    }

    fn save(&mut self, state: &State) -> Result<(), Fatal> {
        self.flush().map_err(Fatal)?;
        if let Some(keeper) = &self.run.keeper {
            let marks = [0, 1].map(|table| self.writers.get(table).and_then(Writer::mark));
            keeper.hold(self.index, state, marks);
        }
        Ok(())
    }

    fn finish(&mut self, state: &State, fault: Option<&str>) -> Result<(), Fatal> {
        self.run.begin().map_err(Fatal)?;
        let closing = io::metric::closing_comments(state, self.metric_kind(), self.run.precision);
        // A run may have more chains than it may have open files.
        for (mut writer, comments) in self.writers.drain(..).zip([closing, state.elapsed_time()]) {
            writer.comment(&comments);
            writer.finish().map_err(Fatal)?;
        }
        self.observer.finish(state, fault);
        Ok(())
    }
}

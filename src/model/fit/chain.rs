//! One chain's iterations: a state in; rows, later states and a verdict out, to its sink.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::settings::describe;
use super::{Chain, Failure, Next, Phase, Settings, Sink, State, scouts};
use crate::infer::{self, Fatal, LogDensity, Purpose, stream};
use crate::model::{Density, Model, Writer};

/// A chain that stays at one point for this many draws has failed.
const FEWEST_TO_BE_STUCK: usize = 100;

struct Running<'a, S> {
    model: &'a Model,
    settings: &'a Settings,
    state: &'a mut State,
    sink: &'a mut S,
    density: Watched,
    sampler: Option<infer::Chain>,
    writer: Writer,
    /// The latest row, whose `leading` columns are the sampler's.
    row: Vec<f64>,
    leading: usize,
    /// The moment up to which the state's times are counted.
    counted: Instant,
}

/// Runs a chain to its end. The result is why its draws are not to be used, if they are not.
pub(super) fn run<S: Sink>(
    model: &Model,
    settings: &Settings,
    Chain { state, sink }: &mut Chain<S>,
    threads: usize,
    cancelled: &AtomicBool,
) -> Result<Option<String>, Failure> {
    let (counted, warmup) = (Instant::now(), settings.warmup_iterations());
    let mut density = model.density(true)?;
    density.set_threads(threads);
    let stop = || sink.is_interrupted() || cancelled.load(Ordering::Relaxed);
    if !scouts::explore(model, settings, state, &mut density, stop) {
        sink.save(state)?;
        return Err(Failure::Stopped);
    }
    let mut density =
        Watched { density, gradients: 0, rejections: 0, first: Vec::new(), has_failed: false };
    let mut sampler =
        settings.hmc().map(|hmc| state.sampler(&mut density, hmc, warmup)).transpose()?;
    if let Some(sampler) = sampler.as_mut().filter(|_| settings.diagnostics) {
        sampler.keep_momenta();
    }
    let (writer, leading) = (model.writer()?, settings.leading_columns().len());
    let row = vec![0.0; leading + model.columns().len()];
    let mut running =
        Running { model, settings, state, sink, density, sampler, writer, row, leading, counted };
    running.phase(Phase::Warmup, 0, warmup, cancelled)?;
    running.phase(Phase::Sampling, warmup, settings.iterations(), cancelled)?;
    running.finish()
}

impl<S: Sink> Running<'_, S> {
    /// Does whichever of the iterations from `start` to `end` are still to be done.
    fn phase(
        &mut self,
        phase: Phase,
        start: usize,
        end: usize,
        cancelled: &AtomicBool,
    ) -> Result<(), Failure> {
        if self.state.done >= end {
            return Ok(());
        }
        if phase == Phase::Sampling && self.state.done == start {
            // Each phase has its own stretch of the stream, so saving warmup changes no later row.
            self.state.output_rng = stream(self.settings.seed, self.state.id, Purpose::Output);
            self.state.output_rng.jump();
        }
        let (thin, engine) = (self.settings.thin.max(1), self.settings.hmc().map(|hmc| hmc.engine));
        let mut next_row = match phase == Phase::Sampling || self.settings.save_warmup {
            true => start + (self.state.done - start).next_multiple_of(thin),
            false => end,
        };
        while self.state.done < end {
            if let (Some(sampler), Some(engine)) = (&mut self.sampler, engine) {
                match sampler.step(&mut self.density) {
                    Ok(transition) => describe(&transition, engine, &mut self.row),
                    Err(fatal) => return Err(self.explain(fatal)),
                }
            }
            if self.state.done == next_row {
                self.write_row(phase, phase == Phase::Sampling && next_row == start)?;
                next_row += thin;
            }
            self.state.done += 1;
            let next = self.sink.progress(self.state.done, phase);
            let stop = next == Next::Stop || cancelled.load(Ordering::Relaxed);
            if stop || next == Next::Save {
                self.update_state(phase)?;
                self.sink.save(self.state)?;
            }
            if stop {
                return Err(Failure::Stopped);
            }
        }
        self.update_state(phase)
    }

    /// When the sampler itself gives up, an improper posterior is the better account of why.
    #[cold]
    fn explain(&mut self, fatal: Fatal) -> Failure {
        let Watched { density, gradients, has_failed, .. } = &mut self.density;
        let earlier = [&self.state.origin[..], &[]];
        let sampler = self.sampler.as_ref().filter(|_| !*has_failed);
        let position = sampler.map(infer::Chain::position);
        let error =
            position.and_then(|at| self.model.impropriety(density, earlier, at, *gradients));
        error.map_or(Failure::Run(fatal), Failure::from)
    }

    fn write_row(&mut self, phase: Phase, is_first_draw: bool) -> Result<(), Failure> {
        let state = &mut *self.state;
        let position = self.sampler.as_ref().map_or(&state.position[..], infer::Chain::position);
        match self.writer.row(position, &mut state.output_rng, &mut self.row[self.leading..]) {
            Ok(()) => {}
            Err(error) if error.is_fatal() => return Err(error.into()),
            Err(error) => {
                state.failed_rows.count += 1;
                state.failed_rows.first.get_or_insert_with(|| error.to_string());
            }
        }
        if is_first_draw {
            state.first_draw = position.to_vec();
            self.end_warmup()?;
        }
        self.sink.row(&self.row, phase)?;
        if self.settings.diagnostics {
            let mut row = self.row[..self.leading].to_vec();
            if let Some(sampler) = &self.sampler {
                row.extend_from_slice(sampler.position());
                row.extend(sampler.momentum().unwrap_or_default());
                row.extend(sampler.gradient().iter().map(|slope| -slope));
            }
            self.sink.diagnostics(&row)?;
        }
        Ok(())
    }

    fn end_warmup(&mut self) -> Result<(), Fatal> {
        let Some(sampler) = &self.sampler else { return Ok(()) };
        self.sink.adapted(sampler.step_size(), sampler.inverse_metric())
    }

    /// Brings into the state what the loop has been keeping elsewhere.
    fn update_state(&mut self, phase: Phase) -> Result<(), Failure> {
        let (state, density) = (&mut *self.state, &mut self.density);
        let last = std::mem::replace(&mut self.counted, Instant::now());
        state.seconds[phase as usize] += (self.counted - last).as_secs_f64();
        state.gradients += std::mem::take(&mut density.gradients);
        let rejections = std::mem::take(&mut density.rejections);
        if phase == Phase::Sampling && rejections > 0 {
            if state.rejections.count == 0 {
                let error = self.model.diagnose(&density.first, true);
                state.rejections.first = error.map(|error| error.to_string());
            }
            state.rejections.count += rejections;
        }
        Ok(self.sampler.as_ref().map_or(Ok(()), |sampler| state.follow(sampler))?)
    }

    fn finish(&mut self) -> Result<Option<String>, Failure> {
        self.sink.save(self.state)?;
        if self.settings.draws == 0 {
            self.end_warmup()?;
        }
        let fault = self.verdict();
        self.sink.finish(self.state, fault.as_deref())?;
        Ok(fault)
    }

    fn verdict(&mut self) -> Option<String> {
        let State { id, origin, first_draw, position, gradients, step_size, .. } = &*self.state;
        if self.sampler.is_none() || position.is_empty() {
            return None;
        }
        let (density, draws) = (&mut self.density.density, self.settings.draws);
        if let Some(error) =
            self.model.impropriety(density, [origin, first_draw], position, *gradients)
        {
            return Some(error.to_string());
        }
        (draws >= FEWEST_TO_BE_STUCK && position == first_draw).then(|| {
            let cause = match &self.state.rejections.first {
                Some(rejection) => format!("Its first rejected proposal:\n{rejection}"),
                None => format!(
                    "Its step size of {step_size:.3e} does not suit the density there: allow more \
                     warmup, try other initial values, or reparameterise the model"
                ),
            };
            let cause = cause.replace("\nerror: ", "\n");
            format!("chain {id} never moved in {draws} draws. {cause}")
        })
    }
}

/// A density that counts the points it rejects, and keeps the first so that it can be explained.
struct Watched {
    density: Density,
    gradients: u64,
    rejections: usize,
    first: Vec<f64>,
    /// Whether the program has ended the run.
    has_failed: bool,
}

impl LogDensity for Watched {
    fn dimension(&self) -> usize {
        self.density.dimension()
    }

    #[inline]
    fn gradient(&mut self, point: &[f64], gradient: &mut [f64]) -> Result<f64, Fatal> {
        self.gradients += 1;
        let log_density =
            self.density.gradient(point, gradient).inspect_err(|_| self.has_failed = true)?;
        if !log_density.is_finite() {
            if self.rejections == 0 {
                point.clone_into(&mut self.first);
            }
            self.rejections += 1;
        }
        Ok(log_density)
    }
}

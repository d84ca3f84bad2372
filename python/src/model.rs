//! A model: its methods, which run on a worker, and its log density, which the caller runs.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use numpy::{PyArray1, PyArrayMethods};
use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use stannic::{Density, Laplace, Progress, Run};

use crate::data::{self, Source};
use crate::fit::Fit;
use crate::options::Options;
use crate::program::Program;
use crate::worker::{Worker, finish, interrupted, show_lines, wait};

/// A gradient of fewer multiply-adds is over before another thread could make use of the GIL.
const WORTH_RELEASING: f64 = 20_000.0;

#[pyclass(frozen, module = "stannic._stannic")]
pub struct Model {
    pub model: stannic::Model,
    /// For each choice of terms, the densities that no thread is using.
    idle: [Mutex<Vec<Spare>>; 4],
}

/// A density, and whether it is [slow](WORTH_RELEASING).
type Spare = (Box<Density>, bool);

/// One chain's iterations, done and in all, on a cache line of their own.
#[derive(Default)]
#[repr(align(128))]
struct Counter([AtomicUsize; 2]);

/// The counters of all the chains.
#[derive(Clone)]
struct Tally(Arc<[Counter]>);

impl Tally {
    fn new(chains: usize) -> Self {
        let count = chains.min(stannic::model::fit::MOST_CHAINS as usize);
        Self((0..count).map(|_| Counter::default()).collect())
    }

    fn record(&self, Progress { chain, done, total }: Progress) {
        if let Some(Counter(counter)) = self.0.get(chain as usize - 1) {
            counter[0].store(done, Ordering::Relaxed);
            counter[1].store(total, Ordering::Relaxed);
        }
    }

    fn done(&self) -> usize {
        self.0.iter().map(|counter| counter.0[0].load(Ordering::Relaxed)).sum()
    }

    /// The most iterations there can be, or zero until that is known.
    fn total(&self) -> usize {
        let totals = self.0.iter().map(|counter| counter.0[1].load(Ordering::Relaxed));
        totals.max().unwrap_or(0) * self.0.len()
    }
}

/// What becomes of a run's draws at Ctrl-C.
#[derive(PartialEq)]
enum AtInterrupt {
    Lose,
    /// This waits for the present iterations, or for a second Ctrl-C.
    Keep,
}

impl Model {
    /// Runs a method. `tick` is called now and then with the iterations done and their total.
    fn perform(
        &self,
        options: &Options,
        chains: usize,
        tick: Tick,
        at_interrupt: AtInterrupt,
        method: impl FnOnce(&stannic::Model, &Run) -> stannic::Result<stannic::Fit> + Send + 'static,
    ) -> PyResult<Fit> {
        let (model, mut run, start) = (self.model.clone(), options.run()?, options.start("init")?);
        let (py, cancel, tally) = (options.0.py(), run.cancel.clone(), Tally::new(chains));
        let written = tally.clone();
        run.progress = Some(Arc::new(move |progress| written.record(progress)));
        let mut worker = Worker::start(move || {
            run.init =
                start.map(|start| start.read(model.program())).transpose()?.unwrap_or_default();
            let fit = method(&model, &run)?;
            // They are wanted at once, and this thread can be left to them.
            fit.warnings();
            Ok(fit)
        })?;
        let raised = match worker.watch(py, || tell(&tick, tally.done(), tally.total())) {
            Ok(result) => return finish(py, result).map(Fit::from),
            Err(raised) => raised,
        };
        cancel.cancel();
        let is_wanted = at_interrupt == AtInterrupt::Keep && tally.done() > 0;
        if !(is_wanted && raised.is_instance_of::<PyKeyboardInterrupt>(py)) {
            worker.dismiss(py);
            return Err(raised);
        }
        let result = worker.watch(py, || Ok(()))?;
        show_lines(py)?;
        match result.map_or_else(stannic::Error::into_fit, Some) {
            Some(fit) => Err(interrupted(py, fit)?),
            None => Err(raised),
        }
    }

    #[inline]
    fn evaluate(
        &self,
        py: Python,
        (jacobian, constants): (bool, bool),
        evaluate: impl FnOnce(&mut Density) -> stannic::Result<f64> + Send,
    ) -> PyResult<f64> {
        let pool = &self.idle[usize::from(jacobian) + 2 * usize::from(constants)];
        let idle = || pool.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = idle().pop();
        let (mut density, is_slow) = match spare {
            Some(spare) => spare,
            None => {
                let model = self.model.clone();
                let density = wait(py, move || model.density_with(jacobian, constants))?;
                let is_slow = density.work() >= WORTH_RELEASING;
                (Box::new(density), is_slow)
            }
        };
        let result =
            if is_slow { py.detach(|| evaluate(&mut density)) } else { evaluate(&mut density) };
        idle().push((density, is_slow));
        finish(py, result)
    }
}

/// A copy of the point, which other threads cannot change.
#[inline]
fn point(x: &Bound<PyAny>) -> PyResult<Vec<f64>> {
    if let Some(point) = x.cast::<PyArray1<f64>>().ok().and_then(|array| array.to_vec().ok()) {
        return Ok(point);
    }
    let array = x.py().import("numpy")?.call_method1("array", (x, "float64"))?;
    match array.cast::<PyArray1<f64>>() {
        Ok(array) => Ok(array.to_vec()?),
        Err(_) => {
            let shape = array.getattr("shape")?;
            Err(PyValueError::new_err(format!(
                "a point must be a vector, but this has shape {shape}"
            )))
        }
    }
}

type Tick<'py> = Option<Bound<'py, PyAny>>;

fn tell(tick: &Tick, done: usize, total: usize) -> PyResult<()> {
    tick.as_ref().map_or(Ok(()), |tick| tick.call1((done, total)).map(drop))
}

#[pymethods]
impl Model {
    #[new]
    fn new(
        py: Python,
        program: &Program,
        sources: Vec<Source>,
        seed: u64,
        tick: Tick,
    ) -> PyResult<Self> {
        let program = program.0.clone();
        let mut worker = Worker::start(move || {
            stannic::Model::with_seed(&program, data::read(sources, &program)?, seed)
        })?;
        let model = finish(py, worker.watch(py, || tell(&tick, 0, 0))?)?;
        Ok(Self { model, idle: Default::default() })
    }

    fn stored_data<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let model = self.model.clone();
        Ok(PyBytes::new(py, &wait(py, move || Ok(model.data()?.to_bytes()))?))
    }

    fn inferred_sizes(&self) -> Vec<(String, usize)> {
        self.model.inferred_sizes().into()
    }

    fn data_notes(&self) -> Vec<String> {
        self.model.data_notes().into()
    }

    fn dimension(&self) -> usize {
        self.model.dimension()
    }

    fn unconstrained_names(&self) -> Vec<String> {
        self.model.unconstrained_names()
    }

    fn log_density(&self, x: &Bound<PyAny>, jacobian: bool, constants: bool) -> PyResult<f64> {
        let point = point(x)?;
        self.evaluate(x.py(), (jacobian, constants), |density| density.value(&point))
    }

    fn log_density_gradient<'py>(
        &self,
        x: &Bound<'py, PyAny>,
        jacobian: bool,
        constants: bool,
    ) -> PyResult<(f64, Bound<'py, PyArray1<f64>>)> {
        let point = point(x)?;
        let mut gradient = point.clone();
        let value = self.evaluate(x.py(), (jacobian, constants), |density| {
            density.gradient(&point, &mut gradient)
        })?;
        Ok((value, PyArray1::from_slice(x.py(), &gradient)))
    }

    fn explain(&self, x: &Bound<PyAny>) -> PyResult<Option<String>> {
        let (model, point) = (self.model.clone(), point(x)?);
        wait(x.py(), move || model.explain(&point))
    }

    fn constrain<'py>(
        &self,
        x: &Bound<'py, PyAny>,
        transformed: bool,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (py, point) = (x.py(), point(x)?);
        let values = PyDict::new(py);
        for (name, datum) in finish(py, py.detach(|| self.model.constrain(&point, transformed)))? {
            values.set_item(name, data::to_python(py, datum)?)?;
        }
        Ok(values)
    }

    fn unconstrain<'py>(
        &self,
        py: Python<'py>,
        values: Source,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let point =
            py.detach(|| self.model.unconstrain(data::read(vec![values], self.model.program())?));
        Ok(PyArray1::from_vec(py, finish(py, point)?))
    }

    fn sample(&self, options: &Bound<PyDict>, tick: Tick) -> PyResult<Fit> {
        let own = Options(options).sample()?;
        self.perform(
            &Options(options),
            own.chains as usize,
            tick,
            AtInterrupt::Keep,
            move |model, run| model.sample(&own, run),
        )
    }

    fn optimize(&self, options: &Bound<PyDict>, tick: Tick) -> PyResult<Fit> {
        let own = Options(options).optimize()?;
        self.perform(&Options(options), 1, tick, AtInterrupt::Lose, move |model, run| {
            model.optimize(&own, run)
        })
    }

    fn laplace(&self, options: &Bound<PyDict>, tick: Tick) -> PyResult<Fit> {
        let (own, mode) = (Options(options).laplace()?, Options(options).start("mode")?);
        self.perform(&Options(options), 1, tick, AtInterrupt::Lose, move |model, run| {
            let mode = mode.map(|mode| mode.read(model.program())).transpose()?;
            model.laplace(&Laplace { mode, ..own }, run)
        })
    }

    fn variational(&self, options: &Bound<PyDict>, tick: Tick) -> PyResult<Fit> {
        let own = Options(options).variational()?;
        self.perform(&Options(options), 1, tick, AtInterrupt::Lose, move |model, run| {
            model.variational(&own, run)
        })
    }

    fn pathfinder(&self, options: &Bound<PyDict>, tick: Tick) -> PyResult<Fit> {
        let own = Options(options).pathfinder()?;
        self.perform(
            &Options(options),
            own.paths as usize,
            tick,
            AtInterrupt::Lose,
            move |model, run| model.pathfinder(&own, run),
        )
    }

    fn generate(&self, options: &Bound<PyDict>, tick: Tick) -> PyResult<Fit> {
        let fit = Options(options).item("fit")?.cast::<Fit>()?.get().0.clone();
        self.perform(&Options(options), fit.chains(), tick, AtInterrupt::Lose, move |model, run| {
            model.generate(&fit, run)
        })
    }
}

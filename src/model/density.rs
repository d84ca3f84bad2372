//! The log density: on a tape with its gradient, or on known values to see what went wrong.

use std::sync::Arc;

use super::{Error, Instance, Model, known};
use crate::eval::{Evaluator, Settings};
use crate::graph::{self, Fault, FaultKind, Real, Results};
use crate::infer::{Fatal, LogDensity};
use crate::plan::{Compiled, Runner};

/// Which terms a log density has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Terms {
    pub jacobian: bool,
    /// Whether `~` and `_lupdf` drop their constants.
    pub drop_constants: bool,
}

impl Terms {
    /// Every term, as a comparison with a normalised density needs.
    pub const WHOLE: Terms = Terms { jacobian: true, drop_constants: false };

    /// What the sampler has, if `jacobian` is set.
    fn unnormalised(jacobian: bool) -> Terms {
        Terms { jacobian, drop_constants: true }
    }
}

/// One chain's log density.
pub struct Density {
    instance: Arc<Instance>,
    terms: Terms,
    pub(super) runner: Runner,
}

impl LogDensity for Density {
    fn dimension(&self) -> usize {
        self.instance.dimension
    }

    #[inline]
    fn value(&mut self, point: &[f64]) -> Result<f64, Fatal> {
        self.runner.target(point).map_err(|fault| Fatal(self.instance.error(&fault).to_string()))
    }

    fn work(&self) -> f64 {
        self.runner.compiled().tape().work()
    }

    #[inline]
    fn gradient(&mut self, point: &[f64], gradient: &mut [f64]) -> Result<f64, Fatal> {
        self.evaluate(point, gradient).map_err(|error| Fatal(error.to_string()))
    }
}

impl Density {
    /// Lets the gradient of a large model use this many threads, which changes no result.
    pub fn set_threads(&mut self, threads: usize) {
        self.runner.set_threads(threads);
    }

    /// The log density and its gradient. It is an error only if the run must end.
    #[inline]
    pub(super) fn evaluate(&mut self, point: &[f64], gradient: &mut [f64]) -> Result<f64, Error> {
        self.runner.gradient(point, gradient).map_err(|fault| self.instance.error(&fault))
    }

    pub(super) fn diagnose(&self, point: &[f64]) -> Option<Error> {
        self.instance.diagnose(point, self.terms)
    }
}

impl Model {
    /// The log density without its constants. It is an error if it fails at every point.
    pub fn density(&self, jacobian: bool) -> Result<Density, Error> {
        self.density_with(Terms::unnormalised(jacobian))
    }

    pub fn density_with(&self, terms: Terms) -> Result<Density, Error> {
        let runner = Runner::new(self.compiled(terms)?);
        Ok(Density { instance: self.instance.clone(), terms, runner })
    }

    /// The log density at one point, with no tape. A rejection is an error.
    pub fn log_density(&self, point: &[f64], terms: Terms) -> Result<f64, Error> {
        let results = self.instance.results(terms, &known(point));
        Ok(results.map_err(|fault| self.instance.error(&fault))?.target.known().unwrap_or(f64::NAN))
    }

    /// Why the log density is not finite at the point: Stan's first error there, or else the
    /// statement that first makes it so.
    pub fn diagnose(&self, point: &[f64], jacobian: bool) -> Option<Error> {
        self.instance.diagnose(point, Terms::unnormalised(jacobian))
    }

    /// The graph of the sampler's log density, as text.
    pub fn explain_graph(&self) -> Result<String, Error> {
        Ok(self.graph(&self.instance.trace_point())?.to_string())
    }

    /// The graph of the sampler's log density, with its guards as they fall at `point`.
    pub fn graph(&self, point: &[f64]) -> Result<graph::Graph, Error> {
        let (instance, terms) = (&self.instance, Terms::unnormalised(true));
        let graph = graph::record(point, &|point| instance.results(terms, point));
        graph.map_err(|fault| instance.always_fails(point, terms, &fault))
    }

    /// The tape of the sampler's log density, as text.
    pub fn explain_tape(&self) -> Result<String, Error> {
        Ok(self.compiled(Terms::unnormalised(true))?.tape().to_string())
    }

    fn compiled(&self, terms: Terms) -> Result<&Arc<Compiled>, Error> {
        let compile = || {
            let (instance, point) = (self.instance.clone(), self.instance.trace_point());
            let function = Arc::new(move |point: &[Real]| instance.results(terms, point));
            Compiled::new(function, &point, self.instance.optimise)
                .map_err(|fault| self.instance.always_fails(&point, terms, &fault))
        };
        let choice = usize::from(terms.jacobian) + 2 * usize::from(terms.drop_constants);
        self.densities[choice].get_or_init(compile).as_ref().map_err(Error::clone)
    }
}

impl Instance {
    fn density_settings(&self, Terms { jacobian, drop_constants }: Terms) -> Settings {
        Settings { density: true, jacobian, drop_constants, ..self.settings() }
    }

    fn run_model(&self, evaluator: &mut Evaluator, point: &[Real]) -> graph::Result<()> {
        self.constrain(evaluator, point)?;
        evaluator.run(&self.program.transformed_parameters)?;
        evaluator.run(&self.program.model)
    }

    fn results(&self, terms: Terms, point: &[Real]) -> graph::Result<Results> {
        let mut evaluator = self.evaluator(self.density_settings(terms));
        self.run_model(&mut evaluator, point)?;
        graph::set_site(graph::Site::default());
        graph::Origin::default().make_current();
        Ok(Results { target: evaluator.target(), outputs: Vec::new() })
    }

    fn diagnose(&self, point: &[f64], terms: Terms) -> Option<Error> {
        let mut evaluator =
            self.evaluator(Settings { diagnose: true, ..self.density_settings(terms) });
        let fault = self.run_model(&mut evaluator, &known(point)).err();
        fault.or_else(|| evaluator.culprit()).map(|fault| self.error(&fault))
    }

    /// The error for a trace that failed. Its message may show nodes, so the same failure on known
    /// values is better, if it can be had.
    fn always_fails(&self, point: &[f64], terms: Terms, fault: &Fault) -> Error {
        if fault.kind() == FaultKind::Limit {
            return self.error(fault).fatal();
        }
        let mut evaluator =
            self.evaluator(Settings { diagnose: true, ..self.density_settings(terms) });
        let again = self.run_model(&mut evaluator, &known(point)).err();
        let fault = again.as_ref().filter(|again| again.place() == fault.place()).unwrap_or(fault);
        self.error(fault).fatal()
    }

    /// Where the first trace is made. It matters only to guards, and so avoids zeros and ties.
    pub(super) fn trace_point(&self) -> Vec<f64> {
        const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;
        (1..=self.dimension).map(|i| (i as f64 * GOLDEN_RATIO).fract() - 0.5).collect()
    }
}

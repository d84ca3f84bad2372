//! A function of reals, traced and planned, and a chain's way of running it at any point.
//!
//! A tape holds only where its guards do. When one fails, the [`Runner`] tries the other tapes it
//! has kept, and then traces the function again at that point. Which tape serves a point depends on
//! the point alone, so results do not depend on the points visited before.

use std::sync::Arc;

use super::{LARGEST_INPUT, Options, plan};
use crate::graph::{self, FaultKind, Flag, Real, Result, Results};
use crate::tape::{Outcome, Tape, Times, Workspace};

/// How many tapes of a guarded function a runner keeps.
const MOST_VARIANTS: usize = 8;

pub type Traceable = dyn Fn(&[Real]) -> Result<Results> + Send + Sync;

/// A function and the tape of its first trace, which chains share.
pub struct Compiled {
    function: Arc<Traceable>,
    options: Options,
    first: Variant<Arc<Tape>>,
}

/// The tape of one path through the function.
struct Variant<T> {
    tape: T,
    prints: bool,
}

impl Compiled {
    /// Traces a function of a model's parameters, of which it rejects any beyond [`LARGEST_INPUT`].
    /// It is an error only if the function fails at every point.
    pub fn new(function: Arc<Traceable>, point: &[f64], optimise: bool) -> Result<Arc<Compiled>> {
        Compiled::with_options(function, point, Options { optimise, ..Options::default() })
    }

    /// As [`new`](Compiled::new), for inputs that may be huge, infinite or NaN.
    pub fn for_any_input(
        function: Arc<Traceable>,
        point: &[f64],
        optimise: bool,
    ) -> Result<Arc<Compiled>> {
        Compiled::with_options(
            function,
            point,
            Options { optimise, bounded_inputs: false, ..Options::default() },
        )
    }

    fn with_options(
        function: Arc<Traceable>,
        point: &[f64],
        options: Options,
    ) -> Result<Arc<Compiled>> {
        let graph = graph::record(point, &*function)?;
        let prints = graph.prints;
        let first = Variant { tape: Arc::new(plan(graph, options)?), prints };
        Ok(Arc::new(Compiled { function, options, first }))
    }

    /// The tape of the first trace.
    pub fn tape(&self) -> &Arc<Tape> {
        &self.first.tape
    }

    pub fn prints(&self) -> bool {
        self.first.prints
    }

    /// Runs the function on known values: slow, but it prints, and a fault has its message.
    fn interpret(&self, point: &[f64]) -> Result<Results> {
        let inputs: Vec<Real> = point.iter().map(|&x| Real::new(x)).collect();
        graph::suspended(|| (self.function)(&inputs))
    }
}

/// One chain's workspaces for a [`Compiled`] function.
pub struct Runner {
    compiled: Arc<Compiled>,
    /// The latest in use comes first.
    variants: Vec<Variant<Workspace>>,
    threads: usize,
    most_variants: usize,
}

impl Runner {
    pub fn new(compiled: &Arc<Compiled>) -> Runner {
        let first = Variant {
            tape: Workspace::new(compiled.first.tape.clone()),
            prints: compiled.first.prints,
        };
        Runner {
            compiled: compiled.clone(),
            variants: vec![first],
            threads: 1,
            most_variants: MOST_VARIANTS,
        }
    }

    /// The same, keeping up to this many tapes: for a small function with many paths.
    pub fn keeping(self, most_variants: usize) -> Runner {
        Runner { most_variants, ..self }
    }

    /// Lets a large tape use this many threads, which changes no result.
    pub fn set_threads(&mut self, threads: usize) {
        self.threads = threads;
        self.variants.iter_mut().for_each(|variant| variant.tape.set_threads(threads));
    }

    /// Where the time goes in the tape that ran last, which was at `point`.
    pub fn time_by_tag(mut self, point: &[f64]) -> Times {
        self.variants.swap_remove(0).tape.time_by_tag(point)
    }

    pub fn compiled(&self) -> &Arc<Compiled> {
        &self.compiled
    }

    /// The target, which is -inf at a rejected point, and its gradient. An error is fatal.
    #[inline]
    pub fn gradient(&mut self, point: &[f64], gradient: &mut [f64]) -> Result<f64> {
        Ok(self
            .run(point, |workspace| workspace.gradient(point, gradient))?
            .unwrap_or(f64::NEG_INFINITY))
    }

    /// The target alone, by the forward pass.
    #[inline]
    pub fn target(&mut self, point: &[f64]) -> Result<f64> {
        let target = self.run(point, |workspace| workspace.evaluate(point, &mut []))?;
        Ok(target.unwrap_or(f64::NEG_INFINITY))
    }

    /// Writes the outputs, or says that the point is rejected. An error is fatal.
    #[inline]
    pub fn evaluate(&mut self, point: &[f64], outputs: &mut [f64]) -> Result<bool> {
        Ok(self.run(point, |workspace| workspace.evaluate(point, outputs))?.is_some())
    }

    #[inline]
    fn run(
        &mut self,
        point: &[f64],
        mut pass: impl FnMut(&mut Workspace) -> Outcome,
    ) -> Result<Option<f64>> {
        if self.compiled.options.bounded_inputs
            && !point.iter().fold(true, |all, x| all & (x.abs() <= LARGEST_INPUT))
        {
            return Ok(None);
        }
        let outcome = pass(&mut self.variants[0].tape);
        if outcome.flags == [false; Flag::COUNT] && !self.variants[0].prints {
            return Ok(Some(outcome.target));
        }
        self.settle(point, outcome, &mut pass)
    }

    /// What a run comes to that raised a flag, or that should have printed.
    #[cold]
    fn settle(
        &mut self,
        point: &[f64],
        mut outcome: Outcome,
        pass: &mut dyn FnMut(&mut Workspace) -> Outcome,
    ) -> Result<Option<f64>> {
        let mut tried = 0;
        while outcome.flags[Flag::Guard as usize] && tried + 1 < self.variants.len() {
            tried += 1;
            outcome = pass(&mut self.variants[tried].tape);
        }
        if outcome.flags[Flag::Guard as usize] {
            // The new tape stands even if rounding makes one of its own guards fail here.
            let graph = graph::record(point, &*self.compiled.function)?;
            let prints = graph.prints;
            self.variants.truncate(self.most_variants - 1);
            self.variants.push(Variant {
                tape: Workspace::new(Arc::new(plan(graph, self.compiled.options)?)),
                prints,
            });
            tried = self.variants.len() - 1;
            self.variants[tried].tape.set_threads(self.threads);
            outcome = pass(&mut self.variants[tried].tape);
        }
        self.variants[..=tried].rotate_right(1);
        if outcome.flags[Flag::Fatal as usize] || self.variants[0].prints {
            match self.compiled.interpret(point) {
                Err(fault) if fault.kind() == FaultKind::Reject => return Ok(None),
                Err(fault) => return Err(fault),
                Ok(_) if outcome.flags[Flag::Fatal as usize] => return Ok(None),
                Ok(_) => {}
            }
        }
        Ok((!outcome.flags[Flag::Reject as usize]).then_some(outcome.target))
    }
}

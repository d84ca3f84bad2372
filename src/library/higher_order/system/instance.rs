//! One chain's way of running a [`Function`], as the [`System`] that a solver works on.

use std::sync::Arc;

use super::{Function, Planned};
use crate::graph::{self, Fault, FaultKind};
use crate::math::solvers::{Failure, Jacobian, Linearisation, Outcome, System};
use crate::plan::Runner;
use crate::value::Real;

/// A search through a table of times needs a tape for each interval.
const MOST_VARIANTS: usize = 512;

pub struct Instance {
    function: Arc<Function>,
    point: Vec<f64>,
    running: Option<(Planned, Runner)>,
    outputs: Vec<f64>,
    /// Why the latest evaluation failed, unless it was a rejection that the tape found.
    fault: Option<Fault>,
}

impl Instance {
    pub fn new(function: &Arc<Function>) -> Instance {
        Instance {
            function: function.clone(),
            point: vec![0.0; function.template.inputs],
            running: None,
            outputs: Vec::new(),
            fault: None,
        }
    }

    /// Sets the [`inputs`](super::Closure::inputs) for a solve.
    pub fn bind(&mut self, inputs: &[f64]) {
        self.point[self.function.template.variables..].copy_from_slice(inputs);
        self.fault = None;
    }

    pub fn fault(&self) -> Option<&Fault> {
        self.fault.as_ref()
    }

    /// The function's own words for its latest failure.
    pub fn explain(&mut self) -> Fault {
        let (template, fault) = (&self.function.template, self.fault.take());
        let point: Vec<Real> = self.point.iter().map(|&x| Real::new(x)).collect();
        let rerun = || graph::suspended(|| template.trace(&point, |_, _, _| {})).err();
        fault.filter(|fault| fault.kind() != FaultKind::Reject).or_else(rerun).unwrap_or_else(
            || {
                let name = template.callback.name();
                Fault::reject(format!("`{name}` rejects a point that the solver tried"))
            },
        )
    }

    #[cold]
    fn start(&mut self) -> Outcome {
        let planned = self.function.planned(&self.point).map_err(|fault| self.fail(fault))?;
        self.outputs = vec![0.0; self.function.template.values + planned.pattern.len()];
        let runner = Runner::new(&planned.compiled).keeping(MOST_VARIANTS);
        self.running = Some((planned, runner));
        Ok(())
    }

    pub fn fail(&mut self, fault: Fault) -> Failure {
        self.fault = Some(fault);
        Failure::System
    }
}

impl System for Instance {
    #[inline(always)]
    fn variables(&mut self) -> &mut [f64] {
        &mut self.point
    }

    #[inline(always)]
    fn evaluate(&mut self) -> Outcome<Linearisation<'_>> {
        if self.running.is_none() {
            self.start()?;
        }
        let (planned, runner) = self.running.as_mut().ok_or(Failure::System)?;
        let outcome = runner.evaluate(&self.point, &mut self.outputs);
        if !matches!(outcome, Ok(true)) {
            self.fault = outcome.err();
            return Err(Failure::System);
        }
        let (values, partials) = self.outputs.split_at(self.function.template.values);
        let patterns = planned.pattern.split_at(planned.in_variables);
        let partials = partials.split_at(planned.in_variables);
        Ok(Linearisation {
            values,
            in_variables: Jacobian { pattern: patterns.0, partials: partials.0 },
            in_parameters: Jacobian { pattern: patterns.1, partials: partials.1 },
        })
    }
}

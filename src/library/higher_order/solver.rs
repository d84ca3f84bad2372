//! A solver and a user's function in; the solution out, computed now or recorded as one block.

use std::cell::Cell;
use std::sync::Arc;

use super::system::{Closure, Function, Instance};
use crate::graph::{self, Fault, FaultKind, Result};
use crate::math::solvers::{Failure, Outcome};
use crate::ops::{Block, BlockState, own_state};
use crate::value::Real;

/// Each level multiplies the work, so more than this is a recursion with no end.
const MOST_NESTED: usize = 8;

thread_local! {
    static NESTED: Cell<usize> = const { Cell::new(0) };
}

/// One kind of solve. Its *own* inputs are those that are not the function's: a start, or limits.
pub trait Solver: Send + Sync + 'static {
    const NAME: &'static str;

    /// The buffers of one chain.
    type Space: Send + 'static;

    fn outputs(&self) -> usize;

    fn space(&self) -> Self::Space;

    fn solve(
        &self,
        system: &mut Instance,
        own: &[f64],
        output: &mut [f64],
        space: &mut Self::Space,
    ) -> Outcome;

    /// Adds to the adjoints of the own inputs and of the parameters, after a solve that succeeded.
    fn add_adjoints(
        &self,
        seeds: &[f64],
        own: &mut [f64],
        parameters: &mut [f64],
        space: &mut Self::Space,
    );
}

pub fn solve<S: Solver>(solver: S, own: &[Real], closure: Closure) -> Result<Vec<Real>> {
    let block = Solve { solver, function: closure.function, own: own.len() };
    let mut input = [own, &closure.inputs].concat();
    if let Some(input) = Real::all_known(&input) {
        let (mut output, mut state) = (vec![0.0; block.solver.outputs()], block.new_state());
        return match graph::suspended(|| block.run(input, &mut output, &mut state)) {
            Ok(()) => Ok(output.into_iter().map(Real::new).collect()),
            Err(failure) => Err(describe(failure, &mut state.system)),
        };
    }
    let outputs = block.solver.outputs();
    input.push(graph::active());
    let mut output = graph::apply_block(Arc::new(block), &input);
    graph::trip(FaultKind::Reject, output[outputs]);
    graph::trip(FaultKind::Fatal, output[outputs + 1]);
    output.truncate(outputs);
    Ok(output)
}

fn describe(failure: Failure, system: &mut Instance) -> Fault {
    Fault::reject(match failure {
        Failure::System => return system.explain(),
        Failure::Arguments => "the arguments are not finite, or are out of order".into(),
        Failure::TooManySteps(t) => {
            format!("time {t} was not reached within the maximum number of steps")
        }
        Failure::Stalled(t) => format!(
            "no step from time {t} is small enough; the solution or its slope may not be finite"
        ),
        Failure::TooManyIterations => {
            "no solution was found within the maximum number of steps".into()
        }
        Failure::NoRoot(norm) => format!(
            "the search ended at a residual of norm {}, which is over the function tolerance",
            Real::new(norm)
        ),
        Failure::NoMode => "no mode of the latent variables was found".into(),
        Failure::Inexact(error) => format!(
            "the integral's relative error is about {error:.1e}, which is over the tolerance"
        ),
        Failure::NotFinite(x) => {
            format!("the integrand or its gradient is not finite at {}", Real::new(x))
        }
    })
}

/// Its last input says whether the call is reached at all. Its last two outputs say whether the
/// solve ended in a rejection, and whether in a fatal error.
struct Solve<S> {
    solver: S,
    function: Arc<Function>,
    own: usize,
}

struct State<S: Solver> {
    system: Instance,
    space: S::Space,
    is_solved: bool,
}

impl<S: Solver> Solve<S> {
    fn new_state(&self) -> State<S> {
        State {
            system: Instance::new(&self.function),
            space: self.solver.space(),
            is_solved: false,
        }
    }

    fn run(&self, input: &[f64], output: &mut [f64], state: &mut State<S>) -> Outcome {
        let (own, bound) = input.split_at(self.own);
        state.system.bind(bound);
        let depth = NESTED.get();
        if depth == MOST_NESTED {
            let message = format!("solvers are nested more than {MOST_NESTED} deep");
            return Err(state.system.fail(Fault::fatal(message)));
        }
        NESTED.set(depth + 1);
        let outcome = self.solver.solve(&mut state.system, own, output, &mut state.space);
        NESTED.set(depth);
        outcome
    }
}

impl<S: Solver> Block for Solve<S> {
    fn name(&self) -> &'static str {
        S::NAME
    }

    fn outputs(&self) -> usize {
        self.solver.outputs() + 2
    }

    fn state(&self) -> BlockState {
        Box::new(self.new_state())
    }

    fn forward(&self, input: &[f64], output: &mut [f64], state: &mut BlockState) {
        let state: &mut State<S> = own_state(state);
        let (solution, status) = output.split_at_mut(self.solver.outputs());
        let (input, is_reached) = input.split_at(input.len() - 1);
        state.is_solved = is_reached[0] != 0.0 && self.run(input, solution, state).is_ok();
        status.fill(0.0);
        if !state.is_solved {
            let is_fatal = state.system.fault().is_some_and(|f| f.kind() != FaultKind::Reject);
            status[usize::from(is_fatal)] = 1.0;
            solution.fill(f64::NAN);
        }
    }

    fn reverse(
        &self,
        _: &[f64],
        _: &[f64],
        seeds: &mut [f64],
        adjoint: &mut [f64],
        state: &mut BlockState,
    ) {
        let state: &mut State<S> = own_state(state);
        let seeds = &seeds[..self.solver.outputs()];
        if state.is_solved && seeds.iter().any(|&seed| seed != 0.0) {
            let (own, bound) = adjoint.split_at_mut(self.own);
            let parameters = &mut bound[..self.function.parameters()];
            self.solver.add_adjoints(seeds, own, parameters, &mut state.space);
        }
    }
}

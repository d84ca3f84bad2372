//! The solvers of algebraic equations, with the deprecated `algebra_solver` forms.

use super::solver::{Solver, solve};
use super::system::{Instance, Request};
use super::{callback, control, most_steps};
use crate::graph::{Fault, Result};
use crate::library::domain::Domain;
use crate::library::{Call, Row, row};
use crate::math::solvers::{Outcome, RootFinder, RootOptions, Search};
use crate::value::Value;

const SOLVE: &str = "fn(vector, ...): vector, vector, ... -> vector";
const SOLVE_TOL: &str =
    "fn(vector, ...): vector, vector, data real, data real, data int, ... -> vector";
const OLD: &str = "fn(vector, vector, data real[], data int[]): vector, \
        vector, vector, data real[], data int[] -> vector; \
    fn(vector, vector, data real[], data int[]): vector, \
        vector, vector, data real[], data int[], data real, data real, data real -> vector";

const NEWTON: RootOptions = RootOptions {
    search: Search::Newton,
    step_tolerance: 1e-3,
    function_tolerance: 1e-6,
    steps: 200,
};
const POWELL: RootOptions = RootOptions { search: Search::Dogleg, step_tolerance: 1e-10, ..NEWTON };

pub(super) const ROWS: &[Row] = &[
    row("solve_newton", SOLVE, |call| find(call, NEWTON, &[], &call.arguments[2..])),
    row("solve_powell", SOLVE, |call| find(call, POWELL, &[], &call.arguments[2..])),
    row("solve_newton_tol", SOLVE_TOL, |call| with_tolerances(call, NEWTON)),
    row("solve_powell_tol", SOLVE_TOL, |call| with_tolerances(call, POWELL)),
    row("algebra_solver", OLD, |call| in_old_form(call, RootOptions { steps: 1000, ..POWELL })),
    row("algebra_solver_newton", OLD, |call| in_old_form(call, NEWTON)),
];

fn with_tolerances(call: &Call, defaults: RootOptions) -> Result<Value> {
    let (controls, further) = call.arguments[2..].split_at(3);
    find(call, defaults, controls, further)
}

fn in_old_form(call: &Call, defaults: RootOptions) -> Result<Value> {
    let (further, controls) = call.arguments[2..].split_at(3);
    find(call, defaults, controls, further)
}

fn find(
    call: &Call,
    mut options: RootOptions,
    controls: &[Value],
    further: &[Value],
) -> Result<Value> {
    let [function, guess] = call.args();
    let unknowns = guess.reals().len();
    if unknowns == 0 {
        return Err(Fault::fatal("the initial guess is empty"));
    }
    Domain::FINITE.check_all("the initial guess", guess, false)?;
    if let [step, function, steps] = controls {
        options.step_tolerance = control(step, Domain::NON_NEGATIVE, "the step tolerance")?;
        options.function_tolerance =
            control(function, Domain::NON_NEGATIVE, "the function tolerance")?;
        options.steps = most_steps(steps)?;
    }
    let request = Request {
        callback: callback(function),
        variables: std::slice::from_ref(guess),
        differentiated: 0..unknowns,
        further,
        values: unknowns,
        has_gradient: call.has_gradient,
        optimise: call.optimise,
    };
    solve(Root { unknowns, options }, guess.reals(), request.closure()?).map(Value::vector)
}

/// Its own input is the guess, on which the root does not depend.
struct Root {
    unknowns: usize,
    options: RootOptions,
}

impl Solver for Root {
    const NAME: &'static str = "root";

    type Space = RootFinder;

    fn outputs(&self) -> usize {
        self.unknowns
    }

    fn space(&self) -> RootFinder {
        RootFinder::new(self.unknowns, self.options)
    }

    fn solve(
        &self,
        system: &mut Instance,
        guess: &[f64],
        root: &mut [f64],
        finder: &mut RootFinder,
    ) -> Outcome {
        root.copy_from_slice(guess);
        finder.solve(system, root)
    }

    fn add_adjoints(
        &self,
        seeds: &[f64],
        _: &mut [f64],
        parameters: &mut [f64],
        finder: &mut RootFinder,
    ) {
        finder.add_adjoints(seeds, parameters);
    }
}

//! The solvers of differential equations, with the deprecated `integrate_ode` forms on arrays.

use super::solver::{Solver, solve};
use super::system::{Instance, Request};
use super::{callback, control, for_each_leaf, most_steps};
use crate::graph::{Fault, Result, require};
use crate::library::domain::Domain;
use crate::library::{Call, Row, row};
use crate::math::solvers::{
    Bdf, Columns, Equation, Outcome, Pair, RungeKutta, Tolerances, Trajectory,
};
use crate::value::{Real, Scalar, Value, element_count};

const ODE: &str = "fn(real, vector, ...): vector, vector, real, real[], ... -> vector[]";
const ODE_TOL: &str = "fn(real, vector, ...): vector, vector, real, real[], \
    data real, data real, data int, ... -> vector[]";

const ODE_ADJOINT: &str = "fn(real, vector, ...): vector, vector, real, real[], \
    data real, data vector, data real, data vector, data real, data real, \
    data int, data int, data int, data int, data int, ... -> vector[]";
const DAE: &str = "fn(real, vector, vector, ...): vector, vector, vector, data real, data real[], ... -> vector[]";
const DAE_TOL: &str = "fn(real, vector, vector, ...): vector, vector, vector, data real, \
    data real[], data real, data real, data int, ... -> vector[]";

macro_rules! old_rule {
    ($controls:literal) => {
        concat!(
            "fn(real, real[], real[], data real[], data int[]): real[], ",
            "real[], real, real[], real[], data real[], data int[]",
            $controls,
            " -> real[,]"
        )
    };
}
const OLD: &str = concat!(old_rule!(""), "; ", old_rule!(", data real, data real, data real"));

const RK45: Method = Method::Explicit(Pair::DormandPrince);
const CKRK: Method = Method::Explicit(Pair::CashKarp);
const STIFF: Method = Method::Implicit(Equation::Slope);
const RESIDUAL: Method = Method::Implicit(Equation::Residual);

pub(super) const ROWS: &[Row] = &[
    row("ode_rk45", ODE, |call| with_defaults(call, RK45)),
    row("ode_rk45_tol", ODE_TOL, |call| with_tolerances(call, RK45)),
    row("ode_ckrk", ODE, |call| with_defaults(call, CKRK)),
    row("ode_ckrk_tol", ODE_TOL, |call| with_tolerances(call, CKRK)),
    row("ode_bdf", ODE, |call| with_defaults(call, STIFF)),
    row("ode_bdf_tol", ODE_TOL, |call| with_tolerances(call, STIFF)),
    row("ode_adams", ODE, |call| with_defaults(call, STIFF)),
    row("ode_adams_tol", ODE_TOL, |call| with_tolerances(call, STIFF)),
    row("ode_adjoint_tol_ctl", ODE_ADJOINT, with_adjoint_controls),
    row("dae", DAE, |call| with_defaults(call, RESIDUAL)),
    row("dae_tol", DAE_TOL, |call| with_tolerances(call, RESIDUAL)),
    row("integrate_ode_bdf", OLD, |call| on_arrays(call, STIFF)),
    row("integrate_ode_adams", OLD, |call| on_arrays(call, STIFF)),
    row("integrate_ode", old_rule!(""), |call| on_arrays(call, RK45)),
    row("integrate_ode_rk45", OLD, |call| on_arrays(call, RK45)),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    Explicit(Pair),
    Implicit(Equation),
}

impl Method {
    /// How many arguments come before the controls: the function, the start and the times.
    fn leading(self) -> usize {
        if self == RESIDUAL { 5 } else { 4 }
    }

    fn defaults(self) -> Tolerances {
        match self {
            Method::Explicit(_) => Tolerances { relative: 1e-6, absolute: 1e-6, steps: 1_000_000 },
            Method::Implicit(_) => {
                Tolerances { relative: 1e-10, absolute: 1e-10, steps: 100_000_000 }
            }
        }
    }
}

fn with_defaults(call: &Call, method: Method) -> Result<Value> {
    integrate(call, method, method.defaults(), &call.arguments[method.leading()..])
}

fn with_tolerances(call: &Call, method: Method) -> Result<Value> {
    let (controls, further) = call.arguments[method.leading()..].split_at(3);
    integrate(call, method, tolerances(controls)?, further)
}

fn on_arrays(call: &Call, method: Method) -> Result<Value> {
    let (further, controls) = call.arguments[4..].split_at(3);
    let tolerances = if controls.is_empty() { method.defaults() } else { tolerances(controls)? };
    integrate(call, method, tolerances, further)
}

/// The gradient comes from forward sensitivities here too, at the finest of the tolerances.
fn with_adjoint_controls(call: &mut Call) -> Result<Value> {
    let (controls, further) = call.arguments[4..].split_at(11);
    let mut finest = [f64::INFINITY; 2];
    for (k, value) in controls[..6].iter().enumerate() {
        if !value.is_scalar() && value.dims() != call.arguments[1].dims() {
            return Err(Fault::fatal("there must be an absolute tolerance for each state"));
        }
        for &x in value.reals() {
            let tolerance = control(&x.into(), Domain::POSITIVE_FINITE, "a tolerance")?;
            finest[k % 2] = finest[k % 2].min(tolerance);
        }
    }
    let tolerances =
        Tolerances { relative: finest[0], absolute: finest[1], steps: most_steps(&controls[6])? };
    Domain::POSITIVE.check("the number of steps between checkpoints", controls[7].real())?;
    let choices = ["the interpolation polynomial", "the forward solver", "the backward solver"];
    for (value, what) in controls[8..].iter().zip(choices) {
        let choice = value.integer()?;
        if !(1..=2).contains(&choice) {
            return Err(Fault::fatal(format!("{what} is {choice}, but must be 1 or 2")));
        }
    }
    integrate(call, STIFF, tolerances, further)
}

fn tolerances(controls: &[Value]) -> Result<Tolerances> {
    Ok(Tolerances {
        relative: control(&controls[0], Domain::POSITIVE_FINITE, "the relative tolerance")?,
        absolute: control(&controls[1], Domain::POSITIVE_FINITE, "the absolute tolerance")?,
        steps: most_steps(&controls[2])?,
    })
}

fn integrate(
    call: &Call,
    method: Method,
    tolerances: Tolerances,
    further: &[Value],
) -> Result<Value> {
    let [function, start @ .., initial_time, times] = &call.arguments[..method.leading()] else {
        unreachable!("the signature has these arguments")
    };
    check_problem(start, initial_time.real(), times, further)?;
    let (state, times) = (&start[0], times.reals());
    let states = state.reals().len();
    let varies = |x: &Real| call.has_gradient && x.node().is_some();
    let mut columns = Columns {
        parameters: 0,
        initial_states: (0..states).filter(|&i| varies(&state.reals()[i])).collect(),
        initial_time: varies(&initial_time.real()),
        times: times.iter().any(varies),
    };
    let mut needs_jacobian = columns.count() > 0 || matches!(method, Method::Implicit(_));
    for argument in further {
        for_each_leaf(argument, &mut |leaf| needs_jacobian |= leaf.reals().iter().any(varies));
    }
    let closure = Request {
        callback: callback(function),
        variables: &[std::slice::from_ref(initial_time), start].concat(),
        differentiated: 1..1 + if needs_jacobian { start.len() * states } else { 0 },
        further,
        values: states,
        has_gradient: call.has_gradient,
        optimise: call.optimise,
    }
    .closure()?;
    columns.parameters = closure.function.parameters();
    element_count(&[times.len(), states, 1 + columns.count()])?;

    let own = start.iter().chain([initial_time]).flat_map(Value::reals).chain(times);
    let problem = Problem { method, tolerances, states, times: times.len(), columns };
    let solution = solve(problem, &own.copied().collect::<Vec<_>>(), closure)?;
    Ok(Value::shaped(Scalar::Real, state.form(), &[times.len(), states], solution))
}

fn check_problem(
    start: &[Value],
    initial_time: Real,
    times: &Value,
    further: &[Value],
) -> Result<()> {
    for (value, what) in start.iter().zip(["the initial state", "the initial derivative"]) {
        Domain::FINITE.check_all(what, value, false)?;
    }
    Domain::FINITE.check("the initial time", initial_time)?;
    Domain::FINITE.check_all("the times", times, false)?;
    let mut leaves = Vec::new();
    further.iter().for_each(|argument| for_each_leaf(argument, &mut |leaf| leaves.push(leaf)));
    for leaf in leaves {
        Domain::FINITE.check_all("an argument of the system", leaf, false)?;
    }
    if start[0].reals().is_empty() {
        return Err(Fault::fatal("the initial state is empty"));
    }
    if start.iter().any(|value| value.dims() != start[0].dims()) {
        return Err(Fault::fatal("the initial state and its derivative differ in size"));
    }
    let &first = times.reals().first().ok_or_else(|| Fault::fatal("there are no output times"))?;
    for &[earlier, later] in times.reals().array_windows() {
        require(earlier.le(later), || {
            format!("the times must be in order, but {later} follows {earlier}")
        })?;
    }
    require(initial_time.lt(first), || {
        format!("the initial time is {initial_time}, but must be before the first time, {first}")
    })
}

/// Its own inputs are the start, the initial time and the output times.
struct Problem {
    method: Method,
    tolerances: Tolerances,
    states: usize,
    times: usize,
    columns: Columns,
}

enum Integrator {
    Explicit(Box<RungeKutta>),
    Implicit(Box<Bdf>),
}

impl Solver for Problem {
    const NAME: &'static str = "differential_equation";

    type Space = (Integrator, Trajectory);

    fn outputs(&self) -> usize {
        self.times * self.states
    }

    fn space(&self) -> Self::Space {
        let trajectory = Trajectory::new(self.states, self.times, self.columns.clone());
        let integrator = match self.method {
            Method::Explicit(pair) => {
                Integrator::Explicit(Box::new(RungeKutta::new(pair, self.tolerances, &trajectory)))
            }
            Method::Implicit(equation) => {
                Integrator::Implicit(Box::new(Bdf::new(equation, self.tolerances, &trajectory)))
            }
        };
        (integrator, trajectory)
    }

    fn solve(
        &self,
        system: &mut Instance,
        own: &[f64],
        output: &mut [f64],
        (integrator, trajectory): &mut Self::Space,
    ) -> Outcome {
        let (start, times) = own.split_at(own.len() - self.times - 1);
        match integrator {
            Integrator::Explicit(method) => method.solve(system, start, times, trajectory)?,
            Integrator::Implicit(method) => method.solve(system, start, times, trajectory)?,
        }
        trajectory.finish(system, times, output)
    }

    fn add_adjoints(
        &self,
        seeds: &[f64],
        own: &mut [f64],
        parameters: &mut [f64],
        (_, trajectory): &mut Self::Space,
    ) {
        let (start, times) = own.split_at_mut(own.len() - self.times - 1);
        trajectory.add_adjoints(seeds, start, times, parameters);
    }
}

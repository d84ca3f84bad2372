//! Solvers of differential and algebraic equations, and quadrature.
//!
//! Each works on a [`System`], which gives its values and sparse Jacobian together, and finds the
//! derivatives of the solution in the system's parameters. None allocates once it is set up.

mod bdf;
mod linear;
mod mode;
mod quad;
mod quadrature;
mod root;
mod runge_kutta;
mod trajectory;

pub use bdf::{Bdf, Equation};
pub use mode::ModeFinder;
pub use quadrature::Quadrature;
pub use root::{RootFinder, RootOptions, Search};
pub use runge_kutta::{Pair, RungeKutta};
pub use trajectory::{Columns, Tolerances, Trajectory};

/// A function of the solver's variables and of parameters that stay fixed during a solve.
pub trait System {
    /// Where the solver writes the point: first any variables that need no derivative, like time.
    fn variables(&mut self) -> &mut [f64];

    fn evaluate(&mut self) -> Outcome<Linearisation<'_>>;
}

/// The row and the column of each entry of a Jacobian that may be other than zero.
pub type Pattern = [(u32, u32)];

/// A system's values and derivatives at one point.
pub struct Linearisation<'a> {
    pub values: &'a [f64],
    pub in_variables: Jacobian<'a>,
    pub in_parameters: Jacobian<'a>,
}

#[derive(Clone, Copy)]
pub struct Jacobian<'a> {
    pub pattern: &'a Pattern,
    pub partials: &'a [f64],
}

impl Jacobian<'_> {
    /// Each entry's row, column and value.
    #[inline(always)]
    pub fn entries(self) -> impl Iterator<Item = (usize, usize, f64)> {
        let entries = self.pattern.iter().zip(self.partials);
        entries.map(|(&(row, column), &partial)| (row as usize, column as usize, partial))
    }
}

/// A copy of a [`Jacobian`], which outlives the next evaluation.
#[derive(Default)]
struct SavedJacobian(Vec<(usize, usize, f64)>);

impl SavedJacobian {
    fn save(&mut self, jacobian: Jacobian) {
        self.0.clear();
        self.0.extend(jacobian.entries());
    }

    fn entries(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        self.0.iter().copied()
    }

    /// `sum += J x`.
    fn add_product(&self, x: &[f64], sum: &mut [f64]) {
        self.entries().for_each(|(i, j, partial)| sum[i] += partial * x[j]);
    }

    /// `sum += J' x`.
    fn add_transposed_product(&self, x: &[f64], sum: &mut [f64]) {
        self.entries().for_each(|(i, j, partial)| sum[j] += partial * x[i]);
    }
}

pub type Outcome<T = ()> = Result<T, Failure>;

/// Why a solver gave up.
#[derive(Clone, Copy, Debug)]
pub enum Failure {
    /// The system refused the latest point, and knows why.
    System,
    /// The start is not finite, or the times or limits are out of order.
    Arguments,
    /// The steps allowed did not reach this time.
    TooManySteps(f64),
    /// No step from this time was small enough.
    Stalled(f64),
    TooManyIterations,
    /// The search ended with a residual of this norm.
    NoRoot(f64),
    /// The objective is not finite at the start, or no step raises it.
    NoMode,
    /// The quadrature ended with this relative error.
    Inexact(f64),
    /// The integrand or a derivative of it is not finite here.
    NotFinite(f64),
}

//! Typed statements and declarations.

use super::{Call, Callee, Expression, Index, Slot};
use crate::library::Row;
use crate::library::constraints::Structure;
use crate::syntax::Span;
use crate::value::{Form, Scalar, Type};

#[derive(Clone)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone)]
pub enum StatementKind {
    Declare(Box<Declaration>),
    /// `value` has the target's type, and is evaluated in full before anything is stored. (In the
    /// removed form `x[a][b] = ...`, one of the two may be a row vector and the other a vector.)
    Assign {
        target: Target,
        value: Expression,
    },
    /// `place += value` and its kin: stores `operator(place, value)`, which has the place's type.
    Compound {
        place: Place,
        operator: &'static Row,
        value: Expression,
    },
    /// `target +=` the sum of a scalar or of any container.
    IncrementTarget(Expression),
    /// `jacobian +=`, likewise.
    IncrementJacobian(Expression),
    /// `~`. `density` is an [`ExpressionKind::Call`](super::ExpressionKind::Call) whose first
    /// argument is the variate.
    Tilde {
        density: Expression,
        truncation: Option<Box<Truncation>>,
    },
    /// A call of a `void` function.
    Call(Call),
    /// Conditions, here and in `While`, are integers.
    If {
        condition: Expression,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    While {
        condition: Expression,
        body: Vec<Statement>,
    },
    /// Inclusive. As in Stan's C++, `last` is evaluated again before each iteration.
    For {
        slot: Slot,
        first: Expression,
        last: Expression,
        body: Vec<Statement>,
    },
    /// Over an array's first dimension, a vector's elements, or a matrix's along its rows.
    ForEach {
        slot: Slot,
        container: Expression,
        body: Vec<Statement>,
    },
    Block(Vec<Statement>),
    Profile {
        name: String,
        /// The position of the name in [`Program::profiles`](super::Program::profiles).
        number: usize,
        body: Vec<Statement>,
    },
    Break,
    Continue,
    Return(Option<Expression>),
    Print(Vec<Printable>),
    Reject(Vec<Printable>),
    FatalError(Vec<Printable>),
}

#[derive(Clone)]
pub enum Printable {
    Text(String),
    Value(Expression),
}

/// The left side of `=`.
#[derive(Clone)]
pub enum Target {
    Place(Place),
    /// `(a, b) = ...`.
    Unpack(Vec<Target>),
}

/// A variable or a part of one.
#[derive(Clone)]
pub struct Place {
    pub slot: Slot,
    pub path: Vec<Step>,
    pub type_: Type,
    pub span: Span,
}

#[derive(Clone)]
pub enum Step {
    /// Adjacent brackets are merged, so only a `Part` can follow, and only after single indexes.
    Index(Vec<Index>),
    /// A tuple's part, counted from 0.
    Part(usize),
}

/// `T[lower, upper]`, with at least one bound.
///
/// If any element of the variate is outside the bounds, the target gains negative infinity.
/// Otherwise, with `F(x)` for `cumulative` at `x` and the density's other arguments (the values
/// already computed, promoted to `types`), the target loses:
///
/// | Bounds | Amount |
/// | --- | --- |
/// | lower | `F(lower)`, where `F` is the `_lccdf` |
/// | upper | `F(upper)`, where `F` is the `_lcdf` |
/// | both | `log_diff_exp(F(upper), F(lower))`, where `F` is the `_lcdf` |
///
/// If `types[0]` is `int`, `F(lower)` means `F(lower - 1)`. If the variate is a container and no
/// other argument is, the amount is multiplied by the variate's size.
#[derive(Clone)]
pub struct Truncation {
    /// The bounds have the type `types[0]`.
    pub lower: Option<Expression>,
    pub upper: Option<Expression>,
    pub cumulative: Callee,
    /// The types that `cumulative` takes.
    pub types: Vec<Type>,
    /// There are two bounds and some arguments are containers: the amount is summed over their
    /// elements, and `types` are those of the elements.
    pub elementwise: bool,
}

#[derive(Clone)]
pub struct Declaration {
    pub name: String,
    pub slot: Slot,
    pub type_: Type,
    pub sized: SizedType,
    /// The initial value, of the declared type. It may read the variable itself.
    pub value: Option<Expression>,
    /// The whole statement, which may declare several variables.
    pub span: Span,
    pub name_span: Span,
}

/// A type with its sizes, which are integers, and its constraints.
#[derive(Clone)]
pub struct SizedType {
    /// The array's dimensions, outermost first.
    pub dimensions: Vec<Expression>,
    pub element: Element,
}

#[derive(Clone)]
pub enum Element {
    /// There are `form.rank()` sizes, even for `cov_matrix[K]`.
    Numeric {
        form: Form,
        scalar: Scalar,
        sizes: Vec<Expression>,
        constraint: Box<Constraint>,
    },
    Tuple(Vec<SizedType>),
}

/// A bound, offset or multiplier is a scalar or has the type of the whole [`SizedType`], array
/// dimensions included. It is real wherever the variable is.
#[derive(Clone)]
pub enum Constraint {
    None,
    /// At least one is present.
    Bounds {
        lower: Option<Expression>,
        upper: Option<Expression>,
    },
    /// At least one is present.
    Affine {
        offset: Option<Expression>,
        multiplier: Option<Expression>,
    },
    Structured(Structure),
}

impl Constraint {
    pub fn structure(&self) -> Option<Structure> {
        match *self {
            Self::Structured(structure) => Some(structure),
            Self::None | Self::Bounds { .. } | Self::Affine { .. } => None,
        }
    }
}

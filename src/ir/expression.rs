//! Typed expressions, and the level that decides which constants a density drops.

use std::ops::BitOr;

use super::Slot;
use crate::library::Row;
use crate::syntax::Span;
use crate::value::Type;

/// Whether Stan's C++ would give an expression an autodiff type. `~` and `_lupdf` drop the terms
/// in which no argument has one, whatever the values turn out to be.
///
/// The top bit means always. Bit `k` means if argument `k` of the enclosing function has one;
/// the bits after those of the arguments stand likewise for the call's [`leaves`](Call::leaves).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Level(pub u64);

impl Level {
    pub const DATA: Level = Level(0);
    /// Also the frame mask of the program's blocks.
    pub const PARAMETER: Level = Level(1 << 63);

    /// The level of a function's argument. Those from the 63rd on share a bit.
    pub fn argument(position: usize) -> Level {
        Level(1 << position.min(62))
    }

    /// The frame mask of a call, given which of its arguments are parameters.
    pub fn frame(arguments: impl IntoIterator<Item = bool>) -> Level {
        let parameters =
            arguments.into_iter().enumerate().filter(|&(_, is_parameter)| is_parameter);
        parameters.fold(Level::PARAMETER, |mask, (position, _)| mask | Level::argument(position))
    }

    pub fn is_parameter(self, frame: Level) -> bool {
        self.0 & frame.0 != 0
    }
}

impl BitOr for Level {
    type Output = Level;

    fn bitor(self, other: Level) -> Level {
        Level(self.0 | other.0)
    }
}

#[derive(Clone)]
pub struct Expression {
    pub kind: ExpressionKind,
    /// For [`ExpressionKind::Function`], the type that the function returns.
    pub type_: Type,
    pub level: Level,
    pub span: Span,
    /// Unique in the program.
    pub id: u32,
}

#[derive(Clone)]
pub enum ExpressionKind {
    Int(i32),
    Real(f64),
    /// `2.5i`.
    Imaginary(f64),
    Variable(Slot),
    /// Widens the elements (`int` to `real` to `complex`) to those of this expression's type,
    /// through arrays and tuples.
    Promote(Box<Expression>),
    /// A function or an operator.
    Call(Call),
    /// A user's function as the argument of a higher-order one. `unnormalised` is as in [`Call`].
    Function {
        index: usize,
        unnormalised: bool,
    },
    /// `&&` on integers; the right side runs only if needed.
    And(Box<Expression>, Box<Expression>),
    /// `||` on integers; the right side runs only if needed.
    Or(Box<Expression>, Box<Expression>),
    /// `condition ? then : otherwise`. Both arms have this expression's type.
    Conditional {
        condition: Box<Expression>,
        then: Box<Expression>,
        otherwise: Box<Expression>,
    },
    /// `x[i][j]` has been merged into `x[i, j]` wherever `i` is a single index.
    Index {
        container: Box<Expression>,
        indexes: Vec<Index>,
    },
    /// A tuple's part, counted from 0.
    Part {
        tuple: Box<Expression>,
        part: usize,
    },
    /// `{a, b}`: at least one element, all of one type.
    Array(Vec<Expression>),
    /// `[a, b]` of scalars, all real or all complex; perhaps empty.
    RowVector(Vec<Expression>),
    /// `[a, b]` of row vectors, all real or all complex.
    Matrix(Vec<Expression>),
    Tuple(Vec<Expression>),
    /// `target()`.
    Target,
}

#[derive(Clone)]
pub struct Call {
    pub callee: Callee,
    /// Already promoted to the signature that matched.
    pub arguments: Vec<Expression>,
    /// The level of each part, at any depth, of the arguments that are tuples or arrays of them.
    pub leaves: Vec<Level>,
    /// The callee drops constants if the caller's frame does. Set for `~`, `_lupdf`, `_lupmf` and
    /// a user's `_lp` function; any other callee keeps them.
    pub unnormalised: bool,
}

#[derive(Clone, Copy)]
pub enum Callee {
    Library(&'static Row),
    /// An index into the program's functions.
    User(usize),
}

/// One position between brackets. Values count from 1.
#[derive(Clone)]
pub enum Index {
    /// An `int`, which removes the dimension.
    Single(Expression),
    /// An `array[] int`.
    Multiple(Expression),
    /// `first:last`, inclusive. An absent end is that of the dimension.
    Range { first: Option<Expression>, last: Option<Expression> },
}

//! The rule language for library signatures: a row's rules and a call's argument types go in;
//! the cheapest promotion of those arguments and the result's type come out.
//!
//! Rules are separated by `;`, and each is `arguments -> result`:
//!
//! ```text
//! real, real -> real; vector|row_vector -> real; real[], int -> $1; -> real
//! ```
//!
//! The rule that needs the fewest promotions (`int` to `real` to `complex`) wins, and the earliest
//! among equals. Arguments are promoted before the call, so where a rule says `real` or `real[]`
//! the function never sees integers.
//!
//! | Pattern | Matches |
//! | --- | --- |
//! | `int`, `real`, `complex`, `vector`, `complex_matrix`, ... | that type |
//! | `T[]`, `T[,]` | an array of `T` with exactly that many dimensions |
//! | `T[+]`, `T[*]` | an array of `T` of any depth; with `*`, also `T` itself |
//! | `A\|B`, `(A\|B)[]` | either |
//! | `reals` | `real\|real[]\|vector\|row_vector` |
//! | `ints` | `int\|int[]` |
//! | `vectors` | `vector\|row_vector\|vector[]\|row_vector[]` |
//! | `real_form` | `real\|vector\|row_vector\|matrix` |
//! | `complex_form` | `complex\|complex_vector\|complex_row_vector\|complex_matrix` |
//! | `any` | `int\|real_form\|complex_form` |
//! | `$2` | the type of argument 2, after promotion |
//! | `real($2)`, `complex($2)` | the shape of argument 2 with those elements |
//! | `int($2)` | integers of the shape of argument 2: a matrix gives `int[,]` |
//! | `tuple(A, B)` | a tuple of those parts |
//! | `data T` | a `T` that does not depend on parameters (an argument or a tuple's part) |
//!
//! A result is any pattern that stands for one type, such as `$1[]` or `tuple(matrix, vector)`,
//! or `rng(real)` or `rng(int)`: a scalar, or an array if any argument is a container.
//!
//! One word stands for each kind of elementwise function:
//!
//! | Word | Rules | Example |
//! | --- | --- | --- |
//! | `unary` | `real_form[*] -> $1` | `exp` is `unary; complex -> complex` |
//! | `unary_int` | `int[*] -> $1` | `abs` is `unary_int; unary; complex_to_real` |
//! | `unary_complex` | `complex_form[*] -> $1` | `conj` |
//! | `complex_to_real` | `complex_form[*] -> real($1)` | `get_real` |
//! | `binary` | two equal types, or one and a `real` | `atan2` |
//! | `binary_int` | the same for integers | `choose` |
//! | `binary_complex` | the same for complex numbers | `pow` is `binary; binary_complex` |
//! | `binary_int_real` | integers, then reals of that shape; either may be a scalar | `lmgamma` |
//! | `binary_real_int` | the same in the other order | `ldexp` |
//!
//! `fn(parameters): result` is a user's function, and `density fn` also admits one that ends in
//! `_lpdf` or `_lpmf`. A `data` parameter means that the function *may* declare it so. A final
//! `...` stands for further parameters. Their values are the call's trailing arguments (`...`) or
//! the parts of one tuple (`tuple(...)`), after that function and before any other:
//!
//! ```text
//! ode_rk45          fn(real, vector, ...): vector, vector, real, real[], ... -> vector[]
//! reduce_sum        density fn($2, data int, data int, ...): real,
//!                       (int|real_form)[+], int, ... -> real
//! map_rect          fn(vector, vector, data real[], data int[]): vector,
//!                       vector, vector[], data real[,], data int[,] -> vector
//! laplace_marginal  fn(vector, ...): real, tuple(...), data int,
//!                       fn(...): matrix, tuple(...) -> real
//! ```

mod expansion;
mod listing;
mod matching;
mod parse;

pub use matching::{Argument, Bound, Callback, Match, Parameter, promotion_cost};

use crate::value::{Scalar, Type};

/// The parsed rules of one row. Parse them only for the rows that a program names.
#[derive(Clone, Debug)]
pub struct Rules {
    rules: Vec<Rule>,
    /// Whether one of them is `unary`, for which Stan also lists integer arguments.
    has_unary: bool,
}

#[derive(Clone, Debug)]
struct Rule {
    arguments: Vec<Pattern>,
    /// Whether further arguments are forwarded to the function argument.
    variadic: bool,
    result: Pattern,
}

#[derive(Clone, Debug)]
enum Pattern {
    Exact(Type),
    /// `reals` and the like: the name is kept for listings.
    Class(&'static str, Box<Pattern>),
    Either(Vec<Pattern>),
    /// `least` array dimensions around the element, or more if `open`.
    Array {
        element: Box<Pattern>,
        least: usize,
        open: bool,
    },
    /// The type of another argument (counted from 0), perhaps with other elements.
    Like {
        argument: usize,
        scalar: Option<Scalar>,
    },
    Tuple(Vec<Pattern>),
    Data(Box<Pattern>),
    Function(Box<FunctionPattern>),
    /// `tuple(...)`.
    Forwarded,
    /// `rng(real)` or `rng(int)`.
    Draws(Scalar),
}

#[derive(Clone, Debug)]
struct FunctionPattern {
    parameters: Vec<Pattern>,
    variadic: bool,
    admits_density: bool,
    result: Pattern,
}

impl Rules {
    /// Whether any rule forwards arguments to a user's function. Stan forbids overloading those.
    pub fn is_variadic(&self) -> bool {
        let forwards = |pattern: &Pattern| matches!(pattern, Pattern::Forwarded);
        self.rules.iter().any(|rule| rule.variadic || rule.arguments.iter().any(forwards))
    }

    /// Whether any rule takes a user's function.
    pub fn is_higher_order(&self) -> bool {
        let mut patterns = self.rules.iter().flat_map(|rule| &rule.arguments);
        patterns.any(|pattern| matches!(pattern, Pattern::Function(_)))
    }

    /// Whether Stan lists exactly these argument types, so that a user cannot define them again.
    pub fn lists(&self, types: &[Type]) -> bool {
        (self.has_unary && matches!(types, [Type::Numeric { scalar: Scalar::Int, .. }]))
            || self.match_types(types).is_some_and(|matched| matched.cost == 0)
    }

    /// The best match for data arguments of these types.
    pub fn match_types(&self, types: &[Type]) -> Option<Match> {
        let arguments: Vec<_> = types.iter().map(|type_| Argument::value(type_, true)).collect();
        self.best_match(&arguments)
    }
}

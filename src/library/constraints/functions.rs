//! The transforms as functions: `*_constrain`, `*_jacobian` and `*_unconstrain`.

use super::Structure::{self, *};
use super::{Constraint, Kind};
use crate::graph::{Fault, Result, Sum};
use crate::library::{Call, Row, row};
use crate::value::{Dims, Form, Scalar, Value};

const ONE_SETTING: &str = "real_form[*], real -> $1; real_form[*], $1 -> $1";
const TWO_SETTINGS: &str = "real_form[*], real, real -> $1; real_form[*], real, $1 -> $1;
    real_form[*], $1, real -> $1; real_form[*], $1, $1 -> $1";
const VECTORS: &str = "vector[*] -> $1";
const MATRICES: &str = "matrix[*] -> $1";
const EITHER: &str = "(vector|matrix)[*] -> $1";

/// A rule for each depth of array, where the result's form is not the argument's.
macro_rules! at_any_depth {
    ($from:literal, $sizes:literal, $to:literal) => {
        at_any_depth!($from, $sizes, $to:
            "[]" "[,]" "[,,]" "[,,,]" "[,,,,]" "[,,,,,]" "[,,,,,,]")
    };
    ($from:literal, $sizes:literal, $to:literal: $($array:literal)*) => {
        concat!($from, $sizes, " -> ", $to, $("; ", $from, $array, $sizes, " -> ", $to, $array),*)
    };
}

const TO_SQUARE: &str = at_any_depth!("vector", ", int", "matrix");
const TO_RECTANGLE: &str = at_any_depth!("vector", ", int, int", "matrix");
const TO_VECTOR: &str = at_any_depth!("matrix", "", "vector");

/// Three rows for each transform, given its rules each way and its kind for a call's arguments.
macro_rules! transforms {
    ($($name:literal $forward:ident $backward:ident $kind:expr;)*) => {&[$(
        row(concat!($name, "_constrain"), $forward, |call| {
            constrain($kind(call), call.arguments, None)
        }),
        row(concat!($name, "_jacobian"), $forward, |call| {
            constrain($kind(call), call.arguments, call.jacobian.as_deref_mut())
        }),
        row(concat!($name, "_unconstrain"), $backward, |call| {
            unconstrain($kind(call), &call.arguments[0])
        }),
    )*]};
}

pub const ROWS: &[Row] = transforms! {
    "lower_bound" ONE_SETTING ONE_SETTING bounds(Some(1), None);
    "upper_bound" ONE_SETTING ONE_SETTING bounds(None, Some(1));
    "lower_upper_bound" TWO_SETTINGS TWO_SETTINGS bounds(Some(1), Some(2));
    "offset_multiplier" TWO_SETTINGS TWO_SETTINGS affine;
    "ordered" VECTORS VECTORS structured(Ordered);
    "positive_ordered" VECTORS VECTORS structured(PositiveOrdered);
    "simplex" VECTORS VECTORS structured(Simplex);
    "unit_vector" VECTORS VECTORS structured(UnitVector);
    "sum_to_zero" EITHER EITHER structured(SumToZero);
    "stochastic_column" MATRICES MATRICES structured(ColumnStochastic);
    "stochastic_row" MATRICES MATRICES structured(RowStochastic);
    "cholesky_factor_corr" TO_SQUARE TO_VECTOR structured(CholeskyFactorCorr);
    "cholesky_factor_cov" TO_RECTANGLE TO_VECTOR structured(CholeskyFactorCov);
    "corr_matrix" TO_SQUARE TO_VECTOR structured(CorrMatrix);
    "cov_matrix" TO_SQUARE TO_VECTOR structured(CovMatrix);
};

/// Bounds that are the arguments at these places.
fn bounds(lower: Option<usize>, upper: Option<usize>) -> impl Fn(&Call) -> Kind {
    move |call| {
        let argument = |place: usize| call.arguments[place].clone();
        Kind::Bounds { lower: lower.map(argument), upper: upper.map(argument) }
    }
}

fn affine(call: &Call) -> Kind {
    let [_, offset, multiplier] = call.args();
    Kind::Affine { offset: Some(offset.clone()), multiplier: Some(multiplier.clone()) }
}

fn structured(structure: Structure) -> impl Fn(&Call) -> Kind {
    move |_| Kind::Structured(structure)
}

fn constrain(kind: Kind, arguments: &[Value], jacobian: Option<&mut Sum>) -> Result<Value> {
    let free = &arguments[0];
    let Kind::Structured(structure) = kind else {
        return Constraint::on(kind, free).constrain(free.reals(), jacobian);
    };
    let (array, given) = free.dims().split_at(free.array_dims().len());
    let sizes: Dims = match structure {
        Ordered | PositiveOrdered | UnitVector => given.into(),
        Simplex | SumToZero => given.iter().map(|size| size + 1).collect(),
        ColumnStochastic => [given[0] + 1, given[1]][..].into(),
        RowStochastic => [given[0], given[1] + 1][..].into(),
        CholeskyFactorCorr | CholeskyFactorCov | CorrMatrix | CovMatrix => {
            let rows = arguments[1].size("the number of rows")?;
            [rows, arguments[arguments.len() - 1].size("the number of columns")?][..].into()
        }
    };
    let needed = structure.free_shape(&sizes)?.1;
    if &needed[..] != given && !array.contains(&0) {
        return Err(Fault::fatal(format!(
            "a result of size {sizes:?} needs {} free values, but there are {}",
            needed[0], given[0]
        )));
    }
    let form = if sizes.len() == 2 { Form::Matrix } else { Form::Vector };
    let dims = array.iter().copied().chain(sizes).collect();
    Constraint { kind, scalar: Scalar::Real, form, dims }.constrain(free.reals(), jacobian)
}

fn unconstrain(kind: Kind, value: &Value) -> Result<Value> {
    let Kind::Structured(structure) = kind else {
        let free = Constraint::on(kind, value).unconstrain("x", value)?;
        return Ok(value.with_numbers(Scalar::Real, free));
    };
    let (array, sizes) = value.dims().split_at(value.array_dims().len());
    let (form, free_sizes) = structure.free_shape(sizes)?;
    let dims: Dims = array.iter().copied().chain(free_sizes).collect();
    Ok(Value::shaped(Scalar::Real, form, &dims, structure.unconstrain("x", value)?))
}

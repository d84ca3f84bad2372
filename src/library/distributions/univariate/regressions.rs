//! Generalised linear models: a plain distribution whose parameter is `α + x β`.

use smallvec::SmallVec;

use super::counts::{NEG_BINOMIAL_2_LOG, POISSON_LOG, add_inverse_factorial, add_log_mean_terms};
use super::declaration::{Argument, Distribution, SCALE, variate};
use super::density::{ALL, B, Y};
use super::trials::{BERNOULLI_LOGIT, BINOMIAL_LOGIT};
use super::unbounded::NORMAL;
use super::vectorise::{self, same_length};
use crate::graph::Result;
use crate::library::algebra::Matrix;
use crate::library::domain::Domain;
use crate::library::elementwise::zip;
use crate::library::{Call, Row, row};
use crate::value::{Form, Scalar, Value};

pub const ROWS: &[Row] = &[
    row(
        "normal_id_glm_lpdf",
        "real|vector, matrix, real|vector, vector, real|vector -> real;
         vector, row_vector, real|vector, vector, real|vector -> real",
        |call| log_density(call, &NORMAL_ID, 1),
    ),
    row("bernoulli_logit_glm_lpmf", ONE_COUNT, |call| log_density(call, &BERNOULLI_LOGIT, 1)),
    row("bernoulli_logit_glm_rng", "matrix|row_vector, vector, vector -> int[]", |call| {
        let arguments = [predictor(call.args())?];
        let rng = call.rng.as_deref_mut();
        let mut plain = Call { arguments: &arguments, rng, jacobian: None, ..*call };
        vectorise::draw(&mut plain, &BERNOULLI_LOGIT)
    }),
    row(
        "binomial_logit_glm_lpmf",
        "int, int, matrix, real|vector, vector -> real;
         int, int[], matrix, real, vector -> real;
         int[], int, matrix, real, vector -> real;
         int[], int[], matrix|row_vector, real|vector, vector -> real",
        |call| log_density(call, &BINOMIAL_LOGIT, 2),
    ),
    row("poisson_log_glm_lpmf", ONE_COUNT, |call| log_density(call, &POISSON_LOG, 1)),
    row(
        "neg_binomial_2_log_glm_lpmf",
        "ints, matrix, real|vector, vector, real -> real;
         int[], row_vector, real|vector, vector, real -> real",
        |call| log_density(call, &NEG_BINOMIAL_2_LOG_GLM, 1),
    ),
];

const ONE_COUNT: &str = "ints, matrix, real|vector, vector -> real;
                         int[], row_vector, real|vector, vector -> real";

const NORMAL_ID: Distribution = Distribution {
    arguments: &[
        variate(Domain::FINITE).implied(),
        Argument::new("the linear predictor", Domain::FINITE).implied(),
        SCALE,
    ],
    ..NORMAL
};

/// Unlike the plain form, Stan always drops `log y!` here, and takes `φ log φ` with the terms of `φ`
/// but never its negative.
const NEG_BINOMIAL_2_LOG_GLM: Distribution = Distribution {
    density: |density, [y, eta, phi, _]| {
        add_inverse_factorial(density, Y, y);
        add_log_mean_terms(density, y, eta, phi);
        if !density.keeps(B) {
            density.subtract_product(ALL, phi, || phi.log());
        }
    },
    ..NEG_BINOMIAL_2_LOG
};

/// `α + x β`: a vector, unless `x` is a single row and `α` a scalar.
fn predictor([x, alpha, beta]: &[Value; 3]) -> Result<Value> {
    same_length(
        ("a row of predictors", x.shape().1),
        ("the coefficient vector", beta.reals().len()),
    )?;
    let product = Matrix::of(x).times(&Matrix::of(beta))?;
    let product = match x.form() {
        Form::RowVector => Value::Real(product.reals()[0]),
        _ => product.into_value(Form::Vector),
    };
    if !product.is_scalar() && !alpha.is_scalar() {
        let rows = ("a column of predictors", product.reals().len());
        same_length(rows, ("the intercept", alpha.reals().len()))?;
    }
    zip(&product, alpha, Scalar::Real, |product, alpha| Ok(product + alpha))
}

/// The log density of a call whose arguments from `first` on are `x`, `α` and `β`.
fn log_density(call: &Call, of: &Distribution, first: usize) -> Result<Value> {
    let (before, rest) = call.arguments.split_at(first);
    let (linear, after) = rest.split_first_chunk().expect("the signature has x, alpha and beta");
    let mut arguments: SmallVec<[Value; 3]> = before.into();
    arguments.push(predictor(linear)?);
    arguments.extend(after.iter().cloned());
    // The bits of `x`, `α` and `β` become the predictor's one, and the later bits move down.
    let parameters = call.parameters & ((1 << first) - 1)
        | u64::from(call.parameters >> first & 0b111 != 0) << first
        | call.parameters >> (first + 3) << (first + 1);
    let plain = Call { arguments: &arguments, parameters, rng: None, jacobian: None, ..*call };
    vectorise::log_density(&plain, of)
}

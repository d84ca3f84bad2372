//! Link functions, and arithmetic on the logarithms of probabilities.

use smallvec::SmallVec;

use super::{ARGUMENT, AT_MOST_ONE, SECOND, checked, checked_or_nan};
use crate::graph::{Fault, Result, Sum, log_sum_exp};
use crate::library::domain::Domain;
use crate::library::{Call, Row, row};
use crate::value::{Form, Real, Value};

pub const ROWS: &[Row] = &[
    lifted!("logit", |p| p.logit()),
    lifted!("inv_logit", |x| x.inv_logit()),
    lifted!("inv_cloglog", |x| -(-x.exp()).expm1()),
    lifted!("Phi", |x| checked(Domain::NOT_NAN, ARGUMENT, x)?.phi()),
    lifted!("Phi_approx", |x| (x * (0.07056 * x.square() + 1.5976)).inv_logit()),
    lifted!("log_inv_logit", |x| x.log_inv_logit()),
    lifted!("log1m_inv_logit", |x| x.log1m_inv_logit()),
    lifted!("log1p_exp", |x| x.log1p_exp()),
    lifted!("log1m_exp", |x| x.log1m_exp()),
    lifted!("log_sum_exp", |a, b| log_sum_exp(&[a, b])),
    lifted!("log_diff_exp", |a, b| a.log_diff_exp(b)),
    // inv_logit(a) - inv_logit(b) = inv_logit(a) * (1 - inv_logit(b)) * (1 - exp(b - a))
    lifted!("log_inv_logit_diff", |a, b| {
        a.log_inv_logit() + b.log1m_inv_logit() + (b - a).log1m_exp()
    }),
    lifted!("lmultiply", |a, b| a * a.equals(0.0).and(b.equals(0.0)).select(1.0, b).log()),
    lifted!("binary_log_loss", "binary_int_real", |y, p| binary_log_loss(y, p)?),
    row("log_mix", "real, real, real -> real", log_mix_of_two),
    row("log_mix", "real[]|vector|row_vector, real[]|vectors -> real", log_mix),
];

fn binary_log_loss(outcome: Real, chance: Real) -> Result<Real> {
    let failed = outcome.equals(0.0);
    checked_or_nan(AT_MOST_ONE, SECOND, failed.select(chance, 0.0))?;
    Ok(-match failed.known() {
        Some(0.0) => chance.log(),
        Some(_) => chance.log1m(),
        None => failed.select(chance.log1m(), chance.log()),
    })
}

/// `log(theta * exp(a) + (1 - theta) * exp(b))`.
fn log_mix_of_two(call: &mut Call) -> Result<Value> {
    let [theta, a, b] = call.args();
    // Each failure makes the result NaN.
    Domain::NOT_NAN.check_all("the first log density", a, call.feeds_target)?;
    Domain::NOT_NAN.check_all("the second log density", b, call.feeds_target)?;
    Domain::PROBABILITY.check_all("the proportion", theta, call.feeds_target)?;
    let theta = theta.real();
    Ok(log_sum_exp(&[theta.log() + a.real(), theta.log1m() + b.real()]).into())
}

/// `log(sum(theta .* exp(lambda)))`, summed over `lambda` if that is an array of vectors.
fn log_mix(call: &mut Call) -> Result<Value> {
    let [theta, lambda] = call.args();
    let (count, components) = match (lambda.form(), lambda.dims()) {
        (Form::Vector | Form::RowVector, &[count, components]) => (count, components),
        _ => (1, lambda.reals().len()),
    };
    let proportions = theta.reals().len();
    if count > 0 && components != proportions {
        return Err(Fault::fatal(format!(
            "there are {proportions} proportions, but {components} log densities"
        )));
    }
    Domain::PROBABILITY.check_all("the proportions", theta, false)?;
    Domain::FINITE.check_all("the log densities", lambda, false)?;
    let log_theta: SmallVec<[Real; 8]> = theta.reals().iter().map(|theta| theta.log()).collect();
    let mut total = Sum::new();
    for i in 0..count {
        let densities = &lambda.reals()[i * components..];
        let terms: SmallVec<[Real; 8]> =
            log_theta.iter().zip(densities).map(|(&weight, &density)| weight + density).collect();
        total.add(log_sum_exp(&terms));
    }
    Ok(total.total().into())
}

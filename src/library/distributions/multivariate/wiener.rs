//! The time at which a diffusion first reaches its upper boundary.
//!
//! The arguments are `y | alpha, tau, beta, delta`, and then the variability of the drift, of the
//! bias and of the non-decision time. A final precision is ignored: results are always finer.

use super::{number_at, number_count, term_count};
use crate::graph::{Result, require, require_within};
use crate::library::distributions::terms::{ALL, Terms};
use crate::library::domain::Domain;
use crate::library::{Call, Row, row};
use crate::ops::{Special, special};
use crate::value::{Real, Value};

const DENSITY: &str = "reals, reals, reals, reals, reals -> real;
    real|vector, $1, $1, $1, $1, $1 -> real;
    real|vector, $1, $1, $1, $1, $1, data real -> real;
    real|vector, $1, $1, $1, $1, $1, $1, $1 -> real;
    real|vector, $1, $1, $1, $1, $1, $1, $1, data real -> real";
const TAIL: &str = "real|vector, $1, $1, $1, $1 -> real;
    real|vector, $1, $1, $1, $1, data real -> real;
    real|vector, $1, $1, $1, $1, $1, $1, $1 -> real;
    real|vector, $1, $1, $1, $1, $1, $1, $1, data real -> real";

pub const ROWS: &[Row] = &[
    row("wiener_lpdf", DENSITY, |call| {
        let (given, domains) = match call.arguments.len() {
            5 => (5, &FIVE_ARGUMENT_DOMAINS[..]),
            // An odd count ends in the precision.
            count => (count - count % 2, &DOMAINS[..]),
        };
        total(call, &special::WIENER_LOG_DENSITY, &domains[..given])
    }),
    row("wiener_lcdf_unnorm", TAIL, |call| tail(call, &special::WIENER_LOG_BEFORE)),
    row("wiener_lccdf_unnorm", TAIL, |call| tail(call, &special::WIENER_LOG_AFTER)),
];

const TIMES: &str = "the reaction time";
const SEPARATION: (&str, Domain) = ("the boundary separation", Domain::POSITIVE_FINITE);
const DRIFT: (&str, Domain) = ("the drift rate", Domain::FINITE);
const INSIDE: Domain = Domain::new(Domain::POSITIVE.low, 1f64.next_down(), "above 0 and below 1");

const DOMAINS: [(&str, Domain); 8] = [
    (TIMES, Domain::POSITIVE_FINITE),
    SEPARATION,
    ("the non-decision time", Domain::NON_NEGATIVE_FINITE),
    ("the bias", INSIDE),
    DRIFT,
    ("the variability of the drift rate", Domain::NON_NEGATIVE_FINITE),
    ("the variability of the bias", Domain::PROBABILITY),
    ("the variability of the non-decision time", Domain::NON_NEGATIVE_FINITE),
];

/// The density with no variability draws its lines a little differently.
const FIVE_ARGUMENT_DOMAINS: [(&str, Domain); 5] = [
    (TIMES, Domain::POSITIVE),
    SEPARATION,
    ("the non-decision time", Domain::POSITIVE_FINITE),
    ("the bias", Domain::PROBABILITY),
    DRIFT,
];

fn tail(call: &Call, function: &'static Special) -> Result<Value> {
    total(call, function, &DOMAINS[..if call.arguments.len() < 8 { 5 } else { 8 }])
}

/// The sum of `function` over as many leading arguments as there are `domains`. The rest are 0.
fn total(call: &Call, function: &'static Special, domains: &[(&str, Domain)]) -> Result<Value> {
    let arguments = &call.arguments[..domains.len()];
    let mut counts = [("", None); 8];
    for ((argument, &(what, domain)), count) in arguments.iter().zip(domains).zip(&mut counts) {
        domain.check_all(what, argument, false)?;
        *count = ("elements of one argument", number_count(argument));
    }
    let mut terms = Terms::new(call);
    for n in 0..term_count(&counts)? {
        let at = |k: usize| arguments.get(k).map_or(Real::ZERO, |argument| number_at(argument, n));
        let [y, a, t0, w, v, sv, sw, st0] = std::array::from_fn(at);
        let time = y - t0;
        require_within(time, Domain::POSITIVE.low, Real::INFINITY, || {
            format!("{TIMES} is {y}, but must be greater than the non-decision time, {t0}")
        })?;
        if !sw.is(0.0) {
            require((0.5 * sw).lt(w.min(1.0 - w)), || {
                format!("a bias of {w} with a variability of {sw} reaches a boundary")
            })?;
        }
        terms.add(ALL, 1.0, || Real::special(function, &[time, a, w, v, sv, sw, st0]));
    }
    Ok(terms.total())
}

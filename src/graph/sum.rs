//! Operations of many operands: sums, dot products and `log_sum_exp`.

use smallvec::SmallVec;

use super::recorder::push;
use super::{Op, Real};

/// The terms that a [`Sum`] holds before it makes a node of them.
const BATCH: usize = 30;
/// How many of the latest terms a [`Sum`] looks among for the same node.
const LOOK_BACK: usize = 4;

/// A running total that makes one node for many terms. Known terms are added at once.
#[derive(Clone, Debug, Default)]
pub struct Sum {
    known: f64,
    /// The total of the earlier batches, then pairs of weight and node.
    operands: SmallVec<[Real; 9]>,
}

impl Sum {
    pub fn new() -> Sum {
        Sum::default()
    }

    #[inline]
    #[track_caller]
    pub fn add(&mut self, term: Real) {
        self.add_weighted(1.0, term);
    }

    #[inline]
    #[track_caller]
    pub fn add_weighted(&mut self, weight: f64, term: Real) {
        match term.known() {
            Some(x) => self.known += weight * x,
            None => self.add_node(weight, term),
        }
    }

    #[track_caller]
    fn add_node(&mut self, weight: f64, node: Real) {
        if self.operands.is_empty() {
            self.operands.push(Real::ZERO);
        }
        for pair in self.operands[1..].chunks_exact_mut(2).rev().take(LOOK_BACK) {
            // Weights of opposite sign stay apart: inf - inf is not a multiple of inf.
            if pair[1] == node && pair[0].known().is_some_and(|earlier| earlier * weight > 0.0) {
                pair[0] += weight;
                return;
            }
        }
        if self.operands.len() > 2 * BATCH {
            self.operands[0] = push(Op::Dot, &self.operands);
            self.operands.truncate(1);
        }
        self.operands.extend([Real::new(weight), node]);
    }

    #[track_caller]
    pub fn total(&self) -> Real {
        let traced = match self.operands[..] {
            [] => return Real::new(self.known),
            [earlier, weight, node] if earlier.is(0.0) => weight * node,
            _ => push(Op::Dot, &self.operands),
        };
        traced + self.known
    }
}

#[track_caller]
pub fn sum(terms: impl IntoIterator<Item = Real>) -> Real {
    // Apart from the `Sum`, the known part stays in a register.
    let (mut known, mut total) = (0.0, Sum::new());
    for term in terms {
        match term.known() {
            Some(x) => known += x,
            None => total.add_node(1.0, term),
        }
    }
    Sum { known, ..total }.total()
}

/// The sum of the products of the pairs, as one node.
#[track_caller]
pub fn dot(pairs: impl IntoIterator<Item = (Real, Real)>) -> Real {
    let mut known = 0.0;
    let mut operands: SmallVec<[Real; 17]> = SmallVec::new();
    operands.push(Real::ZERO);
    for (a, b) in pairs {
        match (a.known(), b.known()) {
            (Some(a), Some(b)) => known += a * b,
            (None, Some(_)) => operands.extend([b, a]),
            _ => operands.extend([a, b]),
        }
    }
    operands[0] = Real::new(known);
    match operands[..] {
        [known] => known,
        [known, a, b] => a * b + known,
        _ => push(Op::Dot, &operands),
    }
}

/// `log(sum(exp(x)))`, which is -inf for no terms.
#[track_caller]
pub fn log_sum_exp(terms: &[Real]) -> Real {
    if let Some(terms) = Real::all_known(terms) {
        return Real::new(known_log_sum_exp(terms));
    }
    let possible: SmallVec<[Real; 8]> =
        terms.iter().copied().filter(|x| !x.is(f64::NEG_INFINITY)).collect();
    match possible[..] {
        [x] => x,
        [a, b] => a.log_sum_exp(b),
        _ => push(Op::LogSumExp, &possible),
    }
}

pub(super) fn known_log_sum_exp(terms: &[f64]) -> f64 {
    let largest = terms.iter().fold(f64::MIN, |largest, &x| largest.max(x)).min(f64::MAX);
    largest + terms.iter().map(|x| (x - largest).exp()).sum::<f64>().ln()
}

//! The target as a weighted sum of the nodes that must be computed.
//!
//! Repeated observations are one node, so they become a multiplicity, and `sum(y * log(rate))`
//! becomes one weight: sufficient statistics, with no pattern for any distribution.

use std::collections::BTreeMap;

use crate::graph::{NodeId, Op, Real, Store};
use crate::ops::{Binary, Primitive};

/// A constant from this size up costs the small value beside it too many digits to be moved.
pub(super) const LARGE_SHIFT: f64 = 1e5;

#[derive(Clone, Default)]
pub(super) struct WeightedSum {
    pub constant: f64,
    /// In order of id.
    pub terms: Vec<(NodeId, f64)>,
}

impl WeightedSum {
    pub fn of(x: Real) -> WeightedSum {
        WeightedSum {
            constant: x.known().unwrap_or(0.0),
            terms: x.node().map(|id| (id, 1.0)).into_iter().collect(),
        }
    }

    /// Makes this the one node `op(x)` as a sum of its operands. False if that is not linear in
    /// them, with finite weights.
    pub fn read(&mut self, op: Op, x: &[Real]) -> bool {
        self.constant = 0.0;
        self.terms.clear();
        match op {
            Op::Add => self.add(Real::ONE, x[0]) && self.add(Real::ONE, x[1]),
            Op::Subtract => self.add(Real::ONE, x[0]) && self.add(-Real::ONE, x[1]),
            Op::Multiply => self.add(x[1], x[0]),
            Op::Primitive(Primitive::Binary(Binary::Divide)) => {
                x[1].known().is_some() && self.add(1.0 / x[1], x[0])
            }
            Op::Dot => {
                self.add(Real::ONE, x[0])
                    && x[1..].chunks_exact(2).all(|pair| self.add(pair[0], pair[1]))
            }
            _ => false,
        }
    }

    fn add(&mut self, weight: Real, x: Real) -> bool {
        let Some(weight) = weight.known().filter(|weight| weight.is_finite()) else { return false };
        match x.node() {
            Some(id) => self.terms.push((id, weight)),
            None => self.constant += weight * x.known().unwrap_or(f64::NAN),
        }
        true
    }
}

/// Dissolves every linear node that feeds nothing but the target. `others` are the graph's other roots.
pub(super) fn dissolve(
    nodes: &Store,
    target: Real,
    others: impl Iterator<Item = Real>,
) -> WeightedSum {
    let mut needed = vec![false; nodes.count()];
    others.filter_map(Real::node).for_each(|id| needed[id as usize] = true);
    let (mut swept, mut operands) = (nodes.count(), Vec::new());
    dissolve_unless(nodes, target, |id, is_linear| {
        for user in (id as usize + 1..swept).rev() {
            if needed[user] {
                nodes.read(user as NodeId, &mut operands);
                operands.iter().filter_map(|x| x.node()).for_each(|x| needed[x as usize] = true);
            }
        }
        swept = id as usize + 1;
        needed[id as usize] |= !is_linear;
        needed[id as usize]
    })
}

/// `stays` is asked about each node reached, from the last to the first, and told if it could go.
pub(super) fn dissolve_unless(
    nodes: &Store,
    total: Real,
    mut stays: impl FnMut(NodeId, bool) -> bool,
) -> WeightedSum {
    let mut result = WeightedSum::of(total);
    let mut pending: BTreeMap<NodeId, f64> = result.terms.drain(..).collect();
    let (mut operands, mut inner) = (Vec::new(), WeightedSum::default());
    while let Some((id, weight)) = pending.pop_last() {
        let is_linear = inner.read(nodes.read(id, &mut operands), &operands)
            && (weight.abs() == 1.0 || inner.constant.abs() < LARGE_SHIFT)
            && inner.terms.iter().all(|&(_, inner)| (weight * inner).is_normal() || inner == 0.0);
        if stays(id, is_linear) {
            result.terms.push((id, weight));
        } else {
            result.constant += weight * inner.constant;
            inner
                .terms
                .iter()
                .for_each(|&(id, inner)| *pending.entry(id).or_default() += weight * inner);
        }
    }
    result.terms.reverse();
    result.terms.shrink_to_fit();
    result
}

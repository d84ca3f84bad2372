//! Derivatives as nodes, so that they can be planned like anything else and differentiated again.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::pullback::Pullback;
use super::recorder::{apply_block, set_site, site, with_recorder};
use super::{NodeId, Op, Real, Sum};
use crate::ops::Primitive;

/// The derivatives of `output` in each of `inputs`, which are nodes that do not depend on one another.
///
/// Calling it on each entry of a gradient gives a Hessian. A derivative that is zero whatever the
/// point comes back as a known zero.
pub fn gradient(output: Real, inputs: &[Real]) -> Vec<Real> {
    if output.node().is_none() {
        return vec![Real::ZERO; inputs.len()];
    }
    let wanted: BTreeSet<NodeId> = inputs.iter().filter_map(|input| input.node()).collect();
    let (between, masked) = nodes_between(&wanted, output);
    let mut adjoints: BTreeMap<NodeId, Sum> = BTreeMap::new();
    if let Some(id) = output.node() {
        adjoints.entry(id).or_default().add(Real::ONE);
    }
    let (outer_site, mut x) = (site(), Vec::new());
    for &id in between.iter().rev().filter(|id| !wanted.contains(id)) {
        let (op, node_site) =
            with_recorder(|recorder| (recorder.nodes.read(id, &mut x), recorder.nodes.site(id)));
        set_site(outer_site.then(node_site));
        let total = |id| adjoints.get(&id).map_or(Real::ZERO, Sum::total);
        let (value, adjoint) = (Real::from_node(id), total(id));
        let pulled_back = match op {
            Op::Block(number) => {
                let block = with_recorder(|recorder| recorder.nodes.block(number).clone());
                let seeds = (1..=block.outputs() as NodeId).map(|k| total(id + k));
                let input: Vec<Real> = x.iter().copied().chain(seeds).collect();
                apply_block(Arc::new(Pullback { block, inputs: x.len() }), &input)
            }
            Op::Input | Op::Output => continue,
            _ if adjoint.is(0.0) => continue,
            _ => Vec::new(),
        };
        for (k, operand) in x.iter().enumerate() {
            let Some(operand) = operand.node().filter(|operand| between.contains(operand)) else {
                continue;
            };
            let partial = match op {
                Op::Block(_) => {
                    adjoints.entry(operand).or_default().add(pulled_back[k]);
                    continue;
                }
                Op::Subtract if k == 1 => -Real::ONE,
                Op::Multiply => x[1 - k],
                Op::Dot if k > 0 => x[if k % 2 == 1 { k + 1 } else { k - 1 }],
                Op::LogSumExp => (x[k] - value).exp(),
                Op::Primitive(primitive) => primitive.partial(k, &x, value),
                Op::Add | Op::Subtract | Op::Dot | Op::Input | Op::Output => Real::ONE,
            };
            let may_be_nan = masked && !partial.known().is_some_and(f64::is_finite);
            if !partial.is(0.0) {
                let term =
                    if may_be_nan { adjoint.times_unless_zero(partial) } else { adjoint * partial };
                adjoints.entry(operand).or_default().add(term);
            }
        }
    }
    set_site(outer_site);
    inputs
        .iter()
        .map(|input| input.node().and_then(|id| adjoints.get(&id)).map_or(Real::ZERO, Sum::total))
        .collect()
}

/// The nodes on paths from `inputs` to `output`, and whether one of them chooses between values.
fn nodes_between(inputs: &BTreeSet<NodeId>, output: Real) -> (BTreeSet<NodeId>, bool) {
    let first = inputs.first().copied().unwrap_or(NodeId::MAX);
    with_recorder(|recorder| {
        let (mut ancestors, mut operands) = (BTreeSet::new(), Vec::new());
        let mut pending: Vec<NodeId> = output.node().into_iter().collect();
        while let Some(id) = pending.pop() {
            if id >= first && ancestors.insert(id) && !inputs.contains(&id) {
                recorder.nodes.read(id, &mut operands);
                pending.extend(operands.iter().filter_map(|operand| operand.node()));
            }
        }
        let (mut between, mut selects) = (BTreeSet::new(), false);
        for id in ancestors {
            let op = recorder.nodes.read(id, &mut operands);
            if inputs.contains(&id)
                || operands.iter().filter_map(|x| x.node()).any(|x| between.contains(&x))
            {
                between.insert(id);
                selects |= op == Op::Primitive(Primitive::Select);
            }
        }
        (between, selects)
    })
}

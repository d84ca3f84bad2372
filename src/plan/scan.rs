//! Linear recurrences: `x[t] = input[t] + rate[t] * x[t - 1]`, as in GARCH, ARMA and running sums.
//!
//! The inputs and rates are computed in batches beforehand, which leaves one multiplication and one
//! addition a step.

use rustc_hash::FxHashMap;

use super::columns::compact;
use super::dag::{Dag, Index, Kind, NONE, Term};
use super::interval::Interval;

/// Shorter chains, on average, are quicker as scalar steps.
const SHORTEST_CHAIN: usize = 24;

/// The sums of one group as chains, if each reads at most one other, once, and is so read.
pub(super) fn chains(
    dag: &Dag,
    nodes: &[Index],
    is_inside: impl Fn(Index) -> bool,
) -> Option<Vec<Vec<Index>>> {
    let mut chains: Vec<Vec<Index>> = Vec::new();
    let mut chain_ending_at = FxHashMap::default();
    for &node in nodes {
        let mut inside = dag.operands(node).filter(|&operand| is_inside(operand));
        let chain = match (dag.node(node).kind, inside.next(), inside.next()) {
            (Kind::Sum, Some(before), None) => chain_ending_at.remove(&before)?,
            (Kind::Sum, None, _) => {
                chains.push(Vec::new());
                chains.len() - 1
            }
            _ => return None,
        };
        chains[chain].push(node);
        chain_ending_at.insert(node, chain);
    }
    (chains.iter().all(|chain| chain.len() >= 2) && nodes.len() >= SHORTEST_CHAIN * chains.len())
        .then_some(chains)
}

/// The columns of a chain's inputs and rates. The sums that they need are added to `sums`.
pub(super) fn split(
    dag: &mut Dag,
    chain: &[Index],
    [input_sums, rate_sums]: &mut [Vec<Index>; 2],
) -> [Vec<Index>; 2] {
    let (mut inputs, mut rates) = (Vec::new(), Vec::new());
    let mut last_rate: Option<(Term, Index)> = None;
    for (&before, &index) in [NONE].iter().chain(chain).zip(chain) {
        let (node, mut terms) = (*dag.node(index), dag.terms(index).to_vec());
        if let Some(place) =
            terms.iter().position(|term| term.factors().any(|factor| factor == before))
        {
            let Term { weight, a, b } = terms.remove(place);
            let rate = Term { weight, a: if a == before { b } else { a }, b: NONE };
            let rate_node = match last_rate {
                Some((same, node)) if same == rate => node,
                _ if rate.a == NONE => dag.constant(weight),
                _ if weight == 1.0 => rate.a,
                _ => {
                    *rate_sums.push_mut(dag.add(Kind::Sum, node.site, 0.0, &[rate], Interval::ANY))
                }
            };
            last_rate = Some((rate, rate_node));
            rates.push(rate_node);
        }
        inputs.push(match terms[..] {
            [] => dag.constant(node.shift),
            [Term { weight: 1.0, a, b: NONE }] if node.shift == 0.0 => a,
            _ => *input_sums.push_mut(dag.add(
                Kind::Sum,
                node.site,
                node.shift,
                &terms,
                Interval::ANY,
            )),
        });
    }
    [inputs, rates].map(compact)
}

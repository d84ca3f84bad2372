//! Recognises a term of the target as a weighted square of an affine form.

use super::{DIVIDE, Factor, Row, SQUARE};
use crate::graph::{NodeId, Op, Real, Store};
use crate::plan::weights::{LARGE_SHIFT, WeightedSum};

/// A node with this many uses is shared by the rows, and no part of any one.
const POPULAR: u8 = 16;
/// The operands that one row may expand to; fewer once many rows have proved too long.
const LONGEST_ROW: [usize; 2] = [1024, 64];

/// Reads terms of the target as rows.
#[derive(Default)]
pub(super) struct Reader {
    /// Counted when first needed.
    uses: Vec<u8>,
    /// How many rows have been given up as too long.
    pub long_rows: usize,
    operands: Vec<Real>,
    inner: WeightedSum,
    pending: Vec<(NodeId, f64)>,
}

impl Reader {
    fn uses(&mut self, nodes: &Store, id: NodeId) -> u8 {
        if self.uses.is_empty() {
            self.uses = vec![0; nodes.count()];
            let mut operands = Vec::new();
            for user in nodes.inputs()..nodes.count() {
                nodes.read(user as NodeId, &mut operands);
                for used in operands.iter().filter_map(|x| x.node()) {
                    self.uses[used as usize] = self.uses[used as usize].saturating_add(1);
                }
            }
        }
        self.uses.get(id as usize).copied().unwrap_or(1)
    }

    pub(super) fn read(&mut self, nodes: &Store, term: (NodeId, f64), row: &mut Row) -> bool {
        self.peel(nodes, term, row) && self.expand(nodes, row.node, &mut row.form)
    }

    /// Takes the square and the factors, inside and outside it, off a term.
    pub(super) fn peel(
        &mut self,
        nodes: &Store,
        (mut id, mut weight): (NodeId, f64),
        row: &mut Row,
    ) -> bool {
        row.scale.factors.clear();
        let mut squared = false;
        loop {
            let op = nodes.op(id);
            if ![SQUARE, DIVIDE, Op::Multiply].contains(&op) {
                break;
            }
            nodes.read(id, &mut self.operands);
            let (Some(a), b) = (self.operands[0].node(), self.operands[self.operands.len() - 1])
            else {
                break;
            };
            let divides = op == DIVIDE;
            match (b.known(), b.node()) {
                (Some(c), _) => {
                    weight *= c.powi(if divides { -1 } else { 1 } * if squared { 2 } else { 1 })
                }
                (_, Some(b)) if b == a && !divides && !squared => squared = true,
                (_, Some(b)) if b != a && row.scale.factors.len() < 2 => {
                    let swap = !divides && self.uses(nodes, a) > self.uses(nodes, b);
                    let (rest, node) = if swap { (b, a) } else { (a, b) };
                    if self.uses(nodes, node) < 3 {
                        break;
                    }
                    row.scale.factors.push(Factor { node, divides, squared });
                    id = rest;
                    continue;
                }
                _ => break,
            }
            id = a;
        }
        (row.node, row.weight, row.scale.negative) = (id, weight.abs(), weight < 0.0);
        squared && (1e-100..1e100).contains(&row.weight)
    }

    /// Writes a node as a sum of atoms, in order of id.
    fn expand(&mut self, nodes: &Store, root: NodeId, form: &mut WeightedSum) -> bool {
        form.constant = 0.0;
        form.terms.clear();
        self.pending.clear();
        self.pending.push((root, 1.0));
        let mut budget = LONGEST_ROW[usize::from(self.long_rows > 64)];
        while let Some((id, weight)) = self.pending.pop() {
            let is_linear = self.inner.read(nodes.read(id, &mut self.operands), &self.operands);
            let stays_whole = is_linear && id != root && {
                let uses = self.uses(nodes, id);
                (uses > 1 && self.inner.constant.abs() >= LARGE_SHIFT)
                    || (uses >= POPULAR && self.inner.terms.len() > 2)
            };
            if !is_linear || stays_whole {
                form.terms.push((id, weight));
                continue;
            }
            let Some(left) = budget.checked_sub(self.inner.terms.len()) else {
                self.long_rows += 1;
                return false;
            };
            budget = left;
            form.constant += weight * self.inner.constant;
            self.pending
                .extend(self.inner.terms.iter().rev().map(|&(id, inner)| (id, weight * inner)));
        }
        form.terms.sort_unstable_by_key(|&(id, _)| id);
        form.terms.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            kept.1 += if same { next.1 } else { 0.0 };
            same
        });
        form.terms.iter().map(|&(_, weight)| weight).chain([form.constant]).all(|x| x.abs() < 1e50)
    }
}

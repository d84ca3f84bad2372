//! Whether a batch runs across its columns, as vectors, or row by row: a few rows that need gathers
//! are quicker as scalar steps.

use super::Emitter;
use crate::ops::{Binary, Primitive, Unary};
use crate::plan::columns::Columns;
use crate::plan::dag::{Index, Kind};
use crate::plan::runs::stretches;
use crate::tape::costs::both_passes::*;

/// A stage of up to this many nodes is expected to become machine code.
const MOST_COMPILED_NODES: usize = 3000;
/// A run of a gather, in gathered rows.
pub(super) const ROWS_PER_RUN: usize = 6;

impl Emitter<'_> {
    fn term_cost(&self) -> usize {
        if self.dag.len() <= MOST_COMPILED_NODES { COMPILED_TERM } else { SCALAR_TERM }
    }

    /// The fewest terms that repay an instruction.
    pub(super) fn fewest_terms(&self) -> usize {
        2 * INSTRUCTION / self.term_cost()
    }

    pub(super) fn is_quicker_as_vectors(&mut self, nodes: &[Index], columns: &Columns) -> bool {
        let len = nodes.len();
        let mut as_vectors = INSTRUCTION + columns.full.len() * (COLUMN + len * VECTOR_ROW);
        as_vectors += columns.rest.len() * LOOSE_TERM;
        for factors in columns.full.iter().flat_map(|column| [&column.a, &column.b]) {
            if factors.len() > 1 && !self.all_constant(factors) {
                let sources = self.slots_of(factors);
                as_vectors += if self.in_place(&sources).is_none() {
                    INSTRUCTION + len * GATHERED_ROW
                } else {
                    0
                };
            }
        }
        let terms: usize = nodes.iter().map(|&node| self.dag.terms(node).len()).sum();
        let as_scalars = match self.dag.node(nodes[0]).kind {
            Kind::Sum if terms < 8 * len => terms * self.term_cost(),
            Kind::Sum if as_vectors > terms * 2 * VECTOR_ROW => {
                let row_cost = |&node: &Index| {
                    let terms = self.terms(0, node);
                    let (stretches, singles) =
                        stretches(&terms, false, self.one(), self.fewest_terms());
                    stretches.len() * 2 * COLUMN
                        + terms.len() * VECTOR_ROW
                        + singles.len() * self.term_cost()
                };
                nodes.iter().map(row_cost).sum()
            }
            Kind::Sum | Kind::Primitive(Primitive::Select | Primitive::Outside) => {
                terms * SCALAR_TERM
            }
            Kind::Primitive(
                Primitive::Unary(Unary::Inv | Unary::Sqrt) | Primitive::Binary(Binary::Divide),
            ) => 2 * len * SCALAR_TERM,
            _ => (len - 1) * SCALAR_FUNCTION,
        };
        as_vectors < as_scalars
    }
}

//! Writes the rows of the triangles back into the graph.

use rustc_hash::FxHashMap;

use super::{DIVIDE, SQUARE, Scale, Site, append, append_sum};
use crate::graph::{NodeId, Op, Real, Store};
use crate::math::Triangle;
use crate::plan::weights::WeightedSum;

/// The reduced rows, as nodes. Lists keep the order of first use, so that a plan never varies.
#[derive(Default)]
pub(super) struct Totals {
    /// Whether the buckets are so many that their rows should be batched across them.
    site_per_row: bool,
    squares: Vec<(Scale, WeightedSum)>,
    square_numbers: FxHashMap<Scale, usize>,
    pools: Vec<(Scale, Vec<NodeId>, Triangle)>,
    pool_numbers: FxHashMap<(Scale, Vec<NodeId>), usize>,
}

impl Totals {
    pub fn new(buckets: usize) -> Totals {
        Totals { site_per_row: buckets >= 8, ..Totals::default() }
    }

    /// Takes the rows of a triangle over `atoms` and 1, of which the first `own` atoms are its own.
    pub(super) fn add_bucket(
        &mut self,
        nodes: &mut Store,
        scale: &Scale,
        atoms: &[NodeId],
        own: usize,
        triangle: &[f64],
    ) {
        let rows = || triangle.chunks_exact(atoms.len() + 1);
        let is_pooled = |row: &[f64]| row[..own].iter().all(|&x| x == 0.0);
        for (i, row) in rows().filter(|row| !is_pooled(row)).enumerate() {
            // With a weight of 1, the centre's own terms merge into the row.
            let unit = if i == 0 { row[0] } else { 1.0 };
            let site = Site::Row as u64 + i.min(if self.site_per_row { 8 } else { 0 }) as u64;
            let row: Vec<f64> = row.iter().map(|x| x / unit).collect();
            let skipped = usize::from(i > 0);
            self.add_square(nodes, site, scale, &atoms[skipped..], &row[skipped..], unit * unit);
        }
        let used: Vec<usize> = (own..atoms.len())
            .filter(|&k| rows().any(|row| is_pooled(row) && row[k] != 0.0))
            .collect();
        let common: Vec<NodeId> = used.iter().map(|&k| atoms[k]).collect();
        let number =
            *self.pool_numbers.entry((scale.clone(), common.clone())).or_insert(self.pools.len());
        if number == self.pools.len() {
            self.pools.push((scale.clone(), common, Triangle::new(used.len() + 1)));
        }
        for row in rows().filter(|row| is_pooled(row)) {
            self.pools[number].2.add_row(used.iter().map(|&k| row[k]).chain([row[atoms.len()]]));
        }
    }

    fn add_square(
        &mut self,
        nodes: &mut Store,
        site: u64,
        scale: &Scale,
        atoms: &[NodeId],
        row: &[f64],
        weight: f64,
    ) {
        let number = *self.square_numbers.entry(scale.clone()).or_insert(self.squares.len());
        if number == self.squares.len() {
            self.squares.push((scale.clone(), WeightedSum::default()));
        }
        let (total, constant) = (&mut self.squares[number].1, row[atoms.len()]);
        if row[..atoms.len()].iter().all(|&x| x == 0.0) {
            total.constant += weight * constant * constant;
        } else {
            let form =
                append_sum(nodes, site, constant, atoms.iter().copied().zip(row.iter().copied()));
            total
                .terms
                .push((append(nodes, site << 8 | Site::Square as u64, SQUARE, &[form]), weight));
        }
    }

    pub(super) fn finish(mut self, nodes: &mut Store) -> Vec<(NodeId, f64)> {
        for (scale, atoms, triangle) in std::mem::take(&mut self.pools) {
            for row in triangle.finish().chunks_exact(atoms.len() + 1) {
                self.add_square(nodes, Site::Pooled as u64, &scale, &atoms, row, 1.0);
            }
        }
        let mut terms = Vec::new();
        for (scale, squares) in self.squares {
            let mut total = append_sum(nodes, Site::Total as u64, squares.constant, squares.terms);
            for factor in scale.factors {
                let mut node = Real::from_node(factor.node);
                if factor.squared {
                    node = nodes.append(Site::Scaled as u64, SQUARE, &[node]);
                }
                total = nodes.append(
                    Site::Scaled as u64,
                    if factor.divides { DIVIDE } else { Op::Multiply },
                    &[total, node],
                );
            }
            terms.extend(total.node().map(|id| (id, if scale.negative { -1.0 } else { 1.0 })));
        }
        terms
    }
}

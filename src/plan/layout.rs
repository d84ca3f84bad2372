//! Orders the rows of each batch, so that its users read consecutive slots and need no gather.
//!
//! Batches are visited from the last to the first. A column that names each of its nodes once
//! fixes their order. Nodes that no column has placed follow, with those of the same ancestry together.

use rustc_hash::FxHashMap;

use super::columns::ColumnFinder;
use super::dag::{Dag, Index, Kind};
use super::schedule::Batch;

const UNPLACED: u32 = u32::MAX;

struct Ranks {
    ranks: Vec<u32>,
    next: u32,
}

impl Ranks {
    /// Places those of the nodes that have no place yet. Unless `repeats`, a repeat cancels it all.
    fn place(&mut self, nodes: impl Iterator<Item = Index> + Clone, repeats: bool) {
        let first = self.next;
        for node in nodes.clone() {
            let rank = &mut self.ranks[node as usize];
            if *rank == UNPLACED {
                (*rank, self.next) = (self.next, self.next + 1);
            } else if *rank >= first && !repeats {
                return nodes.for_each(|node| {
                    let rank = &mut self.ranks[node as usize];
                    *rank = if *rank >= first { UNPLACED } else { *rank };
                });
            }
        }
    }
}

/// A hash of the sites that each node was computed through.
fn ancestries(dag: &Dag) -> Vec<u32> {
    let mut ancestries = vec![0u32; dag.len()];
    for index in 0..dag.len() as Index {
        if !matches!(dag.node(index).kind, Kind::Import(_) | Kind::Constant) {
            let inherited = dag
                .operands(index)
                .fold(0u32, |sum, operand| sum.wrapping_add(ancestries[operand as usize]));
            ancestries[index as usize] =
                (inherited.rotate_left(13) ^ dag.node(index).site).wrapping_mul(0x9E37_79B9);
        }
    }
    ancestries
}

pub(super) fn arrange(mut batches: Vec<Batch>, dag: &Dag) -> Vec<Batch> {
    let (ancestries, mut finder) = (ancestries(dag), ColumnFinder::default());
    let mut ranks = Ranks { ranks: vec![UNPLACED; dag.len()], next: 0 };
    for batch in batches.iter_mut().rev() {
        let (nodes, columns) = match batch {
            Batch::Rows { nodes, columns } => (nodes, columns),
            Batch::Scalars { by_slot, .. } => {
                by_slot.sort_by_key(|&node| (dag.node(node).site, ranks.ranks[node as usize]));
                continue;
            }
        };
        let mut first_seen = FxHashMap::default();
        nodes.sort_by_cached_key(|&node| match ranks.ranks[node as usize] {
            UNPLACED => (UNPLACED, *first_seen.entry(ancestries[node as usize]).or_insert(node)),
            rank => (rank, 0),
        });
        *columns = finder.find(dag, nodes);
        for factors in columns
            .full
            .iter()
            .flat_map(|column| [&column.a, &column.b])
            .filter(|factors| factors.len() > 1)
        {
            ranks.place(factors.iter().copied(), false);
        }
        if columns.full.is_empty() && dag.node(nodes[0]).kind != Kind::Sum {
            nodes
                .iter()
                .for_each(|&node| ranks.place(dag.terms(node).iter().map(|term| term.a), true));
        }
    }
    batches
}

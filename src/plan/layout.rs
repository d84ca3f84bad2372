//! Orders the rows of each batch, so that its users read consecutive slots and need no gather.
//!
//! Batches are visited from the last to the first. A column that names each of its nodes once asks
//! for them in its order, and the user that reads the most of a batch has its way first. Nodes that
//! nothing asks for follow, with those of the same ancestry together.

use rustc_hash::FxHashMap;

use super::columns::ColumnFinder;
use super::dag::{Dag, Index, Kind, NONE};
use super::schedule::Batch;

/// Some nodes of a batch, in the order in which one user reads them.
struct Request {
    user: usize,
    nodes: Vec<Index>,
}

struct Requests {
    /// Per node, the batch that gives it its slot.
    batch_of: Vec<u32>,
    by_batch: Vec<Vec<Request>>,
    /// Per node, the last column that named it.
    named_by: Vec<u32>,
    columns: u32,
    ranks: Vec<u32>,
}

impl Requests {
    /// Unless `may_repeat`, a column with a repeat needs a gather anyway, and asks for nothing.
    fn ask(&mut self, user: usize, column: &[Index], may_repeat: bool) {
        self.columns += 1;
        let mut repeats = |node: Index| {
            std::mem::replace(&mut self.named_by[node as usize], self.columns) == self.columns
        };
        if !may_repeat && column.iter().any(|&node| repeats(node)) {
            return;
        }
        for &node in column {
            let Some(requests) = self.by_batch.get_mut(self.batch_of[node as usize] as usize)
            else {
                continue;
            };
            match requests.last_mut() {
                Some(request) if request.user == user => request.nodes.push(node),
                _ => requests.push(Request { user, nodes: vec![node] }),
            }
        }
    }

    /// Ranks the nodes that were asked for. The others keep the rank `NONE`.
    fn grant(&mut self, batch: usize) {
        let mut requests = std::mem::take(&mut self.by_batch[batch]);
        requests.sort_by_key(|request| std::cmp::Reverse(request.nodes.len()));
        for (rank, &node) in (0..).zip(requests.iter().flat_map(|request| &request.nodes)) {
            self.ranks[node as usize] = self.ranks[node as usize].min(rank);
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
    let mut requests = Requests {
        batch_of: vec![NONE; dag.len()],
        by_batch: batches.iter().map(|_| Vec::new()).collect(),
        named_by: vec![0; dag.len()],
        columns: 0,
        ranks: vec![NONE; dag.len()],
    };
    for (
        number,
        Batch::Rows { nodes, .. }
        | Batch::Scan { nodes, .. }
        | Batch::Scalars { by_slot: nodes, .. },
    ) in (0..).zip(&batches)
    {
        nodes.iter().for_each(|&node| requests.batch_of[node as usize] = number);
    }
    for (number, batch) in batches.iter_mut().enumerate().rev() {
        requests.grant(number);
        let (nodes, columns) = match batch {
            Batch::Rows { nodes, columns } => (nodes, columns),
            Batch::Scan { inputs, rates, .. } => {
                [inputs, rates].into_iter().for_each(|column| requests.ask(number, column, false));
                continue;
            }
            Batch::Scalars { by_slot, .. } => {
                by_slot.sort_by_key(|&node| (dag.node(node).site, requests.ranks[node as usize]));
                continue;
            }
        };
        let mut first_seen = FxHashMap::default();
        nodes.sort_by_cached_key(|&node| match requests.ranks[node as usize] {
            NONE => (NONE, *first_seen.entry(ancestries[node as usize]).or_insert(node)),
            rank => (rank, 0),
        });
        *columns = finder.find(dag, nodes);
        for factors in columns
            .full
            .iter()
            .flat_map(|column| [&column.a, &column.b])
            .filter(|factors| factors.len() > 1)
        {
            requests.ask(number, factors, false);
        }
        if columns.full.is_empty() && dag.node(nodes[0]).kind != Kind::Sum {
            nodes.iter().for_each(|&node| {
                requests.ask(number, &dag.operands(node).collect::<Vec<_>>(), true)
            });
        }
    }
    batches
}

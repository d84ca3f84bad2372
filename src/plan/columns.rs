//! Reads a batch of nodes across: what each row has in the same place is a column.
//!
//! In a batch of sums, an operand that many rows share is a column of its own, with a weight of
//! zero where it is missing. That finds the matrix in `X * beta`, however it was written.

use rustc_hash::FxHashMap;

use super::dag::{Dag, Index, Kind, NONE, Term};

/// An operand that one row in this many has costs less as a whole column than as a gather.
const SPARSEST_SHARED: usize = 5;

/// Each list has an entry per row, or one for them all. `b` is empty if there is no second factor.
pub(super) struct Column {
    pub weights: Vec<f64>,
    pub a: Vec<Index>,
    pub b: Vec<Index>,
}

#[derive(Default)]
pub(super) struct Columns {
    pub full: Vec<Column>,
    /// The terms that only some rows have, with their rows.
    pub rest: Vec<(u32, Term)>,
}

/// One entry, if all are equal.
pub(super) fn compact<T: PartialEq>(mut entries: Vec<T>) -> Vec<T> {
    if entries.iter().all(|entry| *entry == entries[0]) {
        entries.truncate(1);
        entries.shrink_to_fit();
    }
    entries
}

#[derive(Default)]
pub(super) struct ColumnFinder {
    /// Per node: first how many rows have it as a plain term, then its place among the shared, from 1.
    marks: Vec<u32>,
}

/// The columns of terms whose factors come from the same sites.
#[derive(Default)]
struct Family {
    columns: Vec<usize>,
    row: u32,
    used_in_row: usize,
}

impl ColumnFinder {
    /// Runs `body` with the batch's shared operands, and a way to find a term's place among them.
    fn with_shared<T>(
        &mut self,
        dag: &Dag,
        nodes: &[Index],
        body: impl FnOnce(&[Index], &dyn Fn(&Term) -> Option<usize>) -> T,
    ) -> T {
        self.marks.resize(dag.len(), 0);
        let mut shared = Vec::new();
        for term in nodes.iter().flat_map(|&node| dag.terms(node)).filter(|term| term.b == NONE) {
            let count = &mut self.marks[term.a as usize];
            shared.extend((*count == 0).then_some(term.a));
            *count += 1;
        }
        shared.retain(|&operand| {
            let count = std::mem::take(&mut self.marks[operand as usize]) as usize;
            count >= nodes.len()
                || (count >= 2
                    && count * SPARSEST_SHARED >= nodes.len()
                    && dag.node(operand).range.is_finite())
        });
        shared.iter().zip(1..).for_each(|(&operand, place)| self.marks[operand as usize] = place);
        let marks = &self.marks;
        let result = body(&shared, &|term| {
            (marks[term.a as usize] as usize).checked_sub(1).filter(|_| term.b == NONE)
        });
        shared.iter().for_each(|&operand| self.marks[operand as usize] = 0);
        result
    }

    /// Splits sums by their number of terms, if that varies much.
    pub fn split_ragged(&mut self, dag: &Dag, nodes: Vec<Index>) -> Vec<Vec<Index>> {
        let is_even = |lengths: &[usize]| {
            lengths.iter().sum::<usize>()
                <= lengths.len() * (lengths.iter().min().unwrap_or(&0) + 2)
        };
        if is_even(&nodes.iter().map(|&node| dag.terms(node).len()).collect::<Vec<_>>()) {
            return vec![nodes];
        }
        let lengths: Vec<usize> = self.with_shared(dag, &nodes, |_, place| {
            nodes
                .iter()
                .map(|&node| dag.terms(node).iter().filter(|term| place(term).is_none()).count())
                .collect()
        });
        if is_even(&lengths) {
            return vec![nodes];
        }
        let mut rows: Vec<(usize, Index)> = lengths.into_iter().zip(nodes).collect();
        rows.sort_unstable();
        rows.chunk_by(|a, b| a.0 == b.0)
            .map(|rows| rows.iter().map(|row| row.1).collect())
            .collect()
    }

    /// No columns means that the nodes are better run one by one.
    pub fn find(&mut self, dag: &Dag, nodes: &[Index]) -> Columns {
        let (kind, arity) = (dag.node(nodes[0]).kind, dag.terms(nodes[0]).len());
        match kind {
            Kind::Block(_) => Columns::default(),
            Kind::LogSumExp if arity >= (4 * nodes.len()).max(8) => Columns::default(),
            Kind::Sum if nodes.len() == 1 || (nodes.len() < 4 && arity > 16) => Columns::default(),
            Kind::Sum => {
                self.with_shared(dag, nodes, |shared, place| align(dag, nodes, shared, place))
            }
            _ => {
                let operands =
                    |k: usize| compact(nodes.iter().map(|&node| dag.terms(node)[k].a).collect());
                let full = (0..arity)
                    .map(|k| Column { weights: Vec::new(), a: operands(k), b: Vec::new() })
                    .collect();
                Columns { full, rest: Vec::new() }
            }
        }
    }
}

fn align(
    dag: &Dag,
    nodes: &[Index],
    shared: &[Index],
    place: &dyn Fn(&Term) -> Option<usize>,
) -> Columns {
    let mut shared_weights = vec![vec![0.0; nodes.len()]; shared.len()];
    let mut families: FxHashMap<(u32, u32), Family> = FxHashMap::default();
    let mut others: Vec<Vec<(u32, Term)>> = Vec::new();
    let site = |factor: Index| if factor == NONE { NONE } else { dag.node(factor).site };
    for (row, &node) in (0..).zip(nodes) {
        for term in dag.terms(node) {
            if let Some(place) = place(term) {
                shared_weights[place][row as usize] += term.weight;
                continue;
            }
            let family = families.entry((site(term.a), site(term.b))).or_default();
            if family.row != row {
                (family.row, family.used_in_row) = (row, 0);
            }
            if family.used_in_row == family.columns.len() {
                family.columns.push(others.len());
                others.push(Vec::new());
            }
            others[family.columns[family.used_in_row]].push((row, *term));
            family.used_in_row += 1;
        }
    }
    let shared = shared.iter().zip(shared_weights).map(|(&a, weights)| Column {
        weights: compact(weights),
        a: vec![a],
        b: Vec::new(),
    });
    let mut columns = Columns { full: shared.collect(), rest: Vec::new() };
    for entries in others {
        if entries.len() < nodes.len() {
            columns.rest.extend(entries);
            continue;
        }
        let terms = || entries.iter().map(|entry| entry.1);
        columns.full.push(Column {
            weights: compact(terms().map(|term| term.weight).collect()),
            a: compact(terms().map(|term| term.a).collect()),
            b: compact(terms().map(|term| term.b).filter(|&b| b != NONE).collect()),
        });
    }
    // A scalar added to a short vector would stall the load of it.
    let fits = |&(_, term): &(u32, Term)| term.b == NONE && dag.node(term.a).range.is_finite();
    if nodes.len() <= 32 && columns.rest.len() <= 2 && columns.rest.iter().all(fits) {
        for (row, term) in columns.rest.drain(..) {
            let weights = (0..nodes.len() as u32)
                .map(|other| if other == row { term.weight } else { 0.0 })
                .collect();
            columns.full.push(Column { weights, a: vec![term.a], b: Vec::new() });
        }
    }
    columns
}

//! The plan with optimisation off: every node as it was recorded, one at a time. It is the oracle
//! that the optimised tape is tested against.

use rustc_hash::FxHashMap;

use super::dag::{Dag, Index, Kind, NONE, Roots, Term};
use super::interval::Interval;
use super::partition::Part;
use super::schedule::Batch;
use crate::graph::{Op, Real, Store};
use crate::tape::Slot;

struct Copier<F> {
    dag: Dag,
    copies: FxHashMap<Real, Index>,
    import: F,
}

impl<F: Fn(Real) -> (Slot, Interval)> Copier<F> {
    fn add(&mut self, kind: Kind, shift: f64, terms: &[Term]) -> Index {
        self.dag.add(kind, 0, shift, terms, Interval::ANY)
    }

    fn index(&mut self, x: Real) -> Index {
        match (self.copies.get(&x), x.known()) {
            (Some(&index), _) => index,
            (None, Some(constant)) => self.dag.constant(constant),
            (None, None) => self.add(Kind::Import((self.import)(x).0), 0.0, &[]),
        }
    }

    fn sum(&mut self, shift: f64, terms: impl Iterator<Item = (Real, f64)>) -> Option<Index> {
        let terms: Vec<Term> =
            terms.map(|(x, weight)| Term { weight, a: self.index(x), b: NONE }).collect();
        Some(self.add(Kind::Sum, shift, &terms))
    }
}

pub(super) fn copy(
    nodes: &Store,
    part: &Part,
    import: impl Fn(Real) -> (Slot, Interval),
) -> (Dag, Roots) {
    let mut copier =
        Copier { dag: Dag::for_about(part.nodes.len()), copies: FxHashMap::default(), import };
    let mut operands = Vec::new();
    for &id in &part.nodes {
        let op = nodes.read(id, &mut operands);
        let mut terms: Vec<Term> = operands.iter().map(|&x| Term::of(copier.index(x))).collect();
        let product = |pair: &[Term]| Term { b: pair[1].a, ..pair[0] };
        match op {
            Op::Subtract => terms[1].weight = -1.0,
            Op::Multiply => terms = vec![product(&terms)],
            Op::Dot => {
                terms =
                    [terms[0]].into_iter().chain(terms[1..].chunks_exact(2).map(product)).collect()
            }
            _ => {}
        }
        let kind = match op {
            Op::Input | Op::Add | Op::Subtract | Op::Multiply | Op::Dot => Kind::Sum,
            Op::LogSumExp => Kind::LogSumExp,
            Op::Primitive(primitive) => Kind::Primitive(primitive),
            Op::Block(number) => Kind::Block(number),
            Op::Output => Kind::Output(id - operands[0].node().unwrap_or(0) - 1),
        };
        let index = copier.add(kind, 0.0, &terms);
        copier.copies.insert(Real::from_node(id), index);
    }
    let roots = Roots {
        target: copier.sum(
            part.target.constant,
            part.target.terms.iter().map(|&(id, weight)| (Real::from_node(id), weight)),
        ),
        flags: part.flags.each_ref().map(|values| {
            if values.is_empty() { None } else { copier.sum(0.0, values.iter().map(|&x| (x, 1.0))) }
        }),
        exports: part.exports.iter().map(|&x| copier.index(x)).collect(),
    };
    (copier.dag, roots)
}

pub(super) fn one_by_one(dag: &Dag) -> Vec<Batch> {
    let runs = |&index: &Index| {
        !matches!(dag.node(index).kind, Kind::Import(_) | Kind::Constant | Kind::Output(_))
    };
    vec![Batch::Scalars {
        in_order: (0..dag.len() as Index).filter(runs).collect(),
        by_slot: Vec::new(),
    }]
}

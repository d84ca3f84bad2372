//! The instructions for sums: a batch across its columns, or one sum along its terms.

use super::{Emitter, push_step};
use crate::plan::columns::{self, Columns, compact};
use crate::plan::dag::{self, Index, NONE};
use crate::plan::runs::{Stretch, stretches};
use crate::tape::{Column, Factors, Instruction, Mode, Operand, Product, Slot, Space, Step, Term};

impl Emitter<'_> {
    pub(super) fn combine(&mut self, out: Slot, nodes: &[Index], columns: Columns) {
        let shift =
            self.constants(&compact(nodes.iter().map(|&node| self.dag.node(node).shift).collect()));
        let column = |column: columns::Column| Column {
            weight: self.constants(&column.weights),
            a: self.operand(&column.a),
            b: (!column.b.is_empty()).then(|| self.operand(&column.b)),
        };
        let full = columns.full.into_iter().map(column).collect();
        self.stage.forward.push(Instruction::Combine {
            out,
            len: nodes.len() as u32,
            shift,
            columns: full,
        });
        let rest: Vec<Term> =
            columns.rest.into_iter().map(|(row, term)| self.term(out + row, term)).collect();
        let (stretches, singles) = stretches(&rest, true, self.one(), self.fewest_terms());
        stretches.into_iter().for_each(|stretch| self.stretch(stretch, Mode::Add));
        if !singles.is_empty() {
            self.stage.forward.push(Instruction::Terms(singles));
        }
    }

    fn term(&mut self, to: Slot, term: dag::Term) -> Term {
        Term {
            to,
            a: self.slot(term.a),
            b: if term.b == NONE { self.one() } else { self.slot(term.b) },
            weight: term.weight,
        }
    }

    /// A sum's terms. Those of a long one are ordered so that stretches show.
    pub(super) fn terms(&mut self, to: Slot, node: Index) -> Vec<Term> {
        let dag = self.dag;
        let site = |factor: Index| if factor == NONE { NONE } else { dag.node(factor).site };
        let mut terms: Vec<_> = dag
            .terms(node)
            .iter()
            .map(|&term| ((site(term.a), site(term.b)), self.term(to, term)))
            .collect();
        terms.sort_by_key(|&(sites, term)| (sites, term.a == term.b, term.a, term.b));
        terms.into_iter().map(|(_, term)| term).collect()
    }

    fn stretch(&mut self, Stretch { to, a, b, weights, has_gaps }: Stretch, mode: Mode) {
        let (to, len) = (Space::Values.at(to), weights.len() as u32);
        let mut factors = match &compact(weights)[..] {
            &[weight] => Factors::new(weight),
            weights => Factors::new(1.0).times(Space::Constants, self.constants(weights)),
        };
        factors = factors.times(Space::Values, a);
        if b != Operand::same(self.one()) {
            factors = factors.times(Space::Values, b);
        }
        self.stage.forward.push(Instruction::Product(Product {
            to,
            mode,
            len,
            factors,
            masked: has_gaps,
        }));
    }

    pub(super) fn sum(&mut self, out: Slot, node: Index) {
        // Adding -0 changes nothing at all, so compiled code may leave it out.
        let (shift, one) = (-(0.0 - self.dag.node(node).shift), self.one());
        let (stretches, singles) = if self.dag.terms(node).len() < 8 {
            // What was computed last goes last, so that a recurrence waits for the least.
            let time = |factor: Index| self.times.get(factor as usize).copied().unwrap_or(0);
            let in_order = |&term: &dag::Term| {
                if term.b != NONE && time(term.a) > time(term.b) {
                    dag::Term { a: term.b, b: term.a, ..term }
                } else {
                    term
                }
            };
            let mut terms: Vec<dag::Term> = self.dag.terms(node).iter().map(in_order).collect();
            terms.sort_by_key(|term| time(term.a).max(time(term.b)));
            (Vec::new(), terms.into_iter().map(|term| self.term(out, term)).collect())
        } else {
            stretches(&self.terms(out, node), false, one, self.fewest_terms())
        };
        let (first, rest) = match singles[..] {
            [] => (Step::Constant { out, value: shift + 0.0 }, 0),
            [x, y, ..] if shift == 0.0 && (x.b, y.b) == (one, one) => {
                (Step::Pair { out, a: x.a, b: y.a, weights: [x.weight, y.weight] }, 2)
            }
            [Term { a, b, weight, .. }, ..] if b == one => {
                (Step::Affine { out, a, weight, shift }, 1)
            }
            [Term { a, b, weight, .. }, ..] => (Step::Product { out, a, b, weight, shift }, 1),
        };
        push_step(&mut self.stage.forward, first);
        for &Term { a, b, weight, .. } in &singles[rest..] {
            push_step(
                &mut self.stage.forward,
                if b == one {
                    Step::AddTerm { out, a, weight }
                } else {
                    Step::AddProduct { out, a, b, weight }
                },
            );
        }
        stretches.into_iter().for_each(|stretch| self.stretch(stretch, Mode::Total));
    }
}

//! A stage's nodes go in; a [`Dag`] with the linear algebra folded comes out.
//!
//! Each value is carried as a sum that has no node yet. Sums that mostly have one use are flattened
//! into their users; others get nodes, unless they are a mere `scale * node + shift`.

mod algebra;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::dag::{Dag, Index, Kind, NONE, Node, Roots, Term};
use super::interval::Interval;
use super::partition::Part;
use super::weights::LARGE_SHIFT;
use crate::graph::{NodeId, Op, Real, Store};
use crate::ops::{Binary, Primitive, Unary};
use crate::tape::Slot;

/// The most uses, and terms, of a sum that is copied into each user.
const MOST_COPIED_USES: u32 = 8;
const MOST_COPIED_TERMS: usize = 48;

/// `shift + sum(terms)`.
#[derive(Clone, Default)]
struct Form {
    terms: SmallVec<[Term; 1]>,
    shift: f64,
}

impl Form {
    fn constant(shift: f64) -> Form {
        Form { terms: SmallVec::new(), shift }
    }

    fn term(weight: f64, a: Index, b: Index) -> Form {
        Form { terms: smallvec![Term { weight, a, b }], shift: 0.0 }
    }

    fn known(&self) -> Option<f64> {
        self.terms.is_empty().then_some(self.shift)
    }

    fn is_affine(&self) -> bool {
        matches!(self.terms[..], [] | [Term { b: NONE, .. }])
    }
}

/// A node of the part, or one that it imports.
#[derive(Clone, Default)]
struct Entry {
    form: Form,
    uses: u32,
    /// How many of the uses have had its form. The last takes it without a copy.
    taken: u32,
    /// Whether a comparison or a rounding reads it, so that a division must stay a division.
    exact: bool,
}

/// Each node's entry, from 1, or zero if it has none. A huge graph cannot afford a table of them all.
enum Numbers {
    Table(Vec<u32>),
    Map(FxHashMap<NodeId, u32>),
}

impl Numbers {
    fn new(count: usize) -> Numbers {
        if count <= 1 << 21 {
            Numbers::Table(vec![0; count])
        } else {
            Numbers::Map(FxHashMap::default())
        }
    }

    #[inline]
    fn of(&mut self, id: NodeId) -> &mut u32 {
        match self {
            Numbers::Table(table) => &mut table[id as usize],
            Numbers::Map(map) => map.entry(id).or_default(),
        }
    }
}

struct Simplifier {
    dag: Dag,
    entries: Vec<Entry>,
    /// The site of the node being copied. Nodes made for its operands have sites just after it.
    site: u32,
    /// Per node of the dag, where it last stood first in a term of the sum being merged.
    positions: Vec<u32>,
}

pub(super) fn simplify(
    nodes: &Store,
    part: &Part,
    import: impl Fn(Real) -> (Slot, Interval),
) -> (Dag, Roots) {
    let mut this = Simplifier {
        dag: Dag::for_about(part.nodes.len()),
        entries: vec![Entry::default(); part.nodes.len()],
        site: 0,
        positions: Vec::new(),
    };
    let mut numbers = Numbers::new(nodes.count());
    part.nodes.iter().zip(1..).for_each(|(&id, number)| *numbers.of(id) = number);
    // Counts a use, and swaps the node's id for the number of its entry.
    let mut local = |this: &mut Simplifier, x: Real| {
        let Some(id) = x.node() else { return x };
        let number = numbers.of(id);
        if *number == 0 {
            let (slot, range) = import(x);
            let form = Form::term(1.0, this.dag.add(Kind::Import(slot), 0, 0.0, &[], range), NONE);
            this.entries.push(Entry { form, ..Entry::default() });
            *number = this.entries.len() as u32;
        }
        let number = *number - 1;
        this.entries[number as usize].uses += 1;
        Real::from_node(number)
    };

    let (mut ops, mut operands, mut read) =
        (Vec::with_capacity(part.nodes.len()), Vec::new(), Vec::new());
    for &id in &part.nodes {
        let (op, start) = (nodes.read(id, &mut read), operands.len());
        operands.extend(read.iter().map(|&x| local(&mut this, x)));
        // An output gets its place among the block's outputs as a second operand.
        if op == Op::Output {
            operands.push(Real::new(f64::from(id - read[0].node().unwrap_or(0) - 1)));
        }
        ops.push((op, start as u32..operands.len() as u32));
    }
    let target: Vec<_> = part
        .target
        .terms
        .iter()
        .map(|&(id, weight)| (local(&mut this, Real::from_node(id)), weight))
        .collect();
    let flags = part
        .flags
        .each_ref()
        .map(|values| values.iter().map(|&x| (local(&mut this, x), 1.0)).collect::<Vec<_>>());
    let exports: Vec<Real> = part.exports.iter().map(|&x| local(&mut this, x)).collect();

    // What a comparison or a rounding reads is exact, and so is the arithmetic that leads to it.
    for (number, (op, range)) in ops.iter().enumerate().rev() {
        let passes_on = match op {
            Op::Add
            | Op::Subtract
            | Op::Multiply
            | Op::Primitive(Primitive::Binary(Binary::Divide)) => this.entries[number].exact,
            Op::Primitive(primitive) => *primitive != Primitive::Select && !primitive.has_slope(0),
            _ => false,
        };
        if passes_on {
            operands[range.start as usize..range.end as usize]
                .iter()
                .filter_map(|x| x.node())
                .for_each(|x| this.entries[x as usize].exact = true);
        }
    }
    let sites: Vec<u32> = part.nodes.iter().map(|&id| nodes.site(id)).collect();
    // Per site, its uses beyond 1.3 for each node, in tenths. Deciding by site keeps rows alike.
    let mut surplus: FxHashMap<u32, i64> = FxHashMap::default();
    for (&site, entry) in sites.iter().zip(&this.entries) {
        *surplus.entry(site).or_default() += 10 * i64::from(entry.uses.min(MOST_COPIED_USES)) - 13;
    }
    for (number, (op, range)) in ops.into_iter().enumerate() {
        this.site = Node::site_for(sites[number]);
        let mut form = this.copy(
            op,
            &operands[range.start as usize..range.end as usize],
            this.entries[number].exact,
        );
        let uses = this.entries[number].uses;
        let costs_too_much =
            uses > MOST_COPIED_USES || (uses > 1 && form.terms.len() > MOST_COPIED_TERMS);
        if !form.is_affine() && (costs_too_much || surplus[&sites[number]] > 0) {
            form = this.settle(form, this.site);
        }
        this.entries[number].form = form;
    }

    this.site = 0;
    let roots = Roots {
        target: this.total(part.target.constant, &target),
        flags: flags.map(|values| this.total(0.0, &values)),
        exports: exports.into_iter().map(|x| this.export(x)).collect(),
    };
    (this.dag, roots)
}

impl Simplifier {
    /// The form of an operand, which is a constant or the number of an entry.
    #[inline]
    fn take(&mut self, x: Real) -> Form {
        let Some(number) = x.node() else { return Form::constant(x.known().unwrap_or(f64::NAN)) };
        let entry = &mut self.entries[number as usize];
        entry.taken += 1;
        match entry.form.terms[..] {
            [term] => Form { terms: SmallVec::from_buf([term]), shift: entry.form.shift },
            [] => Form::constant(entry.form.shift),
            _ if entry.taken < entry.uses => entry.form.clone(),
            _ => std::mem::take(&mut entry.form),
        }
    }

    /// The site of what is made for operand `k`. Placing it by its user keeps the operands of one
    /// batch together, whatever path through the program made each.
    fn operand_site(&self, k: usize) -> u32 {
        self.site + 1 + k as u32
    }

    /// The form of one node of the graph.
    fn copy(&mut self, op: Op, x: &[Real], exact: bool) -> Form {
        match op {
            Op::Add | Op::Subtract => {
                let (mut a, b) = (self.take(x[0]), self.take(x[1]));
                let b = self.scaled(b, if op == Op::Add { 1.0 } else { -1.0 }, 1);
                a = self.movable(a, 0);
                self.add(&mut a, b, 1);
                a
            }
            Op::Multiply => self.product(x[0], x[1]),
            Op::Dot => {
                let mut total = self.take(x[0]);
                total = self.movable(total, 0);
                total.terms.reserve(x.len() / 2);
                for pair in x[1..].chunks_exact(2) {
                    let term = self.product(pair[1], pair[0]);
                    self.add(&mut total, term, 2);
                }
                total
            }
            Op::Primitive(Primitive::Unary(Unary::Square)) => self.product(x[0], x[0]),
            Op::Primitive(Primitive::Binary(Binary::Divide)) if !exact => self.quotient(x[0], x[1]),
            Op::Primitive(primitive) => {
                let forms = x.iter().map(|&x| self.take(x)).collect();
                self.primitive(primitive, forms)
            }
            Op::LogSumExp => {
                let terms = self.operands(x);
                let range =
                    Interval::of_log_sum_exp(terms.iter().map(|term| self.dag.node(term.a).range));
                self.opaque(Kind::LogSumExp, &terms, range)
            }
            Op::Block(number) => {
                let terms = self.operands(x);
                self.opaque(Kind::Block(number), &terms, Interval::ANY)
            }
            Op::Output | Op::Input => {
                let (block, k) = (self.operands(&x[..1]), x[1].known().unwrap_or(0.0) as u32);
                self.opaque(Kind::Output(k), &block, Interval::ANY)
            }
        }
    }

    /// The form of a node that no algebra sees into.
    fn opaque(&mut self, kind: Kind, operands: &[Term], range: Interval) -> Form {
        Form::term(1.0, self.dag.intern(kind, self.site, 0.0, operands, range), NONE)
    }

    fn operands(&mut self, x: &[Real]) -> SmallVec<[Term; 8]> {
        let site = self.operand_site(0);
        x.iter()
            .map(|&x| {
                let form = self.take(x);
                Term::of(self.node(form, site))
            })
            .collect()
    }

    fn export(&mut self, x: Real) -> Index {
        let form = self.take(x);
        self.node(form, self.operand_site(2))
    }

    /// The node of a weighted sum, unless it is zero. Its terms may be regrouped freely.
    fn total(&mut self, constant: f64, terms: &[(Real, f64)]) -> Option<Index> {
        let mut total = Form::constant(constant);
        for &(x, weight) in terms {
            let mut form = self.take(x);
            if form.shift.abs() < LARGE_SHIFT
                && form.terms.iter().all(|term| (weight * term.weight).is_normal())
            {
                form.terms.iter_mut().for_each(|term| term.weight *= weight);
                form.shift *= weight;
            } else {
                form = self.scaled(form, weight, 1);
            }
            self.add(&mut total, form, 1);
        }
        self.factor_squares(&mut total);
        (total.known() != Some(0.0)).then(|| self.node(total, self.site))
    }
}

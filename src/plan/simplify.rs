//! A stage's nodes go in; a [`Dag`] with the linear algebra folded comes out.
//!
//! Each value is carried as a sum that has no node yet. Sums that mostly have one use are flattened
//! into their users; others get nodes, unless they are a mere `scale * node + shift`. No scale but -1
//! is distributed over a sum, and a large shift is never moved, so that
//! `(x - 1.7e9) / 0.3` keeps its digits. No rewrite here hides a NaN or an infinity.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::dag::{Dag, Index, Kind, NONE, Node, Roots, Term};
use super::partition::Part;
use super::range::Range;
use super::weights::LARGE_SHIFT;
use crate::graph::{NodeId, Op, Real, Store};
use crate::ops::{Binary, MOST_OPERANDS, Primitive, Unary};
use crate::tape::Slot;

/// A longer sum gets a node when it is scaled, or an alternating running total would be quadratic.
const LONGEST_SCALED: usize = 64;
/// The most uses, and terms, of a sum that is copied into each user.
const MOST_COPIED: (u32, usize) = (8, 48);
/// From this many squares of a value times one factor, the factor is taken outside their sum.
const FEWEST_FACTORED: usize = 8;
/// From this many uses, a divisor is inverted once.
const SHARED_DIVISOR: u32 = 3;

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
    import: impl Fn(Real) -> (Slot, Range),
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
        *surplus.entry(site).or_default() += 10 * i64::from(entry.uses.min(MOST_COPIED.0)) - 13;
    }
    for (number, (op, range)) in ops.into_iter().enumerate() {
        this.site = Node::site_for(sites[number]);
        let mut form = this.copy(
            op,
            &operands[range.start as usize..range.end as usize],
            this.entries[number].exact,
        );
        let uses = this.entries[number].uses;
        let costs_too_much = uses > MOST_COPIED.0 || (uses > 1 && form.terms.len() > MOST_COPIED.1);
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
                    Range::of_log_sum_exp(terms.iter().map(|term| self.dag.node(term.a).range));
                Form::term(
                    1.0,
                    self.dag.intern(Kind::LogSumExp, self.site, 0.0, &terms, range),
                    NONE,
                )
            }
            Op::Block(number) => {
                let terms = self.operands(x);
                Form::term(
                    1.0,
                    self.dag.intern(Kind::Block(number), self.site, 0.0, &terms, Range::ANY),
                    NONE,
                )
            }
            Op::Output | Op::Input => {
                let (block, k) = (self.operands(&x[..1]), x[1].known().unwrap_or(0.0) as u32);
                Form::term(
                    1.0,
                    self.dag.intern(Kind::Output(k), self.site, 0.0, &block, Range::ANY),
                    NONE,
                )
            }
        }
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

    /// The form, or its node if its shift is too large to be added to others.
    #[inline]
    fn movable(&mut self, form: Form, k: usize) -> Form {
        if form.shift.abs() >= LARGE_SHIFT && !form.terms.is_empty() {
            self.settle(form, self.operand_site(k))
        } else {
            form
        }
    }

    #[inline]
    fn add(&mut self, total: &mut Form, form: Form, k: usize) {
        let mut form = self.movable(form, k);
        if form.terms.len() > total.terms.len() + LONGEST_SCALED {
            std::mem::swap(total, &mut form);
        }
        total.shift += form.shift;
        total.terms.extend_from_slice(&form.terms);
    }

    #[inline]
    fn scaled(&mut self, mut form: Form, scale: f64, k: usize) -> Form {
        if scale == 1.0 {
            return form;
        }
        let is_negation = scale == -1.0 && form.terms.len() <= LONGEST_SCALED;
        let is_exact = is_negation || (form.terms.len() == 1 && form.shift == 0.0);
        let stays_normal = |x: f64| (scale * x).is_normal() || (x == 0.0 && scale.is_normal());
        if form.terms.is_empty()
            || (is_exact
                && stays_normal(form.shift)
                && form.terms.iter().all(|term| stays_normal(term.weight)))
        {
            form.terms.iter_mut().for_each(|term| term.weight *= scale);
            form.shift *= scale;
            return form;
        }
        if scale == 0.0 && self.range(&form).is_finite() {
            return Form::constant(0.0);
        }
        let node = self.node(form, self.operand_site(k));
        if scale.is_finite() {
            Form::term(scale, node, NONE)
        } else {
            Form::term(1.0, node, self.dag.constant(scale))
        }
    }

    /// A form as `scale * node`, with a scale that is safe to multiply by another.
    fn factor(&mut self, mut form: Form, site: u32) -> (f64, Index) {
        let mut scale = 1.0;
        if let ([term], 0.0) = (&mut form.terms[..], form.shift)
            && (1e-50..1e50).contains(&term.weight.abs())
        {
            scale = std::mem::replace(&mut term.weight, 1.0);
        }
        (scale, self.node(form, site))
    }

    #[inline]
    fn product(&mut self, x: Real, y: Real) -> Form {
        let a = self.take(x);
        if x == y && a.known().is_none() {
            let (scale, a) = self.factor(a, self.operand_site(0));
            return match self
                .under(Unary::Sqrt, a)
                .filter(|&inner| self.dag.node(inner).range.low >= 0.0)
            {
                Some(inner) => Form::term(scale * scale, inner, NONE),
                None => Form::term(scale * scale, a, a),
            };
        }
        let b = self.take(y);
        self.multiply(a, b)
    }

    #[inline]
    fn multiply(&mut self, a: Form, b: Form) -> Form {
        match (a.known(), b.known()) {
            (_, Some(scale)) => self.scaled(a, scale, 0),
            (Some(scale), _) => self.scaled(b, scale, 1),
            _ => {
                let ((first, a), (second, b)) =
                    (self.factor(a, self.operand_site(0)), self.factor(b, self.operand_site(1)));
                Form::term(first * second, a, b)
            }
        }
    }

    fn quotient(&mut self, x: Real, y: Real) -> Form {
        let is_shared = y.node().is_some_and(|y| self.entries[y as usize].uses >= SHARED_DIVISOR);
        let (a, b) = (self.take(x), self.take(y));
        if b.known().map_or(is_shared || a.known().is_some(), |b| (1.0 / b).is_normal()) {
            self.site += 4;
            let inverse = self.primitive(Primitive::Unary(Unary::Inv), smallvec![b]);
            self.site -= 4;
            return self.multiply(a, inverse);
        }
        self.primitive(Primitive::Binary(Binary::Divide), smallvec![a, b])
    }

    /// `x`, if the node is `op(x)`.
    fn under(&self, op: Unary, node: Index) -> Option<Index> {
        (self.dag.node(node).kind == Kind::Primitive(Primitive::Unary(op)))
            .then(|| self.dag.terms(node)[0].a)
    }

    fn primitive(&mut self, mut primitive: Primitive, mut forms: SmallVec<[Form; 3]>) -> Form {
        if let Some(x) =
            forms.iter().map(Form::known).collect::<Option<SmallVec<[f64; MOST_OPERANDS]>>>()
        {
            return Form::constant(primitive.value(&x));
        }
        let is = |k: usize, x: f64| forms[k].known() == Some(x);
        let same_as = match primitive {
            Primitive::Select => {
                forms[0].known().map(|condition| if condition == 0.0 { 2 } else { 1 })
            }
            Primitive::Binary(Binary::LogSumExp) => (0..2).find(|k| is(1 - k, f64::NEG_INFINITY)),
            _ => None,
        };
        if let Some(k) = same_as {
            return forms.swap_remove(k);
        }
        let mut terms: SmallVec<[Term; 3]> = SmallVec::new();
        for (k, form) in forms.into_iter().enumerate() {
            terms.push(Term::of(self.node(form, self.operand_site(k))));
        }
        let mut scale = 1.0;
        if primitive == Primitive::Unary(Unary::Log) {
            if let Some(inner) = self.under(Unary::Sqrt, terms[0].a) {
                (scale, terms[0].a) = (0.5, inner);
            }
            if let Some(inner) = self.under(Unary::Exp, terms[0].a) {
                (primitive, terms[0].a) = (Primitive::Unary(Unary::LogOfExp), inner);
            }
        }
        let ranges: SmallVec<[Range; 3]> =
            terms.iter().map(|term| self.dag.node(term.a).range).collect();
        let range = Range::of(primitive, &ranges);
        match range.only_value() {
            Some(x) => Form::constant(scale * x),
            None => Form::term(
                scale,
                self.dag.intern(Kind::Primitive(primitive), self.site, 0.0, &terms, range),
                NONE,
            ),
        }
    }

    fn range(&self, form: &Form) -> Range {
        form.terms.iter().fold(Range::exactly(form.shift), |total, term| {
            total.plus(self.factors_range(term).scaled(term.weight))
        })
    }

    #[inline]
    fn factors_range(&self, term: &Term) -> Range {
        let a = self.dag.node(term.a).range;
        match term.b {
            NONE => a,
            b if b == term.a => a.squared(),
            b => a.times(self.dag.node(b).range),
        }
    }

    /// Adds up the weights of equal terms, and drops those that are then surely zero.
    fn merge(&mut self, form: &mut Form) {
        self.positions.resize(self.dag.len(), 0);
        let mut kept = 0;
        for i in 0..form.terms.len() {
            let term = form.terms[i];
            let position = &mut self.positions[term.a as usize];
            match form.terms[..kept].get_mut(*position as usize) {
                Some(same)
                    if (same.a, same.b) == (term.a, term.b)
                        && (same.weight + term.weight).is_finite() =>
                {
                    same.weight += term.weight;
                }
                _ => {
                    (form.terms[kept], *position) = (term, kept as u32);
                    kept += 1;
                }
            }
        }
        form.terms.truncate(kept);
        form.terms.retain(|term| term.weight != 0.0 || !self.factors_range(term).is_finite());
    }

    /// Gives a form its node, and returns the affine form of that.
    fn settle(&mut self, form: Form, site: u32) -> Form {
        if let ([_], 0.0) = (&form.terms[..], form.shift) {
            let (scale, node) = self.factor(form, site);
            return Form::term(scale, node, NONE);
        }
        let node = self.node(form, site);
        match self.dag.node(node) {
            constant if constant.kind == Kind::Constant => Form::constant(constant.shift),
            _ => Form::term(1.0, node, NONE),
        }
    }

    fn node(&mut self, mut form: Form, site: u32) -> Index {
        if form.terms.len() > 1 {
            self.merge(&mut form);
        }
        match (&form.terms[..], form.shift) {
            (&[Term { weight: 1.0, a, b: NONE }], 0.0) => a,
            ([], constant) => self.dag.constant(constant),
            (terms, shift) => match self.range(&form) {
                range if range.only_value().is_some() => self.dag.constant(range.low),
                range => self.dag.intern(Kind::Sum, site, shift + 0.0, terms, range),
            },
        }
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

    /// `sum(w * (u * s)^2)` becomes `s^2 * sum(w * u^2)`, as for residuals over one scale.
    fn factor_squares(&mut self, total: &mut Form) {
        let dag = &self.dag;
        let split = |term: &Term| match (dag.node(term.a), dag.terms(term.a)) {
            (node, &[Term { weight: 1.0, a, b }])
                if term.a == term.b && b != NONE && node.shift == 0.0 =>
            {
                Some((a, b))
            }
            _ => None,
        };
        let mut squares: BTreeMap<Index, Vec<Term>> = BTreeMap::new();
        for term in &total.terms {
            if let Some((u, s)) = split(term) {
                squares.entry(s).or_default().push(Term { a: u, b: u, ..*term });
            }
        }
        squares.retain(|_, terms| terms.len() >= FEWEST_FACTORED);
        total.terms.retain(|term| split(term).is_none_or(|(_, s)| !squares.contains_key(&s)));
        for (s, terms) in squares {
            let sum = self.node(Form { terms: terms.into(), shift: 0.0 }, self.site);
            let square = self.node(Form::term(1.0, s, s), self.operand_site(3));
            total.terms.push(Term { weight: 1.0, a: sum, b: square });
        }
    }
}

//! The rewrites on sums, products and primitives.
//!
//! No scale but -1 is distributed over a sum, and a large shift is never moved, so that
//! `(x - 1.7e9) / 0.3` keeps its digits. No rewrite hides a NaN or an infinity.
//!
//! An argument `k` says which operand a form is, and so gives the site of any node made for it.

use std::collections::BTreeMap;

use smallvec::{SmallVec, smallvec};

use super::{Form, Simplifier};
use crate::graph::Real;
use crate::ops::{Binary, MOST_OPERANDS, Primitive, Unary};
use crate::plan::dag::{Index, Kind, NONE, Term};
use crate::plan::interval::Interval;
use crate::plan::weights::LARGE_SHIFT;

/// A longer sum gets a node when it is scaled, or an alternating running total would be quadratic.
const LONGEST_SCALED: usize = 64;
/// From this many squares of a value times one factor, the factor is taken outside their sum.
const FEWEST_FACTORED: usize = 8;
/// From this many uses, a divisor is inverted once.
const SHARED_DIVISOR: u32 = 3;

impl Simplifier {
    /// The form, or its node if its shift is too large to be added to others.
    #[inline]
    pub(super) fn movable(&mut self, form: Form, k: usize) -> Form {
        if form.shift.abs() >= LARGE_SHIFT && !form.terms.is_empty() {
            self.settle(form, self.operand_site(k))
        } else {
            form
        }
    }

    #[inline]
    pub(super) fn add(&mut self, total: &mut Form, form: Form, k: usize) {
        let mut form = self.movable(form, k);
        if form.terms.len() > total.terms.len() + LONGEST_SCALED {
            std::mem::swap(total, &mut form);
        }
        total.shift += form.shift;
        total.terms.extend_from_slice(&form.terms);
    }

    #[inline]
    pub(super) fn scaled(&mut self, mut form: Form, scale: f64, k: usize) -> Form {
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
    pub(super) fn product(&mut self, x: Real, y: Real) -> Form {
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

    pub(super) fn quotient(&mut self, x: Real, y: Real) -> Form {
        let is_shared = y.node().is_some_and(|y| self.entries[y as usize].uses >= SHARED_DIVISOR);
        let (a, b) = (self.take(x), self.take(y));
        if b.known().map_or(is_shared || a.known().is_some(), |b| (1.0 / b).is_normal()) {
            // The inverse takes a site past those of the quotient's operands.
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

    pub(super) fn primitive(
        &mut self,
        mut primitive: Primitive,
        mut forms: SmallVec<[Form; 3]>,
    ) -> Form {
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
        let ranges: SmallVec<[Interval; 3]> =
            terms.iter().map(|term| self.dag.node(term.a).range).collect();
        let range = Interval::of(primitive, &ranges);
        match range.only_value() {
            Some(x) => Form::constant(scale * x),
            None => Form::term(
                scale,
                self.dag.intern(Kind::Primitive(primitive), self.site, 0.0, &terms, range),
                NONE,
            ),
        }
    }

    fn range(&self, form: &Form) -> Interval {
        form.terms.iter().fold(Interval::exactly(form.shift), |total, term| {
            total.plus(self.factors_range(term).scaled(term.weight))
        })
    }

    #[inline]
    fn factors_range(&self, term: &Term) -> Interval {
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
    pub(super) fn settle(&mut self, form: Form, site: u32) -> Form {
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

    pub(super) fn node(&mut self, mut form: Form, site: u32) -> Index {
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

    /// `sum(w * (u * s)^2)` becomes `s^2 * sum(w * u^2)`, as for residuals over one scale.
    pub(super) fn factor_squares(&mut self, total: &mut Form) {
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

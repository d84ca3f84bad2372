//! The nodes of one stage, in the form that is scheduled: every sum and product is one kind of node.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::interval::Interval;
use crate::graph::Interner;
use crate::ops::Primitive;
use crate::tape::{FLAGS, Slot};

/// An index into a [`Dag`].
pub(super) type Index = u32;
pub(super) const NONE: Index = Index::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// An input, or a value of an earlier stage.
    Import(Slot),
    /// The node's shift.
    Constant,
    /// The shift plus the terms.
    Sum,
    LogSumExp,
    Primitive(Primitive),
    Block(u32),
    /// This output of the block that is its operand.
    Output(u32),
}

/// `weight * a * b` in a sum, where `b` may be [`NONE`]. Other kinds have only `a`, an operand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Term {
    pub weight: f64,
    pub a: Index,
    pub b: Index,
}

impl Term {
    pub fn of(a: Index) -> Term {
        Term { weight: 1.0, a, b: NONE }
    }

    pub fn factors(&self) -> impl Iterator<Item = Index> + use<> {
        [self.a, self.b].into_iter().filter(|&factor| factor != NONE)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub kind: Kind,
    pub site: u32,
    pub shift: f64,
    pub range: Interval,
    first_term: u32,
    term_count: u32,
}

impl Node {
    /// A site of the graph has this many here: its own, then some for what its operands need.
    const SITES_EACH: u32 = 16;

    /// The first of them. Those before the first site's belong to the roots.
    pub fn site_for(graph_site: u32) -> u32 {
        (graph_site + 1) * Node::SITES_EACH
    }

    pub fn graph_site(&self) -> Option<u32> {
        (self.site / Node::SITES_EACH).checked_sub(1)
    }
}

/// The nodes that a stage is for.
pub(super) struct Roots {
    pub target: Option<Index>,
    pub flags: [Option<Index>; FLAGS],
    pub exports: Vec<Index>,
}

impl Roots {
    pub fn all(&self) -> impl Iterator<Item = Index> {
        self.flags.into_iter().chain([self.target]).flatten().chain(self.exports.iter().copied())
    }
}

pub(super) struct Dag {
    nodes: Vec<Node>,
    terms: Vec<Term>,
    interner: Interner,
}

impl Dag {
    /// With room for about this many nodes.
    pub fn for_about(nodes: usize) -> Dag {
        Dag {
            nodes: Vec::with_capacity(nodes),
            terms: Vec::with_capacity(2 * nodes),
            interner: Interner::for_about(nodes),
        }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub fn node(&self, index: Index) -> &Node {
        &self.nodes[index as usize]
    }

    #[inline]
    pub fn terms(&self, index: Index) -> &[Term] {
        let node = self.node(index);
        &self.terms[node.first_term as usize..][..node.term_count as usize]
    }

    #[inline]
    pub fn operands(&self, index: Index) -> impl Iterator<Item = Index> {
        self.terms(index).iter().flat_map(Term::factors)
    }

    pub fn add(
        &mut self,
        kind: Kind,
        site: u32,
        shift: f64,
        terms: &[Term],
        range: Interval,
    ) -> Index {
        self.nodes.push(Node {
            kind,
            site,
            shift,
            range,
            first_term: self.terms.len() as u32,
            term_count: terms.len() as u32,
        });
        self.terms.extend_from_slice(terms);
        self.nodes.len() as Index - 1
    }

    /// As [`add`](Dag::add), unless an equal node is there already.
    pub fn intern(
        &mut self,
        kind: Kind,
        site: u32,
        shift: f64,
        terms: &[Term],
        range: Interval,
    ) -> Index {
        let mut hasher = FxHasher::default();
        (kind, shift.to_bits()).hash(&mut hasher);
        terms.iter().for_each(|term| {
            (term.weight.to_bits(), u64::from(term.a) << 32 | u64::from(term.b)).hash(&mut hasher)
        });
        let (hash, Dag { nodes, terms: all_terms, interner }) = (hasher.finish(), &mut *self);
        let found = interner.find(hash, |index| {
            let node = &nodes[index as usize];
            let node_terms = &all_terms[node.first_term as usize..][..node.term_count as usize];
            node.kind == kind && node.shift.to_bits() == shift.to_bits() && node_terms == terms
        });
        found.unwrap_or_else(|| {
            let index = self.add(kind, site, shift, terms, range);
            self.interner.insert(hash, index);
            index
        })
    }

    pub fn constant(&mut self, x: f64) -> Index {
        self.intern(Kind::Constant, 0, x, &[], Interval::exactly(x))
    }

    /// Rewrites a sum with no more terms than it had, and no shift. No sum may be interned after.
    pub fn shorten(&mut self, index: Index, terms: &[Term]) {
        let node = &mut self.nodes[index as usize];
        self.terms[node.first_term as usize..][..node.term_count as usize][..terms.len()]
            .copy_from_slice(terms);
        (node.term_count, node.shift) = (terms.len() as u32, 0.0);
    }
}

//! Sums of squares of affine forms become small quadratic forms.
//!
//! `sum(w_i * (a_i . u)^2)` over many rows equals `|R u|^2`, where `R` is the triangle of the rows'
//! QR decomposition. Rows over the same *atoms* `u` form a bucket. Each is first taken as its
//! difference from the bucket's heaviest row, whose own node stays in the graph: that centring is
//! exact, so data of 1e8 +- 1 keep their digits. The rows of each triangle that hold only atoms
//! common to many buckets (the slopes, beside an intercept per group) are pooled and reduced again.

mod reader;
mod totals;

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use self::reader::Reader;
use self::totals::Totals;
use super::weights::{WeightedSum, dissolve_unless};
use crate::graph::{NodeId, Op, Real, Store};
use crate::math::Triangle;
use crate::ops::{Binary, Primitive, Unary};

const SQUARE: Op = Op::Primitive(Primitive::Unary(Unary::Square));
const DIVIDE: Op = Op::Primitive(Primitive::Binary(Binary::Divide));

/// Fewer squares than this are quicker as they stand.
const FEWEST_ROWS: usize = 16;
/// Only this many leading terms of the target are searched for a total of their own.
const MOST_SCALED_TOTALS: usize = 256;

/// A node that multiplies or divides a whole sum of squares.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Factor {
    node: NodeId,
    divides: bool,
    squared: bool,
}

/// What the rows of one sum share.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Scale {
    factors: SmallVec<[Factor; 2]>,
    negative: bool,
}

/// `scale * weight * node^2`, where `node = form`.
#[derive(Default)]
struct Row {
    scale: Scale,
    weight: f64,
    node: NodeId,
    form: WeightedSum,
}

impl Row {
    fn atoms(&self) -> impl Iterator<Item = NodeId> {
        self.form.terms.iter().map(|&(atom, _)| atom)
    }
}

pub(super) fn collapse(nodes: &mut Store, target: &mut WeightedSum) {
    let mut reader = Reader::default();
    for (id, _) in target.terms.iter_mut().take(MOST_SCALED_TOTALS) {
        collapse_scaled_total(nodes, id, &mut reader);
    }
    collapse_terms(nodes, target, &mut reader);
    target.terms.sort_unstable_by_key(|&(id, _)| id);
}

/// Replaces a term that scales a total as a whole, as in `dot_self(y - X * beta) / square(sigma)`.
fn collapse_scaled_total(nodes: &mut Store, id: &mut NodeId, reader: &mut Reader) {
    let (mut x, mut inner_operands) = (Vec::new(), Vec::new());
    let op = nodes.read(*id, &mut x);
    // The total may be either factor of a product, or the numerator of a quotient.
    let candidates = match op {
        Op::Multiply => 2,
        DIVIDE => 1,
        _ => 0,
    };
    for k in 0..candidates {
        let is_total =
            |id| matches!(nodes.read(id, &mut inner_operands), Op::Dot | Op::Add | Op::Multiply);
        if x[k].node().is_some_and(is_total) {
            let mut inner = dissolve_unless(nodes, x[k], |_, is_linear| !is_linear);
            if collapse_terms(nodes, &mut inner, reader) {
                x[k] = append_sum(nodes, Site::Total as u64, inner.constant, inner.terms);
                *id = append(nodes, Site::Scaled as u64, op, &x);
            }
        }
    }
}

/// The sites of the nodes made here. Each row of a triangle may have its own, from `Row` up.
enum Site {
    Split = 1,
    Square,
    Total,
    Scaled,
    Pooled,
    Row,
}

/// Gives the nodes made from now on the origin of this one.
fn charge_to(nodes: &Store, id: NodeId) {
    nodes.origin(nodes.site(id)).make_current();
}

fn append(nodes: &mut Store, site: u64, op: Op, operands: &[Real]) -> NodeId {
    nodes.append(site, op, operands).node().expect("a node was just made")
}

fn append_sum(
    nodes: &mut Store,
    site: u64,
    constant: f64,
    terms: impl IntoIterator<Item = (NodeId, f64)>,
) -> Real {
    let pairs = terms.into_iter().flat_map(|(id, weight)| [Real::new(weight), Real::from_node(id)]);
    nodes.append(site, Op::Dot, &[Real::new(constant)].into_iter().chain(pairs).collect::<Vec<_>>())
}

/// Turns each long `dot_self` into terms of its own.
fn split_self_products(nodes: &mut Store, sum: &mut WeightedSum) {
    let (mut x, mut squares) = (Vec::new(), Vec::new());
    sum.terms.retain(|&(id, weight)| {
        let is_long = nodes.op(id) == Op::Dot
            && nodes.read(id, &mut x) == Op::Dot
            && x.len() > 2 * FEWEST_ROWS;
        let splits = is_long
            && x[0].known().is_some()
            && x[1..].chunks_exact(2).all(|pair| pair[0] == pair[1]);
        if splits {
            charge_to(nodes, id);
            sum.constant += weight * x[0].known().unwrap_or(0.0);
            squares.extend(
                x[1..]
                    .iter()
                    .step_by(2)
                    .map(|&x| (append(nodes, Site::Split as u64, SQUARE, &[x]), weight)),
            );
        }
        !splits
    });
    sum.terms.extend(squares);
}

/// Whether anything was collapsed.
fn collapse_terms(nodes: &mut Store, sum: &mut WeightedSum, reader: &mut Reader) -> bool {
    split_self_products(nodes, sum);
    if sum.terms.len() < FEWEST_ROWS {
        return false;
    }
    let (mut row, mut reference) = (Row::default(), Row::default());
    // Each term that is a row, beside the hash of its bucket.
    let mut keyed: Vec<(u32, u32)> = Vec::new();
    for (i, &term) in sum.terms.iter().enumerate() {
        if reader.read(nodes, term, &mut row) {
            let hash = row.atoms().fold(FxBuildHasher.hash_one(&row.scale), |hash, atom| {
                FxBuildHasher.hash_one((hash, atom))
            });
            keyed.push(((hash ^ hash >> 32) as u32, i as u32));
        }
    }
    keyed.sort_unstable();
    let mut buckets: Vec<&[(u32, u32)]> =
        keyed.chunk_by(|a, b| a.0 == b.0).filter(|bucket| bucket.len() >= 3).collect();
    if buckets.iter().map(|bucket| bucket.len() - 1).sum::<usize>() < FEWEST_ROWS {
        return false;
    }
    buckets.sort_unstable_by_key(|bucket| bucket[0].1);
    reader.long_rows = 0;
    let mut buckets_with: FxHashMap<NodeId, u32> = FxHashMap::default();
    for bucket in &buckets {
        reader.read(nodes, sum.terms[bucket[0].1 as usize], &mut row);
        row.atoms().for_each(|atom| *buckets_with.entry(atom).or_default() += 1);
    }
    let is_common = |atom| buckets_with.get(&atom).is_some_and(|&count| count >= 3);

    let mut totals = Totals::new(buckets.len());
    let mut collapsed = vec![false; sum.terms.len()];
    for bucket in buckets {
        let weight_of = |reader: &mut Reader, row: &mut Row, i: u32| {
            reader.peel(nodes, sum.terms[i as usize], row).then_some(row.weight)
        };
        let weights =
            bucket.iter().map(|&(_, i)| (weight_of(reader, &mut row, i).unwrap_or(0.0), i));
        let (_, heaviest) = weights
            .fold((0.0, bucket[0].1), |best, next| if next.0 > best.0 { next } else { best });
        reader.read(nodes, sum.terms[heaviest as usize], &mut reference);
        // The bucket's own atoms go first, so that the triangle's last rows hold only common ones.
        let mut order: Vec<usize> = (0..reference.form.terms.len()).collect();
        order.sort_by_key(|&k| is_common(reference.form.terms[k].0));
        let own = reference.atoms().filter(|&atom| !is_common(atom)).count();
        // The triangle would have about as many rows as the bucket.
        if bucket.len() < own + 1 + own.min(16) / 3 {
            continue;
        }
        let mut triangle = Triangle::new(order.len() + 2);
        for &(_, i) in bucket {
            if reader.read(nodes, sum.terms[i as usize], &mut row)
                && row.scale == reference.scale
                && row.atoms().eq(reference.atoms())
            {
                let differences =
                    order.iter().map(|&k| row.form.terms[k].1 - reference.form.terms[k].1);
                let centred = [1.0]
                    .into_iter()
                    .chain(differences)
                    .chain([row.form.constant - reference.form.constant]);
                let root = row.weight.sqrt();
                triangle.add_row(centred.map(|x| root * x));
                collapsed[i as usize] = true;
            }
        }
        let atoms: Vec<NodeId> = [reference.node]
            .into_iter()
            .chain(order.iter().map(|&k| reference.form.terms[k].0))
            .collect();
        charge_to(nodes, sum.terms[heaviest as usize].0);
        totals.add_bucket(nodes, &reference.scale, &atoms, 1 + own, &triangle.finish());
    }
    let mut flags = collapsed.iter();
    sum.terms.retain(|_| flags.next() == Some(&false));
    sum.terms.shrink_to_fit();
    sum.terms.extend(totals.finish(nodes));
    collapsed.contains(&true)
}

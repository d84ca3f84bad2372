//! Sums of squares of affine forms become small quadratic forms.
//!
//! `sum(w_i * (a_i . u)^2)` over many rows equals `|R u|^2`, where `R` is the triangle of the rows'
//! QR decomposition. Rows over the same *atoms* `u` form a bucket. Each is first taken as its
//! difference from the bucket's heaviest row, whose own node stays in the graph: that centring is
//! exact, so data of 1e8 +- 1 keep their digits. The rows of each triangle that hold only atoms
//! common to many buckets (the slopes, beside an intercept per group) are pooled and reduced again.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::weights::{LARGE_SHIFT, WeightedSum, dissolve_unless};
use crate::graph::{NodeId, Op, Real, Store};
use crate::math::Triangle;
use crate::ops::{Binary, Primitive, Unary};

const SQUARE: Op = Op::Primitive(Primitive::Unary(Unary::Square));
const DIVIDE: Op = Op::Primitive(Primitive::Binary(Binary::Divide));

/// Fewer squares than this are quicker as they stand.
const FEWEST_ROWS: usize = 16;
/// A node with this many uses is shared by the rows, and no part of any one.
const POPULAR: u8 = 16;
/// The operands that one row may expand to; fewer once many rows have proved too long.
const LONGEST_ROW: [usize; 2] = [1024, 64];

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
    // A total that is scaled as a whole, as in `dot_self(y - X * beta) / square(sigma)`.
    for (id, _) in target.terms.iter_mut().take(256) {
        let (mut x, mut inner_operands) = (Vec::new(), Vec::new());
        let op = nodes.read(*id, &mut x);
        for k in 0..[Op::Multiply, DIVIDE]
            .iter()
            .rev()
            .position(|&scaling| scaling == op)
            .map_or(0, |place| place + 1)
        {
            let is_total = |id| {
                matches!(nodes.read(id, &mut inner_operands), Op::Dot | Op::Add | Op::Multiply)
            };
            if x[k].node().is_some_and(is_total) {
                let mut inner = dissolve_unless(nodes, x[k], |_, is_linear| !is_linear);
                if collapse_terms(nodes, &mut inner, &mut reader) {
                    x[k] = append_sum(nodes, Site::Total as u64, inner.constant, inner.terms);
                    *id = append(nodes, Site::Scaled as u64, op, &x);
                }
            }
        }
    }
    collapse_terms(nodes, target, &mut reader);
    target.terms.sort_unstable_by_key(|&(id, _)| id);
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

    let mut totals = Totals { site_per_row: buckets.len() >= 8, ..Totals::default() };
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
        let mut order: Vec<usize> = (0..reference.form.terms.len()).collect();
        order.sort_by_key(|&k| is_common(reference.form.terms[k].0));
        let own = reference.atoms().filter(|&atom| !is_common(atom)).count();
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

/// The reduced rows, as nodes. Lists keep the order of first use, so that a plan never varies.
#[derive(Default)]
struct Totals {
    site_per_row: bool,
    squares: Vec<(Scale, WeightedSum)>,
    square_numbers: FxHashMap<Scale, usize>,
    pools: Vec<(Scale, Vec<NodeId>, Triangle)>,
    pool_numbers: FxHashMap<(Scale, Vec<NodeId>), usize>,
}

impl Totals {
    /// Takes the rows of a triangle over `atoms` and 1, of which the first `own` atoms are its own.
    fn add_bucket(
        &mut self,
        nodes: &mut Store,
        scale: &Scale,
        atoms: &[NodeId],
        own: usize,
        triangle: &[f64],
    ) {
        let rows = || triangle.chunks_exact(atoms.len() + 1);
        let is_pooled = |row: &[f64]| row[..own].iter().all(|&x| x == 0.0);
        for (i, row) in rows().filter(|row| !is_pooled(row)).enumerate() {
            // With a weight of 1, the centre's own terms merge into the row.
            let unit = if i == 0 { row[0] } else { 1.0 };
            let site = Site::Row as u64 + i.min(if self.site_per_row { 8 } else { 0 }) as u64;
            let row: Vec<f64> = row.iter().map(|x| x / unit).collect();
            let skipped = usize::from(i > 0);
            self.add_square(nodes, site, scale, &atoms[skipped..], &row[skipped..], unit * unit);
        }
        let used: Vec<usize> = (own..atoms.len())
            .filter(|&k| rows().any(|row| is_pooled(row) && row[k] != 0.0))
            .collect();
        let common: Vec<NodeId> = used.iter().map(|&k| atoms[k]).collect();
        let number =
            *self.pool_numbers.entry((scale.clone(), common.clone())).or_insert(self.pools.len());
        if number == self.pools.len() {
            self.pools.push((scale.clone(), common, Triangle::new(used.len() + 1)));
        }
        for row in rows().filter(|row| is_pooled(row)) {
            self.pools[number].2.add_row(used.iter().map(|&k| row[k]).chain([row[atoms.len()]]));
        }
    }

    fn add_square(
        &mut self,
        nodes: &mut Store,
        site: u64,
        scale: &Scale,
        atoms: &[NodeId],
        row: &[f64],
        weight: f64,
    ) {
        let number = *self.square_numbers.entry(scale.clone()).or_insert(self.squares.len());
        if number == self.squares.len() {
            self.squares.push((scale.clone(), WeightedSum::default()));
        }
        let (total, constant) = (&mut self.squares[number].1, row[atoms.len()]);
        if row[..atoms.len()].iter().all(|&x| x == 0.0) {
            total.constant += weight * constant * constant;
        } else {
            let form =
                append_sum(nodes, site, constant, atoms.iter().copied().zip(row.iter().copied()));
            total
                .terms
                .push((append(nodes, site << 8 | Site::Square as u64, SQUARE, &[form]), weight));
        }
    }

    fn finish(mut self, nodes: &mut Store) -> Vec<(NodeId, f64)> {
        for (scale, atoms, triangle) in std::mem::take(&mut self.pools) {
            for row in triangle.finish().chunks_exact(atoms.len() + 1) {
                self.add_square(nodes, Site::Pooled as u64, &scale, &atoms, row, 1.0);
            }
        }
        let mut terms = Vec::new();
        for (scale, squares) in self.squares {
            let mut total = append_sum(nodes, Site::Total as u64, squares.constant, squares.terms);
            for factor in scale.factors {
                let mut node = Real::from_node(factor.node);
                if factor.squared {
                    node = nodes.append(Site::Scaled as u64, SQUARE, &[node]);
                }
                total = nodes.append(
                    Site::Scaled as u64,
                    if factor.divides { DIVIDE } else { Op::Multiply },
                    &[total, node],
                );
            }
            terms.extend(total.node().map(|id| (id, if scale.negative { -1.0 } else { 1.0 })));
        }
        terms
    }
}

/// Reads terms of the target as rows.
#[derive(Default)]
struct Reader {
    /// Counted when first needed.
    uses: Vec<u8>,
    long_rows: usize,
    operands: Vec<Real>,
    inner: WeightedSum,
    pending: Vec<(NodeId, f64)>,
}

impl Reader {
    fn uses(&mut self, nodes: &Store, id: NodeId) -> u8 {
        if self.uses.is_empty() {
            self.uses = vec![0; nodes.count()];
            let mut operands = Vec::new();
            for user in nodes.inputs()..nodes.count() {
                nodes.read(user as NodeId, &mut operands);
                for used in operands.iter().filter_map(|x| x.node()) {
                    self.uses[used as usize] = self.uses[used as usize].saturating_add(1);
                }
            }
        }
        self.uses.get(id as usize).copied().unwrap_or(1)
    }

    fn read(&mut self, nodes: &Store, term: (NodeId, f64), row: &mut Row) -> bool {
        self.peel(nodes, term, row) && self.expand(nodes, row.node, &mut row.form)
    }

    /// Takes the square and the factors, inside and outside it, off a term.
    fn peel(&mut self, nodes: &Store, (mut id, mut weight): (NodeId, f64), row: &mut Row) -> bool {
        row.scale.factors.clear();
        let mut squared = false;
        loop {
            let op = nodes.op(id);
            if ![SQUARE, DIVIDE, Op::Multiply].contains(&op) {
                break;
            }
            nodes.read(id, &mut self.operands);
            let (Some(a), b) = (self.operands[0].node(), self.operands[self.operands.len() - 1])
            else {
                break;
            };
            let divides = op == DIVIDE;
            match (b.known(), b.node()) {
                (Some(c), _) => {
                    weight *= c.powi(if divides { -1 } else { 1 } * if squared { 2 } else { 1 })
                }
                (_, Some(b)) if b == a && !divides && !squared => squared = true,
                (_, Some(b)) if b != a && row.scale.factors.len() < 2 => {
                    let swap = !divides && self.uses(nodes, a) > self.uses(nodes, b);
                    let (rest, node) = if swap { (b, a) } else { (a, b) };
                    if self.uses(nodes, node) < 3 {
                        break;
                    }
                    row.scale.factors.push(Factor { node, divides, squared });
                    id = rest;
                    continue;
                }
                _ => break,
            }
            id = a;
        }
        (row.node, row.weight, row.scale.negative) = (id, weight.abs(), weight < 0.0);
        squared && (1e-100..1e100).contains(&row.weight)
    }

    /// Writes a node as a sum of atoms, in order of id.
    fn expand(&mut self, nodes: &Store, root: NodeId, form: &mut WeightedSum) -> bool {
        form.constant = 0.0;
        form.terms.clear();
        self.pending.clear();
        self.pending.push((root, 1.0));
        let mut budget = LONGEST_ROW[usize::from(self.long_rows > 64)];
        while let Some((id, weight)) = self.pending.pop() {
            let is_linear = self.inner.read(nodes.read(id, &mut self.operands), &self.operands);
            let stays_whole = is_linear && id != root && {
                let uses = self.uses(nodes, id);
                (uses > 1 && self.inner.constant.abs() >= LARGE_SHIFT)
                    || (uses >= POPULAR && self.inner.terms.len() > 2)
            };
            if !is_linear || stays_whole {
                form.terms.push((id, weight));
                continue;
            }
            let Some(left) = budget.checked_sub(self.inner.terms.len()) else {
                self.long_rows += 1;
                return false;
            };
            budget = left;
            form.constant += weight * self.inner.constant;
            self.pending
                .extend(self.inner.terms.iter().rev().map(|&(id, inner)| (id, weight * inner)));
        }
        form.terms.sort_unstable_by_key(|&(id, _)| id);
        form.terms.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            kept.1 += if same { next.1 } else { 0.0 };
            same
        });
        form.terms.iter().map(|&(_, weight)| weight).chain([form.constant]).all(|x| x.abs() < 1e50)
    }
}

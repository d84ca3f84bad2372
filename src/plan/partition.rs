//! Cuts a large graph into stages, so that planning needs little memory and running little cache.
//!
//! The terms of the target and the checks are dealt into tiles, in order. A node that only one
//! tile needs is that tile's. Every other is shared, and the shared nodes are cut by id.

use std::collections::VecDeque;

use super::weights::WeightedSum;
use crate::graph::{NodeId, Op, Real, Store};
use crate::tape::FLAGS;

/// A tile's operands as a share of the largest whole graph's: about what the second-level cache holds.
const TILES_PER_WHOLE: usize = 16;
/// A graph this many times smaller than the largest whole one is still cut, if it cuts cleanly.
const SMALLER_IF_CLEAN: usize = 4;

/// The nodes of one stage, and what is wanted of them.
#[derive(Clone, Default)]
pub(super) struct Part {
    pub is_tile: bool,
    /// In order of id.
    pub nodes: Vec<NodeId>,
    pub target: WeightedSum,
    pub flags: [Vec<Real>; FLAGS],
    /// Values that later stages or the caller read.
    pub exports: Vec<Real>,
}

/// A tile's number from 1, or one of the constants below.
type Owner = u16;
const UNUSED: Owner = 0;
const SHARED: Owner = Owner::MAX;

pub(super) struct Partition {
    owners: Vec<Owner>,
    /// Shared parts, then tiles, which get their nodes when they are handed out.
    parts: VecDeque<(Owner, Part)>,
    /// Per page of the store, the nodes not yet handed out.
    remaining: Vec<u32>,
    finished_pages: Vec<usize>,
}

impl Partition {
    pub fn new(
        nodes: &Store,
        target: WeightedSum,
        flags: [Vec<Real>; FLAGS],
        outputs: &[Real],
        largest_whole: usize,
    ) -> Partition {
        let whole = Part { target, flags, exports: outputs.to_vec(), ..Part::default() };
        let mut sweep = Sweep::over(nodes, &whole, &[], usize::MAX);
        let (mut first, mut tiles) = (whole, Vec::new());
        let (size, tile_size) = (sweep.sizes[0], largest_whole / TILES_PER_WHOLE);
        // With few terms a tile, cutting would part the lanes of a recurrence.
        let has_small_terms = first.target.terms.len() * 128 >= size;
        if size > largest_whole || (size > largest_whole / SMALLER_IF_CLEAN && has_small_terms) {
            let uncut = (size <= largest_whole).then(|| (first.clone(), sweep));
            tiles = deal(&mut first, size, tile_size);
            sweep = Sweep::over(nodes, &first, &tiles, largest_whole / 2);
            if let Some(uncut) = uncut.filter(|_| sweep.sizes[0] > size / 8) {
                ((first, sweep), tiles) = (uncut, Vec::new());
            }
        }
        let mut remaining =
            vec![0; nodes.page_of(nodes.count() as NodeId).map_or(0, |page| page + 1)];
        for id in (nodes.inputs()..nodes.count()).filter(|&id| sweep.owners[id] != UNUSED) {
            remaining[nodes.page_of(id as NodeId).unwrap_or(0)] += 1;
        }
        let mut parts: VecDeque<_> = sweep
            .shared_parts(nodes, first, largest_whole)
            .into_iter()
            .map(|part| (SHARED, part))
            .collect();
        parts.extend((1..SHARED).zip(tiles));
        Partition { owners: sweep.owners, parts, remaining, finished_pages: Vec::new() }
    }

    /// The next part. Pages that only earlier parts read are freed.
    pub fn next(&mut self, nodes: &mut Store) -> Option<Part> {
        self.finished_pages.drain(..).for_each(|page| nodes.release(page));
        let (owner, mut part) = self.parts.pop_front()?;
        if part.is_tile {
            let (mut pending, mut operands): (Vec<NodeId>, _) =
                (part.roots().collect(), Vec::new());
            while let Some(id) = pending.pop() {
                if self.owners[id as usize] == owner && id as usize >= nodes.inputs() {
                    self.owners[id as usize] = UNUSED;
                    part.nodes.push(id);
                    nodes.read(id, &mut operands);
                    pending.extend(
                        operands
                            .iter()
                            .filter_map(|x| x.node())
                            .filter(|&x| self.owners[x as usize] == owner),
                    );
                }
            }
            part.nodes.sort_unstable();
        }
        for page in part.nodes.iter().filter_map(|&id| nodes.page_of(id)) {
            self.remaining[page] -= 1;
            if self.remaining[page] == 0 {
                self.finished_pages.push(page);
            }
        }
        Some(part)
    }
}

impl Part {
    /// The nodes that are wanted, once for each use.
    pub fn roots(&self) -> impl Iterator<Item = NodeId> {
        let others = self.flags.iter().flatten().chain(&self.exports).filter_map(|x| x.node());
        self.target.terms.iter().map(|&(id, _)| id).chain(others)
    }
}

/// Moves the terms and checks into tiles of about `tile_size` operands, neighbours together.
fn deal(whole: &mut Part, size: usize, tile_size: usize) -> Vec<Part> {
    let checks = whole.flags.iter().flatten().filter_map(|x| x.node());
    let mut ids: Vec<NodeId> = whole.target.terms.iter().map(|&(id, _)| id).chain(checks).collect();
    ids.sort_unstable();
    let count = (size / tile_size.max(1)).clamp(1, SHARED as usize - 1);
    let starts: Vec<NodeId> =
        ids.iter().copied().step_by(ids.len().div_ceil(count).max(1)).collect();
    drop(ids);
    let mut tiles: Vec<Part> =
        starts.iter().map(|_| Part { is_tile: true, ..Part::default() }).collect();
    let tile_of = |id: NodeId| starts.partition_point(|&start| start <= id) - 1;
    for terms in
        std::mem::take(&mut whole.target.terms).chunk_by(|a, b| tile_of(a.0) == tile_of(b.0))
    {
        tiles[tile_of(terms[0].0)].target.terms.extend_from_slice(terms);
    }
    for (flag, values) in whole.flags.iter_mut().enumerate() {
        values.retain(|&x| x.node().map(|id| tiles[tile_of(id)].flags[flag].push(x)).is_none());
    }
    tiles
}

/// Who needs each node, found in one pass from the last to the first.
struct Sweep {
    owners: Vec<Owner>,
    /// Whether something other than its owner reads the node.
    exported: Vec<bool>,
    /// The operands of the shared nodes, then of each tile.
    sizes: Vec<usize>,
}

impl Sweep {
    fn over(nodes: &Store, shared: &Part, tiles: &[Part], largest_tile: usize) -> Sweep {
        let count = nodes.count();
        let mut sweep = Sweep {
            owners: vec![UNUSED; count],
            exported: vec![false; count],
            sizes: vec![0; 1 + tiles.len()],
        };
        shared.roots().for_each(|id| sweep.claim(id, SHARED));
        for (owner, tile) in (1..SHARED).zip(tiles) {
            tile.roots().for_each(|id| sweep.claim(id, owner));
        }
        let mut operands = Vec::new();
        for id in (nodes.inputs()..count).rev() {
            if sweep.owners[id] == UNUSED {
                continue;
            }
            let is_block = matches!(nodes.read(id as NodeId, &mut operands), Op::Block(_));
            let place = |owner: Owner| if owner == SHARED { 0 } else { owner as usize };
            if is_block || sweep.sizes[place(sweep.owners[id])] > largest_tile {
                sweep.claim(id as NodeId, SHARED);
            }
            let owner = sweep.owners[id];
            sweep.sizes[place(owner)] += operands.len();
            operands
                .iter()
                .filter_map(|x| x.node())
                .for_each(|operand| sweep.claim(operand, owner));
        }
        sweep
    }

    #[inline]
    fn claim(&mut self, id: NodeId, claimant: Owner) {
        let owner = &mut self.owners[id as usize];
        if *owner == UNUSED {
            *owner = claimant;
        } else if *owner != claimant {
            (*owner, self.exported[id as usize]) = (SHARED, true);
        }
    }

    /// Cuts the shared nodes into parts. The last takes over what is wanted of `whole`.
    fn shared_parts(&mut self, nodes: &Store, mut whole: Part, largest: usize) -> Vec<Part> {
        let shared = (nodes.inputs() as NodeId..nodes.count() as NodeId)
            .filter(|&id| self.owners[id as usize] == SHARED);
        let mut parts = vec![Part::default()];
        let (mut size, mut start, mut operands) = (0, 0, Vec::new());
        let cuts = self.sizes[0] > largest;
        for id in shared {
            if cuts {
                if size > largest / 8 {
                    (size, start) = (0, id);
                    parts.push(Part::default());
                }
                nodes.read(id, &mut operands);
                size += operands.len();
                operands
                    .iter()
                    .filter_map(|x| x.node())
                    .filter(|&x| x < start)
                    .for_each(|x| self.exported[x as usize] = true);
            }
            parts.last_mut().expect("there is always a part").nodes.push(id);
        }
        whole.roots().filter(|&id| id < start).for_each(|id| self.exported[id as usize] = true);
        for part in &mut parts {
            part.exports = part
                .nodes
                .iter()
                .filter(|&&id| self.exported[id as usize])
                .map(|&id| Real::from_node(id))
                .collect();
        }
        let last = parts.last_mut().expect("there is always a part");
        (last.target, last.flags) = (whole.target, whole.flags);
        last.exports.append(&mut whole.exports);
        parts
    }
}

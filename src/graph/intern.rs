//! The table that finds an earlier node with the same operation and operands.
//!
//! Past a budget it forgets the nodes that nothing has asked for, so that a long loop of distinct
//! values costs no memory here, while values that do repeat are still found.

use super::NodeId;

/// The table's size in entries (8 MB) from which it forgets before it grows.
const BUDGET: usize = 1 << 20;
/// The bit of a tag that says the entry was found since the last clearing.
const ASKED_FOR: u32 = 1 << 31;
/// Set in every tag in use, so that zero means empty.
const OCCUPIED: u32 = 1 << 30;

#[derive(Clone, Copy, Default)]
struct Entry {
    tag: u32,
    node: NodeId,
}

pub(crate) struct Interner {
    entries: Vec<Entry>,
    occupied: usize,
}

fn tag(hash: u64) -> u32 {
    (hash.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 34) as u32 | OCCUPIED
}

impl Interner {
    /// With room for this many nodes.
    pub fn for_about(nodes: usize) -> Interner {
        Interner {
            entries: vec![Entry::default(); (2 * nodes).next_power_of_two().max(256)],
            occupied: 0,
        }
    }

    #[inline]
    pub fn find(&mut self, hash: u64, mut is_same: impl FnMut(NodeId) -> bool) -> Option<NodeId> {
        let (tag, mask) = (tag(hash), self.entries.len() - 1);
        let mut at = tag as usize & mask;
        while self.entries[at].tag != 0 {
            let entry = &mut self.entries[at];
            if entry.tag & !ASKED_FOR == tag && is_same(entry.node) {
                entry.tag |= ASKED_FOR;
                return Some(entry.node);
            }
            at = (at + 1) & mask;
        }
        None
    }

    #[inline]
    pub fn insert(&mut self, hash: u64, node: NodeId) {
        if 2 * self.occupied >= self.entries.len() {
            self.make_room();
        }
        self.place(Entry { tag: tag(hash), node });
    }

    #[inline]
    fn place(&mut self, entry: Entry) {
        let mask = self.entries.len() - 1;
        let mut at = entry.tag as usize & mask;
        while self.entries[at].tag != 0 {
            at = (at + 1) & mask;
        }
        self.entries[at] = entry;
        self.occupied += 1;
    }

    fn make_room(&mut self) {
        let size = self.entries.len();
        let asked_for = self.entries.iter().filter(|entry| entry.tag & ASKED_FOR != 0).count();
        let forget = size >= BUDGET && 2 * asked_for < self.occupied;
        let new_size = if forget { size } else { size * if size < BUDGET / 2 { 4 } else { 2 } };
        let old = std::mem::replace(&mut self.entries, vec![Entry::default(); new_size]);
        self.occupied = 0;
        for entry in old.into_iter().filter(|entry| entry.tag != 0) {
            if !forget {
                self.place(entry);
            } else if entry.tag & ASKED_FOR != 0 {
                self.place(Entry { tag: entry.tag & !ASKED_FOR, ..entry });
            }
        }
    }
}

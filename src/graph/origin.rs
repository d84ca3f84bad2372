//! The statement, and the `profile` blocks around it, that a node is charged to.

use std::cell::Cell;

thread_local! {
    static ORIGIN: Cell<Origin> = const { Cell::new(Origin { after_offset: 0, profiles: 0 }) };
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// One more than where the statement starts in the source, or zero for none.
    after_offset: u32,
    /// A bit for each name of a `profile` block.
    profiles: u32,
}

impl Origin {
    /// Blocks with a name after this many are run, but not timed.
    const MOST_PROFILES: usize = 32;

    /// That of the nodes being made on this thread.
    #[inline]
    pub fn current() -> Origin {
        ORIGIN.get()
    }

    #[inline]
    pub fn make_current(self) {
        ORIGIN.set(self);
    }

    #[inline]
    pub fn at(self, offset: u32) -> Origin {
        Origin { after_offset: offset + 1, ..self }
    }

    pub fn in_profile(self, number: usize) -> Origin {
        Origin { profiles: self.profiles | 1u32.checked_shl(number as u32).unwrap_or(0), ..self }
    }

    pub fn offset(self) -> Option<u32> {
        self.after_offset.checked_sub(1)
    }

    pub fn is_in_profile(self, number: usize) -> bool {
        number < Origin::MOST_PROFILES && self.profiles >> number & 1 == 1
    }

    /// The number that a tape knows it by.
    pub fn tag(self) -> u64 {
        u64::from(self.profiles) << 32 | u64::from(self.after_offset)
    }

    pub fn from_tag(tag: u64) -> Origin {
        Origin { after_offset: tag as u32, profiles: (tag >> 32) as u32 }
    }
}

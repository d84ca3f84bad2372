//! The primitives: each one's kernel and derivative rule.

mod block;

pub use block::{Block, BlockState};

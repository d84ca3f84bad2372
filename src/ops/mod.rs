//! The primitives: each one's kernel and derivative rule.
//!
//! Everything in Stan's library is a formula over sums, products and these. A kernel gives the
//! value and its partial derivatives together; a rule gives a derivative as another formula.

mod block;
pub mod dense;
mod derivative;
mod primitive;
mod rules;
pub mod special;

pub use block::{Block, BlockState, own_state};
pub use derivative::Derivative;
pub use primitive::{
    Binary, BinaryUser, MOST_OPERANDS, Primitive, Unary, UnaryUser, outside, select,
};
pub use rules::Formula;
pub use special::Special;

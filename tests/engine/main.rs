//! The engine as a whole: optimised tapes against the plain one, and what the planner promises.

mod generator;
mod layers;
mod output;
mod plans;
mod random_programs;
mod selection;
#[path = "../support/mod.rs"]
mod support;

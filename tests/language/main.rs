//! The meaning of Stan programs, and the messages for those that go wrong when they run.

mod control_flow;
mod faults;
mod inputs;
mod output;
#[path = "../support/mod.rs"]
mod support;
mod values;

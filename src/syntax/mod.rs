//! Source text in, an AST with spans out. Imports nothing from the rest of the crate.

mod diagnostic;
mod sources;

pub use diagnostic::{Diagnostic, Label, Severity};
pub use sources::{Sources, Span};

//! The one evaluator of the typed program.

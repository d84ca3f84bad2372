//! Limits on types and calls, which keep the work on each expression small.

use super::Checked;
use crate::syntax::{Diagnostic, Span};
use crate::value::Type;

/// About what a byte of dense source takes while it is compiled.
pub const MEMORY_PER_BYTE: usize = 150;

/// The most array dimensions and tuples around one number.
const DEEPEST_TYPE: usize = 100;

/// The most parts of a tuple, or arguments of a call.
const MOST_ITEMS: usize = 1_000;

pub fn check_count(count: usize, whole: &str, items: &str, span: Span) -> Checked<()> {
    if count > MOST_ITEMS {
        let message = format!("{whole} cannot have more than {MOST_ITEMS} {items}");
        return Err(Diagnostic::error(span, message).hint("gather the values in an array"));
    }
    Ok(())
}

pub fn check_type(type_: &Type, span: Span) -> Checked<()> {
    check_inner_type(type_, 0, span)
}

fn check_inner_type(type_: &Type, outer: usize, span: Span) -> Checked<()> {
    let depth = outer + type_.depth();
    if depth > DEEPEST_TYPE {
        let message =
            format!("a type cannot nest more than {DEEPEST_TYPE} array dimensions and tuples");
        return Err(Diagnostic::error(span, message));
    }
    let Type::Tuple { parts, .. } = type_ else { return Ok(()) };
    check_count(parts.len(), "a tuple", "parts", span)?;
    parts.iter().try_for_each(|part| check_inner_type(part, depth + 1, span))
}

//! The IR in, what the lints need to know of it out: where each variable is read and written
//! ([`Accesses`]), what the target is computed from ([`Flow`]), and the shapes of expressions.

mod accesses;
mod flow;
mod walker;

pub use accesses::{Accesses, History, Read, ScopeKind, Store, contains};
pub use flow::{Density, Flow};

use crate::ir::{Callee, Declaration, Element, Expression, ExpressionKind, Slot};

/// The name and arguments of a call of a library function or an operator.
pub fn library_call(expression: &Expression) -> Option<(&'static str, &[Expression])> {
    match &expression.kind {
        ExpressionKind::Call(call) => match call.callee {
            Callee::Library(row) => Some((row.name, &call.arguments)),
            Callee::User(_) => None,
        },
        _ => None,
    }
}

/// The variable that an expression is, or is a part of.
pub fn variable(expression: &Expression) -> Option<Slot> {
    match &expression.kind {
        ExpressionKind::Variable(slot) => Some(*slot),
        ExpressionKind::Promote(whole)
        | ExpressionKind::Index { container: whole, .. }
        | ExpressionKind::Part { tuple: whole, .. } => variable(whole),
        _ => None,
    }
}

/// The value of a number that is written out, or of an infinity.
pub fn literal(expression: &Expression) -> Option<f64> {
    match &expression.kind {
        ExpressionKind::Int(value) => Some(f64::from(*value)),
        ExpressionKind::Real(value) => Some(*value),
        ExpressionKind::Promote(inner) => literal(inner),
        _ => match library_call(expression)? {
            ("minus", [inner]) => literal(inner).map(|value| -value),
            ("positive_infinity", []) => Some(f64::INFINITY),
            ("negative_infinity", []) => Some(f64::NEG_INFINITY),
            _ => None,
        },
    }
}

/// The sizes of a variable, outermost first.
pub fn sizes(declaration: &Declaration) -> impl Iterator<Item = &Expression> {
    let inner = match &declaration.sized.element {
        Element::Numeric { sizes, .. } => &sizes[..],
        Element::Tuple(_) => &[],
    };
    declaration.sized.dimensions.iter().chain(inner)
}

/// Whether a library function looks only at the sizes of its argument.
fn measures(name: &str) -> bool {
    matches!(name, "size" | "rows" | "cols" | "dims" | "num_elements")
}

/// Whether two pieces of source differ only in their spacing.
pub fn same_text(first: &str, second: &str) -> bool {
    let visible = |byte: &u8| !byte.is_ascii_whitespace();
    first.bytes().filter(visible).eq(second.bytes().filter(visible))
}

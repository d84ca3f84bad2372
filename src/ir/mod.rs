//! The typed program, which `check` builds and `eval` runs.
//!
//! Variables are slots in a frame, calls are resolved, promotions are explicit, and removed syntax
//! has become today's. Every expression has a type, a span and a [`Level`].

mod expression;
mod print;
mod statement;
mod walk;

use std::sync::Arc;

pub use expression::{Call, Callee, Expression, ExpressionKind, Index, Level};
pub use statement::{
    Constraint, Declaration, Element, Place, Printable, SizedType, Statement, StatementKind, Step,
    Target, Truncation,
};

pub use walk::Part;

use crate::syntax::{Sources, Span};
use crate::value::Type;

/// A variable's position in its frame. Each declaration has a slot of its own.
pub type Slot = usize;

/// A checked program. A block that the source leaves out is empty.
pub struct Program {
    /// For rendering a run-time error at a span.
    pub sources: Arc<Sources>,
    pub functions: Vec<Function>,
    /// The one frame that all the blocks share, indexed by [`Slot`].
    pub frame: Vec<Variable>,
    pub data: Vec<Declaration>,
    pub transformed_data: Vec<Statement>,
    pub parameters: Vec<Declaration>,
    pub transformed_parameters: Vec<Statement>,
    pub model: Vec<Statement>,
    pub generated_quantities: Vec<Statement>,
    /// The names of the `profile` blocks, each once.
    pub profiles: Vec<String>,
    /// One more than the largest [`Expression::id`].
    pub expression_count: u32,
}

impl Program {
    pub fn name_of(&self, callee: Callee) -> &str {
        match callee {
            Callee::Library(row) => row.name,
            Callee::User(index) => &self.functions[index].name,
        }
    }
}

/// What a slot holds.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub type_: Type,
}

/// One overload of a user's function.
pub struct Function {
    pub name: String,
    /// The arguments are the first `arity` slots of the frame.
    pub arity: usize,
    pub frame: Vec<Variable>,
    /// `None` for `void`. Like stanc, the checker trusts a loop whose body returns, so a function
    /// with a result can still reach its end.
    pub result: Option<Type>,
    pub body: Vec<Statement>,
    /// The function's name where it is defined.
    pub span: Span,
}

/// The variables that a block declares at its top level, in order. Their constraints are checked
/// when the block ends.
pub fn declarations(block: &[Statement]) -> impl Iterator<Item = &Declaration> {
    block.iter().filter_map(|statement| match &statement.kind {
        StatementKind::Declare(declaration) => Some(&**declaration),
        _ => None,
    })
}

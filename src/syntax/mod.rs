//! Source text in, an AST with spans out. Imports nothing from the rest of the crate.
//!
//! `scan` splices includes and blanks comments, `nesting` bounds the depth, `grammar/stan.pest`
//! finds the structure, `faults` words the first syntax error, and `build` makes the AST. `format`
//! turns one back into text.

pub mod ast;
mod build;
mod diagnostic;
mod faults;
pub mod format;
mod nesting;
mod print;
mod scan;
mod sources;
mod words;

pub use diagnostic::{Diagnostic, Label, Severity, printable};
pub use sources::{Sources, Span};
pub use words::{is_newly_reserved, nearest};

use pest::Parser;

use grammar::{Grammar, Rule};

/// How deep brackets, statements, `else if` and `?:` chains may nest. With [`MOST_OPERATORS`] it
/// bounds every recursion over a program, far inside a 256 MB stack.
pub const DEEPEST_NESTING: usize = 2_000;

/// How many operators an expression may have, counting those of the expressions around it.
pub const MOST_OPERATORS: usize = 10_000;

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "../grammar/stan.pest"]
    pub struct Grammar;
}

/// Parses the main file, and adds the files that it includes to `sources`. A `.stanfunctions`
/// file is read as the inside of a `functions` block.
pub fn parse(sources: &mut Sources) -> Result<ast::Program, Diagnostic> {
    let scan::Scanned { text, comments, includes } = scan::scan(sources)?;
    nesting::check(&text)?;
    let start = if sources.has_only_functions() { Rule::functions_file } else { Rule::program };
    let pairs = Grammar::parse(start, &text).map_err(|error| {
        Diagnostic::error(Span::default(), format!("cannot parse: {}", error.variant.message()))
    })?;
    if let Some(fault) = faults::first(&pairs, &text, sources) {
        return Err(fault);
    }
    let blocks = build::blocks(pairs, sources)?;
    Ok(ast::Program { blocks, comments, includes })
}

//! A valid program in, its likely mistakes out.
//!
//! Each lint has a file, and works from the `facts` that they share. All take time in proportion
//! to the program, and stay silent where they cannot tell. `docs/lints.md` describes them.

mod allow;
mod facts;
mod integer_division;
mod no_jacobian;
mod no_prior;
mod overwritten;
mod show;
mod unassigned;
mod unbounded_scale;
mod unused;

pub use show::{briefly, in_full};

use crate::ir::Program;
use crate::syntax::{Diagnostic, Severity, Span};
use facts::{Accesses, Flow};

/// The kinds of lint, from the most to the least likely to spoil a fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    Unassigned,
    Overwritten,
    IntegerDivision,
    NoJacobian,
    UnboundedScale,
    Unused,
    NoPrior,
}

impl Kind {
    /// As in messages, and in the comment that allows it.
    pub fn name(self) -> &'static str {
        match self {
            Kind::Unassigned => "unassigned",
            Kind::Overwritten => "overwritten",
            Kind::IntegerDivision => "integer-division",
            Kind::NoJacobian => "no-jacobian",
            Kind::UnboundedScale => "unbounded-scale",
            Kind::Unused => "unused",
            Kind::NoPrior => "no-prior",
        }
    }
}

/// A likely mistake.
#[derive(Clone, Debug)]
pub struct Lint {
    pub kind: Kind,
    /// The name of the variable that it is about, or nothing.
    pub subject: String,
    /// Its hint is the suggested fix.
    pub diagnostic: Diagnostic,
}

impl Lint {
    fn new(kind: Kind, subject: &str, diagnostic: Diagnostic) -> Lint {
        Lint { kind, subject: subject.into(), diagnostic }
    }

    fn span(&self) -> Span {
        self.diagnostic.labels[0].span
    }
}

fn warning(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Severity::Warning, span, message)
}

/// The lints that no comment allows, by kind and then by position.
pub fn lint(program: &Program) -> Vec<Lint> {
    find(program, false)
}

/// The same, and also the flat priors that are proper or that brms chose.
pub fn pedantically(program: &Program) -> Vec<Lint> {
    find(program, true)
}

fn find(program: &Program, pedantic: bool) -> Vec<Lint> {
    let mut lints = Vec::new();
    let functions =
        program.functions.iter().map(|function| Accesses::in_function(program, function));
    for accesses in functions.chain([Accesses::in_blocks(program)]) {
        lints.extend(unassigned::find(&accesses));
        lints.extend(overwritten::find(&accesses));
    }
    let flow = Flow::of(program);
    lints.extend(integer_division::find(program));
    lints.extend(no_jacobian::find(&flow));
    lints.extend(unbounded_scale::find(&flow));
    lints.extend(unused::find(&flow));
    lints.extend(no_prior::find(&flow, pedantic));
    if !lints.is_empty() {
        let allowed = allow::Allowed::in_comments(&program.sources);
        lints.retain(|lint| !allowed.covers(lint));
    }
    lints.sort_by_key(|lint| (lint.kind, lint.span().start));
    lints
}

//! Where a program may draw at random, drop constants, and touch the target or the Jacobian.

use super::suffix::{self, Suffix};
use super::{Checked, Checker, removed};
use crate::ir::Callee;
use crate::syntax::ast::{BlockKind, Name};
use crate::syntax::{Diagnostic, Span};

impl<'a> Checker<'a> {
    pub(super) fn check_placement(&mut self, name: &Name, callee: Callee) -> Checked<()> {
        let Name { text, span } = name;
        let block = self.context.block;
        match Suffix::of(text) {
            Suffix::Plain => Ok(()),
            Suffix::Density => self.check_unnormalised(name),
            Suffix::Target if block == BlockKind::TransformedParameters => Ok(()),
            Suffix::Target => self.require_target_access(&format!("`{text}`"), *span),
            Suffix::Jacobian => {
                let placed = self.require_jacobian_access(&format!("`{text}`"), *span);
                match (placed, callee) {
                    (Err(error), Callee::User(index)) => {
                        self.functions.stray_jacobian_calls.push((index, error));
                        Ok(())
                    }
                    (placed, _) => placed,
                }
            }
            Suffix::Random if self.context.in_fixed_size => {
                Err(Diagnostic::error(*span, "the size of a block's own variable cannot be random")
                    .hint("draw the size into a variable in `transformed data` first"))
            }
            Suffix::Random
                if matches!(block, BlockKind::TransformedData | BlockKind::GeneratedQuantities)
                    || self.is_in(Suffix::Random) =>
            {
                Ok(())
            }
            Suffix::Random => Err(self.misplaced(&format!("`{text}`"), *span).hint(
                "random draws belong in `transformed data`, `generated \
                 quantities` and functions that end in `_rng`",
            )),
        }
    }

    /// A `_jacobian` function that adjusts nothing dates from before the suffix had a meaning, and
    /// may be called anywhere. That is known only when all the functions have been checked.
    pub(super) fn check_jacobian_calls(&mut self) -> Checked<()> {
        for (index, error) in std::mem::take(&mut self.functions.stray_jacobian_calls) {
            let signature = self.functions.signature(index);
            if signature.adjusts_jacobian {
                return Err(error);
            }
            self.notes.misnamed(index, removed::Form::PlainJacobianName, signature.span);
        }
        Ok(())
    }

    pub(super) fn check_unnormalised(&mut self, name: &Name) -> Checked<()> {
        let is_allowed = self.context.block == BlockKind::Model || self.is_in(Suffix::Density);
        if is_allowed || !suffix::is_unnormalised(&name.text) {
            return Ok(());
        }
        if let Some(index) = self.context.function
            && let enclosing = self.functions.signature(index)
            && enclosing.name.ends_with("_log")
        {
            self.notes.misnamed(index, removed::Form::LogSuffix, enclosing.span);
            return Ok(());
        }
        Err(self.misplaced(&format!("`{}`", name.text), name.span).hint(format!(
            "constants can be dropped only in `model` and in \
             `_lpdf` and `_lpmf` functions; write `{}`",
            suffix::normalised(&name.text)
        )))
    }

    pub(super) fn require_target_access(&self, what: &str, span: Span) -> Checked<()> {
        if self.context.block == BlockKind::Model || self.is_in(Suffix::Target) {
            return Ok(());
        }
        Err(self
            .misplaced(what, span)
            .hint("the log density belongs to `model` and to functions that end in `_lp`"))
    }

    pub(super) fn require_jacobian_access(&mut self, what: &str, span: Span) -> Checked<()> {
        match self.context.function {
            Some(index) if self.is_in(Suffix::Jacobian) => self.functions.mark_adjusting(index),
            _ if self.context.block == BlockKind::TransformedParameters => {}
            _ => {
                return Err(self.misplaced(what, span).hint(
                    "a Jacobian is adjusted in `transformed parameters` and \
                     in functions that end in `_jacobian`",
                ));
            }
        }
        Ok(())
    }

    fn misplaced(&self, what: &str, span: Span) -> Diagnostic {
        Diagnostic::error(
            span,
            match self.function_name() {
                Some(function) => format!("{what} cannot be used in the function `{function}`"),
                None => {
                    format!("{what} cannot be used in the `{}` block", self.context.block.word())
                }
            },
        )
    }

    fn function_name(&self) -> Option<&'a str> {
        self.context.function.map(|index| self.functions.signature(index).name)
    }

    /// Whether the enclosing function has this suffix.
    fn is_in(&self, suffix: Suffix) -> bool {
        self.function_name().is_some_and(|name| Suffix::of(name) == suffix)
    }
}

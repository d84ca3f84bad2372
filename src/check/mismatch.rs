//! A call or a `~` that nothing fits in, the error that says why out.

use super::overload::{Operand, callable_rows};
use super::suffix::{self, Suffix};
use super::{Checker, types};
use crate::library;
use crate::library::signature::{Argument, Rules};
use crate::syntax::ast::Name;
use crate::syntax::{self, Diagnostic, Span};

const MOST_SIGNATURES_LISTED: usize = 12;

impl<'a> Checker<'a> {
    pub(super) fn unknown_function(&self, name: &Name) -> Diagnostic {
        let Name { text, span } = name;
        if let Some(variable) = self.scope.get(text) {
            return Diagnostic::error(*span, format!("`{text}` is a variable, not a function"))
                .label(variable.span, "declared here")
                .hint("index with square brackets, and multiply with `*`");
        }
        let (family, suffix) = text.rsplit_once('_').unwrap_or((text, ""));
        let density = |family: &str| {
            ["lpdf", "lpmf"]
                .into_iter()
                .find(|suffix| self.is_function(&format!("{family}_{suffix}")))
        };
        let hint = match (suffix, density(family), density(text)) {
            ("lpdf" | "lupdf", Some(_), _) => Some(format!(
                "`{family}` is discrete: write `{family}_{}`",
                suffix.replace('d', "m")
            )),
            ("lpmf" | "lupmf", Some(_), _) => Some(format!(
                "`{family}` is continuous: write `{family}_{}`",
                suffix.replace('m', "d")
            )),
            ("cdf" | "lcdf" | "lccdf" | "rng", Some(_), _) => {
                Some(format!("the distribution `{family}` has no `_{suffix}` function"))
            }
            (_, _, Some(suffix)) => Some(format!(
                "use this distribution after `~`, or call `{text}_{suffix}` or `{text}_rng`"
            )),
            _ => self.nearest_function(text).map(|guess| format!("did you mean `{guess}`?")),
        };
        Diagnostic { hint, ..Diagnostic::error(*span, format!("there is no function `{text}`")) }
    }

    pub(super) fn unknown_distribution(&self, distribution: &Name) -> Diagnostic {
        let Name { text, span } = distribution;
        let hint = match self.nearest_distribution(text) {
            Some(guess) => format!("did you mean `{guess}`?"),
            None => format!("to define your own, write a function `{text}_lpdf` or `{text}_lpmf`"),
        };
        Diagnostic::error(*span, format!("there is no distribution `{text}`")).hint(hint)
    }

    pub(super) fn density_mismatch(
        &mut self,
        names: &[&str],
        operands: &[Operand],
        distribution: &Name,
    ) -> Diagnostic {
        match (names, operands) {
            ([name], [Operand::Value(variate), ..])
                if name.ends_with("_lpmf") && !types::is_discrete(&variate.type_) =>
            {
                let message = format!(
                    "`{}` is a distribution over integers, but this is `{}`",
                    distribution.text, variate.type_
                );
                Diagnostic::error(variate.span, message)
                    .hint("declare it as `int` or `array[N] int`")
            }
            _ => self.mismatch(names[0], operands, distribution.span),
        }
    }

    /// Why no overload of `name`, which is a function, takes these operands.
    pub(super) fn mismatch(&mut self, name: &str, operands: &[Operand], span: Span) -> Diagnostic {
        if let Some(error) = self.data_mismatch(name, operands, span) {
            return error;
        }
        let given = operands.iter().map(|operand| match operand {
            Operand::Value(value) => value.type_.to_string(),
            Operand::Function(name) => name.text.clone(),
        });
        let given = given.collect::<Vec<_>>().join(", ");
        let mut error =
            Diagnostic::error(span, format!("`{name}` cannot be called with ({given})"));
        for operand in operands {
            if let Operand::Function(passed) = operand {
                for &index in self.functions.overloads(&suffix::normalised(&passed.text)) {
                    let signature = self.functions.signature(index);
                    error = error.label(
                        signature.span,
                        match Suffix::of(&passed.text) {
                            Suffix::Plain | Suffix::Density => format!("this is {signature}"),
                            _ => "an `_rng`, `_lp` or `_jacobian` function cannot be passed".into(),
                        },
                    );
                }
            }
        }
        let own = self.functions.overloads(name).iter();
        let mut listing: Vec<String> =
            own.map(|&index| self.functions.signature(index).to_string()).collect();
        for row in callable_rows(name) {
            listing.extend(self.rules.of(row, span).map(Rules::listing).unwrap_or_default());
        }
        if listing.len() > MOST_SIGNATURES_LISTED {
            let omitted = listing.split_off(MOST_SIGNATURES_LISTED - 1).len();
            listing.push(format!("and {omitted} more"));
        }
        error.hint(format!("it takes\n  {}", listing.join("\n  ")))
    }

    /// The error for a call that would fit if one of its arguments were data.
    fn data_mismatch(
        &mut self,
        name: &str,
        operands: &[Operand],
        span: Span,
    ) -> Option<Diagnostic> {
        let given = self.describe(operands);
        let mut arguments = given.clone();
        for (argument, operand) in arguments.iter_mut().zip(operands) {
            if let Operand::Value(value) = operand {
                *argument = Argument::value(&value.type_, true);
            }
        }
        self.select(name, &arguments, span).ok()??;
        for (position, operand) in operands.iter().enumerate() {
            arguments[position] = given[position].clone();
            if let (Operand::Value(value), Ok(None)) =
                (operand, self.select(name, &arguments, span))
            {
                let message = format!(
                    "argument {} of `{name}` must be data, but this may depend on parameters",
                    position + 1
                );
                return Some(Diagnostic::error(value.span, message).hint(
                    match self.context.function {
                        Some(_) => {
                            "in a function, only integers and the arguments \
                             marked `data` count as data"
                        }
                        None => {
                            "a real variable counts as data only if it is \
                             declared in `data` or `transformed data`"
                        }
                    },
                ));
            }
        }
        None
    }

    fn nearest_function(&self, name: &str) -> Option<&'a str> {
        syntax::nearest(name, self.function_names())
    }

    fn nearest_distribution(&self, name: &str) -> Option<&'a str> {
        let family = |name: &'a str| name.strip_suffix("_lpdf").or(name.strip_suffix("_lpmf"));
        syntax::nearest(name, self.function_names().filter_map(family))
    }

    fn function_names(&self) -> impl Iterator<Item = &'a str> {
        self.functions.names().chain(library::rows().map(|row| -> &'a str { row.name }))
    }
}

//! A program in, its formatted text out: the formatter's passes in order, with the checker's facts.

use super::{Analysis, analyse};
use crate::syntax::format::{self, Options};
use crate::syntax::{self, Diagnostic, Severity, Sources};

pub struct Formatted {
    pub text: String,
    /// Rendered: what was renamed, and what old syntax is out of reach in included files.
    pub warnings: Vec<String>,
}

/// Formats a valid program, whose functions need not have bodies. The error is rendered.
pub fn format(sources: Sources, options: &Options) -> Result<Formatted, String> {
    let mut analysis = analyse(sources, true)?;
    let mut warnings = Vec::new();
    if analysis.sources().files().any(|(_, text)| text.contains(char::REPLACEMENT_CHARACTER)) {
        let name = analysis.sources().name();
        warnings.push(format!("warning: {name} has bytes that are not UTF-8, shown as \u{fffd}"));
    }
    if options.deprecations {
        analysis = upgraded(analysis, options.includes, &mut warnings)?;
    }
    let tidied = format::tidy(&analysis.tree, analysis.sources(), options);
    let mut sources = analysis.sources().with_text(&tidied);
    let tree = syntax::parse(&mut sources).map_err(|error| sources.render(&error))?;
    Ok(Formatted { text: format::lay_out(&tree, &sources, options), warnings })
}

fn upgraded(old: Analysis, inlines: bool, warnings: &mut Vec<String>) -> Result<Analysis, String> {
    let sources = old.sources();
    let facts = old.notes.facts(&old.program.functions);
    let (text, renamed) = format::upgrade(&old.tree, sources, &facts, inlines);
    warnings.extend(renamed.iter().map(|warning| sources.render(warning)));
    let refusal = format!("error: the old syntax in {} has to be upgraded by hand", sources.name());
    let new = analyse(sources.with_text(&text), true)
        .map_err(|error| format!("{refusal}; once rewritten, it has this fault:\n{error}"))?;
    if let Some(function) = old.notes.differently_used(&new.notes, &old.program.functions) {
        let name = &function.name;
        return Err(format!("{refusal}: with a new name, `{name}` clashes with another function"));
    }
    for note in new.notes.in_order() {
        let message = format!("{}; an included file has it, so it is not upgraded", note.message);
        let warning = Diagnostic { severity: Severity::Warning, message, ..note };
        warnings.push(new.sources().render(&warning));
    }
    Ok(new)
}

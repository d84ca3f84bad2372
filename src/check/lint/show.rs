//! Lints in, text out: with the source and a fix, or a line each.

use super::{Kind, Lint};
use crate::syntax::{Diagnostic, Sources};

const MOST_IN_FULL: usize = 50;
const MOST_LINES: usize = 3;
const MOST_NAMES: usize = 4;

impl Lint {
    /// The message and the lint's name, the source lines and the fix.
    pub fn render(&self, sources: &Sources) -> String {
        let message = format!("{} [{}]", self.diagnostic.message, self.kind.name());
        sources.render(&Diagnostic { message, ..self.diagnostic.clone() })
    }

    /// `file:line: message [name]`.
    pub fn line(&self, sources: &Sources) -> String {
        self.line_saying(&self.diagnostic.message, sources)
    }

    fn line_saying(&self, message: &str, sources: &Sources) -> String {
        let (file, line, _) = sources.locate(self.span());
        format!("{file}:{line}: {message} [{}]", self.kind.name())
    }
}

/// A paragraph for each of the first lints, and one on how to allow them.
pub fn in_full(lints: &[Lint], sources: &Sources) -> Vec<String> {
    let Some(first) = lints.first() else { return Vec::new() };
    let mut text: Vec<_> =
        lints.iter().take(MOST_IN_FULL).map(|lint| lint.render(sources)).collect();
    if lints.len() > MOST_IN_FULL {
        text.push(format!("note: {} more are not shown", lints.len() - MOST_IN_FULL));
    }
    let name = first.kind.name();
    text.push(format!("note: where it is meant, say so on the line: `// allow({name})`"));
    text
}

/// A few labelled lines. Flat priors are often meant, so they share one.
pub fn briefly(lints: &[Lint], sources: &Sources) -> Vec<String> {
    let (flat, faults): (Vec<&Lint>, Vec<&Lint>) =
        lints.iter().partition(|lint| lint.kind == Kind::NoPrior);
    let shown = faults.iter().take(MOST_LINES);
    let mut lines: Vec<_> = shown.map(|lint| format!("warning: {}", lint.line(sources))).collect();
    let check = format!("`stannic check {}`", sources.name());
    match faults.len().saturating_sub(MOST_LINES) {
        _ if faults.is_empty() => {}
        0 => lines.push(format!("note: {check} suggests a fix")),
        more => lines.push(format!("note: {check} shows {more} more, and suggests fixes")),
    }
    if let Some(first) = flat.first() {
        let names = flat.iter().take(MOST_NAMES).map(|lint| format!("`{}`", lint.subject));
        let mut names = names.collect::<Vec<_>>().join(", ");
        if flat.len() > MOST_NAMES {
            names += &format!(" and {} more", flat.len() - MOST_NAMES);
        }
        let pointer = if faults.is_empty() { "; see `stannic check`" } else { "" };
        let message = format!("no prior is given for {names}{pointer}");
        lines.insert(
            faults.len().min(MOST_LINES),
            format!("note: {}", first.line_saying(&message, sources)),
        );
    }
    lines
}

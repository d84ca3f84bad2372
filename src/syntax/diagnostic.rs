//! Errors and notes about a program as data, and the one place that renders them.

use std::borrow::Cow;

use codespan_reporting::diagnostic as report;
use codespan_reporting::files::SimpleFiles;
use codespan_reporting::term;

use super::{Sources, Span};

/// A line longer than this is generated code: its position is given, but it is not shown.
const LONGEST_LINE_SHOWN: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    Note,
}

/// A span with a few words about it, which may be empty.
#[derive(Clone, Debug)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

/// A message about a place in a program.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// The first is the place itself; the others are related places.
    pub labels: Vec<Label>,
    pub hint: Option<String>,
}

impl Diagnostic {
    pub fn new(severity: Severity, span: Span, message: impl Into<String>) -> Diagnostic {
        let labels = vec![Label { span, text: String::new() }];
        Diagnostic { severity, message: message.into(), labels, hint: None }
    }

    pub fn error(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Error, span, message)
    }

    /// Adds words under `span`, which may be the diagnostic's own.
    pub fn label(mut self, span: Span, text: impl Into<String>) -> Diagnostic {
        match self.labels.iter_mut().find(|label| label.span == span) {
            Some(label) => label.text = text.into(),
            None => self.labels.push(Label { span, text: text.into() }),
        }
        self
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Diagnostic {
        self.hint = Some(hint.into());
        self
    }
}

impl Sources {
    /// The message, the source lines and the hint, as plain text with no final newline.
    pub fn render(&self, diagnostic: &Diagnostic) -> String {
        let mut files = SimpleFiles::new();
        for (name, text) in self.files() {
            files.add(name, text);
        }
        let mut rendered = match diagnostic.severity {
            Severity::Error => report::Diagnostic::error(),
            Severity::Warning => report::Diagnostic::warning(),
            Severity::Note => report::Diagnostic::note(),
        }
        .with_message(&diagnostic.message);
        for (position, label) in diagnostic.labels.iter().enumerate() {
            let (file, range) = self.resolve(label.span);
            let text = &self.files[file].text;
            let line_start = text[..range.start].rfind('\n').map_or(0, |newline| newline + 1);
            let line_end = text[range.end..].find('\n').map_or(text.len(), |rest| range.end + rest);
            if text[line_start..line_end].lines().all(|line| line.len() <= LONGEST_LINE_SHOWN) {
                let style =
                    if position == 0 { report::Label::primary } else { report::Label::secondary };
                rendered.labels.push(style(file, range).with_message(&label.text));
            } else if position == 0 {
                let (name, line, column) = self.locate(label.span);
                rendered.notes.push(format!("at {name}:{line}:{column}"));
            }
        }
        rendered.notes.extend(diagnostic.hint.iter().map(|hint| format!("hint: {hint}")));
        let config = term::Config { chars: term::Chars::ascii(), ..term::Config::default() };
        match term::emit_into_string(&config, &files, &rendered) {
            Ok(text) => {
                text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n").trim_end().into()
            }
            Err(_) => diagnostic.message.clone(),
        }
    }
}

/// Text with its control characters spelt as in JSON, except for tabs and the ends of lines.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_hidden = |(at, letter): (usize, char)| {
        letter.is_control() && !matches!(letter, '\n' | '\t') && !text[at..].starts_with("\r\n")
    };
    if !text.char_indices().any(is_hidden) {
        return text.into();
    }
    let spell = |(at, letter)| match is_hidden((at, letter)) {
        true => format!("\\u{:04x}", u32::from(letter)),
        false => letter.into(),
    };
    text.char_indices().map(spell).collect()
}

//! The wording of syntax errors: the grammar's first `missing_*` match in, a diagnostic out.

use pest::iterators::Pairs;

use super::ast::{BlockKind, SettingName, TypeName};
use super::words::is_word;
use super::{Diagnostic, Rule, Sources, Span, nearest};

pub fn first(pairs: &Pairs<Rule>, text: &str, sources: &Sources) -> Option<Diagnostic> {
    pairs.clone().flatten().find_map(|pair| {
        let expected = expectation(pair.as_rule())?;
        let (before, after) = text.split_at(pair.as_span().start());
        Some(
            Fault { before: before.trim_end(), after, start: before.len(), sources }
                .explain(pair.as_rule(), expected),
        )
    })
}

/// The error for a declaration that begins with something other than a type.
pub fn not_a_type(word: &str, span: Span) -> Diagnostic {
    let guess = match word {
        "double" | "float" | "numeric" => Some("real"),
        "integer" | "bool" => Some("int"),
        _ => nearest(word, TypeName::WORDS.iter().copied().chain(["array"])),
    };
    let hint = guess.map(|guess| format!("did you mean `{guess}`?"));
    Diagnostic { hint, ..Diagnostic::error(span, format!("`{word}` is not a type")) }
}

/// What was needed where an error rule matched; `None` for any other rule.
fn expectation(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::missing_angle => "`,` or `>`",
        Rule::missing_array_brace => "`,` or `}`",
        Rule::missing_block => "the name of a block",
        Rule::missing_body => "the function's body",
        Rule::missing_close_brace => "a statement or `}`",
        Rule::missing_close_bracket => "`,` or `]`",
        Rule::missing_close_parenthesis => "`)`",
        Rule::missing_colon => "the `:` of `condition ? a : b`",
        Rule::missing_comma => "`,`",
        Rule::missing_dimensions => "the array's dimensions in brackets",
        Rule::missing_distribution => "the name of a distribution",
        Rule::missing_equals => "`=`",
        Rule::missing_expression => "an expression",
        Rule::missing_function => "a function's return type",
        Rule::missing_if | Rule::missing_statement => "a statement",
        Rule::missing_in => "`in`",
        Rule::missing_list_end => "`,` or `)`",
        Rule::missing_name => "a name",
        Rule::missing_open_brace => "`{`",
        Rule::missing_parenthesis => "`(`",
        Rule::missing_semicolon => "`;`",
        Rule::missing_setting => "`lower`, `upper`, `offset` or `multiplier`",
        Rule::missing_string => "the profile's name in quotes",
        Rule::missing_type => "a type",
        Rule::missing_unsized_bracket => "`]`",
        _ => return None,
    })
}

/// The scanned text on both sides of an error.
struct Fault<'a> {
    /// Up to the end of the last token that was understood.
    before: &'a str,
    /// From the first token that was not.
    after: &'a str,
    start: usize,
    sources: &'a Sources,
}

impl Fault<'_> {
    fn explain(&self, rule: Rule, expected: &str) -> Diagnostic {
        let error = match self.next() {
            "" => Diagnostic::error(
                self.previous_end(),
                format!("expected {expected}, but the program ends here"),
            ),
            "\"" => Diagnostic::error(
                self.next_span(),
                format!("expected {expected}, but found a string"),
            ),
            next => Diagnostic::error(
                self.next_span(),
                format!("expected {expected}, but found `{next}`"),
            ),
        };
        let misspelt = |words: &[&str]| {
            nearest(self.next(), words.iter().copied())
                .map(|word| format!("did you mean `{word}`?"))
        };
        let hint = match rule {
            Rule::missing_semicolon => return self.semicolon(error),
            Rule::missing_if => {
                return Diagnostic::error(self.next_span(), "this `else` has no `if`")
                    .hint("if several statements come between the two, put them in braces");
            }
            Rule::missing_close_brace | Rule::missing_function if self.next().is_empty() => {
                return self.unclosed_brace(error);
            }
            Rule::missing_array_brace
            | Rule::missing_close_bracket
            | Rule::missing_close_parenthesis
            | Rule::missing_list_end => return self.unclosed_bracket(error),
            Rule::missing_block if self.next() == "}" => Some("this brace closes nothing".into()),
            Rule::missing_block => {
                let header = self.after.split(['{', '\n']).next().unwrap_or_default().trim();
                Some(match nearest(header, BlockKind::WORDS.iter().copied()) {
                    Some(block) => format!("did you mean `{block}`?"),
                    None => format!("the blocks are {}", BlockKind::WORDS.join(", ")),
                })
            }
            Rule::missing_function if self.is_block_ahead() => return self.unclosed_brace(error),
            Rule::missing_function | Rule::missing_type => misspelt(TypeName::WORDS),
            Rule::missing_setting => misspelt(SettingName::WORDS),
            Rule::missing_in => {
                Some("a loop is written `for (n in 1:N)` or `for (x in container)`".into())
            }
            Rule::missing_dimensions => Some(
                "write `array[N] real x`, or `array[] real x` \
                 in a function's signature"
                    .into(),
            ),
            Rule::missing_unsized_bracket => {
                Some("the types in a function's signature have no sizes".into())
            }
            Rule::missing_angle if self.next() != ";" => {
                Some("a comparison or `?:` in a bound needs parentheses around it".into())
            }
            Rule::missing_name if self.next() == "<" => Some(
                "a constraint goes before the sizes, as in \
                 `vector<lower=0>[N] x`, and never in a function's signature"
                    .into(),
            ),
            Rule::missing_expression if self.next() == "\"" => {
                Some("strings can appear only in `print`, `reject` and `fatal_error`".into())
            }
            Rule::missing_expression if self.before.ends_with('*') && self.next() == "*" => {
                Some("a power is written `x ^ y`".into())
            }
            Rule::missing_expression
                if self.before.ends_with('%') && self.after.starts_with("*%") =>
            {
                Some("a matrix product is written `a * b`".into())
            }
            Rule::missing_expression
                if self.before.ends_with("++") || self.before.ends_with("--") =>
            {
                Some("Stan has no `++` or `--`; write `n += 1`".into())
            }
            _ => None,
        };
        Diagnostic { hint, ..error }
    }

    fn semicolon(&self, error: Diagnostic) -> Diagnostic {
        let statement = self.before.rsplit([';', '{', '}']).next().unwrap_or_default().trim_start();
        let statement_span = Span::new(self.before.len() - statement.len(), self.before.len());
        let words = statement.split_whitespace().collect::<Vec<_>>().join(" ");
        if BlockKind::WORDS.iter().any(|block| block.split(' ').next() == Some(&words))
            && self.next() != "="
        {
            let start = statement_span.start as usize;
            let header = Fault {
                before: self.before[..start].trim_end(),
                after: &self.before[start..],
                start,
                ..*self
            };
            if words == "data" && self.next() != "{" {
                return Diagnostic::error(
                    statement_span,
                    "only a function's argument can be marked `data`",
                );
            }
            return header.unclosed_brace(Diagnostic::error(
                statement_span,
                "a new block begins before the last one has ended",
            ));
        }
        let (file, line, _) = self.sources.locate(self.previous_end());
        let (next_file, next_line, _) = self.sources.locate(self.next_span());
        if (file, line) != (next_file, next_line) || matches!(self.next(), "" | "}") {
            return Diagnostic::error(
                self.previous_end(),
                "missing `;` at the end of this statement",
            )
            .label(self.previous_end(), "add `;` after this");
        }
        // `reel x;` and `vectr[N] x;` read as an expression followed by a name.
        let first_word = statement.split(|c| !is_word(c)).next().unwrap_or_default();
        let rest = statement[first_word.len()..].trim_start();
        let like_a_type = rest.is_empty() || (rest.starts_with('[') && rest.ends_with(']'));
        let name_follows = self.next().starts_with(|c: char| c.is_ascii_alphabetic());
        let has_constraint =
            rest.starts_with('<') && rest.contains('=') && (name_follows || self.next() == ",");
        if (like_a_type && name_follows || has_constraint)
            && !first_word.is_empty()
            && TypeName::from_word(first_word).is_none()
        {
            let start = statement_span.start as usize;
            return not_a_type(first_word, Span::new(start, start + first_word.len()));
        }
        match self.next() {
            "(" if TypeName::from_word(first_word).is_some() => {
                error.hint("functions are defined in the `functions` block")
            }
            "<" if TypeName::from_word(first_word).is_some() => error.hint(
                "a constraint follows the type's name, as in \
                 `real<lower=0> x`, and an initial value follows `=`",
            ),
            "~" if TypeName::from_word(first_word).is_some() => error.hint(
                "declare the variable first, and give its \
                 distribution in a statement of its own",
            ),
            "." => error.hint("a name cannot contain `.`; use `_`"),
            ")" | "]" => error.hint("this bracket closes nothing"),
            _ => self.with_operator_hint(error),
        }
    }

    fn with_operator_hint(&self, error: Diagnostic) -> Diagnostic {
        match self.next() {
            "&" => error.hint("logical and is written `&&`"),
            "|" => error.hint(
                "logical or is written `||`; a single `|` follows only a density's first argument",
            ),
            _ => error,
        }
    }

    fn unclosed_bracket(&self, error: Diagnostic) -> Diagnostic {
        let error = match self.opening_bracket() {
            Some(open) if matches!(self.next(), "" | ";" | "{" | "}" | ")" | "]" | "~") => {
                error.label(open, "this is not closed")
            }
            _ => error,
        };
        match self.next() {
            "=" => error.hint("to compare two values, write `==`"),
            _ => self.with_operator_hint(error),
        }
    }

    fn unclosed_brace(&self, error: Diagnostic) -> Diagnostic {
        match self.opening_bracket() {
            Some(open) => {
                error.label(open, "this is not closed").hint("a `}` is missing between the two")
            }
            None => error,
        }
    }

    /// The innermost bracket that is still open.
    fn opening_bracket(&self) -> Option<Span> {
        let mut closed = 0;
        let position = self.before.bytes().rposition(|byte| {
            match byte {
                b')' | b']' | b'}' => closed += 1,
                b'(' | b'[' | b'{' => closed -= 1,
                _ => {}
            }
            closed < 0
        })?;
        Some(Span::new(position, position + 1))
    }

    fn is_block_ahead(&self) -> bool {
        BlockKind::WORDS.iter().any(|block| block.split(' ').next() == Some(self.next()))
    }

    /// The next word or symbol; empty at the end of the program.
    fn next(&self) -> &str {
        let word = self.after.find(|c| !is_word(c)).unwrap_or(self.after.len());
        &self.after[..word.clamp(1, 80).min(self.after.len())]
    }

    fn next_span(&self) -> Span {
        Span::new(self.start, self.start + self.next().len())
    }

    fn previous_end(&self) -> Span {
        Span::new(self.before.len().saturating_sub(1), self.before.len())
    }
}

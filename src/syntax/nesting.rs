//! Scanned text in, an error if it would make the grammar recurse too deeply out.

use super::words::is_word;
use super::{DEEPEST_NESTING, Diagnostic, Span};

/// What is open directly inside one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Nest {
    /// The depth at the opening bracket.
    outer: usize,
    /// `if`, `for` and `while` statements that have not ended.
    statements: usize,
    /// `?` in the current expression.
    conditionals: usize,
}

pub fn check(text: &str) -> Result<(), Diagnostic> {
    let starts_with_word = |rest: &[u8], word: &str| {
        rest.starts_with(word.as_bytes())
            && !rest.get(word.len()).is_some_and(|&next| is_word(next.into()))
    };
    let bytes = text.as_bytes();
    let mut enclosing = Vec::new();
    let mut nest = Nest::default();
    for (position, &byte) in bytes.iter().enumerate() {
        match byte {
            b'(' | b'[' | b'{' => {
                enclosing.push(nest);
                let outer = nest.outer + nest.statements + nest.conditionals + 1;
                nest = Nest { outer, ..Nest::default() };
            }
            b')' | b']' | b'}' => nest = enclosing.pop().unwrap_or_default(),
            b',' | b';' => nest.conditionals = 0,
            b'?' => nest.conditionals += 1,
            b'i' | b'f' | b'w' if position == 0 || !is_word(bytes[position - 1].into()) => {
                let starts = |word| starts_with_word(&bytes[position..], word);
                nest.statements += usize::from(starts("if") || starts("for") || starts("while"));
            }
            _ => continue,
        }
        if matches!(byte, b';' | b'}')
            && !starts_with_word(bytes[position + 1..].trim_ascii_start(), "else")
        {
            nest.statements = 0;
        }
        if nest.outer + nest.statements + nest.conditionals > DEEPEST_NESTING {
            let message = format!("the program is nested more than {DEEPEST_NESTING} levels deep");
            return Err(Diagnostic::error(Span::new(position, position + 1), message)
                .hint("brackets, loops, and each link of an `else if` or `?:` chain all count"));
        }
    }
    Ok(())
}

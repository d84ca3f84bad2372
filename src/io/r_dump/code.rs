//! Passes over R that is not a plain value, such as a function or a sum, to find where it ends.

use std::io::Read;

use super::{Parser, is_quote};
use crate::io::scanner::Scanned;

/// Whether a word, and the parenthesis that follows it, are the head of something longer.
pub fn is_keyword(word: &str) -> bool {
    matches!(word, "function" | "if" | "for" | "while")
}

impl<R: Read> Parser<R> {
    /// Consumes the rest of an argument, or of a statement. `is_whole` says whether what came
    /// before could be all of it.
    pub(super) fn skip_code(&mut self, mut is_whole: bool) -> Scanned<()> {
        let (mut open, mut in_head) = (0_usize, false);
        loop {
            let (next, ends) = (self.peek()?, self.has_ended(is_whole)?);
            let word = self.scanner.word();
            if open == 0 && ends && word != "else" {
                return Ok(());
            }
            match next {
                None => return Err(self.scanner.expected("`)`")),
                Some(byte) if is_quote(byte) => is_whole = self.scanner.string().map(|_| true)?,
                Some(_) if !word.is_empty() => {
                    in_head |= open == 0 && is_keyword(word);
                    is_whole = !(word.ends_with(['+', '-']) || word == "else");
                    self.scanner.skip(word.len());
                }
                Some(b')' | b']' | b'}') => {
                    open = open.checked_sub(1).ok_or_else(|| self.scanner.expected("a value"))?;
                    is_whole = open == 0 && !std::mem::take(&mut in_head);
                    self.scanner.skip(1);
                }
                Some(byte) => {
                    open += usize::from(matches!(byte, b'(' | b'[' | b'{'));
                    is_whole = false;
                    self.scanner.skip(1);
                }
            }
        }
    }
}

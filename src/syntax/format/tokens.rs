//! A parsed program's files in; every byte of them, cut into tokens in spliced order, out.

use crate::syntax::words::is_word;
use crate::syntax::{Sources, ast};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A word, a string or one other character. An operator or a number may be several.
    Code,
    Blank,
    Comment,
    Include,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// The offset in the spliced program.
    pub start: u32,
    /// Whether it is in the main file.
    pub is_own: bool,
}

pub fn of<'a>(program: &ast::Program, sources: &'a Sources) -> Vec<Token<'a>> {
    let mut comments = program.comments.iter().peekable();
    let mut includes = program.includes.iter().peekable();
    let mut tokens: Vec<Token> = Vec::new();
    for (index, piece) in sources.pieces.iter().enumerate() {
        let file = &sources.files[piece.file].text[piece.offset..];
        let next = sources.pieces.get(index + 1);
        let mut rest = next.and_then(|next| file.get(..next.start - piece.start)).unwrap_or(file);
        let is_own = piece.file == 0;
        let ends_include = !is_own && rest.len() == file.len();
        if ends_include {
            rest = rest.trim_ascii_end();
        }
        let mut start = piece.start as u32;
        while !rest.is_empty() {
            let (kind, length) = if let Some(span) = comments.next_if(|span| span.start == start) {
                (Kind::Comment, (span.end - start) as usize)
            } else if let Some(span) = includes.next_if(|span| span.start == start) {
                (Kind::Include, (span.end - start) as usize)
            } else {
                plain(rest)
            };
            let (text, after) = rest.split_at(length.min(rest.len()));
            tokens.push(Token { kind, text, start, is_own });
            (rest, start) = (after, start + text.len() as u32);
        }
        // What follows an included file must not join its last word or comment.
        if ends_include && tokens.last().is_some_and(|last| last.kind != Kind::Include) {
            let in_comment = tokens.last().is_some_and(|last| last.kind == Kind::Comment);
            let text = if in_comment { "\n" } else { " " };
            tokens.push(Token { kind: Kind::Blank, text, start, is_own });
        }
    }
    tokens
}

fn plain(text: &str) -> (Kind, usize) {
    let run = |belongs: fn(&u8) -> bool| text.bytes().take_while(belongs).count();
    match text.as_bytes()[0] {
        b'"' => (Kind::Code, text[1..].find('"').map_or(text.len(), |inside| inside + 2)),
        byte if byte.is_ascii_whitespace() => (Kind::Blank, run(u8::is_ascii_whitespace)),
        _ => (Kind::Code, run(|&byte| is_word(byte.into())).max(1)),
    }
}

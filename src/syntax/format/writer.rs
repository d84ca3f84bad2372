//! Copies a program's tokens in order, with the separators that the layout asks for, and fits the
//! comments and `#include` lines in between. Included text is passed over.
//!
//! The result is a fixed point because a comment's place depends only on whether lines end around
//! it, and that is reproduced: filling never ends a line after a comment.

use super::lines::{Group, Item};
use super::tokens::{Kind, Token};

/// What goes before the next token. A later request can only raise it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Separator {
    Nothing,
    Space,
    Break,
    Line,
    /// A new line, after a blank one if the source has any.
    Paragraph,
}

pub struct Writer<'a> {
    tokens: Vec<Token<'a>>,
    next: usize,
    items: Vec<Item<'a>>,
    separator: Separator,
    /// The most line ends in a row since the last thing written.
    newlines: usize,
    /// Whether the last thing written is a comment or an `#include`.
    after_aside: bool,
    /// Whether that is on a line of its own.
    after_own_line: bool,
    /// How many enclosing constructs stay on one line.
    unbreakable: usize,
}

impl<'a> Writer<'a> {
    pub fn new(mut tokens: Vec<Token<'a>>, strip_comments: bool) -> Writer<'a> {
        tokens.retain(|token| match token.kind {
            Kind::Code => true,
            Kind::Comment => token.is_own && !strip_comments,
            Kind::Blank | Kind::Include => token.is_own,
        });
        Writer {
            tokens,
            next: 0,
            items: Vec::new(),
            separator: Separator::Line,
            newlines: 1,
            after_aside: false,
            after_own_line: false,
            unbreakable: 0,
        }
    }

    pub fn finish(mut self) -> Vec<Item<'a>> {
        self.separate(Separator::Paragraph).asides();
        self.items
    }

    pub fn separate(&mut self, separator: Separator) -> &mut Self {
        self.separator = self.separator.max(match separator {
            Separator::Break if self.unbreakable > 0 => Separator::Space,
            _ => separator,
        });
        self
    }

    pub fn space(&mut self) -> &mut Self {
        self.separate(Separator::Space)
    }

    fn upcoming(&self) -> Option<&Token<'a>> {
        self.tokens[self.next..].iter().find(|token| token.kind == Kind::Code)
    }

    pub fn is_next(&self, text: &str) -> bool {
        self.upcoming().is_some_and(|token| token.text == text)
    }

    /// Copies a word, a string or a punctuation mark.
    pub fn copy(&mut self) -> &mut Self {
        self.copy_bytes(1)
    }

    /// Copies an operator or a number of this length.
    pub fn copy_bytes(&mut self, mut length: usize) -> &mut Self {
        self.settle();
        while let Some(&token) = self.tokens.get(self.next).filter(|_| length > 0) {
            self.next += 1;
            length = length.saturating_sub(token.text.len());
            if token.is_own {
                self.write(token.text);
            }
        }
        self
    }

    fn write(&mut self, text: &'a str) {
        self.items.push(Item::Text(text));
        (self.newlines, self.after_aside, self.after_own_line) = (0, false, false);
    }

    pub fn open(&mut self, mut group: Group) -> &mut Self {
        if !matches!(group, Group::Indented(_)) {
            self.settle();
        }
        if group == Group::Movable && (self.after_aside || self.unbreakable > 0) {
            group = Group::Aligned;
        }
        self.items.push(Item::Open(group));
        self
    }

    pub fn close(&mut self) -> &mut Self {
        self.items.push(Item::Close);
        self
    }

    /// Ends the indented inside of braces. Its last comments belong to it, and blank lines do not.
    pub fn close_body(&mut self) -> &mut Self {
        self.separate(Separator::Paragraph).asides();
        self.newlines = 0;
        self.close()
    }

    pub fn forbid_breaks(&mut self) {
        self.unbreakable += 1;
    }

    pub fn allow_breaks(&mut self) {
        self.unbreakable -= 1;
    }

    /// Writes all that precedes the next token.
    pub fn settle(&mut self) {
        self.asides();
        if self.upcoming().is_some_and(|token| token.is_own) {
            self.write_separator();
        }
    }

    fn write_separator(&mut self) {
        match std::mem::replace(&mut self.separator, Separator::Nothing) {
            Separator::Nothing => {}
            Separator::Space => self.items.push(Item::Text(" ")),
            Separator::Break => self.items.push(Item::Break),
            line => {
                if self.newlines > 1 && (line == Separator::Paragraph || self.after_own_line) {
                    self.items.push(Item::Line);
                }
                self.items.push(Item::Line);
            }
        }
    }

    /// Writes the comments and `#include` lines up to the next token.
    fn asides(&mut self) {
        let first = self.next;
        self.next +=
            self.tokens[first..].iter().take_while(|token| token.kind != Kind::Code).count();
        let gap = &self.tokens[first..self.next];
        let mut from_first_aside = gap.iter().skip_while(|token| token.kind == Kind::Blank);
        let spans_lines = self.separator >= Separator::Line
            || from_first_aside
                .any(|token| token.kind == Kind::Include || token.text.contains('\n'));
        for index in first..self.next {
            let Token { kind, text, .. } = self.tokens[index];
            match kind {
                Kind::Blank => self.newlines = self.newlines.max(text.matches('\n').count()),
                _ if spans_lines => self.aside(index),
                _ => self.inline_comment(text),
            }
        }
        if first < self.next && self.after_aside {
            if spans_lines && self.newlines > 0 {
                self.separate(Separator::Line);
            } else if self.separator < Separator::Line {
                let hugs = [",", ";", ")", "]"].iter().any(|mark| self.is_next(mark));
                self.separator = if hugs { Separator::Nothing } else { Separator::Space };
            }
        }
    }

    fn aside(&mut self, index: usize) {
        let Token { kind, text, .. } = self.tokens[index];
        let was = self.separator;
        let begins_line = self.newlines > 0 || kind == Kind::Include;
        if begins_line {
            let is_first_in_braces = matches!(self.items[..], [.., Item::Text("{"), Item::Open(_)]);
            self.separator =
                if is_first_in_braces { Separator::Line } else { Separator::Paragraph };
            self.write_separator();
        } else {
            self.items.push(Item::Aside(" ", None));
        }
        let blank = self.tokens[..index].last().filter(|token| token.kind == Kind::Blank);
        let margin = blank.and_then(|blank| blank.text.rsplit('\n').next()).map_or(0, str::len);
        self.items.push(Item::Aside(text, begins_line.then_some(margin)));
        self.separator = if kind == Kind::Include { was.max(Separator::Line) } else { was };
        (self.newlines, self.after_aside) = (0, true);
        self.after_own_line |= begins_line;
    }

    /// A comment with code after it on its line goes with that code.
    fn inline_comment(&mut self, text: &'a str) {
        if !matches!(self.items[..], [.., Item::Text("(" | "[" | "{")]) {
            self.space();
        }
        self.write_separator();
        self.write(text);
        self.after_aside = true;
    }
}

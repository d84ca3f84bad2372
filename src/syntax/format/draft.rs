//! A program's text under edit. Edits change or reorder tokens of code, so no comment can be lost.

use std::borrow::Cow;

use super::tokens::{self, Kind, Token};
use crate::syntax::{Sources, Span, ast};

pub struct Draft<'a> {
    pub tokens: Vec<Token<'a>>,
    texts: Vec<Cow<'a, str>>,
    /// The tokens in the order that they will be written.
    order: Vec<usize>,
    inlines: bool,
}

impl<'a> Draft<'a> {
    /// With `inlines`, the included files become part of the text.
    pub fn new(program: &ast::Program, sources: &'a Sources, inlines: bool) -> Draft<'a> {
        let tokens = tokens::of(program, sources);
        let text = |token: &Token<'a>| match token.kind {
            Kind::Include if inlines => " ".into(),
            _ => token.text.into(),
        };
        let texts = tokens.iter().map(text).collect();
        Draft { order: (0..tokens.len()).collect(), tokens, texts, inlines }
    }

    pub fn finish(self) -> String {
        let written = self.order.iter().filter(|&&token| self.is_written(token));
        written.map(|&token| &*self.texts[token]).collect()
    }

    pub fn is_written(&self, token: usize) -> bool {
        self.inlines || self.tokens[token].is_own
    }

    /// Whether edits to both ends of `span` will be in the result.
    pub fn can_edit(&self, span: Span) -> bool {
        self.is_written(self.first(span)) && self.is_written(self.last(span))
    }

    pub fn first(&self, span: Span) -> usize {
        self.tokens.partition_point(|token| token.start <= span.start).saturating_sub(1)
    }

    pub fn last(&self, span: Span) -> usize {
        self.tokens.partition_point(|token| token.start < span.end).saturating_sub(1)
    }

    /// The token of code that precedes `span`.
    pub fn before(&self, span: Span) -> usize {
        let earlier = &self.tokens[..self.first(span)];
        earlier.iter().rposition(|token| token.kind == Kind::Code).unwrap_or(0)
    }

    /// The token of code that follows `span`.
    pub fn after(&self, span: Span) -> usize {
        let last = self.last(span);
        let mut later = last + 1..self.tokens.len();
        later.find(|&token| self.tokens[token].kind == Kind::Code).unwrap_or(last)
    }

    pub fn text(&self, token: usize) -> &str {
        &self.texts[token]
    }

    pub fn replace(&mut self, token: usize, text: impl Into<Cow<'a, str>>) {
        self.texts[token] = text.into();
    }

    pub fn prepend(&mut self, token: usize, text: &str) {
        self.texts[token].to_mut().insert_str(0, text);
    }

    pub fn append(&mut self, token: usize, text: &str) {
        self.texts[token].to_mut().push_str(text);
    }

    pub fn wrap(&mut self, span: Span, opening: &str, closing: &str) {
        self.prepend(self.first(span), opening);
        self.append(self.last(span), closing);
    }

    /// Moves the tokens `middle..=last` in front of `first..middle`. Inner moves must come first.
    pub fn bring_forward(&mut self, first: usize, middle: usize, last: usize) {
        self.order[first..=last].rotate_left(middle - first);
    }
}

//! An R dump in, [`Bindings`] out: `name <- value`, as `dump()` and `stan_rdump()` write it.
//!
//! No R is run. Broken syntax, and a statement that is not an assignment, fail the file. A value
//! that is good R but not plain numbers is unusable, which matters only if the program declares it.

mod calls;
mod code;
#[cfg(test)]
mod tests;
mod vector;

use std::io::Read;

use super::data::{DEEPEST, MISSING, bind, scan, within};
use super::excerpt;
use super::scanner::{Scanned, Scanner};
use crate::value::Bindings;
use vector::{Vector, number};

/// The ranges and `integer(n)` of one file may stand for this many numbers (400 MB).
const MOST_IMPLIED: usize = 50_000_000;

/// Reads an R dump from anywhere. An error starts with `name`, the line and the column.
pub fn parse(reader: impl Read, name: &str) -> Result<Bindings, String> {
    scan(reader, name, document)
}

pub(super) fn document(scanner: Scanner<impl Read>) -> Scanned<Bindings> {
    let (mut parser, mut bindings) = (Parser { scanner, depth: 0, implied: 0 }, Bindings::new());
    while parser.peek()?.is_some() {
        if parser.take(b';')? {
            continue;
        }
        let line = parser.scanner.place().line;
        let name = parser.name("a variable, as in R's `N <- 3` or JSON's {\"N\": 3}")?;
        let mut vector = Vector::default();
        within(&name, parser.arrow().and_then(|()| parser.value(&mut vector)))?;
        // Appending to a dump repeats names, which leaves no doubt if it repeats their values too.
        let datum = vector.finish();
        if bindings.get(&name) != Some(&datum) {
            bind(&mut bindings, name, datum, line);
        }
    }
    Ok(bindings)
}

struct Parser<R> {
    scanner: Scanner<R>,
    /// The number of calls now open.
    depth: usize,
    /// How many numbers have been made that the file does not spell out.
    implied: usize,
}

/// What was found at the start of an expression.
#[derive(Clone, Copy, PartialEq)]
enum Term {
    Plain,
    /// Something that needs R, and may be all of the expression.
    Code,
    /// The same, but more of it must follow.
    Partial,
}

fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

fn starts_name(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'.' || is_quote(byte)
}

impl<R: Read> Parser<R> {
    /// Skips white space and comments, and shows the first byte of the next token.
    #[inline]
    fn peek(&mut self) -> Scanned<Option<u8>> {
        loop {
            match self.scanner.peek()? {
                Some(b'#') => self.scanner.skip_line()?,
                other => return Ok(other),
            }
        }
    }

    #[inline]
    fn take(&mut self, punctuation: u8) -> Scanned<bool> {
        Ok(self.peek()? == Some(punctuation) && self.scanner.take(punctuation)?)
    }

    /// Consumes a bare or quoted name.
    fn name(&mut self, wanted: &str) -> Scanned<String> {
        match self.peek()? {
            Some(byte) if is_quote(byte) => self.scanner.string(),
            Some(byte) if starts_name(byte) && !self.scanner.word().is_empty() => {
                let name = self.scanner.word().to_string();
                self.scanner.skip(name.len());
                Ok(name)
            }
            _ => Err(self.scanner.expected(wanted)),
        }
    }

    fn arrow(&mut self) -> Scanned<()> {
        if self.take(b'=')? || self.take(b'<')? && self.scanner.take(b'-')? {
            return Ok(());
        }
        let mut fault = self.scanner.expected("`<-`");
        fault.message += "; data must be JSON or an R dump, which only assigns values to names";
        Err(fault)
    }

    /// Appends the numbers of a whole expression.
    #[inline]
    fn value(&mut self, vector: &mut Vector) -> Scanned<()> {
        if matches!(self.peek()?, None | Some(b',' | b')' | b';')) {
            return Err(self.scanner.expected("a value"));
        }
        let place = self.scanner.place();
        let term = self.term(vector)?;
        if term != Term::Plain || !self.has_ended(true)? {
            self.skip_code(term != Term::Partial)?;
            vector.refuse_code(place);
        }
        Ok(())
    }

    /// Whether an argument or a statement ends here. A name after a whole one starts the next.
    #[inline]
    fn has_ended(&mut self, is_whole: bool) -> Scanned<bool> {
        Ok(match self.peek()? {
            Some(byte) if self.depth > 0 => matches!(byte, b',' | b')'),
            Some(byte) => byte == b';' || is_whole && starts_name(byte),
            None => true,
        })
    }

    /// Appends a number, a range or a call that is known. No bracket is left open.
    #[inline]
    fn term(&mut self, vector: &mut Vector) -> Scanned<Term> {
        let is_signed = self.peek()? == Some(b'-');
        if let Some(first) = self.number()? {
            if self.depth > 0 && self.take(b'=')? {
                return self.named_value(vector);
            }
            if !self.take(b':')? {
                vector.values.push(first);
                return Ok(Term::Plain);
            }
            let is_whole = |value: f64| f64::from(value as i32) == value;
            let Some(last) = self.number()? else { return Ok(Term::Partial) };
            if !(is_whole(first) && is_whole(last)) {
                return Ok(Term::Code);
            }
            let (count, step) = (self.imply((last - first).abs() + 1.0)?, (last - first).signum());
            vector.values.extend((0..count).map(|index| first + step * index as f64));
            return Ok(Term::Plain);
        }
        let Some(opening) = self.peek()?.filter(|&byte| starts_name(byte) && !is_signed) else {
            return Ok(Term::Partial);
        };
        if code::is_keyword(self.scanner.word()) {
            return Ok(Term::Partial);
        }
        let name = self.name("a value")?;
        if self.depth > 0 && self.take(b'=')? {
            return self.named_value(vector);
        }
        match (opening, name.as_str()) {
            (b'"' | b'\'', text) => {
                let what = format!("the string \"{}\"", excerpt(text));
                vector.push_flaw(what, ", and Stan takes only numbers");
            }
            (_, "NA" | "NA_integer_" | "NA_real_") => vector.push_flaw(name, MISSING),
            (_, "NULL") => {}
            _ if self.peek()? == Some(b'(') => return self.call(&name, vector),
            _ => return Ok(Term::Code),
        }
        Ok(Term::Plain)
    }

    /// Elements may have names, even `T` or `inf`, which mean nothing to Stan.
    fn named_value(&mut self, vector: &mut Vector) -> Scanned<Term> {
        self.nested(|parser| parser.value(vector)).map(|()| Term::Plain)
    }

    /// Consumes a number if one comes next, and its sign in any case.
    #[inline]
    fn number(&mut self) -> Scanned<Option<f64>> {
        self.peek()?;
        if let Some(value) = self.scanner.finite_number() {
            return Ok(Some(value));
        }
        let mut sign = 1.0;
        if self.scanner.word() == "-" {
            self.scanner.skip(1);
            self.peek()?;
            sign = -1.0;
        }
        let word = self.scanner.word();
        let (value, length) = (number(word), word.len());
        self.scanner.skip(value.map_or(0, |_| length));
        Ok(value.map(|value| sign * value))
    }

    /// Counts numbers that are to be made from a short description.
    fn imply(&mut self, count: f64) -> Scanned<usize> {
        self.implied = self.implied.saturating_add(count as usize);
        if self.implied > MOST_IMPLIED {
            let message = format!("the file's ranges stand for over {MOST_IMPLIED} numbers");
            return Err(self.scanner.fault(message));
        }
        Ok(count as usize)
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Scanned<()>) -> Scanned<()> {
        if self.depth == DEEPEST {
            return Err(self.scanner.fault(format!("values are nested more than {DEEPEST} deep")));
        }
        self.depth += 1;
        read(self)?;
        self.depth -= 1;
        Ok(())
    }
}

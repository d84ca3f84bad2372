//! Stan's JSON dialect in, [`Bindings`] out.
//!
//! The file is streamed and nested arrays go straight into one flat vector, so memory is eight
//! bytes a number. Broken syntax fails the file. A value that is good JSON but of no use to Stan
//! becomes [`Datum::Unusable`], and matters only if the program declares its name.

#[cfg(test)]
mod tests;

use std::io::Read;

use super::data::{DEEPEST, MISSING, bind, complaint, scan, within};
use super::excerpt;
use super::scanner::{Scanned, Scanner};
use crate::value::{Bindings, Datum};

/// Reads JSON from anywhere. An error starts with `name`, the line and the column.
pub fn parse(reader: impl Read, name: &str) -> Result<Bindings, String> {
    scan(reader, name, document)
}

/// Reads one value, which must be the whole of the text.
pub fn value(text: &str) -> Result<Datum, String> {
    let read = |scanner| {
        let (mut parser, mut block) = (Parser { scanner, depth: 0 }, Block::default());
        parser.element(&mut block)?;
        match parser.scanner.peek()? {
            None => Ok(block.finish()),
            Some(_) => Err(parser.scanner.expected("nothing more")),
        }
    };
    Scanner::new(text.as_bytes()).and_then(read).map_err(|fault| fault.message)
}

pub(super) fn document(scanner: Scanner<impl Read>) -> Scanned<Bindings> {
    Parser { scanner, depth: 0 }.document()
}

struct Parser<R> {
    scanner: Scanner<R>,
    depth: usize,
}

impl<R: Read> Parser<R> {
    fn document(&mut self) -> Scanned<Bindings> {
        if self.scanner.peek()? != Some(b'{') {
            return Err(self.scanner.expected("a JSON object of variables, like {\"N\": 3}"));
        }
        let bindings = self.object()?;
        match self.scanner.peek()? {
            None => Ok(bindings),
            Some(_) => Err(self.scanner.expected("nothing after the closing `}`")),
        }
    }

    /// Consumes the bracket that opens an array or object.
    fn open(&mut self) -> Scanned<()> {
        if self.depth == DEEPEST {
            return Err(self.scanner.fault(format!("values are nested more than {DEEPEST} deep")));
        }
        self.depth += 1;
        self.scanner.skip(1);
        Ok(())
    }

    /// Consumes what follows an element, and says whether another comes.
    #[inline]
    fn continues(&mut self, closing: u8) -> Scanned<bool> {
        if self.scanner.take(b',')? {
            if self.scanner.peek()? == Some(closing) {
                let closing = char::from(closing);
                return Err(self.scanner.fault(format!("JSON allows no comma before `{closing}`")));
            }
            return Ok(true);
        }
        if self.scanner.take(closing)? {
            return Ok(false);
        }
        Err(self.scanner.expected(&format!("`,` or `{}`", char::from(closing))))
    }

    fn object(&mut self) -> Scanned<Bindings> {
        self.open()?;
        let mut entries = Bindings::new();
        let mut more = !self.scanner.take(b'}')?;
        while more {
            if self.scanner.peek()? != Some(b'"') {
                return Err(self.scanner.expected("a name in double quotes"));
            }
            let (line, is_variable) = (self.scanner.place().line, self.depth == 1);
            let name = self.scanner.string()?;
            let mut block = Block::default();
            let rest = self.member(&mut block);
            more = if is_variable { within(&name, rest)? } else { rest? };
            bind(&mut entries, name, block.finish(), line);
        }
        self.depth -= 1;
        Ok(entries)
    }

    /// Reads what follows a name, and says whether another comes.
    fn member(&mut self, block: &mut Block) -> Scanned<bool> {
        if !self.scanner.take(b':')? {
            return Err(self.scanner.expected("`:`"));
        }
        self.element(block)?;
        self.continues(b'}')
    }

    fn array(&mut self, block: &mut Block) -> Scanned<()> {
        self.open()?;
        block.open_array();
        let mut more = !self.scanner.take(b']')?;
        while more {
            if let Some(index) = block.position.last_mut() {
                *index += 1;
            }
            self.element(block)?;
            more = self.continues(b']')?;
        }
        block.close_array();
        self.depth -= 1;
        Ok(())
    }

    /// Reads any value into `block`.
    #[inline]
    fn element(&mut self, block: &mut Block) -> Scanned<()> {
        match self.scanner.peek()? {
            Some(b'[') => self.array(block)?,
            Some(b'{') => block.add_object(self.object()?),
            Some(b'"') => block.add_string(&self.scanner.string()?),
            _ => {
                if let Some(value) = self.scanner.finite_number() {
                    block.add_number(value);
                    return Ok(());
                }
                let word = self.scanner.word();
                match (word.parse::<f64>(), word) {
                    (Ok(value), _) if names_non_finite(word) => {
                        block.add_number(value);
                    }
                    (Ok(_), _) => block.refuse(&excerpt(word), ", which is too large for a real"),
                    (_, "true") => block.add_number(1.0),
                    (_, "false") => block.add_number(0.0),
                    (_, "null" | "NA") => block.refuse(word, MISSING),
                    _ => return Err(self.scanner.expected("a value")),
                }
                self.scanner.skip(word.len());
            }
        }
        Ok(())
    }
}

/// Whether text that parses as a real is a word such as `-Inf`, and not digits.
fn names_non_finite(text: &str) -> bool {
    !text.bytes().any(|byte| byte.is_ascii_digit())
}

/// One value, flattened as it is read. Its leaves must be all numbers or all tuples.
#[derive(Default)]
struct Block {
    /// The length of the first array finished at each depth, which the others there must match.
    lengths: Vec<Option<usize>>,
    /// The index, from one, in each array now open.
    position: Vec<usize>,
    numbers: Vec<f64>,
    tuples: Vec<Datum>,
    /// The first reason why the value is unusable.
    fault: Option<String>,
}

impl Block {
    fn open_array(&mut self) {
        if self.position.len() == self.lengths.len() {
            if !(self.numbers.is_empty() && self.tuples.is_empty()) {
                self.refuse("an array", ", where the entries before it are single values");
            }
            self.lengths.push(None);
        }
        self.position.push(0);
    }

    fn close_array(&mut self) {
        let length = self.position.pop().unwrap_or_default();
        let usual = *self.lengths[self.position.len()].get_or_insert(length);
        if length != usual {
            let remark = format!(", where those before it have length {usual}");
            self.refuse(&format!("an array of length {length}"), &remark);
        }
    }

    /// Whether a leaf should be stored here.
    #[inline]
    fn admits_leaf(&mut self, other_kind_seen: bool) -> bool {
        if self.position.len() != self.lengths.len() {
            self.refuse("a single value", ", where the entries before it are arrays");
        } else if other_kind_seen {
            self.refuse("a mixture of numbers and tuples", "");
        }
        self.fault.is_none()
    }

    #[inline]
    fn add_number(&mut self, value: f64) {
        if self.admits_leaf(!self.tuples.is_empty()) {
            self.numbers.push(value);
        }
    }

    fn add_string(&mut self, text: &str) {
        match text.parse() {
            Ok(value) if names_non_finite(text) => self.add_number(value),
            _ if self.fault.is_some() => {}
            parsed => {
                let remark = match (parsed, text) {
                    (Ok(_), _) => ", and numbers must not be quoted",
                    (_, "NA" | "") => MISSING,
                    _ => ", and Stan takes only numbers",
                };
                self.refuse(&format!("the string \"{}\"", excerpt(text)), remark);
            }
        }
    }

    fn add_object(&mut self, mut entries: Bindings) {
        let members: Option<Vec<Datum>> =
            (1..=entries.len().max(1)).map(|index| entries.remove(&index.to_string())).collect();
        match members {
            Some(members) if self.admits_leaf(!self.numbers.is_empty()) => {
                self.tuples.push(Datum::Tuple(members));
            }
            Some(_) => {}
            None => self.refuse("an object", ", whose keys are not a tuple's \"1\", \"2\", ..."),
        }
    }

    #[cold]
    fn refuse(&mut self, what: &str, remark: &str) {
        let position = &self.position;
        self.fault.get_or_insert_with(|| complaint(what, position, remark));
    }

    fn finish(mut self) -> Datum {
        if let Some(fault) = self.fault {
            return Datum::Unusable(fault);
        }
        let dims: Vec<usize> = self.lengths.into_iter().flatten().collect();
        if self.tuples.is_empty() {
            self.numbers.shrink_to_fit();
            return Datum::Numbers { dims, values: self.numbers };
        }
        let mut level = self.tuples;
        for &length in dims.iter().rev() {
            let (lists, mut items) = (level.len() / length, level.into_iter());
            level =
                (0..lists).map(|_| Datum::List(items.by_ref().take(length).collect())).collect();
        }
        level.swap_remove(0)
    }
}

//! Stan's JSON dialect in, [`Bindings`] out.
//!
//! The file is streamed and nested arrays go straight into one flat vector, so memory is eight
//! bytes a number. Broken syntax fails the file. A value that is good JSON but of no use to Stan
//! becomes [`Datum::Unusable`], and matters only if the program declares its name.

mod scanner;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use super::excerpt;
use crate::value::{Bindings, Datum};
use scanner::{Fault, Scanned, Scanner};

/// Arrays and objects may nest this deep.
const DEEPEST: usize = 100;

/// Reads a file of data or initial values. An error starts with the file's name.
pub fn read(path: &Path) -> Result<Bindings, String> {
    parse(super::open(path)?, &path.display().to_string())
}

/// Reads JSON from anywhere. An error starts with `name`, the line and the column.
pub fn parse(reader: impl Read, name: &str) -> Result<Bindings, String> {
    let document = |reader| {
        let mut parser = Parser { scanner: Scanner::new(reader)?, depth: 0, variable: None };
        parser.document().map_err(|mut fault| {
            if let Some(variable) = parser.variable {
                fault.message += &format!(" (while reading `{}`)", excerpt(&variable));
            }
            fault
        })
    };
    document(reader).map_err(|fault: Box<Fault>| {
        format!("{name}:{}:{}: {}", fault.place.line, fault.place.column, fault.message)
    })
}

struct Parser<R> {
    scanner: Scanner<R>,
    depth: usize,
    /// The top-level name whose value is being read.
    variable: Option<String>,
}

impl<R: Read> Parser<R> {
    fn document(&mut self) -> Scanned<Bindings> {
        if self.scanner.peek()? != Some(b'{') {
            return Err(self.scanner.expected("a JSON object of variables, like {\"N\": 3}"));
        }
        let bindings = self.object()?;
        self.variable = None;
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

    fn object(&mut self) -> Scanned<BTreeMap<String, Datum>> {
        self.open()?;
        let mut entries = BTreeMap::new();
        let mut more = !self.scanner.take(b'}')?;
        while more {
            if self.depth == 1 {
                self.variable = None;
            }
            if self.scanner.peek()? != Some(b'"') {
                return Err(self.scanner.expected("a name in double quotes"));
            }
            let place = self.scanner.place();
            let name = self.scanner.string()?;
            if entries.contains_key(&name) {
                let message = format!("`{}` is given twice; keep one", excerpt(&name));
                return Err(Box::new(Fault { place, message }));
            }
            if self.depth == 1 {
                self.variable = Some(name.clone());
            }
            if !self.scanner.take(b':')? {
                return Err(self.scanner.expected("`:`"));
            }
            let mut block = Block::default();
            self.element(&mut block)?;
            entries.insert(name, block.finish());
            more = self.continues(b'}')?;
        }
        self.depth -= 1;
        Ok(entries)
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
                    (_, "null") => block.refuse("null", MISSING),
                    _ => return Err(self.scanner.expected("a value")),
                }
                self.scanner.skip(word.len());
            }
        }
        Ok(())
    }
}

const MISSING: &str = ", and Stan has no missing values";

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

    fn add_object(&mut self, mut entries: BTreeMap<String, Datum>) {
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
        self.fault.get_or_insert_with(|| match position.len() {
            0 => format!("is {what}{remark}"),
            _ => format!("has {what} at {position:?}{remark}"),
        });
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

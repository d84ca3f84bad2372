//! The calls that a dump builds its values with: `c`, `integer`, `structure` and the like.

use std::io::Read;

use super::{Parser, Term, Vector};
use crate::io::scanner::{Place, Scanned};

impl<R: Read> Parser<R> {
    /// Reads a list in parentheses. `argument` is told how many came before.
    fn arguments(
        &mut self,
        mut argument: impl FnMut(&mut Self, usize) -> Scanned<()>,
    ) -> Scanned<()> {
        self.scanner.skip(1);
        self.nested(|parser| {
            let mut index = 0;
            while !parser.take(b')')? {
                if index > 0 && !parser.take(b',')? {
                    return Err(parser.scanner.expected("`,` or `)`"));
                }
                argument(parser, index)?;
                index += 1;
            }
            Ok(())
        })
    }

    /// Appends the value of a call, from its opening parenthesis, if the function is known.
    pub(super) fn call(&mut self, function: &str, vector: &mut Vector) -> Scanned<Term> {
        let (start, place) = (vector.values.len(), self.scanner.place());
        match function {
            "c" | "as.integer" | "as.numeric" | "as.double" | "list" => {
                self.arguments(|parser, _| parser.value(vector))?;
                vector.dims = None;
                if function == "as.integer" {
                    vector.values[start..].iter_mut().for_each(|value| *value = value.trunc());
                } else if function == "list" {
                    vector.refuse("is a list or a data frame; make it an array or a matrix".into());
                }
            }
            "integer" | "double" | "numeric" | "logical" => {
                let mut length = Vector::default();
                self.arguments(|parser, _| parser.value(&mut length))?;
                let count = match length.sizes().as_deref() {
                    Some([]) => 0,
                    Some(&[count]) => self.imply(count as f64)?,
                    _ => return Ok(Term::Code),
                };
                vector.values.resize(start + count, 0.0);
            }
            "structure" => self.arguments(|parser, index| match index {
                0 => parser.value(vector),
                _ => parser.attribute(vector, start, place),
            })?,
            _ => return Ok(Term::Code),
        }
        Ok(Term::Plain)
    }

    /// Reads an attribute of the numbers from `start` on. Most, such as names, change nothing.
    fn attribute(&mut self, vector: &mut Vector, start: usize, place: Place) -> Scanned<()> {
        let name = self.name("an attribute, such as `.Dim = c(2, 3)`")?;
        if !self.take(b'=')? {
            return Err(self.scanner.expected("`=`"));
        }
        let mut value = Vector::default();
        self.value(&mut value)?;
        match name.as_str() {
            ".Dim" | "dim" => vector.set_dims(start, value.sizes(), place),
            // This class keeps the bits of its integers in reals.
            "class" if value.is_text("integer64") => {
                vector.refuse("is an integer64; convert it with as.numeric()".into());
            }
            _ if name.eq_ignore_ascii_case(".dim") || name.eq_ignore_ascii_case("dim") => {
                vector.refuse(format!("has the attribute `{name}`, where `.Dim` is expected"));
            }
            _ => {}
        }
        Ok(())
    }
}

//! A fit's stored rows in, the draws of one variable out.

use super::error::require;
use super::fit::{Chain, Contents};
use super::{Element, ErrorKind, Fit, Result, Variable};
use crate::analysis::{bracketed, select};
use crate::infer::require_room;
use crate::model::in_parallel;

/// Fewer values than this are not worth a thread.
const SHARE: usize = 1 << 20;

/// The draws of one variable.
#[derive(Clone, Debug, PartialEq)]
pub struct Draws {
    /// The number of chains, of draws in each, and then the variable's own sizes.
    pub shape: Vec<usize>,
    /// What the elements are.
    pub element: Element,
    /// The last index runs fastest. A complex number takes two places.
    pub values: Vec<f64>,
}

impl Fit {
    /// A variable, or one element such as `beta[2]`.
    pub fn variable(&self, name: &str) -> Result<Variable> {
        if let Some(variable) = self.variables().iter().find(|variable| variable.name == name) {
            return Ok(variable.clone());
        }
        let Contents { names, integer, .. } = &self.contents;
        let columns = select(names, &[name.into()]).map_err(ErrorKind::Argument.of())?;
        let spelling = name.replace(' ', "");
        let is_one = [&names[columns[0]], &bracketed(&names[columns[0]])].contains(&&spelling);
        require(is_one, &format!("`{name}` is neither a whole variable nor one number of it"))?;
        let element = if integer[columns[0]] { Element::Int } else { Element::Real };
        Ok(Variable { name: spelling, dims: Vec::new(), element, columns: vec![columns[0]] })
    }

    /// The draws of a variable or an element.
    pub fn draws(&self, name: &str) -> Result<Draws> {
        self.gather(name, false)
    }

    /// The same for warmup, of which there are no draws unless they were saved.
    pub fn warmup_draws(&self, name: &str) -> Result<Draws> {
        self.gather(name, true)
    }

    fn gather(&self, name: &str, warmup: bool) -> Result<Draws> {
        let variable = self.variable(name)?;
        let (shape, length) = self.room_for(&variable, warmup)?;
        let mut values = vec![0.0; length];
        self.copy(&variable, warmup, &mut values);
        Ok(Draws { shape, element: variable.element, values })
    }

    /// The shape of a variable's draws and their number of reals, if there is memory for them.
    #[doc(hidden)]
    pub fn room_for(&self, variable: &Variable, warmup: bool) -> Result<(Vec<usize>, usize)> {
        let count = if warmup { self.warmup_per_chain() } else { self.draws_per_chain() };
        let length = self.chains() * count * variable.columns.len();
        require_room(length * size_of::<f64>(), || format!("a copy of `{}`", variable.name))?;
        Ok(([&[self.chains(), count], &variable.dims[..]].concat(), length))
    }

    /// Fills `values`, whose length [`Self::room_for`] gave.
    #[doc(hidden)]
    pub fn copy(&self, variable: &Variable, warmup: bool, values: &mut [f64]) {
        let places: Vec<_> = variable.columns.iter().map(|&at| self.contents.places[at]).collect();
        let (width, each) = (self.width(), values.len() / self.chains());
        let threads = if each < SHARE { 1 } else { self.threads() };
        let parts = values.chunks_mut(each.max(1)).zip(&self.chains).collect();
        in_parallel(parts, threads, |(part, chain): (&mut [f64], &Chain)| {
            let rows =
                chain.values.chunks_exact(width).skip(if warmup { 0 } else { chain.leading });
            for (to, row) in part.chunks_exact_mut(places.len()).zip(rows) {
                to.iter_mut().zip(&places).for_each(|(to, &place)| *to = row[place]);
            }
        });
    }
}

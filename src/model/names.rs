//! CmdStan's dotted names: `beta.2`, `pair:1`, `z.real`.

use std::fmt::Write;

use crate::eval::{Shape, first_fastest};
use crate::graph::{Fault, Result};
use crate::ir::Declaration;
use crate::memory;
use crate::value::{Dims, Form, Scalar};

/// One number of an output row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    pub name: String,
    pub integer: bool,
}

/// About what a column costs: its name, and its place in the rows being written.
const BYTES_PER_COLUMN: usize = 200;
/// About what a sampler's vectors add for a parameter.
const BYTES_PER_PARAMETER: usize = 250;

/// A fault unless there is memory for this many columns, of which some are `parameters`.
pub(super) fn check_room(columns: usize, parameters: usize) -> Result<()> {
    if memory::has_room(columns * BYTES_PER_COLUMN + parameters * BYTES_PER_PARAMETER) {
        return Ok(());
    }
    Err(Fault::fatal(format!("there is not enough memory for {columns} columns of output")))
}

pub(super) fn columns<'a>(
    variables: impl Iterator<Item = (&'a Declaration, &'a Shape)>,
) -> Vec<Column> {
    list(variables, false)
}

/// A point holds each parameter as it is stored, which for an array is not the order of columns.
pub(super) fn coordinates<'a>(
    variables: impl Iterator<Item = (&'a Declaration, &'a Shape)>,
) -> Vec<String> {
    list(variables, true).into_iter().map(|column| column.name).collect()
}

fn list<'a>(
    variables: impl Iterator<Item = (&'a Declaration, &'a Shape)>,
    as_stored: bool,
) -> Vec<Column> {
    let mut columns = Vec::new();
    variables
        .for_each(|(declaration, shape)| add(&declaration.name, shape, as_stored, &mut columns));
    columns
}

fn add(name: &str, shape: &Shape, as_stored: bool, columns: &mut Vec<Column>) {
    match shape {
        Shape::Numeric { scalar, form, dims, .. } => {
            // The dimensions, from the one that runs fastest.
            let mut order: Dims = (0..dims.len()).collect();
            if as_stored {
                order.reverse();
                if *form == Form::Matrix {
                    order.swap(0, 1);
                }
            }
            let mut indexes = dims.clone();
            first_fastest(&order.iter().map(|&k| dims[k]).collect::<Dims>(), |ordered| {
                order.iter().zip(ordered).for_each(|(&k, &index)| indexes[k] = index);
                let (name, integer) = (dotted(name, &indexes), *scalar == Scalar::Int);
                if *scalar == Scalar::Complex {
                    let names = [format!("{name}.real"), format!("{name}.imag")];
                    columns.extend(names.map(|name| Column { name, integer }));
                } else {
                    columns.push(Column { name, integer });
                }
            });
        }
        Shape::Tuple { dims, parts } => first_fastest(dims, |indexes| {
            for (k, part) in parts.iter().enumerate() {
                add(&format!("{}:{}", dotted(name, indexes), k + 1), part, as_stored, columns);
            }
        }),
    }
}

fn dotted(name: &str, indexes: &[usize]) -> String {
    let mut dotted = String::with_capacity(name.len() + 8);
    dotted.push_str(name);
    indexes.iter().for_each(|index| _ = write!(dotted, ".{}", index + 1));
    dotted
}

//! The names of columns in; the variables that they make up, with their sizes, out.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::analysis::bracketed;
use crate::eval::Shape;
use crate::ir::declarations;
use crate::model::Model;
use crate::value::Scalar;

/// What a variable's elements are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Element {
    /// Whole numbers, or NaN in a draw whose generated quantities failed.
    Int,
    /// Real numbers. A CSV file does not say which of its columns are integers, so they are these.
    Real,
    /// Pairs of a real and an imaginary part.
    Complex,
}

/// One block of numbers in each draw of a fit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variable {
    /// As in the program. Each part of a tuple is a variable by itself, such as `pair.1`.
    pub name: String,
    /// The sizes of any arrays, outermost first, and then those of a vector or matrix.
    pub dims: Vec<usize>,
    /// What its elements are.
    pub element: Element,
    /// The column of each number, with the last index fastest.
    #[serde(skip)]
    pub(super) columns: Vec<usize>,
}

/// The model's outputs, or its generated quantities only. Some may be empty, and have no columns.
pub(super) fn declared(model: &Model, only_generated: bool) -> Vec<Variable> {
    fn add(name: String, outer: &[usize], shape: &Shape, all: &mut Vec<Variable>) {
        match shape {
            Shape::Numeric { scalar, dims, .. } => {
                let element = match scalar {
                    Scalar::Int => Element::Int,
                    Scalar::Real => Element::Real,
                    Scalar::Complex => Element::Complex,
                };
                all.push(Variable {
                    name,
                    dims: [outer, dims].concat(),
                    element,
                    columns: Vec::new(),
                });
            }
            Shape::Tuple { dims, parts } => {
                for (part, number) in parts.iter().zip(1..) {
                    add(format!("{name}.{number}"), &[outer, dims].concat(), part, all);
                }
            }
        }
    }
    let generated = || declarations(&model.program().generated_quantities);
    let is_generated = |slot| generated().any(|declaration| declaration.slot == slot);
    let outputs = model.outputs().skip_while(|(own, _)| only_generated && !is_generated(own.slot));
    let mut all = Vec::new();
    outputs.for_each(|(declaration, shape)| add(declaration.name.clone(), &[], shape, &mut all));
    all
}

/// A column's indexes from zero. The last of a complex number's is its part.
type Indexes = SmallVec<[usize; 4]>;

/// A column, and its place in its variable.
type Member = (usize, Indexes);

/// The variable, the indexes, and whether it is complex, in a name such as `pair.2:1.3.imag`.
fn parse(column: &str) -> Option<(String, Indexes, bool)> {
    let (mut name, mut indexes, mut part) = (String::new(), Indexes::new(), None);
    for member in column.split(':') {
        let mut words = member.split('.');
        name.extend([if name.is_empty() { "" } else { "." }, words.next()?]);
        for word in words {
            match word {
                "real" | "imag" => part = Some(usize::from(word == "imag")),
                index => indexes.push(index.parse::<usize>().ok()?.checked_sub(1)?),
            }
        }
    }
    indexes.extend(part);
    Some((name, indexes, part.is_some()))
}

/// The variables of these columns, with those `declared` ones that have none in their places.
/// Columns that do not fill a block, as when a file has only some elements, each stand alone.
pub(super) fn of_columns(
    names: &[String],
    integer: &[bool],
    declared: &[Variable],
) -> Vec<Variable> {
    let mut groups: Vec<(String, bool, Vec<Member>)> = Vec::new();
    let mut places = FxHashMap::default();
    for (column, name) in names.iter().enumerate() {
        let (name, indexes, is_complex) =
            parse(name).unwrap_or_else(|| (name.clone(), Indexes::new(), false));
        let place = *places.entry(name).or_insert_with_key(|name| {
            groups.push((name.clone(), is_complex, Vec::new()));
            groups.len() - 1
        });
        groups[place].2.push((column, indexes));
    }
    let element = |column: usize| if integer[column] { Element::Int } else { Element::Real };
    let mut all = Vec::new();
    for (name, is_complex, members) in groups {
        match block(&members).filter(|(dims, _)| !is_complex || dims.last() == Some(&2)) {
            Some((mut dims, columns)) => {
                dims.truncate(dims.len() - usize::from(is_complex));
                let element = if is_complex { Element::Complex } else { element(columns[0]) };
                all.push(Variable { name, dims, element, columns });
            }
            None => all.extend(members.iter().map(|&(column, _)| Variable {
                name: bracketed(&names[column]),
                dims: Vec::new(),
                element: element(column),
                columns: vec![column],
            })),
        }
    }
    all.extend(declared.iter().filter(|variable| variable.dims.contains(&0)).cloned());
    let order: FxHashMap<&str, usize> = declared.iter().map(|own| &*own.name).zip(0..).collect();
    all.sort_by_key(|variable| order.get(&*variable.name).copied());
    all
}

/// The sizes of the block that the members fill, and its columns in order.
fn block(members: &[Member]) -> Option<(Vec<usize>, Vec<usize>)> {
    let mut dims = vec![0; members[0].1.len()];
    for (_, indexes) in members {
        (indexes.len() == dims.len()).then_some(())?;
        dims.iter_mut().zip(indexes).for_each(|(size, index)| *size = (index + 1).max(*size));
    }
    let count = dims.iter().try_fold(1, |count: usize, &size| count.checked_mul(size))?;
    let mut columns = vec![None; (count == members.len()).then_some(count)?];
    for (column, indexes) in members {
        let place = indexes.iter().zip(&dims).fold(0, |place, (index, size)| place * size + index);
        columns[place] = Some(*column);
    }
    Some((dims, columns.into_iter().collect::<Option<_>>()?))
}

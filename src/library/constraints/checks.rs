//! Whether one vector or matrix has a structure, within Stan's tolerance, and what to say if not.

use std::fmt;

use crate::graph::{Fault, Result, require_within, sum};
use crate::library::algebra::Matrix;
use crate::library::domain::{Domain, TOLERANCE};
use crate::value::{Form, Real, Value};

/// A variable, or one cell of an array, as a message names it.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    variable: &'a str,
    array: &'a [usize],
    cell: usize,
    /// The indexes within the cell, from zero.
    within: [Option<usize>; 2],
}

impl<'a> Name<'a> {
    pub fn of_cell(variable: &'a str, value: &'a Value, cell: usize) -> Name<'a> {
        Name { variable, array: value.array_dims(), cell, within: [None; 2] }
    }

    /// The number at this place in storage order.
    pub fn of_number(variable: &'a str, value: &'a Value, place: usize) -> Name<'a> {
        let ((rows, columns), place) = (value.shape(), place / value.scalar().width());
        let (cell, place) = (place / (rows * columns), place % (rows * columns));
        let name = Name::of_cell(variable, value, cell);
        match value.form() {
            Form::Scalar => name,
            Form::Vector | Form::RowVector => name.element(place),
            Form::Matrix => name.entry(place % rows, place / rows),
        }
    }

    fn element(self, i: usize) -> Name<'a> {
        Name { within: [Some(i), None], ..self }
    }

    fn entry(self, i: usize, j: usize) -> Name<'a> {
        Name { within: [Some(i), Some(j)], ..self }
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outer = (0..self.array.len()).map(|axis| {
            self.cell / self.array[axis + 1..].iter().product::<usize>() % self.array[axis]
        });
        let indexes: Vec<usize> =
            outer.chain(self.within.into_iter().flatten()).map(|i| i + 1).collect();
        f.write_str(self.variable)?;
        if indexes.is_empty() { Ok(()) } else { write!(f, "{indexes:?}") }
    }
}

/// `subject` begins the message: "x sums to".
#[inline]
#[track_caller]
fn near(x: Real, goal: f64, subject: impl FnOnce() -> String) -> Result<()> {
    require_within(x, goal - TOLERANCE, goal + TOLERANCE, || {
        format!("{} {x}, but must be within {TOLERANCE:e} of {goal}", subject())
    })
}

fn not_empty(name: Name, y: &[Real]) -> Result<()> {
    match y {
        [] => Err(Fault::fatal(format!("{name} is empty, but must have at least one element"))),
        _ => Ok(()),
    }
}

pub fn ordered(name: Name, y: &[Real]) -> Result<()> {
    for (i, pair) in y.windows(2).enumerate() {
        require_within(pair[1] - pair[0], Domain::POSITIVE.low, Real::INFINITY, || {
            let (earlier, later) = (name.element(i), name.element(i + 1));
            format!("{later} is {}, but must be greater than {earlier}, {}", pair[1], pair[0])
        })?;
    }
    Ok(())
}

pub fn positive_ordered(name: Name, y: &[Real]) -> Result<()> {
    if let Some(&first) = y.first() {
        Domain::NON_NEGATIVE.check(name.element(0), first)?;
    }
    ordered(name, y)
}

/// Whether the numbers are known and well within the tolerance. It is quick, since a loop of
/// `categorical_rng` asks at every draw.
fn is_plainly_simplex(y: &[Real]) -> bool {
    // A traced number is a NaN, and so makes the total one.
    let (mut totals, mut negatives) = ([0.0; 8], [0.0; 8]);
    let (chunks, rest) = bytemuck::cast_slice::<_, f64>(y).as_chunks::<8>();
    let mut add = |numbers: &[f64]| {
        for (lane, &x) in numbers.iter().enumerate() {
            totals[lane] += x;
            negatives[lane] += x.min(0.0);
        }
    };
    chunks.iter().for_each(|chunk| add(chunk));
    add(rest);
    negatives == [0.0; 8] && (totals.iter().sum::<f64>() - 1.0).abs() < TOLERANCE / 2.0
}

pub fn simplex(name: Name, y: &[Real]) -> Result<()> {
    if is_plainly_simplex(y) {
        return Ok(());
    }
    not_empty(name, y)?;
    for (i, &x) in y.iter().enumerate() {
        Domain::NON_NEGATIVE.check(name.element(i), x)?;
    }
    near(sum(y.iter().copied()), 1.0, || format!("the sum of the simplex {name} is"))
}

pub fn unit_vector(name: Name, y: &[Real]) -> Result<()> {
    not_empty(name, y)?;
    near(sum(y.iter().map(|x| x.square())), 1.0, || format!("the squared length of {name} is"))
}

pub fn sum_to_zero(name: Name, y: &[Real]) -> Result<()> {
    not_empty(name, y)?;
    near(sum(y.iter().copied()), 0.0, || format!("the sum of {name} is"))
}

#[derive(Clone, Copy)]
pub enum Lines {
    Rows,
    Columns,
}

pub fn stochastic(name: Name, y: &[Real], rows: usize, lines: Lines) -> Result<()> {
    not_empty(name, y)?;
    for (place, &x) in y.iter().enumerate() {
        Domain::NON_NEGATIVE.check(name.entry(place % rows, place / rows), x)?;
    }
    let columns = y.len() / rows;
    let (word, count, length, between, along) = match lines {
        Lines::Rows => ("row", rows, columns, 1, rows),
        Lines::Columns => ("column", columns, rows, rows, 1),
    };
    (0..count).try_for_each(|line| {
        let total = sum((0..length).map(|k| y[line * between + k * along]));
        near(total, 1.0, || format!("the sum of {word} {} of {name} is", line + 1))
    })
}

pub fn cholesky_corr(name: Name, y: &Matrix) -> Result<()> {
    if y.reals().is_empty() {
        return Ok(());
    }
    y.check_cholesky_factor(&name.to_string())?;
    (0..y.rows()).try_for_each(|i| {
        let squared_length = sum(y.row(i).map(|x| x.square()));
        near(squared_length, 1.0, || format!("the squared length of row {} of {name} is", i + 1))
    })
}

pub fn unit_diagonal(name: Name, y: &Matrix) -> Result<()> {
    let mut diagonal = y.diagonal().enumerate();
    diagonal.try_for_each(|(i, x)| near(x, 1.0, || format!("{} is", name.entry(i, i))))
}

pub fn corr_matrix(name: Name, y: &Matrix) -> Result<()> {
    y.check_square(&name.to_string())?;
    unit_diagonal(name, y)?;
    y.cholesky(&name.to_string()).map(drop)
}

//! Matches what a file gives with what the program declares.
//!
//! Where the meaning is not in doubt it is lenient: 3.0 is an `int`, an element is a container of
//! one, and an empty container may be `[]` or left out.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Error, Gathered};
use crate::eval::{Evaluator, Shape, filled};
use crate::graph::{Fault, Result};
use crate::ir::{Declaration, ExpressionKind, Part, Program};
use crate::syntax::{Span, nearest};
use crate::value::{Bindings, Datum, Dims, Form, Real, Scalar, Value};

/// How many faults are listed after the first.
const MOST_LISTED: usize = 12;

/// What is wrong with the variables that are given, so that all can be reported at once.
pub(super) struct Faults<'a> {
    program: &'a Program,
    /// Each with its variable's name.
    faults: Vec<(Fault, String)>,
    /// Where the variables came from, if that is known.
    origins: BTreeMap<String, String>,
    /// The slots of the variables that have no proper value.
    unusable: Vec<usize>,
}

impl<'a> Faults<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { program, faults: Vec::new(), origins: BTreeMap::new(), unusable: Vec::new() }
    }

    /// Whether a variable's sizes or bounds come from a faulty one, and so mean nothing.
    pub fn taints(&mut self, declaration: &Declaration) -> bool {
        let mut tainted = false;
        if !self.unusable.is_empty() {
            declaration.walk(&mut |part| {
                tainted |= matches!(part, Part::Expression(expression)
                    if matches!(expression.kind, ExpressionKind::Variable(slot)
                        if self.unusable.contains(&slot)));
            });
        }
        self.unusable.extend(tainted.then_some(declaration.slot));
        tainted
    }

    pub fn note(&mut self, declaration: &Declaration, outcome: Result<()>) {
        if let Err(fault) = outcome {
            self.unusable.push(declaration.slot);
            self.faults.push((fault.at(declaration.span), declaration.name.clone()));
        }
    }

    /// The first fault in full, and a line for each of the next few.
    pub fn report(self) -> std::result::Result<(), Error> {
        let Some(((first, name), others)) = self.faults.split_first() else { return Ok(()) };
        let mut error = Error::new(self.program, first).about_input();
        let origin = self.origins.get(name);
        if let Some(origin) = origin {
            error = error.within(origin);
        }
        let has_one_origin = others.iter().all(|(_, name)| self.origins.get(name) == origin);
        for (fault, name) in others.iter().take(MOST_LISTED) {
            let (start, end) = fault.place().unwrap_or_default();
            let (file, line, _) = self.program.sources.locate(Span { start, end });
            let origin = self.origins.get(name).filter(|_| !has_one_origin);
            let origin = origin.map(|origin| format!("{origin}: ")).unwrap_or_default();
            error = error.note(&format!("also: {origin}{fault} ({file}:{line})"));
        }
        if others.len() > MOST_LISTED {
            error = error.note(&format!("and {} more", others.len() - MOST_LISTED));
        }
        Err(error)
    }
}

/// Sets the data variables, or reports all that are wrong.
pub(super) fn read(
    program: &Program,
    evaluator: &mut Evaluator,
    Gathered { bindings: mut data, origins, .. }: Gathered,
) -> std::result::Result<(), Error> {
    let mut faults = Faults { origins, ..Faults::new(program) };
    for declaration in &program.data {
        let name = &declaration.name;
        let outcome = match (faults.taints(declaration), data.get(name)) {
            (false, _) => read_variable(program, evaluator, declaration, &mut data),
            // These are faults at any size but zero.
            (true, Some(Datum::Unusable(reason))) => {
                Err(Fault::fatal(format!("`{name}` {reason}")))
            }
            (true, None) => Err(missing(program, name, &data)),
            (true, Some(_)) => Ok(()),
        };
        faults.note(declaration, outcome);
    }
    faults.report().map_err(Error::fatal)
}

fn read_variable(
    program: &Program,
    evaluator: &mut Evaluator,
    declaration: &Declaration,
    data: &mut Bindings,
) -> Result<()> {
    let (name, shape) = (&declaration.name, evaluator.shape(declaration)?);
    let value = match data.remove(name) {
        Some(datum) => convert(name, &shape, datum)?,
        None if is_empty(&shape) => shape.blank()?,
        None => return Err(missing(program, name, data)),
    };
    evaluator.set_variable(declaration.slot, value);
    evaluator.validate(declaration)
}

fn missing(program: &Program, name: &str, data: &Bindings) -> Fault {
    let is_spare = |key: &&str| program.data.iter().all(|other| other.name != *key);
    let similar = nearest(name, data.keys().map(String::as_str).filter(is_spare));
    let hint = similar.map(|other| format!("; is `{other}` meant to be it?"));
    // The last words are CmdStan's, which scripts look for.
    let reason = hint.as_deref().unwrap_or(": the variable does not exist in the data");
    Fault::fatal(format!("`{name}` is missing{reason}"))
}

pub(super) fn is_empty(shape: &Shape) -> bool {
    matches!(shape.count(), Ok(0))
}

/// The value of a variable of this shape. Nothing is allocated before the sizes are compared.
pub(super) fn convert(name: &str, shape: &Shape, datum: Datum) -> Result<Value> {
    let fault = |complaint: String| Err(Fault::fatal(format!("`{name}` {complaint}")));
    match (shape, datum) {
        (_, Datum::Unusable(reason)) => fault(reason),
        (_, Datum::Numbers { values, .. }) if values.is_empty() && is_empty(shape) => shape.blank(),
        (
            &Shape::Numeric { scalar, form, ref dims, .. },
            Datum::Numbers { dims: given, values },
        ) => {
            let mut expected = dims.clone();
            expected.extend((scalar == Scalar::Complex).then_some(2));
            if !fits(&given, dims, scalar) {
                let pairs = if scalar == Scalar::Complex { " (real and imaginary)" } else { "" };
                let (given, expected) = (sizes(&given), sizes(&expected));
                return fault(format!("has {given}, but is declared with {expected}{pairs}"));
            }
            if scalar == Scalar::Int {
                check_integers(name, dims, &values)?;
            }
            // Adding zero removes the sign of -0, which no integer has.
            let number = |x: f64| Real::new(if scalar == Scalar::Int { x + 0.0 } else { x });
            let numbers = values.into_iter().map(number).collect();
            Ok(Value::shaped(scalar, form, dims, by_columns(form, dims, scalar.width(), numbers)?))
        }
        (Shape::Numeric { .. }, _) => fault("holds tuples, but is declared to hold numbers".into()),
        (Shape::Tuple { dims, parts }, datum) => match (&dims[..], datum) {
            ([], Datum::Tuple(given)) if given.len() == parts.len() => {
                let numbered = parts.iter().zip(given).zip(1..);
                let part = |((part, datum), k)| convert(&format!("{name}.{k}"), part, datum);
                Ok(Value::tuple(numbered.map(part).collect::<Result<_>>()?))
            }
            ([], Datum::Tuple(given)) => {
                fault(format!("must have {} parts, but has {}", parts.len(), given.len()))
            }
            ([], _) => fault("must be a tuple, written as {\"1\": ..., \"2\": ...}".into()),
            ([size, inner @ ..], Datum::List(given)) if given.len() == *size => {
                let shape = Shape::Tuple { dims: inner.into(), parts: parts.clone() };
                let item = |(datum, i)| convert(&format!("{name}[{i}]"), &shape, datum);
                let items = given.into_iter().zip(1..).map(item);
                Ok(Value::List(Arc::new(items.collect::<Result<_>>()?)))
            }
            ([1, ..], Datum::Tuple(given)) => {
                convert(name, shape, Datum::List(vec![Datum::Tuple(given)]))
            }
            ([size, ..], Datum::List(given)) => {
                fault(format!("has size {}, but is declared with size {size}", given.len()))
            }
            ([size, ..], _) => fault(format!("must be an array of {size} tuples")),
        },
    }
}

/// Whether the sizes agree, once innermost containers of one element are taken for that element.
fn fits(given: &[usize], declared: &[usize], scalar: Scalar) -> bool {
    let given = if scalar == Scalar::Complex { given.strip_suffix(&[2]) } else { Some(given) };
    let is_single = |dims: &[usize]| dims.iter().all(|&size| size == 1);
    given.is_some_and(|given| {
        declared.strip_prefix(given).is_some_and(is_single)
            || is_single(given) && is_single(declared)
    })
}

fn sizes(dims: &[usize]) -> String {
    let sizes: Vec<String> = dims.iter().map(usize::to_string).collect();
    if dims.is_empty() { "a single number".into() } else { format!("size {}", sizes.join(" x ")) }
}

fn check_integers(name: &str, dims: &[usize], values: &[f64]) -> Result<()> {
    let mut faulty = (0..values.len()).filter(|&at| f64::from(values[at] as i32) != values[at]);
    let Some(position) = faulty.next() else { return Ok(()) };
    let others = match faulty.count() {
        0 => String::new(),
        count => format!(" ({} of its elements are not ints)", count + 1),
    };
    let index = |k: usize| position / dims[k + 1..].iter().product::<usize>() % dims[k] + 1;
    let indexes: Dims = (0..dims.len()).map(index).collect();
    let place = if dims.is_empty() { String::new() } else { format!("{indexes:?}") };
    let x = values[position];
    let expected = if x.fract() == 0.0 { "fit an int, which has 32 bits" } else { "be an integer" };
    Err(Fault::fatal(format!("{name}{place} is {}, but must {expected}{others}", Real::new(x))))
}

/// Files list a matrix by rows. Each number takes `width` places.
fn by_columns(form: Form, dims: &[usize], width: usize, numbers: Vec<Real>) -> Result<Vec<Real>> {
    let (Form::Matrix, &[.., rows @ (2..), columns @ (2..)]) = (form, dims) else {
        return Ok(numbers);
    };
    let size = rows * columns * width;
    let mut transposed = filled(numbers.len(), Real::ZERO)?;
    for (from, to) in numbers.chunks_exact(size).zip(transposed.chunks_exact_mut(size)) {
        for (i, row) in from.chunks_exact(columns * width).enumerate() {
            for (j, number) in row.chunks_exact(width).enumerate() {
                let position = (j * rows + i) * width;
                number.iter().enumerate().for_each(|(k, &part)| to[position + k] = part);
            }
        }
    }
    Ok(transposed)
}

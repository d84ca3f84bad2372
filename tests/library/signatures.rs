//! Runs every signature of every library row, on known and on traced arguments.
//!
//! No call may panic, a result must have the declared type, and tracing must give the value or the
//! fault that computing gives. Arguments are drawn at random, first from values that most functions
//! accept and then from awkward ones.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use stannic::graph::{self, Fault, Results, Sum};
use stannic::library::signature::Rules;
use stannic::library::{self, Call, Row};
use stannic::value::{Form, Real, Scalar, Type, Value};

/// How often to look for arguments that a row accepts.
const ATTEMPTS: usize = 3000;
/// How many calls with awkward arguments each row gets, at the least.
const AWKWARD_CALLS: usize = 100;

const AWKWARD_REALS: [f64; 12] =
    [0.0, 1.0, -1.0, 0.5, 2.0, -2.5, 30.0, 1e-300, 1e300, f64::INFINITY, -f64::INFINITY, f64::NAN];

/// By columns: a correlation matrix, its Cholesky factor, a stochastic matrix, and a matrix whose
/// rows and columns sum to zero.
const MATRICES: [[f64; 4]; 4] =
    [[1.0, 0.3, 0.3, 1.0], [1.0, 0.6, 0.0, 0.8], [0.7, 0.3, 0.3, 0.7], [0.5, -0.5, -0.5, 0.5]];
/// An ordered simplex, a unit vector, and a vector that sums to zero.
const VECTORS: [[f64; 2]; 3] = [[0.25, 0.75], [0.6, 0.8], [-0.5, 0.5]];

/// Draws arguments.
struct Arguments {
    rng: Rng,
    awkward: bool,
    /// The usual size of a dimension, and the chance of another.
    size: usize,
    irregularity: f64,
}

impl Arguments {
    fn new(seed: usize, awkward: bool) -> Arguments {
        let mut rng = Rng::seed_from_u64(seed as u64);
        let size = if awkward { rng.random_range(0..4) } else { [2, 2, 1, 3][seed % 4] };
        let irregularity = if rng.random_bool(0.3) { 0.4 } else { 0.0 };
        Arguments { rng, awkward, size, irregularity }
    }

    fn pick(&mut self, choices: &[f64]) -> f64 {
        *choices.choose(&mut self.rng).unwrap()
    }

    fn dimension(&mut self) -> usize {
        match self.rng.random_bool(self.irregularity) {
            true => self.rng.random_range(usize::from(!self.awkward)..4),
            false => self.size,
        }
    }

    /// One number, vector or matrix. All those of an array are of one `kind`.
    fn numbers(&mut self, scalar: Scalar, form: Form, count: usize, kind: usize) -> Vec<f64> {
        let structured = !self.awkward || self.rng.random_bool(0.5);
        match (scalar, form, count) {
            (Scalar::Real, Form::Matrix, 4) if structured => {
                MATRICES[kind % MATRICES.len()].to_vec()
            }
            (Scalar::Real, Form::Vector | Form::RowVector, 2) if structured => {
                VECTORS[kind % VECTORS.len()].to_vec()
            }
            _ => {
                let choices: &[f64] = match (scalar, structured) {
                    (Scalar::Int, true) => &[1.0, 1.0, 1.0, 2.0, 2.0, 3.0, 0.0],
                    (Scalar::Int, false) => &[-1.0, 0.0, 1.0, 5.0],
                    (_, true) => &[0.125, 0.25, 0.375, 0.75, 1.0, 1.5, 3.5, -0.25],
                    (_, false) => &AWKWARD_REALS,
                };
                (0..count).map(|_| self.pick(choices)).collect()
            }
        }
    }

    fn draw(&mut self, type_: &Type) -> Value {
        match *type_ {
            Type::Tuple { ref parts, .. } => {
                Value::tuple(parts.iter().map(|part| self.draw(part)).collect())
            }
            Type::Numeric { depth, form, scalar } => {
                let dims: Vec<usize> = (0..depth + form.rank()).map(|_| self.dimension()).collect();
                let cell = dims[depth..].iter().product::<usize>() * scalar.width();
                let cells = 0..dims[..depth].iter().product::<usize>();
                let kind = self.rng.random_range(0..MATRICES.len() * VECTORS.len());
                let data =
                    cells.flat_map(|_| self.numbers(scalar, form, cell, kind)).map(Real::new);
                Value::shaped(scalar, form, &dims, data.collect())
            }
        }
    }
}

fn has_type(value: &Value, type_: &Type) -> bool {
    match (value, type_) {
        (Value::Tuple(values), Type::Tuple { depth: 0, parts }) => {
            values.len() == parts.len() && values.iter().zip(parts).all(|(v, t)| has_type(v, t))
        }
        (Value::List(values), Type::Tuple { depth: depth @ 1.., .. }) => {
            values.iter().all(|value| has_type(value, &type_.clone().with_depth(depth - 1)))
        }
        (Value::Tuple(_) | Value::List(_), _) | (_, Type::Tuple { .. }) => false,
        (_, &Type::Numeric { depth, form, scalar }) => {
            (value.scalar(), value.form(), value.array_dims().len()) == (scalar, form, depth)
                && value.reals().len() == value.dims().iter().product::<usize>() * scalar.width()
        }
    }
}

/// The numbers of a value. Traced ones are taken at the point of the trace.
fn numbers(value: &Value) -> graph::Result<Vec<f64>> {
    let mut all = Vec::new();
    value.map_numbers(&mut |x| {
        all.push(x);
        x
    });
    all.into_iter().map(Real::pin).collect()
}

/// A row, with the types of one of its signatures.
pub struct Signature {
    pub row: &'static Row,
    pub arguments: Vec<Type>,
    pub result: Type,
}

impl Signature {
    /// The numbers of the result, followed by the Jacobian adjustment.
    fn call(&self, arguments: &[Value]) -> graph::Result<Vec<f64>> {
        let (mut rng, mut jacobian) = (Rng::seed_from_u64(1), Sum::new());
        let value = (self.row.meaning)(&mut Call {
            arguments,
            result: &self.result,
            parameters: u64::MAX,
            unnormalised: false,
            feeds_target: false,
            optimise: true,
            has_gradient: true,
            rng: Some(&mut rng),
            jacobian: Some(&mut jacobian),
        })?;
        assert!(has_type(&value, &self.result), "the result is not a {}", self.result);
        numbers(&Value::tuple(vec![value, jacobian.total().into()]))
    }

    /// As `call`, with the arguments traced whose bits are set in `traced`.
    fn trace(&self, arguments: &[Value], traced: u64) -> graph::Result<Vec<f64>> {
        let point = numbers(&Value::tuple(arguments.to_vec()))?;
        let outcome = RefCell::new(Err(Fault::fatal("not run")));
        // The last input is a node to pin, which finds any check that fails at the point.
        let _graph = graph::record(&[&point[..], &[0.0]].concat(), &|inputs| {
            let mut inputs = inputs.iter().copied();
            let mut replaced = Vec::new();
            for (k, argument) in arguments.iter().enumerate() {
                let node = argument.map_numbers(&mut |_| inputs.next().unwrap());
                replaced.push(if traced >> k & 1 == 1 { node } else { argument.clone() });
            }
            let result = self.call(&replaced);
            *outcome.borrow_mut() = inputs.next().unwrap().pin().and(result);
            Ok(Results::default())
        });
        outcome.into_inner()
    }

    /// Whether the arguments drawn from this seed were accepted, or else what went wrong.
    pub fn run(&self, seed: usize, awkward: bool) -> Result<bool, String> {
        let mut source = Arguments::new(seed, awkward);
        let arguments: Vec<Value> = self.arguments.iter().map(|type_| source.draw(type_)).collect();
        let traced = if awkward { source.rng.random() } else { u64::MAX };
        let complaint = |problem: String| {
            let shown =
                self.arguments.iter().zip(&arguments).map(|(type_, value)| {
                    format!("{type_} {:?} {:?}", value.dims(), value.reals())
                });
            format!("{}({}): {problem}", self.row.name, shown.collect::<Vec<_>>().join(", "))
        };
        let guarded = |body: &dyn Fn() -> graph::Result<Vec<f64>>| {
            catch_unwind(AssertUnwindSafe(body)).map_err(|_| complaint("panics".into()))
        };
        let known = guarded(&|| self.call(&arguments))?;
        if self.row.name.ends_with("_rng") {
            return Ok(known.is_ok());
        }
        let traced = guarded(&|| self.trace(&arguments, traced))?;
        let close = |(a, b): (&f64, &f64)| {
            a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() <= 1e-9 * (1.0 + a.abs())
        };
        match (&known, &traced) {
            // Infinities and NaN may come out differently when terms are taken in another order.
            _ if awkward => Ok(known.is_ok()),
            (Ok(a), Ok(b)) if a.len() == b.len() && a.iter().zip(b).all(close) => Ok(true),
            (Err(_), Err(_)) => Ok(false),
            _ => Err(complaint(format!("computes {known:?}, but traces {traced:?}"))),
        }
    }

    /// Runs it until it accepts its arguments.
    pub fn run_until_accepted(&self) -> Result<(), String> {
        for seed in 0..ATTEMPTS {
            if self.run(seed, false)? {
                return Ok(());
            }
        }
        let types: Vec<String> = self.arguments.iter().map(Type::to_string).collect();
        Err(format!("{}({}) refuses all arguments", self.row.name, types.join(", ")))
    }
}

fn signatures(row: &'static Row) -> Vec<Signature> {
    let rules = Rules::parse(row.rules).unwrap_or_else(|problem| panic!("{}: {problem}", row.name));
    let all = rules.expand(2);
    assert!(!all.is_empty() || rules.is_higher_order(), "{} has no signature", row.name);
    let with_result = |arguments: Vec<Type>| Signature {
        row,
        result: rules.match_types(&arguments).unwrap().result,
        arguments,
    };
    all.into_iter().map(with_result).collect()
}

/// Fails with the first problem of each row that has one.
fn check_rows(check: impl Fn(&[Signature]) -> Result<(), String>) {
    let problems: Vec<String> =
        library::rows().filter_map(|row| check(&signatures(row)).err()).collect();
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

#[test]
fn every_signature_gives_its_type_and_traces_as_it_computes() {
    check_rows(|signatures| signatures.iter().try_for_each(Signature::run_until_accepted));
}

#[test]
fn no_signature_panics_on_awkward_arguments() {
    check_rows(|signatures| {
        let calls = signatures.iter().cycle().take(signatures.len().max(AWKWARD_CALLS));
        calls.enumerate().try_for_each(|(seed, signature)| signature.run(seed, true).map(drop))
    });
}

//! Stan's values: reals, integers and containers, known or traced.
//!
//! Every number is a [`Real`], integers too, so one piece of code serves data and parameters.
//! Containers are flat and shared until they are written to.

mod assign;
mod bindings;
mod complex;
mod index;
mod print;
mod tensor;
mod types;

use std::sync::Arc;

pub use bindings::{Bindings, Datum};
pub use complex::Complex;
pub use index::Pick;
pub use tensor::{Dims, Tensor, claim_elements, element_count};
pub use types::{Form, Scalar, Type};

pub use crate::graph::Real;
use crate::graph::{Fault, Result};

/// What an `int` holds before it is assigned to, as in CmdStan.
pub const UNSET_INT: f64 = i32::MIN as f64;

#[derive(Clone)]
pub enum Value {
    /// A whole number within 32 bits.
    Int(Real),
    Real(Real),
    /// The real and the imaginary part.
    Complex([Real; 2]),
    /// A vector, a matrix, or a rectangular array of numbers, vectors or matrices.
    Tensor(Arc<Tensor>),
    Tuple(Arc<Vec<Value>>),
    /// One dimension of an array of tuples.
    List(Arc<Vec<Value>>),
    /// A user's function, as the argument of a higher-order one.
    Function(Arc<dyn Callback>),
}

/// A user's function. It can be called on known or traced values, on any thread, at any time.
pub trait Callback: Send + Sync {
    fn name(&self) -> &str;

    /// Equal for live callbacks that compute the same thing, unless they drop constants.
    fn identity(&self) -> [usize; 3];

    fn call(&self, arguments: Vec<Value>) -> Result<Value>;
}

/// The accessors below trust the type checker: on a value of another type they give NaN or nothing.
impl Value {
    pub fn int(n: impl Into<Real>) -> Value {
        Value::Int(n.into())
    }

    pub fn vector(data: Vec<Real>) -> Value {
        Value::shaped(Scalar::Real, Form::Vector, &[data.len()], data)
    }

    pub fn row_vector(data: Vec<Real>) -> Value {
        Value::shaped(Scalar::Real, Form::RowVector, &[data.len()], data)
    }

    /// `data` runs down the columns.
    pub fn matrix(rows: usize, columns: usize, data: Vec<Real>) -> Value {
        Value::shaped(Scalar::Real, Form::Matrix, &[rows, columns], data)
    }

    pub fn real_array(data: Vec<Real>) -> Value {
        Value::shaped(Scalar::Real, Form::Scalar, &[data.len()], data)
    }

    pub fn int_array(data: Vec<Real>) -> Value {
        Value::shaped(Scalar::Int, Form::Scalar, &[data.len()], data)
    }

    pub fn tuple(parts: Vec<Value>) -> Value {
        Value::Tuple(Arc::new(parts))
    }

    /// A number, from its one or two parts.
    #[inline]
    pub fn number(scalar: Scalar, parts: &[Real]) -> Value {
        match scalar {
            Scalar::Int => Value::Int(parts[0]),
            Scalar::Real => Value::Real(parts[0]),
            Scalar::Complex => Value::Complex([parts[0], parts[1]]),
        }
    }

    /// A number if there are no `dims`, else a [`Tensor`].
    pub fn shaped(scalar: Scalar, form: Form, dims: &[usize], data: Vec<Real>) -> Value {
        debug_assert_eq!(data.len(), dims.iter().product::<usize>() * scalar.width());
        match dims {
            [] => Value::number(scalar, &data),
            _ => Value::Tensor(Arc::new(Tensor { scalar, form, dims: dims.into(), data })),
        }
    }

    /// Other numbers in the shape of this value.
    pub fn with_numbers(&self, scalar: Scalar, data: Vec<Real>) -> Value {
        Value::shaped(scalar, self.form(), self.dims(), data)
    }

    /// An array of these elements, which must agree in size. `element` is their type.
    pub fn array(elements: Vec<Value>, element: &Type) -> Result<Value> {
        let &Type::Numeric { depth, form, scalar } = element else {
            return Ok(Value::List(Arc::new(elements)));
        };
        let mut dims = Dims::from_elem(0, depth + form.rank());
        if let Some(first) = elements.first() {
            dims = first.dims().into();
        }
        if let Some(other) = elements.iter().find(|other| other.dims() != &dims[..]) {
            let sizes = format!("{dims:?} and {:?}", other.dims());
            return Err(Fault::fatal(format!(
                "the elements of an array must have one size, but these have {sizes}"
            )));
        }
        dims.insert(0, elements.len());
        let mut data = Vec::with_capacity(element_count(&dims)? * scalar.width());
        elements.iter().for_each(|element| data.extend_from_slice(element.reals()));
        Ok(Value::shaped(scalar, form, &dims, data))
    }

    /// All the numbers of a scalar or tensor, in storage order.
    #[inline]
    pub fn reals(&self) -> &[Real] {
        match self {
            Value::Int(x) | Value::Real(x) => std::slice::from_ref(x),
            Value::Complex(parts) => parts,
            Value::Tensor(tensor) => &tensor.data,
            Value::Tuple(_) | Value::List(_) | Value::Function(_) => &[],
        }
    }

    /// An `int` or a `real`.
    #[inline]
    pub fn real(&self) -> Real {
        match self {
            Value::Int(x) | Value::Real(x) => *x,
            _ => Real::NAN,
        }
    }

    /// An `int` that must be known, such as a size or an order. A traced one is pinned.
    #[inline]
    pub fn integer(&self) -> Result<i64> {
        Ok(self.real().pin()? as i64)
    }

    /// An [`integer`](Value::integer) that must not be negative. `what` names it in the message.
    pub fn size(&self, what: &str) -> Result<usize> {
        let n = self.integer()?;
        usize::try_from(n)
            .map_err(|_| Fault::reject(format!("{what} is {n}, but must not be negative")))
    }

    /// The array dimensions, then the vector's length or the matrix's rows and columns.
    #[inline]
    pub fn dims(&self) -> &[usize] {
        match self {
            Value::Tensor(tensor) => &tensor.dims,
            _ => &[],
        }
    }

    pub fn scalar(&self) -> Scalar {
        match self {
            Value::Int(_) => Scalar::Int,
            Value::Complex(_) => Scalar::Complex,
            Value::Tensor(tensor) => tensor.scalar,
            _ => Scalar::Real,
        }
    }

    pub fn form(&self) -> Form {
        match self {
            Value::Tensor(tensor) => tensor.form,
            _ => Form::Scalar,
        }
    }

    /// Whether it is a single number.
    #[inline]
    pub fn is_scalar(&self) -> bool {
        matches!(self, Value::Int(_) | Value::Real(_) | Value::Complex(_))
    }

    /// The rows and columns of a vector or matrix, or of each one in an array.
    pub fn shape(&self) -> (usize, usize) {
        match (self.form(), self.dims()) {
            (Form::Vector, &[.., rows]) => (rows, 1),
            (Form::RowVector, &[.., columns]) => (1, columns),
            (Form::Matrix, &[.., rows, columns]) => (rows, columns),
            _ => (1, 1),
        }
    }

    /// The array dimensions of a tensor.
    pub fn array_dims(&self) -> &[usize] {
        &self.dims()[..self.dims().len() - self.form().rank()]
    }

    /// The numbers of each vector or matrix in an array; a lone one gives just itself.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = &[Real]> + Clone {
        let (rows, columns) = self.shape();
        let (data, size) = (self.reals(), rows * columns * self.scalar().width());
        (0..self.array_dims().iter().product()).map(move |i: usize| &data[i * size..][..size])
    }

    /// The elements of an array along its first dimension.
    pub fn elements(&self) -> Vec<Value> {
        match self {
            Value::List(elements) => elements.to_vec(),
            Value::Tensor(tensor) if !self.array_dims().is_empty() => {
                (0..tensor.dims[0]).map(|i| tensor.element(i)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The parts of a tuple.
    pub fn parts(&self) -> &[Value] {
        match self {
            Value::Tuple(parts) => parts,
            _ => &[],
        }
    }

    /// The same value with each number replaced, through tuples too, in storage order.
    pub fn map_numbers(&self, replace: &mut impl FnMut(Real) -> Real) -> Value {
        match self {
            Value::Int(x) => Value::Int(replace(*x)),
            Value::Real(x) => Value::Real(replace(*x)),
            Value::Complex(parts) => Value::Complex(parts.map(replace)),
            Value::Tensor(tensor) => {
                self.with_numbers(tensor.scalar, tensor.data.iter().map(|&x| replace(x)).collect())
            }
            Value::Tuple(parts) => {
                Value::tuple(parts.iter().map(|part| part.map_numbers(replace)).collect())
            }
            Value::List(items) => {
                Value::List(Arc::new(items.iter().map(|item| item.map_numbers(replace)).collect()))
            }
            Value::Function(_) => self.clone(),
        }
    }
}

impl From<Real> for Value {
    #[inline]
    fn from(x: Real) -> Value {
        Value::Real(x)
    }
}

//! The constrained types: from free reals to a variable, back again, and the check of a value.
//!
//! The transforms, the order of their free values and their Jacobians are those of Stan 2.39.
//! *Free* means unconstrained, and the inverse of the transform `x` is named `free_x`.

mod bounds;
mod checks;
mod factors;
mod functions;
mod rounding;
mod structure;
mod vectors;
mod zero_sum;

pub use checks::Name;
pub use rounding::Rounding;
pub use structure::Structure;

use crate::graph::{Fault, Result, Sum};
use crate::value::{Dims, Form, Real, Scalar, Value, element_count};

pub(super) const FAMILY: super::Family = &[functions::ROWS];

/// A bound, offset or multiplier is a scalar or has the sizes of the whole variable.
#[derive(Clone)]
pub enum Kind {
    None,
    Bounds { lower: Option<Value>, upper: Option<Value> },
    Affine { offset: Option<Value>, multiplier: Option<Value> },
    Structured(Structure),
}

/// The evaluated constraint of one numeric variable, which may be an array.
#[derive(Clone)]
pub struct Constraint {
    pub kind: Kind,
    pub scalar: Scalar,
    pub form: Form,
    /// The array dimensions, then those of the form.
    pub dims: Dims,
}

impl Constraint {
    /// The constraint on a variable of the type and sizes of `value`.
    pub fn on(kind: Kind, value: &Value) -> Constraint {
        Constraint { kind, scalar: value.scalar(), form: value.form(), dims: value.dims().into() }
    }

    /// The form and the dimensions of the free values, which are stored as a value of that shape
    /// would be. It is an error if no parameter can have these sizes.
    pub fn free_shape(&self) -> Result<(Form, Dims)> {
        let Kind::Structured(structure) = self.kind else {
            return Ok((self.form, self.dims.clone()));
        };
        let (array, sizes) = self.dims.split_at(self.dims.len() - self.form.rank());
        if structure == Structure::UnitVector && sizes[0] < 2 {
            let size = sizes[0];
            return Err(Fault::fatal(format!(
                "a unit vector parameter needs at least 2 elements, but has {size}"
            )));
        }
        let (form, free) = structure.free_shape(sizes)?;
        Ok((form, array.iter().copied().chain(free).collect()))
    }

    /// How many free reals there are. A complex number takes two.
    pub fn free_size(&self) -> Result<usize> {
        Ok(element_count(&self.free_shape()?.1)? * self.scalar.width())
    }

    /// The variable for these [`free_size`](Self::free_size) reals. The log of the Jacobian's
    /// determinant is added to `jacobian`.
    pub fn constrain(&self, free: &[Real], jacobian: Option<&mut Sum>) -> Result<Value> {
        let jacobian = &mut Jacobian(jacobian);
        let data = match &self.kind {
            Kind::None => free.to_vec(),
            Kind::Bounds { lower, upper } => {
                self.bounds(lower, upper)?.constrain(free, jacobian)?
            }
            Kind::Affine { offset, multiplier } => {
                self.affine(offset, multiplier)?.constrain(free, jacobian)
            }
            Kind::Structured(structure) => {
                structure.constrain(free, self.form, &self.dims, jacobian)?
            }
        };
        Ok(Value::shaped(self.scalar, self.form, &self.dims, data))
    }

    /// The free reals that give `value`, which has this variable's sizes.
    pub fn unconstrain(&self, name: &str, value: &Value) -> Result<Vec<Real>> {
        match &self.kind {
            Kind::None => Ok(value.reals().to_vec()),
            Kind::Bounds { lower, upper } => self.bounds(lower, upper)?.unconstrain(name, value),
            Kind::Affine { offset, multiplier } => {
                Ok(self.affine(offset, multiplier)?.unconstrain(value.reals()))
            }
            Kind::Structured(structure) => structure.unconstrain(name, value),
        }
    }

    /// Rejects the point unless `value`, which has this variable's sizes, meets the constraint.
    pub fn validate(&self, name: &str, value: &Value) -> Result<()> {
        match &self.kind {
            Kind::None | Kind::Affine { .. } => Ok(()),
            Kind::Bounds { lower, upper } => self.bounds(lower, upper)?.validate(name, value),
            Kind::Structured(structure) => structure.validate(name, value),
        }
    }
}

/// Where the log of a Jacobian's determinant goes, if it is wanted.
struct Jacobian<'a>(Option<&'a mut Sum>);

impl Jacobian<'_> {
    /// Adds `weight * term()`.
    #[inline]
    #[track_caller]
    fn add(&mut self, weight: f64, term: impl FnOnce() -> Real) {
        if let Some(total) = &mut self.0 {
            total.add_weighted(weight, term());
        }
    }
}

//! The one container of numbers.

use smallvec::SmallVec;

use super::{Form, Real, Scalar, Value};
use crate::graph::{Fault, Result};
use crate::memory;

pub type Dims = SmallVec<[usize; 3]>;

/// The most numbers in one container (8 GB of them).
const MOST_ELEMENTS: usize = 1 << 30;

/// Arrays run with their last index fastest, the matrices inside them down their columns, and a
/// complex number takes two places.
#[derive(Clone, Debug)]
pub struct Tensor {
    pub scalar: Scalar,
    pub form: Form,
    /// The array dimensions, then those of the form. Never empty.
    pub dims: Dims,
    pub data: Vec<Real>,
}

impl Scalar {
    /// The places that one number takes.
    #[inline]
    pub fn width(self) -> usize {
        if self == Scalar::Complex { 2 } else { 1 }
    }
}

/// The product of `dims`. Call it before allocating a container whose size the user chose.
pub fn element_count(dims: &[usize]) -> Result<usize> {
    // Empty elements count, as some code visits each.
    let outer = dims.iter().take_while(|&&dim| dim != 0);
    let count = outer.fold(1, |count: usize, &dim| count.saturating_mul(dim));
    if count > MOST_ELEMENTS {
        return Err(Fault::fatal(format!(
            "a container of size {dims:?} is over the limit of {MOST_ELEMENTS} elements"
        )));
    }
    let count = if dims.contains(&0) { 0 } else { count };
    claim_elements(count, size_of::<Real>()).map(|()| count)
}

/// A fault unless there is memory for `count` more elements of this many bytes.
#[inline]
pub fn claim_elements(count: usize, bytes_each: usize) -> Result<()> {
    if memory::claim(count.saturating_mul(bytes_each)) { Ok(()) } else { Err(no_room(count)) }
}

#[cold]
fn no_room(count: usize) -> Fault {
    Fault::fatal(format!("there is not enough memory left for containers of {count} elements"))
}

impl Tensor {
    /// Element `i`, from zero, of an array.
    pub fn element(&self, i: usize) -> Value {
        let size = self.data.len() / self.dims[0];
        let numbers = &self.data[i * size..][..size];
        match &self.dims[1..] {
            [] => Value::number(self.scalar, numbers),
            dims => Value::shaped(self.scalar, self.form, dims, numbers.to_vec()),
        }
    }
}

//! What a library function is given.

use crate::graph::{Fault, Result, Sum};
use crate::value::{Form, Scalar, Type, Value};

/// The random stream that generators draw from.
pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// The evaluator puts the function's name and source line on any fault.
pub type Meaning = fn(&mut Call) -> Result<Value>;

pub struct Call<'a> {
    /// Promoted to the signature that matched.
    pub arguments: &'a [Value],
    pub result: &'a Type,
    /// Bit `k` is set if argument `k` is *declared* to depend on parameters, known though it may be.
    pub parameters: u64,
    /// Whether a density drops the terms that hold no such argument (`~`, `_lupdf`).
    pub unnormalised: bool,
    /// Whether the result is added straight to the target, where a value that is not finite
    /// rejects the point with no further check.
    pub feeds_target: bool,
    /// Whether the tapes that a higher-order function plans are optimised.
    pub optimise: bool,
    /// Whether the result may be differentiated, so that a solver must find its sensitivities.
    pub has_gradient: bool,
    /// The random stream, where draws are allowed. The arguments are then known.
    pub rng: Option<&'a mut Rng>,
    /// Where a `_jacobian` function adds its adjustment, if one is wanted.
    pub jacobian: Option<&'a mut Sum>,
}

impl<'a> Call<'a> {
    /// The first `N` arguments.
    #[inline]
    pub fn args<const N: usize>(&self) -> &'a [Value; N] {
        self.arguments.first_chunk().expect("the signature has this many arguments")
    }

    /// What the result holds, for a row that gives no tuple.
    #[inline]
    pub fn result_scalar(&self) -> Scalar {
        if let Type::Numeric { scalar, .. } = *self.result { scalar } else { Scalar::Real }
    }

    /// The form of the result, for a row that gives no tuple.
    #[inline]
    pub fn result_form(&self) -> Form {
        if let Type::Numeric { form, .. } = *self.result { form } else { Form::Scalar }
    }

    pub fn rng(&mut self) -> Result<&mut Rng> {
        self.rng.as_deref_mut().ok_or_else(|| Fault::fatal("random draws are not allowed here"))
    }
}

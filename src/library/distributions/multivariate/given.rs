//! The three ways in which a distribution takes its matrix, each as a Cholesky factor.

use crate::graph::Result;
use crate::library::algebra::Matrix;
use crate::value::Value;

/// What a distribution's matrix argument is.
#[derive(Clone, Copy, PartialEq)]
pub enum Given {
    Covariance,
    Precision,
    /// The Cholesky factor of the covariance.
    Factor,
}

impl Given {
    /// What messages call it.
    pub fn name(self) -> &'static str {
        match self {
            Given::Covariance => "Sigma",
            Given::Precision => "Omega",
            Given::Factor => "L",
        }
    }

    /// The checked Cholesky factor that a square matrix is or has. `what` names the matrix.
    pub fn factor(self, what: &str, matrix: &Value) -> Result<Matrix> {
        let matrix = Matrix::of(matrix);
        if self != Given::Factor {
            return matrix.cholesky(what);
        }
        matrix.check_square(what)?;
        matrix.check_cholesky_factor(what)?;
        Ok(matrix)
    }
}

//! Decompositions whose results depend on the steps that found them, through a phase or a choice
//! of basis. No formula in the results gives their derivative, so the steps are differentiated.

use super::write_or_nan;
use crate::math::dense::decompose::{
    Complex, Grid, Noted, Number, RealNumber, add_pullback, complex_eigen, complex_schur,
    hermitian_eigen, qr, real_eigen, svd,
};
use crate::ops::{Block, BlockState};

/// Each lists its outputs. A complex number takes two places.
#[derive(Clone, Copy)]
pub enum Method {
    /// Of a real matrix: `Q` with this many columns, and `R`.
    Qr(usize),
    /// Of a real matrix: the complex eigenvectors and eigenvalues.
    RealEigen,
    /// The eigenvectors and eigenvalues.
    ComplexEigen,
    /// The same, as complex numbers, of the Hermitian matrix with this lower triangle.
    HermitianEigen,
    /// `U` and `T`.
    Schur,
    /// `U`, the real singular values, and `V`.
    ComplexSingularValues,
}

pub struct Stepwise {
    pub method: Method,
    pub rows: usize,
    pub columns: usize,
}

fn parts(numbers: &[Complex]) -> Vec<Noted> {
    numbers.iter().flat_map(|z| [z.0, z.1]).collect()
}

impl Stepwise {
    fn run(&self, input: &[Noted]) -> Option<Vec<Noted>> {
        let Stepwise { rows, columns, .. } = *self;
        let real = || Grid::new(rows, columns, input.to_vec());
        let entry = |i, j| Complex(input[2 * (j * rows + i)], input[2 * (j * rows + i) + 1]);
        let complex = || Grid::from_fn(rows, columns, entry);
        let eigen = |(vectors, values): (Grid<Complex>, _)| parts(&[vectors.data, values].concat());
        Some(match self.method {
            Method::Qr(width) => qr(real(), width).map(|factor| factor.data).concat(),
            Method::RealEigen => eigen(real_eigen(real())?),
            Method::ComplexEigen => eigen(complex_eigen(complex())?),
            Method::HermitianEigen => {
                let lower = Grid::from_fn(rows, columns, |i, j| match i.cmp(&j) {
                    std::cmp::Ordering::Less => 0.0.into(),
                    std::cmp::Ordering::Equal => Complex::from_real(entry(i, j).0),
                    std::cmp::Ordering::Greater => entry(i, j),
                });
                let (vectors, values) = hermitian_eigen(lower)?;
                eigen((vectors, values.into_iter().map(Complex::from_real).collect()))
            }
            Method::Schur => complex_schur(complex())?.map(|factor| parts(&factor.data)).concat(),
            Method::ComplexSingularValues => {
                let (u, values, v) = svd(complex())?;
                [parts(&u.data), values, parts(&v.data)].concat()
            }
        })
    }
}

impl Block for Stepwise {
    fn name(&self) -> &'static str {
        match self.method {
            Method::Qr(_) => "QR decomposition",
            Method::RealEigen => "eigendecomposition",
            Method::ComplexEigen => "complex eigendecomposition",
            Method::HermitianEigen => "Hermitian eigendecomposition",
            Method::Schur => "Schur decomposition",
            Method::ComplexSingularValues => "complex singular value decomposition",
        }
    }

    fn identity(&self) -> Option<Vec<usize>> {
        Some(vec![self.rows, self.columns, self.outputs()])
    }

    fn outputs(&self) -> usize {
        let Stepwise { rows, columns, .. } = *self;
        match self.method {
            Method::Qr(width) => width * (rows + columns),
            Method::RealEigen | Method::ComplexEigen | Method::HermitianEigen => {
                2 * rows * (rows + 1)
            }
            Method::Schur => 4 * rows * rows,
            Method::ComplexSingularValues => rows.min(columns) * (2 * rows + 1 + 2 * columns),
        }
    }

    fn forward(&self, input: &[f64], output: &mut [f64], _: &mut BlockState) {
        write_or_nan(input, output, || {
            if let Method::Qr(width) = self.method {
                let a = Grid::new(self.rows, self.columns, input.to_vec());
                return Some(qr(a, width).map(|factor| factor.data).concat());
            }
            let constants: Vec<Noted> = input.iter().map(|&x| x.into()).collect();
            Some(self.run(&constants)?.into_iter().map(Noted::value).collect())
        });
    }

    fn reverse(
        &self,
        input: &[f64],
        output: &[f64],
        output_adjoint: &mut [f64],
        input_adjoint: &mut [f64],
        _: &mut BlockState,
    ) {
        if output.iter().all(|x| x.is_nan()) {
            return input_adjoint.fill(f64::NAN);
        }
        add_pullback(|x| self.run(x).unwrap_or_default(), input, output_adjoint, input_adjoint);
    }
}

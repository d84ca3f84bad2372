//! Every block's value against nalgebra or its defining equation, and its adjoint against finite
//! differences, at sizes on both sides of each tile and panel.

use std::sync::Arc;

use nalgebra::{Complex, DMatrix};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;
use crate::ops::Block;

type Matrix = DMatrix<f64>;

const SIZES: [usize; 12] = [1, 2, 3, 4, 5, 9, 14, 17, 32, 33, 53, 141];
const SHAPES: [(usize, usize); 8] =
    [(1, 1), (2, 2), (1, 3), (4, 1), (5, 5), (7, 3), (3, 6), (13, 13)];

fn random(rows: usize, columns: usize, seed: u64) -> Matrix {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    Matrix::from_fn(rows, columns, |_, _| rng.random_range(-1.0..1.0))
}

fn positive_definite(n: usize) -> Matrix {
    let a = random(n, n, 1);
    &a * a.transpose() / n as f64 + Matrix::identity(n, n)
}

fn triangle(n: usize) -> Matrix {
    positive_definite(n).cholesky().unwrap().l()
}

fn packed(a: &Matrix) -> Vec<f64> {
    (0..a.ncols()).flat_map(|j| (j..a.nrows()).map(move |i| a[(i, j)])).collect()
}

fn complex(rows: usize, columns: usize, parts: &[f64]) -> DMatrix<Complex<f64>> {
    let numbers = parts.chunks_exact(2).take(rows * columns).map(|z| Complex::new(z[0], z[1]));
    DMatrix::from_iterator(rows, columns, numbers)
}

fn operand(a: &Matrix, lower: bool, known: bool, input: &mut Vec<f64>) -> Operand {
    let numbers = a.as_slice().to_vec();
    if !known {
        input.extend(if lower { packed(a) } else { numbers.clone() });
    }
    let known = known.then(|| Arc::new(numbers) as Known);
    Operand { rows: a.nrows(), columns: a.ncols(), lower, known }
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() < 1e-9 * (1.0 + expected.abs()), "{found} != {expected}");
    }
}

/// The block's output, after a test of its adjoint along a random direction. The state first sees
/// numbers that are not finite, which must do no lasting harm.
#[track_caller]
fn run(block: &dyn Block, input: &[f64]) -> Vec<f64> {
    let (mut state, mut output) = (block.state(), vec![0.0; block.outputs()]);
    let (weights, direction) = (random(output.len(), 1, 2), random(input.len(), 1, 3));
    let mut adjoint = vec![0.0; input.len()];
    for bad in [f64::NAN, f64::INFINITY, 0.0, 1e300, 1e-300] {
        let input: Vec<f64> = direction.iter().map(|x| x * bad).collect();
        block.forward(&input, &mut output, &mut state);
        block.reverse(&input, &output, weights.clone().as_mut_slice(), &mut adjoint, &mut state);
    }
    let mut along = |step: f64| {
        let moved: Vec<f64> = input.iter().zip(&direction).map(|(x, d)| x + step * d).collect();
        block.forward(&moved, &mut output, &mut state);
        output.iter().zip(&weights).map(|(y, weight)| y * weight).sum::<f64>()
    };
    let expected = (along(1e-6) - along(-1e-6)) / 2e-6;
    along(0.0);
    adjoint.fill(1.0);
    block.reverse(input, &output, weights.clone().as_mut_slice(), &mut adjoint, &mut state);
    let found: f64 = adjoint.iter().zip(&direction).map(|(x, d)| (x - 1.0) * d).sum();
    assert!(
        (found - expected).abs() < 1e-5 * (1.0 + expected.abs()),
        "{} of {} inputs: slope {found}, but {expected} by differences",
        block.name(),
        input.len()
    );
    output
}

const KNOWN_SIDES: [(bool, bool); 3] = [(false, false), (true, false), (false, true)];

#[test]
fn products() {
    let sizes = [1, 2, 3, 5, 10, 14, 27, 50];
    let small =
        sizes.iter().flat_map(|&m| sizes.iter().flat_map(move |&k| sizes.map(|n| (m, k, n))));
    for (m, k, n) in small.chain([(13, 300, 270), (1100, 5, 1), (141, 141, 141)]) {
        let (a_known, b_known) = KNOWN_SIDES[(m + k + n) % 3];
        for (a_lower, b_lower) in [(false, false), (m == k, false), (m == k, k == n)] {
            let a = if a_lower { triangle(m) } else { random(m, k, 4) };
            let b = if b_lower { triangle(n) } else { random(k, n, 5) };
            let mut input = Vec::new();
            let block = Product {
                a: operand(&a, a_lower, a_known, &mut input),
                b: operand(&b, b_lower, b_known, &mut input),
            };
            assert_close(&run(&block, &input), (a * b).as_slice());
        }
    }
}

#[test]
fn products_with_the_transpose() {
    for n in SIZES {
        for (a, lower) in [(triangle(n), true), (random(n, 7, 4), false), (random(n, 1, 4), false)]
        {
            let mut input = Vec::new();
            let block = SelfProduct(operand(&a, lower, false, &mut input));
            assert_close(&run(&block, &input), &packed(&(&a * a.transpose())));
        }
    }
}

#[test]
fn cholesky_factors_and_inverses() {
    for n in SIZES {
        let (mut a, l) = (positive_definite(n), packed(&triangle(n)));
        assert_close(&run(&Cholesky(n), &packed(&a)), &[&l[..], &[1.0]].concat());
        assert_close(&run(&CholeskyInverse(n), &l), &packed(&a.clone().try_inverse().unwrap()));
        for bad in [0.0, -1.0, f64::NAN] {
            a[(n - 1, n - 1)] = bad;
            let mut output = vec![1.0; l.len() + 1];
            Cholesky(n).forward(&packed(&a), &mut output, &mut Cholesky(n).state());
            assert_eq!(output[l.len()], 0.0);
        }
    }
}

#[test]
fn systems() {
    for (n, columns) in SIZES.iter().flat_map(|&n| [(n, 1), (n, 3), (n, 6)]) {
        let (l, a, b) =
            (triangle(n), random(n, n, 4).qr().q() * triangle(n), random(n, columns, 5));
        let solution = |x: Vec<f64>| Matrix::from_vec(n, columns, x);
        for (left_known, right_known) in KNOWN_SIDES {
            for (transposed, divisor) in [(false, l.clone()), (true, l.transpose())] {
                let mut input = Vec::new();
                let block = TriangularSolve {
                    l: operand(&l, true, left_known, &mut input),
                    b: operand(&b, false, right_known, &mut input),
                    transposed,
                };
                assert_close((divisor * solution(run(&block, &input))).as_slice(), b.as_slice());
            }
            let mut input = Vec::new();
            let block = Solve {
                a: operand(&a, false, left_known, &mut input),
                b: operand(&b, false, right_known, &mut input),
            };
            assert_close((&a * solution(run(&block, &input))).as_slice(), b.as_slice());
        }
    }
}

#[test]
fn inverses_determinants_and_exponentials() {
    for n in SIZES {
        let a = random(n, n, 4).qr().q() * triangle(n);
        let (input, determinant) = (a.as_slice(), a.determinant());
        assert_close(&run(&Inverse(n), input), a.clone().try_inverse().unwrap().as_slice());
        assert_close(&run(&Determinant { n, log: false }, input), &[determinant]);
        assert_close(&run(&Determinant { n, log: true }, input), &[determinant.abs().ln()]);
        for scaled in [&a * 0.01, &a * 3.0].iter().filter(|_| n < 40) {
            assert_close(&run(&Exponential(n), scaled.as_slice()), scaled.exp().as_slice());
        }
    }
}

#[test]
fn symmetric_eigenvalues() {
    for n in [1, 2, 3, 9, 33] {
        let a = positive_definite(n);
        let output = run(&SymmetricEigen(n), &packed(&a));
        let (vectors, values) =
            (Matrix::from_column_slice(n, n, &output[..n * n]), &output[n * n..]);
        let diagonal = Matrix::from_partial_diagonal(n, n, values);
        assert_close((&vectors * diagonal * vectors.transpose()).as_slice(), a.as_slice());
        assert!(values.is_sorted());
    }
}

#[test]
fn singular_values_pseudo_inverses_and_qr() {
    for (rows, columns) in SHAPES {
        let (a, k) = (random(rows, columns, 4), rows.min(columns));
        let output = run(&SingularValues { rows, columns }, a.as_slice());
        let (u, values) =
            (Matrix::from_column_slice(rows, k, &output[..rows * k]), &output[rows * k..][..k]);
        let v = Matrix::from_column_slice(columns, k, &output[(rows + 1) * k..]);
        assert_close(values, a.singular_values().as_slice());
        let product = u * Matrix::from_partial_diagonal(k, k, values) * v.transpose();
        assert_close(product.as_slice(), a.as_slice());
        let expected = a.clone().pseudo_inverse(1e-12).unwrap();
        assert_close(&run(&PseudoInverse { rows, columns }, a.as_slice()), expected.as_slice());
        for width in [k, rows] {
            let output = run(&Stepwise { method: Method::Qr(width), rows, columns }, a.as_slice());
            let q = Matrix::from_column_slice(rows, width, &output[..rows * width]);
            let r = Matrix::from_column_slice(width, columns, &output[rows * width..]);
            assert_close(
                (q.transpose() * &q).as_slice(),
                Matrix::identity(width, width).as_slice(),
            );
            assert_close((q * r.upper_triangle()).as_slice(), a.as_slice());
        }
    }
}

/// Matrices on which a QR iteration cycles or meets repeated eigenvalues.
fn awkward(n: usize) -> [Matrix; 4] {
    let pattern = |holds: fn(usize, usize, usize) -> bool| {
        Matrix::from_fn(n, n, |i, j| f64::from(holds(i, j, n)))
    };
    [
        pattern(|i, j, n| i == (j + 1) % n),
        pattern(|i, j, _| i == j),
        pattern(|_, _, _| true),
        pattern(|i, j, _| i + 1 == j),
    ]
}

#[test]
fn general_eigenvalues_and_schur_forms() {
    for n in [1, 2, 3, 4, 7, 12] {
        let smooth = [(random(n, n, 4), 1.0, true)];
        for (a, twist, smooth) in smooth.into_iter().chain(awkward(n).map(|a| (a, 0.0, false))) {
            let decompose = |method, input: &[f64]| {
                let block = Stepwise { method, rows: n, columns: n };
                let mut output = vec![0.0; block.outputs()];
                block.forward(input, &mut output, &mut block.state());
                if smooth { run(&block, input) } else { output }
            };
            let parts = |twist: f64| -> Vec<f64> {
                a.iter().zip(&random(n, n, 5)).flat_map(|(&x, y)| [x, y * twist]).collect()
            };
            let z = complex(n, n, &parts(twist));
            let hermitian = DMatrix::from_fn(n, n, |i, j| match i == j {
                true => z[(i, i)].re.into(),
                false => {
                    if i > j {
                        z[(i, j)]
                    } else {
                        z[(j, i)].conj()
                    }
                }
            });
            for (matrix, output) in [
                (&complex(n, n, &parts(0.0)), decompose(Method::RealEigen, a.as_slice())),
                (&z, decompose(Method::ComplexEigen, &parts(twist))),
                (&hermitian, decompose(Method::HermitianEigen, &parts(twist))),
            ] {
                let (vectors, values) =
                    (complex(n, n, &output), complex(n, 1, &output[2 * n * n..]));
                for (vector, &value) in vectors.column_iter().zip(&values) {
                    assert_close(
                        &[(matrix * vector - vector * value).norm(), vector.norm()],
                        &[0.0, 1.0],
                    );
                }
            }
            let output = decompose(Method::Schur, &parts(twist));
            let (u, t) = (complex(n, n, &output), complex(n, n, &output[2 * n * n..]));
            assert_close(&[(&u * t.upper_triangle() * u.adjoint() - z).norm()], &[0.0]);
        }
    }
}

#[test]
fn complex_singular_values() {
    for (rows, columns) in SHAPES {
        let (input, k) = (random(2 * rows, columns, 4), rows.min(columns));
        let block = Stepwise { method: Method::ComplexSingularValues, rows, columns };
        let mut output = vec![0.0; block.outputs()];
        block.forward(input.as_slice(), &mut output, &mut block.state());
        let (u, rest) = (complex(rows, k, &output), &output[2 * rows * k..]);
        let values = Matrix::from_partial_diagonal(k, k, &rest[..k]).map(Complex::from);
        let product = u * values * complex(columns, k, &rest[k..]).adjoint();
        assert_close(&[(product - complex(rows, columns, input.as_slice())).norm()], &[0.0]);
    }
}

#[test]
fn fourier_transforms() {
    for (rows, columns) in SHAPES {
        let input = random(2 * rows, columns, 4);
        let waves = |n: usize| {
            let angle = -std::f64::consts::TAU / n as f64;
            DMatrix::from_fn(n, n, |i, j| Complex::cis(angle * (i * j) as f64))
        };
        let expected = waves(rows) * complex(rows, columns, input.as_slice()) * waves(columns);
        let output = run(&Fourier { rows, columns, inverse: false }, input.as_slice());
        assert_close(&[(complex(rows, columns, &output) - expected).norm()], &[0.0]);
        assert_close(&run(&Fourier { rows, columns, inverse: true }, &output), input.as_slice());
    }
}

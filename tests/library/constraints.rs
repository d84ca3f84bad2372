//! Constrained types: round trips, Jacobians against determinants, and refusals.

use nalgebra::DMatrix;
use stannic::graph::Sum;
use stannic::library::constraints::Structure::{self, *};
use stannic::library::constraints::{Constraint, Kind};
use stannic::value::{Form, Real, Scalar, Value};

use crate::support::{assert_close, failure, gradient, model, try_evaluate, try_model};

fn constraint(kind: Kind, form: Form, dims: &[usize]) -> Constraint {
    Constraint { kind, scalar: Scalar::Real, form, dims: dims.into() }
}

fn structured(structure: Structure, dims: &[usize]) -> Constraint {
    let form = if dims.len() == 3 { Form::Matrix } else { Form::Vector };
    constraint(Kind::Structured(structure), form, dims)
}

fn numbers(reals: &[Real]) -> Vec<f64> {
    Real::all_known(reals).unwrap().to_vec()
}

fn some_free_values(constraint: &Constraint) -> Vec<Real> {
    (0..constraint.free_size().unwrap()).map(|i| Real::new((1.0 + i as f64).sin())).collect()
}

#[test]
fn every_kind_gives_valid_values_and_is_undone() {
    let scalar = |x: f64| Some(Value::Real(x.into()));
    let floors = Some(Value::vector([-1.0, f64::NEG_INFINITY, 0.5].map(Real::new).into()));
    let mut all: Vec<Constraint> = [
        Kind::None,
        Kind::Bounds { lower: floors.clone(), upper: None },
        Kind::Bounds { lower: floors, upper: scalar(2.0) },
        Kind::Affine { offset: scalar(3.0), multiplier: scalar(0.5) },
    ]
    .map(|kind| constraint(kind, Form::Vector, &[3]))
    .into();
    for (cells, size) in [(2, 1), (2, 2), (0, 3), (2, 5), (1, 12)] {
        let vectors = [Ordered, PositiveOrdered, Simplex, SumToZero];
        all.extend(vectors.map(|structure| structured(structure, &[cells, size])));
        let squares = [CholeskyFactorCorr, CholeskyFactorCov, CorrMatrix, CovMatrix];
        all.extend(squares.map(|structure| structured(structure, &[cells, size, size])));
        for structure in [SumToZero, RowStochastic, ColumnStochastic] {
            all.extend(
                [[cells, size, 3], [cells, 3, size]].map(|dims| structured(structure, &dims)),
            );
        }
        all.push(structured(CholeskyFactorCov, &[cells, size + 2, size]));
    }
    for constraint in all {
        let free = some_free_values(&constraint);
        let value = constraint.constrain(&free, None).unwrap();
        constraint.validate("x", &value).unwrap();
        let again = numbers(&constraint.unconstrain("x", &value).unwrap());
        assert_eq!(again.len(), free.len());
        again.into_iter().zip(numbers(&free)).for_each(|(a, b)| assert_close(a, b, 1e-8));
    }
}

#[test]
fn jacobians_are_log_determinants() {
    // With each, which places of the value are coordinates of its space.
    type Places = fn(usize) -> bool;
    let cases: [(Constraint, Places); 8] = [
        (structured(Ordered, &[1, 4]), |_| true),
        (structured(PositiveOrdered, &[1, 4]), |_| true),
        (structured(Simplex, &[1, 4]), |place| place < 3),
        (structured(RowStochastic, &[1, 4, 3]), |place| place < 8),
        (structured(CholeskyFactorCov, &[1, 4, 3]), |place| place % 4 >= place / 4),
        (structured(CovMatrix, &[1, 4, 4]), |place| place % 4 >= place / 4),
        (structured(CholeskyFactorCorr, &[1, 4, 4]), |place| place % 4 > place / 4),
        (structured(CorrMatrix, &[1, 4, 4]), |place| place % 4 > place / 4),
    ];
    for (constraint, is_coordinate) in cases {
        let free = some_free_values(&constraint);
        let coordinate = |i: usize, moved: usize, step: f64| {
            let mut free = free.clone();
            free[moved] += step;
            let all = numbers(constraint.constrain(&free, None).unwrap().reals());
            all[(0..).filter(|&place| is_coordinate(place)).nth(i).unwrap()]
        };
        let slope = |i, j| (coordinate(i, j, 1e-5) - coordinate(i, j, -1e-5)) / 2e-5;
        let determinant = DMatrix::from_fn(free.len(), free.len(), slope).determinant();
        let mut jacobian = Sum::new();
        constraint.constrain(&free, Some(&mut jacobian)).unwrap();
        assert_close(jacobian.total().known().unwrap(), determinant.abs().ln(), 1e-7);
    }
}

#[test]
fn a_bounded_parameter_keeps_its_jacobian_far_out() {
    let model = model("parameters { vector<lower=0, upper=1>[2] p; }", "");
    assert_eq!(gradient(&model, &[-900.0, 900.0]), (-1800.0, vec![1.0, -1.0]));
}

#[test]
fn bad_data_is_named_with_its_place_and_value() {
    for (declaration, value, expected) in [
        ("int<lower=1> x", "0", "x is 0, but must be at least 1"),
        ("real<upper=1> x", "\"NaN\"", "x is nan, but must be at most 1"),
        (
            "matrix<lower=0, upper=5>[2, 3] x",
            "[[1,1,1],[1,1,7]]",
            "x[2, 3] is 7, but must be between 0 and 5",
        ),
        ("array[2, 1] vector<lower=0>[2] x", "[[[1,1]],[[-2,1]]]", "x[2, 1, 1] is -2"),
        ("vector<lower=[0, 3]'>[2] x", "[1,2]", "x[2] is 2, but must be at least 3"),
        ("vector<lower=[0, 3]'>[1] x", "[1]", "the lower bound has size [2]"),
        ("ordered[3] x", "[1,2,2]", "x[3] is 2, but must be greater than x[2], 2"),
        ("positive_ordered[2] x", "[-1,2]", "x[1] is -1"),
        ("array[2] simplex[2] x", "[[0.5,0.5],[0.5,0.25]]", "simplex x[2] is 0.75"),
        ("simplex[2] x", "[1.5,-0.5]", "x[2] is -0.5"),
        ("unit_vector[2] x", "[1,1]", "the squared length of x is 2"),
        ("sum_to_zero_vector[2] x", "[1,2]", "the sum of x is 3"),
        ("row_stochastic_matrix[2, 2] x", "[[1,0],[1,1]]", "row 2 of x is 2"),
        ("column_stochastic_matrix[2, 2] x", "[[1,0],[1,1]]", "column 1 of x is 2"),
        ("cholesky_factor_cov[2] x", "[[1,1],[0,1]]", "x must be lower triangular"),
        ("cholesky_factor_corr[2] x", "[[1,0],[1,1]]", "row 2 of x is 2"),
        ("corr_matrix[2] x", "[[1,0],[0,2]]", "x[2, 2] is 2"),
        ("cov_matrix[2] x", "[[1,0.5],[0,1]]", "x must be symmetric"),
        ("array[1] cov_matrix[2] x", "[[[1,2],[2,1]]]", "x[1] is not positive definite"),
    ] {
        let (source, data) = (format!("data {{ {declaration}; }}"), format!("{{\"x\": {value}}}"));
        let message = try_model(&source, &data, true).err().expect(declaration);
        assert!(message.contains(expected), "{declaration}: {message}");
    }
}

#[test]
fn impossible_parameters_are_refused() {
    for (declarations, expected) in [
        ("simplex[0] x;", "the size is 0"),
        ("unit_vector[1] x;", "at least 2 elements"),
        ("unit_vector[2] x;", "squared length"),
        ("cholesky_factor_cov[2, 3] x;", "fewer rows"),
        ("real a; real<lower=a, upper=a> x;", "less than the upper bound"),
        ("real a; real<multiplier=a> x;", "the multiplier is 0"),
    ] {
        let message = failure(&format!("parameters {{ {declarations} }}"), "", 0.0);
        assert!(message.contains(expected), "{declarations}: {message}");
    }
}

#[test]
fn transform_functions_check_their_arguments() {
    for (call, expected) in [
        ("lower_bound_unconstrain(1, 2)", "must be at least 2"),
        ("simplex_unconstrain([0.5, 0.6]')[1]", "simplex"),
        ("cov_matrix_constrain([1, 2]', 2)[1, 1]", "needs 3 free values"),
        ("corr_matrix_constrain([1, 2]', 2000000000)[1, 1]", "over the limit"),
        ("corr_matrix_unconstrain([[1, 0, 0], [0, 1, 0]])[1]", "square"),
        ("cholesky_factor_corr_unconstrain([[1, 0], [2, 1]])[1]", "too long"),
    ] {
        let message = try_evaluate(call).expect_err(call);
        assert!(message.contains(expected), "{call}: {message}");
    }
}

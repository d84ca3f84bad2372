//! Output rows, and the four log densities of a model.

use stannic::infer::{LogDensity, Purpose, stream};
use stannic::model::Terms;

use crate::support::{self, assert_close};

#[test]
fn coordinates_are_named_in_the_order_that_a_point_has() {
    let model = support::model("parameters { array[2] vector[2] v; simplex[2] s; complex z; }", "");
    let names = model.unconstrained_names();
    assert_eq!(names, ["v.1.1", "v.1.2", "v.2.1", "v.2.2", "s.1", "z.real", "z.imag"]);
    let point = [1.0, 2.0, 3.0, 4.0, 0.0, 6.0, 7.0];
    let row = support::try_row(&model, &point).unwrap();
    for (name, x) in names.iter().zip(point).filter(|(name, _)| *name != "s.1") {
        assert_eq!(row[name], x);
    }
}

#[test]
fn an_empty_variable_has_no_columns_whatever_its_other_sizes() {
    let source =
        "generated quantities { array[0, 2000000000, 2000000000] real none; int one = 1; }";
    assert_eq!(support::outputs(source).into_keys().collect::<Vec<_>>(), ["one"]);
}

#[test]
fn draws_see_the_parameters_that_the_tape_computed() {
    let source = "parameters { array[2] matrix[1, 2] m; }
        transformed parameters { array[2, 2] tuple(real, complex) t;
            for (i in 1:2) for (j in 1:2) t[i, j] = (10 * m[i, 1, j], to_complex(i, j)); }
        generated quantities { real near = normal_rng(t[1, 2].1 + m[2, 1, 1] + get_imag(t[2, 1].2), 1e-9); }";
    let row = support::try_row(&support::model(source, ""), &[1.0, 2.0, 3.0, 4.0]).unwrap();
    assert_close(row["near"], 24.0, 1e-8);
}

#[test]
fn a_draw_in_a_branch_is_made_only_where_it_is_taken() {
    let source =
        "parameters { real x; } generated quantities { real y = x > 0 ? uniform_rng(5, 6) : x; }";
    let model = support::model(source, "");
    assert_eq!(support::try_row(&model, &[-1.0]).unwrap()["y"], -1.0);
    assert!((5.0..6.0).contains(&support::try_row(&model, &[1.0]).unwrap()["y"]));
}

#[test]
fn a_failed_block_leaves_nan_in_a_full_row() {
    let source = "parameters { real x; } transformed parameters { real<upper=4> y = 2 * x; }
        generated quantities { real first = x; real<lower=0> second = x; }";
    let model = support::model(source, "");
    let (mut writer, mut rng) = (model.writer().unwrap(), stream(1, 1, Purpose::Output));
    for (x, wanted, fails) in [
        (-1.0, "[-1.0, -2.0, NaN, NaN]", true),
        (1.0, "[1.0, 2.0, 1.0, 1.0]", false),
        (3.0, "[3.0, NaN, NaN, NaN]", true),
    ] {
        let mut row = [0.0; 4];
        let outcome = writer.row(&[x], &mut rng, &mut row);
        assert_eq!(outcome.is_err_and(|error| !error.is_fatal()), fails);
        assert_eq!(format!("{row:?}"), wanted);
    }
}

#[test]
fn the_jacobian_and_the_constants_are_each_optional() {
    let source = "parameters { real<lower=0> x; } transformed parameters { jacobian += 100; }
        model { x ~ exponential(3); }";
    let (model, free) = (support::model(source, ""), 0.5f64);
    for (jacobian, drop_constants) in [(false, false), (false, true), (true, false), (true, true)] {
        let wanted = -3.0 * free.exp()
            + if jacobian { free + 100.0 } else { 0.0 }
            + if drop_constants { 0.0 } else { 3f64.ln() };
        let terms = Terms { jacobian, drop_constants };
        assert_close(model.log_density(&[free], terms).unwrap(), wanted, 1e-14);
        let mut density = model.density_with(terms).unwrap();
        assert_close(density.gradient(&[free], &mut [0.0]).unwrap(), wanted, 1e-14);
    }
}

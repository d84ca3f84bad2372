//! Rows with variables dropped hold exactly the values that whole rows do.

use stannic::model::Model;

use crate::support::{model, try_rows};

/// A guard keeps a program's generated quantities off the tape.
const GUARD: &str = "{ real t = u; while (t > 100) t /= 2; }";
const POINT: [f64; 2] = [0.3, -0.2];

fn program(generated: &str) -> Model {
    let source = format!(
        "functions {{ real twice_rng(real x) {{ return 2 * normal_rng(x, 1); }} }}
         parameters {{ real u; real<lower=0> s; }}
         transformed parameters {{
           vector[20] m = u + s * linspaced_vector(20, 0.1, 3);
           real total = sum(exp(m)) / 7;
         }}
         generated quantities {{ {generated} }}"
    );
    model(&source, "")
}

fn only(model: &Model, keep: &[&str], drop: &[&str]) -> Result<Model, String> {
    let owned = |names: &[&str]| names.iter().map(|name| name.to_string()).collect::<Vec<_>>();
    model.with_outputs(&owned(keep), &owned(drop))
}

fn assert_every_part_is_exact(generated: &str, names: &[&str]) {
    for guard in ["", GUARD] {
        let whole = program(&format!("{generated} {guard}"));
        let rows = try_rows(&whole, &POINT, 5).unwrap();
        for name in ["u", "m", "total"].iter().chain(names) {
            for part in [only(&whole, &[name], &[]), only(&whole, &[], &[name])] {
                let part = part.unwrap();
                assert!(part.columns().len() < whole.columns().len());
                let place = |column| whole.columns().iter().position(|own| own == column).unwrap();
                let pick =
                    |row: &Vec<f64>| part.columns().iter().map(|own| row[place(own)]).collect();
                let wanted: Vec<Vec<f64>> = rows.iter().map(pick).collect();
                assert_eq!(try_rows(&part, &POINT, 5).unwrap(), wanted, "{name} {guard}");
            }
        }
    }
}

#[test]
fn draws_before_and_after_a_kept_one_are_still_made() {
    assert_every_part_is_exact(
        "real a = gamma_rng(total, s); vector[20] fit; array[20] real y;
         for (n in 1:20) { fit[n] = normal_lpdf(n | m[n], s); y[n] = normal_rng(m[n], a); }
         real last = twice_rng(u); real sum_of_fit = sum(fit) + dot_product(m, fit);",
        &["a", "fit", "y", "last", "sum_of_fit"],
    );
}

#[test]
fn jumps_and_values_from_an_earlier_round_are_followed() {
    assert_every_part_is_exact(
        "real a = 0; real b = 1; real c = 2; tuple(real, int) pair;
         for (n in 1:9) { if (n == 2) continue; a += b; b = c * s; c += u; if (n > 6) break; }
         { int k; (pair.1, k) = (b, 3); pair.2 = k; }
         matrix[9, 9] L = cholesky_decompose(add_diag(m[1:9] * m[1:9]', s));",
        &["a", "b", "c", "pair", "L"],
    );
}

#[test]
fn only_what_still_runs_can_fail() {
    for guard in ["", GUARD] {
        let whole = program(&format!("real<upper=0> bad = s; real good = u; {guard}"));
        assert!(try_rows(&only(&whole, &["bad"], &[]).unwrap(), &POINT, 1).is_err());
        assert_eq!(
            try_rows(&only(&whole, &["good"], &[]).unwrap(), &POINT, 1),
            Ok(vec![vec![0.3]])
        );

        let whole = program(&format!("real a = s; if (a < 1) reject(\"a is \", a); {guard}"));
        let message = try_rows(&only(&whole, &["u"], &[]).unwrap(), &POINT, 1).unwrap_err();
        assert!(message.contains("a is 0.8"), "{message}");
    }
}

#[test]
fn names_must_be_those_of_whole_outputs() {
    let whole = program("");
    for (keep, drop, message) in [
        ("totl", "u", "`totl`; is `total` meant?"),
        ("u", "m[2]", "is `m` meant by `m[2]`?"),
        ("u", "lp__", "always written"),
        ("u", "u", "both kept and dropped"),
    ] {
        let fault = only(&whole, &[keep], &[drop]).err().unwrap();
        assert!(fault.contains(message), "{fault}");
    }
}

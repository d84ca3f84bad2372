//! Draws that are read back: by `generate_quantities`, `log_prob` and `--init`.

use super::*;

const CONSTRAINED: &str = "
parameters {
  simplex[7] share; unit_vector[3] heading; sum_to_zero_vector[5] contrast;
  sum_to_zero_matrix[2, 3] grid; corr_matrix[3] omega; cholesky_factor_corr[3] root;
  cov_matrix[2] sigma; row_stochastic_matrix[2, 3] rows; column_stochastic_matrix[3, 2] columns;
  array[2] tuple(complex, array[2] matrix[2, 3]) nested; ordered[3] cuts;
  real<lower=0, upper=1> first; real<lower=0, upper=1 - first> second;
}
generated quantities {
  array[13] real some = {
    share[7], heading[2], contrast[5], grid[2, 3], omega[3, 1], root[3, 3], sigma[1, 2], rows[2, 1],
    columns[3, 2], get_imag(nested[2].1), nested[1].2[2, 1, 3], cuts[3], second
  };
}";

#[test]
fn rounded_draws_of_every_constrained_type_are_accepted() {
    let folder = Folder::with_program(CONSTRAINED);
    let sample =
        "run m.stan sample num_samples=1 algorithm=fixed_param num_chains=12 random seed=1";
    for (figures, tolerance) in [(8, 1e-6), (6, 1e-4), (3, 0.1)] {
        folder.succeed(&format!("{sample} output file=a.csv sig_figs={figures}"));
        folder.succeed(
            "run m.stan generate_quantities fitted_params=a.csv num_chains=12 num_threads=2",
        );
        for id in 1..=12 {
            let given = &folder.draws(&format!("a_{id}.csv")).rows[0];
            let again = &folder.draws(&format!("output_{id}.csv")).rows[0];
            assert_near(again, &given[given.len() - 13..], tolerance);
        }
        folder.succeed("run m.stan sample num_samples=1 algorithm=fixed_param init=a_1.csv");
        assert_near(
            &folder.draws("output.csv").rows[0],
            &folder.draws("a_1.csv").rows[0],
            tolerance,
        );
    }
}

#[test]
fn a_draw_rounded_onto_an_edge_is_accepted_and_one_beyond_is_not() {
    let folder = Folder::with_program(
        "parameters { real<lower=0, upper=pi()> a; ordered[2] b; simplex[2] c; corr_matrix[2] d; }
         generated quantities { real total = a + sum(b) + c[1] + d[1, 2]; }",
    );
    let write = |row: &str| {
        folder.write("fit.csv", &format!("a,b.1,b.2,c.1,c.2,d.1.1,d.2.1,d.1.2,d.2.2\n{row}\n"))
    };
    write("3.1415927,2,2,1,0,1,1,1,1\n0,1,2,0.333333,0.666666,1,0,0,1");
    let line = "generate_quantities fitted_params=fit.csv";
    assert_near(&folder.method(line).column("total"), &[9.141_593, 3.333_333], 1e-6);
    let kept = folder.read("output.csv");
    for (row, complaint) in [
        ("3.25,1,2,0.5,0.5,1,0,0,1", "a is 3.25"),
        ("-1e-9,1,2,0.5,0.5,1,0,0,1", "a is -1e-9"),
        ("1,2,1,0.5,0.5,1,0,0,1", "b[2] is 1"),
        ("1,1,2,0.5,0.4,1,0,0,1", "the sum of the simplex c is 0.9"),
        ("1,1,2,0.5,0.5,1,1.1,1.1,1", "d is not positive definite"),
        ("nan,1,2,0.5,0.5,1,0,0,1", "a is nan"),
    ] {
        write(&format!("1,1,2,0.5,0.5,1,0,0,1\n{row}"));
        assert_mentions(
            &folder.fail(&format!("run m.stan {line}")),
            &["fit.csv: in draw 2", complaint],
        );
    }
    assert_eq!(folder.read("output.csv"), kept);
}

#[test]
fn columns_must_match_the_parameters() {
    let folder = Folder::with_program(
        "parameters { vector[2] b; } generated quantities { real s = sum(b); }",
    );
    for (file, complaint) in [
        ("lp__,b.1\n0,1\n", "no column for the parameter `b.2`"),
        ("b.1,b.2,b.3\n1,2,3\n", "`b.3`, but the parameter `b` has no such element"),
        ("b.1,b.2\n", "has no draws"),
    ] {
        folder.write("fit.csv", file);
        for line in ["generate m.stan --fit fit.csv", "optimize m.stan --init fit.csv"] {
            assert_mentions(&folder.fail(line), &["fit.csv", complaint]);
        }
    }
    folder.write("fit.csv", "b.1,b.2\n1,2\n");
    let line = "run m.stan generate_quantities fitted_params=fit.csv output file=fit.csv";
    assert_mentions(&folder.fail(line), &["would replace the input"]);
}

#[test]
fn run_takes_every_row_of_a_fit_and_generate_its_draws() {
    let folder = Folder::new();
    let sample = "sample num_warmup=20 num_samples=5 save_warmup=1";
    for (method, rows, draws) in [
        (sample, 25, 5),
        ("variational output_samples=5", 6, 5),
        ("optimize iter=2 save_iterations=1", 3, 1),
    ] {
        folder.succeed(&format!(
            "run m.stan {method} data file=d.json random seed=1 output file=fit.csv"
        ));
        assert_eq!(folder.method("generate_quantities fitted_params=fit.csv").rows.len(), rows);
        folder.succeed("generate m.stan --data d.json --fit fit.csv -o new --overwrite");
        assert_eq!(folder.draws("new/chain_1.csv").rows.len(), draws);
    }
}

#[test]
fn chains_start_from_different_draws_of_an_earlier_fit() {
    let folder = Folder::new();
    folder.write("fit/a.csv", "lp__,sigma,mu\n0,1,10\n0,1,20\n0,1,20\n");
    folder.write("fit/b.csv", "lp__,sigma,mu\n0,1,30\n0,1,40\n");
    let line =
        "sample m.stan --data d.json --fixed-param --draws 1 --chains 5 -o new --overwrite --init";
    folder.succeed(&format!("{line} fit"));
    let starts = (1..=5).map(|id| folder.draws(&format!("new/chain_{id}.csv")).column("mu")[0]);
    assert_eq!(starts.collect::<Vec<_>>(), [20.0, 40.0, 10.0, 30.0, 20.0]);

    folder.write("simpler.csv", "lp__,mu\n0,7\n");
    assert_mentions(
        &folder.succeed(&format!("{line} simpler.csv")).1,
        &["`sigma`, which will start at random"],
    );
    assert_eq!(folder.draws("new/chain_5.csv").column("mu"), [7.0]);
    folder.write("other.csv", "lp__,nu\n0,7\n");
    assert_mentions(&folder.fail(&format!("{line} other.csv")), &["no initial values"]);
}

//! Each method against what CmdStan 2.39 gave for `workshops.stan`.

use super::*;

/// Three of its draws, with the columns in another order.
const FITTED: &str = "\
mix.3,mix.2,mix.1,spread,slope,base
0.117057213,0.349019446,0.533923341,0.4842798,0.471398181,1.83563516
0.102026136,0.341082746,0.556891119,0.462573785,0.557609036,2.1331458
0.203559561,0.280112151,0.516328289,0.411480848,0.750960582,1.67578169
";

#[test]
fn optimize() {
    let folder = workshops();
    for algorithm in ["lbfgs", "bfgs", "newton"] {
        for (jacobian, density, mode) in [
            (0, 37.398_756_56, [1.903_506, 0.581_879, 0.399_993, 0.548_673]),
            (1, 33.339_281_02, [1.902_107, 0.583_576, 0.417_647, 0.543_104]),
        ] {
            let draws =
                folder.method(&format!("optimize algorithm={algorithm} jacobian={jacobian}"));
            assert_near(&draws.column("lp__"), &[density], 1e-6);
            assert_near(&draws.rows[0][2..6], &mode, 1e-4);
        }
    }
    assert_mentions(
        &folder.read("output.csv"),
        &["\n# Optimization terminated normally: Convergence detected"],
    );
}

#[test]
fn laplace() {
    let folder = workshops();
    folder.method("optimize jacobian=1 algorithm=newton");
    fs::rename(folder.path("output.csv"), folder.path("mode.csv")).unwrap();
    let draws = folder.method("diagnostic_file=hessian.json laplace mode=mode.csv");
    let expected =
        [("log_p__", 30.794, 1.693), ("slope", 0.5831, 0.0754), ("mix.3", 0.1489, 0.0331)];
    assert_moments(&draws, &expected, 0.12);
    let file: serde_json::Value = serde_json::from_str(&folder.read("hessian.json")).unwrap();
    let hessian: Vec<Vec<f64>> = serde_json::from_value(file["Hessian"].clone()).unwrap();
    assert_near(&hessian[1], &[-90.782_80, -255.681_77, 7.067_19, 0.0, 0.0], 2e-4);
    assert_near(&hessian[4], &[0.0, 0.0, 0.0, -3.426_77, -21.762_92], 2e-4);
}

#[test]
fn variational() {
    let folder = workshops();
    for (family, elbo, expected) in [
        (
            "meanfield",
            -48.45,
            [("base", 1.898, 0.097), ("slope", 0.5911, 0.0629), ("spread", 0.457, 0.0977)],
        ),
        (
            "fullrank",
            -48.27,
            [("base", 1.8887, 0.1165), ("slope", 0.5845, 0.0758), ("spread", 0.4558, 0.0977)],
        ),
    ] {
        let draws = folder.method(&format!(
            "diagnostic_file=elbo.csv variational algorithm={family} grad_samples=5 eval_elbo=1000 iter=2000"
        ));
        assert_eq!(
            (&draws.names[..4].join(",")[..], draws.rows.len()),
            ("lp__,log_p__,log_g__,base", 1001)
        );
        assert_moments(&draws, &expected, 0.2);
        assert_mentions(
            &folder.read("output.csv"),
            &["odds\n# Stepsize adaptation complete.\n# eta = "],
        );
        let record = folder.read("elbo.csv");
        assert_mentions(&record, &["\n# iter,time_in_seconds,ELBO\n1000,"]);
        assert_near(
            &[record.trim_end().rsplit(',').next().unwrap().parse().unwrap()],
            &[elbo],
            0.8,
        );
    }
}

#[test]
fn pathfinder() {
    let draws = workshops().method("pathfinder");
    assert_eq!(
        (&draws.names[..4].join(",")[..], draws.rows.len()),
        ("lp_approx__,lp__,path__,base", 1000)
    );
    let expected = [("lp__", -45.43, 1.57), ("slope", 0.5862, 0.0764), ("spread", 0.4545, 0.1045)];
    assert_moments(&draws, &expected, 0.15);
}

#[test]
fn generate_quantities_and_log_prob() {
    let folder = workshops();
    folder.write("fit.csv", FITTED);
    let draws = folder.method("generate_quantities fitted_params=fit.csv");
    assert_eq!(draws.names, ["rate_at_full_load", "odds"]);
    let expected =
        [16.093_758_44, 4.561_216_924, 25.748_178_12, 5.458_318_239, 23.991_578_05, 2.536_497_36];
    assert_near(&draws.rows.concat(), &expected, 1e-8);

    let draws = folder.method("log_prob constrained_params=fit.csv");
    assert_near(&draws.column("lp__"), &[30.095_838_46, 29.375_767_95, 29.201_755_73], 1e-8);
    let gradient = [15.617_815_07, 30.494_995_71, -2.771_362_122, 3.925_254_521, -4.190_297_145];
    assert_near(&draws.rows[0][1..], &gradient, 1e-8);
}

#[test]
fn diagnose() {
    let folder = workshops();
    let line = "run m.stan data file=d.json init=0 diagnose test=gradient";
    let (console, _) = folder.succeed(line);
    for text in [console, folder.read("output.csv").replace("# ", "")] {
        assert_mentions(
            &text,
            &[
                "\n Log probability=-154.938\n\n param idx           value           model     finite diff           error\n",
                "\n         1               0         99.5028         99.5028 ",
                "\n         4               0         26.5361         26.5361 ",
            ],
        );
    }
    assert_mentions(
        &folder.fail(&format!("{line} epsilon=0.1")),
        &["in 4 of 5 coordinates", "`base`"],
    );
}

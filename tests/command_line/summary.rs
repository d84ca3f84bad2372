//! `summary` and `diagnose`, and the stand-ins for CmdStan's two tools.

use super::{Folder, assert_mentions};

const SAMPLE: &str = "sample m.stan --data d.json --seed 1 --chains 2 --warmup 200 --draws 500";

/// A chain of 40 draws of a 2 x 2 matrix, of which every tenth diverged and was as deep as can be.
fn chain(id: u32) -> String {
    let mut text = "# model = a,=b\n# num_samples = 40\n# max_depth = 5\n\
                    lp__,treedepth__,divergent__,energy__,m.1.1,m.2.1,m.1.2,m.2.2\n"
        .to_string();
    for draw in 0..40 {
        let (noise, bad) = (f64::from(draw * draw + id).sin(), u8::from(draw % 10 == 0));
        text += &format!("{noise},{},{bad},{draw},{draw},21,12,{id}\n", 4 + bad);
    }
    text + "# Elapsed Time: 1 seconds (Warm-up)\n# 40 seconds (Sampling)\n"
}

fn two_chains() -> Folder {
    let folder = Folder::new();
    folder.write("a.csv", &chain(1));
    folder.write("b.csv", &chain(2));
    folder
}

#[test]
fn a_fit_read_back_has_the_table_that_sample_printed() {
    let folder = Folder::new();
    let (sampled, _) = folder.succeed(SAMPLE);
    let (summary, _) = folder.succeed("summary m-fit");
    assert!(summary.starts_with("2 chains of 500 draws from m_model\n"), "{summary}");
    assert_mentions(&sampled, &[summary.split_once("\n\n").unwrap().1]);
    assert_mentions(&folder.succeed("diagnose m-fit").0, &["chain_2.csv", "largest R-hat"]);

    folder.succeed(&SAMPLE.replace("--seed 1", "--seed 2"));
    let message = folder.fail("summary m-fit/chain_1.csv m-fit-2/chain_2.csv");
    assert_mentions(&message, &["different fits", "the seed is `1`", "--combine"]);
    folder.succeed("summary m-fit m-fit-2 --combine");
}

#[test]
fn an_optimum_is_shown_as_its_last_row() {
    let folder = Folder::new();
    folder.write("o.csv", "# method = optimize\nlp__,m.1\n-9,0\n-1,0.12345678\n");
    let (table, _) = folder.succeed("summary o.csv");
    assert_eq!(table, "The optimum\n\n      estimate\nlp__        -1\nm[1]  0.123457\n");
}

#[test]
fn variables_and_quantiles_are_chosen() {
    let folder = two_chains();
    let (table, _) =
        folder.succeed("summary a.csv b.csv --variables m[1] --quantiles 0,0.07 --csv");
    let lines: Vec<&str> = table.lines().collect();
    assert_eq!(lines[0], "variable,mean,sd,mad,q0,q7,mcse_mean,ess_bulk,ess_tail,rhat");
    assert!(lines[1].starts_with("\"m[1,1]\",19.5,"), "{table}");
    assert_eq!(lines[2..], ["\"m[1,2]\",12,0,0,12,12,nan,nan,nan,nan"]);
    assert_mentions(&folder.fail("summary a.csv --variables x"), &["no variable `x`"]);
    assert_mentions(&folder.fail("summary a.csv --quantiles 95"), &["from 0 to 1"]);
}

#[test]
fn files_that_do_not_belong_together_are_refused() {
    let folder = two_chains();
    folder.write("copy.csv", &chain(1).replace('\n', "\r\n")[..900]);
    folder.write("columns.csv", &chain(3).replace("m.2.2", "x"));
    folder.write("model.csv", &chain(3).replace("a,=b", "other"));
    for (file, expected) in [
        ("./a.csv", "the same file"),
        ("copy.csv", "a.csv and copy.csv hold the same draws"),
        ("columns.csv", "column 8 is `m.2.2` in a.csv, but `x` in columns.csv"),
        ("model.csv", "`other` in model.csv"),
        ("d.json", "d.json:1: column 1"),
    ] {
        assert_mentions(&folder.fail(&format!("diagnose a.csv b.csv {file}")), &[expected]);
    }
}

#[test]
fn interrupted_chains_and_nan_are_flagged() {
    let (folder, text) = (two_chains(), chain(3).replace(",7,21,", ",nan,21,"));
    folder.write("cut.csv", &text[..text.find(",30,21,").unwrap()]);
    folder.write("none.csv", &text[..=text.find("2.2\n").unwrap() + 3]);
    let (table, warnings) = folder.succeed("summary a.csv cut.csv none.csv");
    assert!(table.starts_with("2 chains of 30 draws"), "{table}");
    let expected = ["cut.csv was interrupted", "30 of its 40", "is left out", "NaN", "m[1,1]"];
    assert_mentions(&warnings, &expected);
    assert_mentions(&warnings, &["7 of 70 transitions diverged", "depth of 5", "E-BFMI"]);
    assert_mentions(&folder.fail("summary none.csv"), &["nothing to summarise"]);
}

#[test]
fn stansummary_writes_the_file_that_clients_read() {
    let folder = two_chains();
    let mut command = folder.command("stansummary --sig_figs=3 --csv_filename=s.csv a.csv b.csv");
    let (console, _) = super::texts(command.arg("--percentiles= 2.5,50").output().unwrap(), 0);
    assert_mentions(&console, &["2 chains: each with iter=40;", "(40, 40) seconds, 1.3 minutes"]);
    let file = folder.read("s.csv");
    let lines: Vec<&str> = file.lines().collect();
    assert_eq!(lines[0], "name,Mean,MCSE,StdDev,MAD,2.5%,50%,ESS_bulk,ESS_tail,ESS_bulk/s,R_hat");
    assert_eq!(lines[6], "\"m[1,2]\",12,nan,0,0,12,12,nan,nan,nan,nan");
    assert_eq!(lines[9], "# Inference for Stan model: a__b");
    assert_mentions(&folder.fail("stansummary -c a.csv b.csv"), &["a.csv already exists"]);
    assert_mentions(&folder.fail("stansummary -p 50,5 a.csv"), &["increasing"]);

    let (console, _) = folder.succeed("stansummary -i m.2.1 -a 2 a.csv b.csv");
    let (table, lags) = console.split_once("autocorrelations for chain 2").unwrap();
    assert!(table.contains("m[2,1]") && !table.contains("m[1,1]"), "{table}");
    // A straight line of 40 points has (40^2 - 2 * 40 - 3) / (40^2 - 1) at lag one.
    assert_eq!(lags.lines().nth(4).unwrap().split_whitespace().nth(5), Some("0.95"));
}

#[test]
fn cmdstans_diagnose_gives_its_verdicts_and_succeeds() {
    let (verdicts, _) = two_chains().succeed("cmdstan-diagnose a.csv b.csv");
    let expected = [
        "8 of 80 (10.00%) transitions hit the maximum treedepth limit of 5, or 2^5 leapfrog steps.",
        "8 of 80 (10.00%) transitions ended with a divergence.",
        "The E-BFMI, 0.01, is below",
        "greater than 1.01:\n  m[1,1]",
        "Processing complete.\n",
    ];
    assert_mentions(&verdicts, &expected);
}

#[test]
fn variables_named_like_momenta_are_draws() {
    let folder = Folder::with_program(
        "parameters { real x; } model { x ~ std_normal(); }
         generated quantities { real p_x = 2 * x; real g_x = 3 * x; }",
    );
    folder.succeed("sample m.stan --warmup 50 --draws 10 --chains 2 -o fit");
    folder.succeed(
        "run m.stan sample num_warmup=50 num_samples=10 num_chains=2 output diagnostic_file=g.csv",
    );
    for fit in ["fit", "."] {
        assert_mentions(&folder.succeed(&format!("summary {fit}")).0, &["2 chains", "\ng_x "]);
    }
    folder.write("saved.csv", "lp__,x\n1,2\n#VALUE!,3\n");
    assert_mentions(&folder.fail("summary saved.csv"), &["saved.csv:3", "#VALUE!"]);
}

#[cfg(unix)]
#[test]
fn a_fit_may_have_more_files_than_can_be_open() {
    let folder = Folder::new();
    (0..300).for_each(|id| folder.write(&format!("fit/{id}.csv"), &format!("lp__,x\n0,{id}\n")));
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", "ulimit -n 256; exec \"$0\" summary fit", env!("CARGO_BIN_EXE_stannic")]);
    let output = limited.current_dir(folder.path("")).output().unwrap();
    assert_mentions(&super::texts(output, 0).0, &["300 chains"]);
}

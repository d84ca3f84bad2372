//! `--json`, on the commands that fit and on those that read a fit.

use serde_json::{Value, json};

use super::{Folder, assert_mentions};

#[test]
fn values_that_json_lacks_are_null_or_words() {
    let folder = Folder::new();
    folder.write("a \"b\".csv", "lp__,m.1.2,x,y\n1,2,nan,-inf\n3,2,1,0\n");
    let summary = folder.object("summary . --quantiles 0");
    let rows = &summary["summary"];
    assert_eq!(json!([rows[0]["mean"], rows[1]["variable"]]), json!([2.0, "m[1,2]"]));
    assert_eq!(json!([rows[2]["mean"], rows[3]["q0"]]), json!([null, "-Infinity"]));
    assert_mentions(&summary["warnings"].to_string(), &["too few", "NaN or infinite"]);

    let diagnosis = folder.object("diagnose .");
    assert_mentions(diagnosis["chains"][0]["file"].as_str().unwrap(), &["a \"b\".csv"]);
    assert_eq!(diagnosis["warnings"], summary["warnings"]);
}

#[test]
fn a_fit_prints_what_summary_does_and_keeps_print_apart() {
    let folder = Folder::with_program(
        r#"transformed data { print("hello"); }
           parameters { vector[40] x; }
           model { x ~ normal(3, 1); }
           generated quantities { real y = x[1]; if (y > 3) reject("high"); }"#,
    );
    let (output, errors) = folder.succeed("sample m.stan --seed 1 --warmup 50 --draws 20 --json");
    let fit: Value = serde_json::from_str(&output).unwrap();
    assert_mentions(&errors, &["hello"]);
    assert_mentions(&fit["warnings"].to_string(), &["high", "effective sample size"]);
    assert_eq!(json!([fit["seed"], fit["output"], fit["draws"]]), json!([1, "m-fit", 80]));
    assert_eq!(fit["summary"], folder.object("summary m-fit")["summary"]);
    assert_eq!(folder.object("diagnose m-fit")["chains"][3]["draws"], 20);

    let optimum = folder.object("optimize m.stan --variables x[40]");
    assert!((optimum["summary"][0]["estimate"].as_f64().unwrap() - 3.0).abs() < 1e-6);
    let rows = &folder.object("laplace m.stan --draws 10")["summary"];
    assert!(rows[39]["variable"] == "x[40]" && rows[39].get("rhat").is_none(), "{rows}");
}

#[test]
fn a_resumed_fit_ends_with_json_and_a_report_as_a_new_one_does() {
    let folder = Folder::with_program(
        r#"data { int N; vector[N] y; } transformed data { print("hello"); }
           parameters { real mu; } model { y ~ normal(mu, 1); }
           generated quantities { array[N] real y_rep = normal_rng(rep_vector(mu, N), 1); }"#,
    );
    folder.write("t.csv", "y\n1\n2\n4\n");
    folder.succeed("sample m.stan --data t.csv --chains 2 --warmup 30 --draws 10 --report -o fit");
    let resumed = folder.object("resume fit --draws 25 --report");
    assert_eq!(resumed["summary"], folder.object("summary fit")["summary"]);
    folder.succeed("report fit -o again.html");
    assert_mentions(&folder.read("fit/report.html"), &["2 chains of 25"]);
    assert!(folder.read("fit/report.html") == folder.read("again.html"));
}

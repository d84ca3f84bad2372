//! `stannic check`, `explain` and `bench`.

use super::{Folder, assert_mentions};

#[test]
fn check_tells_valid_programs_from_invalid_ones() {
    let folder = Folder::new();
    assert_mentions(&folder.succeed("check m.stan").0, &["valid"]);
    folder.write("m.stan", "parameters { real slope; }\nmodel { slop ~ normal(0, 1); }");
    assert_mentions(&folder.fail("check m.stan"), &["m.stan:2", "slop"]);
}

#[test]
fn includes_are_found_on_the_include_path_and_count_as_inputs() {
    let folder = Folder::with_program("generated quantities {\n#include part.stan\n}");
    folder.write("library/part.stan", "real x = 1;");
    assert_mentions(&folder.fail("check m.stan"), &["part.stan"]);
    folder.succeed("check m.stan --include-path library");
    let line = "run m.stan --include-path library sample output file=library/part.stan";
    assert_mentions(&folder.fail(line), &["would replace the input"]);
}

#[test]
fn explain_prints_each_stage_and_needs_data_only_for_the_last_two() {
    let folder = Folder::new();
    let explain = |options: &str| folder.succeed(&format!("explain m.stan {options}")).0;
    let mut texts = vec![explain("--stage ast"), explain("--stage ir")];
    assert_ne!(texts[0], texts[1]);
    texts.iter().for_each(|text| assert_mentions(text, &["sigma", "exponential"]));
    for options in ["--stage graph", "--stage tape", "--stage tape --no-optimise"] {
        assert_mentions(&folder.fail(&format!("explain m.stan {options}")), &["`n`"]);
        let text = explain(&format!("{options} --data d.json"));
        assert!(text.to_lowercase().contains("exp") && !texts.contains(&text), "{text}");
        texts.push(text);
    }
    assert_mentions(&explain("--stage cost --data d.json"), &["A gradient takes", "m.stan:"]);
}

#[test]
fn a_fit_with_profile_blocks_writes_their_times() {
    let folder = Folder::new();
    folder.write(
        "p.stan",
        r#"parameters { real u; } model { profile("a, b") { u ~ logistic(0, 1); } }"#,
    );
    folder.succeed("run p.stan sample output profile_file=times.csv");
    let text = folder.read("times.csv");
    let [header, row] = text.lines().collect::<Vec<_>>()[..] else { panic!("{text}") };
    assert!(header.starts_with("name,thread_id,total_time,forward_time,reverse_time,"), "{header}");
    let numbers: Vec<f64> =
        row.strip_prefix("\"a, b\",").unwrap().split(',').map(|x| x.parse().unwrap()).collect();
    assert!(numbers.len() == 8 && numbers[6] > 2000.0, "{row}");
}

#[test]
fn bench_reports_the_density_that_it_timed() {
    let folder = Folder::new();
    folder.write("p.json", r#"{"params_r": [[2, 0], [1, 0]]}"#);
    let (stdout, _) = folder.succeed("bench m.stan --data d.json --points p.json --json");
    let answer: serde_json::Value = serde_json::from_str(&stdout).unwrap();
    assert!(answer["ns_per_gradient"].is_f64());
    for (index, expected) in [-4.5, -10.5].into_iter().enumerate() {
        assert!((answer["lp"][index].as_f64().unwrap() - expected).abs() < 1e-12);
    }
    assert_mentions(&folder.succeed("bench m.stan --data d.json").0, &["ns per gradient"]);
}

#[test]
fn lints_are_explained_by_check_mentioned_by_fits_and_kept_from_clients() {
    let folder = Folder::with_program("parameters { real x; }\nmodel { x ~ normal(1 / 2, 1); }");
    assert_mentions(&folder.succeed("check m.stan").1, &["[integer-division]", "^^^^^", "%/%"]);
    for fit in ["sample m.stan --chains 1 --warmup 50 --draws 10", "optimize m.stan"] {
        let (output, errors) = folder.succeed(fit);
        assert_mentions(&errors, &["warning: m.stan:2: `/` rounds", "`stannic check m.stan`"]);
        assert!(!errors.contains("^^^") && !output.contains("rounds"), "{output}{errors}");
    }
    let (output, errors) = folder.succeed("run m.stan optimize");
    assert!(!(output + &errors).contains("integer-division"));
}

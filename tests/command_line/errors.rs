//! Faults in files, arguments and programs: what is said, and what is left behind.

use super::{DATA, Folder, assert_mentions, texts};

const RUN: &str = "run m.stan data file=d.json random seed=1 sample";

#[test]
fn each_fault_names_its_file_or_argument() {
    let folder = Folder::new();
    folder.write("cut.json", "{\"n\": 2,\n \"y\": [1, ");
    folder.write("null.json", r#"{"n": 2, "y": [1, null]}"#);
    folder.write("init.json", r#"{"sigma": -0.7}"#);
    folder.write("points.json", r#"{"params_r": [[1, 2, 3]]}"#);
    folder.write("partial.json", r#"{"mu": 0}"#);
    for (line, parts) in [
        ("run absent.stan sample", &["absent.stan"][..]),
        ("run m.stan sample", &["no data file", "`n`"]),
        ("run m.stan sample data file=absent.json", &["absent.json"]),
        ("run m.stan sample data file=cut.json", &["cut.json:2:11", "`y`"]),
        ("run m.stan sample data file=null.json", &["null.json", "`y`", "null at [2]"]),
        (&format!("{RUN} init=init.json"), &["init.json", "sigma", "-0.7"]),
        (&format!("{RUN} init=-1"), &["init=-1"]),
        (&format!("{RUN} num_warmup=0"), &["num_warmup=0", "engaged=0"]),
        (&format!("{RUN} num_threads=0"), &["num_threads=0"]),
        (&format!("{RUN} output file=absent/o.csv"), &["absent/o.csv", "folder"]),
        (&format!("{RUN} num_chains=3 output file=a,b"), &["2 files for 3 chains"]),
        (&format!("{RUN} num_chains=2 output file=a,./a"), &["two outputs"]),
        ("run m.stan data file=d.json log_prob", &["unconstrained_params"]),
        ("run m.stan data file=d.json log_prob constrained_params=partial.json", &["partial.json"]),
        ("bench m.stan --data d.json --points points.json", &["points.json", "3 values", "has 2"]),
        ("sample m.stan --chains 0", &["--chains"]),
        ("sample m.stan --adapt-delta 1.5", &["--adapt-delta", "1.5"]),
        ("run m.stan sample opencl platform=0", &["OpenCL"]),
        ("explain m.stan --stage nothing", &["nothing", "graph"]),
    ] {
        let message = folder.fail(line);
        assert_mentions(&message, parts);
        assert_eq!(message.matches("error:").count(), 1, "{message}");
        assert!(!folder.path("output.csv").exists());
    }
}

#[test]
fn an_input_is_never_an_output() {
    let folder = Folder::new();
    folder.write("i.json", "{}");
    for input in ["m.stan", "./d.json", "i.json"] {
        let message = folder.fail(&format!("{RUN} init=i.json output file={input}"));
        assert_mentions(&message, &[input, "would replace the input"]);
    }
    assert_eq!(folder.read("d.json"), DATA);
}

#[test]
fn every_output_is_checked_against_the_inputs_and_the_others() {
    let folder = Folder::new();
    folder.write("o_metric.json", r#"{"inv_metric": [1, 1]}"#);
    for (arguments, part) in [
        ("output diagnostic_file=d.json", "would replace the input"),
        ("output diagnostic_file=./output.csv", "two outputs"),
        ("output diagnostic_file=output.checkpoint", "checkpoint"),
        ("adapt save_metric=1 output diagnostic_file=output_metric.json", "two outputs"),
        (
            "adapt save_metric=1 algorithm=hmc metric_file=o_metric.json output file=o.csv",
            "would replace the input",
        ),
    ] {
        assert_mentions(&folder.fail(&format!("{RUN} {arguments}")), &[part]);
        assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 3);
    }
    folder.write("output.checkpoint", "notes of my own");
    folder.succeed(&format!("{RUN} num_samples=5"));
    assert_eq!(folder.read("output.checkpoint"), "notes of my own");
}

#[test]
fn a_run_that_fails_before_its_first_draw_leaves_earlier_files() {
    let folder = Folder::new();
    folder.write("output_1.csv", "earlier");
    folder.write("i_1.json", "{}");
    folder.write("i_2.json", r#"{"sigma": -1}"#);
    assert_mentions(&folder.fail(&format!("{RUN} num_chains=2 init=i.json")), &["i_2.json"]);
    folder.write("m.stan", "parameters { real x; } model { }");
    assert_mentions(&folder.fail(&format!("{RUN} num_chains=2")), &["improper"]);
    assert_eq!(folder.read("output_1.csv"), "earlier");
    assert!(!folder.path("output_2.csv").exists());
}

#[test]
fn a_fatal_error_ends_the_run_and_keeps_whole_rows() {
    let folder = Folder::with_program(
        "generated quantities { real x = normal_rng(0, 1); if (x > 3) fatal_error(\"too far\"); }",
    );
    let line = "run m.stan sample algorithm=fixed_param num_samples=100000 random seed=1";
    assert_mentions(&folder.fail(line), &["too far", "m.stan:1"]);
    assert!((2..100_000).contains(&folder.draws("output.csv").rows.len()));
    assert!(!folder.read("output.csv").contains("Elapsed"));
}

#[test]
fn faults_that_recur_are_reported_once() {
    let folder = Folder::with_program(
        "parameters { real x; }
         model { x ~ normal(0, 1); if (x > 1) reject(\"too high\"); }
         generated quantities { real y = x; if (x < -1) reject(\"too low\"); }",
    );
    let (_, stderr) = folder.succeed("run m.stan sample num_chains=4 random seed=1");
    assert_eq!(stderr.matches("warning:").count(), 2, "{stderr}");
    assert_mentions(&stderr, &["too high", "m.stan:2", "too low", "m.stan:3"]);
    let draws = folder.draws("output_1.csv");
    assert_eq!(draws.rows.len(), 1000);
    let consistent = |(x, y): (f64, f64)| x <= 1.0 && y.is_nan() == (x < -1.0);
    assert!(draws.column("x").into_iter().zip(draws.column("y")).all(consistent));
}

#[test]
fn a_closed_pipe_fails_only_a_command_whose_result_it_carries() {
    let folder = Folder::new();
    let output = |line| {
        let (_, writer) = std::io::pipe().unwrap();
        folder.command(line).stdout(writer).output().unwrap()
    };
    texts(output(RUN), 0);
    assert_eq!(folder.draws("output.csv").rows.len(), 1000);
    // More text than a pipe holds, in case another test's child has the reading end for a moment.
    folder.write("m.stan", &format!("model {{ {} }}", "target += 1;".repeat(10_000)));
    assert_mentions(&texts(output("explain m.stan --stage ast"), 1).1, &["standard output"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let folder = Folder::new();
    std::os::unix::fs::symlink("/dev/full", folder.path("o_metric.json")).unwrap();
    let metric = "adapt save_metric=1 output file=o.csv";
    for files in ["output file=/dev/full", "output diagnostic_file=/dev/full", metric] {
        let message = folder.fail(&format!("{RUN} {files}"));
        assert_mentions(&message, &["cannot write", "no space"]);
    }
}

#[cfg(unix)]
#[test]
fn draws_sent_to_a_pipe_that_closes_are_an_error() {
    use std::process::Stdio;
    let folder = Folder::new();
    let mut command = folder.command(&format!("{RUN} num_samples=100000 output file=/dev/stdout"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    std::io::Read::read_exact(&mut child.stdout.take().unwrap(), &mut [0; 5000]).unwrap();
    assert_mentions(&texts(child.wait_with_output().unwrap(), 1).1, &["/dev/stdout", "pipe"]);
}

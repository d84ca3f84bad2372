//! Data and initial values, as people save them and as they get them wrong.

use super::{Folder, assert_mentions};

const PROGRAM: &str = "\
data { int n; array[n] int k; matrix[n, 3] x; array[n] vector[1] v; real<lower=0> s; }
parameters { real<lower=0> a; vector[2] b; real<lower=a> c; }
model { target += a + b[1] + 2 * b[2] + c + k[2] + x[1, 2] + 10 * x[2, 3] + v[2, 1] + s; }
";
const JSON: &str = r#"{"n": 2, "k": [1, 2], "x": [[1, 3, 5], [2, 4, 6]], "v": [[7], [8]], "s": 1}"#;

fn log_density(folder: &Folder, data: &str, point: &str) -> f64 {
    folder.succeed(&format!(
        "run m.stan log_prob jacobian=0 constrained_params={point} data file={data}"
    ));
    folder.draws("output.csv").column("lp__")[0]
}

#[test]
fn every_form_gives_the_same_density() {
    let folder = Folder::with_program(PROGRAM);
    folder.write("p.json", r#"{"a": 1, "b": [2, 3], "c": 4}"#);
    folder.write("p.R", "a <- 1; b <- 2:3; c <- 4");
    let loose =
        JSON.replace("[[7], [8]]", "[7, 8]").replace("2,", "2.0,\r\n").replace("1}", "[1]}");
    let dump = "n <- 2L\nk <- 1:2\nx <- structure(1:6, dim = 2:3)\nv <- c(7, 8)\ns <- 1\nz <- NA";
    for (name, text) in [("d.json", JSON), ("d.txt", &format!("\u{feff} {loose}")), ("d.R", dump)] {
        folder.write(name, text);
        assert_eq!(log_density(&folder, name, "p.json"), 87.0, "{name}");
    }
    assert_eq!(log_density(&folder, "d.json", "p.R"), 87.0);
}

#[test]
fn all_of_a_files_faults_are_reported_at_once() {
    let folder = Folder::with_program(PROGRAM);
    folder.write("d.R", "n <- 2.5\nk <- c(1, NA)\nX <- 1\nv <- 1:9\ns <- -1");
    let message = folder.fail("sample m.stan --data d.R");
    let expected = ["d.R: n is 2.5", "`k` has NA at [2]", "`x` is missing; is `X`", "s is -1"];
    assert_mentions(&message, &expected);
    assert!(!message.contains("`v`"), "{message}");

    folder.write("d.json", JSON);
    folder.write("i.json", r#"{"a": -1, "b": [1, 2, 3], "c": -5}"#);
    let message = folder.fail("sample m.stan --data d.json --init i.json");
    assert_mentions(&message, &["i.json", "a is -1", "also: `b` has size 3"]);
    assert!(!message.contains("-5"), "{message}");
}

//! Built programs, and the folder that stands in for CmdStan. `tests/clients` adds the real
//! clients and GNU make.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::process::{Command, Output};

use serde_json::{Value, json};

use super::{DATA, Folder, PROGRAM, assert_mentions, texts};

const SAMPLE: [&str; 9] = [
    "sample",
    "num_warmup=30",
    "num_samples=5",
    "random",
    "seed=1",
    "data",
    "file=d.json",
    "output",
    "save_cmdstan_config=1",
];

impl Folder {
    fn installed() -> Self {
        let folder = Self::new();
        folder.succeed("install-cmdstan c");
        folder
    }

    /// Runs an executable of this folder, in the subfolder `within`, with no `make` on `PATH`.
    fn execute(&self, within: &str, name: &str, words: &[&str]) -> Output {
        let mut command = Command::new(self.path(&format!("{name}{EXE_SUFFIX}")));
        if name.ends_with("make") {
            command.env("PATH", self.path("c/bin"));
        }
        command.env("XDG_CACHE_HOME", self.path("a cache")).env_remove("STAN_NUM_THREADS");
        command.args(words).current_dir(self.path(within)).output().unwrap()
    }

    fn make(&self, words: &[&str], status: i32) -> (String, String) {
        texts(self.execute("c", "c/bin/make", words), status)
    }

    fn stanc(&self, words: &[&str], status: i32) -> (String, String) {
        texts(self.execute("", "c/bin/stanc", words), status)
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }
}

#[test]
fn a_built_program_needs_neither_its_sources_nor_its_name() {
    let forms = if cfg!(unix) { &["", "--launcher"][..] } else { &[""] };
    for form in forms {
        let folder = Folder::with_program(&format!(
            "functions {{\n#include f.stanfunctions\n#include f.stanfunctions\n}}\n{}",
            PROGRAM.replace("sigma ~ exponential(1);", "\n#include p.stan\n#include p.stan\n")
        ));
        folder.write("d.json", DATA);
        folder.write("inner/f.stanfunctions", "real half(real x) { return x / 2; }");
        folder.write("inner/p.stan", "target += -half(sigma) * y[n];");
        folder.succeed(&format!("run m.stan --include-path inner {}", SAMPLE.join(" ")));
        let expected = folder.draws("output.csv");

        folder.succeed(&format!("build m.stan --include-path inner {form}"));
        fs::remove_dir_all(folder.path("inner")).unwrap();
        fs::remove_file(folder.path("output.csv")).unwrap();
        let [built, moved] = ["m", "stanc"].map(|name| folder.path(&format!("{name}{EXE_SUFFIX}")));
        fs::rename(built, moved).unwrap();
        let (console, _) = texts(folder.execute("", "stanc", &SAMPLE), 0);
        assert_eq!(folder.draws("output.csv"), expected);
        let version = env!("CARGO_PKG_VERSION");
        assert_mentions(&console, &[&format!("\n\nRunning stannic {version}\n")]);
        assert_mentions(&folder.read("output.csv"), &["model = m_model", "stannic v"]);

        let (_, error) =
            texts(folder.execute("", "stanc", &["sample", "output", "file=m.stan"]), 1);
        assert!(error.lines().all(|line| line.starts_with("Error: ")), "{error}");
        folder.write("d.json", r#"{"n": 0, "y": []}"#);
        assert_mentions(&texts(folder.execute("", "stanc", &SAMPLE), 1).1, &["p.stan:1:"]);
        folder.write("d.json", DATA);
        let words = [&SAMPLE[..], &["file=m.stan"]].concat();
        assert_mentions(&texts(folder.execute("", "stanc", &words), 1).1, &["would replace"]);

        if !form.is_empty() {
            let cached = fs::read_dir(folder.path("a cache/stannic")).unwrap().next().unwrap();
            let [cached, own] = [cached.unwrap().path(), env!("CARGO_BIN_EXE_stannic").into()];
            assert!(fs::read(cached).unwrap() == fs::read(own).unwrap());
        }
    }
}

#[test]
fn building_replaces_only_an_executable() {
    let folder = Folder::new();
    folder.succeed("build m.stan");
    folder.succeed("build m.stan --name other");
    assert_mentions(&folder.fail("build m.stan -o m.stan"), &["would replace m.stan"]);
    assert_mentions(&folder.fail("build m.stan -o d.json"), &["is not an executable"]);
    assert_mentions(&folder.fail("build m.stan -o no/m"), &["folder does not exist"]);
    folder.write("m.stan", "model { x = 1; }");
    assert_mentions(&folder.fail("build m.stan"), &["m.stan:1:9"]);
    texts(folder.execute("", "m", &SAMPLE), 0);
    assert_eq!(folder.json("output_config.json")["model_name"], "other");
}

#[test]
fn the_config_file_holds_typed_arguments_and_comes_with_the_first_draw() {
    let folder = Folder::new();
    let run = "run m.stan sample num_samples=2 num_chains=2 adapt delta=.9 data file=d.json \
               output save_cmdstan_config=1";
    folder.succeed(&format!("{run} file=a.csv,b.csv"));
    let config = folder.json("a_config.json");
    let sample = &config["method"]["sample"];
    assert_eq!(config["stan_minor_version"], "39");
    assert_eq!(config["output"]["file"], "a.csv,b.csv");
    assert_eq!(config["init"], "2");
    assert_eq!((&sample["num_chains"], &sample["save_warmup"]), (&json!(2), &json!(false)));
    assert_eq!(sample["adapt"]["delta"], 0.9);
    assert_eq!(sample["algorithm"]["hmc"]["engine"]["nuts"]["max_depth"], 10);

    folder.write("i.json", r#"{"sigma": -1}"#);
    folder.fail(&format!("{run} file=a.csv init=i.json"));
    assert_eq!(folder.json("a_config.json"), config);
    assert_mentions(&folder.fail(&format!("{run} file=a.csv init=a_config.json")), &["replace"]);
}

#[test]
fn installing_spares_other_folders_and_local_settings() {
    let folder = Folder::installed();
    assert_mentions(&folder.read("c/makefile"), &["\nCMDSTAN_VERSION := 2.39.0\n"]);
    folder.write("c/make/local", "STAN_THREADS=true");
    folder.succeed("install-cmdstan c");
    assert_eq!(folder.read("c/make/local"), "STAN_THREADS=true");
    folder.succeed("check c/examples/bernoulli/bernoulli.stan");

    folder.write("real/makefile", "CMDSTAN_VERSION := 2.39.0\n");
    assert_mentions(&folder.fail("install-cmdstan real"), &["holds a real CmdStan"]);
    assert_mentions(&folder.fail("install-cmdstan ."), &["is not empty"]);
    assert_mentions(&folder.fail("install-cmdstan m.stan"), &["cannot write"]);
    assert_eq!(fs::read_dir(folder.path("real")).unwrap().count(), 1);
}

#[test]
fn make_reads_flags_as_both_clients_write_them() {
    let folder = Folder::installed();
    folder.write("o'b $x; #y/p.stan", PROGRAM);
    folder.write("a=b/m.stan", "#include p.stan");
    let (goal, include) = ("../a=b/m", "../o'b $x; #y");
    let info = || texts(folder.execute("", "a=b/m", &["info"]), 0).0;

    let python = format!("STANCFLAGS+=--include-paths=.,{}", include.replace(' ', "\\ "));
    folder.make(&["STANCFLAGS+=--O1", &python, goal], 0);
    assert_mentions(&info(), &["stan_version_minor = 39\n", "STAN_THREADS=false\n"]);

    folder.write("c/make/local", "# mine\r\nSTAN_THREADS := true\r\nSTANCFLAGS += --O1 # fast");
    assert_eq!(folder.make(&["-s", "print-STANCFLAGS"], 0).0, "STANCFLAGS = --O1\n");
    let r =
        format!("STANCFLAGS += --include-paths=.,'{include}' --Oexperimental  --name='r_model'");
    folder.make(&[goal, "CXXFLAGS+=-O3", &r], 0);
    assert_mentions(&info(), &["STAN_THREADS=true\n"]);
    texts(folder.execute("", "a=b/m", &SAMPLE), 0);
    assert_eq!(folder.json("output_config.json")["model_name"], "r_model");

    assert_mentions(&folder.make(&[goal, "USER_HEADER=f.hpp"], 1).1, &["f.hpp is C++"]);
    assert_mentions(&folder.make(&["-s", "print-CXXFLAGS"], 1).1, &["expose_functions"]);
    assert_mentions(&folder.make(&["nothing"], 1).1, &["no program nothing.stan"]);
    assert_mentions(&texts(folder.execute("", "c/bin/make", &[]), 1).1, &["no other on PATH"]);
    fs::remove_file(folder.path(&format!("c/bin/stanc{EXE_SUFFIX}"))).unwrap();
    folder.make(&["-j", "2", "clean-all", "build"], 0);
    assert_mentions(&folder.stanc(&["--version"], 0).0, &["stanc3 v2.39.0 (stannic "]);
}

#[test]
fn stanc_describes_and_checks_programs() {
    let folder = Folder::installed();
    folder.write("z.stan", "data { array[2] tuple(int, complex_matrix[2, 2]) z; real a; }");
    folder.write(
        "m.stan",
        "#include z.stan
         parameters { real w; real v; real u; vector[2] t; }
         transformed parameters { real s = exp(w) + a; real extra = normal_lpdf(v | u, 1); }
         model { s ~ gamma(2, 2); target += extra - dot_self(t); print(a); }",
    );
    let (info, _) = folder.stanc(&["m.stan", "--info", "--include-paths", "'.'"], 0);
    insta::assert_snapshot!(info.replace("\\\\", "/"));

    let (_, warnings) = folder.stanc(&["--warn-pedantic", "m.stan", "--o=m.hpp"], 0);
    assert_mentions(&warnings, &["Warning: The parameter u has no priors."]);
    assert_mentions(&warnings, &["Warning: `s` is a nonlinear function", "[no-jacobian]"]);
    assert_eq!(warnings.matches("Warning").count(), 2, "{warnings}");
    assert_mentions(&folder.read("m.hpp"), &["#error"]);
    assert_mentions(&folder.stanc(&["m.stan", "-o", "z.stan"], 1).1, &["would replace"]);
    assert_mentions(&folder.stanc(&["m.stan", "--O9"], 1).1, &["no option `--O9`"]);

    folder.write("m.stan", "model { real x }");
    let error = folder.stanc(&["m.stan", "--filename-in-msg=mine.stan"], 1).1;
    assert_mentions(&error, &["Syntax error in 'mine.stan'", "mine.stan:1:"]);
    folder.write("m.stan", "model { x = 1; }");
    assert_mentions(&folder.stanc(&["m.stan"], 1).1, &["Semantic error in 'm.stan'"]);
}

#[test]
fn stanc_formats_as_it_is_told() {
    let folder = Folder::installed();
    folder.write("m.stan", "data{real y[2];}model{if((1))target+=sum(y)+sum(y);}");
    let plain = folder.stanc(&["m.stan", "--auto-format=1", "--max-line-length=20"], 0).0;
    assert_mentions(&plain, &["real y[2];", "if ((1))"]);
    assert!(!plain.contains("sum(y) + sum(y)"), "{plain}");
    let some =
        folder.stanc(&["--auto-format", "--canonicalize", "braces,parentheses", "m.stan"], 0);
    assert_mentions(&some.0, &["real y[2];", "if (1) {"]);
    folder.stanc(&["--print-canonical", "m.stan", "--o=m.stan"], 0);
    assert_mentions(&folder.read("m.stan"), &["array[2] real y;", "if (1) {"]);

    fs::write(folder.path("m.stan"), b"model { } // \xe9").unwrap();
    assert_mentions(&folder.stanc(&["--auto-format", "m.stan"], 1).1, &["would lose characters"]);
}

//! Sizes and arguments beyond reason get a message.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use stannic::cli::parse_cmdstan_arguments;

use crate::{Folder, assert_mentions};

#[test]
fn impossible_integers_and_sizes_are_errors_with_a_line() {
    for (code, cause) in [
        ("int unset; print(1 - unset);", "before it was set"),
        ("int k = (t < 9) * 2000000000; print(k + k);", "too large for an int"),
        ("print(1 %/% (t > 9));", "division by zero"),
        ("vector[-(t < 9)] v;", "must not be negative"),
        ("array[2000000000, 2000000000, 2000000000] real a;", "over the limit"),
        ("matrix[2000000000, 0] m;", "over the limit"),
    ] {
        let program = format!("parameters {{ real t; }}\nmodel {{ {code} }}");
        let error = Folder::with_program(&program).fail("run m.stan sample");
        assert_mentions(&error, &[cause, "m.stan:2:"]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn containers_that_do_not_fit_in_memory_are_errors_with_a_line() {
    for code in [
        "transformed data { print(sum(rep_vector(1, 1000000000))); }",
        "transformed data { vector[30000] v; print(sum(v * v')); }",
        "transformed data { print(deeper(rep_vector(1, 100000))); }",
        "parameters { vector[10000000] v; }",
    ] {
        let folder = Folder::with_program(&format!(
            "functions {{ real deeper(vector v) {{ vector[100000] w; return deeper(v); }} }} {code}"
        ));
        let output = std::process::Command::new("sh")
            .args(["-c", "ulimit -v 800000 && exec \"$0\" run m.stan sample"])
            .arg(env!("CARGO_BIN_EXE_stannic"))
            .current_dir(folder.path(""))
            .output();
        assert_mentions(&crate::texts(output.unwrap(), 1).1, &["not enough memory", "m.stan:1:"]);
    }
}

#[test]
fn a_dense_metric_has_a_largest_size() {
    let folder = Folder::with_program("parameters { vector[20001] v; }");
    assert_mentions(&folder.fail("run m.stan sample algorithm=hmc metric=dense_e"), &["20000"]);
}

#[test]
fn damaged_arguments_are_read_or_refused_in_a_line() {
    let original: Vec<&str> = "sample num_samples=10 adapt engaged=1 delta=0.9 algorithm=hmc \
        engine=nuts max_depth=9 metric=diag_e num_chains=2 id=3 data file=d.json init=2 \
        random seed=7 output file=o.csv sig_figs=9 num_threads=-1"
        .split(' ')
        .collect();
    let values = ["", "=", "-1", "0", "1e400", "nan", "4294967296", "1.5", "é", "true", "optimize"];
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut accepted = 0;
    for _ in 0..2_000 {
        let mut words: Vec<String> = original.iter().map(|word| word.to_string()).collect();
        for _ in 0..random.random_range(1..3) {
            let [one, other] = [(); 2].map(|()| random.random_range(0..words.len()));
            let name = words[one].split('=').next().unwrap().to_string();
            match random.random_range(0..4) {
                0 => words.swap(one, other),
                1 => _ = words.remove(one),
                2 => words.insert(other, name),
                _ => words[one] = format!("{name}={}", values.choose(&mut random).unwrap()),
            }
        }
        match parse_cmdstan_arguments(&words) {
            Ok(values) => accepted += usize::from(values.contains_key("method")),
            Err(error) => assert!(error.contains('`') && !error.contains('\n'), "{error}"),
        }
    }
    assert!((100..1_900).contains(&accepted), "{accepted}");
}

use rand::{RngExt, SeedableRng};

use super::*;

const CHAIN: &str = "\
# stan_version_major = 2
# method = sample (Default)
#   sample
#     num_samples = 6
#     num_warmup = 3
#     save_warmup = true
#     thin = 2
# data
#   file = a=b.json
# output
#   file = out.csv (Default)
lp__,m.1.1,y
-1,10,0.5
-2,20,1.5
# Adaptation terminated
# Step size = 0.25
# Diagonal elements of inverse mass matrix:
# 1, 2
-3,30,2.5
-4,inf,3.5
-5,50,4.25
# 
#  Elapsed Time: 0.5 seconds (Warm-up)
#                2 seconds (Sampling)
#                2.5 seconds (Total)
# 
";

fn parse(text: &str) -> Result<Draws, String> {
    Reader::new(text.as_bytes(), "f.csv")?.read_all()
}

#[test]
fn a_chain_is_read_into_its_parts_however_it_was_saved() {
    let draws = parse(CHAIN).unwrap();
    assert_eq!(draws.header.setting("data.file"), Some("a=b.json"));
    assert_eq!(draws.header.setting("output.file"), Some("out.csv"));
    assert_eq!(draws.header.setting("method.sample.thin"), Some("2"));
    assert_eq!(draws.warmup, [-1.0, 10.0, 0.5, -2.0, 20.0, 1.5]);
    assert_eq!((draws.count, draws.row(1)), (3, &[-4.0, f64::INFINITY, 3.5][..]));
    assert_eq!((draws.step_size, draws.seconds("Sampling")), (Some(0.25), Some(2.0)));
    assert!(!draws.cut_short);
    for text in [
        format!("\u{feff}{}", CHAIN.replace('\n', "\r\n")),
        CHAIN.replace('\n', " \n\n"),
        CHAIN.replace("m.1.1", "\"m[1,1]\"").replace(",30,", ", \"30\" , "),
        CHAIN.replace('\n', ",,\n"),
        CHAIN.trim_end().into(),
    ] {
        assert_eq!(parse(&text).unwrap(), draws);
    }
}

#[test]
fn a_chain_cut_anywhere_gives_only_true_rows() {
    let whole = parse(CHAIN).unwrap();
    for end in CHAIN.find("-1,").unwrap()..=CHAIN.find("\n# \n").unwrap() {
        let draws = parse(&CHAIN[..end]).unwrap();
        assert!(draws.cut_short && draws.count < 3, "{end}");
        assert!(whole.values.starts_with(&draws.values) && whole.warmup.starts_with(&draws.warmup));
    }
}

#[test]
fn other_methods_and_writers_are_told_apart() {
    let variational = parse("lp__,log_p__,log_g__,x\n0,0,0,1\n0,-1,-2,3").unwrap();
    assert_eq!(variational.mean, Some(vec![0.0, 0.0, 0.0, 1.0]));
    assert_eq!((variational.values, variational.cut_short), (vec![0.0, -1.0, -2.0, 3.0], false));
    let pathfinder = parse("# method = pathfinder\nlp_approx__,lp__,x\n-1, -2, 3\n").unwrap();
    assert_eq!((pathfinder.values, pathfinder.cut_short), (vec![-1.0, -2.0, 3.0], true));
    let rstan = parse("# iter=3\n# warmup=1\n# save_warmup=1\nlp__,x\n1,2\n3,NA\n").unwrap();
    assert!(rstan.warmup == [1.0, 2.0] && rstan.values[1].is_nan() && rstan.cut_short);
    let fixed = "# num_warmup = 5\n# save_warmup = 1\n# algorithm = fixed_param\nlp__,x\n0,1\n";
    assert_eq!(parse(fixed).unwrap().count, 1);
}

#[test]
fn faults_name_the_line_and_the_column() {
    for (from, to, expected) in [
        (",30,", ",3o,", "f.csv:19: column 2 (`m.1.1`) is `3o`, but must be a number"),
        (",30,", ",,", "f.csv:19: column 2 (`m.1.1`) is empty"),
        ("-3,", "#NAME?,", "f.csv:19: column 1 (`lp__`) is `#NAME?`"),
        ("\n", "\r", "f.csv:1: the lines end in CR alone"),
        (",2.5", "", "f.csv:19: the row ends before column 3 (`y`)"),
        (",2.5", ",2,5", "f.csv:19: the row goes on after column 3"),
        (",y", ",lp__", "f.csv:12: column 3 is headed `lp__`, as an earlier one is"),
        ("lp__,m.1.1,y\n", "", "f.csv:12: column 1 is headed `-1`, but must be the name"),
        ("-4,inf,3.5", "lp__,m.1.1,y", "f.csv:20: the column names come again"),
    ] {
        let message = parse(&CHAIN.replace(from, to)).unwrap_err();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn any_choice_of_columns_has_the_values_written() {
    let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..200 {
        let width = rng.random_range(1..300);
        let mut value = |_| rng.random::<f64>().powi(rng.random_range(-9..9)) - 1.0;
        let row: Vec<f64> = (0..width).map(&mut value).collect();
        let names: Vec<String> = (0..width).map(|index| format!("x.{index}")).collect();
        let fields: Vec<String> = row.iter().map(f64::to_string).collect();
        let text = format!("{}\n{}\n", names.join(","), fields.join(","));
        let kept: Vec<usize> =
            (0..rng.random_range(0..8)).map(|_| rng.random_range(0..width)).collect();
        let draws = Reader::new(text.as_bytes(), "").unwrap().read(&kept).unwrap();
        assert_eq!(draws.count, 1);
        assert_eq!(draws.values, kept.iter().map(|&column| row[column]).collect::<Vec<_>>());
    }
}

#[test]
fn damage_never_panics_or_leaves_a_ragged_result() {
    let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(2);
    for _ in 0..3000 {
        let mut bytes = CHAIN.as_bytes().to_vec();
        for _ in 0..rng.random_range(1..5) {
            let (at, letters) = (rng.random_range(0..bytes.len()), b",\n#\"= 09e-[\0\xff");
            bytes[at] = letters[rng.random_range(0..letters.len())];
        }
        match Reader::new(&bytes[..], "f.csv").and_then(Reader::read_all) {
            Ok(draws) => assert_eq!(draws.values.len(), draws.count * draws.names.len()),
            Err(message) => assert!(message.starts_with("f.csv"), "{message}"),
        }
    }
}

#[test]
fn a_folder_stands_for_its_chains_in_order() {
    let folder = tempfile::tempdir().unwrap();
    assert!(files(&[folder.path()]).unwrap_err().contains("has no Stan CSV files"));
    for (name, text) in [
        ("chain_10.csv", CHAIN),
        ("chain_2.csv", CHAIN),
        ("chain_3.csv", "# stan_version_major = 2\n"),
        ("chain_2.txt", CHAIN),
        ("profile.csv", "name,thread_id\n"),
        ("latent.csv", "# stan_version_major = 2\nlp__,x,p_x,g_x\n"),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let expected = ["chain_2.csv", "chain_3.csv", "chain_10.csv"];
    assert_eq!(files(&[folder.path()]).unwrap(), expected.map(|name| folder.path().join(name)));
}

#[test]
fn reading_in_passes_gives_the_same_summaries() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("1.csv"), CHAIN).unwrap();
    std::fs::write(folder.path().join("2.csv"), CHAIN.replace("\n-4,", "\n-9,")).unwrap();
    let [one, several] = [1000, 1].map(|most| {
        let fit = Fit::open(&[folder.path()]).unwrap();
        let passes = fit.passes(&[], most).unwrap();
        (passes.len(), format!("{:?}", fit.summarise_in(&passes, &[0.5], 2).unwrap().overview))
    });
    assert_eq!((one.0, several.0, one.1), (1, 2, several.1));
}

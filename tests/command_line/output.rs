//! `--keep`, `--drop` and `--format`.

use std::fs;

use rand::{RngExt, SeedableRng};
use stannic::io::draws::{self, Format, Outline};
use stannic::model::Column;

use super::resume::{kill, start};
use super::{Folder, assert_mentions};

const SHORT: &str = "m.stan --data d.json --seed 3";
const SAMPLE: &str = "sample m.stan --data d.json --seed 3 --chains 2 --warmup 60";

fn read(folder: &Folder, name: &str) -> draws::Draws {
    draws::read(&folder.path(name)).unwrap()
}

/// All that two runs with one seed have in common, whatever their formats.
fn contents(folder: &Folder, name: &str) -> String {
    let draws::Draws { names, warmup, mean, values, comments, cut_short, .. } = read(folder, name);
    let comments: Vec<_> = comments.iter().filter(|line| !line.contains("seconds")).collect();
    format!("{:?}", (names, warmup, mean, values, comments, cut_short))
}

#[track_caller]
fn assert_same_fits(folder: &Folder, csv: &str, parquet: &str) {
    for id in 1..=2 {
        let wanted = contents(folder, &format!("{csv}/chain_{id}.csv"));
        assert!(contents(folder, &format!("{parquet}/chain_{id}.parquet")) == wanted);
    }
    assert_eq!(fs::read_dir(folder.path(parquet)).unwrap().count(), 3);
}

#[test]
fn every_method_writes_the_same_values_in_either_format_and_with_fewer_columns() {
    let folder = Folder::new();
    for (method, options, file) in [
        ("sample", "--chains 2 --warmup 60 --draws 30 --save-warmup", "chain_2"),
        ("optimize", "--save-iterations", "optimize"),
        ("laplace", "--draws 30", "laplace"),
        ("variational", "--draws 30", "variational"),
        ("pathfinder", "--draws 30", "pathfinder"),
        ("generate", "--fit sample-parquet", "chain_2"),
    ] {
        let line = format!("{method} {SHORT} {options} -o {method}");
        folder.succeed(&line);
        folder.succeed(&format!("{line}-parquet --format parquet"));
        let parquet = contents(&folder, &format!("{method}-parquet/{file}.parquet"));
        assert_eq!(parquet, contents(&folder, &format!("{method}/{file}.csv")));
        let summary = |fit: &str| folder.succeed(&format!("summary {method}{fit} --csv")).0;
        assert_eq!(summary("-parquet"), summary(""));

        folder.succeed(&format!("{line}-part --keep next"));
        let [whole, part] =
            ["", "-part"].map(|end| folder.draws(&format!("{method}{end}/{file}.csv")));
        let wanted = whole.names.iter().filter(|name| name.ends_with("__") || *name == "next");
        assert!(wanted.eq(&part.names));
        part.names.iter().for_each(|name| assert_eq!(part.column(name), whole.column(name)));
    }
    folder.succeed(&format!("laplace {SHORT} --mode optimize-parquet --no-jacobian --draws 5"));
    folder.succeed(&format!("optimize {SHORT} --init sample-parquet/chain_1.parquet"));
    let fitted = "generate_quantities fitted_params=sample-parquet/chain_1.parquet";
    folder.succeed(&format!("run m.stan {fitted} data file=d.json output file=text.parquet"));
    assert_eq!(read(&folder, "text.parquet").count, 90);
}

#[test]
fn names_are_checked_first_and_dropped_parameters_are_named_later() {
    let folder = Folder::new();
    assert_mentions(&folder.fail(&format!("{SAMPLE} --drop nex")), &["`nex`; is `next` meant?"]);
    assert_mentions(&folder.fail(&format!("{SAMPLE} --drop mu --variables mu")), &["left out"]);
    assert!(!folder.path("m-fit").exists());

    folder.succeed(&format!("{SAMPLE} --draws 5 --drop sigma,large -o fit"));
    folder.succeed(&format!("optimize {SHORT} --keep mu -o mode"));
    for line in ["generate --fit=fit", "laplace --mode mode"] {
        assert_mentions(&folder.fail(&format!("{line} {SHORT}")), &["its fit dropped `sigma`"]);
    }
    let (_, stderr) = folder.succeed(&format!("optimize {SHORT} --init fit"));
    assert_mentions(&stderr, &["its fit dropped `sigma`", "at random"]);
    let message = folder.fail(&format!("generate {SHORT} --fit fit --keep mu next"));
    assert_mentions(&message, &["only generated quantities", "`mu`"]);
}

#[test]
fn a_slip_in_reading_a_fit_is_given_its_cause() {
    let folder = Folder::new();
    let (table, _) =
        folder.succeed(&format!("{SAMPLE} --draws 1 --drop next --format parquet -o fit"));
    assert_mentions(&table, &["2 chains of 1 draw in"]);
    for (line, cause) in [
        ("summary fit --variables next", "told to leave `next` out"),
        ("report fit --replicates next", "told to leave `next` out"),
        ("loo fit --variable next[1]", "told to leave `next` out"),
        ("summary fit --variables mu,sigma", "spaces between names"),
        ("sample m.stan --data fit/chain_1.parquet", "the file is Parquet"),
    ] {
        assert_mentions(&folder.fail(line), &[cause]);
    }
}

#[test]
fn a_killed_or_finished_parquet_fit_resumes_to_the_same_draws() {
    let folder = Folder::new();
    let line = format!("{SAMPLE} --thin 2 --save-warmup --drop mu");
    folder.succeed(&format!("{line} --draws 4000 -o whole"));
    let often = "--checkpoint-every 0.004";
    let mut next = format!("{line} --draws 3000 --format parquet -o broken {often}");
    let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..8 {
        let child = start(&folder, &next, "broken/fit.checkpoint");
        std::thread::sleep(std::time::Duration::from_millis(rng.random_range(0..60)));
        kill(child);
        next = format!("resume broken {often}");
    }
    folder.succeed(&next);
    folder.succeed("resume broken/chain_1.parquet --draws 4000");
    assert_same_fits(&folder, "whole", "broken");

    folder.succeed(&format!("{line} --draws 4000 --format parquet --init 1 -o other"));
    fs::copy(folder.path("other/chain_2.parquet"), folder.path("broken/chain_2.parquet")).unwrap();
    assert_mentions(&folder.fail("resume broken --draws 5000"), &["chain_2", "no longer holds"]);
    assert!(folder.path("broken/chain_1.parquet").exists());
}

#[cfg(unix)]
#[test]
fn an_interrupt_or_a_full_disk_leaves_draws_that_are_read_and_resumed() {
    use std::process::Command;
    let folder = Folder::new();
    let mut limited = Command::new("sh");
    let line = format!("{SAMPLE} --draws 3000 --format parquet -o full");
    limited.args(["-c", &format!("ulimit -f 100; exec \"$0\" {line}")]);
    let output = limited.arg(env!("CARGO_BIN_EXE_stannic")).current_dir(folder.path("")).output();
    assert_mentions(&super::texts(output.unwrap(), 1).1, &["cannot write full/chain_"]);
    assert_mentions(&folder.succeed("summary full").1, &["was interrupted"]);
    folder.succeed("resume full");
    folder.succeed(&format!("{SAMPLE} --draws 3000 -o whole"));
    assert_same_fits(&folder, "whole", "full");

    let spool = "full/chain_2.spool";
    let mut child = start(&folder, "resume full --draws 2000000000 --threads 2", spool);
    // The file is made and removed once, to see whether it can be written.
    while fs::metadata(folder.path(spool)).map_or(0, |file| file.len()) < 300_000 {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    let signal = format!("kill -INT {}", child.id());
    assert!(Command::new("sh").args(["-c", &signal]).status().unwrap().success());
    child.wait_with_output().unwrap();
    let most = [1, 2].map(|id| read(&folder, &format!("full/chain_{id}.parquet")).count);
    let draws = most[0].max(most[1]) + 10;
    for fit in ["full", "whole"] {
        folder.succeed(&format!("resume {fit} --draws {draws}"));
    }
    assert_same_fits(&folder, "whole", "full");
}

#[test]
fn a_chain_is_never_counted_twice() {
    let folder = Folder::new();
    folder.succeed(&format!("{SAMPLE} --draws 20 --format parquet -o fit"));
    let draws = read(&folder, "fit/chain_1.parquet");
    let columns = draws.names.iter().map(|name| Column { name: name.clone(), integer: false });
    let outline = Outline { columns: columns.collect(), rows: 20, ..Outline::default() };
    draws::write(&folder.path("fit/chain_1.csv"), Format::Csv, &outline, &draws.values).unwrap();
    assert_mentions(&folder.succeed("summary fit").0, &["2 chains of 20"]);
    let both = "fit/chain_1.csv fit/chain_1.parquet";
    for line in [format!("summary {both}"), format!("generate {SHORT} --fit {both}")] {
        assert_mentions(&folder.fail(&line), &["hold the same draws"]);
    }

    folder.succeed(&format!("{SAMPLE} --draws 30 -o other"));
    fs::copy(folder.path("other/chain_1.csv"), folder.path("fit/chain_1.csv")).unwrap();
    assert_mentions(&folder.fail("summary fit"), &["from different runs"]);
    let line = format!("{SAMPLE} --draws 20 -o other --overwrite --format parquet");
    assert_mentions(&folder.fail(&format!("{line} --init other")), &["replace the input"]);
    folder.succeed(&line);
    assert!(!folder.path("other/chain_1.csv").exists());
}

/// Hides the metadata and the writer's name, which is what saving the table again comes to.
fn forget_metadata(folder: &Folder, name: &str) {
    let mut bytes = fs::read(folder.path(name)).unwrap();
    while let Some(at) = bytes.windows(7).position(|word| word == b"stannic") {
        bytes[at..at + 7].copy_from_slice(b"another");
    }
    fs::write(folder.path(name), bytes).unwrap();
}

#[test]
fn saved_warmup_stays_apart_in_a_file_that_has_lost_its_metadata() {
    let folder = Folder::new();
    folder.succeed(&format!("{SAMPLE} --draws 20 --thin 7 --save-warmup --format parquet -o fit"));
    let (name, summary) = ("fit/chain_2.parquet", folder.succeed("summary fit --csv").0);
    let before = read(&folder, name);
    forget_metadata(&folder, name);
    let after = read(&folder, name);
    assert!(after.header.settings.is_empty() && after.warmup.len() == 9 * after.names.len());
    assert_eq!(
        (after.names, after.warmup, after.values),
        (before.names, before.warmup, before.values)
    );
    assert_eq!(folder.succeed("summary fit --csv").0, summary);

    let column = |name: &str| Column { name: name.into(), integer: false };
    let columns = ["lp__", "warmup__", "x"].map(column).into();
    let outline = Outline { columns, rows: 2, ..Outline::default() };
    let write = |name: &str, format, values: [f64; 6]| {
        draws::write(&folder.path(name), format, &outline, &values).unwrap();
        forget_metadata(&folder, name);
    };
    write("moved.parquet", Format::Parquet, [-9.0, 1.0, 8.0, -1.0, 0.0, 2.0]);
    assert_eq!(read(&folder, "moved.parquet").values, [-1.0, 2.0]);
    write("sorted.parquet", Format::Parquet, [-1.0, 0.0, 2.0, -9.0, 1.0, 8.0]);
    assert_mentions(&folder.fail("summary sorted.parquet"), &["not one chain in order"]);
    write("copy.csv", Format::Csv, [-9.0, 1.0, 8.0, -1.0, 0.0, 2.0]);
    assert_mentions(&folder.fail("summary copy.csv"), &["`warmup__`", "remove the rows"]);
}

#[test]
fn tables_that_take_many_tiles_or_row_groups_come_back_as_they_were() {
    let folder = Folder::new();
    for (rows, width) in [(40_000, 3), (19, 2100)] {
        let column = |k: usize| Column { name: format!("x.{}", k + 1), integer: k % 3 == 1 };
        let outline =
            Outline { columns: (0..width).map(column).collect(), rows, ..Outline::default() };
        let value = |k: usize| if k.is_multiple_of(7) { f64::NAN } else { 50.0 - k as f64 };
        let values: Vec<f64> = (0..rows * width).map(value).collect();
        draws::write(&folder.path("a.parquet"), Format::Parquet, &outline, &values).unwrap();
        assert!(format!("{:?}", read(&folder, "a.parquet").values) == format!("{values:?}"));
    }
}

fn fixture() -> Folder {
    let folder = Folder(tempfile::tempdir().unwrap());
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/command_line/checkpoint_2");
    fs::create_dir(folder.path("fit")).unwrap();
    for file in fs::read_dir(fixture).unwrap().flatten() {
        fs::copy(file.path(), folder.path("fit").join(file.file_name())).unwrap();
    }
    folder
}

/// The fixture has the first formats of the spool and of Parquet, and the second of the checkpoint.
/// Each chain has two rows of warmup and five draws. It must never be made again.
#[test]
fn stored_parquet_and_spool_files_open_and_resume() {
    let folder = fixture();
    let before = ["fit/chain_1.spool", "fit/chain_2.parquet"].map(|name| read(&folder, name));
    folder.succeed("resume fit --draws 8");
    for (id, before) in (1..).zip(before) {
        assert_eq!(before.names[7..], ["mu", "count"]);
        assert_eq!((before.warmup.len(), before.count, before.cut_short), (2 * 9, 5, false));
        assert_eq!(before.header.setting("id"), Some(&*id.to_string()));
        assert_eq!(before.step_size, Some(before.row(0)[2]));
        before.rows().for_each(|row| assert!((row[0] + 0.5 * (row[7] - 3.0).powi(2)).abs() < 1e-9));
        let after = read(&folder, &format!("fit/chain_{id}.parquet"));
        assert!(after.count == 8 && after.values.starts_with(&before.values));
    }
}

#[test]
fn a_flipped_bit_gives_an_error_or_the_same_values() {
    let folder = fixture();
    let (path, whole) = (folder.path("fit/chain_2.parquet"), read(&folder, "fit/chain_2.parquet"));
    let bytes = fs::read(&path).unwrap();
    for at in (0..bytes.len()).step_by(3) {
        let mut damaged = bytes.clone();
        damaged[at] ^= 1 << (at % 8);
        fs::remove_file(&path).unwrap();
        fs::write(&path, damaged).unwrap();
        match draws::read(&path) {
            Ok(draws) => assert!([&*draws.warmup, &draws.values].concat().ends_with(&whole.values)),
            Err(message) => assert_mentions(&message, &["chain_2.parquet"]),
        }
    }
    fs::write(&path, &bytes[..bytes.len() / 2]).unwrap();
    assert_mentions(&folder.fail("summary fit"), &["chain_2.parquet is cut short"]);
}

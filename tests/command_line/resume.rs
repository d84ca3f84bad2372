//! Checkpoints, and `stannic resume`.

use std::fs;
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::Duration;

use rand::{RngExt, SeedableRng};

use super::{DATA, Folder, PROGRAM, assert_mentions};

const SHORT: &str = "sample m.stan --data d.json --seed 3 --chains 2 --warmup 100";
const ENDLESS: &str = "run m.stan data file=d.json random seed=3 sample num_samples=2000000000";

/// A file without the comments that vary from run to run.
fn lasting(folder: &Folder, name: &str) -> String {
    let varies =
        |line: &&str| ["seconds", "datetime", "file = "].iter().any(|part| line.contains(part));
    folder.read(name).split_inclusive('\n').filter(|line| !varies(line)).collect()
}

#[track_caller]
fn assert_same_fits(folder: &Folder, [first, second]: [&str; 2], chains: u32) {
    for id in 1..=chains {
        let [first, second] =
            [first, second].map(|fit| lasting(folder, &format!("{fit}/chain_{id}.csv")));
        assert!(first == second, "chain {id} differs");
    }
}

/// Starts a command, and returns once a file is there.
pub fn start(folder: &Folder, line: &str, awaited: &str) -> Child {
    let mut child =
        folder.command(line).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    while !folder.path(awaited).exists() && child.try_wait().unwrap().is_none() {
        sleep(Duration::from_millis(1));
    }
    child
}

pub fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn a_fit_killed_at_random_moments_resumes_to_the_same_files() {
    let folder = Folder::new();
    let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
    let often = "--checkpoint-every 0.004";
    for (index, options) in
        ["--thin 3 --save-warmup", "--metric dense_e --threads 1"].iter().enumerate()
    {
        let line = format!(
            "sample m.stan --data d.json --seed 3 --chains 3 --warmup 1500 --draws 1500 {options}"
        );
        let (whole, broken) = (format!("whole{index}"), format!("broken{index}"));
        let began = std::time::Instant::now();
        folder.succeed(&format!("{line} -o {whole}"));
        let (time, checkpoint) = (began.elapsed(), format!("{broken}/fit.checkpoint"));
        let mut next = format!("{line} -o {broken} {often}");
        for _ in 0..8 {
            let child = start(&folder, &next, &checkpoint);
            sleep(time.mul_f64(rng.random_range(0.0..0.3)));
            kill(child);
            next = format!("resume {broken} {often}");
        }
        folder.succeed(&next);
        assert_same_fits(&folder, [&whole, &broken], 3);
    }
}

#[test]
fn a_finished_fit_is_extended_wherever_it_has_moved() {
    let folder = Folder::new();
    folder.succeed(&format!("{SHORT} --thin 3 --draws 1000 -o whole"));
    folder.succeed(&format!("{SHORT} --thin 3 --draws 50 -o short"));
    fs::create_dir(folder.path("far")).unwrap();
    fs::rename(folder.path("short"), folder.path("far/away")).unwrap();
    assert_mentions(&folder.fail("resume far/away --draws 49"), &["--draws", "50"]);
    let (stdout, _) = folder.succeed("resume far/away --draws 1000");
    assert_mentions(&stdout, &["2 chains of 334 draws", "sigma"]);
    assert_same_fits(&folder, ["whole", "far/away"], 2);

    let finished = folder.read("far/away/chain_1.csv");
    fs::rename(folder.path("d.json"), folder.path("moved.json")).unwrap();
    fs::remove_file(folder.path("m.stan")).unwrap();
    assert_mentions(&folder.fail("resume far/away"), &["d.json", "--data"]);
    folder.succeed("resume far/away --data moved.json");
    assert_eq!(folder.read("far/away/chain_1.csv"), finished);
}

#[test]
fn a_changed_program_data_or_file_is_refused() {
    let folder = Folder::with_program("#include inner.stan");
    folder.write("inner.stan", PROGRAM);
    folder.write("d.json", DATA);
    folder.succeed(&format!("{SHORT} --draws 20"));
    let first_chain = folder.read("m-fit/chain_1.csv");
    for (file, from, to, part) in [
        ("m.stan", "#include", "functions {} #include", "program has changed"),
        ("inner.stan", "exponential(1)", "exponential(2)", "program has changed"),
        ("d.json", "3]", "4]", "data has changed"),
        ("m-fit/chain_2.csv", "1234567890", "1234567891", "no longer holds"),
    ] {
        let text = folder.read(file);
        folder.write(file, &text.replace(from, to));
        assert_mentions(&folder.fail("resume m-fit --draws 40"), &[file, part]);
        folder.write(file, &text);
    }
    let path = folder.path("m-fit/fit.checkpoint");
    let bytes = fs::read(&path).unwrap();
    let opening = b"stannic checkpoint 1".len();
    for (damaged, part) in [
        (bytes[..bytes.len() - 1].to_vec(), "damaged"),
        ([b"stannic checkpoint 3", &bytes[opening..]].concat(), "later release"),
        (b"notes".to_vec(), "not a checkpoint"),
    ] {
        fs::write(&path, damaged).unwrap();
        assert_mentions(&folder.fail("resume m-fit --draws 40"), &["fit.checkpoint", part]);
    }
    assert_eq!(folder.read("m-fit/chain_1.csv"), first_chain);
}

/// The fixture is marked as of an earlier release. One of its chains has finished, one is in warmup,
/// and two have yet to start, with a low-rank and a dense metric. It must never be made again.
#[test]
fn a_checkpoint_of_the_first_format_resumes() {
    let folder = Folder::new();
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/command_line/checkpoint_1");
    for file in fs::read_dir(fixture).unwrap().flatten() {
        fs::copy(file.path(), folder.path("").join(file.file_name())).unwrap();
    }
    let before = folder.draws("a_1.csv").rows;
    let (_, stderr) = folder.succeed("resume a.checkpoint --draws 400");
    assert_mentions(&stderr, &["stannic 0.0.1", "will differ", "warmup begins again"]);
    assert_eq!(folder.draws("a_1.csv").rows[..5], before);
    for id in 1..=4 {
        let draws = folder.draws(&format!("a_{id}.csv"));
        let (mean, sd) = draws.mean_and_sd("x.2");
        assert!(draws.rows.len() == 400 && (mean - 3.0).abs() < 3.0 && (sd - 10.0).abs() < 2.5);
    }
    assert!(!folder.succeed("resume a.checkpoint").1.contains("will differ"));
}

#[test]
fn a_short_run_leaves_no_checkpoint_among_a_clients_files() {
    let folder = Folder::new();
    folder.succeed("run m.stan data file=d.json sample num_samples=5");
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 3);
    assert_mentions(&folder.fail("resume output.csv"), &["no checkpoint"]);
    folder.succeed(&format!("{SHORT} --draws 5 --no-checkpoint"));
    assert_mentions(&folder.fail("resume m-fit"), &["no checkpoint"]);
}

#[test]
fn a_running_fit_is_not_resumed() {
    let folder = Folder::new();
    let child = start(&folder, &format!("{ENDLESS} thin=1000"), "output.csv");
    let output = folder.command("resume output.checkpoint --draws 10").output();
    kill(child);
    assert_mentions(&super::texts(output.unwrap(), 1).1, &["still running"]);
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_whole_rows_and_a_checkpoint() {
    use std::os::unix::process::ExitStatusExt;
    for (signal, number) in [("INT", 2), ("TERM", 15)] {
        let folder = Folder::new();
        let files = "adapt save_metric=1 output diagnostic_file=g.csv save_cmdstan_config=1";
        let child = start(&folder, &format!("{ENDLESS} {files}"), "g.csv");
        let sent = std::process::Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", child.id())])
            .status();
        assert!(sent.unwrap().success());
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.signal(), Some(number));
        assert_mentions(
            &String::from_utf8_lossy(&output.stderr),
            &["stannic resume output.checkpoint"],
        );
        let rows = folder.draws("output.csv").rows.len();
        assert!(folder.read("output.csv").ends_with(",1234567890\n"));
        assert_eq!(folder.draws("g.csv").rows.len(), rows);

        let total = rows + 50;
        folder.succeed(&format!("resume output.csv --draws {total}"));
        assert_mentions(
            &folder.read("output_config.json"),
            &[&format!("\"num_samples\": {total},")],
        );
        let names = ["output.csv", "g.csv", "output_metric.json"];
        let resumed = names.map(|name| lasting(&folder, name));
        folder.succeed(&format!("{} {files}", ENDLESS.replace("2000000000", &total.to_string())));
        assert!(resumed == names.map(|name| lasting(&folder, name)));
        assert!(!folder.path("output.checkpoint").exists());
    }
}

#[cfg(unix)]
#[test]
fn a_disk_that_fills_leaves_whole_rows_and_a_fit_that_resumes() {
    let folder = Folder::new();
    let line = format!("{SHORT} --draws 3000");
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", &format!("ulimit -f 200; exec \"$0\" {line} -o full")]);
    let output = limited.arg(env!("CARGO_BIN_EXE_stannic")).current_dir(folder.path("")).output();
    assert_mentions(&super::texts(output.unwrap(), 1).1, &["cannot write full/chain_"]);
    assert!(folder.read("full/chain_1.csv").ends_with(",1234567890\n"));
    folder.succeed("resume full");
    folder.succeed(&format!("{line} -o whole"));
    assert_same_fits(&folder, ["whole", "full"], 2);
}

#[cfg(unix)]
#[test]
fn a_folder_takes_one_command_at_a_time() {
    let folder = Folder::new();
    let endless = "sample m.stan --data d.json --chains 1 --warmup 2000000000 -o fit";
    let child = start(&folder, endless, "fit/fit.checkpoint");
    let outputs = ["sample", "sample --overwrite", "optimize --overwrite"]
        .map(|command| folder.command(&format!("{command} m.stan --data d.json -o fit")).output());
    kill(child);
    for output in outputs {
        assert_mentions(&super::texts(output.unwrap(), 1).1, &["fit is in use"]);
    }
    folder.succeed("optimize m.stan --data d.json -o fit --overwrite");
    assert_eq!(fs::read_dir(folder.path("fit")).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn an_overwritten_fit_keeps_its_checkpoint_through_the_new_warmup() {
    use std::io::{BufRead, BufReader};
    let folder = Folder::new();
    folder.succeed(&format!("{SHORT} --draws 20 -o fit"));
    folder.write("loud.stan", "parameters { real x; } model { print(x); x ~ normal(0, 1); }");
    let line = "sample loud.stan --chains 1 --warmup 2000000000 --checkpoint-every 0.001";
    let mut command = folder.command(&format!("{line} -o fit --overwrite"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut printed = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(printed.nth(2000).is_some());
    let signal = format!("kill -INT {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &signal]).status().unwrap().success());
    printed.for_each(drop);
    let stderr = child.wait_with_output().unwrap().stderr;
    assert_mentions(&String::from_utf8_lossy(&stderr), &["the earlier fit is as it was"]);
    folder.succeed("resume fit/chain_2.csv --draws 30");
    assert_eq!(folder.draws("fit/chain_1.csv").column("mu").len(), 30);
}

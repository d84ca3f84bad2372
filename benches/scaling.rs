//! Load time, gradient time and peak memory of the programs in `benches/programs`, as their data grow.
//!
//! `cargo bench` runs them all, and `cargo bench -- ar1` those whose name holds that word. Each
//! case runs in a process of its own, so that the peak is its own. The simulated data stay in
//! `target/tmp`, for comparison with other engines.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, thread};

use rand::RngExt;
use rand_distr::StandardNormal;
use stannic::infer::{LogDensity, Purpose, Rng, stream};
use stannic::model::{Model, Options};
use stannic::syntax::Sources;
use stannic::{check, eval};

/// Each program, and the data that it reads.
const PROGRAMS: [(&str, &str); 5] = [
    ("logistic", "logistic"),
    ("logistic_loop", "logistic"),
    ("latent_ar1", "series"),
    ("occupancy", "occupancy"),
    ("regression", "regression"),
];
const OBSERVATIONS: [usize; 4] = [100, 10_000, 100_000, 1_000_000];

fn main() -> io::Result<()> {
    let words: Vec<String> = env::args().skip(1).filter(|word| word != "--bench").collect();
    if let [case, program, data] = &words[..]
        && case == "--case"
    {
        let (program, data) = (PathBuf::from(program), PathBuf::from(data));
        let thread = thread::Builder::new()
            .stack_size(eval::STACK_SIZE)
            .spawn(move || measure(&program, &data))?;
        thread.join().expect("the case runs");
        return Ok(());
    }
    println!(
        "{:<14} {:>12} {:>9} {:>14} {:>14} {:>8}",
        "program", "observations", "load (s)", "gradient (us)", "on 2 threads", "peak MB"
    );
    for (name, kind) in
        PROGRAMS.into_iter().filter(|(name, _)| words.iter().all(|word| name.contains(word)))
    {
        for size in OBSERVATIONS {
            let data = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{kind}_{size}.json"));
            if !data.exists() {
                simulate(kind, size, &data)?;
            }
            print!("{name:<14} {size:>12} ");
            io::stdout().flush()?;
            let program =
                Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("benches/programs/{name}.stan"));
            assert!(
                Command::new(env::current_exe()?)
                    .arg("--case")
                    .arg(program)
                    .arg(data)
                    .status()?
                    .success()
            );
        }
    }
    Ok(())
}

/// Loading runs from the two files to the first gradient.
fn measure(program: &Path, data: &Path) {
    let start = Instant::now();
    let program = check::compile(Sources::load(program, &[]).unwrap()).unwrap().program;
    let data = stannic::io::data::read(data).unwrap();
    let model = Model::new(program, data, Options { seed: 1, optimise: true }).unwrap();
    let mut density = model.density(true).unwrap();
    let mut rng = stream(1, 1, Purpose::Inits);
    let point: Vec<f64> = (0..model.dimension()).map(|_| rng.random_range(-0.5..0.5)).collect();
    seconds_each(&mut density, &point, 1);
    let load = start.elapsed().as_secs_f64();
    let [on_one, on_two] = [1, 2].map(|threads| {
        density.set_threads(threads);
        let calls = 1 + (0.03 / seconds_each(&mut density, &point, 3)) as u32;
        let mut rounds: Vec<f64> =
            (0..7).map(|_| seconds_each(&mut density, &point, calls)).collect();
        rounds.sort_by(f64::total_cmp);
        1e6 * rounds[3]
    });
    let peak = peak_megabytes().map_or("unknown".to_owned(), |peak| peak.to_string());
    println!("{load:>9.3} {on_one:>14.2} {on_two:>14.2} {peak:>8}");
}

fn seconds_each(density: &mut impl LogDensity, point: &[f64], calls: u32) -> f64 {
    let mut gradient = point.to_vec();
    let start = Instant::now();
    for _ in 0..calls {
        assert!(density.gradient(point, &mut gradient).is_ok_and(f64::is_finite));
    }
    start.elapsed().as_secs_f64() / f64::from(calls)
}

/// Linux only.
fn peak_megabytes() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes: u64 = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?
        .split_whitespace()
        .next()?
        .parse()
        .ok()?;
    Some(kilobytes / 1024)
}

/// Data of the right shape. They are noise, since no timing depends on an effect.
fn simulate(kind: &str, size: usize, path: &Path) -> io::Result<()> {
    type Draw = fn(&mut Rng) -> String;
    let real: Draw = |rng| format!("{:.6}", rng.sample::<f64, _>(StandardNormal));
    let flag: Draw = |rng| u8::from(rng.random_bool(0.2)).to_string();
    let group: Draw = |rng| rng.random_range(1..=100).to_string();
    let sites = size / 4;
    let (sizes, arrays) = match kind {
        "series" => (vec![("N", size)], vec![("y", vec![size], real)]),
        "occupancy" => (
            vec![("sites", sites), ("visits", 4)],
            vec![
                ("habitat", vec![sites, 3], real),
                ("effort", vec![sites, 4], real),
                ("weather", vec![sites, 4], real),
                ("seen", vec![sites, 4], flag),
            ],
        ),
        _ => (
            vec![("N", size), ("K", 20), ("J", 100)],
            vec![
                ("X", vec![size, 20], real),
                ("group", vec![size], group),
                ("y", vec![size], if kind == "logistic" { flag } else { real }),
            ],
        ),
    };
    let (mut file, mut rng) = (BufWriter::new(File::create(path)?), stream(1, 1, Purpose::Output));
    let sizes: Vec<String> =
        sizes.iter().map(|(name, size)| format!("\"{name}\":{size}")).collect();
    write!(file, "{{{}", sizes.join(","))?;
    for (name, dims, draw) in arrays {
        write!(file, ",\n\"{name}\":")?;
        write_array(&mut file, &dims, &mut || draw(&mut rng))?;
    }
    writeln!(file, "}}")?;
    file.flush()
}

fn write_array(
    file: &mut impl Write,
    dims: &[usize],
    draw: &mut dyn FnMut() -> String,
) -> io::Result<()> {
    let Some((&len, inner)) = dims.split_first() else { return file.write_all(draw().as_bytes()) };
    for i in 0..len {
        file.write_all(if i == 0 { b"[" } else { b"," })?;
        write_array(file, inner, draw)?;
    }
    file.write_all(b"]")
}

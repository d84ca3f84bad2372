use rand::{RngExt, SeedableRng};

use super::table::estimate;
use super::*;

/// Two chains of 1000 uniform draws of `lp__`, `a[1..100]` and `b`, after `change` to each row.
fn overview(change: impl Fn(usize, &mut [f64])) -> Overview {
    let mut names = ["lp__", "treedepth__", "divergent__"].map(String::from).to_vec();
    names.extend((1..=100).map(|index| format!("a.{index}")).chain(["b".into()]));
    let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
    let mut values: Vec<f64> = (0..2000 * names.len()).map(|_| rng.random()).collect();
    for (draw, row) in values.chunks_exact_mut(names.len()).enumerate() {
        (row[1], row[2]) = (3.0, 0.0);
        change(draw, row);
    }
    let chains: Vec<&[f64]> = values.chunks(1000 * names.len()).collect();
    Overview::new(
        &names.iter().map(String::as_str).collect::<Vec<_>>(),
        &(0..names.len()).collect::<Vec<_>>(),
        &chains,
        1,
    )
}

fn first_words(table: &str) -> Vec<&str> {
    table.lines().skip(1).filter_map(|line| line.split(' ').next()).collect()
}

#[test]
fn the_table_is_short_and_reaches_every_variable() {
    let overview = overview(|_, _| {});
    let table = overview.table(&[]);
    assert_eq!(first_words(&table)[27..30], ["a[27]", "a[28]", "b"]);
    assert!(table.ends_with("(30 of 102 columns are shown)\n"));
    assert_eq!(first_words(&overview.table(&["b".into(), "a[1]".into()])), ["a[1]", "b"]);
    assert_eq!(first_words(&overview.table(&["a".into()])).len(), 100);
    assert_eq!(overview.warnings(10), [""; 0]);
}

#[test]
fn warnings_cover_the_columns_that_the_table_leaves_out() {
    let overview = overview(|draw, row| {
        row[3 + 76] += (draw / 1000) as f64;
        if draw % 500 == 0 {
            (row[1], row[2], row[3 + 89]) = (10.0, 1.0, f64::NAN);
        }
    });
    let expected = [
        "4 of 2000 transitions diverged",
        "4 of 2000 transitions stopped at the maximum tree depth of 10",
        "R-hat is above 1.01 in 1 of 102 columns (worst: a[77], ",
        "the effective sample size is below 200 in 1 of 102 columns (worst: a[77], ",
        "some draws are NaN or infinite in 1 of 102 columns (first: a[90])",
    ];
    let warnings = overview.warnings(10);
    assert_eq!(warnings.len(), expected.len());
    for (warning, start) in warnings.iter().zip(expected) {
        assert!(warning.starts_with(start), "{warning}");
    }
}

#[test]
fn names_and_numbers_read_as_people_write_them() {
    let names = ["x", "m.2.1", "w.3.real", "t.1:2.4"].map(bracketed);
    assert_eq!(names, ["x", "m[2,1]", "w[3].real", "t[1].2[4]"]);
    let cases = [(-1234.567, 20.0), (0.123_456, 0.004), (3e-9, 1e-9), (0.0, 0.0), (7.0, 0.0)];
    let shown = cases.map(|(value, sd)| estimate(value, sd));
    assert_eq!(shown, ["-1234.57", "0.1235", "3.000e-9", "0", "7.00"]);
}

/// Four chains of 501 rows, from a congruential generator that is easy to repeat elsewhere.
/// The columns are noise, slow and alternating autoregressions, counts with many ties, and
/// noise whose location and whose scale depend on the chain.
fn chains() -> Vec<Vec<f64>> {
    let mut state: u64 = 1;
    let mut noise = move || {
        state = state * 48_271 % 2_147_483_647;
        state as f64 / 2_147_483_647.0 - 0.5
    };
    let chain = |chain: u8| {
        let (mut slow, mut alternating, chain) = (0.0, 0.0, f64::from(chain));
        let row = |_| {
            slow = 0.98 * slow + noise();
            alternating = -0.4 * alternating + noise();
            let count = (6.0 * noise() + 6.0 * noise()).floor();
            [noise(), slow, alternating, count, noise() + 0.1 * chain, noise() * (1.0 + chain)]
        };
        (0..501).flat_map(row).collect()
    };
    (0..4).map(chain).collect()
}

#[test]
fn statistics_agree_with_the_posterior_package() {
    let chains = chains();
    for line in include_str!("posterior.txt").lines().skip(1) {
        let numbers: Vec<f64> = line.split(' ').map(|word| word.parse().unwrap()).collect();
        let [count, draws, column] = [0, 1, 2].map(|index| numbers[index] as usize);
        let chains: Vec<&[f64]> = chains[..count].iter().map(|rows| &rows[..6 * draws]).collect();
        let Summary { mean, sd, mad, mcse_mean, quantiles, ess_bulk, ess_tail, r_hat } =
            summarise(&chains, 6, &[0.05], 1).remove(column);
        let found = [mean, sd, mad, quantiles[0], mcse_mean, ess_bulk, ess_tail, r_hat];
        let close =
            |(x, y): (&f64, &f64)| (x - y).abs() <= 1e-8 * y.abs() || x.is_nan() && y.is_nan();
        assert!(found.iter().zip(&numbers[3..]).all(close), "{found:?} is not {line}");
    }
}

#[test]
fn slow_energy_and_a_stuck_chain_are_warned_of() {
    let rows: Vec<f64> = (0..40).flat_map(|draw| [-1.0, f64::from(draw)]).collect();
    let overview = Overview::new(&["lp__", "energy__"], &[0, 1], &[&rows], 1);
    // The energy has 39 steps of one, and the variance of 0, 1, ..., 39.
    assert!((overview.chains[0].e_bfmi - 39.0 / 40.0 / (40.0 * 41.0 / 12.0)).abs() < 1e-15);
    let warnings = overview.warnings(10);
    assert!(warnings[0].starts_with("E-BFMI is below 0.3 in 1 of 1 chains (worst: 0.01)"));
    assert!(warnings[1].starts_with("lp__ never changes in 1 of 1 chains"));
}

#[test]
fn variables_are_picked_whole_or_in_part_in_either_spelling() {
    let columns = ["beta.1.1", "beta.2.1", "beta.1.2", "beta.11.1", "beta2", "t:1"];
    let picked = |selection: &str| select(&columns, &[selection.into()]);
    assert_eq!(picked("beta"), Ok(vec![0, 1, 2, 3]));
    assert_eq!(picked("beta[1]"), Ok(vec![0, 2]));
    assert_eq!((picked("beta[2, 1]"), picked("t.1")), (Ok(vec![1]), Ok(vec![5])));
    assert!(picked("bta").unwrap_err().ends_with("`bta`; is `beta` meant?"));
}

#[test]
fn threads_do_not_change_the_answers() {
    let chains = chains();
    let chains: Vec<&[f64]> = chains.iter().map(Vec::as_slice).collect();
    assert_eq!(summarise(&chains, 30, &[0.5], 3), summarise(&chains, 30, &[0.5], 1));
}

#[test]
fn degenerate_columns_have_no_diagnostics() {
    let of = |values: &[f64]| summarise(&[values], 1, &[0.5], 1).remove(0);
    let ending_in = |last| [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, last];
    let columns: [&[f64]; 5] = [&[], &[1.0], &[1.0, 2.0], &[0.1; 50], &ending_in(f64::NAN)];
    for Summary { ess_bulk, ess_tail, r_hat, .. } in columns.map(of) {
        assert!(ess_bulk.is_nan() && ess_tail.is_nan() && r_hat.is_nan());
    }
    assert_eq!((of(&[0.1; 50]).mean, of(&[0.1; 50]).sd), (0.1, 0.0));
    let (infinite, finite) = (of(&ending_in(f64::INFINITY)), of(&ending_in(99.0)));
    assert_eq!((infinite.quantiles, infinite.r_hat), (vec![4.0], finite.r_hat));
    assert!(infinite.mcse_mean.is_nan() && infinite.ess_tail.is_nan());
}

//! CmdStan's arguments, as a tree. Parsing, defaults, the echo and the help all come from it.
//! Each method declares its own branch, with the constructors here.

use super::{
    diagnose, generate_quantities, laplace, log_prob, optimize, pathfinder, sample, variational,
};

/// One argument, or a group of them.
#[derive(Clone, Copy)]
pub struct Argument {
    pub name: &'static str,
    pub kind: Kind,
    pub default: &'static str,
    pub help: &'static str,
}

#[derive(Clone, Copy)]
pub enum Kind {
    /// A bare word that makes its members available.
    Group(&'static [Argument]),
    /// Takes the name of one of these groups, and makes its members available.
    Choice(&'static [Argument]),
    /// A whole number from the first to the second.
    Integer(i64, i64),
    /// A finite real that passes the test, which the words describe.
    Real(fn(f64) -> bool, &'static str),
    Boolean,
    Text,
}

const MOST: i64 = i32::MAX as i64;
pub const COUNT: Kind = Kind::Integer(0, MOST);
pub const POSITIVE_COUNT: Kind = Kind::Integer(1, MOST);
pub const POSITIVE: Kind = Kind::Real(|value| value > 0.0, "a number above 0");
pub const RATE: Kind =
    Kind::Real(|value| value > 0.0 && value < 1.0, "a number above 0 and below 1");
pub const FRACTION: Kind = Kind::Real(|value| (0.0..=1.0).contains(&value), "a number from 0 to 1");

pub const fn value(
    name: &'static str,
    kind: Kind,
    default: &'static str,
    help: &'static str,
) -> Argument {
    Argument { name, kind, default, help }
}

pub const fn group(
    name: &'static str,
    members: &'static [Argument],
    help: &'static str,
) -> Argument {
    value(name, Kind::Group(members), "", help)
}

/// The members of one group, followed by those of another.
pub const fn joined<const N: usize>(first: &[Argument], second: &[Argument]) -> [Argument; N] {
    let mut all = [first[0]; N];
    let (start, end) = all.split_at_mut(first.len());
    start.copy_from_slice(first);
    end.copy_from_slice(second);
    all
}

pub const ROOT: &[Argument] = &[
    value("method", Kind::Choice(METHODS), "sample", "what to do; `method=` may be left out"),
    value("id", COUNT, "1", "the first chain's id, which selects its random streams"),
    group(
        "data",
        &[value("file", Kind::Text, "", "a JSON, CSV or R dump file")],
        "the program's data",
    ),
    value("init", Kind::Text, "2", "a file of initial values, a fit, or a radius to draw them in"),
    group("random", RANDOM, "random numbers"),
    group("output", OUTPUT, "files and console"),
    value("num_threads", Kind::Integer(-1, MOST), "1", "chains or paths at once; -1 for all cores"),
];

const METHODS: &[Argument] = &[
    group("sample", sample::ARGUMENTS, "draw from the posterior"),
    group("optimize", optimize::ARGUMENTS, "find a mode"),
    group("laplace", laplace::ARGUMENTS, "draw from a normal approximation at a mode"),
    group("variational", variational::ARGUMENTS, "draw from a variational approximation"),
    group("pathfinder", pathfinder::ARGUMENTS, "draw from approximations along optimisation paths"),
    group("generate_quantities", generate_quantities::ARGUMENTS, "generate for earlier draws"),
    group("diagnose", diagnose::ARGUMENTS, "compare the gradient with finite differences"),
    group("log_prob", log_prob::ARGUMENTS, "the log density and its gradient at given points"),
];

const RANDOM: &[Argument] =
    &[value("seed", Kind::Integer(-1, u32::MAX as i64), "-1", "-1 picks one, which is recorded")];

const OUTPUT: &[Argument] = &[
    value("file", Kind::Text, "output.csv", "the CSV file, or one per chain with commas between"),
    value("diagnostic_file", Kind::Text, "", "a record of the method's work"),
    value("refresh", COUNT, "100", "iterations between progress lines; 0 for none"),
    value("sig_figs", Kind::Integer(-1, 18), "8", "significant figures of reals; -1 for 8"),
    value("profile_file", Kind::Text, "profile.csv", "times of `profile` blocks"),
    value("save_cmdstan_config", Kind::Boolean, "0", "write the arguments as JSON"),
];

//! CmdStan's arguments, as a tree. Parsing, defaults, the echo and the help all come from it.
//! Each method declares its own branch, with the constructors here.

use super::sample;

/// One argument, or a group of them.
pub struct Argument {
    pub name: &'static str,
    pub kind: Kind,
    pub default: &'static str,
    pub help: &'static str,
    /// If false, only the default is accepted; an option of a choice cannot be chosen.
    pub implemented: bool,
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
    Argument { name, kind, default, help, implemented: true }
}

pub const fn group(
    name: &'static str,
    members: &'static [Argument],
    help: &'static str,
) -> Argument {
    value(name, Kind::Group(members), "", help)
}

pub const fn unavailable(argument: Argument) -> Argument {
    Argument { implemented: false, ..argument }
}

pub const ROOT: &[Argument] = &[
    value("method", Kind::Choice(METHODS), "sample", "what to do; `method=` may be left out"),
    value("id", COUNT, "1", "the first chain's id, which selects its random streams"),
    group("data", &[value("file", Kind::Text, "", "a JSON file")], "the program's data"),
    value("init", Kind::Text, "2", "a JSON file of initial values, or a radius to draw them in"),
    group("random", RANDOM, "random numbers"),
    group("output", OUTPUT, "files and console"),
    value("num_threads", Kind::Integer(-1, MOST), "1", "chains to run at once; -1 for all cores"),
];

const METHODS: &[Argument] = &[
    group("sample", sample::ARGUMENTS, "draw from the posterior"),
    group("log_prob", LOG_PROB, "the log density and its gradient at given points"),
    unavailable(group("optimize", &[], "find a mode")),
    unavailable(group("laplace", &[], "draw from a normal approximation at a mode")),
    unavailable(group("variational", &[], "variational inference")),
    unavailable(group("pathfinder", &[], "approximate draws from optimisation paths")),
    unavailable(group("generate_quantities", &[], "generated quantities for earlier draws")),
    unavailable(group("diagnose", &[], "compare the gradient with finite differences")),
];

const LOG_PROB: &[Argument] = &[
    value("unconstrained_params", Kind::Text, "", "a JSON file with points under `params_r`"),
    value("constrained_params", Kind::Text, "", "a JSON file with a value for each parameter"),
    value("jacobian", Kind::Boolean, "1", "include the Jacobian of the constraints"),
];

const RANDOM: &[Argument] =
    &[value("seed", Kind::Integer(-1, u32::MAX as i64), "-1", "-1 picks one, which is recorded")];

const OUTPUT: &[Argument] = &[
    value("file", Kind::Text, "output.csv", "the CSV file, or one per chain with commas between"),
    unavailable(value("diagnostic_file", Kind::Text, "", "positions, momenta and gradients")),
    value("refresh", COUNT, "100", "iterations between progress lines; 0 for none"),
    value("sig_figs", Kind::Integer(-1, 18), "8", "significant figures of reals; -1 for 8"),
    value("profile_file", Kind::Text, "profile.csv", "times of `profile` blocks"),
    value("save_cmdstan_config", Kind::Boolean, "0", "write the arguments as JSON"),
];

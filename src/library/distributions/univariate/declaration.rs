//! The form in which a distribution is declared.

use super::density::Density;
use super::tails::Tail;
use crate::graph::Result;
use crate::library::Rng;
use crate::library::domain::Domain;
use crate::value::Real;

/// One element of each argument: the variate, then the parameters. Spare places hold NaN.
pub type Point = [Real; 4];

#[derive(Clone, Copy)]
pub struct Distribution {
    /// The variate, then the parameters.
    pub arguments: &'static [Argument],
    /// Checks what the arguments must satisfy among themselves. A draw has no variate.
    pub relation: Option<fn(Purpose, Point) -> Result<()>>,
    /// Whether Stan checks the other arguments when one is an empty container.
    pub checks_beside_empty: bool,
    pub density: fn(&mut Density, Point),
    /// The cdf is 0 up to and at the first edge, and 1 from the second on.
    pub edges: fn(Point) -> [Real; 2],
    /// The log probability of a tail, between the edges.
    pub log_tail: fn(Tail, Point) -> Real,
    /// The cdf itself, where that is better than the exponential of its logarithm.
    pub cdf: Option<fn(Point) -> Real>,
    /// A draw, given the parameters.
    pub draw: fn(&mut Rng, [f64; 3]) -> Result<f64>,
}

impl Distribution {
    /// What a declaration leaves out. No row reads the formulas of a distribution that lacks them.
    pub const ON_THE_LINE: Distribution = Distribution {
        arguments: &[],
        relation: None,
        checks_beside_empty: true,
        density: |_, _| {},
        edges: |_| [Real::NEG_INFINITY, Real::INFINITY],
        log_tail: |_, _| Real::NAN,
        cdf: None,
        draw: |_, _| Ok(f64::NAN),
    };
    /// The same, with a cdf that starts at zero.
    pub const ABOVE_ZERO: Distribution =
        Distribution { edges: |_| [Real::ZERO, Real::INFINITY], ..Self::ON_THE_LINE };
    /// The same, with mass at zero.
    pub const ON_COUNTS: Distribution =
        Distribution { edges: |_| [Real::new(-1.0), Real::INFINITY], ..Self::ON_THE_LINE };
}

/// Stan's functions of one distribution do not all accept the same arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Density,
    Cdf,
    Draw,
}

#[derive(Clone, Copy)]
pub struct Argument {
    /// As in messages: "the scale".
    pub name: &'static str,
    domains: [Domain; 3],
    /// Whether the log density is certainly not finite outside the domain, so long as the terms
    /// that hold this argument are kept.
    pub implied: bool,
}

impl Argument {
    pub const fn new(name: &'static str, domain: Domain) -> Argument {
        Argument { name, domains: [domain; 3], implied: false }
    }

    pub const fn implied(mut self) -> Argument {
        self.implied = true;
        self
    }

    pub const fn in_cdf(mut self, domain: Domain) -> Argument {
        self.domains[Purpose::Cdf as usize] = domain;
        self
    }

    pub const fn in_draw(mut self, domain: Domain) -> Argument {
        self.domains[Purpose::Draw as usize] = domain;
        self
    }

    pub fn domain(&self, purpose: Purpose) -> Domain {
        self.domains[purpose as usize]
    }
}

pub const fn variate(domain: Domain) -> Argument {
    Argument::new("the variate", domain)
}

pub const fn positive(name: &'static str) -> Argument {
    Argument::new(name, Domain::POSITIVE_FINITE)
}

pub const LOCATION: Argument = Argument::new("the location", Domain::FINITE).implied();
/// For a density that holds the logarithm of its scale.
pub const SCALE: Argument = positive("the scale").implied();
/// As [`SCALE`], where Stan lets it be infinite.
pub const WIDE_SCALE: Argument =
    Argument::new("the scale", Domain::POSITIVE).in_draw(Domain::POSITIVE_FINITE).implied();
pub const SHAPE: Argument = positive("the shape");
pub const FIRST_SHAPE: Argument = positive("the first shape");
pub const SECOND_SHAPE: Argument = positive("the second shape");
pub const RATE: Argument = positive("the inverse scale");
pub const PRECISION: Argument = positive("the precision");
pub const FREEDOM: Argument = positive("the number of degrees of freedom");
/// A count has a cdf below zero, but no mass function.
pub const COUNT: Argument = variate(Domain::NON_NEGATIVE).in_cdf(Domain::NOT_NAN);

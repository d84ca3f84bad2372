//! Lifts a [`Distribution`] to a call, whose arguments may be scalars or containers of one length.

use super::declaration::{Distribution, Point, Purpose};
use super::density::{ALL, Density};
use super::tails::Tail;
use crate::graph::{Fault, Result, Sum};
use crate::library::Call;
use crate::value::{Real, Scalar, Value};

/// The arguments of a call, whose sizes and domains have been checked.
struct Columns<'a> {
    /// A column of one number stands for every element.
    columns: [&'a [Real]; 4],
    length: usize,
}

impl<'a> Columns<'a> {
    #[inline]
    fn checked(call: &Call<'a>, of: &Distribution, purpose: Purpose) -> Result<Columns<'a>> {
        let first = usize::from(purpose == Purpose::Draw);
        let declared = &of.arguments[first..];
        let mut columns: [&[Real]; 4] = [&[Real::NAN]; 4];
        let mut sized: Option<(&str, usize)> = None;
        for (k, (value, argument)) in call.arguments.iter().zip(declared).enumerate() {
            columns[first + k] = value.reals();
            if !value.is_scalar() {
                let own = (argument.name, value.reals().len());
                same_length(*sized.get_or_insert(own), own)?;
            }
        }
        let columns = Columns { columns, length: sized.map_or(1, |(_, length)| length) };
        if columns.length == 0 && !of.checks_beside_empty {
            return Ok(columns);
        }
        let self_checking = purpose == Purpose::Density && call.feeds_target && columns.length > 0;
        for (k, (value, argument)) in call.arguments.iter().zip(declared).enumerate() {
            let skip_traced = self_checking && argument.implied && call.parameters >> k & 1 == 1;
            argument.domain(purpose).check_all(argument.name, value, skip_traced)?;
        }
        if let Some(relation) = of.relation {
            columns.points().try_for_each(|point| relation(purpose, point))?;
        }
        Ok(columns)
    }

    #[inline]
    fn point(&self, i: usize) -> Point {
        let at = |k: usize| self.columns[k][i.min(self.columns[k].len() - 1)];
        [at(0), at(1), at(2), at(3)]
    }

    #[inline]
    fn points(&self) -> impl Iterator<Item = Point> {
        (0..self.length).map(|i| self.point(i))
    }
}

/// Fails unless two named containers have one length.
pub fn same_length((first, expected): (&str, usize), (second, found): (&str, usize)) -> Result<()> {
    if expected == found {
        return Ok(());
    }
    Err(Fault::fatal(format!(
        "{first} has size {expected} and {second} has size {found}, but they must have one size"
    )))
}

pub fn log_density(call: &Call, of: &Distribution) -> Result<Value> {
    let columns = Columns::checked(call, of, Purpose::Density)?;
    let mut density = Density::new(call, columns.length);
    if density.keeps(ALL) {
        for point in columns.points() {
            (of.density)(&mut density, point);
            density.next_element();
        }
    }
    Ok(density.total())
}

pub fn log_tail(call: &Call, of: &Distribution, tail: Tail) -> Result<Value> {
    let beyond = [tail.of_lower(Real::NEG_INFINITY), tail.of_upper(Real::NEG_INFINITY)];
    let mut total = Sum::new();
    for point in Columns::checked(call, of, Purpose::Cdf)?.points() {
        total.add(between_edges(of, point, beyond, &|| (of.log_tail)(tail, point)));
    }
    Ok(total.total().into())
}

pub fn cdf(call: &Call, of: &Distribution) -> Result<Value> {
    let Some(cdf) = of.cdf else {
        return Ok(log_tail(call, of, Tail::Lower)?.real().exp().into());
    };
    let mut product = Real::ONE;
    for point in Columns::checked(call, of, Purpose::Cdf)?.points() {
        product *= between_edges(of, point, [Real::ZERO, Real::ONE], &|| cdf(point));
    }
    Ok(product.into())
}

/// `inside()`, or one of two values at or beyond an edge of the support.
///
/// A traced variate is not compared with an edge that its domain keeps it from crossing.
fn between_edges(
    of: &Distribution,
    point: Point,
    [below, above]: [Real; 2],
    inside: &dyn Fn() -> Real,
) -> Real {
    let (y, [low, high]) = (point[0], (of.edges)(point));
    let domain = of.arguments[0].domain(Purpose::Cdf);
    let confined = |edge: Real, end: f64| y.node().is_some() && edge.is(end);
    let is_below = if confined(low, domain.low) { Real::ZERO } else { y.le(low) };
    let is_above = if confined(high, domain.high) { Real::ZERO } else { y.ge(high) };
    let inside = if is_below.is(1.0) || is_above.is(1.0) { Real::NAN } else { inside() };
    is_below.select(below, is_above.select(above, inside))
}

pub fn draw(call: &mut Call, of: &Distribution) -> Result<Value> {
    let columns = Columns::checked(call, of, Purpose::Draw)?;
    let (is_array, scalar) = (call.result.depth() > 0, call.result_scalar());
    let rng = call.rng()?;
    let mut next = |[_, a, b, c]: Point| -> Result<Real> {
        (of.draw)(rng, [a.pin()?, b.pin()?, c.pin()?]).map(Real::new)
    };
    if !is_array {
        return Ok(Value::number(scalar, &[next(columns.point(0))?]));
    }
    let mut draws = Vec::with_capacity(columns.length);
    for point in columns.points() {
        draws.push(next(point)?);
    }
    Ok(if scalar == Scalar::Int { Value::int_array(draws) } else { Value::real_array(draws) })
}

//! Values as `print` and `reject` write them.

use std::fmt::{self, Display, Formatter};

use super::{Form, Real, Scalar, Tensor, Value};

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Value::Int(_) | Value::Real(_) | Value::Complex(_) => {
                number(f, self.scalar(), self.reals())
            }
            Value::Tensor(tensor) => nested(f, tensor, &tensor.dims, 0, 1),
            Value::Tuple(parts) => list(f, "(", ")", parts.len(), |f, i| parts[i].fmt(f)),
            Value::List(items) => list(f, "[", "]", items.len(), |f, i| items[i].fmt(f)),
            Value::Function(function) => f.write_str(function.name()),
        }
    }
}

fn list(
    f: &mut Formatter<'_>,
    open: &str,
    close: &str,
    count: usize,
    item: impl Fn(&mut Formatter<'_>, usize) -> fmt::Result,
) -> fmt::Result {
    f.write_str(open)?;
    for i in 0..count {
        f.write_str(if i == 0 { "" } else { "," })?;
        item(f, i)?;
    }
    f.write_str(close)
}

/// The part with the sizes `dims` that starts at element `first`. A matrix's row has a `step`.
fn nested(
    f: &mut Formatter<'_>,
    tensor: &Tensor,
    dims: &[usize],
    first: usize,
    step: usize,
) -> fmt::Result {
    let Some((&count, rest)) = dims.split_first() else {
        return number(f, tensor.scalar, &tensor.data[first * tensor.scalar.width()..]);
    };
    list(f, "[", "]", count, |f, i| match rest {
        [_] if tensor.form == Form::Matrix => nested(f, tensor, rest, first + i, count),
        _ => nested(f, tensor, rest, first + i * step * rest.iter().product::<usize>(), 1),
    })
}

fn number(f: &mut Formatter<'_>, scalar: Scalar, parts: &[Real]) -> fmt::Result {
    match scalar {
        Scalar::Int => parts[0].fmt(f),
        Scalar::Real => real(f, parts[0]),
        Scalar::Complex => list(f, "(", ")", 2, |f, i| real(f, parts[i])),
    }
}

/// Six significant digits, as C's `%g` gives.
fn real(f: &mut Formatter<'_>, x: Real) -> fmt::Result {
    let Some(x) = x.known().filter(|x| x.is_finite()) else { return x.fmt(f) };
    let scientific = format!("{x:.5e}");
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or_default();
    let trimmed = |digits: &str| digits.trim_end_matches('0').trim_end_matches('.').to_string();
    match exponent.parse::<i32>().unwrap_or(0) {
        5 => write!(f, "{x:.0}"),
        exponent @ -4..5 => f.write_str(&trimmed(&format!("{x:.*}", (5 - exponent) as usize))),
        exponent => write!(f, "{}e{exponent:+03}", trimmed(mantissa)),
    }
}

//! Numbers in, the cells of `stansummary`'s console table out.

/// A number to so many significant figures, with all its digits before the point.
pub fn fixed(value: f64, figures: usize) -> String {
    let before_point = if value == 0.0 { 0.0 } else { value.abs().log10().floor() + 1.0 };
    let decimals = (figures as f64 - before_point).max(0.0) as usize;
    format!("{value:.decimals$}").to_lowercase()
}

/// As C's `%e` writes it.
fn scientific(value: f64, figures: usize) -> String {
    let text = format!("{value:.*e}", figures - 1);
    match text.split_once('e').map(|(digits, power)| (digits, power.parse::<i32>())) {
        Some((digits, Ok(power))) => format!("{digits}e{power:+03}"),
        _ => text.to_lowercase(),
    }
}

/// How one column of a group of rows is written.
#[derive(Clone, Copy)]
pub struct Style {
    figures: usize,
    is_scientific: bool,
    /// With two blanks before the widest cell.
    pub width: usize,
}

impl Style {
    /// A column is in scientific notation if a value would otherwise take over five places.
    pub fn new(title: &str, values: impl Iterator<Item = f64> + Clone, figures: usize) -> Self {
        let places = |value: f64| if value == 0.0 { figures } else { fixed(value, figures).len() };
        let widest = values.clone().map(places).max().unwrap_or(0);
        let is_scientific = widest > 5;
        let sign = usize::from(values.into_iter().any(|value| value < 0.0));
        let widest = if is_scientific { sign + figures + 5 } else { widest };
        Self { figures, is_scientific, width: 2 + widest.max(title.len()) }
    }

    pub fn cell(self, value: f64) -> String {
        if self.is_scientific {
            scientific(value, self.figures)
        } else {
            fixed(value, self.figures)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wide_value_makes_its_column_scientific() {
        let cells =
            |values: [f64; 4]| values.map(|x| Style::new("", values.into_iter(), 2).cell(x));
        assert_eq!(cells([0.0, -0.234, 8675.3, f64::NAN]), ["0.00", "-0.23", "8675", "nan"]);
        let expected = ["1.0e+00", "-1.2e-03", "1.0e+100", "-inf"];
        assert_eq!(cells([1.0, -0.00123, 1e100, f64::NEG_INFINITY]), expected);
    }
}

//! Reals in, decimal text out: exactly as C's `%g` rounds them, or in full.

use std::io::Write;

/// How many digits of a real to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// The fewest that read back as the same `f64`.
    Full,
    /// This many significant digits, as `%.Ng` writes them.
    Figures(u8),
}

/// The powers of ten that an `f64` holds exactly.
const POWERS: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
];

/// A real as a Stan CSV file has it.
pub fn format_real(value: f64, precision: Precision) -> String {
    let mut text = Vec::new();
    push_real(&mut text, value, precision);
    String::from_utf8_lossy(&text).into_owned()
}

/// Writes a value from an integer column. It is NaN where its draw failed.
#[inline]
pub(super) fn push_integer(text: &mut Vec<u8>, value: f64) {
    match value as i64 {
        whole if whole as f64 != value => push_real(text, value, Precision::Full),
        digit @ 0..=9 => text.push(b'0' + digit as u8),
        whole => text.extend_from_slice(itoa::Buffer::new().format(whole).as_bytes()),
    }
}

#[inline(always)]
pub(super) fn push_real(text: &mut Vec<u8>, value: f64, precision: Precision) {
    match precision {
        Precision::Figures(figures @ 1..=8)
            if push_plain(text, value, figures.into()).is_some() => {}
        _ => push_any(text, value, precision),
    }
}

/// Writes the commonest kind of number, one of up to eight figures and no exponent, or declines to.
///
/// Signs and sizes vary at random along a row, so no branch depends on them. The digits are made
/// side by side in one word, and are stored whole on each side of the point.
#[inline(always)]
fn push_plain(text: &mut Vec<u8>, value: f64, figures: i32) -> Option<()> {
    const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);
    const DECADES: [f64; 13] =
        [1e-4, 1e-3, 1e-2, 1e-1, 1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8];
    // Adding this rounds to a whole number, which is then the low bits of the sum.
    const ROUNDER: f64 = (1_u64 << 52) as f64;
    let (magnitude, limit) = (value.abs(), POWERS[figures as usize]);
    if !(magnitude >= DECADES[0] && magnitude < limit) {
        return None;
    }
    let estimate = least_exponent(magnitude);
    let exponent = estimate + i32::from(magnitude >= *DECADES.get((estimate + 5) as usize)?);
    let scaled = magnitude * POWERS.get((figures - 1 - exponent) as usize)?;
    let rounded = scaled + ROUNDER;
    if (rounded - ROUNDER - scaled).abs() > 0.499_999 || rounded - ROUNDER >= limit {
        return None;
    }
    let digits = eight_digits(rounded.to_bits() as u32 * 10_u32.pow(8 - figures as u32));
    let significant = 8 - digits.leading_zeros() as usize / 8;
    let (point, zeros) = (exponent.max(0) as usize + 1, (-exponent).max(0) as usize);
    let before_point = if exponent < 0 { 0 } else { point };
    let whole = std::hint::select_unpredictable(exponent < 0, 0, digits) | ZEROS;
    let fraction = digits.unbounded_shr(8 * before_point as u32) | ZEROS;

    let start = text.len();
    text.extend_from_slice(b"-0000000000000000000000000000000");
    let sign = usize::from(value.is_sign_negative());
    let number = &mut text[start + sign..][..24];
    number[..8].copy_from_slice(&whole.to_le_bytes());
    number[point] = b'.';
    number[before_point + zeros + 1..][..8].copy_from_slice(&fraction.to_le_bytes());
    let length = if significant > before_point { zeros + significant + 1 } else { point };
    text.truncate(start + sign + length);
    Some(())
}

/// The decimal digits of a number below 10^8, a byte each, with the first in the lowest.
#[inline(always)]
fn eight_digits(number: u32) -> u64 {
    let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    let hundreds = ((fours * 10_486) >> 20) & 0x0000_007f_0000_007f;
    let twos = hundreds | (fours - 100 * hundreds) << 16;
    let tens = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
    tens | (twos - 10 * tens) << 8
}

/// The power of ten of a positive number's first digit, or one less.
#[inline(always)]
fn least_exponent(magnitude: f64) -> i32 {
    // The factor is log10(2).
    (((magnitude.to_bits() >> 52) as i32 - 1023) * 78_913) >> 18
}

fn push_any(text: &mut Vec<u8>, value: f64, precision: Precision) {
    if value.is_nan() {
        return text.extend_from_slice(b"nan");
    }
    text.push(b'-');
    text.truncate(text.len() - usize::from(value.is_sign_positive()));
    let magnitude = value.abs();
    match precision {
        _ if magnitude == 0.0 => text.push(b'0'),
        _ if magnitude == f64::INFINITY => text.extend_from_slice(b"inf"),
        Precision::Full => {
            let mut buffer = zmij::Buffer::new();
            let digits = buffer.format_finite(magnitude).as_bytes();
            text.extend_from_slice(digits.strip_suffix(b".0").unwrap_or(digits));
        }
        Precision::Figures(figures) => {
            let figures = i32::from(figures.clamp(1, 19));
            let (digits, exponent) = round_quickly(magnitude, figures)
                .unwrap_or_else(|| round_exactly(magnitude, figures));
            lay_out(text, itoa::Buffer::new().format(digits).as_bytes(), exponent);
        }
    }
}

/// The leading `figures` digits of a positive number, rounded, and the power of ten of the first.
///
/// One multiplication by an exact power of ten is off by at most half a unit in the last place.
/// The answer is `None` where that could cross a tie, or the power is not exact.
#[inline]
fn round_quickly(magnitude: f64, figures: i32) -> Option<(u64, i32)> {
    let limit = *POWERS[..=15].get(figures as usize)?;
    let scale = |exponent: i32| {
        let shift = figures - 1 - exponent;
        let power = POWERS.get(shift.unsigned_abs() as usize)?;
        Some(if shift >= 0 { magnitude * power } else { magnitude / power })
    };
    let mut exponent = least_exponent(magnitude);
    let mut scaled = scale(exponent)?;
    if scaled >= limit {
        exponent += 1;
        scaled = scale(exponent)?;
    }
    let whole = scaled as i64;
    let excess = scaled - whole as f64 - 0.5;
    if excess.abs() <= scaled * f64::EPSILON {
        return None;
    }
    let digits = (whole + i64::from(excess > 0.0)) as u64;
    Some(if digits == limit as u64 { (digits / 10, exponent + 1) } else { (digits, exponent) })
}

/// The same as `round_quickly`, for any number.
fn round_exactly(magnitude: f64, figures: i32) -> (u64, i32) {
    let mut buffer = [0; 32];
    // Nineteen digits, a point and an exponent always fit.
    let _ = write!(&mut buffer[..], "{magnitude:.*e}", figures as usize - 1);
    let number = |part: &[u8]| {
        let digits = part.iter().filter(|byte| byte.is_ascii_digit());
        digits.fold(0, |number, digit| 10 * number + u64::from(digit - b'0'))
    };
    let (digits, exponent) = buffer.split_at(figures as usize + usize::from(figures > 1));
    let sign = if exponent[1] == b'-' { -1 } else { 1 };
    (number(digits), sign * number(exponent) as i32)
}

/// Places the point among `digits`, whose first has the weight `10^exponent`, by the rules of `%g`.
#[inline]
fn lay_out(text: &mut Vec<u8>, digits: &[u8], exponent: i32) {
    let significant = digits.iter().rposition(|&digit| digit != b'0').map_or(1, |last| last + 1);
    let scientific = exponent < -4 || exponent >= digits.len() as i32;
    if exponent < 0 && !scientific {
        text.extend_from_slice(&b"0.000"[..(1 - exponent) as usize]);
        return text.extend_from_slice(&digits[..significant]);
    }
    let before_point = if scientific { 1 } else { exponent as usize + 1 };
    text.extend_from_slice(&digits[..before_point]);
    if significant > before_point {
        text.push(b'.');
        text.extend_from_slice(&digits[before_point..significant]);
    }
    if scientific {
        text.extend_from_slice(if exponent < 0 { b"e-" } else { b"e+" });
        if exponent.abs() < 10 {
            text.push(b'0');
        }
        text.extend_from_slice(itoa::Buffer::new().format(exponent.abs()).as_bytes());
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn figures_are_laid_out_as_printf_does() {
        for (value, figures, expected) in [
            (0.0, 8, "0"),
            (100.0, 8, "100"),
            (-8.288_992, 8, "-8.288992"),
            (0.000_123_456, 3, "0.000123"),
            (0.000_012_345_6, 3, "1.23e-05"),
            (0.000_099_999, 3, "0.0001"),
            (999.6, 3, "1e+03"),
            (1_234_567_890.0, 8, "1.2345679e+09"),
            (2.5, 0, "2"),
            (0.375, 2, "0.38"),
            (0.1, 18, "0.100000000000000006"),
            (5e-324, 6, "4.94066e-324"),
            (f64::MAX, 17, "1.7976931348623157e+308"),
            (f64::NEG_INFINITY, 8, "-inf"),
            (-f64::NAN, 8, "nan"),
        ] {
            assert_eq!(format_real(value, Precision::Figures(figures)), expected);
        }
    }

    #[test]
    fn the_shortcut_writes_what_the_long_way_does() {
        let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(2);
        for _ in 0..50_000 {
            let digits = 10_i64.pow(rng.random_range(0..11));
            let (digits, power) = (rng.random_range(-digits..=digits), rng.random_range(-14..9));
            let value: f64 = format!("{digits}e{power}").parse().unwrap();
            let value = [value, value.next_up(), value.next_down()][rng.random_range(0..3)];
            let (precision, mut expected) =
                (Precision::Figures(rng.random_range(1..=8)), Vec::new());
            push_any(&mut expected, value, precision);
            assert_eq!(
                format_real(value, precision).as_bytes(),
                expected,
                "{value:e} {precision:?}"
            );
        }
    }

    #[test]
    fn rounding_is_exact_and_full_precision_reads_back() {
        let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        for _ in 0..200_000 {
            let figures = rng.random_range(1..=18);
            let power = rng.random_range(-30..30);
            // Ties, powers of ten and their neighbours are where a shortcut would go wrong.
            let value: f64 = match rng.random_range(0..3) {
                0 => format!("{}5e{power}", rng.random_range(0..10_u64.pow(figures))),
                1 => format!("1e{power}"),
                _ => format!("{}e{power}", rng.random::<f64>()),
            }
            .parse()
            .unwrap();
            let value = f64::from_bits(value.to_bits() + rng.random_range(0..5) - 2);
            let read = |precision| format_real(value, precision).parse::<f64>().unwrap();
            let expected: f64 = format!("{value:.*e}", figures as usize - 1).parse().unwrap();
            assert_eq!(read(Precision::Figures(figures as u8)), expected, "{value:e} {figures}");
            assert_eq!(read(Precision::Full), value);
        }
    }
}

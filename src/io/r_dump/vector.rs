//! An R value as it is read, with the first index fastest, in; a [`Datum`] out.

use crate::io::data::{DEEPEST, complaint};
use crate::io::scanner::Place;
use crate::value::Datum;

#[derive(Default)]
pub struct Vector {
    pub values: Vec<f64>,
    /// Those of an array. Their product is the number of values.
    pub dims: Option<Vec<usize>>,
    /// The index of the first element that is no number, what it is, and why that will not do.
    flaw: Option<(usize, String, &'static str)>,
    /// Why the value as a whole is unusable.
    refusal: Option<String>,
}

impl Vector {
    #[cold]
    pub fn push_flaw(&mut self, what: String, remark: &'static str) {
        self.flaw.get_or_insert((self.values.len(), what, remark));
        self.values.push(f64::NAN);
    }

    #[cold]
    pub fn refuse(&mut self, complaint: String) {
        self.refusal.get_or_insert(complaint);
    }

    #[cold]
    pub fn refuse_code(&mut self, Place { line, column }: Place) {
        self.refuse(format!(
            "has something other than plain numbers at line {line}, column {column}, and R code \
             is not run; write the values out with dump()"
        ));
    }

    pub fn is_text(&self, text: &str) -> bool {
        self.flaw.as_ref().is_some_and(|(_, what, _)| what.contains(text))
    }

    /// The values, if each could be a size.
    pub fn sizes(&self) -> Option<Vec<usize>> {
        let size = |&value: &f64| (f64::from(value as u32) == value).then_some(value as usize);
        let is_usable = self.refusal.is_none() && self.values.len() <= DEEPEST;
        is_usable.then(|| self.values.iter().map(size).collect())?
    }

    /// Makes an array of the values from `start` on.
    pub fn set_dims(&mut self, start: usize, sizes: Option<Vec<usize>>, place: Place) {
        let (count, line) = (self.values.len() - start, place.line);
        let product = |sizes: &[usize]| sizes.iter().fold(1, |all, size| size.saturating_mul(all));
        match sizes.filter(|sizes| !sizes.is_empty()) {
            Some(sizes) if product(&sizes) == count => self.dims = Some(sizes),
            Some(sizes) => self.refuse(format!(
                "has {count} values on line {line}, but its dimensions {sizes:?} call for {}",
                product(&sizes)
            )),
            None => self.refuse(format!("has dimensions on line {line} that are not sizes")),
        }
    }

    pub fn finish(self) -> Datum {
        let Self { mut values, dims, flaw, refusal } = self;
        let dims = dims.unwrap_or(if values.len() == 1 { vec![] } else { vec![values.len()] });
        if let Some(refusal) = refusal {
            return Datum::Unusable(refusal);
        }
        if let Some((index, what, remark)) = flaw {
            return Datum::Unusable(complaint(&what, &position(index, &dims), remark));
        }
        values.shrink_to_fit();
        Datum::Numbers { values: last_fastest(values, &dims), dims }
    }
}

/// The indices, from one, of an element of an array that has the first fastest.
fn position(mut index: usize, dims: &[usize]) -> Vec<usize> {
    let digit = |&size: &usize| {
        let digit = index % size;
        index /= size;
        digit + 1
    };
    dims.iter().map(digit).collect()
}

fn last_fastest(values: Vec<f64>, dims: &[usize]) -> Vec<f64> {
    /// Appends the array whose elements are each `stride`th of `values`.
    fn gather(values: &[f64], stride: usize, dims: &[usize], gathered: &mut Vec<f64>) {
        match dims {
            [size, inner @ ..] if !inner.is_empty() => (0..*size).for_each(|index| {
                gather(&values[index * stride..], stride * size, inner, gathered)
            }),
            _ => gathered.extend(values.iter().step_by(stride)),
        }
    }
    let dims: Vec<usize> = dims.iter().copied().filter(|&size| size != 1).collect();
    if dims.len() < 2 || values.is_empty() {
        return values;
    }
    let mut gathered = Vec::with_capacity(values.len());
    gather(&values, 1, &dims, &mut gathered);
    gathered
}

/// A number as R or Stan spells it: `3L`, `1e+05`, `-Inf`, `TRUE`, `0x1.8p+1`.
pub fn number(word: &str) -> Option<f64> {
    match word {
        "TRUE" | "T" => return Some(1.0),
        "FALSE" | "F" => return Some(0.0),
        _ => {}
    }
    let word = word.strip_suffix(['L', 'l']).unwrap_or(word);
    match word.split_once("0x") {
        Some(("", digits)) => hexadecimal(digits),
        Some(("-", digits)) => Some(-hexadecimal(digits)?),
        _ => fast_float2::parse(word).ok(),
    }
}

fn hexadecimal(text: &str) -> Option<f64> {
    let (digits, power) = text.split_once('p').unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let significand = u64::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
    let power = i32::from(power.parse::<i16>().ok()?) - 4 * fraction.len() as i32;
    Some(libm::scalbn(significand as f64, power))
}

//! A range of values in; where each lies along an axis, and the axis's ticks, out.

#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    Linear,
    /// Ticks are at whole numbers.
    Whole,
    Log,
    /// There are no ticks.
    Bare,
}

impl Scale {
    /// To the units in which distances along the axis are even.
    pub fn forward(self, value: f64) -> f64 {
        if self == Self::Log { value.log10() } else { value }
    }

    pub fn back(self, value: f64) -> f64 {
        if self == Self::Log { 10_f64.powf(value) } else { value }
    }
}

/// Its ends are in even units.
#[derive(Clone, Copy)]
pub struct Axis {
    low: f64,
    high: f64,
    scale: Scale,
}

impl Axis {
    /// From exactly `low` to `high`, unless they are the same.
    pub fn new(low: f64, high: f64, scale: Scale) -> Self {
        let [low, high] = [low, high].map(|end| scale.forward(end).clamp(-1e307, 1e307));
        if low < high {
            return Self { low, high, scale };
        }
        let middle = if low.is_finite() { low } else { 0.0 };
        let room = (middle.abs() / 10.0).max(1.0);
        Self { low: middle - room, high: middle + room, scale }
    }

    /// With a margin round those of `values` that are finite.
    pub fn around(values: impl IntoIterator<Item = f64>, scale: Scale) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let (low, high) = finite.fold((f64::NAN, f64::NAN), |(a, b), x| (a.min(x), b.max(x)));
        let Self { low, high, .. } = Self::new(low, high, scale);
        let margin = 0.04 * (high - low);
        Self { low: low - margin, high: high + margin, scale }
    }

    /// From zero to a little over the largest of `heights`.
    pub fn up_to(heights: impl IntoIterator<Item = f64>, scale: Scale) -> Self {
        Self::new(0.0, 1.05 * heights.into_iter().fold(f64::MIN_POSITIVE, f64::max), scale)
    }

    pub fn ends(&self) -> [f64; 2] {
        [self.low, self.high].map(|end| self.scale.back(end))
    }

    /// From 0 to 1. What lies beyond an end is put at that end.
    pub fn share(&self, value: f64) -> f64 {
        ((self.scale.forward(value) - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }

    /// Round values and their labels, with about `most` gaps at most between them.
    pub fn ticks(&self, most: usize) -> Vec<(f64, String)> {
        let (Self { low, high, scale }, most) = (*self, most.max(2) as f64);
        if scale == Scale::Bare {
            return Vec::new();
        }
        if scale == Scale::Log && high - low >= 1.0 {
            let step = ((high - low) / most).ceil();
            let factors: &[f64] = if high - low < 2.5 { &[1.0, 3.0] } else { &[1.0] };
            let tick = |power: f64, factor: &f64| {
                let value = factor * 10_f64.powf(power);
                (value, label(value, 10_f64.powf(power), value))
            };
            let powers = multiples(low.floor(), high, step);
            let ticks = powers.flat_map(|power| factors.iter().map(move |by| tick(power, by)));
            return ticks.filter(|(value, _)| (low..=high).contains(&value.log10())).collect();
        }
        let [low, high] = self.ends();
        let least = ((high - low) / most).max(if scale == Scale::Whole { 1.0 } else { 0.0 });
        let (mut step, largest) = (round_step(least), low.abs().max(high.abs()));
        // One tick would give no sense of scale.
        if multiples(low, high, step).count() < 2 && (scale != Scale::Whole || step > 1.0) {
            step = round_step(0.35 * step);
        }
        multiples(low, high, step).map(|value| (value, label(value, step, largest))).collect()
    }
}

/// The first of 1, 2 and 5 times a power of ten that is at least `least`.
fn round_step(least: f64) -> f64 {
    let power = 10_f64.powf(least.log10().floor());
    let steps = [1.0, 2.0, 5.0].map(|factor| factor * power);
    steps.into_iter().find(|&step| step >= least).unwrap_or(10.0 * power)
}

fn multiples(low: f64, high: f64, step: f64) -> impl Iterator<Item = f64> {
    let first = (low / step).ceil();
    let all = (0..20).map(move |index| (first + f64::from(index)) * step);
    all.take_while(move |&value| value <= high + 1e-9 * step)
}

/// With the digits that tell apart ticks `step` apart, of which none is beyond `largest`.
fn label(value: f64, step: f64, largest: f64) -> String {
    let place = (step.log10() + 1e-9).floor();
    let digits = (largest.log10() + 1e-9).floor() - place;
    let text = if value == 0.0 {
        "0".into()
    } else if (largest >= 1e6 && place > 2.0) || largest < 1e-3 {
        format!("{value:.0$e}", digits.clamp(0.0, 16.0) as usize)
    } else {
        format!("{value:.0$}", (-place).clamp(0.0, 17.0) as usize)
    };
    text.replace('-', "\u{2212}")
}

//! A special function or one of its derivatives, as a primitive that can be compared and printed.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::{MOST_OPERANDS, Special};

impl Special {
    /// The derivative of order zero.
    pub fn itself(&'static self) -> Derivative {
        Derivative { function: self, operands: 0, order: 0 }
    }
}

/// A special function, differentiated any number of times.
///
/// The first derivative is the kernel's. Each further one is a five-point difference of the one
/// before; only Hessians ask for them.
#[derive(Clone, Copy)]
pub struct Derivative {
    function: &'static Special,
    /// The operands differentiated by, four bits each, the last in the lowest bits.
    operands: u32,
    order: u8,
}

impl Derivative {
    /// Differentiated once more.
    pub fn by(self, operand: usize) -> Derivative {
        Derivative { operands: self.operands << 4 | operand as u32, order: self.order + 1, ..self }
    }

    pub fn evaluate(self, x: &[f64], wanted: u8, partials: &mut [f64; MOST_OPERANDS]) -> f64 {
        if self.order == 0 {
            return (self.function.kernel)(x, wanted, partials);
        }
        for k in (0..x.len()).filter(|k| wanted >> k & 1 == 1) {
            partials[k] = self.by(k).value(x);
        }
        self.value(x)
    }

    fn value(self, x: &[f64]) -> f64 {
        let last = self.operands as usize & 15;
        let mut scratch = [0.0; MOST_OPERANDS];
        if self.order == 1 {
            (self.function.kernel)(x, 1 << last, &mut scratch);
            return scratch[last];
        }
        let before = Derivative { operands: self.operands >> 4, order: self.order - 1, ..self };
        let step = 1e-3 * x[last].abs().clamp(1e-3, 10.0);
        scratch[..x.len()].copy_from_slice(x);
        let mut at = |steps: f64| {
            scratch[last] = x[last] + steps * step;
            before.value(&scratch[..x.len()])
        };
        (8.0 * (at(1.0) - at(-1.0)) - (at(2.0) - at(-2.0))) / (12.0 * step)
    }

    fn key(self) -> (*const Special, u32, u8) {
        (self.function, self.operands, self.order)
    }
}

impl PartialEq for Derivative {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Derivative {}

impl Hash for Derivative {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.function.name, self.operands).hash(state);
    }
}

impl fmt::Display for Derivative {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.function.name)?;
        (0..self.order)
            .rev()
            .try_for_each(|i| write!(f, "_d{}", (self.operands >> (4 * i) & 15) + 1))
    }
}

impl fmt::Debug for Derivative {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

//! A real that notes how it was computed, to differentiate an iteration step by step.
//!
//! The graph cannot serve here: the steps taken change with every input.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{Number, RealNumber};

#[derive(Clone, Copy)]
pub struct Noted {
    value: f64,
    /// Its place among the notes. Constants share place 0, and work on them alone is not noted.
    place: usize,
}

/// The places of two operands, each with the partial derivative in it.
type Note = [(usize, f64); 2];

const NO_OPERAND: (usize, f64) = (0, 0.0);

thread_local! {
    static NOTES: RefCell<Vec<Note>> = const { RefCell::new(Vec::new()) };
}

/// Adds to `input_adjoint` the gradient of `output_adjoint' function(input)`.
pub fn add_pullback(
    function: impl FnOnce(&[Noted]) -> Vec<Noted>,
    input: &[f64],
    output_adjoint: &[f64],
    input_adjoint: &mut [f64],
) {
    NOTES.set(vec![[NO_OPERAND; 2]; input.len() + 1]);
    let input: Vec<Noted> =
        input.iter().zip(1..).map(|(&value, place)| Noted { value, place }).collect();
    let output = function(&input);
    let notes = NOTES.take();
    let mut adjoints = vec![0.0; notes.len()];
    output.iter().zip(output_adjoint).for_each(|(y, adjoint)| adjoints[y.place] += adjoint);
    for (place, note) in notes.iter().enumerate().rev() {
        let adjoint = adjoints[place];
        // An unused result may have an infinite derivative.
        if adjoint != 0.0 {
            note.iter().for_each(|&(operand, partial)| adjoints[operand] += partial * adjoint);
        }
    }
    input_adjoint.iter_mut().zip(&adjoints[1..]).for_each(|(total, adjoint)| *total += adjoint);
}

impl Noted {
    #[inline]
    fn new(value: f64, note: Note) -> Noted {
        if note[0].0 == 0 && note[1].0 == 0 {
            return value.into();
        }
        let place = NOTES.with_borrow_mut(|notes| {
            notes.push(note);
            notes.len() - 1
        });
        Noted { value, place }
    }
}

impl From<f64> for Noted {
    fn from(value: f64) -> Noted {
        Noted { value, place: 0 }
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident |$a:pat_param, $b:pat_param| $partials:expr;)*) => {$(
        impl $operator for Noted {
            type Output = Noted;

            #[inline]
            fn $method(self, other: Noted) -> Noted {
                let ($a, $b) = (self.value, other.value);
                let (left, right) = $partials;
                Noted::new(self.value.$method(other.value), [(self.place, left), (other.place, right)])
            }
        }
    )*};
}

operators! {
    Add add |_, _| (1.0, 1.0);
    Sub sub |_, _| (1.0, -1.0);
    Mul mul |a, b| (b, a);
    Div div |a, b| (b.recip(), -a / b / b);
}

impl Neg for Noted {
    type Output = Noted;

    fn neg(self) -> Noted {
        Noted::new(-self.value, [(self.place, -1.0), NO_OPERAND])
    }
}

impl Number for Noted {
    type Real = Noted;

    fn from_real(x: Noted) -> Noted {
        x
    }

    fn real(self) -> Noted {
        self
    }

    fn values(self) -> [f64; 2] {
        [self.value, 0.0]
    }
}

impl RealNumber for Noted {
    fn sqrt(self) -> Noted {
        let root = self.value.sqrt();
        Noted::new(root, [(self.place, 0.5 / root), NO_OPERAND])
    }
}

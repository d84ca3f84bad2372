//! A user's function as a value, which a higher-order function calls on an evaluator of its own.

use std::sync::Arc;

use super::call::Invocation;
use super::{Evaluator, Frame, Settings};
use crate::graph::{self, Result};
use crate::ir::{Level, Program};
use crate::value::{Callback, Value};

impl Evaluator<'_> {
    /// The user's function `index`, as an argument of `invocation`.
    #[inline(never)]
    pub(super) fn callback(
        &self,
        index: usize,
        unnormalised: bool,
        invocation: &Invocation,
    ) -> Value {
        // Only `reduce_sum(f, x, grainsize, ...)` takes a density, and calls `f(x, start, end, ...)`.
        let parameters = invocation.parameters;
        let drops_constants = unnormalised && self.frame.drops_constants;
        let mask = if drops_constants { parameters & !0b111 | parameters >> 1 & 1 } else { !0 };
        Value::Function(Arc::new(UserCallback {
            program: self.program.clone(),
            index,
            settings: self.settings,
            mask: Level(mask) | Level::PARAMETER,
            drops_constants,
        }))
    }
}

struct UserCallback {
    program: Arc<Program>,
    index: usize,
    settings: Settings,
    mask: Level,
    drops_constants: bool,
}

impl Callback for UserCallback {
    fn name(&self) -> &str {
        &self.program.functions[self.index].name
    }

    fn identity(&self) -> [usize; 3] {
        [Arc::as_ptr(&self.program).addr(), self.index, self.settings.density.into()]
    }

    fn call(&self, arguments: Vec<Value>) -> Result<Value> {
        let variables = &self.program.functions[self.index].frame;
        let pairs = arguments.into_iter().zip(variables);
        let stack = pairs.map(|(value, variable)| value.promoted(&variable.type_)).collect();
        let site = graph::site();
        let frame = Frame { base: 0, mask: self.mask, drops_constants: self.drops_constants, site };
        let mut evaluator = Evaluator::with_stack(&self.program, stack, self.settings);
        let result = evaluator.user_function(self.index, frame);
        graph::set_site(site);
        result
    }
}

//! The one evaluator of the IR.
//!
//! It computes on known values and records nodes on traced ones, so the same code runs
//! `transformed data`, traces the model and runs `generated quantities`. Control flow on traced
//! values is predicated: see `branch`.

mod assign;
mod branch;
mod call;
mod callback;
mod constrain;
mod density;
mod expression;
mod order;
mod printer;
mod shape;
mod statement;

use std::sync::Arc;

pub use call::STACK_SIZE;
pub use order::{first_fastest, flatten};
pub use printer::print_with;
pub use shape::{Shape, filled};

use crate::graph::{self, Fault, Result, Site, Sum};
use crate::ir::{Expression, Level, Program, Slot, Statement};
use crate::library::{Rng, Row};
use crate::value::{Real, Type, Value};
use branch::Jumps;

/// What an evaluation is for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// The target is wanted, and one that is not finite rejects the point.
    pub density: bool,
    /// The target includes Jacobian adjustments.
    pub jacobian: bool,
    /// `~` and `_lupdf` drop constant terms.
    pub drop_constants: bool,
    /// The tapes that higher-order functions plan are optimised.
    pub optimise: bool,
    /// This run repeats another to find what went wrong: it prints nothing, and notes the
    /// [`culprit`](Evaluator::culprit).
    pub diagnose: bool,
}

/// The running call of a function, or of the program's blocks.
#[derive(Clone, Copy)]
struct Frame {
    /// Where its slots start on the stack.
    base: usize,
    /// Which [`Level`]s are parameters here.
    mask: Level,
    drops_constants: bool,
    site: Site,
}

/// What stands in for the generators: it gets the row, the arguments and the result's type.
pub type Drawer<'a> = &'a mut dyn FnMut(&'static Row, &[Value], &Type) -> Result<Value>;

pub struct Evaluator<'a> {
    program: &'a Arc<Program>,
    settings: Settings,
    rng: Option<&'a mut Rng>,
    drawer: Option<Drawer<'a>>,
    /// The slots of every frame, then the arguments of calls that are being made.
    stack: Vec<Value>,
    /// For each slot on the stack, the predicate under which its variable was declared.
    homes: Vec<Real>,
    frame: Frame,
    /// For each function that is running, the site and predicate of its latest call.
    running: Vec<Option<(Site, Real)>>,
    /// A copy of [`graph::active`]. It is zero after a jump, until the jump lands.
    active: Real,
    jumps: Jumps,
    /// What the running function has returned so far.
    result: Option<Value>,
    /// The latest fault that was caught under a traced predicate.
    caught: Option<Fault>,
    target: Sum,
    culprit: Option<Fault>,
}

impl<'a> Evaluator<'a> {
    /// `variables` holds the slots of the program's frame that earlier blocks have set.
    pub fn new(
        program: &'a Arc<Program>,
        mut variables: Vec<Value>,
        settings: Settings,
    ) -> Evaluator<'a> {
        variables.resize_with(program.frame.len(), vacant);
        Evaluator::with_stack(program, variables, settings)
    }

    fn with_stack(program: &'a Arc<Program>, stack: Vec<Value>, settings: Settings) -> Self {
        Evaluator {
            program,
            settings,
            rng: None,
            drawer: None,
            homes: vec![Real::ONE; stack.len()],
            stack,
            frame: Frame {
                base: 0,
                mask: Level::PARAMETER,
                drops_constants: settings.drop_constants,
                site: Site::default(),
            },
            running: Vec::new(),
            active: graph::active(),
            jumps: Jumps::default(),
            result: None,
            caught: None,
            target: Sum::new(),
            culprit: None,
        }
    }

    /// Allows random draws. All values must be known.
    pub fn with_rng(mut self, rng: &'a mut Rng) -> Evaluator<'a> {
        self.rng = Some(rng);
        self
    }

    /// Hands every call of a generator to `drawer`.
    pub fn with_drawer(mut self, drawer: Drawer<'a>) -> Evaluator<'a> {
        self.drawer = Some(drawer);
        self
    }

    /// Runs one of the program's blocks, then checks the constraints of its variables.
    pub fn run(&mut self, block: &[Statement]) -> Result<()> {
        self.block(block)?;
        if self.has_jumped() {
            return Err(self.every_path_failed());
        }
        crate::ir::declarations(block).try_for_each(|declaration| self.validate(declaration))
    }

    #[inline]
    pub fn variable(&self, slot: Slot) -> &Value {
        &self.stack[self.frame.base + slot]
    }

    #[inline]
    pub fn set_variable(&mut self, slot: Slot, value: Value) {
        self.stack[self.frame.base + slot] = value;
    }

    pub fn into_variables(self) -> Vec<Value> {
        self.stack
    }

    pub fn target(&self) -> Real {
        self.target.total()
    }

    /// Under [`Settings::diagnose`], the statement that first left the target not finite.
    pub fn culprit(&mut self) -> Option<Fault> {
        self.culprit.take()
    }

    /// Makes the nodes recorded next belong to this expression.
    #[inline]
    fn locate(&self, expression: &Expression) {
        graph::set_site(self.frame.site.then(expression.id));
    }
}

/// What a slot holds before its declaration.
fn vacant() -> Value {
    Value::Int(Real::ZERO)
}

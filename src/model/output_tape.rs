//! The forward tape of an output row, random draws included.
//!
//! Each call of a generator is cut out of the trace: its arguments become outputs of the tape, and
//! its result becomes inputs. A row runs the tape, makes the draws in the program's order, and runs
//! it again. Where a draw needs an earlier one, there is another run between them.

use std::cell::RefCell;
use std::sync::Arc;

use super::output_draws::{Draw, for_each_number, generate, waves};
use super::selection::Role;
use super::{Instance, Selection, known};
use crate::eval::Drawer;
use crate::graph::{self, Fault, Graph, Real, Results};
use crate::infer::{Purpose, Rng, stream};
use crate::library::Row;
use crate::plan::{Options, plan};
use crate::tape::{Slot, Tape, Workspace};
use crate::value::{Type, Value};

pub(super) struct OutputTape {
    /// Its outputs are the row's numbers, then any others that the evaluator needs to go on from
    /// them, then the arguments of the draws.
    tape: Arc<Tape>,
    /// Where `tape` has been cut down and raises no flags, the tape that raises them.
    checks: Option<Arc<Tape>>,
    /// Draws in the program's order, in lists that need no run of the tape within them.
    waves: Vec<Vec<Draw>>,
    /// Whether it has the generated quantities too.
    pub complete: bool,
    /// How many of the row's numbers it gives.
    pub width: usize,
    first_argument: usize,
}

/// One chain's buffers for an output tape.
pub(super) struct OutputRunner {
    workspace: Workspace,
    checks: Option<Workspace>,
    inputs: Vec<f64>,
    outputs: Vec<f64>,
    arguments: Vec<Value>,
}

impl OutputRunner {
    /// Those of the latest row.
    pub fn outputs(&self) -> &[f64] {
        &self.outputs
    }
}

fn forward_tape(instance: &Instance, graph: Graph) -> Option<Arc<Tape>> {
    let options =
        Options { optimise: instance.optimise, bounded_inputs: false, ..Options::default() };
    plan(graph, options).ok().map(Arc::new)
}

impl OutputTape {
    /// The tape for the most blocks that can have one: with no print, no guard, and no draw that
    /// is only sometimes made. It does not depend on any chain's points.
    pub fn new(instance: &Instance, selection: &Selection) -> Option<OutputTape> {
        let has_generated = !instance.program.generated_quantities.is_empty();
        let whole = has_generated.then(|| OutputTape::whole(instance, true)).flatten();
        let whole = whole
            .or_else(|| (instance.dimension > 0).then(|| OutputTape::whole(instance, false))?);
        if selection.is_whole() { whole } else { whole?.cut(instance, selection) }
    }

    fn whole(instance: &Instance, with_generated: bool) -> Option<OutputTape> {
        let selection = Selection::whole(instance);
        let (graph, draws) = OutputTape::trace(instance, &selection, with_generated)?;
        Some(OutputTape {
            waves: waves(&graph, instance.dimension, draws)?,
            tape: forward_tape(instance, graph)?,
            checks: None,
            complete: with_generated || instance.program.generated_quantities.is_empty(),
            width: selection.width - if with_generated { 0 } else { selection.generated_width },
            first_argument: selection.width,
        })
    }

    /// Leaves out what only dropped variables need. A tape planned afresh would round differently,
    /// so the values still come from this one's instructions, and only the checks from a new one.
    fn cut(self, instance: &Instance, selection: &Selection) -> Option<OutputTape> {
        let (mut slots, arguments) = self.tape.outputs().split_at(self.width);
        let (mut outputs, mut others) = (Vec::new(), Vec::new());
        for (declaration, shape) in instance.outputs() {
            let own = slots.split_off(..shape.count().ok()?.min(slots.len()))?;
            match selection.role(declaration) {
                Role::Kept => outputs.extend(own),
                Role::Needed if !self.complete => others.extend(own),
                Role::Needed | Role::Unused => {}
            }
        }
        let (width, first_argument) = (outputs.len(), outputs.len() + others.len());
        let (mut checks, draws) = OutputTape::trace(instance, selection, self.complete)?;
        checks.results.outputs.clear();
        // A selection makes every draw, or none.
        let (waves, arguments) =
            if draws.is_empty() { (Vec::new(), &[][..]) } else { (self.waves, arguments) };
        Some(OutputTape {
            tape: Arc::new(self.tape.pruned([&outputs[..], &others[..], arguments].concat())),
            checks: Some(forward_tape(instance, checks)?),
            waves,
            complete: self.complete,
            width,
            first_argument,
        })
    }

    /// What each draw gives at one point, from which the trace takes their sizes.
    fn examples(instance: &Instance, selection: &Selection, point: &[f64]) -> Option<Vec<Value>> {
        let examples = RefCell::new(Vec::new());
        // Under a recorder, nothing is printed.
        let run = graph::record(&[], &|_| {
            let mut rng = stream(0, 0, Purpose::Output);
            let drawer = &mut |row: &'static Row, arguments: &[Value], result: &Type| {
                generate(row, arguments, result, &mut rng)
                    .inspect(|value| examples.borrow_mut().push(value.clone()))
            };
            instance.outputs_at(selection, &known(point), Some(drawer)).map(|_| Results::default())
        });
        run.ok().map(|_| examples.into_inner())
    }

    fn trace(
        instance: &Instance,
        selection: &Selection,
        with_generated: bool,
    ) -> Option<(Graph, Vec<Draw>)> {
        let mut point = instance.trace_point();
        let examples = if with_generated {
            OutputTape::examples(instance, selection, &point)?
        } else {
            Vec::new()
        };
        examples
            .iter()
            .for_each(|example| for_each_number(example, &mut |x| point.extend(x.known())));
        let draws = RefCell::new(Vec::new());
        let graph = graph::record_unguarded(&point, &|inputs| {
            let (point, drawn) = inputs.split_at(instance.dimension);
            let (mut drawn, mut examples, mut draws) =
                (drawn.iter(), examples.iter(), draws.borrow_mut());
            draws.clear();
            let mut is_regular = true;
            let drawer: Drawer = &mut |row, arguments, result| {
                let example = examples.next().filter(|_| graph::active().is(1.0));
                is_regular &= example.is_some();
                let before = drawn.len();
                let value = example.ok_or_else(|| Fault::fatal("a draw is only sometimes made"))?;
                let value = value.map_numbers(&mut |_| drawn.next().copied().unwrap_or(Real::NAN));
                draws.push(Draw::new(row, arguments, result, before - drawn.len()));
                Ok(value)
            };
            let mut outputs =
                instance.outputs_at(selection, point, with_generated.then_some(drawer))?;
            if !is_regular || examples.next().is_some() {
                return Err(Fault::fatal("a draw is only sometimes made"));
            }
            for argument in draws.iter().flat_map(|draw| &draw.arguments) {
                for_each_number(argument, &mut |x| outputs.extend(x.node().map(Real::from_node)));
            }
            Ok(Results { target: Real::ZERO, outputs })
        });
        Some((graph.filter(|graph| !graph.prints)?, draws.into_inner()))
    }

    /// Where the tape leaves each of the row's numbers.
    pub fn slots(&self) -> &[Slot] {
        &self.tape.outputs()[..self.width]
    }

    pub fn runner(&self) -> OutputRunner {
        OutputRunner {
            workspace: Workspace::new(self.tape.clone()),
            checks: self.checks.clone().map(Workspace::new),
            inputs: vec![0.0; self.tape.inputs()],
            outputs: vec![0.0; self.tape.outputs().len()],
            arguments: Vec::new(),
        }
    }

    /// Fills the start of the row. False, with the stream as it was, if anything fails.
    pub fn row(
        &self,
        runner: &mut OutputRunner,
        point: &[f64],
        rng: &mut Rng,
        row: &mut [f64],
    ) -> bool {
        let OutputRunner { workspace, checks, inputs, outputs, arguments } = runner;
        inputs[..point.len()].copy_from_slice(point);
        let (mut stream, mut next_input, mut next_output) =
            (rng.clone(), point.len(), self.first_argument);
        for wave in &self.waves {
            // Its flags mean nothing yet, since later draws are still those of the row before.
            workspace.evaluate(inputs, outputs);
            for draw in wave {
                let mut number = |x: Real| {
                    next_output += usize::from(x.node().is_some());
                    if x.node().is_some() { Real::new(outputs[next_output - 1]) } else { x }
                };
                let Ok(value) = draw.make(&mut number, arguments, &mut stream) else {
                    return false;
                };
                let (mut slots, mut width) = (inputs[next_input..][..draw.width].iter_mut(), 0);
                for_each_number(&value, &mut |x| {
                    slots.next().into_iter().for_each(|slot| *slot = x.known().unwrap_or(f64::NAN));
                    width += 1;
                });
                if width != draw.width {
                    return false;
                }
                next_input += width;
            }
        }
        let passed = workspace.evaluate(inputs, outputs).flags == [false; 3]
            && checks.as_mut().is_none_or(|checks| {
                checks.evaluate(&inputs[..next_input], &mut []).flags == [false; 3]
            });
        if passed {
            row[..self.width].copy_from_slice(&outputs[..self.width]);
            *rng = stream;
        }
        passed
    }
}

//! The calls of generators that are cut out of an output tape: put in order here, and made here.

use crate::graph::{self, Graph, NodeId, Real};
use crate::infer::Rng;
use crate::library::{Call, Row};
use crate::value::{Form, Type, Value};

/// With more runs than this for a row, the evaluator is quicker.
const MOST_RUNS: usize = 8;

pub(super) struct Draw {
    row: &'static Row,
    /// Their traced numbers are among the tape's outputs, in order.
    pub arguments: Vec<Value>,
    result: Type,
    /// How many inputs the result fills.
    pub width: usize,
    /// Whether it draws a scalar from scalars, by a generator that also takes arrays. It may then
    /// stand for `width` such calls, and have the arguments of each in turn.
    is_scalar: bool,
}

impl Draw {
    pub fn new(row: &'static Row, arguments: &[Value], result: &Type, width: usize) -> Self {
        let is_scalar = row.rules.contains("-> rng(")
            && !arguments.is_empty()
            && arguments.iter().all(Value::is_scalar);
        Self { row, arguments: arguments.to_vec(), result: result.clone(), width, is_scalar }
    }

    /// `number` gives the value of each of the arguments' numbers in turn. `known` is a buffer.
    pub fn make(
        &self,
        number: &mut impl FnMut(Real) -> Real,
        known: &mut Vec<Value>,
        rng: &mut Rng,
    ) -> graph::Result<Value> {
        known.clear();
        if let (true, 2.., &Type::Numeric { scalar, .. }) =
            (self.is_scalar, self.width, &self.result)
        {
            let arity = self.arguments.len() / self.width;
            let mut columns: Vec<_> = (0..arity).map(|_| Vec::with_capacity(self.width)).collect();
            for call in self.arguments.chunks_exact(arity) {
                columns.iter_mut().zip(call).for_each(|(column, x)| column.push(number(x.real())));
            }
            known.extend(columns.into_iter().map(Value::real_array));
            let array = Type::Numeric { depth: 1, form: Form::Scalar, scalar };
            return generate(self.row, known, &array, rng);
        }
        known.extend(self.arguments.iter().map(|argument| match argument {
            Value::Tensor(tensor) if Real::all_known(&tensor.data).is_some() => argument.clone(),
            _ => argument.map_numbers(number),
        }));
        generate(self.row, known, &self.result, rng)
    }
}

pub(super) fn for_each_number(value: &Value, visit: &mut impl FnMut(Real)) {
    match value {
        Value::Tuple(parts) | Value::List(parts) => {
            parts.iter().for_each(|part| for_each_number(part, visit))
        }
        _ => value.reals().iter().copied().for_each(visit),
    }
}

pub(super) fn generate(
    row: &Row,
    arguments: &[Value],
    result: &Type,
    rng: &mut Rng,
) -> graph::Result<Value> {
    (row.meaning)(&mut Call {
        arguments,
        result,
        parameters: 0,
        unnormalised: false,
        feeds_target: false,
        optimise: true,
        has_gradient: false,
        rng: Some(rng),
        jacobian: None,
    })
}

/// Starts a new list at each draw whose arguments depend on one in the current list.
/// Neighbouring draws of one scalar become one call, which is some three times as quick.
pub(super) fn waves(graph: &Graph, dimension: usize, draws: Vec<Draw>) -> Option<Vec<Vec<Draw>>> {
    // Per node, one more than the last input that it depends on.
    let mut reach: Vec<NodeId> = (1..=graph.nodes.inputs() as NodeId).collect();
    let mut operands = Vec::new();
    for id in (graph.nodes.inputs()..graph.nodes.count()).filter(|_| !draws.is_empty()) {
        graph.nodes.read(id as NodeId, &mut operands);
        reach.push(
            operands.iter().filter_map(|x| x.node()).map(|x| reach[x as usize]).max().unwrap_or(0),
        );
    }
    let (mut waves, mut known_inputs, mut next_input): (Vec<Vec<Draw>>, _, _) =
        (Vec::new(), dimension, dimension);
    for draw in draws {
        let mut needs = 0;
        for argument in &draw.arguments {
            for_each_number(argument, &mut |x| {
                needs = x.node().map_or(needs, |x| needs.max(reach[x as usize]))
            });
        }
        if waves.is_empty() || needs as usize > known_inputs {
            known_inputs = next_input;
            waves.push(Vec::new());
        }
        next_input += draw.width;
        let wave = waves.last_mut()?;
        match wave.last_mut() {
            Some(last) if last.is_scalar && draw.is_scalar && std::ptr::eq(last.row, draw.row) => {
                last.arguments.extend(draw.arguments);
                last.width += 1;
            }
            _ => wave.push(draw),
        }
    }
    (waves.len() < MOST_RUNS).then_some(waves)
}

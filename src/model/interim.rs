//! Interprets a graph node by node, behind the interface of `plan::{Compiled, Runner}`.
//!
//! When `plan` has those, import them in `density.rs` and `output.rs`, and delete this file.

use std::sync::Arc;

use super::known;
use crate::graph::{self, Flag, Graph, NodeId, Op, Real, Result, Results};
use crate::ops::MOST_OPERANDS;

type Traceable = Arc<dyn Fn(&[Real]) -> Result<Results> + Send + Sync>;

pub struct Compiled {
    function: Traceable,
    graph: Graph,
}

impl Compiled {
    pub fn new(function: Traceable, point: &[f64], _optimise: bool) -> Result<Arc<Compiled>> {
        Ok(Arc::new(Compiled { graph: graph::record(point, &*function)?, function }))
    }

    pub fn tape(&self) -> &Graph {
        &self.graph
    }

    pub fn is_guarded(&self) -> bool {
        !self.graph.flags[Flag::Guard as usize].is_empty()
    }

    pub fn prints(&self) -> bool {
        self.graph.prints
    }
}

pub struct Runner(Arc<Compiled>);

impl Runner {
    pub fn new(compiled: &Arc<Compiled>) -> Runner {
        Runner(compiled.clone())
    }

    pub fn gradient(&mut self, point: &[f64], gradient: &mut [f64]) -> Result<f64> {
        let Compiled { function, graph } = &*self.0;
        let (mut graph, mut values, retraced) = (graph, forward(graph, point), None);
        let mut retraced: Option<Graph> = retraced;
        if raised(graph, &values, Flag::Guard) {
            graph = retraced.insert(graph::record(point, &**function)?);
            values = forward(graph, point);
        }
        if (graph.prints || raised(graph, &values, Flag::Fatal))
            && let Err(fault) = function(&known(point))
            && fault.kind() == graph::FaultKind::Fatal
        {
            return Err(fault);
        }
        if raised(graph, &values, Flag::Reject) || raised(graph, &values, Flag::Fatal) {
            return Ok(f64::NEG_INFINITY);
        }
        gradient.copy_from_slice(&reverse(graph, &values)[..point.len()]);
        Ok(value(&values, graph.results.target))
    }

    pub fn evaluate(&mut self, point: &[f64], outputs: &mut [f64]) -> Result<bool> {
        let graph = &self.0.graph;
        let values = forward(graph, point);
        outputs.iter_mut().zip(&graph.results.outputs).for_each(|(y, &x)| *y = value(&values, x));
        Ok(!Flag::ALL.into_iter().any(|flag| raised(graph, &values, flag)))
    }
}

fn value(values: &[f64], x: Real) -> f64 {
    x.node().map_or(x.known().unwrap_or(f64::NAN), |id| values[id as usize])
}

fn raised(graph: &Graph, values: &[f64], flag: Flag) -> bool {
    graph.flags[flag as usize].iter().any(|&x| value(values, x) != 0.0)
}

fn forward(graph: &Graph, point: &[f64]) -> Vec<f64> {
    let (mut values, mut operands, mut x) = (point.to_vec(), Vec::new(), Vec::new());
    while values.len() < graph.nodes.count() {
        let op = graph.nodes.read(values.len() as NodeId, &mut operands);
        x.clear();
        x.extend(operands.iter().map(|&operand| value(&values, operand)));
        values.push(match op {
            Op::Add => x[0] + x[1],
            Op::Subtract => x[0] - x[1],
            Op::Multiply => x[0] * x[1],
            Op::Dot => x[1..].chunks_exact(2).fold(x[0], |total, pair| total + pair[0] * pair[1]),
            Op::LogSumExp => value(&[], graph::log_sum_exp(&known(&x))),
            Op::Primitive(primitive) => primitive.value(&x),
            Op::Block(_) | Op::Input | Op::Output => 0.0,
        });
        if let Op::Block(number) = op {
            let (block, start) = (graph.nodes.block(number), values.len());
            values.resize(start + block.outputs(), 0.0);
            block.forward(&x, &mut values[start..], &mut block.state());
        }
    }
    values
}

fn reverse(graph: &Graph, values: &[f64]) -> Vec<f64> {
    let (mut adjoints, mut operands) = (vec![0.0; values.len()], Vec::new());
    if let Some(id) = graph.results.target.node() {
        adjoints[id as usize] = 1.0;
    }
    for id in (graph.nodes.inputs()..values.len()).rev() {
        let op = graph.nodes.read(id as NodeId, &mut operands);
        let mut adjoint = adjoints[id];
        if adjoint == 0.0 && !matches!(op, Op::Block(_)) {
            continue;
        }
        let x: Vec<f64> = operands.iter().map(|&operand| value(values, operand)).collect();
        let slopes = match op {
            Op::Input | Op::Output => continue,
            Op::Add => vec![1.0, 1.0],
            Op::Subtract => vec![1.0, -1.0],
            Op::Multiply => vec![x[1], x[0]],
            Op::Dot => {
                [1.0].into_iter().chain(x[1..].chunks(2).flat_map(|p| [p[1], p[0]])).collect()
            }
            Op::LogSumExp => x.iter().map(|x| (x - values[id]).exp()).collect(),
            Op::Primitive(primitive) => {
                let mut partials = [0.0; MOST_OPERANDS];
                let traced = operands.iter().enumerate().filter(|(_, x)| x.node().is_some());
                primitive.evaluate(&x, traced.map(|(k, _)| 1 << k).sum(), &mut partials);
                partials.to_vec()
            }
            Op::Block(number) => {
                let block = graph.nodes.block(number);
                let (mut slopes, mut state) = (vec![0.0; x.len()], block.state());
                let seeds = &mut adjoints[id + 1..][..block.outputs()];
                if seeds.iter().any(|&seed| seed != 0.0) {
                    let mut output = vec![0.0; block.outputs()];
                    block.forward(&x, &mut output, &mut state);
                    block.reverse(&x, &output, seeds, &mut slopes, &mut state);
                }
                adjoint = 1.0;
                slopes
            }
        };
        for (operand, slope) in operands.iter().zip(slopes).filter(|&(_, slope)| slope != 0.0) {
            if let Some(operand) = operand.node() {
                adjoints[operand as usize] += adjoint * slope;
            }
        }
    }
    adjoints
}

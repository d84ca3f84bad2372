//! A user's function and its arguments in; a tape of its values and sparse Jacobian out.
//!
//! The tape's inputs are the solver's variables, then the *parameters* (the traced reals among the
//! further arguments), then other numbers that need no derivative. Small data are such inputs too,
//! so that one tape serves every subject of a loop and every draw of generated quantities.

mod instance;

use std::cell::RefCell;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

pub use instance::Instance;

use super::for_each_leaf;
use crate::graph::{self, Fault, Flag, NodeId, Result, Results};
use crate::plan::Compiled;
use crate::value::{Callback, Real, Scalar, Value, element_count};

/// The known numbers of a larger argument become constants of the tape.
const LARGEST_LIFTED: usize = 64;
/// How many functions a thread remembers, and how many numbers their keys may hold in all.
const MOST_REMEMBERED: usize = 256;
const MOST_KEY_WORDS: usize = 1 << 22;

thread_local! {
    static REMEMBERED: RefCell<FxHashMap<Vec<u64>, Arc<Function>>> = RefCell::default();
}

/// What a solver wants of a user's function.
pub struct Request<'a> {
    pub callback: &'a Arc<dyn Callback>,
    /// The first arguments, whose numbers are the solver's variables. Only their shapes matter.
    pub variables: &'a [Value],
    /// The variables that the Jacobian is taken in.
    pub differentiated: Range<usize>,
    pub further: &'a [Value],
    /// How many numbers the function must return.
    pub values: usize,
    /// Whether derivatives in the traced further arguments are wanted.
    pub has_gradient: bool,
    pub optimise: bool,
}

/// A function, and what one call of a solver gives to the inputs after the variables.
pub struct Closure {
    pub function: Arc<Function>,
    pub inputs: Vec<Real>,
}

pub struct Function {
    template: Arc<Template>,
    /// Made at the first point that a solver asks for, where the function's loops can be trusted
    /// to end.
    planned: OnceLock<Result<Planned>>,
}

/// A call of the user's function, with holes for the tape's inputs.
struct Template {
    callback: Arc<dyn Callback>,
    /// Node `k` stands for input `k`.
    arguments: Vec<Value>,
    variables: usize,
    differentiated: Range<usize>,
    parameters: usize,
    inputs: usize,
    values: usize,
    optimise: bool,
}

#[derive(Clone)]
struct Planned {
    compiled: Arc<Compiled>,
    /// The entries in the variables, then those in the parameters.
    pattern: Arc<[(u32, u32)]>,
    in_variables: usize,
}

impl Request<'_> {
    pub fn closure(self) -> Result<Closure> {
        let mut variables = 0;
        let placeholder = |k: usize| Real::from_node(k as NodeId);
        let mut next_variable = |_| {
            variables += 1;
            placeholder(variables - 1)
        };
        let mut arguments: Vec<Value> =
            self.variables.iter().map(|value| value.map_numbers(&mut next_variable)).collect();

        let is_parameter = |leaf: &Value, x: Real| {
            self.has_gradient && leaf.scalar() != Scalar::Int && x.node().is_some()
        };
        let mut parameters = 0;
        for argument in self.further {
            for_each_leaf(argument, &mut |leaf| {
                parameters += leaf.reals().iter().filter(|&&x| is_parameter(leaf, x)).count();
            });
        }
        element_count(&[self.values, self.differentiated.len() + parameters])?;
        let (mut inputs, mut others) = (Vec::new(), Vec::new());
        let mut lift = |leaf: &Value| {
            let lifts_known = leaf.scalar() != Scalar::Int && leaf.reals().len() <= LARGEST_LIFTED;
            if !lifts_known && Real::all_known(leaf.reals()).is_some() {
                return leaf.clone();
            }
            leaf.map_numbers(&mut |x| {
                if is_parameter(leaf, x) {
                    inputs.push(x);
                    placeholder(variables + inputs.len() - 1)
                } else if x.node().is_some() || (lifts_known && !x.is(0.0)) {
                    others.push(x);
                    placeholder(variables + parameters + others.len() - 1)
                } else {
                    x
                }
            })
        };
        arguments.extend(self.further.iter().map(|argument| map_leaves(argument, &mut lift)));
        inputs.append(&mut others);
        let template = Template {
            callback: self.callback.clone(),
            arguments,
            variables,
            differentiated: self.differentiated,
            parameters,
            inputs: variables + inputs.len(),
            values: self.values,
            optimise: self.optimise,
        };
        Ok(Closure { function: remembered(template), inputs })
    }
}

fn map_leaves(value: &Value, replace: &mut impl FnMut(&Value) -> Value) -> Value {
    let mut map = |parts: &[Value]| parts.iter().map(|part| map_leaves(part, replace)).collect();
    match value {
        Value::Tuple(parts) => Value::Tuple(Arc::new(map(parts))),
        Value::List(parts) => Value::List(Arc::new(map(parts))),
        _ => replace(value),
    }
}

/// The function of an equal template that this thread has met, or else a new one.
fn remembered(template: Template) -> Arc<Function> {
    let key = template.key();
    REMEMBERED.with_borrow_mut(|functions| {
        if let Some(function) = functions.get(&key) {
            return function.clone();
        }
        let held = functions.keys().map(Vec::len).sum::<usize>();
        if held > MOST_KEY_WORDS || functions.len() >= MOST_REMEMBERED {
            functions.clear();
        }
        let function =
            Arc::new(Function { template: Arc::new(template), planned: OnceLock::new() });
        functions.insert(key, function.clone());
        function
    })
}

impl Template {
    fn key(&self) -> Vec<u64> {
        fn describe(value: &Value, key: &mut Vec<u64>) {
            if let Value::Tuple(parts) | Value::List(parts) = value {
                key.push(parts.len() as u64);
                parts.iter().for_each(|part| describe(part, key));
            }
            key.extend(value.dims().iter().map(|&size| size as u64));
            key.extend_from_slice(bytemuck::cast_slice(value.reals()));
        }
        let Range { start, end } = self.differentiated;
        let counts = [self.variables, start, end, self.parameters, self.values];
        let header = self.callback.identity().into_iter().chain(counts);
        let mut key: Vec<u64> = header.map(|n| n as u64).chain([self.optimise.into()]).collect();
        self.arguments.iter().for_each(|argument| describe(argument, &mut key));
        key
    }

    /// The function's value. `entry` is given each entry of the Jacobian that is not a known zero.
    fn trace(&self, inputs: &[Real], mut entry: impl FnMut(usize, usize, Real)) -> Result<Value> {
        let mut fill = |x: Real| x.node().map_or(x, |k| inputs[k as usize]);
        let arguments = self.arguments.iter().map(|value| value.map_numbers(&mut fill)).collect();
        let parameters = &inputs[self.variables..][..self.parameters];
        let varied = [&inputs[self.differentiated.clone()], parameters].concat();
        let result = match varied.is_empty() {
            true => self.callback.call(arguments)?,
            false => graph::differentiable(|| self.callback.call(arguments))?,
        };
        if result.reals().len() != self.values {
            return Err(Fault::fatal(format!(
                "`{}` returns {} values, but must return {}, one for each unknown",
                self.callback.name(),
                result.reals().len(),
                self.values
            )));
        }
        for (row, &value) in result.reals().iter().enumerate() {
            for (column, partial) in graph::gradient(value, &varied).into_iter().enumerate() {
                if !partial.is(0.0) {
                    entry(row, column, partial);
                }
            }
        }
        Ok(result)
    }

    /// A first trace finds the entries that are not zero. If the function has guards, its other
    /// paths may have other entries, so all are kept.
    fn plan(self: &Arc<Template>, point: &[f64]) -> Result<Planned> {
        let found = RefCell::new(Vec::new());
        let survey = graph::record(point, &|inputs| {
            self.trace(inputs, |row, column, _| found.borrow_mut().push((row, column)))?;
            Ok(Results::default())
        })?;
        let (mut entries, states) = (found.into_inner(), self.differentiated.len());
        if !survey.flags[Flag::Guard as usize].is_empty() {
            let row = |row| (0..states + self.parameters).map(move |column| (row, column));
            entries = (0..self.values).flat_map(row).collect();
        }
        entries.sort_by_key(|&(_, column)| column >= states);
        let in_variables = entries.partition_point(|&(_, column)| column < states);
        let within_part = |column: usize| column.checked_sub(states).unwrap_or(column) as u32;
        let pattern = entries.iter().map(|&(row, j)| (row as u32, within_part(j))).collect();

        let places: FxHashMap<(usize, usize), usize> = entries.into_iter().zip(0..).collect();
        let template = self.clone();
        let traceable = move |inputs: &[Real]| {
            let mut partials = vec![Real::ZERO; places.len()];
            let values = template.trace(inputs, |i, j, x| partials[places[&(i, j)]] = x)?;
            Ok(Results { target: Real::ZERO, outputs: [values.reals(), &partials].concat() })
        };
        let compiled = Compiled::for_any_input(Arc::new(traceable), point, self.optimise)?;
        Ok(Planned { compiled, pattern, in_variables })
    }
}

impl Function {
    pub fn parameters(&self) -> usize {
        self.template.parameters
    }

    /// Planning may run this very function, so it happens outside the lock.
    fn planned(&self, point: &[f64]) -> Result<Planned> {
        if self.planned.get().is_none() {
            let planned = self.template.plan(point);
            return self.planned.get_or_init(|| planned).clone();
        }
        self.planned.wait().clone()
    }
}

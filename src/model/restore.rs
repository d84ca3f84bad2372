//! Draws of an earlier fit in, matched to the parameters by name; points or initial values out.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Error, Model, known, names};
use crate::eval::{Evaluator, first_fastest, flatten};
use crate::graph::{self, Real};
use crate::ir::{Declaration, declarations};
use crate::library::constraints::Rounding;
use crate::value::{Bindings, Datum, Scalar, Value};

/// Draws are trusted to no more figures than this, since a file may be a copy of a coarser one.
pub(super) const MOST_FIGURES: u8 = 6;

/// Numbers that merely look shorter than this are taken to be exact.
const FEWEST_FIGURES_GUESSED: u8 = 3;

/// Where the parameters are among the columns of some draws.
pub struct Layout<'a> {
    model: &'a Model,
    /// The indices of the columns that a row must have, in its order.
    pub columns: Vec<usize>,
    /// For each parameter, whether it has columns.
    is_given: Vec<bool>,
}

impl Model {
    /// The variables of the `data` block, as a file would give them.
    pub fn data(&self) -> Bindings {
        let value =
            |own: &Declaration| (own.name.clone(), datum(&self.instance.variables[own.slot]));
        self.program().data.iter().map(value).collect()
    }

    /// The same for the parameters at a point, and if asked the `transformed` parameters.
    pub fn values_at(
        &self,
        point: &[f64],
        transformed: bool,
    ) -> Result<Vec<(String, Datum)>, Error> {
        let (instance, program) = (&self.instance, self.program());
        let block = if transformed { &program.transformed_parameters[..] } else { &[] };
        let mut evaluator = instance.evaluator(instance.settings());
        (instance.constrain(&mut evaluator, &known(point)).and_then(|()| evaluator.run(block)))
            .map_err(|fault| instance.error(&fault))?;
        let value = |own: &Declaration| (own.name.clone(), datum(evaluator.variable(own.slot)));
        Ok(program.parameters.iter().chain(declarations(block)).map(value).collect())
    }

    /// It is an error if a parameter has other sizes in the draws, or, unless `may_lack`, is absent.
    pub fn layout(&self, names: &[String], may_lack: bool) -> Result<Layout<'_>, Error> {
        let mut unused: FxHashMap<&str, usize> =
            names.iter().map(String::as_str).zip(0..).collect();
        let variables: FxHashSet<&str> = names.iter().map(|name| variable(name)).collect();
        let mut layout = Layout { model: self, columns: Vec::new(), is_given: Vec::new() };
        for parameter in self.instance.parameters() {
            let own = names::columns([parameter].into_iter());
            let is_given = !may_lack || own.is_empty() || variables.contains(&*parameter.0.name);
            layout.is_given.push(is_given);
            for name in own.iter().map(|column| &column.name).filter(|_| is_given) {
                layout.columns.push(unused.remove(name.as_str()).ok_or_else(|| {
                    Error::plain(&format!("there is no column for the parameter `{name}`"))
                })?);
            }
        }
        let parameters: FxHashSet<&str> =
            self.program().parameters.iter().map(|parameter| &*parameter.name).collect();
        let surplus = unused.into_iter().filter(|(name, _)| parameters.contains(variable(name)));
        match surplus.min_by_key(|&(_, index)| index) {
            None => Ok(layout),
            Some((name, _)) => Err(Error::plain(&format!(
                "there is a column `{name}`, but the parameter `{}` has no such element: the draws \
                 are from another program or other data",
                variable(name)
            ))),
        }
    }
}

fn variable(column: &str) -> &str {
    column.split(['.', ':']).next().unwrap_or(column)
}

/// How many significant figures of `values` can be relied on, if their source `states` a number.
pub fn figures(values: &[f64], states: Option<u8>) -> u8 {
    let has_at_most = |figures: u8| {
        let decimals = usize::from(figures - 1);
        values.iter().all(|x| format!("{x:.decimals$e}").parse() == Ok(*x))
    };
    let guess = (FEWEST_FIGURES_GUESSED..MOST_FIGURES).find(|&figures| has_at_most(figures));
    guess.unwrap_or(MOST_FIGURES).min(states.unwrap_or(MOST_FIGURES)).max(1)
}

impl Layout<'_> {
    /// The parameters that the draws do not have.
    pub fn lacking(&self) -> Vec<&str> {
        let parameters = self.model.program().parameters.iter().zip(&self.is_given);
        parameters.filter(|(_, is_given)| !**is_given).map(|(own, _)| &*own.name).collect()
    }

    /// The point for a row with this many [`figures`].
    pub fn point(&self, row: &[f64], figures: u8) -> Result<Vec<f64>, Error> {
        let instance = &self.model.instance;
        let point = self.restore(&mut instance.evaluator(instance.settings()), row, figures);
        point.map_err(|fault| instance.error(&fault).fatal())
    }

    /// The same row as initial values.
    pub fn inits(&self, row: &[f64], figures: u8) -> Result<Bindings, Error> {
        let instance = &self.model.instance;
        let mut evaluator = instance.evaluator(instance.settings());
        self.restore(&mut evaluator, row, figures)
            .map_err(|fault| instance.error(&fault).fatal())?;
        let given = instance.program.parameters.iter().zip(&self.is_given).filter(|(_, is)| **is);
        Ok(given.map(|(own, _)| (own.name.clone(), datum(evaluator.variable(own.slot)))).collect())
    }

    /// Sets the parameters, and returns their free values.
    fn restore(
        &self,
        evaluator: &mut Evaluator,
        row: &[f64],
        figures: u8,
    ) -> graph::Result<Vec<f64>> {
        let instance = &self.model.instance;
        let (mut numbers, mut point) = (row.iter(), Vec::with_capacity(instance.dimension));
        let rounding = Rounding::to_figures(figures, true);
        for (index, (declaration, shape)) in instance.parameters().enumerate() {
            let start = point.len();
            if self.is_given[index] {
                let value =
                    shape.unflatten(&mut || numbers.next().map_or(Real::NAN, |&x| Real::new(x)))?;
                evaluator.set_variable(declaration.slot, value);
                point.extend(evaluator.unconstrain(declaration, rounding)?);
            } else {
                // Not zero, which no unit vector can be made from.
                point.resize(start + instance.free[index].count()?, 0.5);
            }
            // Later bounds must see the mended value.
            evaluator.constrain(declaration, shape, &mut &known(&point[start..])[..])?;
        }
        Ok(point)
    }
}

/// A value as a data file would give it.
fn datum(value: &Value) -> Datum {
    match value {
        Value::Tuple(parts) => Datum::Tuple(parts.iter().map(datum).collect()),
        Value::List(items) => Datum::List(items.iter().map(datum).collect()),
        _ => {
            let (mut dims, width) = (value.dims().to_vec(), value.scalar().width());
            let mut numbers = Vec::new();
            flatten(value, &mut numbers);
            let mut values = vec![0.0; numbers.len()];
            let mut elements = bytemuck::cast_slice::<_, f64>(&numbers).chunks_exact(width);
            first_fastest(&dims, |indexes| {
                let place = indexes.iter().zip(&dims).fold(0, |place, (i, size)| place * size + i);
                values[place * width..][..width]
                    .copy_from_slice(elements.next().unwrap_or_default());
            });
            dims.extend((value.scalar() == Scalar::Complex).then_some(2));
            Datum::Numbers { dims, values }
        }
    }
}

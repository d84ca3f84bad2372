//! A program together with its data.
//!
//! [`Model::new`] reads the data and runs `transformed data`. The log [`Density`] and the output
//! [`Writer`] each get a tape when they are first asked for, which all chains then share.

mod cost;
mod data;
mod density;
mod error;
pub mod fit;
mod gather;
mod improper;
mod inits;
pub mod methods;
mod names;
mod output;
mod output_draws;
mod output_tape;
mod parallel;
pub mod restore;
mod selection;
mod slice;

use std::sync::{Arc, OnceLock};

pub use cost::{Costs, Line};
pub use density::{Density, Terms};
pub use error::Error;
pub use gather::{DataSource, Gathered, data_names, gather, may_fill};
pub use inits::DEFAULT_RADIUS;
pub use names::Column;
pub use output::Writer;
pub use parallel::{cores, in_parallel};
use selection::Selection;

use crate::eval::{self, Evaluator, Settings, Shape};
use crate::graph::{self, Real};
use crate::infer::{Purpose, stream};
use crate::ir::{Declaration, Program, declarations};
use crate::plan::Compiled;
use crate::value::{Bindings, Value, element_count};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Fixes the draws in `transformed data`.
    pub seed: u64,
    /// Whether tapes are optimised. The plain ones are there to check the others.
    pub optimise: bool,
}

pub struct Model {
    has_random_data: bool,
    instance: Arc<Instance>,
    /// One for each choice of [`Terms`].
    densities: Arc<[LazyDensity; 4]>,
    selection: Arc<Selection>,
    output: Arc<OnceLock<Option<output_tape::OutputTape>>>,
    columns: OnceLock<Vec<Column>>,
}

type LazyDensity = OnceLock<Result<Arc<Compiled>, Error>>;

/// The program with its data read: all that an evaluation starts from.
struct Instance {
    program: Arc<Program>,
    optimise: bool,
    /// The program's frame, holding the data and the transformed data.
    variables: Vec<Value>,
    parameters: Vec<Shape>,
    transformed_parameters: Vec<Shape>,
    generated_quantities: Vec<Shape>,
    /// The shapes of the parameters' free values.
    free: Vec<Shape>,
    dimension: usize,
}

impl Model {
    pub fn new(program: Arc<Program>, data: Bindings, options: Options) -> Result<Model, Error> {
        Self::from_gathered(program, Gathered { bindings: data, ..Gathered::default() }, options)
    }

    /// The same, with each fault in the data put down to its source.
    pub fn from_gathered(
        program: Arc<Program>,
        data: Gathered,
        options: Options,
    ) -> Result<Model, Error> {
        let settings = Settings { optimise: options.optimise, ..Settings::default() };
        let unused = stream(options.seed, 0, Purpose::TransformedData);
        let mut rng = unused.clone();
        let mut evaluator = Evaluator::new(&program, Vec::new(), settings).with_rng(&mut rng);
        data::read(&program, &mut evaluator, data)?;
        let instance = Instance::new(&program, evaluator, options.optimise)
            .map_err(|fault| Error::new(&program, &fault).fatal())?;
        Ok(Model {
            has_random_data: rng != unused,
            selection: Arc::new(Selection::whole(&instance)),
            instance: Arc::new(instance),
            densities: Default::default(),
            output: Arc::default(),
            columns: OnceLock::new(),
        })
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.instance.program
    }

    /// Whether `transformed data` drew anything, and so depends on the seed.
    pub fn has_random_data(&self) -> bool {
        self.has_random_data
    }

    /// The number of unconstrained parameters.
    pub fn dimension(&self) -> usize {
        self.instance.dimension
    }

    /// The parameters, transformed parameters and generated quantities, as CmdStan lists them,
    /// less any that [`Model::with_outputs`] left out.
    pub fn columns(&self) -> &[Column] {
        self.columns.get_or_init(|| names::columns(self.outputs()))
    }

    /// The variables that those columns are of, and the empty ones.
    pub fn outputs(&self) -> impl Iterator<Item = (&Declaration, &Shape)> {
        self.selection.kept(self.instance.outputs())
    }

    /// A name for each coordinate of a point.
    pub fn unconstrained_names(&self) -> Vec<String> {
        names::coordinates(self.instance.program.parameters.iter().zip(&self.instance.free))
    }
}

impl Instance {
    /// Runs `transformed data`, and finds the sizes of the later blocks' variables.
    fn new(
        program: &Arc<Program>,
        mut evaluator: Evaluator,
        optimise: bool,
    ) -> graph::Result<Instance> {
        evaluator.run(&program.transformed_data)?;
        let (mut width, mut parameter_width) = (0, 0);
        let mut shape = |declaration: &Declaration, is_parameter: bool| -> graph::Result<Shape> {
            let shape = evaluator.shape(declaration)?;
            let total = shape.count().and_then(|count| element_count(&[width + count]));
            width = total
                .inspect(|&total| {
                    parameter_width = if is_parameter { total } else { parameter_width }
                })
                .and_then(|total| names::check_room(total, parameter_width).map(|()| total))
                .map_err(|fault| fault.within(&declaration.name).at(declaration.span))?;
            Ok(shape)
        };
        let parameters: Vec<Shape> = program
            .parameters
            .iter()
            .map(|each| shape(each, true))
            .collect::<graph::Result<_>>()?;
        let mut shapes = |block| {
            declarations(block).map(|each| shape(each, false)).collect::<graph::Result<_>>()
        };
        let transformed_parameters = shapes(&program.transformed_parameters)?;
        let generated_quantities = shapes(&program.generated_quantities)?;
        let free = program.parameters.iter().zip(&parameters).map(|(declaration, shape)| {
            shape.free().map_err(|fault| fault.within(&declaration.name).at(declaration.span))
        });
        let free: Vec<Shape> = free.collect::<graph::Result<_>>()?;
        let dimension = free.iter().map(Shape::count).sum::<graph::Result<usize>>()?;

        // The locals of `transformed data` are left behind.
        let mut variables = eval::filled(program.frame.len(), Value::Int(Real::ZERO))?;
        for declaration in program.data.iter().chain(declarations(&program.transformed_data)) {
            variables[declaration.slot] = evaluator.variable(declaration.slot).clone();
        }
        Ok(Instance {
            program: program.clone(),
            optimise,
            variables,
            parameters,
            transformed_parameters,
            generated_quantities,
            free,
            dimension,
        })
    }

    fn settings(&self) -> Settings {
        Settings { optimise: self.optimise, ..Settings::default() }
    }

    fn evaluator(&self, settings: Settings) -> Evaluator<'_> {
        Evaluator::new(&self.program, self.variables.clone(), settings)
    }

    fn parameters(&self) -> impl Iterator<Item = (&Declaration, &Shape)> {
        self.program.parameters.iter().zip(&self.parameters)
    }

    fn transformed_parameters(&self) -> impl Iterator<Item = (&Declaration, &Shape)> {
        declarations(&self.program.transformed_parameters).zip(&self.transformed_parameters)
    }

    fn generated_quantities(&self) -> impl Iterator<Item = (&Declaration, &Shape)> {
        declarations(&self.program.generated_quantities).zip(&self.generated_quantities)
    }

    fn outputs(&self) -> impl Iterator<Item = (&Declaration, &Shape)> {
        self.parameters().chain(self.transformed_parameters()).chain(self.generated_quantities())
    }

    /// Sets the parameters from a point.
    fn constrain(&self, evaluator: &mut Evaluator, mut point: &[Real]) -> graph::Result<()> {
        self.parameters().try_for_each(|(declaration, shape)| {
            evaluator.constrain(declaration, shape, &mut point)
        })
    }

    fn error(&self, fault: &graph::Fault) -> Error {
        Error::new(&self.program, fault)
    }
}

fn known(point: &[f64]) -> Vec<Real> {
    point.iter().copied().map(Real::new).collect()
}

//! A program and data in; a model, its log density and its transforms out.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::error::require;
use super::stack::{Deep, spawned, switched};
use super::{Data, Datum, Error, ErrorKind, Program, Result};
use crate::infer::LogDensity;
use crate::model::{self, Terms, gather};

/// A program together with its data. It is cheap to clone, and threads may share it.
///
/// A *point* is a vector of unconstrained parameters. Each method of inference takes its own
/// options and a [`Run`](super::Run), and gives a [`Fit`](super::Fit).
#[derive(Clone)]
pub struct Model {
    pub(super) inner: Arc<Deep<model::Model>>,
    program: Program,
    seed: u64,
    inferred: Vec<(String, usize)>,
    notes: Vec<String>,
    checksum: Arc<OnceLock<u32>>,
}

impl Model {
    /// Checks the data against the program, and runs `transformed data`.
    pub fn new(program: &Program, data: Data) -> Result<Self> {
        Self::with_seed(program, data, 0)
    }

    /// The same, with a seed for any draws in `transformed data`. It holds for [`Self::density`]
    /// and the transforms: a method draws them again with the seed of its run.
    pub fn with_seed(program: &Program, data: Data, seed: u64) -> Result<Self> {
        spawned(|| {
            let data = gather(program.ir(), data.checked()?).map_err(ErrorKind::Data.of())?;
            let (inferred, notes) = (data.inferred.clone(), data.notes());
            let options = model::Options { seed, optimise: true };
            let inner = model::Model::from_gathered(program.ir().clone(), data, options);
            let inner = inner.map_err(|error| Error::new(ErrorKind::Data, error))?;
            Ok(Self {
                inner: Arc::new(Deep::new(inner)),
                program: program.clone(),
                seed,
                inferred,
                notes,
                checksum: Arc::default(),
            })
        })
    }

    /// The model that these data give with another seed.
    pub(super) fn seeded(&self, seed: u64) -> Result<Self> {
        if seed == self.seed || !self.inner.has_random_data() {
            return Ok(self.clone());
        }
        Self::with_seed(&self.program, self.data()?, seed)
    }

    /// The program.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The values of the `data` block, and nothing else that was given with them.
    pub fn data(&self) -> Result<Data> {
        switched(|| Ok(Data::named("the data", self.inner.data())))
    }

    /// Tells these data from others. Fits record it, so it must be the same in every release.
    pub(super) fn checksum(&self) -> u32 {
        fn add(datum: &Datum, hasher: &mut crc32fast::Hasher) {
            match datum {
                Datum::Numbers { values, .. } => hasher.update(bytemuck::cast_slice(values)),
                Datum::Tuple(parts) | Datum::List(parts) => {
                    parts.iter().for_each(|part| add(part, hasher));
                }
                Datum::Unusable(_) => {}
            }
        }
        *self.checksum.get_or_init(|| {
            let mut hasher = crc32fast::Hasher::new();
            self.inner.data().values().for_each(|datum| add(datum, &mut hasher));
            hasher.finalize()
        })
    }

    /// The sizes that only a table gave.
    pub fn inferred_sizes(&self) -> &[(String, usize)] {
        &self.inferred
    }

    /// What was taken from tables, in words: those sizes, and columns named in another case.
    pub fn data_notes(&self) -> &[String] {
        &self.notes
    }

    /// The length of a point.
    pub fn dimension(&self) -> usize {
        self.inner.dimension()
    }

    /// A name for each coordinate of a point, such as `beta[2]`.
    pub fn unconstrained_names(&self) -> Vec<String> {
        let names = self.inner.unconstrained_names();
        names.iter().map(|name| crate::analysis::bracketed(name)).collect()
    }

    /// The log density that the sampler uses: with the Jacobian of the constraints, and without the
    /// constants that `~` drops.
    pub fn density(&self) -> Result<Density> {
        self.density_with(true, false)
    }

    /// The log density with or without the `jacobian` and the `constants`. The first call for each
    /// choice compiles it.
    pub fn density_with(&self, jacobian: bool, constants: bool) -> Result<Density> {
        let terms = Terms { jacobian, drop_constants: !constants };
        let inner = spawned(|| Ok(self.inner.density_with(terms)?))?;
        Ok(Density { dimension: inner.dimension(), inner: Deep::new(inner) })
    }

    /// Why the log density is not finite at a point, with the line of the program, if it is not.
    pub fn explain(&self, point: &[f64]) -> Result<Option<String>> {
        check_point(point, self.dimension())?;
        switched(|| Ok(self.inner.diagnose(point, true).map(|error| error.unlabelled().into())))
    }

    /// The parameters at a point, in order, and if asked the `transformed` parameters after them.
    pub fn constrain(&self, point: &[f64], transformed: bool) -> Result<Vec<(String, Datum)>> {
        check_point(point, self.dimension())?;
        switched(|| Ok(self.inner.values_at(point, transformed)?))
    }

    /// The point for a value of every parameter.
    pub fn unconstrain(&self, values: Data) -> Result<Vec<f64>> {
        switched(|| Ok(self.inner.given_point(&values.merged()?)?))
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut model = f.debug_struct("Model");
        model.field("program", &self.program).field("dimension", &self.dimension()).finish()
    }
}

/// A model's log density, with the buffers that one thread needs to evaluate it.
///
/// ```
/// use stannic::{Data, Model, Program};
///
/// let program = Program::from_code("parameters { real x; } model { x ~ normal(1, 1); }", &[])?;
/// let mut density = Model::new(&program, Data::new())?.density()?;
/// let mut gradient = [0.0];
/// assert_eq!(density.gradient(&[3.0], &mut gradient)?, -2.0);
/// assert_eq!(gradient, [-2.0]);
/// # Ok::<(), stannic::Error>(())
/// ```
pub struct Density {
    inner: Deep<model::Density>,
    dimension: usize,
}

impl Density {
    /// Returns the log density and writes its gradient. Where the program rejects the point they
    /// are negative infinity and NaN, and [`Model::explain`] says why.
    #[inline]
    pub fn gradient(&mut self, point: &[f64], gradient: &mut [f64]) -> Result<f64> {
        check_point(point, self.dimension)?;
        require(gradient.len() == point.len(), "the gradient must be as long as the point")?;
        let value = switched(|| Ok(self.inner.get_mut().gradient(point, gradient)?))?;
        if value.is_finite() {
            return Ok(value);
        }
        gradient.fill(f64::NAN);
        Ok(f64::NEG_INFINITY)
    }

    /// The log density alone.
    #[inline]
    pub fn value(&mut self, point: &[f64]) -> Result<f64> {
        check_point(point, self.dimension)?;
        let value = switched(|| Ok(self.inner.get_mut().value(point)?))?;
        Ok(if value.is_finite() { value } else { f64::NEG_INFINITY })
    }

    /// Roughly what a gradient costs, in multiply-adds.
    pub fn work(&self) -> f64 {
        self.inner.work()
    }
}

#[inline]
fn check_point(point: &[f64], dimension: usize) -> Result<()> {
    if point.len() == dimension {
        return Ok(());
    }
    let length = point.len();
    Err(Error::new(
        ErrorKind::Argument,
        format!(
            "the point has {length} values, but the model has {dimension} unconstrained parameters"
        ),
    ))
}

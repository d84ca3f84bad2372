//! The plain values that `stannic/_data.py` makes in; the library's data out, and back.

use std::path::PathBuf;

use numpy::{PyArray1, PyArrayDyn, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyFloat, PyList, PyString, PyTuple};
use stannic::value::{Scalar, Type};
use stannic::{Data, Datum, Program};

type Items<'py> = Vec<(String, Bound<'py, PyAny>)>;

/// Where some data come from.
pub enum Source {
    File(PathBuf),
    Stored(Vec<u8>),
    Values(Data),
}

impl<'py> FromPyObject<'_, 'py> for Source {
    type Error = PyErr;

    fn extract(source: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if let Ok(bytes) = source.cast::<PyBytes>() {
            return Ok(Self::Stored(bytes.as_bytes().into()));
        }
        if !source.is_instance_of::<PyTuple>() {
            return source.extract().map(Self::File);
        }
        let (name, rows, items): (String, Option<usize>, Items) = source.extract()?;
        let items = items.into_iter().map(|(name, value)| Ok((name, datum(&value)?)));
        let items: Vec<_> = items.collect::<PyResult<_>>()?;
        Ok(Self::Values(match rows {
            Some(rows) => Data::table(&name, rows, items),
            None => Data::named(&name, items),
        }))
    }
}

/// All the sources as one, with their files read.
pub fn read(sources: Vec<Source>, program: &Program) -> stannic::Result<Data> {
    sources.into_iter().try_fold(Data::new(), |all, source| {
        Ok(all.and(match source {
            Source::File(path) => Data::read(path, program)?,
            Source::Stored(bytes) => Data::from_bytes(&bytes)?,
            Source::Values(data) => data,
        }))
    })
}

/// A string is why a value cannot be used.
fn datum(value: &Bound<PyAny>) -> PyResult<Datum> {
    let items = || value.try_iter()?.map(|item| datum(&item?)).collect::<PyResult<_>>();
    if let Ok(number) = value.cast::<PyFloat>() {
        Ok(number.value().into())
    } else if value.is_instance_of::<PyString>() {
        value.extract().map(Datum::Unusable)
    } else if value.is_instance_of::<PyTuple>() {
        items().map(Datum::Tuple)
    } else if value.is_instance_of::<PyList>() {
        items().map(Datum::List)
    } else {
        let array = value.cast::<PyArrayDyn<f64>>()?;
        if !array.is_c_contiguous() {
            return Err(PyValueError::new_err("an array must be in C's order"));
        }
        Ok(Datum::Numbers { dims: array.shape().into(), values: array.to_vec()? })
    }
}

pub fn to_python(py: Python, datum: Datum) -> PyResult<Bound<PyAny>> {
    let all = |items: Vec<_>| {
        items.into_iter().map(|item| to_python(py, item)).collect::<PyResult<Vec<_>>>()
    };
    match datum {
        Datum::Numbers { dims, values } => {
            PyArray1::from_vec(py, values).into_any().call_method1("reshape", (dims,))
        }
        Datum::Tuple(parts) => PyTuple::new(py, all(parts)?)?.into_bound_py_any(py),
        Datum::List(items) => all(items)?.into_bound_py_any(py),
        Datum::Unusable(reason) => reason.into_bound_py_any(py),
    }
}

/// A type as its number of indexes, and the name of its numbers or the list of its parts.
pub fn describe<'py>(py: Python<'py>, type_: &Type) -> PyResult<Bound<'py, PyAny>> {
    match type_ {
        Type::Numeric { depth, form, scalar } => {
            let element = match scalar {
                Scalar::Int => "int",
                Scalar::Real => "real",
                Scalar::Complex => "complex",
            };
            (depth + form.rank(), element).into_bound_py_any(py)
        }
        Type::Tuple { depth, parts } => {
            let parts = parts.iter().map(|part| describe(py, part));
            (depth, parts.collect::<PyResult<Vec<_>>>()?).into_bound_py_any(py)
        }
    }
}

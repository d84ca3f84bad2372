//! Questions about types that the checker asks in several places.

use crate::syntax::ast::{TypeName, UnsizedElement, UnsizedType};
use crate::value::{Form, Scalar, Type};

pub fn form_and_scalar(name: TypeName) -> (Form, Scalar) {
    match name.unconstrained() {
        TypeName::Int => (Form::Scalar, Scalar::Int),
        TypeName::Real => (Form::Scalar, Scalar::Real),
        TypeName::Complex => (Form::Scalar, Scalar::Complex),
        TypeName::Vector => (Form::Vector, Scalar::Real),
        TypeName::RowVector => (Form::RowVector, Scalar::Real),
        TypeName::ComplexVector => (Form::Vector, Scalar::Complex),
        TypeName::ComplexRowVector => (Form::RowVector, Scalar::Complex),
        TypeName::ComplexMatrix => (Form::Matrix, Scalar::Complex),
        _ => (Form::Matrix, Scalar::Real),
    }
}

pub fn from_unsized(written: &UnsizedType) -> Type {
    let depth = written.depth;
    match &written.element {
        UnsizedElement::Named(name) => {
            let (form, scalar) = form_and_scalar(*name);
            Type::Numeric { depth, form, scalar }
        }
        UnsizedElement::Tuple(parts) => {
            Type::Tuple { depth, parts: parts.iter().map(from_unsized).collect() }
        }
    }
}

/// Whether any of the numbers in the type is of a kind that passes `test`.
pub fn holds(type_: &Type, test: fn(Scalar) -> bool) -> bool {
    match type_ {
        Type::Numeric { scalar, .. } => test(*scalar),
        Type::Tuple { parts, .. } => parts.iter().any(|part| holds(part, test)),
    }
}

/// Whether it holds nothing but integers.
pub fn is_discrete(type_: &Type) -> bool {
    !holds(type_, |scalar| scalar != Scalar::Int)
}

pub fn is_int_or_real(type_: &Type) -> bool {
    *type_ == Type::INT || *type_ == Type::REAL
}

/// The same shape, with real elements where it had integers.
pub fn at_least_real(type_: &Type) -> Type {
    match *type_ {
        Type::Numeric { depth, form, scalar } => {
            Type::Numeric { depth, form, scalar: scalar.max(Scalar::Real) }
        }
        Type::Tuple { .. } => type_.clone(),
    }
}

/// The narrowest type that both can be promoted to.
pub fn common(left: &Type, right: &Type) -> Option<Type> {
    let depth = Some(left.depth()).filter(|&depth| depth == right.depth())?;
    match (left, right) {
        (
            &Type::Numeric { form, scalar, .. },
            &Type::Numeric { form: other, scalar: wider, .. },
        ) if form == other => Some(Type::Numeric { depth, form, scalar: scalar.max(wider) }),
        (Type::Tuple { parts, .. }, Type::Tuple { parts: others, .. })
            if parts.len() == others.len() =>
        {
            let parts = parts.iter().zip(others).map(|(part, other)| common(part, other));
            Some(Type::Tuple { depth, parts: parts.collect::<Option<_>>()? })
        }
        _ => None,
    }
}

/// The type of what `for (x in container)` visits.
pub fn element(container: &Type) -> Option<Type> {
    match *container {
        _ if container.depth() > 0 => Some(container.clone().with_depth(container.depth() - 1)),
        Type::Numeric { form, scalar: Scalar::Real, .. } if form != Form::Scalar => {
            Some(Type::REAL)
        }
        _ => None,
    }
}

/// How to turn a value of one type into another, where there is a usual way.
pub fn conversion_hint(from: &Type, to: &Type) -> Option<&'static str> {
    let (
        &Type::Numeric { depth, form, scalar },
        &Type::Numeric { depth: to_depth, form: to_form, scalar: to_scalar },
    ) = (from, to)
    else {
        return None;
    };
    Some(match ((depth, form), (to_depth, to_form)) {
        (from, to) if from == to && scalar == Scalar::Complex => "`get_real` takes the real part",
        (from, to) if from == to && to_scalar == Scalar::Int => {
            "a real is never rounded silently; `to_int` converts one \
             that is data, and `%/%` divides integers"
        }
        ((0, Form::Vector), (0, Form::RowVector)) | ((0, Form::RowVector), (0, Form::Vector)) => {
            "transpose it with `'`"
        }
        ((1, Form::Scalar) | (0, Form::Matrix), (0, Form::Vector)) => "convert it with `to_vector`",
        ((1, Form::Scalar), (0, Form::RowVector)) => "convert it with `to_row_vector`",
        ((2, Form::Scalar), (0, Form::Matrix)) => "convert it with `to_matrix`",
        ((0, Form::Vector | Form::RowVector), (1, Form::Scalar)) => "convert it with `to_array_1d`",
        ((0, Form::Scalar), (0, Form::Vector)) => "`rep_vector` repeats a scalar",
        ((0, Form::Scalar), (0, Form::Matrix)) => "`rep_matrix` repeats a scalar",
        ((0, Form::Scalar), (1.., Form::Scalar)) => "`rep_array` repeats a scalar",
        _ => return None,
    })
}

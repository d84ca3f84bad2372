//! Stan's unsized types.

use std::fmt;

/// What a container holds, in the order of promotion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scalar {
    Int,
    Real,
    Complex,
}

/// The linear-algebra shape of an array's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Scalar,
    Vector,
    RowVector,
    Matrix,
}

impl Form {
    /// How many indexes it takes.
    pub fn rank(self) -> usize {
        match self {
            Form::Scalar => 0,
            Form::Vector | Form::RowVector => 1,
            Form::Matrix => 2,
        }
    }
}

/// A type without sizes or constraints. `depth` counts array dimensions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Numeric { depth: usize, form: Form, scalar: Scalar },
    Tuple { depth: usize, parts: Vec<Type> },
}

impl Type {
    pub const INT: Type = Type::of(Form::Scalar, Scalar::Int);
    pub const REAL: Type = Type::of(Form::Scalar, Scalar::Real);
    pub const COMPLEX: Type = Type::of(Form::Scalar, Scalar::Complex);
    pub const VECTOR: Type = Type::of(Form::Vector, Scalar::Real);
    pub const ROW_VECTOR: Type = Type::of(Form::RowVector, Scalar::Real);

    /// A type that is not an array.
    pub const fn of(form: Form, scalar: Scalar) -> Type {
        Type::Numeric { depth: 0, form, scalar }
    }

    pub fn depth(&self) -> usize {
        let (Type::Numeric { depth, .. } | Type::Tuple { depth, .. }) = self;
        *depth
    }

    /// The same elements in an array of `dimensions` dimensions; 0 gives the element type.
    pub fn with_depth(mut self, dimensions: usize) -> Type {
        let (Type::Numeric { depth, .. } | Type::Tuple { depth, .. }) = &mut self;
        *depth = dimensions;
        self
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.depth() > 0 {
            write!(f, "array[{}] ", ",".repeat(self.depth() - 1))?;
        }
        match self {
            Type::Tuple { parts, .. } => {
                let parts: Vec<String> = parts.iter().map(Type::to_string).collect();
                write!(f, "tuple({})", parts.join(", "))
            }
            Type::Numeric { form, scalar, .. } => {
                let prefix = if *scalar == Scalar::Complex { "complex_" } else { "" };
                match (form, scalar) {
                    (Form::Scalar, Scalar::Int) => f.write_str("int"),
                    (Form::Scalar, Scalar::Real) => f.write_str("real"),
                    (Form::Scalar, Scalar::Complex) => f.write_str("complex"),
                    (Form::Vector, _) => write!(f, "{prefix}vector"),
                    (Form::RowVector, _) => write!(f, "{prefix}row_vector"),
                    (Form::Matrix, _) => write!(f, "{prefix}matrix"),
                }
            }
        }
    }
}

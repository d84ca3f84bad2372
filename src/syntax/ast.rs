//! The program as written: parentheses, the spelling of numbers and removed forms are all kept.

use super::Span;

#[derive(Clone, Debug)]
pub struct Program {
    /// In Stan's order, each kind at most once.
    pub blocks: Vec<Block>,
    /// Every comment, with its delimiters, in order.
    pub comments: Vec<Span>,
    /// Every `#include` directive. The included text follows it.
    pub includes: Vec<Span>,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub kind: BlockKind,
    /// Empty except in the `functions` block, which has no statements.
    pub functions: Vec<Function>,
    pub statements: Vec<Statement>,
    pub span: Span,
}

/// Defines an enum of Stan's words or symbols, with the spelling of each.
macro_rules! spelled {
    ($(#[$meta:meta])* $name:ident { $($variant:ident = $word:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name {
            $($variant,)*
        }

        impl $name {
            pub const WORDS: &[&str] = &[$($word,)*];

            pub fn word(self) -> &'static str {
                Self::WORDS[self as usize]
            }

            pub fn from_word(word: &str) -> Option<$name> {
                match word {
                    $($word => Some($name::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

spelled! {
    /// In the order that a program must have them.
    BlockKind {
        Functions = "functions",
        Data = "data",
        TransformedData = "transformed data",
        Parameters = "parameters",
        TransformedParameters = "transformed parameters",
        Model = "model",
        GeneratedQuantities = "generated quantities",
    }
}

spelled! {
    TypeName {
        Int = "int",
        Real = "real",
        Complex = "complex",
        Vector = "vector",
        RowVector = "row_vector",
        Matrix = "matrix",
        ComplexVector = "complex_vector",
        ComplexRowVector = "complex_row_vector",
        ComplexMatrix = "complex_matrix",
        Ordered = "ordered",
        PositiveOrdered = "positive_ordered",
        Simplex = "simplex",
        UnitVector = "unit_vector",
        SumToZeroVector = "sum_to_zero_vector",
        SumToZeroMatrix = "sum_to_zero_matrix",
        CholeskyFactorCorr = "cholesky_factor_corr",
        CholeskyFactorCov = "cholesky_factor_cov",
        CorrMatrix = "corr_matrix",
        CovMatrix = "cov_matrix",
        ColumnStochasticMatrix = "column_stochastic_matrix",
        RowStochasticMatrix = "row_stochastic_matrix",
    }
}

impl TypeName {
    /// The type without its constraint: `vector` for `simplex`.
    pub fn unconstrained(self) -> TypeName {
        match self {
            _ if self <= TypeName::ComplexMatrix => self,
            _ if self <= TypeName::SumToZeroVector => TypeName::Vector,
            _ => TypeName::Matrix,
        }
    }

    /// How many sizes a declaration gives it.
    pub fn size_counts(self) -> &'static [usize] {
        match self {
            TypeName::Int | TypeName::Real | TypeName::Complex => &[0],
            TypeName::CholeskyFactorCov => &[1, 2],
            TypeName::Matrix
            | TypeName::ComplexMatrix
            | TypeName::SumToZeroMatrix
            | TypeName::ColumnStochasticMatrix
            | TypeName::RowStochasticMatrix => &[2],
            _ => &[1],
        }
    }
}

spelled! {
    SettingName {
        Lower = "lower",
        Upper = "upper",
        Offset = "offset",
        Multiplier = "multiplier",
    }
}

spelled! {
    MessageKind {
        Print = "print",
        Reject = "reject",
        FatalError = "fatal_error",
    }
}

spelled! {
    PrefixOperator {
        Minus = "-",
        Plus = "+",
        Not = "!",
    }
}

spelled! {
    BinaryOperator {
        Or = "||",
        And = "&&",
        Equal = "==",
        NotEqual = "!=",
        Less = "<",
        LessOrEqual = "<=",
        Greater = ">",
        GreaterOrEqual = ">=",
        Add = "+",
        Subtract = "-",
        Multiply = "*",
        Divide = "/",
        Modulo = "%",
        ElementMultiply = ".*",
        ElementDivide = "./",
        IntegerDivide = "%/%",
        LeftDivide = "\\",
        Power = "^",
        ElementPower = ".^",
    }
}

impl BinaryOperator {
    /// That of `^` and `.^`, which alone bind tighter than a prefix operator and group rightwards.
    pub const POWER_PRECEDENCE: u8 = 8;

    /// Higher binds tighter.
    pub fn precedence(self) -> u8 {
        use BinaryOperator::*;
        match self {
            Or => 1,
            And => 2,
            Equal | NotEqual => 3,
            Less | LessOrEqual | Greater | GreaterOrEqual => 4,
            Add | Subtract => 5,
            Multiply | Divide | Modulo | ElementMultiply | ElementDivide => 6,
            IntegerDivide | LeftDivide => 7,
            Power | ElementPower => Self::POWER_PRECEDENCE,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Function {
    /// `None` for `void`.
    pub result: Option<UnsizedType>,
    pub name: Name,
    pub parameters: Vec<Parameter>,
    /// `None` in a forward declaration.
    pub body: Option<Vec<Statement>>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub data_only: bool,
    pub type_: UnsizedType,
    pub name: Name,
}

#[derive(Clone, Debug)]
pub struct UnsizedType {
    /// The number of array dimensions.
    pub depth: usize,
    /// Written in the removed form, `real[]`.
    pub old_brackets: bool,
    pub element: UnsizedElement,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum UnsizedElement {
    /// Never a constrained type.
    Named(TypeName),
    Tuple(Vec<UnsizedType>),
}

#[derive(Clone, Debug)]
pub struct SizedType {
    /// The sizes after `array`.
    pub dimensions: Vec<Expression>,
    pub element: SizedElement,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum SizedElement {
    /// `settings` are bounds, or offset and multiplier, each at most once.
    Named {
        name: TypeName,
        settings: Vec<Setting>,
        sizes: Vec<Expression>,
    },
    Tuple(Vec<SizedType>),
}

/// `lower=0`.
#[derive(Clone, Debug)]
pub struct Setting {
    pub name: SettingName,
    pub value: Expression,
    pub span: Span,
}

/// One variable of a declaration.
#[derive(Clone, Debug)]
pub struct Declarator {
    pub name: Name,
    /// The sizes after the name, in the removed form `real x[N]`.
    pub old_dimensions: Vec<Expression>,
    pub value: Option<Expression>,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Declaration {
        type_: SizedType,
        variables: Vec<Declarator>,
    },
    /// `target` is any expression here; the checker decides whether it can be assigned to.
    Assignment {
        target: Expression,
        operator: Assignment,
        value: Expression,
    },
    IncrementTarget(Expression),
    /// In an old program this may add to a variable named `jacobian`.
    IncrementJacobian(Expression),
    Tilde {
        variate: Expression,
        distribution: Name,
        arguments: Vec<Expression>,
        truncation: Option<Box<Truncation>>,
    },
    Call {
        name: Name,
        arguments: Vec<Expression>,
    },
    If {
        condition: Expression,
        then: Box<Statement>,
        otherwise: Option<Box<Statement>>,
    },
    While {
        condition: Expression,
        body: Box<Statement>,
    },
    For {
        variable: Name,
        first: Expression,
        last: Expression,
        body: Box<Statement>,
    },
    ForEach {
        variable: Name,
        container: Expression,
        body: Box<Statement>,
    },
    Block(Vec<Statement>),
    Profile {
        name: String,
        body: Vec<Statement>,
    },
    Message {
        kind: MessageKind,
        items: Vec<Printable>,
    },
    Return(Option<Expression>),
    Break,
    Continue,
    /// A lone `;`.
    Empty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assignment {
    Plain,
    /// The removed `<-`.
    Arrow,
    Compound(BinaryOperator),
}

#[derive(Clone, Debug)]
pub struct Truncation {
    pub lower: Option<Expression>,
    pub upper: Option<Expression>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Printable {
    /// Without its quotes.
    Text(String),
    Value(Expression),
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub kind: ExpressionKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExpressionKind {
    Int(String),
    Real(String),
    /// Without its `i`.
    Imaginary(String),
    Variable(Name),
    /// `bar` says that a `|` follows the first argument.
    Call {
        name: Name,
        arguments: Vec<Expression>,
        bar: bool,
    },
    /// `target()`.
    Target,
    Prefix(PrefixOperator, Box<Expression>),
    Binary(BinaryOperator, Box<Expression>, Box<Expression>),
    Transpose(Box<Expression>),
    Conditional {
        condition: Box<Expression>,
        then: Box<Expression>,
        otherwise: Box<Expression>,
    },
    Index {
        container: Box<Expression>,
        indexes: Vec<Index>,
    },
    /// `position` is as written, counting from 1.
    Part {
        tuple: Box<Expression>,
        position: usize,
    },
    Array(Vec<Expression>),
    /// `[a, b]`, which is a matrix if its elements are row vectors.
    RowVector(Vec<Expression>),
    Tuple(Vec<Expression>),
    Parenthesised(Box<Expression>),
}

#[derive(Clone, Debug)]
pub enum Index {
    /// An integer or an array of them.
    Value(Expression),
    /// `first:last`. With neither end it is `:`, or an empty position.
    Range { first: Option<Expression>, last: Option<Expression> },
}

impl Expression {
    /// The expressions directly inside this one, in source order.
    pub fn children(&self) -> Vec<&Expression> {
        use ExpressionKind::*;
        match &self.kind {
            Int(_) | Real(_) | Imaginary(_) | Variable(_) | Target => Vec::new(),
            Call { arguments: all, .. } | Array(all) | RowVector(all) | Tuple(all) => {
                all.iter().collect()
            }
            Prefix(_, inner)
            | Transpose(inner)
            | Parenthesised(inner)
            | Part { tuple: inner, .. } => vec![inner],
            Binary(_, left, right) => vec![left, right],
            Conditional { condition, then, otherwise } => vec![condition, then, otherwise],
            Index { container, indexes } => {
                let ends = indexes.iter().flat_map(|index| match index {
                    self::Index::Value(value) => [Some(value), None],
                    self::Index::Range { first, last } => [first.as_ref(), last.as_ref()],
                });
                std::iter::once(&**container).chain(ends.flatten()).collect()
            }
        }
    }
}

//! The typed program as text, for `explain --stage ir`.
//!
//! A variable is `name@slot`, and a promotion is `type(x)`. A density's arguments show their
//! level: `^` for a parameter, and `^a,b` for one that is a parameter if argument `a` or `b` is.

use std::fmt;

use super::{
    Call, Constraint, Declaration, Element, Expression, ExpressionKind, Index, Level, Place,
    Printable, Program, SizedType, Slot, Statement, StatementKind, Step, Target, Variable,
};
use crate::library::constraints::Structure;
use crate::value::Type;

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for function in &self.functions {
            let printer = Printer { program: self, frame: &function.frame };
            let arguments = list(0..function.arity, |slot| {
                format!("{} {}", function.frame[slot].type_, printer.variable(slot))
            });
            let result = function.result.as_ref().map_or("void".into(), Type::to_string);
            let heading = format!("function {}({arguments}) -> {result}", function.name);
            printer.section(f, 0, &heading, &function.body)?;
        }
        let printer = Printer { program: self, frame: &self.frame };
        let blocks: [(&str, &[Declaration], &[Statement]); 6] = [
            ("data", &self.data, &[]),
            ("transformed data", &[], &self.transformed_data),
            ("parameters", &self.parameters, &[]),
            ("transformed parameters", &[], &self.transformed_parameters),
            ("model", &[], &self.model),
            ("generated quantities", &[], &self.generated_quantities),
        ];
        for (name, declarations, statements) in blocks {
            if !declarations.is_empty() || !statements.is_empty() {
                printer.section(f, 0, name, statements)?;
            }
            for declaration in declarations {
                writeln!(f, "  {}", printer.declaration(declaration))?;
            }
        }
        Ok(())
    }
}

fn list<T>(items: impl IntoIterator<Item = T>, show: impl Fn(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(", ")
}

struct Printer<'a> {
    program: &'a Program,
    frame: &'a [Variable],
}

impl Printer<'_> {
    fn section(
        &self,
        f: &mut fmt::Formatter<'_>,
        depth: usize,
        heading: &str,
        body: &[Statement],
    ) -> fmt::Result {
        writeln!(f, "{}{heading}", "  ".repeat(depth))?;
        body.iter().try_for_each(|statement| self.statement(f, depth + 1, statement))
    }

    fn statement(
        &self,
        f: &mut fmt::Formatter<'_>,
        depth: usize,
        statement: &Statement,
    ) -> fmt::Result {
        let show = |expression| self.expression(expression);
        let line = |text: String| (text, &[][..]);
        let (heading, body) = match &statement.kind {
            StatementKind::Declare(declaration) => line(self.declaration(declaration)),
            StatementKind::Assign { target, value } => {
                line(format!("{} = {}", self.target(target), show(value)))
            }
            StatementKind::Compound { place, operator, value } => {
                line(format!("{} {}= {}", self.place(place), operator.name, show(value)))
            }
            StatementKind::IncrementTarget(value) => line(format!("target += {}", show(value))),
            StatementKind::IncrementJacobian(value) => line(format!("jacobian += {}", show(value))),
            StatementKind::Tilde { density, truncation } => {
                let truncation = truncation.as_ref().map_or(String::new(), |truncation| {
                    let bounds =
                        list([&truncation.lower, &truncation.upper], |bound| self.optional(bound));
                    let each = if truncation.elementwise { "elementwise " } else { "" };
                    format!(" T[{bounds}] by {each}{}", self.program.name_of(truncation.cumulative))
                });
                line(format!("target += {}{truncation}", show(density)))
            }
            StatementKind::Call(call) => line(self.call(call)),
            StatementKind::If { condition, then, otherwise } => {
                self.section(f, depth, &format!("if {}", show(condition)), then)?;
                if otherwise.is_empty() {
                    return Ok(());
                }
                ("else".into(), &otherwise[..])
            }
            StatementKind::While { condition, body } => {
                (format!("while {}", show(condition)), &body[..])
            }
            StatementKind::For { slot, first, last, body } => (
                format!("for {} in {}:{}", self.variable(*slot), show(first), show(last)),
                &body[..],
            ),
            StatementKind::ForEach { slot, container, body } => {
                (format!("for {} in {}", self.variable(*slot), show(container)), &body[..])
            }
            StatementKind::Block(body) => ("block".into(), &body[..]),
            StatementKind::Profile { name, body, .. } => (format!("profile {name:?}"), &body[..]),
            StatementKind::Break => line("break".into()),
            StatementKind::Continue => line("continue".into()),
            StatementKind::Return(None) => line("return".into()),
            StatementKind::Return(Some(value)) => line(format!("return {}", show(value))),
            StatementKind::Print(items) => line(self.message("print", items)),
            StatementKind::Reject(items) => line(self.message("reject", items)),
            StatementKind::FatalError(items) => line(self.message("fatal_error", items)),
        };
        self.section(f, depth, &heading, body)
    }

    fn message(&self, keyword: &str, items: &[Printable]) -> String {
        let items = list(items, |item| match item {
            Printable::Text(text) => format!("{text:?}"),
            Printable::Value(value) => self.expression(value),
        });
        format!("{keyword}({items})")
    }

    fn declaration(&self, declaration: &Declaration) -> String {
        let head =
            format!("{} {}", self.sized(&declaration.sized), self.variable(declaration.slot));
        match &declaration.value {
            Some(value) => format!("{head} = {}", self.expression(value)),
            None => head,
        }
    }

    fn sized(&self, sized: &SizedType) -> String {
        let element = match &sized.element {
            Element::Tuple(parts) => format!("tuple({})", list(parts, |part| self.sized(part))),
            Element::Numeric { form, scalar, sizes, constraint } => {
                let head = format!("{}{}", Type::of(*form, *scalar), self.constraint(constraint));
                if sizes.is_empty() { head } else { format!("{head}[{}]", self.expressions(sizes)) }
            }
        };
        match sized.dimensions.as_slice() {
            [] => element,
            dimensions => format!("array[{}] {element}", self.expressions(dimensions)),
        }
    }

    fn constraint(&self, constraint: &Constraint) -> String {
        let settings = |pairs: [(&str, &Option<Expression>); 2]| {
            let present = pairs.into_iter().filter(|(_, value)| value.is_some());
            list(present, |(name, value)| format!("{name}={}", self.optional(value)))
        };
        let text = match constraint {
            Constraint::None => return String::new(),
            Constraint::Bounds { lower, upper } => &settings([("lower", lower), ("upper", upper)]),
            Constraint::Affine { offset, multiplier } => {
                &settings([("offset", offset), ("multiplier", multiplier)])
            }
            Constraint::Structured(structure) => match structure {
                Structure::Ordered => "ordered",
                Structure::PositiveOrdered => "positive_ordered",
                Structure::Simplex => "simplex",
                Structure::UnitVector => "unit_vector",
                Structure::SumToZero => "sum_to_zero",
                Structure::CholeskyFactorCorr => "cholesky_factor_corr",
                Structure::CholeskyFactorCov => "cholesky_factor_cov",
                Structure::CorrMatrix => "corr_matrix",
                Structure::CovMatrix => "cov_matrix",
                Structure::ColumnStochastic => "column_stochastic",
                Structure::RowStochastic => "row_stochastic",
            },
        };
        format!("<{text}>")
    }

    fn target(&self, target: &Target) -> String {
        match target {
            Target::Place(place) => self.place(place),
            Target::Unpack(parts) => format!("({})", list(parts, |part| self.target(part))),
        }
    }

    fn place(&self, place: &Place) -> String {
        place.path.iter().fold(self.variable(place.slot), |text, step| match step {
            Step::Index(indexes) => format!("{text}[{}]", self.indexes(indexes)),
            Step::Part(part) => format!("{text}.{}", part + 1),
        })
    }

    fn variable(&self, slot: Slot) -> String {
        format!("{}@{slot}", self.frame[slot].name)
    }

    fn indexes(&self, indexes: &[Index]) -> String {
        list(indexes, |index| match index {
            Index::Single(index) | Index::Multiple(index) => self.expression(index),
            Index::Range { first, last } => {
                format!("{}:{}", self.optional(first), self.optional(last))
            }
        })
    }

    fn call(&self, call: &Call) -> String {
        let name = self.program.name_of(call.callee);
        if !call.unnormalised {
            return format!("{name}({})", self.expressions(&call.arguments));
        }
        let arguments = list(&call.arguments, |argument| {
            format!("{}{}", self.expression(argument), self.level(argument.level))
        });
        format!("{}({arguments})", unnormalised_name(name))
    }

    fn level(&self, level: Level) -> String {
        if level == Level::DATA {
            return String::new();
        }
        let slots = self.frame.iter().take(63).enumerate();
        let arguments = slots.filter(|&(slot, _)| level.is_parameter(Level::argument(slot)));
        format!("^{}", arguments.map(|(_, variable)| &*variable.name).collect::<Vec<_>>().join(","))
    }

    fn optional(&self, expression: &Option<Expression>) -> String {
        expression.as_ref().map_or(String::new(), |expression| self.expression(expression))
    }

    fn expressions(&self, expressions: &[Expression]) -> String {
        list(expressions, |expression| self.expression(expression))
    }

    fn expression(&self, expression: &Expression) -> String {
        let show = |expression| self.expression(expression);
        match &expression.kind {
            ExpressionKind::Int(value) => value.to_string(),
            ExpressionKind::Real(value) => format!("{value:?}"),
            ExpressionKind::Imaginary(value) => format!("{value:?}i"),
            ExpressionKind::Variable(slot) => self.variable(*slot),
            ExpressionKind::Promote(inner) => format!("{}({})", expression.type_, show(inner)),
            ExpressionKind::Call(call) => self.call(call),
            ExpressionKind::Function { index, unnormalised } => {
                let name = &self.program.functions[*index].name;
                format!("&{}", if *unnormalised { unnormalised_name(name) } else { name.clone() })
            }
            ExpressionKind::And(left, right) => format!("({} && {})", show(left), show(right)),
            ExpressionKind::Or(left, right) => format!("({} || {})", show(left), show(right)),
            ExpressionKind::Conditional { condition, then, otherwise } => {
                format!("({} ? {} : {})", show(condition), show(then), show(otherwise))
            }
            ExpressionKind::Index { container, indexes } => {
                format!("{}[{}]", show(container), self.indexes(indexes))
            }
            ExpressionKind::Part { tuple, part } => format!("{}.{}", show(tuple), part + 1),
            ExpressionKind::Array(elements) => format!("{{{}}}", self.expressions(elements)),
            ExpressionKind::RowVector(elements) | ExpressionKind::Matrix(elements) => {
                format!("[{}]", self.expressions(elements))
            }
            ExpressionKind::Tuple(parts) => format!("({})", self.expressions(parts)),
            ExpressionKind::Target => "target()".into(),
        }
    }
}

fn unnormalised_name(name: &str) -> String {
    match name.rsplit_once('_') {
        Some((family, "lpdf")) => format!("{family}_lupdf"),
        Some((family, "lpmf")) => format!("{family}_lupmf"),
        _ => name.into(),
    }
}

//! Rules in, one line per signature out, spelt as Stan's manual spells them, for error messages.

use std::fmt;

use super::{Pattern, Rules};
use crate::value::{Form, Type};

impl Rules {
    /// Each rule as `(arguments) -> result`.
    pub fn listing(&self) -> Vec<String> {
        let rules = self.rules.iter();
        rules
            .map(|rule| format!("({}) -> {}", list(&rule.arguments, rule.variadic), rule.result))
            .collect()
    }
}

fn list(patterns: &[Pattern], variadic: bool) -> String {
    let rest = variadic.then(|| "...".to_string());
    patterns.iter().map(Pattern::to_string).chain(rest).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Pattern::Exact(type_) => type_.fmt(f),
            Pattern::Class("any", _) => f.write_str("any type"),
            Pattern::Class(name, members) if name.ends_with("_form") => members.fmt(f),
            Pattern::Class(name, _) => f.write_str(name),
            Pattern::Either(choices) => {
                f.write_str(&choices.iter().map(Pattern::to_string).collect::<Vec<_>>().join(" | "))
            }
            Pattern::Array { element, least: 0, .. } => write!(f, "{element} | an array of these"),
            Pattern::Array { element, least, open } => {
                let dimensions = if *open { "...".into() } else { ",".repeat(least - 1) };
                match element.to_string() {
                    choices if choices.contains('|') => {
                        write!(f, "array[{dimensions}] ({choices})")
                    }
                    element => write!(f, "array[{dimensions}] {element}"),
                }
            }
            Pattern::Like { argument, scalar: None } => {
                write!(f, "the type of argument {}", argument + 1)
            }
            Pattern::Like { argument, scalar: Some(scalar) } => {
                write!(f, "{} shaped as argument {}", Type::of(Form::Scalar, *scalar), argument + 1)
            }
            Pattern::Tuple(parts) => write!(f, "tuple({})", list(parts, false)),
            Pattern::Data(inner) => write!(f, "data {inner}"),
            Pattern::Function(function) => {
                let parameters = list(&function.parameters, function.variadic);
                write!(f, "{} f({parameters})", function.result)
            }
            Pattern::Forwarded => f.write_str("tuple(...)"),
            Pattern::Draws(scalar) => {
                let scalar = Type::of(Form::Scalar, *scalar);
                write!(f, "{scalar} | array[] {scalar}")
            }
        }
    }
}

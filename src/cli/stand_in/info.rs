//! `stanc --info`: a checked program in, JSON that lists its variables, calls and files out.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::ir::{self, Callee, Declaration, ExpressionKind, Part, Program, StatementKind};
use crate::value::{Scalar, Type};

pub fn json(program: &Program) -> String {
    let (functions, distributions) = library_calls(program);
    let files: Vec<_> = program.sources.files().skip(1).map(|(name, _)| name).collect();
    let entries = [
        ("inputs", variables(&program.data)),
        ("parameters", variables(&program.parameters)),
        ("transformed parameters", variables(ir::declarations(&program.transformed_parameters))),
        ("generated quantities", variables(ir::declarations(&program.generated_quantities))),
        ("functions", json!(functions).to_string()),
        ("distributions", json!(distributions).to_string()),
        ("included_files", json!(files).to_string()),
    ];
    object(entries, "") + "\n"
}

/// A JSON object that keeps the order of its entries, as a [`Value`] would not.
fn object<'a>(entries: impl IntoIterator<Item = (&'a str, String)>, indent: &str) -> String {
    let line = |(name, value)| format!("{indent}  {}: {value}", json!(name));
    match entries.into_iter().map(line).collect::<Vec<_>>().join(",\n") {
        lines if lines.is_empty() => "{}".into(),
        lines => format!("{{\n{lines}\n{indent}}}"),
    }
}

fn variables<'a>(declarations: impl IntoIterator<Item = &'a Declaration>) -> String {
    let entry = |declared: &'a Declaration| (declared.name.as_str(), type_(&declared.type_));
    object(declarations.into_iter().map(entry), "  ")
}

fn type_(declared: &Type) -> String {
    let (name, dimensions) = match declared {
        Type::Numeric { depth, form, scalar } => {
            let name = match scalar {
                Scalar::Int => "int",
                Scalar::Real => "real",
                Scalar::Complex => "complex",
            };
            (Value::from(name).to_string(), depth + form.rank())
        }
        Type::Tuple { depth, parts } => {
            (format!("[{}]", parts.iter().map(type_).collect::<Vec<_>>().join(", ")), *depth)
        }
    };
    format!(r#"{{ "type": {name}, "dimensions": {dimensions} }}"#)
}

/// The library's functions that the program calls by name, and its distributions.
fn library_calls(program: &Program) -> (BTreeSet<String>, BTreeSet<String>) {
    let (mut functions, mut distributions) = (BTreeSet::new(), BTreeSet::new());
    program.walk(&mut |part| {
        let function = match part {
            Part::Statement(statement) => match statement.kind {
                StatementKind::Print(_) => "print",
                StatementKind::Reject(_) => "reject",
                StatementKind::FatalError(_) => "fatal_error",
                _ => return,
            },
            Part::Expression(expression) => {
                let ExpressionKind::Call(call) = &expression.kind else { return };
                let Callee::Library(row) = call.callee else { return };
                let distribution = match row.name.rsplit_once('_') {
                    Some((family, "lpdf")) if call.unnormalised => Some(format!("{family}_lupdf")),
                    Some((family, "lpmf")) if call.unnormalised => Some(format!("{family}_lupmf")),
                    Some((_, "lpdf" | "lpmf" | "cdf" | "lcdf" | "lccdf")) => Some(row.name.into()),
                    _ => None,
                };
                // An operator is a call too, but of a name that the program does not spell.
                let after = program.sources.text(expression.span).strip_prefix(row.name);
                let is_spelled = after.is_some_and(|after| after.trim_start().starts_with('('));
                if distribution.is_some() || !is_spelled {
                    return distributions.extend(distribution);
                }
                row.name
            }
        };
        functions.insert(function.to_string());
    });
    (functions, distributions)
}

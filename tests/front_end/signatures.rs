//! The rule language for library signatures.

use stannic::library::rows;
use stannic::library::signature::{Argument, Bound, Callback, Parameter, Rules};
use stannic::value::Type;

/// The type that the rule language spells this way.
fn type_of(text: &str) -> Type {
    Rules::parse(&format!("-> {text}")).unwrap().match_types(&[]).unwrap().result
}

/// `data` before a type marks a data-only parameter.
fn parameter(text: &str) -> Parameter {
    let type_ = type_of(text.trim_start_matches("data "));
    Parameter { type_, data_only: text.starts_with("data ") }
}

/// `data` before a type marks a value that is data.
fn value(text: &str) -> Argument {
    let Parameter { type_, data_only } = parameter(text);
    Argument::value(&type_, data_only)
}

fn function(overloads: &[&[&str]]) -> Argument {
    let callback = |(index, parameters): (usize, &&[&str])| Callback {
        index,
        parameters: parameters.iter().map(|text| parameter(text)).collect(),
        result: Type::REAL,
        is_density: false,
    };
    Argument::Function(overloads.iter().enumerate().map(callback).collect())
}

/// The signature that matches, or `none`.
fn matched(rules: &str, arguments: &[Argument]) -> String {
    let Some(found) = Rules::parse(rules).unwrap().best_match(arguments) else {
        return "none".into();
    };
    let show = |bound: &Bound| match bound {
        Bound::Value(type_) => type_.to_string(),
        Bound::Function(index) => format!("f{index}"),
    };
    let arguments = found.arguments.iter().map(show).collect::<Vec<_>>().join(", ");
    format!("{arguments} {} {}", if found.ambiguous { "?>" } else { "->" }, found.result)
}

#[test]
fn every_row_of_the_library_has_valid_rules() {
    for row in rows() {
        let rules = Rules::parse(row.rules).unwrap_or_else(|error| panic!("{}: {error}", row.name));
        assert!(!rules.listing().is_empty(), "{} has no rules", row.name);
    }
}

#[test]
fn mistakes_in_rules_are_reported() {
    for text in ["reel -> real", "real real -> real", "real -> reals", "real -> $2", "real"] {
        assert!(Rules::parse(text).is_err(), "{text}");
    }
}

#[test]
fn the_cheapest_promotion_wins() {
    for (rules, arguments, expected) in [
        ("complex -> complex; real -> real", "int", "real -> real"),
        ("unary", "int[,]", "array[,] real -> array[,] real"),
        ("unary", "complex", "none"),
        ("complex_to_real", "complex_vector[]", "array[] complex_vector -> array[] vector"),
        ("binary", "int; matrix", "real, matrix -> matrix"),
        ("binary", "vector; row_vector", "none"),
        ("binary_int_real", "int[,]; matrix", "array[,] int, matrix -> matrix"),
        ("binary_int_real", "int[]; matrix", "none"),
        ("binary_real_int", "int; int[]", "real, array[] int -> array[] real"),
        ("any[+], $1 -> $1", "int[]; real[]", "array[] real, array[] real -> array[] real"),
        ("any[*], int -> $1[]", "vector; int", "vector, int -> array[] vector"),
        ("reals, ints -> rng(int)", "real; int", "real, int -> int"),
        ("reals, ints -> rng(int)", "vector; int", "vector, int -> array[] int"),
        ("matrix -> tuple($1, vector)", "matrix", "matrix -> tuple(matrix, vector)"),
        ("data real -> int", "data int", "real -> int"),
        ("data real -> int", "real", "none"),
    ] {
        let values: Vec<_> = arguments.split("; ").map(value).collect();
        assert_eq!(matched(rules, &values), expected, "{rules} with {arguments}");
    }
}

#[test]
fn trailing_arguments_choose_the_overload_of_a_function() {
    let rules = "fn($2, ...): real, any[+], ... -> real";
    let overloads = function(&[&["real[]", "data real"], &["real[]", "vector"]]);
    let call = |last| matched(rules, &[overloads.clone(), value("int[]"), value(last)]);
    assert_eq!(call("data int"), "f0, array[] real, real -> real");
    assert_eq!(call("vector"), "f1, array[] real, vector -> real");
    assert_eq!(call("real"), "none");
}

#[test]
fn a_tuple_of_arguments_is_forwarded_part_by_part() {
    let rules = "fn(...): real, tuple(...) -> real";
    let pair = |first, second| Argument::Tuple(vec![value(first), value(second)]);
    let one = function(&[&["real", "data real"]]);
    let call = |tuple| matched(rules, &[one.clone(), tuple]);
    assert_eq!(call(pair("int", "data real")), "f0, tuple(real, real) -> real");
    assert_eq!(call(pair("data real", "real")), "none");
    assert_eq!(call(value("real[]")), "none");
    let two = function(&[&["real", "int"], &["int", "real"]]);
    assert!(matched(rules, &[two, pair("int", "int")]).contains("?>"));
}

//! The reader on good, odd and broken R.

use rand::{RngExt, SeedableRng};

use super::*;
use crate::io::json;
use crate::value::Datum;

/// The value of `x`, which must not disturb the variables around it.
fn datum(value: &str) -> Datum {
    let text = format!("a <- 1\nx <-\n{value}\nb <- 2");
    let mut bindings = parse(text.as_bytes(), "d.R").unwrap();
    assert_eq!(bindings.keys().collect::<Vec<_>>(), ["a", "b", "x"], "{value}");
    bindings.remove("x").unwrap()
}

fn from_json(value: &str) -> Datum {
    json::parse(format!("{{\"x\": {value}}}").as_bytes(), "").unwrap().remove("x").unwrap()
}

#[test]
fn values_are_those_of_their_json() {
    for (r, json) in [
        ("3L\nx <- 3", "3"),
        ("c(1e+05, -.5, - 2, 4., TRUE, 0x1.8p+1, -0x1p-1)", "[1e5, -0.5, -2, 4, 1, 3, -0.5]"),
        ("c(Inf, -Inf, NaN, -infinity)", "[Inf, -Inf, NaN, -Inf]"),
        ("c(-1:1, 3 : 2, -2:-3, 7L:7L)", "[-1, 0, 1, 3, 2, -2, -3, 7]"),
        ("c(a = 1, # one\n `b c` = 2, T = 3, \"d\" = c(4, NULL))", "[1, 2, 3, 4]"),
        ("integer(0)", "[]"),
        ("double(2);", "[0, 0]"),
        ("structure(numeric(), dim = c(2L, 0L))", "[[], []]"),
        ("structure(1:6, dim = 2:3, dimnames = list(c('a', \")\"), NULL))", "[[1,3,5],[2,4,6]]"),
        ("structure(.Data = 1:4, .Dim = as.integer(c(2, 1, 2)))", "[[[1,3]],[[2,4]]]"),
        ("structure(2:1, levels = c(\"u\", \"v\"), class = \"factor\")", "[2, 1]"),
    ] {
        assert_eq!(format!("{:?}", datum(r)), format!("{:?}", from_json(json)), "{r}");
    }
}

#[test]
fn names_may_be_quoted_and_files_saved_any_way() {
    let plain = parse("a <- 1\nb <- 2\nc.d <- -3\ne <- 4\n".as_bytes(), "");
    let text = "\u{feff}# \u{e9}\r\n\"a\" <- 1 # one\r\n`b`=2;'c.d'<--3\re<-4";
    assert_eq!(parse(text.as_bytes(), ""), plain);
}

#[test]
fn unusable_values_say_what_and_where() {
    for (r, expected) in [
        (
            "structure(c(1, 2, 3, NA, 5, 6), .Dim = 2:3)",
            "has NA at [2, 2], and Stan has no missing",
        ),
        ("NA_real_", "is NA_real_, and"),
        ("c(1, \"2\")", "has the string \"2\" at [2]"),
        (
            "structure(1:5, .Dim = 2:3)",
            "has 5 values on line 3, but its dimensions [2, 3] call for 6",
        ),
        ("structure(1:2, .Dim = c(-1, -2))", "has dimensions on line 3 that are not sizes"),
        ("structure(list(u = 1:2), class = \"data.frame\")", "is a list or a data frame"),
        ("structure(5e-324, class = \"integer64\")", "is an integer64"),
        ("1\nx <- 2", "is given twice, again on line 4"),
        ("c(1, 2 3)", "has something other than plain numbers at line 3, column 6"),
    ] {
        let Datum::Unusable(reason) = datum(r) else { panic!("{r} was read") };
        assert!(reason.starts_with(expected), "{reason}");
    }
}

#[test]
fn code_is_passed_over_and_never_taken_for_its_first_number() {
    let functions = ["function (u) \n{\n y <- 1 # )\n}", "function(u)\nif (u)\ny <- 1 else\n2"];
    let sums = ["1 +\na", "1:3-1", "c(1, 2) * 2", "- c(1)", "- NA", "1+2i", "1,5", "1 000", "2^3"];
    for r in functions.into_iter().chain(sums).chain(["a", "rep(0, 3)", "1.5:3", "c(1)[1]"]) {
        assert!(matches!(datum(r), Datum::Unusable(reason) if reason.contains("R code")), "{r}");
    }
}

#[test]
fn broken_files_are_reported_with_line_and_column() {
    for (r, expected) in [
        (
            "x <- c(1,\n2",
            "d.R:2:2: expected `,` or `)`, found the end of the file (while reading `x`)",
        ),
        ("x <- c(1, )", "d.R:1:11: expected a value, found `)`"),
        ("x <- 1:3\nx[2] <- 0", "d.R:2:2: expected `<-`, found `[`"),
        ("x <- 1)", "d.R:1:7: expected a value, found `)`"),
        ("1,2\n3,4", "d.R:1:1: expected a variable"),
        ("x <- 1:2000000000", "d.R:1:18: the file's ranges stand for over 50000000 numbers"),
        (&format!("x <- {}", "c(".repeat(9999)), "d.R:1:208: values are nested more than 100"),
    ] {
        let message = parse(r.as_bytes(), "d.R").unwrap_err();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn any_array_has_its_elements_where_r_has_them() {
    let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..200 {
        let dims: Vec<usize> =
            (0..rng.random_range(1..5)).map(|_| rng.random_range(1..5)).collect();
        let sizes = format!("{dims:?}").replace('[', "c(").replace(']', ")");
        let count: usize = dims.iter().product();
        // Each element is its own offset in R, which the indices give by Horner's rule.
        let offset = |mut index: usize| {
            let step = |offset, size: &usize| {
                let digit = index % size;
                index /= size;
                offset * size + digit
            };
            dims.iter().rev().fold(0, step) as f64
        };
        let values = (0..count).map(offset).collect();
        let read = datum(&format!("structure(0:{}, .Dim = {sizes})", count - 1));
        assert_eq!(read, Datum::Numbers { dims, values });
    }
}

#[test]
fn any_tokens_give_an_error_or_well_shaped_values() {
    let tokens: Vec<&str> =
        "x <- |x <- |c(|c(|structure(|integer(|list(|as.integer(|)|)|)|,|, .Dim = |\
                             1|2|0|:|-|NA|\"|'a'|=|\n|;|#|function|{|}|\u{e9}| "
            .split('|')
            .collect();
    let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(2);
    for _ in 0..5000 {
        let length = rng.random_range(1..14);
        let text: String = (0..length).map(|_| tokens[rng.random_range(0..tokens.len())]).collect();
        for datum in parse(format!("x <- {text}").as_bytes(), "").unwrap_or_default().into_values()
        {
            if let Datum::Numbers { dims, values } = datum {
                assert_eq!(dims.iter().product::<usize>(), values.len(), "{text}");
            }
        }
    }
}

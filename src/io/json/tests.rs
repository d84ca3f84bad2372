//! The reader on good, odd and broken JSON.

use rand::{RngExt, SeedableRng};

use super::*;

fn datum(json: &str) -> Datum {
    parse(format!("{{\"x\": {json}}}").as_bytes(), "d.json").unwrap().remove("x").unwrap()
}

fn numbers(dims: &[usize], values: &[f64]) -> Datum {
    Datum::Numbers { dims: dims.to_vec(), values: values.to_vec() }
}

#[test]
fn arrays_are_flat_with_the_last_index_fastest() {
    assert_eq!(datum("-2.5e3"), numbers(&[], &[-2500.0]));
    assert_eq!(datum("[[1,2,3],[4,5,6]]"), numbers(&[2, 3], &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]));
    assert_eq!(datum("[true, false]"), numbers(&[2], &[1.0, 0.0]));
    assert_eq!(datum("[ ]"), numbers(&[0], &[]));
    assert_eq!(datum("[[], []]"), numbers(&[2, 0], &[]));
}

#[test]
fn infinity_and_nan_may_be_bare_or_quoted() {
    let infinity = f64::INFINITY;
    let spellings = [("Inf", infinity), ("+inf", infinity), ("Infinity", infinity)];
    let others = [("-Inf", -infinity), ("-Infinity", -infinity), ("NaN", f64::NAN)];
    for (word, value) in spellings.into_iter().chain(others) {
        for json in [word.to_string(), format!("\"{word}\"")] {
            assert_eq!(format!("{:?}", datum(&json)), format!("{:?}", numbers(&[], &[value])));
        }
    }
}

#[test]
fn objects_with_numbered_keys_are_tuples() {
    let pair = |first| Datum::Tuple(vec![numbers(&[], &[first]), numbers(&[1], &[9.0])]);
    assert_eq!(datum(r#"{"2": [9], "1": 5}"#), pair(5.0));
    assert_eq!(
        datum(r#"[[{"1": 5, "2": [9]}], [{"1": 6, "2": [9]}]]"#),
        Datum::List(vec![Datum::List(vec![pair(5.0)]), Datum::List(vec![pair(6.0)])])
    );
}

#[test]
fn unusable_values_say_what_and_where() {
    for (json, expected) in [
        ("null", "is null, and Stan has no missing values"),
        ("[[1, 2], [null, null]]", "has null at [2, 1], and Stan has no missing values"),
        (r#"[1, "NA"]"#, "has the string \"NA\" at [2], and Stan has no missing values"),
        (r#""3.5""#, "is the string \"3.5\", and numbers must not be quoted"),
        (r#""a\"\\""#, r#"is the string "a\"\\", and Stan takes only numbers"#),
        ("[[1, 2], [3]]", "has an array of length 1 at [2], where those before it have length 2"),
        ("[[], [3]]", "has an array of length 1 at [2], where those before it have length 0"),
        ("[1, [2]]", "has an array at [2], where the entries before it are single values"),
        ("[[], 2]", "has a single value at [2], where the entries before it are arrays"),
        (r#"[1, {"1": 2}]"#, "has a mixture of numbers and tuples at [2]"),
        (r#"{"a": 1}"#, "is an object, whose keys are not a tuple's \"1\", \"2\", ..."),
        ("[1, NA]", "has NA at [2], and Stan has no missing values"),
        ("1,\n \"\\u0078\": 2", "is given twice, again on line 2; keep one"),
        ("[1e999]", "has 1e999 at [1], which is too large for a real"),
    ] {
        assert_eq!(datum(json), Datum::Unusable(expected.into()));
    }
}

#[test]
fn broken_syntax_is_reported_with_line_and_column() {
    for (json, expected) in [
        (
            "",
            "1:1: expected a JSON object of variables, like {\"N\": 3}, found the end of the file",
        ),
        ("N <- 3", "1:1: expected a JSON object of variables, like {\"N\": 3}, found `N`"),
        (
            "{\"y\": [1,\r\n 2",
            "2:3: expected `,` or `]`, found the end of the file (while reading `y`)",
        ),
        ("\u{feff}{\"é\": 1x}", "1:7: expected a value, found `1x` (while reading `é`)"),
        ("{\"y\": [1,]}", "1:10: JSON allows no comma before `]` (while reading `y`)"),
        ("{'y': 1}", "1:2: expected a name in double quotes, found `'`"),
        ("{\"y: 1}\n", "1:2: this string has no closing quote"),
        ("{} {}", "1:4: expected nothing after the closing `}`, found `{`"),
        ("{\0}\0", "1:1: the file is UTF-16 or not text; save it as UTF-8"),
    ] {
        assert_eq!(parse(json.as_bytes(), "d.json"), Err(format!("d.json:{expected}")));
    }
}

#[test]
fn nesting_is_limited() {
    for opening in ["[", "{\"1\":"] {
        let json = format!("{{\"x\": {}", opening.repeat(100_000));
        assert!(parse(json.as_bytes(), "d.json").unwrap_err().contains("more than 100 deep"));
    }
}

#[test]
fn numbers_survive_the_edges_of_the_buffer() {
    let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
    let values: Vec<f64> = (0..30_000).map(|_| f64::from_bits(rng.random::<u64>() >> 2)).collect();
    assert_eq!(datum(&format!("{values:#?}").replace(",\n]", "]")), numbers(&[30_000], &values));
}

#[test]
fn damaged_files_never_panic_or_give_a_misshapen_block() {
    let good =
        r#"{"a": [[1, 2.5], [3, -Inf]], "t": [{"1": [], "2": "é"}, {"1": 2}], "b": [[], []]}"#;
    let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(2);
    for _ in 0..5000 {
        let mut bytes = good.as_bytes().to_vec();
        for _ in 0..rng.random_range(1..4) {
            let (at, from) = (rng.random_range(0..bytes.len()), rng.random_range(0..bytes.len()));
            bytes[at] = bytes[from];
        }
        for datum in parse(&bytes[..], "d.json").unwrap_or_default().values() {
            if let Datum::Numbers { dims, values } = datum {
                assert_eq!(dims.iter().product::<usize>(), values.len());
            }
        }
    }
}

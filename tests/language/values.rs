//! Indexing, assignment, tuples and printing, on known values.

use crate::support::{evaluate, try_model};

/// What `shown` prints as after the statements.
fn after(statements: &str, shown: &str) -> String {
    let source = format!("transformed data {{ {statements}\n reject(\"=\", {shown}); }}");
    let error = try_model(&source, "", true).err().expect("it rejects");
    let text = error.lines().next().and_then(|line| line.strip_prefix("error: ="));
    text.unwrap_or_else(|| panic!("{error}")).into()
}

const MATRICES: &str =
    "array[2] matrix[2, 3] m = {[[1, 2, 3], [4, 5, 6]], [[7, 8, 9], [10, 11, 12]]};";

#[test]
fn every_kind_of_index_reads_its_part() {
    for (expression, wanted) in [
        ("m[2, 1, 3]", "9"),
        ("m[2][1]", "[7,8,9]"),
        ("m[2]", "[[7,8,9],[10,11,12]]"),
        ("m[1, 2]", "[4,5,6]"),
        ("m[1, :, 2]", "[2,5]"),
        ("m[:, 2, 1]", "[4,10]"),
        ("m[2:, {2, 2}, :2]", "[[[10,11],[10,11]]]"),
        ("m[{2, 1}, 1, {3, 1}]", "[[9,7],[3,1]]"),
        ("m[1][2:2][1][2:]", "[5,6]"),
        ("dims(m[:, 3:2])", "[2,0,3]"),
        ("m[1, 1, 9:8]", "[]"),
    ] {
        assert_eq!(after(MATRICES, expression), wanted, "{expression}");
    }
}

#[test]
fn slices_are_written_in_place() {
    let statements =
        format!("{MATRICES} m[:, 1, {{3, 1}}] = {{[-1, -2], [-3, -4]}}; m[2, :, 2] *= 10;");
    assert_eq!(after(&statements, "m"), "[[[-2,2,-1],[4,5,6]],[[-4,80,-3],[10,110,12]]]");
}

#[test]
fn the_right_side_is_read_before_the_left_is_written() {
    assert_eq!(after("array[4] int a = {1, 2, 3, 4}; a[2:] = a[:3];", "a"), "[1,1,2,3]");
    assert_eq!(after("array[3] int a = {2, 3, 1}; a[a] = a[{3, 2, 1}];", "a"), "[2,1,3]");
    assert_eq!(after("tuple(int, int) t = (1, 2); t = (t.2, t.1);", "t"), "(2,1)");
    assert_eq!(after("int a = 1; int b = 2; (a, b) = (b, a + b);", "{a, b}"), "[2,3]");
}

#[test]
fn copies_do_not_share_writes() {
    let statements = "array[2] tuple(int, vector[2]) a = {(1, [1, 2]'), (2, [3, 4]')};
        array[2] tuple(int, vector[2]) b = a;
        b[2].2[1] += 5;
        b[1] = b[2];";
    assert_eq!(after(statements, "(a, b)"), "([(1,[1,2]),(2,[3,4])],[(2,[8,4]),(2,[8,4])])");
}

#[test]
fn a_declaration_in_a_loop_starts_unset_each_time() {
    let statements = "vector[2] last; int k; for (i in 1:2) { vector[2] v; v[i] = i; last = v; }";
    assert_eq!(after(statements, "(last, k)"), "([nan,2],-2147483648)");
}

#[test]
fn an_empty_variable_takes_any_size() {
    assert_eq!(after("vector[0] v; v = append_row(v, 3);", "v"), "[3]");
}

#[test]
fn promotion_reaches_into_arrays_and_tuples() {
    let statements = "array[1] tuple(real, array[2] complex) t = {(1, {2, 3})};";
    assert_eq!(after(statements, "(t[1].1 / 2, t[1].2)"), "(0.5,[(2,0),(3,0)])");
}

#[test]
fn a_loop_reads_its_end_again_and_a_matrix_by_rows() {
    assert_eq!(after("int n = 5; int k = 0; for (i in 1:n) { n -= 1; k += 1; }", "k"), "3");
    assert_eq!(after("real s = 0; for (x in [[1, 2], [3, 4]]) s = 10 * s + x;", "s"), "1234");
}

#[test]
fn reals_print_with_six_digits() {
    let reals = "{pi(), 100000.0, 999999.5, 1234567.0, 0.0001, 0.00001234, -0.5, 0, 1e100, log(0)}";
    assert_eq!(
        after("", reals),
        "[3.14159,100000,1e+06,1.23457e+06,0.0001,1.234e-05,-0.5,0,1e+100,-inf]"
    );
    assert_eq!(after("", "1234567"), "1234567");
}

#[test]
fn integer_division_rounds_towards_zero() {
    assert_eq!(evaluate("-7 %/% 2"), -3.0);
    assert_eq!(evaluate("-7 % 2"), -1.0);
    assert_eq!(evaluate("2147483647 % 2147483646"), 1.0);
    assert_eq!(evaluate("1.0 / (-1 %/% 2)"), f64::INFINITY);
}

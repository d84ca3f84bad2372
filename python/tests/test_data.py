"""Python's values reach the program as they are, or are refused."""

from datetime import date
from decimal import Decimal
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
import stannic


def echo(declared, data, sizes=""):
    """What a program sees of `v`."""
    code = f"data {{ {sizes} {declared} v; }} generated quantities {{ {declared} seen = v; }}"
    return stannic.Model(code=code, data=data).sample(chains=1, draws=1)["seen"]


BLOCK = np.arange(24).reshape(2, 3, 4)
MATRIX = BLOCK[0]


@pytest.mark.parametrize(
    ("declared", "value"),
    [
        ("int", 3),
        ("int", True),
        ("int", np.array(3.0)),
        ("real", np.float32(0.5)),
        ("real", Decimal("0.25")),
        ("real", np.inf),
        ("vector[2]", [np.nan, 1]),
        ("vector[3]", range(3)),
        ("row_vector[3]", (1, 2.5, np.int8(3))),
        ("array[2] int", np.array([True, False])),
        ("array[2] int", np.array([1, 2], dtype=object)),
        ("array[2] int", pd.Series([1, 2], index=[1, 0], dtype="Int64")),
        ("array[2] int", pd.Series([True, False], dtype="boolean")),
        ("vector[2]", pd.Index([4, 2])),
        ("matrix[3, 4]", MATRIX.tolist()),
        ("matrix[3, 4]", list(MATRIX)),
        ("matrix[3, 4]", np.asfortranarray(MATRIX, dtype=float)),
        ("matrix[3, 2]", MATRIX.astype(float)[::-1, ::2]),
        ("matrix[3, 4]", MATRIX.astype(">f8")),
        ("matrix[3, 4]", np.broadcast_to(np.float16(2), (3, 4))),
        ("matrix[3, 4]", pd.DataFrame(MATRIX).astype({1: float, 2: "UInt8"})),
        ("array[3] vector[4]", MATRIX.astype(np.uint64)),
        ("array[2] matrix[3, 4]", BLOCK),
        ("array[4, 3, 2] int", BLOCK.T),
        ("complex", 1 + 2j),
        ("complex", 3),
        ("complex_vector[2]", [1, 2]),
        ("complex_matrix[3, 4]", (MATRIX + 1j * BLOCK[1]).astype(np.complex64)),
        ("vector[0]", []),
        ("array[2] matrix[0, 3]", np.zeros((2, 0, 3))),
    ],
)
def test_values_arrive_whole(declared, value):
    seen = echo(declared, {"v": value})
    assert seen.shape == (1, *np.shape(value))
    assert seen.dtype.kind == ("i" if "int" in declared else "c" if "complex" in declared else "f")
    np.testing.assert_array_equal(seen[0], np.array(value, dtype=seen.dtype))


def test_tuples_come_out_as_tuples_of_arrays():
    value = [(1, ([1, 2], 0.5)), {"1": 2, "2": (np.array([3, 4]), 1.5)}]
    count, (pair, real) = echo("array[2] tuple(int, tuple(vector[2], real))", {"v": value})
    assert count.tolist() == [[1, 2]] and count.dtype.kind == "i"
    assert pair.tolist() == [[[1, 2], [3, 4]]]
    assert real.tolist() == [[0.5, 1.5]]


@pytest.mark.parametrize(
    ("declared", "value", "words"),
    [
        ("int", 1.5, "must be an integer"),
        ("int", 2**40, "32 bits"),
        ("real", 10**400, "too large"),
        ("real", "1", "text"),
        ("real", None, "None"),
        ("real", pd.NA, "NA"),
        ("vector[2]", 1 + 2j, "complex"),
        ("vector[2]", [1, "2"], "number 2, which holds text"),
        ("vector[2]", [1, None], "number 2, which is None"),
        ("vector[2]", {1, 2}, "only numbers"),
        ("vector[2]", [1, 2, 3], "size 3"),
        ("vector[2]", np.array([1, 2], dtype="datetime64[D]"), "datetime"),
        ("vector[2]", np.ma.array([1, 2], mask=[0, 1]), "masked"),
        ("matrix[1, 2]", [np.ma.array([1, 2], mask=[0, 1])], "masked"),
        ("matrix[2, 2]", [[1, 2], [3]], "ragged"),
        ("matrix[4, 3]", MATRIX, "size 3 x 4"),
        ("vector[2]", pd.Series([1, None], index=["a", "b"]), r"row 2 \(index 'b'\)"),
        ("vector[2]", pd.array([1, None], dtype="Int64"), "no value in row 2"),
        ("vector[2]", pd.Categorical([5, 7]), "categorical"),
        (
            "matrix[1, 2]",
            pd.DataFrame({"a": [1], "b": ["x"]}),
            "column 'b', which has 'x' in row 1",
        ),
        ("tuple(real, real)", (1,), "2 parts"),
    ],
)
def test_what_stan_cannot_use_is_refused(declared, value, words):
    with pytest.raises(stannic.DataError, match=words):
        echo(declared, {"v": value})


def test_a_frame_gives_its_columns_and_their_size(model, data, tmp_path):
    frame = pd.DataFrame({"x": data["x"], "y": data["y"], "site": "a", "note": None, 0: 1})
    frame.to_csv(tmp_path / "table.csv", index=False)
    expected = model.log_density([1, 2, 0])
    for given in (frame, tmp_path / "table.csv", [frame[["x"]], {"y": frame.y, "spare": object()}]):
        other = model.with_data(given)
        assert other.inferred_sizes == {"N": 8} and "N = 8" in repr(other)
        assert other.log_density([1, 2, 0]) == expected
    columns = pd.DataFrame({"v.2": [3, 4], "v.1": [1, 2]})
    assert echo("matrix[N, K]", columns, "int N, K;").tolist() == [[[1, 3], [2, 4]]]


@pytest.mark.parametrize(
    ("column", "words"),
    [
        ([1, 2, np.nan], "`y` has no value in row 3"),
        (pd.array([1, None, 3], dtype="Int64"), "`y` has no value in row 2"),
        ([1, "<0.5", 3], "`y` has '<0.5' in row 2"),
        (["1", "2", "3"], "`y` has '1' in row 1"),
        (pd.Categorical([1, 2, 3]), "`y` is categorical"),
        (pd.date_range("2020", periods=3), "row 1"),
    ],
)
def test_a_used_column_is_never_dropped_or_recoded(model, column, words):
    with pytest.raises(stannic.DataError, match=words):
        model.with_data(pd.DataFrame({"x": [1, 2, 3], "y": column}))


def test_sources_must_agree(model, data):
    frame = pd.DataFrame({"x": data["x"], "y": data["y"]})
    for given, words in [
        ([frame, {"y": data["y"]}], "`y` is given twice"),
        (pd.concat([frame, frame.y], axis=1), "`y` is given twice"),
        ([frame, {"N": 9}], "`N` is 9"),
        ({"N": 8, "x": data["x"], "Y": data["y"]}, "is `Y` meant"),
    ]:
        with pytest.raises(stannic.DataError, match=words):
            model.with_data(given)
    with pytest.raises(TypeError, match="numpy.ndarray"):
        model.with_data(np.zeros(3))


@pytest.mark.parametrize(("package", "maker"), [("polars", "DataFrame"), ("pyarrow", "table")])
def test_other_packages_frames_are_held_to_the_same_rules(package, maker):
    frame = getattr(import_module(package), maker)
    assert echo("vector[N]", frame({"v": [1, 2], "site": ["a", None]}), "int N;").tolist() == [
        [1, 2]
    ]
    assert echo("matrix[2, 2]", {"v": frame({"a": [1, 2], "b": [3.0, 4.0]})}).tolist() == [
        [[1, 3], [2, 4]]
    ]
    for column, words in [
        ([1, None], "has nulls"),
        ([date(2020, 1, 1)] * 2, "holds values of type"),
    ]:
        with pytest.raises(stannic.DataError, match=f"column 'a', which {words}"):
            echo("matrix[2, 2]", {"v": frame({"a": column, "b": [3.0, 4.0]})})
    assert echo("matrix[1, 2]", {"v": frame({"v": [[1, 2]]})["v"]}).tolist() == [[[1, 2]]]
    with pytest.raises(stannic.DataError, match="has nulls"):
        echo("matrix[1, 2]", {"v": frame({"v": [[1, None]]})["v"]})

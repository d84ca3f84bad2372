"""Files, mappings and data frames in; plain values for the native half out, and back.

Only what the program declares is converted. A value that Stan cannot use becomes the reason why,
which the library reports with the declaration's line. Nothing is dropped, joined or recoded.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from importlib import import_module
from itertools import chain
from numbers import Complex, Real
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from ._stannic import Datum, Program, Source, Type


class Frame(Protocol):
    """A data frame by pandas, Polars or Arrow."""

    @property
    def columns(self) -> Any: ...


Path: TypeAlias = "str | os.PathLike[str]"
OneSource: TypeAlias = "Path | Mapping[str, Any] | Frame"
Data: TypeAlias = "OneSource | Sequence[OneSource]"

MISSING = ", and Stan has no missing values"
UNDECLARED = "is not declared"


class Unusable(Exception):
    """Its message completes "`name` ..."."""


def existing(path: Path) -> str:
    """The path, or the `OSError` that Python gives for a file that is not there."""
    os.stat(path)
    return os.fspath(path)


def is_from(package: str, kind: str, value: object) -> bool:
    """Whether the value is of one of a package's classes. This never imports the package."""
    return isinstance(value, getattr(sys.modules.get(package), kind, ()))


def named_columns(value: Any) -> Iterable[tuple[Any, Any]] | None:
    """The columns of a data frame by pandas, Polars or Arrow, or None for anything else."""
    if is_from("pandas", "DataFrame", value):
        return ((name, series) for name, series in value.items())
    if is_from("polars", "DataFrame", value):
        return zip(value.columns, value.get_columns(), strict=True)
    if is_from("pyarrow", "Table", value) or is_from("pyarrow", "RecordBatch", value):
        return zip(value.schema.names, value.columns, strict=True)
    return None


def sources(data: Data, program: Program, types: Mapping[str, Type]) -> list[Source]:
    if not isinstance(data, (list, tuple)):
        return [source(data, "", program, types)]
    return [source(one, f" at data[{place}]", program, types) for place, one in enumerate(data)]


def source(data: Any, place: str, program: Program, types: Mapping[str, Type]) -> Source:
    if isinstance(data, (str, os.PathLike)):
        return existing(data)
    if isinstance(data, Mapping):
        return values(data, f"the dict{place}", types)
    if (given := named_columns(data)) is None:
        kinds = "a path, a dict, a DataFrame or a list of these"
        raise TypeError(f"data must be {kinds}, not {type(data)}")
    columns: list[tuple[str, Datum]] = []
    for name, series in given:
        if isinstance(name, str):
            variable = program.filled_by(name)
            column = datum(series, (1, types[variable][1])) if variable else UNDECLARED
            columns.append((name, column))
    return (f"the DataFrame{place}", len(data), columns)


def values(given: Mapping[str, Any], source: str, types: Mapping[str, Type]) -> Source:
    """A name that is not declared is passed on too, as it may be a slip for one that is."""
    names = [name for name in given if isinstance(name, str)]
    items = [
        (name, datum(given[name], types[name]) if name in types else UNDECLARED) for name in names
    ]
    return (source, None, items)


def datum(value: Any, declared: Type) -> Datum:
    rank, element = declared
    if type(value) in (int, float) and element != "complex" and abs(value) < 1e300:
        return float(value)
    try:
        if isinstance(element, str):
            return numbers(value, rank, element)
        if rank > 0:
            if not isinstance(value, (list, tuple, np.ndarray)):
                raise Unusable("must be a list of tuples")
            return [datum(item, (rank - 1, element)) for item in value]
        if isinstance(value, Mapping) and set(value) == {str(k + 1) for k in range(len(element))}:
            value = tuple(value[str(k + 1)] for k in range(len(element)))
        if isinstance(value, np.void):
            value = value.item()
        if not isinstance(value, (tuple, list)) or len(value) != len(element):
            raise Unusable(f"must be a tuple of {len(element)} parts")
        return tuple(datum(value[k], part) for k, part in enumerate(element))
    except Unusable as reason:
        return str(reason)


def numbers(value: Any, rank: int, element: str) -> NDArray[np.float64]:
    """Reals in C's order. The two parts of a complex number make a last dimension."""
    array = as_array(value)
    is_complex = array.dtype.kind == "c"
    if is_complex and element != "complex":
        raise Unusable(f"holds complex numbers, but is declared to hold {element}s")
    # Reals with one dimension more are pairs already, as in a JSON file.
    if element == "complex" and (is_complex or array.ndim <= rank):
        array = np.stack([array.real, array.imag], axis=-1)
    return np.require(array, np.float64, ["C", "A", "E"])


def as_array(value: Any) -> NDArray[Any]:
    if (columns := named_columns(value)) is not None:
        return matrix(columns, len(value))
    if isinstance(value, np.ma.MaskedArray):
        raise Unusable(f"is a masked array{MISSING}; pass `.compressed()` or `.filled(...)`")
    if isinstance(value, (list, tuple)) and not is_plain(value):
        value = [item_array(item, position) for position, item in enumerate(value)]
    elif hasattr(value, "isna") and getattr(value, "ndim", 0) == 1:
        # One of pandas' Series, indexes or arrays.
        return column(value)
    elif has_nulls(value):
        raise Unusable(f"has nulls{MISSING}")
    try:
        array = np.asarray(value)
    except ValueError:
        raise Unusable("is ragged: its elements differ in size") from None
    if array.dtype.kind == "O":
        return from_objects(
            array, lambda at: f" at {position(at, array.shape)}" if array.ndim else ""
        )
    if array.dtype.kind not in "biufc" and array.size > 0:
        what = "text" if array.dtype.kind in "UST" else f"values of type {array.dtype}"
        raise Unusable(f"holds {what}, but Stan takes only numbers")
    return array if array.size > 0 else np.zeros(array.shape)


def is_number(kind: type) -> bool:
    return issubclass(kind, (Complex, Decimal, np.bool_)) and not issubclass(kind, np.timedelta64)


def is_plain(items: Sequence[Any]) -> bool:
    """Whether nested lists hold only numbers."""
    kinds = set(map(type, items))
    if kinds and kinds <= {list, tuple}:
        return is_plain(list(chain.from_iterable(items)))
    return all(map(is_number, kinds))


def item_array(item: Any, position: int) -> NDArray[Any]:
    """NumPy would take no notice of a mask or a category inside a list."""
    try:
        return as_array(item)
    except Unusable as reason:
        raise Unusable(f"has an element, number {position + 1}, which {reason}") from None


def has_nulls(value: Any) -> bool:
    """Arrow and Polars turn their nulls into NaN for NumPy."""
    count = getattr(value, "null_count", 0)
    if np.any(np.asarray(count() if callable(count) else count)):
        return True
    if is_from("polars", "Series", value) and hasattr(value.dtype, "inner"):
        return has_nulls(value.explode())
    is_nested = hasattr(getattr(value, "type", None), "value_field")
    return is_nested and has_nulls(import_module("pyarrow.compute").list_flatten(value))


def position(flat: int, shape: tuple[int, ...]) -> list[int]:
    """Counted from one, as in Stan."""
    return [int(index) + 1 for index in np.unravel_index(flat, shape)]


def from_objects(array: NDArray[Any], place: Callable[[int], str]) -> NDArray[Any]:
    """`place` words the position of an element."""
    if array.ndim == 1 and all(isinstance(item, (list, tuple, np.ndarray)) for item in array):
        return as_array(list(array))
    for at, item in enumerate(array.flat):
        if not is_number(type(item)):
            remark = MISSING if item is None else ", but Stan takes only numbers"
            raise Unusable(f"{'has' if array.ndim else 'is'} {item!r:.60}{place(at)}{remark}")
    is_real = all(isinstance(item, (Real, Decimal, np.bool_)) for item in array.flat)
    try:
        return array.astype(np.float64 if is_real else np.complex128)
    except OverflowError:
        raise Unusable("has a number too large for a real") from None


def column(series: Any) -> NDArray[Any]:
    """The values in their order. The index only names rows in messages."""

    def row(at: int) -> str:
        labelled = is_from("pandas", "Series", series)
        return f" in row {at + 1}" + (f" (index {series.index.tolist()[at]!r})" if labelled else "")

    if series.dtype.name == "category":
        raise Unusable(
            "is categorical, and is not recoded: give Stan numbers, such as `.cat.codes + 1`"
        )
    missing = np.asarray(series.isna())
    if missing.any():
        count = f" ({missing.sum()} rows lack a value)" if missing.sum() > 1 else ""
        raise Unusable(f"has no value{row(int(missing.argmax()))}{MISSING}{count}")
    array = series.to_numpy()
    if array.dtype.kind in "biufc":
        return np.asarray(array)
    return from_objects(series.to_numpy(dtype=object), row)


def matrix(named: Iterable[tuple[Any, Any]], rows: int) -> NDArray[Any]:
    """Given a whole frame, NumPy would turn its dates and nulls into numbers."""
    columns = []
    for name, series in named:
        try:
            columns.append(as_array(series))
        except Unusable as reason:
            raise Unusable(f"takes the column {name!r}, which {reason}") from None
    if any(one.ndim != 1 for one in columns):
        raise Unusable("must have one number in each cell")
    return np.array(columns).T if columns else np.zeros((rows, 0))


def from_datum(value: Any, declared: Type) -> Any:
    """The library's value as Python has it: a number, an array, a tuple or a list of tuples."""
    rank, element = declared
    if not isinstance(element, str):
        if rank > 0:
            return [from_datum(item, (rank - 1, element)) for item in value]
        return tuple(map(from_datum, value, element))
    if element == "complex":
        value = value.view(np.complex128)[..., 0]
    return value if rank > 0 else value.item()

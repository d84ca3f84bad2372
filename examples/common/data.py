"""Reading the files that `--data` names."""

import math
from collections.abc import Sequence
from pathlib import Path

import pandas as pd


class DataError(Exception):
    """A fault in the user's data. `run` prints its message, with no traceback."""


def read_table(
    path: Path, columns: Sequence[str] = (), numeric: Sequence[str] = (), text: bool = False
) -> pd.DataFrame:
    """Reads a CSV file that must have `columns`, and numbers or gaps in each of `numeric`.

    With `text`, the other columns are labels: kept as written, less any blanks around them.
    """
    try:
        table = pd.read_csv(
            path, encoding="utf-8-sig", low_memory=False, dtype=str if text else None
        )
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror}") from error
    except ValueError as error:
        raise DataError(f"{path} is not a CSV file in UTF-8: {str(error).strip()}") from error
    if text:
        table = table.rename(columns=str.strip).apply(lambda cells: cells.str.strip())
        table = table.mask(table == "")
    if missing := [name for name in (*columns, *numeric) if name not in table]:
        names, first = ", ".join(dict.fromkeys(missing)), table.columns[0]
        raise DataError(f"{path} has no column named {names}; its first column is '{first}'")
    if table.empty:
        raise DataError(f"{path} has no rows")
    for name in numeric:
        numbers = pd.to_numeric(table[name], errors="coerce")
        require(path, table[name], table[name].isna() | (numbers.abs() < math.inf), "a number")
        table[name] = numbers
    return table


def require(path: Path, column: pd.Series, valid: pd.Series, rule: str) -> None:
    """Refuses the first row of a column that is not valid: it "must be" what `rule` says."""
    if not valid.all():
        row = int(valid.to_numpy().argmin())
        value = "missing" if pd.isna(column.iloc[row]) else f"'{column.iloc[row]}'"
        raise DataError(f"{path}, row {row + 1}: {column.name} must be {rule}, and is {value}")


def require_whole(path: Path, column: pd.Series, least: int, most: int = 2**31 - 1) -> None:
    valid = column.between(least, most) & (column % 1 == 0)
    require(path, column, valid, f"a whole number from {least} to {most}")

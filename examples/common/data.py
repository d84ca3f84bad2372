"""Reading the files that `--data` names."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd


class DataError(Exception):
    """A fault in the user's data. `run` prints its message, with no traceback."""


def read_table(
    path: Path, columns: Sequence[str] = (), numeric: Sequence[str] = ()
) -> pd.DataFrame:
    """Reads a CSV file that must have `columns`, and numbers or gaps in each of `numeric`."""
    try:
        table = pd.read_csv(path, encoding="utf-8-sig", low_memory=False)
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror}") from error
    except ValueError as error:
        raise DataError(f"{path} is not a CSV file in UTF-8: {str(error).strip()}") from error
    if missing := [name for name in (*columns, *numeric) if name not in table]:
        raise DataError(f"{path} has no column named {', '.join(dict.fromkeys(missing))}")
    if table.empty:
        raise DataError(f"{path} has no rows")
    for name in numeric:
        numbers = pd.to_numeric(table[name], errors="coerce")
        wrong = table[name][table[name].notna() & ~(numbers.abs() < float("inf"))]
        if not wrong.empty:
            row, value = wrong.index[0] + 1, wrong.iloc[0]
            raise DataError(f"{path}, row {row}: {name} is '{value}', which is not a number")
        table[name] = numbers
    return table

"""The table of concentrations that every analysis takes: read from a file, or simulated."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from common import DataError, Study, read_table

# The paper's Table 1: median and quartiles in µg/g, and the percentage of non-detects.
TABLE_1 = {
    "Ag": (0.8, 0.6, 1.1, 6.4),
    "As": (4.9, 3.7, 6.8, 1.7),
    "Cd": (0.7, 0.5, 1.0, 6.4),
    "Ce": (12.2, 8.4, 22.2, 1.2),
    "Co": (2.3, 1.6, 3.1, 1.7),
    "Sb": (0.2, 0.1, 0.2, 77.5),
    "Ti": (30.1, 17.3, 47.1, 1.2),
    "U": (0.7, 0.5, 1.0, 9.2),
    "V": (4.4, 3.2, 5.9, 1.7),
}
ELEMENTS = list(TABLE_1)
UNIT = "µg/g"
FEWEST_DATES = 10  # the spline has ten basis functions


@dataclass
class Samples:
    """A row for each sample. The origin says what results can be compared with."""

    value: pd.DataFrame  # a column for each element; a non-detect holds its detection limit
    censored: pd.DataFrame
    site: pd.Series
    date: pd.Series
    origin: Literal["simulation", "paper", "elsewhere"]

    def matrix_data(self) -> dict[str, Any]:
        """The data of the multivariate programs."""
        sample, element = np.nonzero(self.censored.to_numpy())
        return {
            "n": len(self.value),
            "n_elements": self.value.shape[1],
            "y": self.value.to_numpy(),
            "n_hidden": len(sample),
            "hidden_sample": sample + 1,
            "hidden_element": element + 1,
        }


def design(rng: np.random.Generator, visits: int) -> tuple[pd.Series, pd.Series]:
    """Sites and dates like the study's: three sites, mostly sampled every week or fortnight."""
    gaps = rng.choice([4, 7, 14, 42], p=[0.1, 0.4, 0.45, 0.05], size=visits)
    dates = pd.Timestamp("2021-03-01") + pd.to_timedelta(np.cumsum(gaps), unit="D")
    return pd.Series(np.repeat(["1", "2", "3"], visits)), pd.Series(np.tile(dates, 3))


def measure(true: pd.DataFrame, limit: ArrayLike, site: pd.Series, date: pd.Series) -> Samples:
    """What a laboratory with these detection limits reports of the true concentrations."""
    limits = np.asarray(limit)
    return Samples(true.clip(lower=limits, axis=1), true < limits, site, date, "simulation")


def read(path: Path) -> Samples:
    """Reads a file with a row for each element of each sample."""
    labels = ["sample_number", "date_collection", "site", "element", "censored"]
    rows = read_table(path, labels, numeric=["value"], text=True).dropna(how="all")

    def refuse(wrong: pd.Series, column: str, problem: str) -> None:
        if wrong.any():
            row = wrong.index[wrong][0]
            shown = "" if pd.isna(rows[column][row]) else f" '{rows[column][row]}'"
            raise DataError(f"{path}, row {row + 1}: {column}{shown} {problem}")

    for column in (*labels, "value"):
        refuse(rows[column].isna(), column, "is empty")
    date = pd.to_datetime(rows["date_collection"], format="%Y-%m-%d", errors="coerce")
    refuse(date.isna(), "date_collection", "is not a date like 2021-03-24")
    refuse(~rows["censored"].isin(["left", "none"]), "censored", "should be 'left' or 'none'")
    refuse(rows["value"] <= 0, "value", "is not positive; give a non-detect its detection limit")
    refuse(rows.duplicated(["sample_number", "element"]), "element", "is twice in one sample")
    by_sample = rows.assign(date=date).groupby("sample_number")
    for column in ("site", "date_collection"):
        first = by_sample[column].transform("first")
        refuse(rows[column] != first, column, "differs from an earlier row of the same sample")
    if "unit" in rows:
        unit = rows["unit"].fillna("")
        refuse(unit != unit.iloc[0], "unit", f"differs from the first row's '{unit.iloc[0]}'")

    value = rows.pivot(index="sample_number", columns="element", values="value")
    censored = rows.pivot(index="sample_number", columns="element", values="censored") == "left"
    for element in value.columns[value.isna().any()]:
        raise DataError(f"{path}: sample {value[element].isna().idxmax()} has no {element}")
    for element in ("Ti", "Co", "Cd"):
        if element not in value or censored[element].all():
            raise DataError(f"{path} has no measured {element}; the models need Ti, Co and Cd")
    if date.nunique() < FEWEST_DATES:
        raise DataError(f"{path} has {date.nunique()} dates; the spline needs {FEWEST_DATES}")

    samples = Samples(
        value, censored, by_sample["site"].first(), by_sample["date"].first(), "elsewhere"
    )
    summary = _summarise(samples)
    if list(summary.index) == ELEMENTS and np.allclose(summary, list(TABLE_1.values()), 0, 0.05):
        samples.origin = "paper"
    return samples


def describe(study: Study, samples: Samples) -> None:
    study.checks.section(f"The {len(samples.value)} samples: median [quartiles], non-detects")
    layout = "{:.1f} [{:.1f}, {:.1f}], {:.1f}%"
    for element, row in _summarise(samples).iterrows():
        paper = TABLE_1[str(element)] if samples.origin == "paper" else None
        published = f"published {layout.format(*paper)}" if paper else ""
        study.checks.note(str(element), layout.format(*row), published)
    if samples.origin != "paper":
        print("These do not match the paper's Table 1, so the fits are not compared with its own.")


def _summarise(samples: Samples) -> pd.DataFrame:
    quantiles = samples.value.quantile(np.array([0.5, 0.25, 0.75])).T
    return quantiles.assign(censored=100 * samples.censored.mean())

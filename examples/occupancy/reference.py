"""Two things to hold a fit against: a posterior integrated on a grid, and a printed table."""

from dataclasses import dataclass

import numpy as np
import stannic
from scipy import special, stats

from common import Checks

# The midpoints of equal steps from 0 to 1. No posterior here is narrower than one step, so a sum
# over them is an integral to many more digits than a fit has.
PROBABILITIES = (np.arange(128) + 0.5) / 128


@dataclass(frozen=True)
class Printed:
    """A row of one of the tutorial's tables, which give two decimals."""

    mean: float
    sd: float
    ess: float


def spread(total: int, parts: int) -> np.ndarray:
    """Whole numbers that add up to `total`, as nearly equal as can be."""
    return total // parts + (np.arange(parts) < total % parts)


def logit_normal(probability: np.ndarray, sd: float) -> np.ndarray:
    """The log density of a probability whose log odds are normal about zero."""
    jacobian = -np.log(probability * (1 - probability))
    return stats.norm.logpdf(special.logit(probability), scale=sd) + jacobian


def check_exact(
    checks: Checks, fit: stannic.Fit, log_posterior: np.ndarray, values: dict[str, np.ndarray]
) -> None:
    """Checks posterior means against sums over a grid, on which the columns have `values`."""
    summary = fit.summary().to_dict("index")
    weights = special.softmax(log_posterior)
    for column, value in values.items():
        row = summary[column]
        checks.exact(column, row["mean"], np.sum(weights * value), row["mcse_mean"])


def check_printed(checks: Checks, fit: stannic.Fit, table: dict[str, Printed]) -> None:
    """Checks posterior means and standard deviations against the tutorial's."""
    summary = fit.summary().to_dict("index")
    for column, printed in table.items():
        row = summary[column]
        error = np.hypot(row["mcse_mean"], row["sd"] / np.sqrt(printed.ess))
        checks.published(column, row["mean"], printed.mean, error, rounded_to=0.01)
        # From n independent draws, a standard deviation has a relative error of 1 / sqrt(2 n).
        # Hamiltonian draws are worth about half as much for squares as they are for means.
        checks.published(f"{column}, sd", row["sd"], printed.sd, error, rounded_to=0.01)

"""The table that sets our results beside the published, true or exact ones."""

from collections.abc import Sequence

import numpy as np
import stannic
from numpy.typing import ArrayLike

# How many standard errors count as disagreement. A correct result is this far out once in 150,000
# times, so a study can make a hundred checks and still pass with any seed.
SIGMAS = 4.5


def interval(draws: ArrayLike, level: float = 0.9) -> str:
    """The mean of some draws and their central interval, as text."""
    low, high = np.quantile(np.asarray(draws), [(1 - level) / 2, (1 + level) / 2])
    return f"{np.mean(np.asarray(draws)):.3g} [{low:.3g}, {high:.3g}]"


class Checks:
    """Prints a row for each comparison as it is made, and remembers those that fail."""

    def __init__(self) -> None:
        self.made = 0
        self.failed: list[str] = []

    def section(self, title: str) -> None:
        print(f"\n{title}\n{'-' * len(title)}", flush=True)

    def note(self, name: str, ours: str, reference: str = "") -> None:
        """A result that is shown and not judged."""
        self._row("", name, ours, reference)

    def holds(self, name: str, ours: str, expected: str, passed: bool | np.bool_) -> None:
        """A claim that the caller has judged."""
        self.made += 1
        if not passed:
            self.failed.append(name)
        self._row("ok" if passed else "FAIL", name, ours, expected)

    def truth(self, name: str, draws: ArrayLike, truth: float, kind: str = "true") -> None:
        """The value that the data were simulated from must lie in a wide posterior interval.

        Draws do not reach SIGMAS into the tails, so each arm of the 95% interval is stretched
        that far, which keeps the posterior's skew. The row shows the 90% interval.
        """
        low, median, high = np.quantile(np.asarray(draws), [0.025, 0.5, 0.975])
        stretch = SIGMAS / 1.96
        inside = stretch * (low - median) <= truth - median <= stretch * (high - median)
        self.holds(name, interval(draws), f"{kind} {truth:.3g}", inside)

    def published(
        self, name: str, ours: float, published: float, error: float, rounded_to: float = 0.0
    ) -> None:
        """A published number must be ours, within Monte Carlo error and its rounding.

        `error` is the standard error of the difference: the authors' run had an error too.
        `rounded_to` is the unit of the last digit printed, such as 0.01 for 0.37.
        """
        self._near(name, ours, "published", published, SIGMAS * error + rounded_to / 2)

    def exact(self, name: str, ours: float, exact: float, error: float) -> None:
        """An estimate with this standard error must match a value known by other means."""
        self._near(name, ours, "exact", exact, SIGMAS * error)

    def converged(
        self,
        name: str,
        fit: stannic.Fit,
        variables: Sequence[str] | None = None,
        rhat: float = 1.05,
        ess: float = 100,
    ) -> None:
        """The chains must agree, hold enough effective draws, and diverge under once in 100."""
        summary = fit.summary(None if variables is None else list(variables))
        varying = summary[summary["sd"] != 0]
        worst = varying["rhat"].max(skipna=False)
        least = varying["ess_bulk"].min(skipna=False)
        draws = len(fit[(variables or fit.variables)[0]])
        self.holds(
            f"{name} converged",
            f"R-hat {worst:.3f}, ESS {least:.0f}, {fit.divergences} divergent",
            f"R-hat < {rhat:g}, ESS > {ess:g}, under 1%",
            worst < rhat and least > ess and fit.divergences < 0.01 * draws,
        )

    def _near(self, name: str, ours: float, kind: str, value: float, tolerance: float) -> None:
        expected = f"{kind} {value:.4g} +- {tolerance:.2g}"
        self.holds(name, f"{ours:.4g}", expected, abs(ours - value) <= tolerance)

    def _row(self, verdict: str, name: str, ours: str, reference: str) -> None:
        print(f"{verdict:<4} {name:<44} {ours:<35} {reference}".rstrip(), flush=True)

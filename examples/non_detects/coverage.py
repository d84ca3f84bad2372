"""How often 95% intervals hold the truth, with non-detects modelled or replaced by a constant."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import stannic
from matplotlib.figure import Figure
from numpy.typing import NDArray

from common import COLOURS, Study

TRUTH = {"intercept": 3.0, "slope": 0.15, "sigma": 0.5}
X = np.arange(1.0, 26.0)
LIMIT = 4.5
PUBLISHED = {"modelled": (96, 98, 97), "substituted": (2, 14, 1)}  # percentages
PUBLISHED_DATA_SETS = 100


def analyse(study: Study) -> None:
    count = 50 if study.quick else PUBLISHED_DATA_SETS
    study.checks.section(f"Coverage of 95% intervals in {count} simulated data sets")
    mean = TRUTH["intercept"] + TRUTH["slope"] * X
    responses = study.rng.normal(mean, TRUTH["sigma"], size=(count, len(X)))

    fits = {method: _fit_all(study, responses, method) for method in PUBLISHED}
    intervals = {}
    for method, published in PUBLISHED.items():
        # Indexed by parameter, data set and quantile.
        intervals[method] = np.array(
            [
                [np.quantile(fit[name], [0.025, 0.5, 0.975]) for fit in fits[method]]
                for name in TRUTH
            ]
        )
        for name, bounds, theirs in zip(TRUTH, intervals[method], published, strict=True):
            ours = 100 * np.mean(_covers(bounds, TRUTH[name]))
            # The paper drew other data sets, so the two percentages are independent binomials.
            pooled = np.average([ours, theirs], weights=[count, PUBLISHED_DATA_SETS])
            error = np.sqrt(pooled * (100 - pooled) * (1 / count + 1 / PUBLISHED_DATA_SETS))
            study.checks.published(f"{method}: {name}, %", ours, theirs, error)
    study.save(_plot(responses[0], fits, intervals), "coverage")


def _fit_all(study: Study, responses: NDArray[np.float64], method: str) -> list[stannic.Fit]:
    datasets = [_data(y, method) for y in responses]
    fits = study.fit_many("censored_regression", datasets, chains=2 if study.quick else 4)
    worst = max(fits, key=lambda fit: fit.summary(list(TRUTH))["rhat"].max())
    study.checks.converged(f"{method}: the worst fit", worst, list(TRUTH))
    return fits


def _data(y: NDArray[np.float64], method: str) -> dict[str, Any]:
    below = y < LIMIT
    reported, censored = (LIMIT, below) if method == "modelled" else (LIMIT / 2, 0 * below)
    return {
        "n": len(X),
        "x": X,
        "y": np.where(below, reported, y),
        "censored": censored.astype(int),
    }


def _covers(bounds: NDArray[np.float64], truth: float) -> NDArray[np.bool_]:
    return (bounds[:, 0] <= truth) & (truth <= bounds[:, 2])


def _plot(
    y: NDArray[np.float64],
    fits: dict[str, list[stannic.Fit]],
    intervals: dict[str, NDArray[np.float64]],
) -> Figure:
    figure, (first, *panels) = plt.subplots(1, 4, figsize=(10, 3.4), width_ratios=[1.7, 1, 1, 1])
    below = y < LIMIT
    first.plot(X[~below], y[~below], "ko", markersize=3, label="measured")
    first.vlines(X[below], 0, LIMIT, "grey", "dotted", label="non-detect")
    first.plot(X, TRUTH["intercept"] + TRUTH["slope"] * X, "k--", linewidth=1, label="truth")
    for method, colour in zip(PUBLISHED, COLOURS, strict=False):
        fit = fits[method][0]
        lines = fit["intercept"][:, None] + fit["slope"][:, None] * X
        low, median, high = np.quantile(lines, [0.025, 0.5, 0.975], axis=0)
        first.plot(X, median, color=colour, label=method)
        first.fill_between(X, low, high, color=colour, alpha=0.2, linewidth=0)

        for panel, name, bounds in zip(panels, TRUTH, intervals[method], strict=True):
            ordered = bounds[np.argsort(bounds[:, 1])]
            rank = np.arange(1, len(ordered) + 1)
            panel.hlines(rank, ordered[:, 0], ordered[:, 2], colour, linewidth=0.8, alpha=0.7)
    for k, (panel, (name, truth)) in enumerate(zip(panels, TRUTH.items(), strict=True)):
        covered = [f"{np.mean(_covers(intervals[m][k], truth)):.0%} {m}" for m in PUBLISHED]
        panel.axvline(truth, color="k", linestyle="--", linewidth=1)
        panel.set(
            xlabel=f"{name}: 95% intervals", title="covered: " + ",\n".join(covered), yticks=[]
        )
    panels[0].set_ylabel("data sets, in order of estimate")
    first.set(xlabel="x", ylabel="y", title="One data set", ylim=(0, None))
    first.legend(loc="lower right")
    return figure

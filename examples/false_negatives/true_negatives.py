"""How many meetings without an interaction make a true negative, and how long they take to see."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from numpy.typing import NDArray

from common import Study
from false_negatives.webs import standard_error

MISS_RATES = np.array([0.5, 0.7, 0.85, 0.95])
GOAL = 10  # meetings
ABUNDANCE = 0.1
PUBLISHED_OBSERVATIONS = 1000


def analyse(study: Study) -> None:
    checks = study.checks
    checks.section("True negatives")
    data = {
        "n_rates": len(MISS_RATES),
        "miss_rate": MISS_RATES,
        "goal": GOAL,
        "abundance_a": ABUNDANCE,
        "abundance_b": ABUNDANCE,
    }
    fit = study.model("true_negatives", data).sample(
        draws=100 if study.quick else 1000, seed=study.next_seed()
    )
    for rate, revealed_at in zip(MISS_RATES[1:], fit["revealed_at"].T[1:], strict=True):
        exact = 1 - rate**GOAL
        error = np.sqrt(exact * (1 - exact) / len(revealed_at))
        checks.exact(
            f"shown in {GOAL} meetings, missing {rate:.0%}",
            np.mean(revealed_at <= GOAL),
            exact,
            error,
        )
    needed = fit["observations_needed"]
    checks.published(
        f"observations for {GOAL} meetings",
        needed.mean(),
        PUBLISHED_OBSERVATIONS,
        standard_error(needed),
    )
    study.save(_plot(fit["revealed_at"]), "true_negatives")


def _plot(revealed_at: NDArray[np.int64]) -> Figure:
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.5))
    meetings = np.arange(41)
    for rate, draws in zip(MISS_RATES, revealed_at.T, strict=True):
        colour = left.plot(meetings, 1 - rate**meetings, label=f"{rate:.0%}")[0].get_color()
        left.plot(
            meetings[::2],
            np.mean(draws[:, None] <= meetings[::2], axis=0),
            "o",
            color=colour,
            markersize=3,
        )
    left.set(
        xlabel="meetings, N",
        ylabel="chance that an interaction has shown",
        title="Simulated (points) and 1 − miss rate$^N$ (lines)",
    )
    left.legend(title="miss rate", loc="lower right")

    abundance = np.geomspace(0.001, 0.5, 100)
    needed = GOAL / np.outer(abundance, abundance)
    bands = right.contourf(
        abundance, abundance, needed, 10.0 ** np.arange(1, 8), norm=LogNorm(), cmap="Blues"
    )
    figure.colorbar(bands, label="expected observations")
    right.plot(ABUNDANCE, ABUNDANCE, "ko")
    right.annotate(
        f"{GOAL / ABUNDANCE**2:,.0f}", (ABUNDANCE, ABUNDANCE), (5, 5), textcoords="offset points"
    )
    right.set(
        xscale="log",
        yscale="log",
        xlabel="relative abundance of A",
        ylabel="relative abundance of B",
        title=f"The effort for {GOAL} meetings",
    )
    return figure

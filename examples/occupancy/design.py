"""How many samples and replicates does an eDNA survey need? By formula, and by simulation."""

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from common import COLOURS, Checks, Study
from common.checks import SIGMAS

CHANCES = [0.05, 0.1, 0.2, 0.4, 0.8, 1.0]  # of capture (theta) and of amplification (p)
SAMPLES = [5, 10, 20, 40, 80, 120]
REPLICATES = [2, 4, 8, 16]


def positive_chance(theta: ArrayLike, p: ArrayLike, replicates: ArrayLike) -> np.ndarray:
    """That one sample from an occupied site captures DNA, and some replicate shows it."""
    return np.multiply(theta, 1 - np.subtract(1, p) ** replicates)


def power(chance: ArrayLike, samples: ArrayLike) -> np.ndarray:
    """That at least one sample is positive. The tutorial's sum is this, expanded binomially."""
    return 1 - np.subtract(1, chance) ** samples


def analyse(study: Study) -> None:
    checks = study.checks
    checks.section("Survey design")
    samples, p, replicates, theta = np.meshgrid(
        SAMPLES, CHANCES, REPLICATES, CHANCES, indexing="ij"
    )
    designs = {"samples": samples, "replicates": replicates, "theta": theta, "p": p}
    data = {"n_designs": samples.size} | {name: grid.ravel() for name, grid in designs.items()}
    surveys = 200 if study.quick else 4000
    fit = study.model("edna_survey", data).sample(chains=1, draws=surveys, seed=study.next_seed())
    positive = fit["positive"].reshape(surveys, *samples.shape)

    chance = positive_chance(theta, p, replicates)
    _check_counts(checks, "positive samples", positive.sum(0), surveys * samples, chance)
    _check_counts(checks, "detections", (positive > 0).sum(0), surveys, power(chance, samples))
    needed = np.log(0.05) / np.log1p(-positive_chance(0.06, 0.3, 8))
    checks.note(
        "samples for 95% power", f"{np.ceil(needed):.0f}", "theta 0.06, p 0.3, 8 replicates"
    )

    if study.figures:
        study.save(_plot_power(), "detection_power")
        study.save(_plot_surveys(positive / samples), "survey_design")


def _check_counts(
    checks: Checks, name: str, counts: np.ndarray, trials: ArrayLike, chance: np.ndarray
) -> None:
    """Each design's count is binomial. The least likely is judged, allowing for their number."""
    below, above = (
        stats.binom.cdf(counts, trials, chance),
        stats.binom.sf(counts - 1, trials, chance),
    )
    worst = min(1.0, 2 * np.minimum(below, above).min() * counts.size)
    level = 2 * stats.norm.sf(SIGMAS)
    checks.holds(
        f"{name} fit the formula",
        f"p = {worst:.2g}, worst of {counts.size} designs",
        f"p > {level:.1g}",
        worst > level,
    )


def _plot_power() -> plt.Figure:
    figure, panels = _grid([f"p = {p:g}" for p in CHANCES], [f"θ = {theta:g}" for theta in CHANCES])
    samples = np.arange(1, 121)
    for (row, column), axes in np.ndenumerate(panels):
        for replicates in REPLICATES:
            chance = positive_chance(CHANCES[column], CHANCES[row], replicates)
            axes.plot(samples, power(chance, samples), label=replicates, linewidth=1.2)
    axes.set_xscale("log")
    axes.set_xticks([1, 3, 10, 30, 100], ["1", "3", "10", "30", "100"])
    axes.minorticks_off()
    figure.supxlabel("water samples (log scale)")
    figure.supylabel("probability of detecting DNA at an occupied site")
    figure.legend(handles=axes.lines, title="PCR replicates", loc="outside upper center", ncols=4)
    return figure


def _plot_surveys(share: np.ndarray) -> plt.Figure:
    figure, panels = _grid([f"{n} samples" for n in SAMPLES], [f"p = {p:g}" for p in CHANCES])
    quantiles = np.quantile(share, [0.05, 0.5, 0.95], axis=0)
    position = np.arange(len(REPLICATES))
    for (row, column), axes in np.ndenumerate(panels):
        for index, (theta, colour) in enumerate(zip(CHANCES, COLOURS)):
            low, median, high = quantiles[:, row, column, :, index]
            x = position + 0.13 * (index - 2.5)
            axes.vlines(x, low, high, color=colour, linewidth=1.3)
            axes.plot(x, median, "o", color=colour, markersize=2.5, label=f"{theta:g}")
    axes.set_xticks(position, map(str, REPLICATES))
    figure.supxlabel("PCR replicates")
    figure.supylabel("share of samples that are positive (median and 90% of surveys)")
    figure.legend(
        handles=axes.lines, title="true θ", loc="outside upper center", ncols=6, markerscale=2.5
    )
    return figure


def _grid(rows: list[str], columns: list[str]) -> tuple[plt.Figure, np.ndarray]:
    figure, panels = plt.subplots(
        len(rows), len(columns), sharex=True, sharey=True, figsize=(9, 7.5)
    )
    for axes, label in zip(panels[0], columns):
        axes.set_title(label)
    for axes, label in zip(panels[:, 0], rows):
        axes.set(ylabel=label, yticks=[0, 0.5, 1])
    return figure, panels

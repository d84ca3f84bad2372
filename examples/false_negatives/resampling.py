"""Interaction probabilities resampled for observation error, and their normal approximation."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy import stats

from common import Study
from common.checks import SIGMAS

PARTICLES = 150
FALSE_POSITIVE, FALSE_NEGATIVE = 0.05, 0.2
SHOWN = np.array([0.05, 0.5, 0.9])  # the pairs shown are those predicted nearest to these


def analyse(study: Study, predicted: pd.Series | None) -> None:
    checks = study.checks
    checks.section(f"Predicted probabilities, resampled with {PARTICLES} particles")
    if predicted is None:
        chosen = pd.Series(SHOWN, ["an unlikely link", "a doubtful link", "a likely link"])
    else:
        chosen = predicted.iloc[np.abs(predicted.to_numpy() - SHOWN[:, None]).argmin(axis=1)]
    data = {
        "n_pairs": len(chosen),
        "p": chosen,
        "false_positive": FALSE_POSITIVE,
        "false_negative": FALSE_NEGATIVE,
        "n_particles": PARTICLES,
    }
    fit = study.model("resampled_interactions", data).sample(
        draws=250 if study.quick else 2500, seed=study.next_seed()
    )

    for p, draws in zip(chosen, fit["resampled"].T, strict=True):
        mean, sd = _approximation(p)
        checks.exact(f"p = {p:.2f}: mean", draws.mean(), mean, sd / np.sqrt(len(draws)))
        checks.exact(f"p = {p:.2f}: sd", draws.std(ddof=1), sd, sd / np.sqrt(2 * len(draws)))
        # The distribution functions are compared midway between the possible values. The normal's
        # own error there is about skewness / 15. Sampling adds Kolmogorov's distance.
        grid = (np.arange(PARTICLES) + 0.5) / PARTICLES
        gap = np.abs(stats.ecdf(draws).cdf.evaluate(grid) - stats.norm.cdf(grid, mean, sd)).max()
        skewness = abs(1 - 2 * mean) / (PARTICLES * sd)
        allowed = skewness / 15 + stats.kstwo.isf(2 * stats.norm.sf(SIGMAS), len(draws))
        checks.holds(
            f"p = {p:.2f}: distance from the normal",
            f"{gap:.3f}",
            f"under {allowed:.3f}",
            gap < allowed,
        )
    study.save(_plot(chosen, fit["resampled"]), "resampling")


def _approximation(p: float) -> tuple[float, float]:
    """The mean and sd of the study's equation 1."""
    mean = p * (1 - FALSE_POSITIVE) + (1 - p) * FALSE_NEGATIVE
    return mean, np.sqrt(mean * (1 - mean) / PARTICLES)


def _plot(chosen: pd.Series, resampled: NDArray[np.float64]) -> Figure:
    figure, axes = plt.subplots(figsize=(8, 3.7))
    grid = np.linspace(0, 1, 500)
    bins = list((np.arange(PARTICLES + 2) - 0.5) / PARTICLES)
    for k, ((name, p), draws) in enumerate(zip(chosen.items(), resampled.T, strict=True)):
        axes.hist(
            draws,
            bins,
            density=True,
            histtype="stepfilled",
            color=f"C{k}",
            alpha=0.4,
            label=str(name),
        )
        axes.plot(grid, stats.norm.pdf(grid, *_approximation(p)), color=f"C{k}", linewidth=1)
        axes.axvline(p, color=f"C{k}", linestyle="--", linewidth=1)
    axes.set(
        xlabel="probability of interaction",
        ylabel="density",
        xlim=(0, 1),
        title="As predicted (dashed), resampled (bars), and the normal approximation (curves)",
    )
    figure.legend(loc="outside lower center")
    return figure

"""Correlation matrices with non-detects, under Gaussian and Student-t likelihoods."""

from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import stannic
from matplotlib.figure import Figure
from numpy.typing import NDArray

from common import Study
from common.checks import SIGMAS
from non_detects.predictor import LIKELIHOODS
from non_detects.samples import ELEMENTS, TABLE_1, Samples, design, measure

# The simulated elements share one factor, so a correlation is the product of two of these.
LOADINGS = np.array([0.2, 0.9, 0.85, -0.4, 0.7, 0.5, 0.75, 0.6, 0.9])
TRUE_NU = 3.0
RELATIVE_SCALE = 0.1  # of each element, to its median in the paper


def simulate(study: Study, nu: float | None = TRUE_NU) -> Samples:
    """Multivariate Student-t samples, or Gaussian ones, as often censored as the real ones."""
    site, date = design(study.rng, 25 if study.quick else 58)
    elements = ELEMENTS[2:6] if study.quick else ELEMENTS
    size = len(elements)
    noise = study.rng.multivariate_normal(
        np.zeros(size), _true_matrix(size), len(site), method="cholesky"
    )
    if nu is not None:
        noise /= np.sqrt(study.rng.chisquare(nu, (len(site), 1)) / nu)
    medians = np.array([TABLE_1[element][0] for element in elements])
    true = pd.DataFrame(medians * (1 + RELATIVE_SCALE * noise), columns=elements)
    # A limit stays well above zero even where the heavy tails do not.
    limits = [true[element].quantile(TABLE_1[element][3] / 100) for element in elements]
    return measure(true, np.maximum(limits, 0.7 * medians), site, date)


def _true_matrix(size: int) -> NDArray[np.float64]:
    matrix = np.outer(LOADINGS[:size], LOADINGS[:size])
    np.fill_diagonal(matrix, 1)
    return matrix


def analyse(study: Study, samples: Samples) -> None:
    checks = study.checks
    checks.section("Correlations among the elements")
    fits = {name: _fit(study, samples, name, robust) for name, robust in LIKELIHOODS.items()}
    medians = {name: np.median(fit["correlation"], axis=0) for name, fit in fits.items()}
    elements = list(samples.value.columns)
    strongest, strength = {}, {}
    for name, matrix in medians.items():
        pairs = {(a, b): matrix[i, j] for (i, a), (j, b) in combinations(enumerate(elements), 2)}
        strongest[name] = sorted(pairs, key=lambda pair: -abs(pairs[pair]))[:3]
        strength[name] = np.mean(np.abs(list(pairs.values())))
        listed = ", ".join(f"{a}-{b} {pairs[a, b]:.2f}" for a, b in strongest[name])
        checks.note(f"{name}: strongest", listed)
        checks.note(f"{name}: mean |r|", f"{strength[name]:.2f}")

    if samples.origin == "simulation":
        checks.truth("Student t: nu", fits["Student t"]["nu"][:, 0], TRUE_NU)
        # Antimony is mostly non-detects, so its results rest on their treatment.
        sb, median = elements.index("Sb"), TABLE_1["Sb"][0]
        checks.truth("Student t: location of Sb", fits["Student t"]["location"][:, sb], median)
        checks.truth(
            "Student t: scale of Sb", fits["Student t"]["scale"][:, sb], RELATIVE_SCALE * median
        )
        _check_recovery(study, "Student t", fits["Student t"])
        name = "Gaussian, on Gaussian data"
        _check_recovery(study, name, _fit(study, simulate(study, nu=None), name, robust=0))
    if samples.origin == "paper":
        for name in LIKELIHOODS:
            top = "-".join(strongest[name][0])
            checks.holds(f"{name}: strongest pair", top, "published: As-V", top == "As-V")
        among = sorted({element for pair in strongest["Gaussian"] for element in pair})
        checks.holds(
            "Gaussian: top three pairs are of",
            ", ".join(among),
            "published: As, Cd, V",
            among == ["As", "Cd", "V"],
        )
        gain = strength["Student t"] - strength["Gaussian"]
        checks.holds(
            "mean |r|, Student t - Gaussian", f"{gain:.2f}", "published: above 0", gain > 0
        )
    study.save(_plot(elements, medians), "correlation")


def _fit(study: Study, samples: Samples, name: str, robust: int) -> stannic.Fit:
    data = samples.matrix_data() | {"robust": robust}
    return study.fit("censored_correlation", data, name, draws=1000 if study.quick else 1500)


def _check_recovery(study: Study, name: str, fit: stannic.Fit) -> None:
    """Compares every correlation with its truth, on Fisher's scale, where posteriors are normal."""
    size = fit["correlation"].shape[1]
    above, right = np.triu_indices(size, 1)
    draws = np.arctanh(fit["correlation"][:, above, right])
    misses = (draws.mean(axis=0) - np.arctanh(_true_matrix(size)[above, right])) / draws.std(axis=0)
    worst = np.abs(misses).max()
    ours = f"worst of {len(misses)} is {worst:.1f} sd off"
    study.checks.holds(f"{name}: correlations", ours, f"true, within {SIGMAS} sd", worst < SIGMAS)


def _plot(elements: list[str], medians: dict[str, NDArray[np.float64]]) -> Figure:
    figure, (*panels, right) = plt.subplots(1, 3, figsize=(10.5, 3.6), width_ratios=[1, 1, 0.8])
    below = np.tri(len(elements), k=-1, dtype=bool)
    for panel, (name, matrix) in zip(panels, medians.items(), strict=True):
        panel.imshow(np.where(below, matrix, np.nan)[1:, :-1], cmap="RdBu_r", vmin=-1, vmax=1)
        for row, column in zip(*np.nonzero(below), strict=True):
            r = matrix[row, column]
            colour = "white" if abs(r) > 0.6 else "black"
            panel.text(
                column, row - 1, f"{r:.2f}", ha="center", va="center", size=7.5, color=colour
            )
        panel.set_xticks(range(len(elements) - 1), elements[:-1])
        panel.set_yticks(range(len(elements) - 1), elements[1:])
        panel.set_title(f"{name}: median correlations")
        right.ecdf(np.abs(matrix[below]), label=name)
    right.set(xlabel="absolute correlation", ylabel="share of pairs at or below it", xlim=(0, 1))
    right.legend(loc="lower right")
    return figure

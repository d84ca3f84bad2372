"""Probabilistic principal components of concentrations with non-detects."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import stannic
from matplotlib.figure import Figure
from numpy.typing import NDArray

from common import Study
from common.checks import SIGMAS, interval
from non_detects.samples import ELEMENTS, Samples, design, measure

N_AXES = 2
TRUE_MEANS = np.array([8.0, 12, 8, 35, 20, 8, 60, 8, 12])
TRUE_AXES = np.linalg.qr(np.array([[0, 1, 0, 3, 1, 0, 9, 0, 1], [0, 1, 0, 8, 4, 0, -3, 0, 1]]).T)[0]
TRUE_SPREAD = np.array([12.0, 6.0])
TRUE_SIGMA = 1.5
# What rotating W leaves unchanged. W and alpha wander, so their R-hat would mean nothing.
IDENTIFIED = ["mu", "sigma", "spread", "axes", "score"]


def simulate(study: Study) -> Samples:
    site, date = design(study.rng, 20 if study.quick else 58)
    scores = study.rng.normal(size=(len(site), N_AXES))
    # Site 3 lies apart on the first axis. The scores keep a mean of 0 and a variance of 1.
    scores[:, 0] = np.sqrt(0.5) * scores[:, 0] + np.where(site == "3", 1, -0.5)
    true = study.rng.normal(
        TRUE_MEANS + (scores * TRUE_SPREAD) @ _point_up(TRUE_AXES).T, TRUE_SIGMA
    )
    limits = [6, 9, 6, 27, 15, 9, 42, 6, 9]
    return measure(pd.DataFrame(true, columns=ELEMENTS), limits, site, date)


def _point_up(axes: NDArray[np.float64]) -> NDArray[np.float64]:
    """Chooses each axis's sign so that its largest loading is positive."""
    return axes * np.sign(axes[np.abs(axes).argmax(axis=0), range(axes.shape[1])])


def analyse(study: Study, samples: Samples) -> None:
    checks = study.checks
    checks.section("Principal components")
    centred = (samples.value - samples.value.mean()).to_numpy()
    classical = _point_up(np.linalg.svd(centred, full_matrices=False)[2][:N_AXES].T)
    data = samples.matrix_data() | {"n_axes": N_AXES, "compass": classical}
    fit = study.fit("censored_pca", data, "components", draws=1000, keep=IDENTIFIED)

    loadings = pd.DataFrame(fit["axes"].mean(axis=0), samples.value.columns)
    for k in range(N_AXES):
        largest = loadings[k].sort_values(key=abs, ascending=False).iloc[:3]
        checks.note(
            f"axis {k + 1}: largest loadings", ", ".join(f"{e} {w:.2f}" for e, w in largest.items())
        )

    if samples.origin == "simulation":
        sb = ELEMENTS.index("Sb")
        checks.truth("mean of Sb, mostly non-detects", fit["mu"][:, sb], TRUE_MEANS[sb])
        checks.truth("sigma", fit["sigma"], TRUE_SIGMA)
        for k in range(N_AXES):
            checks.truth(f"spread along axis {k + 1}", fit["spread"][:, k], TRUE_SPREAD[k])
        _check_axes(study, fit, "true", _point_up(TRUE_AXES))
    if samples.origin == "paper":
        # Its limits are tiny beside the spread of Ti and Ce, so censoring should hardly move the axes.
        _check_axes(study, fit, "classical PCA's", classical)
        first = loadings[0].abs().idxmax()
        checks.holds("axis 1 loads most on", str(first), "published: Ti", first == "Ti")
    if samples.origin != "elsewhere":
        third = (samples.site == "3").to_numpy()
        score = fit["score"][:, :, 0]
        gap = score[:, third].mean(axis=1) - score[:, ~third].mean(axis=1)
        checks.holds("site 3 less the others, on axis 1", interval(gap), "above 0", gap.min() > 0)
    study.save(_plot(samples, fit), "components")


def _check_axes(study: Study, fit: stannic.Fit, source: str, axes: NDArray[np.float64]) -> None:
    # A loading is a cosine, so its posterior is skewed near 1. That of its angle is not.
    angles = np.arccos(fit["axes"])
    worst = np.max(np.abs(angles.mean(axis=0) - np.arccos(axes)) / angles.std(axis=0))
    ours = f"worst of {axes.size} is {worst:.1f} sd off"
    study.checks.holds("loadings", ours, f"{source}, within {SIGMAS} sd", worst < SIGMAS)


def _plot(samples: Samples, fit: stannic.Fit) -> Figure:
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.6))
    scores = fit["score"].mean(axis=0)
    for site in sorted(samples.site.unique()):
        left.plot(
            *scores[samples.site == site].T, "o", markersize=3.5, alpha=0.8, label=f"site {site}"
        )
    left.set(xlabel="score on axis 1", ylabel="score on axis 2", title="The samples")
    if np.abs(scores).max() > 5:  # a few wild samples would hide the rest
        left.set_xscale("symlog", linthresh=1, linscale=2)
        left.set_yscale("symlog", linthresh=1, linscale=2)
        left.xaxis.set_major_formatter("{x:g}")
        left.yaxis.set_major_formatter("{x:g}")
        left.set_title("The samples (logarithmic beyond ±1)")
    figure.legend(loc="outside lower left", ncols=6)

    place = np.arange(samples.value.shape[1])
    low, median, high = np.quantile(fit["axes"], [0.025, 0.5, 0.975], axis=0)
    for k, colour in enumerate(["black", "darkgrey"]):
        arms = [median[:, k] - low[:, k], high[:, k] - median[:, k]]
        right.errorbar(
            place + 0.2 * k - 0.1,
            median[:, k],
            arms,
            fmt="os"[k],
            color=colour,
            markersize=4,
            label=f"axis {k + 1}",
        )
    right.axhline(0, color="grey", linewidth=0.5)
    right.set_xticks(place, samples.value.columns)
    right.set(ylabel="loading", title="The principal axes, with 95% intervals")
    right.legend(loc="upper left")
    return figure

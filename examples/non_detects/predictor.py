"""Cobalt against cadmium: regression on a predictor that has non-detects."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import stannic
from matplotlib.figure import Figure

from common import Study
from common.checks import interval
from non_detects.samples import UNIT, Samples, design, measure

TRUTH = {"intercept": 0.4, "slope": 2.5, "x_location": 1.5, "x_scale": 0.3}
LIKELIHOODS = {"Student t": 1, "Gaussian": 0}  # the value of `robust`


def simulate(study: Study) -> Samples:
    site, date = design(study.rng, 58)
    noise = study.rng.standard_t(5, size=(2, len(site)))
    cadmium = np.abs(TRUTH["x_location"] + TRUTH["x_scale"] * noise[0])
    cobalt = TRUTH["intercept"] + TRUTH["slope"] * cadmium + 0.5 * noise[1]
    cobalt[0] = 300  # the real data have one such value
    return measure(pd.DataFrame({"Cd": cadmium, "Co": cobalt}), [1.4, 2.0], site, date)


def analyse(study: Study, samples: Samples) -> None:
    checks = study.checks
    checks.section("Cobalt against cadmium")
    data = {
        "n": len(samples.value),
        "x": samples.value["Cd"],
        "y": samples.value["Co"],
        "x_censored": samples.censored["Cd"].astype(int),
        "y_censored": samples.censored["Co"].astype(int),
    }
    fits = {}
    for name, robust in LIKELIHOODS.items():
        fits[name] = study.fit("censored_predictor", data | {"robust": robust}, name, draws=1000)
        checks.note(f"{name}: slope, with its 95% interval", interval(fits[name]["slope"], 0.95))

    if samples.origin == "simulation":
        for name, truth in TRUTH.items():
            checks.truth(f"Student t: {name}", fits["Student t"][name], truth)
    if samples.origin != "elsewhere":
        ratio = fits["Gaussian"]["slope"].std() / fits["Student t"]["slope"].std()
        checks.holds(
            "slope's sd, Gaussian / Student t", f"{ratio:.1f}", "far wider: over 5", ratio > 5
        )
    study.save(_plot(samples, fits), "predictor")


def _plot(samples: Samples, fits: dict[str, stannic.Fit]) -> Figure:
    figure, axes = plt.subplots(figsize=(5.6, 3.8))
    x, y, hidden = samples.value["Cd"], samples.value["Co"], samples.censored["Cd"]
    grid = np.linspace(0, x.max(), 50)
    for name, fit in fits.items():
        lines = fit["intercept"][:, None] + fit["slope"][:, None] * grid
        low, median, high = np.quantile(lines, [0.025, 0.5, 0.975], axis=0)
        colour = axes.plot(grid, median, label=name)[0].get_color()
        axes.fill_between(grid, low, high, color=colour, alpha=0.18, linewidth=0)

    axes.plot(x[~hidden], y[~hidden], "ko", markersize=2.5, alpha=0.6, label="measured Cd")
    imputed = np.quantile(fits["Student t"]["x_hidden"], [0.025, 0.975], axis=0)
    axes.hlines(y[hidden], imputed[0], imputed[1], "dimgrey", linewidth=0.8, label="imputed Cd")
    top = 1.6 * y.quantile(0.98)
    if (y > top).any():
        beyond = ", ".join(f"{value:.0f}" for value in y[y > top])
        axes.text(
            0.98,
            0.98,
            f"off the scale: Co = {beyond}",
            transform=axes.transAxes,
            ha="right",
            va="top",
        )
    axes.set(
        xlabel=f"Cd, {UNIT}",
        ylabel=f"Co, {UNIT}",
        ylim=(0, top),
        title="Fitted lines and non-detects, with 95% intervals",
    )
    figure.legend(loc="outside lower center", ncols=4)
    return figure

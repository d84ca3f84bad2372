"""The figures. A model has the same colour in all of them."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.collections import PolyCollection

from common import COLOURS
from encounter_rate import hexagons
from encounter_rate.ebird import OBSERVED, START
from encounter_rate.forest import SCORES, CalibratedForest

LINES = {"calibrated forest": (COLOURS[0], "-"), "Bayesian": (COLOURS[1], "-"), "true": ("k", "--")}


def subsampling(checklists: pd.DataFrame, kept: pd.DataFrame) -> plt.Figure:
    """The region before and after, and a close view of its busiest week and hexagon."""
    figure, (before, after, close) = plt.subplots(1, 3, figsize=(11, 3.4), width_ratios=[3, 3, 2.1])
    located = checklists.assign(
        week=hexagons.week(checklists), kept=checklists.index.isin(kept.index)
    )
    located[["x", "y"]] = hexagons.project(checklists)
    located[["east", "north"]] = hexagons.centres(located[["x", "y"]].to_numpy())
    for axes, title, rows in [
        (before, "Before", located),
        (after, "After", located[located["kept"]]),
    ]:
        _plot_counts(axes, rows, ["east", "north"], area=8000 / len(located))
        axes.set_title(f"{title}: {len(rows):,} checklists, {rows[OBSERVED].mean():.1%} detections")

    crowds = located[["week", "east", "north"]].value_counts().index
    week, east, north = crowds[0]
    offsets = np.mgrid[-15:15:2, -15:15:2].reshape(2, -1).T
    cells = np.unique(hexagons.centres(offsets + [east, north]), axis=0)
    angles = np.radians(np.arange(30, 390, 60))
    corners = np.column_stack([np.cos(angles), np.sin(angles)]) * hexagons.SPACING / np.sqrt(3)
    close.add_collection(PolyCollection(list(cells[:, None] + corners), fc="none", ec="0.8"))
    rows = located[located["week"] == week]
    _plot_counts(close, rows, ["x", "y"], area=30)
    close.plot("x", "y", "k+", data=rows[rows["kept"]], markersize=4, label="kept")
    close.set(title="One week, close up", xlim=(east - 9, east + 9), ylim=(north - 9, north + 9))
    close.locator_params(nbins=4)
    legend = figure.legend(*close.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    plt.setp(legend.legend_handles[:2], sizes=[40])
    return figure


def _plot_counts(axes: plt.Axes, checklists: pd.DataFrame, place: list[str], area: float) -> None:
    """A circle at each place, with this much area for each checklist."""
    for rows, colour, label in [
        (checklists, "0.65", "checklists (area shows their number)"),
        (checklists[checklists[OBSERVED]], COLOURS[2], "with a detection"),
    ]:
        counts = rows[place].value_counts().reset_index().to_numpy()
        x, y, number = counts.T
        axes.scatter(x, y, area * number, colour, alpha=0.7, linewidths=0, label=label)
    axes.set(aspect="equal", xlabel="km")


def forest_fit(forest: CalibratedForest, observed: np.ndarray) -> plt.Figure:
    figure, (curve, bars) = plt.subplots(1, 2, figsize=(9, 3.9))
    pairs = pd.DataFrame({"score": forest.training_scores, "observed": observed})
    bins = pairs.groupby(pairs["score"] // 0.02)
    low, high = np.quantile(forest.curves, [0.05, 0.95], axis=0)
    curve.fill_between(SCORES, low, high, alpha=0.25, linewidth=0)
    curve.plot(SCORES, forest.calibrate(SCORES), label="monotone curve, with 90% interval")
    curve.scatter(
        *bins.mean().to_numpy().T,
        s=3 * np.sqrt(bins.size()),
        fc="none",
        ec="0.3",
        lw=0.7,
        label="training checklists, binned",
    )
    curve.plot([0, 1], [0, 1], ":", color="0.5", label="no correction")
    curve.set(title="Calibration", xlabel="forest's score, out of bag", ylabel="encounter rate")
    curve.legend(loc="upper left")
    bars.barh(forest.importance.index, forest.importance)
    bars.set(title="Importance", xlabel="share of the decrease in Gini impurity")
    bars.locator_params("x", nbins=5)
    return figure


def dependence(curves: dict[str, pd.DataFrame]) -> plt.Figure:
    figure, panels = plt.subplots(3, 3, sharey=True, figsize=(8.5, 6.3))
    for axes, (name, curve) in zip(panels.flat, curves.items()):
        _plot_models(axes, curve)
        axes.set_xlabel(name)
    for axes in panels.flat[len(curves) :]:
        axes.remove()
    figure.supylabel("mean encounter rate")
    figure.legend(handles=panels[0, 0].lines, loc="outside upper center", ncols=3)
    return figure


def time_of_day(train: pd.DataFrame, curve: pd.DataFrame, best: float) -> plt.Figure:
    figure, (rates, starts) = plt.subplots(2, sharex=True, figsize=(6, 4), height_ratios=[2, 1])
    _plot_models(rates, curve)
    rates.axvline(best, color="0.6", linewidth=1, label="time chosen for the map", zorder=0)
    rates.set(ylabel="mean encounter rate", ylim=(0, None))
    rates.legend()
    starts.hist(train[START], range(25), color="0.7", edgecolor="white")
    starts.axhline(0.01 * len(train), color="k", linewidth=0.8, label="1% of checklists")
    starts.set(
        xlabel="hour at which the checklist began", xticks=range(0, 25, 3), ylabel="checklists"
    )
    starts.legend()
    return figure


def maps(surface: pd.DataFrame, rates: pd.DataFrame, sd: np.ndarray, title: str) -> plt.Figure:
    figure, panels = plt.subplots(2, 2, figsize=(8.5, 5.6))
    x, y = hexagons.project(surface).T
    # Squares that about tile a panel, whatever the number of cells.
    style = {"marker": "s", "s": 60_000 / len(surface), "linewidths": 0}
    top = rates.to_numpy().max()
    for axes, label in zip(panels.flat, rates.columns):
        cells = axes.scatter(x, y, c=rates[label], vmin=0, vmax=top, **style)
        axes.set_title(label[0].upper() + label[1:])
        figure.colorbar(cells, label="encounter rate", shrink=0.85)
    axes = panels.flat[rates.shape[1]]
    cells = axes.scatter(x, y, c=sd, vmin=0, cmap="magma", **style)
    axes.set_title("Bayesian: uncertainty")
    figure.colorbar(cells, label="posterior sd of the rate", shrink=0.85)
    for axes in panels.flat:
        axes.set_aspect("equal")
        axes.set_axis_off()
    figure.suptitle(title)
    return figure


def _plot_models(axes: plt.Axes, curves: pd.DataFrame) -> None:
    for label in curves.columns:
        colour, dashes = LINES[label]
        axes.plot(curves[label], dashes, color=colour, label=label, linewidth=1.3)

"""Titanium through time: a Student-t spline with continuous-time autoregression."""

import matplotlib.dates
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import stannic
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator
from numpy.typing import NDArray

from common import Study
from common.checks import interval
from non_detects.samples import UNIT, Samples, design, measure

FORTNIGHT = pd.Timedelta(days=14)  # the paper's phi is the correlation over this gap
TRUTH = {"phi": 0.3, "sigma": 0.3, "nu": 4.0}
TRUE_LEVELS = np.log([21, 24, 47])
PUBLISHED_PHI = {0.025: 0.03, 0.5: 0.11, 0.975: 0.26}


def simulate(study: Study) -> Samples:
    site, date = design(study.rng, 30 if study.quick else 58)
    gap = ((date - date.min()) / FORTNIGHT).groupby(site).diff()
    residual = TRUTH["sigma"] * study.rng.standard_t(TRUTH["nu"], len(site))
    for row in np.flatnonzero(gap.notna()):
        residual[row] += TRUTH["phi"] ** gap[row] * residual[row - 1]
    true = pd.DataFrame({"Ti": np.exp(_true_trend(site, date) + residual)})
    return measure(true, [11.0], site, date)


def _true_trend(site: pd.Series, date: pd.Series) -> NDArray[np.float64]:
    years = ((date - date.min()) / pd.Timedelta(days=365)).to_numpy()
    return TRUE_LEVELS[pd.factorize(site, sort=True)[0]] + 0.3 * np.cos(2 * np.pi * years)


def analyse(study: Study, samples: Samples) -> None:
    checks = study.checks
    checks.section("Titanium through time")
    series = _daily_medians(samples)
    site, sites = pd.factorize(series["site"], sort=True)
    time = ((series["date"] - series["date"].min()) / FORTNIGHT).to_numpy()
    wiggles = thin_plate_basis(time)
    data = {
        "n": len(series),
        "n_sites": len(sites),
        "site": site + 1,
        "time": time,
        "y": np.log(series["value"]),
        "censored": series["censored"].astype(int),
        "n_wiggles": wiggles.shape[1],
        "wiggles": wiggles,
    }
    draws = 1000 if study.quick else 2000
    fit = study.fit("censored_spline", data, "spline", draws=draws, adapt_delta=0.95)

    if samples.origin == "simulation":
        for name, truth in TRUTH.items():
            checks.truth(name, fit[name], truth)
        true_trend = _true_trend(series["site"], series["date"])
        for k, label in enumerate(sites):
            mean_trend = fit["trend"][:, site == k].mean(axis=1)
            checks.truth(f"mean log Ti at site {label}", mean_trend, true_trend[site == k].mean())
    else:
        low, median, high = np.quantile(fit["phi"], list(PUBLISHED_PHI))
        checks.note("phi: median and 95% interval", f"{median:.3f} [{low:.3f}, {high:.3f}]")
        for label, level in zip(sites, np.exp(fit["level"].T), strict=True):
            checks.note(f"geometric mean at site {label}", interval(level, 0.95))
    if samples.origin == "paper":
        _compare_with_paper(study, fit)
    study.save(_plot(series, fit), "time_series")


def _daily_medians(samples: Samples) -> pd.DataFrame:
    """One row for each site and date, since a gap of zero would mean a correlation of one."""
    rows = pd.DataFrame({"value": samples.value["Ti"], "censored": samples.censored["Ti"]})
    days = rows.groupby([samples.site.rename("site"), samples.date.rename("date")])
    # A median that rests on a detection limit is itself only an upper bound.
    return days[["value"]].median().assign(censored=days["censored"].mean() >= 0.5).reset_index()


def thin_plate_basis(time: NDArray[np.float64], size: int = 10) -> NDArray[np.float64]:
    """The wiggly columns of a thin plate regression spline (Wood 2003), with a unit penalty.

    The full spline has a bump |t - knot|^3 at every distinct time, whose coefficients d have the
    penalty d' E d. This keeps the `size` leading eigenvectors of E, less the two directions that
    belong to a straight line. The columns are centred, and their variances sum to one.
    """
    knots, row = np.unique(time, return_inverse=True)
    bumps = np.abs(knots[:, None] - knots) ** 3
    values, vectors = np.linalg.eigh(bumps)
    leading = vectors[:, np.argsort(-np.abs(values))[:size]]
    line = np.column_stack([np.ones_like(knots), knots])
    free = leading @ np.linalg.svd(line.T @ leading)[2][2:].T
    penalty, rotation = np.linalg.eigh(free.T @ bumps @ free)
    basis = (bumps @ free @ rotation / np.sqrt(penalty))[row]
    return (basis - basis.mean(axis=0)) / np.sqrt(basis.var(axis=0).sum())


def _compare_with_paper(study: Study, fit: stannic.Fit) -> None:
    batches = fit["phi"].reshape(20, -1)
    for share, published in PUBLISHED_PHI.items():
        # The error of a quantile, from its spread over batches; the paper's is taken to equal ours.
        error = np.quantile(batches, share, axis=1).std(ddof=1) * np.sqrt(2 / len(batches))
        ours = float(np.quantile(batches, share))
        study.checks.published(f"phi: {share:.1%} quantile", ours, published, error, 0.01)
    level = np.exp(fit["level"])
    for k in (0, 1):
        excess = np.median(level[:, 2] - level[:, k])
        name = f"site 3 above site {k + 1}, {UNIT}"
        study.checks.holds(name, f"{excess:.1f}", "published 20 to 30", 20 <= excess <= 30)


def _plot(series: pd.DataFrame, fit: stannic.Fit) -> Figure:
    figure, (axes, right) = plt.subplots(1, 2, figsize=(9.5, 3.6), width_ratios=[3, 1])
    trend = np.exp(np.quantile(fit["trend"], [0.025, 0.5, 0.975], axis=0))
    # Limits far below every measurement would squash the picture, so they are drawn at its foot.
    foot = 0.7 * series["value"][~series["censored"]].min()
    for site, rows in series.groupby("site"):
        low, median, high = trend[:, rows.index]
        colour = axes.plot(rows["date"], median, label=f"site {site}")[0].get_color()
        axes.fill_between(rows["date"], low, high, color=colour, alpha=0.2, linewidth=0)
        seen, unseen = rows[~rows["censored"]], rows[rows["censored"]]
        axes.plot(seen["date"], seen["value"], "o", color=colour, markersize=2.5)
        axes.plot(
            unseen["date"], unseen["value"].clip(lower=foot), "v", color=colour, fillstyle="none"
        )
    axes.plot([], [], "kv", fillstyle="none", label="non-detect")
    axes.set(
        yscale="log", ylabel=f"Ti, {UNIT}", title="The trend at each site, with its 95% interval"
    )
    axes.xaxis.set_major_formatter(
        matplotlib.dates.ConciseDateFormatter(axes.xaxis.get_major_locator())
    )
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter("")
    figure.legend(loc="outside lower left", ncols=6)

    days = np.linspace(0, 42, 85)
    fading = fit["phi"][:, None] ** (days / FORTNIGHT.days)
    low, median, high = np.quantile(fading, [0.025, 0.5, 0.975], axis=0)
    right.plot(days, median, "k")
    right.fill_between(days, low, high, color="k", alpha=0.15, linewidth=0)
    right.set(
        xlabel="days between samples", xticks=[0, 14, 28, 42], title="Share of a residual passed on"
    )
    return figure

"""The false-negative rate against the number of observations and the number of species."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import BoundaryNorm
from matplotlib.figure import Figure
from numpy.typing import NDArray

from common import Study
from false_negatives.records import Records
from false_negatives.webs import WEBS, Web, simulate_on_each, standard_error

EFFORT = [25, 50, 100, 150, 250, 350, 500, 750, 1000, 1250, 1500]
# The study's Figure 1c, from the table behind it: mean rates by richness and effort.
PUBLISHED = {
    50: {100: 0.481, 500: 0.104, 1500: 0.015},
    100: {100: 0.670, 500: 0.242, 1500: 0.052},
    250: {100: 0.840, 500: 0.497, 1500: 0.201},
}
PUBLISHED_SURVEYS = 200


def analyse(study: Study, webs: dict[int, list[Web]], records: Records) -> None:
    checks = study.checks
    count, surveys = (40, 25) if study.quick else (WEBS, PUBLISHED_SURVEYS)
    checks.section(f"False-negative rate, in {surveys} surveys of each of {count} webs")
    rates = {}
    for size, of_size in webs.items():
        found, missed = _survey(study, of_size[:count], surveys)
        rates[size] = _rate(found, missed)
        for effort, published in PUBLISHED[size].items():
            # The published rate is the mean for one web, so it varies as much as one of ours does.
            by_web = rates[size][:, :, EFFORT.index(effort)]
            within = by_web.var(axis=1, ddof=1).mean()
            between = max(by_web.mean(axis=1).var(ddof=1) - within / surveys, 0)
            error = np.sqrt(
                between + within / PUBLISHED_SURVEYS + standard_error(by_web.mean(axis=1)) ** 2
            )
            checks.published(
                f"{size} species, {effort} observations", by_web.mean(), published, error, 0.001
            )
        _check_links_found(study, of_size[:count], found)

    local = _rate(*_survey(study, records.local_webs, surveys)).mean(axis=1)
    for effort in (100, 500):
        of_sites = local[:, EFFORT.index(effort)]
        spread = f"median {np.median(of_sites):.3f}, {of_sites.min():.3f} to {of_sites.max():.3f}"
        checks.note(f"{len(local)} recorded webs, {effort} observations", spread)
    study.save(_plot(rates, local, [web.n_species for web in records.local_webs]), "effort")


def _survey(
    study: Study, webs: list[Web], surveys: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Links found and false negatives, each indexed by web, survey and effort."""
    fits = simulate_on_each(
        study, "web_survey", webs, {"n_efforts": len(EFFORT), "effort": EFFORT}, surveys
    )
    return np.array([fit["found"] for fit in fits]), np.array(
        [fit["false_negatives"] for fit in fits]
    )


def _rate(found: NDArray[np.float64], missed: NDArray[np.float64]) -> NDArray[np.float64]:
    """As in the study, a link with neither species seen is left out. With none left, all are missed."""
    return 1 - found / np.maximum(found + missed, 1)


def _check_links_found(
    study: Study, webs: list[Web], found: NDArray[np.float64], effort: int = 100
) -> None:
    """Compares the simulated surveys with the exact chance that a link's species are both seen.

    Given abundances a and b it is 1 - (1 - a)^n - (1 - b)^n + (1 - a - b)^n, and every pair of
    species has the same law of abundances, whatever the web.
    """
    size = webs[0].n_species
    abundance = study.rng.lognormal(size=(4000, size))
    a = abundance / abundance.sum(axis=1, keepdims=True)
    alone = ((1 - a) ** effort).mean(axis=1)
    both = 1 - 2 * alone + ((1 - a - np.roll(a, 1, axis=1)) ** effort).mean(axis=1)
    cannibals = np.array([np.mean(web.consumer == web.resource) for web in webs])
    exact = both * (1 - cannibals.mean()) + (1 - alone) * cannibals.mean()

    ours = found[:, :, EFFORT.index(effort)].mean(axis=1) / [len(web.consumer) for web in webs]
    error = np.hypot(standard_error(ours), standard_error(exact))
    study.checks.exact(f"{size} species: share found in {effort}", ours.mean(), exact.mean(), error)


def _plot(
    rates: dict[int, NDArray[np.float64]], local: NDArray[np.float64], richness: list[int]
) -> Figure:
    figure, (left, right) = plt.subplots(1, 2, figsize=(9.5, 3.6), sharey=True)
    for size, rate in rates.items():
        colour = left.plot(EFFORT, rate.mean(axis=(0, 1)), label=f"{size} species")[0].get_color()
        for level in (0.68, 0.95):
            low, high = np.quantile(rate, [(1 - level) / 2, (1 + level) / 2], axis=(0, 1))
            left.fill_between(EFFORT, low, high, color=colour, alpha=0.15, linewidth=0)
        left.plot(list(PUBLISHED[size]), list(PUBLISHED[size].values()), "ko", fillstyle="none")
    left.plot([], [], "ko", fillstyle="none", label="published")
    left.set(
        xlabel="observations",
        ylabel="false-negative rate",
        ylim=(0, 1),
        title="Niche-model webs: mean, and 68% and 95% of surveys",
    )
    left.legend()

    bands = np.unique(np.geomspace(min(richness), max(richness) + 1, 6).round())
    scale = ScalarMappable(BoundaryNorm(bands, 256), "viridis")
    for rate, colour in zip(local, scale.to_rgba(np.array(richness)), strict=True):
        right.plot(EFFORT, rate, color=colour, linewidth=0.8)
    figure.colorbar(scale, ax=right, label="species")
    right.set(xscale="log", xlabel="observations", title="The recorded web of each site")
    right.xaxis.set_major_formatter("{x:.0f}")
    return figure

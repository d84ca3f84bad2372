"""What false negatives do to connectance, to the share of producers and to trophic levels."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.sparse.csgraph import shortest_path

from common import Study
from common.checks import interval
from false_negatives.records import Records
from false_negatives.webs import Web, simulate_on_each

MISS_RATES = [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1]
METRICS = {
    "mean_trophic_level": "mean trophic level",
    "connectance": "connectance",
    "producer_share": "share of species that seem to be producers",
}
# The study's Figure 3c, from the table behind it: mean trophic levels by richness and miss rate.
PUBLISHED = {100: {0: 3.50, 0.5: 3.16, 0.9: 2.03}, 250: {0: 3.99, 0.5: 3.66, 0.9: 2.46}}

Measures = dict[str, NDArray[np.float64]]  # for each metric, by replicate and miss rate


def analyse(study: Study, webs: dict[int, list[Web]], records: Records) -> None:
    checks = study.checks
    replicates = 12 if study.quick else 50
    checks.section(f"Network metrics, in {replicates} webs of each size")
    results = {}
    for size, of_size in webs.items():
        chosen = [web.without_cannibalism() for web in of_size[:replicates]]
        results[f"{size} species"] = measures = _measure(study, chosen, draws=1)
        _check_thinning(study, chosen, measures)
        _check_levels(study, chosen, measures["mean_trophic_level"])

    if study.data:
        results["recorded"] = _measure(study, [records.metaweb], draws=replicates)
        level = results["recorded"]["mean_trophic_level"].mean(axis=0)
        shown = ", ".join(f"{level[MISS_RATES.index(rate)]:.2f}" for rate in (0, 0.5, 0.9))
        checks.note("recorded web: level, missing 0, 50, 90%", shown)
    study.save(_plot(results), "metrics")


def _measure(study: Study, webs: list[Web], draws: int) -> Measures:
    data = {"n_rates": len(MISS_RATES), "miss_rate": MISS_RATES}
    fits = simulate_on_each(study, "thinned_web", webs, data, draws)
    return {name: np.concatenate([fit[name] for fit in fits]) for name in METRICS}


def _check_thinning(study: Study, webs: list[Web], measures: Measures, rate: float = 0.7) -> None:
    """Links survive independently, and a species with k prey loses them all with chance rate^k."""
    size, column = webs[0].n_species, MISS_RATES.index(rate)
    links = sum(len(web.consumer) for web in webs)
    kept = measures["connectance"][:, column].sum() * size**2 / links
    study.checks.exact(
        f"{size} species: links kept, missing {rate:.0%}",
        kept,
        1 - rate,
        np.sqrt(rate * (1 - rate) / links),
    )

    chance = rate ** np.concatenate([np.bincount(web.consumer, minlength=size) for web in webs])
    error = np.sqrt(np.mean(chance * (1 - chance)) / len(chance))
    ours = measures["producer_share"][:, column].mean()
    study.checks.exact(f"{size} species: producers, missing {rate:.0%}", ours, chance.mean(), error)


def _check_levels(study: Study, webs: list[Web], level: NDArray[np.float64]) -> None:
    checks, size = study.checks, webs[0].n_species
    exact = np.mean([_mean_level(web) for web in webs])
    checks.exact(f"{size} species: level, none missed", level[:, 0].mean(), float(exact), 1e-6)
    for rate, published in PUBLISHED.get(size, {}).items():
        # Webs differ too much for the study's few to be a test of ours.
        ours = interval(level[:, MISS_RATES.index(rate)])
        checks.note(
            f"{size} species: level, missing {rate:.0%}", ours, f"published {published:.2f}"
        )


def _mean_level(web: Web) -> float:
    """The mean trophic level, from SciPy's shortest paths."""
    eats = np.zeros((web.n_species, web.n_species))
    eats[web.consumer, web.resource] = 1
    steps = shortest_path(eats, unweighted=True)[:, ~eats.any(axis=1)]
    return float(1 + np.where(np.isfinite(steps), steps, 0).max(axis=1).mean())


def _plot(results: dict[str, Measures]) -> Figure:
    figure, panels = plt.subplots(1, len(METRICS), figsize=(10, 3.5))
    for panel, (name, title) in zip(panels, METRICS.items(), strict=True):
        for label, measures in results.items():
            colour = panel.plot(MISS_RATES, measures[name].mean(axis=0), label=label)[0].get_color()
            low, high = np.quantile(measures[name], [0.16, 0.84], axis=0)
            panel.fill_between(MISS_RATES, low, high, color=colour, alpha=0.15, linewidth=0)
        panel.set(xlabel="share of links missed", ylabel=title)
    panels[-1].legend(title="mean, and 68% of webs", loc="upper left")
    return figure

"""Food webs from the flexible-links and niche models."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import stannic
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy import stats

from common import Study

MU, PHI = 0.086, 24.3  # the flexible-links model's fit to the Mangal food webs
RICHNESS = (50, 100, 250)
WEBS = 500  # of each size


@dataclass
class Web:
    """A link for each consumer and resource, with species numbered from 0."""

    n_species: int
    consumer: NDArray[np.int64]
    resource: NDArray[np.int64]

    def data(self) -> dict[str, Any]:
        return {
            "n_species": self.n_species,
            "n_links": len(self.consumer),
            "consumer": self.consumer + 1,
            "resource": self.resource + 1,
        }

    def without_cannibalism(self) -> "Web":
        other = self.consumer != self.resource
        return Web(self.n_species, self.consumer[other], self.resource[other])


def simulate_on_each(
    study: Study, program: str, webs: Sequence[Web], data: dict[str, Any], draws: int
) -> list[stannic.Fit]:
    """Runs a program that takes a web, and the rest of its data, on each of these webs."""
    datasets = [web.data() | data for web in webs]
    return study.fit_many(program, datasets, chains=1, draws=draws)


def standard_error(values: NDArray[np.float64]) -> float:
    """The standard error of the mean of independent values."""
    return float(stats.sem(values))


def analyse(study: Study) -> dict[int, list[Web]]:
    """Draws the webs that the other analyses use, by their number of species."""
    checks = study.checks
    checks.section(f"{WEBS} niche-model webs of each size")
    webs = {}
    for size in RICHNESS[:2] if study.quick else RICHNESS:
        model = study.model("niche_web", {"n_species": size, "mu": MU, "phi": PHI})
        fit = model.sample(chains=1, draws=WEBS, seed=study.next_seed())
        webs[size] = [
            _from_diets(*diets) for diets in zip(fit["first_prey"], fit["n_prey"], strict=True)
        ]

        wanted, law = fit["links_wanted"], _flexible_links(size)
        checks.exact(
            f"{size} species: mean of L", wanted.mean(), law.mean(), law.std() / np.sqrt(WEBS)
        )
        squares = (wanted - law.mean()) ** 2 / law.var()
        error = np.sqrt((law.stats("k") + 2) / WEBS)
        checks.exact(f"{size} species: variance of L / exact", squares.mean(), 1, error)
        built = np.array([len(web.without_cannibalism().consumer) for web in webs[size]])
        ratio = built / [_expected_links(size, links / size**2) for links in wanted]
        checks.exact(
            f"{size} species: links built / expected", ratio.mean(), 1, standard_error(ratio)
        )
    study.save(_plot(webs), "webs")
    return webs


def _from_diets(first_prey: NDArray[np.int64], n_prey: NDArray[np.int64]) -> Web:
    species = np.arange(len(n_prey))
    offset = species - (first_prey[:, None] - 1)
    consumer, resource = np.nonzero((offset >= 0) & (offset < n_prey[:, None]))
    return Web(len(species), consumer, resource)


def _flexible_links(size: int) -> Any:
    return stats.betabinom(size**2 - size + 1, MU * PHI, (1 - MU) * PHI, loc=size - 1)


def _expected_links(size: int, connectance: float) -> float:
    """The niche model's mean number of links between different species, by the midpoint rule.

    A diet's width averages the connectance, but the part of it beyond 1 holds no species.
    """
    grid = (np.arange(50) + 0.5) / 50
    niche = grid[:, None]
    width = niche * (1 - grid ** (1 / (1 / (2 * connectance) - 1)))
    overhang = np.maximum(niche + width / 2 - 1, 0) ** 2 / (2 * niche - width)
    return size * (size - 1) * (connectance - overhang.mean())


def _plot(webs: dict[int, list[Web]]) -> Figure:
    figure, (left, right) = plt.subplots(1, 2, figsize=(8, 3.5), width_ratios=[1, 1.3])
    size = RICHNESS[1]
    typical = sorted(webs[size], key=lambda web: len(web.consumer))[len(webs[size]) // 2]
    left.plot(typical.resource + 1, typical.consumer + 1, "s", markersize=1.3)
    left.plot([1, size], [1, size], color="grey", linewidth=0.5)
    left.set(
        xlabel="resource, in niche order",
        ylabel="consumer",
        aspect=1,
        title=f"A web of {size} species",
    )

    connectance = [len(web.consumer) / size**2 for web in webs[size]]
    right.hist(connectance, bins=30, density=True, alpha=0.5, label="niche-model webs")
    links = np.arange(size - 1, 0.35 * size**2)
    right.plot(
        links / size**2, _flexible_links(size).pmf(links) * size**2, "k", label="flexible links"
    )
    right.set(
        xlabel="connectance, L / S²", ylabel="density", title=f"All {len(connectance)} of that size"
    )
    right.legend()
    return figure

"""Whether interacting species share more sites than independence would give them."""

from dataclasses import dataclass

import matplotlib.pyplot as plt
import numpy as np
import stannic
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy import stats

from common import Study
from common.checks import SIGMAS
from false_negatives import records
from false_negatives.webs import standard_error

LEVEL = 0.05
FEWEST_SITES, FEWEST_LINKS = 5, 10


@dataclass
class Association:
    excess: NDArray[np.float64]  # P(AB) - P(A) P(B), for each link
    shuffles: stannic.Fit

    @property
    def t_test(self) -> float:
        """The study's p-value, which takes the links to be independent with a mean of zero."""
        return float(stats.ttest_1samp(self.excess, 0, alternative="greater").pvalue)

    @property
    def shuffle_test(self) -> float:
        null = self.shuffles["excess_if_recorded"]
        return float((1 + np.sum(null >= self.excess.mean() - 1e-12)) / (1 + len(null)))


def analyse(study: Study, observed: records.Records) -> None:
    checks = study.checks
    checks.section("Association in co-occurrence")
    n_links = len(observed.metaweb.without_cannibalism().consumer)
    if observed.n_sites < FEWEST_SITES or n_links < FEWEST_LINKS:
        print(f"Skipped: it needs {FEWEST_SITES} sites and {FEWEST_LINKS} links.")
        return

    found = _measure(study, observed)
    checks.note("mean of P(AB) - P(A) P(B)", f"{found.excess.mean():.4f}, in {n_links} links")
    checks.note("the study's t-test", f"p = {found.t_test:.1g}")
    ours = f"p = {found.shuffle_test:.1g}"
    if study.data:
        checks.note("the shuffle test", ours)
    else:
        checks.holds("the shuffle test", ours, f"true: under {LEVEL}", found.shuffle_test < LEVEL)
    _check_shuffles(study, observed, found.shuffles["excess"])

    regions = 6 if study.quick else 50
    controls = [_measure(study, region) for region in records.simulate(study, 0.0, regions)]
    alarms = sum(control.t_test < LEVEL for control in controls)
    checks.note(
        "no association: alarms from the t-test",
        f"{alarms} of {regions} regions",
        f"nominal {LEVEL:.0%}",
    )
    alarms = sum(control.shuffle_test < LEVEL for control in controls)
    most = stats.binom.isf(stats.norm.sf(SIGMAS), regions, LEVEL)
    checks.holds(
        "no association: alarms from shuffling",
        f"{alarms} of {regions} regions",
        f"nominal {LEVEL:.0%}: at most {most:.0f}",
        alarms <= most,
    )

    typical = sorted(controls, key=lambda control: control.t_test)[regions // 2]
    name = "The data" if study.data else "Parasites follow their hosts"
    study.save(_plot({name: found, "A typical region with no association": typical}), "association")


def _measure(study: Study, observed: records.Records) -> Association:
    web = observed.metaweb.without_cannibalism()
    data = web.data() | {"n_sites": observed.n_sites, "present": observed.present.astype(int)}
    shuffles = study.model("cooccurrence_null", data).sample(
        chains=1, draws=999, seed=study.next_seed()
    )
    consumer, resource = observed.present[web.consumer], observed.present[web.resource]
    excess = (consumer & resource).mean(axis=1) - consumer.mean(axis=1) * resource.mean(axis=1)
    return Association(excess, shuffles)


def _check_shuffles(study: Study, observed: records.Records, draws: NDArray[np.float64]) -> None:
    """A sum over a random permutation has a known mean and variance (Hoeffding 1951)."""
    web, n = observed.metaweb.without_cannibalism(), observed.n_sites
    centred = observed.present - observed.present.mean(axis=1, keepdims=True)
    terms = centred[web.consumer].T @ centred[web.resource] / (n * len(web.consumer))
    rounding = 1e-12  # all that is left if every species is at every site
    study.checks.exact("shuffles: mean", draws.mean(), 0, standard_error(draws) + rounding)
    squares = draws**2
    study.checks.exact(
        "shuffles: variance",
        squares.mean(),
        np.sum(terms**2) / (n - 1),
        standard_error(squares) + rounding,
    )


def _plot(tests: dict[str, Association]) -> Figure:
    figure, panels = plt.subplots(1, 2, figsize=(9, 3.4), sharex=True, sharey=True)
    bins = np.histogram_bin_edges(np.concatenate([test.excess for test in tests.values()]), 45)
    for panel, (name, test) in zip(panels, tests.items(), strict=True):
        panel.hist(test.excess, bins, density=True, color="lightgrey", label="recorded links")
        panel.axvline(0, color="k", linestyle=":", label="the t-test's null")
        low, high = np.quantile(test.shuffles["excess_if_recorded"], [0.025, 0.975])
        panel.axvspan(low, high, color="C0", alpha=0.35, linewidth=0, label="95% of shuffles")
        panel.axvline(test.excess.mean(), color="C1", label="mean of the links")
        title = f"{name}\nt-test: p = {test.t_test:.1g}; shuffle test: p = {test.shuffle_test:.1g}"
        panel.set(xlabel="P(AB) − P(A) P(B)", title=title)
        panel.locator_params(axis="x", nbins=6)
    panels[0].set_ylabel("density")
    panels[1].legend()
    return figure

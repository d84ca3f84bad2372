"""Sites, water samples and PCR replicates, and what a slip in the tutorial's program changes."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import stannic
from scipy import special, stats

from common import Study
from occupancy.reference import (
    PROBABILITIES,
    Printed,
    check_exact,
    check_printed,
    logit_normal,
    spread,
)

SITES, SAMPLES, REPLICATES = 100, 10, 8
TRUTH = {"psi": 0.8, "theta": 0.6, "p": 0.3}

# The totals of the tutorial's simulation: sites with DNA, positive samples, positive replicates.
SITES_SEEN, POSITIVE, AMPLIFIED = 80, 433, 1130
# Of those, the ones after their site's last negative sample. One site has no negative sample.
LATE_POSITIVE, LATE_AMPLIFIED = 108, 286

TABLE = {
    "occupancy_effects[1]": Printed(1.32, 0.24, 140),
    "capture_effects[1]": Printed(0.43, 0.15, 324),
    "assay_effects[1]": Printed(-0.77, 0.07, 498),
}


def reproduce_table(study: Study) -> None:
    checks = study.checks
    amplified = _data_with_totals()

    checks.section("Three levels, on all of the tutorial's samples")
    correct = study.fit("edna_samples", _by_sample(amplified, np.ones(amplified.shape, bool)))
    psi, theta, p = grid = np.ix_(PROBABILITIES, PROBABILITIES, PROBABILITIES)
    negative = 1 - theta + theta * (1 - p) ** REPLICATES
    log_posterior = (
        SITES_SEEN * np.log(psi)
        + POSITIVE * np.log(theta)
        + AMPLIFIED * np.log(p)
        + (POSITIVE * REPLICATES - AMPLIFIED) * np.log1p(-p)
        + (SITES_SEEN * SAMPLES - POSITIVE) * np.log(negative)
        + (SITES - SITES_SEEN) * np.log(psi * negative**SAMPLES + 1 - psi)
        + sum(logit_normal(axis, 1) for axis in grid)
    )
    check_exact(checks, correct, log_posterior, dict(zip(TABLE, map(special.logit, grid))))
    sds = correct.summary().loc[list(TABLE), "sd"]
    checks.note("their standard deviations", ", ".join(f"{sd:.3f}" for sd in sds))

    checks.section("Three levels, on the samples that the published program counts")
    counted = _counted_by_slip(amplified)
    slipped = study.fit("edna_samples", _by_sample(amplified, counted))
    check_printed(checks, slipped, TABLE)
    seen = amplified.any(axis=1)
    checks.note(
        "samples counted, at sites with DNA", f"{counted[seen].sum()} of {counted[seen].size}"
    )
    study.save(_plot_slip(correct, slipped), "edna_slip")


def recover_truth(study: Study) -> None:
    study.checks.section("Three levels, on a new simulation")
    occupied = study.rng.binomial(1, TRUTH["psi"], (SITES, 1))
    captured = study.rng.binomial(occupied, TRUTH["theta"], (SITES, SAMPLES))
    amplified = study.rng.binomial(REPLICATES * captured, TRUTH["p"])
    sizes = {"n_sites": SITES, "n_samples": SAMPLES, "n_replicates": REPLICATES}
    fit = study.fit("edna", {**sizes, "amplified": amplified})
    for name, truth in TRUTH.items():
        study.checks.truth(name, fit[name], truth)


def _data_with_totals() -> np.ndarray:
    """Positive replicates by site and sample, laid out to have all the tutorial's totals."""
    others, blank = SITES_SEEN - 1, [0] * (SITES - SITES_SEEN)
    n_late = np.r_[SAMPLES, spread(LATE_POSITIVE - SAMPLES, others), blank]
    n_early = np.r_[0, spread(POSITIVE - LATE_POSITIVE, others), blank]
    late = np.arange(SAMPLES) >= SAMPLES - n_late[:, None]
    early = np.arange(SAMPLES) < n_early[:, None]
    amplified = np.zeros((SITES, SAMPLES), int)
    amplified[late] = spread(LATE_AMPLIFIED, late.sum())
    amplified[early] = spread(AMPLIFIED - LATE_AMPLIFIED, early.sum())
    return amplified


def _counted_by_slip(amplified: np.ndarray) -> np.ndarray:
    """Which samples reach the likelihood in the tutorial's program.

    At a site with DNA, each negative sample overwrites the site's running total instead of adding
    to it. That is the correct model, given the last negative sample and those after it.
    """
    negative = amplified == 0
    negatives_to_come = negative.sum(axis=1, keepdims=True) - negative.cumsum(axis=1)
    return (negatives_to_come == 0) | negative.all(axis=1, keepdims=True)


def _by_sample(amplified: np.ndarray, counted: np.ndarray) -> dict[str, Any]:
    site, _ = np.nonzero(counted)
    return {
        "n_sites": SITES,
        "n_site_predictors": 1,
        "site_predictors": np.ones((SITES, 1)),
        "confirmed": (amplified * ~counted).any(axis=1).astype(int),
        "n_samples": len(site),
        "n_capture_predictors": 1,
        "capture_predictors": np.ones((len(site), 1)),
        "n_assay_predictors": 1,
        "assay_predictors": np.ones((len(site), 1)),
        "site": site + 1,
        "replicates": np.full(len(site), REPLICATES),
        "amplified": amplified[counted],
    }


def _plot_slip(correct: stannic.Fit, slipped: stannic.Fit) -> plt.Figure:
    figure, panels = plt.subplots(1, 3, figsize=(8, 2.7))
    labels = ["ψ: site has DNA", "θ: sample captures it", "p: replicate amplifies"]
    for axes, column, truth, label in zip(panels, TABLE, TRUTH.values(), labels):
        for name, fit in [("correct", correct), ("as published", slipped)]:
            draws = special.expit(fit[column.removesuffix("[1]")][:, 0])
            x = np.linspace(draws.min(), draws.max(), 100)
            axes.fill_between(x, stats.gaussian_kde(draws, 0.3)(x), alpha=0.55, label=name)
        axes.axvline(truth, color="k", linestyle="--", label="true")
        axes.set(xlabel=label, yticks=[], ylim=(0, None))
        axes.locator_params("x", nbins=4)
    panels[0].set_ylabel("posterior density")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure

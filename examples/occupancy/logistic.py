"""Logistic regression, which is occupancy with perfect detection."""

import numpy as np
from scipy import special, stats

from common import Study
from occupancy.reference import check_exact

CHANCES = np.array([0.25, 0.75])  # of presence, in two kinds of site
SITES = 20  # of each kind


def analyse(study: Study) -> None:
    """Fits the same sites one by one and as two counts. Both must give the exact posterior."""
    study.checks.section("Logistic regression")
    kind = np.tile([0, 1], SITES)
    found = study.rng.binomial(1, CHANCES[kind])
    counts = np.bincount(kind[found == 1], minlength=2)

    intercept, slope = np.ix_(np.linspace(-10, 10, 201), np.linspace(-10, 10, 201))
    log_posterior = (
        stats.norm.logpdf(intercept, scale=2)
        + stats.norm.logpdf(slope, scale=2)
        + stats.binom.logpmf(counts[0], SITES, special.expit(intercept))
        + stats.binom.logpmf(counts[1], SITES, special.expit(intercept + slope))
    )

    by_site = {"n_sites": len(kind), "predictors": kind[:, None], "found": found}
    by_kind = {"n_groups": 2, "predictors": [[0], [1]], "searched": [SITES] * 2, "found": counts}
    for name, data in [("logistic", by_site), ("logistic_groups", by_kind)]:
        fit = study.fit(name, {"n_predictors": 1, **data}, keep=["intercept", "slopes"])
        check_exact(study.checks, fit, log_posterior, {"intercept": intercept, "slopes[1]": slope})
    study.checks.truth("log odds ratio", fit["slopes"], np.diff(special.logit(CHANCES))[0])

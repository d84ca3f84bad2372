"""Sites and visits: one model in four forms, and then with predictors."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from scipy import special

from common import Study
from occupancy.reference import (
    PROBABILITIES,
    Printed,
    check_exact,
    check_printed,
    logit_normal,
    spread,
)

# The tutorial simulates from psi = 0.4 and p = 0.6. The posterior depends on its data only through
# these totals, so any data with the same totals must give the tables that it prints.
SITES, VISITS, SITES_SEEN, DETECTIONS = 250, 10, 93, 554

PROBABILITY_TABLE = {"psi": Printed(0.37, 0.03, 3587), "p": Printed(0.60, 0.02, 4000)}
LOGIT_TABLE = {"logit_psi": Printed(-0.53, 0.13, 3111), "logit_p": Printed(0.39, 0.07, 3136)}
COUNTS_TABLE = {"psi": Printed(0.37, 0.03, 3619), "p": Printed(0.60, 0.02, 3589)}
VISITS_TABLE = {
    "occupancy_effects[1]": Printed(-0.52, 0.13, 3909),
    "detection_effects[1]": Printed(0.39, 0.07, 3393),
}

# An intercept and a slope: on forest cover for occupancy, and on wind for detection.
EFFECTS = {"occupancy_effects": [0.2, 1.2], "detection_effects": [-0.7, -0.8]}


def reproduce_tables(study: Study) -> None:
    study.checks.section("Two levels, on data with the tutorial's totals")
    detections = np.pad(spread(DETECTIONS, SITES_SEEN), (0, SITES - SITES_SEEN))
    detected = (np.arange(VISITS) < detections[:, None]).astype(int)

    psi, p = np.ix_(PROBABILITIES, PROBABILITIES)
    log_likelihood = (
        SITES_SEEN * np.log(psi)
        + DETECTIONS * np.log(p)
        + (SITES_SEEN * VISITS - DETECTIONS) * np.log1p(-p)
        + (SITES - SITES_SEEN) * np.log(psi * (1 - p) ** VISITS + 1 - psi)
    )

    histories = {"n_sites": SITES, "n_visits": VISITS, "detected": detected}
    counts = {"n_sites": SITES, "visits": np.full(SITES, VISITS), "detections": detections}
    site = np.repeat(np.arange(SITES), VISITS)
    visits = _by_visit(np.ones((SITES, 1)), np.ones((len(site), 1)), site, detected.ravel())
    # With each form, the sd of its normal priors on log odds, or None for uniform probabilities.
    for name, data, table, prior_sd in [
        ("occupancy_histories", histories, PROBABILITY_TABLE, None),
        ("occupancy_logit", histories, LOGIT_TABLE, 2),
        ("occupancy", counts, COUNTS_TABLE, None),
        ("occupancy_visits", visits, VISITS_TABLE, 1),
    ]:
        fit = study.fit(name, data)
        check_printed(study.checks, fit, table)
        if prior_sd is None:
            check_exact(study.checks, fit, log_likelihood, dict(zip(table, [psi, p])))
        else:
            log_prior = logit_normal(psi, prior_sd) + logit_normal(p, prior_sd)
            log_odds = dict(zip(table, map(special.logit, [psi, p])))
            check_exact(study.checks, fit, log_likelihood + log_prior, log_odds)


def recover_effects(study: Study) -> None:
    study.checks.section("Two levels, with predictors and from 1 to 6 visits a site")
    rng = study.rng
    n_sites = 150 if study.quick else 400
    site = np.repeat(np.arange(n_sites), rng.integers(1, 7, n_sites))
    forest = np.column_stack([np.ones(n_sites), rng.normal(size=n_sites)])
    wind = np.column_stack([np.ones(len(site)), rng.normal(size=len(site))])
    occupied = rng.binomial(1, special.expit(forest @ EFFECTS["occupancy_effects"]))
    detected = rng.binomial(occupied[site], special.expit(wind @ EFFECTS["detection_effects"]))

    fit = study.fit("occupancy_visits", _by_visit(forest, wind, site, detected))
    for name, effects in EFFECTS.items():
        for index, effect in enumerate(effects):
            study.checks.truth(f"{name}[{index + 1}]", fit[name][:, index], effect)

    seen = (np.bincount(site, detected) > 0).astype(int)
    naive = study.fit(
        "logistic",
        {"n_sites": n_sites, "n_predictors": 1, "predictors": forest[:, 1:], "found": seen},
        keep=["intercept", "slopes"],
    )
    naive_effects = np.column_stack([naive["intercept"], naive["slopes"]])
    study.save(_plot_occupancy(fit["occupancy_effects"], naive_effects), "imperfect_detection")


def _by_visit(
    of_sites: np.ndarray, of_visits: np.ndarray, site: np.ndarray, detected: np.ndarray
) -> dict[str, Any]:
    return {
        "n_sites": of_sites.shape[0],
        "n_site_predictors": of_sites.shape[1],
        "site_predictors": of_sites,
        "n_visits": of_visits.shape[0],
        "n_visit_predictors": of_visits.shape[1],
        "visit_predictors": of_visits,
        "site": site + 1,
        "detected": detected,
    }


def _plot_occupancy(effects: np.ndarray, naive_effects: np.ndarray) -> plt.Figure:
    figure, axes = plt.subplots(figsize=(5.5, 3.4))
    forest = np.linspace(-2.5, 2.5, 50)
    predictors = np.stack([np.ones_like(forest), forest])
    for label, draws in [("occupancy model", effects), ("logistic regression", naive_effects)]:
        low, median, high = np.quantile(special.expit(draws @ predictors), [0.05, 0.5, 0.95], 0)
        axes.fill_between(forest, low, high, alpha=0.2, linewidth=0)
        axes.plot(forest, median, label=label)
    axes.plot(forest, special.expit(EFFECTS["occupancy_effects"] @ predictors), "k--", label="true")
    axes.set(xlabel="forest cover (standardised)", ylabel="probability of occupancy", ylim=(0, 1))
    axes.set_title("Ignoring missed detections understates occupancy (90% intervals)")
    axes.legend()
    return figure

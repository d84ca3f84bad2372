"""A carp monitoring programme, in which a sample is positive only if two assays both say so."""

from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import stannic
from scipy import special

from common import COLOURS, DataError, Study, read_table
from common.checks import interval
from common.data import require, require_whole
from occupancy.design import positive_chance

SURVEY = ["site", "visit"]
CONDITIONS = ["depth", "temperature"]
ASSAYS = ["assay_1", "assay_2"]

# The design of the real survey, with invented sites and effects.
SAMPLES = {"bay": 114, "tributary": 114, "upper dam": 105, "lower dam": 105}
VISITS = ["April", "May", "November"]
REPLICATES = 8
PSI = 0.85
CAPTURE_SLOPES = np.array([-0.5, 0.4])
ASSAY_SLOPES = np.array([[0.0, -0.3], [0.2, -0.3]])


def read_samples(path: Path) -> pd.DataFrame:
    numbers = [*CONDITIONS, "replicates", *ASSAYS]
    samples = read_table(path, SURVEY, numbers, text=True)
    for name in [*SURVEY, *numbers]:
        require(path, samples[name], samples[name].notna(), "given")
    for name in SURVEY:
        # "Bay" in one row and "bay" in another would silently split a survey in two.
        labels = samples[name]
        plain = labels.str.normalize("NFKC").str.casefold().str.rstrip(".")
        spelling = labels.groupby(plain).transform("first")
        require(path, labels, labels == spelling, "spelled as in the rows above")
    replicates = samples["replicates"]
    require_whole(path, replicates, 1)
    require(path, replicates, replicates == replicates[0], "the same in every row")
    for name in ASSAYS:
        require_whole(path, samples[name], 0, replicates[0])
    for name in CONDITIONS:
        if samples[name].nunique() == 1:
            raise DataError(f"{path}: {name} never varies, so its effect cannot be estimated")
    return samples


def simulate(study: Study) -> tuple[pd.DataFrame, np.ndarray]:
    """Samples as `read_samples` gives them, and each survey's true chance of a positive one."""
    rng = study.rng
    surveys = pd.MultiIndex.from_product([list(SAMPLES), VISITS], names=SURVEY).to_frame(False)
    sizes = surveys["site"].map(SAMPLES) // (4 if study.quick else 1)
    survey = np.repeat(surveys.index, sizes)
    samples = surveys.loc[survey].reset_index(drop=True)
    samples["depth"] = rng.gamma(6, 0.4, len(survey))
    samples["temperature"] = np.tile([11, 17, 8], len(SAMPLES))[survey] + rng.normal(
        0, 2, len(survey)
    )
    samples["replicates"] = REPLICATES

    conditions = _standardised(samples)
    present = rng.binomial(1, PSI, len(surveys))
    capture = rng.normal(-0.7, 0.9, len(surveys))
    assay = rng.normal([[-0.5], [-1.0]], 0.6, (2, len(surveys)))
    theta = special.expit(capture[survey] + conditions @ CAPTURE_SLOPES)
    p = special.expit(assay[:, survey] + ASSAY_SLOPES @ conditions.T)
    samples[ASSAYS] = rng.binomial(REPLICATES * rng.binomial(present[survey], theta), p).T
    return samples, _both_positive(special.expit(capture), special.expit(assay), REPLICATES)


def analyse(study: Study, samples: pd.DataFrame, truth: np.ndarray | None = None) -> None:
    checks = study.checks
    checks.section("Two assays")
    survey = samples.groupby(SURVEY, sort=False).ngroup().to_numpy()
    surveys = samples[SURVEY].drop_duplicates()
    data = _stan_data(samples, survey, surveys)
    fit = study.fit("edna_two_assays", data, adapt_delta=0.9)

    def report(name: str, draws: np.ndarray, true_value: float | None) -> None:
        if truth is None or true_value is None:
            checks.note(name, interval(draws))
        else:
            checks.truth(name, draws, true_value)

    for c, condition in enumerate(CONDITIONS):
        report(f"{condition} on capture", fit["capture_slopes"][:, c], CAPTURE_SLOPES[c])
        for a, assay in enumerate(ASSAYS):
            report(f"{condition} on {assay}", fit["assay_slopes"][:, a, c], ASSAY_SLOPES[a, c])
    for s, site in enumerate(samples["site"].unique()):
        report(f"psi, {site}", fit["psi"][:, s], PSI)

    # Where a survey found nothing, its chance of a positive sample is little more than the prior.
    found = np.bincount(survey, samples[ASSAYS].sum(axis=1)) > 0
    labels = [f"{site}, {visit}" for site, visit in surveys.to_numpy()]
    for v in np.flatnonzero(found):
        draws = fit["positive_sample"][:, v]
        report(f"positive sample, {labels[v]}", draws, None if truth is None else truth[v])
    _check_positive_count(study, fit, data, found[survey])
    study.save(_plot_surveys(fit, labels, found, truth), "two_assays")


def _standardised(samples: pd.DataFrame) -> np.ndarray:
    conditions = samples[CONDITIONS]
    return ((conditions - conditions.mean()) / conditions.std()).to_numpy()


def _both_positive(theta: np.ndarray, p: np.ndarray, replicates: int) -> np.ndarray:
    return positive_chance(positive_chance(theta, p[0], replicates), p[1], replicates)


def _stan_data(samples: pd.DataFrame, survey: np.ndarray, surveys: pd.DataFrame) -> dict[str, Any]:
    site, sites = surveys["site"].factorize()
    return {
        "n_sites": len(sites),
        "n_surveys": len(surveys),
        "site": site + 1,
        "n_samples": len(samples),
        "n_conditions": len(CONDITIONS),
        "conditions": _standardised(samples),
        "survey": survey + 1,
        "n_replicates": int(samples["replicates"][0]),
        "amplified": samples[ASSAYS].to_numpy(int).T,
    }


def _check_positive_count(
    study: Study, fit: stannic.Fit, data: dict[str, Any], present: np.ndarray
) -> None:
    """The fit must predict how many samples both assays found, if the two are independent."""
    survey, conditions = data["survey"][present] - 1, data["conditions"][present].T
    theta = special.expit(fit["capture_intercepts"][:, survey] + fit["capture_slopes"] @ conditions)
    p = special.expit(fit["assay_intercepts"][:, :, survey] + fit["assay_slopes"] @ conditions)
    chance = _both_positive(theta, p.swapaxes(0, 1), data["n_replicates"])
    predicted = study.rng.binomial(1, chance).sum(axis=1)
    observed = data["amplified"].all(axis=0).sum()
    study.checks.truth("positive samples, predicted", predicted, observed, kind="observed")


def _plot_surveys(
    fit: stannic.Fit, labels: list[str], found: np.ndarray, truth: np.ndarray | None
) -> plt.Figure:
    figure, panels = plt.subplots(1, 4, sharey=True, figsize=(9, 1.2 + 0.22 * len(labels)))
    quantities = {
        "θ: capture": fit["theta"],
        "p: assay 1": fit["p"][:, 0],
        "p: assay 2": fit["p"][:, 1],
        "positive sample": fit["positive_sample"],
    }
    rows = np.flatnonzero(found)
    for axes, (title, draws) in zip(panels, quantities.items()):
        low, median, high = np.quantile(draws[:, rows], [0.05, 0.5, 0.95], axis=0)
        axes.errorbar(median, rows, xerr=[median - low, high - median], fmt="o", markersize=4)
        axes.set(title=title, xlim=(0, 1), xticks=[0, 0.5, 1])
        for row in np.flatnonzero(~found):
            axes.text(0.5, row, "no DNA found", color="grey", ha="center", va="center")
    if truth is not None:
        axes.plot(truth[rows], rows, "x", color=COLOURS[1], label="true", zorder=3)
        figure.legend(loc="outside right upper")
    axes.set_yticks(range(len(labels)), [label.replace("$", r"\$") for label in labels])
    axes.set_ylim(len(labels) - 0.5, -0.5)
    figure.supxlabel("probability at average depth and temperature (median and 90% interval)")
    return figure

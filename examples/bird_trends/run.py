"""Trends on the routes of a breeding bird survey, and how much of them habitat explains."""

import sys
from pathlib import Path

import numpy as np
import stannic
from scipy import stats

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from bird_trends import plots
from bird_trends.simulate import PARAMETERS, Truth, simulate
from bird_trends.survey import Survey, read_survey
from common import Checks, Study, run
from common.checks import interval

# The Rufous Hummingbird from 2006 to 2021 is known by its routes, counts and birds counted.
HUMMINGBIRD = (253, 2211, 4006)
# Its published means, 90% intervals and last digits, with independent residual abundance.
PUBLISHED = {
    "change": (-43, -52, -33, 1),
    "habitat_on_abundance": (3.0, 2.2, 3.8, 0.1),
    "habitat_on_trend": (0.025, 0.003, 0.047, 0.001),
}
PUBLISHED_ESS = 500  # the least that the authors report

THIN = 8  # draws this far apart are taken as independent

MODELS = {"independent residuals": 0, "spatial residuals": 1}
KEPT = [
    *PARAMETERS,
    *["abundance", "trend", "population", "change", "observer_z"],
    *["residual_abundance", "residual_trend", "residual_population"],
]


def main(study: Study) -> None:
    checks = study.checks
    truth: Truth | None = None
    if study.data:
        survey = read_survey(study.data)
    else:
        survey, truth = simulate(study.rng, n_routes=24 if study.quick else 150)
    size = (len(survey.routes), len(survey.counts), survey.counts["count"].sum())
    print("{} routes, {} counts, {} birds.".format(*size))

    fits = {}
    for name, spatial in MODELS.items():
        checks.section(f"Abundance with {name}")
        data = survey.stan_data() | {"spatial_abundance": spatial}
        fit = fits[name] = study.fit(
            "route_trends", data, keep=KEPT, draws=800 if study.quick else 2000
        )
        check_gradient(checks, survey, fit)
        if truth:
            check_truth(checks, survey, fit, truth, spatial)
        elif size == HUMMINGBIRD and not spatial:
            check_published(checks, fit)
        else:
            for variable in PUBLISHED:
                checks.note(variable, interval(fit[variable]))
        checks.note("change, less habitat's part", interval(change(fit["residual_population"])))

    if study.figures:
        study.save(plots.overview(survey, fits, truth), "overview")
        if "x" in survey.routes:
            study.save(plots.maps(survey, fits["independent residuals"], truth), "maps")


def change(population: np.ndarray) -> np.ndarray:
    return 100 * (population[..., -1] / population[..., 0] - 1)


def check_gradient(checks: Checks, survey: Survey, fit: stannic.Fit) -> None:
    """Under any posterior, the gradient of its log density has a mean of zero.

    Worked out here from the model's equations, that tests the program and the sampler far more
    sharply than a true value in an interval does, and on real data too.
    """
    counts = {name: survey.counts[name].to_numpy() for name in survey.counts.columns}
    route, elapsed = counts["route"] - 1, counts["year"] - survey.middle_year
    draws = {name: np.vstack(fit[name][::THIN]) for name in KEPT}  # a row for each draw
    mean = np.exp(
        draws["abundance"][:, route]
        + draws["trend"][:, route] * elapsed
        + draws["observer_sd"] * draws["observer_z"][:, counts["observer"] - 1]
        + draws["first_year_effect"] * counts["first_year"]
    )
    by_log_mean = (counts["count"] - mean) / (1 + mean / draws["phi"])
    habitat = survey.routes.iloc[route]
    # With each effect, what it multiplies in the log mean, and the sd of its normal prior.
    for name, predictor, prior_sd in [
        ("mean_abundance", np.ones(len(route)), 1),
        ("mean_trend", elapsed, 0.1),
        ("habitat_on_abundance", habitat["habitat"].to_numpy(), 1),
        ("habitat_on_trend", habitat["habitat_change"].to_numpy() * elapsed, 0.1),
    ]:
        gradient = by_log_mean @ predictor - draws[name][:, 0] / prior_sd**2
        checks.exact(f"mean gradient in {name}", gradient.mean(), 0, stats.sem(gradient))


def check_truth(
    checks: Checks, survey: Survey, fit: stannic.Fit, truth: Truth, spatial: int
) -> None:
    checks.truth("change", fit["change"], float(change(truth.population)))
    # The simulated residuals are independent, so only that model has a true value for everything.
    for name in ["habitat_on_abundance", "habitat_on_trend"] if spatial else PARAMETERS:
        checks.truth(name, fit[name], PARAMETERS[name])

    # What the maps show: routes that lose habitat decline faster, but not in the residual trend.
    losing = (survey.routes["habitat_change"] < 0).to_numpy()
    contrast = np.where(losing, 1 / losing.sum(), -1 / (~losing).sum())
    for name in ["trend", "residual_trend"]:
        checks.truth(
            f"{name}, losing habitat less gaining",
            fit[name] @ contrast,
            truth.routes[name] @ contrast,
        )


def check_published(checks: Checks, fit: stannic.Fit) -> None:
    summary = fit.summary(list(PUBLISHED)).to_dict("index")
    # In a near-normal posterior, a 5% quantile is this many times as uncertain as the mean.
    in_tail = np.sqrt(0.05 * 0.95) / stats.norm.pdf(stats.norm.ppf(0.05))
    for name, (mean, low, high, digit) in PUBLISHED.items():
        row = summary[name]
        error = np.hypot(row["mcse_mean"], row["sd"] / np.sqrt(PUBLISHED_ESS))
        checks.published(name, row["mean"], mean, error, digit)
        error = in_tail * row["sd"] * np.sqrt(1 / row["ess_tail"] + 1 / PUBLISHED_ESS)
        checks.published(f"{name}, 5%", row["q5"], low, error, digit)
        checks.published(f"{name}, 95%", row["q95"], high, error, digit)


if __name__ == "__main__":
    run(main, __file__, __doc__, data_help="a JSON file of counts, routes and neighbours")

"""An invented survey along a coast, where habitat is best and is being lost fastest."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import linalg, spatial

from bird_trends.survey import Survey

N_YEARS, MIDDLE_YEAR = 16, 8

# Under the names that route_trends.stan gives them.
PARAMETERS = {
    "mean_abundance": 0.8,
    "mean_trend": -0.03,
    "habitat_on_abundance": 2.5,
    "habitat_on_trend": 0.04,
    "first_year_effect": -0.15,
    "abundance_sd": 0.45,
    "trend_sd": 0.025,
    "habitat_on_abundance_sd": 0.8,
    "habitat_on_trend_sd": 0.015,
    "observer_sd": 0.3,
    "phi": 3.0,
}


@dataclass(frozen=True)
class Truth:
    routes: pd.DataFrame  # abundance, trend, residual_abundance and residual_trend
    population: np.ndarray


def simulate(rng: np.random.Generator, n_routes: int) -> tuple[Survey, Truth]:
    routes = _routes(rng, n_routes)
    neighbours = _neighbours(routes[["x", "y"]].to_numpy())
    true = _route_effects(rng, routes, neighbours)
    elapsed = np.arange(1, N_YEARS + 1) - MIDDLE_YEAR
    expected = np.exp(true[["abundance"]].to_numpy() + np.outer(true["trend"], elapsed))

    counts = _visits(rng, n_routes)
    skill = PARAMETERS["observer_sd"] * _centred(rng.normal(size=counts["observer"].max()))
    mean = expected[counts["route"] - 1, counts["year"] - 1] * np.exp(
        skill[counts["observer"] - 1] + PARAMETERS["first_year_effect"] * counts["first_year"]
    )
    phi = PARAMETERS["phi"]
    counts["count"] = rng.negative_binomial(phi, phi / (phi + mean))
    survey = Survey(counts, routes, neighbours + 1, N_YEARS, MIDDLE_YEAR)
    return survey, Truth(true, expected.mean(axis=0))


def _centred(values: np.ndarray) -> np.ndarray:
    return values - values.mean()


def _routes(rng: np.random.Generator, n: int) -> pd.DataFrame:
    """Places in kilometres, with the sea to the west."""
    inland, north = rng.uniform(size=n) ** 1.3, (np.arange(n) + rng.uniform(size=n)) / n
    coastal = np.exp(-2.5 * inland)
    return pd.DataFrame(
        {
            "x": 700 * inland + 250 * (1 - north) ** 2,
            "y": 1000 * north,
            "habitat": _centred(0.5 * coastal + rng.normal(0, 0.08, n)),
            "habitat_change": _centred(-1.5 * coastal + rng.normal(0, 0.35, n)),
        }
    )


def _neighbours(places: np.ndarray) -> np.ndarray:
    """Pairs of routes whose Voronoi cells touch, numbered from 0."""
    return np.sort(spatial.Voronoi(places).ridge_points)


def _route_effects(
    rng: np.random.Generator, routes: pd.DataFrame, neighbours: np.ndarray
) -> pd.DataFrame:
    n = len(routes)

    def varying(mean: str, sd: str) -> np.ndarray:
        return PARAMETERS[mean] + PARAMETERS[sd] * _centred(rng.normal(size=n))

    # With D the matrix of differences across pairs, the iCAR's precision is D'D. The shortest x
    # that best fits D x = noise has the pseudo-inverse of that as its covariance, and sums to zero.
    differences = np.eye(n)[neighbours[:, 0]] - np.eye(n)[neighbours[:, 1]]
    field = linalg.pinv(differences) @ rng.normal(size=len(neighbours))

    residual_abundance = varying("mean_abundance", "abundance_sd")
    residual_trend = PARAMETERS["mean_trend"] + PARAMETERS["trend_sd"] * field
    on_abundance = varying("habitat_on_abundance", "habitat_on_abundance_sd")
    on_trend = varying("habitat_on_trend", "habitat_on_trend_sd")
    return pd.DataFrame(
        {
            "abundance": residual_abundance + on_abundance * routes["habitat"],
            "trend": residual_trend + on_trend * routes["habitat_change"],
            "residual_abundance": residual_abundance,
            "residual_trend": residual_trend,
        }
    )


def _visits(rng: np.random.Generator, n_routes: int) -> pd.DataFrame:
    """Routes are run in most years, and now and then change hands within a pool of observers."""
    route, year = np.nonzero(rng.uniform(size=(n_routes, N_YEARS)) < 0.65)
    handover = (np.diff(route, prepend=-1) > 0) | (rng.uniform(size=len(route)) < 0.1)
    observer = rng.integers(n_routes, size=handover.sum())[handover.cumsum() - 1]
    visits = pd.DataFrame({"route": route, "year": year, "observer": pd.factorize(observer)[0]}) + 1
    visits["first_year"] = (~visits.duplicated(["route", "observer"])).astype(int)
    return visits

"""Thins checklists on a grid of equal hexagons, to even out where and when people watch birds."""

import numpy as np
import pandas as pd

from encounter_rate.ebird import OBSERVED, PLACE

SPACING = 5.0  # kilometres between the centres of neighbouring hexagons
EARTH_RADIUS = 6371.0


def project(places: pd.DataFrame) -> np.ndarray:
    """Kilometres east and north of the places' middle, in Lambert's equal-area projection."""
    longitude, latitude = np.radians(places[PLACE].to_numpy()).T
    longitude = longitude - np.angle(np.exp(1j * longitude).mean())
    sin_0, cos_0 = np.sin(latitude.mean()), np.cos(latitude.mean())
    sin, cos = np.sin(latitude), np.cos(latitude)
    scale = EARTH_RADIUS * np.sqrt(2 / (1 + sin_0 * sin + cos_0 * cos * np.cos(longitude)))
    east, north = cos * np.sin(longitude), cos_0 * sin - sin_0 * cos * np.cos(longitude)
    return np.column_stack([scale * east, scale * north])


def centres(points: np.ndarray) -> np.ndarray:
    """The centre of each point's hexagon.

    The centres form two rectangular lattices, one shifted by half a step each way. A point
    belongs to the nearer of its nearest in each.
    """
    step = SPACING * np.array([1, np.sqrt(3)])
    first, second = np.round(points / step) * step, (np.floor(points / step) + 0.5) * step
    nearer = np.linalg.norm(points - first, axis=1) <= np.linalg.norm(points - second, axis=1)
    return np.where(nearer[:, None], first, second)


def week(checklists: pd.DataFrame) -> pd.Series:
    """A number for each week of each year. Weeks are counted from 1 January."""
    return 100 * checklists["year"] + (checklists["day_of_year"] - 1) // 7


def subsample(checklists: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Keeps one detection and one non-detection, at random, for each hexagon in each week."""
    strata = checklists[[OBSERVED]].assign(week=week(checklists))
    strata[["east", "north"]] = centres(project(checklists))
    return checklists.loc[strata.sample(frac=1, random_state=rng).drop_duplicates().index]

"""An invented region, a forest bird that sings at dawn, and birdwatchers who stay near towns."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special

from encounter_rate.ebird import CHECKLISTS, HABITAT, OBSERVED, PLACE, START, SURFACE

SOUTH_WEST, NORTH_EAST = np.array([-88.0, 31.0]), np.array([-82.0, 34.5])
GEOGRAPHY = 1  # the seed of the land and its towns, which are the same in every run
YEARS = np.arange(2012, 2017)
SONG_HOURS = 1.7  # the width of the peaks at dawn and dusk
FOREST = "pland_04_deciduous_broadleaf"
# Each class of land cover, with the log of its weight in an average place.
COVER = {
    "pland_00_water": -1.5,
    "pland_01_evergreen_needleleaf": -0.3,
    FOREST: 0.0,
    "pland_05_mixed_forest": -0.3,
    "pland_08_woody_savanna": 0.2,
    "pland_12_cropland": -0.3,
    "pland_13_urban": -1.5,
}


def true_rate(checklists: pd.DataFrame) -> np.ndarray:
    """The chance that the bird is there, times the chance that it is noticed.

    Neither fitted model has this form, as neither would have with real birds.
    """
    woods = checklists[FOREST] + 0.6 * checklists["pland_05_mixed_forest"]
    height = ((checklists["elevation_median"] - 180) / 110) ** 2
    present = special.expit(-4.2 + 11 * woods - 3 * checklists["pland_13_urban"] - 0.6 * height)
    dawn, dusk = (
        np.exp(-0.5 * ((checklists[START] - peak) / SONG_HOURS) ** 2) for peak in [6.5, 19.5]
    )
    effort = (checklists["duration_minutes"] / 60) ** 0.6 * (
        1 + checklists["effort_distance_km"] / 8
    )
    return (present * -np.expm1(-effort * (0.08 + 1.6 * dawn + 0.4 * dusk))).to_numpy()


def write_region(folder: Path, rng: np.random.Generator, n_checklists: int, cells: int) -> None:
    """Writes the three files that `read_region` reads. The surface is `cells` from west to east."""
    n_localities = n_checklists // 6
    geography = np.random.default_rng(GEOGRAPHY)
    towns = geography.uniform(0.1, 0.9, (12, 2))
    # Most localities are near a town. The others, and those that fall outside, go anywhere.
    places = rng.normal(rng.choice(towns, n_localities), 0.012)
    anywhere = (rng.uniform(size=n_localities) < 0.3) | (np.abs(places - 0.5) > 0.5).any(axis=1)
    places[anywhere] = rng.uniform(size=(anywhere.sum(), 2))
    grid = np.meshgrid(np.linspace(0, 1, cells), np.linspace(0, 1, round(0.7 * cells)))
    land = _landscape(geography, np.vstack([places, np.reshape(grid, (2, -1)).T]), towns)

    localities = land[:n_localities].assign(locality_id=[f"L{i}" for i in range(n_localities)])
    # A few hotspots get a great many of the checklists.
    appeal = rng.lognormal(0, 1.3, n_localities) * np.where(anywhere, 0.5, 1)
    chosen = rng.choice(n_localities, n_checklists, p=appeal / appeal.sum())
    checklists = _outings(rng, localities.iloc[chosen].reset_index(drop=True))
    checklists[OBSERVED] = np.where(rng.binomial(1, true_rate(checklists)), "TRUE", "FALSE")

    habitat = checklists.drop_duplicates(["locality_id", "year"])[["year", *localities]]
    habitat.to_csv(folder / HABITAT, index=False)
    land[n_localities:].assign(year=YEARS[-1]).to_csv(folder / SURFACE, index=False)
    checklists = checklists.drop(columns=["year", *land.columns.drop(PLACE)])
    checklists.to_csv(folder / CHECKLISTS.replace("*", "simulated"), index=False)


def _landscape(rng: np.random.Generator, places: np.ndarray, towns: np.ndarray) -> pd.DataFrame:
    """The land cover and elevation at places in the unit square."""

    def field(waviness: float) -> np.ndarray:
        """A smooth random surface with variance 1, as a sum of plane waves."""
        phases = places @ rng.normal(0, waviness, (2, 30)) + rng.uniform(0, 2 * np.pi, 30)
        return np.cos(phases).sum(axis=1) / np.sqrt(15)

    weights = pd.DataFrame(
        {name: mean + 0.9 * field(10) + 0.5 * field(70) for name, mean in COVER.items()}
    )
    from_town = np.linalg.norm(places[:, None] - towns, axis=2).min(axis=1)
    weights["pland_13_urban"] += 2.5 * np.exp(-((from_town / 0.03) ** 2))
    land = pd.DataFrame(special.softmax(weights.to_numpy(), axis=1), columns=list(COVER))
    land["elevation_median"] = (30 + 220 * places[:, 1]) * np.exp(0.25 * field(8))
    land["elevation_sd"] = 0.08 * land["elevation_median"] * np.exp(0.4 * field(40))
    land[PLACE] = SOUTH_WEST + places * (NORTH_EAST - SOUTH_WEST)
    return land.round(5)


def _outings(rng: np.random.Generator, localities: pd.DataFrame) -> pd.DataFrame:
    """Gives each row a day in June, a time and an amount of effort."""
    n = len(localities)
    year = rng.choice(YEARS, n)
    morning = rng.uniform(size=n) < 0.6
    start = np.where(morning, 4.5 + rng.gamma(4, 0.9, n), rng.normal(15.5, 3, n)) % 24
    duration = np.clip(rng.lognormal(3.6, 0.9, n), 3, 300).round()
    distance = rng.binomial(1, 0.6, n) * np.minimum(duration / 60 * rng.gamma(3, 0.5, n), 5)
    return localities.assign(
        year=year,
        observation_date=pd.to_datetime({"year": year, "month": 6, "day": rng.integers(1, 31, n)}),
        time_observations_started=start.round(2),
        duration_minutes=duration,
        effort_distance_km=distance.round(2),
        number_observers=np.minimum(rng.geometric(0.7, n), 10),
    )

"""Reads a folder of eBird checklists, their habitat, and the places to predict for."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from common import DataError, read_table
from common.data import require, require_whole

CHECKLISTS = "ebd_*_zf.csv"
HABITAT = "pland-elev_location-year.csv"
SURFACE = "pland-elev_prediction-surface.csv"

PLACE = ["longitude", "latitude"]
DATE = ["year", "day_of_year"]
START = "time_observations_started"
EFFORT = ["duration_minutes", "effort_distance_km", "number_observers"]
OBSERVED = "species_observed"


@dataclass(frozen=True)
class Region:
    checklists: pd.DataFrame  # each with the habitat of its place and year, and perhaps with gaps
    surface: pd.DataFrame
    habitat: list[str]

    @property
    def predictors(self) -> list[str]:
        return [*DATE, START, *EFFORT, *self.habitat]


def read_region(folder: Path) -> Region:
    if not folder.is_dir():
        raise DataError(
            f"{folder} must be a folder that holds {CHECKLISTS}, {HABITAT} and {SURFACE}"
        )
    found = list(folder.glob(CHECKLISTS))
    if len(found) != 1:
        raise DataError(f"{folder} must hold one file named {CHECKLISTS}, and has {len(found)}")
    checklists = _read_checklists(found[0])

    path, key = folder / HABITAT, ["locality_id", "year"]
    names = [
        name
        for name in read_table(path, text=True).columns
        if name.startswith(("pland_", "elevation_"))
    ]
    if not names:
        raise DataError(f"{path} has no column whose name starts with pland_ or elevation_")
    habitat = read_table(path, key, ["year", *names], text=True)
    require_whole(path, habitat["year"], 1, 9999)
    require(path, habitat["locality_id"], ~habitat.duplicated(key), "given only once for a year")
    joined = checklists.merge(habitat[[*key, *names]], on=key)
    if joined.empty:
        raise DataError(f"{path} has no row for the locality_id and year of any checklist")

    path = folder / SURFACE
    surface = read_table(path, numeric=[*PLACE, "year", *names], text=True)
    _require_places(path, surface)
    require_whole(path, surface["year"], 1, 9999)
    complete = surface[surface["year"] == surface["year"].max()].dropna(subset=names)
    if complete.empty:
        raise DataError(f"{path} has no row of its latest year with every habitat value")

    for left_out, what in [
        (len(checklists) - len(joined), "checklists with no row of habitat"),
        (len(surface) - len(complete), "places of the surface with gaps, or from earlier years"),
    ]:
        if left_out:
            print(f"Leaving out {left_out} {what}.")
    return Region(joined, complete, sorted(names))


def _read_checklists(path: Path) -> pd.DataFrame:
    numbers = [*PLACE, START, *EFFORT]
    table = read_table(path, ["locality_id", "observation_date", OBSERVED], numbers, text=True)
    require(path, table["locality_id"], table["locality_id"].notna(), "given")
    _require_places(path, table)
    require(path, table[START], ~((table[START] < 0) | (table[START] > 24)), "from 0 to 24 hours")
    for name in EFFORT:
        require(path, table[name], ~(table[name] < 0), "at least 0")

    date = pd.to_datetime(table["observation_date"], format="%Y-%m-%d", errors="coerce")
    require(path, table["observation_date"], date.notna(), "a date such as 2016-06-15")
    answers = {"TRUE": True, "FALSE": False, "1": True, "0": False}
    observed = table[OBSERVED].str.upper().map(answers)
    require(path, table[OBSERVED], observed.notna(), "TRUE or FALSE")
    return table[["locality_id", *numbers]].assign(
        year=date.dt.year,
        day_of_year=date.dt.day_of_year,
        species_observed=observed.astype(bool),
    )


def _require_places(path: Path, table: pd.DataFrame) -> None:
    for name, limit in zip(PLACE, [180, 90]):
        require(path, table[name], table[name].abs() <= limit, f"from -{limit} to {limit} degrees")

"""A survey's counts, routes and neighbours, and the JSON file that they are read from."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from common import DataError
from common.data import require, require_whole


@dataclass(frozen=True)
class Survey:
    """Routes, observers and years are numbered from 1, as in Stan."""

    counts: pd.DataFrame  # count, route, observer, year and first_year
    routes: pd.DataFrame  # habitat and habitat_change, and x and y if the routes can be mapped
    neighbours: np.ndarray  # a row for each pair of routes
    n_years: int
    middle_year: float

    def stan_data(self) -> dict[str, Any]:
        return {
            "n_routes": len(self.routes),
            "habitat": self.routes["habitat"],
            "habitat_change": self.routes["habitat_change"],
            "n_pairs": len(self.neighbours),
            "neighbours": self.neighbours,
            "n_years": self.n_years,
            "middle_year": self.middle_year,
            "n_observers": self.counts["observer"].max(),
            "n_counts": len(self.counts),
            **{name: self.counts[name] for name in self.counts.columns},
        }


def read_survey(path: Path) -> Survey:
    """Reads the data as the study's authors prepared them for Stan, under their names."""
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror}") from error
    except ValueError as error:
        raise DataError(f"{path} is not a JSON file: {error}") from error
    if not isinstance(content, dict):
        raise DataError(f"{path} must hold a JSON object, with a name for each variable")

    years = _table(path, content, ["nyears", "fixedyear"])
    if len(years) > 1:
        raise DataError(f"{path}: nyears and fixedyear must be single numbers")
    require_whole(path, years["nyears"], 2, 1000)
    n_years = int(years["nyears"][0])
    require(path, years["fixedyear"], years["fixedyear"].between(1, n_years), "from 1 to nyears")

    place = ["x", "y"] if "x" in content or "y" in content else []
    routes = _table(path, content, ["route_habitat", "route_habitat_slope", *place])
    counts = _table(path, content, ["count", "route", "observer", "year", "firstyr"])
    pairs = _table(path, content, ["node1", "node2"])
    require_whole(path, counts["count"], 0)
    require_whole(path, counts["observer"], 1)
    require_whole(path, counts["year"], 1, n_years)
    require_whole(path, counts["firstyr"], 0, 1)
    for column in [counts["route"], pairs["node1"], pairs["node2"]]:
        require_whole(path, column, 1, len(routes))
    counts["observer"] = counts["observer"].rank(method="dense")
    if counts["observer"].max() < 2:
        raise DataError(f"{path}: the counts must come from two observers or more")

    return Survey(
        counts.astype(int).rename(columns={"firstyr": "first_year"}),
        routes.rename(
            columns={"route_habitat": "habitat", "route_habitat_slope": "habitat_change"}
        ),
        _neighbours(path, pairs, len(routes)),
        n_years,
        years["fixedyear"][0],
    )


def _table(path: Path, content: dict[str, Any], names: list[str]) -> pd.DataFrame:
    """The named variables, which must be lists of numbers of one length, as columns."""
    if missing := [name for name in names if name not in content]:
        raise DataError(f"{path} has no variable named {', '.join(missing)}")
    columns = []
    for name in names:
        values = content[name] if isinstance(content[name], list) else [content[name]]
        column = pd.Series(values, name=name, dtype=object)
        if column.empty:
            raise DataError(f"{path}: {name} is empty")
        finite = column.map(lambda value: isinstance(value, int | float) and abs(value) < 1e300)
        require(path, column, finite, "a number")
        columns.append(pd.to_numeric(column))
    if len({len(column) for column in columns}) > 1:
        lengths = ", ".join(f"{column.name} has {len(column)}" for column in columns)
        raise DataError(f"{path}: these must have the same number of values, but {lengths}")
    return pd.concat(columns, axis=1)


def _neighbours(path: Path, pairs: pd.DataFrame, n_routes: int) -> np.ndarray:
    """The iCAR prior counts each pair once, and is improper unless they join all the routes."""
    require(path, pairs["node2"], pairs["node1"] != pairs["node2"], "different from node1")
    neighbours = np.sort(pairs.to_numpy(int))
    repeated = pd.DataFrame(neighbours).duplicated()
    require(path, pairs["node2"], ~repeated, "a route not yet paired with that node1")
    graph = sparse.coo_matrix((np.ones(len(pairs)), (neighbours - 1).T), (n_routes, n_routes))
    n_groups, group = sparse.csgraph.connected_components(graph, directed=False)
    if n_groups > 1:
        apart = np.argmax(group != group[0]) + 1
        raise DataError(f"{path}: no chain of neighbours joins route {apart} to route 1")
    return neighbours

"""Records of interactions at several sites: read from a file, or simulated."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from common import DataError, Study, read_table
from false_negatives.webs import Web

ROLES = ["consumer", "resource"]


@dataclass
class Records:
    species: list[str]
    present: NDArray[np.bool_]  # a row for each species, and a column for each site
    links: NDArray[np.int64]  # a row for each record: its site, consumer and resource

    @cached_property
    def metaweb(self) -> Web:
        """Every link that was recorded anywhere."""
        return Web(len(self.species), *np.unique(self.links[:, 1:], axis=0).T)

    @cached_property
    def local_webs(self) -> list[Web]:
        """The web of each site that has a link, among the species of that site."""
        webs = []
        for site in np.unique(self.links[:, 0]):
            species = np.flatnonzero(self.present[:, site])
            pairs = np.unique(self.links[self.links[:, 0] == site, 1:], axis=0)
            webs.append(Web(len(species), *np.searchsorted(species, pairs.T)))
        return webs

    @property
    def n_sites(self) -> int:
        return self.present.shape[1]

    def shared_sites(self) -> NDArray[np.float64]:
        """How many sites have both of two species; the diagonal counts each one's own."""
        present = self.present.astype(float)
        return present @ present.T


def read(path: Path) -> Records:
    """A row with both species is a link. One with a single species only says that it was there."""
    rows = read_table(path, ["site", *ROLES], text=True)
    rows = rows[["site", *ROLES]].dropna(how="all", subset=ROLES)
    if rows["site"].isna().any():
        raise DataError(f"{path}, row {rows.index[rows['site'].isna()][0] + 1}: site is empty")
    links = rows.dropna(subset=ROLES)
    if (links["consumer"] == links["resource"]).all():
        raise DataError(f"{path} has no row with two different species as consumer and resource")

    sightings = rows.melt("site", ROLES, value_name="species").dropna()
    spellings: dict[str, str] = {}
    for name in sightings["species"].unique():
        first = spellings.setdefault(" ".join(name.casefold().split()), name)
        if first != name:
            raise DataError(f"{path} spells one species in two ways: {first!r} and {name!r}")
    present = pd.crosstab(sightings["species"], sightings["site"]) > 0
    numbers = [present.columns.get_indexer(pd.Index(links["site"]))]
    numbers += [present.index.get_indexer(pd.Index(links[role])) for role in ROLES]
    return Records(list(present.index), present.to_numpy(), np.column_stack(numbers))


def simulate(study: Study, association: float, regions: int) -> list[Records]:
    """Hosts and parasites at 51 sites, like the survey that the study predicts from."""
    hosts, parasites = 50, 90
    data = {
        "n_hosts": hosts,
        "n_parasites": parasites,
        "n_sites": 51,
        "association": association,
        "detection": 0.6,
    }
    fit = study.model("host_parasite_sites", data).sample(
        chains=1, draws=regions, seed=study.next_seed()
    )
    species = [f"host {k + 1}" for k in range(hosts)] + [
        f"parasite {k + 1}" for k in range(parasites)
    ]
    present = np.concatenate([fit["host_present"], fit["parasite_present"]], axis=1) > 0
    return [
        Records(species, there, np.argwhere(recorded) + np.array([0, hosts, 0]))
        for there, recorded in zip(present, fit["recorded"], strict=True)
    ]

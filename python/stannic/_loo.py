"""Cross-validation as the library gives it in; labelled figures and tables out."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from . import _stannic

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Loo:
    """PSIS-LOO, under the names that R's `loo` uses. Printing it gives the command's table."""

    __module__ = "stannic"

    elpd_loo: float
    se_elpd_loo: float
    p_loo: float
    se_p_loo: float
    looic: float
    se_looic: float
    mcse_elpd_loo: float
    threshold: float
    """The highest Pareto k that this many draws can cope with."""
    warnings: list[str]
    pointwise: pd.DataFrame = field(repr=False)
    """For each observation: elpd_loo, mcse_elpd_loo, p_loo, looic, pareto_k, ess and r_eff."""
    table: str = field(repr=False)

    @property
    def pareto_k(self) -> NDArray[np.float64]:
        return self.pointwise["pareto_k"].to_numpy(np.float64)

    def __str__(self) -> str:
        return self.table


def frame(table: _stannic.Table, index_name: str) -> pd.DataFrame:
    import pandas as pd

    names, columns, values = table
    index = pd.Index(names, name=index_name)
    return pd.DataFrame(values.reshape(-1, len(columns)), index, columns, copy=False)


def labelled(native: _stannic.Loo) -> Loo:
    return Loo(
        **dict(native.figures()),
        warnings=native.warnings(),
        pointwise=frame(native.pointwise(), "variable"),
        table=native.table().rstrip(),
    )

"""A native fit in; NumPy arrays, pandas tables and files out."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _arviz, _loo, _stannic
from ._data import Path, existing
from ._errors import warn

if TYPE_CHECKING:
    import pandas as pd

    from ._model import Model

Names: TypeAlias = "str | Iterable[str] | None"


def listed(names: Names) -> list[str]:
    return [] if names is None else [names] if isinstance(names, str) else list(names)


class Fit:
    """The draws of a run, with its diagnostics. It pickles, and needs no file.

    `fit["beta"]` has shape (chains * draws, *dims), and `fit.draws("beta")` has shape
    (chains, draws, *dims). The method's own columns, such as `lp__`, are read in the same way.
    """

    __module__ = "stannic"

    def __init__(self, native: _stannic.Fit, model: _stannic.Model | None = None) -> None:
        self._native, self._model = native, model

    @property
    def method(self) -> str:
        """`sample`, `optimize`, `laplace`, `variational`, `pathfinder` or `generate_quantities`."""
        return self._native.method()

    @property
    def seed(self) -> int | None:
        """The seed that makes these draws again, unless they are not stannic's."""
        return self._native.seed()

    @property
    def shape(self) -> tuple[int, int]:
        """The number of chains, and of draws in each."""
        return self._native.shape()

    @property
    def variables(self) -> list[str]:
        """The program's variables that were kept, in its order."""
        names = (name if "[" in name else name.split(".")[0] for name in self._native.variables())
        return [name for name in dict.fromkeys(names) if not name.endswith("__")]

    @property
    def warnings(self) -> list[str]:
        """The reasons to distrust the fit, in words."""
        return self._native.warnings()

    @property
    def divergences(self) -> int:
        """The number of transitions that diverged after warmup."""
        return self._native.divergences()

    def draws(self, name: str, *, warmup: bool = False) -> Any:
        """A new array of shape (chains, draws, *dims), for a variable or an element: `beta[2]`.

        A Stan tuple gives a tuple of arrays. An integer variable gives integers, unless a draw is
        NaN. With `warmup`, these are the draws that `save_warmup` kept.
        """
        return self._read(name, warmup, lambda array: array)

    def __getitem__(self, name: str) -> Any:
        return self._read(name, False, self._pooled)

    def _pooled(self, array: NDArray[Any]) -> Any:
        return array.reshape(array.shape[0] * array.shape[1], *array.shape[2:])

    def _read(self, name: str, warmup: bool, arrange: Callable[[NDArray[Any]], Any]) -> Any:
        if not isinstance(name, str):
            raise TypeError(f"a fit is indexed by a variable's name, not by {name!r}")
        within = [own for own in self._native.variables() if own.startswith(f"{name}.")]
        parts = dict.fromkeys(own[len(name) + 1 :].split(".")[0] for own in within)
        if parts:
            return tuple(self._read(f"{name}.{part}", warmup, arrange) for part in parts)
        try:
            values, shape, element = self._native.draws(name, warmup)
        except ValueError as error:
            raise KeyError(str(error)) from None
        array: NDArray[Any] = values.view(np.complex128) if element == "complex" else values
        if element == "int" and not np.isnan(array).any():
            array = array.astype(np.int64)
        return arrange(array.reshape(shape))

    def __contains__(self, name: object) -> bool:
        return name in self.variables or name in self._native.variables()

    def __iter__(self) -> Iterator[str]:
        return iter(self.variables)

    def keys(self) -> list[str]:
        """The variables, so that `dict(fit)` has the draws of each."""
        return self.variables

    def summary(
        self, variables: Names = None, quantiles: Sequence[float] = (0.05, 0.5, 0.95)
    ) -> pd.DataFrame:
        """A row for each element of the variables, or by default for `lp__` and all of them."""
        table = self._native.summary(listed(variables), list(dict.fromkeys(quantiles)))
        return _loo.frame(table, "variable")

    def loo(self, variable: str = "log_lik") -> _loo.Loo:
        """PSIS-LOO, from the variable that holds the log likelihood of each observation."""
        loo = _loo.labelled(self._native.loo(variable))
        warn(loo.warnings)
        return loo

    def report(
        self,
        path: Path = "report.html",
        *,
        variables: Names = None,
        observed: str | None = None,
        replicates: str | None = None,
        log_lik: str | None = None,
        model: Model | None = None,
    ) -> None:
        """Writes the page of `stannic report`. It replaces an earlier report, and no other file.

        The predictive check needs the data. A fit that was read, unpickled or made by `fit_many`
        does not have them, and takes them from `model`.
        """
        source = self._model if model is None else model._bound
        names = [observed, replicates, log_lik]
        self._native.report(os.fspath(path), source, listed(variables), names)

    def to_arviz(
        self,
        *,
        log_likelihood: Names | Mapping[str, str] = None,
        posterior_predictive: Names | Mapping[str, str] = None,
        observed_data: Mapping[str, Any] | None = None,
        coords: Mapping[str, Any] | None = None,
        dims: Mapping[str, Sequence[str]] | None = None,
    ) -> Any:
        """ArviZ's data, with `posterior` and `sample_stats`.

        The variables named by `log_likelihood` and `posterior_predictive` go to those groups
        instead. A mapping renames them, as in `{"y": "y_rep"}`.
        """
        groups = {"log_likelihood": log_likelihood, "posterior_predictive": posterior_predictive}
        moved = {
            group: dict(names)
            if isinstance(names, Mapping)
            else {own: own for own in listed(names)}
            for group, names in groups.items()
        }
        return _arviz.convert(self, self._native.variables(), moved, observed_data, coords, dims)

    def save(
        self, folder: Path, *, format: Literal["csv", "parquet"] = "csv", overwrite: bool = False
    ) -> None:
        """Writes the files that the method's command would, for `read_fit` and the command line.

        An earlier fit in the folder is a `FileExistsError`, unless this is to `overwrite` it.
        """
        self._native.save(os.fspath(folder), format, overwrite)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore_fit, (self._native.to_bytes(),)

    def __repr__(self) -> str:
        chains, draws = self.shape
        return f"<stannic.Fit by {self.method}: {chains} x {draws} draws, seed {self.seed}>"

    def __str__(self) -> str:
        return self._native.table().rstrip()


class Optimum(Fit):
    """The result of `optimize`. `optimum["beta"]` is the estimate, in the variable's own shape."""

    __module__ = "stannic"

    @property
    def log_density(self) -> float:
        """The log density at the mode, without its constants."""
        return float(self["lp__"])

    def _pooled(self, array: NDArray[Any]) -> Any:
        return array[0, -1]

    def __repr__(self) -> str:
        return f"<stannic.Optimum: log density {self.log_density:.8g}, seed {self.seed}>"

    def __str__(self) -> str:
        return str(self.summary()["mean"].rename("estimate"))


def wrap(native: _stannic.Fit, model: _stannic.Model | None = None) -> Fit:
    is_optimum = native.method() == "optimize" and native.shape()[0] == 1
    return (Optimum if is_optimum else Fit)(native, model)


def read_fit(paths: Path | Iterable[Path], *, combine: bool = False) -> Fit:
    """Reads a folder of draws, or a file for each chain, whether stannic or CmdStan wrote them.

    Files whose settings differ are refused, unless they are to `combine`.
    """
    paths = [paths] if isinstance(paths, (str, os.PathLike)) else paths
    return wrap(_stannic.Fit.read([existing(path) for path in paths], combine))


def compare(fits: Mapping[str, Fit], variable: str = "log_lik") -> pd.DataFrame:
    """Ranks fits to the same observations by PSIS-LOO, with the best first."""
    if not isinstance(fits, Mapping):
        raise TypeError('the fits must have names, as in {"a": fit_a, "b": fit_b}')
    for name, fit in fits.items():
        if not isinstance(fit, Fit):
            raise TypeError(f"{name!r} must be a fit, not {fit!r:.200}")
    table, warnings = _stannic.compare(
        [(str(name), fit._native.loo(variable)) for name, fit in fits.items()]
    )
    warn(warnings)
    return _loo.frame(table, "fit").astype({"high_k": int})


def _restore_fit(stored: bytes) -> Fit:
    return wrap(_stannic.Fit(stored))


# Pickles name this function, so it stays in the package's top level.
_restore_fit.__module__ = "stannic"

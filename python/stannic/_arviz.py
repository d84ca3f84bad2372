"""A fit in, ArviZ's groups of arrays out."""

from __future__ import annotations

import importlib
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ._stannic import __version__

if TYPE_CHECKING:
    from ._fit import Fit

# ArviZ's name and type for each of the sampler's columns.
STATISTICS: dict[str, tuple[str, type]] = {
    "lp__": ("lp", float),
    "accept_stat__": ("acceptance_rate", float),
    "stepsize__": ("step_size", float),
    "treedepth__": ("tree_depth", int),
    "n_leapfrog__": ("n_steps", int),
    "divergent__": ("diverging", bool),
    "energy__": ("energy", float),
}


def with_parts(renamed: Mapping[str, str], names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each new name with the fit's. ArviZ has no tuples, so each part goes by itself."""
    for new, name in renamed.items():
        parts = [own for own in names if own.startswith(f"{name}.")]
        yield from ((new + part.removeprefix(name), part) for part in parts or [name])


def convert(
    fit: Fit,
    names: Sequence[str],
    moved: Mapping[str, Mapping[str, str]],
    observed_data: Mapping[str, Any] | None,
    coords: Mapping[str, Any] | None,
    dims: Mapping[str, Sequence[str]] | None,
) -> Any:
    """`moved` has, for some groups, ArviZ's name and then the fit's for each variable."""
    arviz = importlib.import_module("arviz")
    moved = {group: dict(with_parts(own, names)) for group, own in moved.items()}
    groups = {
        group: {new: fit.draws(name) for new, name in own.items()} for group, own in moved.items()
    }
    elsewhere = {name for own in moved.values() for name in own.values()}
    groups["posterior"], groups["sample_stats"] = {}, {}
    for name in names:
        if name.endswith("__"):
            new, kind = STATISTICS.get(name, (name.removesuffix("__"), float))
            groups["sample_stats"][new] = fit.draws(name).astype(kind)
        elif name not in elsewhere:
            groups["posterior"][name] = fit.draws(name)
    groups["observed_data"] = {
        name: np.atleast_1d(own) for name, own in (observed_data or {}).items()
    }
    groups = {group: arrays for group, arrays in groups.items() if arrays}
    labels = {"coords": coords, "dims": {name: list(own) for name, own in (dims or {}).items()}}
    with warnings.catch_warnings():
        # ArviZ guesses from the sizes that chains and draws have been swapped.
        warnings.filterwarnings("ignore", "More chains|Found chain dimension")
        # Since version 1 the groups come in one mapping.
        is_early = arviz.__version__.startswith("0.")
        data = (
            arviz.from_dict(**groups, **labels) if is_early else arviz.from_dict(groups, **labels)
        )
    for group in groups:
        data[group].attrs.update(inference_library="stannic", inference_library_version=__version__)
    return data

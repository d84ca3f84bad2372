"""A Stan program and its data in; fits, the log density and the transforms out."""

from __future__ import annotations

import copy
import functools
import os
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, Literal, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _data, _progress, _stannic
from ._data import Data, Path, existing
from ._errors import DataError, warn
from ._fit import Fit, Names, Optimum, listed, read_fit, wrap
from ._progress import Progress

Values: TypeAlias = "Mapping[str, Any]"
Init: TypeAlias = "float | Values | Sequence[Values] | Fit | Path"


class Model:
    """A checked Stan program, with its data if they have been given. It never changes.

    The program is the file at `path`, or the text of `code`. `data` is a path (JSON, R dump or
    CSV), a dict, a DataFrame, or a list of these. `seed` fixes any draws in `transformed data` for
    the log density and the transforms; a method draws them again with its own.
    """

    __module__ = "stannic"

    def __init__(
        self,
        path: Path | None = None,
        data: Data | None = None,
        *,
        code: str | None = None,
        include_paths: Path | Iterable[Path] = (),
        seed: int = 0,
    ) -> None:
        seed = _stannic.check_seed(seed)
        is_one = isinstance(include_paths, (str, os.PathLike))
        folders = [
            os.fspath(own) for own in cast(Any, [include_paths] if is_one else include_paths)
        ]
        if code is not None and path is None:
            program = _stannic.Program.from_code(code, folders)
        elif path is None or code is not None:
            raise TypeError("a model needs either a path or code=, and not both")
        elif isinstance(path, str) and "{" in path and not os.path.exists(path):
            raise TypeError("this looks like a Stan program and not a path: pass it as code=")
        else:
            program = _stannic.Program.read(existing(path), folders)
        warn(program.warnings())
        self._set_up(program, seed)
        if data is not None:
            self._bind(self._sources(data))

    def _set_up(self, program: _stannic.Program, seed: int) -> None:
        self._program, self._seed = program, seed
        self._data_types, self._parameter_types = (
            program.data_types(),
            program.parameter_types(False),
        )
        self._native: _stannic.Model | None = None

    def _sources(self, data: Data) -> list[_stannic.Source]:
        return _data.sources(data, self._program, self._data_types)

    def _bind(self, sources: list[_stannic.Source]) -> _stannic.Model:
        self._native = _stannic.Model(self._program, sources, self._seed, None)
        return self._native

    def _without_data(self) -> _stannic.Model:
        try:
            return self._bind([])
        except DataError as error:
            advice = "\nThe model has no data: pass data=, or use with_data()."
            raise DataError(f"{error}{advice if self._data_types else ''}") from None

    @property
    def _bound(self) -> _stannic.Model:
        return self._native or self._without_data()

    def with_data(self, data: Data) -> Model:
        """The same program, which is not checked again, with these data in place of any it had."""
        model = copy.copy(self)
        model._bind(self._sources(data))
        return model

    @property
    def name(self) -> str:
        """The name of the program's file, without its extension."""
        return self._program.name()

    @property
    def code(self) -> str:
        return self._program.code()

    @property
    def notes(self) -> list[str]:
        """A note for each kind of syntax that the program uses and Stan has removed."""
        return self._program.notes()

    @property
    def lints(self) -> list[str]:
        """The program's likely mistakes, each with its line and a fix."""
        return self._program.lints()

    @property
    def inferred_sizes(self) -> dict[str, int]:
        """The sizes that only a table gave, such as `N`."""
        return dict(self._bound.inferred_sizes())

    @property
    def dimension(self) -> int:
        """The number of unconstrained parameters."""
        return self._bound.dimension()

    @property
    def unconstrained_names(self) -> list[str]:
        return self._bound.unconstrained_names()

    def log_density(self, x: ArrayLike, *, jacobian: bool = True, constants: bool = False) -> float:
        """The log density at an unconstrained point: by default, the sampler's `lp__`."""
        return self._bound.log_density(x, jacobian, constants)

    def log_density_gradient(
        self, x: ArrayLike, *, jacobian: bool = True, constants: bool = False
    ) -> tuple[float, NDArray[np.float64]]:
        """The log density and its gradient. Where the program rejects `x` they are -inf and NaN."""
        return (self._native or self._bound).log_density_gradient(x, jacobian, constants)

    def explain(self, x: ArrayLike) -> str | None:
        """Why the log density is not finite at `x`, with the line of the program, if it is not."""
        return self._bound.explain(x)

    def constrain(self, x: ArrayLike, *, transformed: bool = False) -> dict[str, Any]:
        """The parameters at an unconstrained point, and if asked the `transformed` parameters."""
        types = self._program.parameter_types(True) if transformed else self._parameter_types
        values = self._bound.constrain(x, transformed)
        return {name: _data.from_datum(value, types[name]) for name, value in values.items()}

    def unconstrain(self, values: Values) -> NDArray[np.float64]:
        """The unconstrained point for a value of every parameter."""
        return self._bound.unconstrain(_data.values(values, "the values", self._parameter_types))

    def sample(
        self,
        *,
        chains: int = 4,
        warmup: int = 1000,
        draws: int = 1000,
        seed: int | None = None,
        thin: int = 1,
        init: Init = 2.0,
        adapt_delta: float = 0.8,
        max_depth: int = 10,
        metric: Literal["unit_e", "diag_e", "dense_e"] | None = None,
        metric_file: Path | None = None,
        step_size: float | None = None,
        save_warmup: bool = False,
        fixed_param: bool = False,
        keep: Names = None,
        drop: Names = None,
        threads: int | None = None,
        progress: Progress = None,
    ) -> Fit:
        """Draws from the posterior by NUTS, with the options and the draws of `stannic sample`.

        `init` is a radius, a dict of values, a list with one for each chain, an earlier fit or a
        path. `progress` shows a bar (by default, on a terminal or in a notebook), or is a function
        of the iterations done and their total. The fit's warnings are issued as `StanWarning`.
        """
        return self._run("sample", locals())

    def optimize(
        self,
        *,
        algorithm: Literal["lbfgs", "bfgs", "newton"] = "lbfgs",
        jacobian: bool = False,
        iterations: int = 2000,
        save_iterations: bool = False,
        seed: int | None = None,
        init: Init = 2.0,
        keep: Names = None,
        drop: Names = None,
        threads: int | None = None,
        progress: Progress = None,
    ) -> Optimum:
        """Finds a mode: with `jacobian`, that of the unconstrained scale."""
        return cast(Optimum, self._run("optimize", locals()))

    def laplace(
        self,
        *,
        mode: Fit | Values | Path | None = None,
        jacobian: bool = True,
        iterations: int = 2000,
        draws: int = 1000,
        seed: int | None = None,
        init: Init = 2.0,
        keep: Names = None,
        drop: Names = None,
        threads: int | None = None,
        progress: Progress = None,
    ) -> Fit:
        """Draws from the normal approximation at the mode, which is found unless it is given."""
        return self._run("laplace", locals())

    def variational(
        self,
        *,
        algorithm: Literal["meanfield", "fullrank"] = "meanfield",
        iterations: int = 10_000,
        draws: int = 1000,
        eta: float | None = None,
        tolerance: float = 0.01,
        gradient_draws: int = 1,
        seed: int | None = None,
        init: Init = 2.0,
        keep: Names = None,
        drop: Names = None,
        threads: int | None = None,
        progress: Progress = None,
    ) -> Fit:
        """Draws from a variational approximation (ADVI)."""
        return self._run("variational", locals())

    def pathfinder(
        self,
        *,
        paths: int = 4,
        draws: int = 1000,
        iterations: int = 1000,
        resample: bool = True,
        seed: int | None = None,
        init: Init = 2.0,
        keep: Names = None,
        drop: Names = None,
        threads: int | None = None,
        progress: Progress = None,
    ) -> Fit:
        """Draws from Pathfinder's approximation."""
        return self._run("pathfinder", locals())

    def generate(
        self,
        fit: Fit | Path,
        *,
        seed: int | None = None,
        keep: Names = None,
        drop: Names = None,
        threads: int | None = None,
        progress: Progress = None,
    ) -> Fit:
        """Runs the generated quantities for the draws of an earlier fit, and gives those alone."""
        native = (fit if isinstance(fit, Fit) else read_fit(fit))._native
        return self._run("generate", {**locals(), "fit": native, "init": None})

    def _run(self, method: str, arguments: Mapping[str, Any]) -> Fit:
        run, options = getattr(self._bound, method), self._options(arguments)
        with _progress.shown(arguments["progress"], method) as tick:
            fit = wrap(run(options, tick), self._bound)
        warn(fit.warnings, depth=2)
        return fit

    def _options(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """A method's arguments as the native half takes them. They pickle."""
        options = {name: own for name, own in arguments.items() if name not in ("self", "progress")}
        options.update({name: listed(options[name]) for name in ("keep", "drop")})
        starts = [name for name in ("init", "mode") if options.get(name) is not None]
        return options | {name: self._start(name, options[name]) for name in starts}

    def _start(self, name: str, start: Any) -> object:
        if isinstance(start, Fit):
            return start._native
        if isinstance(start, (str, os.PathLike)):
            return existing(start)
        if isinstance(start, Real):
            return float(start)
        sets = start if isinstance(start, (list, tuple)) else [start]
        if not all(isinstance(own, Mapping) for own in sets):
            raise TypeError(f"{name} must be a radius, a dict, a list of dicts, a fit or a path")
        return [[_data.values(own, name, self._parameter_types)] for own in sets]

    def __copy__(self) -> Model:
        model = object.__new__(type(self))
        vars(model).update(vars(self))
        return model

    def __reduce__(self) -> tuple[Any, ...]:
        data = self._native.stored_data() if self._native else None
        return _restore_model, (self._program.to_bytes(), data, self._seed)

    def __repr__(self) -> str:
        if self._native is None:
            return f"<stannic.Model {self.name}>"
        notes = "".join(f"; {note}" for note in self._native.data_notes())
        return f"<stannic.Model {self.name}: {self.dimension} parameters{notes}>"


@functools.lru_cache(maxsize=32)
def stored_program(stored: bytes) -> _stannic.Program:
    """A process checks a program once, however many pickles and tasks bring it."""
    return _stannic.Program(stored)


def _restore_model(program: bytes, data: bytes | None, seed: int) -> Model:
    model = object.__new__(Model)
    model._set_up(stored_program(program), seed)
    if data is not None:
        model._bind([data])
    return model


# Pickles name this function, so it stays in the package's top level.
_restore_model.__module__ = "stannic"

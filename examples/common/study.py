"""One run of a worked example: from its command line to its exit status."""

import argparse
import sys
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

import matplotlib.pyplot as plt
import numpy as np
import stannic
from matplotlib.figure import Figure

from common.checks import Checks
from common.data import DataError
from common.style import use_style, write_png

MODELS = Path(__file__).resolve().parents[2] / "stan_models"
DEFAULT_SEED = 1


@dataclass
class Study:
    quick: bool
    data: Path | None
    figures: Path | None
    rng: np.random.Generator
    checks: Checks = field(default_factory=Checks)

    def next_seed(self) -> int:
        """A fresh seed for a fit or a simulation. All of them follow from `--seed`."""
        return int(self.rng.integers(2**31))

    def model(self, name: str, data: Any = None) -> stannic.Model:
        """The program `stan_models/NAME.stan`."""
        return stannic.Model(MODELS / f"{name}.stan", data=data)

    def fit(self, name: str, data: Any, label: str | None = None, **options: Any) -> stannic.Fit:
        """Samples a program, briefly if the run is quick, and checks that it converged."""
        length: dict[str, Any] = {"warmup": 300, "draws": 300} if self.quick else {}
        fit = self.model(name, data).sample(seed=self.next_seed(), **(length | options))
        self.checks.converged(label or f"{name}.stan", fit)
        return fit

    def fit_many(self, name: str, datasets: Sequence[Any], **options: Any) -> list[stannic.Fit]:
        """Fits one program to each data set. A study needs them all, so any failure is raised."""
        fits = []
        for fit in stannic.fit_many(self.model(name), datasets, seed=self.next_seed(), **options):
            if isinstance(fit, BaseException):
                raise fit
            fits.append(fit)
        return fits

    def save(self, figure: Figure, name: str) -> None:
        """Writes a figure as NAME.png, if this run keeps its figures, and closes it."""
        if self.figures is not None:
            self.figures.mkdir(parents=True, exist_ok=True)
            write_png(figure, self.figures / f"{name}.png")
        plt.close(figure)


def run(
    main: Callable[[Study], None], script: str, about: str | None, data_help: str | None = None
) -> NoReturn:
    """Runs a study, and exits with 1 if a check failed or the data could not be used.

    `script` and `about` are the `__file__` and `__doc__` of its `run.py`. `data_help` says what
    `--data` takes; without it there is no such option.
    """
    folder = Path(script).resolve().parent
    options = _parse_options(about, data_help)
    figures = options.figures or _default_figures(folder, options)
    study = Study(options.quick, options.data, figures, np.random.default_rng(options.seed))

    source = f"the data in {study.data}" if study.data else "simulated data"
    size = ", at a reduced size" if study.quick else ""
    print(f"{folder.name}: running on {source}{size}, with seed {options.seed}.", flush=True)
    use_style()
    if study.quick:
        # Short chains fall below stannic's standard for final results. The checks still judge them.
        warnings.filterwarnings("ignore", "R-hat|the effective sample size", stannic.StanWarning)
    try:
        main(study)
    except (DataError, stannic.DataError, OSError) as error:
        sys.exit(f"error: {error}")

    checks = study.checks
    print(f"\nThe figures are in {figures}." if figures else "")
    if checks.failed:
        sys.exit(f"{len(checks.failed)} of {checks.made} checks failed: {'; '.join(checks.failed)}")
    print(f"All {checks.made} checks passed.")
    sys.exit(0)


def _parse_options(about: str | None, data_help: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=about)
    parser.set_defaults(data=None)
    if data_help:
        parser.add_argument("--data", type=Path, metavar="PATH", help=data_help)
    parser.add_argument("--quick", action="store_true", help="a small run, of a few seconds")
    parser.add_argument("--seed", type=int, default=DEFAULT_SEED, help="for simulations and fits")
    parser.add_argument("--figures", type=Path, metavar="FOLDER", help="where figures are written")
    options = parser.parse_args()
    if options.seed < 0:
        parser.error("--seed cannot be negative")
    return options


def _default_figures(folder: Path, options: argparse.Namespace) -> Path | None:
    """Only the run that the study's README describes may replace the figures that it shows."""
    if options.quick:
        return None
    if options.data or options.seed != DEFAULT_SEED:
        return Path(f"{folder.name}-figures")
    return folder / "figures"

"""Fit Stan programs, with no C++ compiler.

model = stannic.Model("model.stan", data={"N": 3, "y": [0, 1, 1]})
fit = model.sample(seed=1)
fit.summary()
"""

from ._errors import (
    CompileError,
    DataError,
    FileError,
    FitError,
    Interrupted,
    StanError,
    StanWarning,
)
from ._fit import Fit, Optimum, compare, read_fit
from ._fit import _restore_fit as _restore_fit
from ._loo import Loo
from ._many import fit_many
from ._model import Model
from ._model import _restore_model as _restore_model
from ._stannic import __version__

__all__ = [
    "CompileError",
    "DataError",
    "FileError",
    "Fit",
    "FitError",
    "Interrupted",
    "Loo",
    "Model",
    "Optimum",
    "StanError",
    "StanWarning",
    "__version__",
    "compare",
    "fit_many",
    "read_fit",
]

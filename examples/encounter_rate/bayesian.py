"""The encounter model of encounter.stan: fitted once, and then run on new checklists."""

from typing import Any

import numpy as np
import pandas as pd

from common import Checks, Study
from encounter_rate.ebird import EFFORT, OBSERVED, START

WAVES = 4
BATCH = 1000  # checklists predicted at a time, as each has a rate for every draw


class EncounterModel:
    def __init__(self, study: Study, train: pd.DataFrame, predictors: list[str]) -> None:
        self.names = [name for name in predictors if name != START and train[name].nunique() > 1]
        values = self._values(train)
        self.low, self.centre, self.high = values.min(), values.mean(), values.max()
        self.model = study.model("encounter")
        data = self._data(train, new=train[:0])
        self.fit = study.fit("encounter", data, warmup=300, draws=250 if study.quick else 600)

    def predict(self, checklists: pd.DataFrame) -> pd.DataFrame:
        """The posterior mean and standard deviation of each checklist's rate."""
        batches = []
        for start in range(0, len(checklists), BATCH):
            new = checklists[start : start + BATCH]
            rates = self.model.with_data(self._data(new[:0], new)).generate(self.fit)["rate"]
            batches.append(pd.DataFrame({"mean": rates.mean(axis=0), "sd": rates.std(axis=0)}))
        return pd.concat(batches, ignore_index=True)

    def rate(self, checklists: pd.DataFrame) -> np.ndarray:
        return self.predict(checklists)["mean"].to_numpy()

    def check_total(self, checks: Checks, observed: np.ndarray, rates: np.ndarray) -> None:
        """Given the training checklists' rates, tests the fit and the predictions together.

        The log posterior's slope in the intercept has a mean of zero. That slope is the count of
        detections, less the count expected, less the prior's pull of intercept / 3^2.
        """
        exact = observed.sum() - self.fit["intercept"].mean() / 3**2
        error = np.sqrt(np.sum(rates * (1 - rates)) / self.fit.summary()["ess_bulk"].min())
        checks.exact("Bayesian, detections in training", rates.sum(), exact, error)

    def _values(self, checklists: pd.DataFrame) -> pd.DataFrame:
        """Effort enters by its logarithm: a tenth minute adds more than a hundredth."""
        values = checklists[self.names].astype(float)
        effort = values.columns.intersection(EFFORT)
        values[effort] = np.log1p(values[effort])
        return values

    def _scaled(self, checklists: pd.DataFrame) -> np.ndarray:
        """A parabola is not to be trusted beyond the data, so values stop at their edge."""
        values = self._values(checklists).clip(self.low, self.high, axis=1)
        return (2 * (values - self.centre) / (self.high - self.low)).to_numpy()

    def _data(self, train: pd.DataFrame, new: pd.DataFrame) -> dict[str, Any]:
        return {
            "n_predictors": len(self.names),
            "n_waves": WAVES,
            "n_checklists": len(train),
            "predictors": self._scaled(train),
            "hour": train[START],
            "reported": train.get(OBSERVED, []),
            "n_new": len(new),
            "new_predictors": self._scaled(new),
            "new_hour": new[START],
        }

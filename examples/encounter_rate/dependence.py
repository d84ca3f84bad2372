"""Partial dependence: the mean prediction when every checklist is given one value of a predictor."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from encounter_rate.ebird import START

Predict = Callable[[pd.DataFrame], np.ndarray]


def partial_dependence(
    models: dict[str, Predict], checklists: pd.DataFrame, name: str, values: np.ndarray
) -> pd.DataFrame:
    """A row for each value, and a column for each model."""
    copies = checklists.iloc[np.tile(np.arange(len(checklists)), len(values))]
    copies = copies.assign(**{name: np.repeat(values, len(checklists))})
    rates = {label: rate(copies).reshape(len(values), -1) for label, rate in models.items()}
    return pd.DataFrame({label: rate.mean(axis=1) for label, rate in rates.items()}, values)


def best_time(by_time: pd.Series, train: pd.DataFrame) -> float:
    """The peak, among the hours that have at least 1% of the checklists to support it."""
    shares = np.floor(train[START]).value_counts(normalize=True)
    return by_time[np.floor(by_time.index).isin(shares.index[shares >= 0.01])].idxmax()

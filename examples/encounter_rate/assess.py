"""How well do the models predict checklists that they have not seen?"""

import numpy as np
import pandas as pd
from scipy import stats
from sklearn import metrics

from common import Checks
from common.checks import SIGMAS


def best_threshold(observed: np.ndarray, predicted: np.ndarray) -> float:
    """The prediction from which to call a detection, so as to maximise Cohen's kappa."""
    false_rate, true_rate, thresholds = metrics.roc_curve(observed, predicted)
    prevalence = observed.mean()
    called = prevalence * true_rate + (1 - prevalence) * false_rate
    agreement = prevalence * true_rate + (1 - prevalence) * (1 - false_rate)
    by_chance = prevalence * called + (1 - prevalence) * (1 - called)
    return thresholds[np.argmax((agreement - by_chance) / (1 - by_chance))]


def scores(observed: np.ndarray, predicted: np.ndarray, threshold: float) -> dict[str, float]:
    called = predicted >= threshold
    return {
        "MSE": np.mean((observed - predicted) ** 2),
        "sensitivity": called[observed].mean(),
        "specificity": 1 - called[~observed].mean(),
        "AUC": metrics.roc_auc_score(observed, predicted),
        "kappa": metrics.cohen_kappa_score(observed, called),
    }


def gain(observed: np.ndarray, predicted: np.ndarray, rival: np.ndarray) -> tuple[float, float]:
    """How much lower the mean squared error is than a rival's, and the standard error of that."""
    gains = (observed - rival) ** 2 - (observed - predicted) ** 2
    return gains.mean(), stats.sem(gains)


def check_calibrated(
    checks: Checks, name: str, observed: np.ndarray, predicted: np.ndarray, n_training: int
) -> None:
    """Among its lower and its higher predictions alike, a model must expect what is seen."""
    higher = predicted > np.quantile(predicted, 0.75)
    for label, part in [("lower three quarters", ~higher), ("top quarter", higher)]:
        # The count is binomial, and the training checklists left the model an error of their own.
        variance = np.sum(predicted[part] * (1 - predicted[part])) * (
            1 + len(observed) / n_training
        )
        tolerance = SIGMAS * np.sqrt(variance)
        expected, seen = predicted[part].sum(), observed[part].sum()
        checks.holds(
            f"{name}, {label}",
            f"{expected:.1f} detections expected",
            f"observed {seen} +- {tolerance:.0f}",
            abs(expected - seen) <= tolerance,
        )


def print_table(rows: dict[str, dict[str, float]]) -> None:
    print(pd.DataFrame(rows).T.to_string(float_format="{:.3f}".format), end="\n\n")

"""A balanced random forest, and the curve that turns its scores into encounter rates."""

import numpy as np
import pandas as pd
from imblearn.ensemble import BalancedRandomForestClassifier

from common import Study
from encounter_rate.ebird import OBSERVED

SCORES = np.linspace(0, 1, 201)  # to which the forest's are rounded, to fit the curve
DEGREE = 8


class CalibratedForest:
    def __init__(self, study: Study, train: pd.DataFrame, predictors: list[str]) -> None:
        self.predictors = predictors
        # Each tree gets a bootstrap sample of the detections, and as many non-detections.
        self.forest = BalancedRandomForestClassifier(
            n_estimators=50 if study.quick else 500,
            sampling_strategy="all",
            replacement=True,
            bootstrap=False,
            min_samples_split=10,
            random_state=study.next_seed(),
        )
        values, observed = train[predictors].to_numpy(), train[OBSERVED].to_numpy()
        self.forest.fit(values, observed)
        self.importance = pd.Series(self.forest.feature_importances_, predictors).sort_values()
        self.training_scores = self._out_of_bag(values)

        row = np.rint(self.training_scores * (len(SCORES) - 1)).astype(int)
        data = {
            "degree": DEGREE,
            "n_scores": len(SCORES),
            "score": SCORES,
            "cases": np.bincount(row, minlength=len(SCORES)),
            "events": np.bincount(row[observed], minlength=len(SCORES)),
        }
        self.curves = study.fit("monotone_calibration", data)["probability"]

    def score(self, checklists: pd.DataFrame) -> np.ndarray:
        return self.forest.predict_proba(checklists[self.predictors].to_numpy())[:, 1]

    def calibrate(self, scores: np.ndarray) -> np.ndarray:
        return np.interp(scores, SCORES, self.curves.mean(axis=0))

    def rate(self, checklists: pd.DataFrame) -> np.ndarray:
        return self.calibrate(self.score(checklists))

    def _out_of_bag(self, values: np.ndarray) -> np.ndarray:
        """Scores each training checklist by the trees that did not see it.

        The library's own `oob_score` needs a second bootstrap inside each balanced sample.
        """
        total, trees = np.zeros((2, len(values)))
        for sampler, tree in zip(self.forest.samplers_, self.forest.estimators_):
            unseen = np.bincount(sampler.sample_indices_, minlength=len(values)) == 0
            total += unseen * tree.predict_proba(values)[:, 1]
            trees += unseen
        return total / np.maximum(trees, 1)

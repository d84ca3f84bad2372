"""Predicting interactions from co-occurrence, when the training labels have false negatives."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import train_test_split

from common import Study
from false_negatives.records import Records

MISS_RATES = [0, 0.25, 0.5, 0.7, 0.85, 0.95]
COMPONENTS = 15  # for each species
FEWEST = 50  # pairs of each kind, interacting and not
BOOSTED, FOREST = "boosted trees", "random forest"


def analyse(study: Study, records: Records) -> pd.Series | None:
    """Returns the boosted trees' probabilities for the held-out pairs, if there are enough pairs."""
    checks = study.checks
    checks.section("Prediction from labels with false negatives")
    features, labels = _pairs(records)
    if records.n_sites < 2 or min(labels.sum(), (~labels).sum()) < FEWEST:
        print(
            f"Skipped: it needs several sites, and {FEWEST} pairs that meet with a link and without."
        )
        return None

    seed, trees = study.next_seed(), 20 if study.quick else 100
    training, held_out = train_test_split(
        np.arange(len(labels)), test_size=0.2, stratify=labels, random_state=seed
    )
    train, test = features.iloc[training], features.iloc[held_out]
    y_train, y_test = labels[training], labels[held_out]
    # Links are lost in one random order, so each rate loses those of the rates before it.
    lost_first = study.rng.permutation(np.flatnonzero(y_train))
    predictions = {}
    for rate in [0, 0.95] if study.quick else MISS_RATES:
        recorded = y_train.copy()
        recorded[lost_first[: int(rate * len(lost_first))]] = False
        for name, classifier in _classifiers(trees, seed).items():
            predictions[name, rate] = classifier.fit(train, recorded).predict_proba(test)[:, 1]

    scores = pd.DataFrame(
        [
            (*key, roc_auc_score(y_test, p), average_precision_score(y_test, p))
            for key, p in predictions.items()
        ],
        columns=["classifier", "rate", "ROC-AUC", "PR-AUC"],
    )
    checks.note(
        "share of training links missed", " ".join(f"{r:.2f}" for r in scores["rate"].unique())
    )
    for measure in ("ROC-AUC", "PR-AUC"):
        for classifier, rows in scores.groupby("classifier", sort=False):
            checks.note(f"{measure}: {classifier!s}", " ".join(f"{s:.2f}" for s in rows[measure]))
    leaky = _pairs(records, leak=True)[0]
    forest = _classifiers(trees, seed)[FOREST].fit(leaky.iloc[training], y_train)
    p = forest.predict_proba(leaky.iloc[held_out])[:, 1]
    both = (
        f"ROC-AUC {roc_auc_score(y_test, p):.2f}, PR-AUC {average_precision_score(y_test, p):.2f}"
    )
    checks.note("forest, with features that leak the links", both)
    if not study.data:
        _check_skill(study, y_test, predictions)
    study.save(_plot(scores, y_test.mean()), "prediction")
    return pd.Series(predictions[BOOSTED, 0], test.index)


def _pairs(records: Records, leak: bool = False) -> tuple[pd.DataFrame, NDArray[np.bool_]]:
    """Every consumer and resource that share a site: their features, and whether they interact.

    Features are principal components of which species meet. With `leak` they are those of which
    species interact, as in the study's code, and so have seen the labels that are held out.
    """
    web, meet = records.metaweb, records.shared_sites() > 0
    linked = np.zeros_like(meet)
    linked[web.consumer, web.resource] = True
    consumer, resource = np.nonzero(meet & np.outer(linked.any(axis=1), linked.any(axis=0)))
    source = linked | linked.T if leak else meet
    centred = source - source.mean(axis=0)
    traits = centred @ np.linalg.svd(centred)[2][:COMPONENTS].T
    names = [
        f"{records.species[c]} on {records.species[r]}"
        for c, r in zip(consumer, resource, strict=True)
    ]
    return pd.DataFrame(np.hstack([traits[consumer], traits[resource]]), names), linked[
        consumer, resource
    ]


def _classifiers(trees: int, seed: int) -> dict[str, Any]:
    return {
        BOOSTED: HistGradientBoostingClassifier(max_iter=trees, max_depth=4, random_state=seed),
        FOREST: RandomForestClassifier(trees, random_state=seed),
        # A forest whose splits may use every feature is plain bagging.
        "bagged trees": RandomForestClassifier(trees, max_features=None, random_state=seed),
        "logistic regression": LogisticRegression(max_iter=1000),
    }


def _check_skill(
    study: Study,
    labels: NDArray[np.bool_],
    predictions: dict[tuple[str, float], NDArray[np.float64]],
) -> None:
    """The study's findings, for the forest: it has skill, which false negatives wear down."""
    clean, worst = (roc_auc_score(labels, predictions[FOREST, rate]) for rate in (0, 0.95))
    # The sd of the AUC of guesses, from the Mann-Whitney statistic.
    chance = 0.5 + 3 * np.sqrt((len(labels) + 1) / (12 * labels.sum() * (~labels).sum()))
    study.checks.holds(
        "forest: ROC-AUC with clean labels",
        f"{clean:.2f}",
        f"beats guessing: over {chance:.2f}",
        clean > chance,
    )
    study.checks.holds(
        "forest: ROC-AUC, missing 95%", f"{worst:.2f}", "published: lower", worst < clean
    )


def _plot(scores: pd.DataFrame, prevalence: float) -> Figure:
    figure, panels = plt.subplots(1, 2, figsize=(9, 3.6))
    for panel, measure, guess in zip(panels, ["ROC-AUC", "PR-AUC"], [0.5, prevalence], strict=True):
        for (name, rows), marker in zip(
            scores.groupby("classifier", sort=False), "o^vs", strict=True
        ):
            panel.plot(rows["rate"], rows[measure], marker=marker, markersize=4, label=name)
        panel.axhline(guess, color="k", linestyle=":", label="guessing")
        panel.set(
            xlabel="share of training links missed",
            ylabel=f"{measure} on held-out pairs",
            ylim=(None, 1),
        )
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure

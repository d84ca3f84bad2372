"""Encounter rates from eBird checklists, by a calibrated random forest and by a Bayesian model."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from common import DataError, Study, run
from common.checks import SIGMAS
from encounter_rate import assess, hexagons, plots, simulate
from encounter_rate.bayesian import EncounterModel
from encounter_rate.dependence import Predict, best_time, partial_dependence
from encounter_rate.ebird import DATE, OBSERVED, START, Region, read_region
from encounter_rate.forest import CalibratedForest

FOREST, BAYESIAN, TRUE = "calibrated forest", "Bayesian", "true"
FEWEST = 50  # checklists of either outcome that the analysis needs


def main(study: Study) -> None:
    region = load(study)
    train, test = subsample_and_split(study, region)

    study.checks.section("Fitting")
    forest = CalibratedForest(study, train, region.predictors)
    bayesian = EncounterModel(study, train, region.predictors)
    compare(study, train, test, forest, bayesian)

    models: dict[str, Predict] = {FOREST: forest.rate, BAYESIAN: bayesian.rate}
    if not study.data:
        models[TRUE] = simulate.true_rate
    time = associations(study, train, forest, models)
    make_maps(study, region, time, models, bayesian)


def load(study: Study) -> Region:
    if study.data:
        return read_region(study.data)
    # The simulation goes through the same files as real data do.
    with tempfile.TemporaryDirectory() as folder:
        size = (4000, 20) if study.quick else (30_000, 100)
        simulate.write_region(Path(folder), study.rng, *size)
        return read_region(Path(folder))


def subsample_and_split(study: Study, region: Region) -> tuple[pd.DataFrame, pd.DataFrame]:
    checks, checklists = study.checks, region.checklists
    checks.section("Subsampling by hexagon and week")
    kept = hexagons.subsample(checklists, study.rng)
    complete = kept.dropna(subset=region.predictors)
    points = hexagons.project(checklists)
    reach = np.linalg.norm(points - hexagons.centres(points), axis=1).max()
    corner = hexagons.SPACING / np.sqrt(3)
    checks.holds(
        "farthest from a centre", f"{reach:.2f} km", f"a corner, {corner:.2f} km", reach <= corner
    )
    checks.note("checklists", f"{len(checklists)} to {len(kept)}", "published: about 4 to 1")
    before, after = checklists[OBSERVED].mean(), kept[OBSERVED].mean()
    checks.note("share with a detection", f"{before:.1%} to {after:.1%}", "published: it rises")
    checks.note("left out for a missing predictor", str(len(kept) - len(complete)))
    detections = complete[OBSERVED].sum()
    if min(detections, len(complete) - detections) < FEWEST:
        raise DataError(
            f"subsampling leaves {detections} detections in {len(complete)} complete checklists, "
            f"and the analysis needs {FEWEST} with a detection and {FEWEST} without"
        )
    if study.figures:
        study.save(plots.subsampling(checklists, kept), "subsampling")
    test = complete.groupby(OBSERVED).sample(frac=0.2, random_state=study.rng)
    return complete.drop(test.index), test


def compare(
    study: Study,
    train: pd.DataFrame,
    test: pd.DataFrame,
    forest: CalibratedForest,
    bayesian: EncounterModel,
) -> None:
    checks = study.checks
    checks.section(f"Predicting {len(test)} held-out checklists")
    known, observed = train[OBSERVED].to_numpy(), test[OBSERVED].to_numpy()
    # Thresholds come from the training checklists, so that the test stays independent.
    fitted = {
        "forest": forest.training_scores,
        FOREST: forest.calibrate(forest.training_scores),
        BAYESIAN: bayesian.rate(train),
    }
    predicted = {
        "forest": forest.score(test),
        FOREST: forest.rate(test),
        BAYESIAN: bayesian.rate(test),
    }
    table = {
        name: assess.scores(observed, predicted[name], assess.best_threshold(known, fitted[name]))
        for name in predicted
    }
    assess.print_table(table)

    raw, calibrated = table["forest"], table[FOREST]
    same = np.isclose(raw["AUC"], calibrated["AUC"], rtol=0, atol=1e-6)
    checks.holds("calibration keeps the AUC", f"{calibrated['AUC']:.6f}", f"{raw['AUC']:.6f}", same)
    # The simulated bird is scarce. With a common one there is little for calibration to undo.
    gain, error = assess.gain(observed, predicted[FOREST], predicted["forest"])
    lower = gain > (-SIGMAS * error if study.data else 0)
    ratio = f"to {calibrated['MSE'] / raw['MSE']:.0%}"
    checks.holds("calibration lowers the MSE", ratio, "published: to about half", lower)
    for name in [FOREST, BAYESIAN]:
        assess.check_calibrated(checks, name, observed, predicted[name], len(train))
    bayesian.check_total(checks, known, fitted[BAYESIAN])
    gain, error = assess.gain(observed, predicted[BAYESIAN], predicted[FOREST])
    checks.note("MSE, forest's less Bayesian", f"{gain:.4f} (standard error {error:.4f})")
    if study.figures:
        study.save(plots.forest_fit(forest, known), "forest")


def associations(
    study: Study, train: pd.DataFrame, forest: CalibratedForest, models: dict[str, Predict]
) -> float:
    """Looks at what the rate depends on, and returns the best time of day."""
    checks = study.checks
    checks.section("Habitat and effort")
    top = forest.importance.drop(DATE).index[::-1][:9]
    checks.note("most important", ", ".join(top[:3]))
    sample = train.sample(min(len(train), 30 if study.quick else 300), random_state=study.rng)
    by_time = partial_dependence(models, sample, START, np.arange(0, 24, 0.5))
    times = {name: best_time(curve, train) for name, curve in by_time.items()}
    for name in [FOREST, BAYESIAN]:
        if study.data:
            checks.note(f"best time, {name}", clock(times[name]))
        else:
            # The dawn peak is a bell curve, and its standard deviation is the tolerance.
            near = abs(times[name] - times[TRUE]) <= simulate.SONG_HOURS
            expected = f"true {clock(times[TRUE])} +- {simulate.SONG_HOURS} hours"
            checks.holds(f"best time, {name}", clock(times[name]), expected, near)
    if not study.data:
        for name in [START, simulate.FOREST]:
            rank = forest.importance.rank(ascending=False)[name]
            checks.holds(f"importance of {name}", f"rank {rank:.0f}", "among the top 4", rank <= 4)

    if study.figures:
        grids = {name: np.linspace(train[name].min(), train[name].max(), 25) for name in top}
        curves = {name: partial_dependence(models, sample, name, grids[name]) for name in top}
        study.save(plots.dependence(curves), "partial_dependence")
        study.save(plots.time_of_day(train, by_time, times[FOREST]), "time_of_day")
    return times[FOREST]


def make_maps(
    study: Study, region: Region, time: float, models: dict[str, Predict], bayesian: EncounterModel
) -> None:
    checks = study.checks
    date = pd.Timestamp(year=int(region.surface["year"].max()), month=6, day=15)
    title = f"One person, one hour and 1 km, from {clock(time)} on 15 June {date.year}"
    checks.section(title)
    standard = region.surface.assign(
        day_of_year=date.day_of_year,
        time_observations_started=time,
        duration_minutes=60,
        effort_distance_km=1,
        number_observers=1,
    )
    rates = pd.DataFrame({name: rate(standard) for name, rate in models.items()})
    correlation = rates.corr()
    checks.note("mean rate", ", ".join(f"{name} {rate:.2f}" for name, rate in rates.mean().items()))
    checks.note("correlation of the two maps", f"{correlation[FOREST][BAYESIAN]:.2f}")
    if not study.data:
        for name in [FOREST, BAYESIAN]:
            r = correlation[name][TRUE]
            checks.holds(f"correlation with truth, {name}", f"{r:.2f}", "over 0.5", r > 0.5)
    if study.figures:
        sd = bayesian.predict(standard)["sd"].to_numpy()
        study.save(plots.maps(region.surface, rates, sd, title), "maps")


def clock(hour: float) -> str:
    return f"{int(hour)}:{round(hour % 1 * 60):02d}"


if __name__ == "__main__":
    run(main, __file__, __doc__, data_help="a folder of checklists, habitat and prediction surface")

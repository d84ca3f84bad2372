"""Regression, time series, correlation and principal components for data with non-detects."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from common import Study, run
from non_detects import components, correlation, coverage, predictor, samples, time_series


def main(study: Study) -> None:
    measured = samples.read(study.data) if study.data else None
    if measured:
        samples.describe(study, measured)
    coverage.analyse(study)

    # No one data set can follow all four models, so each simulates its own, and knows its truth.
    for analysis in (time_series, predictor, correlation, components):
        analysis.analyse(study, measured or analysis.simulate(study))


if __name__ == "__main__":
    run(main, __file__, __doc__, data_help="a CSV file laid out like biosolids-subset-clean.csv")

"""Occupancy models, from logistic regression to eDNA surveys with two assays."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from common import Study, run
from occupancy import design, logistic, three_levels, two_assays, two_levels


def main(study: Study) -> None:
    # The two-assay survey is the only part of the tutorial that has field data behind it.
    if study.data:
        two_assays.analyse(study, two_assays.read_samples(study.data))
        return
    logistic.analyse(study)
    two_levels.reproduce_tables(study)
    two_levels.recover_effects(study)
    three_levels.reproduce_table(study)
    three_levels.recover_truth(study)
    design.analyse(study)
    two_assays.analyse(study, *two_assays.simulate(study))


if __name__ == "__main__":
    run(main, __file__, __doc__, data_help="a CSV file of water samples, each with two assays")

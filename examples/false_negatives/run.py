"""How many interactions between species a survey misses, and what missing them does."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from common import Study, run
from false_negatives import (
    association,
    effort,
    metrics,
    prediction,
    records,
    resampling,
    true_negatives,
    webs,
)


def main(study: Study) -> None:
    if study.data:
        observed = records.read(study.data)
    else:
        [observed] = records.simulate(study, association=1.0, regions=1)
    links = len(observed.metaweb.consumer)
    print(
        f"The records have {len(observed.species)} species, {links} links and {observed.n_sites} sites."
    )

    true_negatives.analyse(study)
    niche_webs = webs.analyse(study)
    effort.analyse(study, niche_webs, observed)
    metrics.analyse(study, niche_webs, observed)
    association.analyse(study, observed)
    predicted = prediction.analyse(study, observed)
    resampling.analyse(study, predicted)


if __name__ == "__main__":
    run(
        main, __file__, __doc__, data_help="a CSV file with the columns site, consumer and resource"
    )

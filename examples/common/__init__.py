"""What the worked examples share: their options, their table of checks, their data and figures.

A study is a package beside this one. It imports its own modules by their full names, as in
`from occupancy import edna`, and its `run.py` has this shape:

    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

    from common import Study, run

    def main(study: Study) -> None:
        fit = study.model("occupancy", data).sample(seed=study.next_seed())
        study.checks.converged("occupancy", fit)
        study.checks.truth("psi", fit["psi"], 0.4)
        study.save(figure, "posterior")

    if __name__ == "__main__":
        run(main, __file__, __doc__, data_help="a CSV file of visits")
"""

from common.checks import Checks
from common.data import DataError, read_table
from common.study import Study, run
from common.style import COLOURS

__all__ = ["COLOURS", "Checks", "DataError", "Study", "read_table", "run"]

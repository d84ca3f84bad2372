"""The tests need the package installed, with its command. `STANNIC` may name another executable."""

import json
import os
import subprocess
import sysconfig
from pathlib import Path

import pytest
import stannic

REGRESSION = """
data { int<lower=1> N; vector[N] x; vector[N] y; }
transformed data { real shift = normal_rng(0, 0.1); }
parameters { vector[2] beta; real<lower=0> sigma; }
transformed parameters { real variance = square(sigma); }
model {
  beta ~ normal(shift, 5);
  sigma ~ exponential(1);
  y ~ normal(beta[1] + beta[2] * x, sigma);
}
generated quantities {
  real drawn_shift = shift;
  real same_sigma = sigma;
  int count = poisson_rng(3);
  array[N] real y_rep = normal_rng(beta[1] + beta[2] * x, sigma);
  vector[N] log_lik;
  for (n in 1:N) log_lik[n] = normal_lpdf(y[n] | beta[1] + beta[2] * x[n], sigma);
}
"""
DATA = {"N": 8, "x": [-3, -2, -1, 0, 1, 2, 3, 4], "y": [-0.4, 0.3, 0.2, 1.3, 1.2, 2.4, 2.3, 3.1]}


def pytest_configure(config):
    # Short chains earn warnings. The tests that are about them ask for them.
    config.addinivalue_line("filterwarnings", "ignore::stannic.StanWarning")


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    """The regression's program and data."""
    folder = tmp_path_factory.mktemp("regression")
    (folder / "line.stan").write_text(REGRESSION)
    (folder / "line.json").write_text(json.dumps(DATA))
    return folder / "line.stan", folder / "line.json"


@pytest.fixture
def data():
    return dict(DATA)


@pytest.fixture(scope="session")
def model(files):
    return stannic.Model(*files)


@pytest.fixture(scope="session")
def fit(model):
    return model.sample(chains=2, warmup=150, draws=200, seed=1)


@pytest.fixture(scope="session")
def command():
    """Runs the `stannic` command, and returns what it prints."""
    executable = os.environ.get("STANNIC") or Path(sysconfig.get_path("scripts"), "stannic")

    def run(*words):
        done = subprocess.run(
            [executable, *map(str, words)], capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run

"""cmdstanr, brms and rstan. Each script stops at its first failed check."""

import os
import subprocess
from pathlib import Path

import pytest


@pytest.mark.parametrize("script, make", [("cmdstanr.R", "GNU"), ("brms.R", "stand-in")])
def test_script(cmdstan, programs, monkeypatch, request, script, make):
    if make == "stand-in":
        monkeypatch.setenv("PATH", str(cmdstan / "bin"), prepend=os.pathsep)
    command = [os.environ.get("RSCRIPT", "Rscript"), Path(__file__).with_name(script)]
    command += ["full"] * request.config.getoption("--full")
    subprocess.run(command, cwd=programs, check=True)

"""The real clients, pointed at a folder from `stannic install-cmdstan`, with no C++ compiler.

`STANNIC` names the executable, and `RSCRIPT` an R with the packages that `.ci/run` lists. The
least-squares fit of `programs/line.json` has intercept 1, slope 2 and residuals of
size 0.5.
"""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also make the slow brms fits")


@pytest.fixture(scope="session")
def cmdstan(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installation") / "stand in"
    stannic = os.environ.get("STANNIC", HERE.parents[1] / "target/debug/stannic")
    subprocess.run([stannic, "install-cmdstan", folder], check=True)
    return folder


@pytest.fixture(autouse=True)
def no_compiler(cmdstan, tmp_path, monkeypatch):
    """Puts compilers that fail on PATH and in R's Makevars, and checks that none was called."""
    folder = tmp_path / "compilers"
    folder.mkdir()
    for name in ["c++", "g++", "clang++", "cc", "gcc", "clang"]:
        (folder / name).write_text('#!/bin/sh\ntouch "$0.called"\nexit 1\n')
        (folder / name).chmod(0o755)
    names = ["CC", "CXX", "CXX11", "CXX14", "CXX17", "CXX20"]
    (folder / "Makevars").write_text("".join(f"{name} = c++\n" for name in names))
    monkeypatch.setenv("R_MAKEVARS_USER", str(folder / "Makevars"))
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    monkeypatch.setenv("CMDSTAN", str(cmdstan))
    monkeypatch.delenv("MAKE", raising=False)
    monkeypatch.chdir(tmp_path)
    yield
    assert not list(folder.glob("*.called"))


@pytest.fixture
def programs(tmp_path):
    """The programs, in a folder with spaces in its name."""
    return shutil.copytree(HERE / "programs", tmp_path / "my programs")

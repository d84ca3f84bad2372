"""maturin's build backend, with the native `stannic` command added to the wheel.

maturin packs an extension or executables, but not both. It does pack a folder of scripts, so the
command is built first and put there. Both builds use the one compiled library.
"""

import argparse
import json
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import maturin
from maturin import (
    build_sdist,
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
    prepare_metadata_for_build_editable,
    prepare_metadata_for_build_wheel,
)

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_editable",
    "prepare_metadata_for_build_wheel",
]

Settings = Mapping[str, Any] | None

# maturin looks for this name beside pyproject.toml.
DATA = Path("stannic._stannic.data")


def build_command(settings: Settings) -> str:
    """Builds the executable with the profile and target that maturin is given, and finds it."""
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--profile", default="release")
    parser.add_argument("--target")
    given, _ = parser.parse_known_args(maturin.get_maturin_pep517_args(settings))
    # With the whole workspace selected, dependencies have the features that the extension needs.
    command = ["cargo", "build", "--locked", "--workspace", "--bins", "--profile", given.profile]
    command += ["--target", given.target] if given.target else []
    command += ["--message-format", "json-render-diagnostics"]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    [executable] = filter(None, (json.loads(line).get("executable") for line in lines))
    return str(executable)


@contextmanager
def command_as_script(settings: Settings) -> Iterator[None]:
    executable = build_command(settings)
    try:
        (DATA / "scripts").mkdir(parents=True, exist_ok=True)
        shutil.copy(executable, DATA / "scripts")
        yield
    finally:
        shutil.rmtree(DATA)


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    with command_as_script(config_settings):
        return maturin.build_wheel(wheel_directory, config_settings, metadata_directory)


def build_editable(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    with command_as_script(config_settings):
        return maturin.build_editable(wheel_directory, config_settings, metadata_directory)

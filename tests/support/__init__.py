"""Helpers that tests share."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CAMSTUDY = [sys.executable, "-m", "camstudy"]


def reference_data(name):
    """A file of the public reference data, which is not part of the project."""
    path = Path(os.environ.get("CAMSTUDY_REFERENCE_DATA", ROOT.parent / "shared" / "data")) / name
    if not path.exists():
        pytest.skip(f"no reference data {name}: set CAMSTUDY_REFERENCE_DATA to its folder")
    return path


def run_process(*arguments, **options):
    """Run the command line in a process of its own."""
    command = [*CAMSTUDY, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)

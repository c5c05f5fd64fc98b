"""Runs each cmocka program of tests/unit, from the build that is being tested."""

import os
import subprocess
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]
BUILD = Path(os.environ.get("FIRESTEEL", TESTS.parent / "build" / "firesteel")).parent


@pytest.mark.parametrize("name", sorted(source.stem for source in (TESTS / "unit").rglob("*_test.c")))
def test_every_case_of_the_program_passes(name, tmp_path):
    program = (BUILD / "tests" / name).resolve()
    result = subprocess.run([program], cwd=tmp_path, capture_output=True, text=True, errors="replace", timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr

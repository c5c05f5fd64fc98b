"""The installed libraries, as a program outside the project uses them. FIRESTEEL_PREFIX names the installation."""

import os
import re
import subprocess
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples" / "c"
PREFIX = Path(os.environ["FIRESTEEL_PREFIX"])
LIBRARIES = next(PREFIX.rglob("libfiresteel.a")).parent
SUMS = "0\t334\t166833\n1\t333\t166167\n2\t333\t166500\n"


def output(*command, **environment):
    return subprocess.run(
        command, env={**os.environ, **environment}, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def test_cmake_builds_the_examples(tmp_path):
    output("cmake", "-S", EXAMPLES, "-B", tmp_path, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={PREFIX}")
    output("ninja", "-C", tmp_path)
    assert output(tmp_path / "sql") == SUMS
    assert output(tmp_path / "collatz") == "350\t1\n339\t1\n337\t1\n"


def test_pkg_config_builds_an_example(tmp_path):
    flags = output("pkg-config", "--cflags", "--libs", "firesteel", PKG_CONFIG_PATH=str(LIBRARIES / "pkgconfig"))
    output(
        "cc", "-std=c99", "-Wall", "-Wpedantic", "-Werror", EXAMPLES / "sql.c", "-o", tmp_path / "sql", *flags.split()
    )
    assert output(tmp_path / "sql", LD_LIBRARY_PATH=str(LIBRARIES)) == SUMS


@pytest.mark.parametrize(("library", "table"), [("libfiresteel.so", "--dynamic"), ("libfiresteel.a", "--extern-only")])
def test_a_library_defines_the_header_and_nothing_else(library, table):
    declared = set(re.findall(r"FST_API[^(;#]*\b(fst_\w+)\(", (PREFIX / "include" / "firesteel.h").read_text()))
    assert set(re.findall(r" [A-Z] (\S+)", output("nm", "--defined-only", table, LIBRARIES / library))) == declared

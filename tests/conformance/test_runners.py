"""The runners of golden files and of docstrings count right answers as right, and wrong ones as wrong."""

import json
import os
import subprocess
import sys

import pytest
from sql_script import FIRESTEEL

OVERFLOW = 'org.apache.spark.SparkArithmeticException\n{\n  "errorClass" : "ARITHMETIC_OVERFLOW"\n}'
PAIR = "SELECT * FROM VALUES ('b'), ('a') t(s)"


def run(runner, folder, *arguments, program=FIRESTEEL):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(folder), *sys.path]), "FIRESTEEL": str(program)}
    command = [sys.executable, "-m", f"conformance.{runner}", *arguments]
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=600)
    return result.returncode, result.stdout.splitlines()


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def write_results(path, *statements):
    sections = "-- !query\n{}\n-- !query schema\n{}\n-- !query output\n{}\n\n\n"
    write(path, "-- A heading\n" + "".join(sections.format(*statement) for statement in statements))


def test_golden_statements_are_compared_by_schema_rows_order_and_condition(tmp_path):
    right = [
        (f"CREATE TABLE t USING parquet AS {PAIR}", "struct<>", ""),
        ("SELECT 'never closed", "struct<>", 'a.ParseException\n{\n  "errorClass" : "PARSE_SYNTAX_ERROR"\n}'),
        ("SELECT * FROM t", "struct<s:string>", "a\nb"),
        (f"{PAIR} ORDER BY s DESC", "struct<s:string>", "b\na"),
        ("SELECT 2147483647 + 1", "struct<>", OVERFLOW),
        ("SELECT 2147483647 + 1", "struct<>", "java.lang.ArithmeticException\ninteger overflow"),
    ]
    wrong = [
        (PAIR, "struct<s:string>", "a\nc"),
        (PAIR, "struct<other:string>", "a\nb"),
        (f"{PAIR} ORDER BY s DESC", "struct<s:string>", "a\nb"),
        ("SELECT 1 / 0 AS x", "struct<x:double>", ""),
        ("SELECT 1 / 0", "struct<>", OVERFLOW),
        ("SELECT 1", "struct<>", OVERFLOW),
        ("DROP TABLE nothing", "struct<>", ""),
    ]
    write_results(tmp_path / "one.sql.out", *right, *wrong)
    assert run("golden", tmp_path, ".") == (
        0,
        [
            *(f"FAILED one #{number}" for number in range(7, 14)),
            "Statements that return rows: 2 of 6 (33.3%)",
            "Statements that must fail: 3 of 5 (60.0%)",
            "Other statements: 1 of 2 (50.0%)",
            "Files: 1, of which 0 crashed or hung",
        ],
    )


def test_golden_files_take_settings_from_their_folder_their_input_and_the_index(tmp_path):
    write_results(tmp_path / "results/nonansi/lenient.sql.out", ("SELECT 1 / 0 AS x", "struct<x:double>", "NULL"))
    write(tmp_path / "inputs/base.sql", "--SET spark.sql.session.timeZone=+01:00,my.word=a=b\n")
    write(tmp_path / "inputs/zoned.sql", "--IMPORT base.sql\n")
    zoned = "SELECT timestamp_seconds(0) t, '${my.word}' w", "struct<t:timestamp,w:string>", "1970-01-01 01:00:00\ta=b"
    write_results(tmp_path / "results/zoned.sql.out", zoned)
    given = [("SELECT 0 AS n", "struct<n:int>", "wrong"), ("SELECT n + ${my.step} AS n FROM v", "struct<n:int>", "3")]
    write_results(tmp_path / "results/indexed.sql.out", *given)
    entry = {"setup": ["CREATE TEMPORARY VIEW v AS SELECT 1 AS n"], "settings": {"my.step": "2"}, "skip": [1]}
    write(tmp_path / "index.json", json.dumps({"indexed": entry}))
    write_results(tmp_path / "results/unwanted.sql.out", ("SELECT 0 AS n", "struct<n:int>", "wrong"))
    assert run("golden", tmp_path, ".", "-x", "unw*")[1][0] == "Statements that return rows: 3 of 3 (100.0%)"


def test_an_engine_that_dies_fails_the_golden_run_and_all_of_its_file(tmp_path):
    write_results(tmp_path / "one.sql.out", ("SELECT 1 AS n", "struct<n:int>", "1"))
    status, lines = run("golden", tmp_path, ".", program="/bin/false")
    assert (status, lines[1]) == (1, "Statements that return rows: 0 of 1 (0.0%)")


@pytest.mark.parametrize("runner", ["golden", "doctests"])
def test_a_selection_of_nothing_is_refused(tmp_path, runner):
    assert run(runner, tmp_path, "nothing") == (2, [])


def test_each_docstring_has_its_own_session_and_counts_once(tmp_path):
    examples = {
        "a_makes_a_view": [">>> spark.range(3).createTempView('v')", ">>> spark.table('v')", "DataFrame[id: ...]"],
        "b_does_not_see_it": [">>> spark.catalog.tableExists('v')", "False"],
        "c_has_one_wrong_example": [">>> spark.range(3).count()", "3", ">>> spark.range(3).count()", "4"],
        "d_is_skipped": [">>> spark.range(3).count()  # doctest: +SKIP", "4"],
        "e_has_no_example": ["Only words."],
    }
    write(tmp_path / "sample.py", "".join(f"def {name}(): {chr(10).join(text)!r}\n" for name, text in examples.items()))
    assert run("doctests", tmp_path, "--module", "sample") == (
        0,
        ["FAILED sample.c_has_one_wrong_example", "Docstrings: 2 of 3 (66.7%); 0 crashed or hung"],
    )

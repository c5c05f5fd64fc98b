"""Runs a folder of Spark's golden SQL files, and counts the statements that give the recorded result.

The folder is Spark's sql/core/src/test/resources/sql-tests, with results/NAME.sql.out and inputs/NAME.sql, or just a
folder of NAME.sql.out files. The statements and their results come from the .sql.out file, and its settings from the
`--SET` lines of the input. An optional index.json gives each NAME further "settings", "setup" statements for the tables
that Spark's harness creates in Scala, and the numbers of statements to "skip", counted from 1. Those are still run.

Each file runs twice: through `firesteel sql`, which prints rows in the format of the golden files, and through Spark
Connect, which gives schemas. The status is 1 only if the engine crashes or hangs.
"""

import argparse
import json
import logging
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from pyspark.errors import PySparkException
from sql_script import ASSIGNMENT, FIRESTEEL, MARKER, is_ordered

from conformance.harness import TIME_LIMIT, EngineFault, matches, new_session, share

# What Spark's harness sets for every file, and for the files of some folders.
SETTINGS = {"spark.master": "local[2]", "spark.sql.session.timeZone": "America/Los_Angeles"}
FOLDER_SETTINGS = {
    "nonansi": {"spark.sql.ansi.enabled": "false"},
    "postgreSQL": {"spark.sql.legacy.interval.enabled": "true"},
    "timestampNTZ": {"spark.sql.timestampType": "TIMESTAMP_NTZ"},
}

ROWS, ERRORS, COMMANDS = KINDS = "Statements that return rows", "Statements that must fail", "Other statements"
NO_COLUMNS = "struct<>"
ERROR = re.compile(r"^\[([A-Z_0-9.]+)\] (?:.*\n)+?  at (\d+)\.sql, line", re.MULTILINE)


@dataclass
class Golden:
    text: str
    schema: str
    output: str

    @property
    def kind(self):
        if re.match(r"(\w+\.)+\w*(Exception|Error)\b", self.output):
            return ERRORS
        return COMMANDS if self.schema == NO_COLUMNS or ASSIGNMENT.match(self.text) else ROWS

    @property
    def condition(self):
        """None for a bare Java exception."""
        found = re.search(r'"errorClass" : "([^"]+)"', self.output)
        return found and found[1]


@dataclass
class Answer:
    schema: str | None
    output: str
    condition: str | None


def read_golden(path):
    text = path.read_bytes().decode(errors="replace")
    _, *parts = re.split(r"^-- !query.*\n", text, flags=re.MULTILINE)
    triples = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    return [Golden(query.strip(), schema.strip(), output.rstrip()) for query, schema, output in triples]


def input_settings(inputs, name):
    """A file that sets nothing has the settings of those that it imports."""
    path = inputs / name
    script = path.read_text(encoding="utf-8") if path.exists() else ""
    pairs = [pair for line in re.findall(r"^--SET (.*)", script, re.MULTILINE) for pair in line.split(",")]
    own = {key.strip(): value.strip() for key, _, value in (pair.partition("=") for pair in pairs)}
    imported = [input_settings(inputs, other) for other in re.findall(r"^--IMPORT (\S+)", script, re.MULTILINE)]
    return own or {key: value for settings in imported for key, value in settings.items()}


def print_rows(statements):
    """What each statement prints, and the condition of each that fails, by its number."""
    settings = {"hive.metastore.uris": "", "hive.cli.errors.ignore": "true", **SETTINGS}
    options = [word for key, value in settings.items() for word in ("--conf", f"{key}={value}")]
    with tempfile.TemporaryDirectory() as folder:
        # In a file of its own, a statement with an open quote or comment cannot swallow the next.
        for number, statement in enumerate(statements):
            Path(folder, f"{number}.sql").write_bytes(statement.encode())
        script = "".join(f"SOURCE {number}.sql; SELECT '{MARKER}';\n" for number in range(len(statements)))
        Path(folder, "all.sql").write_text(script, encoding="utf-8")
        command = [FIRESTEEL, "sql", "-S", *options, "-f", "all.sql"]
        try:
            result = subprocess.run(command, cwd=folder, capture_output=True, timeout=TIME_LIMIT)
        except subprocess.TimeoutExpired as expired:
            raise EngineFault(f"no answer within {TIME_LIMIT} s") from expired
    outputs = result.stdout.decode(errors="replace").split(MARKER + "\n")[:-1]
    errors = result.stderr.decode(errors="replace")
    if result.returncode != 0 or len(outputs) != len(statements):
        raise EngineFault(f"status {result.returncode} at statement {len(outputs)}: {errors[-500:]}")
    return outputs, {int(number): condition for condition, number in ERROR.findall(errors)}


def schema_of(session, statement):
    """A command runs here too, so that the later statements find its tables."""
    try:
        return session.sql(statement).schema.simpleString()
    except PySparkException:
        return None


def run(statements):
    outputs, conditions = print_rows(statements)
    with new_session(SETTINGS) as session:
        schemas = [schema_of(session, statement) for statement in statements]
    return [Answer(schemas[at], output.rstrip(), conditions.get(at)) for at, output in enumerate(outputs)]


def difference(golden, answer):
    """None if the answer is right."""
    if golden.kind == ERRORS:
        is_right = answer.condition and golden.condition in (None, answer.condition)
        return None if is_right else f"expected {golden.condition or 'an error'}, got {answer.condition or 'no error'}"
    if answer.condition:
        return f"got {answer.condition}"
    if golden.kind == ROWS and answer.schema != golden.schema:
        return f"expected {golden.schema}\ngot      {answer.schema}"
    expected, got = golden.output.split("\n"), answer.output.split("\n")
    if sorted_lines(expected) != sorted_lines(got):
        return f"expected:\n{golden.output}\ngot:\n{answer.output}"
    if is_ordered(golden.text) and expected != got:
        return f"the order differs; expected:\n{golden.output}\ngot:\n{answer.output}"
    return None


def sorted_lines(lines):
    """Spark trims the end of the whole output, so which row loses its blanks depends on the order."""
    return sorted(filter(None, map(str.rstrip, lines)))


def check_file(suite, results, name, entry):
    """Yields each statement that counts, with its number and its difference."""
    goldens, settings = read_golden(results / f"{name}.sql.out"), {}
    for folder in Path(name).parts[:-1]:
        settings |= FOLDER_SETTINGS.get(folder, {})
    settings |= input_settings(suite / "inputs", f"{name}.sql") | entry.get("settings", {})
    # If a setting is refused, only the statements that depend on it fail.
    setup = [*(f"SET {key}={value}" for key, value in settings.items()), *entry.get("setup", [])]
    answers = run([*setup, *(golden.text for golden in goldens)])[len(setup) :]
    for number, (golden, answer) in enumerate(zip(goldens, answers, strict=True), 1):
        if number not in entry.get("skip", []):
            yield number, golden, difference(golden, answer)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", type=Path)
    parser.add_argument("patterns", nargs="*", default=["*"], help="of the files to run, such as 'subquery/*'")
    parser.add_argument("-x", "--exclude", action="append", default=[], help="a pattern of files not to run")
    parser.add_argument("-v", "--verbose", action="store_true", help="show each difference")
    arguments = parser.parse_intermixed_args()
    suite = arguments.suite.resolve()
    results = suite / "results" if (suite / "results").is_dir() else suite
    index = json.loads((suite / "index.json").read_bytes()) if (suite / "index.json").exists() else {}
    names = sorted(str(path.relative_to(results)).removesuffix(".sql.out") for path in results.rglob("*.sql.out"))
    names = [name for name in names if matches(name, arguments.patterns) and not matches(name, arguments.exclude)]
    if not names:
        parser.error(f"no .sql.out file under {results} matches")
    logging.disable(logging.CRITICAL)

    passed, total, faults = Counter(), Counter(), 0
    for name in names:
        entry = index.get(name, {})
        try:
            outcomes = list(check_file(suite, results, name, entry))
        except EngineFault as fault:
            print(f"{name}: {fault}")
            faults += 1
            goldens = enumerate(read_golden(results / f"{name}.sql.out"), 1)
            total.update(golden.kind for number, golden in goldens if number not in entry.get("skip", []))
            continue
        for number, golden, found in outcomes:
            total[golden.kind] += 1
            passed[golden.kind] += not found
            if found:
                print(f"FAILED {name} #{number}" + (f"\n{golden.text}\n{found}\n" if arguments.verbose else ""))
    for kind in KINDS:
        print(f"{kind}: {share(passed[kind], total[kind])}")
    print(f"Files: {len(names)}, of which {faults} crashed or hung")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

"""Runs the SQL scripts under tests/sql and compares the answers. As a program, it takes files or folders.

A script is a series of cases. A case starts with `-- case: WHAT IT SHOWS` and ends at a blank line. The first may be
`-- setup` instead, for the tables that the others share. A statement outside a case is refused. The cases of a script
run in order in one process, with a new warehouse, in UTC, so a case sees the tables and settings of those before it.

A statement ends with `;` at the end of a line. It is followed by its rows, each as `--> a<TAB>b`, or by its error, as
`--! CONDITION`. The answers are Spark's: tests/spark/record_answers.py writes them. Rows are compared sorted unless the
statement orders them, and what `SET key=value` prints is ignored.
"""

import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

FIRESTEEL = Path(os.environ.get("FIRESTEEL", Path(__file__).parent.parent / "build" / "firesteel")).resolve()
# What `make test-harsh` adds to every session, as KEY=VALUE words.
HARSH_SETTINGS = os.environ.get("FIRESTEEL_CONF", "").split()
SETTINGS = ["spark.sql.session.timeZone=UTC", "hive.cli.errors.ignore=true"]
SETUP = "setup"
HEADING = re.compile(rf"-- (?:case: (\S.*)|({SETUP}))")
MARKER = "-=- end of statement -=-"
ORDERED = re.compile(r"order\s+by|^\s*(desc|show\s+create|explain)", re.IGNORECASE)
ASSIGNMENT = re.compile(r"\s*set\s+\S+\s*=", re.IGNORECASE)
ERROR = re.compile(r"^(\[([A-Z_0-9.]+)\] (?:.*\n)+?)  at script\.sql, line (\d+),", re.MULTILINE)


@dataclass
class Statement:
    case: str
    line: int
    text: str = ""
    answer: list = field(default_factory=list)


def case_id(name):
    """The name as one word, which `pytest -k` can select."""
    return "_".join(re.findall(r"\w+", name.replace("'", "")))


def parse(script, path="script"):
    """The script's statements. Raises ValueError for one without a name, and for a name that is not of one case."""
    statements, headings, case, is_open = [], {}, None, False
    for number, line in enumerate(script.split("\n"), 1):
        if is_open:
            statements[-1].text += line + "\n"
            is_open = not line.rstrip().endswith(";")
        elif line.startswith(("-->", "--!")):
            statements[-1].answer.append(line)
        elif heading := HEADING.fullmatch(line):
            case = case_id(heading[1] or heading[2])
            if case in headings:
                raise ValueError(f"{path}:{number}: line {headings[case]} has the same name")
            headings[case] = number
        elif not line.strip():
            case = None
        elif not line.startswith("--"):
            if not case:
                raise ValueError(f"{path}:{number}: the statement needs a line `-- case: WHAT IT SHOWS` above it")
            statements.append(Statement(case, number, line + "\n"))
            is_open = not line.rstrip().endswith(";")
    for case in headings.keys() - {statement.case for statement in statements}:
        raise ValueError(f"{path}:{headings[case]}: the case has no statement")
    for statement in statements:
        if statement.case == SETUP and statement.answer:
            raise ValueError(f"{path}:{statement.line}: a statement with an answer belongs in a named case")
    return statements


def read(path):
    return parse(path.read_bytes().decode(), path)


def cases(path):
    return list(dict.fromkeys(statement.case for statement in read(path) if statement.case != SETUP))


def execute(statements, settings):
    options = [word for setting in SETTINGS + settings for word in ("--conf", setting)]
    with tempfile.TemporaryDirectory() as folder:
        script = "".join(f"{statement.text}SELECT '{MARKER}';\n" for statement in statements)
        Path(folder, "script.sql").write_text(script, encoding="utf-8")
        command = [FIRESTEEL, "sql", "-S", "--master", "local[2]", *options, "-f", "script.sql"]
        result = subprocess.run(command, cwd=folder, capture_output=True, timeout=600)
    return result.returncode, result.stdout.decode(errors="replace"), result.stderr.decode(errors="replace")


def is_ordered(text):
    """An ORDER BY in parentheses belongs to a subquery or a window, and leaves the order of the result open."""
    replaced = 1
    while replaced:
        text, replaced = re.subn(r"\([^()]*\)", "", text)
    return ORDERED.search(text)


def answer_lines(statement, output):
    rows = [] if ASSIGNMENT.match(statement.text) else output.split("\n")[:-1]
    return [f"--> {row}" if row else "-->" for row in rows]


def differences_by_case(path, settings=()):
    """For each case, a description of each of its statements whose answer is not the expected one."""
    statements = read(path)
    status, output, errors = execute(statements, [*HARSH_SETTINGS, *settings])
    outputs = output.split(MARKER + "\n")[:-1]
    failures = {int(line): (condition, message) for message, condition, line in ERROR.findall(errors)}
    found, first_line = {statement.case: [] for statement in statements}, 1
    for statement, printed in zip(statements, outputs, strict=False):
        lines = range(first_line, first_line + statement.text.count("\n"))
        first_line = lines.stop + 1
        condition, message = next((failures[line] for line in lines if line in failures), (None, ""))
        actual = [f"--! {condition}"] if condition else answer_lines(statement, printed)
        arrange = list if is_ordered(statement.text) else sorted
        if arrange(actual) != arrange(statement.answer):
            expected, got = "\n".join(statement.answer), "\n".join(actual)
            found[statement.case].append(describe(path, statement, f"expected:\n{expected}\ngot:\n{got}\n{message}"))
    if status != 0 or len(outputs) < len(statements):
        # A sanitizer may fail the process after its last statement.
        last, *not_run = statements[len(outputs) :] or statements[-1:]
        found[last.case].append(describe(path, last, f"ended with status {status}:\n{errors[-3000:]}"))
        for statement in not_run:
            found[statement.case].append(f"{path}:{statement.line}: not run, because line {last.line} ended the script")
    return found


def describe(path, statement, outcome):
    return f"{path}:{statement.line}: {statement.case}\n{statement.text}{outcome}"


def differences(path, settings=()):
    return [difference for found in differences_by_case(path, settings).values() for difference in found]


def main():
    arguments = [Path(argument) for argument in sys.argv[1:]]
    paths = [path for given in arguments for path in (sorted(given.rglob("*.sql")) if given.is_dir() else [given])]
    found = [difference for path in paths for difference in differences(path)]
    print(*found, f"{len(paths)} scripts, {len(found)} differences", sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())

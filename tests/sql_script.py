"""Runs the SQL scripts under tests/sql and compares the answers. As a program, it takes files or folders.

A statement ends with `;` at the end of a line. It is followed by its rows, each as `--> a<TAB>b`, or by its error, as
`--! CONDITION`. The answers are Spark's. Rows are compared sorted unless the statement orders them, and what
`SET key=value` prints is ignored. Each script has a new warehouse, in UTC.
"""

import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

FIRESTEEL = Path(os.environ.get("FIRESTEEL", Path(__file__).parent.parent / "build" / "firesteel")).resolve()
SETTINGS = ["spark.sql.session.timeZone=UTC", "hive.cli.errors.ignore=true"]
MARKER = "-=- end of statement -=-"
ORDERED = re.compile(r"order\s+by|^\s*(desc|show\s+create|explain)", re.IGNORECASE)
ASSIGNMENT = re.compile(r"\s*set\s+\S+\s*=", re.IGNORECASE)
ERROR = re.compile(r"^(\[([A-Z_0-9.]+)\] (?:.*\n)+?)  at script\.sql, line (\d+),", re.MULTILINE)


@dataclass
class Statement:
    line: int
    text: str = ""
    answer: list = field(default_factory=list)


def parse(script):
    statements, is_open = [], False
    for number, line in enumerate(script.split("\n"), 1):
        if line.startswith(("-->", "--!")):
            statements[-1].answer.append(line)
        elif is_open or (line.strip() and not line.startswith("--")):
            if not is_open:
                statements.append(Statement(number))
            statements[-1].text += line + "\n"
            is_open = not line.rstrip().endswith(";")
    return statements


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


def differences(path, settings=()):
    """A description of each statement whose answer is not the expected one."""
    statements = parse(path.read_bytes().decode())
    status, output, errors = execute(statements, [*os.environ.get("FIRESTEEL_CONF", "").split(), *settings])
    outputs = output.split(MARKER + "\n")
    failures = {int(line): (condition, message) for message, condition, line in ERROR.findall(errors)}
    found, first_line = [], 1
    for statement, printed in zip(statements, outputs[:-1], strict=False):
        lines = range(first_line, first_line + statement.text.count("\n"))
        first_line = lines.stop + 1
        condition, message = next((failures[line] for line in lines if line in failures), (None, ""))
        actual = [f"--! {condition}"] if condition else answer_lines(statement, printed)
        arrange = list if is_ordered(statement.text) else sorted
        if arrange(actual) != arrange(statement.answer):
            expected, got = "\n".join(statement.answer), "\n".join(actual)
            found.append(f"{path}:{statement.line}\n{statement.text}expected:\n{expected}\ngot:\n{got}\n{message}")
    if status != 0 or len(outputs) <= len(statements):
        last = statements[min(len(outputs), len(statements)) - 1]
        found.append(f"{path}:{last.line}\n{last.text}ended with status {status}:\n{errors[-3000:]}")
    return found


def main():
    arguments = [Path(argument) for argument in sys.argv[1:]]
    paths = [path for given in arguments for path in (sorted(given.rglob("*.sql")) if given.is_dir() else [given])]
    found = [difference for path in paths for difference in differences(path)]
    print(*found, f"{len(paths)} scripts, {len(found)} differences", sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())

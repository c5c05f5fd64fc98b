"""Runs random queries on Firesteel and DuckDB. From tests/: `python -m random_queries.compare FIRST COUNT`."""

import decimal
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
from sql_script import FIRESTEEL, HARSH_SETTINGS, MARKER

from random_queries.generator import TABLE_SIZES, Generator, make_table

QUERIES_PER_ROUND = 100
NUMBER = re.compile(r"-?\d+(\.\d+)?")


def canonical(cells):
    """Decimals are compared by value, because the engines choose different scales."""
    return tuple(decimal.Decimal(cell) if NUMBER.fullmatch(cell) else cell for cell in cells)


def duckdb_answer(connection, query):
    """None for the few shapes that DuckDB cannot run."""
    try:
        rows = connection.execute(query).fetchall()
    except (duckdb.NotImplementedException, duckdb.InternalException):
        return None
    except duckdb.InvalidInputException as error:
        return Counter([str(error)])
    return Counter(canonical("NULL" if cell is None else str(cell) for cell in row) for row in rows)


def second_answer(connection, query, first):
    """DuckDB's optimizer changes a few results. In seeds 343, 767 and 843, Spark gives the unoptimized one."""
    connection.execute("PRAGMA disable_optimizer")
    plain = duckdb_answer(connection, query)
    connection.execute("PRAGMA enable_optimizer")
    if plain is None or plain == first:
        return first
    print(f"DuckDB answers otherwise without its optimizer, and that answer counts: {query}", flush=True)
    return plain


def firesteel_answers(folder, queries, settings):
    views = [f"CREATE TEMPORARY VIEW {name} USING parquet OPTIONS (path '{name}.parquet');" for name in TABLE_SIZES]
    script = " ".join(views) + "".join(f"{query}; SELECT '{MARKER}';\n" for query in queries)
    (folder / "script.sql").write_text(script, encoding="utf-8")
    settings = ["hive.cli.errors.ignore=true", *HARSH_SETTINGS, *settings]
    options = [word for setting in settings for word in ("--conf", setting)]
    command = [FIRESTEEL, "sql", "-S", "--master", "local[2]", *options, "-f", "script.sql"]
    result = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=600)
    errors = {int(line) - 1: text for text, line in re.findall(r"(.*)\n  at script.sql, line (\d+)", result.stderr)}
    printed = result.stdout.split(MARKER + "\n")[:-1]
    answers = [Counter(canonical(line.split("\t")) for line in text.split("\n")[:-1]) for text in printed]
    answers = [errors.get(number, answer) for number, answer in enumerate(answers)]
    return answers + ([f"status {result.returncode}: {result.stderr[-2000:]}"] if result.returncode else [])


def run_round(seed, settings=()):
    """How many queries agreed, and a description of each that did not."""
    source = random.Random(seed)
    with tempfile.TemporaryDirectory() as name, duckdb.connect(config={"threads": 1}) as connection:
        for table_name, rows in TABLE_SIZES.items():
            path = Path(name, f"{table_name}.parquet")
            pq.write_table(make_table(source, rows), path, row_group_size=source.choice([4, 100]))
            connection.read_parquet(str(path)).create(table_name)
        generator = Generator(source)
        queries = [generator.statement() for _ in range(QUERIES_PER_ROUND)]
        agreed, differences = 0, []
        for query, ours in zip(queries, firesteel_answers(Path(name), queries, settings), strict=False):
            theirs = duckdb_answer(connection, query)
            if theirs is not None and ours != theirs:
                theirs = second_answer(connection, query, theirs)
            if isinstance(ours, str):
                differences.append(f"seed {seed}: {query}\n  {ours}")
            elif theirs is not None and ours != theirs:
                differences.append(f"seed {seed}: {query}\n  extra {ours - theirs}\n  missing {theirs - ours}")
            agreed += ours == theirs
        return agreed, differences


def main():
    first, count, *settings = sys.argv[1:]
    agreed = differed = 0
    for seed in range(int(first), int(first) + int(count)):
        same, differences = run_round(seed, settings)
        agreed, differed = agreed + same, differed + len(differences)
        print(*differences, sep="\n", end="\n" if differences else "", flush=True)
    print(f"{agreed} agreed, {differed} differed")
    return 1 if differed else 0


if __name__ == "__main__":
    sys.exit(main())

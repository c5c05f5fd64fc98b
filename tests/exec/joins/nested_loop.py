"""Compares joins that search by an index with their plain twin, the nested loop (spark.firesteel.joinIndex=never).

Each function takes the `firesteel` fixture, statements that make the tables, and a list of queries, and runs them all
in one process. `settings` are KEY=VALUE words.
"""

import re
from collections import Counter
from dataclasses import dataclass

from sql_script import ERROR, HARSH_SETTINGS, MARKER

ALWAYS, AUTO, NEVER = (f"spark.firesteel.joinIndex={choice}" for choice in ("always", "auto", "never"))
SPILL = "spark.firesteel.spill=always"
BYTES = "spark.firesteel.executor=bytes"
OPTIMIZED = "spark.firesteel.optimizer=true"
NO_ANSI = "spark.sql.ansi.enabled=false"

# Each gives the columns `id` of the tables `a` and `b`, which `every_join_type` names.
JOIN_TYPES = {
    "inner": "SELECT a.id, b.id FROM {a} JOIN {b} ON {condition}",
    "left": "SELECT a.id, b.id FROM {a} LEFT JOIN {b} ON {condition}",
    "right": "SELECT a.id, b.id FROM {a} RIGHT JOIN {b} ON {condition}",
    "full": "SELECT a.id, b.id FROM {a} FULL JOIN {b} ON {condition}",
    "semi": "SELECT a.id FROM {a} LEFT SEMI JOIN {b} ON {condition}",
    "anti": "SELECT a.id FROM {a} LEFT ANTI JOIN {b} ON {condition}",
    "exists": "SELECT a.id, EXISTS (SELECT 1 FROM {b} WHERE {condition}) FROM {a}",
    "scalar": "SELECT a.id, (SELECT sum(b.id) FROM {b} WHERE {condition}) FROM {a}",
}


@dataclass
class Answer:
    rows: list[str]  # sorted, with tabs between the values
    error: str | None = None  # the error's class


def every_join_type(condition: str, a: str = "a", b: str = "b") -> list[str]:
    """A query for each type of join of the tables `a` and `b`, which the condition calls a and b."""
    return [query.format(a=f"{a} a", b=f"{b} b", condition=condition) for query in JOIN_TYPES.values()]


def pairs(conditions: list[str], join: str = "JOIN") -> list[str]:
    """A query for each condition, which joins the tables `a` and `b`."""
    return [f"SELECT a.id, b.id FROM a {join} b ON {condition}" for condition in conditions]


def printed(firesteel, setup: str, queries: list[str], settings) -> list[Answer]:
    """What each query prints, in the order in which it is printed. The setup must succeed."""
    statements = [f"{text.strip().rstrip(';')};\nSELECT '{MARKER}';\n" for text in [setup or "SELECT 1", *queries]]
    (firesteel.folder / "script.sql").write_text("".join(statements), encoding="utf-8")
    settings = ["spark.sql.session.timeZone=UTC", "hive.cli.errors.ignore=true", *HARSH_SETTINGS, *settings]
    options = [word for setting in settings for word in ("--conf", setting)]
    result = firesteel.run("sql", "-S", "--master", "local[2]", *options, "-f", "script.sql")
    outputs = result.stdout.split(MARKER + "\n")[:-1]
    last = statements[min(len(outputs), len(queries))]
    assert result.returncode == 0 and len(outputs) == len(statements), f"{last}{result.stderr[-3000:]}"

    failures = {int(line): condition for _, condition, line in ERROR.findall(result.stderr)}
    found, first_line = [], 1
    for statement, output in zip(statements, outputs, strict=True):
        lines = range(first_line, first_line + statement.count("\n"))
        first_line = lines.stop
        error = next((failures[line] for line in lines if line in failures), None)
        found.append(Answer([] if error else output.split("\n")[:-1], error))
    assert not found[0].error, result.stderr[:3000]
    return found[1:]


def answers(firesteel, setup: str, queries: list[str], settings=()) -> list[Answer]:
    return [Answer(sorted(answer.rows), answer.error) for answer in printed(firesteel, setup, queries, settings)]


def difference(query: str, expected: Answer, actual: Answer) -> str:
    if expected.error or actual.error:
        return f"{query}\n  expected {expected.error or 'rows'}, got {actual.error or 'rows'}"
    missing, extra = Counter(expected.rows) - Counter(actual.rows), Counter(actual.rows) - Counter(expected.rows)
    return f"{query}\n  {missing.total()} missing: {list(missing)[:4]}\n  {extra.total()} extra: {list(extra)[:4]}"


def assert_answers(queries: list[str], expected: list[Answer], actual: list[Answer], context: object = "") -> None:
    found = [difference(*case) for case in zip(queries, expected, actual, strict=True) if case[1] != case[2]]
    assert not found, f"{len(found)} of {len(queries)} queries differ {context}\n" + "\n".join(found[:8])


def assert_same(firesteel, setup: str, queries: list[str], settings=(), *, variants=((),), may_fail=False):
    """Asserts that indexes give the nested loop's rows, in any order, or its error class. Returns those answers.

    `settings` hold for both. The indexes run once for each list of further settings in `variants`. A query that fails
    is a mistake in the test, unless `may_fail`.
    """
    expected = answers(firesteel, setup, queries, [*settings, NEVER])
    failed = [f"{answer.error}: {query}" for query, answer in zip(queries, expected, strict=True) if answer.error]
    assert may_fail or not failed, "\n".join(failed[:8])
    for variant in variants:
        actual = answers(firesteel, setup, queries, [*settings, ALWAYS, *variant])
        assert_answers(queries, expected, actual, f"under {[*settings, *variant]}")
    return expected


def indexes(firesteel, setup: str, queries: list[str], settings=()) -> list[str | None]:
    """For each query, the label of the first `index=[label]` in its plan, or None if it has no index."""
    plans = printed(firesteel, setup, [f"EXPLAIN {query}" for query in queries], [ALWAYS, OPTIMIZED, *settings])
    assert not any(plan.error for plan in plans), [plan.error for plan in plans]
    found = [re.search(r"index=\[([^\]]*)\]", "\n".join(plan.rows)) for plan in plans]
    return [match[1] if match else None for match in found]


def assert_same_by_index(label: str, firesteel, setup: str, queries: list[str], settings=(), **options):
    """As `assert_same`, and asserts that each query searches by an index whose label contains `label`."""
    chosen = indexes(firesteel, setup, queries, settings)
    assert [query for query, found in zip(queries, chosen, strict=True) if label not in (found or "")] == []
    return assert_same(firesteel, setup, queries, settings, **options)

"""A model of two small tables, random statements on them, and a search for a serial order that explains a history.

`t` has the columns id, v, any that ALTER added, and the partition column p. `log` has id. Nearly every pair of
statements gives different tables in its two orders, so a lost or half-done one has no explanation.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace

PARTITIONS = range(3)
SETUP = """CREATE TABLE t (id BIGINT, v BIGINT, p INT) USING parquet PARTITIONED BY (p);
    CREATE TABLE log (id BIGINT) USING parquet;
    INSERT INTO t SELECT id, id, id % 3 FROM range(9)"""
READ_ROWS = "SELECT 't', id, v, p FROM t UNION ALL SELECT 'log', id, 0, 0 FROM log"


@dataclass(frozen=True)
class Tables:
    rows: tuple = ()  # (id, v, p), sorted
    log: tuple = ()
    columns: tuple = ()  # those that were added, in order
    properties: frozenset = frozenset()

    def with_rows(self, rows):
        return replace(self, rows=tuple(sorted(rows)))


@dataclass
class Operation:
    """`effect` gives the tables afterwards, or None where the operation cannot have run."""

    text: str
    effect: Callable
    start: float = 0
    end: float = 0
    is_certain: bool = True  # else it was killed, and may or may not have happened


def parse_rows(lines):
    cells = [line.split("\t") for line in lines]
    rows = sorted(tuple(map(int, row[1:])) for row in cells if row[0] == "t")
    return tuple(rows), tuple(sorted(int(row[1]) for row in cells if row[0] == "log"))


def on_rows(change):
    return lambda tables: tables.with_rows(change(tables.rows))


def merged(rows, source):
    known = {row[0] for row in rows}
    changed = [(i, (v * 2 + source[i]) % 1009 if i in source else v, p) for i, v, p in rows]
    return changed + [(i, v, i % 3) for i, v in source.items() if i not in known]


def logged(tables, p, key):
    copied = [(i + key, v, 0) for i, v, q in tables.rows if q == p and i < 9]
    return replace(tables.with_rows([*tables.rows, *copied]), log=tuple(sorted(row[0] for row in copied)))


def random_statement(choices, key):
    """`key` is a multiple of 10 that no other statement has."""
    p, q, k = choices.choice(PARTITIONS), choices.choice(PARTITIONS), choices.randrange(2, 6)
    source = {choices.randrange(9): k, key: k + 1}
    values = ", ".join(f"({i}, {v})" for i, v in source.items())
    statements = [
        (
            f"INSERT INTO t (id, v, p) VALUES ({key}, {k}, {p}), ({key + 1}, {k}, {q})",
            on_rows(lambda rows: [*rows, (key, k, p), (key + 1, k, q)]),
        ),
        (
            f"INSERT OVERWRITE t PARTITION (p = {p}) (id, v) VALUES ({k}, {k}), ({key}, 1)",
            on_rows(lambda rows: [*(row for row in rows if row[2] != p), (k, k, p), (key, 1, p)]),
        ),
        (
            f"INSERT OVERWRITE t (id, v, p) SELECT id, (v * 3 + {k}) % 1009, p FROM t"
            " UNION ALL VALUES (0, 0, 0), (1, 0, 1), (2, 0, 2)",
            on_rows(lambda rows: [(i, (v * 3 + k) % 1009, r) for i, v, r in rows] + [(n, 0, n) for n in PARTITIONS]),
        ),
        (
            f"INSERT OVERWRITE t PARTITION (p = {p}) (id, v) SELECT id, (v * 5 + 1) % 1009 FROM t WHERE p = {p}",
            on_rows(lambda rows: [(i, (v * 5 + 1) % 1009 if r == p else v, r) for i, v, r in rows]),
        ),
        (
            f"UPDATE t SET v = (v * 7 + {k}) % 1009 WHERE id % {k} <> 1",
            on_rows(lambda rows: [(i, (v * 7 + k) % 1009 if i % k != 1 else v, r) for i, v, r in rows]),
        ),
        (
            f"UPDATE t SET p = {q} WHERE p = {p} AND v % 2 = 0",
            on_rows(lambda rows: [(i, v, q if r == p and v % 2 == 0 else r) for i, v, r in rows]),
        ),
        (f"DELETE FROM t WHERE v % {k} = 0", on_rows(lambda rows: [row for row in rows if row[1] % k])),
        (
            f"MERGE INTO t USING (VALUES {values}) s(id, v) ON t.id = s.id"
            " WHEN MATCHED THEN UPDATE SET v = (t.v * 2 + s.v) % 1009"
            " WHEN NOT MATCHED THEN INSERT (id, v, p) VALUES (s.id, s.v, s.id % 3)",
            on_rows(lambda rows: merged(rows, source)),
        ),
        (
            f"FROM (SELECT * FROM t WHERE p = {p} AND id < 9) INSERT INTO t (id, v, p) SELECT id + {key}, v, 0"
            f" INSERT OVERWRITE log SELECT id + {key}",
            lambda tables: logged(tables, p, key),
        ),
        (
            f"ALTER TABLE t ADD COLUMNS (c{key} INT)",
            lambda tables: replace(tables, columns=(*tables.columns, f"c{key}")),
        ),
        (
            f"ALTER TABLE t SET TBLPROPERTIES ('k{key}' = 'set')",
            lambda tables: replace(tables, properties=tables.properties | {f"k{key}"}),
        ),
        (f"TRUNCATE TABLE t PARTITION (p = {p})", on_rows(lambda rows: [row for row in rows if row[2] != p])),
    ]
    return Operation(*choices.choice(statements))


def added_file(row):
    return Operation(f"another program adds {row}", on_rows(lambda rows: [*rows, row]))


def has_serial_order(before, history, after):
    """Whether some order of `history` leads from `before` to `after`, with none before one that had ended."""

    @functools.cache
    def search(tables, left):
        if not left:
            return tables == after
        first_end = min(history[at].end for at in left)
        for at in left:
            operation = history[at]
            if operation.start > first_end:
                continue
            outcomes = [operation.effect(tables)] + ([] if operation.is_certain else [tables])
            if any(outcome is not None and search(outcome, left - {at}) for outcome in outcomes):
                return True
        return False

    return search(before, frozenset(range(len(history))))

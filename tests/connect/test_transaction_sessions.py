"""Transactions in sessions that share an engine, and so its caches."""

import os
import random
from dataclasses import dataclass, field

import pytest
from pyspark.errors import PySparkException


def values(frame):
    return sorted(row[0] for row in frame.collect())


@pytest.fixture
def sessions(spark):
    spark.catalog.clearCache()
    spark.sql("DROP TABLE IF EXISTS t")
    spark.sql("CREATE TABLE t USING parquet AS SELECT 1 AS v")
    return spark.newSession(), spark.newSession()


@pytest.mark.parametrize("end, after", [("COMMIT", [1, 2]), ("ROLLBACK", [1])])
def test_no_shared_cache_gets_uncommitted_rows(sessions, end, after):
    mine, other = sessions
    other.sql("CACHE TABLE t")
    other.sql("CACHE LAZY TABLE frozen OPTIONS ('snapshot' = 'true') AS TABLE t")
    mine.sql("BEGIN")
    mine.sql("INSERT INTO t VALUES (2)")
    doubled = mine.sql("SELECT v * 2 FROM t").cache()
    mine.sql("CACHE TABLE seen OPTIONS ('snapshot' = 'true') AS TABLE t")
    assert (values(mine.table("t")), values(doubled)) == ([1, 2], [2, 4])
    assert (values(other.table("t")), values(other.sql("SELECT v * 2 FROM t"))) == ([1], [2])
    assert {row.name: row.rows for row in other.sql("SHOW CACHES").collect()} == {"default.t": 1, "frozen": 0}
    mine.sql(end)
    assert values(other.table("t")) == values(mine.table("t")) == values(mine.table("seen")) == after
    assert values(doubled) == values(other.sql("SELECT v * 2 FROM t")) == [2 * v for v in after]
    assert values(other.table("frozen")) == [1] and doubled.storageLevel.useMemory


def test_a_rollback_lets_a_query_be_written_to_its_input_again(sessions):
    mine, _ = sessions
    cached = mine.sql("SELECT v + 1 AS v FROM t").cache()
    for end in "ROLLBACK", "COMMIT":
        mine.sql("BEGIN")
        cached.write.insertInto("t", overwrite=True)
        assert values(cached) == values(mine.table("t")) == [2]
        mine.sql(end)
    assert values(cached) == values(mine.table("t")) == [2]


def test_a_dataframe_over_a_path_does_not_conflict_with_its_own_transaction(sessions, tmp_path):
    mine, _ = sessions
    path = str(tmp_path / "rows")
    mine.range(1).write.parquet(path)
    frame = mine.read.parquet(path)
    mine.sql("BEGIN")
    frame.createTempView("rows")
    frame.selectExpr("id + 1 AS id").write.mode("append").parquet(path)
    mine.sql("REFRESH TABLE rows")
    assert values(frame) == [0, 1]
    mine.sql("COMMIT")
    assert values(frame) == values(mine.read.parquet(path)) == [0, 1]


def test_a_failed_write_fails_the_transaction_and_a_question_does_not(sessions):
    mine, _ = sessions
    mine.sql("BEGIN")
    mine.sql("INSERT INTO t VALUES (2)")
    with pytest.raises(PySparkException):
        mine.table("missing")
    assert values(mine.table("t")) == [1, 2]
    with pytest.raises(PySparkException):
        mine.sql("SELECT int(raise_error('no'))").write.insertInto("t")
    with pytest.raises(PySparkException, match="STATE.FAILED"):
        mine.range(1).write.saveAsTable("u")
    with pytest.raises(PySparkException, match="STATE.FAILED"):
        mine.sql("COMMIT")
    mine.sql("INSERT INTO t VALUES (3)")
    assert values(mine.table("t")) == [1, 3]


# ---- A model. A table is a list of (v, d). A step is a table's name with a change of its rows, or with rows read. ----

TABLES = "x", "y"


@dataclass
class Party:
    session: object
    steps: list | None = None  # of its transaction
    disturbed: set = field(default_factory=set)  # the tables that others have changed since it began

    def written(self):
        return {name for name, step in self.steps if callable(step)}

    def read(self, name):
        return sorted(tuple(row) for row in self.session.table(name).collect())


def random_change(choices, name, key, rows):
    """Statements, what they make of any rows, and whether they read the table."""
    d, other = choices.randrange(3), choices.randrange(3)
    v = choices.choice(rows)[0] if rows else -1
    return choices.choice(
        [
            (
                [f"INSERT INTO {name} VALUES ({key}, {d}), ({key}, {other})"],
                lambda r: [*r, (key, d), (key, other)],
                False,
            ),
            ([f"INSERT OVERWRITE {name} VALUES ({key}, {d})"], lambda r: [(key, d)], False),
            (
                [f"INSERT OVERWRITE {name} PARTITION (d = {d}) VALUES ({key})"],
                lambda r: [*(row for row in r if row[1] != d), (key, d)],
                False,
            ),
            ([f"INSERT OVERWRITE {name} SELECT v + 1, d FROM {name}"], lambda r: [(a + 1, b) for a, b in r], True),
            (
                [f"UPDATE {name} SET d = {d} WHERE v = {v}", f"INSERT INTO {name} VALUES ({key}, 0)"],
                lambda r: [*((a, d if a == v else b) for a, b in r), (key, 0)],
                True,
            ),
            (
                [f"DELETE FROM {name} WHERE v = {v}", f"INSERT INTO {name} VALUES ({key}, 1)"],
                lambda r: [*(row for row in r if row[0] != v), (key, 1)],
                True,
            ),
        ]
    )


def replay(tables, party):
    """The tables after its steps, and whether each read of a table that it writes would be the same again."""
    tables, holds = dict(tables), True
    for name, step in party.steps:
        if callable(step):
            tables[name] = sorted(step(tables[name]))
        else:
            holds &= step is None or step == tables[name] or name not in party.written()
    return tables, holds


def commit(tables, party, other):
    after, holds = replay(tables, party)
    read = {name for name, step in party.steps if not callable(step)}
    try:
        party.session.sql("COMMIT")
    except PySparkException as error:
        assert error.getCondition() == "CONCURRENT_WRITE" and read & party.written() & party.disturbed
        return tables
    assert holds
    other.disturbed |= party.written()
    return after


@pytest.mark.parametrize("seed", range(int(os.environ.get("FIRESTEEL_MODEL_SEEDS", 2))))
def test_two_sessions_follow_a_model(sessions, seed):
    choices = random.Random(seed)
    parties = [Party(session) for session in sessions]
    tables = {name: [] for name in TABLES}
    for name in TABLES:
        sessions[0].sql(f"DROP TABLE IF EXISTS {name}")
        sessions[0].sql(f"CREATE TABLE {name} (v INT, d INT) USING parquet PARTITIONED BY (d)")
    sessions[0].sql("CACHE TABLE y")
    for key in range(1000, 70000, 1000):
        party, other = choices.sample(parties, 2)
        name, action = choices.choice(TABLES), choices.random()
        is_alone = party.steps is None
        seen = tables if is_alone else replay(tables, party)[0]
        if action < 0.25 and is_alone:
            party.session.sql("BEGIN")
            party.steps, party.disturbed = [], set()
        elif action < 0.03:
            party.session.sql("ROLLBACK")
            party.steps = None
        elif action < 0.2:
            tables, party.steps = commit(tables, party, other), None
        elif action < 0.45:
            rows = party.read(name)
            assert rows == seen[name] or (not is_alone and name in party.written() & party.disturbed)
            if not is_alone:
                party.steps.append((name, rows))
        else:
            statements, change, reads = random_change(choices, name, key, seen[name])
            for statement in statements:
                party.session.sql(statement)
            if is_alone:
                tables = {**tables, name: sorted(change(tables[name]))}
                other.disturbed.add(name)
            else:
                party.steps += [(name, None)] * reads + [(name, change)]
    for party in parties:
        party.session.sql("ROLLBACK")
        assert {name: party.read(name) for name in TABLES} == tables

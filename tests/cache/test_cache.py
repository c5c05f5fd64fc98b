"""What the caches compute again, and how they explain it."""

import subprocess
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

SETUP = """
    CREATE TABLE t (v INT, day INT) USING parquet PARTITIONED BY (day);
    INSERT INTO t VALUES (1, 1), (2, 2), (3, 3);
    CACHE TABLE b AS SELECT v + 10 AS v, day FROM t;
    CACHE TABLE c AS SELECT v * 2 AS v FROM b;
    CACHE TABLE first AS SELECT sum(v) AS v FROM t WHERE day = 1;
"""
WRITE = "INSERT OVERWRITE t PARTITION (day = 2) VALUES (5)"


def table(lines):
    return [line.split("\t") for line in lines]


def caches(firesteel, statements):
    """The name and state of each cache afterwards."""
    lines = firesteel.sql(f"{statements}; SELECT 'caches'; SHOW CACHES")
    return {row[0]: row[2] for row in table(lines[lines.index("caches") + 1 :])}


@pytest.mark.not_under("optimizer", reason="without partition pruning a cache depends on every partition")
def test_the_log_follows_a_write_down_the_chain(firesteel):
    total, *events = firesteel.sql(f"{SETUP} {WRITE}; SELECT sum(v) FROM c; SHOW CACHE EVENTS")
    refill = "computed the rows of 1 of 3 files, dropped those of 1"
    assert total == "78"
    assert [row[1:] for row in table(events) if row[4] == WRITE] == [
        ["b", "invalidation", "its files have changed", WRITE, "default.t -> b"],
        ["c", "invalidation", "its files have changed", WRITE, "default.t -> b -> c"],
        ["first", "keep", "its files have not changed", WRITE, "default.t -> first"],
        ["b", "refill", refill, WRITE, "default.t -> b"],
        ["c", "refill", refill, WRITE, "default.t -> b -> c"],
    ]


def test_show_caches_gives_the_state_inputs_and_dependents_of_each(firesteel):
    rows = table(firesteel.sql(f"{SETUP} {WRITE}; CACHE LAZY TABLE t OPTIONS ('snapshot' 'true'); SHOW CACHES"))
    assert [row[:5] + row[7:] for row in rows if row[0] in ("b", "default.t")] == [
        ["b", "cache", "stale", "MEMORY_AND_DISK", "3", "1", "default.t", "c"],
        ["default.t", "snapshot", "empty", "MEMORY_AND_DISK", "0", "0", "default.t", "b, c, first"],
    ]


@pytest.mark.not_under("optimizer", reason="without partition pruning a cache depends on every partition")
def test_one_warning_names_the_write_and_the_remedies(firesteel):
    result = firesteel.attempt(f"{SETUP} {WRITE}; SELECT * FROM c; {WRITE}; SELECT * FROM c; SELECT * FROM first")
    (warning,) = result.stderr.splitlines()
    assert WRITE in warning and "default.t -> b -> c" in warning and "snapshot" in warning


@pytest.mark.not_under("optimizer", reason="without partition pruning a cache depends on every partition")
def test_explain_lists_the_caches_that_a_write_can_reach(firesteel):
    def reached(write):
        text = "\n".join(firesteel.sql(f"DROP TABLE IF EXISTS t; {SETUP} EXPLAIN {write}"))
        return [line.split()[0] for line in text.split("Invalidate ==\n")[1].split("\n\n")[0].splitlines()]

    assert reached(WRITE) == ["b", "c"]
    assert reached("INSERT INTO t PARTITION (day = 1) VALUES (5)") == ["b", "c", "first"]
    assert reached("DELETE FROM t WHERE v = 1") == ["b", "c", "first"]


def test_what_removes_a_cache_and_those_built_on_it(firesteel):
    def left(statement):
        return caches(firesteel, f"DROP TABLE IF EXISTS t; DROP TABLE IF EXISTS u; {SETUP} {statement}")

    everything = {"b": "filled", "c": "filled", "first": "filled"}
    assert left("ANALYZE TABLE t COMPUTE STATISTICS; ALTER TABLE t SET TBLPROPERTIES (k = 'v')") == everything
    assert left("REFRESH TABLE t; ALTER TABLE t ADD PARTITION (day = 9)") == everything
    assert left("UNCACHE TABLE b; SELECT * FROM c") == {"c": "filled", "first": "filled"}
    assert left("DROP VIEW b") == left("CREATE OR REPLACE TEMPORARY VIEW b AS SELECT 1") == {"first": "filled"}
    for statement in ("UNCACHE TABLE t", "DROP TABLE t", "ALTER TABLE t ADD COLUMNS (w INT)", "CLEAR CACHE"):
        assert left(statement) == {}
    assert left("CACHE TABLE t; ALTER TABLE t RENAME TO u") == {"default.u": "empty"}
    assert left("CLEAR CACHE; CACHE TABLE t OPTIONS ('storageLevel' 'NONE')") == {}
    assert left("ALTER TABLE t SET LOCATION 'elsewhere'") == dict.fromkeys(everything, "empty")


def test_an_equal_query_finds_the_cache(firesteel):
    *_, hit = firesteel.sql(f"{SETUP} SELECT 10 + X.V AS w, DAY FROM t x; SHOW CACHE EVENTS")
    assert hit.split("\t")[1:3] == ["b", "hit"] and "10 + X.V" in hit


def test_a_comparison_is_found_the_other_way_round(firesteel):
    events = firesteel.sql("""
        CACHE TABLE c AS SELECT * FROM range(9) WHERE id > 8;
        SELECT * FROM range(9) WHERE 8 < id;
        SELECT * FROM range(9) WHERE id > 8 AND 8 <= id - 1;
        SELECT * FROM range(9) WHERE id >= 9;
        SHOW CACHE EVENTS
    """)
    assert [row[2] for row in table(events)] == ["fill", "hit"]


def test_random_values_hold_still(firesteel):
    first, second = firesteel.sql("CACHE TABLE r AS SELECT uuid(), rand(), now(); SELECT * FROM r; SELECT * FROM r")
    assert first == second


def test_a_failed_fill_leaves_no_view(firesteel):
    result = firesteel.attempt(
        "CACHE TABLE bad AS SELECT 1 / id FROM range(2); SHOW VIEWS; SHOW CACHES",
        *("--hiveconf", "hive.cli.errors.ignore=true"),
    )
    assert result.stdout == "" and "DIVIDE_BY_ZERO" in result.stderr


def test_a_snapshot_outlives_its_table(firesteel):
    lines = firesteel.sql(f"""{SETUP}
        CACHE LAZY TABLE kept OPTIONS ('snapshot' 'true') AS SELECT sum(v) FROM t;
        DROP TABLE t;
        SELECT * FROM kept
    """)
    assert lines == ["6"]


def test_a_row_change_reads_the_files_and_not_a_snapshot_of_them(firesteel):
    lines = firesteel.sql(f"""{SETUP}
        CACHE TABLE t OPTIONS ('snapshot' 'true');
        INSERT INTO t VALUES (4, 1);
        UPDATE t SET v = v * 10 WHERE day = 1;
        SELECT sum(v) FROM t;
        UNCACHE TABLE t;
        SELECT sum(v) FROM t
    """)
    assert lines == ["6", "55"]


def test_a_write_to_a_partitions_own_folder_reaches_the_table(firesteel):
    (firesteel.folder / "far").mkdir()
    pq.write_table(pa.table({"v": pa.array([7], pa.int32())}), firesteel.folder / "far" / "a.parquet")
    lines = firesteel.sql(f"""{SETUP}
        ALTER TABLE t ADD PARTITION (day = 4) LOCATION '{firesteel.folder}/far';
        SELECT max(v) FROM b;
        INSERT OVERWRITE DIRECTORY 'far' USING parquet SELECT 8 AS v;
        SELECT max(v) FROM b
    """)
    assert lines == ["17", "18"]


def test_levels_decide_what_happens_to_rows_that_do_not_fit(firesteel):
    firesteel.sql(
        "CREATE TABLE t USING parquet PARTITIONED BY (day) AS SELECT id, id DIV 200000 AS day FROM range(4000000)"
    )
    far = 1 << 40  # so that no column can be narrowed
    for options, event in (
        ("'storageLevel' 'MEMORY_AND_DISK'", "spill"),
        ("'storageLevel' 'MEMORY_ONLY'", "eviction"),
        ("'storageLevel' 'MEMORY_ONLY', 'snapshot' 'true'", "spill"),
    ):
        total, *events = firesteel.sql(
            f"""CACHE TABLE wide OPTIONS ({options}) AS
                SELECT id + {far} AS a, id + 1 - {far} AS b, id + 2 + {far} AS c, id + 3 - {far} AS d FROM t;
                SELECT sum(a + b + c + d) FROM wide; SHOW CACHE EVENTS""",
            *("--driver-memory", "96m"),
        )
        kinds = [row[2] for row in table(events)]
        assert total == str(4 * sum(range(4000000)) + 6 * 4000000)
        assert kinds[:3] == ["fill", event, "refill" if event == "eviction" else "hit"]
        assert "computed all rows" not in events[2]


@pytest.mark.not_under("executor", reason="a block that arrives as bytes keeps a header in memory")
def test_disk_only_keeps_nothing_in_memory(firesteel):
    (row,) = table(
        firesteel.sql("CACHE TABLE r OPTIONS ('storageLevel' 'disk_only') SELECT * FROM range(9); SHOW CACHES")
    )
    assert row[3:6] == ["DISK_ONLY", "9", "0"] and int(row[6]) > 0


def test_blocks_are_skipped_only_where_no_row_passes(firesteel):
    lines = firesteel.sql("""
        CACHE TABLE r AS SELECT nullif(id, 5) AS n, lpad(id, 4, '0') AS s FROM range(0, 4000, 1, 8);
        SELECT count(*) FROM r WHERE n BETWEEN 499 AND 1000;
        SELECT count(*) FROM r WHERE s >= '3499';
        SELECT s FROM r WHERE n IS NULL
    """)
    assert lines == ["502", "501", "0005"]


def test_the_two_writes_example_prints_the_documented_stock(firesteel):
    example = Path(__file__).parents[2] / "examples" / "two_writes" / "run"
    lines = subprocess.run([example, firesteel.program], capture_output=True, text=True, check=True).stdout.splitlines()
    assert [line.split("\t")[3] for line in lines if line.startswith("stock")] == ["22", "22", "42"]


@pytest.mark.not_under("optimizer", "spill", reason="it reads the events of a pruned cache in memory")
def test_a_refill_finds_new_files_among_many_partitions(firesteel):
    total, *events = firesteel.sql(
        """CREATE TABLE t USING parquet PARTITIONED BY (day) AS SELECT id, id AS day FROM range(0, 3000, 1, 1);
           CACHE TABLE c AS SELECT id FROM t WHERE day % 2 = 1 UNION ALL SELECT -id FROM t WHERE day = 2999;
           INSERT INTO t VALUES (10, 1), (100, 2), (1000, 2999), (10000, 3001);
           SELECT sum(id) FROM c; SHOW CACHE EVENTS"""
    )
    assert total == str(sum(range(1, 2999, 2)) + 10 + 10000)
    assert "computed the rows of 3 of 1503 files" in events[-1]

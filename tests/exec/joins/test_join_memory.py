"""A range join completes although neither side fits in the memory budget."""

import pytest

# Each side is 30 MB. Interval i holds the points 2i and 2i + 1, so half of the intervals have two and half have none.
# Every tenth point is moved out of all intervals.
ROWS = 200_000
TABLES = f"""
    CREATE TEMPORARY VIEW points AS
        SELECT id, IF(id % 10 = 0, -1, id) x, lpad(id, 130, 'p') s FROM range(0, {ROWS}, 1, 8);
    CREATE TEMPORARY VIEW intervals AS
        SELECT id, 2 * id low, 2 * id + 1 high, lpad(id, 130, 'i') s FROM range(0, {ROWS}, 1, 8);"""
CONDITION = "p.x BETWEEN i.low AND i.high AND p.s > i.s"
PAIRS, LONE_POINTS, LONE_INTERVALS = ROWS * 9 // 10, ROWS // 10, ROWS // 2
COUNTS = {
    "INNER": PAIRS,
    "LEFT": PAIRS + LONE_POINTS,
    "RIGHT": PAIRS + LONE_INTERVALS,
    "FULL": PAIRS + LONE_POINTS + LONE_INTERVALS,
    "SEMI": PAIRS,
    "ANTI": LONE_POINTS,
}


@pytest.mark.parametrize("kind", COUNTS)
def test_a_range_join_of_sides_larger_than_the_memory(firesteel, kind):
    query = f"SELECT count(*) FROM points p {kind} JOIN intervals i ON {CONDITION}"
    rows = firesteel.sql(TABLES + query, "--driver-memory", "24m", "--conf", "spark.local.dir=spill")
    assert rows == [str(COUNTS[kind])]
    assert not list(firesteel.folder.glob("spill/*"))


def test_a_build_side_is_not_judged_by_its_compressed_size(firesteel):
    firesteel.sql(
        """CREATE TABLE padded USING parquet OPTIONS (compression 'zstd') AS
           SELECT id, rpad(id, 40000, 'x') s FROM range(1000)"""
    )
    query = "SELECT sum(length(s || r.id % 2)) FROM range(100000) r JOIN padded p ON r.id = p.id"
    assert firesteel.sql(query, "--driver-memory", "32m") == ["40001000"]


def test_the_source_of_a_merge_may_have_rows_too_wide_to_broadcast(firesteel):
    firesteel.sql("CREATE TABLE target USING parquet AS SELECT id, 'old' s FROM range(20000)")
    source = "(SELECT id, rpad(id, 100000, 'x') s FROM range(400)) n"
    merge = f"MERGE INTO target t USING {source} ON t.id = n.id WHEN MATCHED THEN UPDATE SET s = right(n.s, 1)"
    firesteel.sql(merge, "--driver-memory", "32m")
    assert firesteel.sql("SELECT count_if(s = 'x'), count(*) FROM target") == ["400\t20000"]

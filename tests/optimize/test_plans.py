"""What EXPLAIN shows of rewrites, stages and dependencies."""

import re

import pytest

pytestmark = pytest.mark.not_under("optimizer", reason="it reads optimized plans")


@pytest.fixture
def explain(firesteel):
    firesteel.sql(
        """CREATE TABLE sales USING parquet PARTITIONED BY (day) AS
           SELECT id, id % 100 AS shop, id % 7 AS amount, CAST(id % 4 AS INT) AS day FROM range(20000);
           CREATE TABLE shops USING parquet AS SELECT id AS shop, id % 5 AS region FROM range(100)"""
    )
    return lambda query: "\n".join(firesteel.sql(f"EXPLAIN {query}"))


def test_a_join_with_no_equality_is_a_narrow_product(explain):
    text = explain("SELECT * FROM range(0, 10, 1, 2) a JOIN range(0, 9, 1, 3) b ON a.id < b.id")
    assert re.search(r"Cartesian 2 x 3.*\[6 partitions\]\n.*narrow \(i / 3\).*\n.*narrow \(i % 3\)", text)
    assert "wide" not in text


def test_an_outer_join_with_no_equality_broadcasts(explain):
    text = explain("SELECT * FROM range(10) a LEFT JOIN range(9) b ON a.id < b.id")
    assert "broadcast" in text and "Cartesian 2 x 1" in text and "wide" not in text


def test_an_aggregate_is_a_wide_dependency(explain):
    assert "wide: stage 1" in explain("SELECT shop, sum(amount) FROM sales GROUP BY shop")


def test_conditions_reach_both_scans_and_the_small_table_is_the_build_side(explain):
    text = explain("SELECT sum(amount) FROM shops s, sales t WHERE s.shop = t.shop AND s.shop < 1 + 2")
    assert len(re.findall(r"Scan .*shop#\d+ < 3", text.split("== Stages")[0])) == 2
    assert re.search(r"join table\n.*shops", text)


def test_only_the_chosen_partitions_are_read(firesteel, explain):
    for path in (firesteel.warehouse / "sales" / "day=0").glob("*.parquet"):
        path.write_bytes(b"not Parquet at all")
    assert firesteel.sql("SELECT count(*) FROM sales WHERE day + 1 IN (2, 3)") == ["10000"]
    assert "day=0" in firesteel.error("SELECT sum(amount) FROM sales")


def test_a_repeated_aggregate_is_computed_once(explain):
    query = "WITH t AS (SELECT shop, sum(amount) n FROM sales GROUP BY shop) SELECT * FROM t a JOIN t b USING (n)"
    assert explain(query).count("partial aggregate") == 1


def test_a_long_chain_of_joins(firesteel):
    joins = " ".join(f"JOIN range({n + 3}) t{n} ON t{n}.id = t{n - 1}.id" for n in range(1, 150))
    assert firesteel.sql(f"SELECT count(*) FROM range(3) t0 {joins}") == ["3"]


@pytest.mark.not_under("spill", reason="a spilled join does not broadcast")
def test_explain_analyze_counts_each_operators_rows(explain):
    text = explain("ANALYZE SELECT region, count(*) FROM sales JOIN shops USING (shop) WHERE day = 1 GROUP BY region")
    assert re.search(r"Join inner.*\[5000 rows", text) and re.search(r"Aggregate.*\[5 rows", text)
    assert "broadcast: stage 1" in text


def test_many_buckets_and_many_files_keep_their_rows_in_order(firesteel):
    spread = "SELECT /*+ REPARTITION(700, k) */ id, id % 997 AS k FROM range(0, 20000, 1, 300)"
    firesteel.sql(f"CREATE TABLE spread USING parquet AS SELECT *, spark_partition_id() AS bucket FROM ({spread})")
    rows = [
        tuple(map(int, line.split())) for line in firesteel.sql("SELECT bucket, id, pmod(hash(k), 700) FROM spread")
    ]
    assert rows == sorted(rows) and len({row[1] for row in rows}) == 20000
    assert all(bucket == expected for bucket, _, expected in rows)
    assert firesteel.sql("SELECT max(part) FROM (SELECT spark_partition_id() part FROM spread)") == ["63"]


@pytest.mark.not_under("executor", reason="blocks that other processes hold have no bounds")
def test_a_cache_is_estimated_from_the_bounds_of_its_columns(firesteel):
    lines = firesteel.sql("""CACHE TABLE t AS SELECT id, id % 10 AS digit FROM range(10000);
        EXPLAIN SELECT id FROM t WHERE digit = 3 AND id < 5000""")
    assert any(re.search(r"Stored .*\(about (49|50)\d rows\)", line) for line in lines), lines


def test_an_unread_left_join_to_unique_keys_is_dropped(explain):
    totals = "(SELECT shop, day, sum(amount) n FROM sales GROUP BY shop, day) t"
    assert "Join" not in explain(
        f"SELECT region FROM shops s LEFT JOIN {totals} ON s.shop = t.shop AND day = int(region)"
    )
    assert "Join" in explain(f"SELECT region FROM shops s LEFT JOIN {totals} ON s.shop = t.shop")

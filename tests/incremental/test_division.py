"""How each shape of plan is divided: what a cache and a rerun compute after a change, and that the rows are right."""

import pytest
from night import Night
from sql_script import HARSH_SETTINGS

# Twenty days with one file each, so that states have two spans.
TABLES = """
    CREATE TABLE sales USING parquet PARTITIONED BY (day) AS
        SELECT int(id % 3) AS shop, id AS n, int(id div 6) AS day FROM range(0, 120, 1, 1);
    CREATE TABLE visits USING parquet PARTITIONED BY (day) AS
        SELECT int(id % 4) AS shop, id AS seen, int(id div 2) AS day FROM range(0, 40, 1, 1);
    CREATE TABLE shops USING parquet AS SELECT int(id) AS shop, id % 2 AS region FROM range(0, 3, 1, 1)
"""
OVERWRITE = "INSERT OVERWRITE sales PARTITION (day = 7) SELECT int(id % 2), -id FROM range(0, 5, 1, 1)"
OTHER_CHANGES = [
    "INSERT INTO sales VALUES (2, 1000, 3)",
    "ALTER TABLE sales DROP PARTITION (day = 11)",
    "INSERT INTO sales VALUES (1, 7, 25), (NULL, NULL, NULL)",
    "INSERT OVERWRITE visits PARTITION (day = 4) VALUES (0, 99)",
    "DELETE FROM sales WHERE day IS NULL OR n = 30",
    "INSERT OVERWRITE shops VALUES (0, 5), (1, 5)",
    "TRUNCATE TABLE sales",
    "INSERT INTO sales VALUES (1, 1, 1), (2, 2, 2)",
]

FILES = "reused 19 of 20 files, computed 1"
DAYS = "reused 19 of 20 values of day, computed 1"
RANKED = "(SELECT *, row_number() OVER (PARTITION BY day, shop ORDER BY n) AS r FROM sales)"

# Those whose parts a cache and a rerun keep alike.
MERGED = {
    "another key": ("SELECT shop, sum(n), max(n), avg(n) FROM sales GROUP BY shop", FILES),
    "no key": ("SELECT count(*), min(n) FROM sales", FILES),
    "distinct count": ("SELECT shop, count(DISTINCT n % 5), sum(n) FROM sales GROUP BY shop", FILES),
    "distinct": ("SELECT DISTINCT n % 7 FROM sales", FILES),
    "top": ("SELECT n FROM sales ORDER BY n DESC LIMIT 3", FILES),
    "rollup": ("SELECT shop, n % 2 AS odd, sum(n) FROM sales GROUP BY ROLLUP (shop, n % 2)", FILES),
    "join": ("SELECT region, min(n) FROM sales JOIN shops USING (shop) GROUP BY region", FILES),
    "having and order": ("SELECT shop, sum(n) s FROM sales GROUP BY shop HAVING s > 0 AND shop < 2 ORDER BY s", FILES),
    "joined above": ("SELECT * FROM shops LEFT JOIN (SELECT shop, sum(n) FROM sales GROUP BY 1) USING (shop)", FILES),
    "window above": ("SELECT shop, rank() OVER (ORDER BY sum(n)) FROM sales GROUP BY shop", FILES),
    "coarse key": ("SELECT day div 10 AS decade, sum(n) FROM sales GROUP BY 1", FILES),
    "union": (
        "SELECT shop, sum(n) FROM (TABLE sales UNION ALL TABLE visits) GROUP BY 1",
        "reused 39 of 40 files, computed 1",
    ),
    "by day": ("SELECT day, shop, median(n) FROM sales GROUP BY day, shop", DAYS),
    "by day, sorted": ("SELECT day, sum(n) FROM sales GROUP BY day ORDER BY day", DAYS),
    "day left out": ("SELECT sum(n) FROM sales GROUP BY day", DAYS),
    "running total": ("SELECT day, sum(sum(n)) OVER (ORDER BY day) FROM sales GROUP BY day", DAYS),
    "two levels": ("SELECT max(s) FROM (SELECT sum(n) AS s FROM sales GROUP BY day)", DAYS),
    "first of each day": (f"SELECT shop, sum(n) FROM {RANKED} WHERE r = 1 GROUP BY shop", DAYS),
    "two tables by day": ("SELECT s.shop, sum(n * seen) FROM sales s JOIN visits USING (day) GROUP BY 1", DAYS),
    "share of the total": (
        "SELECT shop, s / t FROM (SELECT shop, sum(n) s FROM sales GROUP BY 1), (SELECT sum(n) t FROM sales)",
        f"{FILES}; {FILES}",
    ),
}

# Those that are independent for each day, which is their last column.
BY_DAY = {
    "aggregate": "SELECT shop, count(DISTINCT n), day FROM sales GROUP BY shop, day",
    "grouping sets": "SELECT shop, sum(n), day FROM sales GROUP BY day, ROLLUP (shop)",
    "distinct": "SELECT DISTINCT n % 2, day FROM sales",
    "window": f"SELECT n, day FROM {RANKED} WHERE r = 1",
    "inner join": "SELECT n, seen, v.day FROM sales s JOIN visits v ON s.day = v.day AND s.shop = v.shop",
    "join in WHERE": """SELECT n, seen, region, s.day FROM sales s, shops p, visits v
                        WHERE s.shop = p.shop AND v.shop = p.shop AND v.day = s.day""",
    "left join": "SELECT n, seen, day FROM sales LEFT JOIN visits USING (day, shop)",
    "right join": "SELECT n, seen, day FROM sales RIGHT JOIN visits USING (day, shop)",
    "full join": "SELECT n, seen, day FROM sales FULL JOIN visits USING (day, shop)",
    "anti join": "SELECT n, day FROM sales ANTI JOIN visits USING (day, shop)",
    "join with its totals": """SELECT n / t, day FROM sales
                               JOIN (SELECT day, sum(n) t FROM sales GROUP BY day) USING (day)""",
    "exists": """SELECT n, day FROM sales s
                 WHERE NOT EXISTS (SELECT 1 FROM visits v WHERE v.day = s.day AND v.shop = s.shop)""",
    "scalar subquery": "SELECT n - (SELECT max(n) FROM sales t WHERE t.day = s.day), day FROM sales s",
    "except": "SELECT shop, day FROM sales EXCEPT SELECT shop, day FROM visits",
    "union": "SELECT shop, day FROM sales UNION SELECT shop, day FROM visits",
    "function of the day": "SELECT sum(n), concat('d', day) AS day FROM sales GROUP BY 2",
}

WHOLE = {
    "window over days": ("SELECT sum(n) OVER (PARTITION BY shop ORDER BY n) FROM sales", "operator Window"),
    "order matters": ("SELECT shop, size(collect_list(n)) FROM sales GROUP BY shop", "collect_list"),
    "full join": ("SELECT count(*) FROM sales FULL JOIN shops USING (shop)", "full outer join"),
    "subquery": ("SELECT count(*) FROM sales WHERE n > (SELECT avg(n) FROM sales)", "reads the same table again"),
}


def check_cache(firesteel, query):
    """Gives what the refill after the overwrite of a day says."""
    changes = [OVERWRITE, *OTHER_CHANGES]
    night = Night(firesteel)
    expected = night.run(f"CREATE DATABASE plain; USE plain; {TABLES}", *(f"{change}; {query}" for change in changes))
    found = night.run(f"{TABLES}; CACHE TABLE kept AS {query}", *(f"{change}; TABLE kept" for change in changes))
    assert found == expected
    firesteel.sql("DROP TABLE sales; DROP TABLE visits; DROP TABLE shops")
    night.run(f"{TABLES}; CACHE TABLE kept AS {query}; {OVERWRITE}; TABLE kept")
    return [line for line in night.said if not line.startswith("computed all rows: no earlier run")]


def check_rerun(firesteel, query, layout=""):
    night = Night(firesteel)
    count = len(firesteel.sql(f"{TABLES}; DESCRIBE QUERY {query}"))
    columns = [f"c{number}" for number in range(count - 1)] + ["day"]
    write = f"INSERT OVERWRITE kept {query}"
    firesteel.sql(
        f"CREATE TABLE kept USING parquet {layout} AS SELECT * FROM ({query}) q({', '.join(columns)}); {write}"
    )
    firesteel.sql(OVERWRITE)
    _, found, expected = night.run(write, "TABLE kept", query)
    assert found == expected
    said = night.said
    results = night.run(*(part for change in OTHER_CHANGES for part in (f"{change}; {write}; TABLE kept", query)))
    assert results[0::2] == results[1::2]
    return said


# A join that is shuffled does not tell which file a row came from.
def is_untraced(query):
    return "spark.firesteel.spill=always" in HARSH_SETTINGS and "JOIN" in query


@pytest.mark.parametrize(("query", "work"), MERGED.values(), ids=MERGED)
def test_a_cache_merges_what_it_has_kept(firesteel, query, work):
    said = check_cache(firesteel, query)
    assert "; ".join(said[len(said) // 2 :]) == work or is_untraced(query)


@pytest.mark.parametrize(("query", "work"), MERGED.values(), ids=MERGED)
def test_a_rerun_merges_what_it_has_kept(firesteel, query, work):
    assert "; ".join(check_rerun(firesteel, query)) == work or is_untraced(query)


@pytest.mark.parametrize("query", BY_DAY.values(), ids=BY_DAY)
def test_a_cache_computes_one_day(firesteel, query):
    assert check_cache(firesteel, query)[-1] == DAYS


@pytest.mark.parametrize("query", BY_DAY.values(), ids=BY_DAY)
def test_a_rerun_writes_one_day(firesteel, query):
    assert check_rerun(firesteel, query, "PARTITIONED BY (day)") == ["reused 19 of 20 partitions, computed 1"]


@pytest.mark.parametrize(("query", "cause"), WHOLE.values(), ids=WHOLE)
def test_what_forces_a_full_run_is_named(firesteel, query, cause):
    assert cause in check_cache(firesteel, query)[-1]


def test_a_window_whose_day_is_left_out(firesteel):
    assert check_cache(firesteel, f"SELECT n FROM {RANKED} WHERE r = 1")[-1] == DAYS


def test_a_join_with_the_day_before_writes_two_days(firesteel):
    query = """SELECT a.s - b.s, a.day FROM (SELECT day, sum(n) s FROM sales GROUP BY day) a
               LEFT JOIN (SELECT day, sum(n) s FROM sales GROUP BY day) b ON a.day = b.day + 1"""
    assert check_rerun(firesteel, query, "PARTITIONED BY (day)") == ["reused 19 of 21 partitions, computed 2"]


@pytest.mark.parametrize("step", ["b.day = a.day - 1", "a.day + 1 = b.day", "b.date = date_sub(a.date, 1)"])
def test_a_join_that_names_the_other_day_from_its_own(firesteel, step):
    days = "(SELECT *, date_add(DATE '2024-01-01', day) AS date FROM sales)"
    key = "a.date" if "date" in step else "a.day"
    query = f"SELECT sum(a.n - b.n), {key} FROM {days} a LEFT JOIN {days} b ON {step} AND a.shop = b.shop GROUP BY 2"
    assert check_rerun(firesteel, query, "PARTITIONED BY (day)") == ["reused 19 of 21 partitions, computed 2"]


def test_a_chain_of_joins_passes_the_day_along(firesteel):
    joins = " ".join(
        f"JOIN visits v{at + 1} ON v{at + 1}.seen = v{at}.seen AND v{at + 1}.day = v{at}.day" for at in range(4)
    )
    query = f"SELECT n + v4.seen, v4.day FROM sales s JOIN visits v0 ON v0.day = s.day {joins}"
    assert check_rerun(firesteel, query, "PARTITIONED BY (day)") == ["reused 19 of 20 partitions, computed 1"]


def test_many_keys_of_one_table_take_no_more_memory_than_its_scans(firesteel):
    query = " UNION ALL ".join(f"SELECT n, (day + {shift}) % 2 FROM sales" for shift in range(200))
    rows = firesteel.sql(
        f"""{TABLES}; CREATE TABLE t (n BIGINT, k INT) USING parquet PARTITIONED BY (k);
            INSERT OVERWRITE t {query}; SELECT count(*) FROM t""",
        "--driver-memory",
        "256m",
    )
    assert rows == ["24000"]


def test_a_coarse_partition_is_written_from_states(firesteel):
    query = "SELECT shop, sum(n), day div 10 FROM sales GROUP BY 1, 3"
    assert check_rerun(firesteel, query, "PARTITIONED BY (day)") == ["reused 1 of 2 partitions, computed 1", FILES]


@pytest.mark.parametrize("inner", ["SELECT * FROM sales WHERE n <> 3", RANKED], ids=["by file", "by day"])
@pytest.mark.parametrize("outer", ["shop, sum(n) FROM first GROUP BY 1", "day, sum(n) FROM first GROUP BY 1"])
def test_a_cache_of_a_cache(firesteel, inner, outer):
    view = f"CREATE TEMPORARY VIEW first AS {inner}"
    night = Night(firesteel)
    changes = [OVERWRITE, *OTHER_CHANGES]
    expected = night.run(
        f"CREATE DATABASE plain; USE plain; {TABLES}; {view}", *(f"{change}; SELECT {outer}" for change in changes)
    )
    found = night.run(
        f"{TABLES}; {view}; CACHE TABLE first; CACHE TABLE kept AS SELECT {outer}",
        *(f"{change}; TABLE kept" for change in changes),
    )
    assert found == expected
    assert [line[:16] for line in night.said if line.startswith("reused")][:2] == ["reused 19 of 20 "] * 2


def test_one_folder_under_two_values(firesteel):
    rows = firesteel.sql(
        f"""CREATE TABLE a (v INT, day INT) USING parquet PARTITIONED BY (day); CREATE TABLE b LIKE a;
            INSERT INTO a VALUES (1, 1), (3, 3); INSERT INTO b VALUES (1, 1), (2, 2), (3, 3);
            ALTER TABLE a ADD PARTITION (day = 2) LOCATION '{firesteel.warehouse}/a/day=1';
            CACHE TABLE c AS SELECT day, sum(v) FROM (TABLE a UNION ALL TABLE b) GROUP BY day;
            INSERT INTO b VALUES (5, 1); TABLE c"""
    )
    assert sorted(rows) == ["1\t7", "2\t3", "3\t6"]


@pytest.mark.not_under("optimizer", reason="only the optimizer prunes partitions")
def test_a_filter_above_the_aggregate_prunes_its_days(firesteel):
    query = "SELECT * FROM (SELECT day, sum(n) FROM sales GROUP BY day) WHERE day BETWEEN 5 AND 8"
    assert check_rerun(firesteel, query) == ["reused 3 of 4 values of day, computed 1"]


@pytest.mark.not_under("optimizer", reason="only the optimizer leaves out the aggregate that fails")
def test_a_part_that_fails_on_rows_that_the_query_does_not_need(firesteel):
    query = "SELECT total FROM (SELECT shop, sum(n) AS total, sum(1 div (n - 50)) FROM sales GROUP BY shop)"
    night = Night(firesteel)
    found, expected = night.run(f"{TABLES}; CACHE TABLE kept AS {query}; TABLE kept", f"CLEAR CACHE; {query}")
    assert found == expected == ["2340", "2380", "2420"]


def test_states_that_are_as_many_as_the_rows_are_not_kept(firesteel):
    night = Night(firesteel)
    rows = night.run(
        """CREATE TABLE t USING parquet PARTITIONED BY (day) AS SELECT id, id div 50000 AS day FROM range(200000);
           CACHE TABLE kept AS SELECT count(DISTINCT id) FROM t; INSERT INTO t VALUES (-1, 0); TABLE kept"""
    )
    assert rows == [["200001"]]
    assert night.said[-1] == "computed all rows: its partial results would be too large to keep"


def test_rows_by_day_that_are_as_many_as_the_input_are_not_kept(firesteel):
    night = Night(firesteel)
    rows = night.run(
        """CREATE TABLE t USING parquet PARTITIONED BY (day) AS
               SELECT xxhash64(id) AS id, id div 30000 AS day FROM range(1200000);
           CACHE TABLE kept AS SELECT max(c), count(*) FROM (
               SELECT count(*) OVER (PARTITION BY id) AS c FROM (SELECT DISTINCT day, id FROM t));
           INSERT INTO t VALUES (-1, 0); TABLE kept"""
    )
    assert rows == [["1\t1200001"]]
    assert night.said[-1] == "computed all rows: its partial results would be too large to keep"


def test_an_aggregate_that_is_read_twice_is_one_part(firesteel):
    query = """WITH totals AS (SELECT shop, sum(n) AS s FROM sales GROUP BY shop)
               SELECT a.shop, a.s - b.s FROM totals a JOIN totals b ON a.shop = b.shop + 1"""
    assert check_rerun(firesteel, query) == [FILES]

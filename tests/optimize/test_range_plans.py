"""The estimates, order and shape of joins with no equality, as EXPLAIN shows them."""

import re

import pytest

pytestmark = pytest.mark.not_under("optimizer", reason="it reads optimized plans")

TABLES = """
    CREATE TABLE events USING parquet AS
      SELECT id, id % 50 AS k, id * 7 % 10000 AS t, id % 1000 AS x, string(id * 7 % 10000) AS s FROM range(20000);
    CREATE TABLE spans USING parquet AS
      SELECT id % 50 AS k, id * 20 AS lo, id * 20 + 9 AS hi, string(id * 20) AS first, string(id * 20 + 9) AS last
      FROM range(500);
    CREATE TABLE bands USING parquet AS SELECT id * 10 AS low, id * 10 + 9 AS high FROM range(100);
    CREATE TABLE kinds USING parquet AS SELECT id AS k, id + 100 AS code FROM range(50)"""


@pytest.fixture
def plan_of(firesteel):
    """The lines of the optimized plan, without their indentation or column numbers."""
    firesteel.sql(TABLES)

    def lines(query):
        text = "\n".join(firesteel.sql(f"EXPLAIN {query}")).split("== Stages")[0]
        return [re.sub(r"#\d+", "", line).strip() for line in text.splitlines()[1:] if line.strip()]

    return lines


def joins(lines):
    return [line for line in lines if line.startswith("Join")]


def estimate(line):
    return int(re.search(r"about (\d+) rows", line)[1])


@pytest.mark.parametrize(
    "join",
    [
        "JOIN spans ON t BETWEEN lo AND hi",
        "JOIN spans ON t >= lo AND t < lo + 200",
        "JOIN spans ON t < hi AND lo < t + 100",
        "JOIN spans ON abs(t - lo) <= 40",
        "JOIN spans ON events.k = spans.k AND t BETWEEN lo AND hi + 990",
        "JOIN spans ON date_from_unix_date(int(t)) BETWEEN DATE '1970-01-01' + int(lo) AND DATE '1970-01-01' + int(hi)",
        "JOIN spans ON t = lo OR t = hi OR t = lo + 1 OR t = lo + 2 OR t = lo + 3",
        "LEFT JOIN spans ON t BETWEEN lo AND hi + 100",
        "SEMI JOIN spans ON t BETWEEN lo AND lo + 1",
        "JOIN spans EXACT NEAREST 3 BY DISTANCE abs(t - lo)",
        "ASOF JOIN spans MATCH_CONDITION (t >= lo)",
    ],
)
def test_the_estimate_is_within_five_times_the_rows(firesteel, plan_of, join):
    rows = int(firesteel.sql(f"SELECT count(*) FROM events {join}")[0])
    (line,) = joins(plan_of(f"SELECT * FROM events {join}"))
    assert rows / 5 <= estimate(line) <= rows * 5


def test_with_no_known_range_each_row_has_a_few_matches(plan_of):
    (line,) = joins(plan_of("SELECT * FROM events JOIN spans ON s BETWEEN first AND last"))
    assert 20000 <= estimate(line) <= 100000


def test_one_inequality_keeps_a_share_of_all_pairs(plan_of):
    (line,) = joins(plan_of("SELECT * FROM events JOIN spans ON t >= lo"))
    assert estimate(line) >= 20000 * 500 / 5


def test_several_lookups_need_no_product(plan_of):
    query = """SELECT * FROM spans, bands, kinds, events
               WHERE t BETWEEN lo AND hi AND x BETWEEN low AND high AND events.k = kinds.k"""
    found = joins(plan_of(query))
    assert len(found) == 3
    assert all(re.search("keys=|condition=", line) and estimate(line) <= 40000 for line in found)


def test_a_narrow_range_comes_before_an_equality_that_drops_nothing(plan_of):
    query = "SELECT * FROM events JOIN kinds USING (k) JOIN spans ON t BETWEEN lo AND hi WHERE lo < 100"
    last, first = joins(plan_of(query))
    assert "keys=" in last and "keys=" not in first


def test_a_range_does_not_bypass_the_equalities_that_connect_its_relations(plan_of):
    query = "SELECT * FROM events JOIN kinds USING (k) JOIN spans ON code = spans.k + 100 AND s BETWEEN first AND last"
    assert all("keys=" in line for line in joins(plan_of(query)))


def test_conditions_pass_to_the_sides_of_a_ranked_join_only_where_that_is_right(plan_of):
    query = "SELECT hi FROM events ASOF JOIN spans MATCH_CONDITION (t >= lo) ON hi > 50 WHERE x = 3 AND lo > 70"
    lines = plan_of(query)
    events, spans = (line for line in lines if line.startswith("Scan"))
    assert "(x = 3)" in events and "[t]" in events
    assert "(hi > 50)" in spans and "70" not in spans and "first" not in spans
    assert any(line.startswith("Filter (lo > 70)") for line in lines)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT (SELECT hi FROM spans WHERE spans.k = events.k AND lo <= t ORDER BY lo DESC LIMIT 1) FROM events",
        "SELECT * FROM events, LATERAL (SELECT t - lo FROM spans WHERE lo <= t ORDER BY lo DESC LIMIT 1)",
    ],
)
def test_a_subquery_for_the_latest_row_is_one_ranked_join(plan_of, query):
    (line,) = joins(plan_of(query))
    assert "first=1 by=lo DESC" in line


def test_a_correlated_aggregate_is_padded_after_it_is_computed(plan_of):
    lines = plan_of("SELECT (SELECT count(*) FROM spans WHERE lo <= t) FROM events")
    padding, pairs = joins(lines)
    assert "outer" in padding
    assert lines[lines.index(pairs) - 1].startswith("Aggregate")

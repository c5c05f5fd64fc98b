"""The rewrites that only large inputs get: each is applied where it should be, and changes no answer."""

import re

import pytest

pytestmark = pytest.mark.not_under("optimizer", reason="it reads optimized plans")

TABLES = """
    CREATE TABLE facts USING parquet AS
        SELECT id, IF(id % 11 = 0, NULL, id % 300) AS shop, id DIV 4 AS basket, IF(id % 7 = 0, NULL, id % 50) AS amount,
               IF(id % 300 = 299, 9223372036854775807, 1) AS huge
        FROM range(120000);
    CREATE TABLE shops USING parquet AS
        SELECT IF(id < 310, id, id - 310) AS shop, concat('name of a shop ', id % 290) AS name, 'c' || id % 9 AS city
        FROM range(315) WHERE id != 299;
    CREATE TABLE chosen USING parquet AS SELECT id * 97 % 9700 AS basket FROM range(120)"""
EARLY = r"Join .*\n +Aggregate .*\n +Scan .*facts"
SHARED = r"Shared (\d+) .*\n.*left semi(.*\n)+ +Shared \1 "
MERGED = r"Shared (\d+) .*\n.*Aggregate(.*\n)+ +Shared \1 "
# Each query, a pattern, and whether its plan has that.
CASES = [
    ("SELECT name, city, sum(amount), count(*), min(id) FROM facts JOIN shops USING (shop) GROUP BY 1, 2", EARLY, True),
    ("SELECT name, city, sum(huge) FROM facts JOIN shops USING (shop) GROUP BY 1, 2", EARLY, True),
    ("SELECT name, count(amount), avg(amount) FROM shops LEFT JOIN facts USING (shop) GROUP BY 1", EARLY, True),
    ("SELECT name, count(*) FROM shops LEFT JOIN facts USING (shop) GROUP BY 1", EARLY, False),
    ("SELECT name, city, sum(huge + 1) FROM facts JOIN shops USING (shop) GROUP BY 1, 2", EARLY, False),
    ("SELECT name, city, count(DISTINCT amount) FROM facts JOIN shops USING (shop) GROUP BY 1, 2", "states", False),
    ("SELECT name, city FROM shops INTERSECT SELECT name, city FROM facts JOIN shops USING (shop)", EARLY, True),
    (
        """SELECT id FROM facts f JOIN chosen c USING (basket)
           WHERE amount > (SELECT avg(amount) FROM facts WHERE basket = c.basket AND shop > 20)""",
        SHARED,
        True,
    ),
    (
        """SELECT (SELECT count(*) FROM facts WHERE amount < 20), (SELECT max(shop) FROM facts WHERE amount > 30),
                  (SELECT sum(id) + count(shop) FROM facts), (SELECT min(id) FROM facts WHERE amount > 99)""",
        MERGED,
        True,
    ),
    ("SELECT DISTINCT shop FROM (SELECT shop FROM facts GROUP BY shop)", r"Aggregate(.*\n)+.*Aggregate", False),
    ("SELECT DISTINCT shop FROM (SELECT shop FROM facts GROUP BY shop, amount)", r"Aggregate(.*\n)+.*Aggregate", True),
]


def test_each_rewrite(firesteel):
    firesteel.sql(TABLES)
    plans = "\n".join(firesteel.sql(";".join(f"EXPLAIN {query}" for query, _, _ in CASES)))
    for (query, pattern, has_it), plan in zip(CASES, plans.split("== Optimized Plan ==")[1:], strict=True):
        assert bool(re.search(pattern, plan.split("== Stages")[0])) == has_it, f"{query}\n{plan}"
    script = ";".join(f"{query} ORDER BY ALL" for query, _, _ in CASES)
    assert firesteel.sql(script) == firesteel.sql(script, "--conf", "spark.firesteel.optimizer=false")

"""Plans in which each step reads the one before it twice. Written out, none of them would fit in any memory."""

import re
from random import Random

import duckdb
import pytest
from pyspark.errors import AnalysisException
from pyspark.sql import Observation
from pyspark.sql import functions as F

STEPS = 40
NEEDS_PUSHDOWN = pytest.mark.not_under("optimizer", reason="it needs filters and columns to be pushed down")

# Each gives the keys 0 to 9 again, with `v` larger by one. {0} is the step before.
DOUBLINGS = {
    "union": "SELECT k, max(v) + 1 AS v FROM (SELECT * FROM {0} UNION ALL SELECT * FROM {0}) GROUP BY k",
    "self_join": "SELECT a.k, b.v + 1 AS v FROM {0} a JOIN {0} b ON a.k = b.k",
    "join_with_aggregate": "SELECT k, v - low + low + 1 AS v FROM {0}, (SELECT min(v) AS low FROM {0})",
    "scalar_subquery": "SELECT k, v + 1 AS v FROM {0} WHERE v >= (SELECT min(v) FROM {0})",
    "correlated_subquery": "SELECT k, v + 1 AS v FROM {0} a WHERE EXISTS (SELECT 1 FROM {0} b WHERE a.v = b.v)",
    "intersect": "SELECT k, v + 1 AS v FROM (SELECT * FROM {0} INTERSECT SELECT * FROM {0})",
}
START = "SELECT id AS k, id * 100 AS v FROM range(10)"
EXPECTED = [f"{k}\t{k * 100 + STEPS}" for k in range(10)]


def chain(step, start=START, steps=STEPS):
    tables = [f"t0 AS ({start})"] + [f"t{n + 1} AS ({step.format(f't{n}')})" for n in range(steps)]
    return "WITH " + ", ".join(tables)


def view_chain(step, kind, start=START):
    views = [start] + [step.format(f"t{n}") for n in range(STEPS)]
    return "".join(f"CREATE {kind} t{n} AS {query};" for n, query in enumerate(views))


@pytest.mark.parametrize("step", DOUBLINGS.values(), ids=DOUBLINGS)
def test_a_chain_of_ctes(firesteel, step):
    assert firesteel.sql(f"{chain(step)} SELECT * FROM t{STEPS} ORDER BY k") == EXPECTED


@pytest.mark.parametrize("setting", ["optimizer=false", "executor=bytes", "spill=always"])
def test_a_chain_under_harsh_settings(firesteel, setting):
    query = f"{chain(DOUBLINGS['self_join'])} SELECT * FROM t{STEPS} ORDER BY k"
    assert firesteel.sql(query, "--conf", f"spark.firesteel.{setting}") == EXPECTED


@pytest.mark.parametrize("kind", ["VIEW", "TEMPORARY VIEW"])
def test_a_chain_of_views(firesteel, kind):
    assert firesteel.sql(f"{view_chain(DOUBLINGS['self_join'], kind)} SELECT * FROM t{STEPS} ORDER BY k") == EXPECTED


def test_steps_that_read_the_last_two(firesteel):
    step = "t{0} AS (SELECT a.v + b.v AS v FROM t{1} a, t{2} b)"
    steps = ", ".join(step.format(n, n - 1, n - 2) for n in range(2, 61))
    query = f"WITH t0 AS (SELECT 0L AS v), t1 AS (SELECT 1L AS v), {steps} SELECT v FROM t60"
    assert firesteel.sql(query) == ["1548008755920"]


def test_a_chain_of_which_no_column_is_read(firesteel):
    step = "SELECT * FROM (SELECT * FROM {0} UNION ALL SELECT * FROM {0}) LIMIT 15"
    assert firesteel.sql(f"{chain(step)} SELECT count(*) FROM t{STEPS}") == ["15"]


def test_readers_that_want_different_rows_and_columns(firesteel):
    last = f"t{STEPS}"
    query = f"SELECT k FROM {last} WHERE k < 2 UNION ALL SELECT v FROM {last} WHERE k = 9 ORDER BY 1"
    assert firesteel.sql(f"{chain(DOUBLINGS['self_join'])} {query}") == ["0", "1", str(900 + STEPS)]


def test_every_use_of_a_random_cte_sees_the_same_rows(firesteel):
    ctes = chain("SELECT a.k, a.v FROM {0} a JOIN {0} b ON a.v = b.v", "SELECT id AS k, uuid() AS v FROM range(10)")
    assert firesteel.sql(f"{ctes} SELECT count(DISTINCT v) FROM t{STEPS}") == ["10"]


def test_a_chain_over_a_recursion_and_the_clock(firesteel):
    start = """WITH RECURSIVE r(k) AS (SELECT 0 UNION ALL SELECT k + 1 FROM r WHERE k < 9)
               SELECT k, k * 100 + datediff(current_date(), current_date()) AS v FROM r"""
    assert firesteel.sql(f"{chain(DOUBLINGS['union'], start)} SELECT * FROM t{STEPS} ORDER BY k") == EXPECTED


def test_a_chain_inside_a_sql_function(firesteel):
    body = f"{chain(DOUBLINGS['union'])} SELECT v FROM t{STEPS} WHERE k = wanted"
    statements = f"CREATE TEMPORARY FUNCTION f(wanted INT) RETURNS TABLE RETURN {body}; SELECT * FROM f(3)"
    assert firesteel.sql(statements) == [str(300 + STEPS)]


def test_a_chain_that_reads_an_outer_query_is_refused(firesteel):
    ctes = chain("SELECT * FROM {0} UNION ALL SELECT * FROM {0}", "SELECT id FROM range(3) WHERE id = o.id")
    assert "LIMIT_EXCEEDED" in firesteel.error(f"SELECT ({ctes} SELECT count(*) FROM t{STEPS}) FROM range(2) o")


# ---- Rewrites that read their input twice. ----


def test_many_subqueries_that_each_run_over_the_outer_rows(firesteel):
    counts = " + ".join(f"(SELECT count(*) FROM range(100) i WHERE i.id < o.id + {n})" for n in range(STEPS))
    expected = [str(STEPS * outer + sum(range(STEPS))) for outer in range(3)]
    assert firesteel.sql(f"SELECT {counts} FROM range(3) o ORDER BY id") == expected


def test_many_correlated_unions_in_one_filter(firesteel):
    test = "EXISTS (SELECT 1 WHERE o.id > {0} UNION ALL SELECT 2 WHERE o.id < {0})"
    tests = " AND ".join(test.format(n) for n in range(1, STEPS + 1))
    assert firesteel.sql(f"SELECT id FROM range({STEPS + 2}) o WHERE {tests} ORDER BY id") == ["0", str(STEPS + 1)]


@NEEDS_PUSHDOWN
def test_nested_semi_joins_that_guard_the_branches_of_unions(firesteel):
    branch = "SELECT id, 6 DIV id AS share FROM range(4)"
    query = "SELECT 2 AS id"
    for _ in range(STEPS):
        query = f"SELECT share AS id FROM ({branch} UNION ALL {branch}) WHERE id IN ({query})"
    assert firesteel.sql(query) == ["2", "2"]


# ---- What is pushed into a shared subplan. ----


@NEEDS_PUSHDOWN
def test_a_filter_that_all_readers_have_chooses_the_partitions(firesteel):
    firesteel.sql("CREATE TABLE s USING parquet PARTITIONED BY (k) AS SELECT id AS v, id % 3 AS k FROM range(6)")
    for path in (firesteel.warehouse / "s" / "k=0").glob("*.parquet"):
        path.write_bytes(b"not Parquet at all")
    ctes = chain(DOUBLINGS["union"], "SELECT k, v FROM s")
    assert firesteel.sql(f"{ctes} SELECT v FROM t{STEPS} WHERE k = 1") == [str(4 + STEPS)]
    both = f"SELECT v FROM t{STEPS} WHERE k = 1 UNION ALL SELECT v FROM t{STEPS} WHERE k = 2 ORDER BY v"
    assert firesteel.sql(f"{ctes} {both}") == [str(4 + STEPS), str(5 + STEPS)]


@NEEDS_PUSHDOWN
def test_a_column_that_no_reader_wants_is_not_computed(firesteel):
    step = "SELECT a.k, b.v FROM {0} a JOIN {0} b ON a.k = b.k"
    ctes = chain(step, "SELECT id AS k, 1 / id AS v FROM range(10)")
    assert firesteel.sql(f"{ctes} SELECT sum(k) FROM t{STEPS}") == ["45"]
    assert "DIVIDE_BY_ZERO" in firesteel.error(f"{ctes} SELECT sum(v) FROM t{STEPS}")


def test_explain_shows_each_shared_subplan_once(firesteel):
    lines = firesteel.sql(f"EXPLAIN EXTENDED {chain(DOUBLINGS['self_join'])} SELECT * FROM t{STEPS}")
    assert len(lines) < 100 * STEPS and any("(shown above)" in line for line in lines)


# ---- A large subplan that is used only a few times is still optimized for each use. ----


def padded(query):
    """The same rows from a plan that is too large to be copied for each use."""
    for _ in range(120):
        query = f"SELECT * FROM ({query}) WHERE true"
    return query


@NEEDS_PUSHDOWN
def test_each_use_of_a_large_cte_gets_its_own_filter(firesteel):
    table = padded("SELECT id, 10 / (id - 2) AS a, 10 / (id - 7) AS b FROM range(10)")
    query = f"WITH t AS ({table}) SELECT x.a, y.b FROM t x, t y WHERE x.id = 7 AND y.id = 2"
    assert firesteel.sql(query) == ["2.0\t-2.0"]
    assert not re.search("Shared|Reference", "\n".join(firesteel.sql(f"EXPLAIN {query}")))


def test_a_large_cte_that_reads_an_outer_query(firesteel):
    table = padded("SELECT id FROM range(5) WHERE id < o.id")
    query = f"SELECT (WITH t AS ({table}) SELECT count(*) FROM t a, t b) FROM range(4) o ORDER BY 1"
    assert firesteel.sql(query) == ["0", "1", "4", "9"]


def test_a_limit_ends_a_large_recursion(firesteel):
    recursion = f"r(n) AS ({padded('SELECT 1')} UNION ALL SELECT n + 1 FROM r)"
    assert firesteel.sql(f"WITH RECURSIVE {recursion} SELECT * FROM r LIMIT 3") == ["1", "2", "3"]


def test_a_column_keeps_its_comment_through_a_large_cte(firesteel):
    firesteel.sql(f"""CREATE TABLE s (a INT COMMENT 'first') USING parquet;
                      CREATE VIEW v AS WITH t AS ({padded("SELECT a FROM s")}) SELECT y.a FROM t x, t y""")
    assert "first" in firesteel.sql("DESCRIBE v")[0]


def test_the_cache_of_a_large_cte_takes_in_only_new_files(firesteel):
    lines = firesteel.sql(f"""CREATE TABLE s USING parquet AS SELECT 1 AS a;
                              CACHE TABLE c AS WITH t AS ({padded("SELECT a FROM s")}) SELECT * FROM t;
                              INSERT INTO s VALUES (2); SELECT sum(a) FROM c; SHOW CACHE EVENTS""")
    assert lines[0] == "3" and any("the rows of 1 of 2 files" in line for line in lines)


# ---- Caches and writes. ----


def test_the_cache_of_a_chain_follows_its_table(firesteel):
    views = view_chain(DOUBLINGS["union"], "TEMPORARY VIEW", "SELECT k, v FROM s")
    total = f"SELECT sum(v) FROM t{STEPS};"
    lines = firesteel.sql(f"""CREATE TABLE s USING parquet AS SELECT 1 AS k, 0 AS v; {views}
                              CACHE TABLE t{STEPS // 2}; CACHE TABLE t{STEPS}; {total}
                              INSERT INTO s VALUES (2, 1); {total}
                              ALTER TABLE s SET TBLPROPERTIES ('a' = 'b'); {total}""")
    assert lines == [str(STEPS), str(2 * STEPS + 1), str(2 * STEPS + 1)]


def test_a_chain_overwrites_its_own_input(firesteel):
    views = view_chain(DOUBLINGS["self_join"], "TEMPORARY VIEW", "SELECT k, v FROM s")
    statements = f"CREATE TABLE s USING parquet AS {START}; {views} INSERT OVERWRITE s SELECT * FROM t{STEPS};"
    assert firesteel.sql(f"{statements} SELECT * FROM s ORDER BY k") == EXPECTED


# ---- DataFrames. ----


def by_union(df):
    return df.union(df).groupBy("k").agg((F.max("v") + 1).alias("v"))


def by_join(df):
    return df.join(df.groupBy("k").agg(F.min("v").alias("low")), "k").select("k", (F.col("low") + 1).alias("v"))


def by_columns_of_frames(df):
    other = df.select(df.k.alias("j"), (df.v + 1).alias("w"))
    return df.join(other, df.k == other.j).select(df.k, other.w.alias("v"))


def start_of(spark):
    return spark.range(10).select(F.col("id").alias("k"), (F.col("id") * 100).alias("v"))


def rows_of(df):
    return [f"{k}\t{v}" for k, v in sorted(df.collect())]


def repeated(step, df):
    for _ in range(STEPS):
        df = step(df)
    return df


@pytest.mark.parametrize("step", [by_union, by_join, by_columns_of_frames])
def test_a_chain_of_dataframes(spark, step):
    assert rows_of(repeated(step, start_of(spark))) == EXPECTED


def test_a_column_of_the_first_dataframe_is_found_through_the_chain(spark):
    first = start_of(spark)
    last = repeated(lambda df: df.join(df.select(F.col("k").alias("j")), F.col("k") == F.col("j")).drop("j"), first)
    assert last.where(first.k == 3).select(first.v).first().v == 300
    with pytest.raises(AnalysisException, match="CANNOT_RESOLVE_DATAFRAME_COLUMN"):
        last.select(start_of(spark).k).collect()


def test_chains_that_are_built_alike_are_the_same(spark):
    first, second = (repeated(by_join, start_of(spark)) for _ in range(2))
    assert first.sameSemantics(second) and first.semanticHash() == second.semanticHash()
    assert not first.sameSemantics(repeated(by_join, start_of(spark).where("k > 0")))


def test_the_sides_of_a_self_join_of_a_large_dataframe_differ(spark):
    df = spark.sql(padded("SELECT id FROM range(3)"))
    pairs = df.alias("a").crossJoin(df.alias("b"))
    assert not pairs.where("a.id > 0").sameSemantics(pairs.where("b.id > 0"))
    assert sorted(pairs.where("a.id = b.id + 2").collect()) == [(2, 0)]


def test_a_loop_that_caches_each_step(spark):
    df = start_of(spark).cache()
    for _ in range(STEPS):
        df, last = by_join(df).cache(), df
        assert df.count() == 10
        last.unpersist()
    assert rows_of(df) == EXPECTED
    df.unpersist()


def test_a_chain_through_temporary_views(spark):
    start_of(spark).createOrReplaceTempView("step0")
    for n in range(STEPS):
        spark.sql(DOUBLINGS["self_join"].format(f"step{n}")).createOrReplaceTempView(f"step{n + 1}")
    assert rows_of(spark.table(f"step{STEPS}")) == EXPECTED


def test_a_chain_keeps_metadata_and_can_be_observed(spark):
    observation = Observation()
    first = start_of(spark).withMetadata("k", {"unit": "key"})
    last = repeated(by_join, first).observe(observation, F.count("*").alias("n"))
    assert rows_of(last) == EXPECTED and observation.get == {"n": 10}
    assert last.schema["k"].metadata == {"unit": "key"}


def test_a_chain_as_an_rdd(spark):
    nothing = repeated(lambda df: df.union(df).limit(1), start_of(spark).where("k = 0"))
    assert nothing.rdd.map(tuple).collect() == [(0, 0)]


# ---- Seeded random chains, against DuckDB, which stores each step as a table. ----

CONDITIONS = [
    "true",
    "true",
    "k > {n}",
    "k <> {n}",
    "v % 3 <> 1",
    "k + w < 1{n}",
    "w IS NULL OR k < 1{n}",
    "v IS NOT NULL",
]
RANDOM_STEPS = [
    "SELECT a.k, b.v, a.w FROM {a} a LEFT JOIN {b} b ON a.k = b.k",
    "SELECT coalesce(a.k, b.k) AS k, a.w AS v, b.v AS w FROM {a} a FULL JOIN {b} b ON a.k = b.k",
    "SELECT k, sum(v) % 11 AS v, count(w) AS w FROM (SELECT * FROM {a} UNION ALL SELECT * FROM {b}) GROUP BY k",
    "SELECT k, v, (SELECT count(*) FROM {b} b WHERE b.v < a.v) AS w FROM {a} a",
    "SELECT k, (SELECT max(w) FROM {b}) AS v, v AS w FROM {a}",
    "SELECT k, v, w FROM {a} WHERE k IN (SELECT k FROM {b}) OR k < 12",
    "SELECT a.k, rank() OVER (ORDER BY b.k NULLS LAST) AS v, a.v AS w FROM {a} a LEFT JOIN {b} b ON a.v = b.k",
]
# Without this, the conditions would soon leave no rows.
WITH_EVERY_KEY = """SELECT r.k, (coalesce(v, 3) + r.k) % 17 AS v, nullif((coalesce(w, 1) + coalesce(v, 0)) % 5, 0) AS w
                    FROM range(20) r(k) LEFT JOIN ({}) s ON r.k = s.k"""


def random_chain(random):
    steps = ["SELECT k, k * 7 % 11 AS v, nullif(k % 4, 0) AS w FROM range(20) r(k)"]

    def reader():
        condition = random.choice(CONDITIONS).format(n=random.randrange(8))
        return f"(SELECT * FROM t{max(0, len(steps) - random.choice([1, 1, 2, 3]))} WHERE {condition})"

    while len(steps) <= STEPS:
        step = random.choice(RANDOM_STEPS).format(a=reader(), b=reader())
        steps.append(WITH_EVERY_KEY.format(step) if len(steps) % 2 == 0 else step)
    return steps, f"SELECT k, {random.choice(['v', 'w', 'v, w'])} FROM {reader()} ORDER BY k"


@pytest.mark.parametrize("seed", range(8))
def test_a_random_chain(firesteel, seed):
    steps, query = random_chain(Random(seed))
    with duckdb.connect() as oracle:
        for number, step in enumerate(steps):
            oracle.execute(f"CREATE TABLE t{number} AS {step}")
        rows = oracle.execute(query).fetchall()
    expected = ["\t".join("NULL" if value is None else str(value) for value in row) for row in rows]
    ctes = ", ".join(f"t{number} AS ({step})" for number, step in enumerate(steps))
    assert expected and firesteel.sql(f"WITH {ctes} {query}") == expected

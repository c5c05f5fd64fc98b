"""Partial states as users meet them: in caches, and on disk between two processes.

tests/unit/incremental/partials_test.c compares every aggregate function with its whole computation."""

import pytest
from pyspark.sql import functions as F
from sql_script import HARSH_SETTINGS

OFF = ("--conf", "spark.firesteel.incremental=false")
# The settings of `firesteel.sql`, which does not show what was reused.
SHOWN = (
    "--master",
    "local[2]",
    "--conf",
    "spark.sql.session.timeZone=UTC",
    *(f"--conf={one}" for one in HARSH_SETTINGS),
)

SETUP = """
    CREATE TABLE t USING parquet PARTITIONED BY (day) AS
    SELECT id % 3 AS k, nullif(id * 7 % 23, 3) - 11 AS i, int(id div 30) AS day FROM range(0, 600, 1, 1)"""
CHANGE = "INSERT OVERWRITE t PARTITION (day = 4) VALUES (1, 1000), (5, -1000), (NULL, NULL)"

# At least one for each layout of states.
QUERIES = {
    "sums": "SELECT k, count(*), count_if(i > 0), sum(i), avg(i), sum(i * 1e20BD), sum(i / 4) FROM t GROUP BY k",
    "folds": "SELECT k, min(i), max(i), min(i / 4), bit_and(i), bit_xor(i), bool_or(i > 10) FROM t GROUP BY k",
    "picks": "SELECT k, min(repeat(string(i), 20)), max(array(i, day)), max(i * 1e20BD) FROM t GROUP BY k",
    "moments": "SELECT k, round(stddev(i), 6), round(kurtosis(i), 6), round(corr(i, day), 6) FROM t GROUP BY k",
    "sketches": "SELECT approx_count_distinct(i), bitmap_count(bitmap_construct_agg(abs(i))) FROM t",
    "vectors": "SELECT k, vector_sum(array(float(i), float(1))) FROM t GROUP BY k",
    "sets": "SELECT k, count(DISTINCT i), sort_array(collect_set(i)), sum(i) FILTER (WHERE i < 0) FROM t GROUP BY k",
    "top": "SELECT k, i, day FROM t ORDER BY i DESC, k, day LIMIT 9 OFFSET 2",
}


def check_rerun(firesteel, query, *settings):
    columns = ", ".join(f"c{at}" for at in range(firesteel.sql(f"{SETUP}; {query}")[0].count("\t") + 1))
    write = f"INSERT OVERWRITE result {query}"
    create = f"CREATE TABLE result USING parquet AS SELECT * FROM ({query}) q({columns}) LIMIT 0"
    firesteel.sql(f"{create}; {write}; {CHANGE}", *settings)
    assert "reused 19 of 20 files, computed 1" in firesteel.run("sql", *SHOWN, *settings, "-e", write).stderr
    assert sorted(firesteel.sql("SELECT * FROM result")) == sorted(firesteel.sql(query, *OFF))


@pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)
def test_another_process_goes_on_from_the_states(firesteel, query):
    check_rerun(firesteel, query)


def test_states_from_disk_reach_the_tasks_of_a_cluster(firesteel):
    check_rerun(firesteel, QUERIES["picks"], "--conf", "spark.firesteel.executor=bytes")


def test_a_change_to_one_of_hundreds_of_files_computes_only_its_run(firesteel):
    query = "SELECT k, count(*), max(day) FROM many GROUP BY k"
    statements = f"""
        CREATE TABLE many USING parquet PARTITIONED BY (day) AS
        SELECT id % 3 AS k, id div 3500 AS day FROM range(0, 330 * 3500, 1, 1);
        CACHE TABLE counts AS {query};
        INSERT OVERWRITE many PARTITION (day = 100) VALUES (7);
        CACHE TABLE counts;
        INSERT OVERWRITE many PARTITION (day = 100) VALUES (8);
        SELECT * FROM counts"""
    result = firesteel.run("sql", *SHOWN, "-e", statements)
    assert "reused 328 of 330 files, computed 2" in result.stderr
    assert "reused 329 of 330 files, computed 1" in result.stderr
    assert sorted(result.stdout.splitlines()) == sorted(firesteel.sql(query))


def test_a_python_function_sees_only_the_rows_of_the_changed_file(spark, tmp_path):
    log = tmp_path / "calls"

    @F.udf("long")
    def doubled(value):
        with open(log, "a") as calls:
            calls.write(".")
        return value and 2 * value

    spark.sql(SETUP)
    totals = spark.table("t").groupBy("k").agg(F.sum(doubled("i"))).cache()
    totals.collect()
    assert log.stat().st_size == 600
    spark.sql(CHANGE)
    assert set(totals.collect()) == set(spark.sql("SELECT k, 2 * sum(i) FROM t GROUP BY k").collect())
    assert log.stat().st_size == 603

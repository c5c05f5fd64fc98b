"""More threads or more queries than the memory budget has room for, and shuffles to many buckets."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from connect_client import server_process
from pyspark.sql.connect.session import SparkSession

GROUPED = """SELECT count(*), sum(n) FROM
    (SELECT count(*) AS n FROM range(0, 200000, 1, 64) GROUP BY concat('a rather long string ', id % 150000))"""


def test_64_threads_fit_a_small_budget_and_still_set_the_default_partitions(firesteel):
    script = f"{GROUPED}; SELECT count(DISTINCT p) FROM (SELECT spark_partition_id() AS p FROM range(1000))"
    assert firesteel.sql(script, "--master", "local[64]", "--driver-memory", "24m") == ["150000\t200000", "64"]


def test_values_that_fit_only_one_at_a_time_are_computed_so(firesteel):
    query = "SELECT sum(length(reverse(repeat(string(id), 6000000)))) FROM range(0, 6, 1, 6)"
    assert firesteel.sql(query, "--driver-memory", "32m") == ["36000000"]


def test_sessions_that_each_need_most_of_the_budget_do_not_fail_one_another(tmp_path):
    def rows_of(query):
        session = SparkSession(f"sc://127.0.0.1:{port}")
        try:
            return tuple(session.sql(query).first())
        finally:
            session.client.close()

    large = "SELECT count(*), sum(length(reverse(repeat(string(id), 6000000)))) FROM range(0, 2, 1, 2)"
    with server_process(tmp_path, "--driver-memory", "32m") as (_, port), ThreadPoolExecutor(6) as clients:
        assert list(clients.map(rows_of, [GROUPED, large] * 3)) == [(150000, 200000), (2, 12000000)] * 3


@pytest.mark.parametrize("buckets", [5, 9, 200, 700])
def test_a_shuffle_places_whole_rows_and_keeps_their_order(firesteel, buckets):
    rows = """SELECT id, IF(id % 3 = 0, 0, id) AS k, IF(id % 5 = 0, NULL, repeat('ab', id % 20)) AS s,
                     named_struct('l', array(id, NULL), 't', string(id * 1e20)) AS n, 'constant' AS c
              FROM range(0, 12000, 1, 2)"""
    whole = "sum(hash(id, k, s, n, c))"
    shuffled = f"""SELECT *, spark_partition_id() AS p, monotonically_increasing_id() AS place
                   FROM (SELECT /*+ REPARTITION({buckets}, k) */ * FROM ({rows}))"""
    expected, found = firesteel.sql(f"""
        SELECT {whole}, 0, 0 FROM ({rows});
        SELECT {whole}, count_if(p != pmod(hash(k), {buckets})), count_if(before > id)
        FROM (SELECT *, lag(id) OVER (PARTITION BY p ORDER BY place) AS before FROM ({shuffled}))""")
    assert found == expected

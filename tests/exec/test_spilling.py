"""Operators whose input is several times the memory budget give the answers that they give in memory."""

import resource

import pytest

ROWS = """CREATE TEMPORARY VIEW t AS
          SELECT id, pmod(hash(id), 400000) AS k, IF(id % 2 = 0, 0, id) AS skewed,
                 concat('a rather long string ', id) AS s
          FROM range(0, 600000, 1, 8);"""
SMALL = ("--driver-memory", "24m")
QUERIES = {
    "aggregate": "SELECT sum(hash(s, n)) FROM (SELECT s, count(*) n FROM t GROUP BY s)",
    "distinct": "SELECT count(DISTINCT s), count(DISTINCT k) FROM t",
    "lists": "SELECT sum(hash(k, sort_array(l))) FROM (SELECT k, collect_list(s) l FROM t GROUP BY k)",
    "sort": "SELECT * FROM (SELECT k, s FROM t ORDER BY skewed DESC, s OFFSET 450000) LIMIT 5",
    "shuffle": "SELECT sum(hash(s)) FROM (SELECT /*+ REPARTITION(7, k) */ * FROM t)",
    "inner join": "SELECT sum(hash(a.s, b.s)) FROM t a JOIN t b ON a.id = b.skewed",
    "full join": "SELECT count(*), sum(hash(a.s, b.s)) FROM t a FULL JOIN t b ON a.id = b.k",
    "anti join": "SELECT count(*) FROM t a LEFT ANTI JOIN t b ON a.s = b.s AND a.k + b.k < 1000",
}


@pytest.mark.parametrize("name", QUERIES)
def test_the_answer_does_not_depend_on_memory(firesteel, name):
    spilled = firesteel.sql(ROWS + QUERIES[name], *SMALL, "--conf", "spark.local.dir=spill")
    assert spilled == firesteel.sql(ROWS + QUERIES[name])
    assert not list((firesteel.folder / "spill").iterdir())


def test_a_full_spill_disk_is_named(firesteel):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    error = firesteel.error(
        ROWS + QUERIES["shuffle"], *SMALL, "--conf", "spark.local.dir=spill", preexec_fn=limit_files
    )
    assert "cannot be spilled to spill" in error


def test_a_partition_of_a_product_may_be_larger_than_the_memory(firesteel):
    query = """SELECT count(*), sum(a.id * b.id) FROM range(0, 3, 1, 1) a
        JOIN (SELECT id, xxhash64(id) AS h FROM range(0, 4000000, 1, 1)) b ON a.id + b.h != 7"""
    assert "Cartesian 1 x 1" in "".join(firesteel.sql(f"EXPLAIN {query}"))
    assert firesteel.sql(query, *SMALL) == [f"12000000\t{3 * sum(range(4000000))}"]

"""Build sides that are large enough for several threads give DuckDB's answers, with each kind of index and filter."""

import duckdb
import pytest

RIGHT_KEYS = {
    "dense": "id",
    "sorted with gaps": "id * 3 - 50000",
    "sorted with repeats across batches": "(id - id % 5000) / 1000",
    "shuffled": "id * 7919 % 70001",
    "shuffled with repeats": "id * 7919 % 40009",
    "with NULLs": "CASE WHEN id % 7 > 0 THEN id * 7919 % 40009 END",
    "too sparse for a bitmap": "id * id * 977",
    "beyond the range of an INT": "id + 2147450000",
}
LEFT_KEYS = "CASE WHEN id % 13 > 0 THEN CASE WHEN id % 1000 < 500 THEN id * 2 - 900 ELSE id * 7919 % 90001 END END"
LEFT = f"SELECT id, CAST({LEFT_KEYS} AS INT) AS k, id * id * 977 AS wide FROM range(75000) AS t(id)"
TOTALS = "SELECT count(*), count(r.id), coalesce(sum(l.id + 3 * r.id), 0)"


def right_side(key):
    return f"(SELECT id, CAST({key} AS BIGINT) AS k FROM range(70001) AS t(id)) r"


QUERIES = [
    *(f"{TOTALS} FROM l JOIN {right_side(key)} ON l.k = r.k" for key in RIGHT_KEYS.values()),
    f"{TOTALS} FROM l JOIN {right_side(RIGHT_KEYS['too sparse for a bitmap'])} ON l.wide = r.k",
    f"{TOTALS} FROM l FULL JOIN {right_side(RIGHT_KEYS['with NULLs'])} ON CAST(l.k AS STRING) = CAST(r.k AS STRING)",
    f"{TOTALS} FROM l JOIN {right_side(RIGHT_KEYS['with NULLs'])} ON l.k = r.k AND l.id % 3 = r.id % 3",
    f"{TOTALS} FROM l JOIN {right_side(RIGHT_KEYS['shuffled'])} ON l.k = r.k AND l.id % 2 * 90000 = r.id % 2 * 90000",
    f"{TOTALS} FROM l JOIN {right_side('nullif(id, 8)')} ON l.k IS NOT DISTINCT FROM r.k",
    f"{TOTALS} FROM l JOIN {right_side('nullif(id * id * 977, 0)')} ON nullif(l.wide, 977) IS NOT DISTINCT FROM r.k",
]


@pytest.fixture(scope="module")
def expected():
    with duckdb.connect(config={"threads": 1}) as db:
        db.execute(f"CREATE TABLE l AS {LEFT}")
        return ["\t".join(map(str, db.execute(query).fetchone())) for query in QUERIES]


@pytest.mark.parametrize("simd", ["true", "avx2", "false"])
def test_each_shape_of_key(firesteel, expected, simd):
    script = ";".join([f"CREATE TABLE l USING parquet AS {LEFT}", *QUERIES])
    assert firesteel.sql(script, "--conf", f"spark.firesteel.simd={simd}") == expected

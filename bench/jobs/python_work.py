"""Everyday work of Python code on rows, in one warm session. It times the job that each line of its input names.

A line is a job's name and a number of rows. The reply is one line of JSON: the job's answer, and its seconds.
"""

import datetime
import decimal
import functools
import gc
import json
import sys
import time
from collections.abc import Callable, Iterator
from operator import add
from typing import Any

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = (
    SparkSession.builder.master(f"local[{sys.argv[1]}]")
    .config("spark.sql.shuffle.partitions", sys.argv[1])
    .config("spark.ui.enabled", "false")
    .config("spark.ui.showConsoleProgress", "false")
    .config("spark.sql.execution.arrow.pyspark.enabled", "true")
    .getOrCreate()
)
sc = spark.sparkContext

COLUMNS = {
    "plain": ["id", "id * 0.5D AS half", "concat('name', id % 9973) AS name", "nullif(int(id % 7), 0) AS grade"],
    "typed": [
        "id",
        "timestamp_micros(1500000000000000 + id * 61000003) AS at",
        "date_add(DATE '2000-01-01', int(id % 9000)) AS day",
        "CAST(id * 0.37 AS DECIMAL(12, 2)) AS price",
        "id % 3 = 0 AS flag",
    ],
    "nested": [
        "id",
        "array(id, id + 1, id % 5) AS numbers",
        "named_struct('x', id % 11, 'label', concat('p', id % 101)) AS point",
        "map('a', id % 3, 'b', id % 4) AS counts",
    ],
}
TYPED_RESULT = "at timestamp, price decimal(14, 2)"
LOCAL_SCHEMA = "id long, half double, name string, day date, at timestamp, price decimal(12, 2), numbers array<long>"


def frame(kind: str, rows: int) -> Any:
    return spark.range(0, rows, 1, 2).selectExpr(*COLUMNS[kind])


def scrambled(rows: int) -> Any:
    return sc.range(rows, numSlices=2).map(lambda number: number * 7919 % rows)


def local_row(number: int) -> tuple[Any, ...]:
    at = datetime.datetime(2020, 1, 1) + datetime.timedelta(seconds=number * 61)
    return number, number / 2, f"name{number % 9973}", at.date(), at, decimal.Decimal(number) / 4, [number, 1]


@functools.cache
def local_rows(rows: int) -> list[tuple[Any, ...]]:
    return [local_row(number) for number in range(rows)]


def last_of(rows: Any) -> Any:
    return len(rows), str(rows[-1])


def checksum(table: Any) -> Any:
    return tuple(table.select(F.count("*"), F.sum(F.hash(*table.columns))).first())


def sorted_rows(rows: int) -> Any:
    return frame("plain", rows).rdd.sortBy(lambda row: (row.name, -row.id)).map(lambda row: row.grade or 0).sum()


def joined_numbers(rows: int) -> Any:
    left, right = scrambled(rows).map(lambda n: (n, n * 2)), scrambled(rows // 2).map(lambda n: (n * 2, str(n)))
    return left.join(right).map(lambda pair: pair[1][0] + len(pair[1][1])).sum()


def joined_tuples(rows: int) -> Any:
    facts = scrambled(rows).map(lambda n: ((f"shop{n % 500}", n % 97), n))
    labels = sc.range(40_000, numSlices=2).map(lambda n: ((f"shop{n % 500}", n // 500), n % 10))
    return facts.leftOuterJoin(labels).map(lambda pair: pair[1][1] or 0).sum()


def cogrouped(rows: int) -> Any:
    left, right = scrambled(rows).keyBy(lambda n: n % (rows // 4)), scrambled(rows // 2).keyBy(lambda n: n // 2)
    return left.cogroup(right).map(lambda pair: len(pair[1][0]) * len(pair[1][1])).sum()


def row_udf(kind: str, rows: int, function: Callable[..., Any], result: str, **options: Any) -> Any:
    table = frame(kind, rows)
    return checksum(table.select(F.udf(function, result, **options)(*table.columns)))


def pandas_text(rows: int) -> Any:
    return checksum(frame("plain", rows).select(F.pandas_udf(lambda names: names.str.upper(), "string")("name")))


def apply_in_pandas(rows: int) -> Any:
    table = frame("plain", rows).select("id", "half", (F.col("id") % (rows // 500)).alias("key"))
    return checksum(table.groupBy("key").applyInPandas(lambda g: g.assign(half=g.half - g.half.min()), table.schema))


def map_in_pandas(rows: int) -> Any:
    table = frame("typed", rows).drop("price")
    return checksum(table.mapInPandas(lambda parts: (part[part.id % 2 == 0] for part in parts), table.schema))


def table_function(rows: int) -> Any:
    class Halves:
        def eval(self, number: int, name: str) -> Iterator[tuple[int, str]]:
            yield number, name[:3]
            yield -number, name[3:]

    spark.udtf.register("halves", F.udtf(Halves, returnType="number long, part string"))
    frame("plain", rows).createOrReplaceTempView("plain")
    return checksum(spark.sql("SELECT h.* FROM plain, LATERAL halves(id, name) h"))


JOBS: dict[str, Callable[[int], Any]] = {
    "collect_plain": lambda rows: last_of(frame("plain", rows).collect()),
    "collect_typed": lambda rows: last_of(frame("typed", rows).collect()),
    "collect_nested": lambda rows: last_of([row.point for row in frame("nested", rows).collect()[-2:]]),
    "local_iterator": lambda rows: sum(row.id for row in frame("plain", rows).toLocalIterator()),
    "to_pandas": lambda rows: frame("typed", rows).toPandas().shape,
    "from_rows": lambda rows: checksum(spark.createDataFrame(local_rows(rows), LOCAL_SCHEMA)),
    "from_rows_inferred": lambda rows: checksum(spark.createDataFrame(local_rows(rows))),
    "row_udf_typed": lambda rows: row_udf("typed", rows, lambda _, at, day, price, flag: (at, price * 2), TYPED_RESULT),
    "row_udf_nested": lambda rows: row_udf("nested", rows, lambda _, xs, p, m: [*xs, p.x, m["a"]], "array<long>"),
    "arrow_udf": lambda rows: row_udf("plain", rows, lambda n, _, s, g: f"{s}{n % 9}{g}", "string", useArrow=True),
    "pandas_text": pandas_text,
    "apply_in_pandas": apply_in_pandas,
    "map_in_pandas": map_in_pandas,
    "table_function": table_function,
    "rows_plain": lambda rows: frame("plain", rows).rdd.map(lambda row: row.id + len(row["name"]) + row[1]).sum(),
    "rows_typed": lambda rows: frame("typed", rows).rdd.map(lambda row: row.at.hour + row.price).sum(),
    "rows_nested": lambda rows: frame("nested", rows).rdd.map(lambda row: row.point.x + row.counts["a"]).sum(),
    "rows_collected": lambda rows: last_of(frame("plain", rows).rdd.filter(lambda row: row.grade).collect()),
    "rows_sorted": sorted_rows,
    "to_frame": lambda rows: checksum(sc.range(rows, numSlices=2).map(local_row).toDF(LOCAL_SCHEMA)),
    "collect_numbers": lambda rows: last_of(scrambled(rows).map(lambda n: (n, str(n))).collect()),
    "sort_numbers": lambda rows: last_of(scrambled(rows).sortBy(lambda n: -n).collect()),
    "sort_text": lambda rows: scrambled(rows).map(lambda n: (f"key{n}", n)).sortByKey().values().sum(),
    "join_numbers": joined_numbers,
    "join_tuples": joined_tuples,
    "cogroup": cogrouped,
    "group": lambda rows: scrambled(rows).groupBy(lambda n: n % (rows // 8)).mapValues(max).values().sum(),
    "reduce": lambda rows: scrambled(rows).map(lambda n: ((n % 1000, n % 251), 1)).reduceByKey(add).count(),
    "distinct": lambda rows: scrambled(rows).map(lambda n: f"user{n // 2}").distinct().count(),
}

for line in sys.stdin:
    name, size = line.split()
    gc.collect()
    start = time.perf_counter()
    answer = JOBS[name](int(size))
    print(json.dumps([str(answer), time.perf_counter() - start]), flush=True)

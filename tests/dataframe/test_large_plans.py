"""Expressions that are deeper than Python's protobuf can nest, as classic PySpark runs them."""

import functools
import operator

from pyspark.sql import functions as F


def test_chains_of_hundreds_of_operations_run(spark):
    number, nested, chained, record = F.col("id"), F.lit(-1), F.when(F.lit(False), 0), F.struct("id")
    for step in range(100):
        nested = F.when(number == step, step * 2).otherwise(nested).cast("int")
        chained = chained.when(number == step, -step)
        record = record.withField(f"f{step % 3}", F.lit(step))
    chosen = functools.reduce(operator.or_, [number == 7 * step for step in range(300)])
    frame = spark.range(8).where(chosen).select(nested.alias("a"), chained.alias("b"), record.alias("c"))
    assert frame.columns == ["a", "b", "c"]
    assert frame.collect() == [(0, 0, (0, 99, 97, 98)), (14, -7, (7, 99, 97, 98))]

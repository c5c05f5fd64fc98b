"""Times a row or a pandas UDF over 5 million rows, once the engine and its workers are warm."""

import sys
import time
from typing import Any

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
price = (F.udf if sys.argv[1] == "row" else F.pandas_udf)(lambda count, unit: count * unit + 1, "long")


def total(rows: int) -> Any:
    return spark.range(rows).select(F.sum(price(F.col("id") % 50, F.col("id") % 997))).first()[0]


total(100_000)
start = time.perf_counter()
print(total(5_000_000))
print("seconds", time.perf_counter() - start)

"""A classic PySpark job: DataFrames, a window, a Python function and a partitioned table.

firesteel submit examples/pyspark/rides.py
"""

from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("rides").enableHiveSupport().getOrCreate()

rides = spark.range(10_000).select(
    F.col("id").alias("ride"),
    F.date_add(F.lit("2026-01-01").cast("date"), (F.col("id") % 3).cast("int")).alias("day"),
    F.concat(F.lit("station "), F.col("id") * F.col("id") % 7).alias("station"),
    (F.col("id") * 37 % 3000 + 60).alias("seconds"),
)


@F.udf("int")
def fare(seconds):
    return 150 + 50 * max(0, (seconds - 900) // 600)


takings = rides.groupBy("day", "station").agg(F.sum(fare("seconds")).alias("cents"))
takings.write.mode("overwrite").partitionBy("day").saveAsTable("takings")

best_first = Window.partitionBy("day").orderBy(F.desc("cents"), "station")
spark.table("takings").withColumn("place", F.row_number().over(best_first)).where("place = 1").orderBy("day").show()
spark.stop()

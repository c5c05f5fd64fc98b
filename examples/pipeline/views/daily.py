"""A week of orders, and the revenue of each day."""

from pyspark import pipelines as dp
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

spark = SparkSession.active()


@dp.materialized_view(partition_cols=["day"], comment="The revenue of each day")
def daily() -> DataFrame:
    paid = spark.table("paid_orders")
    return paid.groupBy(paid["day"]).agg(F.sum("amount").alias("revenue"))


@dp.temporary_view
def paid_orders() -> DataFrame:
    return spark.table("orders").where("is_paid")

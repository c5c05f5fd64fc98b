"""Seeds that pass between the stock client and the server: its plans, and the server's Arrow streams."""

from connect_client import Raw, server_process
from pyspark.sql import Window
from pyspark.sql import functions as F
from pyspark.sql.connect.session import SparkSession
from pyspark.sql.types import LongType


def arrow_streams(queries, folder):
    with server_process(folder) as (_, port):
        return [stream for query in queries for stream in Raw(port).streams(query)]


def frames(spark):
    rows = [(1, "a", 1.5, [1, 2], {"k": 1}), (2, None, None, [], {})]
    local = spark.createDataFrame(rows, "id int, s string, x double, l array<int>, m map<string,int>")
    numbers = spark.range(0, 9, 2, 2)
    over = Window.partitionBy("s").orderBy(F.desc("id")).rowsBetween(-1, Window.currentRow)
    return [
        local.where(F.col("x").between(1, 2) | F.col("s").isin("a", "b")).select(F.col("*"), F.lit(b"x")),
        local.join(numbers, "id", "left").join(numbers.alias("n"), F.col("n.id") < local.x, "semi"),
        local.groupBy("s").agg(F.sum("x"), F.countDistinct("id")).orderBy("s").limit(3).offset(1),
        local.groupBy("id").pivot("s", ["a"]).max("x"),
        local.cube("id", "s").count().na.fill(0).na.drop().replace(1, 2),
        local.withColumn("r", F.sum("x").over(over)).withColumnRenamed("id", "n").drop("m"),
        local.select(F.explode("l"), local.m["k"], F.transform("l", lambda item: item + 1), F.col("x").cast("date")),
        local.select(F.when(local.id > 1, F.struct("id").withField("z", F.lit(1.0))), F.expr("id + interval 1 day")),
        local.unpivot("id", ["x"], "name", "value").dropDuplicates(["name"]).sample(0.5, 1).hint("broadcast"),
        numbers.union(numbers).intersectAll(numbers).exceptAll(numbers).unionByName(local, True).repartition(3, "id"),
        numbers.repartitionByRange(2, "id").coalesce(1).toDF("n").selectExpr("n * 2").describe(),
        numbers.where(F.col("id") > local.select(F.max("id")).scalar()).to(numbers.schema),
        numbers.select(F.udf(lambda number: number, LongType())("id")).mapInArrow(lambda batches: batches, "id long"),
    ]


def relations(folder):
    with server_process(folder) as (_, port):
        spark = SparkSession(f"sc://localhost:{port}")
        plans = [frame._plan.plan(spark.client).SerializeToString() for frame in frames(spark)]
        spark.stop()
    return plans

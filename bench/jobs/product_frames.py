"""Times a query of the suite `products` as DataFrames, once the session is up. It takes a name and Parquet files."""

import sys
import time
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F


def range_left(requests: DataFrame, networks: DataFrame) -> DataFrame:
    inside = requests.address.between(networks.first_address, networks.last_address)
    return requests.join(networks, inside, "left").agg(F.count("*"), F.sum(networks.id))


def contains(posts: DataFrame, terms: DataFrame) -> DataFrame:
    return posts.join(terms, posts.body.contains(terms.term)).agg(F.count("*"), F.sum(terms.id))


def nearest(places: DataFrame) -> DataFrame:
    pairs = places.where("id < 500").alias("p").crossJoin(places.alias("q"))
    distance = (F.col("p.east") - F.col("q.east")) ** 2 + (F.col("p.north") - F.col("q.north")) ** 2
    place = F.row_number().over(Window.partitionBy("p.id").orderBy(distance, "q.id"))
    return pairs.withColumn("place", place).where("place <= 5").agg(F.count("*"), F.sum("q.id"))


spark = SparkSession.builder.getOrCreate()
tables = {Path(path).stem.partition("-")[0]: spark.read.parquet(path) for path in sys.argv[2:]}
spark.range(1).collect()
start = time.perf_counter()
print(*globals()[sys.argv[1]](**tables).collect()[0], sep="\t")
print("seconds", time.perf_counter() - start)

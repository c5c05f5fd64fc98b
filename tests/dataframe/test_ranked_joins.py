"""Nearest-by and as-of joins: of DataFrames, with Python functions, and where they go beyond Spark's."""

import datetime

import grpc
import pyarrow as pa
import pytest
from connect_client import Raw, field, server_process
from pyspark.sql import functions as F
from pyspark.sql.connect import proto


def rows(frame):
    return sorted((tuple(row) for row in frame.collect()), key=repr)


@pytest.fixture
def tables(spark):
    spark.sql("CREATE OR REPLACE TEMP VIEW homes(x) AS VALUES (10), (21), (21), (NULL)")
    spark.sql("CREATE OR REPLACE TEMP VIEW shops(y) AS VALUES (8), (13), (25), (NULL)")
    spark.udf.register("gap", lambda x, y: None if x is None or y is None else abs(x - y), "int")
    spark.udf.register("same", lambda value: value, "int")


@pytest.mark.parametrize("join_type", ["INNER", "LEFT"])
@pytest.mark.parametrize(
    ("with_python", "plain"),
    [
        ("JOIN shops EXACT NEAREST 2 BY DISTANCE gap(x, y)", "JOIN shops EXACT NEAREST 2 BY DISTANCE abs(x - y)"),
        ("JOIN shops EXACT NEAREST BY SIMILARITY same(x) * same(y)", "JOIN shops EXACT NEAREST BY SIMILARITY x * y"),
        ("ASOF JOIN shops MATCH_CONDITION (same(x) > same(y))", "ASOF JOIN shops MATCH_CONDITION (x > y)"),
        (
            "ASOF JOIN shops MATCH_CONDITION (x < y) ON gap(x, y) > 3",
            "ASOF JOIN shops MATCH_CONDITION (x < y) ON y - x > 3",
        ),
    ],
)
def test_python_functions_of_one_side_or_both(spark, tables, join_type, with_python, plain):
    expected = rows(spark.sql(f"SELECT * FROM homes {join_type} {plain}"))
    assert expected
    assert rows(spark.sql(f"SELECT * FROM homes {join_type} {with_python}")) == expected


@pytest.mark.parametrize(
    ("join", "sums"),
    [
        ("(SELECT * FROM homes WHERE x > id) ASOF JOIN shops MATCH_CONDITION (x >= y)", [34, 26]),
        ("homes ASOF JOIN (SELECT * FROM shops WHERE y <> id) MATCH_CONDITION (x >= y)", [34, 24]),
        ("homes LEFT ASOF JOIN shops MATCH_CONDITION (x < y) ON y > id", [63, 75]),
        ("homes JOIN shops EXACT NEAREST BY DISTANCE abs(y - (SELECT 1) - id)", [32, 52]),
    ],
)
def test_a_ranked_join_may_be_correlated_where_spark_refuses_it(spark, tables, join, sums):
    found = spark.sql(f"SELECT id, (SELECT sum(y) FROM {join}) FROM range(0, 14, 13)")
    assert rows(found) == list(zip([0, 13], sums, strict=True))


def test_a_string_that_is_matched_with_a_number_is_ranked_as_a_number(spark, tables):
    found = spark.sql("SELECT x, y FROM homes ASOF JOIN shops MATCH_CONDITION (x >= string(y))")
    assert rows(found) == [(10, 8), (21, 13), (21, 13)]


def test_the_nearest_time_in_either_direction_keeps_the_right_frames_columns(spark):
    noon = datetime.datetime(2024, 1, 1, 12)
    minute = datetime.timedelta(minutes=1)
    left = spark.createDataFrame([(n, noon + n * minute) for n in (1, 8, 40)], "n int, at timestamp")
    right = spark.createDataFrame([(n, noon + n * minute) for n in (0, 10, 20)], "n int, at timestamp")
    joined = left._joinAsOf(right, left["at"], right["at"], tolerance=F.lit(5 * minute), direction="nearest")
    assert joined.columns == ["n", "at", "n", "at"]
    assert rows(joined.select(left.n, right.n)) == [(1, 0), (8, 10)]


# ---- nearestByJoin, which PySpark 4.1's client does not have. ----


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with server_process(tmp_path_factory.mktemp("server")) as (_, port):
        yield Raw(port)


def nearest_by_join(client, count=2, join_type="inner", mode="exact", direction="distance"):
    left = proto.Relation(sql={"query": "VALUES (10), (21), (NULL) AS homes(x)"})
    right = proto.Relation(sql={"query": "VALUES (8), (13), (25) AS shops(y)"})
    score = proto.Expression(expression_string={"expression": "abs(x - y)"})
    message = b"".join(field(number, part.SerializeToString()) for number, part in enumerate([left, right, score], 1))
    message += bytes([4 << 3, count])
    message += b"".join(field(number, text.encode()) for number, text in enumerate([join_type, mode, direction], 5))
    batches = [response.arrow_batch.data for response in client.send(client.request(field(47, message)))]
    found = [row for data in batches if data for row in pa.ipc.open_stream(data).read_all().to_pylist()]
    return sorted(((row["x"], row["y"]) for row in found), key=repr)


def test_nearest_by_join(client):
    assert nearest_by_join(client) == [(10, 13), (10, 8), (21, 13), (21, 25)]
    farthest = nearest_by_join(client, count=1, join_type="LEFT_OUTER", mode="Approx", direction="similarity")
    assert farthest == [(10, 25), (21, 8), (None, None)]


@pytest.mark.parametrize(
    ("argument", "condition"),
    [
        ({"count": 0}, "NUM_RESULTS_OUT_OF_RANGE"),
        ({"join_type": "full"}, "UNSUPPORTED_JOIN_TYPE"),
        ({"mode": "fast"}, "UNSUPPORTED_MODE"),
        ({"direction": "near"}, "UNSUPPORTED_DIRECTION"),
    ],
)
def test_nearest_by_join_refuses_a_bad_argument(client, argument, condition):
    with pytest.raises(grpc.RpcError, match=f"NEAREST_BY_JOIN.{condition}"):
        nearest_by_join(client, **argument)

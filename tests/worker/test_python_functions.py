"""Functions written in Python, and the workers that run them."""

import dataclasses
import datetime
import os
import threading
import time
from collections.abc import Iterator
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest
from pyspark.errors import AnalysisException, PySparkException, PythonException
from pyspark.ml.linalg import DenseVector, SparseVector, VectorUDT
from pyspark.sql import Row, Window
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, LongType, StructField, StructType


def rows(frame):
    return sorted((tuple(row) for row in frame.collect()), key=repr)


@pytest.mark.parametrize("use_arrow", [False, True])
def test_values_pass_through_unchanged(spark, use_arrow):
    frame = spark.sql(
        "select * from values (1L, 1.5D, 2.25, 'é', x'00', true, date '2026-01-02', timestamp '2026-01-02 03:04:05', "
        "array(1, null), map('a', array(2)), named_struct('x', 1, 'y', timestamp '2026-01-02')), "
        "(null, null, null, null, null, null, null, null, null, null, null)"
    )
    same = [F.udf(lambda value: value, field.dataType, useArrow=use_arrow)(field.name) for field in frame.schema]
    assert rows(frame.select(same)) == rows(frame)


@pytest.mark.parametrize(
    ("result", "declared", "expected"),
    [
        (1, "double", None),
        (1.5, "int", None),
        (True, "int", None),
        (2**31, "int", -(2**31)),
        ([True, 1e10], "string", "[true, 1.0E10]"),
        (Decimal("1.005"), "decimal(3,2)", Decimal("1.01")),
        (Decimal("10"), "decimal(3,2)", None),
        ({"b": 2}, "a int, b int", Row(a=None, b=2)),
        (datetime.datetime(2026, 1, 2, 3), "date", datetime.date(2026, 1, 2)),
    ],
)
def test_results_of_another_type(spark, result, declared, expected):
    assert rows(spark.range(1).select(F.udf(lambda: result, declared)())) == [(expected,)]


def test_calls_in_every_clause(spark):
    spark.udf.register("half", lambda n, by=2: n // by, "long")
    spark.udf.register("near", lambda a, b: abs(a - b) == 1, "boolean")
    query = (
        "select half(id), sum(half(half(id))) from range(8) where half(id, by => 3) > 0 group by half(id) order by 1"
    )
    assert rows(spark.sql(query)) == [(1, 0), (2, 2), (3, 2)]
    assert rows(spark.sql("select * from range(2) a join range(3) b on near(a.id, b.id)")) == [(0, 1), (1, 0), (1, 2)]
    assert rows(spark.sql("select * from range(2) a left join range(1) b on half(a.id, 1) = b.id")) == [
        (0, 0),
        (1, None),
    ]
    with pytest.raises(AnalysisException, match="PYTHON_UDF_IN_ON_CLAUSE"):
        spark.sql("select * from range(2) a left join range(3) b on near(a.id, b.id)").collect()


def test_results_stay_with_their_rows_over_many_batches(spark):
    @F.pandas_udf("long")
    def rebatched(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        whole = pd.concat(list(batches))
        return (whole.iloc[start : start + 777] * 3 for start in range(0, len(whole), 777))

    double = F.pandas_udf(lambda values: values * 2, "long")
    frame = spark.range(50_000).select("id", double("id").alias("two"), rebatched("id").alias("three"))
    assert frame.where("two = id * 2 and three = id * 3").count() == 50_000


def test_a_pandas_aggregate_works_over_groups_and_window_frames(spark):
    @F.pandas_udf("double")
    def mean(values: pd.Series) -> float:
        return values.mean()

    frame = spark.range(4).withColumn("odd", F.col("id") % 2)
    assert rows(frame.groupBy("odd").agg(mean("id"), F.count("*"))) == [(0, 1.0, 2), (1, 2.0, 2)]
    windows = Window.partitionBy("odd"), Window.orderBy("id").rowsBetween(-1, 0)
    assert rows(frame.select("id", *map(mean("id").over, windows))) == [
        (0, 1, 0),
        (1, 2, 0.5),
        (2, 1, 1.5),
        (3, 2, 2.5),
    ]


def test_a_function_is_given_whole_groups_cogroups_or_partitions(spark):
    frame = spark.range(5).withColumn("odd", F.col("id") % 2)
    centred = frame.groupBy("odd").applyInPandas(lambda pdf: pdf.assign(id=pdf.id - pdf.id.min()), frame.schema)
    assert rows(centred) == [(0, 0), (0, 1), (2, 0), (2, 1), (4, 0)]
    pairs = frame.groupBy("odd").cogroup(spark.range(1, 3).groupBy("id"))
    sizes = pairs.applyInPandas(lambda key, a, b: pd.DataFrame([(key[0], len(a), len(b))]), "key long, a int, b int")
    assert rows(sizes) == [(0, 3, 0), (1, 2, 1), (2, 0, 1)]
    lengths = frame.coalesce(1).mapInArrow(lambda batches: [pa.record_batch({"n": [sum(map(len, batches))]})], "n long")
    assert rows(lengths) == [(5,)]


def test_a_limit_ends_an_endless_map(spark):
    def endless(_):
        while True:
            yield pd.DataFrame({"n": [1] * 100})

    assert spark.range(1).mapInPandas(endless, "n int").limit(3).count() == 3


def test_a_table_function_takes_constants_lateral_rows_or_a_table(spark):
    @F.udtf(returnType="n long")
    class Running:
        total = 0

        def eval(self, value):
            self.total += value if isinstance(value, int) else value.id
            yield (self.total,)

        def terminate(self):
            yield (-self.total,)

    spark.udtf.register("running", Running)
    assert rows(Running(F.lit(2))) == [(-2,), (2,)]
    assert rows(spark.sql("select n from range(1, 3, 1, 1), lateral running(id)")) == [(-3,), (1,), (3,)]
    table = spark.range(1, 5).asTable().partitionBy(F.col("id") % 2).orderBy("id")
    assert rows(Running(table)) == [(-4,), (-6,), (1,), (2,), (4,), (6,)]


def test_the_whole_traceback_reaches_the_user(spark):
    def fails_deep_down(value):
        raise KeyError("x" * 5000 + "the end")

    with pytest.raises(PythonException, match=r"(?s)fails_deep_down.*KeyError: 'x{5000}the end'"):
        spark.range(1).select(F.udf(fails_deep_down)("id")).collect()


def test_a_worker_that_dies_fails_only_its_query(spark):
    with pytest.raises(PySparkException, match="PYTHON_WORKER_EXITED"):
        spark.range(1).select(F.udf(lambda _: os._exit(1))("id")).collect()
    assert rows(spark.range(1).select(F.udf(str)("id"))) == [("0",)]


def test_workers_are_reused(spark):
    process = spark.range(1, numPartitions=1).select(F.udf(os.getpid, "int")())
    assert rows(process) == rows(process)


def test_an_interrupt_kills_the_worker(spark, tmp_path):
    marker = tmp_path / "pid"

    def sleep(_):
        (tmp_path / "staged").write_text(str(os.getpid()))
        (tmp_path / "staged").rename(marker)
        time.sleep(600)

    def interrupt():
        while not marker.exists():
            time.sleep(0.01)
        spark.interruptAll()

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(PySparkException, match="OPERATION_CANCELED"):
        spark.range(1).select(F.udf(sleep)("id")).collect()
    while os.path.exists(f"/proc/{marker.read_text()}"):
        time.sleep(0.01)


@F.udtf(returnType="label string, ids array<long>")
class Gather:
    def __init__(self):
        self.ids = []

    def eval(self, row, label="none"):
        self.label = label
        self.ids.append(row.id)

    def terminate(self):
        yield self.label, self.ids


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("TABLE(numbers) WITH SINGLE PARTITION ORDER BY id DESC", [("none", [3, 2, 1, 0])]),
        ("TABLE numbers PARTITION BY id % 2 ORDER BY id, 'x'", [("x", [0, 2]), ("x", [1, 3])]),
        (
            "label => 'y', row => TABLE(SELECT * FROM numbers WHERE id > 0)"
            " PARTITION BY (id > 1, 1) ORDER BY (id DESC)",
            [("y", [1]), ("y", [3, 2])],
        ),
    ],
)
def test_a_table_as_an_argument(spark, arguments, expected):
    spark.udtf.register("gather", Gather)
    spark.range(4).createOrReplaceTempView("numbers")
    assert rows(spark.sql(f"SELECT g.a, b FROM gather({arguments}) g(a, b)")) == expected
    assert spark.sql(f"SELECT * FROM numbers, LATERAL gather({arguments})").count() == 4 * len(expected)


def test_analyze_chooses_the_columns_and_the_layout(spark):
    @dataclasses.dataclass
    class Analysis(F.AnalyzeResult):
        factor: int = 0

    @F.udtf
    class Scaled:
        def __init__(self, analysis):
            self.factor, self.values = analysis.factor, []

        @staticmethod
        def analyze(table, factor, name):
            assert table.isTable and table.dataType.names == ["id"] and factor.isConstantExpression
            return Analysis(
                StructType().add(name.value, ArrayType(LongType())),
                partitionBy=[F.PartitioningColumn("id % 2")],
                orderBy=[F.OrderingColumn("id", ascending=False)],
                select=[F.SelectedColumn("id + 1", "next")],
                factor=factor.value,
            )

        def eval(self, row, factor, name):
            self.values.append(row.next * self.factor)

        def terminate(self):
            yield (self.values,)

    @F.udtf
    class Echo:
        @staticmethod
        def analyze(**named):
            return F.AnalyzeResult(StructType([StructField(name, value.dataType) for name, value in named.items()]))

        def eval(self, **named):
            yield tuple(named.values())

    result = Scaled(spark.range(4).asTable(), F.lit(10), name=F.lit("tens"))
    assert (result.columns, rows(result)) == (["tens"], [([30, 10],), ([40, 20],)])
    spark.udtf.register("scaled", Scaled)
    spark.udtf.register("echo", Echo)
    assert rows(spark.sql("SELECT b, a FROM range(1), LATERAL echo(a => id, b => 'x')")) == [("x", 0)]
    with pytest.raises(AnalysisException, match="INCOMPATIBLE_WITH_CALL"):
        spark.sql("SELECT * FROM scaled(TABLE(SELECT * FROM range(1)) WITH SINGLE PARTITION, 1, 'x')")
    with pytest.raises(AnalysisException, match="FAILED_TO_ANALYZE_IN_PYTHON.*positional"):
        spark.sql("SELECT * FROM echo(1)")


def test_an_arrow_table_function_takes_batches_but_no_lateral_rows(spark):
    @F.arrow_udtf(returnType="total long")
    class Total:
        total = 0

        def eval(self, batch, factor):
            self.total += sum(batch["id"].to_pylist()) * factor[0].as_py()
            return []

        def terminate(self):
            yield pa.table({"total": [self.total]})

    @F.arrow_udtf(returnType="n long")
    class Twice:
        def eval(self, values):
            yield pa.table({"n": pa.concat_arrays([values, values])})

    table = spark.range(25000).asTable().partitionBy(F.col("id") % 2)
    assert rows(Total(table, F.lit(2))) == [(2 * sum(range(first, 25000, 2)),) for first in (0, 1)]
    assert rows(Twice(F.lit(7))) == [(7,), (7,)]
    with pytest.raises(AnalysisException, match="LATERAL_JOIN_WITH_ARROW_UDTF_UNSUPPORTED"):
        spark.range(2).lateralJoin(Twice(F.col("id").outer())).collect()


def test_user_defined_types_survive_files_tables_and_udfs(spark, tmp_path):
    vectors = [DenseVector([1.0, 2.0]), SparseVector(3, {1: 5.0}), None]
    frame = spark.createDataFrame(list(enumerate(vectors)), StructType().add("id", "long").add("v", VectorUDT()))
    frame.write.parquet(str(tmp_path / "vectors"))
    frame.write.saveAsTable("vectors")
    for copy in frame, spark.read.parquet(str(tmp_path / "vectors")), spark.table("vectors").repartition(2):
        assert [row.v for row in copy.orderBy("id").collect()] == vectors
    doubled = F.udf(lambda vector: vector and DenseVector(vector.toArray() * 2), VectorUDT())
    assert frame.select(doubled("v")).first()[0] == DenseVector([2.0, 4.0])
    assert frame.select(F.unwrap_udt("v")["values"]).first()[0] == [1.0, 2.0]

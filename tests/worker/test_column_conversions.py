"""Converting a column at a time gives what PySpark, or our own converter, gives a value at a time."""

import pickle
import random
import time
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import pyarrow as pa
import pytest
from firesteel.rdd.pickling import pickled
from firesteel.values import exact, results, rows
from pyspark.errors import PySparkException
from pyspark.sql import Row
from pyspark.sql import types as T
from pyspark.sql.conversion import ArrowTableToRowsConversion

POINT = T.StructType().add("x", "integer").add("tags", T.ArrayType(T.StringType()))
KINDS = [
    *(kind() for kind in (T.BooleanType, T.ByteType, T.LongType, T.DoubleType, T.StringType, T.BinaryType)),
    *(kind() for kind in (T.DateType, T.TimestampType, T.TimestampNTZType)),
    T.DecimalType(38, 10),
    T.ArrayType(POINT),
    T.MapType(T.StringType(), T.ArrayType(T.DecimalType(5, 2))),
    T.StructType().add("point", POINT).add("at", "timestamp"),
]


def value_of(kind, draw, years, nullable=True):
    if nullable and draw.random() < 0.2:
        return None
    if isinstance(kind, T.StructType):
        return Row(**{field.name: value_of(field.dataType, draw, years) for field in kind})
    if isinstance(kind, T.ArrayType):
        return [value_of(kind.elementType, draw, years) for _ in range(draw.randrange(3))]
    if isinstance(kind, T.MapType):
        return {str(key): value_of(kind.valueType, draw, years) for key in range(draw.randrange(3))}
    if isinstance(kind, T.DecimalType):
        return Decimal(f"{draw.randrange(-9, 10) * draw.randrange(10 ** (kind.precision - 1))}E-{kind.scale}")
    moment = datetime(draw.randint(*years), 1, 1, 12) + timedelta(draw.randrange(365), 0, draw.randrange(10**9))
    plain = {bool: draw.random() < 0.5, int: draw.randrange(-128, 128), float: draw.random(), bytes: draw.randbytes(2)}
    plain |= {str: "é\0😀"[: draw.randrange(4)], date: moment.date(), datetime: moment}
    return plain[exact.PLAIN_TYPES[type(kind)][1]]


@pytest.fixture(params=["UTC", "America/New_York"])
def local_zone(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", request.param)
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize("years", [(1900, 2100), (2, 9998)])
def test_columns_equal_their_values_taken_one_by_one(local_zone, years):
    draw = random.Random(1)
    for kind in KINDS:
        given = [value_of(kind, draw, years) for _ in range(40)]
        column = exact.array_of(given, kind)
        assert column.equals(pa.array(map(results.converter(kind, False), given), results.arrow_type(kind)))
        schema = T.StructType().add("c", kind)
        wanted = ArrowTableToRowsConversion.convert(pa.table({"c": column[3:]}), schema)
        made = rows.to_rows([column[3:]], 37, schema)
        assert repr(made) == repr(wanted) == repr(pickle.loads(pickled(made)))


@pytest.mark.parametrize(
    "value, kind",
    [
        (True, T.LongType()),
        (128, T.ByteType()),
        (1, T.DoubleType()),
        (datetime(2020, 1, 1), T.DateType()),
        (datetime(2020, 1, 1, tzinfo=timezone(timedelta(hours=1))), T.TimestampNTZType()),
        (Decimal("0.125"), T.DecimalType(5, 2)),
        (Decimal("1000"), T.DecimalType(5, 2)),
        (Decimal("1E+40"), T.DecimalType(38, 0)),
        (Decimal(2**128 + 5), T.DecimalType(38, 0)),
        (Decimal("NaN"), T.DecimalType(5, 2)),
        ([None], T.ArrayType(T.LongType(), False)),
        ({None: 1}, T.MapType(T.LongType(), T.LongType())),
        ((1,), POINT),
    ],
)
def test_a_value_that_needs_checking_or_converting_is_inexact(value, kind):
    with pytest.raises(exact.Inexact):
        exact.array_of([None, value], kind)


def test_rows_that_were_made_together_behave_as_any_others():
    first, second = rows.rows_of(["a", "count"], [(1, 2), (3, 4)])
    assert type(first) is Row and (first.a, first.a, first["count"], first[-1], first[:1]) == (1, 1, 2, 2, (1,))
    assert (first.count(1), Row(b=5, a=6).a, hasattr(Row(b=5), "a"), hasattr(Row(5), "a")) == (1, 6, False, False)
    first.__fields__ = ["x", "a"]
    assert (first.a, second.a) == (2, 3)
    for mistake in (lambda: second.x), (lambda: second["x"]), (lambda: setattr(second, "a", 0)):
        with pytest.raises(PySparkException):
            mistake()


def test_pickling_by_column_keeps_what_is_irregular():
    shared = [Row(a=1)]
    for elements in (
        [Row(a=1), Row(b=1), Row(1)],
        [(Row(a=1), 1), (Row(a=2),)],
        [(date.min, shared), (None, shared)],
        [datetime(2020, 11, 1, 1, fold=1), datetime(2020, 1, 1, tzinfo=timezone.utc), Decimal("-0.00")],
    ):
        assert repr(pickle.loads(pickled(elements))) == repr(elements)
    first, second = pickle.loads(pickled([shared, shared]))
    assert first is second


def test_many_local_rows_make_the_frame_that_few_do(spark):
    moment = datetime(2020, 5, 6, 7)
    row = 1, "a", [Row(x=0.5)], {"k": moment}, Decimal("1.5"), (b"b", True)
    named = dict(zip("fedcba", row, strict=True))
    for element, schema in (row, None), (row, ["n"]), (named, None), (Row(**named), None):
        few, many = (spark.createDataFrame([element] * count, schema and schema[:]) for count in (1, 101))
        assert (many.schema, many.collect()) == (few.schema, few.collect() * 101)
    assert spark.createDataFrame([Row(a=1)] * 100 + [Row(a="x")]).dtypes == [("a", "string")]
    with pytest.raises(PySparkException, match="FIELD_DATA_TYPE_UNACCEPTABLE"):
        spark.createDataFrame([(1,)] * 100 + [(1.5,)], "a int")

"""A client raises the class of exception that it raises for Spark, whichever the condition."""

import pytest
from pyspark.errors import PySparkException

CASES = [
    ("boolean('perhaps')", "CAST_INVALID_INPUT", "SparkRuntimeException"),
    ("int('x')", "CAST_INVALID_INPUT", "NumberFormatException"),
    ("date('x')", "CAST_INVALID_INPUT", "DateTimeException"),
    ("make_date(2023, 2, 29)", "DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION", "DateTimeException"),
    ("timestampadd(YEAR, 300000, timestamp '2020')", "DATETIME_OVERFLOW", "ArithmeticException"),
    ("element_at(array(1), 0)", "INVALID_INDEX_OF_ZERO", "SparkRuntimeException"),
    ("slice(array(1), 0, 1)", "INVALID_PARAMETER_VALUE.START", "SparkRuntimeException"),
    ("bit_get(1, 40)", "INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE", "IllegalArgumentException"),
    ("to_number('x', '9')", "INVALID_FORMAT.MISMATCH_INPUT", "IllegalArgumentException"),
    ("next_day(date '2020-01-01', 'x')", "ILLEGAL_DAY_OF_WEEK", "IllegalArgumentException"),
    ("'a' LIKE 'ab' ESCAPE 'a'", "INVALID_FORMAT.ESC_IN_THE_MIDDLE", "AnalysisException"),
    ("array_sort(array(1, 2), (x, y) -> int(NULL))", "COMPARATOR_RETURNS_NULL", "SparkException"),
]


@pytest.mark.parametrize(("expression", "condition", "name"), CASES)
def test_each_condition_raises_sparks_exception_class(spark, expression, condition, name):
    with pytest.raises(PySparkException) as raised:
        spark.sql(f"SELECT {expression}").collect()
    assert (raised.value.getCondition(), type(raised.value).__name__) == (condition, name)

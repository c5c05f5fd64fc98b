"""Rewrites and operators raise no error for a row that Spark's plan drops first."""

import pytest
from pyspark.errors import ArithmeticException, NumberFormatException, PythonException
from pyspark.sql import functions as F

pytestmark = pytest.mark.not_under(
    "optimizer", reason="without rewrites a query may compute a value that it does not need"
)

RATIOS = "(SELECT *, cash / units AS ratio FROM sale)"


@pytest.fixture(scope="module", autouse=True)
def tables(spark):
    def table(name, query):
        spark.sql(f"CREATE TABLE {name} USING parquet AS SELECT /*+ COALESCE(1) */ * FROM {query}")

    sales = "(1, 1, 2, 10, '10', 3), (2, 2, 5, 20, '30', 2), (3, 9, 0, 0, 'n/a', NULL), (4, NULL, 0, 1, '', NULL)"
    table("sale", f"VALUES {sales} t(id, shop, units, cash, raw, boxes)")
    table("shop", "VALUES (1), (2) t(shop)")
    table("visit", "(SELECT int(if(id < 2, id + 1, id + 100)) AS shop FROM range(3000))")
    table("grade", "VALUES (10, 3), (30, 2) t(code, weight)")
    table("line", "(SELECT id, if(id = 50, 'total', string(id)) AS raw FROM range(0, 5000, 1, 1))")


def rows(frame):
    return sorted((tuple(row) for row in frame.collect()), key=repr)


def first_column(frame):
    return [row[0] for row in rows(frame)]


GUARDED = {
    "subquery": (f"SELECT if(units = 0, 0, ratio) FROM {RATIOS}", [0, 0, 4, 5]),
    "aggregate": (
        "SELECT if(u = 0, 0, r) FROM (SELECT sum(units) u, sum(cash) / sum(units) r FROM sale GROUP BY id)",
        [0, 0, 4, 5],
    ),
    "union": (f"SELECT if(units = 0, 0, ratio) FROM ({RATIOS} UNION ALL {RATIOS}) WHERE id > 2", [0] * 4),
    "window": (f"SELECT if(units = 0, 0, ratio), rank() OVER (ORDER BY id) FROM {RATIOS}", [0, 0, 4, 5]),
    "unused field": ("SELECT s.id FROM (SELECT struct(id, cash / units) AS s FROM sale)", [1, 2, 3, 4]),
    "unused item": ("SELECT array(id, cash / units)[0] FROM sale", [1, 2, 3, 4]),
    "unused map value": ("SELECT map(0, 0, units, cash / units)[units] FROM sale", [0, 0, 4, 5]),
    "position past a written array": ("SELECT array(id, cash / units)[2] FROM sale", [None] * 4),
    "subquery before a key": (
        f"""SELECT id FROM {RATIOS} WHERE id NOT IN (SELECT shop + 2 FROM shop)
            AND ratio IN (SELECT weight + 2 FROM grade)""",
        [1, 2],
    ),
    "unused outer join": ("SELECT DISTINCT id FROM sale LEFT JOIN grade ON int(raw) = code", [1, 2, 3, 4]),
    "unused sort": ("SELECT count(*) FROM (SELECT * FROM sale ORDER BY cash / units)", [4]),
    "later join": (f"SELECT ratio FROM {RATIOS} JOIN shop USING (shop)", [4, 5]),
    "earlier join": ("SELECT id FROM sale JOIN visit USING (shop) JOIN grade ON int(raw) = code", [1, 2]),
    "earlier join, with no key": ("SELECT id FROM sale JOIN visit USING (shop) JOIN grade ON int(raw) < code", [1]),
    "earlier join, then an outer one": (
        "SELECT code FROM sale JOIN visit USING (shop) LEFT JOIN grade ON int(raw) = code",
        [10, 30],
    ),
    "guarded key": (
        """SELECT id FROM (SELECT id, if(units > 0, n, NULL) AS k FROM (SELECT *, int(trim(raw)) AS n FROM sale))
           JOIN grade ON k = code""",
        [1, 2],
    ),
    "NULL in a comparison": ("SELECT id FROM sale WHERE int(raw) > boxes", [1, 2]),
    "NULL in another key": ("SELECT id FROM sale JOIN grade ON int(raw) = code AND boxes = weight", [1, 2]),
    "subquery over an aggregate": (
        "SELECT sum(cash / units) FROM sale GROUP BY id HAVING id NOT IN (SELECT shop + 2 FROM shop)",
        [4, 5],
    ),
    "scalar subquery over an aggregate": (
        """SELECT total FROM (SELECT id, sum(cash / units) AS total FROM sale GROUP BY id)
           WHERE (SELECT count(*) FROM shop WHERE shop = id) > 0""",
        [4, 5],
    ),
    "subquery over a union": (
        f"SELECT ratio FROM ({RATIOS} UNION ALL {RATIOS}) WHERE shop IN (SELECT shop FROM visit)",
        [4, 4, 5, 5],
    ),
    "column that a later outer join reads": (
        f"SELECT id FROM {RATIOS} JOIN visit USING (shop) LEFT JOIN grade ON ratio = code",
        [1, 2],
    ),
    "first match of EXISTS": (
        "SELECT shop FROM shop s WHERE EXISTS (SELECT 1 FROM sale WHERE id >= s.shop AND cash / units > s.shop)",
        [1, 2],
    ),
    "max_by": ("SELECT max_by(cash / units, boxes) FROM sale", [5]),
    "first": ("SELECT first(cash / units) FROM sale", [5]),
    "earlier NULL argument": ("SELECT count(boxes, cash / units) FROM sale", [2]),
}

UNGUARDED = {
    "wrong guard": f"SELECT if(id = 4, 0, ratio) FROM {RATIOS}",
    "matching row": f"SELECT ratio FROM {RATIOS} JOIN (SELECT shop + 1 AS id FROM shop) USING (id)",
    "row that every join keeps": """SELECT id FROM sale JOIN visit ON visit.shop = id + 100
                                    JOIN grade ON cash / units < code""",
    "picked row": "SELECT max_by(cash / units, id) FROM sale",
    "row that other conditions keep": "SELECT id FROM sale WHERE cash / units > 1 AND id != 4",
}


@pytest.mark.parametrize("guard", GUARDED)
def test_a_guarded_value_raises_nothing(spark, guard):
    query, expected = GUARDED[guard]
    assert first_column(spark.sql(query)) == expected


@pytest.mark.parametrize("case", UNGUARDED)
def test_a_value_that_is_needed_raises_its_error(spark, case):
    with pytest.raises(ArithmeticException, match="DIVIDE_BY_ZERO"):
        spark.sql(UNGUARDED[case]).collect()


def test_conditions_guard_each_other_in_any_order(spark):
    """Spark raises an error here over Parquet, and none over CSV or JSON."""
    assert first_column(spark.sql("SELECT id FROM sale WHERE int(raw) > 10 AND units > 0")) == [2]


def test_a_deferred_column_may_be_selected_twice(spark):
    assert rows(spark.sql(f"SELECT ratio, ratio FROM {RATIOS} JOIN shop USING (shop)")) == [(4, 4), (5, 5)]


def test_a_limit_ends_just_before_a_bad_row(spark):
    numbers = spark.table("line").where("int(raw) >= 10")
    assert numbers.take(40)[-1].id == 49
    with pytest.raises(NumberFormatException):
        numbers.take(41)


@pytest.mark.not_under("spill", reason="a spilled join computes every key first")
def test_a_limit_ends_before_a_bad_key(spark):
    assert spark.table("line").join(spark.table("grade"), F.expr("int(raw) = code")).first().id == 10


def test_a_limit_ignores_later_partitions_that_fail(spark):
    shares = spark.range(0, 400_000, 1, 4).where("id = 99999 OR 1 / (100000 - id) < 0")
    assert shares.first().id == 99999
    with pytest.raises(ArithmeticException, match="DIVIDE_BY_ZERO"):
        shares.take(2)


def test_a_limit_ends_before_python_fails(spark):
    numbers = spark.table("line").where(F.udf(int, "int")("raw") >= 10)
    assert numbers.take(40)[-1].id == 49
    with pytest.raises(PythonException, match="invalid literal"):
        numbers.take(41)


def test_a_limit_is_met_by_rows_that_wait_for_python(spark):
    numbers = spark.table("line").where("int(raw) >= 10").where(F.udf(lambda n: n % 2 == 1, "boolean")("id"))
    assert numbers.first().id == 11


def test_a_python_filter_guards_an_earlier_python_column(spark):
    parsed = spark.table("sale").withColumn("number", F.udf(int, "int")("raw"))
    is_number = F.udf(lambda text: text.isdigit(), "boolean")("raw")
    assert first_column(parsed.where(is_number).select("number")) == [10, 30]
    assert first_column(parsed.withColumn("ok", is_number).where("ok").select("number")) == [10, 30]


def test_a_join_keeps_null_keys_from_python(spark):
    parsed = spark.table("sale").withColumn("number", F.udf(int, "int")("raw"))
    assert first_column(parsed.join(spark.table("grade"), F.expr("boxes = weight")).select("number")) == [10, 30]


def test_python_sees_the_rows_that_a_case_would_skip(spark):
    with pytest.raises(PythonException):
        spark.table("sale").select(F.when(F.col("units") > 0, F.udf(int, "int")("raw"))).collect()


def test_the_file_is_known_inside_and_after_python(spark, tmp_path):
    spark.range(0, 300, 1, 1).selectExpr("id", "id AS folder").write.partitionBy("folder").parquet(str(tmp_path / "t"))
    folder_of = F.udf(lambda path: int(path.split("/")[-2].removeprefix("folder=")), "long")
    frame = spark.read.parquet(str(tmp_path / "t")).withColumn("inside", folder_of(F.input_file_name()))
    after = F.regexp_extract(F.input_file_name(), r"folder=(\d+)", 1).cast("long")
    assert frame.select("id", "inside", after.alias("after")).where("id = inside AND id = after").count() == 300


def test_not_in_computes_a_random_value_once_for_a_row(spark):
    query = "SELECT id FROM range(0, 4, 1, 1) WHERE floor(rand(1) * 3) NOT IN (SELECT shop FROM shop)"
    drawn = "SELECT id FROM (SELECT id, floor(rand(1) * 3) AS n FROM range(0, 4, 1, 1)) WHERE n NOT IN (1, 2)"
    assert first_column(spark.sql(query)) == first_column(spark.sql(drawn)) == [2, 3]


def test_insert_into_names_the_column_that_overflows(spark):
    spark.sql("CREATE TABLE narrow (amount INT) USING parquet")
    with pytest.raises(ArithmeticException) as raised:
        spark.range(2**31, 2**31 + 1).write.insertInto("narrow")
    assert raised.value.getCondition() == "CAST_OVERFLOW_IN_TABLE_INSERT"
    expected = {"sourceType": '"BIGINT"', "targetType": '"INT"', "columnName": "`amount`"}
    assert raised.value.getMessageParameters() == expected


def test_a_failing_condition_does_not_change_the_order_of_joins(spark):
    query = "EXPLAIN SELECT id FROM sale JOIN visit USING (shop) JOIN grade ON boxes = weight AND int(raw) < code"
    plan = spark.sql(query).first()[0].split("== Stages")[0]
    joins = [line for line in plan.splitlines() if "Join" in line]
    assert "shop" in joins[0] and "possibly" in joins[1]


def test_a_sort_under_an_unused_window_is_not_computed(spark):
    ranked = "SELECT max(boxes) OVER (PARTITION BY id) FROM (SELECT * FROM sale ORDER BY int(raw))"
    assert spark.sql(f"SELECT count(*) FROM ({ranked})").first()[0] == spark.table("sale").count()


def test_a_condition_that_was_cast_to_a_number_is_tested_in_parts(spark):
    plan = spark.sql("EXPLAIN SELECT id FROM sale WHERE int(boxes > 0 AND id > 1) > 0").first()[0]
    assert "CAST" not in plan.upper()


def test_a_condition_that_no_boolean_meets_reads_no_row(spark):
    assert not spark.sql("SELECT id FROM sale WHERE int(int(raw) > 0) > 3").collect()
    values = spark.sql("SELECT int(b) > 3 FROM VALUES (true), (false), (NULL) t(b)")
    assert [row[0] for row in values.collect()] == [False, False, None]

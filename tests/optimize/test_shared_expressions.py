"""Expressions in which each level uses the one below it twice."""

import pytest
from pyspark.sql import functions as F

LEVELS = 50


def nested(level, innermost="id"):
    expression = innermost
    for _ in range(LEVELS):
        expression = level.format(expression)
    return expression


@pytest.mark.parametrize(
    ("level", "expected"),
    [
        ("nullif({} + 1, -1)", ["50", "51", "52"]),
        ("CAST({} BETWEEN 1 AND 1 AS INT)", ["0", "1", "0"]),
        ("decode({}, 0, 1, 1, 0, 7)", ["0", "1", "7"]),
        ("CASE {} WHEN 0 THEN 1 WHEN 1 THEN 0 ELSE 7 END", ["0", "1", "7"]),
        ("CAST(CAST({} AS STRING) LIKE ANY ('1%', '2%') AS INT)", ["0", "1", "1"]),
        ("next_of({})", ["50", "51", "52"]),
    ],
    ids=["nullif", "between", "decode", "case", "like_any", "sql_function"],
)
def test_nested_calls_that_repeat_their_operand(firesteel, level, expected):
    function = "CREATE TEMPORARY FUNCTION next_of(x BIGINT) RETURN x + x - x + 1"
    assert firesteel.sql(f"{function}; SELECT {nested(level)} FROM range(3) ORDER BY id") == expected


def test_a_repeated_operand_inside_a_lambda(firesteel):
    body = nested("next_of(nullif({}, -x - 1))", "x")
    function = "CREATE TEMPORARY FUNCTION next_of(n BIGINT) RETURN aggregate(array(n, n), 1 - n, (a, b) -> a + b)"
    assert firesteel.sql(f"{function}; SELECT transform(array(id, 5), x -> {body}) FROM range(1)") == ["[50,55]"]


def test_a_repeated_operand_as_a_key_and_over_an_aggregate(firesteel):
    key, total = nested("nullif({}, -1)", "id % 2"), nested("CASE {} WHEN 2 THEN 2 WHEN 4 THEN 4 END", "sum(id)")
    assert firesteel.sql(f"SELECT {key} AS k, {total} AS n FROM range(4) GROUP BY {key} ORDER BY k") == ["0\t2", "1\t4"]


def doubling_subqueries(innermost):
    query = innermost
    for _ in range(LEVELS):
        query = f"SELECT c + c AS c FROM ({query})"
    return query


def test_projections_that_double_a_column_under_a_filter(firesteel):
    query = f"SELECT c FROM ({doubling_subqueries('SELECT id AS c FROM range(3)')}) WHERE c > 0 ORDER BY c"
    assert firesteel.sql(query) == [str(2**LEVELS), str(2 ** (LEVELS + 1))]


def test_projections_that_double_the_result_of_a_correlated_aggregate(firesteel):
    subquery = doubling_subqueries("SELECT count(*) AS c FROM range(1) i WHERE i.id = o.id")
    assert firesteel.sql(f"SELECT ({subquery}) FROM range(2) o ORDER BY id") == [str(2**LEVELS), "0"]


def test_aliases_that_each_read_the_last_twice(firesteel):
    items = ", ".join(f"c{n} + c{n} AS c{n + 1}" for n in range(LEVELS))
    assert firesteel.sql(f"SELECT c{LEVELS} FROM (SELECT id AS c0, {items} FROM range(1, 2))") == [str(2**LEVELS)]


def test_with_column_doubles_a_column(spark):
    df = spark.range(3).withColumn("c", F.col("id"))
    for _ in range(LEVELS):
        df = df.withColumn("c", df.c + df.c)
    assert df.where("c > 0").agg(F.sum("c")).first()[0] == 3 * 2**LEVELS


def test_a_chain_of_with_field(spark):
    df = spark.sql("SELECT IF(id = 0, NULL, named_struct('a', id, 'b', named_struct('x', 1, 'y', 2))) s FROM range(2)")
    column = F.col("s")
    for n in range(10):
        column = column.withField("a", F.lit(n)).withField("b.x", F.lit(-n)).withField("extra", F.lit(0))
    column = column.dropFields("extra")
    assert [row[0] for row in df.select(column).collect()] == [None, (9, (-9, 2))]


def test_with_field_names_its_column_as_spark_does(spark):
    s = F.col("s")
    df = spark.sql("SELECT named_struct('a', 0, 'b', named_struct('c', 2)) AS s").select(
        s.withField("x", F.lit(1)).withField("y", F.lit(2)),
        s.dropFields("a").withField("z", F.lit(3)),
        s.withField("b.x", F.lit(1)),
    )
    assert df.columns == [
        "update_fields(s, WithField(1), WithField(2))",
        "update_fields(s, dropfield(), WithField(3))",
        "update_fields(s, WithField(update_fields(s.b, WithField(1))))",
    ]


def test_functions_that_double_at_each_step_run_or_are_refused_at_the_limit(firesteel):
    def chain(steps):
        bodies = ["x + 1", *(f"f{step}(x) + f{step}(x + 1)" for step in range(steps))]
        create = "CREATE TEMPORARY FUNCTION f{}(x BIGINT) RETURNS BIGINT RETURN {};"
        return "".join(create.format(*pair) for pair in enumerate(bodies)) + f"SELECT f{steps}(id) FROM range(1)"

    assert firesteel.sql(chain(6)) == [str(2**6 * 4)]
    assert "LIMIT_EXCEEDED" in firesteel.error(chain(LEVELS))

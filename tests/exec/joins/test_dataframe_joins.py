"""The conditions that DataFrames write get their indexes, and the nested loop's rows."""

import pytest
from pyspark.sql import Window
from pyspark.sql import functions as F


def squared_distance(a, b):
    return F.aggregate(F.zip_with(a.v, b.v, lambda i, j: (i - j) * (i - j)), F.lit(0.0), lambda sum, i: sum + i)


CONDITIONS = {
    "between": ("range", lambda a, b: a.x.between(b.x, b.x + 2)),
    "a list of conditions": ("range", lambda a, b: [a.k.eqNullSafe(b.k), a.x >= b.x, a.x < b.x + 9]),
    "a band of days": ("range", lambda a, b: F.abs(F.datediff(a.day, b.day)) <= 1),
    "either key": ("hash", lambda a, b: (a.x == b.x) | (a.word == b.word)),
    "contains": ("pattern", lambda a, b: a.text.contains(b.word)),
    "startswith": ("pattern", lambda a, b: a.text.startswith(b.word)),
    "arrays_overlap": ("set overlap", lambda a, b: F.arrays_overlap(a.tags, b.tags)),
    "levenshtein": ("edit distance", lambda a, b: F.levenshtein(a.word, b.word) <= 1),
    "a fold": ("vector", lambda a, b: squared_distance(a, b) < 30),
    "a radius": ("k-d tree", lambda a, b: F.sqrt((a.p - b.p) ** 2 + (a.q - b.q) ** 2) < 4),
}


def table(spark, rows):
    def number(salt, limit):
        return F.pmod(F.hash("id", F.lit(salt), F.lit(rows)), F.lit(limit))

    return spark.range(0, rows, 1, 2).withColumns(
        {
            "k": F.nullif(number(1, 3), F.lit(0)),
            "x": number(2, 200),
            "day": F.date_add(F.lit("2024-01-01"), number(3, 200)),
            "text": number(4, 10**8).cast("string"),
            "word": number(5, 400).cast("string"),
            "tags": F.array(number(6, 150), number(7, 150)),
            "v": F.array(*(number(salt, 12).cast("double") for salt in range(8, 12))),
            "p": number(12, 50) / 1.0,
            "q": number(13, 50) / 1.0,
        }
    )


@pytest.fixture
def sides(spark):
    yield table(spark, 150), table(spark, 60)
    spark.conf.unset("spark.firesteel.joinIndex")


def assert_as_nested_loop(spark, make_frame, label, capsys):
    spark.conf.set("spark.firesteel.joinIndex", "never")
    expected = sorted(make_frame().collect(), key=repr)
    spark.conf.set("spark.firesteel.joinIndex", "always")
    assert expected and sorted(make_frame().collect(), key=repr) == expected
    make_frame().explain()
    assert f"index=[{label}" in capsys.readouterr().out


@pytest.mark.not_under("optimizer", reason="it reads the plan")
@pytest.mark.parametrize("name", CONDITIONS)
def test_a_join(spark, sides, capsys, name):
    (a, b), (label, condition) = sides, CONDITIONS[name]
    assert_as_nested_loop(spark, lambda: a.join(b, condition(a, b), "full").select(a.id, b.id), label, capsys)
    assert_as_nested_loop(spark, lambda: a.join(b, condition(a, b), "semi").select(a.id), label, capsys)


@pytest.mark.not_under("optimizer", reason="it reads the plan")
def test_a_count_over_a_filtered_product(spark, sides, capsys):
    a, b = sides
    assert_as_nested_loop(spark, lambda: a.crossJoin(b).where(b.x < a.x).groupBy(a.id).count(), "range", capsys)


@pytest.mark.not_under("optimizer", reason="it reads the plan")
def test_the_nearest_vectors(spark, sides, capsys):
    a, b = sides

    def nearest():
        scored = a.crossJoin(b).select(a.id.alias("i"), b.id.alias("j"), squared_distance(a, b).alias("distance"))
        place = F.row_number().over(Window.partitionBy("i").orderBy("distance", "j"))
        return scored.withColumn("place", place).where("place <= 3")

    assert_as_nested_loop(spark, nearest, "vector", capsys)

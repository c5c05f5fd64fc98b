"""A k-d tree over comparisons of arithmetic only skips work: the rows and the errors are those of the nested loop."""

import random
import re

import pytest
from nested_loop import ALWAYS, NEVER, NO_ANSI, Answer, answers, assert_answers, assert_same, indexes

LABEL = "k-d tree"
NO_SIMD = "spark.firesteel.simd=false"
reads_the_plan = pytest.mark.not_under("optimizer", "spill", reason="it reads the plan")

# Each gives few rows, however many pairs match.
SUMMARIES = [
    "SELECT count(*), sum(hash(a.id, b.id)) FROM a JOIN b ON {}",
    "SELECT count(*), sum(hash(a.id, b.id)) FROM a LEFT JOIN b ON {}",
    "SELECT count(*), sum(hash(a.id)) FROM a LEFT SEMI JOIN b ON {}",
    "SELECT count(*), sum(hash(a.id)) FROM a LEFT ANTI JOIN b ON {}",
]
NEAREST = """SELECT count(*), sum(hash(id, score)) FROM (
               SELECT a.id, {score} score, row_number() OVER (PARTITION BY a.id ORDER BY {score} {order}) place
               FROM a CROSS JOIN b) WHERE place <= 3"""


def tables(columns: dict[str, str], left_rows: int = 170, right_rows: int = 165) -> str:
    """The tables a and b, of which the smaller is indexed. In each column, `draw` is another random INT."""
    return "".join(
        f"CACHE TABLE {table} AS SELECT id, "
        + ", ".join(f"{value.replace('draw', f'hash(id, {table + name!r})')} {name}" for name, value in columns.items())
        + f" FROM range(0, {rows}, 1, 2);"
        for table, rows in (("a", left_rows), ("b", right_rows))
    )


def sometimes(usual: str, *rare: str) -> str:
    cases = " ".join(f"WHEN {at} THEN {value}" for at, value in enumerate(rare))
    return f"CASE pmod(hash(draw), 41) {cases} ELSE {usual} END"


def summaries(conditions: list[str]) -> list[str]:
    return [SUMMARIES[at % len(SUMMARIES)].format(condition) for at, condition in enumerate(conditions)]


def assert_searched(firesteel, setup: str, queries: list[str], settings=()) -> None:
    labels = indexes(firesteel, setup, queries, settings)
    assert [query for query, label in zip(queries, labels, strict=True) if LABEL not in (label or "")] == []


# ---- Random conditions ----

EIGHTHS = "(draw % 400) / 8D"
VALUES = {
    "doubles": EIGHTHS,
    "duplicates": "double(draw % 3)",
    "nulls": sometimes(EIGHTHS, "NULL", "NULL"),
    "not finite": sometimes(EIGHTHS, "NULL", "double('NaN')", "double('-Infinity')", "double('Infinity')", "-0D"),
    "huge doubles": sometimes(EIGHTHS, "1e308D", "-1e59D", "1e-320D", "1e100D"),
    "floats": sometimes("float(draw % 400 / 7)", "3e38F", "-1e17F"),
    "integers": "draw % 50",
    "huge integers": sometimes("draw % 50", "2147483590", "50000"),
    "bytes": "tinyint(draw % 40)",
    "past 2^53": "9007199254740992L + draw % 50",
    "huge bigints": sometimes("bigint(draw % 50)", "9223372032854775000L", "-4000000000L"),
    "decimals": "CAST(draw % 400 / 10 AS DECIMAL(6, 1))",
    "wide decimals": sometimes("CAST(draw % 400 / 7 AS DECIMAL(38, 18))", "CAST(9e19 AS DECIMAL(38, 18))"),
}
# fmt: off
FORMS = [
    "({0} + {1})", "({0} - {1})", "({0} - {1})", "({0} * {1})", "({0} * {0})", "({0} / {1})", "({0} / -3)", "(- {0})",
    "abs({0})", "abs({0})", "sqrt({0})", "pow({0}, 2)", "hypot({0}, {1})", "greatest({0}, {1})", "least({0}, {1}, 7)",
    "round({0}, 1)", "round({0}, -1)", "floor({0})", "ceil({0})", "int({0})", "bigint({0})", "float({0})",
    "CAST(double({0}) AS DECIMAL(9, 2))", "sin({0})", "cos({0})", "asin({0} / 60)", "acos({0} / 60)", "atan2({0}, {1})",
    "exp({0} / 9)", "ln({0})", "degrees({0})", "double({0})", "atan({0})", "pow({0}, 0.5)",
]
# fmt: on


def random_number(draw: random.Random, depth: int) -> str:
    """It reads both sides."""
    if depth == 0:
        return f"(a.{draw.choice('xy')} {draw.choice('---+*')} b.{draw.choice('xyz')})"
    other = draw.choice([random_number(draw, draw.randrange(depth)), "a.z", "b.z", str(draw.randint(1, 9))])
    return draw.choice(FORMS).format(random_number(draw, depth - 1), other)


def random_comparison(draw: random.Random) -> str:
    limit = draw.choice(["a.z", "b.z", "0", "1", "0.5", str(draw.randint(-40, 40)), random_number(draw, 0)])
    return f"{random_number(draw, draw.randint(0, 3))} {draw.choice(['<', '<=', '>', '>=', '='])} {limit}"


def random_condition(draw: random.Random) -> str:
    form = draw.choice(["{}", "{}", "{}", "{} AND {}", "({} OR {})", "({} OR ({} AND {}))"])
    return form.format(*(random_comparison(draw) for _ in range(3)))


def outcomes(firesteel, setup: str, queries: list[str], settings: list[str]) -> list[Answer]:
    """Where pairs fail in different ways, which error is raised depends on their order."""
    return [Answer(found.rows, found.error and "an error") for found in answers(firesteel, setup, queries, settings)]


@pytest.mark.parametrize("settings", [[], [NO_ANSI]], ids=["ansi", "not ansi"])
@pytest.mark.parametrize("kind", VALUES)
def test_random_conditions(firesteel, kind, settings):
    draw = random.Random(f"{kind}{settings}")
    setup = tables(dict.fromkeys("xyz", VALUES[kind]), left_rows=105, right_rows=100)
    queries = summaries([random_condition(draw) for _ in range(24)])
    queries += [NEAREST.format(score=random_number(draw, 2), order=order) for order in ("ASC", "DESC") * 3]
    expected = outcomes(firesteel, setup, queries, [*settings, NEVER])
    for variant in ([], [NO_SIMD]):
        assert_answers(queries, expected, outcomes(firesteel, setup, queries, [*settings, ALWAYS, *variant]), variant)
    assert len({answer.rows[0] for answer in expected if answer.rows}) >= 3


EVERY_DIGIT = {
    "doubles": "draw / 3e7D",
    "every magnitude": "draw * pow(10, hash(draw) % 30 - 9)",
    "tiny doubles": "draw * pow(10, hash(draw) % 90 - 240)",
    "floats": "float(draw / 3e7D)",
    "bigints": "draw * 1000000007L",
    "decimals": "CAST(draw / 7e7D AS DECIMAL(38, 20))",
}


@pytest.mark.parametrize("kind", EVERY_DIGIT)
def test_bounds_hold_the_last_digit(firesteel, kind):
    """Each left row has a copy of one right row, and so knows just what that pair must give."""
    value = EVERY_DIGIT[kind]
    setup = tables({"x": value, "y": value}, left_rows=100, right_rows=100)
    setup += "CACHE TABLE twins AS SELECT a.*, b.x twin_x, b.y twin_y FROM a JOIN b USING (id);"
    queries = [
        "SELECT count(*), sum(hash(a.id, b.id)) FROM twins a JOIN b "
        f"ON {form.format('(a.x - b.x)', '(a.y + b.y)')} = {form.format('(a.x - a.twin_x)', '(a.y + a.twin_y)')}"
        for form in dict.fromkeys(FORMS)
    ]
    assert_same(firesteel, setup, queries, [NO_ANSI])


@reads_the_plan
def test_every_form_of_number_is_searched(firesteel):
    conditions = [form.format("(a.x - b.x)", "(a.y * b.y)") + " + (a.y + b.y) < 3" for form in FORMS]
    assert_searched(firesteel, tables(dict.fromkeys("xy", EIGHTHS)), summaries(conditions))


# ---- Everyday conditions ----

SQUARED_DISTANCE = "(a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y)"
DISTANCES = [
    SQUARED_DISTANCE,
    "sqrt(pow(a.x - b.x, 2) + pow(a.y - b.y, 2))",
    "hypot(a.x - b.x, a.y - b.y)",
    "abs(a.x - b.x) + abs(a.y - b.y) + abs(a.z - b.z)",
]
SHAPES = [
    *(f"{distance} {limit}" for distance in DISTANCES for limit in ("<= 5", "< a.z", "< b.z", "> 40", "= 5")),
    "greatest(abs(a.x - b.x), abs(a.y - b.y)) <= 2",
    "a.x BETWEEN b.x AND b.x + 4 AND a.y BETWEEN b.y AND b.y + 4",
    "b.x BETWEEN a.x AND a.x + 4 AND b.y BETWEEN a.y AND a.y + 4",
    "a.x < b.x + 3 AND b.x < a.x + 2 AND a.y < b.y + 3 AND b.y < a.y + 2",
    "a.x * b.y < -900",
    f"{SQUARED_DISTANCE} < 25 AND a.id < b.id",
    f"{SQUARED_DISTANCE} < 25 AND a.id != b.id AND a.z > 0 AND b.z > 0",
    f"{SQUARED_DISTANCE} < 99 AND string(a.id % 3) = string(b.id % 4)",
    "least(abs(a.x - b.x), abs(a.y - b.y)) < 1 AND a.z > 0 AND b.z > 0",
]
TAME = ["doubles", "duplicates", "nulls", "not finite", "floats", "integers", "past 2^53", "decimals"]


@pytest.mark.parametrize("kind", TAME)
def test_distances_and_boxes(firesteel, kind):
    shapes = [shape for shape in SHAPES if kind != "past 2^53" or "a.x * b.y" not in shape]
    assert_same(firesteel, tables(dict.fromkeys("xyz", VALUES[kind])), summaries(shapes))


@pytest.mark.parametrize("kind", TAME)
def test_nearest_rows(firesteel, kind):
    scores = [*DISTANCES, "abs(a.x - b.x)", "a.x - b.x", "sqrt(a.x - b.x)", "try_divide(a.x, b.x)"]
    queries = [NEAREST.format(score=score, order=order) for score in scores for order in ("ASC", "DESC")]
    assert_same(firesteel, tables(dict.fromkeys("xyz", VALUES[kind])), queries)


@reads_the_plan
@pytest.mark.parametrize("kind", ["doubles", "floats", "integers", "past 2^53", "decimals"])
def test_distances_and_boxes_are_searched(firesteel, kind):
    nearest = [NEAREST.format(score=score, order="") for score in [*DISTANCES, "abs(a.x - b.x)", "a.x - b.x"]]
    queries = summaries(SHAPES) + (nearest if kind != "decimals" else [])
    assert_searched(firesteel, tables(dict.fromkeys("xyz", VALUES[kind])), queries)


@reads_the_plan
def test_a_condition_that_rules_out_nothing_is_not_searched(firesteel):
    assert indexes(firesteel, tables({"x": EIGHTHS}), summaries(["a.x + b.x != 3"])) == [None]


@pytest.mark.parametrize("right_rows", [1, 32, 33, 512, 513])
def test_trees_of_every_height(firesteel, right_rows):
    setup = tables(dict.fromkeys("xy", EIGHTHS), left_rows=right_rows + 5, right_rows=right_rows)
    queries = [query.format(f"{SQUARED_DISTANCE} < {limit}") for query in SUMMARIES for limit in (0.3, 900)]
    assert_same(firesteel, setup, queries)


@pytest.mark.parametrize("widest", [900, 4e6])
def test_a_large_tree(firesteel, widest):
    """The nested loop would be slow here, so each pair is found again by an equality of cells in a grid."""
    setup = tables({"x": "draw / 1e6D", "y": "draw / 1e6D"}, left_rows=17000, right_rows=17000)
    near = f"{SQUARED_DISTANCE} < IF(a.id BETWEEN 3000 AND 3040, {widest}, 900)"
    cells = "floor(a.x / 30) + step = floor(b.x / 30)"
    total = "SELECT count(*), sum(hash(l, r)) FROM ({})"
    searched = total.format(f"SELECT a.id l, b.id r FROM a JOIN b ON {near}")
    plain = total.format(f"""
        SELECT a.id l, b.id r FROM (SELECT *, explode(array(-1, 0, 1)) step FROM a) a JOIN b ON {cells} AND {near}
        WHERE a.id NOT BETWEEN 3000 AND 3040
        UNION ALL SELECT a.id, b.id FROM a JOIN b ON {near} WHERE a.id BETWEEN 3000 AND 3040""")
    [expected] = answers(firesteel, setup, [plain], [NEVER])
    assert expected.rows and answers(firesteel, setup, [searched], [ALWAYS]) == [expected]


def test_sixteen_dimensions(firesteel):
    names = [f"x{at}" for at in range(16)]
    distance = " + ".join(f"pow(a.{name} - b.{name}, 2)" for name in names)
    queries = [*summaries([f"{distance} < 12000"] * 4), NEAREST.format(score=distance, order="")]
    found = assert_same(firesteel, tables(dict.fromkeys(names, EIGHTHS)), queries)
    assert not found[0].rows[0].startswith("0\t")


def test_dates_and_times(firesteel):
    columns = {
        "x": EIGHTHS,
        "day": sometimes("DATE '2024-03-10' + draw % 30", "DATE '9999-12-31'"),
        "time": sometimes("timestamp_seconds(1710064800 + draw % 20 * 1800)", "TIMESTAMP '9999-12-31 00:00:00.000001'"),
    }
    times = [
        "abs(datediff(a.day, b.day)) <= 2",
        "abs(a.day - b.day) < INTERVAL 3 DAYS",
        "a.day < b.day",
        "date_add(a.day, int(b.x)) = b.day",
        "a.time < b.time",
        "abs(a.time - b.time) <= INTERVAL 1 HOUR",
    ]
    queries = summaries([f"pow(a.x - b.x, 2) < 400 AND {time}" for time in times])
    assert_same(firesteel, tables(columns), queries, ["spark.sql.session.timeZone=America/Los_Angeles"])


# ---- Great circles ----

HAVERSINE = """pow(sin(radians(b.lat - a.lat) / 2), 2) + cos(radians(a.lat)) * cos(radians(b.lat))
               * sin(radians(b.lon - a.lon) / 2) * sin(radians(b.lon - a.lon) / 2)"""
COSINE = """sin(radians(a.lat)) * sin(radians(b.lat))
            + cos(radians(a.lat)) * cos(radians(b.lat)) * cos(radians(a.lon) - radians(b.lon))"""
KILOMETRES = [
    f"2 * 6371 * asin(sqrt({HAVERSINE}))",
    f"6371 * 2 * atan2(sqrt({HAVERSINE}), sqrt(1 - ({HAVERSINE})))",
    f"6371 * acos({COSINE})",
    f"round(6371 * acos(least(1, greatest(-1, {COSINE}))), 2)",
]
GLOBE = {"lat": "draw % 90000 / 1000D", "lon": "draw % 180000 / 1000D"}
PLACES = {
    "globe": (GLOBE, 900),
    # Equal and opposite points have cosines just beyond 1 and -1, whose acos is NaN.
    "grid": ({"lat": sometimes("draw % 16 * 6D", "NULL"), "lon": "draw % 3 * 90D"}, 0),
    "street": ({"lat": "48.8 + draw % 100 / 1e6D", "lon": "2.3 + draw % 100 / 1e6D"}, 0.002),
}


@pytest.mark.parametrize("places", PLACES)
def test_great_circles(firesteel, places):
    columns, radius = PLACES[places]
    limits = [f"<= {radius}", f"> {radius}", "> 20000"]
    queries = [SUMMARIES[0].format(f"{distance} {limit}") for distance in KILOMETRES for limit in limits]
    queries += [NEAREST.format(score=distance, order=order) for distance in KILOMETRES for order in ("ASC", "DESC")]
    found = assert_same(firesteel, tables(columns), queries)
    assert not found[0].rows[0].startswith("0\t")


@reads_the_plan
@pytest.mark.parametrize("condition", [*(f"{km} < 50" for km in KILOMETRES), "hypot(a.lat - b.lat, a.lon - b.lon) < 1"])
def test_a_narrow_search_examines_few_pairs(firesteel, condition):
    setup = tables(GLOBE, left_rows=3000, right_rows=3000)
    [plan] = answers(firesteel, setup, [f"EXPLAIN ANALYZE {SUMMARIES[1].format(condition)}"], [ALWAYS])
    examined = re.search(r"([\d,]+) pairs", "\n".join(plan.rows))
    assert 0 < int(examined[1].replace(",", "")) < 3000 * 3000 / 15

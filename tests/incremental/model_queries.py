"""Random queries for the model test. Every one gives the columns (k INT, g STRING, v BIGINT, day INT), so any can read
any other, and its rows do not depend on the order of its input."""

COLUMNS = "k, g, v, day"

# {a} is the input. {n} and {d} are small numbers.
ROW_BY_ROW = [
    "SELECT k, g, v * 2 + {n}, day FROM {a}",
    "SELECT * FROM {a} WHERE v % 3 <> {n} % 3",
    "SELECT * FROM {a} WHERE day >= {d} OR day IS NULL",
    "SELECT * FROM {a} WHERE day <> {d} OR k = {n}",
    "SELECT k, g, v + coalesce(day, 9), day FROM {a}",
    "SELECT k, g, e, day FROM {a} LATERAL VIEW OUTER explode(slice(array(v, v + 1), 1, k % 3)) AS e",
    # Functions of the partition column: one to one, many to one, and mixed with a row's own values.
    "SELECT k, g, v, day + 1 FROM {a}",
    "SELECT k, g, v, day % 2 FROM {a}",
    "SELECT k, g, v, coalesce(day, {d}) FROM {a}",
    "SELECT k, g, v, nullif(day, {d}) FROM {a}",
    "SELECT k, g, v, if(k = {n}, {d}, day) FROM {a}",
    "SELECT day, g, v, k FROM {a}",
]
BY_DAY = [
    "SELECT k, max(g), sum(v), day FROM {a} GROUP BY k, day",
    "SELECT count(*), min(g), count(DISTINCT v), day FROM {a} GROUP BY day",
    "SELECT k, g, count(*), day FROM {a} GROUP BY k, g, day HAVING sum(v) > {n}",
    "SELECT min(k), g, sum(v), day div 2 FROM {a} GROUP BY g, day div 2",
    "SELECT k, g, sum(v), day FROM {a} GROUP BY day, ROLLUP (k, g)",
    "SELECT DISTINCT k, g, v % 2, day FROM {a}",
    "SELECT k, g, sum(v) OVER (PARTITION BY day ORDER BY k), day FROM {a}",
    "SELECT k, g, rank() OVER (PARTITION BY day, k ORDER BY v), day FROM {a}",
    "SELECT k, g, count(*) OVER (PARTITION BY day % 2), day FROM {a}",
    "SELECT k, g, v, day FROM (SELECT *, row_number() OVER (PARTITION BY day ORDER BY v, k, g) r FROM {a}) WHERE r < 3",
]
ACROSS_DAYS = [
    "SELECT k, max(g), sum(v) + count(*), max(day) FROM {a} GROUP BY k",
    "SELECT count(DISTINCT k), g, count(DISTINCT v) + sum(v), min(day) FROM {a} GROUP BY g",
    "SELECT k, min(g), round(avg(v) * 1000), count(DISTINCT day) FROM {a} GROUP BY k",
    "SELECT k, max(g), sum(v) FILTER (WHERE day > {d}), size(collect_set(day)) FROM {a} GROUP BY k",
    "SELECT count(*), max(g), sum(v), {d} FROM {a}",
    "SELECT k, max(g), sum(v), day FROM {a} GROUP BY ROLLUP (k, day)",
    "SELECT k, max(g), count(*), day FROM {a} GROUP BY CUBE (day, k)",
    "SELECT DISTINCT k, g, v % 2, {d} FROM {a}",
    "SELECT * FROM {a} ORDER BY v DESC, k, g, day LIMIT 5",
    "SELECT * FROM {a} ORDER BY day, v, k, g LIMIT 7 OFFSET {n}",
    "SELECT k, g, sum(v) OVER (PARTITION BY k ORDER BY day), day FROM {a}",
    "SELECT k, g, dense_rank() OVER (ORDER BY v), day FROM {a}",
]
WITH_SMALL_TABLE = [
    "SELECT a.k, s.g, a.v, a.day FROM {a} a {join} JOIN shops s ON a.k = s.k",
    "SELECT s.k, a.g, a.v + s.v, a.day FROM shops s {join} JOIN {a} a ON a.k = s.k AND a.v > {n}",
    "SELECT a.k, a.g, s.v, s.day FROM {a} a {join} JOIN shops s ON a.day = s.day AND a.k <= s.k",
    "SELECT a.* FROM {a} a {half_join} JOIN shops s ON a.k = s.k",
    "SELECT s.* FROM shops s {half_join} JOIN {a} a ON a.k = s.k AND a.v > 10 * {n}",
    "SELECT k, g, v + (SELECT count(*) FROM shops), day FROM {a}",
    "SELECT * FROM {a} WHERE day IN (SELECT day FROM shops)",
]
SELF_JOINS = [
    "SELECT a.k, b.g, a.v - b.v, a.day FROM {a} a {join} JOIN {a} b ON a.k = b.k AND a.day = b.day + 1",
    "WITH w AS (SELECT k, max(g) g, sum(v) v, day FROM {a} GROUP BY k, day) "
    "SELECT a.k, b.g, a.v + b.v, b.day FROM w a {join} JOIN w b ON a.k = b.k AND a.day - 1 = b.day",
    "SELECT * FROM {a} WHERE day = (SELECT max(day) FROM {a})",
    "SELECT * FROM {a} a WHERE v >= (SELECT avg(v) FROM {a} b WHERE a.day = b.day)",
]
TWO_INPUTS = [
    "SELECT a.k, b.g, a.v + b.v, a.day FROM {a} a {join} JOIN {b} b ON a.k = b.k AND a.day = b.day",
    "SELECT a.k, a.g, b.v, b.day FROM {a} a {join} JOIN {b} b ON a.k = b.k AND a.day <=> b.day",
    "SELECT k, a.g, b.v, day FROM {a} a {join} JOIN {b} b USING (k, day)",
    "SELECT a.k, b.g, a.v, a.day FROM {a} a {join} JOIN {b} b ON a.k = b.k AND a.v % 7 = b.v % 7",
    "SELECT a.k, b.g, a.v, a.day FROM {a} a {join} JOIN {b} b ON a.k = b.k AND (a.day = b.day OR a.v = b.v)",
    "SELECT a.k, b.g, a.v, b.day FROM {a} a {join} JOIN {b} b ON a.v % 5 = b.v % 5 AND a.day = b.k",
    "SELECT a.* FROM {a} a {half_join} JOIN {b} b ON a.k = b.k AND a.day = b.day",
    "SELECT * FROM {a} a WHERE {maybe_not} EXISTS (SELECT 1 FROM {b} b WHERE a.day = b.day AND a.v < b.v)",
    "SELECT * FROM {a} WHERE day {maybe_not} IN (SELECT day FROM {b} WHERE k = {n})",
    "SELECT * FROM {a} WHERE (k, day) {maybe_not} IN (SELECT k, day FROM {b} WHERE v > 20)",
    "SELECT k, g, (SELECT sum(v) FROM {b} b WHERE a.day = b.day), day FROM {a} a",
    "SELECT k, g, v + (SELECT max(v) FROM {b}), day FROM {a}",
    "SELECT * FROM {a} UNION ALL SELECT * FROM {b}",
    "SELECT * FROM {a} UNION ALL SELECT k, g, v, {d} FROM {b}",
    "SELECT k, g, v % 2, day FROM {a} {set_operator} SELECT k, g, v % 2, day FROM {b}",
]
ONE_INPUT = [ROW_BY_ROW, ROW_BY_ROW, BY_DAY, BY_DAY, ACROSS_DAYS, WITH_SMALL_TABLE]


def apply(choices, form, first, second=None):
    text = form.format(
        a=first,
        b=second,
        n=choices.randrange(4),
        d=choices.randrange(5),
        join=choices.choice(["INNER", "LEFT", "RIGHT", "FULL"]),
        half_join=choices.choice(["LEFT SEMI", "LEFT ANTI"]),
        maybe_not=choices.choice(["", "NOT"]),
        set_operator=choices.choice(["UNION", "EXCEPT", "EXCEPT ALL", "INTERSECT", "INTERSECT ALL"]),
    )
    return f"(SELECT int(k) k, g, bigint(v) v, int(day) day FROM ({text}) AS t({COLUMNS}))"


def random_relation(choices, tables, depth):
    if depth == 0:
        return f"(SELECT {COLUMNS} FROM {choices.choice(tables)})"
    # A self-join takes a small input, so that the number of rows stays small.
    forms = choices.choice([*ONE_INPUT, TWO_INPUTS, TWO_INPUTS, *([SELF_JOINS] if depth <= 2 else [])])
    first = random_relation(choices, tables, depth - 1)
    second = random_relation(choices, tables, choices.randrange(min(depth, 2)))
    return apply(choices, choices.choice(forms), first, second)


def random_query(choices, tables):
    return f"SELECT * FROM {random_relation(choices, tables, choices.choice([1, 1, 2, 2, 3]))}"


def query_by_day(choices, table):
    """One that can certainly be computed a day at a time."""
    return f"SELECT * FROM {apply(choices, choices.choice(BY_DAY[:3]), table)}"

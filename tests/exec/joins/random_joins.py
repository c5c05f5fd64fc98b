"""Random tables `a` and `b`, conditions on a pair of their rows, and queries that join them.

Both tables have these columns, and all but `id` may be NULL:

    x, y, z    of an ordered type. x to y is an interval, which may be empty, reversed or huge
    d          a distance between two values of that type
    k, g       keys of some values and of three
    n, w, m    an INT, a DOUBLE and a DECIMAL, whose sums are exact in any order
    s, t       a text and a word
    e, v       a set and a vector
    p, q       a point
"""

from random import Random

from nested_loop import JOIN_TYPES
from ordered_types import OrderedType

# ---- Tables ----


def below(draw: Random, limit: int, row: str = "id") -> str:
    return f"pmod(hash({row}, {draw.randrange(10**6)}), {limit})"


def sometimes(draw: Random, percent: int, rare: str, usual: str) -> str:
    return f"IF({below(draw, 100)} < {percent}, {rare}, {usual})" if percent else usual


def ordered_columns(draw: Random, kind: OrderedType, span: int, edge_percent: int) -> dict[str, str]:
    def column(kind: OrderedType, number: str) -> str:
        edge = f"{kind.edge_array()}[{below(draw, len(kind.edges))}]"
        return sometimes(draw, draw.choice([0, edge_percent, edge_percent]), edge, kind.value(number))

    start = draw.choice([below(draw, span)] * 3 + [f"id % {span}", f"{span} - id % {span}"])
    short = f"{start} + {below(draw, 5)}"
    nested = f"2 * {span} - ({start})"
    ends = [short, short, f"abs({short} - 2)", sometimes(draw, 2, str(2 * span), short), nested, below(draw, span)]
    columns = {"x": column(kind, start), "y": column(kind, draw.choice(ends)), "z": column(kind, below(draw, span))}
    return columns | ({"d": column(kind.distance, f"{below(draw, 6)} - 1")} if kind.distance else {})


def other_columns(draw: Random, edge_percent: int) -> dict[str, str]:
    def word(most: int) -> str:
        return f"substr(translate(string({below(draw, 10**9)}), '0123456789', 'aaabbbccdé'), 1, {below(draw, most)})"

    def coordinate(count: int) -> str:
        edge = f"double(array('NaN', 'Infinity', '-Infinity', '-0.0', '1E200')[{below(draw, 5)}])"
        return sometimes(draw, edge_percent // 4, edge, f"({below(draw, count)} - 3) / 4D")

    return {
        "s": word(10),
        "t": word(5),
        "e": f"slice(array({', '.join(below(draw, 20) for _ in range(5))}), 1, {below(draw, 6)})",
        "v": f"array({', '.join(coordinate(8) for _ in range(5))})",
        "p": coordinate(40),
        "q": coordinate(40),
    }


def table(draw: Random, name: str, rows: int, columns: dict[str, str]) -> str:
    columns = columns | {
        "k": below(draw, draw.choice([2, 7, 40])),
        "g": f"string({below(draw, 3)})",
        "n": f"{below(draw, 30)} - 9",
        "w": f"({below(draw, 200)} - 50) / 8D",
        "m": f"CAST({below(draw, 9000)} / 100 AS DECIMAL(9, 2))",
    }
    items = [f"{sometimes(draw, draw.choice([0, 0, 8]), 'NULL', value)} {column}" for column, value in columns.items()]
    return f"CACHE TABLE {name} AS SELECT id, {', '.join(items)} FROM range(0, {rows}, 1, {draw.randint(1, 4)});\n"


def tables(draw: Random, kinds: list[OrderedType], sizes: list[int], edge_percent: int, with_others=False) -> str:
    """Statements that make `a` and `b`, of the two kinds and sizes in either order."""
    span = draw.choice([30, max(30, max(sizes) // 2)])
    statements = []
    for name, kind, rows in zip("ab", draw.sample(kinds, 2), draw.sample(sizes, 2), strict=True):
        columns = ordered_columns(draw, kind, span, edge_percent)
        statements.append(table(draw, name, rows, columns | (other_columns(draw, edge_percent) if with_others else {})))
    return "".join(statements)


# ---- Conditions. In a form, L and R stand for the two tables in either order, and < for < or <= ----

RANGES = [
    "L.x < R.x",
    "L.x BETWEEN R.x AND R.y",
    "L.x > R.x AND R.y > L.x",
    "L.x < R.y AND R.x < L.y",
    "L.x < R.x AND R.y < L.y",
    "L.x < R.x AND L.z < R.z",
    "L.x < R.x AND L.z < R.x",
    "L.x < R.x AND R.x < L.y AND L.z < R.x",
    "L.x < R.y AND R.x < L.y AND L.z < R.z",
    "L.x < R.x AND R.x < L.y AND L.z < R.z AND R.z < L.y",
    "L.x < R.y AND R.x < L.y AND L.n < R.n AND R.n < L.n + 5",
    "greatest(L.x, R.x) < least(L.y, R.y)",
    "greatest(L.x, R.x) < R.y",
    "NOT (L.y < R.x OR R.y < L.x)",
    "NOT (L.x < R.x)",
    "L.x NOT BETWEEN R.x AND R.y",
    "L.x > R.x AND (R.y IS NULL OR L.x < R.y)",
    "(R.x IS NULL OR R.x < L.x) AND (L.x < R.y OR R.y IS NULL)",
    "L.x > R.x AND L.x < coalesce(R.y, R.z)",
    "(L.n, L.id) < (R.n, R.id) AND L.x < R.x",
]
DISJUNCTIONS = [
    "L.x = R.x OR L.z = R.z",
    "L.x = R.x OR L.x = R.y OR L.y <=> R.z",
    "L.x IN (R.x, R.y, R.z)",
    "L.x NOT IN (R.x, R.y)",
    "L.x = R.z OR L.x BETWEEN R.x AND R.y",
    "L.x BETWEEN R.x AND R.y OR R.x BETWEEN L.x AND L.y",
    "L.x = R.x AND L.n < R.n OR L.z = R.z AND R.n > 3",
    "L.x < R.x OR L.x = R.x AND L.id < R.id",
    "(L.x = R.x OR R.x IS NULL) AND (L.k = R.k OR R.k IS NULL)",
    "L.x = R.x OR L.n = 3",
    "CASE WHEN R.y IS NULL THEN L.x > R.x ELSE L.x > R.x AND L.x < R.y END",
    "NOT IF(R.n > 3, L.x < R.x, L.z != R.z)",
    "NOT (L.x != R.x AND L.z != R.z)",
]
# D stands for a distance: a constant, or a column of either table.
BANDS = [
    "abs(L.x - R.x) < D",
    "D > abs(L.x - R.z)",
    "L.x - R.x < D",
    "L.x - R.x > D",
    "L.x - R.x BETWEEN D AND D",
    "L.x - R.x BETWEEN -D AND D",
    "NOT (abs(L.x - R.x) > D)",
    "abs(L.x - R.x) > D",
    "L.x BETWEEN R.x - D AND R.x + D",
    "L.x > R.x AND L.x < R.x + D",
    "L.x > R.x AND L.x - R.x < D",
    "abs(L.x - R.x) < D AND abs(L.z - R.z) < D",
    "abs(L.x - R.x) < D OR L.z = R.z",
]
NUMBER_BANDS = [
    "abs(L.x - R.x) < 2.5",
    "abs(L.x - R.x) < 1.5D",
    "L.x - R.x BETWEEN -1 AND 2L",
    "L.x - R.x < R.n",
    "L.x - R.x = D",
    "abs(L.x - R.x) = D",
    "(L.x - R.x) / 60 < 0.05",
    "abs(L.x - R.x) / 2 < 1.5",
    "(L.x - R.x) / -4 BETWEEN 0 AND 1",
    "L.x + R.x < D",
    "least(L.y, R.y) - greatest(L.x, R.x) > D",
]
DAY_BANDS = [
    "datediff(L.x, R.x) BETWEEN 0 AND 2",
    "abs(datediff(L.x, R.x)) < R.n",
    "datediff(L.x, R.x) > L.n",
    "datediff(L.x, R.x) = 1",
    "abs(timestampdiff(MINUTE, L.x, R.x)) < 70",
    "timestampdiff(HOUR, L.x, R.x) BETWEEN 0 AND 1",
    "timestampdiff(HOUR, L.x, R.x) > R.n",
    "timestampdiff(DAY, L.x, R.x) = 0",
    "timestampdiff(MONTH, L.x, R.x) < 0",
    "abs(unix_timestamp(L.x) - unix_timestamp(R.x)) / 60 < 30",
]
VECTOR_SCORES = [
    "aggregate(zip_with(L.v, R.v, (i, j) -> (i - j) * (i - j)), 0D, (r, i) -> r + i)",
    "aggregate(zip_with(L.v, R.v, (i, j) -> i * j), 0D, (r, i) -> r + i)",
]
# By the label of the index that serves them.
METHODS = {
    "range": RANGES[:6],
    "pattern": ["contains(L.s, R.t)", "L.s LIKE concat('%', R.t, '%')", "startswith(L.s, R.t)", "endswith(L.s, R.t)"],
    "set overlap": ["arrays_overlap(L.e, R.e)", "array_contains(L.e, R.n)", "size(array_intersect(L.e, R.e)) > 2"],
    "edit distance": ["levenshtein(L.s, R.s) < 2", "levenshtein(L.s, R.t) < 1"],
    "vector": [f"{VECTOR_SCORES[0]} < 0.75", f"{VECTOR_SCORES[1]} > 1.25"],
    "k-d tree": ["(L.p - R.p) * (L.p - R.p) + (L.q - R.q) * (L.q - R.q) < 1", "abs(L.p - R.p) + abs(L.q - R.q) < 1"],
    None: ["hash(L.x, R.z) % 9 = 0", "concat(L.t, R.t) RLIKE '^ab.*c$'", "L.x != R.x"],
}
KEYS = ["L.k = R.k", "L.k <=> R.k", "L.g = R.g", "L.k = R.k AND L.g <=> R.g"]
FILTERS = ["L.n > 0", "L.id % 3 != 1", "L.k IS NULL", "L.n > 0 AND R.w < 9", "L.id = 5"]
RESIDUALS = ["L.id != R.id", "(L.id + R.id) % 3 != 0", "hash(L.id, R.id) % 8 = 0", "L.n * R.n < 20", "L.id < R.id"]


def spell(draw: Random, form: str, distance: OrderedType | None = None) -> str:
    left, right = draw.sample(["a.", "b."], 2)
    words = form.replace("L.", left).replace("R.", right).split(" ")
    for at, word in enumerate(words):
        if word in ("<", ">"):
            words[at] += draw.choice(["", "="])
        elif word.strip("-)") == "D":
            words[at] = word.replace("D", draw.choice(["a.d", "b.d", *[distance.value(draw.randrange(5))] * 2]))
    return " ".join(words)


def with_more(draw: Random, condition: str) -> str:
    """Perhaps beside keys, conditions on one side, and conditions that no index serves."""
    more = [spell(draw, draw.choice(forms)) for forms in (KEYS, FILTERS, RESIDUALS) if draw.random() < 0.25]
    return " AND ".join(draw.sample([f"({condition})", *more], len(more) + 1))


# ---- Queries ----

JOINS = [
    *JOIN_TYPES.values(),
    "SELECT a.id, b.id FROM {a}, {b} WHERE {condition}",
    "SELECT a.id, b.id FROM {a} LEFT JOIN {b} ON {condition} WHERE b.id IS NULL",
    "SELECT a.id, b.id FROM {a} LEFT JOIN {b} ON {condition} WHERE b.x IS NULL",
    "SELECT a.id, b.id FROM {a} FULL JOIN {b} ON {condition} WHERE a.n IS NULL",
    "SELECT a.id FROM {a} WHERE a.n = 1 OR NOT EXISTS (SELECT 1 FROM {b} WHERE {condition})",
    "SELECT a.id, a.n IN (SELECT b.n FROM {b} WHERE {condition}) FROM {a}",
    "SELECT a.id FROM {a} WHERE a.n NOT IN (SELECT b.n FROM {b} WHERE {condition})",
    "SELECT a.id, (SELECT count(*) FROM {b} WHERE {condition}) FROM {a}",
    "SELECT a.id, (SELECT hash(max(b.x)) FROM {b} WHERE {condition}) FROM {a}",
]
# `hash` makes one value of 0.0 and -0.0, either of which may be an extreme.
AGGREGATES = [
    "count(*)",
    "count(L.n)",
    "sum(L.n)",
    "sum(L.w)",
    "sum(L.m)",
    "avg(L.n)",
    "avg(L.m)",
    "hash(min(L.x))",
    "hash(max(L.x))",
    "max(L.g)",
    "min(L.w)",
    "round(stddev(L.w) * pi(), 5)",
    "bool_or(L.n > 15)",
    "bit_xor(L.id)",
    "count(DISTINCT L.k)",
    "max_by(L.n, L.id)",
    "count(*) FILTER (WHERE L.n > 3)",
    "sum(L.n) FILTER (WHERE L.w > 3)",
    "sum(coalesce(L.n, 7))",
    "float(sum(L.p))",
    "sort_array(collect_list(L.k))",
    "sum(DISTINCT L.n)",
    "count(L.n, L.k)",
]
JOINT_AGGREGATES = ["sum(L.n * R.n)", "min(L.w - R.w)", "sum(L.n) FILTER (WHERE R.w > 3)", "count_if(L.n = R.n)"]
GROUPS = ["", "L.id", "L.id", "L.g", "L.k, L.g", "L.id % 5", "L.g, R.g"]
SCORES = ["R.x", "R.y", "R.n", "L.n - R.n", "abs(L.n - R.n)", "abs(L.w - R.w)", "L.m * R.m", "hash(L.id, R.id) % 9"]
NUMBER_SCORES = ["L.x - R.x", "abs(L.x - R.x)", "L.x + R.z", "abs(L.x - R.x) + abs(L.z - R.z)", "L.n * R.x"]
METHOD_SCORES = [
    *VECTOR_SCORES,
    "(L.p - R.p) * (L.p - R.p) + (L.q - R.q) * (L.q - R.q)",
    "sqrt(pow(L.p - R.p, 2) + pow(L.q - R.q, 2))",
    "abs(L.p - R.p)",
    "levenshtein(L.s, R.s)",
    "size(array_intersect(L.e, R.e))",
]
# Of min or max, and a score.
PICKS = ["{0}(struct({1}, a.id, b.id))", "{0}_by(a.id - b.id, struct({1}, b.id, a.id))", "{0}_by({1}, {1})"]
DIRECTIONS = ["", "", "DESC", "NULLS LAST", "DESC NULLS FIRST"]


def join(draw: Random, condition: str, forms: list[str] = JOINS) -> str:
    return draw.choice(forms).format(a="a", b="b", condition=condition)


def checksum(query: str) -> str:
    return f"SELECT count(*), sum(hash(*)) FROM ({query})"


def pairs(draw: Random, condition: str) -> str:
    return f"a {draw.choice(['', '', '', 'LEFT ', 'LEFT ', 'RIGHT ', 'FULL '])}JOIN b ON {condition}"


def aggregation(draw: Random, condition: str) -> str:
    groups = spell(draw, draw.choice(GROUPS))
    calls = draw.sample(draw.choice([AGGREGATES[:11], AGGREGATES, AGGREGATES + JOINT_AGGREGATES]), draw.randint(1, 3))
    listed = draw.choice([spell(draw, ", ".join(calls)), ", ".join(spell(draw, call) for call in calls)])
    if groups and draw.random() < 0.1:
        return f"SELECT DISTINCT {groups} FROM {pairs(draw, condition)}"
    if not groups:
        return f"SELECT {listed} FROM {pairs(draw, condition)}"
    return f"SELECT {groups}, {listed} FROM {pairs(draw, condition)} GROUP BY {groups}"


def top_k(draw: Random, condition: str, score: str) -> str:
    """The rows that tie are named only if the query says which of them it keeps."""
    score, source, limit = spell(draw, score), pairs(draw, condition), draw.choice([1, 1, 2, 3, 10])
    order = f"{score} {draw.choice(DIRECTIONS)}"
    owner = draw.choice(["a.id", "a.id", "b.id", "a.g", "a.k, b.g"])
    tie_break = draw.choice(["", ", b.id, a.id", ", b.n DESC, a.id DESC, b.id"])
    function = draw.choice(["row_number", "row_number", "rank", "dense_rank", "limit", "extreme", "pick"])
    shown = f"hash({score})" + (", a.id i, b.id j" if tie_break or function.endswith("rank") else "")
    if function == "limit":
        return f"SELECT {shown} FROM {source} ORDER BY {order}{tie_break} LIMIT {limit}"
    if function == "extreme":
        return f"SELECT {owner}, hash({draw.choice(['min', 'max'])}({score})) FROM {source} GROUP BY {owner}"
    if function == "pick":
        call = draw.choice(PICKS).format(draw.choice(["min", "max"]), score)
        return f"SELECT {owner}, hash({call}) FROM {source} GROUP BY {owner}"
    window = f"OVER (PARTITION BY {owner} ORDER BY {order}{tie_break})"
    shown += draw.choice(["", "", "", f", rank() {window}", f", count(*) {window}", f", cume_dist() {window}"])
    kept = draw.choice([f"<= {limit}", f"< {limit + 1}", f"= {limit}"])
    ranked = f"SELECT hash({owner}) o, {shown}, {function}() {window} place FROM {source}"
    return f"SELECT * FROM ({ranked}) WHERE place {kept}"


def as_window(kind: str, condition: str, score: str, direction: str, limit: int) -> str:
    place = f"row_number() OVER (PARTITION BY a.id ORDER BY {score} {direction})"
    pairs = f"SELECT a.id, hash({score}) score, {place} place FROM a {kind} JOIN b ON {condition}"
    return f"SELECT id, score FROM ({pairs}) WHERE place <= {limit}"


def as_of(draw: Random) -> tuple[str, str]:
    """An ASOF JOIN, and the same with a window."""
    kind, comparison = draw.choice(["", "LEFT"]), draw.choice(["<", "<=", ">", ">="])
    match, more = f"a.x {comparison} b.x", spell(draw, draw.choice([*KEYS, "true"]))
    query = f"SELECT a.id, hash(b.x) FROM a {kind} ASOF JOIN b MATCH_CONDITION ({match})"
    window = as_window(kind, f"{match} AND {more}", "b.x", "DESC" if ">" in comparison else "ASC", 1)
    return query if more == "true" else f"{query} ON {more}", window


def nearest_by(draw: Random, score: str) -> tuple[str, str]:
    """A join with NEAREST BY, and the same with a window."""
    score, limit, direction = spell(draw, score), draw.choice([1, 2, 10]), draw.choice(["ASC", "DESC"])
    measure = "DISTANCE" if direction == "ASC" else "SIMILARITY"
    query = f"SELECT a.id, hash({score}) FROM a JOIN b EXACT NEAREST {limit} BY {measure} {score}"
    return query, as_window("", f"({score}) IS NOT NULL", score, direction, limit)

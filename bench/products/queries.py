"""The suite's queries. Where DuckDB tests every pair, a filter on `id` keeps its time to a few seconds."""

IN_NETWORK = "r.address BETWEEN n.first_address AND n.last_address"
DISTANCE = "(p.east - q.east) * (p.east - q.east) + (p.north - q.north) * (p.north - q.north)"
DOT_PRODUCT = "aggregate(zip_with(a.doubles, b.doubles, (x, y) -> x * y), 0D, (total, x) -> total + x)"
SIMILAR_VECTORS = "SELECT count(*) FROM vectors a JOIN vectors b ON a.id < 500 AND b.id < 10000 AND {} > 45"
SHARED_TAGS = "SELECT count(*) FROM posts a JOIN posts b ON a.id < b.id AND b.id < 2000 AND {}"

BESIDE_DUCKDB = {
    # Ranges
    "range": f"SELECT count(*), sum(n.id) FROM requests r JOIN networks n ON {IN_NETWORK}",
    "range_left": f"SELECT count(*), sum(n.id) FROM requests r LEFT JOIN networks n ON {IN_NETWORK}",
    "range_anti": f"""SELECT count(*) FROM requests r
        WHERE r.id < 15000 AND NOT EXISTS (SELECT 1 FROM networks n WHERE {IN_NETWORK})""",
    "overlap": """SELECT count(*), sum(a.room - b.room) FROM bookings a JOIN bookings b
        ON a.arrives < b.leaves AND b.arrives < a.leaves AND a.id < b.id""",
    "keyed_range": """SELECT count(*), sum(t.amount * q.bid) FROM trades t JOIN quotes q
        ON t.symbol = q.symbol AND t.traded >= q.quoted AND t.traded < q.expires""",
    "band": "SELECT count(*), sum(a.card) FROM people a JOIN people b ON abs(a.salary - b.salary) < 100",
    "asof": """SELECT count(*), sum(t.amount * q.bid) FROM trades t
        ASOF JOIN quotes q MATCH_CONDITION (t.traded >= q.quoted) ON t.symbol = q.symbol""",
    "disjunction": "SELECT count(*), sum(b.id) FROM people a JOIN people b ON a.email = b.email OR a.card = b.card",
    # Strings and sets
    "contains": "SELECT count(*), sum(t.id) FROM posts p JOIN terms t ON contains(p.body, t.term)",
    "prefix": """SELECT count(*), sum(t.id) FROM requests r JOIN terms t
        ON r.id < 50000 AND r.phone LIKE t.dial_code || '%'""",
    "edit_distance": """SELECT count(*) FROM people a JOIN people b
        ON a.id < b.id AND b.id < 2000 AND levenshtein(a.full_name, b.full_name) <= 3""",
    "array_contains": """SELECT count(*), sum(t.id) FROM posts p JOIN terms t
        ON p.id < 10000 AND array_contains(p.tags, t.id)""",
    "arrays_overlap": SHARED_TAGS.format("arrays_overlap(a.tags, b.tags)"),
    "intersection": SHARED_TAGS.format("size(array_intersect(a.tags, b.tags)) >= 3"),
    # Vectors and other arithmetic
    "dot_product": SIMILAR_VECTORS.format(DOT_PRODUCT),
    "radius": f"SELECT count(*), sum(q.id) FROM places p LEFT JOIN places q ON {DISTANCE} < 2500 WHERE p.id < 10000",
    "no_index": """SELECT count(*), count(b.id) FROM people a LEFT JOIN people b
        ON (a.card * b.salary + b.card) % 9973 = 0 WHERE a.id < 5000""",
    # Aggregates and top-k
    "running_sum": """SELECT count(*), sum(total) FROM (
        SELECT a.id, sum(b.salary) total FROM people a JOIN people b ON b.card <= a.card GROUP BY a.id) t""",
    "correlated_max": """SELECT sum((SELECT max(b.salary) FROM people b WHERE b.card < a.card)) FROM people a""",
    "product_sum": "SELECT sum(abs(a.salary - b.salary)) FROM people a CROSS JOIN people b",
    "nearest": f"""SELECT count(*), sum(neighbour) FROM (
        SELECT q.id neighbour, row_number() OVER (PARTITION BY p.id ORDER BY {DISTANCE}, q.id) place
        FROM places p CROSS JOIN places q WHERE p.id < 500) t WHERE place <= 5""",
}
IN_DUCKDB = {
    "asof": """SELECT count(*), sum(t.amount * q.bid) FROM trades t
        ASOF JOIN quotes q ON t.symbol = q.symbol AND t.traded >= q.quoted""",
    "arrays_overlap": SHARED_TAGS.format("list_has_any(a.tags, b.tags)"),
    "intersection": SHARED_TAGS.format("len(list_intersect(a.tags, b.tags)) >= 3"),
    "dot_product": SIMILAR_VECTORS.format("list_inner_product(a.doubles, b.doubles)"),
}
# jobs/product_frames.py has a function for each.
AS_DATAFRAMES = ["range_left", "contains", "nearest"]

PAIRS = "SELECT count(*), sum(a.id - b.id) FROM a"
GROWING = {
    "range": f"{PAIRS} JOIN b ON a.x BETWEEN b.x AND b.y",
    "range_left": f"{PAIRS} LEFT JOIN b ON a.x BETWEEN b.x AND b.y",
    "range_anti": "SELECT count(*) FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE a.x BETWEEN b.x AND b.y)",
    "overlap": f"{PAIRS} JOIN b ON a.x < b.y AND b.x < a.y",
    "keyed_range": f"{PAIRS} JOIN b ON a.k = b.k AND a.x >= b.x AND a.x < b.y",
    "band": f"{PAIRS} JOIN b ON abs(a.x - b.x) < 10",
    "asof": "SELECT count(*), sum(a.x - b.x) FROM a ASOF JOIN b MATCH_CONDITION (a.x >= b.x) ON a.k = b.k",
    "running_count": "SELECT sum(n) FROM (SELECT count(*) n FROM a JOIN b ON b.x < a.x GROUP BY a.id)",
    "disjunction": f"{PAIRS} JOIN b ON a.x = b.x OR a.z = b.z",
    "radius": f"{PAIRS} JOIN b ON pow(a.east - b.east, 2) + pow(a.north - b.north, 2) < 0.5",
}

# By NumPy's name for the type of the numbers.
TOP_TEN = {
    "float64": f"""SELECT sum(score) FROM (
        SELECT score, row_number() OVER (PARTITION BY id ORDER BY score DESC) place
        FROM (SELECT a.id, {DOT_PRODUCT} score FROM vectors a CROSS JOIN vectors b)) WHERE place <= 10""",
    "float32": """SELECT sum(vector_inner_product(a.floats, b.floats))
        FROM vectors a JOIN vectors b EXACT NEAREST 10 BY SIMILARITY vector_inner_product(a.floats, b.floats)""",
}

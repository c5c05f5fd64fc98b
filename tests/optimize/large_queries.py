"""Seeded queries over tables that are large enough for the fast paths, and whose values are awkward.

Every query has one right result: orders end in a unique key, and sums of doubles are exact.
"""

import random


def draw(salt: int, count: int) -> str:
    return f"pmod(xxhash64(id, {salt}), {count})"


def sometimes(salt: int, value: str, *rare: str) -> str:
    cases = " ".join(f"WHEN {at} THEN {text}" for at, text in enumerate(("NULL", "NULL", *rare)))
    return f"CASE {draw(salt, 41)} {cases} ELSE {value} END"


LONG_START = "'a long common start é '"
# Columns of one kind can be compared with each other.
COLUMNS = {
    "id": ("integer", "id"),
    "run": ("integer", "IF(id BETWEEN 40000 AND 70000, NULL, int(id DIV 5))"),
    "few": ("integer", sometimes(1, f"tinyint({draw(2, 7)} - 3)", "-128Y", "127Y")),
    "shop": ("integer", sometimes(3, f"int({draw(4, 300)})")),
    "dense": ("integer", f"int({draw(5, 50000)} - 100)"),
    "hot": ("integer", f"IF({draw(6, 3)} > 0, 7, {draw(7, 90000)})"),
    "far": (
        "integer",
        sometimes(8, f"({draw(9, 9000)} - 4500) * 1000000007", "9223372036854775807", "-9223372036854775808L"),
    ),
    "edge": ("integer", sometimes(10, f"int({draw(11, 40)})", "2147483647", "int(-2147483648)")),
    "half": ("double", sometimes(12, f"({draw(13, 2000)} - 1000) / 4")),
    "odd": (
        "double",
        sometimes(
            14, f"({draw(15, 200)} - 100) / 2", "double('nan')", "double('-0.0')", "double('inf')", "double('-inf')"
        ),
    ),
    "small": ("double", sometimes(16, f"float({draw(17, 30)} - 9)", "float('nan')", "float('-0.0')")),
    "price": ("decimal", sometimes(18, f"CAST(({draw(19, 30000)} - 900) * 0.01 AS DECIMAL(9, 2))")),
    "vast": (
        "decimal",
        sometimes(20, f"CAST(({draw(21, 900)} - 450) * 18446744073709551616.25 AS DECIMAL(30, 2))", "1.25"),
    ),
    "tag": ("string", sometimes(22, f"'t' || {draw(23, 12)}", "''", "'é'", "'t1' || chr(0)")),
    "name": ("string", sometimes(24, f"{LONG_START} || {draw(25, 400)}", "''", "'t1'", "repeat('😀', 40)")),
    "code": ("string", sometimes(26, f"repeat('x', int({draw(27, 14)})) || {draw(28, 9000)}")),
    "day": ("date", sometimes(29, f"date_add(DATE'1969-06-01', int({draw(30, 700)}))", "DATE'9999-12-31'")),
    "moment": ("timestamp", sometimes(31, f"timestamp_seconds(id * 7 - {draw(32, 9000)})")),
    "flag": ("boolean", sometimes(33, f"{draw(34, 3)} = 0")),
    "pair": (
        "struct",
        sometimes(35, f"named_struct('a', nullif({draw(36, 9)}, 0), 'b', nullif('b' || {draw(37, 5)}, 'b0'))"),
    ),
    "list": (
        "array",
        sometimes(38, f"slice(array({draw(39, 4)}, nullif({draw(40, 3)}, 1), 5), 1, int({draw(41, 4)}))"),
    ),
    "part": ("integer", "nullif(int(id DIV 30000), 2)"),
}
LITERALS = {
    "integer": [
        "0",
        "1",
        "7",
        "-3",
        "20",
        "127",
        "150",
        "299",
        "8000",
        "14001",
        "49899",
        "100000",
        "2147483647",
        "-9223372036854775808L",
    ],
    "double": ["0D", "double('-0.0')", "1D", "-9D", "20.5D", "double('nan')", "double('inf')", "249.75D"],
    "decimal": ["0.00", "1.25", "-9.00", "100.01", "290.99", "18446744073709551616.25"],
    "string": ["''", "'t1'", "'t5'", "'é'", "'x5'", "'xxxxxxxxxxxx12'", f"{LONG_START} || 17", "'a long'", "'zz'"],
    "date": ["DATE'1970-01-01'", "DATE'1969-06-01'", "DATE'1971-03-04'", "DATE'9999-12-31'"],
    "timestamp": ["TIMESTAMP'1970-01-01 00:00:00'", "TIMESTAMP'1970-01-05 01:00:00'", "TIMESTAMP'1970-01-13 00:00:00'"],
    "boolean": ["true", "false"],
    "struct": ["named_struct('a', 1L, 'b', 'b1')"],
    "array": ["array(1L)", "array(2L, 0L)"],
}
ALL = list(COLUMNS)
FLAT = [name for name in ALL if COLUMNS[name][0] not in ("struct", "array")]
# Equal values of these are the same value, so it cannot matter which of them is picked.
PLAIN = [name for name in ALL if name not in ("odd", "small")]
COARSE = ["few", "shop", "edge", "tag", "name", "day", "flag", "part", "odd", "small", "vast", "pair", "list"]
SUMMED = ["id", "run", "few", "shop", "dense", "hot", "edge", "half", "price", "vast"]


def rows(first: int, count: int) -> str:
    values = ", ".join(f"{value} AS {name}" for name, (_, value) in COLUMNS.items())
    return f"SELECT {values} FROM range({first}, {first + count}, 1, 3)"


TABLES = f"""
    CREATE TABLE facts USING parquet AS {rows(0, 160000)};
    CREATE TABLE parts USING parquet PARTITIONED BY (part) AS {rows(20000, 130000)};
    CREATE TABLE names USING parquet AS {rows(0, 300)}"""


class Queries:
    def __init__(self, seed: int, tables: tuple[str, ...] = ("facts", "parts")) -> None:
        self.random = random.Random(seed)
        self.tables = tables

    def pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def some(self, choices: list[str], least: int, most: int) -> list[str]:
        return self.random.sample(choices, self.random.randint(least, most))

    def table(self) -> str:
        return self.pick(*self.tables)

    def literal(self, column: str) -> str:
        return self.pick(*LITERALS[COLUMNS[column][0]])

    def literals(self, column: str) -> str:
        values = [self.literal(column) for _ in range(self.random.choice([2, 5, 20]))]
        return ", ".join(values + ["NULL"] * (self.random.random() < 0.15))

    def test(self, prefix: str = "") -> str:
        column = self.pick(*FLAT, "id", "run")
        value, literal = prefix + column, self.literal(column)
        return self.pick(
            *(f"{value} {operator} {literal}" for operator in ("=", "<", "<=", ">", ">=", ">=", "!=", "<=>")),
            f"{value} IS {self.pick('', 'NOT')} NULL",
            f"{value} {self.pick('', 'NOT')} IN ({self.literals(column)})",
            f"coalesce({value}, {literal}) >= {self.literal(column)}",
            f"{prefix}{self.pick('tag', 'name', 'code')} LIKE '%1%'",
            f"{prefix}pair.a > 3",
        )

    def condition(self, prefix: str = "") -> str:
        a, b = self.test(prefix), self.test(prefix)
        return self.pick(a, a, f"{a} AND {b}", f"({a} OR {b})", f"NOT ({a} AND {b})")

    def source(self, table: str = "") -> str:
        table = table or self.table()
        if table != "names" and self.random.random() < 0.3:
            return f"({self.derived(table)})"
        return self.pick(table, table, f"(SELECT * FROM {table} WHERE {self.condition()})")

    def derived(self, table: str) -> str:
        """A query with the columns of the tables, in which `id` is still unique."""
        source, column, key = self.source(table), self.pick(*PLAIN[1:]), self.pick(*COARSE)
        names, others = ", ".join(ALL), f"a.* EXCEPT ({column})"
        copies = self.pick("9", "id % 20", "IF(id % 5000 = 1, 3000, 1)")
        partition = self.pick("", f"PARTITION BY {key}")
        return self.pick(
            f"SELECT {', '.join(f'{name} AS {name}' for name in ALL)} FROM {source}",
            f"SELECT * EXCEPT (name), repeat(name, int({copies})) AS name FROM {source}",
            f"SELECT {others}, IF({self.test()}, {column}, {self.literal(column)}) AS {column} FROM {source} a",
            f"SELECT {others}, max({column}) OVER (PARTITION BY {key}) AS {column} FROM {source} a",
            f"SELECT {others}, lag({column}) OVER ({partition} ORDER BY id) AS {column} FROM {source} a",
            f"SELECT {others}, b.{column} FROM {source} a {self.pick('', 'LEFT')} JOIN names b ON a.shop = b.id",
            f"SELECT {others}, b.{column} FROM {source} a LEFT JOIN {table} b ON a.run = b.id",
            f"SELECT {names} FROM {source} WHERE id % 3 = 0 UNION ALL SELECT {names} FROM {table} WHERE id % 3 = 1",
            f"SELECT * FROM {source} ORDER BY {self.order([key, 'id'])} {self.pick('LIMIT 110000', 'OFFSET 900')}",
            f"SELECT * FROM {source} a WHERE dense {self.pick('', 'NOT')} IN (SELECT id FROM {self.source()})",
            f"SELECT /*+ REPARTITION(5, {key}) */ * FROM {source}",
        )

    def order(self, columns: list[str], prefix: str = "") -> str:
        directions = ("", "", " DESC", " DESC", " NULLS LAST", " DESC NULLS FIRST")
        return ", ".join(prefix + column + self.pick(*directions) for column in columns)

    def simple_call(self, prefix: str = "") -> str:
        plain, summed = prefix + self.pick(*PLAIN), prefix + self.pick(*SUMMED)
        return self.pick(
            "count(*)",
            f"count({plain})",
            f"min({plain})",
            f"max({plain})",
            f"sum({summed})",
            f"avg({summed})",
            f"{self.pick('min', 'max')}({prefix}{self.pick('odd', 'small')})",
            f"bit_xor({prefix}far)",
            f"bool_and({prefix}flag)",
            f"count_if({self.test(prefix)})",
            f"max_by({plain}, {prefix}id)",
        )

    def call(self) -> str:
        plain, number = self.pick(*PLAIN), self.pick(*SUMMED, "odd", "far")
        call = self.pick(
            self.simple_call(),
            self.simple_call(),
            self.simple_call(),
            f"count(DISTINCT {self.pick(*ALL)})",
            f"sum(DISTINCT {self.pick(*SUMMED)})",
            f"median({number})",
            f"percentile({number}, array(0, 0.3, 1))",
            f"percentile({number}, 0.7, int(id % 3))",
            f"mode({self.pick(*FLAT[:9], 'tag', 'name', 'vast')}, true)",
            f"percentile_disc(0.4) WITHIN GROUP (ORDER BY {number} {self.pick('', 'DESC')})",
            f"approx_count_distinct({self.pick(*FLAT)})",
            f"sort_array(collect_set({plain}))",
            f"sort_array(collect_list({plain}))",
            f"min_by({plain}, id)",
        )
        return self.pick(call, call, call, call if "sort_array" in call else f"{call} FILTER (WHERE {self.test()})")

    def equalities(self, keys: list[str]) -> str:
        return " AND ".join(f"a.{key} {self.pick('=', '=', '=', '<=>')} b.{key}" for key in keys)

    # ---- Each of these gives a query ----

    def scan(self) -> str:
        return digest(
            self.some([*ALL, "pair.a", "pair.b"], 1, 4),
            f"FROM {self.source()} WHERE {self.condition()} AND {self.condition()}",
        )

    def totals(self) -> str:
        calls = [f"{self.pick('min', 'max', 'count')}({column})" for column in self.some(FLAT, 1, 3)]
        where = self.pick("", "", f"WHERE {self.test()}", "WHERE id >= 14001", "WHERE part > 0", "WHERE run < 20000")
        return digest([*calls, "count(*)"], f"FROM {self.table()} {where} {self.pick('', '', 'GROUP BY part')}")

    def sort(self) -> str:
        keys, kind = self.some(ALL[1:], 1, 3), self.pick("", "LEFT", "SEMI", "ANTI")
        limit = self.pick(
            "", "LIMIT 1", "LIMIT 10", "LIMIT 3000", "LIMIT 7 OFFSET 90000", "OFFSET 125000", "LIMIT 9 OFFSET 50"
        )
        source = self.pick(
            self.source(),
            self.source(),
            self.source(),
            f"(SELECT a.* FROM {self.table()} a {kind} JOIN names b ON a.shop = b.id * 2)",
            f"(SELECT {', '.join(ALL)} FROM {self.source()} WHERE id >= 300 UNION ALL SELECT * FROM names)",
        )
        return f"SELECT id, {self.pick(*ALL[1:])} FROM {source} ORDER BY {self.order([*keys, 'id'])} {limit}"

    def group(self) -> str:
        keys = self.some(self.random.choice([ALL, COARSE]), 0, 3)
        grouping = self.pick("{}", "{}", "{}", "ROLLUP({})", "CUBE({})").format(", ".join(keys))
        calls = [self.call() for _ in range(self.random.randint(not keys, 3))]
        return digest(keys + calls, f"FROM {self.source()} {'GROUP BY ' + grouping if keys else ''}")

    def grouping_sets(self) -> str:
        keys = [self.pick("id", "run", "dense", "hot", "code"), *self.some(COARSE, 1, 3)]
        sets = [self.some(keys, 0, len(keys)) for _ in range(self.random.randint(2, 4))] + [keys]
        listed = ", ".join(f"({', '.join(chosen)})" for chosen in sets)
        grouping = self.pick(f"ROLLUP({', '.join(keys)})", f"GROUPING SETS ({listed})")
        calls = [self.pick(self.simple_call(), self.simple_call(), self.call()) for _ in range(2)]
        having = self.pick("", "", "HAVING count(*) > 1", f"HAVING {keys[-1]} IS NULL")
        values = [*self.some(keys, 1, len(keys)), *calls, *self.some(["grouping_id()"], 0, 1)]
        return digest(values, f"FROM {self.source()} GROUP BY {grouping} {having}")

    def pivot(self) -> str:
        keys, column = self.some(COARSE, 0, 2), self.pick("few", "tag", "flag", "edge", "day", "vast", "small")
        tests = [
            f"{column} {self.pick('=', '<=>', '>')} {self.literal(column)}" for _ in range(self.random.choice([8, 50]))
        ]
        shared = [self.simple_call() for _ in range(self.random.randint(1, 2))]
        calls = [f"{call} FILTER (WHERE {test})" for call in shared for test in tests] + self.some(shared, 0, 1)
        return digest(keys + calls, f"FROM {self.source()} {'GROUP BY ' + ', '.join(keys) if keys else ''}")

    def join(self) -> str:
        kind = self.pick("", "", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI")
        selective = self.pick("id", "run", "dense", "code", "moment", "price")
        on = self.equalities([selective, *self.some([name for name in ALL if name != selective], 0, 2)])
        on = on.replace(f"a.{selective} <=>", f"a.{selective} =")
        on = self.pick(
            on,
            on,
            on,
            "a.hot = b.id",
            "a.id = b.hot",
            "a.far = b.far AND a.shop = b.shop",
            "a.edge = b.id AND a.few = b.few",
        )
        on += self.pick("", "", "", " AND a.half < b.half", f" AND {self.test('a.')}", f" AND {self.test('b.')}")
        columns = [f"a.{name}" for name in self.some(ALL, 1, 2)]
        columns += [] if kind in ("SEMI", "ANTI") else [f"b.{name}" for name in self.some(ALL, 0, 2)]
        return digest(columns, f"FROM {self.source()} a {kind} JOIN {self.source()} b ON {on}")

    def as_of_join(self) -> str:
        value = self.pick("run", "half", "odd", "day", "vast", "code", "far")
        on = " AND ".join(f"a.{key} = b.{key}" for key in self.some(["few", "tag", "small", "dense", "flag"], 0, 2))
        match = f"MATCH_CONDITION (a.{value} {self.pick('<', '<=', '>', '>=')} b.{value}) {'ON ' + on if on else ''}"
        joined = f"{self.source()} a {self.pick('', 'LEFT')} ASOF JOIN {self.table()} b {match}"
        return digest(["a.id", f"b.{value}", "b.name <=> 'x'"], f"FROM {joined}")

    def group_over_join(self) -> str:
        kind = self.pick("", "", "LEFT", "RIGHT", "FULL")
        on = self.pick(
            "a.shop = b.id",
            self.equalities(self.some(["shop", "name", "day", "vast"], 1, 1)),
            "a.edge = b.id AND a.few < b.few",
        )
        keys = [f"b.{name}" for name in self.some(["name", "code", "tag", "few", "odd"], 1, 3)]
        keys += self.pick("", "", "a.flag", "a.tag", "coalesce(a.few,0)").split()
        calls = [self.simple_call(self.pick(*["a."] * 9, "b.")) for _ in range(self.random.randint(0, 3))]
        return digest(
            keys + calls,
            f"FROM {self.source()} a {kind} JOIN {self.source('names')} b ON {on} GROUP BY {', '.join(keys)}",
        )

    def subquery(self) -> str:
        table, key, other = self.table(), self.pick(*FLAT), self.pick("run", "dense", "code", "moment", "id", "far")
        inner = self.source(self.pick(table, "names"))
        scalars = [f"(SELECT {self.simple_call()} FROM {table} WHERE {self.test()})" for _ in range(4)]
        contains = (
            f"{key} {self.pick('', 'NOT')} IN (SELECT {key} FROM {inner} {self.pick('', f'WHERE {key} IS NOT NULL')})"
        )
        call, negation = self.pick("avg(half)", "count(*)", "max(shop)"), self.pick("", "NOT")
        same = f"a.{other} = b.{other}"
        correlated = f"(SELECT {call} FROM {self.source(table)} c WHERE c.{other} = b.{other})"
        return self.pick(
            digest(scalars, ""),
            digest(["id"], f"FROM {self.source()} WHERE {contains}"),
            digest(["id", contains], f"FROM {self.source()}"),
            digest(["id"], f"FROM {self.source('names')} WHERE ({key}, few) NOT IN (SELECT {key}, few FROM {inner})"),
            digest(
                ["id"],
                f"FROM {table} a WHERE {negation} EXISTS (SELECT 1 FROM {inner} b WHERE {same} AND a.few != b.few)",
            ),
            digest(
                ["a.id"],
                f"FROM {self.source(table)} a JOIN {self.source('names')} b ON {same} WHERE a.shop >= {correlated}",
            ),
        )

    def set_operation(self) -> str:
        columns = self.some(self.random.choice([ALL, COARSE]), 1, 3)
        operators = ("EXCEPT ALL", "INTERSECT ALL", "EXCEPT", "INTERSECT", "UNION", "UNION ALL")
        sides = [f"SELECT {self.pick('', '', 'DISTINCT')} {', '.join(columns)} FROM {self.source()}" for _ in range(3)]
        query = f"{sides[0]} {self.pick(*operators)} {sides[1]}" + self.pick("", f" {self.pick(*operators)} {sides[2]}")
        return digest(columns, f"FROM ({query})")

    def window_call(self, partition: str, order: str) -> str:
        total = f"{order}, id"
        plain = self.pick(*PLAIN)
        rows_frame = self.pick(
            "UNBOUNDED PRECEDING AND CURRENT ROW",
            "3 PRECEDING AND 2 FOLLOWING",
            "9 PRECEDING AND 4 PRECEDING",
            "1 FOLLOWING AND 20 FOLLOWING",
        )
        offset = self.pick("1", "2", "3000", "50000")
        picked = self.pick(f"first({plain})", f"last({plain})", f"nth_value({plain}, 3)", f"lag({plain})")
        number = self.order([self.pick("run", "dense", "half")])
        return self.pick(
            f"{self.simple_call()} OVER ({partition})",
            f"{self.simple_call()} OVER ({partition} ORDER BY {order})",
            f"{self.simple_call()} OVER ({partition} ORDER BY {total} ROWS BETWEEN {rows_frame})",
            f"{self.pick('rank', 'dense_rank', 'percent_rank', 'cume_dist')}() OVER ({partition} ORDER BY {order})",
            f"{self.pick('row_number()', 'ntile(7)')} OVER ({partition} ORDER BY {total})",
            f"{self.pick('lag', 'lead')}({plain}, {offset}) OVER ({partition} ORDER BY {total})",
            f"{picked} {self.pick('', 'IGNORE NULLS')} OVER ({partition} ORDER BY {total})",
            f"sum(shop) OVER ({partition} ORDER BY {number} RANGE BETWEEN 2 PRECEDING AND 1 FOLLOWING)",
        )

    def window(self) -> str:
        keys = self.some(self.random.choice([ALL, COARSE, ["few", "flag", "part", "hot"]]), 0, 2)
        partition = f"PARTITION BY {', '.join(keys)}" if keys else ""
        order = self.order(self.some(ALL, 1, 2))
        calls = [self.window_call(partition, order) for _ in range(self.random.choice([1, 1, 2, 3]))]
        rank = self.pick(
            f"rank() OVER ({partition} ORDER BY {order})", f"row_number() OVER ({partition} ORDER BY {order}, id)"
        )
        first = f"FROM (SELECT *, {rank} AS place FROM {self.source()}) WHERE place <= {self.pick('1', '1', '3')}"
        return self.pick(
            *[digest([self.pick("id", "pair.b"), *calls], f"FROM {self.source()}")] * 4,
            digest(["id", "name", "code", "place"], first),
        )

    def branches(self) -> str:
        column, result = self.pick(*FLAT), self.pick(*ALL)
        count = self.random.choice([2, 6, 14])
        results = [self.pick(result, *[self.literal(result)] * 5, "NULL") for _ in range(count)]
        constants = [self.literal(result) for _ in range(count)]
        looked_up = " ".join(
            f"WHEN {self.literal(column)} THEN {value}" for value in self.random.choice([results, constants])
        )
        searched = " ".join(f"WHEN {self.test()} THEN {value}" for value in results)
        otherwise = self.pick("", f"ELSE {result}", f"ELSE {self.literal(result)}")
        values = [
            f"CASE {column} {looked_up} {otherwise} END",
            f"CASE {searched} {otherwise} END",
            f"{column} IN ({self.literals(column)})",
        ]
        guarded = self.pick(
            "IF(few = 0, 0, 9 DIV few)", "CASE WHEN edge < 99 THEN edge + 1 END", "few = 0 OR 9 / few > 4"
        )
        return digest(["id", *values, guarded], f"FROM {self.source()}")

    KINDS = (
        scan,
        totals,
        sort,
        group,
        grouping_sets,
        pivot,
        join,
        as_of_join,
        group_over_join,
        subquery,
        set_operation,
        window,
        branches,
    )


def digest(values: list[str], rest: str) -> str:
    """The number of rows of `SELECT values rest`, and a hash of them that does not depend on their order."""
    named = ", ".join(f"{value} AS v{at}" for at, value in enumerate(values))
    hashed = ", ".join(f"v{at}, v{at} IS NULL" for at in range(len(values)))
    return f"SELECT count(*), sum(xxhash64({hashed}) >> 24) FROM (SELECT {named} {rest})"

"""Builds queries from the top down. Every query has one answer as a multiset of rows, and raises no error."""

import datetime
import decimal
import itertools
from dataclasses import dataclass

import pyarrow as pa

KINDS = ("int", "text", "decimal", "date")
WORDS = ["", "a", "ab", "b", "Ab", "été", "a long string of text", "a long string of words", "a%"]
TABLE_SIZES = {"t0": 0, "t1": 1, "t2": 7, "t3": 12, "t4": 30}
TABLE_COLUMNS = {"i": "int", "j": "int", "k": "int", "s": "text", "m": "decimal", "d": "date"}
FIRST_DAY = datetime.date(2024, 2, 26)


def make_table(random, rows):
    def column(make, kind, null_share=0.15):
        return pa.array([None if random.random() < null_share else make() for _ in range(rows)], kind)

    return pa.table(
        {
            "i": column(lambda: random.randint(-2, 6), pa.int32()),
            "j": column(lambda: random.randint(0, 9), pa.int64()),
            "k": pa.array(random.sample(range(rows), rows), pa.int32()),
            "s": column(lambda: random.choice(WORDS), pa.string()),
            "m": column(lambda: decimal.Decimal(random.randint(-8, 20)) / 4, pa.decimal128(7, 2)),
            "d": column(lambda: FIRST_DAY + datetime.timedelta(random.randint(0, 6)), pa.date32()),
        }
    )


@dataclass(frozen=True)
class Column:
    text: str
    kind: str


class Generator:
    def __init__(self, random):
        self.random = random
        self.numbers = itertools.count()
        self.common_tables = {}

    def chance(self, share):
        return self.random.random() < share

    def pick(self, *choices):
        return self.random.choice(choices)

    def literal(self, kind):
        if kind == "text":
            return f"'{self.pick(*WORDS)}'"
        if kind == "date":
            return f"DATE '{FIRST_DAY + datetime.timedelta(self.random.randint(0, 6))}'"
        return f"({self.random.randint(-4, 12) / 4:.2f})" if kind == "decimal" else f"({self.random.randint(-1, 7)})"

    def column(self, scope, kind):
        columns = [column.text for column in scope if column.kind == kind]
        return self.pick(*columns) if columns else self.literal(kind)

    def value(self, scope, kind, depth=2):
        if depth <= 0 or self.chance(0.55):
            return self.column(scope, kind) if self.chance(0.9) else self.literal(kind)

        def part(part_kind=kind):
            return self.value(scope, part_kind, depth - 1)

        forms = [
            lambda: f"coalesce({part()}, {part()})",
            lambda: f"nullif({part()}, {part()})",
            lambda: f"CASE WHEN {self.condition(scope, depth - 1)} THEN {part()} END",
            lambda: f"CASE WHEN {self.condition(scope, depth - 1)} THEN {part()} ELSE {part()} END",
            lambda: f"{self.pick('least', 'greatest')}({part()}, {part()})",
        ]
        if kind in ("int", "decimal"):
            forms += 2 * [lambda: f"({part()} {self.pick('+', '-')} {part(self.pick('int', kind))})"]
        if kind == "int":
            forms += [lambda: f"({part()} % 3)", lambda: f"length({part('text')})", lambda: f"day({part('date')})"]
        if kind == "text":
            forms += [lambda: f"({part()} || {part()})", lambda: f"upper(substr({part()}, 2, 14))"]
        return self.pick(*forms)()

    def comparison(self, left_scope, right_scope, depth=1):
        kind = self.pick("int", "int", *KINDS)
        operator = self.pick("=", "=", "=", "=", "<>", "<", "<=", ">", ">=", "IS NOT DISTINCT FROM")
        return f"({self.value(left_scope, kind, depth)} {operator} {self.value(right_scope, kind, depth)})"

    def condition(self, scope, depth=2):
        kind = self.pick("int", *KINDS)
        if depth > 0 and self.chance(0.3):
            joined = f"({self.condition(scope, depth - 1)} {self.pick('AND', 'OR')} {self.condition(scope, depth - 1)})"
            return f"(NOT {joined})" if self.chance(0.2) else joined
        return self.pick(
            lambda: self.comparison(scope, scope, depth),
            lambda: self.comparison(scope, [], 0),
            lambda: f"({self.value(scope, kind, depth)} IS {self.pick('', 'NOT ')}NULL)",
            lambda: (
                f"({self.column(scope, kind)} {self.pick('', 'NOT ')}IN ({self.literal(kind)}, {self.literal(kind)}))"
            ),
            lambda: f"({self.column(scope, 'text')} LIKE '{self.pick('a%', '%b', '%long%', '_')}')",
        )()

    def aggregate(self, scope, kind):
        distinct = "DISTINCT " if self.chance(0.25) else ""
        forms = [f"{self.pick('min', 'max')}({self.value(scope, kind, 1)})"]
        if kind in ("int", "decimal"):
            forms.append(f"sum({distinct}{self.value(scope, kind, 1)})")
        if kind == "int":
            forms += ["count(*)", f"count({distinct}{self.column(scope, self.pick(*KINDS))})"]
        return self.pick(*forms) + (f" FILTER (WHERE {self.condition(scope, 0)})" if self.chance(0.15) else "")

    def window(self, scope, kind):
        partition = f"PARTITION BY {self.pick(*scope).text}" if self.chance(0.7) else ""
        order = f"ORDER BY {self.pick(*scope).text} {self.pick('ASC', 'DESC')} NULLS {self.pick('FIRST', 'LAST')}"
        calls = ["rank()", "dense_rank()", "count(*)"] if kind == "int" else []
        return f"{self.pick(*calls, f'max({self.column(scope, kind)})')} OVER ({partition} {order})"

    def correlated(self, outer, depth):
        """The FROM and WHERE of a subquery, and its own columns."""
        source, inner = self.source(depth - 1)
        conditions = [self.comparison(inner, outer, 0) for _ in range(self.pick(0, 1, 1, 1, 2))]
        conditions += [self.predicate(inner, depth - 1)] if self.chance(0.4) else []
        joiner = " OR " if self.chance(0.1) and depth <= 1 else " AND "
        return f"FROM {source} WHERE {joiner.join(conditions) or 'true'}", inner

    def scalar_subquery(self, outer, kind, depth):
        rest, inner = self.correlated(outer, depth)
        value = self.column(inner, kind)
        if self.chance(0.2):
            return f"(SELECT {value} AS v {rest} ORDER BY v DESC NULLS LAST LIMIT 1)"
        return f"(SELECT {self.aggregate(inner, kind)} {rest}{' HAVING count(*) < 3' if self.chance(0.15) else ''})"

    def predicate(self, scope, depth):
        if depth <= 0 or self.chance(0.6):
            return self.condition(scope)
        kind = self.pick("int", *KINDS)
        if self.chance(0.3):
            return f"{self.value(scope, kind)} {self.pick('=', '<', '>=')} {self.scalar_subquery(scope, kind, depth)}"
        rest, inner = self.correlated(scope, depth)
        negation = self.pick("", "NOT ")
        test = self.pick(
            f"{negation}EXISTS (SELECT 1 {rest})",
            f"{self.column(scope, kind)} {negation}IN (SELECT {self.value(inner, kind, 1)} {rest})",
        )
        return f"({test} OR {self.condition(scope, 0)})" if self.chance(0.2) else test

    def relation(self, depth):
        alias = f"r{next(self.numbers)}"
        if depth > 0 and self.chance(0.35):
            kinds = ["int", *(self.pick(*KINDS) for _ in range(self.random.randint(1, 3)))]
            text, columns = f"({self.query(kinds, depth - 1)})", {f"c{at}": kind for at, kind in enumerate(kinds)}
        elif self.common_tables and self.chance(0.5):
            text, columns = self.pick(*self.common_tables.items())
        else:
            text, columns = self.pick("t0", "t1", *4 * ["t2", "t3"], "t4", "t4"), TABLE_COLUMNS
        return f"{text} AS {alias}", [Column(f"{alias}.{name}", kind) for name, kind in columns.items()]

    def source(self, depth):
        text, scope = self.relation(depth)
        for _ in range(self.pick(0, 0, 1, 1, 2, 3) if depth > 0 else self.pick(0, 0, 1)):
            right, columns = self.relation(depth)
            join = self.pick("", "", "", "LEFT", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI")
            conditions = [f"{self.column(scope, 'int')} = {self.column(columns, 'int')}"] if self.chance(0.8) else []
            conditions += [self.comparison(scope, columns)] if not conditions or self.chance(0.2) else []
            conditions += [self.condition(scope + columns, 1)] if self.chance(0.25) else []
            text += f" {join} JOIN {right} ON {' AND '.join(conditions)}"
            scope = scope if join in ("SEMI", "ANTI") else scope + columns
        return text, scope

    def grouped_items(self, scope, kinds):
        keys = self.random.sample(scope, self.pick(0, 1, 1, 2))
        items = [
            self.column(keys, kind)
            if kind in [key.kind for key in keys] and self.chance(0.6)
            else self.aggregate(scope, kind)
            for kind in kinds
        ]
        grouping = self.pick("{}", "{}", "{}", "ROLLUP ({})").format(", ".join(key.text for key in keys))
        # The two disagree on whether a rollup of no rows has a total.
        least = 1 if "ROLLUP" in grouping else self.pick(0, 0, 2)
        return items, f"{f' GROUP BY {grouping}' if keys else ''} HAVING count(*) >= {least}"

    def item(self, scope, kind, depth):
        if depth > 0 and self.chance(0.1):
            return self.scalar_subquery(scope, kind, depth)
        return self.window(scope, kind) if self.chance(0.08) else self.value(scope, kind)

    def select(self, kinds, depth):
        source, scope = self.source(depth)
        conditions = [self.predicate(scope, depth) for _ in range(self.pick(0, 0, 1, 1, 2))]
        if self.chance(0.3):
            items, grouping = self.grouped_items(scope, kinds)
        else:
            items, grouping = [self.item(scope, kind, depth) for kind in kinds], ""
        listed = ", ".join(f"{item} AS c{at}" for at, item in enumerate(items))
        where = f" WHERE {' AND '.join(conditions)}" if conditions else ""
        text = f"SELECT {'DISTINCT ' if self.chance(0.1) else ''}{listed} FROM {source}{where}{grouping}"
        if self.chance(0.12):
            order = ", ".join(f"c{at} {self.pick('ASC', 'DESC')} NULLS LAST" for at in range(len(kinds)))
            text += f" ORDER BY {order} LIMIT {self.random.randint(0, 6)} OFFSET {self.pick(0, 0, 2)}"
        return text

    def query(self, kinds, depth):
        if depth <= 0 or self.chance(0.85):
            return self.select(kinds, depth)
        operator = self.pick("UNION", "UNION", "INTERSECT", "EXCEPT") + self.pick("", " ALL")
        return f"({self.select(kinds, depth - 1)}) {operator} ({self.select(kinds, depth - 1)})"

    def statement(self):
        self.common_tables, prefix = {}, ""
        if self.chance(0.2):
            prefix = f"WITH w AS ({self.query(['int', 'int', 'text'], 1)}) "
            self.common_tables = {"w": {"c0": "int", "c1": "int", "c2": "text"}}
        return prefix + self.query([self.pick("int", *KINDS) for _ in range(self.random.randint(1, 3))], 2)

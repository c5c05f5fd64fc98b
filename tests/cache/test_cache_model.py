"""Random runs of caching, writing, DDL and reading, beside a model that has no cache.

Every read gives what the model does, and no cache is computed again unless a partition that it reads has changed.
Half of the runs follow Spark's rule for a cache that is written to its own input, and half make it a snapshot.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass, field

import pytest
from sql_script import HARSH_SETTINGS

# Without partition pruning, a cache depends on every partition.
PRUNES = "spark.firesteel.optimizer=false" not in HARSH_SETTINGS
DAYS = range(4)
END = "SELECT '<end>'"


@dataclass
class View:
    query: str
    rows: Callable  # from a function that gives the rows of a table or view, to (v, day) pairs
    inputs: dict  # for each table or view, the days that it can read


def sums(rows):
    return [(sum(v for v, other in rows if other == day), day) for day in {day for _, day in rows}]


VIEWS = {
    "b": View("SELECT v + 1 AS v, day FROM t", lambda of: [(v + 1, day) for v, day in of("t")], {"t": DAYS}),
    "c": View("SELECT v * 2 AS v, day FROM b", lambda of: [(v * 2, day) for v, day in of("b")], {"b": DAYS}),
    "early": View("SELECT * FROM b WHERE day < 2", lambda of: [r for r in of("b") if r[1] < 2], {"b": range(2)}),
    "total": View("SELECT sum(v) AS v, day FROM c GROUP BY day", lambda of: sums(of("c")), {"c": DAYS}),
    "joined": View(
        "SELECT b.v + u.v AS v, b.day FROM b JOIN u ON b.v % 3 = u.v % 3",
        lambda of: [(v + w, day) for v, day in of("b") for w, _ in of("u") if v % 3 == w % 3],
        {"b": DAYS, "u": DAYS},
    ),
    "stacked": View(
        "SELECT * FROM early UNION ALL SELECT * FROM u WHERE day = 3 UNION ALL SELECT * FROM t WHERE day = 1",
        lambda of: of("early") + [r for r in of("u") if r[1] == 3] + [r for r in of("t") if r[1] == 1],
        {"early": DAYS, "u": [3], "t": [1]},
    ),
    "missing": View(
        "SELECT * FROM t WHERE v NOT IN (SELECT v FROM u)",
        lambda of: [(v, day) for v, day in of("t") if all(v != w for w, _ in of("u"))],
        {"t": DAYS, "u": DAYS},
    ),
    "paired": View(
        "SELECT x.v - y.v AS v, x.day FROM t x JOIN t y ON x.v = y.v + 1",
        lambda of: [(1, day) for v, day in of("t") for w, _ in of("t") if v == w + 1],
        {"t": DAYS},
    ),
}


@dataclass
class Model:
    tables: dict = field(default_factory=lambda: {"t": [], "u": []})
    makes_snapshots: bool = False
    snapshots: dict = field(default_factory=dict)
    targets: dict = field(default_factory=dict)  # for each automatic snapshot, the inputs that it was written to
    fed: set = field(default_factory=set)  # the automatic snapshots that fed their write
    cached: set = field(default_factory=set)
    changed: set = field(default_factory=set)  # the caches that may be computed again

    def rows(self, name):
        fixed = self.tables | self.snapshots
        return list(fixed[name]) if name in fixed else VIEWS[name].rows(self.rows)

    def reads(self, name, source, day):
        if name == source or name not in VIEWS or name in self.snapshots:
            return name == source
        return any(day in days and self.reads(other, source, day) for other, days in VIEWS[name].inputs.items())

    def touch(self, source, days=DAYS):
        self.changed |= {name for name in VIEWS if any(self.reads(name, source, day) for day in days)}

    def write(self, table, rows, days):
        self.touch(table, days)
        self.tables[table] = rows

    def under(self, name, past_snapshots):
        """The view, and the views and tables that it reads."""
        if name not in VIEWS or (name in self.snapshots and not past_snapshots):
            return {name}
        return {name}.union(*(self.under(other, past_snapshots) for other in VIEWS[name].inputs))

    def feed(self, source, table, day):
        """Before a write of `source` that changes one partition."""
        plain = self.cached - set(self.snapshots)
        feeders = {name for name in self.under(source, False) & plain if self.reads(name, table, day)}
        kept = {name: self.rows(name) for name in plain if self.under(name, False) & feeders}
        for name in kept:
            self.touch(name)
        self.snapshots |= kept
        self.targets |= {name: {table} for name in kept}
        self.fed |= feeders

    def end_snapshot(self, name):
        self.touch(name)
        self.changed.add(name)
        fed = name in self.fed
        del self.snapshots[name], self.targets[name]
        self.fed.discard(name)
        for other in list(self.targets):
            is_below = fed and other in self.fed and other in self.under(name, True)
            if other in self.targets and (is_below or name in self.under(other, True)):
                self.end_snapshot(other)


def create(table):
    return f"CREATE TABLE {table} (v BIGINT) PARTITIONED BY (day INT) STORED AS PARQUET"


def write_step(model, choices):
    table, day, value = choices.choice("ttu"), choices.choice(DAYS), choices.randrange(8)
    old = model.tables[table]
    others = [row for row in old if row[1] != day]
    statement, rows, days = choices.choice(
        [
            (f"INSERT INTO {table} VALUES ({value}, {day}), (5, 0)", [*old, (value, day), (5, 0)], [day, 0]),
            (f"INSERT INTO {table} PARTITION (day = {day}) VALUES ({value})", [*old, (value, day)], [day]),
            (f"INSERT INTO {table} SELECT id, {day} FROM range(0)", old, []),
            (f"INSERT OVERWRITE {table} VALUES ({value}, {day})", [*others, (value, day)], [day]),
            (f"ALTER TABLE {table} DROP IF EXISTS PARTITION (day = {day})", others, [day]),
            (f"ALTER TABLE {table} ADD IF NOT EXISTS PARTITION (day = {day})", old, []),
            (f"ALTER TABLE {table} SET TBLPROPERTIES (k = '{value}'); REFRESH TABLE {table}", old, []),
            (
                f"DELETE FROM {table} WHERE v = {value}",
                [row for row in old if row[0] != value],
                [where for v, where in old if v == value],
            ),
            (
                f"UPDATE {table} SET day = {day} WHERE v = {value}",
                [(v, day if v == value else where) for v, where in old],
                [touched for v, where in old if v == value for touched in (where, day)],
            ),
        ]
    )
    return statement, None, lambda: model.write(table, rows, days)


def copy_step(model, choices):
    """Overwrites a partition with a view, which may read it."""
    table, day, source = choices.choice("ttu"), choices.choice(DAYS), choices.choice(["b", "early", "total"])
    snapshots = sorted(model.under(source, True) & set(model.targets))
    if any(table in model.targets[name] for name in snapshots):  # that would be refused
        return f"REFRESH TABLE {snapshots[0]}", None, lambda: model.end_snapshot(snapshots[0])
    copied = [(v, day) for v in sorted(v % 8 for v, _ in model.rows(source))[:3]]
    rows = [row for row in model.tables[table] if row[1] != day] + copied

    def write():
        if model.makes_snapshots and (copied or rows != model.tables[table]):
            model.feed(source, table, day)
        model.write(table, rows, [day])

    values = f"SELECT v FROM (SELECT v % 8 AS v FROM {source}) ORDER BY v LIMIT 3"
    return f"INSERT OVERWRITE {table} PARTITION (day = {day}) {values}", None, write


def cache_step(model, choices):
    name = choices.choice(list(VIEWS))
    lazy = choices.choice(["", "LAZY"])
    if name in model.cached:

        def forget():
            model.cached.remove(name)
            model.targets.pop(name, None)
            model.fed.discard(name)
            if model.snapshots.pop(name, None) is not None:
                model.touch(name)

        return f"UNCACHE TABLE {name}", None, forget
    model.cached.add(name)
    model.changed.add(name)
    if choices.random() < 0.8:
        level = choices.choice(["MEMORY_AND_DISK", "DISK_ONLY"])
        return f"CACHE {lazy} TABLE {name} OPTIONS ('storageLevel' '{level}')", None, None
    model.touch(name)
    model.snapshots[name] = model.rows(name)
    return f"CACHE TABLE {name} OPTIONS ('snapshot' 'true')", None, None


def read_step(model, choices):
    name, first_day = choices.choice(list(VIEWS)), choices.choice([0, 0, 2])
    expected = sorted(f"{v}\t{day}" for v, day in model.rows(name) if day >= first_day)
    return f"SELECT * FROM {name} WHERE day >= {first_day}", expected, None


def drop_step(model, choices):
    table = choices.choice("tu")

    def drop():
        model.write(table, [], DAYS)
        model.cached -= {name for name in model.cached - set(model.snapshots) if table in model.under(name, True)}

    return f"DROP TABLE {table}; {create(table)}", None, drop


def random_run(seed):
    """Each statement, the rows that it must give, and the caches that it has changed or may find changed."""
    choices, model = random.Random(seed), Model(makes_snapshots=seed % 2 == 1)
    for _ in range(120):
        step = choices.choices([write_step, copy_step, cache_step, read_step, drop_step], [25, 10, 20, 50, 1])[0]
        statement, expected, effect = step(model, choices)
        before, model.changed = model.changed, set()
        if effect:
            effect()
        yield statement, expected, before, model.changed
        model.changed = set()


@pytest.mark.parametrize("seed", range(8))
def test_caches_change_no_answer_and_waste_no_work(firesteel, seed):
    if seed % 2 and not PRUNES:
        pytest.skip("without partition pruning, a write to any partition of its input makes a cache a snapshot")
    steps = list(random_run(seed))
    views = [f"CREATE TEMPORARY VIEW {name} AS {view.query}" for name, view in VIEWS.items()]
    script = [create("t"), create("u"), *views, *(f"{step[0]}; {END}; SHOW CACHE EVENTS; {END}" for step in steps)]
    # Without strict mode, an uncached view may be written again after it has overwritten its input.
    setting = "spark.firesteel.strict=false" if seed % 2 else "spark.firesteel.cache.snapshot=false"
    outputs = iter("\n".join(firesteel.sql(";\n".join(script), "--conf", setting)).split("<end>"))
    may_compute, seen = set(), 0
    for statement, expected, changed_before, changed_after in steps:
        assert sorted(filter(None, next(outputs).split("\n"))) == (expected or []), statement
        may_compute |= changed_before
        for number, cache, event, *_ in (line.split("\t") for line in next(outputs).split("\n") if line):
            if int(number) > seen and event in ("fill", "refill"):
                assert cache in may_compute or not PRUNES, f"{statement} computed {cache} again"
                may_compute.discard(cache)
            seen = max(seen, int(number))
        may_compute |= changed_after
    assert seen

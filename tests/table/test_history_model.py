"""Random writes, restores, vacuums and changes by other programs, against a model that keeps every version.

FIRESTEEL_MODEL_SEEDS sets how many runs are made of each kind.
"""

import os
import random

import pytest

SEEDS = range(int(os.environ.get("FIRESTEEL_MODEL_SEEDS", "2")))
KEPT = 4
SETTINGS = "--conf", f"spark.firesteel.history.versions={KEPT}"
CREATE = "CREATE TABLE t (v INT, a INT, b INT) USING csv PARTITIONED BY (a, b)"
ROWS = "SELECT concat_ws(' ', sort_array(collect_list(concat_ws('/', a, b, v)))) FROM {}"
PARTITIONS = [(a, b) for a in (1, 2, 3) for b in (1, 2)]


def text_of(state):
    return " ".join(sorted(f"{a}/{b}/{v}" for (a, b), values in state.items() for v in values))


def spec(partition):
    return "PARTITION (a = {}, b = {})".format(*partition)


class Model:
    """A version is a dict from each partition to its values. Every value is new, so no write repeats another."""

    def __init__(self, seed):
        self.choices = random.Random(seed)
        self.versions = [{}]
        self.first_kept = 0
        self.last_value = 0

    def new_rows(self, partitions):
        rows = {}
        for partition in self.choices.choices(partitions, k=self.choices.randint(1, 3)):
            self.last_value += 1
            rows[partition] = rows.get(partition, frozenset()) | {self.last_value}
        return rows

    @staticmethod
    def values(rows):
        return "VALUES " + ", ".join(f"({v}, {a}, {b})" for (a, b), values in rows.items() for v in values)

    def commit(self, state):
        self.versions.append(state)
        self.first_kept = max(self.first_kept, len(self.versions) - 1 - KEPT)

    def append(self, state):
        rows = self.new_rows(PARTITIONS)
        self.commit(state | {key: state.get(key, frozenset()) | values for key, values in rows.items()})
        return f"INSERT INTO t {self.values(rows)}"

    def overwrite(self, state):
        rows, mode = self.new_rows(PARTITIONS), self.choices.choice(["static", "dynamic"])
        self.commit(rows if mode == "static" else state | rows)
        return f"SET spark.sql.sources.partitionOverwriteMode={mode}; INSERT OVERWRITE t {self.values(rows)}"

    def overwrite_prefix(self, state):
        a, b = self.choices.choice(PARTITIONS)
        self.last_value += 1
        self.commit({key: values for key, values in state.items() if key[0] != a} | {(a, b): {self.last_value}})
        insert = f"INSERT OVERWRITE t PARTITION (a = {a}, b) VALUES ({self.last_value}, {b})"
        return f"SET spark.sql.sources.partitionOverwriteMode=static; {insert}"

    def change_row(self, state):
        rows = sorted((key, v) for key, values in state.items() for v in values)
        if not rows:
            return self.append(state)
        (key, v), target = self.choices.choice(rows), self.choices.choice([None, *PARTITIONS])
        state = state | {key: state[key] - {v}}
        if not target:
            self.commit(state)
            return f"DELETE FROM t WHERE v = {v}"
        self.commit(state | {target: state.get(target, frozenset()) | {v}})
        return f"UPDATE t SET a = {target[0]}, b = {target[1]} WHERE v = {v}"

    def change_partition(self, state):
        key, other = self.choices.sample(PARTITIONS, 2)
        rest = {name: values for name, values in state.items() if name != key}
        if key not in state:
            self.commit(state | {key: frozenset()})
            return f"ALTER TABLE t ADD {spec(key)}"
        if other not in state:
            self.commit(rest | {other: state[key]})
            return f"ALTER TABLE t {spec(key)} RENAME TO {spec(other)}"
        if state[key] and self.choices.random() < 0.4:
            self.commit(state | {key: frozenset()})
            return f"TRUNCATE TABLE t {spec(key)}"
        self.commit(rest)
        return f"ALTER TABLE t DROP {spec(key)}"

    def restore(self, _):
        number = self.choices.randrange(self.first_kept, len(self.versions))
        self.commit(self.versions[number])
        return f"RESTORE t VERSION AS OF {number}"

    def vacuum(self, _):
        self.first_kept = len(self.versions) - 1
        return "VACUUM t"

    def step(self):
        weights = {
            self.append: 4,
            self.overwrite: 3,
            self.overwrite_prefix: 1,
            self.change_row: 3,
            self.change_partition: 8,
            self.restore: 6,
            self.vacuum: 0.5,
        }
        (action,) = self.choices.choices(list(weights), list(weights.values()))
        return action(self.versions[-1])

    def kept(self):
        return range(self.first_kept, len(self.versions))


@pytest.mark.parametrize("seed", SEEDS)
def test_every_kept_version_is_exact(firesteel, seed):
    model = Model(seed)
    script, expected = [CREATE], []
    for _ in range(40):
        statement = model.step()
        state = model.versions[-1]
        script += [statement, "SELECT 'begin'", ROWS.format("t"), "SHOW PARTITIONS t"]
        script += [ROWS.format(f"t VERSION AS OF {number}") for number in model.kept()]
        script += ["SELECT 'end'"]
        expected.append([text_of(state), *(f"a={a}/b={b}" for a, b in sorted(state))])
        expected[-1] += [text_of(model.versions[number]) for number in model.kept()]
    output = "\n".join(firesteel.sql(";\n".join(script), *SETTINGS))
    seen = [part.split("\nend")[0].split("\n") for part in output.split("begin\n")[1:]]
    assert seen == expected

    history = [line.split("\t") for line in firesteel.sql("DESCRIBE HISTORY t")]
    assert [int(row[0]) for row in history] == list(reversed(range(len(model.versions))))
    assert sorted(int(row[0]) for row in history if row[-1] == "true") == list(model.kept())
    firesteel.sql("VACUUM t")
    stored = [int(word) for file in firesteel.warehouse.rglob("*.csv") for word in file.read_text().split()]
    assert sorted(stored) == sorted(v for values in model.versions[-1].values() for v in values)
    assert not list(firesteel.warehouse.glob(".t.firesteel/generation-*/*"))


def meddle(choices, warehouse):
    """Adds, deletes or rewrites a file, in the table or among those that are kept, or damages a record."""
    files = sorted(file for file in warehouse.rglob("*") if file.is_file() and not file.name.startswith(("_", "lock")))
    file, action = choices.choice(files), choices.choice(["add", "delete", "rewrite"])
    if action == "add":
        (file.parent / "other.csv").write_text("-1\n")
    elif action == "delete" and not file.name.startswith("history"):
        file.unlink()
    else:
        file.write_text("-2\n")


@pytest.mark.parametrize("seed", range(4 * len(SEEDS)))
def test_after_another_program_a_version_is_exact_or_refused(firesteel, seed):
    model = Model(seed)
    firesteel.sql(";".join([CREATE, *(model.step() for _ in range(8))]), *SETTINGS)
    meddle(model.choices, firesteel.warehouse)
    earlier = model.kept()[:-1]
    if seed % 2:
        firesteel.sql("INSERT INTO t VALUES (0, 1, 1), (0, 2, 1), (0, 3, 2)", *SETTINGS)
    for number in earlier:
        result = firesteel.attempt(ROWS.format(f"t VERSION AS OF {number}"))
        assert "VERSION_NOT_AVAILABLE" in result.stderr or result.stdout == text_of(model.versions[number]) + "\n"
    if earlier:
        result = firesteel.attempt(f"RESTORE t VERSION AS OF {earlier[-1]}; {ROWS.format('t')}", *SETTINGS)
        restored = result.stdout.split("\n")[1:-1]
        assert "VERSION_NOT_AVAILABLE" in result.stderr or restored == [text_of(model.versions[earlier[-1]])]

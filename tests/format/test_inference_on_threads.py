"""A schema that is inferred on several threads is the one that a single pass gives, with the same warnings."""

import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

RARE_VALUES = [2**40, 10**25, 1.5, True, "2024-01-31", "2024-01-31 10:00:00", "1,5", "text"]


def described(firesteel, source):
    script = f"CREATE TEMPORARY VIEW v USING {source}; DESCRIBE v"
    one, many = (firesteel.attempt(script, "--master", master) for master in ("local[1]", "local[4]"))
    assert (many.returncode, many.stdout, many.stderr) == (one.returncode, one.stdout, one.stderr)
    return many


def types_in(result):
    assert result.returncode == 0, result.stderr
    return [line.split("\t")[1].strip() for line in result.stdout.splitlines()]


@pytest.mark.parametrize("seed", range(3))
def test_rare_values_among_many_files(firesteel, seed):
    chance = random.Random(seed)
    for kind in ("csv", "json"):
        (firesteel.folder / kind).mkdir()
    for number in range(40):
        rows = [
            {name: chance.choice(RARE_VALUES) if chance.random() < 0.002 else 7 for name in "abcdef"} for _ in range(20)
        ]
        lines = ["a|b|c|d|e|f", *("|".join(map(str, row.values())) for row in rows)]
        (firesteel.folder / "csv" / f"{number}.csv").write_text("\n".join(lines) + "\n")
        if number % 13 == 12:
            rows[-1]["nested"] = [{f"field{number}": chance.choice(RARE_VALUES)}]
        (firesteel.folder / "json" / f"{number}.json").write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert set(types_in(described(firesteel, "csv OPTIONS (path 'csv', header true, sep '|', inferSchema true)"))) != {
        "int"
    }
    assert len(types_in(described(firesteel, "json OPTIONS (path 'json')"))) == 7


def test_the_last_split_of_a_file_counts_and_its_line_is_named(firesteel):
    rows = 18_000
    (firesteel.folder / "a.csv").write_text("n;m;s\n" + f"1;1;{'x' * 1000}\n" * rows + "n;m;s\n1.5;1,5;x\n")
    result = described(firesteel, "csv OPTIONS (path 'a.csv', header true, inferSchema true)")
    assert types_in(result) == ["double", "string", "string"]
    assert f"line {rows + 3}: '1,5'" in result.stderr


def test_the_first_bad_file_is_the_one_that_is_named(firesteel):
    (firesteel.folder / "t").mkdir()
    for number in range(10, 30):
        (firesteel.folder / "t" / f"{number}.json").write_text('{"a": 1}\n' + ("oops\n" if number in (17, 19) else ""))
    assert "17.json, line 2" in described(firesteel, "json OPTIONS (path 't', mode 'FAILFAST')").stderr


def test_merged_columns_keep_the_order_of_their_files(firesteel):
    (firesteel.folder / "t").mkdir()
    for number in range(10, 30):
        pq.write_table(pa.table({f"c{99 - number}": [1]}), firesteel.folder / "t" / f"{number}.parquet")
    result = described(firesteel, "parquet OPTIONS (path 't', mergeSchema true)")
    assert [line.split()[0] for line in result.stdout.splitlines()] == [f"c{99 - number}" for number in range(10, 30)]

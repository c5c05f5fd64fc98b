"""Aggregates give what a plain model does, whatever their keys are, and fit in little memory."""

import math
import random
import statistics
from collections import Counter, defaultdict

import pytest

ROWS = 9000
TABLE = f"""CREATE TEMPORARY VIEW t AS
    SELECT id, pmod(hash(id, 1), 5) few, IF(id % 11 = 0, NULL, pmod(hash(id, 2), 3000) - 1500) n, xxhash64(id) sparse,
           concat('a long common prefix ', pmod(hash(id, 3), 40)) word, string(pmod(hash(id, 4), 4000)) text,
           xxhash64(id, 5) * 1000000000000BD wide
    FROM range(0, {ROWS}, 1, 2);"""


def present(rows, name):
    return [row[name] for row in rows if row[name] is not None]


def most_frequent(values):
    counts = Counter(values)
    return min(counts, key=lambda value: (-counts[value], value), default=None)


def of_rank(values, fraction):
    return sorted(values)[math.ceil(fraction * len(values)) - 1] if values else None


def twice_median(values):
    return statistics.median_low(values) + statistics.median_high(values) if values else None


KEYS = {
    "true": lambda row: 0,
    "few": lambda row: row["few"],
    "id div 3": lambda row: row["id"] // 3,
    "n": lambda row: row["n"],
    "sparse div 10000000000000000, few": lambda row: (int(row["sparse"] / 10**16), row["few"]),
    "IF(id % 2 = 0, 0, id)": lambda row: row["id"] * (row["id"] % 2),
    "word, n": lambda row: (row["word"], row["n"]),
    "IF(id < 8000, CAST(n AS DECIMAL(38, 0)), wide)": lambda row: row["n" if row["id"] < 8000 else "wide"],
    "text": lambda row: row["text"],
    "-(id div 4), string(id div 8)": lambda row: row["id"] // 4,
    "IF(few = 0, NULL, struct(n % 2 = 0, word))": lambda row: row["few"] and (row["n"] and row["n"] % 2, row["word"]),
    "array(few, id % 50)": lambda row: (row["few"], row["id"] % 50),
}
CALLS = {
    "count(*)": len,
    "sum(n)": lambda rows: sum(present(rows, "n")) if present(rows, "n") else None,
    "sum(wide)": lambda rows: sum(present(rows, "wide")),
    "min(wide)": lambda rows: min(present(rows, "wide")),
    "max(word)": lambda rows: max(present(rows, "word")),
    "first(text)": lambda rows: rows[0]["text"],
    "last(n, true)": lambda rows: [None, *present(rows, "n")][-1],
    "min_by(id, word)": lambda rows: min(reversed(rows), key=lambda row: row["word"])["id"],
    "bigint(2 * median(n))": lambda rows: twice_median(present(rows, "n")),
    "bigint(2 * percentile(id, 0.5, few + 1))": lambda rows: twice_median(
        [row["id"] for row in rows for _ in range(row["few"] + 1)]
    ),
    "percentile_approx(wide, array(0.25, 0.75))[1]": lambda rows: of_rank(present(rows, "wide"), 0.75),
    "mode(n)": lambda rows: most_frequent(present(rows, "n")),
    "approx_top_k(word, 3)[0].item": lambda rows: most_frequent(present(rows, "word")),
    "count(DISTINCT n)": lambda rows: len(set(present(rows, "n"))),
    "array_join(collect_list(few), '')": lambda rows: "".join(str(row["few"]) for row in rows),
    "listagg(text, ',') WITHIN GROUP (ORDER BY few DESC)": lambda rows: ",".join(
        row["text"] for row in sorted(rows, key=lambda row: -row["few"])
    ),
}


def read_table(firesteel):
    rows = []
    for line in firesteel.sql(f"{TABLE} SELECT * FROM t ORDER BY id"):
        row = dict(zip(["id", "few", "n", "sparse", "word", "text", "wide"], line.split("\t"), strict=True))
        numbers = {name: None if row[name] == "NULL" else int(row[name]) for name in row.keys() - {"word", "text"}}
        rows.append(row | numbers)
    return rows


def test_groups_and_results_are_those_of_a_model(firesteel):
    rows, choose = read_table(firesteel), random.Random(1)
    script, expected = TABLE, []
    for number, (key, key_of) in enumerate(KEYS.items()):
        calls = list(CALLS) if number < 2 else choose.sample(list(CALLS), 4)
        groups = defaultdict(list)
        for row in rows:
            groups[key_of(row)].append(row)
        script += f"SELECT 'k{number}', min(id), {', '.join(calls)} FROM t GROUP BY {key};"
        for group in groups.values():
            values = [f"k{number}", group[0]["id"], *(CALLS[call](group) for call in calls)]
            expected.append("\t".join("NULL" if value is None else str(value) for value in values))
    for setting in ["spark.firesteel.simd=true", "spark.firesteel.simd=false", "spark.firesteel.spill=always"]:
        assert sorted(firesteel.sql(script, "--conf", setting)) == sorted(expected), setting


def test_keys_come_back_whole(firesteel):
    keys = "IF(id % 7 = 0, NULL, xxhash64(id % 5000)), int(-id % 3), string(id % 40000)"
    rows = f"SELECT {keys} FROM range(0, 100000, 1, 2)"
    numbers = f"SELECT *, row_number() OVER (PARTITION BY a, b, c ORDER BY 1) r FROM ({rows}) t(a, b, c)"
    by_window = f"SELECT a, b, c FROM ({numbers}) WHERE r = 1"
    check = "SELECT count(*), bit_xor(xxhash64(*)) FROM"
    grouped, numbered = firesteel.sql(f"{check} (SELECT DISTINCT * FROM ({rows})); {check} ({by_window})")
    assert grouped == numbered


TOO_LARGE = {
    "percentiles of one group": (
        "SELECT median(id), percentile(-double(id), array(0, 0.25)) FROM range(2000001)",
        "1000000.0\t[-2000000.0,-1500000.0]",
    ),
    "the mode of one group": ("SELECT mode(IF(id % 100000 = 5, 7, id)) FROM range(1000000)", "7"),
    "a large group among small ones": (
        """SELECT count(*), min(m), max(n) FROM (SELECT median(-id) m, count(DISTINCT id) n FROM range(800000)
           GROUP BY IF(id < 50000, id, -1))""",
        "50001\t-424999.5\t750000",
    ),
    "text in order": (
        "SELECT substr(listagg(string(id % 10)) WITHIN GROUP (ORDER BY id DESC), 599990) FROM range(600000)",
        "09876543210",
    ),
    "wide states": (
        """SELECT sum(a), sum(b), sum(bitmap_count(c)) FROM (SELECT approx_count_distinct(7 + id * 0) a,
           approx_count_distinct(id, 0.001) b, bitmap_construct_agg(id % 9) c FROM range(10000) GROUP BY id)""",
        "10000\t10000\t10000",
    ),
    "wide keys and values": (
        """SELECT count(*), sum(length(m)) FROM (SELECT max(lpad(string(id), 50000, 'y')) m FROM range(600)
           GROUP BY lpad(string(id), 50000, 'x'))""",
        "600\t30000000",
    ),
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_only_a_single_value_must_fit(firesteel, name):
    query, answer = TOO_LARGE[name]
    assert firesteel.sql(query, "--driver-memory", "24m") == [answer]


SALES = "(SELECT id, id % 40000 shop, nullif(id % 7, 3) day, string(id % 3) kind FROM range(70000))"
REWRITTEN = {
    "Shared": f"""SELECT shop, day, kind, grouping_id(), avg(id), max(string(id)), count(*) FILTER (WHERE id > 9)
                  FROM {SALES} GROUP BY ROLLUP (shop, day, kind)""",
    "AS key": f"""SELECT * FROM (SELECT kind, day, id FROM {SALES})
                  PIVOT (avg(id), count(id) FOR day IN (0, 1, 2, 3, NULL))""",
}


@pytest.mark.not_under("optimizer", reason="it reads the plan")
@pytest.mark.parametrize("sign", REWRITTEN)
def test_shared_work_gives_the_plain_answer(firesteel, sign):
    query = f"SELECT count(*), bit_xor(xxhash64(*)) FROM ({REWRITTEN[sign]})"
    assert sign in "".join(firesteel.sql(f"EXPLAIN {query}"))
    assert firesteel.sql(query) == firesteel.sql(query, "--conf", "spark.firesteel.optimizer=false")


def test_distinct_under_a_limit_reads_on_where_the_first_rows_are_too_few(firesteel):
    firesteel.sql(
        "CREATE TABLE t USING parquet AS SELECT id % 500 mixed, id DIV 10000 runs FROM range(0, 400000, 1, 2)"
    )
    for column, groups in ("mixed", 500), ("runs", 40):
        for limit in 1, 30, 600:
            rows = firesteel.sql(f"SELECT DISTINCT {column} FROM t LIMIT {limit} OFFSET 2")
            assert len(rows) == len(set(rows)) == min(limit, groups - 2)
            assert set(map(int, rows)) <= set(range(groups))

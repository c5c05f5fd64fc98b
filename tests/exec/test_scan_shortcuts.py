"""What a scan takes from statistics, indexes, dictionaries and the bound of a top-N is what reading every row gives."""

import datetime
import decimal
import random
import struct
import zlib

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from columnar import assert_damage_is_reported

ROWS = 12000
PLAIN = ("--conf", "spark.firesteel.optimizer=false", "--conf", "spark.firesteel.simd=false")
LITERALS = {
    "rising": ["-1", "0", "5000", "7777", "11999"],
    "few": ["0", "3", "9"],
    "runs": ["7", "50"],
    "gappy": ["0", "2000", "4500"],
    "real": ["0.0D", "-5.5D", "double('NaN')"],
    "day": ["DATE '1970-01-20'", "DATE '1970-03-01'"],
    "money": ["12.50BD", "9000.00BD"],
    "name": ["'customer number 00123'", "'customer number 009'", "''"],
    "part": ["0", "1"],
}
COLUMNS = list(LITERALS)


def make_table(seed):
    draw = random.Random(seed)

    def with_nulls(values, share):
        return [None if draw.random() < share else value for value in values]

    rows = range(ROWS)
    runs = [value for _ in rows for value in [draw.randrange(300)] * draw.randrange(4, 18)][:ROWS]
    reals = [float("nan"), -0.0, 0.0, 1.5, -5.5, 1e300][seed % 2 * 3 :]
    inner = with_nulls([{"x": f"the text of row {row}", "y": row % 9 or None} for row in rows], 0.1)
    columns = {
        "rising": pa.array(rows, pa.int64()),
        "few": pa.array(with_nulls([draw.randrange(10) for _ in rows], 0.04), pa.int32()),
        "runs": pa.array(with_nulls(runs, 0.3), pa.int16()),
        "gappy": pa.array([None if 2500 < row < 9500 else draw.randrange(row // 2 + 1) for row in rows], pa.int32()),
        "real": pa.array([draw.choice(reals) for _ in rows]),
        "day": pa.array([datetime.date(1970, 4, 1) - datetime.timedelta(row // 150) for row in rows]),
        "money": pa.array([decimal.Decimal(draw.randrange(10**6)) / 100 for _ in rows], pa.decimal128(12, 2)),
        "name": pa.array(with_nulls([f"customer number {draw.randrange(1500):05}" for _ in rows], 0.01)),
        "list": pa.array([[row] * (row % 3) for row in rows]),
        "pair": pa.array(with_nulls([{"a": row, "b": inner[row]} for row in rows], 0.1)),
        "pairs": pa.array(with_nulls([inner[row : row + row % 4] for row in rows], 0.1)),
    }
    return pa.table(columns)


@pytest.fixture(scope="module")
def view(tmp_path_factory):
    """Makes `t`, of three partitions, whose files have different writers. One lacks a column."""
    root = tmp_path_factory.mktemp("table")
    paths = [root / f"part={part}" / "rows.parquet" for part in ("0", "1", "__HIVE_DEFAULT_PARTITION__")]
    for path in paths:
        path.parent.mkdir()
    pq.write_table(make_table(0), paths[0], write_page_index=True, max_rows_per_page=700, write_batch_size=350)
    duckdb.from_arrow(make_table(1)).write_parquet(str(paths[1]), row_group_size=4096)
    pq.write_table(make_table(3).drop_columns("gappy"), paths[2], row_group_size=2500, use_dictionary=False)
    return f"CREATE TEMPORARY VIEW t USING parquet OPTIONS (path '{root}');"


def draw_condition(draw):
    column = draw.choice(COLUMNS)
    one, other = draw.choices(LITERALS[column], k=2)
    forms = [f"{column} {sign} {one}" for sign in ("=", "<", ">=", "<>")]
    forms += [f"{column} IN ({one}, {other})", f"{column} IS NULL", f"{column} IS NOT NULL"]
    forms += [f"coalesce({column}, {one}) = {other}"]
    condition = draw.choice(forms)
    return condition if draw.random() < 0.7 else f"({condition} {draw.choice(['AND', 'OR'])} {draw_condition(draw)})"


def draw_totals(draw):
    calls = ", ".join(f"{draw.choice(['min', 'max', 'count'])}({draw.choice(COLUMNS)})" for _ in range(3))
    where = draw.choice(["", f"WHERE {draw_condition(draw)}"])
    key = draw.choice([None, None, "part", "part % 1"])
    if key:
        return f"SELECT {key}, count(*), {calls} FROM t {where} GROUP BY 1 ORDER BY 1"
    return f"SELECT count(*), {calls} FROM t {where}"


def draw_top(draw):
    orders = ["", "DESC", "NULLS LAST", "DESC NULLS FIRST"]
    keys = draw.sample([*COLUMNS, "rising % 5000"], draw.randint(1, 3))
    order = ", ".join(f"{key} {draw.choice(orders)}" for key in keys)
    where = draw.choice(["", f"WHERE {draw_condition(draw)}"])
    source = draw.choice(["t", "t", "(SELECT * FROM t UNION ALL SELECT * FROM t)", "t LEFT JOIN range(5) ON few = id"])
    return (
        f"SELECT * FROM {source} {where} ORDER BY {order} LIMIT {draw.choice([1, 7, 40])} OFFSET {draw.choice([0, 9])}"
    )


def draw_filter(draw):
    join = draw.choice(["", f"JOIN range(3, 900, 4) ON id = {draw.choice(['few', 'runs', 'gappy', 'rising'])}"])
    return f"SELECT count(*), sum(hash({', '.join(COLUMNS)}, list)) FROM t {join} WHERE {draw_condition(draw)}"


def draw_fields(draw):
    parts = ["p.a", "p.b.y", "p.b.x", "p.b", "p.b IS NULL", "p IS NULL", "e.y", "e.x", "e IS NULL", "size(pairs)"]
    keep = draw.choice([1, 3, 50])
    rows = f"SELECT pair AS p, pairs, few FROM t WHERE rising % {keep} = 0 {draw.choice(['', 'AND pair.b.y > 2'])}"
    source = draw.choice([f"({rows})", f"({rows}) JOIN range(7) ON few = id", f"({rows} UNION ALL {rows})"])
    return f"SELECT sum(hash({', '.join(draw.sample(parts, 2))})) FROM {source} LATERAL VIEW OUTER explode(pairs) AS e"


@pytest.mark.parametrize("draw_query", [draw_totals, draw_top, draw_filter, draw_fields])
def test_shortcuts_change_no_answer(firesteel, view, draw_query):
    draw = random.Random(19)
    script = view + "".join(f"SELECT 'query {at}'; {draw_query(draw)};" for at in range(25))
    assert firesteel.sql(script) == firesteel.sql(script, *PLAIN)


def spoil(path, column, keep_first=0.0):
    """Overwrites a column's pages in each row group, but for that share of their bytes."""
    metadata = pq.ParquetFile(path).metadata
    with path.open("r+b") as file:
        for group in range(metadata.num_row_groups):
            chunk = metadata.row_group(group).column(column)
            size = chunk.total_compressed_size
            file.seek((chunk.dictionary_page_offset or chunk.data_page_offset) + int(size * keep_first))
            file.write(b"\xff" * int(size * (1 - keep_first)))


@pytest.mark.not_under("optimizer", reason="it needs the pages to be left unread")
def test_footers_answer_without_the_pages(firesteel):
    path = firesteel.folder / "t.parquet"
    pq.write_table(pa.table({"n": [None, *range(1, 9000)], "x": [1.5] * 9000}), path, row_group_size=3000)
    spoil(path, 0)
    totals = "SELECT count(*), count(n), min(n), max(n), max(x) FROM parquet.`t.parquet`"
    assert firesteel.sql(f"{totals}; {totals} WHERE n >= 6000") == [
        "9000\t8999\t1\t8999\t1.5",
        "3000\t3000\t6000\t8999\t1.5",
    ]
    assert "FAILED_READ_FILE" in firesteel.error(f"{totals} WHERE n > 6000")


@pytest.mark.not_under("optimizer", reason="it needs the pages to be left unread")
def test_the_page_index_leaves_pages_unread(firesteel):
    path = firesteel.folder / "t.parquet"
    table = pa.table({"n": range(50000)})
    pq.write_table(table, path, write_page_index=True, max_rows_per_page=5120, use_dictionary=False, compression="none")
    spoil(path, 0, keep_first=0.5)
    assert firesteel.sql("SELECT sum(n) FROM parquet.`t.parquet` WHERE n BETWEEN 6000 AND 6001") == ["12001"]


@pytest.mark.not_under("optimizer", reason="it needs the pages to be left unread")
def test_only_the_used_fields_of_a_struct_are_read(firesteel):
    path = firesteel.folder / "t.parquet"
    pq.write_table(pa.table({"s": [{"a": "x", "b": 1}, None, {"a": "y", "b": 2}]}), path)
    spoil(path, 0)
    assert firesteel.sql("SELECT s.b, s IS NULL FROM parquet.`t.parquet`") == ["1\tfalse", "NULL\ttrue", "2\tfalse"]


def test_the_pieces_of_a_large_row_group_give_each_row_once(firesteel):
    rows = 1100000
    numbers = pa.concat_arrays([pa.nulls(5, pa.int32()), pa.repeat(pa.scalar(2, pa.int32()), rows - 5)])
    lists = pa.repeat(pa.scalar([1], pa.list_(pa.int8())), rows)
    pq.write_table(pa.table({"n": numbers, "l": lists}), firesteel.folder / "t.parquet", row_group_size=rows)
    queries = [
        f"SELECT count(*), count(n), {last} FROM parquet.`t.parquet`;" for last in ("max(n)", "count(l)", "sum(n)")
    ]
    assert firesteel.sql("".join(queries)) == [f"{rows}\t{rows - 5}\t{last}" for last in (2, rows, 2 * rows - 10)]


def test_wide_rows_of_a_top_n_can_spill(firesteel):
    rows = "SELECT id, lpad(string(id), 20000, '0') AS s FROM range(0, 4000, 1, 1) ORDER BY id DESC LIMIT 3000"
    assert firesteel.sql(f"SELECT min(id), sum(length(s)) FROM ({rows})", "--driver-memory", "48m") == [
        "1000\t60000000"
    ]


def test_a_bound_that_is_no_value_is_no_answer(firesteel):
    path = firesteel.folder / "t.parquet"
    pq.write_table(pa.table({"n": [1111111, 2222222]}), path, compression="none")
    data = path.read_bytes()
    footer = len(data) - 8 - struct.unpack("<I", data[-8:-4])[0]
    widened = data[footer:].replace(struct.pack("<q", 2222222), struct.pack("<q", 9999999))
    path.write_bytes(data[:footer] + widened.replace(b"parquet-cpp-arrow", b"some-other-writer"))
    assert firesteel.sql("SELECT max(n) FROM parquet.`t.parquet`") == ["2222222"]


@pytest.mark.not_under("optimizer", reason="it needs the pages to be left unread")
def test_a_bloom_filter_leaves_a_row_group_unread(firesteel):
    path = firesteel.folder / "t.parquet"
    duckdb.sql("SELECT range % 50 * 2 AS n, 'v' || n AS s FROM range(5000)").write_parquet(str(path))
    count = "SELECT count(*) FROM parquet.`t.parquet` WHERE"
    assert firesteel.sql(f"{count} n IN (3, 4); {count} s = 'v4'") == ["100", "100"]
    spoil(path, 0)
    spoil(path, 1)
    assert firesteel.sql(f"{count} n IN (3, 5); {count} s = 'v5'") == ["0", "0"]


def test_a_damaged_page_index_is_no_crash(firesteel):
    path = firesteel.folder / "t.parquet"
    table = pa.table({"n": range(5000), "s": [str(row // 40) for row in range(5000)]})
    pq.write_table(table, path, write_page_index=True, max_rows_per_page=100, write_batch_size=100, store_schema=False)
    query = "SELECT sum(n) FROM parquet.`t.parquet` WHERE n > 2000 AND s < '7'"
    assert_damage_is_reported(firesteel, path, query, seed=1, attempts=15)


def test_the_bound_hides_no_error(firesteel, view):
    for query in ["WHERE 1 / (rising - 9000) > -5 ORDER BY rising", "ORDER BY 1 / (rising - 9000)"]:
        assert "DIVIDE_BY_ZERO" in firesteel.error(f"{view} SELECT * FROM t {query} LIMIT 1")


@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_a_very_large_page_is_read_in_pieces(firesteel, version):
    path, draw = firesteel.folder / "t.parquet", random.Random(1)
    texts = [None if row % 11 == 0 else f"{row} " * (9000 if 5000 < row < 5020 else row % 150) for row in range(9000)]
    texts[7000] = draw.randbytes(100000).hex()
    table = pa.table({"n": range(9000), "s": texts})
    pq.write_table(table, path, use_dictionary=False, data_page_size=1 << 30, data_page_version=version)
    for step in 1, 3001:
        chosen = [text for text in texts[::step] if text is not None]
        query = f"SELECT count(s), sum(crc32(s)) FROM parquet.`t.parquet` WHERE n % {step} = 0"
        assert firesteel.sql(query) == [f"{len(chosen)}\t{sum(zlib.crc32(text.encode()) for text in chosen)}"]


def test_a_page_that_cannot_be_read_in_pieces_is_read_whole(firesteel):
    """Its Snappy literals of 64 KB are replaced, after the first ten, by some of one byte and one of the rest."""
    path, raw = firesteel.folder / "t.parquet", random.Random(2).randbytes(40 << 16)
    numbers = pa.Array.from_buffers(pa.int32(), len(raw) // 4, [None, pa.py_buffer(raw)])
    schema = pa.schema([pa.field("n", pa.int32(), nullable=False)])
    options = {"use_dictionary": False, "data_page_size": 1 << 30, "max_rows_per_page": 1 << 30}
    pq.write_table(pa.table([numbers], schema), path, data_page_version="1.0", **options)
    old = b"".join(b"\xf4\xff\xff" + raw[at : at + 65536] for at in range(10 << 16, len(raw), 65536))
    singles = 3 * 30 - 4
    rest = raw[(10 << 16) + singles :]
    new = (
        b"".join(bytes([0, byte]) for byte in raw[10 << 16 :][:singles])
        + b"\xf8"
        + (len(rest) - 1).to_bytes(3, "little")
    )
    data = path.read_bytes()
    assert old in data and len(new + rest) == len(old)
    path.write_bytes(data.replace(old, new + rest))
    assert firesteel.sql("SELECT sum(n) FROM parquet.`t.parquet`") == [str(numbers.sum())]


@pytest.mark.parametrize("kind", ["strings", "arrays"])
def test_large_rows_are_read_a_few_at_a_time(firesteel, kind):
    """The large rows come after so many small ones that the average says nothing of them."""
    small, large = ("", "x" * 50000) if kind == "strings" else ([], [7] * 10000)
    values = pa.chunked_array([pa.array([small] * 30000, pa.array([large]).type), *[pa.array([large])] * 1000])
    pq.write_table(
        pa.table({"v": values}), firesteel.folder / "t.parquet", use_dictionary=kind == "arrays", write_batch_size=10
    )
    query = f"SELECT sum({'length' if kind == 'strings' else 'size'}(v)) FROM parquet.`t.parquet`"
    assert firesteel.sql(query, "--driver-memory", "32m") == [str(1000 * len(large))]


def test_columns_that_are_only_tested_for_null(firesteel):
    path = firesteel.folder / "nulls.parquet"
    rows = range(6000)
    sparse = [None if row in (2500, 2501) or row >= 5000 else f"text {row}" for row in rows]
    pq.write_table(pa.table({"id": rows, "full": rows, "sparse": sparse}), path, row_group_size=1000)
    expected = {
        "count_if(sparse IS NULL), sum(int(full IS NOT NULL)), count(sparse) FROM {}": ["1002\t6000\t4998"],
        "count(full), count(sparse) FROM {} GROUP BY id % 2": ["3000\t2499"] * 2,
        "count(full), sum(id) FROM {} WHERE full % 3000 = 1": ["2\t3002"],
        "count(full), count(DISTINCT sparse), sum(nvl2(full, full, 0)) FROM {}": ["6000\t4998\t17997000"],
        "count(full), count(id) FILTER (WHERE full < 7) FROM {}": ["6000\t7"],
        "count(*) FROM {} GROUP BY sparse IS NULL ORDER BY 1": ["1002", "4998"],
    }
    for query, answer in expected.items():
        assert firesteel.sql("SELECT " + query.format(f"parquet.`{path}`")) == answer

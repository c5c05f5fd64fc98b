"""ORC files pass between this engine and pyarrow with equal values."""

import datetime
import itertools
import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from columnar import assert_damage_is_reported, assert_same, random_kinds, random_table
from pyarrow import orc

ROWS = 7000
THEIR_OPTIONS = {
    "plain": {},
    "first run lengths": {"file_version": "0.11", "compression": "zlib", "dictionary_key_size_threshold": 1.0},
    "dictionaries": {"compression": "snappy", "dictionary_key_size_threshold": 1.0},
    "small stripes": {"compression": "lz4", "stripe_size": 30_000, "batch_size": 500},
    "tight packing": {"compression": "zstd", "compression_strategy": "compression"},
}


@pytest.fixture(scope="module")
def table():
    return random_table(4, ROWS)


def ours_as_arrow(firesteel, name, source, condition="true"):
    firesteel.sql(f"CREATE TABLE {name} USING parquet AS SELECT * FROM {source} WHERE {condition}")
    return pq.read_table(firesteel.warehouse / name, coerce_int96_timestamp_unit="us")


def write_ours(firesteel, table, options="compression 'zstd'"):
    pq.write_table(table, firesteel.folder / "source.parquet")
    utc = os.environ | {"TZ": "UTC"}
    firesteel.sql(f"CREATE TABLE ours USING orc OPTIONS ({options}) AS FROM parquet.`source.parquet` SELECT *", env=utc)
    return pa.concat_tables(orc.read_table(file) for file in (firesteel.warehouse / "ours").glob("*.orc"))


@pytest.mark.parametrize("options", THEIR_OPTIONS)
def test_reads_what_pyarrow_wrote(firesteel, table, options):
    orc.write_table(table, firesteel.folder / "theirs.orc", **THEIR_OPTIONS[options])
    assert_same(ours_as_arrow(firesteel, "whole", "orc.`theirs.orc`"), table)
    sparse = ours_as_arrow(firesteel, "sparse", "orc.`theirs.orc`", "id % 97 = 0 AND id > 4200")
    assert_same(sparse, table.take(list(range(4268, ROWS, 97))))


@pytest.mark.parametrize("codec", ["zstd", "snappy", "zlib", "lz4", "none"])
def test_pyarrow_reads_what_we_wrote(firesteel, table, codec):
    stripes = ", orc.stripe.size 100000" if codec == "lz4" else ""
    assert_same(write_ours(firesteel, table, f"compression '{codec}'{stripes}"), table)
    assert_same(ours_as_arrow(firesteel, "again", "ours", "id >= 5000").drop("moment"), table[5000:].drop("moment"))


@pytest.mark.parametrize("seed", range(8))
def test_any_nesting_makes_the_round_trip(firesteel, seed):
    table = random_table(seed, 2500, random_kinds(seed))
    assert_same(write_ours(firesteel, table), table)
    orc.write_table(table, firesteel.folder / "theirs.orc")
    some = ours_as_arrow(firesteel, "some", "orc.`theirs.orc`", "id % 5 = 1")
    assert_same(some, table.take(list(range(1, 2500, 5))))


def test_large_columns_outgrow_chunks_dictionaries_and_stripes(firesteel):
    rows = range(300_000)
    texts = [f"value number {row // 3}" for row in rows]
    table = pa.table({"id": rows, "text": texts, "late": [None if row < 100_000 else row % 5 for row in rows]})
    assert_same(write_ours(firesteel, table), table)
    assert firesteel.sql("SELECT text, late FROM ours WHERE id = 299999") == ["value number 99999\t4"]


def test_times_around_1970_keep_their_fractions(firesteel):
    micros = [-2_000_000, -1_000_001, -1_000_000, -999_999, -500_000, -1, 0, 1, 999_999]
    table = pa.table({"id": range(len(micros)), "moment": pa.array(micros, pa.timestamp("us", "UTC"))})
    assert_same(write_ours(firesteel, table), table)
    utc = os.environ | {"TZ": "UTC"}
    assert firesteel.sql("SELECT unix_micros(moment) FROM ours ORDER BY id", env=utc) == [str(at) for at in micros]


def test_a_wall_time_is_read_on_the_machines_clock(firesteel):
    shanghai, new_york = ({**os.environ, "TZ": zone} for zone in ("Asia/Shanghai", "America/New_York"))
    firesteel.sql("CREATE TABLE t USING orc AS SELECT TIMESTAMP'2024-07-01 04:00:00' AS moment", env=shanghai)
    [file] = (firesteel.warehouse / "t").glob("*.orc")
    assert orc.read_table(file)["moment"][0].as_py() == datetime.datetime.fromisoformat("2024-07-01 12:00")
    assert firesteel.sql("TABLE t", env=shanghai) == ["2024-07-01 04:00:00"]
    assert firesteel.sql("TABLE t", env=new_york) == ["2024-07-01 16:00:00"]


def test_hives_numbered_columns_are_matched_by_position_and_converted(firesteel):
    (firesteel.folder / "old").mkdir()
    orc.write_table(pa.table({"_col0": pa.array([1, 2], pa.int32()), "_col1": ["7", "x"]}), firesteel.folder / "old/0")
    (firesteel.folder / "old/1").touch()
    view = "CREATE TEMPORARY VIEW v (id BIGINT, n INT, added STRING) USING orc OPTIONS (path 'old');"
    assert firesteel.sql(view + "SELECT * FROM v WHERE id > 0 ORDER BY id") == ["1\t7\tNULL", "2\tNULL\tNULL"]


def test_statistics_skip_a_stripe_that_cannot_be_read(firesteel):
    path = firesteel.folder / "theirs.orc"
    orc.write_table(pa.table({"id": [row * row for row in range(50_000)]}), path, stripe_size=1000)
    assert orc.ORCFile(path).nstripes > 1
    size = orc.ORCFile(path).content_length // 2
    path.write_bytes(b"ORC" + b"\xff" * size + path.read_bytes()[3 + size :])
    assert firesteel.sql("SELECT id FROM orc.`theirs.orc` WHERE id > 2499900000") == ["2499900001"]
    assert "theirs.orc" in firesteel.error("SELECT sum(id) FROM orc.`theirs.orc`")


@pytest.mark.parametrize("version", ["0.11", "0.12"])
def test_damage_is_reported(firesteel, version):
    path = firesteel.folder / "damaged.orc"
    orc.write_table(random_table(2, 300), path, file_version=version, dictionary_key_size_threshold=0.5)
    firesteel.sql(f"CREATE TABLE damaged USING orc LOCATION '{path}'")
    assert_damage_is_reported(firesteel, path, "SELECT * FROM damaged", seed=5, attempts=40)


def replace_in_tail(path, old, new):
    """Changes the metadata of an uncompressed file with one stripe. Only the postscript may change its size."""
    data = path.read_bytes()
    start = orc.ORCFile(path).content_length
    assert old in data[start:]
    tail = data[start:-1].replace(old, new)
    path.write_bytes(data[:start] + tail + bytes([data[-1] + len(tail) - len(data[start:-1])]))


def test_statistics_that_were_never_gathered_skip_nothing(firesteel):
    path = firesteel.folder / "unindexed.orc"
    orc.write_table(pa.table({"id": range(100)}), path)
    replace_in_tail(path, b"\x08\x64\x12", b"\x08\x00\x12")  # no values, as the Java writer says with no row index
    query = "SELECT count(*) FROM orc.`unindexed.orc` WHERE id {};"
    assert firesteel.sql(query.format("= 5") + query.format("IS NOT NULL")) == ["1", "100"]


VERSION_0_12 = b"\x22\x02\x00\x0c"


def test_an_unknown_version_is_refused(firesteel):
    orc.write_table(pa.table({"id": [1]}), firesteel.folder / "future.orc")
    replace_in_tail(firesteel.folder / "future.orc", VERSION_0_12, b"\x22\x02\x13\x63")
    assert "version 19.99 of ORC" in firesteel.error("SELECT * FROM orc.`future.orc`")


def test_the_draft_of_version_2_keeps_short_decimals_as_integers(firesteel):
    path = firesteel.folder / "draft.orc"
    orc.write_table(pa.table({"price": [150, -5, None]}), path)
    replace_in_tail(path, b"\x08\x04\x20\x00\x28\x00\x30\x00", b"\x08\x0e\x20\x00\x28\x0a\x30\x02")  # DECIMAL(10,2)
    replace_in_tail(path, VERSION_0_12, b"\x22\x03\x01\x8f\x4e")
    assert firesteel.sql("SELECT * FROM orc.`draft.orc`") == ["1.50", "-0.05", "NULL"]


def read_as(columns, values):
    return f"""INSERT OVERWRITE DIRECTORY 'o' USING orc SELECT * FROM VALUES ({values}) AS t({", ".join(columns)});
        CREATE TEMPORARY VIEW v ({", ".join(map(" ".join, columns.items()))}) USING orc OPTIONS (path 'o');
        SELECT * FROM v"""


def test_another_type_is_converted_as_spark_does(firesteel):
    cases = [
        ("true", "STRING", "TRUE"),
        ("1.50", "STRING", "1.5"),
        ("0.1F", "STRING", "0.10000000149011612"),
        ("X'3132'", "STRING", "31 32"),
        ("0.4D", "BOOLEAN", "false"),
        ("-2.7D", "INT", "-2"),
        ("'+5'", "BOOLEAN", "true"),
        ("1.2345678D", "TIMESTAMP", "1970-01-01 00:00:01.235"),
        ("TIMESTAMP'1969-12-31 23:59:58.5'", "BIGINT", "-2"),
        ("'2020-01-02 03:04:05.678'", "TIMESTAMP", "2020-01-02 03:04:05.678"),
    ]
    values, types, expected = zip(*cases, strict=True)
    script = read_as({f"c{at}": kind for at, kind in enumerate(types)}, ", ".join(values))
    assert firesteel.sql(script, env=os.environ | {"TZ": "UTC"}) == ["\t".join(expected)]


@pytest.mark.parametrize(
    ("value", "kind"), [("3000000000", "INT"), ("999.99", "DECIMAL(4,1)"), ("'1.5'", "INT"), ("'true'", "BOOLEAN")]
)
def test_a_value_that_a_conversion_would_lose_is_an_error_in_strict_mode(firesteel, value, kind):
    script = read_as({"n": kind}, value)
    assert "of the column `n` cannot be read as" in firesteel.error(script)
    assert firesteel.sql(script, "--conf", "spark.firesteel.strict=false") == ["NULL"]


def test_text_that_means_nothing_is_null_with_a_warning(firesteel):
    result = firesteel.attempt(read_as({"n": "INT"}, "'n/a'"))
    assert result.stdout == "NULL\n" and "'n/a' in the column n" in result.stderr


def test_settings_merge_schemas_and_match_by_position(firesteel):
    assert firesteel.sql("""
        INSERT OVERWRITE DIRECTORY 'o/p=1' USING orc SELECT 1 a;
        INSERT OVERWRITE DIRECTORY 'o/p=2' USING orc SELECT 2 b;
        SET spark.sql.orc.mergeSchema=true; SELECT sum(a), sum(b) FROM orc.`o`;
        SET orc.force.positional.evolution=true;
        CREATE TEMPORARY VIEW v (z INT) USING orc OPTIONS (path 'o'); SELECT sum(z) FROM v""")[1::2] == ["1\t2", "3"]


def test_conversions_take_wall_times_from_the_machines_zone(firesteel):
    script = read_as({"a": "TIMESTAMP", "b": "BIGINT", "c": "STRING"}, "1, timestamp_seconds(1), timestamp_seconds(1)")
    tokyo = os.environ | {"TZ": "Asia/Tokyo"}
    assert firesteel.sql(script, env=tokyo) == ["1969-12-31 15:00:01\t1\t1970-01-01 09:00:01"]


@pytest.mark.parametrize("light_rows", [0, 200_000])
def test_long_arrays_are_read_a_few_rows_at_a_time(firesteel, light_rows):
    sizes = [2500] * 2000 + [0] * light_rows
    offsets = pa.array(itertools.accumulate(sizes, initial=0), pa.int32())
    table = pa.table({"id": range(len(sizes)), "items": pa.ListArray.from_arrays(offsets, pa.repeat(3, sum(sizes)))})
    path = firesteel.folder / "arrays.orc"
    orc.write_table(table, path)
    query = f"SELECT count(*), sum(size(items)), max(array_max(items)) FROM orc.`{path}` WHERE id BETWEEN 1990 AND 1999"
    assert firesteel.sql(query, "--driver-memory", "32m") == ["10\t25000\t3"]

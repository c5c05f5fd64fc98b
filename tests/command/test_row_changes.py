"""UPDATE, DELETE and MERGE rewrite only the files that hold affected rows, and keep the other rows as they were."""

import decimal

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq
import pytest


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def table_over(firesteel, definition, files):
    """Makes the table `t` over a folder with these files, and gives the folder."""
    folder = firesteel.folder / "data"
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    firesteel.sql(f"CREATE TABLE t {definition} LOCATION '{folder}'")
    return folder


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("UPDATE t SET v = -1 WHERE id = 425", "1000\t499074"),
        ("DELETE FROM t WHERE id = 425", "999\t499075"),
        ("MERGE INTO t USING (SELECT 425 id) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET v = 0", "1000\t499075"),
    ],
)
def test_one_row_among_a_hundred_files_rewrites_one(firesteel, statement, expected):
    folder = firesteel.warehouse / "t" / "p=1"
    firesteel.sql(
        "CREATE TABLE t (id LONG, v LONG, p INT) USING parquet PARTITIONED BY (p); INSERT INTO t VALUES (0, 0, 2)"
    )
    folder.mkdir()
    for number in range(100):
        ids = list(range(10 * number, 10 * number + 10))
        pq.write_table(pa.table({"id": ids, "v": ids}), folder / f"{number}.parquet")
    firesteel.sql("MSCK REPAIR TABLE t")
    before = {(path.name, path.stat().st_ino) for path in folder.iterdir()}
    assert firesteel.sql(f"{statement}; SELECT count(*), sum(v) FROM t WHERE p = 1") == [expected]
    after = {(path.name, path.stat().st_ino) for path in folder.iterdir()}
    assert [name for name, _ in before - after] == ["42.parquet"] and len(after - before) == 1


def test_files_that_the_table_does_not_read_stay(firesteel):
    others = {"b.json": "{}", "old/c.json": "5\n", "_notes": "x", ".a.csv.crc": "y", "empty.csv": "", "d.csv": "7\n"}
    folder = table_over(firesteel, "(id INT) USING csv OPTIONS (pathGlobFilter '*.csv')", {"a.csv": "1\n2\n", **others})
    assert firesteel.sql("DELETE FROM t WHERE id = 1; SELECT * FROM t ORDER BY id") == ["2", "7"]
    assert contents(folder).items() >= {(name, text.encode()) for name, text in others.items()}


@pytest.mark.parametrize(
    ("storage", "text"),
    [
        ("USING csv", "1,  b  ,2020-01-01T00:00:00.123456Z\n2,c,\n"),
        ("USING json", '{"id":1,"s":"  b  ","at":"2020-01-01T00:00:00.123456Z","unused":null}\n{"id":2}\n'),
        ("ROW FORMAT DELIMITED FIELDS TERMINATED BY ','", "1,  b  ,2020-01-01 00:00:00.123456\n2,c,\\N\n"),
    ],
)
def test_text_keeps_its_blanks_and_microseconds(firesteel, storage, text):
    table_over(firesteel, f"(id INT, s STRING, at TIMESTAMP) {storage}", {"a": text})
    assert firesteel.sql("DELETE FROM t WHERE id = 2; SELECT * FROM t") == ["1\t  b  \t2020-01-01 00:00:00.123456"]


def test_a_setting_that_rounds_times_spares_other_rows(firesteel):
    firesteel.sql("CREATE TABLE t USING parquet AS SELECT id, timestamp_micros(1) at FROM range(0, 2, 1, 1)")
    script = "SET spark.sql.parquet.outputTimestampType=TIMESTAMP_MILLIS; DELETE FROM t WHERE id = 0"
    assert firesteel.sql(f"{script}; SELECT unix_micros(at) FROM t")[-1] == "1"


def columnar(write, **columns):
    sink = pa.BufferOutputStream()
    write(pa.table({"id": [1, 2], **columns}), sink)
    return sink.getvalue().to_pybytes()


HIVE_TEXT = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' COLLECTION ITEMS TERMINATED BY ';'"
LOSSES = {
    "parquet column": ("(id LONG) USING parquet", columnar(pq.write_table, note=["a", "b"]), "column `note`"),
    "parquet field": (
        "(id LONG, s ARRAY<STRUCT<a: LONG>>) USING parquet",
        columnar(pq.write_table, s=[[{"a": 1, "b": 2}], []]),
        "`s`.`b`",
    ),
    "orc column": ("(id LONG) USING orc", columnar(pyarrow.orc.write_table, note=["a", "b"]), "column `note`"),
    "orc overflow": ("(id LONG, n INT) USING orc", columnar(pyarrow.orc.write_table, n=[2**40, 1]), "is BIGINT"),
    "orc scale": (
        "(id LONG, n DECIMAL(9, 1)) USING orc",
        columnar(pyarrow.orc.write_table, n=[decimal.Decimal("1.25")] * 2),
        "is DECIMAL",
    ),
    "json key": ("(id INT) USING json", '{"id":1,"note":"a"}\n{"id":2}\n', "column `note`"),
    "json nested key": ("(id INT, s STRUCT<a: INT>) USING json", '{"id":1,"s":{"b":1}}\n{"id":2}\n', "`s`.`b`"),
    "json line": ("(id INT) USING json", '{"id":1,\n{"id":2}\n', "malformed"),
    "json value": ("(id INT, n INT) USING json", '{"id":1,"n":"many"}\n{"id":2,"n":5}\n', "not a valid INT"),
    "xml element": (
        "(id INT) USING xml OPTIONS (rowTag 'r')",
        "<a><r><id>1</id><note>a</note></r><r><id>2</id></r></a>",
        "column `note`",
    ),
    "csv field": ("(id INT) USING csv", "1,,note\n2\n", "more fields"),
    "csv value": ("(id INT, n INT) USING csv", "1,n/a\n2,5\n", "not a valid INT"),
    "csv dropped row": ("(id INT, n INT) USING csv OPTIONS (mode 'DROPMALFORMED')", "1,n/a\n2,5\n", "malformed"),
    "csv digits": ("(id INT, n DECIMAL(5, 2)) USING csv", "1,1.239\n2,5\n", "more precise"),
    "csv bytes": ("(id INT, s STRING) USING csv OPTIONS (mode 'PERMISSIVE')", b"1,caf\xe9\n2,a\n", "encoding"),
    "csv pattern": (
        "(id INT, at TIMESTAMP) USING csv OPTIONS (timestampFormat 'yyyy-MM-dd', enableDateTimeParsingFallback true)",
        "1,2020-01-01T10:00:00\n2,\n",
        "read back",
    ),
    "csv filter": ("(id INT) USING csv OPTIONS (pathGlobFilter 'a*')", "1\n2\n", "pathGlobFilter"),
    "hive field": (f"(id INT) {HIVE_TEXT}", "1,note\n2\n", "more fields"),
    "hive element": (f"(id INT, a ARRAY<INT>) {HIVE_TEXT}", "1,4;x\n2,5\n", "not a valid ARRAY<INT>"),
    "hive time": (f"(id INT, day DATE) {HIVE_TEXT}", "1,2020-01-01 10:00:00\n2,\\N\n", "more precise"),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_rewrite_that_would_lose_data_is_refused(firesteel, loss):
    definition, data, cause = LOSSES[loss]
    folder = table_over(firesteel, definition, {"a": data})
    before = contents(folder)
    for strict in "true", "false":
        message = firesteel.error("DELETE FROM t WHERE id = 2", "--conf", f"spark.firesteel.strict={strict}")
        assert "LOSSY_REWRITE" in message and cause in message, message
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("statement", "expected"),
    [("DELETE FROM t WHERE n IS NULL", ["2\t5"]), ("UPDATE t SET n = 0 WHERE n IS NULL", ["1\t0", "2\t5"])],
)
def test_values_that_do_not_parse_can_be_cleaned_up(firesteel, statement, expected):
    table_over(firesteel, "(id INT, n INT) USING csv", {"a": "1,n/a\n2,5\n"})
    assert firesteel.sql(f"{statement}; SELECT * FROM t ORDER BY id") == expected


@pytest.mark.parametrize("storage", ["parquet", "orc"])
@pytest.mark.parametrize("nested", [False, True])
def test_nanoseconds_are_not_cut_from_other_rows(firesteel, storage, nested):
    def write(name, ids, nanoseconds):
        times = pa.array([nanoseconds] * 2, pa.timestamp("ns"))
        table = pa.table({"id": ids, "at": pa.ListArray.from_arrays([0, 1, 2], times) if nested else times})
        if storage == "orc":
            pyarrow.orc.write_table(table, folder / name)
        else:
            pq.write_table(table, folder / name, use_deprecated_int96_timestamps=True)

    folder = firesteel.folder / "times"
    folder.mkdir()
    write("fine", [1, 2], 10**18 + 123456789)
    write("whole", [3, 4], 10**18 + 123456000)
    kind = "ARRAY<TIMESTAMP>" if nested else "TIMESTAMP"
    firesteel.sql(f"CREATE TABLE t (id LONG, at {kind}) USING {storage} LOCATION '{folder}'")
    error = firesteel.error("DELETE FROM t WHERE id = 1")
    assert "LOSSY_REWRITE" in error and "nanoseconds" in error
    assert firesteel.sql("DELETE FROM t WHERE id = 3; SELECT id FROM t ORDER BY id")[-3:] == ["1", "2", "4"]


def test_only_the_rewritten_files_need_to_fit_the_table(firesteel):
    folder = table_over(firesteel, "(id INT) USING csv", {"a": "1,note\n", "b": "2\n3\n"})
    assert firesteel.sql("DELETE FROM t WHERE id = 2; SELECT * FROM t ORDER BY id") == ["1", "3"]
    assert (folder / "a").read_text() == "1,note\n"


def test_wider_and_added_columns_lose_nothing(firesteel):
    data = columnar(pq.write_table, n=pa.array([7, 8], pa.int16()))
    table_over(firesteel, "(ID LONG, n LONG, later STRING) USING parquet", {"a": data})
    assert firesteel.sql("DELETE FROM t WHERE id = 2; SELECT * FROM t") == ["1\t7\tNULL"]


@pytest.mark.parametrize("storage", ["USING avro", "STORED AS AVRO", "USING orc", "USING json", "STORED AS TEXTFILE"])
def test_nested_values_come_through(firesteel, storage):
    rows = "SELECT id, array(1.5d, NULL) a, map('k', named_struct('d', date'2020-01-02')) m FROM range(0, 3, 1, 1)"
    firesteel.sql(f"CREATE TABLE t {storage} AS {rows}")
    before = firesteel.sql("SELECT * FROM t WHERE id > 0 ORDER BY id")
    assert firesteel.sql("DELETE FROM t WHERE id = 0; SELECT * FROM t ORDER BY id") == before


def test_partitions_whose_values_are_equal_stay_apart(firesteel):
    firesteel.sql(
        """CREATE TABLE t (id INT, d DOUBLE) USING parquet PARTITIONED BY (d);
        INSERT INTO t SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 0d), (2, double('-0.0'))"""
    )
    assert firesteel.sql("UPDATE t SET id = id + 10; SELECT * FROM t ORDER BY id") == ["11\t0.0", "12\t-0.0"]


def test_a_partition_with_an_odd_spelling_is_not_doubled(firesteel):
    table_over(firesteel, "(id INT, m INT) USING csv PARTITIONED BY (m)", {"m=01/a": "1\n2\n", "m=1/a": "3\n"})
    script = "MSCK REPAIR TABLE t; UPDATE t SET id = 9 WHERE id = 1; SELECT * FROM t ORDER BY id"
    assert firesteel.sql(script) == ["2\t1", "3\t1", "9\t1"]


def test_a_folder_that_two_partitions_share_is_not_rewritten(firesteel):
    firesteel.sql(
        """CREATE TABLE t (id INT, p INT) USING csv PARTITIONED BY (p); INSERT INTO t VALUES (1, 1);
        ALTER TABLE t ADD PARTITION (p = 2) LOCATION 'p=1'"""
    )
    assert "more than one partition" in firesteel.error("DELETE FROM t WHERE p = 2")
    assert firesteel.sql("SELECT count(*) FROM t") == ["2"]


def test_a_table_that_is_one_file_is_not_rewritten(firesteel):
    (firesteel.folder / "a.csv").write_text("1\n2\n")
    firesteel.sql(f"CREATE TABLE t (id INT) USING csv LOCATION '{firesteel.folder}/a.csv'")
    assert "is not a folder" in firesteel.error("DELETE FROM t WHERE id = 1")
    assert (firesteel.folder / "a.csv").read_text() == "1\n2\n"


def test_a_star_in_a_condition_is_the_tables_own_columns(firesteel):
    firesteel.sql("CREATE TABLE t USING parquet AS VALUES (1, 'a'), (2, 'b') x(id, s)")
    assert firesteel.sql("DELETE FROM t WHERE hash(*) = hash(1, 'a'); SELECT * FROM t") == ["2\tb"]


def test_rewritten_rows_stay_in_their_buckets(firesteel):
    firesteel.sql(
        """CREATE TABLE t (id LONG, v LONG) USING parquet CLUSTERED BY (id) INTO 4 BUCKETS;
        INSERT INTO t SELECT id, 0 FROM range(40); UPDATE t SET id = 100 WHERE id = 7"""
    )
    bucket = r"int(regexp_extract(input_file_name(), '_(\\d+)\\.c000', 1))"
    assert firesteel.sql(f"SELECT count(*), count_if(ok) FROM (SELECT {bucket} = pmod(hash(id), 4) ok FROM t)") == [
        "40\t40"
    ]

"""Tables on disk: their layout, what a failed write leaves, and moving in from Spark."""

import resource
import shutil
import sqlite3

import duckdb
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq
import pytest

TABLE = """
    CREATE TABLE t (v BIGINT, day INT) USING parquet PARTITIONED BY (day);
    INSERT INTO t VALUES (1, 1), (2, 2);
"""
ROWS = ["1\t1", "2\t2"]


def files_under(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def put_parquet(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path)


def test_a_query_makes_no_warehouse(firesteel):
    assert firesteel.sql("SHOW TABLES; SHOW DATABASES") == ["default"]
    assert not firesteel.warehouse.exists()


def test_other_programs_read_a_partitioned_table(firesteel):
    firesteel.sql("""
        CREATE DATABASE d;
        CREATE TABLE d.t (v INT) PARTITIONED BY (city STRING) STORED AS PARQUET;
        INSERT INTO d.t VALUES (1, '杭州'), (2, 'a/b=c%:');
        INSERT OVERWRITE d.t PARTITION (city = '杭州') VALUES (3)
    """)
    folder = firesteel.warehouse / "d.db" / "t"
    assert sorted(path.name for path in folder.iterdir()) == ["city=a%2Fb%3Dc%25%3A", "city=杭州"]
    assert pq.read_table(folder).sort_by("v").to_pylist() == [{"v": 2, "city": "a/b=c%:"}, {"v": 3, "city": "杭州"}]
    found = duckdb.execute("SELECT v, city FROM read_parquet(?) ORDER BY v", [f"{folder}/*/*.parquet"]).fetchall()
    assert found == [(2, "a/b=c%:"), (3, "杭州")]


def test_a_warehouse_can_be_moved(firesteel):
    firesteel.sql(TABLE)
    shutil.move(firesteel.warehouse, firesteel.folder / "moved")
    assert firesteel.sql("SELECT * FROM t ORDER BY v", "--conf", "spark.sql.warehouse.dir=moved") == ROWS


@pytest.mark.parametrize(
    "target", ["INSERT OVERWRITE DIRECTORY 'out' USING parquet", "CREATE TABLE t USING parquet AS"]
)
def test_no_rows_leave_a_file_that_tells_the_columns(firesteel, target):
    firesteel.sql(f"{target} SELECT id, 'x' AS s FROM range(0)")
    (file,) = firesteel.folder.rglob("*.parquet")
    assert (pq.read_table(file).num_rows, pq.read_schema(file).names) == (0, ["id", "s"])


@pytest.mark.parametrize("folder", [".", "spark-warehouse", "link"])
def test_the_warehouse_cannot_be_overwritten(firesteel, folder):
    firesteel.sql(TABLE)
    (firesteel.folder / "link").symlink_to("spark-warehouse")
    assert "contains the warehouse" in firesteel.error(f"INSERT OVERWRITE DIRECTORY '{folder}' USING parquet SELECT 1")
    assert firesteel.sql("SELECT * FROM t ORDER BY v") == ROWS


@pytest.mark.parametrize("verb", ["INSERT INTO", "INSERT OVERWRITE"])
def test_a_full_disk_leaves_the_table_as_it_was(firesteel, verb):
    firesteel.sql(TABLE)
    before = files_under(firesteel.warehouse)
    message = firesteel.error(
        f"{verb} t SELECT xxhash64(id), id % 2 FROM range(200000)",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100000, 100000)),
    )
    assert "FILE_SYSTEM_OPERATION_FAILED" in message and "File too large" in message
    assert files_under(firesteel.warehouse) == before
    assert firesteel.sql("SELECT * FROM t ORDER BY v") == ROWS


def test_a_failed_query_leaves_every_target_as_it_was(firesteel):
    firesteel.sql(TABLE + "CREATE TABLE u LIKE t")
    before = files_under(firesteel.warehouse)
    message = firesteel.error("FROM range(3) INSERT OVERWRITE t SELECT id, 1\nINSERT INTO u SELECT 1 DIV (id - 2), 1")
    assert "DIVIDE_BY_ZERO" in message and "line 2" in message
    assert files_under(firesteel.warehouse) == before


def test_a_corrupt_file_is_named_and_nothing_is_written(firesteel):
    firesteel.sql(TABLE + "CREATE TABLE copy USING parquet AS SELECT * FROM t")
    (file,) = (firesteel.warehouse / "t" / "day=2").glob("*.parquet")
    file.write_bytes(file.read_bytes()[:-9])
    message = firesteel.error("INSERT OVERWRITE copy SELECT * FROM t")
    assert "FAILED_READ_FILE" in message and file.name in message
    assert firesteel.sql("SELECT * FROM copy ORDER BY v; SELECT v FROM t WHERE day = 1") == [*ROWS, "1"]


def test_a_damaged_or_newer_catalog_is_named(firesteel):
    firesteel.sql(TABLE)
    catalog = firesteel.warehouse / "_firesteel_catalog.db"
    with sqlite3.connect(catalog) as connection:
        connection.execute("PRAGMA user_version = 3")
    assert "UNSUPPORTED_FORMAT_VERSION" in firesteel.error("SELECT * FROM t")
    catalog.write_bytes(b"not a database" * 100)
    assert catalog.name in firesteel.error("SELECT * FROM t")


def test_an_external_table_keeps_its_files(firesteel):
    put_parquet(firesteel.folder / "feed" / "day=1" / "a.parquet", v=[1])
    lines = firesteel.sql(f"""
        CREATE DATABASE d;
        CREATE TABLE d.e USING parquet LOCATION '{firesteel.folder}/feed';
        MSCK REPAIR TABLE d.e;
        SELECT * FROM d.e;
        ALTER TABLE d.e DROP PARTITION (day = 1);
        ALTER TABLE d.e RENAME TO d.f;
        DROP DATABASE d CASCADE
    """)
    assert lines == ["1\t1"]
    assert files_under(firesteel.folder / "feed") == ["day=1/a.parquet"]


def test_repair_forgets_partitions_whose_folders_are_gone(firesteel):
    firesteel.sql(TABLE)
    (firesteel.warehouse / "t" / "day=1").rename(firesteel.warehouse / "t" / "day=03")
    assert firesteel.sql("MSCK REPAIR TABLE t SYNC PARTITIONS; SHOW PARTITIONS t") == ["day=03", "day=2"]
    assert firesteel.sql("UPDATE t SET v = 9 WHERE day = 3; SELECT * FROM t ORDER BY v") == ["2\t2", "9\t3"]


def test_load_data_copies_local_files_and_moves_others(firesteel):
    for name in ("a.txt", "b.txt"):
        (firesteel.folder / name).write_text("1\n")
    lines = firesteel.sql("""
        CREATE TABLE t (v INT) STORED AS TEXTFILE;
        LOAD DATA LOCAL INPATH 'a.txt' INTO TABLE t;
        LOAD DATA INPATH '*.txt' INTO TABLE t;
        SELECT count(*) FROM t
    """)
    assert lines == ["3"]
    assert files_under(firesteel.warehouse / "t") == ["a.txt", "a_copy_1.txt", "b.txt"]
    assert not list(firesteel.folder.glob("*.txt"))
    assert "LOAD_DATA_PATH_NOT_EXISTS" in firesteel.error("LOAD DATA INPATH 'a.txt' OVERWRITE INTO TABLE t")


def test_globs_choose_files_and_folders(firesteel):
    for day in (1, 2, 13):
        put_parquet(firesteel.folder / "logs" / f"d{day}" / "part.parquet", v=[day])
    queries = (f"SELECT sum(v) FROM parquet.`logs/{glob}`;" for glob in ("*", "d?", "d{1,13}/*.parquet", "d[2-3]"))
    assert firesteel.sql("".join(queries)) == ["16", "3", "14", "2"]
    assert "PATH_NOT_FOUND" in firesteel.error("SELECT * FROM parquet.`logs/x*`")


def test_each_bucket_is_one_sorted_file_that_names_it(firesteel):
    lines = firesteel.sql("""
        CREATE TABLE t USING parquet CLUSTERED BY (k) SORTED BY (id) INTO 4 BUCKETS PARTITIONED BY (p)
        AS SELECT 1000 - id AS id, id % 50 AS k, id % 2 AS p FROM range(1000);
        SELECT DISTINCT k, pmod(hash(k), 4) FROM t
    """)
    buckets = {int(key): int(bucket) for key, bucket in map(str.split, lines)}
    files = list((firesteel.warehouse / "t").glob("p=*/*"))
    assert len(files) == 8
    for file in files:
        rows = pq.ParquetFile(file).read().to_pydict()
        assert {buckets[key] for key in rows["k"]} == {int(file.name.split("_")[1][:5])}
        assert rows["id"] == sorted(rows["id"])


def test_show_create_table_makes_the_same_table(firesteel):
    firesteel.sql(r"""
        CREATE TABLE a (`x y` INT COMMENT 'it\'s', p DATE) USING csv OPTIONS (sep '\\') PARTITIONED BY (p) COMMENT 'c';
        CREATE TABLE b (x ARRAY<INT>, k INT) PARTITIONED BY (p STRING) CLUSTERED BY (k) INTO 2 BUCKETS
        ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' LOCATION 'b_files' TBLPROPERTIES (k = 'v');
        CREATE VIEW c (n COMMENT 'number') AS SELECT k FROM b
    """)
    for name, kind in (("a", "TABLE"), ("b", "TABLE"), ("c", "VIEW")):
        text = firesteel.sql(f"SHOW CREATE TABLE {name}")
        assert firesteel.sql(f"DROP {kind} {name};" + "\n".join(text) + f"; SHOW CREATE TABLE {name}") == text


def test_register_adds_the_tables_of_an_existing_warehouse(firesteel):
    old = firesteel.warehouse
    put_parquet(old / "flat" / "part-0.parquet", v=[1])
    put_parquet(old / "shop.db" / "orders" / "y=2024" / "m=01" / "000000_0", v=[2])
    put_parquet(old / "shop.db" / "orders" / "y=2025" / "m=12" / "000000_0", v=[3], note=["new"])
    (old / "shop.db" / "stock").mkdir()
    pyarrow.orc.write_table(pa.table({"n": [4]}), old / "shop.db" / "stock" / "000000_0")
    (old / "words").mkdir()
    (old / "words" / "000000_0").write_text("some text\n")
    (firesteel.folder / "metastore_db").mkdir()
    before = files_under(old)

    message = firesteel.error("CREATE TABLE flat (v BIGINT) USING parquet")
    assert "LOCATION_ALREADY_EXISTS" in message and "metastore_db" in message and "firesteel register" in message

    result = firesteel.run("register", "--kind", "stored-as", "--partition-type", "y=int")
    assert result.returncode == 0, result.stderr
    assert [line.split("\t") for line in result.stdout.splitlines()] == [
        ["default.flat", "registered", "parquet, 1 columns"],
        ["shop.orders", "registered", "parquet, 2 columns, 2 partitions by y int, m string"],
        ["shop.stock", "registered", "orc, 1 columns"],
        ["default.words", "skipped", "neither Parquet nor ORC: use CREATE EXTERNAL TABLE"],
    ]
    assert firesteel.sql("SELECT * FROM flat, shop.stock, shop.orders ORDER BY y") == [
        "1\t4\t2\tNULL\t2024\t01",
        "1\t4\t3\tnew\t2025\t12",
    ]
    assert firesteel.run("register").stdout.count("\tknown\t") == 3
    firesteel.sql("DROP TABLE flat; DROP DATABASE shop CASCADE")
    assert [name for name in files_under(old) if "firesteel" not in name] == before


def test_register_names_the_folders_that_it_cannot_take(firesteel):
    old = firesteel.folder / "old"
    for name in ("good", "lake"):
        put_parquet(old / name / "a.parquet", v=[1])
    (old / "lake" / "_delta_log").mkdir()
    (old / "torn").mkdir()
    (old / "torn" / "a.parquet").write_bytes(b"PAR1 and no more")
    result = firesteel.run("register", "old")
    assert result.returncode == 1
    good, lake, torn = result.stdout.splitlines()
    assert "registered" in good and "Delta Lake" in lake and "FAILED_READ_FILE" in torn
    assert firesteel.sql("SHOW TABLES") == ["good"]
    assert "PATH_NOT_FOUND" in firesteel.run("register", "nowhere").stderr


def test_statistics_last_until_the_files_change(firesteel):
    def figures(what):
        return [line.split("\t")[1].strip() for line in firesteel.sql(f"DESC FORMATTED {what}") if "Statistics" in line]

    def size(folder):
        return sum(path.stat().st_size for path in (firesteel.warehouse / folder).rglob("*.parquet"))

    firesteel.sql(TABLE + "ANALYZE TABLE t COMPUTE STATISTICS NOSCAN")
    assert (figures("t"), figures("t PARTITION (day = 1)")) == ([f"{size('t')} bytes"], [])
    firesteel.sql("ANALYZE TABLES COMPUTE STATISTICS; ANALYZE TABLE t PARTITION (day) COMPUTE STATISTICS")
    assert figures("t") == [f"{size('t')} bytes, 2 rows"]
    assert f"Statistics: {size('t')} bytes, 2 rows" in firesteel.sql("SHOW TABLE EXTENDED LIKE 't'")
    assert "TBLPROPERTIES" not in "".join(firesteel.sql("SHOW CREATE TABLE t"))
    firesteel.sql("INSERT INTO t VALUES (3, 1)")
    assert (figures("t"), figures("t PARTITION (day = 1)")) == ([], [f"{size('t/day=1')} bytes, 2 rows"])

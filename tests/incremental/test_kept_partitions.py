"""An overwrite that keeps some partitions leaves the other files and the catalog as a whole one would."""

import shutil

import pytest
from memory_metastore import MemoryMetastore, serving
from s3_fixtures import client, s3  # noqa: F401
from s3_servers import MemoryStore

INPUT = (
    "CREATE TABLE s USING parquet PARTITIONED BY (a, b) AS SELECT id AS v, int(id div 2) a, int(id % 2) b FROM range(6)"
)
TARGET = "CREATE TABLE t (v BIGINT, a INT, b INT) USING parquet PARTITIONED BY (a, b)"
COPY = "INSERT OVERWRITE t SELECT * FROM s"
ALL = [f"a={a}/b={b}" for a in range(3) for b in range(2)]


@pytest.fixture
def store():
    return MemoryStore()


@pytest.fixture(params=["sqlite", "metastore"])
def sql(request, firesteel):
    if request.param == "sqlite":
        yield firesteel.sql
        return
    with serving(MemoryMetastore(firesteel.warehouse)) as uri:
        yield lambda statements: firesteel.sql(statements, "--conf", f"hive.metastore.uris={uri}")


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def folders_of(files):
    return sorted({file.rpartition("/")[0] for file in files} - {""})


def generations(firesteel):
    return sorted(path.name for path in firesteel.warehouse.glob(".t.firesteel/generation-*"))


def test_all_but_the_kept_and_the_written_partitions_goes(firesteel, sql):
    table = firesteel.warehouse / "t"
    sql(f"{INPUT}; {TARGET}; {COPY}")
    before = files_under(table)
    shutil.copytree(table / "a=0", table / "a=7")
    shutil.copytree(table / "a=0/b=0", table / "a=0/b=7")
    (table / "a=0/loose.txt").write_text("x")
    (table / "_SUCCESS").unlink()
    sql(
        "ALTER TABLE t ADD PARTITION (a = 8, b = 8);"
        "ALTER TABLE s DROP PARTITION (a = 2); INSERT INTO s VALUES (9, 1, 1)"
    )
    assert sql(f"{COPY}; SHOW PARTITIONS t; SELECT sum(v) FROM t") == [*ALL[:4], "15"]
    after = files_under(table)
    assert folders_of(after & before) == ALL[:3] and folders_of(after - before) == ["a=1/b=1"]
    assert sorted(path.name for path in table.iterdir()) == ["_SUCCESS", "a=0", "a=1"]


def test_a_prefix_bounds_what_goes(firesteel, sql):
    statement = "INSERT OVERWRITE t PARTITION (a = 1, b) SELECT v, b FROM s WHERE a = 1"
    sql(f"{INPUT}; {TARGET}; INSERT INTO t VALUES (50, 0, 5); {statement}")
    before = files_under(firesteel.warehouse / "t")
    assert sql(f"INSERT INTO t VALUES (60, 1, 6); {statement}; SHOW PARTITIONS t") == ["a=0/b=5", "a=1/b=0", "a=1/b=1"]
    assert files_under(firesteel.warehouse / "t") == before


def test_partitions_in_other_places_are_emptied(firesteel):
    firesteel.sql(
        f"""{INPUT}; {TARGET}; {COPY};
        ALTER TABLE t PARTITION (a = 0, b = 0) SET LOCATION '{firesteel.folder}/moved';
        ALTER TABLE t ADD PARTITION (a = 9, b = 9) LOCATION '{firesteel.folder}/added';
        INSERT INTO t VALUES (100, 0, 0), (200, 9, 9)"""
    )
    before = files_under(firesteel.warehouse / "t")
    assert firesteel.sql(f"{COPY}; SHOW PARTITIONS t; SELECT sum(v) FROM t") == [*ALL, "15"]
    after = files_under(firesteel.warehouse / "t")
    assert folders_of(after & before) == ALL[1:] and folders_of(after) == ALL
    assert not files_under(firesteel.folder / "moved") and not files_under(firesteel.folder / "added")


@pytest.mark.parametrize(
    ("target", "statement"),
    [
        (TARGET, COPY),
        (TARGET, "INSERT OVERWRITE t PARTITION (a = 1, b = 1) SELECT v FROM s"),
        (TARGET, f"SET spark.sql.sources.partitionOverwriteMode=dynamic; {COPY}"),
        ("CREATE TABLE t (v BIGINT, a INT, b INT) USING parquet", COPY),
        ("CREATE TABLE t (v BIGINT, a INT, b INT) STORED AS PARQUET", COPY),
        ("SELECT 1", "INSERT OVERWRITE DIRECTORY 'spark-warehouse/t' USING parquet SELECT * FROM s"),
    ],
)
def test_nothing_is_committed_if_nothing_has_changed(firesteel, sql, target, statement):
    sql(f"{INPUT}; {target}; {statement}")
    before = files_under(firesteel.warehouse / "t"), generations(firesteel)
    sql(statement)
    assert (files_under(firesteel.warehouse / "t"), generations(firesteel)) == before


def test_a_kept_path_loses_a_subfolder_that_would_be_read_as_a_partition(firesteel):
    statement = "INSERT OVERWRITE DIRECTORY 'out' USING parquet SELECT v FROM s"
    firesteel.sql(f"{INPUT}; {statement}")
    before = files_under(firesteel.folder / "out")
    firesteel.sql(f"INSERT OVERWRITE DIRECTORY 'out/day=1' USING parquet SELECT 100L AS v; {statement}")
    assert files_under(firesteel.folder / "out") == before


def test_the_log_of_another_format_is_not_swept_away(firesteel):
    firesteel.sql(f"{INPUT}; {TARGET}; {COPY}")
    log = firesteel.warehouse / "t/_delta_log"
    log.mkdir()
    (log / f"{0:020}.json").write_text("{}")
    assert "NOT_IMPLEMENTED" in firesteel.error(COPY) and files_under(log)


@pytest.mark.parametrize(
    ("writes", "total"),
    [
        ("INSERT INTO t SELECT v + 100, a, b INSERT OVERWRITE t SELECT *", "15"),
        ("INSERT OVERWRITE t SELECT * INSERT INTO t SELECT v + 100, a, b", "630"),
        ("INSERT OVERWRITE t SELECT * INSERT OVERWRITE t SELECT * WHERE a = 2", "9"),
    ],
)
def test_writes_to_one_table_take_effect_in_their_order(firesteel, writes, total):
    firesteel.sql(f"{INPUT}; {TARGET}; {COPY}")
    assert firesteel.sql(f"FROM s {writes}; SELECT sum(v) FROM t;" * 2) == [total, total]


def test_on_s3(client, s3):  # noqa: F811
    client.sql(f"{INPUT}; {TARGET}; {COPY}")
    before = set(s3.paths("wh/t/"))
    s3.put("wh/t/a=7/b=7/stray.parquet", s3.get(max(before)))
    client.sql(f"ALTER TABLE s DROP PARTITION (a = 2); INSERT INTO s VALUES (9, 1, 1); {COPY}")
    after = set(s3.paths("wh/t/"))
    assert folders_of(after & before) == ["wh/t", *(f"wh/t/{name}" for name in ALL[:3])]
    assert folders_of(after - before) == ["wh/t/a=1/b=1"]
    assert client.sql(f"{COPY}; SHOW PARTITIONS t; SELECT sum(v) FROM t") == [*ALL[:4], "15"]
    assert set(s3.paths("wh/t/")) == after

    assert s3.paths("wh/.t.firesteel/notes/")
    client.sql("DROP TABLE t")
    assert not s3.paths("wh/.t.firesteel/")


def test_a_view_of_a_path_is_overwritten_in_the_mode_of_its_own_option(firesteel):
    view = "CREATE TEMPORARY VIEW p USING parquet OPTIONS (path 'spark-warehouse/s', partitionOverwriteMode 'dynamic')"
    assert firesteel.sql(f"{INPUT}; {view}; INSERT OVERWRITE p VALUES (100, 0, 0); SELECT sum(v) FROM p") == ["115"]

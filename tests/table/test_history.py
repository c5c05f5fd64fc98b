"""Old versions on a disk: what is kept and where, what ends it, and restoring definitions."""

import gzip
import os
import shutil
import stat
import subprocess

import duckdb
import pyarrow.dataset
import pytest

TABLE = """CREATE TABLE t (v INT, p INT) USING csv PARTITIONED BY (p);
    INSERT INTO t VALUES (1, 1), (2, 2); INSERT OVERWRITE t PARTITION (p = 2) VALUES (3)"""


def rows(relation):
    return f"SELECT concat_ws(' ', sort_array(collect_list(v || '/' || p))) FROM {relation}"


def history(firesteel, target="t"):
    """The number, operation and availability of each version, oldest first."""
    cells = [line.split("\t") for line in firesteel.sql(f"DESCRIBE HISTORY {target}")]
    return [(int(row[0]), row[2], row[-1] == "true") for row in reversed(cells)]


def holders(folder, text):
    return [file for file in folder.rglob("*") if file.is_file() and text.encode() in file.read_bytes()]


def test_every_kind_of_change_makes_one_version(firesteel):
    (firesteel.folder / "more.txt").write_text("7\n")
    changes = {
        "CREATE TABLE t (v INT) PARTITIONED BY (p INT) STORED AS TEXTFILE": "CREATE TABLE",
        "INSERT INTO t VALUES (1, 1), (2, 2)": "WRITE",
        "UPDATE t SET v = 3 WHERE v = 1": "UPDATE",
        "DELETE FROM t WHERE v = 2": "DELETE",
        "MERGE INTO t USING (SELECT 4 v, 4 p) s ON false WHEN NOT MATCHED THEN INSERT *": "MERGE",
        "LOAD DATA LOCAL INPATH 'more.txt' INTO TABLE t PARTITION (p = 7)": "WRITE",
        "ALTER TABLE t PARTITION (p = 7) RENAME TO PARTITION (p = 8)": "RENAME PARTITION",
        "ALTER TABLE t DROP PARTITION (p = 1)": "DROP PARTITION",
        "TRUNCATE TABLE t": "TRUNCATE",
        "RESTORE t VERSION AS OF 5": "RESTORE",
    }
    assert firesteel.sql(f"{';'.join(changes)}; {rows('t')}")[-1] == "3/1 4/4 7/7"
    assert history(firesteel) == [(number, name, number >= 6) for number, name in enumerate(changes.values())]
    assert [line[0] for line in firesteel.sql("DESC HISTORY t LIMIT 2")] == ["9", "8"]


def test_restore_gives_its_figures_and_reaches_a_cache(firesteel):
    cached = f"CACHE TABLE t; CACHE TABLE total AS SELECT sum(v) FROM t; INSERT INTO t VALUES (10, 3); {rows('t')}"
    output = firesteel.sql(f"{TABLE}; {cached}; RESTORE TABLE t TO VERSION AS OF 1; {rows('t')}; TABLE total")
    assert output == ["1/1 10/3 3/2", "4\t2\t2\t1\t5\t2", "1/1 2/2", "3"]


def test_explain_shows_the_version(firesteel):
    assert "Scan csv default.t@v1 files=2" in "\n".join(
        firesteel.sql(f"{TABLE}; EXPLAIN SELECT v FROM t VERSION AS OF 1")
    )


def test_a_time_means_the_last_version_committed_by_then(firesteel):
    time = firesteel.sql(f"{TABLE}; DESCRIBE HISTORY t LIMIT 1")[0].split("\t")[1]
    before = f"TIMESTAMP AS OF timestamp'{time}' - INTERVAL 1 MICROSECOND"
    output = firesteel.sql(f"""{rows(f"t TIMESTAMP AS OF '{time}'")}; RESTORE t TO {before}; {rows("t")}""")
    assert (output[0], output[2]) == ("1/1 3/2", "1/1 2/2")


def test_restore_brings_back_a_serde_and_columns(firesteel):
    firesteel.sql("""CREATE TABLE t (v INT, w INT) PARTITIONED BY (p INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
        INSERT INTO t VALUES (1, 2, 1); ALTER TABLE t SET SERDEPROPERTIES ('field.delim'='|');
        ALTER TABLE t ADD COLUMNS (x INT); INSERT OVERWRITE t VALUES (3, 4, 5, 1), (6, 7, 8, 2)""")
    old, new = ["1\t2\t1"], ["3\t4\t5\t1", "6\t7\t8\t2"]
    assert firesteel.sql("SELECT * FROM t VERSION AS OF 1") == old
    assert firesteel.sql("RESTORE t VERSION AS OF 1; TABLE t")[1:] == old
    assert firesteel.sql("RESTORE t VERSION AS OF 4; TABLE t ORDER BY p")[1:] == new


def test_a_partition_returns_from_a_folder_that_is_itself_replaced(firesteel):
    create = "CREATE TABLE t (v INT, p INT, q INT) USING csv PARTITIONED BY (p, q); INSERT INTO t VALUES (1, 1, 1)"
    rename = "ALTER TABLE t PARTITION (p = 1, q = 1) RENAME TO PARTITION (p = 2, q = 1)"
    output = firesteel.sql(f"{create}; {rename}; RESTORE t VERSION AS OF 1; {rows('t')}; {rows('t VERSION AS OF 2')}")
    assert output[1:] == ["1/1", "1/2"] and not (firesteel.warehouse / "t/p=2").exists()


def test_a_rewritten_file_is_still_known_to_be_compressed(firesteel):
    firesteel.sql("CREATE TABLE t USING csv OPTIONS (compression 'deflate') AS VALUES (1, 1), (2, 2) x(v, p)")
    (firesteel.warehouse / "t/other.csv.gz").write_bytes(gzip.compress(b"3,3\n"))
    assert firesteel.sql(f"DELETE FROM t; {rows('t VERSION AS OF 0')}") == ["1/1 2/2 3/3"]


def test_a_path_has_versions_with_their_own_columns(firesteel):
    write = "INSERT OVERWRITE DIRECTORY 'out' USING parquet SELECT"
    firesteel.sql(f"{write} 1 AS a; {write} 'x' AS b, 'y' AS c")
    assert (
        history(firesteel, "parquet.`out`") == history(firesteel, "'out'") == [(0, "WRITE", True), (1, "WRITE", True)]
    )
    view = "CREATE TEMPORARY VIEW old USING parquet OPTIONS (path 'out', versionAsOf 0)"
    assert firesteel.sql(f"SELECT a FROM parquet.`out` VERSION AS OF 0; {view}; TABLE old") == ["1", "1"]
    assert "EXPECT_TABLE_NOT_VIEW" in firesteel.error(f"{view}; INSERT INTO old VALUES (2)")
    assert firesteel.sql("RESTORE parquet.`out` VERSION AS OF 0; SELECT a FROM parquet.`out`")[1:] == ["1"]
    assert "TIME_TRAVEL" in firesteel.error("SELECT * FROM parquet.`ou*` VERSION AS OF 0")
    assert "PATH_NOT_FOUND" in firesteel.error("DESCRIBE HISTORY parquet.`nothing`")


def test_files_that_were_there_first_are_version_0(firesteel):
    (firesteel.folder / "data").mkdir()
    (firesteel.folder / "data/a.csv").write_text("1,1\n")
    firesteel.sql(f"CREATE TABLE t (v INT, p INT) USING csv LOCATION '{firesteel.folder}/data'")
    assert history(firesteel) == [(0, "INITIAL STATE", True)]
    assert firesteel.sql(f"INSERT OVERWRITE t VALUES (2, 2); RESTORE t VERSION AS OF 0; {rows('t')}")[1:] == ["1/1"]


def test_a_table_has_no_versions_from_before_it_was_created(firesteel):
    firesteel.sql(
        f"""{TABLE}; CREATE TABLE u (v INT, p INT) USING csv PARTITIONED BY (p) LOCATION '{firesteel.warehouse}/t';
        MSCK REPAIR TABLE u"""
    )
    assert "older than a table" in firesteel.error(rows("u VERSION AS OF 1"))
    assert "by its name" in firesteel.error("RESTORE csv.`spark-warehouse/t` VERSION AS OF 1")
    assert firesteel.sql("SELECT sum(_c0) FROM csv.`spark-warehouse/t` VERSION AS OF 1") == ["3.0"]


def test_a_partition_outside_the_table_is_restored(firesteel):
    add = f"ALTER TABLE t ADD PARTITION (p = 9) LOCATION '{firesteel.folder}/far'; INSERT INTO t VALUES (9, 9)"
    firesteel.sql(f"{TABLE}; {add}; INSERT OVERWRITE t VALUES (5, 5); RESTORE t VERSION AS OF 4")
    assert firesteel.sql(rows("t")) == ["1/1 3/2 9/9"] and holders(firesteel.folder / "far", "9")


def test_a_partition_that_lands_later_does_no_harm(firesteel):
    firesteel.sql(TABLE)
    (firesteel.warehouse / "t/p=7").mkdir()
    (firesteel.warehouse / "t/p=7/a.csv").write_text("7\n")
    output = firesteel.sql(f"MSCK REPAIR TABLE t; INSERT INTO t VALUES (8, 8); RESTORE t VERSION AS OF 1; {rows('t')}")
    assert output[1:] == ["1/1 2/2"] and (firesteel.warehouse / "t/p=7/a.csv").exists()


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
def test_history_goes_with_the_warehouse(firesteel, move):
    firesteel.sql(TABLE)
    move(firesteel.warehouse, firesteel.folder / "moved")
    restore = f"RESTORE t VERSION AS OF 1; {rows('t')}"
    assert firesteel.sql(restore, "--conf", "spark.sql.warehouse.dir=moved")[1:] == ["1/1 2/2"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("echo 9 > t/p=1/new.csv", "another program has changed"),
        ("rm t/p=1/*.csv", "another program has changed"),
        ("rm -r t/p=1 && mkdir t/p=1 && touch -d yesterday t/p=1", "another program has changed"),
        ("cp -a t copy && rm -r t && mv copy t", "another program has changed"),
        ("rm -r t/p=1", "another program has changed"),
        ("for file in t/p=1/*.csv; do echo 9 > $file; done", "another program has changed"),
        ("rm .t.firesteel/*/*/*kept*", "another program has changed"),
        ("rm -r .t.firesteel/generation-*/*/", "another program has deleted"),
        ("rm .t.firesteel/*/changes", "record of it is missing"),
        ("truncate -s -1 .t.firesteel/*/changes", "record of it is damaged"),
        ("truncate -s 0 .t.firesteel/history-*", "record of it is damaged"),
    ],
)
def test_a_version_that_is_not_whole_is_refused(firesteel, change, cause):
    firesteel.sql(TABLE)
    subprocess.run(change, shell=True, cwd=firesteel.warehouse, check=True)
    firesteel.sql("INSERT INTO t VALUES (4, 1)")
    current = firesteel.sql(rows("t"))
    assert cause in firesteel.error(rows("t VERSION AS OF 1")) and cause in firesteel.error("RESTORE t VERSION AS OF 1")
    assert firesteel.sql(f"INSERT OVERWRITE t VALUES (5, 5); {rows('t VERSION AS OF 3')}") == current


@pytest.mark.parametrize(
    "later",
    [
        "SELECT 1",
        "INSERT OVERWRITE t PARTITION (p = 1) VALUES (4)",
        "DELETE FROM t WHERE v = 9",
        "DELETE FROM t WHERE v = 9; RESTORE t VERSION AS OF 2",
        "ALTER TABLE t PARTITION (p = 1) RENAME TO PARTITION (p = 5)",
    ],
)
@pytest.mark.parametrize("restored", [False, True])
def test_a_file_that_was_rewritten_and_given_its_old_time_is_noticed(firesteel, later, restored):
    there_and_back = "INSERT OVERWRITE t VALUES (6, 6); RESTORE t VERSION AS OF 2" if restored else "SELECT 1"
    keep = "SET spark.firesteel.history.versions=9"
    firesteel.sql(f"{keep}; {TABLE}; {there_and_back}")
    assert firesteel.sql(rows("t VERSION AS OF 1")) == ["1/1 2/2"]
    (file,) = firesteel.warehouse.glob("t/p=1/*.csv")
    times = file.stat()
    file.write_text("9\n")
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    firesteel.attempt(f"{keep}; {later}")
    for statement in rows("t VERSION AS OF 1"), "RESTORE t VERSION AS OF 1":
        assert "another program has since changed" in firesteel.error(statement)


def test_new_permissions_end_only_versions_that_share_files_with_the_table(firesteel):
    firesteel.sql(f"{TABLE}; CREATE TABLE u USING csv AS TABLE t; INSERT OVERWRITE u VALUES (5, 5)")
    subprocess.run(["chmod", "-R", "go-rwx", firesteel.warehouse], check=True)
    assert firesteel.sql(rows("u VERSION AS OF 0")) == ["1/1 3/2"]
    assert "spark.firesteel.strict=false" in firesteel.error("RESTORE t VERSION AS OF 1")
    output = firesteel.sql(f"RESTORE t VERSION AS OF 1; {rows('t')}", "--conf", "spark.firesteel.strict=false")
    assert output[1:] == ["1/1 2/2"]


def test_the_trash_does_not_end_a_version(firesteel, monkeypatch):
    monkeypatch.setenv("HOME", str(firesteel.folder))
    drop = "SET fs.trash.interval=1; ALTER TABLE t DROP PARTITION (p = 1)"
    assert firesteel.sql(f"{TABLE}; {drop}; {rows('t VERSION AS OF 1')}")[1:] == ["1/1 2/2"]
    assert holders(firesteel.folder / ".Trash", "1")


def test_a_link_that_was_moved_aside_is_not_passed_over(firesteel):
    firesteel.sql(TABLE)
    (firesteel.folder / "linked.csv").write_text("9\n")
    (firesteel.warehouse / "t/p=1/link.csv").symlink_to("../../../linked.csv")
    assert "link" in firesteel.error(f"INSERT OVERWRITE t VALUES (5, 5); {rows('t VERSION AS OF 2')}")


def test_a_failed_commit_leaves_the_history_as_it_was(firesteel):
    firesteel.sql(f"{TABLE}; CREATE TABLE z (v INT, p INT) USING csv PARTITIONED BY (p)")
    (firesteel.warehouse / "z/p=1").write_text("a file in the way of the partition")
    firesteel.error("FROM range(1) INSERT OVERWRITE t SELECT 4, 1 INSERT INTO z SELECT 4, 1")
    assert firesteel.sql(rows("t VERSION AS OF 1")) == ["1/1 2/2"] and len(history(firesteel)) == 3


def test_a_query_finishes_on_its_version_whatever_is_done_meanwhile(firesteel):
    firesteel.sql(f"{TABLE}; INSERT OVERWRITE t VALUES (4, 4); CREATE TABLE other (s STRING) USING csv")
    firesteel.sql("CREATE TABLE copy (v INT, p INT) USING csv")
    action = f"cat > /dev/null; {firesteel.program} sql -S -e 'RESTORE t VERSION AS OF 2; VACUUM t' > /dev/null 2> said"
    (firesteel.folder / "action.sh").write_text(f"cd {firesteel.folder}; {action}")
    script = f"SELECT TRANSFORM(v) USING 'sh {firesteel.folder}/action.sh' AS (s) WHERE p = 1"
    firesteel.sql(f"FROM t VERSION AS OF 1 INSERT INTO other {script} INSERT INTO copy SELECT *")
    assert firesteel.sql(f"{rows('copy')}; {rows('t')}") == ["1/1 2/2", "1/1 3/2"]
    assert "running query" in (firesteel.folder / "said").read_text()
    assert not list(firesteel.warehouse.glob(".t.firesteel/generation-*/*"))


# ---- What is kept. ----


def test_kept_files_are_out_of_sight_and_as_private_as_the_table(firesteel):
    firesteel.sql("CREATE TABLE t USING parquet AS SELECT 1 AS v")
    (firesteel.warehouse / "t").chmod(0o750)
    firesteel.sql("INSERT OVERWRITE t VALUES (2)")
    assert pyarrow.dataset.dataset(firesteel.warehouse / "t").to_table().to_pylist() == [{"v": 2}]
    with duckdb.connect() as database:
        assert database.sql(f"FROM '{firesteel.folder}/**/*.parquet'").fetchall() == [(2,)]
    (record,) = firesteel.warehouse.glob(".t.firesteel/*/changes")
    assert stat.S_IMODE(record.parent.stat().st_mode) == 0o750
    (firesteel.warehouse / "t").chmod(0o700)
    firesteel.sql("RESTORE t VERSION AS OF 0")
    assert stat.S_IMODE((firesteel.warehouse / "t").stat().st_mode) == 0o700


@pytest.mark.parametrize(
    ("statements", "cause"),
    [
        ("VACUUM t", "VACUUM has deleted"),
        ("VACUUM t RETAIN 0 HOURS", "VACUUM has deleted"),
        ("ALTER TABLE t DROP PARTITION (p = 2) PURGE", "purged"),
        ("SET spark.firesteel.history.versions=0; INSERT INTO t VALUES ('c', 3)", "keep no old versions"),
        ("SET spark.firesteel.history.duration=0; INSERT INTO t VALUES ('c', 3)", "keep no old versions"),
        ("SET spark.firesteel.history.versions=1; INSERT INTO t VALUES ('c', 3)", "expired"),
        ("SET spark.firesteel.history.duration=1ms; INSERT INTO t VALUES ('c', 3)", "expired"),
        ("DROP TABLE t", "NOT_FOUND"),
        ("ALTER TABLE t RENAME TO u; CREATE TABLE t LIKE u", "VERSION_NOT_FOUND"),
    ],
)
def test_deleted_rows_stay_until_something_ends_their_version(firesteel, statements, cause):
    firesteel.sql("""CREATE TABLE t (v STRING, p INT) USING csv PARTITIONED BY (p);
        INSERT INTO t VALUES ('personal', 1), ('b', 2); DELETE FROM t WHERE p = 1""")
    (kept,) = holders(firesteel.folder, "personal")
    assert firesteel.sql("VACUUM t RETAIN 0.5 HOURS; VACUUM t DRY RUN")[1:] == [f"file:{kept}"] and kept.exists()
    firesteel.sql(statements)
    assert not holders(firesteel.folder, "personal") and cause in firesteel.error(rows("t VERSION AS OF 1"))


@pytest.mark.parametrize("purge", ["", "PURGE"])
def test_purge_deletes_the_past_of_an_external_table(firesteel, purge):
    firesteel.sql(f"""CREATE TABLE t USING csv LOCATION '{firesteel.folder}/data' AS SELECT 'personal' AS v;
        INSERT OVERWRITE t VALUES ('current'); DROP TABLE t {purge}""")
    assert holders(firesteel.folder / "data", "current") and bool(holders(firesteel.folder, "personal")) != bool(purge)


@pytest.mark.parametrize("statement", ["TABLE t", "CREATE DATABASE d; CREATE TABLE d.u (v INT) USING csv"])
def test_expired_versions_go_although_their_table_is_not_written(firesteel, statement):
    firesteel.sql("CREATE TABLE t USING csv AS SELECT 'personal' AS v")
    firesteel.sql("INSERT OVERWRITE t VALUES ('current')", "--conf", "spark.firesteel.history.duration=300ms")
    while history(firesteel)[0][2]:
        pass
    firesteel.sql(statement)
    assert not holders(firesteel.folder, "personal")


def test_the_history_is_bounded(firesteel):
    firesteel.sql("CREATE TABLE t (v INT, p INT) USING csv PARTITIONED BY (p)")
    firesteel.sql(";".join(f"ALTER TABLE t ADD PARTITION (p = {number})" for number in range(110)))
    assert [number for number, _, _ in history(firesteel)] == list(range(11, 111))
    assert len(list((firesteel.warehouse / ".t.firesteel").iterdir())) == 6  # the lock, the log and four generations


def on_small_disk(firesteel, script):
    """Runs a shell script in a file system of 8 MB, which only it sees. `sql` runs statements."""
    mount = "mkdir -p disk && mount -t tmpfs -o size=8m none disk && cd disk"
    isolated = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    if not shutil.which("unshare") or subprocess.run([*isolated, mount], cwd=firesteel.folder).returncode:
        pytest.skip("no file system can be mounted here")
    sql = f'sql() {{ {firesteel.program} sql -S --master local[2] $OPTIONS -e "$1"; }}'
    command = [*isolated, f"{mount}; {sql}; {script}"]
    result = subprocess.run(command, cwd=firesteel.folder, capture_output=True, text=True, env=os.environ)
    assert result.returncode == 0, result.stderr
    return result.stdout.split("\n")[:-1]


def megabytes(count):
    return f"SELECT repeat('{count}', 1023) AS v FROM range({count * 1024})"


TWO_KEPT = f"""sql "CREATE TABLE t USING text AS {megabytes(3)}; INSERT OVERWRITE t {megabytes(2)};
    INSERT OVERWRITE t VALUES ('last')" """
AVAILABLE = "sql 'DESCRIBE HISTORY t' | cut -f 7 | xargs"


def test_the_oldest_version_makes_room_for_a_write_to_any_table(firesteel):
    write = f'sql "CREATE TABLE u USING text AS {megabytes(4)}; SELECT count(*) FROM u"'
    output = on_small_disk(firesteel, f"{TWO_KEPT}; {AVAILABLE}; {write}; {AVAILABLE}")
    assert output == ["true true true", "4096", "true true false"]


def test_versions_go_when_another_program_has_nearly_filled_the_disk(firesteel):
    write = "head -c 2800000 /dev/zero > other; sql \"INSERT INTO t VALUES ('more')\""
    refusal = "sql 'SELECT * FROM t VERSION AS OF 0' 2>&1 | grep -c 'nearly full'"
    assert on_small_disk(firesteel, f"{TWO_KEPT}; {write}; {AVAILABLE}; {refusal}") == ["true true true false", "1"]


def test_a_tables_own_versions_make_room_on_a_disk_that_is_quite_full(firesteel):
    fill = "cat /dev/zero > other || true"
    script = f"{TWO_KEPT}; {fill}; sql 'TRUNCATE TABLE t'; {AVAILABLE}"
    assert on_small_disk(firesteel, script) == ["true true true false"]


def test_a_table_that_is_a_whole_disk_has_versions(firesteel):
    write = "INSERT OVERWRITE DIRECTORY 'disk' USING csv VALUES"
    read = "SELECT * FROM csv.`disk`"
    script = (
        f"cd ..; sql '{write} (1); {write} (2); RESTORE csv.`disk` VERSION AS OF 1; {read}; {read} VERSION AS OF 2'"
    )
    assert on_small_disk(firesteel, script.replace("'disk'", '"disk"'))[1:] == ["1", "2"]


def test_versions_make_room_for_spilling(firesteel):
    options = "OPTIONS='--conf spark.local.dir=spill --conf spark.firesteel.spill=always'"
    cache = "CACHE TABLE big OPTIONS ('storageLevel' 'DISK_ONLY') AS SELECT xxhash64(id) FROM range(500000)"
    output = on_small_disk(firesteel, f'{TWO_KEPT}; {options}; sql "{cache}; SELECT count(*) FROM big"; {AVAILABLE}')
    assert output == ["500000", "true true false"]


# ---- Transactions. ----


def test_a_transaction_makes_one_version_of_each_table(firesteel):
    firesteel.sql(f"{TABLE}; CREATE TABLE u USING csv AS TABLE t")
    changes = """INSERT INTO t VALUES (4, 4), (5, 5); ALTER TABLE t DROP PARTITION (p = 1), PARTITION (p = 5);
        UPDATE t SET v = 6 WHERE p = 2; ALTER TABLE u ADD COLUMNS (w INT); INSERT OVERWRITE u VALUES (7, 7, 7)"""
    inside = firesteel.sql(f"BEGIN TRANSACTION; {changes}; {rows('t VERSION AS OF 1')}; {rows('t')}; COMMIT")
    assert inside == ["1/1 2/2", "4/4 6/2"] and history(firesteel)[3:] == [(3, "TRANSACTION", True)]
    output = firesteel.sql(f"RESTORE t VERSION AS OF 2; RESTORE u VERSION AS OF 0; {rows('t')}; TABLE u ORDER BY v")
    assert output[2:] == ["1/1 3/2", "1\t1", "3\t2"]


@pytest.mark.parametrize("tables", ["tu", "ut"])
def test_each_table_of_a_transaction_keeps_what_its_own_statements_asked_for(firesteel, tables):
    firesteel.sql("CREATE TABLE t USING csv AS SELECT 'personal' AS v; CREATE TABLE u USING csv AS SELECT 'old' AS v")
    writes = (
        f"SET spark.firesteel.history.versions={0 if table == 't' else 3}; INSERT OVERWRITE {table} VALUES ('new')"
        for table in tables
    )
    firesteel.sql(";".join(writes), "--atomic")
    assert not holders(firesteel.folder, "personal") and firesteel.sql("SELECT * FROM u VERSION AS OF 0") == ["old"]


@pytest.mark.parametrize(
    "removal",
    [
        "ALTER TABLE g DROP PARTITION (q = 1) PURGE",
        "DROP TABLE g; CREATE TABLE g (v INT) USING csv",
        "ALTER TABLE g RENAME TO old; CREATE TABLE g (v INT) USING csv; DROP TABLE old",
    ],
)
def test_a_transaction_that_deletes_for_good_leaves_nothing_of_its_reruns(firesteel, removal):
    total = "INSERT OVERWRITE g SELECT base64(v), count(*), 1 FROM s GROUP BY base64(v)"
    firesteel.sql(f"""CREATE TABLE s USING csv PARTITIONED BY (p) AS SELECT 'personal' AS v, id % 5 p FROM range(999);
        CREATE TABLE g (v STRING, n BIGINT, q INT) USING csv PARTITIONED BY (q); {total};
        INSERT INTO s VALUES ('personal', 9)""")
    assert any(firesteel.warehouse.glob(".g.firesteel/notes/*/*/*"))
    firesteel.sql(f"{total}; {removal}", "--atomic")
    assert not any(firesteel.warehouse.glob(".g.firesteel/notes/*/*/*"))
    assert not holders(firesteel.folder, "cGVyc29uYWw=")


def test_a_table_that_a_transaction_drops_and_makes_again_has_no_past(firesteel):
    again = "DROP TABLE t; CREATE TABLE t USING csv AS SELECT 'new' AS s"
    firesteel.sql(f"{TABLE}; BEGIN TRANSACTION; {again}; COMMIT")
    assert len(history(firesteel)) == 1 and not list(firesteel.warehouse.glob(".t.firesteel/generation-*/*"))


# ---- DataFrames. ----


def test_readers_take_a_version_or_a_time(spark, tmp_path):
    path = str(tmp_path / "out")
    for count in (1, 2):
        spark.range(count).write.mode("overwrite").saveAsTable("counted")
        spark.range(count).write.mode("overwrite").parquet(path)
    old = spark.read.option("versionAsOf", 0).table("counted"), spark.read.option("VERSIONASOF", "0").parquet(path)
    time = spark.sql("DESCRIBE HISTORY counted").selectExpr("string(min(timestamp))").first()[0]
    spark.range(3).write.mode("overwrite").saveAsTable("counted")
    spark.range(3).write.mode("overwrite").parquet(path)
    assert [frame.count() for frame in old] == [1, 1]
    assert spark.read.option("timestampAsOf", time).table("counted").count() == 1
    assert spark.sql("SELECT * FROM counted VERSION AS OF :number", {"number": 1}).count() == 2
    with pytest.raises(Exception, match="INVALID_TIME_TRAVEL_SPEC"):
        spark.read.options(versionAsOf=0, timestampAsOf=time).parquet(path).collect()
    spark.sql("VACUUM counted")
    with pytest.raises(Exception, match="VACUUM has deleted"):
        old[0].collect()


def test_a_saved_table_is_restored_with_its_schema_and_format(spark):
    spark.sql("SELECT 1 AS v, 2 AS p").write.partitionBy("p").saveAsTable("saved")
    old = spark.read.option("versionAsOf", 0).table("saved").cache()
    assert old.count() == 1
    spark.sql("SELECT 'a' AS s, 'b' AS q").write.mode("overwrite").format("json").partitionBy("q").saveAsTable("saved")
    first, second = [{"v": 1, "p": 2}], [{"s": "a", "q": "b"}]

    def read(frame):
        return [row.asDict() for row in frame.collect()]

    assert read(old) == read(spark.sql("SELECT * FROM saved VERSION AS OF 0")) == first
    spark.sql("RESTORE saved VERSION AS OF 0")
    assert read(spark.table("saved")) == first and spark.sql("SHOW PARTITIONS saved").collect() == [("p=2",)]
    assert read(spark.sql("SELECT * FROM saved VERSION AS OF 1")) == second


def test_an_old_version_of_many_partitions_is_not_listed_as_the_present(firesteel):
    assert firesteel.sql("""CREATE TABLE t USING parquet PARTITIONED BY (p) AS SELECT id, id AS p FROM range(100);
                            INSERT INTO t VALUES (0, 0), (0, 99);
                            SELECT count(*) FROM t VERSION AS OF 0""") == ["100"]

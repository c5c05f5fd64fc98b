"""BEGIN, COMMIT and ROLLBACK, through `firesteel sql`."""

import resource
import signal
import subprocess

import pytest

SETUP = """
    CREATE TABLE p (v INT, d INT) USING parquet PARTITIONED BY (d); INSERT INTO p VALUES (1, 1), (2, 2), (3, 3);
    CREATE TABLE a USING parquet AS SELECT 1 AS v; CREATE VIEW total AS SELECT sum(v) AS s FROM p;
    INSERT OVERWRITE DIRECTORY 'out' USING json SELECT 7 AS v
"""
LOOK = """
    SHOW TABLES; SHOW DATABASES; SHOW PARTITIONS p; SELECT * FROM p ORDER BY ALL; SELECT * FROM a ORDER BY ALL;
    TABLE total; SELECT * FROM json.`out` ORDER BY ALL; SELECT count(*) FROM parquet.`spark-warehouse/p/d=*`
"""
DYNAMIC = "SET spark.sql.sources.partitionOverwriteMode=dynamic"
SCRIPTS = {
    "appends": "INSERT INTO p VALUES (4, 1), (5, 5); INSERT INTO p SELECT v + 10, d FROM p; INSERT INTO a TABLE total",
    "overwrites": "INSERT OVERWRITE p VALUES (4, 1), (5, 5); INSERT OVERWRITE p SELECT v * 2, d + 1 FROM p",
    "an overwrite and an append": "INSERT OVERWRITE p VALUES (4, 1), (5, 5); INSERT INTO p VALUES (6, 1), (7, 2)",
    "an append and an overwrite": f"INSERT INTO p VALUES (6, 1), (7, 8); {DYNAMIC}; INSERT OVERWRITE p VALUES (4, 1)",
    "changes of staged rows": """
        INSERT INTO p VALUES (4, 1), (5, 5); UPDATE p SET v = v + 10, d = 2 WHERE v IN (1, 4);
        DELETE FROM p WHERE v = 5;
        MERGE INTO a USING p ON a.v = p.v - 10 WHEN MATCHED THEN UPDATE SET v = 0 WHEN NOT MATCHED THEN INSERT *""",
    "partitions": """
        ALTER TABLE p DROP PARTITION (d = 1); ALTER TABLE p ADD PARTITION (d = 1) PARTITION (d = 9);
        INSERT INTO p VALUES (8, 8); ALTER TABLE p DROP PARTITION (d = 8); TRUNCATE TABLE p PARTITION (d = 2)""",
    "renamed partitions": """
        INSERT INTO p VALUES (4, 1); ALTER TABLE p PARTITION (d = 1) RENAME TO PARTITION (d = 7);
        ALTER TABLE p PARTITION (d = 2) RENAME TO PARTITION (d = 1); INSERT INTO p VALUES (5, 7), (6, 2)""",
    "a truncation": "TRUNCATE TABLE p; TRUNCATE TABLE a; INSERT INTO p VALUES (9, 3)",
    "a table that is made again": """
        DROP TABLE IF EXISTS p; CREATE TABLE p (v BIGINT, s STRING, d INT) USING parquet PARTITIONED BY (d);
        INSERT INTO p VALUES (5, 'x', 2); DROP TABLE a; CREATE TABLE a USING orc AS SELECT s FROM p""",
    "a table that comes and goes": "CREATE TABLE n USING csv AS TABLE p; INSERT INTO a SELECT v FROM n; DROP TABLE n",
    "a swap by renames": """
        CREATE TABLE n USING parquet PARTITIONED BY (d) AS SELECT v + 1 AS v, d FROM p; ALTER TABLE p RENAME TO old;
        ALTER TABLE n RENAME TO p; INSERT INTO p SELECT v * 10, 1 FROM old""",
    "a database": """
        CREATE DATABASE IF NOT EXISTS x; CREATE TABLE IF NOT EXISTS x.n (v INT) STORED AS TEXTFILE;
        INSERT INTO x.n VALUES (4); INSERT INTO a TABLE x.n""",
    "definitions": """
        ALTER TABLE a ADD COLUMNS (w INT); INSERT INTO a VALUES (2, 3); ALTER TABLE a SET TBLPROPERTIES ('k' = 'v');
        CREATE OR REPLACE VIEW total AS SELECT max(w) AS s FROM a; CREATE VIEW x AS TABLE a; ALTER VIEW x RENAME TO y;
        ANALYZE TABLE p COMPUTE STATISTICS""",
    "paths": """
        INSERT OVERWRITE DIRECTORY 'out' USING json SELECT v + 1 AS w FROM json.`out`;
        INSERT OVERWRITE DIRECTORY 'spark-warehouse/p/d=7' USING parquet SELECT 70 AS v; MSCK REPAIR TABLE p;
        INSERT OVERWRITE DIRECTORY 'more' USING parquet SELECT 80 AS v;
        ALTER TABLE p ADD PARTITION (d = 8) LOCATION '{folder}/more'""",
    "an external table": """
        CREATE TABLE e USING json LOCATION '{folder}/out'; INSERT INTO e VALUES (8); ALTER TABLE e RENAME TO f""",
    "a multi-insert": "FROM p INSERT OVERWRITE p SELECT v, d + 1 INSERT INTO a SELECT v; INSERT INTO a TABLE total",
    "caches": """
        CACHE TABLE p; CACHE TABLE c AS SELECT v + 1 AS v FROM a; INSERT OVERWRITE a TABLE c;
        INSERT INTO p SELECT v, 4 FROM c; INSERT INTO a SELECT count(*) FROM p; DROP VIEW c""",
    "a materialized view": """
        CREATE MATERIALIZED VIEW m PARTITIONED BY (d) AS SELECT sum(v) AS v, d FROM p GROUP BY d;
        INSERT INTO p VALUES (5, 1); REFRESH MATERIALIZED VIEW m; INSERT INTO a SELECT v FROM m""",
}


def visible_files(folder):
    """As a program that knows nothing of Firesteel finds them."""
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return sorted(path for path in paths if not any(part[0] in "._" for part in path.parts))


def staging_folders(firesteel):
    return list(firesteel.folder.rglob("staging-*"))


class Open:
    """A process that has begun a transaction, and waits for more statements."""

    def __init__(self, firesteel, statements, *flags):
        pipes = {name: subprocess.PIPE for name in ("stdin", "stdout", "stderr")}
        command = [firesteel.program, "sql", "-S", "--master", "local[2]", *flags]
        self.process = subprocess.Popen(command, cwd=firesteel.folder, text=True, **pipes)
        self.process.stdin.write(f"BEGIN; {statements}; SELECT 'ready';\n")
        self.process.stdin.flush()
        self.lines = []
        while (line := self.process.stdout.readline()) != "ready\n":
            assert line, self.process.stderr.read()
            self.lines.append(line.rstrip("\n"))

    def commit(self):
        """What it says on standard error."""
        _, errors = self.process.communicate("COMMIT;\n")
        assert (self.process.returncode == 0) == (errors == ""), errors
        return errors


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_transaction_does_what_its_statements_do_alone_or_nothing(firesteel, script):
    plain = type(firesteel)(firesteel.folder / "plain")
    firesteel = type(firesteel)(firesteel.folder / "both")
    for each in plain, firesteel:
        each.folder.mkdir()
    old, files = firesteel.sql(f"{SETUP}; {LOOK}"), visible_files(firesteel.folder)
    new = plain.sql(f"{SETUP}; {SCRIPTS[script].format(folder=plain.folder)}; {LOOK}")
    statements = SCRIPTS[script].format(folder=firesteel.folder)

    assert firesteel.sql(f"BEGIN TRANSACTION; {statements}; {LOOK}; ROLLBACK; {LOOK}") == new + old
    assert (visible_files(firesteel.folder), staging_folders(firesteel)) == (files, [])
    assert firesteel.sql(f"START TRANSACTION; {statements}; COMMIT; {LOOK}") == new != old
    assert firesteel.sql(LOOK) == plain.sql(LOOK)
    assert {path.parent for path in visible_files(firesteel.folder)} == {p.parent for p in visible_files(plain.folder)}
    assert staging_folders(firesteel) == []


def test_a_staged_file_has_the_name_that_it_will_keep(firesteel):
    name = "SELECT input_file_name() FROM a; SELECT path FROM binaryFile.`spark-warehouse/a`"
    names = firesteel.sql(f"{SETUP}; BEGIN; INSERT OVERWRITE a VALUES (2); {name}; COMMIT; {name}")
    assert names[:2] == names[2:] and all("/a/part-" in name for name in names)


def test_tasks_in_other_processes_find_staged_files(firesteel):
    script = f"{SETUP}; BEGIN; INSERT INTO a VALUES (2); SELECT sum(v) FROM a; COMMIT"
    assert firesteel.sql(script, "--conf", "spark.firesteel.executor=bytes") == ["3"]


def test_a_warehouse_behind_a_link_shows_staged_files(firesteel):
    (firesteel.folder / "real").mkdir()
    (firesteel.folder / "link").symlink_to("real")
    script = "BEGIN; CREATE TABLE t USING parquet AS SELECT 5; TABLE t; SELECT * FROM parquet.`link/t`; COMMIT"
    assert firesteel.sql(script, "--conf", "spark.sql.warehouse.dir=link") == ["5", "5"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL, None])
def test_no_other_process_sees_a_transaction_that_never_commits(firesteel, ending):
    old, files = firesteel.sql(f"{SETUP}; {LOOK}"), visible_files(firesteel.folder)
    writer = Open(firesteel, f"{SCRIPTS['a table that is made again']}; {SCRIPTS['paths'].split(';')[0]}")
    assert (firesteel.sql(LOOK), visible_files(firesteel.folder)) == (old, files)
    if ending:
        writer.process.send_signal(ending)
    _, errors = writer.process.communicate("COMMIT;\n" if ending else "")
    assert writer.process.returncode != 0 and (ending or "NOT_ENDED" in errors)
    assert (firesteel.sql(LOOK), visible_files(firesteel.folder)) == (old, files)
    firesteel.sql("INSERT INTO a VALUES (1); DROP TABLE p; INSERT OVERWRITE DIRECTORY 'out' USING json SELECT 1")
    assert staging_folders(firesteel) == []


@pytest.mark.parametrize(
    "failure, condition",
    [
        ("INSERT INTO p SELECT raise_error('no'), 1", "USER_RAISED_EXCEPTION"),
        ("INSERT INTO p VALUS (1, 1)", "PARSE_SYNTAX_ERROR"),
        ("SELECT assert_true(count(*) = 0) FROM a", "USER_RAISED_EXCEPTION"),
        ("SOURCE missing.sql", "missing.sql"),
        ("BEGIN", "ALREADY_ACTIVE"),
        ("DROP DATABASE IF EXISTS x", "IN_TRANSACTION"),
        ("RESTORE TABLE p TO VERSION AS OF 0", "IN_TRANSACTION"),
        ("VACUUM p", "IN_TRANSACTION"),
        ("CREATE FUNCTION f() RETURNS INT RETURN 1", "IN_TRANSACTION"),
        ("INSERT OVERWRITE DIRECTORY 'spark-warehouse/a/inner' USING json SELECT 1", "IN_TRANSACTION"),
        ("EXECUTE IMMEDIATE 'ALTER DATABASE default SET DBPROPERTIES (a = 1)'", "IN_TRANSACTION"),
    ],
)
def test_after_a_failure_nothing_of_the_transaction_commits(firesteel, failure, condition):
    old = firesteel.sql(f"{SETUP}; {LOOK}")
    script = f"BEGIN; INSERT INTO a VALUES (2); {failure}; INSERT INTO p VALUES (9, 9); DROP TABLE a; COMMIT; {LOOK}"
    result = firesteel.attempt(script, "--conf", "hive.cli.errors.ignore=true")
    assert result.stdout.split("\n")[:-1] == old
    assert condition in result.stderr and result.stderr.count("INVALID_TRANSACTION_STATE.FAILED") == 3


def test_the_forms_of_the_statements(firesteel):
    firesteel.sql("BEGIN; COMMIT; BEGIN WORK; ROLLBACK WORK; begin transaction; commit transaction; ROLLBACK")
    assert "NOT_ACTIVE" in firesteel.error("COMMIT")
    assert "BEGIN ... END" in firesteel.error("BEGIN SELECT 1; END")
    assert "savepoints" in firesteel.error("BEGIN; ROLLBACK TO SAVEPOINT a")


@pytest.mark.parametrize(
    "mine, theirs",
    [
        ("INSERT OVERWRITE p SELECT v + 1, d FROM p", "INSERT INTO p VALUES (9, 9)"),
        ("SELECT count(*) FROM p; INSERT INTO p VALUES (8, 8)", "INSERT INTO p VALUES (9, 1)"),
        ("INSERT INTO p VALUES (8, 8); INSERT INTO a TABLE total", "DELETE FROM p WHERE v = 1"),
        ("CACHE TABLE p; UPDATE p SET v = 0 WHERE v = 1", "UPDATE p SET v = 5 WHERE v = 1"),
        ("INSERT INTO p VALUES (8, 8)", "ALTER TABLE p ADD COLUMNS (w INT)"),
        ("ALTER TABLE p RENAME TO q", "INSERT INTO p VALUES (9, 1)"),
        ("ALTER TABLE p PARTITION (d = 1) RENAME TO PARTITION (d = 9)", "ALTER TABLE p ADD PARTITION (d = 9)"),
        ("INSERT OVERWRITE p PARTITION (d = 9) IF NOT EXISTS VALUES (8)", "INSERT INTO p VALUES (9, 9)"),
        ("TRUNCATE TABLE p", "INSERT INTO p VALUES (9, 9)"),
        ("CREATE TABLE n USING parquet AS SELECT 1", "CREATE VIEW n AS TABLE a"),
        ("CREATE DATABASE x", "CREATE DATABASE x"),
        ("INSERT OVERWRITE DIRECTORY 'out' USING json SELECT v + 1 AS v FROM json.`out`", None),
    ],
)
def test_commit_fails_if_what_was_relied_on_has_changed(firesteel, mine, theirs):
    firesteel.sql(SETUP)
    writer = Open(firesteel, f"INSERT INTO a VALUES (2); {mine}")
    if not theirs:
        (firesteel.folder / "out/added.json").write_text('{"v": 9}')
    expected = firesteel.sql(f"{theirs or ''}; {LOOK}")
    assert "CONCURRENT_WRITE" in writer.commit()
    assert (firesteel.sql(LOOK), staging_folders(firesteel)) == (expected, [])


@pytest.mark.parametrize(
    "mine, theirs, rows",
    [
        ("INSERT INTO p VALUES (8, 1)", "ALTER TABLE p DROP PARTITION (d = 1)", "2,3,8"),
        ("CACHE TABLE a; INSERT INTO p VALUES (8, 8)", "INSERT INTO p VALUES (9, 8)", "1,2,3,8,9"),
        ("INSERT OVERWRITE p VALUES (8, 1)", "INSERT INTO p VALUES (9, 9)", "8"),
        ("UPDATE p SET v = 8 WHERE d = 1", "UPDATE p SET v = 9 WHERE d = 2", "3,8,9"),
        ("INSERT INTO p SELECT v + 7, 1 FROM a", "INSERT OVERWRITE a VALUES (2)", "1,2,3,8"),
    ],
)
def test_commit_follows_a_writer_that_changed_nothing_that_it_read(firesteel, mine, theirs, rows):
    firesteel.sql(SETUP)
    writer = Open(firesteel, mine)
    firesteel.sql(theirs)
    assert writer.commit() == ""
    both = "SELECT v FROM p ORDER BY v; SELECT v FROM parquet.`spark-warehouse/p` ORDER BY v"
    assert firesteel.sql(both) == rows.split(",") * 2


def test_commit_fails_if_a_staged_file_has_gone(firesteel):
    old = firesteel.sql(f"{SETUP}; {LOOK}")
    writer = Open(firesteel, "INSERT INTO a VALUES (2); INSERT OVERWRITE p VALUES (5, 5)")
    next(firesteel.warehouse.glob(".p.firesteel/staging-*/**/*.parquet")).unlink()
    assert "FILE_MISSING" in writer.commit()
    assert firesteel.sql(LOOK) == old


def test_only_a_local_file_can_be_loaded(firesteel):
    (firesteel.folder / "rows.txt").write_text("4\n")
    firesteel.sql("CREATE TABLE t (v INT) STORED AS TEXTFILE")
    assert "IN_TRANSACTION" in firesteel.error("BEGIN; LOAD DATA INPATH 'rows.txt' INTO TABLE t")
    load = "LOAD DATA LOCAL INPATH 'rows.txt' INTO TABLE t"
    assert firesteel.sql(f"BEGIN; {load}; {load}; TABLE t; COMMIT; TABLE t") == ["4"] * 4


def test_a_transaction_is_one_version_and_can_read_the_earlier_ones(firesteel):
    firesteel.sql(SETUP)
    both = "SELECT (SELECT sum(v) FROM p), (SELECT sum(v) FROM p VERSION AS OF 1)"
    script = f"""
        BEGIN; ALTER TABLE p DROP PARTITION (d = 1); INSERT INTO p VALUES (10, 2), (20, 7); {both};
        INSERT INTO p SELECT * FROM p VERSION AS OF 1 WHERE d = 3; COMMIT; {both}"""
    assert firesteel.sql(script) == ["35\t6", "38\t6"]
    history = [line.split("\t") for line in firesteel.sql("DESCRIBE HISTORY p")]
    assert [row[0] for row in history] == ["2", "1", "0"] and "TRANSACTION" in history[0]
    assert firesteel.sql("RESTORE TABLE p TO VERSION AS OF 1; SHOW PARTITIONS p; TABLE total")[1:] == [
        *(f"d={d}" for d in (1, 2, 3)),
        "6",
    ]


def test_a_table_that_is_dropped_in_a_transaction_leaves_no_versions(firesteel):
    firesteel.sql(f"{SETUP}; BEGIN; DROP TABLE a PURGE; CREATE TABLE a USING parquet AS SELECT 'x' AS s; COMMIT")
    assert not list(firesteel.warehouse.glob(".a.firesteel/**/*.parquet"))
    assert [line.split("\t")[0] for line in firesteel.sql("DESCRIBE HISTORY a")] == ["0"]


def test_a_rollback_leaves_no_folder(firesteel):
    firesteel.sql(SETUP)
    before = sorted(firesteel.folder.rglob("*"))
    changes = f"""CREATE DATABASE x; CREATE TABLE x.n USING csv AS SELECT 1;
        INSERT OVERWRITE DIRECTORY 'one/two/three' USING csv SELECT 1;
        CREATE TABLE e (v INT) USING csv LOCATION '{firesteel.folder}/far/e'; TABLE e"""
    firesteel.sql(f"BEGIN; {changes}; ROLLBACK")
    firesteel.error(f"{changes}; SELECT raise_error('no')", "--atomic")
    assert sorted(firesteel.folder.rglob("*")) == before
    firesteel.sql(changes, "--atomic")
    assert (firesteel.folder / "far/e").is_dir()


def test_the_trash_gets_what_a_transaction_drops_when_that_commits(firesteel, monkeypatch):
    monkeypatch.setenv("HOME", str(firesteel.folder))
    firesteel.sql("CREATE TABLE t USING csv AS SELECT 'stored'")
    changes = "SET fs.trash.interval=1; INSERT INTO t VALUES ('staged'); ALTER TABLE t RENAME TO old; DROP TABLE old"
    firesteel.sql(f"BEGIN; {changes}; ROLLBACK")
    assert not (firesteel.folder / ".Trash").exists()
    firesteel.sql(changes, "--atomic")
    kept = firesteel.folder.glob(".Trash/Current/**/old/*.csv")
    assert sorted(file.read_text() for file in kept) == ["staged\n", "stored\n"]


@pytest.mark.parametrize(
    "changes",
    [
        "CREATE TABLE n USING csv AS TABLE a; CACHE TABLE n; CACHE TABLE c AS SELECT v + 1 FROM n",
        "ALTER TABLE a ADD COLUMNS (w INT); CACHE TABLE a",
        "CREATE OR REPLACE VIEW total AS TABLE a; CACHE TABLE total",
    ],
)
def test_a_cache_goes_with_the_definition_that_is_rolled_back(firesteel, changes):
    caches = firesteel.sql(f"{SETUP}; BEGIN; {changes}; CACHE TABLE p; ROLLBACK; SHOW CACHES")
    assert [line.split("\t")[0] for line in caches] == ["default.p"]


def test_a_write_to_another_table_removes_what_a_killed_transaction_staged(firesteel):
    session = Open(firesteel, "CREATE TABLE n USING csv AS SELECT 1")
    firesteel.sql("CREATE TABLE t (v INT) USING csv")
    assert staging_folders(firesteel)
    session.process.kill()
    session.process.communicate()
    firesteel.sql("INSERT INTO t VALUES (1)")
    assert not (firesteel.warehouse / ".n.firesteel").exists()


def test_a_transaction_is_not_bound_by_the_soft_limit_on_open_files(firesteel):
    def lower_limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))

    script = ";".join(f"CREATE TABLE t{number} USING csv AS SELECT 1" for number in range(40))
    command = [firesteel.program, "sql", "-S", "--atomic", "-e", script]
    subprocess.run(command, cwd=firesteel.folder, preexec_fn=lower_limit, check=True)
    assert len(firesteel.sql("SHOW TABLES")) == 40


@pytest.mark.parametrize("rename", ["RENAME TO q", "PARTITION (d = 1) RENAME TO PARTITION (d = 7)"])
def test_renaming_makes_nothing_readable_that_was_private(firesteel, rename):
    firesteel.sql(SETUP)
    folder = firesteel.warehouse / "p/d=1"
    (file,), mode = folder.glob("*.parquet"), folder.stat().st_mode
    if not mode & 0o077:
        pytest.skip("new folders are private already")
    file.chmod(0o600)
    folder.chmod(0o700)
    assert "more private than a new folder" in firesteel.error(f"ALTER TABLE p {rename}", "--atomic")
    folder.chmod(mode)
    firesteel.sql(f"ALTER TABLE p {rename}", "--atomic")
    copy = firesteel.warehouse / ("p/d=7" if "PARTITION" in rename else "q/d=1") / file.name
    assert (copy.stat().st_mode & 0o777, copy.parent.stat().st_mode) == (0o600, mode)

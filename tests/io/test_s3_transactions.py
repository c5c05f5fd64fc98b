"""Several tables in one commit, rewriting by file, and other systems' folders, in an object store."""

import pytest
from s3_fixtures import TABLE, client, conf, s3  # noqa: F401
from s3_servers import HANG_UP, MemoryStore, refusal
from test_s3_faults import Gate, from_nth

SETUP = f"""DROP TABLE IF EXISTS t; {TABLE};
    CREATE TABLE IF NOT EXISTS u (id LONG) USING parquet {{}}; INSERT OVERWRITE u VALUES (0)"""
BOTH = "SELECT (SELECT sum(id) FROM t), (SELECT sum(id) FROM u)"
OLD, NEW = ["15\t0"], ["30\t7"]


@pytest.fixture
def store():
    return MemoryStore()


@pytest.fixture
def stride():
    return 6


@pytest.fixture(params=["record", "catalog", "local", "statements"])
def transaction(request, client):
    """Gives a statement over two tables, what puts them back, and its number of requests. The catalog decides the
    one that adds a partition; the third has one table on a disk, and the last is a session's transaction."""
    setup = SETUP.format(f"LOCATION '{client.firesteel.folder}/u'" if request.param == "local" else "")
    first = "INTO t SELECT 15, 8" if request.param == "catalog" else "OVERWRITE t PARTITION (p = 1) SELECT 20"
    statement = f"FROM range(1) INSERT {first} INSERT OVERWRITE u SELECT 7"
    if request.param == "statements":
        statement = """BEGIN; INSERT INTO t VALUES (9, 8), (0, 1); UPDATE t SET id = 15 WHERE p = 8;
            INSERT OVERWRITE u SELECT sum(id) - 23 FROM t; COMMIT"""
    client.sql(setup)
    client.s3.log.clear()
    client.sql(statement)
    count = len(client.s3.log)
    assert client.sql(BOTH) == NEW and client.leftovers() == []
    return statement, setup, count


def test_a_store_that_goes_down_leaves_both_tables_or_neither(client, transaction, stride):
    statement, setup, count = transaction
    for nth in range(1, count, stride):
        client.sql(setup)
        client.s3.fault = from_nth(nth, lambda _: refusal(503, "SlowDown"))
        result = client.attempt(statement, *conf(attempts_maximum=1))
        client.s3.heal()
        stands = result.returncode == 0 or "OLD_FILES_REMAIN" in result.stderr
        allowed = [NEW] if stands else [OLD, NEW] if "IN_DOUBT" in result.stderr else [OLD]
        assert client.sql(BOTH) in allowed, (nth, result.stderr)


def test_a_killed_writer_leaves_both_tables_or_neither(client, transaction, stride):
    statement, setup, count = transaction
    for nth in range(count // 2, count, stride):
        client.sql(setup)
        gate = Gate(client.s3, from_nth(nth, lambda _: True, once=True), HANG_UP)
        writer = client.start(statement, *conf(connection_timeout="1h"))
        while not gate.reached.wait(0.01) and writer.poll() is None:
            pass
        writer.kill()
        writer.communicate()
        gate.opened.set()
        seen = client.sql(BOTH)
        assert seen in (OLD, NEW), nth
        assert client.sql(f"INSERT INTO t VALUES (0, 0); {BOTH}; INSERT INTO u VALUES (0); {BOTH}") == seen * 2, nth


def test_a_row_change_replaces_one_object(client):
    client.sql(f"{TABLE}; INSERT INTO t VALUES (7, 1), (8, 1)")
    client.s3.put("wh/t/p=1/_notes", b"x")
    before = set(client.s3.paths("wh/t/"))
    assert client.sql("UPDATE t SET id = 10 WHERE id = 4; SELECT sum(id) FROM t") == ["36"]
    after = set(client.s3.paths("wh/t/"))
    assert (len(before - after), len(after - before)) == (1, 1)


def test_a_self_overwrite_takes_in_an_object_that_appears(client):
    client.sql("CREATE TABLE t USING csv AS SELECT 1 v")
    gate = Gate(client.s3, lambda request: request.method == "PUT" and request.key.endswith(".csv"))
    writer = client.start("INSERT OVERWRITE t SELECT v + 10 FROM t")
    gate.wait()
    client.s3.put("wh/t/late.csv", b"5\n")
    gate.opened.set()
    writer.communicate()
    assert writer.returncode == 0 and client.sql("SELECT v FROM t ORDER BY v") == ["11", "15"]


@pytest.mark.parametrize("mark", ["_delta_log/0.json", "metadata/v1.metadata.json", "p=0/base_0000001/bucket_0"])
def test_another_formats_table_is_refused(client, mark):
    client.sql(TABLE)
    client.s3.put(f"wh/t/{mark}", b"{}")
    before = client.s3.paths("wh/t/")
    for statement in "SELECT * FROM t", "INSERT INTO t VALUES (1, 7)", "INSERT OVERWRITE t VALUES (1, 1)":
        assert "NOT_IMPLEMENTED" in client.error(statement)
    assert client.s3.paths("wh/t/") == before


def test_a_session_sees_its_transaction_and_the_bucket_shows_none_of_it(client):
    url = f"{client.s3.url}/out"
    script = f"""
        BEGIN; INSERT OVERWRITE t PARTITION (p = 1) VALUES (20); INSERT INTO t VALUES (21, 1), (22, 5);
        DELETE FROM t WHERE id IN (0, 21); ALTER TABLE t DROP PARTITION (p = 2); ALTER TABLE t ADD PARTITION (p = 6);
        ALTER TABLE t PARTITION (p = 0) RENAME TO PARTITION (p = 4);
        CREATE TABLE n USING parquet AS SELECT id + 1 AS id FROM t; DROP TABLE u; ALTER TABLE n RENAME TO u;
        INSERT OVERWRITE DIRECTORY '{url}' USING parquet SELECT max(id) AS id FROM u"""
    look = f"{BOTH}; SHOW PARTITIONS t; SELECT * FROM parquet.`{url}/*.parquet`"
    new = ["45\t48", "p=1", "p=4", "p=5", "p=6", "23"]
    client.sql(SETUP.format(""))
    keys = client.s3.paths()
    assert client.sql(f"{script}; {look}; ROLLBACK; {BOTH}") == new + OLD
    assert client.s3.paths() == keys
    assert client.sql(f"{script}; COMMIT; {look}") == new
    assert [client.plain_rows(prefix) for prefix in ("wh/t", "wh/u", "out")] == [[3, 20, 22], [4, 21, 23], [23]]
    assert client.leftovers() == []


def test_a_commit_fails_if_an_object_has_come_that_was_not_read(client):
    client.sql(SETUP.format(""))
    client.s3.put("signal/a.txt", b"x")
    gate = Gate(client.s3, lambda request: "signal" in request.target)
    wait = f"SELECT * FROM text.`{client.s3.url}/signal`"
    writer = client.start(f"BEGIN; INSERT OVERWRITE u SELECT id + 7 FROM u; {wait}; COMMIT")
    gate.wait()
    client.sql("INSERT INTO u VALUES (1)")
    gate.opened.set()
    assert "CONCURRENT_WRITE" in writer.communicate()[1]
    assert client.plain_rows("wh/u") == [0, 1]


@pytest.mark.parametrize(
    "statement", ["DESCRIBE HISTORY t", "SELECT * FROM t VERSION AS OF 0", "RESTORE t VERSION AS OF 0", "VACUUM t"]
)
def test_an_object_store_has_no_old_versions(client, statement):
    client.sql(TABLE)
    assert "UNSUPPORTED_FEATURE.TIME_TRAVEL" in client.error(statement)

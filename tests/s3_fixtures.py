"""The command, set up for a bucket on loopback; and the kinds of write that faults are aimed at."""

import io
import os
import subprocess

import pyarrow.parquet as pq
import pytest
from s3_servers import Front


class Client:
    """As the `firesteel` fixture, with the warehouse `wh` in the bucket."""

    def __init__(self, firesteel, s3):
        self.firesteel, self.s3 = firesteel, s3

    def flags(self, *arguments):
        settings = self.s3.settings | {"spark.sql.warehouse.dir": f"{self.s3.url}/wh"}
        return [*(word for key, value in settings.items() for word in ("--conf", f"{key}={value}")), *arguments]

    def attempt(self, statements, *arguments):
        return self.firesteel.attempt(statements, *self.flags(*arguments))

    def sql(self, statements, *arguments):
        return self.firesteel.sql(statements, *self.flags(*arguments))

    def error(self, statements, *arguments):
        return self.firesteel.error(statements, *self.flags(*arguments))

    def start(self, statements, *arguments):
        command = [
            self.firesteel.program,
            "sql",
            "-S",
            "--master",
            "local[2]",
            *self.flags(*arguments),
            "-e",
            statements,
        ]
        return subprocess.Popen(
            command, cwd=self.firesteel.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )

    def plain_rows(self, prefix):
        """The column `id` of a prefix, as a program that knows nothing of Firesteel reads it."""
        keys = [key for key in self.s3.paths(f"{prefix}/") if not key.endswith(("/", "/_SUCCESS"))]
        return sorted(value for key in keys for value in pq.read_table(io.BytesIO(self.s3.get(key)))["id"].to_pylist())

    def leftovers(self):
        """What is hidden, but for the state and the notes of a table."""
        hidden = [key for key in self.s3.paths() if "/." in f"/{key}"]
        lasting = [key for key in hidden if key.endswith("/state")]
        notes = tuple(key.removesuffix("state") + "notes/" for key in lasting)
        return [key for key in hidden if key not in lasting and not key.startswith(notes)] + self.s3.uploads()


@pytest.fixture
def s3(store, monkeypatch, tmp_path):
    """Nothing of this machine's own AWS setup or proxy counts, and even a default endpoint is on loopback."""
    for name in list(os.environ):
        if name.startswith("AWS_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    with Front(store) as front:
        monkeypatch.setenv("AWS_ENDPOINT_URL", front.endpoint)
        monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "aws-config"))
        monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "aws-credentials"))
        yield front


@pytest.fixture
def client(firesteel, s3):
    return Client(firesteel, s3)


def conf(**settings):
    """Flags for `fs.s3a` settings, with underscores for dots."""
    return [word for key, value in settings.items() for word in ("--conf", f"fs.s3a.{key.replace('_', '.')}={value}")]


SHORT_LEASE = "--conf", "spark.firesteel.s3.lease=2s"
TABLE = "CREATE TABLE t USING parquet PARTITIONED BY (p) AS SELECT id, id % 3 AS p FROM range(0, 6, 1, 1)"
WRITES = {
    "append": "INSERT INTO t VALUES (10, 1), (11, 4)",
    "overwrite": "INSERT OVERWRITE t VALUES (10, 1), (11, 4)",
    "dynamic": "SET spark.sql.sources.partitionOverwriteMode=dynamic; INSERT OVERWRITE t VALUES (7, 0), (8, 1)",
    "update": "UPDATE t SET id = id + 20 WHERE p < 2",
    "truncate": "TRUNCATE TABLE t",
    "drop partition": "ALTER TABLE t DROP PARTITION (p = 1)",
    "rename partition": "ALTER TABLE t PARTITION (p = 1) RENAME TO PARTITION (p = 5)",
    "create": "CREATE TABLE u USING parquet PARTITIONED BY (p) AS SELECT * FROM t",
    "rename": "ALTER TABLE t RENAME TO u",
    "drop": "DROP TABLE t",
}


def observe(client):
    """The tables, with their partitions and rows."""
    statements = "; ".join(f"SHOW PARTITIONS {name}; SELECT '{name}', * FROM {name}" for name in "tu")
    result = client.attempt(f"SHOW TABLES; {statements}", "--conf", "hive.cli.errors.ignore=true")
    assert result.stderr.count("SQLSTATE") == result.stderr.count("[TABLE_OR_VIEW_NOT_FOUND]"), result.stderr
    return sorted(result.stdout.splitlines())


def reset(client):
    """Writes to both tables' folders, which must leave exactly what they hold."""
    ending = "; ".join(f"CREATE TABLE IF NOT EXISTS {name} (id LONG) USING parquet; DROP TABLE {name}" for name in "tu")
    client.sql(f"{ending}; {TABLE}")
    assert (client.plain_rows("wh/t"), client.plain_rows("wh/u"), client.leftovers()) == (list(range(6)), [], [])


def survey(client, statement):
    """What there is before and after a statement, and its number of requests."""
    reset(client)
    before = observe(client)
    client.s3.log.clear()
    client.sql(statement)
    count, after = len(client.s3.log), observe(client)
    assert before != after
    return before, after, count

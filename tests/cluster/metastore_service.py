"""A real Hive Metastore, from the jars that come with Spark, and real Spark as its other client."""

import json
import os
import socket
import sys
import uuid
from dataclasses import dataclass
from pathlib import Path

import hive_thrift
import pytest
from service import Service, free_port

HERE = Path(__file__).parent
SPARK_ENVIRONMENT = Path(os.environ.get("FIRESTEEL_SPARK_VENV", HERE.parents[1] / ".venv-spark"))
LOGGING = "rootLogger.level=warn\nrootLogger.appenderRef.c.ref=c\nappender.c.type=Console\nappender.c.name=c\n"
MAPPED_FILE_SYSTEM = "org.apache.hadoop.fs.viewfs.ViewFileSystemOverloadScheme"
BUCKET = "bucket"


@dataclass
class Metastore:
    port: int
    warehouse: Path

    @property
    def uri(self):
        return f"thrift://127.0.0.1:{self.port}"

    @property
    def arguments(self):
        """What makes `firesteel` use it."""
        return ("--conf", f"hive.metastore.uris={self.uri}", "--conf", f"spark.sql.warehouse.dir={self.warehouse}")

    def call(self, method, *arguments):
        return hive_thrift.call(self.port, method, *arguments)


@pytest.fixture(scope="session")
def metastore(tmp_path_factory):
    """It has no driver for S3 or HDFS. So that it takes their locations, BUCKET of each is a local folder to it."""
    folder, port = tmp_path_factory.mktemp("metastore"), free_port()
    (jars,) = SPARK_ENVIRONMENT.glob("lib/python*/site-packages/pyspark/jars")
    (folder / "log4j2.properties").write_text(LOGGING)
    (folder / BUCKET).mkdir()
    settings = {
        "javax.jdo.option.ConnectionURL": "jdbc:derby:memory:metastore;create=true",
        "hive.metastore.warehouse.dir": folder / "warehouse",
        "hive.metastore.schema.verification": "false",
        "datanucleus.schema.autoCreateAll": "true",
        "fs.s3a.impl": MAPPED_FILE_SYSTEM,
        "fs.hdfs.impl": MAPPED_FILE_SYSTEM,
        f"fs.viewfs.mounttable.{BUCKET}.linkFallback": f"file://{folder / BUCKET}",
    }
    command = ["java", "-Xmx512m", "-XX:TieredStopAtLevel=1", "-Dlog4j.configurationFile=log4j2.properties"]
    command += ["-cp", f"{jars}/*", "org.apache.hadoop.hive.metastore.HiveMetaStore", "-p", port]
    command += [word for key, value in settings.items() for word in ("--hiveconf", f"{key}={value}")]
    with Service("metastore", command, folder) as service:
        service.wait_for_port(port)
        yield Metastore(port, folder / "warehouse")


@dataclass
class RealSpark:
    port: int

    def rows(self, statement):
        with socket.create_connection(("127.0.0.1", self.port)) as connection, connection.makefile("rb") as stream:
            connection.sendall(statement.encode())
            connection.shutdown(socket.SHUT_WR)
            answer = json.load(stream)
        assert "rows" in answer, answer["error"]
        return answer["rows"]

    def sql(self, statements):
        """The rows as lines, which are those of `firesteel sql` where the values are strings and integers."""
        rows = [row for statement in statements.split(";") if statement.strip() for row in self.rows(statement)]
        return ["\t".join("NULL" if value is None else str(value) for value in row) for row in rows]


@pytest.fixture(scope="session")
def real_spark(metastore, tmp_path_factory):
    port, python = free_port(), SPARK_ENVIRONMENT / "bin" / "python"
    command = [python, HERE / "spark_server.py", port, metastore.uri, metastore.warehouse]
    environment = {"SPARK_LOCAL_IP": "127.0.0.1", "TZ": "UTC", "PYSPARK_PYTHON": str(python)}
    with Service("spark", command, tmp_path_factory.mktemp("spark"), environment) as service:
        service.wait_for_port(port)
        yield RealSpark(port)


@dataclass
class MetastoreUser:
    """`firesteel sql` in a database of the test's own."""

    firesteel: object
    metastore: Metastore
    database: str

    @property
    def folder(self):
        return self.metastore.warehouse / f"{self.database}.db"

    @property
    def arguments(self):
        return (*self.metastore.arguments, "--database", self.database)

    def attempt(self, statements, *arguments):
        return self.firesteel.attempt(statements, *self.arguments, *arguments)

    def sql(self, statements, *arguments):
        return self.firesteel.sql(statements, *self.arguments, *arguments)

    def error(self, statements, *arguments):
        return self.firesteel.error(statements, *self.arguments, *arguments)


@pytest.fixture
def ours(firesteel, metastore, monkeypatch):
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    database = f"d{uuid.uuid4().hex[:8]}"
    firesteel.sql(f"CREATE DATABASE {database}", *metastore.arguments)
    return MetastoreUser(firesteel, metastore, database)


@pytest.fixture
def theirs(real_spark, ours):
    """Spark, in the same database."""
    real_spark.sql(f"USE {ours.database}")
    return real_spark

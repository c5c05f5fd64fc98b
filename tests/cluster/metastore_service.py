"""A real Hive Metastore, from the jars that come with Spark."""

import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from service import Service, free_port

SPARK_ENVIRONMENT = Path(os.environ.get("FIRESTEEL_SPARK_VENV", Path(__file__).parents[2] / ".venv-spark"))
LOGGING = "rootLogger.level=warn\nrootLogger.appenderRef.c.ref=c\nappender.c.type=Console\nappender.c.name=c\n"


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


@pytest.fixture(scope="session")
def metastore(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("metastore"), free_port()
    (jars,) = SPARK_ENVIRONMENT.glob("lib/python*/site-packages/pyspark/jars")
    (folder / "log4j2.properties").write_text(LOGGING)
    settings = {
        "javax.jdo.option.ConnectionURL": "jdbc:derby:memory:metastore;create=true",
        "hive.metastore.warehouse.dir": folder / "warehouse",
        "hive.metastore.schema.verification": "false",
        "datanucleus.schema.autoCreateAll": "true",
    }
    command = ["java", "-Xmx512m", "-XX:TieredStopAtLevel=1", "-Dlog4j.configurationFile=log4j2.properties"]
    command += ["-cp", f"{jars}/*", "org.apache.hadoop.hive.metastore.HiveMetaStore", "-p", port]
    command += [word for key, value in settings.items() for word in ("--hiveconf", f"{key}={value}")]
    with Service("metastore", command, folder) as service:
        service.wait_for_port(port)
        yield Metastore(port, folder / "warehouse")

"""The `firesteel` fixture: the command under test, run in the test's own folder."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from sql_script import FIRESTEEL

# No test may see the configuration of the machine that it runs on.
SITE_VARIABLES = "SPARK_CONF_DIR", "SPARK_HOME", "HADOOP_CONF_DIR", "YARN_CONF_DIR", "HIVE_HOME", "HIVE_CONF_DIR"
for variable in (*SITE_VARIABLES, "HADOOP_USER_NAME", "HADOOP_PROXY_USER", "SPARK_ENV_LOADED"):
    os.environ.pop(variable, None)


@dataclass
class Firesteel:
    folder: Path
    program: Path = FIRESTEEL

    @property
    def warehouse(self):
        return self.folder / "spark-warehouse"

    def run(self, *arguments, **options):
        """The finished process of `firesteel ARGUMENTS`."""
        command = [self.program, *arguments]
        return subprocess.run(
            command, cwd=self.folder, capture_output=True, encoding="utf-8", errors="replace", timeout=600, **options
        )

    def attempt(self, statements, *arguments, **options):
        utc = ("--conf", "spark.sql.session.timeZone=UTC")
        return self.run("sql", "-S", "--master", "local[2]", *utc, *arguments, "-e", statements, **options)

    def sql(self, statements, *arguments, **options):
        """The lines that the statements print. They must succeed."""
        result = self.attempt(statements, *arguments, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout.split("\n")[:-1]

    def error(self, statements, *arguments, **options):
        """What the statements print on standard error. They must fail, and not crash."""
        result = self.attempt(statements, *arguments, **options)
        assert result.returncode == 1 and "Sanitizer" not in result.stderr, result.stdout + result.stderr
        return result.stderr


@pytest.fixture
def firesteel(tmp_path):
    return Firesteel(tmp_path)


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    """A session as `firesteel.session()` gives it, with a warehouse for the module."""
    import firesteel as package

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FIRESTEEL", str(FIRESTEEL))
        settings = {"spark.master": "local[2]", "spark.sql.session.timeZone": "UTC"}
        session = package.session({**settings, "spark.sql.warehouse.dir": tmp_path_factory.mktemp("warehouse")})
    engine = session.sparkContext.engine
    yield session
    session.stop()
    assert engine.process.returncode == 0

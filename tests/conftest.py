"""The fixtures `firesteel`, the command under test, and `spark`, a session on it.

Both add the harsh settings of FIRESTEEL_CONF, unless the test gives the same key. A test that is about what such a
setting changes is marked, as in `@pytest.mark.not_under("optimizer", reason="it reads the plan")`, and is then skipped.
So is one that sets its own memory budget.
"""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from sql_script import FIRESTEEL, HARSH_SETTINGS

# No test may see the configuration of the machine that it runs on.
SITE_VARIABLES = "SPARK_CONF_DIR", "SPARK_HOME", "HADOOP_CONF_DIR", "YARN_CONF_DIR", "HIVE_HOME", "HIVE_CONF_DIR"
for variable in (*SITE_VARIABLES, "HADOOP_USER_NAME", "HADOOP_PROXY_USER", "SPARK_ENV_LOADED"):
    os.environ.pop(variable, None)

HARSH = dict(setting.split("=", 1) for setting in HARSH_SETTINGS)


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "not_under(*names, reason): skipped when FIRESTEEL_CONF sets spark.firesteel.NAME"
    )


def pytest_runtest_setup(item):
    for marker in item.iter_markers("not_under"):
        reason = marker.kwargs["reason"]
        if any(f"spark.firesteel.{name}" in HARSH for name in marker.args):
            pytest.skip(reason)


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

    def attempt(self, statements, *arguments, silent=True, **options):
        if HARSH and "--driver-memory" in arguments:
            pytest.skip("the harsh settings change what a query must hold in memory")
        settings = [
            word for setting in ["spark.sql.session.timeZone=UTC", *HARSH_SETTINGS] for word in ("--conf", setting)
        ]
        quiet = ["-S"] if silent else []
        return self.run("sql", *quiet, "--master", "local[2]", *settings, *arguments, "-e", statements, **options)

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
        settings = {"spark.master": "local[2]", "spark.sql.session.timeZone": "UTC", **HARSH}
        session = package.session({**settings, "spark.sql.warehouse.dir": tmp_path_factory.mktemp("warehouse")})
    engine = session.sparkContext.engine
    yield session
    session.stop()
    assert engine.process.returncode == 0

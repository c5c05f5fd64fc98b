"""The `spark` fixture, which pytest finds once Firesteel is installed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

import firesteel

if TYPE_CHECKING:
    from firesteel.sessions import Session


@pytest.fixture(scope="session")
def spark_conf() -> dict[str, object]:
    """The settings of the `spark` fixture. Override it in a conftest.py."""
    return {}


@pytest.fixture(scope="session")
def spark(spark_conf: dict[str, object], tmp_path_factory: pytest.TempPathFactory) -> Iterator[Session]:
    """One Spark session for the whole run, with a warehouse and a catalog of its own."""
    own = {"spark.sql.warehouse.dir": f"file:{tmp_path_factory.mktemp('warehouse')}"}
    # A test that drops a table must not reach the site's metastore unless it asks to.
    if not any(key.endswith(("metastore.uris", "metastore.thrift.uris")) for key in spark_conf):
        own["hive.metastore.uris"] = ""
    session = firesteel.session({**own, **spark_conf})
    yield session
    session.stop()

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
    """One Spark session for the whole run, with a warehouse of its own."""
    session = firesteel.session({"spark.sql.warehouse.dir": tmp_path_factory.mktemp("warehouse"), **spark_conf})
    yield session
    session.stop()

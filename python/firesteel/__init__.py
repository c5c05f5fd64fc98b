"""Firesteel: Apache Spark's batch engine with no JVM."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from firesteel.sessions import Session

__all__ = ["session"]


def session(conf: Mapping[str, object] | None = None) -> Session:
    """The active Spark session, or a new one on an engine that only this process can reach.

    From then on `SparkSession.builder.getOrCreate()` gives Firesteel's sessions too. The engine stops with the
    session, or when this process ends.
    """
    from firesteel import classic

    classic.install()
    from firesteel.sessions import get_or_create

    return get_or_create(conf or {})

"""A cache of a table in an object store knows which file each of its blocks came from."""

import pytest
from s3_fixtures import client, s3  # noqa: F401
from s3_servers import MemoryStore


@pytest.fixture
def store():
    return MemoryStore()


@pytest.mark.not_under("spill", reason="a spill is an event too")
def test_an_overwrite_of_one_partition_recomputes_only_its_file(client):  # noqa: F811
    total, *events = client.sql(
        """CREATE TABLE t USING parquet PARTITIONED BY (day) AS SELECT id, id AS day FROM range(0, 3, 1, 1);
           CACHE TABLE t;
           INSERT OVERWRITE t PARTITION (day = 1) VALUES (10);
           SELECT sum(id) FROM t; SHOW CACHE EVENTS"""
    )
    assert total == "12"
    assert "computed the rows of 1 of 3 files" in events[-1]

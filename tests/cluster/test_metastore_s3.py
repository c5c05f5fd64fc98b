"""The tables of a real metastore, in a bucket on loopback, written by threads and by Ray."""

import pytest
from metastore_service import BUCKET
from s3_fixtures import client, s3  # noqa: F401
from s3_servers import MemoryStore


@pytest.fixture
def store():
    return MemoryStore()


@pytest.mark.parametrize("master", ["local[2]", "ray"])
def test_tables_in_a_bucket(metastore, client, s3, master, request):  # noqa: F811
    def sql(statements):
        return client.sql(statements, "--master", master, "--conf", f"hive.metastore.uris={metastore.uri}")

    if master == "ray":
        request.getfixturevalue("ray")
    database = s3.bucket
    s3.bucket, s3.url = BUCKET, f"s3a://{BUCKET}"
    s3.ask("PUT", "")
    sql(f"""
        CREATE DATABASE {database};
        USE {database};
        CREATE TABLE t PARTITIONED BY (p) AS SELECT id, id AS p FROM range(2);
        INSERT OVERWRITE t VALUES (1, 1), (2, 2), (3, 3);
        INSERT INTO t VALUES (4, 2);
        ALTER TABLE t DROP PARTITION (p = 3)""")
    folder = f"wh/{database}.db/t"
    assert metastore.call("get_partition", database, "t", ["2"])[6][2] == f"{s3.url}/{folder}/p=2"
    assert sql(f"SHOW PARTITIONS {database}.t") == ["p=1", "p=2"]
    assert sql(f"SELECT id FROM {database}.t WHERE p = 2 ORDER BY id") == ["2", "4"]
    assert client.plain_rows(folder) == [1, 2, 4]
    sql(f"DROP DATABASE {database} CASCADE")
    assert client.plain_rows(folder) == []

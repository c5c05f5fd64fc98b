"""The tests of S3 again, against SeaweedFS and with a fault at every request; and pyarrow as its other client."""

import pyarrow as pa
import pyarrow.dataset as ds
import pytest
from pyarrow.fs import S3FileSystem
from s3_fixtures import WRITES
from s3_servers import ACCESS_KEY, SECRET_KEY
from test_s3 import *  # noqa: F403
from test_s3_faults import *  # noqa: F403


@pytest.fixture
def store(seaweed):
    return seaweed


@pytest.fixture(params=WRITES)
def statement(request):
    return WRITES[request.param]


@pytest.fixture
def stride():
    return 1


def test_pyarrow_and_firesteel_read_and_write_one_table(client, s3):
    keys = {"access_key": ACCESS_KEY, "secret_key": SECRET_KEY, "region": "us-east-1"}
    files = S3FileSystem(**keys, endpoint_override=s3.store.endpoint, request_timeout=300)
    place = {"format": "parquet", "filesystem": files}
    rows = pa.table({"id": [1, 2, 3], "p": ["a", "b", "c"]})
    ds.write_dataset(rows, f"{s3.bucket}/t", partitioning=["p"], partitioning_flavor="hive", **place)
    client.sql(f"""CREATE TABLE t USING parquet LOCATION '{s3.url}/t'; MSCK REPAIR TABLE t;
        UPDATE t SET id = 20 WHERE p = 'b'; DELETE FROM t WHERE id = 3; INSERT INTO t VALUES (4, 'd e')""")
    found = ds.dataset(f"{s3.bucket}/t", partitioning="hive", **place).to_table().sort_by("id")
    assert found.to_pydict() == {"id": [1, 4, 20], "p": ["a", "d e", "b"]}

"""A result that is larger than the budget reaches a client that reads it slowly, or stops reading."""

import grpc
import pytest
from connect_client import Raw, server_process
from pyspark.sql.connect import proto
from pyspark.sql.connect.session import SparkSession

ROWS = 160_000
TWICE_THE_BUDGET = f"SELECT id, repeat(string(id % 10), 800) FROM range({ROWS})"


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    with server_process(tmp_path_factory.mktemp("server"), "--driver-memory", "64m") as (_, number):
        yield number


def pause_after_first_rows(client, operation):
    stream = client.start(TWICE_THE_BUDGET, operation)
    return stream, next(response for response in stream if response.arrow_batch.row_count)


def count_rows(responses):
    return sum(response.arrow_batch.row_count for response in responses)


def test_a_paused_result_leaves_the_session_and_the_budget_to_other_queries(port):
    client = Raw(port)
    stream, first = pause_after_first_rows(client, "paused")
    assert client.count("SELECT DISTINCT id FROM range(100000)") == 100000
    assert count_rows([first]) + count_rows(stream) == ROWS
    client.release("paused")


@pytest.mark.parametrize("is_cached", [False, True], ids=["files", "cache"])
def test_a_table_can_be_overwritten_and_dropped_while_its_rows_wait_for_the_client(port, is_cached):
    spark = SparkSession(f"sc://127.0.0.1:{port}")
    spark.sql(f"CREATE TABLE t USING parquet AS SELECT id, repeat('x', 800) AS text FROM range({ROWS // 4})")
    if is_cached:
        spark.sql("CACHE TABLE t")
    rows = spark.table("t").toLocalIterator()
    next(rows)
    spark.sql("INSERT OVERWRITE t VALUES (-1, '')")
    spark.sql("DROP TABLE t")
    assert sum(row.id > 0 for row in rows) == ROWS // 4 - 1
    spark.stop()


def test_a_client_that_cannot_reattach_gets_a_large_result(port):
    assert Raw(port).count(TWICE_THE_BUDGET) == ROWS


def test_an_interrupt_ends_an_operation_that_waits_for_its_client(port):
    client = Raw(port)
    stream, _ = pause_after_first_rows(client, "interrupted")
    request = proto.InterruptRequest(session_id=client.id, interrupt_type="INTERRUPT_TYPE_ALL")
    assert client.stub.Interrupt(request).interrupted_ids == ["interrupted"]
    with pytest.raises(grpc.RpcError, match="CANCEL"):
        count_rows(stream)
    client.release("interrupted")


def test_the_server_stops_while_an_operation_waits_for_its_client(tmp_path):
    with server_process(tmp_path, "--driver-memory", "64m") as (server, port):
        stream, _ = pause_after_first_rows(Raw(port), "never read")
    assert server.returncode == 0
    stream.cancel()

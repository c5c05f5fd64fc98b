"""Rows reach a client as they are made, and a query waits for a client that reads slowly, or stops reading."""

import itertools
import subprocess

import grpc
import pyarrow as pa
import pytest
from connect_client import Raw, server_process
from pyspark.sql.connect import proto
from pyspark.sql.connect.session import SparkSession
from sql_script import FIRESTEEL

ROWS = 160_000
TWICE_THE_BUDGET = f"SELECT id, repeat(string(id % 10), 800) FROM range({ROWS})"
ENDLESS = "range(0, 1000000000000000, 1, 2)"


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


def first_column(responses):
    for response in responses:
        if response.arrow_batch.row_count:
            yield from pa.ipc.open_stream(response.arrow_batch.data).read_next_batch()[0].to_pylist()


@pytest.mark.parametrize("condition, count", [("true", 70000), ("id % 1000000000000 < 3", 3)], ids=["many", "few"])
def test_the_first_rows_of_an_endless_query_arrive_in_order(port, condition, count):
    client = Raw(port)
    stream = client.start(f"SELECT id FROM {ENDLESS} WHERE {condition}", "endless")
    assert list(itertools.islice(first_column(stream), count)) == list(range(count))
    assert client.count("SELECT DISTINCT id FROM range(0, 1000, 1, 4)") == 1000
    client.release("endless")
    with pytest.raises(grpc.RpcError, match="CANCEL"):
        count_rows(stream)


def test_a_late_error_follows_the_rows_before_it_and_stops_later_partitions(port):
    stream = Raw(port).start(f"SELECT id + 0 * (1 div (id - 5000)) FROM {ENDLESS}", "failing")
    rows = []
    with pytest.raises(grpc.RpcError, match="DIVIDE_BY_ZERO"):
        rows.extend(first_column(stream))
    assert rows == list(range(5000))


def test_responses_are_neither_tiny_nor_huge(port):
    client = Raw(port)
    assert max(map(len, client.streams("SELECT repeat('x', 100000) FROM range(100)"))) <= 4 << 20
    assert len(client.streams("SELECT id FROM range(0, 200, 1, 200)")) < 200


def test_the_sql_command_prints_rows_as_they_are_made(tmp_path):
    command = [FIRESTEEL, "sql", "-S", "--master", "local[2]", "-e", f"SELECT id FROM {ENDLESS}"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert [process.stdout.readline() for _ in range(3)] == [b"0\n", b"1\n", b"2\n"]
    assert process.returncode != 0

"""`firesteel connect`, as the stock client and as broken clients meet it."""

import contextlib
import random
import socket
import struct
import subprocess
import time

import grpc
import pyarrow as pa
import pytest
from connect_client import Raw, field, server_process, varint
from pyspark.errors import AnalysisException
from pyspark.sql.connect import proto
from pyspark.sql.connect.session import SparkSession
from sql_script import FIRESTEEL


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    with server_process(tmp_path_factory.mktemp("server")) as (_, number):
        yield number


def test_each_stock_client_has_its_own_session(port):
    first, second = (SparkSession(f"sc://localhost:{port}") for _ in range(2))
    first.conf.set("spark.sql.ansi.enabled", "false")
    first.range(3).createOrReplaceTempView("own")
    first.range(2).createOrReplaceGlobalTempView("shared")
    bound = first.sql("select id / 0 from own")
    first.catalog.dropTempView("own")
    assert [row[0] for row in bound.collect()] == [None] * 3
    assert second.conf.get("spark.sql.ansi.enabled") == "true"
    assert second.table("global_temp.shared").count() == 2
    with pytest.raises(AnalysisException):
        second.table("own").count()
    first.stop()
    second.stop()


def test_a_session_ends_when_its_client_has_been_gone_for_the_timeout(tmp_path):
    setting = "spark.connect.session.manager.defaultSessionTimeout=500ms"
    with server_process(tmp_path, "--conf", setting) as (_, port):
        idle, gone = Raw(port), Raw(port)
        assert idle.count() == gone.count() == 1
        with pytest.raises(grpc.RpcError, match="SESSION_CLOSED"):
            for _ in range(10):  # a call that comes too soon starts the wait again
                gone.channel.close()
                time.sleep(3)
                gone, gone.id = Raw(port), gone.id
                gone.count()
        assert idle.count() == 1


def test_a_session_timeout_must_be_a_time(tmp_path):
    setting = "spark.connect.session.manager.defaultSessionTimeout=soon"
    command = [FIRESTEEL, "connect", "--port", "0", "--attached", "--conf", setting]
    result = subprocess.run(command, cwd=tmp_path, input="", capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert "use a time such as 60m" in result.stderr


def test_a_broken_stream_is_taken_up_where_it_stopped(port):
    client = Raw(port)
    stream = client.start("select * from range(400000)", "mine")
    seen = [next(stream) for _ in range(5)]
    stream.cancel()
    seen += client.reattach("mine", seen[-1].response_id)
    tables = [pa.ipc.open_stream(response.arrow_batch.data).read_all() for response in seen[1:-1]]
    assert pa.concat_tables(tables)["id"].to_pylist() == list(range(400000))
    assert seen[-1].HasField("result_complete")


def nested(depth, outer, inner, innermost, before=b""):
    """`innermost` within `depth` pairs of the fields `outer` and `inner`."""
    parts, size = [innermost], len(innermost)
    for _ in range(depth):
        head = before + varint(inner << 3 | 2) + varint(size)
        parts.append(varint(outer << 3 | 2) + varint(size + len(head)) + head)
        size += len(parts[-1])
    return b"".join(reversed(parts))


RANGE = proto.Relation(range={"end": 1, "step": 1}).SerializeToString()
TRUE = proto.Expression(literal={"boolean": True}).SerializeToString()


@pytest.mark.parametrize(
    ("relation", "message"),
    [
        (lambda: b"\xff" * 9, "malformed"),
        (lambda: field(4, b""), "a required field is missing"),
        (lambda: field(777, b""), "field number 777"),
        (lambda: field(11, field(1, b"not arrow")), "MALFORMED_ARROW_DATA"),
        (lambda: nested(4100, 33, 1, RANGE), "LIMIT_EXCEEDED"),
        (lambda: nested(60000, 33, 1, RANGE), "nested too deeply"),
        (
            lambda: field(3, field(3, nested(6000, 3, 2, TRUE, field(1, b"not")))),
            "LIMIT_EXCEEDED",
        ),
        (lambda: bytes(129 << 20), "128 MiB"),
    ],
    ids=["bytes", "incomplete", "unknown", "arrow", "deep", "deeper", "deep expression", "oversized"],
)
def test_a_bad_message_gets_an_error(port, relation, message):
    client = Raw(port)
    with pytest.raises(grpc.RpcError) as raised:
        client.send(client.request(relation()))
    assert message in raised.value.details()
    assert client.count() == 1


def test_damaged_messages_never_crash_the_server(port):
    spark = SparkSession(f"sc://localhost:{port}")
    local = spark.createDataFrame(
        [(1, "some long text", [{"k": 1.5}], (True,))] * 3,
        "a int, b string, c array<map<string,double>>, d struct<e:boolean>",
    )
    frame = local.join(local.alias("r"), "a").groupBy("a").count().orderBy("count").na.fill(0).limit(2)
    client, chance = Raw(port), random.Random(1)
    for original in local._plan.plan(spark.client), frame._plan.plan(spark.client):
        for _ in range(400):
            damaged = bytearray(original.SerializeToString())
            damaged[chance.randrange(len(damaged))] = chance.choice([0, 1, 2, 8, 127, 255])
            try:
                client.send(client.request(bytes(damaged)))
            except grpc.RpcError as error:
                assert error.code() == grpc.StatusCode.INTERNAL and "INTERNAL_ERROR" not in error.details()
    spark.stop()


def test_what_is_not_http2_is_dropped(port):
    with socket.create_connection(("127.0.0.1", port)) as connection, contextlib.suppress(ConnectionError):
        connection.sendall(b"GET / HTTP/1.1\r\n\r\n" + struct.pack("64x"))
        while connection.recv(1024):
            pass
    assert Raw(port).count() == 1


def test_an_artifact_stays_in_its_folder(port):
    client = Raw(port)
    request = proto.AddArtifactsRequest(
        session_id=client.id, batch={"artifacts": [{"name": "files/../x", "data": {"crc": 0}}]}
    )
    with pytest.raises(grpc.RpcError) as raised:
        client.stub.AddArtifacts(iter([request]))
    assert "stays in its folder" in raised.value.details()

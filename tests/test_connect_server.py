"""`firesteel connect`, as the stock client and as broken clients meet it."""

import contextlib
import os
import random
import socket
import struct
import subprocess
import sys
import time
import uuid

import grpc
import pyarrow as pa
import pytest
from pyspark.errors import AnalysisException
from pyspark.sql.connect import proto
from pyspark.sql.connect.session import SparkSession
from sql_script import FIRESTEEL


@contextlib.contextmanager
def serving(folder, **environment):
    """The port of a server, which must stop cleanly."""
    command = [FIRESTEEL, "connect", "--port", "0", "--attached", "--master", "local[2]"]
    environment = {**os.environ, "PYSPARK_PYTHON": sys.executable, **environment}
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as server:
        yield int(server.stdout.readline().rsplit(b":", 1)[1])
    assert server.returncode == 0


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server")) as number:
        yield number


class Raw:
    """A session that sends what it is given."""

    def __init__(self, port, token=None):
        options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
        self.channel = grpc.insecure_channel(f"127.0.0.1:{port}", options)
        self.stub = proto.base_pb2_grpc.SparkConnectServiceStub(self.channel)
        self.id = str(uuid.uuid4())
        self.metadata = [("authorization", f"Bearer {token}")] if token else []

    def send(self, request):
        call = self.channel.unary_stream("/spark.connect.SparkConnectService/ExecutePlan")
        return [proto.ExecutePlanResponse.FromString(reply) for reply in call(request, metadata=self.metadata)]

    def request(self, relation):
        """Of a relation's bytes."""
        return proto.ExecutePlanRequest(session_id=self.id).SerializeToString() + field(3, field(1, relation))

    def count(self, query="select 1"):
        relation = proto.Relation(sql={"query": query}).SerializeToString()
        return sum(response.arrow_batch.row_count for response in self.send(self.request(relation)))

    def start(self, query, operation):
        options = [{"reattach_options": {"reattachable": True}}]
        plan = {"root": {"sql": {"query": query}}}
        request = proto.ExecutePlanRequest(
            session_id=self.id, operation_id=operation, plan=plan, request_options=options
        )
        return self.stub.ExecutePlan(request)

    def reattach(self, operation, last=None):
        request = proto.ReattachExecuteRequest(session_id=self.id, operation_id=operation, last_response_id=last)
        return self.stub.ReattachExecute(request)


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    return varint(number << 3 | 2) + varint(len(value)) + value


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


def test_a_token_is_checked(tmp_path):
    with serving(tmp_path, SPARK_CONNECT_AUTHENTICATE_TOKEN="sesame") as port:
        assert Raw(port, "sesame").count() == 1
        for wrong in None, "sesam", "sesame!":
            with pytest.raises(grpc.RpcError) as raised:
                Raw(port, wrong).count()
            assert raised.value.code() == grpc.StatusCode.UNAUTHENTICATED


def test_it_refuses_to_listen_beyond_loopback_without_a_token(tmp_path):
    isolated = ["unshare", "--map-root-user", "--net"]  # a network of its own, so a failure here opens nothing
    if subprocess.run([*isolated, "true"], capture_output=True).returncode:
        pytest.skip("network namespaces are not allowed")
    environment = {name: value for name, value in os.environ.items() if "AUTHENTICATE_TOKEN" not in name}
    command = [*isolated, FIRESTEEL, "connect", "--host", "0.0.0.0", "--attached"]
    result = subprocess.run(command, cwd=tmp_path, env=environment, input="", capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert "needs a token" in result.stderr


def test_a_broken_stream_is_taken_up_where_it_stopped(port):
    client = Raw(port)
    stream = client.start("select * from range(100000)", "mine")
    seen = [next(stream) for _ in range(5)]
    stream.cancel()
    seen += client.reattach("mine", seen[-1].response_id)
    tables = [pa.ipc.open_stream(response.arrow_batch.data).read_all() for response in seen[1:-1]]
    assert pa.concat_tables(tables)["id"].to_pylist() == list(range(100000))
    assert seen[-1].HasField("result_complete")


def test_the_query_of_a_client_that_disappears_is_cancelled(port):
    client = Raw(port)
    stream = client.start("select sum(hash(id)) from range(1000000000000000)", "endless")
    next(stream)
    client.channel.close()
    watcher = Raw(port)
    watcher.id = client.id
    # The same id is refused for as long as the operation lasts.
    for _ in range(300):
        with contextlib.suppress(grpc.RpcError):
            assert list(watcher.start("select 1", "endless"))
            return
        time.sleep(0.1)
    pytest.fail("the query is still running")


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
        (lambda: field(4, b""), "lacks a part"),
        (lambda: field(777, b""), "relation number 777"),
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

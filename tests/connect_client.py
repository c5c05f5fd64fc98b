"""A Connect server for a test, a client that sends it whatever it is given, and a line to it that can break."""

import contextlib
import os
import socket
import subprocess
import sys
import threading
import uuid

import grpc
from pyspark.sql.connect import proto
from sql_script import FIRESTEEL


@contextlib.contextmanager
def server_process(folder, *arguments, **environment):
    """A server, which must stop cleanly, and its port."""
    command = [FIRESTEEL, "connect", "--port", "0", "--attached", "--master", "local[2]", *arguments]
    environment = {**os.environ, "PYSPARK_PYTHON": sys.executable, **environment}
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as server:
        yield server, int(server.stdout.readline().rsplit(b":", 1)[1])
    assert server.returncode == 0


class Raw:
    """A session that sends what it is given."""

    def __init__(self, port, token=None, host="127.0.0.1"):
        options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
        self.channel = grpc.insecure_channel(f"{host}:{port}", options)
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

    def streams(self, query):
        responses = self.send(self.request(proto.Relation(sql={"query": query}).SerializeToString()))
        return [response.arrow_batch.data for response in responses if response.arrow_batch.row_count]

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

    def release(self, operation, until=None):
        extent = {"release_until": {"response_id": until}} if until else {"release_all": {}}
        self.stub.ReleaseExecute(proto.ReleaseExecuteRequest(session_id=self.id, operation_id=operation, **extent))


class Relay:
    """Passes connections on to a server. It can lose the answer to one request, and then hang up."""

    def __init__(self, port, connect=socket.create_connection):
        self.server_port, self.connect = port, connect
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.marker = self.meanwhile = None
        self.breaks = 0
        threading.Thread(target=self.serve, daemon=True).start()

    def lose_answer_to(self, marker, meanwhile):
        """`meanwhile` is called with the server's socket, once the request that holds `marker` has gone there."""
        self.marker, self.meanwhile = marker, meanwhile

    def serve(self):
        with contextlib.suppress(OSError):
            while True:
                client = self.listener.accept()[0]
                server, muted = self.connect(("127.0.0.1", self.server_port)), threading.Event()
                for ends in (client, server), (server, client):
                    threading.Thread(target=self.copy, args=(*ends, muted), daemon=True).start()

    def copy(self, source, target, muted):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                if self.marker and self.marker in data:
                    self.marker = None
                    muted.set()
                    target.sendall(data)
                    self.meanwhile(target)
                    self.breaks += 1
                    muted.clear()
                    break
                if not muted.is_set():
                    target.sendall(data)
        for end in (source, target) if not muted.is_set() else ():
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    return varint(number << 3 | 2) + varint(len(value)) + value

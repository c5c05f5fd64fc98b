"""The driver's calls to the engine, as the extension messages of src/connect/wire/rdd.proto."""

from __future__ import annotations

import collections
import importlib.resources
import itertools
import threading
from collections.abc import Iterator
from typing import Any

from google.protobuf import descriptor_pb2, message_factory
from pyspark.errors import PySparkRuntimeError

from firesteel.rdd import shared

REQUEST_TYPE, RELATION_TYPE = "firesteel/RddRequest", "firesteel/RddRelation"

# rdd.binpb is rdd.proto, compiled. Unlike a generated module, it suits every version of the protobuf runtime.
# The classes take an inner message as a dict of its fields, and a member of an enum by its name.
COMPILED = importlib.resources.files("firesteel.rdd").joinpath("rdd.binpb").read_bytes()
MESSAGES = message_factory.GetMessages(descriptor_pb2.FileDescriptorSet.FromString(COMPILED).file)
Request, Reply, Relation = MESSAGES["wire.RddRequest"], MESSAGES["wire.RddReply"], MESSAGES["wire.RddRelation"]


class Link:
    def __init__(self, sessions: list[Any]) -> None:
        self.sessions = sessions  # the context's own list, which grows
        self.is_closed = False
        self.ids = itertools.count()
        self.lock = threading.RLock()  # over the graph's changes, and telling the engine of them
        self.released: collections.deque[int] = collections.deque()  # finalizers add to it, on any thread
        self.accumulators: dict[int, shared.Accumulator] = {}
        self.in_frames: list[object] = []  # the RDDs that DataFrames read, which the engine keeps to its end

    def take_released(self) -> Iterator[int]:
        try:
            while True:
                yield self.released.popleft()
        except IndexError:
            return

    def replies(self, session: Any = None, **parts: Any) -> Iterator[Any]:
        """Sends a request with these fields. Every request also releases garbage and brings accumulators up to date."""
        if self.is_closed:
            raise PySparkRuntimeError("The SparkContext has been stopped.")
        request = Request(**parts)
        request.released.extend(self.take_released())
        client = (session or self.sessions[0]).client
        call = client._execute_plan_request_with_metadata()
        call.plan.command.extension.type_url = REQUEST_TYPE
        call.plan.command.extension.value = request.SerializeToString()
        responses = client._stub.ExecutePlan(call)
        try:
            for response in responses:
                client._verify_response_integrity(response)  # later calls then name the session that answered
                reply = Reply.FromString(response.extension.value)
                if updates := reply.updates:
                    with self.lock:
                        shared.apply_updates(self.accumulators, updates)
                yield reply
        except Exception as error:
            client._handle_error(error)
        finally:
            responses.cancel()

    def call(self, session: Any = None, **parts: Any) -> Any:
        """The same, with the replies merged into one."""
        merged = Reply()
        for reply in self.replies(session, **parts):
            merged.MergeFrom(reply)
        return merged

"""The driver's calls to the engine, as the extension messages of src/connect/wire/rdd.proto."""

from __future__ import annotations

import collections
import itertools
import threading
from collections.abc import Iterator
from typing import Any

from pyspark.errors import PySparkRuntimeError

from firesteel.rdd import shared

REQUEST_TYPE, RELATION_TYPE = "firesteel/RddRequest", "firesteel/RddRelation"
RELEASED, NODES, PERSISTS, REPLACE, CHECKPOINT, FORGET_SHUFFLES, COLLECT = range(1, 8)
PICKLES, PARTITIONS, UPDATES = range(1, 4)


def varint(number: int) -> bytes:
    out = bytearray()
    while number >= 0x80:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*out, number])


def field(number: int, value: int | str | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return b"".join((varint(number << 3 | 2), varint(len(data)), data))


def message(*values: int | str | bytes | list[Any] | None) -> bytes:
    """The values are fields 1, 2, 3 and so on. A list is a repeated field, and None an absent one."""
    return b"".join(
        field(number, item)
        for number, value in enumerate(values, 1)
        for item in (value if isinstance(value, list) else [value])
        if item is not None
    )


def fields_of(data: bytes) -> Iterator[tuple[int, Any]]:
    view, at = memoryview(data), 0

    def read_varint() -> int:
        nonlocal at
        number = shift = 0
        while view[at] & 0x80:
            number, shift, at = number | (view[at] & 0x7F) << shift, shift + 7, at + 1
        at += 1
        return number | view[at - 1] << shift

    while at < len(view):
        key, value = read_varint(), read_varint()
        if key & 7:
            at += value
        yield key >> 3, view[at - value : at] if key & 7 else value


class Link:
    def __init__(self, sessions: list[Any]) -> None:
        self.sessions = sessions  # the context's own list, which grows
        self.is_closed = False
        self.ids = itertools.count()
        self.lock = threading.RLock()  # over the graph's changes, and telling the engine of them
        self.released: collections.deque[int] = collections.deque()  # finalizers add to it, on any thread
        self.accumulators: dict[int, shared.Accumulator] = {}
        self.in_frames: list[object] = []  # the RDDs that DataFrames read, which the engine keeps to its end

    def take_released(self) -> Iterator[bytes]:
        try:
            while True:
                yield field(RELEASED, self.released.popleft())
        except IndexError:
            return

    def replies(self, request: bytes, session: Any = None) -> Iterator[tuple[int, Any]]:
        if self.is_closed:
            raise PySparkRuntimeError("The SparkContext has been stopped.")
        client = (session or self.sessions[0]).client
        call = client._execute_plan_request_with_metadata()
        call.plan.command.extension.type_url = REQUEST_TYPE
        call.plan.command.extension.value = b"".join((*self.take_released(), request))
        responses = client._stub.ExecutePlan(call)
        try:
            for response in responses:
                client._verify_response_integrity(response)  # later calls then name the session that answered
                for number, value in fields_of(response.extension.value):
                    if number == UPDATES:
                        with self.lock:
                            shared.apply_updates(self.accumulators, value)
                    else:
                        yield number, value
        except Exception as error:
            client._handle_error(error)
        finally:
            responses.cancel()

    def call(self, request: bytes = b"", session: Any = None) -> dict[int, Any]:
        return dict(self.replies(request, session))

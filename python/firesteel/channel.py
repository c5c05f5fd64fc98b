"""The messages of src/worker/worker.h, on the socket between the engine and a Python process."""

import functools
import os
import socket
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

SMALL_BYTES = 8 << 10
HEADER = struct.Struct("=cQ")
BATCH, READY, END, FAILURE = b"B", b"R", b"E", b"F"


class Channel:
    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self.unsent = bytearray()

    def hang_up(self) -> None:
        os._exit(0)

    def read(self, size: int) -> bytearray:
        data = bytearray(size)
        rest = memoryview(data)
        while rest:
            count = self.connection.recv_into(rest)
            if not count:
                self.hang_up()
            rest = rest[count:]
        return data

    def receive(self) -> tuple[bytes, bytearray]:
        tag, size = HEADER.unpack(self.read(HEADER.size))
        return tag, self.read(size)

    def send(self, tag: bytes, data: Any = b"") -> None:
        self.unsent += HEADER.pack(tag, len(data))
        self.connection.sendall(self.unsent)
        self.unsent.clear()
        if len(data):
            self.connection.sendall(data)

    def send_soon(self, data: Any) -> None:
        """A small batch waits for whatever is sent next."""
        if len(self.unsent) + len(data) < SMALL_BYTES:
            self.unsent += HEADER.pack(BATCH, len(data)) + bytes(data)
        else:
            self.send(BATCH, data)

    def streams(self, request: bytes = b"") -> Iterator[bytearray]:
        while True:
            self.send(READY, request)
            tag, data = self.receive()
            if tag == END:
                return
            yield data


@dataclass
class Job:
    description: dict[str, Any]
    attachments: list[bytearray]
    channel: Channel

    @functools.cached_property
    def streams(self) -> Iterator[bytearray]:
        return self.channel.streams()

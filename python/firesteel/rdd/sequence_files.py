"""Spark's pickle files: Hadoop sequence files with no keys, whose values are byte[][] in Java's serialization."""

from __future__ import annotations

import os
import pickle
import struct
from collections.abc import Iterator
from typing import Any

from pyspark import cloudpickle

from firesteel.rdd.files import Split, open_split
from firesteel.rdd.spilling import runs

INT = struct.Struct(">i")
SYNC_SIZE, SYNC_INTERVAL, SYNC_ESCAPE = 16, 100 << 10, -1


def hadoop_text(text: bytes) -> bytes:
    return bytes([len(text)]) + text


def array_class(name: bytes, version: int) -> bytes:
    """A new array, of a class that is described here."""
    return b"\x75\x72" + struct.pack(">H", len(name)) + name + struct.pack(">Q", version) + b"\x02\x00\x00\x78\x70"


# The last six bytes say that nothing is compressed, and that there is no metadata.
HEADER = (
    b"SEQ\x06"
    + b"".join(hadoop_text(b"org.apache.hadoop.io." + name) for name in (b"NullWritable", b"BytesWritable"))
    + bytes(6)
)
OUTER_ARRAY = b"\xac\xed\x00\x05" + array_class(b"[[B", 0x4BFD19156767DB37)
FIRST_ARRAY = array_class(b"[B", 0xACF317F8060854E0)
LATER_ARRAY = b"\x75\x71\x00\x7e\x00\x02"  # refers back to the first one's class


def encode(batch_size: int, elements: Iterator[Any]) -> Iterator[bytes]:
    sync, since_sync = os.urandom(SYNC_SIZE), 0
    yield HEADER + sync
    for batch in runs(elements, batch_size):
        if since_sync >= SYNC_INTERVAL:
            yield INT.pack(SYNC_ESCAPE) + sync
            since_sync = 0
        data = cloudpickle.dumps(list(batch))
        value = OUTER_ARRAY + INT.pack(1) + FIRST_ARRAY + INT.pack(len(data)) + data
        yield INT.pack(INT.size + len(value)) + INT.pack(0) + INT.pack(len(value)) + value
        since_sync += len(value)


def elements_of(value: bytes) -> Iterator[Any]:
    at = len(OUTER_ARRAY) + INT.size
    for number in range(INT.unpack_from(value, len(OUTER_ARRAY))[0]):
        at += len(LATER_ARRAY if number else FIRST_ARRAY) + INT.size
        (size,) = INT.unpack_from(value, at - INT.size)
        yield from pickle.loads(value[at : at + size])
        at += size


def read(split: Split) -> Iterator[Any]:
    """The records that start in the split."""
    with open_split(split) as file:
        if not file.read(len(HEADER) + SYNC_SIZE).startswith(HEADER):
            raise ValueError(f"{split.path} is not an uncompressed file of saveAsPickleFile")
        while (start := file.tell()) < split.end:
            size = int.from_bytes(file.read(INT.size), "big", signed=True)
            end = file.tell() + (SYNC_SIZE if size == SYNC_ESCAPE else INT.size + size)
            if size < SYNC_ESCAPE or end > split.size:
                raise ValueError(f"Pickle file {split.path} is corrupt or truncated at byte {start}")
            if size != SYNC_ESCAPE and start >= split.start:
                yield from elements_of(file.read(INT.size + size)[2 * INT.size :])
            file.seek(end)

"""The local files of RDDs.

The engine lists them, and writes and commits what is saved. What is left here is where Hadoop's RDD formats differ from
a DataFrame's: how the driver divides files into partitions, and how a worker reads its share of them.
"""

from __future__ import annotations

import bz2
import contextlib
import gzip
import os
import pickle
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import IO, Any, NamedTuple

from pyspark.errors import PySparkException

from firesteel.rdd.link import Link
from firesteel.rdd.spilling import runs

Encoder = Callable[[Iterator[Any]], Iterable[bytes]]

BLOCK_SIZE, READ_SIZE, WRITE_SIZE = 32 << 20, 1 << 20, 1 << 20
LINES_IN_PIECE = 2048
SLACK = 1.1  # the last split of a file may be this much larger than the others
BYTE_ORDER_MARK = b"\xef\xbb\xbf"
LINE_END = re.compile(rb"\r\n?|\n")

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open}
UNREADABLE = ".snappy", ".lz4", ".zst", ".deflate", ".lzo"
COMPRESSIONS = {"org.apache.hadoop.io.compress.GzipCodec": "gzip", "org.apache.hadoop.io.compress.BZip2Codec": "bzip2"}
DEFAULT_CODEC = "org.apache.hadoop.io.compress.DefaultCodec"


class Split(NamedTuple):
    path: str
    start: int
    end: int
    size: int  # of the file, when it was listed


def listed_paths(paths: str | os.PathLike[str]) -> list[str]:
    """The files, folders and globs between commas. A comma inside braces belongs to its glob."""
    parts, depth = [""], 0
    for piece in re.split(r"([{},])", os.fspath(paths)):
        depth = max(0, depth + (piece == "{") - (piece == "}"))
        if piece == "," and not depth:
            parts.append("")
        else:
            parts[-1] += piece
    return parts


class FileSettings(NamedTuple):
    default_file_system: str  # fs.defaultFS
    is_recursive: bool  # mapreduce.input.fileinputformat.input.dir.recursive
    record_delimiter: str  # textinputformat.record.delimiter
    output_codec: str  # mapreduce.output.fileoutputformat.compress.codec, if compression is on
    marks_success: bool  # mapreduce.fileoutputcommitter.marksuccessfuljobs

    @classmethod
    def read(cls, setting: Callable[[str], str]) -> FileSettings:
        compresses = setting("mapreduce.output.fileoutputformat.compress").lower() == "true"
        codec = setting("mapreduce.output.fileoutputformat.compress.codec") or DEFAULT_CODEC
        return cls(
            default_file_system=setting("fs.defaultFS"),
            is_recursive=setting("mapreduce.input.fileinputformat.input.dir.recursive").lower() == "true",
            record_delimiter=setting("textinputformat.record.delimiter"),
            output_codec=codec if compresses else "",
            marks_success=setting("mapreduce.fileoutputcommitter.marksuccessfuljobs").lower() != "false",
        )

    def check_scheme(self, paths: str | os.PathLike[str]) -> None:
        """Refuses a path that Spark would not take for a local one, though it looks so."""
        if self.default_file_system in ("", "local") or self.default_file_system.startswith("file:"):
            return
        for path in listed_paths(paths):
            if not re.match(r"\w+:/", path):
                raise NotImplementedError(f"fs.defaultFS is not the local disk, so give the RDD a full URI for {path}")


def local(path: str | os.PathLike[str]) -> str:
    text = re.sub(r"^file:(//(localhost)?(?=/))?", "", os.fspath(path))
    if re.match(r"\w+://", text):
        place = re.sub(r"://.*@", "://", text)
        raise NotImplementedError(f"Path {place} is not supported: RDDs use only local files, and text files on S3")
    return os.path.abspath(text)


@contextlib.contextmanager
def as_os_errors(uri: str) -> Iterator[None]:
    """Gives the engine's errors about a path the words of Hadoop's, which jobs look for."""
    try:
        yield
    except PySparkException as error:
        if error.getCondition() == "PATH_NOT_FOUND":
            raise FileNotFoundError(f"Input path does not exist: {uri}") from None
        if error.getCondition() == "PATH_ALREADY_EXISTS":
            raise FileExistsError(f"Output directory {uri} already exists") from None
        raise


# ---- Partitions. ----


def list_files(link: Link, path: str, is_recursive: bool) -> list[Split]:
    """Each file, whole, of an absolute path or glob."""
    with as_os_errors(f"file:{path}"):
        listing = link.call(list={"path": os.fsencode(path), "recursive": is_recursive})
    if listing.subfolder:
        raise IsADirectoryError(f"Not a file: file:{os.fsdecode(listing.subfolder)}")
    return [Split(os.fsdecode(file.path), 0, file.size, file.size) for file in listing.files]


def list_inputs(link: Link, paths: str | os.PathLike[str], is_recursive: bool) -> list[Split]:
    """The same for the paths that a user gives."""
    files = [file for path in listed_paths(paths) for file in list_files(link, local(path), is_recursive)]
    for file in files:
        if file.path.endswith(UNREADABLE):
            raise NotImplementedError(f"Cannot read {file.path}: RDDs support only gzip and bzip2 compression")
    return files


def split_files(files: list[Split], wanted: int) -> list[Split]:
    """As Hadoop does. A compressed file is one split."""
    step = max(1, min(sum(file.size for file in files) // max(wanted, 1), BLOCK_SIZE))
    splits = []
    for file in files:
        start = 0
        while not file.path.endswith(tuple(OPENERS)) and (file.size - start) / step > SLACK:
            splits.append(file._replace(start=start, end=start + step))
            start += step
        splits.append(file._replace(start=start))
    return splits


def group_files(files: list[Split], wanted: int) -> list[list[Split]]:
    count = min(max(wanted, 1), len(files))
    return [files[at * len(files) // count : (at + 1) * len(files) // count] for at in range(count)]


def open_split(split: Split, decompresses: bool = True) -> IO[bytes]:
    if os.path.getsize(split.path) < split.size:
        raise OSError(f"File {split.path} was truncated after the RDD listed it")
    opener = OPENERS.get(os.path.splitext(split.path)[1], open) if decompresses else open
    file: IO[bytes] = opener(split.path, "rb")
    return file


# ---- Reading. ----


def after_line_end(file: IO[bytes], position: int) -> int:
    """Where the first line that starts after `position` does."""
    file.seek(position)
    while data := file.read(READ_SIZE // 16):
        if found := LINE_END.search(data):
            ends_in_return = found.end() == len(data) and found[0] == b"\r"
            return position + found.end() + (ends_in_return and file.read(1) == b"\n")
        position += len(data)
    return position


def stretches(split: Split) -> Iterator[bytes]:
    """The bytes of the lines that belong to a split: those that start in it or at its end, but not at its start."""
    with open_split(split) as file:
        start = after_line_end(file, split.start) if split.start else 0
        left = after_line_end(file, split.end) - start if split.end < split.size else float("inf")
        file.seek(start)
        if not start and (head := file.read(int(min(left, len(BYTE_ORDER_MARK))))):
            left -= len(head)
            yield head.removeprefix(BYTE_ORDER_MARK)
        while left > 0 and (data := file.read(int(min(left, READ_SIZE)))):
            left -= len(data)
            yield data


def whole_lines(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, cut only between lines."""
    waiting: list[bytes] = []
    for piece in pieces:
        cut = max(piece.rfind(b"\n"), piece.rfind(b"\r", 0, -1)) + 1
        if cut:
            yield b"".join([*waiting, piece[:cut]])
            waiting = []
        waiting.append(piece[cut:])
    if any(waiting):
        yield b"".join(waiting)


def read_lines(split: Split, as_text: bool) -> Iterator[Any]:
    def lines(data: bytes) -> list[Any]:
        if not as_text:
            return data.splitlines()
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data
        return data.removesuffix(b"\n").decode(errors="replace").split("\n")

    return chain.from_iterable(map(lines, whole_lines(stretches(split))))


def read_whole_text(files: list[Split], as_text: bool) -> Iterator[tuple[Any, Any]]:
    for split in files:
        with open_split(split) as file:
            name, data = f"file:{split.path}", file.read()
        yield (name, data.decode(errors="replace")) if as_text else (name.encode(), data)


def read_whole_bytes(files: list[Split]) -> Iterator[tuple[str, bytes]]:
    for split in files:
        with open_split(split, decompresses=False) as file:
            yield f"file:{split.path}", file.read()


def read_records(split: Split, length: int) -> Iterator[bytes]:
    with open_split(split) as file:
        position = file.seek(-(-split.start // length) * length)
        while (position < split.end or split.end == split.size) and (record := file.read(length)):
            if len(record) < length:
                raise EOFError(f"File {split.path} ends inside a record of {length} bytes")
            position += length
            yield record


def read_pickles(split: Split) -> Iterator[Any]:
    """Lists that were pickled one after another."""

    def batches() -> Iterator[Any]:
        with open_split(split) as file:
            file.seek(split.start)
            while file.tell() < split.end:
                yield pickle.load(file)

    return chain.from_iterable(batches())


# ---- Writing. ----


def text_pieces(elements: Iterator[Any]) -> Iterator[bytes]:
    for run in runs(elements, LINES_IN_PIECE):
        yield b"".join([(item if isinstance(item, bytes) else str(item).encode()) + b"\n" for item in run])


def encoded(encode: Encoder, _: int, elements: Iterator[Any]) -> Iterator[bytearray]:
    """The bytes of a partition's file, in pieces of one size. Each is a message, and is compressed by itself."""
    waiting = bytearray()
    for data in encode(elements):
        waiting += data
        while len(waiting) >= WRITE_SIZE:
            yield waiting[:WRITE_SIZE]
            del waiting[:WRITE_SIZE]
    if waiting:
        yield waiting

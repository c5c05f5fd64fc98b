"""The files of RDDs: listing and splitting them on the driver, and reading and writing them in workers."""

from __future__ import annotations

import bz2
import contextlib
import glob
import gzip
import os
import pickle
import re
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import IO, Any, NamedTuple

from firesteel.rdd.combining import runs

BLOCK_SIZE, READ_SIZE = 32 << 20, 1 << 20
SLACK = 1.1  # the last split of a file may be this much larger than the others
BYTE_ORDER_MARK = b"\xef\xbb\xbf"
LINE_END = re.compile(rb"\r\n?|\n")

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open}
UNREADABLE = ".snappy", ".lz4", ".zst", ".deflate", ".lzo"
CODECS = {"org.apache.hadoop.io.compress.GzipCodec": ".gz", "org.apache.hadoop.io.compress.BZip2Codec": ".bz2"}
DEFAULT_CODEC = "org.apache.hadoop.io.compress.DefaultCodec"


class Split(NamedTuple):
    path: str
    start: int
    end: int
    size: int  # of the file, when it was listed


def listed_paths(paths: str | os.PathLike[str]) -> list[str]:
    """The files, folders and globs between commas."""
    return re.split(r",(?![^{]*\})", os.fspath(paths))


class FileSettings(NamedTuple):
    default_file_system: str  # fs.defaultFS
    umask: int | None  # fs.permissions.umask-mode
    is_recursive: bool  # mapreduce.input.fileinputformat.input.dir.recursive
    record_delimiter: str  # textinputformat.record.delimiter
    output_codec: str  # mapreduce.output.fileoutputformat.compress.codec, if compression is on
    marks_success: bool  # mapreduce.fileoutputcommitter.marksuccessfuljobs

    @classmethod
    def read(cls, setting: Callable[[str], str]) -> FileSettings:
        umask = setting("fs.permissions.umask-mode")
        compresses = setting("mapreduce.output.fileoutputformat.compress").lower() == "true"
        codec = setting("mapreduce.output.fileoutputformat.compress.codec") or DEFAULT_CODEC
        return cls(
            default_file_system=setting("fs.defaultFS"),
            umask=int(umask, 8) if umask else None,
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
        raise NotImplementedError(f"An RDD reads and writes only local files, and text files on S3, unlike {place}")
    return os.path.abspath(text)


def alternatives(pattern: str) -> list[str]:
    """Hadoop's {a,b}."""
    found = re.search(r"\{([^{}]*)\}", pattern)
    if not found:
        return [pattern]
    choices = (pattern[: found.start()] + choice + pattern[found.end() :] for choice in found[1].split(","))
    return list(dict.fromkeys(chain.from_iterable(map(alternatives, choices))))


def is_visible(path: str) -> bool:
    return not os.path.basename(path).startswith((".", "_"))


def files_in(folder: str, is_recursive: bool) -> Iterator[str]:
    for name in sorted(filter(is_visible, os.listdir(folder))):
        path = os.path.join(folder, name)
        if not os.path.isdir(path):
            yield path
        elif is_recursive:
            yield from files_in(path, is_recursive)
        else:
            raise IsADirectoryError(f"Not a file: file:{path}")


def list_files(paths: str | os.PathLike[str], is_recursive: bool) -> Iterator[Split]:
    """Each file, whole, of the files, folders and globs between commas."""
    for part in listed_paths(paths):
        whole = local(part)
        matches = (
            [whole]
            if os.path.exists(whole)
            else sorted(filter(is_visible, chain.from_iterable(map(glob.glob, alternatives(whole)))))
        )
        if not matches:
            raise FileNotFoundError(f"Input path does not exist: file:{whole}")
        for match in matches:
            for path in files_in(match, is_recursive) if os.path.isdir(match) else [match]:
                if path.endswith(UNREADABLE):
                    raise NotImplementedError(f"An RDD reads only gzip and bzip2 compression, unlike that of {path}")
                size = os.path.getsize(path)
                yield Split(path, 0, size, size)


def split_files(paths: str | os.PathLike[str], wanted: int, is_recursive: bool) -> list[Split]:
    """As Hadoop does. A compressed file is one split."""
    files = list(list_files(paths, is_recursive))
    step = max(1, min(sum(file.size for file in files) // max(wanted, 1), BLOCK_SIZE))
    splits = []
    for file in files:
        start = 0
        while not file.path.endswith(tuple(OPENERS)) and (file.size - start) / step > SLACK:
            splits.append(file._replace(start=start, end=start + step))
            start += step
        splits.append(file._replace(start=start))
    return splits


def group_files(paths: str | os.PathLike[str], wanted: int, is_recursive: bool) -> list[list[Split]]:
    files = list(list_files(paths, is_recursive))
    count = min(max(wanted, 1), len(files))
    return [files[at * len(files) // count : (at + 1) * len(files) // count] for at in range(count)]


def paths_of(partitions: Iterable[Split | list[Split]]) -> list[str]:
    splits = chain.from_iterable(part if isinstance(part, list) else [part] for part in partitions)
    return list(dict.fromkeys(split.path for split in splits))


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


def part_path(folder: str, index: int) -> str:
    return os.path.join(folder, f"part-{index:05}")


def text_pieces(elements: Iterator[Any]) -> Iterator[bytes]:
    for run in runs(elements):
        yield b"".join([(item if isinstance(item, bytes) else str(item).encode()) + b"\n" for item in run])


def write_part(
    folder: str, suffix: str, encode: Callable[[Any], Iterable[bytes]], index: int, elements: Any
) -> list[int]:
    """It gives the file's size. On a cluster two attempts may run at once, so a file gets its name only when whole."""
    attempt = os.path.join(folder, f".attempt-{uuid.uuid4().hex}")
    os.mkdir(attempt)
    with open(part_path(attempt, index) + suffix, "wb") as plain:
        with OPENERS[suffix](plain, "wb") if suffix else contextlib.nullcontext(plain) as file:
            for piece in encode(elements):
                file.write(piece)
        plain.flush()
        os.fsync(plain.fileno())
        os.replace(plain.name, part_path(folder, index) + suffix)
        return [plain.tell()]


def make_folders(folder: str, umask: int | None) -> None:
    """With those above it that are missing."""
    if os.path.isdir(folder):
        return
    make_folders(os.path.dirname(folder), umask)
    os.makedirs(folder, 0o777 & ~(umask or 0), exist_ok=True)
    if umask is not None:
        os.chmod(folder, os.stat(folder).st_mode | 0o777 & ~umask)


@contextlib.contextmanager
def staged(target: str, settings: FileSettings, overwrites: bool = False) -> Iterator[str]:
    """A hidden folder that becomes `target` once it is complete."""
    umask = settings.umask
    if os.path.lexists(target) and not overwrites:
        raise FileExistsError(f"Output directory file:{target} already exists")
    parent, name = os.path.split(target)
    folder = os.path.join(parent, f".{name}.{uuid.uuid4().hex}")
    make_folders(folder, umask)
    try:
        yield folder
        for entry in os.listdir(folder):
            if entry.startswith(".attempt-"):
                shutil.rmtree(os.path.join(folder, entry))
        if settings.marks_success:
            open(os.path.join(folder, "_SUCCESS"), "x").close()
        if umask is not None:
            for entry in os.listdir(folder):
                os.chmod(os.path.join(folder, entry), 0o666 & ~umask)
        if overwrites and os.path.isdir(target):
            for entry in sorted(os.listdir(folder), reverse=True):  # _SUCCESS comes last
                os.replace(os.path.join(folder, entry), os.path.join(target, entry))
        else:
            os.rename(folder, target)
    finally:
        shutil.rmtree(folder, ignore_errors=True)

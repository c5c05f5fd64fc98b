"""The files of RDDs in an object store. Only the engine can reach one, so they pass through DataFrames."""

from __future__ import annotations

import os
from typing import Any
from urllib.parse import unquote

from pyspark.sql.connect import functions as F

from firesteel.rdd import files

SCHEMES = "s3://", "s3a://"


def is_object(path: str | os.PathLike[str]) -> bool:
    return os.fspath(path).startswith(SCHEMES)


def read_text(context: Any, paths: str, **options: Any) -> Any:
    """The DataFrame of the files, folders and globs between commas."""
    with files.as_os_errors(paths):
        reader = context.sessions[0].read.option("recursiveFileLookup", context._file_settings.is_recursive)
        frame = reader.text(files.listed_paths(paths), **options)
        partition_columns = frame.columns[1:]
    if partition_columns:
        raise IsADirectoryError(f"Not a file: {paths}/{partition_columns[0]}=")
    return frame


def decoded(data: bytes, as_text: bool) -> str | bytes:
    return data.decode(errors="replace") if as_text else bytes(data)


def read_lines(context: Any, paths: str, as_text: bool) -> Any:
    lines = read_text(context, paths).select(F.col("value").cast("binary"))
    return lines.rdd.map(lambda row: decoded(row[0], as_text)).setName(paths)


def read_whole_text(context: Any, paths: str, as_text: bool) -> Any:
    texts = read_text(context, paths, wholetext=True).select(F.input_file_name(), F.col("value").cast("binary"))
    pairs = texts.rdd.map(lambda row: (decoded(unquote(row[0]).encode(), as_text), decoded(row[1], as_text)))
    return pairs.setName(paths)


def save_text(rdd: Any, path: str, compression: str, overwrites: bool) -> None:
    """Coalescing to as many partitions as there are gives each its own file, in order."""
    lines = rdd.map(lambda item: (item if isinstance(item, bytes) else str(item).encode(),))
    frame = rdd.ctx.sessions[0].createDataFrame(lines, "value binary").coalesce(max(rdd.getNumPartitions(), 1))
    writer = frame.select(F.col("value").cast("string")).write.mode("overwrite" if overwrites else "error")
    with files.as_os_errors(path):
        writer.text(path, compression=compression)

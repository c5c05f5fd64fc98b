"""The files that a job adds with --files, --py-files, addFile and addPyFile. The driver and the workers use it."""

import os
import sys
from collections.abc import Mapping


class SparkFiles:
    """The files of --files and addFile, in the job and in its functions."""

    _root_directory = ""

    @classmethod
    def get(cls, filename: str) -> str:
        return os.path.join(cls._root_directory, filename)

    @classmethod
    def getRootDirectory(cls) -> str:
        return cls._root_directory


def local_path(path: str) -> str:
    path = os.path.abspath(path.removeprefix("file://").removeprefix("file:"))
    if not os.path.exists(path):
        raise FileNotFoundError(f"File {path} does not exist")
    return path


def listed(settings: Mapping[str, str], key: str) -> list[str]:
    return [path for path in settings.get(key, "").split(",") if path]


def make_importable(path: str) -> None:
    entry = os.path.dirname(path) if path.endswith(".py") else path
    if entry not in sys.path:
        sys.path.insert(1, entry)

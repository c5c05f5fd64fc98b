"""Carries the driver's private folders (uploads, broadcasts, parallelized lists) to nodes that do not share its
temporary folder. Pickles name the files, so a copy has the path of its original."""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
import threading
from pathlib import Path
from typing import Any, NamedTuple

import ray

MARK = ".copy"


class Original(NamedTuple):
    folder: str
    version: int  # the time of its last change
    contents: Any  # an object reference


class Originals:
    """In the host."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.folders: set[str] = set()
        self.files: dict[str, Original] = {}
        self.reference: Any = None
        self.has_sent = False

    def add(self, folder: str) -> None:
        with self.lock:
            self.folders.add(folder)

    def manifest(self) -> Any:
        """A reference to the manifest of the files that there are now, or None."""

        with self.lock:
            files = {}
            for folder in self.folders:
                # The engine itself reads what is uploaded to cache/, and hides a file until it is complete.
                for path in Path(folder).rglob("[!.]*"):
                    with contextlib.suppress(FileNotFoundError):
                        if path.is_file() and path.parent != Path(folder, "cache"):
                            known, version = self.files.get(str(path)), path.stat().st_mtime_ns
                            if not known or known.version != version:
                                known = Original(folder, version, ray.put(path.read_bytes()))
                            files[str(path)] = known
            if files != self.files:
                self.files = files
                self.reference = ray.put({name: tuple(file) for name, file in files.items()}) if files else None
                self.has_sent = True
            return self.reference


def is_copy(folder: str) -> bool:
    """It is made if it is missing, which other workers of the node may be doing too."""
    if not os.path.exists(folder):
        os.makedirs(os.path.dirname(folder), exist_ok=True)
        made = tempfile.mkdtemp(dir=os.path.dirname(folder))
        Path(made, MARK).touch()
        try:
            os.rename(made, folder)
        except OSError:
            shutil.rmtree(made)
    return Path(folder, MARK).exists()


def update(manifest: dict[str, tuple[Any, ...]]) -> None:
    for name, fields in manifest.items():
        path, original = Path(name), Original(*fields)
        if is_copy(original.folder) and not (path.exists() and path.stat().st_mtime_ns == original.version):
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=original.folder, delete=False) as copy:
                copy.write(ray.get(original.contents))
            os.utime(copy.name, ns=(original.version, original.version))
            os.replace(copy.name, path)


def remove(folders: set[str]) -> None:
    for folder in folders:
        if Path(folder, MARK).exists():
            shutil.rmtree(folder, ignore_errors=True)

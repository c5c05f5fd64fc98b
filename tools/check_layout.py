"""Holds the layout: a folder of src includes only its own layer and those before it, and no folder is crowded."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# The folders of one entry may include each other.
LAYERS = [
    "base", "config", "io", "type", "value", "vector", "arrow", "record", "rdd", "function", "format", "table catalog",
    "plan", "eval", "sql", "analyze", "optimize", "worker", "exec", "cluster", "cache", "command session",
    "dataframe", "report", "api", "server", "connect", "cli",
]  # fmt: skip
RANKS = {folder: rank for rank, layer in enumerate(LAYERS) for folder in layer.split()}

MAX_SOURCE_FILES = 25
C_SUFFIXES = (".c", ".h", ".def")
SOURCE_SUFFIXES = (*C_SUFFIXES, ".py", ".sql", ".proto", ".java")
INCLUDE = re.compile(r'\s*#\s*include\s+"([^"/]+)/')


LINUX_ONLY = re.compile(
    r"\b(renameat2|syncfs|sync_file_range|statx|[gs]etxattr|sched_getaffinity|malloc_trim|accept4|pipe2|memrchr"
    r"|qsort_r|strerror_r|sigtimedwait|getrandom)\(|\b(SOCK_CLOEXEC|MSG_NOSIGNAL|F_OFD_\w+|FNM_EXTMATCH)\b|\"/(proc|sys)/"
)


def layer_faults(source: Path) -> Iterator[str]:
    for path in sorted(source.rglob("*")):
        if path.suffix not in C_SUFFIXES:
            continue
        folder = path.relative_to(source).parts[0]
        if folder not in RANKS:
            yield f"{path}: the folder {folder} has no place in the order of layers"
            continue
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            included = INCLUDE.match(line)
            if included and RANKS.get(included[1], 0) > RANKS[folder]:
                yield f"{path}:{number}: {folder} may not include {included[1]}"
            if LINUX_ONLY.search(line) and path.parent != source / "base" / "os":
                yield f"{path}:{number}: what only Linux has belongs in base/os"


def crowded_folders(root: Path) -> Iterator[str]:
    for folder in [root, *sorted(filter(Path.is_dir, root.rglob("*")))]:
        count = sum(path.suffix in SOURCE_SUFFIXES for path in folder.iterdir())
        if count > MAX_SOURCE_FILES:
            yield f"{folder} has {count} source files; split it into folders of at most {MAX_SOURCE_FILES}"


if __name__ == "__main__":
    faults = [*layer_faults(Path("src")), *crowded_folders(Path("src")), *crowded_folders(Path("tests"))]
    sys.exit("\n".join(faults) or None)

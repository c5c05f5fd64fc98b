"""Holds the layout: a folder of src includes only its own layer and those before it, and no folder is crowded."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = [
    "base", "config", "io", "type", "value", "vector", "arrow", "record", "rdd", "function", "format", "catalog",
    "table", "plan", "eval", "sql", "analyze", "optimize", "worker", "exec", "cluster", "incremental", "cache",
    "session", "command",
    "dataframe", "report", "api", "server", "connect", "cli",
]  # fmt: skip
RANKS = {folder: rank for rank, folder in enumerate(LAYERS)}

MAX_SOURCE_FILES = 25
C_SUFFIXES = (".c", ".h", ".def")
SOURCE_SUFFIXES = (*C_SUFFIXES, ".py", ".sql", ".proto", ".java")
INCLUDE = re.compile(r'\s*#\s*include\s+"([^"/]+)/')

# Every layer above sees a table only through its provider.
HIVE_INCLUDE = re.compile(r'\s*#\s*include\s+"table/hive/')

LINUX_ONLY = re.compile(
    r"\b(renameat2|syncfs|sync_file_range|statx|[gs]etxattr|sched_getaffinity|malloc_trim|accept4|pipe2|memrchr"
    r"|qsort_r|strerror_r|sigtimedwait|getrandom)\(|\b(SOCK_CLOEXEC|MSG_NOSIGNAL|F_OFD_\w+|FNM_EXTMATCH)\b|\"/(proc|sys)/"
)


def may_include_hive(path: Path, source: Path) -> bool:
    return path.is_relative_to(source / "table" / "hive") or path == source / "table" / "provider.c"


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
            if HIVE_INCLUDE.match(line) and not may_include_hive(path, source):
                yield f"{path}:{number}: only the list of providers may include table/hive"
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

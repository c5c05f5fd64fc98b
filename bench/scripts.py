"""Running statements on a warehouse that lasts from one run to the next."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from bench.job import Rows, Settings


def sql_command(settings: Settings) -> list[str]:
    return [str(settings.firesteel), "sql", "--master", f"local[{settings.threads}]"]


def run_script(command: list[str], folder: Path, statements: Sequence[str]) -> subprocess.CompletedProcess[str]:
    script = ";\n".join(statements)
    result = subprocess.run([*command, "-e", script], cwd=folder, capture_output=True, encoding="utf-8", check=False)
    if result.returncode != 0:
        raise RuntimeError(result.stderr.strip())
    return result


def rows_of(printed: str) -> Rows:
    return [line.split("\t") for line in printed.splitlines()]


def warehouse_folder(settings: Settings, name: str, *statements: str) -> Path:
    """A folder whose warehouse these statements make, when it is first needed."""
    folder = settings.data / name
    if not (folder / "done").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        run_script(sql_command(settings), folder, statements)
        (folder / "done").touch()
    return folder

"""Running statements on a warehouse that lasts from one run to the next."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from bench.job import Outcome, Rows, Settings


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


class LiveProcess:
    """A process that stays up, as a cache needs, and takes one statement at a time."""

    def __init__(self, command: list[str], folder: Path) -> None:
        self.printed = tempfile.TemporaryFile("w+", encoding="utf-8")  # noqa: SIM115
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, cwd=folder, stdin=pipe, stdout=self.printed, stderr=pipe, encoding="utf-8"
        )
        self.run("CLEAR CACHE")  # so that it has started

    def __enter__(self) -> "LiveProcess":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.process.communicate()
        self.printed.close()

    def run(self, statement: str) -> Outcome:
        assert self.process.stdin and self.process.stderr
        self.printed.seek(0)
        self.printed.truncate()
        start = time.perf_counter()
        print(f"{statement};", file=self.process.stdin, flush=True)
        messages = []
        for line in self.process.stderr:
            if line.startswith("Time taken"):
                seconds = time.perf_counter() - start
                self.printed.seek(0)
                return Outcome(seconds, rows_of(self.printed.read()))
            messages.append(line)
        raise RuntimeError("".join(messages).strip())


def warehouse_folder(settings: Settings, name: str, *statements: str) -> Path:
    """A folder whose warehouse these statements make, when it is first needed."""
    folder = settings.data / name
    if not (folder / "done").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        run_script(sql_command(settings), folder, statements)
        (folder / "done").touch()
    return folder

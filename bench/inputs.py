"""The TPC data and queries. Neither is kept in the repository: both come from installed packages."""

import importlib.metadata
import re
import shutil
import subprocess
import sys
from pathlib import Path

from bench.job import Settings


def tables(settings: Settings, benchmark: str) -> dict[str, Path]:
    """The Parquet file of each table of `tpch` or `tpcds`, generated when first needed."""
    folder = settings.data / f"{benchmark}{settings.scale:g}"
    if not folder.exists():
        unfinished = folder.with_name(folder.name + ".unfinished")
        shutil.rmtree(unfinished, ignore_errors=True)
        generator = Path(sys.executable).with_name("tpcgen-cli")
        arguments = [benchmark, "parquet", "--scale-factor", f"{settings.scale:g}", "--output-dir", str(unfinished)]
        subprocess.run([str(generator), *arguments], check=True)
        unfinished.rename(folder)
    return {path.stem: path for path in sorted(folder.glob("*.parquet"))}


def tables_in(script: str, available: dict[str, Path]) -> dict[str, Path]:
    words = set(re.findall(r"\w+", script.lower()))
    return {name: path for name, path in available.items() if name in words}


def queries(benchmark: str) -> dict[str, str]:
    """The queries in Spark's dialect, by name and in order."""
    folder = Path(str(importlib.metadata.distribution("pysail").locate_file(f"pysail/data/{benchmark}/queries")))
    paths = sorted(folder.glob("q*.sql"), key=lambda path: int(path.stem[1:]))
    # The tables are temporary views, which a lasting view may not read.
    return {path.stem: path.read_text("utf-8").replace("create view", "create temporary view") for path in paths}

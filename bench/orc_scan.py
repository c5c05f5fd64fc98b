"""A scan of every column of `lineitem` from an ORC file that pyarrow wrote, beside pyarrow."""

import time
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import orc

from bench.job import Job, Outcome, Settings, on_firesteel, spark_literal


def orc_copy(parquet: Path) -> Path:
    """Compressed as Spark compresses by default, and made when first needed."""
    path = parquet.with_suffix(".orc")
    if not path.exists():
        unfinished = path.with_suffix(".unfinished")
        table = pq.read_table(parquet)
        plain = [field.with_type(pa.string()) if field.type == pa.string_view() else field for field in table.schema]
        orc.write_table(table.cast(pa.schema(plain)), unfinished, compression="zstd", dictionary_key_size_threshold=0.8)
        unfinished.rename(path)
    return path


def orc_scan_job(parquet: Path) -> Job:
    """Both engines find the greatest value of each column, and only pyarrow's reading is timed."""
    path = orc_copy(parquet)

    def on_pyarrow(settings: Settings, _folder: Path) -> Outcome:
        pa.set_cpu_count(settings.threads)
        start = time.perf_counter()
        table = orc.read_table(path)
        seconds = time.perf_counter() - start
        return Outcome(seconds, [[pc.max(column).as_py() for column in table.columns]])

    greatest = ", ".join(f"max({name})" for name in pq.read_schema(parquet).names)
    view = f"CREATE TEMPORARY VIEW lineitem USING orc OPTIONS (path {spark_literal(path)});"
    return Job("orc_scan", on_firesteel(f"{view} SELECT {greatest} FROM lineitem", {}), on_pyarrow, "pyarrow")

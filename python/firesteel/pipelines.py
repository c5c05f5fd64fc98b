"""The Python half of `firesteel pipelines`: submits PySpark's own command for declarative pipelines as a job."""

import importlib.util
import sys
from pathlib import Path

from firesteel import classic, submit


def main() -> None:
    try:
        classic.check_client()
    except classic.MissingClient as error:
        sys.exit(f"firesteel: {error}")
    pyspark = importlib.util.find_spec("pyspark")  # not imported: the job does that, once it is pointed at Firesteel
    assert pyspark and pyspark.origin
    sys.argv.insert(1, str(Path(pyspark.origin).parent / "pipelines" / "cli.py"))
    submit.main()

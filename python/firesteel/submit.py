"""The Python half of `firesteel submit`: runs the job as `python JOB.py` would, with PySpark pointed at Firesteel."""

import os
import runpy
import sys
from types import TracebackType

from firesteel import atomic, classic, spark_files


def main() -> None:
    del sys.argv[0]
    job = sys.argv[0] = os.path.abspath(sys.argv[0].removeprefix("file://"))
    if job.endswith(".jar"):
        sys.exit(f"firesteel: {job} is a JVM program, and only Python jobs can run")
    if not os.path.exists(job):
        sys.exit(f"firesteel: file {job} does not exist")
    try:
        classic.install()
    except classic.MissingClient as error:
        sys.exit(f"firesteel: {error}")

    from firesteel import reuse, sessions

    sys.path[0] = os.path.dirname(job)
    sessions.launch_settings.setdefault("spark.app.name", os.path.basename(job))
    try:
        for path in spark_files.listed(sessions.launch_settings, "spark.submit.pyFiles"):
            spark_files.make_importable(spark_files.local_path(path))
    except FileNotFoundError as error:
        sys.exit(f"firesteel: {error}")

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        """From the job's own first frame on."""
        while trace and trace.tb_frame.f_code.co_filename != job:
            trace = trace.tb_next
        sys.__excepthook__(kind, error.with_traceback(trace), trace)

    sys.excepthook = report
    reuse.print_to_standard_error()
    with atomic.watching_job():
        runpy.run_path(job, run_name="__main__")

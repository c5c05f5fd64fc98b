"""Passes what each statement reused to the logger `firesteel.reuse`, and under `firesteel submit` prints it."""

import logging
import sys
from collections.abc import Iterable
from typing import Any

# As in src/connect/warnings.h.
METRIC = "firesteel.reuse"
MOST_LINES = 40

logger = logging.getLogger(METRIC)


class Printer(logging.Handler):
    """A job that loops could print thousands of lines, so only the first are printed, unless it asks for all."""

    def __init__(self) -> None:
        super().__init__()
        self.count = 0
        self.is_limited = True

    def emit(self, record: logging.LogRecord) -> None:
        self.count += 1
        if self.count <= MOST_LINES or not self.is_limited:
            line = record.getMessage()
        elif self.count == MOST_LINES + 1:
            line = 'Further reuse is not shown. See --report, or call sparkContext.setLogLevel("INFO").'
        else:
            return
        try:
            print(line, file=sys.stderr)
        except (OSError, ValueError):  # the statement has succeeded, whatever became of standard error
            self.handleError(record)


printer = Printer()


def print_to_standard_error() -> None:
    """And nowhere else: the job's own logging may go to standard output."""
    logger.addHandler(printer)
    logger.setLevel(logging.INFO)
    logger.propagate = False


def set_log_level(level: str) -> None:
    """One of Spark's, in capitals."""
    printer.is_limited = False
    printer.setLevel(logging.INFO if level in ("ALL", "TRACE", "DEBUG", "INFO") else logging.WARNING)


def log_from(client: Any) -> None:
    """It takes the metric out: toPandas() would leave it in the result's `attrs`, where it breaks to_parquet()."""
    build = client._build_observed_metrics

    def log_and_build(metrics: Iterable[Any]) -> Any:
        others = []
        for metric in metrics:
            if metric.name != METRIC or metric.plan_id != -1:
                others.append(metric)
                continue
            for value in metric.values:
                logger.info("%s", value.string)
        return build(others)

    client._build_observed_metrics = log_and_build

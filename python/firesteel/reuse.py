"""Passes what each statement reused to the logger `firesteel.reuse`, and under `firesteel submit` prints it."""

import logging
import sys
from collections.abc import Callable
from typing import Any

import grpc

# As in src/connect/warnings.h.
METRIC = __name__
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


class Responses:
    """A gRPC call without the metric, which toPandas() would leave in `attrs`, where it breaks to_parquet()."""

    def __init__(self, call: Any) -> None:
        self.call = call

    def __getattr__(self, name: str) -> Any:
        return getattr(self.call, name)

    def __iter__(self) -> "Responses":
        return self

    def __next__(self) -> Any:
        response = next(self.call)
        metrics = getattr(response, "observed_metrics", None)
        if metrics and (metrics[0].name, metrics[0].plan_id) == (METRIC, -1):
            for value in metrics.pop(0).values:
                logger.info("%s", value.string)
        return response


class Interceptor(grpc.UnaryStreamClientInterceptor):  # type: ignore[misc]
    def intercept_unary_stream(self, continuation: Callable[..., Any], details: Any, request: Any) -> Responses:
        return Responses(continuation(details, request))

"""Lets Spark Connect's client build deep expressions and wide DataFrames, in a time that is in proportion to them."""

import functools
import threading
from typing import Any

from pyspark.errors import utils
from pyspark.sql.connect import expressions, proto
from pyspark.sql.connect.dataframe import DataFrame

from firesteel import binding

# Protobuf nests 100 messages, and a level of an expression takes up to three.
LEVELS_IN_PIECE = 16
NESTING = (
    expressions.CallFunction,
    expressions.CastExpression,
    expressions.CommonInlineUserDefinedFunction,
    expressions.DropField,
    expressions.UnresolvedExtractValue,
    expressions.UnresolvedFunction,
    expressions.WithField,
)

Wrapper = binding.declare_fields("Wrapper", wrapped=(1001, "bytes"))  # as in src/connect/wire/expressions.proto


class Nesting(threading.local):
    level = 0


nesting = Nesting()


def in_pieces(to_plan: Any) -> Any:
    @functools.wraps(to_plan)
    def wrapping(self: Any, session: Any) -> Any:
        nesting.level += 1
        try:
            message = to_plan(self, session)
            if nesting.level % LEVELS_IN_PIECE:
                return message
        finally:
            nesting.level -= 1
        return proto.Expression.FromString(Wrapper(wrapped=message.SerializeToString()).SerializeToString())

    return wrapping


def checking_last_branch(initialize: Any) -> Any:
    """Each when() makes a new expression, which would check all of the earlier branches again."""

    def initialize_quickly(self: Any, branches: Any, else_value: Any) -> None:
        initialize(self, branches[-1:], else_value)
        self._branches = branches

    return initialize_quickly


def column_names(frame: DataFrame) -> list[str]:
    """Making Python's types of a schema costs many times as much as fetching it."""
    if frame._cached_schema is not None:
        return list(frame._cached_schema.names)
    if "_names" not in vars(frame):
        client = frame._session.client
        request = client._analyze_plan_request_with_metadata()
        request.schema.plan.CopyFrom(frame._plan.to_proto(client))
        try:
            response = client._stub.AnalyzePlan(request, metadata=client._builder.metadata())
        except Exception as error:
            client._handle_error(error)
        frame._names = [field.name for field in response.schema.schema.struct.fields]
    return list(frame._names)


def install() -> None:
    for kind in NESTING:
        kind.to_plan = in_pieces(kind.to_plan)
    expressions.CaseWhen.__init__ = checking_last_branch(expressions.CaseWhen.__init__)
    DataFrame.columns = property(column_names, doc=DataFrame.columns.__doc__)
    # As in classic PySpark. The client copies the whole schema for each use.
    DataFrame.schema = functools.cached_property(DataFrame.schema.fget)
    DataFrame.schema.__set_name__(DataFrame, "schema")
    # Or each operation on a Column walks the stack for its call site, which the engine has no use for.
    utils._enable_debugging_cache = False

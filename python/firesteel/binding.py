"""Makes a Spark Connect client bind each DataFrame when it is made, as classic PySpark does.

The new DataFrame is sent to the engine, which resolves it, so that a mistake raises at the call, and retains it until
it is garbage here. From then on its plan is only its id, so the next step costs the same however long the chain is.
"""

import collections
import functools
import sys
import threading
import weakref
from collections.abc import Callable
from typing import Any

from google.protobuf import descriptor_pb2, message_factory
from pyspark.errors import AnalysisException
from pyspark.sql.connect import proto
from pyspark.sql.connect.column import Column
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.expressions import Expression
from pyspark.sql.connect.plan import AsOfJoin, Join, LateralJoin, LogicalPlan, SetOperation

from firesteel import call_sites

# The values of Lifetime in src/connect/wire/relations.proto.
RETAIN, RETAINED = 1, 2

# DataFrames that the client makes only to collect them at once.
ACTIONS = {"show_string", "html_string", "tail", "cov", "corr", "approx_quantile", "catalog"}

# The latest are not released yet, because a column outlives its DataFrame in `a.select(a.where(...).name)`.
KEPT_GARBAGE = 8

garbage: "weakref.WeakKeyDictionary[Any, collections.deque[int]]" = weakref.WeakKeyDictionary()
sending = threading.local()


class OuterReference(Expression):  # type: ignore[misc]
    """Column.outer(): it may name a column of a query that this DataFrame is yet to become part of."""

    def __init__(self, inner: Expression) -> None:
        super().__init__()
        self.inner = inner

    def to_plan(self, session: Any) -> proto.Expression:
        sending.has_outer_reference = True
        return self.inner.to_plan(session)

    def __repr__(self) -> str:
        return repr(self.inner)


def declare_fields(name: str, **fields: tuple[int, str]) -> Any:
    """A message class. Each field has its number, and its type as a .proto file writes it."""
    message = descriptor_pb2.DescriptorProto(name=name)
    for own_name, (number, kind) in fields.items():
        label, _, kind = kind.upper().rpartition(" ")
        message.field.add(name=own_name, number=number, type=f"TYPE_{kind}", label=f"LABEL_{label or 'OPTIONAL'}")
    file = descriptor_pb2.FileDescriptorProto(name=f"{name}.proto", message_type=[message])
    return message_factory.GetMessages([file])[name]


# Those that relations.proto adds to RelationCommon.
OwnFields = declare_fields(
    "OwnFields",
    lifetime=(1001, "int32"),
    released=(1002, "repeated int64"),
    call_site=(1003, "string"),
    variable=(1004, "string"),
)


def add_own_fields(relation: proto.Relation, **fields: Any) -> None:
    """PySpark's classes do not know them, but keep and send any field that they have parsed."""
    relation.common.MergeFromString(OwnFields(**fields).SerializeToString())


def reference(plan_id: int, _client: Any) -> proto.Relation:
    relation = proto.Relation(common=proto.RelationCommon(plan_id=plan_id))
    add_own_fields(relation, lifetime=RETAINED, **getattr(sending, "cache_name", {}))
    return relation


def bind(plan: Any, client: Any) -> None:
    sending.has_outer_reference = False
    request = proto.Plan(root=plan.plan(client))
    if request.root.WhichOneof("rel_type") in ACTIONS:
        return
    dead = garbage[client]
    released = []
    while len(dead) > KEPT_GARBAGE:
        released.append(dead.popleft())
    add_own_fields(request.root, lifetime=RETAIN, released=released)
    try:
        client._analyze(method="is_streaming", plan=request)
    except AnalysisException as error:
        # An enclosing query can supply a missing column, but cannot settle an ambiguous one.
        if sending.has_outer_reference and not (error.getCondition() or "").startswith("AMBIGUOUS_"):
            return
        raise
    plan_id = request.root.common.plan_id
    plan.plan = functools.partial(reference, plan_id)
    weakref.finalize(plan, dead.append, plan_id).atexit = False


def defines_pipeline() -> bool:
    """A pipeline's DataFrames name datasets that do not exist yet, so nothing may ask the engine about them."""
    registry = sys.modules.get("pyspark.pipelines.graph_element_registry")
    return bool(registry and registry._graph_element_registry_context_var.get())


def with_cache_name(method: Callable[..., Any], returns_receiver: bool) -> Callable[..., Any]:
    """While the method runs, the DataFrame is sent with what the job calls its cache."""

    @functools.wraps(method)
    def named(*arguments: Any, **options: Any) -> Any:
        if hasattr(sending, "cache_name"):  # cache() calls persist()
            return method(*arguments, **options)
        sending.cache_name = call_sites.describe(sys._getframe(1), method.__name__, returns_receiver)
        try:
            return method(*arguments, **options)
        finally:
            del sending.cache_name

    return named


@functools.cache
def patch_classes() -> None:
    initialize = DataFrame.__init__

    def initialize_and_bind(self: DataFrame, plan: Any, session: Any) -> None:
        initialize(self, plan, session)
        if "plan" not in vars(plan) and session.client in garbage and not defines_pipeline():
            bind(plan, session.client)

    DataFrame.__init__ = initialize_and_bind
    for name in "cache", "persist", "checkpoint", "localCheckpoint":
        setattr(DataFrame, name, with_cache_name(getattr(DataFrame, name), name in ("cache", "persist")))
    Column.outer = lambda self: Column(OuterReference(self._expr))
    # Each action asks every step for its observations, and twice where a step reads a DataFrame twice.
    for step in (LogicalPlan, Join, AsOfJoin, LateralJoin, SetOperation):
        step.observations = functools.cached_property(step.observations.fget)
        step.observations.__set_name__(step, "observations")


def bind_early(client: Any) -> None:
    patch_classes()
    garbage[client] = collections.deque()

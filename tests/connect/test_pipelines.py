"""Declarative pipelines, defined and run through PySpark's own client."""

import contextlib
import gc
import itertools
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from connect_client import server_process
from pyspark import pipelines as dp
from pyspark.errors import PySparkException
from pyspark.pipelines.graph_element_registry import graph_element_registration_context
from pyspark.pipelines.spark_connect_graph_element_registry import SparkConnectGraphElementRegistry
from pyspark.pipelines.spark_connect_pipeline import create_dataflow_graph, start_run
from pyspark.sql import types as T
from pyspark.sql.connect import functions as F
from pyspark.sql.connect import proto
from pyspark.sql.connect.session import SparkSession

NUMBERS = itertools.count()
VIEW = "CREATE MATERIALIZED VIEW"


class Pipeline:
    def __init__(self, spark, database=None, settings=None):
        self.spark = spark
        self.id = create_dataflow_graph(spark, None, database, settings)
        self.registry = SparkConnectGraphElementRegistry(spark, self.id)
        self.events = []

    def defining(self):
        return graph_element_registration_context(self.registry)

    def view(self, name, query, decorator=dp.materialized_view, **options):
        with self.defining():
            decorator(name=name, **options)(query)
        return self

    def temporary(self, name, query, **options):
        return self.view(name, query, dp.temporary_view, **options)

    def sql(self, text):
        self.registry.register_sql(text, Path("views.sql"))
        return self

    def run(self, refresh=(), full=(), all_full=False, dry=False, storage="file:///unused"):
        self.events = []
        for result in start_run(self.spark, self.id, full, all_full, refresh, dry, storage):
            if "pipeline_event_result" in result:
                message = result["pipeline_event_result"].event.message
                self.events.append(message.replace(f"spark_catalog.{self.spark.database}.", ""))
        return self

    @property
    def completed(self):
        return [event.split()[1] for event in self.events if event.endswith("has COMPLETED.")]

    def reuse(self, name):
        (line,) = (event for event in self.events if event.startswith(f"Write to {self.spark.database}.{name}: "))
        return line.split(": ", 1)[1]


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    with server_process(tmp_path_factory.mktemp("server"), "--conf", "spark.sql.session.timeZone=UTC") as (_, number):
        yield number
    gc.collect()  # see connect()


def connect(port):
    """The client deadlocks if an old session is collected while it hands a reattachable call's release to its pool."""
    session = SparkSession(f"sc://localhost:{port}")
    session.client.disable_reattachable_execute()
    return session


@pytest.fixture
def spark(port):
    """A session in a database of its own, whose table `sales` has three days."""
    session = connect(port)
    session.database = f"db{next(NUMBERS)}"
    session.sql(f"CREATE DATABASE {session.database}")
    session.sql(f"USE {session.database}")
    session.sql("CREATE TABLE sales USING parquet PARTITIONED BY (day) AS SELECT id, int(id % 3) day FROM range(6)")
    yield session
    session.stop()


def rows(spark, query):
    return sorted(tuple(row) for row in spark.sql(query).collect())


def tables(spark):
    return [name for _, name, _ in rows(spark, "SHOW TABLES")]


@contextlib.contextmanager
def fails(condition, text=""):
    with pytest.raises(PySparkException) as raised:
        yield
    assert raised.value.getCondition() == condition and text in str(raised.value)


def chain(spark):
    """Each is defined before what it reads."""
    pipeline = Pipeline(spark)
    pipeline.view("total", lambda: spark.sql("SELECT sum(amount) AS amount FROM daily"))
    pipeline.view(
        "daily",
        lambda: spark.read.table("positive").groupBy("day").agg(F.sum("id").alias("amount")),
        partition_cols=["day"],
    )
    pipeline.temporary("positive", lambda: spark.table("copied").where("id > 0"))
    return pipeline.view("copied", lambda: spark.table("sales"), partition_cols=["day"])


# ---- Definitions.


def test_flows_run_after_what_they_read(spark):
    pipeline = chain(spark).run()
    assert pipeline.completed == ["copied", "daily", "total"]
    assert [event for event in pipeline.events if event.startswith("Flow total")] == [
        *(f"Flow total is {state}." for state in ("QUEUED", "PLANNING", "STARTING", "RUNNING")),
        "Flow total has COMPLETED.",
    ]
    assert pipeline.events[-1] == "Run is COMPLETED."
    assert rows(spark, "SELECT * FROM total") == [(15,)]
    assert tables(spark) == ["copied", "daily", "sales", "total"]


def test_a_dependency_is_found_wherever_a_table_can_be_named(spark):
    Pipeline(spark).view("base", lambda: spark.range(1)).run()
    spark.sql("CREATE VIEW outside AS SELECT id FROM base")
    pipeline = Pipeline(spark)
    pipeline.view("by_view", lambda: spark.table("outside"))
    pipeline.view("by_subquery", lambda: spark.sql(f"SELECT (SELECT max(id) FROM {spark.database}.BASE) AS id"))
    pipeline.view(
        "by_frame", lambda: spark.range(1).select(spark.table("base").select(F.max("id")).scalar().alias("id"))
    )
    pipeline.view("by_marker", lambda: spark.sql("SELECT * FROM IDENTIFIER(:name)", {"name": "base"}))
    pipeline.view("by_option", lambda: spark.read.option("mergeSchema", "true").table("base"))
    pipeline.view("own_name", lambda: spark.sql("WITH own_name AS (SELECT 7L AS id) SELECT * FROM own_name"))
    pipeline.view("base", lambda: spark.range(7, 8)).run()
    assert len(pipeline.completed) == 7
    assert [rows(spark, f"SELECT id FROM {name}") for name in pipeline.completed] == [[(7,)]] * 7


def test_a_dataframe_that_was_resolved_earlier_reads_the_new_dataset(spark):
    Pipeline(spark).view("base", lambda: spark.range(1)).run()
    early = spark.sql("SELECT * FROM base")
    assert early.count() == 1
    pipeline = Pipeline(spark).view("late", lambda: early.join(early.select("id"), "id"))
    pipeline.view("base", lambda: spark.range(2).withColumn("added", F.lit("a"))).run()
    assert rows(spark, "SELECT * FROM late") == [(0, "a"), (1, "a")]


def test_a_flow_keeps_a_checkpoint_that_its_client_has_released(spark, monkeypatch):
    monkeypatch.setattr(SparkSession, "active", lambda: spark)
    kept = spark.range(2).localCheckpoint()
    pipeline = Pipeline(spark).view("a", lambda: kept)
    release = {"remove_cached_remote_relation_command": {"relation": {"relation_id": kept._plan._relation_id}}}
    spark.client.execute_command(proto.Command(**release))
    pipeline.run()
    assert rows(spark, "SELECT * FROM a") == [(0,), (1,)]


def test_a_temporary_view_hides_a_table_only_in_its_pipeline(spark):
    pipeline = Pipeline(spark).temporary("sales", lambda: spark.table(f"{spark.database}.sales").where("day = 0"))
    pipeline.view("few", lambda: spark.sql("SELECT sales.id FROM sales")).run()
    assert rows(spark, "SELECT * FROM few") == [(0,), (3,)]
    assert spark.table("sales").count() == 6


def test_the_clauses_of_a_view_reach_its_table(spark):
    schema = T.StructType().add("day", "integer", metadata={"comment": "when"}).add("id", "long")
    pipeline = Pipeline(spark)
    pipeline.view("a", lambda: spark.table("sales"), schema=schema, format="json", cluster_by=["id"], comment="all")
    pipeline.view(
        "b", lambda: spark.table("a"), schema="id BIGINT, day INT", table_properties={"owner.team": "x"}
    ).run()
    described = rows(spark, "DESCRIBE EXTENDED a")
    assert {("day", "int", "when"), ("Provider", "json", ""), ("Comment", "all", "")} <= set(described)
    assert ("clusteringColumns", '[["id"]]') in rows(spark, "SHOW TBLPROPERTIES a")
    assert ("owner.team", "x") in rows(spark, "SHOW TBLPROPERTIES b")
    assert spark.table("a").columns == ["day", "id"]
    assert rows(spark, "SELECT * FROM b") == rows(spark, "SELECT * FROM sales")


def test_settings_hold_for_their_own_flows(spark):
    def epoch():
        return spark.sql("SELECT hour(timestamp_seconds(0)) AS hour")

    tokyo = {"spark.sql.session.timeZone": "Asia/Tokyo"}
    pipeline = Pipeline(spark, settings={"spark.sql.session.timeZone": "Europe/Paris"})
    pipeline.view("own", epoch, spark_conf=tokyo).view("spec", epoch)
    pipeline.temporary("plain", epoch).view("to_view", lambda: spark.table("plain"), spark_conf=tokyo)
    pipeline.temporary("set", lambda: spark.range(1), spark_conf=tokyo)
    pipeline.view("from_view", lambda: spark.table("set").selectExpr("hour(timestamp_seconds(id)) AS hour")).run()
    assert [spark.table(name).first().hour for name in ("own", "spec", "to_view", "from_view")] == [9, 1, 9, 9]
    assert epoch().first().hour == 0
    pipeline.view("both", lambda: spark.table("set"), spark_conf={"spark.sql.session.timeZone": "UTC"})
    with fails("DUPLICATE_FLOW_SQL_CONF"):
        pipeline.run()


def test_an_sql_file_has_its_own_settings_and_database(spark):
    other = f"{spark.database}_other"
    spark.sql(f"CREATE DATABASE {other}")
    pipeline = Pipeline(spark, settings={"least": "4"})
    pipeline.sql(f"""
        SET spark.sql.ansi.enabled = false; SET mark = x;
        {VIEW} marked AS SELECT n, '${{mark}};' AS mark, int('${{mark}}') AS number FROM large;  -- a comment;
        CREATE TEMPORARY VIEW large (n) AS SELECT id FROM sales WHERE id > ${{least}};
        USE SCHEMA {other};
        CREATE VIEW shown AS SELECT * FROM swapped;
        {VIEW} swapped (mark STRING, n BIGINT) AS SELECT n, mark FROM {spark.database}.marked
    """)
    pipeline.sql(f"{VIEW} counted AS SELECT count(*) AS n FROM {other}.shown").run()
    assert rows(spark, "SELECT * FROM marked") == [(5, "x;", None)]
    assert rows(spark, f"SELECT * FROM {other}.shown") == [("x;", 5)]
    assert rows(spark, "SELECT n, current_database() FROM counted") == [(1, spark.database)]
    assert spark.conf.get("spark.sql.ansi.enabled") == "true"
    assert pipeline.run().events[-1] == "Run is COMPLETED."


def test_a_view_from_sql_can_be_refreshed_without_its_pipeline(spark):
    Pipeline(spark).sql(f"{VIEW} b AS SELECT count(*) AS n FROM a; {VIEW} a AS SELECT id FROM sales").run()
    spark.sql("INSERT INTO sales VALUES (6, 0)")
    spark.sql("REFRESH MATERIALIZED VIEW b")
    assert rows(spark, "SELECT * FROM b") == [(7,)]


def test_a_pipeline_has_its_own_database(spark):
    other = f"{spark.database}_other"
    with fails("SCHEMA_NOT_FOUND"):
        Pipeline(spark, other)
    spark.sql(f"CREATE DATABASE {other}")
    spark.sql(f"CREATE TABLE {other}.sales USING parquet AS SELECT 9 AS id")
    Pipeline(spark, other).view("copied", lambda: spark.table("sales")).run()
    assert rows(spark, f"SELECT * FROM {other}.copied") == [(9,)]


# ---- Runs.


def test_a_second_run_computes_only_what_changed(spark):
    chain(spark).run()
    assert chain(spark).run().reuse("daily").startswith("reused 3 of 3")
    spark.sql("INSERT OVERWRITE sales PARTITION (day = 1) VALUES (100)")
    pipeline = chain(spark).run()
    assert [pipeline.reuse(name)[:13] for name in ("copied", "daily")] == ["reused 2 of 3"] * 2
    assert rows(spark, "SELECT * FROM total") == [(110,)]
    pipeline.run(refresh=["copied"], full=["daily"])
    assert pipeline.reuse("copied").startswith("reused 3 of 3") and pipeline.reuse("daily").startswith("computed all")
    assert pipeline.run(all_full=True).reuse("copied").startswith("computed all")


def test_a_selection_leaves_other_views_unless_they_are_needed_and_missing(spark):
    pipeline = chain(spark).run(refresh=["daily"])
    assert pipeline.completed == ["copied", "daily"] and "Flow 'total' is EXCLUDED." in pipeline.events
    spark.sql("INSERT INTO sales VALUES (100, 0)")
    assert pipeline.run(refresh=["total"], full=[f"{spark.database}.DAILY"]).completed == ["daily", "total"]
    assert rows(spark, "SELECT * FROM total") == [(15,)]
    with fails("PIPELINE_SELECTIONS_OVERLAP"):
        pipeline.run(refresh=["daily"], full=["daily"])
    with fails("PIPELINE_DATASET_NOT_FOUND", "`dayly`"):
        pipeline.run(refresh=["dayly"])


def test_a_dry_run_changes_nothing(spark):
    pipeline = chain(spark).sql("CREATE VIEW shown AS SELECT * FROM total")
    assert pipeline.run(dry=True).events == ["Run is COMPLETED."]
    assert tables(spark) == ["sales"]


def test_a_failed_flow_keeps_its_rows_and_stops_only_its_readers(spark):
    def define(divisor):
        pipeline = Pipeline(spark).view("first", lambda: spark.sql(f"SELECT 1 div ({divisor}) AS n FROM sales"))
        pipeline.temporary("between", lambda: spark.table("first")).view("last", lambda: spark.table("between"))
        return pipeline.view("apart", lambda: spark.range(1).select(F.lit(divisor).alias("divisor")))

    define("1").run()
    pipeline = define("day")
    with fails("DIVIDE_BY_ZERO", f"in the flow spark_catalog.{spark.database}.first, defined at {__file__}"):
        pipeline.run()
    assert any(event.startswith("Flow 'first' has FAILED.\nError: [DIVIDE_BY_ZERO]") for event in pipeline.events)
    assert "Flow 'last' SKIPPED due to upstream failure(s)." in pipeline.events
    assert rows(spark, "SELECT * FROM first") == rows(spark, "SELECT * FROM last") == [(1,)] * 6
    assert rows(spark, "SELECT * FROM apart") == [("day",)]


def test_a_run_takes_part_in_its_sessions_transaction(spark):
    pipeline = chain(spark).run()
    spark.sql("INSERT INTO sales VALUES (100, 0)")
    for ending, total in ("ROLLBACK", 15), ("COMMIT", 115):
        spark.sql("BEGIN TRANSACTION")
        pipeline.run()
        assert rows(spark, "SELECT * FROM total") == [(115,)]
        spark.sql(ending)
        assert rows(spark, "SELECT sum(id) FROM copied") == rows(spark, "SELECT * FROM total") == [(total,)]


def test_a_warning_is_an_event(spark):
    pipeline = Pipeline(spark).view("a", lambda: spark.read.option("mergeShema", "true").table("sales")).run()
    assert len([event for event in pipeline.events if event.startswith("Warning: ") and "mergeShema" in event]) == 1


def test_an_interrupted_run_leaves_the_views_that_it_has_not_finished(spark):
    Pipeline(spark).view("slow", lambda: spark.range(1)).run()
    pipeline = Pipeline(spark).view("slow", lambda: spark.range(1 << 60).where("hash(id) = 0 AND hash(id, 1) = 0"))
    pipeline.view("later", lambda: spark.range(1))
    with pytest.raises(PySparkException, match="CANCEL"):
        for result in start_run(spark, pipeline.id, [], False, [], False, "file:///unused"):
            if result["pipeline_event_result"].event.message.endswith("slow is RUNNING."):
                threading.Thread(target=spark.interruptAll).start()
    assert rows(spark, "SELECT * FROM slow") == [(0,)] and tables(spark) == ["sales", "slow"]


# ---- Mistakes.


@pytest.mark.parametrize(
    "text, condition, detail",
    [
        (f"{VIEW} a AS SELECT * FROM a", "PIPELINE_CIRCULAR_DEPENDENCY", "a reads"),
        (
            f"{VIEW} c AS TABLE a; {VIEW} a AS TABLE b; CREATE TEMPORARY VIEW b AS TABLE a",
            "PIPELINE_CIRCULAR_DEPENDENCY",
            "which reads",
        ),
        (f"\n{VIEW} a AS SELECT price FROM good", "UNRESOLVED_COLUMN.WITH_SUGGESTION", "views.sql, line 2"),
        ("CREATE TEMPORARY VIEW unread AS TABLE missing", "TABLE_OR_VIEW_NOT_FOUND", "in the flow unread"),
        (f"{VIEW} a PARTITIONED BY (city) AS TABLE good", "COLUMN_NOT_DEFINED_IN_TABLE", "`city`"),
        (f"{VIEW} a (id INT) AS TABLE good", "USER_SPECIFIED_AND_INFERRED_SCHEMA_NOT_COMPATIBLE", "INT"),
        (f"{VIEW} a (id BIGINT) AS TABLE sales", "USER_SPECIFIED_AND_INFERRED_SCHEMA_NOT_COMPATIBLE", "day"),
        (f"{VIEW} a USING nothing AS TABLE good", "DATA_SOURCE_NOT_FOUND", "nothing"),
        (f"{VIEW} nowhere.a AS TABLE good", "SCHEMA_NOT_FOUND", "nowhere"),
        (f"{VIEW} sales AS TABLE good", "TABLE_OR_VIEW_ALREADY_EXISTS", "not a materialized view"),
        ("CREATE VIEW sales AS TABLE good", "TABLE_OR_VIEW_ALREADY_EXISTS", "`sales`"),
        ("CREATE TEMPORARY VIEW t AS SELECT 1 n; CREATE VIEW v AS TABLE t", "INVALID_TEMP_OBJ_REFERENCE", "`t`"),
        (f"{VIEW} GOOD AS SELECT 1 n", "PIPELINE_DUPLICATE_IDENTIFIERS.OUTPUT", __file__),
        (f"{VIEW} a AS SELECT '${{unset}}' n", "UNSET_SUBSTITUTION_VARIABLE", "unset"),
        ("SET a = 1;\n\nDROP TABLE sales", "PIPELINE_SQL_GRAPH_ELEMENT_REGISTRATION_ERROR", "views.sql, line 3"),
        ("CREATE STREAMING TABLE a AS SELECT * FROM STREAM sales", "NOT_IMPLEMENTED", "STREAMING TABLE"),
        ("CREATE FLOW f AS INSERT INTO good BY NAME SELECT 1 id", "NOT_IMPLEMENTED", "append flows"),
    ],
)
def test_a_mistake_stops_the_run_before_anything_changes(spark, text, condition, detail):
    with fails(condition, detail):
        Pipeline(spark).view("good", lambda: spark.range(1)).sql(text).run()
    assert tables(spark) == ["sales"]


def test_every_unresolved_flow_is_reported(spark):
    pipeline = Pipeline(spark).sql(
        f"{VIEW} c AS TABLE a; {VIEW} a AS TABLE x; {VIEW} b AS TABLE y; {VIEW} d AS TABLE a"
    )
    with fails("TABLE_OR_VIEW_NOT_FOUND", "`x`"):
        pipeline.run(dry=True)
    assert sorted(event.split("\n")[0] for event in pipeline.events) == [
        "Failed to resolve flow due to upstream failure: 'c'.",
        "Failed to resolve flow due to upstream failure: 'd'.",
        "Failed to resolve flow: 'a'.",
        "Failed to resolve flow: 'b'.",
    ]


def test_streams_and_sinks_are_refused(spark):
    pipeline = Pipeline(spark).view("a", lambda: spark.range(1))
    with pipeline.defining():
        with fails("NOT_IMPLEMENTED", "streaming tables"):
            dp.create_streaming_table("b")
        with fails("NOT_IMPLEMENTED", "sinks"):
            dp.create_sink("b", "console")
        with fails("NOT_IMPLEMENTED", "append flows"):
            dp.append_flow(target="a", name="more")(lambda: spark.range(1))
    with fails("NOT_IMPLEMENTED", "streaming"):
        pipeline.view("b", lambda: spark.readStream.table("sales")).run()
    assert tables(spark) == ["sales"]


def test_a_definition_cannot_change_anything(spark):
    for command in "DROP TABLE sales", "WITH t AS (SELECT 1, 1) INSERT INTO sales TABLE t", "SET a = b":
        with fails("UNSUPPORTED_PIPELINE_SPARK_SQL_COMMAND"):
            Pipeline(spark).view(f"a{next(NUMBERS)}", lambda command=command: spark.sql(command))
    Pipeline(spark).view("listed", lambda: spark.sql("SHOW TABLES").select("tableName")).run()
    assert rows(spark, "SELECT * FROM listed") == [("sales",)] and spark.table("sales").count() == 6


def test_a_run_needs_a_view_a_flow_for_each_and_a_storage(spark):
    pipeline = Pipeline(spark).temporary("t", lambda: spark.range(1))
    with fails("RUN_EMPTY_PIPELINE"):
        pipeline.run()
    with fails("PIPELINE_STORAGE_ROOT_INVALID"):
        pipeline.view("a", lambda: spark.range(1)).run(storage="relative/folder")
    with pytest.raises(PySparkException):
        pipeline.view("b", lambda: spark.range(1), spark_conf={"spark.sql.ansi.enabled": "perhaps"})
    with fails("PIPELINE_DATASET_WITHOUT_FLOW", "`b`"):
        pipeline.run()


def test_without_strictness_a_plain_table_is_replaced_as_in_spark(spark):
    spark.conf.set("spark.firesteel.strict", "false")
    Pipeline(spark).view("sales", lambda: spark.range(1)).run(refresh=["sales", "unknown"])
    assert rows(spark, "SELECT * FROM sales") == [(0,)]


def test_a_pipeline_belongs_to_its_session_until_it_is_dropped(spark, port):
    pipeline = Pipeline(spark).view("a", lambda: spark.range(1))
    drop = proto.Command(pipeline_command={"drop_dataflow_graph": {"dataflow_graph_id": pipeline.id}})
    other = connect(port)
    with fails("DATAFLOW_GRAPH_NOT_FOUND"):
        other.client.execute_command(drop)
    other.stop()
    spark.client.execute_command(drop)
    with fails("DATAFLOW_GRAPH_NOT_FOUND"):
        pipeline.run()


# ---- The commands.


def test_pysparks_command_runs_its_sample_on_a_server(spark, port, tmp_path):
    from pyspark.pipelines import init_cli

    (tmp_path / "a.py").write_text(init_cli.PYTHON_EXAMPLE)
    (tmp_path / "b.sql").write_text(init_cli.SQL_EXAMPLE)
    libraries = "[{glob: {include: b.sql}}, {glob: {include: a.py}}]"
    spec = f"{{name: sample, storage: 'file:///unused', database: {spark.database}, libraries: {libraries}}}"
    (tmp_path / "spark-pipeline.yml").write_text(spec)
    result = subprocess.run(
        [sys.executable, Path(init_cli.__file__).with_name("cli.py"), "run"],
        cwd=tmp_path,
        env=os.environ | {"SPARK_REMOTE": f"sc://localhost:{port}"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == 0 and result.stdout.endswith("Run is COMPLETED.\n"), result.stderr
    assert spark.table("example_sql_materialized_view").count() == 5


def test_firesteel_pipelines_runs_the_example_with_no_server(firesteel):
    spec = Path(__file__).parents[2] / "examples" / "pipeline" / "spark-pipeline.yml"
    environment = os.environ | {"PYSPARK_PYTHON": sys.executable, "PYTHONDONTWRITEBYTECODE": "1"}
    warehouse = "--conf", "spark.sql.warehouse.dir=lake"
    result = firesteel.run("pipelines", *warehouse, "run", "--spec", spec, env=environment)
    assert result.returncode == 0, result.stderr
    assert firesteel.sql("SELECT * FROM best_day", *warehouse) == ["2026-01-07\t5200"]

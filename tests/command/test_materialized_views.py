"""Materialized views between processes, as other engines see them, and through PySpark."""

import json
import sqlite3
from contextlib import closing

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.errors import AnalysisException
from s3_fixtures import client, s3  # noqa: F401
from s3_servers import MemoryStore

SALES = "CREATE TABLE sales USING parquet PARTITIONED BY (day) AS SELECT id AS n, int(id % 3) AS day FROM range(9)"
DAILY = "MATERIALIZED VIEW daily PARTITIONED BY (day) AS SELECT day, sum(n) AS total FROM sales GROUP BY day"
OVERALL = "MATERIALIZED VIEW overall AS SELECT sum(total) AS total FROM daily"
BOTH = f"{SALES}; CREATE {DAILY}; CREATE {OVERALL}"
CHANGE_DAY = "INSERT OVERWRITE sales PARTITION (day = 1) VALUES (100)"


@pytest.fixture
def store():
    return MemoryStore()


def totals(firesteel):
    rows = pq.read_table(firesteel.warehouse / "daily").to_pylist()
    return {row["day"]: row["total"] for row in rows}


def rewritten_days(firesteel, statements):
    def files():
        return set((firesteel.warehouse / "daily").glob("*/*.parquet"))

    before = files()
    firesteel.sql(statements)
    return sorted({path.parent.name for path in files() - before})


def edit_definition(firesteel, name, edit):
    """Changes the catalog's entry as another engine would."""
    with closing(sqlite3.connect(firesteel.warehouse / "_firesteel_catalog.db")) as catalog, catalog:
        definition = json.loads(catalog.execute("SELECT definition FROM tables WHERE name = ?", [name]).fetchone()[0])
        edit(definition)
        catalog.execute("UPDATE tables SET definition = ? WHERE name = ?", [json.dumps(definition), name])


def test_another_process_refreshes_it_and_another_engine_reads_it(firesteel):
    firesteel.sql(f"{BOTH}; {CHANGE_DAY}")
    assert totals(firesteel) == {0: 9, 1: 12, 2: 15}
    assert firesteel.sql("REFRESH MATERIALIZED VIEW overall; TABLE overall") == ["124"]
    assert totals(firesteel) == {0: 9, 1: 100, 2: 15}


def test_a_view_that_loses_all_rows_keeps_a_file_with_its_columns(firesteel):
    firesteel.sql(
        f"{SALES}; CREATE MATERIALIZED VIEW v AS TABLE sales; TRUNCATE TABLE sales; REFRESH MATERIALIZED VIEW v"
    )
    table = pq.read_table(firesteel.warehouse / "v")
    assert (table.column_names, table.num_rows) == (["n", "day"], 0)


def test_a_refresh_that_fails_names_the_view_and_leaves_its_rows(firesteel):
    firesteel.sql(f"{SALES}; CREATE MATERIALIZED VIEW shares AS SELECT 1 / (n - 100) AS share FROM sales")
    firesteel.sql(f"CREATE MATERIALIZED VIEW counted AS SELECT count(*) FROM shares; {CHANGE_DAY}")
    message = firesteel.error("REFRESH MATERIALIZED VIEW counted")
    assert "DIVIDE_BY_ZERO" in message and "`shares`" in message
    assert firesteel.sql("SELECT count(*) FROM shares; TABLE counted") == ["9", "9"]


def test_no_setting_about_overwrites_stops_a_refresh(firesteel):
    firesteel.sql(
        f"{BOTH}; {CHANGE_DAY}; SET spark.sql.partitionOverwriteMode=dynamic; REFRESH MATERIALIZED VIEW daily"
    )
    assert totals(firesteel)[1] == 100


def test_an_option_that_asks_for_a_dynamic_overwrite_is_refused(firesteel):
    statement = "CREATE MATERIALIZED VIEW v USING parquet OPTIONS (partitionOverwriteMode 'dynamic') AS SELECT 1 AS a"
    assert "partitionOverwriteMode" in firesteel.error(statement)


def test_a_long_query_is_stored_in_parts_that_any_metastore_takes(firesteel):
    text = "é\\'" * 3000
    firesteel.sql(f"CREATE MATERIALIZED VIEW v AS SELECT length('{text}') AS n")
    assert firesteel.sql("REFRESH MATERIALIZED VIEW v FULL; TABLE v") == ["6000"]
    sizes = []
    edit_definition(
        firesteel, "v", lambda table: sizes.extend(len(part.encode()) for part in table["properties"].values())
    )
    assert len(sizes) > 3 and max(sizes) <= 4000


@pytest.mark.parametrize(
    "edit",
    [
        pytest.param(lambda table: table["properties"].pop("firesteel_materialized_view_0"), id="lost part"),
        pytest.param(lambda table: table["properties"].update(firesteel_materialized_view_0="{"), id="cut part"),
        pytest.param(lambda table: table["properties"].update(firesteel_materialized_view="x"), id="bad count"),
        pytest.param(lambda table: table["columns"]["fields"][0].update(name="other"), id="renamed column"),
    ],
)
def test_a_view_that_another_program_altered_can_only_be_replaced(firesteel, edit):
    firesteel.sql(BOTH)
    edit_definition(firesteel, "daily", edit)
    assert "MATERIALIZED_VIEW_NOT_REFRESHABLE.ALTERED" in firesteel.error("REFRESH MATERIALIZED VIEW daily")
    statements = f"CREATE OR REPLACE {DAILY}; {CHANGE_DAY}; REFRESH MATERIALIZED VIEW overall; TABLE overall"
    assert firesteel.sql(statements) == ["124"]


@pytest.mark.parametrize("storage", ["USING csv OPTIONS (sep '|')", "STORED AS TEXTFILE"])
def test_show_create_makes_the_same_view_again(firesteel, storage):
    clauses = "PARTITIONED BY (day) CLUSTERED BY (m) INTO 2 BUCKETS COMMENT 'it''s' TBLPROPERTIES (a = 'b')"
    firesteel.sql(
        f"{SALES}; CREATE MATERIALIZED VIEW v (day, m COMMENT 'x') {storage} {clauses} AS SELECT day, n FROM sales"
    )
    shown, rows = firesteel.sql("SHOW CREATE TABLE v"), sorted(firesteel.sql("TABLE v"))
    firesteel.sql("DROP MATERIALIZED VIEW v;" + "\n".join(shown))
    assert firesteel.sql("SHOW CREATE TABLE v") == shown
    assert sorted(firesteel.sql("REFRESH MATERIALIZED VIEW v; TABLE v")) == rows


def test_describe_shows_the_query_and_not_the_properties_that_hold_it(firesteel):
    lines = firesteel.sql("CREATE MATERIALIZED VIEW v AS SELECT 1 AS a; DESCRIBE EXTENDED v")
    details = {line.split("\t")[0].strip(): line.split("\t")[1].strip() for line in lines}
    assert (details["Materialized View"], details["View Text"]) == ("true", "SELECT 1 AS a")
    assert "Table Properties" not in details


def test_a_secret_in_the_query_is_not_shown(firesteel):
    firesteel.sql("CREATE MATERIALIZED VIEW v AS SELECT aes_encrypt('a', 'sixteen byte key') AS a")
    shown = "\n".join(firesteel.sql("DESCRIBE EXTENDED v; SHOW CREATE TABLE v; SHOW TBLPROPERTIES v"))
    assert "aes_encrypt" in shown and "sixteen" not in shown


def test_files_at_a_location_are_replaced_only_if_they_are_the_views_own(firesteel):
    own, taken = firesteel.folder / "own", firesteel.folder / "taken"
    taken.mkdir()
    pq.write_table(pa.table({"a": [7]}), taken / "mine.parquet")
    create = "CREATE OR REPLACE MATERIALIZED VIEW v LOCATION '{}' AS SELECT {} AS a".format
    assert "ALREADY_EXISTS" in firesteel.error(create(taken, 1))
    firesteel.sql(f"{create(own, 1)}; {create(own, 2)}")
    assert "ALREADY_EXISTS" in firesteel.error(create(taken, 3))
    firesteel.sql("DROP MATERIALIZED VIEW v")
    assert [pq.read_table(folder)["a"].to_pylist() for folder in (own, taken)] == [[2], [7]]


def test_a_managed_view_is_not_moved_away_from_its_files(firesteel):
    firesteel.sql("CREATE MATERIALIZED VIEW v AS SELECT 1 AS a")
    assert "Drop it first" in firesteel.error("CREATE OR REPLACE MATERIALIZED VIEW v LOCATION 'x' AS SELECT 1 AS a")


def test_it_is_refreshed_in_an_object_store(client):  # noqa: F811
    client.sql(f"{BOTH}; {CHANGE_DAY}; ALTER TABLE sales DROP PARTITION (day = 2)")
    assert client.sql("REFRESH MATERIALIZED VIEW overall; TABLE overall") == ["109"]
    assert not client.s3.paths("wh/daily/day=2/")


def test_pyspark_lists_it_as_a_table_and_cannot_write_it(spark):
    spark.sql("CREATE MATERIALIZED VIEW v COMMENT 'kept' AS SELECT id FROM range(2)")
    listed = spark.catalog.getTable("v")
    assert (listed.tableType, listed.description) == ("MANAGED", "kept")
    assert [tuple(row) for row in spark.sql("SHOW MATERIALIZED VIEWS").collect()] == [("default", "v")]
    frame = spark.range(5)
    for write in (
        lambda: frame.write.mode("overwrite").saveAsTable("v"),
        lambda: frame.write.mode("append").saveAsTable("v"),
        lambda: frame.write.insertInto("v"),
        lambda: frame.writeTo("v").createOrReplace(),
        lambda: frame.writeTo("v").overwrite(frame.id > 0),
        lambda: frame.writeTo("v").overwritePartitions(),
    ):
        with pytest.raises(AnalysisException, match="is a materialized view"):
            write()
    assert spark.table("v").count() == 2


# What a refresh reuses.

reuses = pytest.mark.not_under("incremental", reason="it counts what is computed again")


@reuses
def test_the_first_refresh_writes_only_the_partition_that_changed(firesteel):
    firesteel.sql(BOTH)
    assert rewritten_days(firesteel, "REFRESH MATERIALIZED VIEW daily") == []
    assert rewritten_days(firesteel, f"{CHANGE_DAY}; REFRESH MATERIALIZED VIEW overall") == ["day=1"]
    assert totals(firesteel) == {0: 9, 1: 100, 2: 15}


@reuses
@pytest.mark.parametrize(
    "statement",
    [
        "CREATE DATABASE other; USE other; REFRESH MATERIALIZED VIEW default.daily",
        f"CREATE OR REPLACE {DAILY}",
    ],
)
def test_an_unchanged_definition_is_reused_by_any_route(firesteel, statement):
    firesteel.sql(f"{BOTH}; {CHANGE_DAY}")
    assert rewritten_days(firesteel, statement) == ["day=1"]


@reuses
def test_a_replaced_view_is_refreshed_from_what_its_replacement_wrote(firesteel):
    firesteel.sql(f"{BOTH}; CREATE OR REPLACE {DAILY.replace('sum', 'max')}; {CHANGE_DAY}")
    assert rewritten_days(firesteel, "REFRESH MATERIALIZED VIEW daily") == ["day=1"]
    assert totals(firesteel) == {0: 6, 1: 100, 2: 8}


def test_a_full_refresh_reuses_nothing_of_the_views_that_it_reads(firesteel):
    firesteel.sql(BOTH)
    assert rewritten_days(firesteel, "REFRESH MATERIALIZED VIEW overall FULL") == ["day=0", "day=1", "day=2"]


def test_a_refresh_undoes_what_another_program_did_to_its_files(firesteel):
    firesteel.sql(BOTH)
    pq.write_table(pa.table({"total": [1]}), firesteel.warehouse / "daily" / "day=2" / "added.parquet")
    next((firesteel.warehouse / "daily" / "day=0").glob("*.parquet")).unlink()
    assert firesteel.sql("REFRESH MATERIALIZED VIEW overall; TABLE overall") == ["36"]
    assert totals(firesteel) == {0: 9, 1: 12, 2: 15}


def test_a_refresh_follows_a_plain_view_that_was_redefined(firesteel):
    firesteel.sql(f"{SALES}; CREATE VIEW some AS TABLE sales; CREATE {DAILY.replace('sales', 'some')}")
    firesteel.sql("ALTER VIEW some AS SELECT * FROM sales WHERE n > 6; REFRESH MATERIALIZED VIEW daily")
    assert totals(firesteel) == {1: 7, 2: 8}


@reuses
def test_explain_shows_each_write_of_a_refresh_and_makes_none(firesteel):
    firesteel.sql(f"{BOTH}; {CHANGE_DAY}")
    lines = firesteel.sql("EXPLAIN REFRESH MATERIALIZED VIEW overall")
    writes = [line for line in lines if line.startswith("Overwrite")]
    assert writes == ["Overwrite default.daily as parquet", "Overwrite default.overall as parquet"]
    assert "2 of 3 partitions" in "\n".join(lines)
    assert totals(firesteel)[1] == 12


def test_explain_of_create_makes_no_view(firesteel):
    assert "Create default.daily as parquet" in firesteel.sql(f"{SALES}; EXPLAIN CREATE {DAILY}")
    assert firesteel.sql("SHOW MATERIALIZED VIEWS") == []


# Transactions and undo.


@pytest.mark.parametrize(("end", "total", "day_total"), [("ROLLBACK", "36", 12), ("COMMIT", "124", 100)])
def test_a_transaction_refreshes_all_views_or_none(firesteel, end, total, day_total):
    firesteel.sql(BOTH)
    statements = f"BEGIN TRANSACTION; {CHANGE_DAY}; REFRESH MATERIALIZED VIEW overall; TABLE overall; {end}"
    assert firesteel.sql(f"{statements}; TABLE overall") == ["124", total]
    assert totals(firesteel)[1] == day_total
    assert firesteel.sql("REFRESH MATERIALIZED VIEW overall; TABLE overall") == [total]


def test_an_earlier_version_is_read_but_not_restored(firesteel):
    firesteel.sql(f"{BOTH}; {CHANGE_DAY}; REFRESH MATERIALIZED VIEW overall")
    first = min(int(line.split("\t")[0]) for line in firesteel.sql("DESCRIBE HISTORY overall"))
    assert firesteel.sql(f"SELECT * FROM overall VERSION AS OF {first}") == ["36"]
    assert "is a materialized view" in firesteel.error(f"RESTORE TABLE overall TO VERSION AS OF {first}")


def test_reading_an_earlier_version_of_a_view_does_not_refresh_it(firesteel):
    firesteel.sql(f"{BOTH}; CREATE MATERIALIZED VIEW at_first AS SELECT * FROM overall VERSION AS OF 0; {CHANGE_DAY}")
    assert firesteel.sql("REFRESH MATERIALIZED VIEW at_first; TABLE at_first; TABLE overall") == ["36", "36"]

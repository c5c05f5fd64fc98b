"""Databases, tables, partitions and functions in a metastore: the answers, the records, and the calls that are made."""

import json
from pathlib import Path

import pytest
from memory_metastore import (
    PARAMETERS,
    PARTITION_KEYS,
    PARTITION_PARAMETERS,
    STORAGE,
    STORAGE_LOCATION,
    TABLE_TYPE,
    MemoryMetastore,
    serving,
)
from sql_script import differences

SCRIPTS = Path(__file__).parents[1] / "sql"
DAYS = "CREATE TABLE t USING parquet PARTITIONED BY (day) AS SELECT id AS v, int(id) AS day FROM range(12)"
COLUMNS, SERDE = 1, 7


@pytest.fixture
def metastore(firesteel):
    store = MemoryMetastore(firesteel.warehouse)
    with serving(store) as uri:
        store.setting = f"hive.metastore.uris={uri}"
        yield store


@pytest.fixture
def sql(firesteel, metastore):
    return lambda statements, *arguments: firesteel.sql(statements, "--conf", metastore.setting, *arguments)


@pytest.fixture
def error(firesteel, metastore):
    return lambda statements: firesteel.error(statements, "--conf", metastore.setting)


def arguments_of(metastore, method):
    return [call[1:] for call in metastore.calls if call[0] == method]


@pytest.mark.parametrize(
    "script",
    [
        "commands/alter_table",
        "commands/analyze",
        "commands/create_table",
        "commands/databases",
        "commands/insert",
        "commands/materialized_views",
        "commands/overwrite",
        "commands/partitions",
        "commands/row_changes",
        "commands/time_travel",
        "commands/view_schemas",
        "commands/views",
        "formats/orc_tables",
        "formats/text_tables",
        "query/defaults",
        "query/sized_strings",
        "query/sql_functions",
    ],
)
def test_statements_give_sparks_answers(metastore, script):
    found = differences(SCRIPTS / f"{script}.sql", [metastore.setting])
    assert not found, "\n".join(found)
    assert metastore.calls


def test_a_parquet_table_is_recorded_for_both_spark_and_hive(sql, metastore, firesteel):
    sql("CREATE TABLE T (Id INT, Code CHAR(2), Day DATE) USING parquet PARTITIONED BY (Day) COMMENT 'ours'")
    table = metastore.tables["default", "t"]
    assert table[TABLE_TYPE] == "MANAGED_TABLE"
    assert table[STORAGE][STORAGE_LOCATION] == f"file:{firesteel.warehouse}/t"
    assert [(column[1], column[2]) for column in table[STORAGE][COLUMNS]] == [("id", "int"), ("code", "char(2)")]
    assert [(column[1], column[2]) for column in table[PARTITION_KEYS]] == [("day", "date")]
    parameters = table[PARAMETERS]
    assert (parameters["spark.sql.sources.provider"], parameters["comment"]) == ("parquet", "ours")
    schema = json.loads(parameters["spark.sql.sources.schema"])
    assert [field["name"] for field in schema["fields"]] == ["Id", "Code", "Day"]


def test_a_csv_table_hides_its_columns_from_hive_and_keeps_its_options(sql, metastore):
    sql("CREATE TABLE t (a INT, b STRING) USING csv OPTIONS (sep '|'); INSERT INTO t VALUES (1, 'x,y')")
    storage = metastore.tables["default", "t"][STORAGE]
    assert [(column[1], column[2]) for column in storage[COLUMNS]] == [("col", "array<string>")]
    assert storage[SERDE][3]["sep"] == "|"
    assert sql("SELECT * FROM t") == ["1\tx,y"]


def test_a_wide_schema_is_stored_in_parts_that_hive_can_hold(sql, metastore):
    names = [f"größe_{number}" for number in range(300)]
    sql(f"CREATE TABLE t ({', '.join(f'`{name}` INT' for name in names)}) USING parquet")
    assert max(map(len, metastore.tables["default", "t"][PARAMETERS].values())) <= 4000
    assert sql("SHOW COLUMNS IN t") == names


def test_altering_a_table_keeps_what_other_programs_recorded(sql, metastore):
    sql("CREATE TABLE t (a INT) STORED AS PARQUET")
    metastore.tables["default", "t"][PARAMETERS]["theirs"] = "kept"
    metastore.tables["default", "t"][6] = 30  # the retention, which Firesteel does not read
    sql("ALTER TABLE t ADD COLUMNS (b INT); ALTER TABLE t SET TBLPROPERTIES (ours = 'new')")
    table = metastore.tables["default", "t"]
    assert (table[PARAMETERS]["theirs"], table[PARAMETERS]["ours"], table[6]) == ("kept", "new", 30)


def test_a_comparison_of_a_partition_column_is_sent_as_a_filter(sql, metastore):
    sql(DAYS)
    metastore.calls.clear()
    assert sql("SELECT sum(v) FROM t WHERE day > 9") == ["21"]
    assert {call[2] for call in arguments_of(metastore, "get_partitions_by_filter")} == {"(day > 9)"}
    assert not arguments_of(metastore, "get_partition_names")


def test_another_condition_fetches_only_the_partitions_whose_names_match(sql, metastore):
    sql(DAYS)
    metastore.calls.clear()
    assert sql("SELECT sum(v) FROM t WHERE day % 10 = 1") == ["12"]
    fetched = {name for call in arguments_of(metastore, "get_partitions_by_names") for name in call[2]}
    assert fetched == {"day=1", "day=11"}


def test_a_refused_filter_falls_back_to_names(sql, metastore):
    sql(DAYS)
    metastore.refused.add("get_partitions_by_filter")
    assert sql("SELECT sum(v) FROM t WHERE day > 9") == ["21"]


def test_a_result_larger_than_a_batch_is_fetched_in_batches(sql, metastore):
    sql(DAYS)
    metastore.calls.clear()
    assert sql("SELECT sum(v) FROM t WHERE day > 0", "--conf", "hive.metastore.batch.retrieve.max=4") == ["66"]
    assert max(len(call[2]) for call in arguments_of(metastore, "get_partitions_by_names")) == 4


def test_a_write_removes_the_statistics_of_the_table_and_of_the_partitions_that_it_changes(sql, metastore):
    sql(DAYS)
    partitions = metastore.partitions["default", "t"]
    metastore.tables["default", "t"][PARAMETERS]["numRows"] = "12"
    for partition in partitions.values():
        partition[PARTITION_PARAMETERS]["numRows"] = "1"
    sql("INSERT INTO t VALUES (100, 3)")
    assert "numRows" not in metastore.tables["default", "t"][PARAMETERS]
    assert [day for (day,), record in partitions.items() if "numRows" not in record[PARTITION_PARAMETERS]] == ["3"]


def test_a_write_whose_partition_is_refused_changes_no_row(sql, error, metastore):
    sql(DAYS)
    metastore.refused.add("add_partitions_req")
    assert "METASTORE_REFUSED" in error("INSERT OVERWRITE t VALUES (100, 3), (100, 50)")
    assert sql("SELECT count(*), sum(v) FROM t") == ["12\t66"]


@pytest.mark.parametrize("method", ["create_table", "add_partitions_req", "alter_table_with_environment_context"])
def test_a_create_table_as_that_is_refused_leaves_nothing_and_can_be_run_again(sql, error, metastore, method):
    metastore.refused.add(method)
    assert "METASTORE_REFUSED" in error(DAYS)
    assert not metastore.tables
    metastore.refused.clear()
    assert sql(f"{DAYS}; SELECT count(*) FROM t") == ["12"]


def test_a_drop_that_is_refused_keeps_the_rows(sql, error, metastore):
    sql(DAYS)
    metastore.refused.add("drop_table")
    assert "METASTORE_REFUSED" in error("DROP TABLE t")
    assert sql("SELECT count(*) FROM t") == ["12"]


def test_a_long_function_is_stored_in_parts_and_replaced_whole(sql, metastore):
    sql(f"CREATE FUNCTION f() RETURNS INT COMMENT 'it\\'s long' RETURN length('{'é' * 5000}')")
    assert len(metastore.functions["default", "f"][8]) > 1
    assert sql("SELECT f()") == ["5000"]
    assert sql("CREATE OR REPLACE FUNCTION f() RETURNS INT RETURN 1; SELECT f()") == ["1"]


def test_a_transaction_takes_paths_and_refuses_the_metastore(sql, error):
    sql("CREATE TABLE t USING parquet AS SELECT 1 AS v")
    for change in "INSERT INTO t VALUES (2)", "DROP TABLE t", "CREATE DATABASE d", "CREATE VIEW w AS TABLE t":
        assert "Hive Metastore cannot take part" in error(f"BEGIN; {change}; COMMIT")
    script = "BEGIN; INSERT OVERWRITE DIRECTORY 'out' USING json TABLE t; COMMIT; SELECT * FROM json.`out`"
    assert sql(f"{script}; SHOW TABLES; SHOW DATABASES") == ["1", "t", "default"]


def test_restore_brings_back_partitions_but_no_definition(sql, error):
    sql(f"{DAYS}; INSERT OVERWRITE t VALUES (50, 5), (60, 60); ALTER TABLE t DROP PARTITION (day = 5)")
    assert sql("RESTORE t VERSION AS OF 0; SELECT count(*), sum(v) FROM t")[1:] == ["12\t66"]
    assert len(sql("SHOW PARTITIONS t")) == 12 and sql("SELECT v FROM t VERSION AS OF 2") == ["60"]
    assert "CANNOT_RESTORE" in error("ALTER TABLE t ADD COLUMNS (w INT); RESTORE t VERSION AS OF 2")

"""Spark and Firesteel share the tables of a real Hive Metastore."""

import pytest
from hive_thrift import Map, Short
from metastore_proxy import Proxy
from metastore_service import BUCKET

TEXT = "org.apache.hadoop.mapred.TextInputFormat"
LAZY = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"
PLAIN = "Id INT COMMENT 'the key', Code CHAR(3), Name VARCHAR(8), Price DECIMAL(7,2), Day DATE"
NESTED = f"{PLAIN}, Tags MAP<STRING, ARRAY<STRUCT<Low: SMALLINT, Word: VARCHAR(4)>>>"
PLAIN_VALUES = "id, 'a', concat('n', id), id / 4, date_add(DATE'2026-01-01', int(id))"
NESTED_VALUES = f"{PLAIN_VALUES}, map('k', array(named_struct('Low', smallint(id), 'Word', 'w')))"
REGION = "CASE id % 3 WHEN 0 THEN 'a/b c=%' WHEN 1 THEN 'North' END"
BUCKETS = "CLUSTERED BY (Id) SORTED BY (Name) INTO 2 BUCKETS"
DELIMITED = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' COLLECTION ITEMS TERMINATED BY '|'"

TABLES = {
    "parquet": (NESTED, "USING parquet COMMENT 'it is ours' TBLPROPERTIES ('team' = 'data')"),
    "parquet, partitioned": (NESTED, f"USING parquet PARTITIONED BY (Region STRING) {BUCKETS}"),
    "orc, external": (NESTED, "USING orc PARTITIONED BY (Region STRING) LOCATION '{folder}/a b%20'"),
    "csv": (PLAIN, "USING csv OPTIONS (header 'true', sep '|') PARTITIONED BY (Region STRING)"),
    "json, external": (NESTED, "USING json LOCATION '{folder}/json'"),
    "hive parquet": (NESTED, "PARTITIONED BY (Region STRING) STORED AS PARQUET"),
    "hive orc": (NESTED, f"{BUCKETS} STORED AS ORC COMMENT 'Hive''s'"),
    "hive text": (NESTED, f"PARTITIONED BY (Region STRING) {DELIMITED} LOCATION '{{folder}}/text'"),
    "hive avro": (PLAIN, "STORED AS AVRO"),
}


def makers(ours, theirs, maker):
    return (ours, theirs) if maker == "firesteel" else (theirs, ours)


def agreed(ours, theirs, query):
    rows = sorted(ours.sql(query))
    assert rows == sorted(theirs.sql(query))
    return rows


def described(engine, table):
    """The columns, and those details that do not tell the engines apart."""
    rows = [[cell.strip() for cell in line.split("\t")] for line in engine.sql(f"DESCRIBE FORMATTED {table}")]
    rows = [["" if cell == "NULL" else cell for cell in row] for row in rows]
    end = rows.index(["# Detailed Table Information", "", ""])
    shared = {"Type", "Comment", "Location", "Num Buckets", "Bucket Columns", "Sort Columns", "View Text"}
    return rows[:end] + sorted(row for row in rows[end:] if row[0] in shared)


@pytest.mark.parametrize("maker", ["firesteel", "spark"])
@pytest.mark.parametrize("kind", TABLES)
def test_each_reads_appends_to_and_overwrites_the_others_table(ours, theirs, tmp_path, kind, maker):
    columns, storage = TABLES[kind]
    first, second = makers(ours, theirs, maker)
    values = (NESTED_VALUES if columns == NESTED else PLAIN_VALUES) + (f", {REGION}" if "Region" in storage else "")

    def write(engine, mode, low, high, ids):
        engine.sql(f"INSERT {mode} t SELECT {values} FROM range({low}, {high})")
        rows = agreed(ours, theirs, "SELECT Id, string(struct(*)) FROM t")
        assert [int(row.split("\t")[0]) for row in rows] == list(ids)

    first.sql(f"CREATE TABLE t ({columns}) {storage.format(folder=tmp_path)}")
    assert described(ours, "t") == described(theirs, "t")
    write(first, "INTO", 0, 2, range(2))
    write(second, "INTO", 2, 4, range(4))
    write(second, "OVERWRITE", 4, 7, range(4, 7))
    write(first, "OVERWRITE", 7, 10, range(7, 10))
    if "Region" in storage:
        assert len(agreed(ours, theirs, "SHOW PARTITIONS t")) == 3
    second.sql("DROP TABLE t")
    assert first.sql("SHOW TABLES") == []
    assert not (ours.folder / "t").exists()
    assert any(tmp_path.rglob("part-*")) == ("LOCATION" in storage)


@pytest.mark.parametrize("maker", ["firesteel", "spark"])
def test_wide_schemas_and_types_that_hive_lacks(ours, theirs, maker):
    first, second = makers(ours, theirs, maker)
    wide = ", ".join(f"{number} AS `Größe_{number}`" for number in range(150))
    first.sql(f"""
        CREATE TABLE wide USING parquet AS SELECT {wide};
        CREATE VIEW wide_view AS SELECT * FROM wide;
        CREATE TABLE odd USING parquet AS
          SELECT TIMESTAMP_NTZ'2026-01-01 01:02:03' Clock, INTERVAL 2 DAY span, named_struct('a b', 1) `c,d`""")
    assert int(ours.metastore.call("get_table", ours.database, "wide")[9]["spark.sql.sources.schema.numParts"]) > 2
    second.sql("ALTER TABLE wide ADD COLUMNS (Last INT COMMENT 'new'); ALTER TABLE odd ADD COLUMNS (More INT)")
    for table in ["wide", "wide_view", "odd"]:
        assert described(ours, table) == described(theirs, table)
        assert len(agreed(ours, theirs, f"SELECT string(struct(*)) FROM {table}")) == 1


@pytest.mark.parametrize("maker", ["firesteel", "spark"])
def test_each_engine_uses_the_views_and_functions_of_the_other(ours, theirs, maker):
    first, second = makers(ours, theirs, maker)
    first.sql(f"""
        CREATE TABLE t USING parquet AS SELECT id AS Id FROM range(3);
        CREATE VIEW growing WITH SCHEMA EVOLUTION AS SELECT * FROM t;
        CREATE FUNCTION label(x BIGINT, unit STRING DEFAULT 'kg') COMMENT 'it\\'s short' RETURN concat(x, unit);
        CREATE FUNCTION long_text() RETURNS STRING RETURN '{"é" * 5000}';
        CREATE FUNCTION largest() RETURNS BIGINT RETURN SELECT max(Id) FROM t;
        CREATE FUNCTION above(x INT) RETURNS TABLE RETURN SELECT Id FROM t WHERE Id > x;
        SET spark.sql.ansi.enabled=false;
        CREATE VIEW lax (Ratio COMMENT 'of ids') COMMENT 'forgiving' AS SELECT int(4 / Id) AS r FROM t;
        SET spark.sql.ansi.enabled=true""")
    assert agreed(ours, theirs, "SELECT * FROM lax") == ["2", "4", "NULL"]
    assert described(ours, "lax") == described(theirs, "lax")
    assert agreed(ours, theirs, "SELECT label(Id), largest(), length(long_text()) FROM above(1)") == ["2kg\t2\t5000"]
    second.sql("""
        ALTER TABLE t ADD COLUMNS (z INT);
        ALTER VIEW lax AS SELECT Id + 1 AS Next FROM t;
        ALTER VIEW lax RENAME TO strict;
        CREATE OR REPLACE FUNCTION fresh() RETURN 1;
        DROP FUNCTION long_text""")
    assert agreed(ours, theirs, "SELECT Next + fresh() FROM strict") == ["2", "3", "4"]
    assert agreed(ours, theirs, "SELECT * FROM growing WHERE Id = 0") == ["0\tNULL"]
    assert ours.sql("SHOW VIEWS") == ["growing", "strict"]
    assert ours.sql("CREATE OR REPLACE FUNCTION fresh() RETURN 2; SELECT fresh()") == ["2"]
    assert len(ours.sql("SHOW USER FUNCTIONS")) == 4


def test_databases_are_created_altered_and_dropped_as_spark_sees_them(ours, theirs, tmp_path):
    name = f"{ours.database}_a"
    ours.sql(f"""
        CREATE DATABASE {name} COMMENT 'sales' LOCATION '{tmp_path}/db' WITH DBPROPERTIES ('a' = '1');
        ALTER DATABASE {name} SET DBPROPERTIES ('b' = '2');
        CREATE DATABASE {ours.database}xa;
        CREATE TABLE {ours.database}xa.other (a INT);
        CREATE TABLE {name}.t AS SELECT 1 AS a;
        CREATE FUNCTION {name}.f() RETURN 1""")
    assert set(ours.sql(f"DESCRIBE DATABASE EXTENDED {name}")) < set(theirs.sql(f"DESCRIBE DATABASE EXTENDED {name}"))
    assert ours.sql(f"SHOW TABLES IN {name}") == ["t"]
    assert "SCHEMA_ALREADY_EXISTS" in ours.error(f"CREATE DATABASE {name}")
    assert "SCHEMA_NOT_EMPTY" in ours.error(f"DROP DATABASE {name}")
    assert "cannot change a database's location" in ours.error(f"ALTER DATABASE {name} SET LOCATION '{tmp_path}/x'")
    (tmp_path / "db" / "notes").write_text("not a table's")
    ours.sql(f"DROP DATABASE {name} CASCADE")
    assert name not in theirs.sql("SHOW DATABASES")
    assert [path.name for path in (tmp_path / "db").iterdir()] == ["notes"]


@pytest.mark.parametrize("storage", ["USING parquet", "USING csv", "STORED AS TEXTFILE"])
def test_altering_keeps_the_rows(ours, theirs, tmp_path, storage):
    theirs.sql(f"CREATE TABLE t {storage} PARTITIONED BY (Day) AS SELECT id, int(id) AS Day FROM range(4)")
    ours.sql(f"""
        ALTER TABLE t RENAME TO u;
        ALTER TABLE u PARTITION (Day = 1) RENAME TO PARTITION (Day = 11);
        ALTER TABLE u DROP PARTITION (Day = 2);
        TRUNCATE TABLE u PARTITION (Day = 3);
        ALTER TABLE u ADD PARTITION (Day = 4) LOCATION '{tmp_path}/four';
        INSERT INTO u VALUES (4, 4);
        ALTER TABLE u SET TBLPROPERTIES ('a' = '1', 'b' = '2');
        ALTER TABLE u UNSET TBLPROPERTIES ('a');
        ALTER TABLE u CHANGE COLUMN id COMMENT 'the key';
        UPDATE u SET id = id + 10 WHERE Day = 11""")
    assert agreed(ours, theirs, "SELECT * FROM u") == ["0\t0", "11\t11", "4\t4"]
    assert agreed(ours, theirs, "SHOW PARTITIONS u") == ["Day=0", "Day=11", "Day=3", "Day=4"]
    assert ours.sql("SHOW TBLPROPERTIES u") == ["b\t2"]
    assert described(ours, "u") == described(theirs, "u")
    assert not (ours.folder / "t").exists()
    ours.sql(f"ALTER TABLE u SET LOCATION '{tmp_path}/new'; INSERT INTO u VALUES (5, 5); ALTER TABLE u RENAME TO v")
    assert agreed(ours, theirs, "SELECT id FROM v") == ["0", "11", "4", "5"]


def test_a_table_whose_folder_another_shares_is_not_dropped(ours, tmp_path):
    name = f"{ours.database}_shared"
    ours.sql(f"""
        CREATE DATABASE {name} LOCATION '{tmp_path}/db';
        CREATE TABLE {name}.t USING parquet AS SELECT 1 AS a;
        CREATE TABLE {name}.u USING parquet LOCATION '{tmp_path}/db/t'""")
    assert "HOLDS_OTHER_TABLE" in ours.error(f"DROP TABLE {name}.t")
    ours.sql(f"DROP TABLE {name}.u; DROP TABLE {name}.t")
    assert not (tmp_path / "db/t").exists()


def test_an_overwrite_leaves_partitions_in_their_own_places(ours, theirs, tmp_path):
    ours.sql(f"""
        CREATE TABLE t (a INT, p INT) USING parquet PARTITIONED BY (p);
        ALTER TABLE t ADD PARTITION (p = 1) LOCATION '{tmp_path}/one' PARTITION (p = 2) LOCATION '{tmp_path}/two';
        INSERT INTO t VALUES (1, 1), (2, 2), (3, 3);
        INSERT OVERWRITE t VALUES (10, 1), (40, 4)""")
    assert agreed(ours, theirs, "SELECT * FROM t") == ["10\t1", "40\t4"]
    assert agreed(ours, theirs, "SHOW PARTITIONS t") == ["p=1", "p=4"]
    assert ours.sql(f"SELECT * FROM parquet.`{tmp_path}/one`") == ["10"]


def test_a_table_over_one_file(ours, theirs, tmp_path):
    (tmp_path / "one.csv").write_text("1,a\n")
    ours.sql(f"CREATE TABLE t (a INT, b STRING) USING csv LOCATION '{tmp_path}/one.csv'")
    assert agreed(ours, theirs, "SELECT * FROM t") == ["1\ta"]


def test_a_write_forgets_statistics(ours, theirs):
    theirs.sql("""
        CREATE TABLE t (a INT) PARTITIONED BY (p INT) STORED AS TEXTFILE;
        INSERT INTO t VALUES (1, 1), (2, 2);
        ANALYZE TABLE t COMPUTE STATISTICS""")
    ours.sql("INSERT INTO t VALUES (3, 1)")
    written, other = sorted(ours.metastore.call("get_partitions", ours.database, "t", Short(-1)), key=lambda p: p[1])
    assert set(written[7]) == {"transient_lastDdlTime"} and "totalSize" in other[7]
    assert not any("Statistics" in line for line in theirs.sql("DESCRIBE FORMATTED t"))
    ours.sql("ANALYZE TABLE t COMPUTE STATISTICS FOR ALL COLUMNS")
    assert any("3 rows" in line for line in theirs.sql("DESCRIBE FORMATTED t"))
    assert "max\t3" in theirs.sql("DESCRIBE FORMATTED t a")


def test_a_default_for_rows_that_were_already_there(ours, theirs):
    theirs.sql("""
        CREATE TABLE t (a INT, b INT DEFAULT 2) USING parquet;
        INSERT INTO t (a) VALUES (1);
        ALTER TABLE t ADD COLUMNS (c INT DEFAULT 3)""")
    ours.sql("ALTER TABLE t ADD COLUMNS (d INT)")
    assert theirs.sql("SELECT * FROM t") == ["1\t2\t3\tNULL"]
    assert "the DEFAULT of the column `c`" in ours.error("SELECT c FROM t")
    assert ours.sql("INSERT OVERWRITE t (a) VALUES (0); SELECT * FROM t") == ["0\t2\t3\tNULL"]


# ---- What Hive makes. ----


def create_as_hive(ours, name, columns, *, keys=(), storage=None, parameters=None, fields=None):
    def listed(pairs):
        return [dict(enumerate(pair, 1)) for pair in pairs]

    output_format = "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat"
    serde = {2: LAZY, 3: Map({"field.delim": ",", "colelction.delim": "|"})}
    storage = {1: listed(columns), 3: TEXT, 4: output_format, 6: -1, 7: serde} | (storage or {})
    table = {1: name, 2: ours.database, 7: storage, 8: listed(keys), 9: Map(parameters or {}), 12: "MANAGED_TABLE"}
    ours.metastore.call("create_table", table | (fields or {}))
    return ours.metastore.call("get_table", ours.database, name)


def add_as_hive(ours, table, value, text, storage=None):
    folder = ours.folder / table[1] / f"hour={value}"
    partition = {1: [value], 2: ours.database, 3: table[1], 6: table[7] | {2: f"file:{folder}"} | (storage or {})}
    ours.metastore.call("add_partition", partition)
    (folder / "000000_0").write_text(text)


def test_tables_and_views_with_no_spark_properties(ours, theirs):
    columns = [("a", "int", "first"), ("b", "array<varchar(3)>"), ("c", "decimal"), ("d", "struct<X:char(2)>")]
    table = create_as_hive(ours, "t", columns, keys=[("hour", "int")], storage={6: 2, 8: ["a"], 9: [{1: "a", 2: 1}]})
    add_as_hive(ours, table, "01", "1,x|y,5,z\n")
    text = f"SELECT `t`.`a`, int(`t`.`a` / 0) FROM `{ours.database}`.`t`"
    create_as_hive(ours, "v", [("a", "int"), ("_c1", "int")], fields={10: "", 11: text, 12: "VIRTUAL_VIEW"})
    assert described(ours, "t") == described(theirs, "t")
    assert agreed(ours, theirs, "SELECT string(struct(*)) FROM t WHERE hour = 1") == ["{1, [x, y], 5, {z }, 1}"]
    assert agreed(ours, theirs, "SELECT * FROM v") == ["1\tNULL"]
    ours.sql("ALTER TABLE t ADD COLUMNS (More INT); INSERT INTO t (a, More, hour) VALUES (2, 7, 2)")
    assert described(ours, "t") == described(theirs, "t")
    assert agreed(ours, theirs, "SELECT a, More, hour FROM t") == ["1\tNULL\t1", "2\t7\t2"]
    add_as_hive(ours, table, "3", "3\n", {3: "org.apache.hadoop.mapred.SequenceFileInputFormat"})
    assert "hour=3" in ours.error("SELECT * FROM t")
    assert ours.sql("SELECT a FROM t WHERE hour = 2; ALTER TABLE t DROP PARTITION (hour = 3)") == ["2"]


def test_a_partition_keeps_its_own_serde(ours, theirs):
    ours.sql("""
        CREATE TABLE t (s STRING, n INT) PARTITIONED BY (d INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
        INSERT INTO t VALUES ('a', 1, 1), ('b', 2, 2), ('c', 3, 3);
        ALTER TABLE t SET SERDEPROPERTIES ('field.delim'='|');
        INSERT INTO t VALUES ('d', 4, 1), ('e', 5, 4);
        INSERT OVERWRITE t PARTITION (d=2) VALUES ('f', 6);
        UPDATE t SET n = 7 WHERE d = 3;
        ALTER TABLE t PARTITION (d=4) SET SERDEPROPERTIES ('serialization.null.format'='e')""")
    rows = ["NULL\t5\t4", "a\t1\t1", "c\t7\t3", "d\t4\t1", "f\t6\t2"]
    assert agreed(ours, theirs, "SELECT * FROM t") == rows


def test_a_partition_is_read_in_its_own_format(ours):
    table = create_as_hive(ours, "t", [("a", "int")], keys=[("hour", "int")])
    add_as_hive(ours, table, "1", "1\n")
    add_as_hive(ours, table, "2", "", ORC | {7: {2: "org.apache.hadoop.hive.ql.io.orc.OrcSerde", 3: Map({})}})
    ours.sql("INSERT INTO t VALUES (2, 2), (3, 1)")
    assert len(list((ours.folder / "t" / "hour=2").glob("*.orc"))) == 1
    assert ours.sql("SELECT a FROM t ORDER BY a") == ["1", "2", "3"]


def test_columns_that_hive_adds_overrule_sparks(ours, theirs):
    ours.sql("CREATE TABLE t STORED AS TEXTFILE AS SELECT 1 AS Id")
    table = ours.metastore.call("get_table", ours.database, "t")
    table[7][1].append({1: "more", 2: "string"})
    ours.metastore.call("alter_table", ours.database, "t", table)
    assert agreed(ours, theirs, "SHOW COLUMNS IN t") == ["id", "more"]


SPARK_SCHEMA = '{"type":"struct","fields":[{"name":"a","type":"integer","nullable":true,"metadata":{}}]}'
ORC = {3: "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat", 4: "org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat"}
UNSUPPORTED = {
    "transactional (ACID)": {"storage": ORC | {6: 2, 8: ["a"]}, "parameters": {"transactional": "true"}},
    "delta": {"parameters": {"spark.sql.sources.provider": "delta", "spark.sql.sources.schema": SPARK_SCHEMA}},
    "ICEBERG": {"parameters": {"table_type": "ICEBERG"}},
    "SequenceFileInputFormat": {"storage": {3: "org.apache.hadoop.mapred.SequenceFileInputFormat"}},
    "hdfs://": {"storage": {2: f"hdfs://{BUCKET}/t"}},
}


@pytest.mark.parametrize("name", UNSUPPORTED)
def test_what_is_unsupported_is_described_and_left_alone(ours, name):
    table = create_as_hive(ours, "t", [("a", "int")], **UNSUPPORTED[name])
    ours.sql("CREATE TABLE a AS SELECT 1 AS a")
    assert any(table[7][2] + "\t" in line.replace(" ", "") for line in ours.sql("DESCRIBE FORMATTED t"))
    statements = ["SELECT * FROM t", "INSERT INTO t VALUES (1)", "INSERT OVERWRITE t VALUES (1)", "DELETE FROM t"]
    statements += ["TRUNCATE TABLE t", "DROP TABLE t", "ALTER TABLE t RENAME TO u"]
    for statement in [*statements, f"DROP DATABASE {ours.database} CASCADE"]:
        message = ours.error(statement)
        assert "NOT_IMPLEMENTED" in message and name in message, statement
    assert ours.sql("SHOW TABLES") == ["a", "t"]
    assert ours.metastore.call("get_table", ours.database, "t") == table


def test_what_cannot_be_stored_or_read_is_named(ours, theirs):
    create_as_hive(ours, "either", [("a", "uniontype<int,string>")])
    theirs.sql("CREATE TABLE folded (a STRING COLLATE UTF8_LCASE) USING parquet")
    ours.metastore.call("create_function", {1: "jar", 2: ours.database, 3: "com.example.Jar", 5: 1, 7: 1})
    for statement, cause in {
        "SELECT * FROM either": "uniontype<int,string>",
        "SELECT * FROM folded": "collation",
        "SELECT jar(1)": "functions in Java",
        "CREATE TABLE t (a TIMESTAMP_NTZ) STORED AS PARQUET": "INVALID_HIVE_COLUMN",
        "CREATE TABLE t STORED AS ORC TBLPROPERTIES ('transactional' = 'true') AS SELECT 1 a": "ACID",
        "CREATE TABLE t (a INT) TBLPROPERTIES ('EXTERNAL' = 'TRUE')": "SET_TABLE_PROPERTY",
    }.items():
        assert cause in ours.error(statement)
    assert not (ours.folder / "t").exists()


# ---- What is asked of the metastore. ----


def test_filters_are_pushed_down_and_lists_are_batched(ours):
    def fetched(condition, count):
        with Proxy(ours.metastore) as proxy:
            assert ours.sql(f"SELECT count(*) FROM t WHERE {condition}", *proxy.arguments, *small) == [str(count)]
        calls = [(method, arguments[3]) for method, arguments in proxy.calls if method.startswith("get_partitions_by")]
        return [asked if method.endswith("filter") else len(asked) for method, asked in calls]

    small = ("--conf", "hive.metastore.batch.retrieve.max=10")
    rows = "SELECT id, date_add(DATE'2026-01-01', int(id)) Day, concat('s', id) Shop, int(id) N FROM range(25)"
    with Proxy(ours.metastore) as proxy:
        ours.sql(f"CREATE TABLE t PARTITIONED BY (Day, Shop, N) AS {rows}", *proxy.arguments, *small)
    assert [len(call[1][3]) for method, call in proxy.calls if method == "add_partitions_req"] == [10, 10, 5]
    assert fetched("Shop = 's3'", 1) == ['(shop = "s3")']
    assert fetched("Shop IN ('s3', 's4') AND 3 < N", 1) == ['(shop = "s3" or shop = "s4") and (n > 3)']
    assert fetched("Day >= '2026-01-24'", 2) == ["(day >= 2026-01-24)"]
    assert fetched("N >= 2", 23) == ["(n >= 2)", 10, 10, 3]
    assert fetched("N % 12 = 0", 3) == [3]
    assert fetched("""Shop = 'a" or n > "0'""", 0) == []
    ours.sql("INSERT INTO t VALUES (0, NULL, NULL, NULL)")
    assert ours.sql("SELECT count(*) FROM t WHERE N < 2; SELECT count(*) FROM t WHERE Day < '2026-01-03'") == ["2"] * 2
    with Proxy(ours.metastore) as proxy:
        ours.sql("INSERT INTO t VALUES (0, DATE'2026-01-01', 's0', 0)", *proxy.arguments)
    assert "get_partition_names" not in proxy.methods()


def test_a_dry_run_changes_nothing(ours):
    ours.sql("CREATE TABLE t PARTITIONED BY (p) AS SELECT 1 a, 1 p")
    script = """ALTER TABLE t RENAME TO u; ALTER TABLE u DROP PARTITION (p = 1); CREATE TABLE t AS SELECT * FROM u;
                INSERT INTO t VALUES (2, 2); CREATE DATABASE dry; SHOW TABLES IN dry; DROP TABLE u"""
    with Proxy(ours.metastore) as proxy:
        ours.sql(script, "--dry-run", *proxy.arguments)
    assert all(method.startswith(("get_", "set_ugi")) for method in proxy.methods())
    assert ours.sql("SELECT * FROM t") == ["1\t1"]


def test_a_pyspark_job_names_the_metastore_and_replaces_a_table(ours, theirs, firesteel):
    (firesteel.folder / "job.py").write_text(f"""
from pyspark.sql import SparkSession
spark = SparkSession.builder.config("hive.metastore.uris", "{ours.metastore.uri}").enableHiveSupport().getOrCreate()
spark.catalog.setCurrentDatabase("{ours.database}")
spark.sql("SELECT 1 a, 1 p").write.mode("overwrite").partitionBy("p").saveAsTable("t")
spark.sql("SELECT 'x' b, 2 q").write.mode("overwrite").partitionBy("q").saveAsTable("t")
spark.sql("SELECT 'y' b, 3 q").write.mode("overwrite").partitionBy("q").saveAsTable("t")
print([table.name for table in spark.catalog.listTables()])
""")
    result = firesteel.run("submit", "job.py")
    assert result.stdout == "['t']\n", result.stderr
    assert agreed(ours, theirs, "SELECT b, q FROM t") == ["y\t3"]
    assert agreed(ours, theirs, "SHOW PARTITIONS t") == ["q=3"]

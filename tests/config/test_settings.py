"""The table of settings, the JVM's flags, and the workers' environment."""

import os
import subprocess
import sys

import pytest
from pyspark.errors import PySparkException
from settings_table import NO_VALUE, NOT_SQL, recorded_settings, rows, unclassed
from site_files import make_site

# Where the engine's own limits and protocol differ from Spark's server.
OWN_DEFAULTS = {
    "spark.connect.execute.reattachable.senderMaxStreamDuration",
    "spark.connect.session.planCompression.defaultAlgorithm",
    "spark.connect.session.planCompression.threshold",
    "spark.sql.catalogImplementation",
    "spark.sql.connect.serverStacktrace.enabled",
    "spark.sql.session.localRelationBatchOfChunksSizeBytes",
    "spark.sql.session.localRelationSizeLimit",
}
SQL_DEFAULTS = {key: value for key, value in recorded_settings().items() if value != NOT_SQL}


# ---- The table. ----


def test_every_setting_of_spark_is_classed():
    assert unclassed(recorded_settings()) == []


def test_no_key_has_two_rows():
    keys = [key for _, key in rows()]
    assert len(keys) == len(set(keys))


def test_the_defaults_are_sparks(spark):
    set_by_the_session = spark.conf.getAll.keys()
    keys = sorted(SQL_DEFAULTS.keys() - OWN_DEFAULTS - set_by_the_session)
    values = [NO_VALUE if value is None else value for value in spark.client.get_configs(*keys)]
    assert dict(zip(keys, values, strict=True)) == {key: SQL_DEFAULTS[key] for key in keys}


def test_every_setting_can_be_given_sparks_default(firesteel):
    lines = (f"{key}={value}\n" for key, value in SQL_DEFAULTS.items() if value != NO_VALUE)
    site = make_site(firesteel, {"conf/spark-defaults.conf": "".join(lines)})
    assert firesteel.sql("SELECT 1", **site) == ["1"]


@pytest.mark.parametrize("name", ["parquet", "orc", "avro"])
def test_a_writer_does_by_default_what_the_listed_defaults_say(firesteel, name):
    def written(folder, *statements):
        select = "SELECT DATE '1000-01-01' AS day, TIMESTAMP '1000-01-01 00:00:00' AS moment, repeat('a', 999) AS text"
        firesteel.sql(";".join([*statements, f"INSERT OVERWRITE DIRECTORY '{folder}' USING {name} {select}"]))
        (path,) = (firesteel.folder / folder).glob("part-*")
        return path.suffixes, path.stat().st_size

    honoured = [key for treatment, key in rows() if treatment == "HONOURED" and key.startswith(f"spark.sql.{name}.")]
    settings = [f"SET {key}={SQL_DEFAULTS[key]}" for key in honoured if SQL_DEFAULTS.get(key, NO_VALUE) != NO_VALUE]
    assert settings
    assert written("implicit") == written("explicit", *settings)


def test_every_refused_switch_is_refused_by_name(spark):
    other = {"true": "false", "false": "true"}
    switches = [key for treatment, key in rows() if treatment == "REFUSED" and SQL_DEFAULTS.get(key) in other]
    assert len(switches) > 40
    for key in switches:
        with pytest.raises(PySparkException, match=f"NOT_IMPLEMENTED.*{key}"):
            spark.conf.set(key, other[SQL_DEFAULTS[key]])


@pytest.mark.parametrize(
    "setting",
    [
        "spark.sql.legacy.ofAnotherVersion=true",
        "spark.sql.join.asofJoin.enabled=false",
        "spark.sql.catalog.lake=org.example.Catalog",
        "spark.hadoop.mapred.input.pathFilter.class=org.example.Filter",
        "spark.hive.lazysimple.extended_boolean_literal=true",
        "orc.proleptic.gregorian.default=true",
    ],
)
def test_other_keys_that_change_results_are_refused(firesteel, setting):
    assert setting in firesteel.error("SELECT 1", "--conf", setting)


def test_a_sites_file_cannot_change_results_silently(firesteel):
    site = make_site(firesteel, {"conf/core-site.xml": {"mapreduce.input.pathFilter.class": "org.example.Filter"}})
    assert "mapreduce.input.pathFilter.class" in firesteel.error("SELECT 1", **site)
    assert firesteel.sql("SELECT 1", "--conf", "spark.hadoop.mapreduce.input.pathFilter.class=", **site) == ["1"]


def test_the_tuning_of_a_cluster_is_accepted(firesteel):
    defaults = """
        spark.driver.defaultJavaOptions -XX:OnOutOfMemoryError='kill -9 %p' -Dfile.encoding=UTF-8
        spark.executor.extraJavaOptions -verbose:gc -Dlog4j.configuration=file:log4j.properties -Duser.timezone=UTC
        spark.sql.parquet.output.committer.class org.example.Committer
        spark.sql.parquet.fs.optimized.committer.optimization-enabled true
        spark.sql.queryExecutionListeners org.example.Lineage
        spark.sql.autoBroadcastJoinThreshold 100MB
        spark.databricks.io.cache.enabled true
        spark.yarn.executor.memoryOverheadFactor 0.1875
        spark.hadoop.mapreduce.fileoutputcommitter.algorithm.version 2
        spark.hadoop.parquet.block.size 1048576
    """
    hive = {"hive.execution.engine": "tez", "hive.exec.orc.split.strategy": "BI", "hive.script.serde": "other"}
    site = make_site(firesteel, {"conf/spark-defaults.conf": defaults, "conf/hive-site.xml": hive})
    assert firesteel.sql("SELECT 1", **site) == ["1"]


def test_set_v_lists_the_public_settings_in_order(spark):
    listed = spark.sql("SET -v")
    assert listed.columns == ["key", "value", "meaning", "Since version"]
    by_key = {row.key: tuple(row)[1:] for row in listed.collect()}
    assert list(by_key) == sorted(by_key)
    assert by_key["spark.sql.shuffle.partitions"] == ("200", "Honoured.", "1.1.0")
    assert "spark.sql.legacy.statisticalAggregate" not in by_key


def test_commands_can_keep_their_old_columns(spark):
    commands = "SHOW DATABASES", "SHOW TABLES", "DESCRIBE DATABASE default"
    spark.conf.set("spark.sql.legacy.keepCommandOutputSchema", "true")
    first_columns = [spark.sql(command).columns[0] for command in commands]
    spark.conf.unset("spark.sql.legacy.keepCommandOutputSchema")
    assert first_columns == ["databaseName", "database", "database_description_item"]


def test_hadoops_codec_compresses_text_files(firesteel):
    firesteel.sql("SET mapred.output.compress=true; INSERT OVERWRITE DIRECTORY 'out' USING csv SELECT 1")
    assert [path.suffixes for path in (firesteel.folder / "out").glob("part-*")] == [[".csv", ".deflate"]]


def test_the_catalog_in_memory_does_not_use_the_sites_metastore(firesteel):
    site = make_site(firesteel, {"conf/hive-site.xml": {"javax.jdo.option.ConnectionURL": "jdbc:postgresql:hive"}})
    assert firesteel.sql("SHOW DATABASES", "--conf", "spark.sql.catalogImplementation=in-memory", **site) == ["default"]


def test_a_view_is_as_strict_as_the_statement_that_reads_it(firesteel):
    (firesteel.folder / "rows").mkdir()
    (firesteel.folder / "rows" / "a.csv").write_bytes(b"caf\xe9\n")
    firesteel.sql(f"CREATE TABLE t (s STRING) USING csv LOCATION '{firesteel.folder}/rows'")
    firesteel.sql("CREATE VIEW v AS SELECT s FROM t")
    assert "DOUBTFUL_CONTENT" in firesteel.error("SELECT * FROM v")
    assert firesteel.sql("SELECT * FROM v", "--conf", "spark.firesteel.strict=false") == ["caf\ufffd"]


def test_hives_reading_of_parquet_by_position_is_refused(firesteel):
    firesteel.sql("CREATE TABLE t STORED AS PARQUET TBLPROPERTIES ('parquet.column.index.access'='true') AS SELECT 1 a")
    assert firesteel.sql("SELECT a FROM t") == ["1"]
    assert "by position" in firesteel.error("SELECT a FROM t", "--conf", "spark.sql.hive.convertMetastoreParquet=false")


# ---- The JVM's flags. ----

DAY = "SELECT to_date(timestamp_seconds(1767222000))"


def run_in_utc(firesteel, statements, *flags, **variables):
    return firesteel.run("sql", "-S", *flags, "-e", statements, env=os.environ | {"TZ": "UTC"} | variables)


@pytest.mark.parametrize(
    ("flags", "variables"),
    [
        (["--driver-java-options", "-Xss4m '-Duser.timezone=Asia/Tokyo'"], {}),
        (["--conf", "spark.driver.extraJavaOptions=-Duser.timezone=UTC -Duser.timezone=GMT+9"], {}),
        (["--conf", "spark.driver.defaultJavaOptions=-Duser.timezone=Asia/Tokyo"], {}),
        ([], {"JAVA_TOOL_OPTIONS": "-Duser.timezone=Asia/Tokyo"}),
        (["--driver-java-options", "-Duser.timezone=Asia/Tokyo"], {"JAVA_TOOL_OPTIONS": "-Duser.timezone=UTC"}),
    ],
)
def test_user_timezone_is_the_default_zone(firesteel, flags, variables):
    assert run_in_utc(firesteel, DAY, *flags, **variables).stdout == "2026-01-01\n"


def test_the_sessions_zone_outranks_user_timezone_until_it_is_local(firesteel):
    flags = "--driver-java-options", "-Duser.timezone=Asia/Tokyo", "--conf", "spark.sql.session.timeZone=UTC"
    lines = run_in_utc(firesteel, f"{DAY}; SET TIME ZONE LOCAL; {DAY}", *flags).stdout.split("\n")
    assert (lines[0], lines[2]) == ("2025-12-31", "2026-01-01")


def test_the_executors_zone_is_not_the_sessions(firesteel):
    flags = "--conf", "spark.executor.extraJavaOptions=-Duser.timezone=Asia/Tokyo"
    assert run_in_utc(firesteel, DAY, *flags).stdout == "2025-12-31\n"


@pytest.mark.parametrize(
    "flag", ["-Duser.timezone=Asia/Tokio", "-Duser.timezone=UTC+9", "-Duser.language=tr", "-Dfile.encoding=GBK"]
)
def test_a_flag_that_cannot_be_followed_is_refused(firesteel, flag):
    assert flag.split("=")[0] in firesteel.error("SELECT 1", "--driver-java-options", flag)


def test_a_system_property_of_sparks_is_a_setting_of_low_rank(firesteel):
    flags = "--driver-java-options", "-Dspark.sql.ansi.enabled=false"
    assert firesteel.sql("SELECT 1 / 0", *flags) == ["NULL"]
    assert "DIVIDE_BY_ZERO" in firesteel.error("SELECT 1 / 0", *flags, "--conf", "spark.sql.ansi.enabled=true")


def test_a_system_property_can_name_the_metastore(firesteel):
    flags = "--driver-java-options", "-Djavax.jdo.option.ConnectionURL=jdbc:postgresql:hive"
    assert "javax.jdo.option.ConnectionURL" in firesteel.error("SHOW TABLES", *flags)


def test_a_system_property_can_be_substituted(firesteel):
    assert firesteel.sql("SELECT '${system:day}'", "--driver-java-options", '-Dday="last one"') == ["last one"]


# ---- The trash. ----


def trashed(firesteel, statements):
    """The folders of the warehouse, by their paths within it, whose rows are in the trash after the statements."""
    site = make_site(firesteel, {"conf/core-site.xml": {"fs.trash.interval": "1440"}}, SPARK_CONF_DIR="conf", HOME=".")
    firesteel.sql(statements, **site)
    trash = firesteel.folder / ".Trash" / "Current" / firesteel.warehouse.relative_to("/")
    return sorted(str(path.parent.relative_to(trash)) for path in trash.rglob("part-*"))


def test_a_dropped_table_goes_to_the_trash_beside_an_earlier_one(firesteel):
    first, second = trashed(firesteel, "CREATE TABLE t USING parquet AS SELECT 1 a; DROP TABLE t;" * 2)
    assert first == "t" and second[1:].isdigit()
    assert not (firesteel.warehouse / "t").exists()


def test_dropped_partitions_and_databases_go_to_the_trash(firesteel):
    statements = """CREATE DATABASE d; CREATE TABLE d.t USING parquet AS SELECT 1 a; DROP DATABASE d CASCADE;
                    CREATE TABLE p USING parquet PARTITIONED BY (k) AS VALUES (1, 1), (1, 2) x(a, k);
                    ALTER TABLE p DROP PARTITION (k = 1); ALTER TABLE p DROP PARTITION (k = 2) PURGE"""
    assert trashed(firesteel, statements) == ["d.db/t", "p/k=1"]


def test_purge_skips_the_trash(firesteel):
    assert trashed(firesteel, "CREATE TABLE t USING parquet AS SELECT 1 a; DROP TABLE t PURGE") == []


# ---- spark.executorEnv. ----


def test_workers_get_the_executors_environment_and_the_job_does_not(firesteel):
    (firesteel.folder / "library").mkdir()
    (firesteel.folder / "library" / "only_in_workers.py").write_text("import os\nREGION = os.environ['REGION']")
    (firesteel.folder / "job.py").write_text(
        "import os\n"
        "from pyspark.sql import SparkSession\n"
        "spark = SparkSession.builder.config('spark.executorEnv.REGION', 'north').getOrCreate()\n"
        "rdd = spark.sparkContext.parallelize([1], 1).map(lambda _: __import__('only_in_workers').REGION)\n"
        "print(rdd.first(), os.environ.get('REGION'))\n"
    )
    flags = "--conf", f"spark.executorEnv.PYTHONPATH={firesteel.folder / 'library'}"
    environment = os.environ | {"PYSPARK_PYTHON": sys.executable}
    result = firesteel.run("submit", *flags, "job.py", env=environment, stdin=subprocess.DEVNULL)
    assert result.stdout == "north None\n", result.stderr

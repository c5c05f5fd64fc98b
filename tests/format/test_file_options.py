"""How options are checked, and those that every file format has."""

import os
import re

import pytest

FORMATS = ["parquet", "orc", "avro", "csv", "json"]
IGNORE_CORRUPT = "--conf", "spark.sql.files.ignoreCorruptFiles=true"


def view(format, options):
    return f"CREATE OR REPLACE TEMPORARY VIEW v USING {format} OPTIONS (path 'data', {options});"


def write(format, rows="SELECT * FROM range(0, 3, 1, 1)", options=""):
    return f"INSERT OVERWRITE DIRECTORY 'data' USING {format} {options and f'OPTIONS ({options})'} {rows};"


def file_names(folder):
    names = (str(path.relative_to(folder)) for path in folder.rglob("*part-*"))
    return sorted(re.sub(r"part-\d{5}-[0-9a-f-]{36}", "part", name) for name in names)


# ---- Checks. ----


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        (view("parquet", "mergeSchema 'yes'"), "it must be true or false"),
        (view("avro", "datetimeRebaseMode 'OLD'"), "CORRECTED, LEGACY or EXCEPTION"),
        (view("avro", "positionalFieldMatching 'true'"), "positionalFieldMatching"),
        (view("orc", "orc.include.columns '0'"), "orc.include.columns"),
        ("CREATE TABLE t (a INT) USING parquet OPTIONS (versionAsOf '1')", "versionAsOf"),
        (write("orc", options="maxRecordsPerFile 'many'"), "it must be a whole number"),
        ("CREATE TABLE t (a INT) USING parquet OPTIONS (ignoreCorruptFiles 'on')", "it must be true or false"),
    ],
)
def test_a_bad_or_refused_option_is_an_error(firesteel, statement, cause):
    assert cause in firesteel.error(statement)


def test_an_option_that_spark_does_not_read_is_accepted(firesteel):
    result = firesteel.attempt(write("parquet") + view("parquet", "header 'x', team 'y'") + "SELECT count(*) FROM v")
    assert (result.stdout, result.stderr) == ("3\n", "")


def test_a_misspelt_option_is_warned_of(firesteel):
    assert "Did you mean mergeSchema?" in firesteel.attempt(write("orc") + view("orc", "mergeSchemas 'true'")).stderr


@pytest.mark.parametrize("name", ["org.apache.spark.sql.json", "org.apache.spark.sql.json.DefaultSource"])
def test_a_format_has_its_long_names(firesteel, name):
    assert firesteel.sql(write(name) + "SELECT sum(id) FROM json.`data`") == ["3"]


def test_a_readers_options_apply_to_a_table(spark):
    spark.sql("CREATE TABLE pairs (a CHAR(3), b STRING) USING csv OPTIONS (nullValue '-')")
    spark.sql("INSERT INTO pairs VALUES ('p', 'q')")
    assert spark.read.option("sep", "~").table("pairs").collect() == [("p,q", None)]
    assert spark.table("pairs").collect() == [("p  ", "q")]
    with pytest.raises(Exception, match="CONFLICTING_OPTIONS"):
        spark.read.option("nullValue", "p").table("pairs").collect()
    with pytest.raises(Exception, match="VERSION_NOT_FOUND"):
        spark.read.option("versionAsOf", 2).table("pairs").collect()


def test_write_to_follows_options_of_layout_and_insert_into_does_not(spark, tmp_path):
    spark.sql(f"CREATE TABLE added (id LONG) USING parquet LOCATION '{tmp_path}'")
    rows = spark.range(0, 3, 1, 1)
    rows.write.option("maxRecordsPerFile", 2).insertInto("added")
    assert len(file_names(tmp_path)) == 1
    rows.writeTo("added").option("maxRecordsPerFile", 2).append()
    assert len(file_names(tmp_path)) == 3
    with pytest.raises(Exception, match="whole number"):
        rows.write.option("maxRecordsPerFile", "two").insertInto("added")


# ---- Writing. ----


@pytest.mark.parametrize("format", FORMATS)
def test_no_file_has_more_than_max_records(firesteel, format):
    script = write(format, "SELECT * FROM range(0, 5000, 1, 1)", "maxRecordsPerFile 1500")
    script += f"SELECT count(*) FROM (SELECT input_file_name() f FROM {format}.`data`) GROUP BY f ORDER BY f"
    assert firesteel.sql(script) == ["1500", "1500", "1500", "500"]


def test_files_are_counted_within_each_partition_and_bucket(firesteel):
    limit = "--conf", "spark.sql.files.maxRecordsPerFile=2"
    rows = "AS SELECT 7 k, CASE id WHEN 0 THEN '' WHEN 1 THEN NULL ELSE 'a' END p FROM range(0, 5, 1, 1)"
    firesteel.sql(f"CREATE TABLE parted USING csv PARTITIONED BY (p) {rows}", *limit)
    assert file_names(firesteel.warehouse / "parted") == [
        f"p={value}/part.c00{count}.csv" for value in ("__HIVE_DEFAULT_PARTITION__", "a") for count in (0, 1)
    ]
    firesteel.sql(f"CREATE TABLE bucketed USING csv CLUSTERED BY (k) INTO 1 BUCKETS {rows}", *limit)
    assert file_names(firesteel.warehouse / "bucketed") == [f"part_00000.c00{count}.csv" for count in range(3)]


def test_max_records_holds_for_partitions_that_wait_for_a_file(firesteel):
    assert firesteel.sql("""
        CREATE TABLE t USING csv OPTIONS (maxRecordsPerFile 2) PARTITIONED BY (p)
        AS SELECT id, id % 70 p FROM range(0, 210, 1, 1);
        SELECT count(*), sum(id), count(DISTINCT f) FROM (SELECT id, input_file_name() f FROM t)""") == [
        "210\t21945\t140"
    ]


def test_the_success_marker_can_be_left_out(firesteel):
    setting = "--conf", "spark.hadoop.mapreduce.fileoutputcommitter.marksuccessfuljobs=false"
    firesteel.sql("CREATE TABLE t USING parquet AS SELECT 1 a", *setting)
    assert not (firesteel.warehouse / "t/_SUCCESS").exists()


def test_the_option_time_zone_spells_and_reads_the_folders_of_a_path(spark, tmp_path):
    folder = str(tmp_path / "out")
    spark.sql("SELECT 1 a, TIMESTAMP'2020-01-01' p").write.option("timeZone", "+09:00").partitionBy("p").parquet(folder)
    assert (tmp_path / "out/p=2020-01-01 09%3A00%3A00").exists()
    read = spark.read.option("timeZone", "+01:00").parquet(folder)
    assert read.selectExpr("string(p)").collect() == [("2020-01-01 08:00:00",)]


# ---- Choosing files. ----


def test_a_glob_may_have_alternatives(firesteel):
    (firesteel.folder / "data").mkdir()
    for name in "a.csv", "b(1).tsv", "c.txt":
        (firesteel.folder / "data" / name).write_text(name)
    script = view("text", "pathGlobFilter '{a,*(1)}.{c,t}sv'") + "SELECT * FROM v ORDER BY value"
    assert firesteel.sql(script) == ["a.csv", "b(1).tsv"]


def test_files_are_chosen_by_their_time_in_the_given_zone(firesteel):
    (firesteel.folder / "data").mkdir()
    for hour in range(12):
        (firesteel.folder / f"data/{hour}").write_text(str(hour))
        os.utime(firesteel.folder / f"data/{hour}", (0, hour * 3600))
    bounds = "modifiedAfter '1970-01-01T10:00:00', modifiedBefore '1970-01-01T13:00:00', timeZone '+09:00'"
    assert firesteel.sql(view("text", bounds) + "SELECT * FROM v ORDER BY value") == ["2", "3"]


# ---- Bad files. ----


@pytest.mark.parametrize("format", FORMATS)
def test_a_corrupt_file_is_skipped_on_request_and_named(firesteel, format):
    firesteel.sql(write(format))
    (firesteel.folder / "data/a.gz").write_bytes(b"\x1f\x8b" + b"noise" * 10)
    query = f"SELECT count(*) FROM {format}.`data`"
    assert "a.gz" in firesteel.error(query)
    result = firesteel.attempt(query, *IGNORE_CORRUPT)
    assert result.stdout == "3\n" and result.stderr.count("is skipped") == 1 and "a.gz" in result.stderr


def test_the_blocks_before_the_end_of_a_cut_avro_file_are_kept(firesteel):
    firesteel.sql(write("avro", "SELECT * FROM range(0, 100000, 1, 1)"))
    (path,) = firesteel.folder.glob("data/part-*")
    path.write_bytes(path.read_bytes()[:-100])
    assert firesteel.sql("SELECT count(*) BETWEEN 50000 AND 99999 FROM avro.`data`", *IGNORE_CORRUPT) == ["true"]


@pytest.mark.parametrize("format", ["parquet", "orc"])
def test_a_sound_file_of_another_type_is_not_corrupt(firesteel, format):
    script = write(format) + f"CREATE TEMPORARY VIEW v (id DATE) USING {format} OPTIONS (path 'data'); SELECT * FROM v"
    assert "cannot be read as" in firesteel.error(script, *IGNORE_CORRUPT)


def test_an_error_in_the_query_is_not_taken_for_corruption(firesteel):
    script = write("parquet") + "SELECT * FROM parquet.`data` WHERE 1 / id > 0"
    assert "DIVIDE_BY_ZERO" in firesteel.error(script, *IGNORE_CORRUPT)


@pytest.mark.parametrize("change", ["DELETE FROM t WHERE id = 1", "UPDATE t SET id = 9"])
def test_a_change_of_rows_never_skips_a_file(firesteel, change):
    firesteel.sql("CREATE TABLE t USING parquet AS SELECT * FROM range(3)")
    (firesteel.warehouse / "t/cut.parquet").write_bytes(b"PAR1 and no more")
    assert "cut.parquet" in firesteel.error(change, *IGNORE_CORRUPT)
    assert firesteel.sql("SELECT sum(id) FROM t", *IGNORE_CORRUPT) == ["3"]
    assert (firesteel.warehouse / "t/cut.parquet").exists()


def test_a_file_that_has_gone_is_skipped_on_request(spark, tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(name)
    lines = spark.read.option("ignoreMissingFiles", True).text(str(tmp_path))
    assert lines.count() == 2
    (tmp_path / "a").unlink()
    assert lines.collect() == [("b",)]

"""What an overwrite leaves alone when it runs again in another process, and what makes it write."""

import os
import shutil

import pytest
from night import Night

SALES = """CREATE TABLE sales USING parquet PARTITIONED BY (day) AS
           SELECT int(id % 2) AS shop, id AS n, int(id div 10) AS day FROM range(0, 30, 1, 1)"""
DAILY = "CREATE TABLE daily (total BIGINT, day INT) USING parquet PARTITIONED BY (day)"
QUERY = "SELECT sum(n), day FROM sales GROUP BY day"
WRITE = f"INSERT OVERWRITE daily {QUERY}"
ROWS = ["145\t1", "245\t2", "45\t0"]
ALL_DAYS = ["day=0", "day=1", "day=2"]


class Target(Night):
    """A night that also tells which partitions of a folder got new files."""

    def __init__(self, firesteel, folder):
        super().__init__(firesteel)
        self.folder = folder

    def files(self):
        return set(self.folder.rglob("part-*"))

    def written_by(self, *statements, arguments=()):
        before = self.files()
        self.rows = self.run(*statements, arguments=arguments)[-1]
        return sorted({str(file.parent.relative_to(self.folder)) for file in self.files() - before})


@pytest.fixture
def daily(firesteel):
    firesteel.sql(f"{SALES}; {DAILY}; {WRITE}")
    return Target(firesteel, firesteel.warehouse / "daily")


def test_nothing_has_changed(daily):
    assert daily.written_by(WRITE, "TABLE daily") == []
    assert daily.rows == ROWS
    assert daily.said == ["reused 3 of 3 partitions, computed 0"]


def test_the_setting_turns_it_off(daily):
    assert daily.written_by(WRITE, arguments=["--conf", "spark.firesteel.incremental=false"]) == ALL_DAYS
    assert daily.said == []
    assert daily.written_by(WRITE) == ALL_DAYS


def test_the_spelling_does_not_count(daily):
    again = "insert overwrite table DAILY /* tonight */ select SUM(n), day from default.sales group by 2"
    assert daily.written_by(again, arguments=["--hivevar", "night=2"]) == []


@pytest.mark.parametrize("setting", ["spark.sql.parquet.compression.codec=zstd", "spark.sql.ansi.enabled=false"])
def test_a_setting_counts(daily, setting):
    assert daily.written_by(f"SET {setting}", WRITE) == ALL_DAYS


def test_the_zone_of_the_machine_counts_beside_that_of_the_session(daily, monkeypatch):
    script = ["SET TIME ZONE 'UTC'", WRITE]
    daily.run(*script)
    monkeypatch.setenv("TZ", "Pacific/Chatham")
    assert daily.written_by(*script) == ALL_DAYS
    assert daily.written_by(*script) == []


@pytest.mark.parametrize(("mode", "left"), [("static", ROWS[1:]), ("dynamic", ROWS)])
def test_a_day_that_is_gone_follows_the_overwrite_mode(daily, mode, left):
    setting = f"SET spark.sql.sources.partitionOverwriteMode={mode}"
    daily.run(setting, WRITE, "ALTER TABLE sales DROP PARTITION (day = 1)")
    assert daily.written_by(setting, WRITE, "TABLE daily") == []
    assert daily.rows == left


def test_a_partition_from_elsewhere_goes(daily):
    assert daily.written_by("INSERT INTO daily VALUES (1, 9)", WRITE, "TABLE daily") == []
    assert daily.rows == ROWS


def test_a_dropped_partition_comes_back(daily):
    assert daily.written_by("ALTER TABLE daily DROP PARTITION (day = 2)", WRITE, "TABLE daily") == ["day=2"]
    assert daily.rows == ROWS


def test_an_input_that_is_rewritten_with_its_old_size_and_time(firesteel):
    firesteel.sql(f"{SALES.replace('parquet', 'csv')}; {DAILY}; {WRITE}")
    (file,) = (firesteel.warehouse / "sales/day=1").glob("part-*")
    status = file.stat()
    file.write_text(file.read_text().replace("19", "99"))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    daily = Target(firesteel, firesteel.warehouse / "daily")
    assert daily.written_by(WRITE, "SELECT total FROM daily WHERE day = 1") == ["day=1"]
    assert daily.rows == ["225"]


def test_an_output_that_another_program_has_added_to(daily):
    (file,) = (daily.folder / "day=0").glob("part-*")
    shutil.copy(file, file.with_name("copy.parquet"))
    assert daily.written_by(WRITE, "TABLE daily") == ["day=0"]
    assert daily.rows == ROWS


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("0 * rand(1)", "rand"),
        ("0 * year(current_date())", "current date"),
        ("(SELECT 0 * max(size(array(x))) FROM (SELECT TRANSFORM (1) USING 'cat' AS x))", "script"),
    ],
)
def test_what_is_never_skipped(daily, value, cause):
    write = f"INSERT OVERWRITE daily SELECT sum(n) + {value}, day FROM sales GROUP BY day"
    daily.run(write)
    assert daily.written_by(write) == ALL_DAYS
    assert cause in daily.said[0]


TIMES = "SELECT day(timestamp(concat(shop, ':00'))), day FROM sales"
READS_CLOCK = {
    "a time alone": [f"INSERT OVERWRITE daily {TIMES}"],
    "a time in a cache": [f"CACHE TABLE c AS {TIMES}", "INSERT OVERWRITE daily TABLE c"],
    "a time in a cache's cache": [
        f"CACHE TABLE c AS {TIMES}",
        "CACHE TABLE d AS SELECT * FROM c WHERE day < 9",
        "INSERT OVERWRITE daily TABLE d",
    ],
    "a two-digit year": [
        "SET spark.sql.legacy.timeParserPolicy=LEGACY",
        "INSERT OVERWRITE daily SELECT year(to_date(concat('4', shop), 'yy')), day FROM sales",
    ],
}


@pytest.mark.parametrize("script", READS_CLOCK.values(), ids=READS_CLOCK)
def test_rows_that_depend_on_today(daily, script):
    daily.run(*script)
    assert daily.written_by(*script) == ALL_DAYS
    assert "today's date" in daily.said[-1]


def test_a_cache_keeps_no_rows_that_depend_on_today(daily):
    daily.run(f"CACHE TABLE c AS {TIMES}", "INSERT INTO sales VALUES (0, 1, 0)", "TABLE c")
    assert "today's date" in daily.said[-1]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("TRUNCATE TABLE daily", "its output has been changed"),
        ("INSERT INTO sales TABLE sales", "the input of every partition has changed"),
        ("TRUNCATE TABLE sales", "its input has no files"),
    ],
)
def test_why_no_partition_is_left_alone(daily, change, reason):
    daily.run(change, WRITE)
    assert daily.said == [f"computed all rows: {reason}"]


def test_a_query_of_its_own_target_runs_each_time(daily):
    write = "INSERT OVERWRITE daily SELECT total + 1, day FROM daily"
    assert daily.run(write, write, write, "SELECT min(total) FROM daily")[-1] == ["48"]


def test_each_static_partition_has_its_own_record(daily):
    writes = [
        f"INSERT OVERWRITE daily PARTITION (day = {day}) SELECT max(n) FROM sales WHERE day = {day}" for day in "12"
    ]
    assert daily.written_by(*writes) == ["day=1", "day=2"]
    assert daily.written_by("INSERT INTO sales VALUES (0, 77, 2)", *writes, "TABLE daily") == ["day=2"]
    assert daily.rows == ["19\t1", "45\t0", "77\t2"]


def test_a_key_that_is_part_of_the_partition(firesteel):
    write = "INSERT OVERWRITE t SELECT n, shop, day FROM sales"
    firesteel.sql(f"{SALES}; CREATE TABLE t (n BIGINT, shop INT, day INT) PARTITIONED BY (shop, day); {write}")
    t = Target(firesteel, firesteel.warehouse / "t")
    change = "INSERT OVERWRITE sales PARTITION (day = 1) VALUES (5, 5)"
    assert t.written_by(change, write, "SELECT * FROM t WHERE day = 1") == ["shop=5/day=1"]
    assert t.rows == ["5\t5\t1"]
    assert t.said[-1] == "reused 2 of 3 values of day, computed 1"


def test_null_and_the_empty_string_share_a_partition(firesteel):
    write = "INSERT OVERWRITE t SELECT sum(n), element_at(array('', NULL, 'c'), day + 1) FROM sales GROUP BY 2"
    firesteel.sql(f"{SALES}; CREATE TABLE t (n BIGINT, k STRING) USING parquet PARTITIONED BY (k); {write}")
    t = Target(firesteel, firesteel.warehouse / "t")
    assert t.written_by("INSERT INTO sales VALUES (0, 1, 1)", write, "TABLE t") == ["k=__HIVE_DEFAULT_PARTITION__"]
    assert t.rows == ["146\tNULL", "245\tc", "45\tNULL"]


def test_a_second_statement_follows_the_first(daily):
    second = "INSERT OVERWRITE doubled SELECT 2 * total, day FROM daily"
    daily.run("CREATE TABLE doubled LIKE daily", second)
    doubled = Target(daily.firesteel, daily.folder.with_name("doubled"))
    assert doubled.written_by("INSERT INTO sales VALUES (0, 1, 2)", WRITE, second, "TABLE doubled") == ["day=2"]
    assert doubled.rows == ["290\t1", "492\t2", "90\t0"]


def test_a_multi_insert_that_appends_to_what_it_overwrites(daily):
    write = "FROM sales INSERT INTO daily SELECT 1, day INSERT OVERWRITE daily SELECT sum(n), day GROUP BY day"
    assert daily.run(write, write, "TABLE daily")[-1] == ROWS


def test_a_directory(firesteel):
    write = "INSERT OVERWRITE DIRECTORY 'out' USING csv SELECT count(*) FROM sales"
    out = Target(firesteel, firesteel.folder / "out")
    assert out.written_by(SALES, write) == ["."]
    assert out.written_by(write) == []
    shutil.rmtree(out.folder)
    assert out.written_by(write, "SELECT * FROM csv.out") == ["."]
    assert out.rows == ["30"]


def test_a_cache_that_shows_its_files(daily):
    script = ["CACHE TABLE c AS SELECT * FROM sales", "INSERT OVERWRITE daily SELECT sum(n), day FROM c GROUP BY day"]
    daily.run(*script)
    assert daily.written_by("INSERT INTO sales VALUES (0, 1, 0)", *script, "TABLE daily") == ["day=0"]
    assert daily.rows == ["145\t1", "245\t2", "46\t0"]


def test_an_empty_cache_is_not_filled_for_one_day(daily):
    script = ["CACHE LAZY TABLE sales", WRITE]
    daily.run("INSERT INTO sales VALUES (0, 1, 3)", *script)
    assert daily.written_by("INSERT INTO sales VALUES (0, 1, 0)", *script, "TABLE daily") == ["day=0"]
    assert daily.said == ["reused 3 of 4 partitions, computed 1"]
    assert daily.rows == ["1\t3", "145\t1", "245\t2", "46\t0"]
    daily.run("INSERT INTO sales VALUES (0, 1, 1), (0, 1, 2)", *script)
    assert daily.said == ["computed all rows: its first fill", "reused 2 of 4 partitions, computed 2"]


def test_states_take_the_place_of_an_empty_cache_once_little_changes(daily):
    write = "INSERT OVERWRITE daily SELECT sum(n), shop FROM sales GROUP BY shop"
    script = ["CACHE LAZY TABLE sales", write, "TABLE daily"]
    daily.run("INSERT INTO sales VALUES (0, 0, 3), (0, 0, 4)", *script)
    daily.run("INSERT INTO sales VALUES (0, 1, 0)", *script)
    assert daily.said == ["computed all rows: the last run kept no partial states"]
    assert daily.run("INSERT INTO sales VALUES (1, 1, 0)", *script)[-1] == ["211\t0", "226\t1"]
    assert daily.said == ["reused 6 of 7 files, computed 1"]
    assert daily.run("INSERT INTO sales TABLE sales", *script)[-1] == ["422\t0", "452\t1"]
    assert daily.said == [
        "computed all rows: its first fill",
        "computed all rows: its input has changed, and no partial states are kept of the cache that it reads",
    ]


def test_a_snapshot_is_not_taken_for_its_files(daily):
    cache = "CACHE TABLE c OPTIONS ('snapshot' = 'true') AS SELECT * FROM sales"
    write = "INSERT OVERWRITE daily SELECT sum(n), day FROM c GROUP BY day"
    assert daily.run(cache, "INSERT INTO sales VALUES (0, 1, 0)", write, "TABLE daily")[-1] == ROWS
    assert daily.run(cache, write, "SELECT min(total) FROM daily")[-1] == ["46"]


def test_a_cache_that_has_missed_a_change(spark, tmp_path):
    source, target = tmp_path / "in", str(tmp_path / "out")
    source.mkdir()
    (source / "a.txt").write_text("one")
    spark.sql(f"CREATE TABLE lines (value STRING) USING text LOCATION '{source}'")
    spark.sql("CACHE TABLE lines")
    (source / "b.txt").write_text("two")
    spark.table("lines").write.mode("overwrite").parquet(target)
    assert spark.read.parquet(target).count() == 1
    spark.sql("UNCACHE TABLE lines")
    spark.table("lines").write.mode("overwrite").parquet(target)
    assert spark.read.parquet(target).count() == 2


def test_a_dataframe_from_one_path_to_another(spark, tmp_path):
    source, target = str(tmp_path / "in"), tmp_path / "out"

    def run():
        before = set(target.rglob("part-*"))
        counts = spark.read.parquet(source).groupBy("day").count()
        counts.write.mode("overwrite").partitionBy("day").parquet(str(target))
        return sorted(file.parent.name for file in set(target.rglob("part-*")) - before)

    spark.range(6).selectExpr("id", "id % 3 AS day").write.partitionBy("day").parquet(source)
    assert run() == ALL_DAYS
    spark.range(1).selectExpr("id", "1 AS day").write.mode("append").partitionBy("day").parquet(source)
    assert run() == ["day=1"]
    assert sorted(map(tuple, spark.read.parquet(str(target)).collect())) == [(2, 0), (2, 2), (3, 1)]


def test_the_order_of_options_does_not_count(spark, tmp_path):
    source, target = tmp_path / "in.csv", tmp_path / "out"
    source.write_text("a;b\n1;2\n")
    options = [("header", "true"), ("sep", ";"), ("quote", "'"), ("nullValue", "-"), ("escape", "^")]
    files = set()
    for first in range(len(options)):
        ordered = dict(options[first:] + options[:first])
        spark.read.options(**ordered).csv(str(source)).write.options(**ordered).mode("overwrite").csv(str(target))
        files |= set(target.glob("part-*"))
    assert len(files) == 1


def test_explaining_a_cache_leaves_its_dataframes_as_they_are(spark, firesteel, tmp_path, capsys):
    path = tmp_path / "in"
    spark.range(0, 3, 1, 1).write.parquet(str(path))
    rows = spark.read.parquet(str(path))
    cached = rows.where("id > 0").cache()
    assert cached.count() == 2
    firesteel.sql(f"CREATE TABLE t (id BIGINT) USING parquet LOCATION '{path}'; INSERT INTO t VALUES (7)")
    cached.explain()
    assert "would reuse 1 of 2 files" in capsys.readouterr().out
    assert rows.count() == 3
    assert cached.count() == 3


def test_two_dataframes_that_know_different_files_of_one_path(spark, tmp_path):
    source, target = str(tmp_path / "in"), str(tmp_path / "out")
    totals = []
    for _ in range(2):
        spark.range(3).write.mode("append").parquet(source)
        totals.append(spark.read.parquet(source).selectExpr("sum(id) AS total"))
    for first, second, expected in [(*totals, (3, 6)), (*reversed(totals), (6, 3))]:
        both = first.crossJoin(second).toDF("a", "b")
        both.write.mode("overwrite").parquet(target)
        assert spark.read.parquet(target).first() == expected
        assert both.first() == expected
        assert spark.range(1).select(first.scalar(), second.scalar()).first() == expected


def test_a_python_function_runs_each_time(spark, tmp_path):
    from pyspark.sql.functions import udf

    calls = spark.sparkContext.accumulator(0)
    counted = udf(lambda value: calls.add(1) or value, "long")
    for _ in range(2):
        spark.range(3).select(counted("id").alias("id")).write.mode("overwrite").parquet(str(tmp_path / "out"))
    assert calls.value == 6

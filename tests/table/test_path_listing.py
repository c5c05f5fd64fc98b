"""A DataFrame over a path lists its files once."""

import pytest
from pyspark.sql import functions as F


@pytest.fixture
def folder(tmp_path):
    put(tmp_path / "in/a.csv", 1)
    return tmp_path / "in"


def put(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{value}\n")


def read(spark, folder, **options):
    return spark.read.options(**options).csv(str(folder), "v INT")


def values(frame):
    return sorted(int(row[0]) for row in frame.collect())


def write(spark, folder, value, mode):
    spark.sql(f"SELECT {value} AS v").write.csv(str(folder), mode)


def test_files_that_appear_later_are_not_read(spark, folder):
    frames = [read(spark, folder), spark.sql(f"SELECT * FROM csv.`{folder}`")]
    put(folder / "b.csv", 2)
    write(spark, folder, 3, "append")
    spark.catalog.refreshByPath(str(folder))
    assert [values(frame) for frame in frames] == [[1], [1]]
    assert values(read(spark, folder)) == [1, 2, 3]


def test_files_of_one_name_in_other_folders_are_told_apart(spark, folder, tmp_path):
    (tmp_path / "link").symlink_to(folder)
    frames = [read(spark, path, recursiveFileLookup=True) for path in (folder, tmp_path / "link", f"{tmp_path}/i*")]
    put(folder / "later/a.csv", 2)
    assert [values(frame) for frame in frames] == [[1]] * 3


def test_new_rows_are_the_same_after_they_are_appended(spark, folder):
    new = spark.range(4).toDF("v").join(read(spark, folder), "v", "left_anti")
    new.write.csv(str(folder), "append")
    assert values(new) == [0, 2, 3]


def test_it_lists_once_more_after_an_overwrite(spark, folder):
    frame = read(spark, folder)
    write(spark, folder, 2, "overwrite")
    assert values(frame) == [2]
    write(spark, folder, 3, "append")
    assert values(frame) == [2]


def test_an_overwrite_of_the_path_reads_all_that_it_replaces(spark, folder):
    frame = read(spark, folder)
    put(folder / "b.csv", 2)
    frame.selectExpr("v + 10").write.csv(str(folder), "overwrite")
    assert values(read(spark, folder)) == [11, 12]


def test_its_view_lists_again_when_refreshed_or_inserted_into(spark, folder):
    read(spark, folder).createOrReplaceTempView("listed")
    put(folder / "b.csv", 2)
    assert values(spark.table("listed")) == [1]
    spark.catalog.refreshTable("listed")
    assert values(spark.table("listed")) == [1, 2]
    spark.sql("INSERT INTO listed VALUES (3)")
    assert values(spark.table("listed")) == [1, 2, 3]


def test_a_view_that_is_replaced_by_a_new_reader_has_the_new_files(spark, folder):
    read(spark, folder).createOrReplaceTempView("replaced")
    put(folder / "b.csv", 2)
    read(spark, folder).createOrReplaceTempView("replaced")
    assert values(spark.table("replaced")) == [1, 2]


def test_a_cached_one_follows_writes_by_any_firesteel_process(spark, firesteel, folder):
    frame = read(spark, folder).cache()
    write(spark, folder, 2, "append")
    assert values(frame) == [1, 2]
    firesteel.sql(f"CREATE TABLE t (v INT) USING csv LOCATION '{folder}'; INSERT INTO t VALUES (3)")
    assert values(frame) == [1, 2, 3]
    frame.unpersist()


def test_missing_files_are_skipped_if_asked(spark, folder):
    put(folder / "b.csv", 2)
    frame = read(spark, folder, ignoreMissingFiles=True)
    (folder / "a.csv").unlink()
    assert values(frame) == [2]


def test_observed_rows_do_not_replace_files_that_they_never_read(spark, folder):
    frame = read(spark, folder).limit(9).observe("rows", F.count("v"))
    put(folder / "b.csv", 2)
    with pytest.raises(Exception, match="FILES_NOT_READ"):
        frame.write.csv(str(folder), "overwrite")
    assert values(read(spark, folder)) == [1, 2]


def test_several_paths_are_one_scan_however_many_they_are(spark, tmp_path):
    paths = [tmp_path / f"a_folder_with_a_long_name_and_a_comma,{number}" / "part.csv" for number in range(200)]
    for number, path in enumerate(paths):
        put(path, number)
    put(tmp_path / "other" / "part.csv", 1000)
    frame = spark.read.csv([str(path) for path in paths], "v INT")
    assert values(frame) == list(range(200))
    frame.createOrReplaceTempView("several")
    assert spark.sql("EXPLAIN SELECT * FROM several").first()[0].split("== Stages")[0].count("Scan") == 1


def test_each_of_several_paths_must_exist(spark, folder, tmp_path):
    with pytest.raises(Exception, match="PATH_NOT_FOUND.*missing"):
        spark.read.csv([str(folder), str(tmp_path / "missing")], "v INT").collect()


def test_a_view_of_several_paths_cannot_be_written(spark, folder, tmp_path):
    put(tmp_path / "more/a.csv", 2)
    put(tmp_path / "bystander/a.csv", 3)
    spark.read.csv([str(folder), str(tmp_path / "more")], "v INT").createOrReplaceTempView("several")
    with pytest.raises(Exception, match="UNSUPPORTED_INSERT.MULTI_PATH"):
        spark.sql("INSERT OVERWRITE several VALUES (4)")
    assert values(spark.read.csv(str(tmp_path / "*"), "v INT")) == [1, 2, 3]


def test_a_cache_of_several_paths_follows_a_write_to_one_of_them(spark, folder, tmp_path):
    put(tmp_path / "more/a.csv", 2)
    frame = spark.read.csv([str(folder), str(tmp_path / "more")], "v INT").cache()
    assert values(frame) == [1, 2]
    write(spark, tmp_path / "more", 3, "overwrite")
    assert values(frame) == [1, 3]
    frame.unpersist()

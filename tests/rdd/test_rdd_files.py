"""The local files of Python RDDs, which the engine lists and commits."""

import bz2
import gzip
import os
import sys
import threading
import time
from collections import namedtuple

import pytest
from firesteel.rdd import files
from hypothesis import given, settings
from hypothesis import strategies as st
from test_submit import submit


@pytest.fixture(scope="module")
def sc(spark):
    return spark.sparkContext


def visible(folder):
    return sorted(name for name in os.listdir(folder) if not name.startswith("."))


def make_files(folder, contents):
    for name, text in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.text("ab茶\r\n", max_size=12), st.booleans(), st.integers(1, 30), st.integers(1, 3))
def test_every_line_is_in_one_split(tmp_path_factory, text, marked, splits, piece):
    path = tmp_path_factory.getbasetemp() / "lines.txt"
    path.write_bytes(text.encode("utf-8-sig" if marked else "utf-8"))
    whole = files.Split(str(path), 0, path.stat().st_size, path.stat().st_size)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "READ_SIZE", 16 * piece)
        lines = [line for split in files.split_files([whole], splits) for line in files.read_lines(split, True)]
    assert lines == text.splitlines()


def test_files_round_trip_and_a_failed_save_leaves_nothing(sc, tmp_path):
    Point = namedtuple("Point", "x y")
    points = [Point(n, str(n) * 50) for n in range(2000)]
    sc.parallelize(points, 2).saveAsPickleFile(str(tmp_path / "pickles"))
    assert sc.pickleFile(str(tmp_path / "pickles"), 7).collect() == points
    sc.range(4, numSlices=2).saveAsTextFile(f"file://{tmp_path}/text", "org.apache.hadoop.io.compress.GzipCodec")
    assert gzip.decompress((tmp_path / "text/part-00001.gz").read_bytes()) == b"2\n3\n"
    assert sc.textFile(f"{tmp_path}/{{text,none}}/part-*").collect() == list("0123")
    with pytest.raises(Exception, match="ZeroDivisionError"):
        sc.range(4, numSlices=2).map(lambda n: 1 / (n - 3)).saveAsTextFile(str(tmp_path / "failed"))
    assert visible(tmp_path) == ["pickles", "text"]
    assert not list(tmp_path.glob(".failed*/**/*part-*"))
    with pytest.raises(Exception, match="saveAsPickleFile"):
        sc.pickleFile(str(tmp_path / "text")).count()
    with pytest.raises(NotImplementedError, match="hdfs://"):
        sc.textFile("hdfs://cluster/data").count()


def test_hadoop_settings_govern_the_files_of_rdds(firesteel):
    (firesteel.folder / "in" / "below").mkdir(parents=True)
    (firesteel.folder / "in" / "below" / "a.txt").write_text("deep\n")
    settings = {
        "mapreduce.input.fileinputformat.input.dir.recursive": "true",
        "mapreduce.output.fileoutputformat.compress": "true",
        "mapreduce.output.fileoutputformat.compress.codec": "org.apache.hadoop.io.compress.GzipCodec",
        "mapreduce.fileoutputcommitter.marksuccessfuljobs": "false",
    }
    options = [word for key, value in settings.items() for word in ("--conf", f"spark.hadoop.{key}={value}")]
    job = "from pyspark import SparkContext; SparkContext().textFile('in', 1).saveAsTextFile('out')"
    result = submit(firesteel, job, *options)
    assert result.returncode == 0, result.stderr
    (part,) = (firesteel.folder / "out").iterdir()
    assert gzip.decompress(part.read_bytes()) == b"deep\n"


def test_an_empty_file_is_a_partition_and_a_hidden_one_is_not(sc, tmp_path):
    make_files(tmp_path, {"a": "1\n", "b": "", "c": "2\n", "_SUCCESS": "no", ".a.crc": "no", "_day=1/x": "no"})
    assert sc.textFile(str(tmp_path), 1).glom().collect() == [["1"], [], ["2"]]
    assert sc.textFile(f"{tmp_path}/*", 1).glom().collect() == [["1"], [], ["2"]]
    assert sc.wholeTextFiles(str(tmp_path)).values().collect() == ["1\n", "", "2\n"]


@pytest.mark.parametrize("name", ["below", "day=1"])
@pytest.mark.parametrize("text", ["", "2\n"], ids=["empty file", "data"])
def test_a_subfolder_is_refused_and_not_skipped(sc, tmp_path, name, text):
    make_files(tmp_path, {"a": "1\n", f"{name}/b": text})
    with pytest.raises(IsADirectoryError, match=f"Not a file: file:{tmp_path}/{name}"):
        sc.textFile(str(tmp_path)).count()
    assert sc.textFile(f"{tmp_path}/*").collect() == ["1", *text.split()]


@pytest.mark.parametrize("name", ["absent", "absent/*", "*.csv"])
def test_a_path_that_matches_nothing_is_not_found(sc, tmp_path, name):
    make_files(tmp_path, {"a": "1\n"})
    with pytest.raises(FileNotFoundError, match="Input path does not exist"):
        sc.textFile(f"{tmp_path}/a,{tmp_path}/{name}").count()


def test_a_comma_inside_nested_braces_does_not_end_a_path(sc, tmp_path):
    make_files(tmp_path, {name: name for name in ("a", "b1", "b2", "c")})
    assert sc.textFile(f"{tmp_path}/{{a,b{{1,2}}}},{tmp_path}/c").collect() == ["a", "b1", "b2", "c"]


def test_files_keep_the_names_that_they_were_asked_for_by(sc, tmp_path):
    name = os.fsdecode(b"a [1] \xff")
    make_files(tmp_path, {f"real/{name}": "abcd"})
    (tmp_path / "link").symlink_to("real")
    assert sc.binaryFiles(f"{tmp_path}/link").collect() == [(f"file:{tmp_path}/link/{name}", b"abcd")]
    assert sc.binaryRecords(f"{tmp_path}/link/{name}", 2).collect() == [b"ab", b"cd"]


def test_the_log_of_another_table_format_can_be_read_as_text(sc, tmp_path):
    make_files(tmp_path, {"_delta_log/00000000000000000000.json": "{}\n"})
    assert sc.textFile(f"{tmp_path}/_delta_log/*.json").collect() == ["{}"]


def test_a_listing_may_take_several_replies(sc, tmp_path):
    names = [f"{number:04}" for number in range(5000)]
    make_files(tmp_path, dict.fromkeys(names, ""))
    assert sc.binaryFiles(str(tmp_path), 1).keys().map(os.path.basename).collect() == names


@pytest.mark.parametrize(
    ("codec", "suffix", "decompress"),
    [(None, "", bytes), ("GzipCodec", ".gz", gzip.decompress), ("BZip2Codec", ".bz2", bz2.decompress)],
    ids=["plain", "gzip", "bzip2"],
)
def test_each_partition_is_saved_as_one_file_however_large_or_empty(sc, tmp_path, codec, suffix, decompress):
    long_line = "x" * (2 * files.WRITE_SIZE + 5)
    sc.parallelize([long_line], 2).saveAsTextFile(tmp_path / "out", codec and f"org.apache.hadoop.io.compress.{codec}")
    parts = [f"part-00000{suffix}", f"part-00001{suffix}"]
    assert sorted(os.listdir(tmp_path / "out")) == ["_SUCCESS", *parts]
    empty, large = ((tmp_path / "out" / part).read_bytes() for part in parts)
    assert (decompress(empty), decompress(large)) == (b"", f"{long_line}\n".encode())
    assert bool(empty) == bool(codec)  # a compressed file has a header even for no data
    assert sc.textFile(tmp_path / "out", 1).collect() == [long_line]


def test_an_rdd_with_no_partitions_saves_only_the_success_mark(sc, tmp_path):
    sc.emptyRDD().saveAsTextFile(str(tmp_path / "out"))
    assert os.listdir(tmp_path / "out") == ["_SUCCESS"]
    assert sc.textFile(str(tmp_path / "out")).collect() == []


def test_a_save_refuses_a_folder_that_exists_even_if_it_is_empty(sc, tmp_path):
    with pytest.raises(FileExistsError, match=f"Output directory file:{tmp_path} already exists"):
        sc.range(1).saveAsPickleFile(str(tmp_path))
    assert os.listdir(tmp_path) == []


def test_of_two_saves_to_one_folder_the_later_commit_fails(sc, tmp_path):
    """The session stays free while a save computes, or the second could not overtake the first."""
    started, go_on, errors = tmp_path / "started", tmp_path / "go on", []

    def waiting(element):
        started.touch()
        while not go_on.exists():
            time.sleep(0.01)
        return element

    def slow_save():
        try:
            sc.parallelize(["slow"], 1).map(waiting).saveAsTextFile(str(tmp_path / "out"))
        except FileExistsError as error:
            errors.append(error)

    thread = threading.Thread(target=slow_save)
    thread.start()
    try:
        while not started.exists() and thread.is_alive():
            time.sleep(0.01)
        sc.parallelize(["quick"], 1).saveAsTextFile(str(tmp_path / "out"))
    finally:
        go_on.touch()
        thread.join()
    assert (len(errors), sc.textFile(str(tmp_path / "out")).collect()) == (1, ["quick"])


def run_job(firesteel, job):
    (firesteel.folder / "job.py").write_text(job)
    result = firesteel.run("submit", "job.py", env={**os.environ, "PYSPARK_PYTHON": sys.executable})
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()


OVERWRITE = """
from pyspark.sql import SparkSession
spark = SparkSession.builder.config("spark.hadoop.validateOutputSpecs", "false").getOrCreate()
sc = spark.sparkContext
sc.parallelize("ab", 2).saveAsTextFile("out")
spark.sql("CREATE TABLE t (value STRING) USING text LOCATION '%s'")
spark.sql("CACHE TABLE t")
sc.parallelize("c", 1).saveAsTextFile("out")
print(*sorted(row.value for row in spark.table("t").collect()))
"""


def test_an_unvalidated_save_replaces_files_of_its_names_and_caches_see_that(firesteel):
    assert run_job(firesteel, OVERWRITE % (firesteel.folder / "out")) == ["b c"]
    assert sorted(os.listdir(firesteel.folder / "out")) == ["_SUCCESS", "part-00000", "part-00001"]


RETRY = """
from pyspark import SparkContext, TaskContext

def flaky(n):
    if n == 300_000 and TaskContext.get().attemptNumber() == 0:
        raise ValueError
    return n

SparkContext("local[2,2]").range(400_000, numSlices=1).map(flaky).saveAsTextFile("out")
"""


def test_a_failed_attempt_leaves_no_file(firesteel):
    run_job(firesteel, RETRY)
    assert sorted(os.listdir(firesteel.folder / "out")) == ["_SUCCESS", "part-00000"]
    assert (firesteel.folder / "out" / "part-00000").read_text().split() == [str(n) for n in range(400_000)]


@pytest.mark.parametrize("name", ["o[1]", "o*"])
def test_the_folder_of_a_save_is_not_taken_for_a_glob(sc, tmp_path, name):
    sc.parallelize([1], 1).saveAsTextFile(str(tmp_path / "o1"))
    sc.parallelize([2], 1).saveAsTextFile(str(tmp_path / name))
    assert [(tmp_path / folder / "part-00000").read_text() for folder in ("o1", name)] == ["1\n", "2\n"]
    with pytest.raises(FileExistsError):
        sc.parallelize([3], 1).saveAsTextFile(str(tmp_path / name))

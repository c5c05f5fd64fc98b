"""`firesteel submit`, and the pytest fixture."""

import os
import subprocess
import sys
import textwrap
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
ENVIRONMENT = {**os.environ, "PYSPARK_PYTHON": sys.executable}


def submit(firesteel, code, *options, arguments=(), **environment):
    (firesteel.folder / "job.py").write_text(textwrap.dedent(code))
    return firesteel.run("submit", *options, "job.py", *arguments, env={**ENVIRONMENT, **environment})


def test_the_example_job_prints_and_saves_its_takings(firesteel):
    result = firesteel.run("submit", ROOT / "examples/pyspark/rides.py", env=ENVIRONMENT)
    assert result.returncode == 0
    assert result.stderr == "Write to default.takings: computed all rows: it depends on a Python function\n"
    assert result.stdout.count("|    1|") == 3
    assert firesteel.sql("SELECT count(*) FROM takings") == ["12"]


def test_a_classic_job_gets_its_arguments_files_and_settings(firesteel):
    with zipfile.ZipFile(firesteel.folder / "library.zip", "w") as archive:
        archive.writestr("shouting/__init__.py", "def shout(text): return text.upper()")
    (firesteel.folder / "word.txt").write_text("quiet")
    job = """
        import os, stat, sys
        from pyspark import SparkFiles
        from pyspark.sql import SparkSession, functions as F
        from shouting import shout
        spark = SparkSession.builder.master("local[3]").config("spark.sql.warehouse.dir", "a b").getOrCreate()
        context = spark.sparkContext
        context.setLogLevel("warn")
        word = F.udf(lambda: shout(open(SparkFiles.get("word.txt")).read()))
        spark.range(1).select(word().alias("word")).write.saveAsTable("t")
        print(sys.argv[1:], spark.table("t").first().word, os.listdir("a b/t") != [], context.getConf().get("own"))
        partitions = spark.range(9).groupBy(F.spark_partition_id()).count().count()
        print(context.appName, context.applicationId[:6], partitions)
        print(oct(stat.S_IMODE(context.engine.folder.stat().st_mode)))
        sys.exit(7)
    """
    options = "--py-files", "library.zip", "--files", "word.txt", "--conf", "own=a=b", "--num-executors", "4"
    result = submit(firesteel, job, *options, arguments=["--day", "1"])
    assert result.stdout == "['--day', '1'] QUIET True a=b\njob.py local- 3\n0o700\n", result.stderr
    assert result.returncode == 7


def test_an_uncaught_error_shows_the_jobs_line(firesteel):
    result = submit(firesteel, "from pyspark.sql import *\nSparkSession.builder.getOrCreate().table('nowhere')")
    assert result.returncode == 1
    assert result.stderr.splitlines()[1].endswith('job.py", line 2, in <module>')
    assert "TABLE_OR_VIEW_NOT_FOUND" in result.stderr


def test_without_pyspark_it_says_what_to_install(firesteel):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", firesteel.folder / "bare"], check=True)
    result = submit(firesteel, "", PYSPARK_PYTHON=str(firesteel.folder / "bare/bin/python"), PYTHONPATH="")
    assert result.returncode == 1 and "pip install 'firesteel[client]'" in result.stderr


def test_the_pytest_plugin_gives_a_spark_fixture(firesteel):
    (firesteel.folder / "test_own.py").write_text("def test_count(spark): assert spark.range(3).count() == 3")
    path = os.pathsep.join([str(ROOT / "python"), *sys.path])
    environment = {**ENVIRONMENT, "FIRESTEEL": str(firesteel.program), "PYTHONPATH": path}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "firesteel.pytest_plugin", "test_own.py"]
    result = subprocess.run(command, cwd=firesteel.folder, env=environment, capture_output=True, text=True)
    assert "1 passed" in result.stdout, result.stdout

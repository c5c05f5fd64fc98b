"""The RDD docstrings and the example jobs of the installed PySpark, run unchanged on Firesteel."""

import ast
import doctest
import importlib.util
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy
import pytest
from sql_script import FIRESTEEL

PYSPARK = Path(importlib.util.find_spec("pyspark").origin).parent
EXAMPLES, DATA = PYSPARK / "examples/src/main/python", PYSPARK / "data/mllib"
NEED_A_JVM = {
    "saveAsHadoopDataset",
    "saveAsHadoopFile",
    "saveAsNewAPIHadoopDataset",
    "saveAsNewAPIHadoopFile",
    "saveAsSequenceFile",
}


# By words in the docstring's examples.
DIFFERENCES = {
    "py4j.protocol.Py4JJavaError": "the error is not a JVM's",
    "ParallelCollectionRDD": "RDDs are not named after JVM classes",
    ".barrier()": "barrier stages are not implemented",
}


def docstrings():
    tree = ast.parse((PYSPARK / "core/rdd.py").read_text())
    for node in ast.walk(tree):
        text = ast.get_docstring(node) if isinstance(node, ast.FunctionDef | ast.ClassDef) else None
        if text and ">>>" in text and node.name not in NEED_A_JVM:
            marks = [pytest.mark.xfail(reason=why, strict=True) for words, why in DIFFERENCES.items() if words in text]
            yield pytest.param(node.name, text, id=node.name, marks=marks)


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    import firesteel

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FIRESTEEL", str(FIRESTEEL))
        context = firesteel.session({"spark.master": "local[4]"}).sparkContext
    context.setCheckpointDir(str(tmp_path_factory.mktemp("checkpoints")))
    from pyspark import StorageLevel
    from pyspark.rdd import RDD, BoundedFloat, portable_hash

    with numpy.printoptions(legacy="1.25"):
        yield {
            "sc": context,
            "os": os,
            "sys": sys,
            "RDD": RDD,
            "BoundedFloat": BoundedFloat,
            "StorageLevel": StorageLevel,
            "portable_hash": portable_hash,
        }
    context.stop()


@pytest.mark.parametrize(("name", "text"), list(docstrings()))
def test_the_examples_of_a_docstring_pass(names, name, text):
    examples = doctest.DocTestParser().get_doctest(text, {**names, "__name__": "__main__"}, name, None, 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples).failed == 0


def example(folder, name, *arguments):
    command = [FIRESTEEL, "submit", "--master", "local[2]", EXAMPLES / f"{name}.py", *arguments]
    environment = {**os.environ, "PYSPARK_PYTHON": sys.executable}
    return subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout


def numbers_in(text):
    return [float(number) for number in re.findall(r"-?\d+\.?\d*(?:e-?\d+)?", text)]


def test_pi_is_estimated(tmp_path):
    assert numbers_in(example(tmp_path, "pi")) == [pytest.approx(3.14, abs=0.05)]


def test_wordcount_agrees_with_python(tmp_path):
    path = DATA / "sample_fpgrowth.txt"
    expected = {f"{word}: {count}" for word, count in Counter(path.read_text().split()).items()}
    assert set(example(tmp_path, "wordcount", path).splitlines()) == expected


def test_sort_orders_numbers_across_lines(tmp_path):
    (tmp_path / "numbers").write_text("5 3\n10 1\n4\n")
    assert example(tmp_path, "sort", "numbers").split() == ["1", "3", "4", "5", "10"]


def test_pagerank_converges(tmp_path):
    lines = sorted(example(tmp_path, "pagerank", DATA / "pagerank_data.txt", "30").splitlines())
    assert [numbers_in(line)[1] for line in lines] == pytest.approx([1.92, 0.69, 0.69, 0.69], abs=0.01)


def test_kmeans_finds_both_centers(tmp_path):
    centers = numbers_in(example(tmp_path, "kmeans", DATA / "kmeans_data.txt", "2", "0.001"))
    assert sorted(centers) == pytest.approx([0.1] * 3 + [9.1] * 3)


def test_transitive_closure_finds_every_edge(tmp_path):
    # By Spark's rules, each of its 14 rounds doubles the partitions.
    assert example(tmp_path, "transitive_closure") == "TC has 6816 edges\n"


def test_logistic_regression_separates_the_classes(tmp_path):
    (tmp_path / "points").write_text("".join(" ".join([sign] * 11) + "\n" for sign in ("1", "-1") * 5))
    output = example(tmp_path, "logistic_regression", "points", "5")
    assert sum(numbers_in(output.partition("Final w:")[2])) > 0

"""The messages by which Python's RDDs talk to the engine."""

import subprocess
from pathlib import Path

import pytest
from firesteel.rdd import link
from firesteel.rdd.lineage import Rule
from firesteel.rdd.tasks import Output
from google.protobuf.descriptor_pb2 import FileDescriptorSet

WIRE = Path(__file__).parents[2] / "src" / "connect" / "wire"


def test_pythons_compiled_messages_are_those_of_the_proto_file(tmp_path):
    subprocess.run(["protoc-c", "-I", WIRE, "--descriptor_set_out", tmp_path / "compiled", "rdd.proto"], check=True)
    compiled = FileDescriptorSet.FromString((tmp_path / "compiled").read_bytes())
    assert FileDescriptorSet.FromString(link.COMPILED) == compiled, "compile rdd.proto again, as its first lines say"


@pytest.mark.parametrize(("own", "name"), [(Rule, "RddRule"), (Output, "RddOutput")])
def test_pythons_enums_have_the_names_of_the_proto_file(own, name):
    assert list(own.__members__) == list(link.Request.DESCRIPTOR.file.enum_types_by_name[name].values_by_name)


def test_the_engine_says_which_partitions_a_child_reads(spark):
    two, five = (spark.sparkContext.range(10, numSlices=count) for count in (2, 5))

    def reads(rdd, child):
        return [(repr(edge).partition(" on ")[0], edge.parents(child)) for edge in rdd.dependencies()]

    assert reads(two.union(five), 3) == [("narrow (i)", []), ("narrow (i - 2)", [1])]
    assert reads(five.coalesce(2), 1) == [("narrow (run i of 2)", [2, 3, 4])]
    assert reads(two.cartesian(five), 8) == [("narrow (i / 5)", [1]), ("narrow (i % 5)", [3])]
    assert reads(two.repartition(3), 2) == [("wide (all)", [0, 1])]
    assert reads(two.cartesian(spark.sparkContext.emptyRDD()), 0) == [("narrow (i / 0)", []), ("narrow (i % 0)", [])]

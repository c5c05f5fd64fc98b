"""The fields by which the server retains a DataFrame, and knows the result of spark.sql again."""

import gc

import grpc
import pyarrow as pa
import pytest
from connect_client import Raw, server_process
from firesteel import binding
from pyspark.sql.connect import proto


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    with server_process(tmp_path_factory.mktemp("server")) as (_, number):
        yield number


def values(client, relation):
    responses = client.send(client.request(relation.SerializeToString()))
    streams = [response.arrow_batch.data for response in responses if response.arrow_batch.row_count]
    return [value for stream in streams for value in pa.ipc.open_stream(stream).read_all().column(0).to_pylist()]


def query(text, plan_id, **own_fields):
    relation = proto.Relation(sql={"query": text}, common={"plan_id": plan_id})
    binding.add_own_fields(relation, **own_fields)
    return relation


def run_sql(client, text):
    plan = {"command": {"sql_command": {"input": {"sql": {"query": text}}}}}
    responses = list(client.stub.ExecutePlan(proto.ExecutePlanRequest(session_id=client.id, plan=plan)))
    return responses[0].sql_command_result.relation


def test_a_retained_frame_is_known_by_its_id_in_its_own_session_until_it_is_released(port):
    client, by_id = Raw(port), binding.reference(7, None)
    assert values(client, query("SELECT 42", 7, lifetime=binding.RETAIN)) == [42]
    assert values(client, by_id) == [42]
    with pytest.raises(grpc.RpcError, match="another session"):
        values(Raw(port), by_id)
    assert values(client, query("SELECT 1", 8, released=[99, 7])) == [1]
    with pytest.raises(grpc.RpcError, match="INVALID_PLAN_INPUT"):
        values(client, by_id)


def test_the_result_of_sql_keeps_its_view_whatever_source_info_the_client_gives_it(port):
    client = Raw(port)
    run_sql(client, "CREATE TEMPORARY VIEW v AS SELECT 1")
    relation = run_sql(client, "SELECT * FROM v")
    run_sql(client, "CREATE OR REPLACE TEMPORARY VIEW v AS SELECT 2")
    relation.common.plan_id, relation.common.source_info = 3, "job.py:12"
    assert values(client, relation) == [1]


def test_the_launcher_releases_dataframes_that_have_become_garbage(spark):
    frame = spark.range(3)
    request = proto.Plan(root=frame._plan.plan(spark.client))
    assert spark.client.to_table(request, {})[0].num_rows == 3
    del frame
    gc.collect()
    for _ in range(binding.KEPT_GARBAGE + 2):
        spark.range(1)
        gc.collect()
    with pytest.raises(Exception, match="INVALID_PLAN_INPUT"):
        spark.client.to_table(request, {})

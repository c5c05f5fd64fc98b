"""A Connect command runs at most once, and only in the session that its client knows."""

import contextlib
import socket
import time
from pathlib import Path

import grpc
import pytest
from connect_client import Raw, Relay, server_process
from pyspark.errors import PySparkException
from pyspark.sql.connect import proto
from pyspark.sql.connect.session import SparkSession

ENDLESS = "SELECT sum(hash(id)) FROM range(1000000000000000)"
SHORT_DETACHMENT = "--conf", "spark.connect.execute.manager.detachedTimeout=1ms"
NOT_STRICT = "--conf", "spark.firesteel.strict=false"
INSERT = "INSERT INTO t VALUES (1)"
SWEEP_SECONDS = 1


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    with server_process(tmp_path_factory.mktemp("server")) as (_, number):
        yield number


@pytest.fixture
def table(firesteel):
    firesteel.sql("CREATE TABLE t (id INT) USING parquet")


def rows(firesteel):
    return int(firesteel.sql("SELECT count(*) FROM t")[0])


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextlib.contextmanager
def stock_client(relay):
    spark = SparkSession(f"sc://127.0.0.1:{relay.port}")
    yield spark
    spark.stop()


def fails_with(condition):
    return pytest.raises((grpc.RpcError, PySparkException), match=condition)


def test_an_insert_whose_answer_is_lost_for_seconds_runs_once(firesteel, table):
    def stay_away(server):
        wait_until(lambda: rows(firesteel))
        server.shutdown(socket.SHUT_RDWR)
        time.sleep(5)

    with server_process(firesteel.folder) as (_, port), Relay(port) as relay, stock_client(relay) as spark:
        relay.lose_answer_to(b"INSERT", stay_away)
        spark.sql(INSERT)
    assert (relay.breaks, rows(firesteel)) == (1, 1)


def test_an_insert_that_was_abandoned_is_not_run_again(firesteel, table):
    def stay_away(server):
        wait_until(lambda: rows(firesteel))
        server.shutdown(socket.SHUT_RDWR)
        time.sleep(3 * SWEEP_SECONDS)

    with (
        server_process(firesteel.folder, *SHORT_DETACHMENT) as (_, port),
        Relay(port) as relay,
        stock_client(relay) as spark,
    ):
        relay.lose_answer_to(b"INSERT", stay_away)
        with fails_with("OPERATION_ABANDONED"):
            spark.sql(INSERT)
        assert spark.table("t").count() == 1


@pytest.mark.parametrize(
    ("is_first", "reattaches", "arguments", "expected"),
    [(False, True, (), 1), (False, False, (), 1), (True, True, (), 1), (True, True, NOT_STRICT, 2)],
    ids=["later request", "no reattach", "first request", "first request, as in Spark"],
)
def test_a_restart_between_a_commit_and_its_answer(firesteel, table, is_first, reattaches, arguments, expected):
    def restart(_):
        wait_until(lambda: rows(firesteel))
        relay.server_port = new_port

    with (
        server_process(firesteel.folder, *arguments) as (_, old_port),
        server_process(firesteel.folder, *arguments) as (_, new_port),
        Relay(old_port) as relay,
        stock_client(relay) as spark,
    ):
        if not reattaches:
            spark.client.disable_reattachable_execute()
        if not is_first:
            spark.conf.set("some", "setting")
        relay.lose_answer_to(b"INSERT", restart)
        with fails_with("SESSION_CHANGED|server side session"):
            spark.sql(INSERT)
        wait_until(lambda: rows(firesteel) == expected)


@pytest.mark.parametrize(("arguments", "refuses"), [((), True), (NOT_STRICT, False)], ids=["strict", "as in Spark"])
def test_a_client_with_no_reattach_does_not_repeat_a_write(firesteel, table, arguments, refuses):
    with server_process(firesteel.folder, *arguments) as (_, port), Relay(port) as relay, stock_client(relay) as spark:
        spark.client.disable_reattachable_execute()
        writer = spark.range(1).write
        relay.lose_answer_to(b"default.t", lambda _: wait_until(lambda: rows(firesteel)))
        with fails_with("OPERATION_ABANDONED.*strict=false") if refuses else contextlib.nullcontext():
            writer.insertInto("default.t")
        assert rows(firesteel) == (1 if refuses else 2)
        writer.insertInto("default.t")  # on purpose
        assert rows(firesteel) == (2 if refuses else 3)


def test_a_command_that_was_answered_can_be_repeated_on_another_connection(firesteel, table):
    plan = {"command": {"sql_command": {"input": {"sql": {"query": INSERT}}}}}
    with server_process(firesteel.folder) as (_, port):
        for client in [Raw(port) for _ in range(3)]:
            client.id = "the same"
            list(client.stub.ExecutePlan(proto.ExecutePlanRequest(session_id=client.id, plan=plan)))
            assert client.count() == 1
    assert rows(firesteel) == 3


REQUESTS = {
    "ExecutePlan": lambda **ids: proto.ExecutePlanRequest(plan={"root": {"sql": {"query": "SELECT 1"}}}, **ids),
    "AnalyzePlan": lambda **ids: proto.AnalyzePlanRequest(spark_version={}, **ids),
    "Config": lambda **ids: proto.ConfigRequest(operation={"get_all": {}}, **ids),
    "AddArtifacts": lambda **ids: iter([proto.AddArtifactsRequest(**ids)]),
    "ArtifactStatus": proto.ArtifactStatusesRequest,
    "Interrupt": proto.InterruptRequest,
    "ReattachExecute": lambda **ids: proto.ReattachExecuteRequest(operation_id="first", **ids),
    "ReleaseExecute": proto.ReleaseExecuteRequest,
    "FetchErrorDetails": proto.FetchErrorDetailsRequest,
}


@pytest.mark.parametrize("method", REQUESTS)
def test_every_request_is_held_to_the_session_that_its_client_has_seen(port, method):
    def call(instance):
        request = REQUESTS[method](session_id=client.id, client_observed_server_side_session_id=instance)
        answer = getattr(client.stub, method)(request)
        return next(answer) if method in ("ExecutePlan", "ReattachExecute") else answer

    client = Raw(port)
    with fails_with("SESSION_CHANGED"):
        call("of an earlier server")
    with fails_with("SESSION_NOT_FOUND"):  # that call has opened none
        client.release("first")
    instance = list(client.start("SELECT 1", "first"))[0].server_side_session_id
    with fails_with("SESSION_CHANGED"):
        call("of an earlier server")
    assert call(instance).server_side_session_id == instance


def test_a_released_session_stays_closed_however_many_follow_it(port):
    def release(session):
        return client.stub.ReleaseSession(proto.ReleaseSessionRequest(session_id=session))

    client = Raw(port)
    instance = release(client.id).server_side_session_id
    assert release(client.id).session_id == client.id
    with fails_with("SESSION_CLOSED"):
        client.count()
    for number in range(1024):
        release(str(number))
    with fails_with("SESSION_CHANGED"):
        client.stub.Config(REQUESTS["Config"](session_id=client.id, client_observed_server_side_session_id=instance))


def test_a_session_that_allows_a_reconnection_opens_as_another_instance(port):
    client = Raw(port)
    closed = client.stub.ReleaseSession(proto.ReleaseSessionRequest(session_id=client.id, allow_reconnect=True))
    assert next(client.start("SELECT 1", "next")).server_side_session_id != closed.server_side_session_id


def test_an_operation_id_runs_once(port):
    client = Raw(port)
    with fails_with("OPERATION_NOT_FOUND"):
        client.count()
        list(client.reattach("once"))
    responses = list(client.start("SELECT uuid()", "once"))
    assert list(client.start("SELECT uuid()", "once")) == responses
    with fails_with("OPERATION_ALREADY_EXISTS"):
        list(client.start("SELECT 2", "once"))
    client.release("once")
    with fails_with("OPERATION_ALREADY_EXISTS"):
        list(client.start("SELECT uuid()", "once"))


def test_an_operation_that_was_given_up_before_it_arrived_does_not_run(port):
    client = Raw(port)
    client.count()
    client.release("late")
    with fails_with("OPERATION_ALREADY_EXISTS"):
        list(client.start("SELECT 1", "late"))


def test_a_bad_position_is_not_taken_for_a_missing_operation(port):
    client = Raw(port)
    responses = list(client.start("SELECT 1", "read"))
    client.release("read", until=responses[1].response_id)
    with fails_with("INVALID_CURSOR.POSITION_NOT_AVAILABLE"):
        list(client.reattach("read"))
    with fails_with("INVALID_CURSOR.POSITION_NOT_FOUND"):
        list(client.reattach("read", "99"))
    assert list(client.reattach("read", responses[1].response_id)) == responses[2:]


def test_abandoned_operations_are_cancelled_and_never_run_again(tmp_path):
    def processor_ticks():
        fields = Path("/proc", str(server.pid), "stat").read_text().rpartition(")")[2].split()
        return int(fields[11]) + int(fields[12])

    def is_idle():
        before = processor_ticks()
        time.sleep(2 * SWEEP_SECONDS)
        return processor_ticks() - before <= 2

    with server_process(tmp_path, *SHORT_DETACHMENT) as (server, port):
        client = Raw(port)
        stream = client.start(ENDLESS, "endless")
        next(stream)
        stream.cancel()
        wait_until(is_idle)
        for again in client.reattach("endless"), client.start(ENDLESS, "endless"):
            with fails_with("OPERATION_ABANDONED"):
                list(again)

        # More than are remembered. A session that has forgotten some takes no id for a new one's.
        for number in range(1024):
            list(client.start("SELECT 1", str(number)))
        client.channel.close()
        time.sleep(3 * SWEEP_SECONDS)
        client, client.id = Raw(port), client.id
        with fails_with("OPERATION_ABANDONED"):
            list(client.reattach("endless"))


def test_a_silent_stream_ends_so_that_its_client_reattaches(tmp_path):
    setting = "spark.connect.execute.reattachable.senderMaxStreamDuration=50ms"
    with server_process(tmp_path, "--conf", setting, *SHORT_DETACHMENT) as (_, port):
        client = Raw(port)
        responses = list(client.start(ENDLESS, "endless"))
        assert not any(response.HasField("result_complete") for response in responses)
        time.sleep(2 * SWEEP_SECONDS)  # a slow reader has not abandoned it
        assert list(client.reattach("endless"))
        client.release("endless")
        spark = SparkSession(f"sc://127.0.0.1:{port}")
        assert spark.sql("SELECT TRANSFORM(1) USING 'sleep 0.5; cat' AS one").first().one == "1"
        spark.stop()


def test_the_rdd_calls_of_a_job_name_its_session(spark):
    other, link = spark.newSession(), spark.sparkContext._link
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spark.client, "_server_session_id", None)
        assert spark.sparkContext.range(3).count() == 3
        assert spark.client._server_session_id
    other.client._server_session_id = "of an earlier server"
    with fails_with("SESSION_CHANGED"):
        link.call(session=other)
    assert spark.conf.get("spark.connect.session.manager.defaultSessionTimeout") == "-1"

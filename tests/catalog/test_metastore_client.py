"""The metastore's settings, and servers on loopback that answer badly. tests/cluster has a real one."""

import contextlib
import os
import socket
import socketserver
import threading
import time

import pytest
from hive_thrift import EXCEPTION, REPLY, SAMPLE_TABLES, message, read_message

IMPATIENT = ("--conf", "spark.hadoop.hive.metastore.client.socket.timeout=300ms")


def answer_well(method, sequence, arguments):
    result = SAMPLE_TABLES.get(arguments[2]) if method == "get_table" else ["sales", "default"]
    yield message(REPLY, method, sequence, {0: result} if result else {2: {1: "no such table"}})


@contextlib.contextmanager
def server(answer=answer_well):
    """Gives its URI. `answer` yields the bytes for one call; None hangs up."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            with contextlib.suppress(EOFError, ConnectionError):
                while True:
                    for part in answer(*read_message(self.rfile)[:3]):
                        if part is None:
                            return
                        self.wfile.write(part)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.01,)).start()
        try:
            yield f"thrift://127.0.0.1:{listener.server_address[1]}"
        finally:
            listener.shutdown()


@pytest.fixture
def down():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"thrift://127.0.0.1:{unused.getsockname()[1]}"


def using(uri):
    return ("--conf", f"hive.metastore.uris={uri}")


def with_site(firesteel, text):
    (firesteel.folder / "hive-site.xml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return {"env": os.environ | {"SPARK_CONF_DIR": str(firesteel.folder)}}


def site(properties):
    listed = (
        f"<property><name>{key}</name><value>\n  {value}\n</value></property>" for key, value in properties.items()
    )
    return f"<?xml version='1.0'?>\r\n<!-- a licence -->\r\n<configuration>{''.join(listed)}</configuration>"


def test_every_way_to_name_it(firesteel, down):
    with server() as uri:
        for flag, prefix in [("--conf", ""), ("--conf", "spark."), ("--conf", "spark.hadoop."), ("--hiveconf", "")]:
            options = with_site(firesteel, site({"hive.metastore.uris": down}))
            listed = firesteel.sql("SHOW DATABASES", flag, f"{prefix}hive.metastore.uris={uri}", **options)
            assert listed == ["default", "sales"]
        for encoding in ["utf-8", "utf-8-sig"]:
            options = with_site(firesteel, site({"hive.metastore.uris": f"{down}, {uri}/"}).encode(encoding))
            assert firesteel.sql("SHOW DATABASES", **options) == ["default", "sales"]
        options = with_site(firesteel, site({"metastore.thrift.uris": uri, "javax.jdo.option.ConnectionURL": "jdbc:x"}))
        assert firesteel.sql("SHOW DATABASES", **options) == ["default", "sales"]
    assert firesteel.sql("SHOW DATABASES", *using(""), **options) == ["default"]
    assert "CANNOT_MODIFY_CONFIG" in firesteel.error(f"SET hive.metastore.uris={down}")


def test_hives_warehouse_is_the_default_if_its_file_system_is_known(firesteel):
    with server() as uri:
        options = with_site(firesteel, site({"hive.metastore.uris": uri, "hive.metastore.warehouse.dir": "/lake"}))
        assert firesteel.sql("SET spark.sql.warehouse.dir", **options) == ["spark.sql.warehouse.dir\tfile:/lake"]
        options = with_site(firesteel, site({"hive.metastore.uris": uri, "hive.metastore.warehouse.dir": "hdfs:///w"}))
        assert firesteel.sql("SHOW DATABASES", **options) == ["default", "sales"]
        assert "hdfs://" in firesteel.error("CREATE DATABASE d", **options)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<configuration><property>", "hive-site.xml is not well-formed"),
        ({"hive.metastore.sasl.enabled": "true"}, "Kerberos (SASL)"),
        ({"metastore.sasl.enabled": "true"}, "Kerberos (SASL)"),
        ({"metastore.catalog.default": "spark"}, "other than hive"),
        ({"hive.metastore.use.SSL": "TRUE"}, "TLS"),
        ({"hive.metastore.client.socket.timeout": "soon"}, "a time such as"),
        ({"hive.metastore.uris": "127.0.0.1:9083"}, "thrift://host:port"),
        ({"hive.metastore.uris": "thrift://127.0.0.1:99999"}, "thrift://host:port"),
        ({"hive.metastore.uris": "thrift://me:secret@127.0.0.1:1"}, "thrift://host:port"),
    ],
)
def test_bad_settings_are_named(firesteel, down, text, cause):
    options = with_site(firesteel, text if isinstance(text, str) else site({"hive.metastore.uris": down} | text))
    error = firesteel.error("SELECT 1", **options)
    assert cause in error and "secret" not in error


def test_it_is_not_needed_until_a_statement_needs_it(firesteel, down):
    script = "CREATE TEMPORARY VIEW v AS SELECT abs(-1) a FROM range(1); SELECT sum(a) FROM v"
    assert firesteel.sql(script, *using(down)) == ["1"]
    assert f"Hive Metastore at {down}: Connection refused" in firesteel.error("CREATE TABLE t (a INT)", *using(down))
    assert not firesteel.warehouse.exists()


def dribble(method, sequence, _):
    yield message(REPLY, method, sequence, {})[:-1] + b"\x0b\0\0\0\1\0\0"
    while True:
        time.sleep(0.02)
        yield b"x"


BAD_ANSWERS = {
    "no answer in 0.3 s": lambda *_: [],
    "gave no answer": dribble,
    "closed the connection": lambda method, sequence, _: [message(REPLY, method, sequence, {0: "abc"})[:-3], None],
    "not a Thrift binary message": lambda *_: [b"HTTP/1.1 400 Bad Request\r\n\r\n"],
    "impossible length": lambda *_: [b"\x80\1\0\2\x7f\xff\xff\xff"],
    "answered another call": lambda method, sequence, _: [message(REPLY, method, sequence + 1, {})],
    "Kerberos (SASL)": lambda *_: [b"\4\0\0\0\x13Invalid status -128", None],
    "Invalid method name": lambda method, sequence, _: [
        message(EXCEPTION, method, sequence, {1: "Invalid method name"})
    ],
    "Permission denied": lambda method, sequence, _: [message(REPLY, method, sequence, {1: {1: "Permission denied"}})],
    "its answer is empty": lambda method, sequence, _: [message(REPLY, method, sequence, {})],
}


@pytest.mark.parametrize("cause", BAD_ANSWERS)
def test_a_bad_answer_is_named(firesteel, cause):
    with server(BAD_ANSWERS[cause]) as uri:
        error = firesteel.error("SHOW DATABASES", *using(uri), *(IMPATIENT if "no answer" in cause else ()))
    assert f"Hive Metastore at {uri}" in error and cause in error


def test_a_connection_that_was_closed_meanwhile_is_made_again(firesteel):
    def answer_once(method, *rest):
        yield from answer_well(method, *rest)
        yield b"" if method == "set_ugi" else None

    with server(answer_once) as uri:
        assert firesteel.sql("SHOW DATABASES; SHOW DATABASES", *using(uri)) == ["default", "sales"] * 2


def test_the_records_of_hive_and_spark(firesteel):
    def types(table):
        lines = firesteel.sql(f"DESCRIBE {table}", *using(uri))
        return [[cell.strip() for cell in line.split("\t")[:2]] for line in lines]

    with server() as uri:
        assert types("by_hive") == [["a", "map<string,array<struct<x y:decimal(5,0),z:varchar(3)>>>"]]
        assert types("by_spark")[:3] == [["Code", "char(2)"], ["Day", "date"], ["# Partition Information", ""]]
        assert firesteel.sql("SELECT _c0 FROM a_view", *using(uri)) == ["2"]
        assert "hdfs://lake/t" in firesteel.error("SELECT * FROM by_hive", *using(uri))
        assert "TABLE_OR_VIEW_NOT_FOUND" in firesteel.error("SELECT * FROM absent", *using(uri))

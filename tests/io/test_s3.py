"""Tables and files on S3, against a store in memory. tests/cluster runs the same against a real one."""

import gzip
import io
import json
import random
import socket
import ssl
import subprocess
import sys
import threading
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from s3_fixtures import TABLE, Client, client, conf, s3  # noqa: F401
from s3_servers import ACCESS_KEY, SECRET_KEY, Front, MemoryStore, Response, refusal
from sql_script import differences

SCRIPTS = Path(__file__).parents[1] / "sql"


@pytest.fixture
def store():
    return MemoryStore()


def parquet(columns, **options):
    sink = io.BytesIO()
    pq.write_table(pa.table(columns), sink, **options)
    return sink.getvalue()


def reads(s3):
    return [request for request in s3.log if "range" in request.headers]


def listings(s3, start):
    return [
        request.query["prefix"]
        for request in s3.log
        if request.is_listing and request.query["prefix"].startswith(start)
    ]


# ---- Writing. ----


@pytest.mark.parametrize("name", ["overwrite", "partitions", "row_changes"])
def test_statements_give_sparks_answers(s3, name):
    settings = s3.settings | {"spark.sql.warehouse.dir": f"{s3.url}/wh"}
    assert not differences(SCRIPTS / "commands" / f"{name}.sql", [f"{key}={value}" for key, value in settings.items()])


def test_a_table_is_a_plain_prefix(client, s3):
    values = ["a b", "é&<x>+", "q/?#%=", "a"]
    rows = ", ".join(f"({at}, '{value}')" for at, value in enumerate(values))
    script = f"""CREATE DATABASE d; CREATE TABLE d.t (id INT, p STRING) USING parquet PARTITIONED BY (p);
        INSERT INTO d.t VALUES {rows}; INSERT OVERWRITE d.t SELECT id + 1, p FROM d.t;
        ALTER TABLE d.t ADD PARTITION (p = 'none'); MSCK REPAIR TABLE d.t SYNC PARTITIONS;
        SELECT p FROM parquet.`s3://{s3.bucket}/wh/d.db/t` ORDER BY id; SHOW PARTITIONS d.t PARTITION (p = 'none')"""
    assert client.sql(script, "--conf", "spark.firesteel.executor=bytes") == [*values, "p=none"]
    assert (client.plain_rows("wh/d.db/t"), client.leftovers()) == ([1, 2, 3, 4], [])
    assert {"wh/d.db/t/_SUCCESS", "wh/d.db/t/p=none/"} < set(s3.paths())
    assert not any("/old/" in request.key for request in s3.log)
    dropped = client.attempt("DROP DATABASE d CASCADE")
    assert s3.paths() == [] and "S3 cannot hold the SQLite catalog" in dropped.stderr


def test_a_local_warehouse_can_have_databases_tables_and_partitions_there(firesteel, s3):
    s3.put("in/2019/a.parquet", parquet({"id": [1]}))
    script = f"""CREATE DATABASE d LOCATION '{s3.url}/d/';
        CREATE TABLE d.b USING parquet CLUSTERED BY (id) INTO 2 BUCKETS AS SELECT * FROM range(10);
        CREATE TABLE t (id LONG, y INT) USING parquet PARTITIONED BY (y);
        INSERT INTO t VALUES (2, 2020); ALTER TABLE t ADD PARTITION (y = 2019) LOCATION '{s3.url}/in/2019';
        SELECT sum(id) FROM t; SELECT sum(id) FROM d.b; DESCRIBE DATABASE d"""
    flags = conf(access_key=ACCESS_KEY, secret_key=SECRET_KEY)
    lines = firesteel.sql(script, *flags)
    assert lines[:2] == ["3", "45"] and any(line.endswith(f"\t{s3.url}/d") for line in map(str.strip, lines))
    assert sorted(key.split("_")[-1] for key in s3.paths("d/b/part")) == [
        f"0000{n}.c000.snappy.parquet" for n in (0, 1)
    ]
    assert "both local files and an object store" in firesteel.error("INSERT INTO t VALUES (3, 2019)", *flags)


def test_load_data_never_writes_over_a_file(client, s3, tmp_path):
    (tmp_path / "a.txt").write_text("1\n")
    s3.put("in/a.txt", b"2\n")
    script = f"""CREATE TABLE t (id INT) STORED AS TEXTFILE; LOAD DATA LOCAL INPATH 'a.txt' INTO TABLE t;
        LOAD DATA INPATH '{s3.url}/in' OVERWRITE INTO TABLE t; LOAD DATA LOCAL INPATH 'a.txt' INTO TABLE t;
        SELECT * FROM t ORDER BY id"""
    assert client.sql(script) == ["1", "2"]
    assert (s3.paths("in/"), s3.paths("wh/t/")) == ([], ["wh/t/a.txt", "wh/t/a_copy_1.txt"])


def test_a_partition_can_be_reloaded_from_its_own_folder(client, s3):
    s3.put("days/1/a.txt", b"2\n")
    script = f"""CREATE TABLE t (id INT) PARTITIONED BY (p INT) STORED AS TEXTFILE;
        ALTER TABLE t ADD PARTITION (p = 1) LOCATION '{s3.url}/days/1';
        LOAD DATA INPATH '{s3.url}/days/1' OVERWRITE INTO TABLE t PARTITION (p = 1); SELECT id FROM t"""
    assert client.sql(script) == ["2"]


def test_a_whole_bucket_can_be_a_table(client, s3):
    write = f"INSERT OVERWRITE DIRECTORY '{s3.url}' USING parquet SELECT"
    elsewhere = "--conf", "spark.sql.warehouse.dir=local"
    assert client.sql(f"{write} 1; {write} 2; SELECT * FROM parquet.`{s3.url}/`", *elsewhere) == ["2"]
    assert len(s3.paths("part")) == 1
    assert "contains the warehouse" in client.error(f"{write} 3")


def test_a_large_file_goes_in_parts_and_comes_in_few_requests(client, s3):
    small_parts = conf(multipart_size="5M", multipart_threshold="5M")
    columns = ", ".join(f"xxhash64(id, {at}) AS c{at}" for at in range(8))
    rows = f"(SELECT {columns} FROM range(0, 200000, 1, 1))"
    client.sql(f"CREATE TABLE t USING parquet AS {rows}", *small_parts)
    parts = [request.is_copy for request in s3.log if "partNumber" in request.query]
    assert (parts, client.leftovers()) == ([False] * 3 + [True] * 3, [])
    for wanted, most in ("c1", 2), ("*", 3):
        s3.log.clear()
        stored, computed = client.sql(f"SELECT sum(hash({wanted})) FROM t; SELECT sum(hash({wanted})) FROM {rows}")
        assert stored == computed and len(reads(s3)) <= most


def test_a_cache_follows_the_commits_of_other_processes(client, s3):
    client.sql(TABLE)
    turns = iter([lambda: client.sql("INSERT INTO t VALUES (100, 1)")])
    s3.put("signal.csv", b"-\n")
    s3.fault = lambda request: None if request.key != "signal.csv" or next(turns, list)() else None
    total = "SELECT sum(id) FROM t"
    script = f"CACHE TABLE t; {total}; {total}; SELECT * FROM csv.`{s3.url}/signal.csv`; {total}"
    assert client.sql(script) == ["15", "15", "-", "115"]


# ---- Reading. ----


@pytest.mark.parametrize("kind", ["csv", "json", "orc", "avro", "parquet"])
def test_windows_slide_when_memory_is_short(client, kind):
    rows = "(SELECT id, sha2(string(id), 256) AS a, xxhash64(id) AS b FROM range(0, 50000, 1, 1))"
    client.sql(f"CREATE TABLE t USING {kind} AS {rows}")
    stored, computed = client.sql(
        f"SELECT sum(hash(*)) FROM t; SELECT sum(hash(*)) FROM {rows}", "--driver-memory", "64m"
    )
    assert stored == computed


def test_listings_are_flat_paged_and_pruned(client, s3):
    for day in range(30):
        s3.put(f"in/m={day // 10}/d={day}/a.csv", f"{day}\n".encode())
    client.sql(f"CREATE TABLE t (v INT, m INT, d INT) USING csv PARTITIONED BY (m, d) LOCATION '{s3.url}/in'")
    client.sql("MSCK REPAIR TABLE t")
    for condition, total, prefixes in ("true", "435", ["in/m="]), ("d = 12", "12", ["in/m=1/d=12/"]):
        s3.log.clear()
        s3.peers.clear()
        assert client.sql(f"SELECT sum(v) FROM t WHERE {condition}") == [total]
        logs = "in/.hoodie/", "in/_delta_log/", "in/_spark_metadata/", "in/metadata/"
        assert sorted(listings(s3, "in/")) == sorted([*prefixes, *logs])
        assert len(s3.peers) <= 6
    script = f"SELECT sum(v) FROM t; SELECT sum(v) FROM t WHERE d IN (1, 29); SELECT count(*) FROM csv.`{s3.url}/in`"
    assert client.sql(script, *conf(paging_maximum=4)) == ["435", "30", "30"]


def test_globs_and_single_files(client, s3):
    for key in "a/1.csv", "a/2.csv", "a/_3.csv", "ab/4.csv", "b/5.csv":
        s3.put(f"in/{key}", f"{key[-5]}\n".encode())
    s3.put("in/c/6.csv.gz", gzip.compress(b"6\n"))
    answers = {"a": "12", "a/2.csv": "2", "a*": "124", "*/[15].csv": "15", "{a,b,a}/{2,5}.*": "25", "?": "1256"}
    script = "; ".join(
        f"SELECT concat_ws('', sort_array(collect_list(_c0))) FROM csv.`{s3.url}/in/{path}`" for path in answers
    )
    assert client.sql(script) == list(answers.values())
    assert client.sql(f"SELECT input_file_name() FROM csv.`{s3.url}/in/b`") == [f"{s3.url}/in/b/5.csv"]
    assert f"[PATH_NOT_FOUND] Path {s3.url}/in/z does not" in client.error(f"SELECT * FROM csv.`{s3.url}/in/z`")
    assert "NoSuchBucket" in client.error("SELECT * FROM csv.`s3://no-such-bucket/x`")


@pytest.mark.parametrize("nth", [1, 2])
def test_a_file_that_is_replaced_while_it_is_read_gives_no_mixed_rows(client, s3, nth):
    old, new = (parquet({"id": random.Random(seed).sample(range(1 << 60), 200000)}) for seed in (1, 2))
    s3.put("in/a.parquet", old)
    s3.fault = lambda request: (
        s3.put("in/a.parquet", new) if "range" in request.headers and len(reads(s3)) == nth else None
    )
    script = f"CREATE TEMP VIEW v (id LONG) USING parquet OPTIONS (path '{s3.url}/in'); SELECT max(id + 1) FROM v"
    assert "FAILED_READ_FILE.FILE_NOT_EXIST" in client.error(script)


def test_credentials_that_may_only_read(client, s3):
    client.sql(TABLE)
    s3.fault = lambda request: refusal(403, "AccessDenied") if request.method not in ("GET", "HEAD") else None
    script = f"CREATE TABLE e USING parquet LOCATION '{s3.url}/wh/t'; MSCK REPAIR TABLE e; SELECT count(*) FROM e"
    assert client.sql(script) == ["6"]
    assert "OBJECT_STORE.ACCESS_DENIED" in client.error("INSERT INTO t VALUES (1, 1)")
    s3.fault = lambda request: refusal(403, "AccessDenied") if ".firesteel" in request.target else None
    result = client.attempt("SELECT count(*) FROM t")
    assert result.stdout == "6\n" and result.stderr.count("could be seen half done") == 1


# ---- Settings and credentials. ----


@pytest.fixture
def query(s3):
    s3.put("a.csv", b"7\n")
    return f"SELECT * FROM csv.`{s3.url}/a.csv`"


def test_where_credentials_come_from(firesteel, s3, query, monkeypatch, tmp_path):
    assert "OBJECT_STORE.NO_CREDENTIALS" in firesteel.error(query) and not s3.log
    profiles = (
        f"[default]\naws_access_key_id=X\naws_secret_access_key=Y\n[work]\r\naws_access_key_id = {ACCESS_KEY}\r\n"
    )
    (tmp_path / "aws-credentials").write_text(f"{profiles}aws_secret_access_key = {SECRET_KEY} # mine\r\n")
    (tmp_path / "aws-config").write_text("[profile work]\nregion = eu-west-1\n[profile role]\nrole_arn = arn:x\n")
    assert "CREDENTIALS_REFUSED" in firesteel.error(query)
    assert "role_arn" in firesteel.error(query, *conf(auth_profile_name="role"))
    monkeypatch.setenv("AWS_PROFILE", "work")
    assert firesteel.sql(query) == ["7"] and "/eu-west-1/" in s3.log[-1].headers["authorization"]
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", ACCESS_KEY)
    assert "AWS_SECRET_ACCESS_KEY: it is missing" in firesteel.error(query)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    assert "CREDENTIALS_REFUSED" in firesteel.error(query)
    shared = f"SET fs.s3a.access.key={ACCESS_KEY}; SET fs.s3a.secret.key=wrong"
    assert firesteel.sql(f"{shared}; SET fs.s3a.bucket.{s3.bucket}.secret.key={SECRET_KEY}; {query}")[-1] == "7"


def test_what_is_not_supported_fails_by_name(client, s3, query):
    instance = "org.apache.hadoop.fs.s3a.auth.IAMInstanceCredentialsProvider"
    assert instance in client.error(query, *conf(aws_credentials_provider=instance))
    assert "fs.s3a.encryption.algorithm" in client.error(query, *conf(encryption_algorithm="SSE-C"))
    assert "fs.s3a.connection.timeout" in client.error(query, *conf(connection_timeout="soon"))
    assert "as an option" in client.error(
        f"CREATE TEMP VIEW v USING csv OPTIONS (path '{s3.url}', fs.s3a.endpoint 'x')"
    )
    assert not s3.log
    chain = f"org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider,{instance}"
    assert client.sql(query, *conf(aws_credentials_provider=chain)) == ["7"]


def test_how_a_request_is_addressed_and_signed(client, s3, query):
    def first_request(**settings):
        s3.log.clear()
        client.attempt(query, *conf(**settings))
        return s3.log[0]

    named = f"http://localhost:{s3.server_port}"
    assert first_request(endpoint=named).headers["host"] == f"{s3.bucket}.localhost:{s3.server_port}"
    assert first_request(endpoint=named, path_style_access=True).target.startswith(f"/{s3.bucket}/")
    assert "x-amz-security-token" in first_request(session_token="t").headers["authorization"]
    assert "authorization" not in first_request(aws_credentials_provider="AnonymousAWSCredentialsProvider").headers
    moved = Response(301, headers={"x-amz-bucket-region": "eu-north-1"})
    s3.fault = lambda request: None if "/eu-north-1/" in request.headers["authorization"] else moved
    assert client.sql(query) == ["7"]


def test_a_store_with_tls_is_believed_only_with_its_certificate(firesteel, s3, store, monkeypatch, tmp_path):
    command = "openssl req -x509 -newkey ed25519 -noenc -subj /CN=store -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-keyout", "key", "-out", "certificate"], cwd=tmp_path, check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    with Front(store, tls) as front:
        client = Client(firesteel, front)
        assert "certificate" in client.error(TABLE) and not front.log
        monkeypatch.setenv("AWS_CA_BUNDLE", str(tmp_path / "certificate"))
        assert client.sql(f"{TABLE}; SELECT sum(id) FROM t") == ["15"]
        other_name = conf(endpoint=f"localhost:{front.server_port}", path_style_access=True)
        assert "certificate" in client.error("SELECT sum(id) FROM t", *other_name)


def test_credentials_are_never_shown(client, s3, query, tmp_path):
    s3.fault = lambda request: refusal(400, "Malformed", json.dumps(request.headers))
    script = f"SET fs.s3a.session.token=TOKEN7; SET fs.s3a.secret.key; SET; SET fs.s3a.encryption.key=KMS7; {query}"
    result = client.attempt(script, "--conf", "spark.firesteel.report=report.html")
    shown = result.stdout + result.stderr + (tmp_path / "report.html").read_text()
    assert "HTTP 400 Malformed" in result.stderr
    assert not [secret for secret in (ACCESS_KEY, SECRET_KEY, "TOKEN7", "KMS7") if secret in shown]


@pytest.mark.parametrize(
    ("statement", "underlined"),
    [
        ("SELECT * FROM parquet.`s3a://me:KEY/7@lake/x`", "parquet.`s3a://*********(redacted)@lake/x`"),
        ("CREATE TABLE t USING csv OPTIONS ('fs.s3a.secret.key' 'KEY/7') stray", "stray"),
    ],
)
def test_an_error_quotes_its_statement_without_credentials(firesteel, statement, underlined):
    result = firesteel.run("sql", "--report", "report.html", "-e", statement)
    *_, line, marks = result.stderr.splitlines()
    assert line[marks.index("^") : len(marks)] == underlined
    assert "KEY" not in result.stderr and "me:KEY" not in (firesteel.folder / "report.html").read_text()


def test_a_store_that_is_down_or_silent_is_named(client, s3, query):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert f"in the S3 store at {endpoint}" in client.error(query, *conf(endpoint=endpoint))
    released = threading.Event()
    s3.fault = lambda _: released.wait() and None
    message = client.error(query, *conf(connection_timeout="100ms", attempts_maximum=2))
    released.set()
    assert s3.endpoint in message and "timed out" in message


JOB = """
import sys
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
sc, (url, secret) = spark.sparkContext, sys.argv[1:]
spark.conf.set("fs.s3a.secret.key", secret)
lines = [f"line {number}" for number in range(7)]
sc.parallelize(lines, 3).saveAsTextFile(f"{url}/lines", "org.apache.hadoop.io.compress.GzipCodec")
assert sc.textFile(f"{url}/lines").collect() == lines
assert sc.textFile(f"{url}/a b.txt,{url}/lines/*0-*").collect()[:2] == ["\\ufffd", "b"]
assert sc.wholeTextFiles(f"{url}/a b.txt").collect() == [(f"{url}/a b.txt", "\\ufffd\\r\\nb")]
spark.range(3).write.parquet(f"{url}/p")
spark.range(3).write.mode("append").parquet(f"{url}/p")
assert spark.read.parquet(f"{url}/p").count() == 6
other = spark.newSession()
other.conf.set("fs.s3a.secret.key", "wrong")
for failing in (
    lambda: other.read.parquet(f"{url}/p").count(),
    lambda: sc.parallelize([1]).saveAsTextFile(f"{url}/lines"),
    lambda: sc.textFile(f"{url}/none").count(),
    lambda: sc.binaryFiles(f"{url}/p").count(),
    lambda: sc._jsc.hadoopConfiguration(),
):
    try:
        failing()
    except Exception as error:
        print(type(error).__name__, str(error).splitlines()[0])
assert spark.read.parquet(f"{url}/p").count() == 6
"""


def test_pyspark_reads_and_writes_rdds_and_frames_with_each_sessions_credentials(client, s3, tmp_path, monkeypatch):
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    (tmp_path / "job.py").write_text(JOB)
    s3.put("a b.txt", b"\xff\r\nb")
    result = client.firesteel.run("submit", *client.flags(*conf(secret_key="unset")), "job.py", s3.url, SECRET_KEY)
    assert result.returncode == 0, result.stderr
    expected = ["CREDENTIALS_REFUSED", "FileExistsError", "FileNotFoundError", "NotImplementedError", "_jsc"]
    assert all(word in line for word, line in zip(expected, result.stdout.splitlines(), strict=True)), result.stdout
    assert len(s3.paths("lines/part")) == 3

"""Jobs on a Ray cluster in which nothing goes wrong, and clusters that cannot be used."""

import json
import os
import re
import signal
import subprocess
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from s3_fixtures import client, conf, s3  # noqa: F401
from service import free_port

RAY = ("--master", "ray")
TRAFFIC = re.compile(r"(\d+) tasks? on (\d+) nodes? read ([\d.]+) MB of blocks, ([\d.]+) MB from other nodes")
TABLE = """CREATE TABLE t USING parquet PARTITIONED BY (p) AS
    SELECT id, id % 1000 k, concat('name of ', id % 977) s, array(id, NULL) a, int(id % 4) p
    FROM range(0, 400000, 1, 8);"""
QUERIES = """
    SELECT p, count(*), sum(id), count(DISTINCT s), max(a) FROM t GROUP BY p ORDER BY p;
    SELECT count(*), sum(a.id - b.id) FROM t a JOIN t b ON a.id = b.k * 7 WHERE b.p = 1;
    SELECT count(a.id), count(b.id) FROM t a FULL JOIN range(399990, 400020) b ON a.id = b.id;
    SELECT sum(r * k) FROM (SELECT k, rank() OVER (PARTITION BY s ORDER BY id DESC) r FROM t);
    SELECT id, s FROM t ORDER BY s DESC, id LIMIT 3 OFFSET 300000;
    SELECT count(*) FROM range(0, 300, 1, 3) a, range(0, 200, 1, 5) b WHERE a.id < b.id + (SELECT min(k) FROM t);
    CACHE TABLE t; INSERT OVERWRITE t PARTITION (p = 2) SELECT id, k, s, a FROM t WHERE p = 3 AND id < 100;
    SELECT p, count(*) FROM t GROUP BY p ORDER BY p;"""
SEARCHING_JOINS = """
    CREATE TEMPORARY VIEW v AS SELECT id, pmod(hash(id), 9000) x, string(pmod(hash(id, 1), 99999)) s,
        array(id % 401, id % 307) e, array(id % 31 / 2, id % 17 / 2, id % 7 / 2) p FROM range(0, 1500, 1, 4);
    CREATE TEMPORARY VIEW a AS SELECT * FROM v WHERE id % 3 > 0;
    CREATE TEMPORARY VIEW b AS SELECT * FROM v WHERE id % 3 = 0;
    SELECT count(*), sum(hash(a.id, b.id)) FROM a JOIN b ON a.x BETWEEN b.x AND b.x + 9;
    SELECT count(*), sum(hash(a.id, b.id)) FROM a FULL JOIN b ON a.x = b.x OR abs(a.id - b.x) < 2;
    SELECT count(*), sum(id) FROM a ANTI JOIN b ON contains(a.s, substr(b.s, 2));
    SELECT count(*), sum(hash(a.id, b.id)) FROM a LEFT JOIN b ON arrays_overlap(a.e, b.e);
    SELECT count(*), sum(hash(a.id, b.id)) FROM a JOIN b ON levenshtein(a.s, b.s) < 2;
    SELECT count(*), sum(hash(a.id, b.id)) FROM a JOIN b ON pow(a.x - b.x, 2) + pow(a.id - b.id, 2) < 2500;
    SELECT sum(hash(*)) FROM (SELECT a.id, count(*), sum(b.id) FROM a JOIN b ON b.x < a.x GROUP BY a.id);
    SELECT sum(hash(*)) FROM (
        SELECT a.id i, b.id j, row_number() OVER (
            PARTITION BY a.id ORDER BY aggregate(zip_with(a.p, b.p, (x, y) -> x * y), 0D, (s, x) -> s + x), b.id) r
        FROM a, b) WHERE r <= 3;"""


@pytest.fixture
def store(seaweed):
    return seaweed


def submit(firesteel, job, *arguments, **options):
    start = "import os\nfrom pyspark.sql import SparkSession, functions as F\n"
    (firesteel.folder / "job.py").write_text(start + textwrap.dedent(job))
    result = firesteel.run("submit", *RAY, *arguments, "job.py", **options)
    assert result.returncode == 0, result.stderr
    return result


def traffic(lines):
    return [tuple(map(float, found)) for found in TRAFFIC.findall("\n".join(lines))]


@pytest.mark.parametrize("spill", ["needed", "always"])
def test_sql_gives_what_threads_give(ray, firesteel, spill):
    expected = firesteel.sql(f"{TABLE} {QUERIES} DROP TABLE t")
    assert firesteel.sql(f"{TABLE} {QUERIES}", *RAY, "--conf", f"spark.firesteel.spill={spill}") == expected
    assert not list(firesteel.warehouse.rglob(".attempts"))


@pytest.mark.parametrize("spill", ["needed", "always"])
def test_joins_by_index_give_what_a_nested_loop_on_threads_gives(ray, firesteel, spill):
    expected = firesteel.sql(SEARCHING_JOINS, "--conf", "spark.firesteel.joinIndex=never")
    settings = ("--conf", "spark.firesteel.joinIndex=always", "--conf", f"spark.firesteel.spill={spill}")
    assert firesteel.sql(SEARCHING_JOINS, *RAY, *settings) == expected


def test_a_warehouse_in_a_bucket(ray, client):  # noqa: F811
    assert "SignatureDoesNotMatch" in client.error(TABLE, *RAY, *conf(secret_key="wrong"))
    expected = client.sql(f"{TABLE} {QUERIES} DROP TABLE t")
    assert client.sql(f"{TABLE} {QUERIES}", *RAY) == expected
    assert not client.leftovers()


def test_a_client_address_reaches_the_cluster(ray, firesteel, monkeypatch):
    monkeypatch.delenv("RAY_ADDRESS")
    expected = firesteel.sql(f"{TABLE} {QUERIES} DROP TABLE t")
    assert firesteel.sql(f"{TABLE} {QUERIES}", "--master", f"ray://127.0.0.1:{ray.client_port}") == expected


def test_a_client_whose_server_dies_as_it_starts_asks_for_another(ray, firesteel, monkeypatch):
    monkeypatch.delenv("RAY_ADDRESS")
    earlier, master = ray.client_servers(), f"ray://127.0.0.1:{ray.client_port}"
    with ThreadPoolExecutor() as pool:
        rows = pool.submit(firesteel.sql, "SELECT sum(id) FROM range(0, 4, 1, 2)", "--master", master)
        while not (started := ray.client_servers() - earlier):
            assert not rows.done(), rows.result()
            time.sleep(0.01)
        os.kill(started.pop(), signal.SIGKILL)
        assert rows.result() == ["6"]


def test_sql_tasks_run_on_both_nodes(ray, firesteel):
    script = (
        "SELECT DISTINCT * FROM (SELECT TRANSFORM(id) USING 'sleep 1; printenv NODE' AS node FROM range(0, 2, 1, 2))"
    )
    assert sorted(firesteel.sql(script, *RAY)) == ["head", "worker"]


def test_each_shuffled_block_goes_to_one_task(ray, firesteel):
    query = "SELECT sum(id) FROM (SELECT /*+ REPARTITION(8, id) */ id FROM range(0, 4000000, 1, 4))"
    lines = firesteel.sql(f"EXPLAIN ANALYZE {query}", *RAY)
    tasks, _, read, _ = traffic(lines)[1]
    assert tasks == 2 and read == pytest.approx(32, rel=0.02)
    assert re.search(r"Range .*\[4000000 rows, [\d.]+ ms, 4 partitions", "\n".join(lines))


def test_tasks_go_to_the_node_that_holds_their_cache(ray, firesteel):
    scan = "EXPLAIN ANALYZE SELECT max(s) FROM c;"
    lines = firesteel.sql(f"CACHE TABLE c AS SELECT md5(string(id)) s FROM range(0, 2000000, 1, 4); {scan * 5}", *RAY)
    scans = traffic(lines)[::2]
    assert all(read == pytest.approx(72, rel=0.02) for _, _, read, _ in scans)
    # Ray moves a task whose node looks busy, as one that has just finished another may.
    assert sum(foreign == 0 and nodes == 2 for _, nodes, _, foreign in scans) >= 3


def test_blocks_stay_out_of_the_drivers_memory(ray, firesteel):
    rows = "SELECT /*+ REPARTITION(4, id) */ id FROM range(0, 20000000, 1, 4)"
    memory = ("--driver-memory", "32m", "--conf", f"spark.local.dir={firesteel.folder / 'spill'}")
    assert firesteel.sql(f"CACHE TABLE c AS {rows}; SELECT count(*), max(id) FROM c", *RAY, *memory) == [
        "20000000\t19999999"
    ]
    assert not (firesteel.folder / "spill").exists()


def test_errors_and_warnings_come_back(ray, firesteel):
    failing = "SELECT int(if(id % 10 = 7, concat('x', id), '1')) FROM range(0, 20, 1, 2)"
    error = firesteel.error(failing, *RAY)
    assert "'x7'" in error and error.endswith(firesteel.error(failing))
    write = (
        "SET spark.firesteel.strict=false; "
        "CREATE TABLE h (s STRING) STORED AS TEXTFILE; INSERT INTO h SELECT concat('a\\n', id) FROM range(0, 8, 1, 4)"
    )
    warnings = re.findall("Warning: .*", firesteel.attempt(write, *RAY).stderr)
    assert len(warnings) == 1 and warnings == re.findall(
        "Warning: .*", firesteel.attempt(f"DROP TABLE h; {write}").stderr
    )


def test_the_report_has_the_figures_of_tasks(ray, firesteel):
    firesteel.sql("SELECT count(*) FROM range(0, 54321, 1, 6) WHERE id % 2 = 0", *RAY, "--report", "run.html")
    page = (firesteel.folder / "run.html").read_text()
    assert '"rows":54321' in page and '"rows":27161' in page and '{"partition":5,' in page


def test_an_interrupt_stops_the_tasks(ray, firesteel):
    script = "SELECT TRANSFORM(id) USING 'echo $$ > {0}/$NODE.pid; exec sleep 600' AS s FROM range(0, 2, 1, 2)"
    command = [firesteel.program, "sql", *RAY, "-e", script.format(firesteel.folder)]
    with subprocess.Popen(command, cwd=firesteel.folder, stderr=subprocess.PIPE, text=True) as job:
        while len(pids := [path.read_text() for path in firesteel.folder.glob("*.pid")]) < 2 or not all(pids):
            assert job.poll() is None
            time.sleep(0.1)
        job.send_signal(signal.SIGINT)
        assert "OPERATION_CANCELED" in job.communicate()[1]
    assert not [pid for pid in pids if os.path.exists(f"/proc/{int(pid)}")]


def test_python_runs_on_both_nodes(ray, firesteel):
    """With the job's temporary folder on a disk that the worker does not have."""
    (firesteel.folder / "lib").mkdir()
    (firesteel.folder / "lib" / "helper.py").write_text("def twice(x):\n    return 2 * x\n")
    (firesteel.folder / "note.txt").write_text("noted")
    job = """
        import json, time, pandas
        from pyspark import SparkFiles
        spark = SparkSession.builder.master("local[1]").getOrCreate()
        sc = spark.sparkContext
        shared, total = sc.broadcast({"k": 5}), sc.accumulator(0)

        def where(x):
            import helper
            time.sleep(0.2)
            total.add(x)
            return f"{os.environ['NODE']} {open(SparkFiles.get('note.txt')).read()} {helper.twice(shared.value['k'])}"

        @F.pandas_udf("long")
        def plus(ids: pandas.Series) -> pandas.Series:
            return ids + 1

        pairs = sc.parallelize(range(1000), 7).map(lambda x: (x % 3, x)).cache()
        try:
            sc.parallelize([0]).map(lambda x: 1 // x).collect()
        except Exception as error:
            failure = str(error)
        print(json.dumps([
            sc.master, sc.defaultParallelism,
            sorted(set(sc.parallelize(range(8), 8).map(where).collect())),
            sorted({row[0] for row in spark.range(0, 8, 1, 2).select(F.udf(where)("id")).collect()}),
            total.value,
            spark.range(100).select(F.sum(plus("id"))).first()[0],
            sorted(pairs.reduceByKey(max).join(pairs.mapValues(lambda _: 1).reduceByKey(int.__add__)).collect()),
            pairs.cartesian(sc.parallelize("ab")).count(),
            pairs.toDF(["k", "v"]).groupBy("k").count().rdd.map(tuple).sortByKey().collect(),
            "ZeroDivisionError" in failure and "job.py" in failure,
        ]))
    """
    files = ("--py-files", "lib/helper.py", "--files", "note.txt")
    result = submit(firesteel, job, *files, env=os.environ | {"TMPDIR": str(ray.unshared)})
    places = ["head noted 10", "worker noted 10"]
    joined, counts = [[0, [999, 334]], [1, [997, 333]], [2, [998, 333]]], [[0, 334], [1, 333], [2, 333]]
    assert json.loads(result.stdout) == ["ray", 2, places, places, 56, 5050, joined, 2000, counts, True]
    assert "The job's own master, local[1], is not used" in result.stderr
    assert not os.listdir(f"/proc/{ray.nodes['worker'].process.pid}/root{ray.unshared}")


def test_a_session_and_a_server_take_the_master(ray, firesteel):
    node = "udf(lambda: time.sleep(1) or os.environ['NODE'])()"
    nodes = f"sorted(row[0] for row in spark.range(0, 2, 1, 2).select({node}).collect())"
    start = "import os, time, firesteel; from pyspark.sql import SparkSession; from pyspark.sql.functions import udf; "
    port = free_port()

    def run(session):
        variables = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        command = [sys.executable, "-c", f"{start}spark = {session}; print(*{nodes})"]
        return subprocess.run(command, cwd=firesteel.folder, env=variables, stdout=subprocess.PIPE, check=True).stdout

    assert run("firesteel.session({'spark.master': 'ray'})") == b"head worker\n"
    command = [firesteel.program, "connect", *RAY, "--attached", "--port", str(port)]
    with subprocess.Popen(command, cwd=firesteel.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdout.readline()
        assert run(f"SparkSession.builder.remote('sc://127.0.0.1:{port}').getOrCreate()") == b"head worker\n"
    assert server.returncode == 0


def test_a_warehouse_that_a_node_lacks_is_refused_at_once(ray, firesteel):
    warehouse = ("--conf", f"spark.sql.warehouse.dir={ray.unshared}/warehouse")
    result = firesteel.attempt("SET a=b", *RAY, *warehouse)
    assert result.returncode == 1 and not result.stdout and not os.listdir(ray.unshared)
    assert "PATH_NOT_SHARED" in result.stderr and f"{ray.unshared}/warehouse" in result.stderr


def test_a_write_to_a_path_that_a_node_lacks_commits_nothing(ray, firesteel):
    rows = "SELECT TRANSFORM(id) USING 'sleep 1; cat' AS id FROM range(0, 2, 1, 2)"
    target = ray.unshared / "out"
    assert "PATH_NOT_SHARED" in firesteel.error(f"INSERT OVERWRITE DIRECTORY '{target}' USING csv {rows}", *RAY)
    assert not list(ray.unshared.rglob("*.csv"))
    subprocess.run(["find", ray.unshared, "-mindepth", "1", "-delete"], check=True)


def test_nodes_without_the_engine_are_named(ray, firesteel):
    error = firesteel.error("SELECT 1", *RAY, "--conf", f"spark.firesteel.ray.program={firesteel.folder}/bin/firesteel")
    assert "CLUSTER_UNAVAILABLE" in error and f"cannot load {firesteel.folder}/bin/firesteel" in error


def test_a_cluster_that_does_not_answer_is_named(ray, firesteel):
    master = f"ray://127.0.0.1:{free_port()}"
    error = firesteel.error("SELECT 1", "--master", master, "--conf", "spark.firesteel.ray.timeout=3")
    assert "CLUSTER_UNAVAILABLE" in error and master in error


def test_a_time_of_today_on_a_worker_is_written_each_time(ray, firesteel):
    firesteel.sql(f"{TABLE} CREATE TABLE days (day INT) USING parquet")
    write = "INSERT OVERWRITE days SELECT DISTINCT day(timestamp(concat(k % 24, ':00'))) FROM t"
    said = [firesteel.attempt(write, *RAY, silent=False).stderr for _ in range(2)]
    assert "today's date" in said[1]

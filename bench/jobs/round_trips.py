"""Times small queries from the stock client. The server is `sail`, or the path of the firesteel command."""

import subprocess
import sys
import time

from pyspark.sql import SparkSession

SAIL = """
import sys
from pysail.spark import SparkConnectServer
server = SparkConnectServer("127.0.0.1", 0)
server.start()
print("port:%d" % server.listening_address[1], flush=True)
sys.stdin.read()
"""
QUERY = "SELECT id % 3 AS rest, sum(id) FROM range(100) GROUP BY 1 ORDER BY 1"

command = (
    [sys.executable, "-c", SAIL] if sys.argv[1] == "sail" else [sys.argv[1], "connect", "--port", "0", "--attached"]
)
with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
    assert server.stdout
    spark = SparkSession.builder.remote(
        f"sc://127.0.0.1:{int(server.stdout.readline().rpartition(':')[2])}"
    ).getOrCreate()
    print([tuple(row) for row in spark.sql(QUERY).collect()])
    start = time.perf_counter()
    for _ in range(200):
        spark.sql(QUERY).collect()
    print("seconds", time.perf_counter() - start)
    spark.stop()

"""Real Spark as a client of a metastore. It runs in Spark's own environment: spark_server.py PORT URI WAREHOUSE.

A connection brings one statement, and takes its rows or its error as JSON.
"""

import json
import socket
import sys

from pyspark.sql import SparkSession


def answer(session, statement):
    try:
        session._jsparkSession.sessionState().catalog().invalidateAllCachedTables()
        return {"rows": [list(row) for row in session.sql(statement).collect()]}
    except Exception as error:
        return {"error": str(error)}


def main(port, uri, warehouse):
    settings = {
        "spark.ui.enabled": "false",
        "spark.hadoop.hive.metastore.uris": uri,
        "spark.hadoop.hive.exec.dynamic.partition.mode": "nonstrict",
        "spark.sql.warehouse.dir": warehouse,
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.hive.filesourcePartitionFileCacheSize": "0",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    }
    session = SparkSession.builder.master("local[1]").config(map=settings).enableHiveSupport().getOrCreate()
    with socket.create_server(("127.0.0.1", int(port))) as listener:
        while True:
            connection, _ = listener.accept()
            with connection, connection.makefile(encoding="utf-8") as stream:
                if statement := stream.read():
                    connection.sendall(json.dumps(answer(session, statement), default=str).encode())


if __name__ == "__main__":
    main(*sys.argv[1:])

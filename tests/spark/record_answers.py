"""Writes real Spark's answers into SQL scripts, in place of those that they have: `make record SCRIPTS='FILE...'`.

Read the difference before you commit it. A few scripts hold answers that differ from Spark's on purpose, and say so.
"""

import logging
import os
import re
import sys
import tempfile
from pathlib import Path

from pyspark.sql import SparkSession
from sql_script import answer_lines, is_ordered, read

SETTINGS = {
    "spark.master": "local[2]",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.shuffle.partitions": "2",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
}


def condition_of(error):
    """An error that a task raised reaches Python wrapped, with its condition only in the text."""
    own = error.getCondition() if hasattr(error, "getCondition") else None
    wrapped = re.search(r"\[([A-Z_0-9.]+)\] ", str(error))
    return own or (wrapped[1] if wrapped else type(error).__name__)


def answer(session, statement):
    """What `spark-sql` prints for the statement."""
    hive_result = session._jvm.org.apache.spark.sql.execution.HiveResult
    try:
        plan = session._jsparkSession.sql(statement.text.rstrip().removesuffix(";")).queryExecution().executedPlan()
        rows = session._jvm.scala.jdk.javaapi.CollectionConverters.asJava(hive_result.hiveResultString(plan))
        lines = answer_lines(statement, "".join(f"{row}\n" for row in rows))
    except Exception as error:
        return [f"--! {condition_of(error)}"]
    return lines if is_ordered(statement.text) else sorted(lines)


def record(session, path):
    lines = path.read_bytes().decode().split("\n")
    answers = [(statement, answer(session, statement)) for statement in read(path)]
    for statement, new in reversed(answers):
        start = statement.line - 1 + statement.text.count("\n")
        lines[start : start + len(statement.answer)] = new
    path.write_bytes("\n".join(lines).encode())


def empty_catalog(session):
    for database in session.catalog.listDatabases():
        if database.name != "default":
            session.sql(f"DROP DATABASE `{database.name}` CASCADE")
    for view in session.sql("SHOW VIEWS").collect():
        session.sql(f"DROP VIEW `{view.viewName}`")
    for table in session.sql("SHOW TABLES").collect():
        session.sql(f"DROP TABLE `{table.tableName}`")
    for function in session.sql("SHOW USER FUNCTIONS").collect():
        session.sql(f"DROP FUNCTION {function.function}")


def main():
    paths = [Path(argument).resolve() for argument in sys.argv[1:]]
    os.environ |= {"TZ": "UTC", "SPARK_LOCAL_IP": "127.0.0.1"}
    logging.disable(logging.CRITICAL)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        spark = SparkSession.builder.config(map=SETTINGS).enableHiveSupport().getOrCreate()
        spark.sparkContext.setLogLevel("OFF")
        for path in paths:
            session = spark.newSession()
            # Values are printed with the settings of the active session.
            session._jvm.org.apache.spark.sql.classic.SparkSession.setActiveSession(session._jsparkSession)
            record(session, path)
            empty_catalog(spark)
        spark.stop()


if __name__ == "__main__":
    main()

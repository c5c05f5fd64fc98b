"""Loading `lineitem` from CSV and from JSON into Parquet, and taking fields out of JSON in a column."""

from pathlib import Path

import duckdb

from bench import inputs
from bench.job import Job, Settings, duckdb_literal, on_duckdb, on_firesteel, spark_literal

# Every column is in the answer, and it is computed from the Parquet files that the load wrote.
SUMMARY = """
    SELECT count(*), sum(l_orderkey + l_partkey + l_suppkey + l_linenumber),
           sum(l_quantity + l_extendedprice + l_discount + l_tax), max(l_shipdate), max(l_commitdate),
           max(l_receiptdate), max(l_returnflag), max(l_linestatus), max(l_shipinstruct), max(l_shipmode),
           max(l_comment)
    FROM {}"""
EXTRACTION = """
    SELECT {0}(line, '$.l_shipmode') AS mode, count(*), sum(CAST({0}(line, '$.l_orderkey') AS BIGINT))
    FROM documents GROUP BY 1 ORDER BY 1"""


def derived(source: Path, name: str, query: str, options: str) -> Path:
    """A file that DuckDB makes from `source` when it is first needed."""
    path = source.parent.with_name(f"{source.parent.name}-text") / name
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        unfinished = path.with_suffix(".unfinished")
        select = query.format(duckdb_literal(source))
        duckdb.execute(f"COPY ({select}) TO {duckdb_literal(unfinished)} ({options})")
        unfinished.rename(path)
    return path


def load(lineitem: Path, form: str, partitioned: bool = False) -> Job:
    path = derived(lineitem, f"lineitem.{form}", "FROM {}", f"FORMAT {form}")
    columns = [row[:2] for row in duckdb.execute(f"DESCRIBE FROM {duckdb_literal(lineitem)}").fetchall()]
    declared = ", ".join(f"{name} {kind.replace('VARCHAR', 'STRING')}" for name, kind in columns)
    year = ", year(l_shipdate) AS yr" * partitioned
    ours = f"""
        CREATE TEMPORARY VIEW raw ({declared}) USING {form} OPTIONS (path {spark_literal(path)}, header 'true');
        CREATE TABLE loaded USING parquet {"PARTITIONED BY (yr)" * partitioned} AS SELECT *{year} FROM raw;
        {SUMMARY.format("loaded")}"""
    layout = "header = true" if form == "csv" else "format = 'newline_delimited'"
    rows = f"read_{form}({duckdb_literal(path)}, columns = {dict(columns)}, auto_detect = false, {layout})"
    theirs = f"""
        COPY (SELECT *{year} FROM {rows}) TO '${{out}}/loaded' (FORMAT parquet{", PARTITION_BY (yr)" * partitioned});
        {SUMMARY.format("read_parquet('${out}/loaded" + "/*/*" * partitioned + "')")}"""
    name = f"{form}_to_partitions" if partitioned else f"{form}_load"
    return Job(name, on_firesteel(ours, {}), on_duckdb(theirs, {}))


def extraction(lineitem: Path) -> Job:
    query = "SELECT CAST(to_json(item) AS VARCHAR) AS line FROM {} item"
    tables = {"documents": derived(lineitem, "documents.parquet", query, "FORMAT parquet")}
    return Job(
        "json_extract",
        on_firesteel(EXTRACTION.format("get_json_object"), tables),
        on_duckdb(EXTRACTION.format("json_extract_string"), tables),
    )


def text_loads(settings: Settings) -> list[Job]:
    lineitem = inputs.tables(settings, "tpch")["lineitem"]
    return [
        load(lineitem, "csv"),
        load(lineitem, "csv", partitioned=True),
        load(lineitem, "json"),
        extraction(lineitem),
    ]

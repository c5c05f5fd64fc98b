"""The table that the functions read, which DuckDB writes as a Parquet file when it is first needed."""

from pathlib import Path

import duckdb

from bench.job import Settings, duckdb_literal

# `pick` gives a whole number below `count`, the same for the same row and salt.
MACROS = """
    CREATE MACRO pick(id, salt, count) AS CAST(hash(hash(id) // 64 + salt) % count AS BIGINT);
    CREATE MACRO spell(n) AS
        substr('etaoinshrdlucmfwypvbgkqjxzetaoinshrdlu', 1 + n % 29, 2 + n % 7) || chr(97 + (n % 26)::INT)"""

COLUMNS = {
    "id": "id",
    "team": "pick(id, 0, 1000)::INT",  # the groups of aggregates, and the partitions of windows
    "flag": "pick(id, 1, 2) = 0",
    "flag2": "pick(id, 2, 3) = 0",
    "small": "1 + pick(id, 3, 12)::INT",
    "small2": "1 + pick(id, 4, 12)::INT",
    "whole": "pick(id, 5, 2000000)::INT - 1000000",
    "big": "1 + pick(id, 6, 2000000000)",
    "big2": "1 + pick(id, 7, 1000000)",
    "sparse": "CASE WHEN pick(id, 8, 4) > 0 THEN pick(id, 9, 1000000) END",
    "unit": "(1 + pick(id, 10, 999999999)) / 1000000000",  # between 0 and 1
    "amount": "1 + pick(id, 11, 999999999) / 10000000",  # between 1 and 101
    "price": "((1 + pick(id, 12, 10000000)) / 100)::DECIMAL(12, 2)",
    "price2": "((1 + pick(id, 13, 100000)) / 100)::DECIMAL(12, 2)",
    "money": "((1 + pick(id, 14, 1000000000000)) / 1000)::DECIMAL(38, 18)",
    "date1": "DATE '1990-01-01' + pick(id, 15, 15000)::INT",
    "date2": "DATE '1990-01-01' + pick(id, 16, 15000)::INT",
    "ntz": "make_timestamp(900000000000000 + pick(id, 17, 900000000000000))",
    "ntz2": "make_timestamp(900000000000000 + pick(id, 18, 900000000000000))",
    "ts": "ntz::TIMESTAMPTZ",
    "ts2": "ntz2::TIMESTAMPTZ",
    "word": "spell(pick(id, 19, 99991)) || pick(id, 20, 1000)",
    "word2": "spell(pick(id, 21, 99991))",
    "phrase": "concat_ws(' ', spell(pick(id, 22, 99991)), word2, upper(spell(pick(id, 23, 99991))), word, 'of', small)",
    "accented": "replace(replace(phrase, 'e', 'é'), 'o', 'ø')",
    "bytes": "encode(phrase)",
    "numeral": "whole::VARCHAR",
    "decimal_text": "price::VARCHAR",
    "date_text": "date1::VARCHAR",
    "time_text": "strftime(ntz, '%Y-%m-%d %H:%M:%S')",
    "url": "concat('https://', word2, '.example.org/', word, '?q=', word2, '%20', small)",
    "json_text": """concat('{"id":', big2, ',"name":"', word, '","size":[', small, ',', small2, '],"at":{"x":1.5}}')""",
    "numbers": "[pick(id, 24, 50), pick(id, 25, 50), small, small2, big2, 7, team][1 : 2 + small % 6]",
    "numbers2": "[pick(id, 26, 50), small2, 9, team][1 : 1 + small2 % 4]",
    "words": "string_split(phrase, ' ')",
    "lookup": "MAP {'first': big2, word2: small, 'last one': small2}",
    "record": "{'name': word, 'size': big2}",
}


def table(settings: Settings, rows: int) -> Path:
    path = settings.data / "functions" / f"{rows}.parquet"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        unfinished = path.with_suffix(".unfinished")
        columns = ", ".join(f'{value} AS "{name}"' for name, value in COLUMNS.items())
        query = f"SELECT {columns} FROM range({rows}) rows(id)"
        with duckdb.connect() as connection:
            connection.execute(f"SET TimeZone = 'UTC'; {MACROS}")
            connection.execute(f"COPY ({query}) TO {duckdb_literal(unfinished)} (FORMAT parquet)")
        unfinished.rename(path)
    return path

"""The suite's tables, which DuckDB writes as Parquet files when they are first needed."""

from pathlib import Path

import duckdb

from bench.job import Settings, duckdb_literal

# `pick` gives a whole number below `count`, the same for the same row and salt.
MACROS = """
    CREATE MACRO pick(id, salt, count) AS CAST(hash(concat(id, ':', salt)) % count AS BIGINT);
    CREATE MACRO word(id) AS array_to_string([chr(97 + pick(id, n, 26)::INT) FOR n IN range(5 + id % 5)], '');
    CREATE MACRO moment(seconds) AS TIMESTAMP '2025-01-01' + to_seconds(seconds)"""

# The number of rows, and the columns after `id`.
TABLES = {
    "requests": (1_000_000, "pick(id, 1, 4000000000) address, pick(id, 2, 9999999)::VARCHAR phone"),
    "networks": (100_000, "id * 40000 first_address, id * 40000 + pick(id, 3, 40000) last_address"),
    "bookings": (
        150_000,
        "moment(pick(id, 4, 30000000)) arrives, arrives + to_seconds(pick(id, 5, 900)) leaves, pick(id, 6, 20) room",
    ),
    "trades": (500_000, "pick(id, 7, 50) symbol, moment(pick(id, 8, 400000)) traded, pick(id, 9, 100) amount"),
    "quotes": (20_000, "id % 50 symbol, moment(id * 20) quoted, moment(id * 20 + 1000) expires, pick(id, 10, 999) bid"),
    "people": (
        15_000,
        "word(pick(id, 11, 90000)) || '@example.org' email, pick(id, 12, 90000) card, pick(id, 13, 900000) salary, "
        "word(pick(id, 14, 300)) || ' ' || word(pick(id, 15, 300) + 300) full_name",
    ),
    "posts": (
        20_000,
        "array_to_string([word(pick(id, i, 30000)) FOR i IN range(15)], ' ') body, "
        "list_distinct([pick(id, i, 600) FOR i IN range(8)]) tags",
    ),
    "terms": (1000, "word(id * 30) term, (1000 + id * 7)::VARCHAR dial_code"),
    "places": (20_000, "pick(id, 16, 1000000) / 100 east, pick(id, 17, 1000000) / 100 north"),
    # Products of these numbers add up exactly in any order, even as FLOATs, so that all engines agree.
    "vectors": (20_000, "[(pick(id, i, 256) - 128) / 64 FOR i IN range(128)] doubles, doubles::FLOAT[] floats"),
}
# The values spread with the number of rows, so a row has as many matches at any size.
GROWING_COLUMNS = """
    pick(id, {salt}, 10 * {rows}) x, x + pick(id, {salt} + 1, 20) y, pick(id, {salt} + 2, 4) k,
    pick(id, {salt} + 3, 10 * {rows}) z, pick(id, {salt} + 4, 1000000) / 1000000 * sqrt({rows}) east,
    pick(id, {salt} + 5, 1000000) / 1000000 * sqrt({rows}) north"""


def generated(settings: Settings, name: str, rows: int, columns: str) -> Path:
    path = settings.data / "products" / f"{name}-{rows}.parquet"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        unfinished = path.with_suffix(".unfinished")
        with duckdb.connect() as connection:
            connection.execute(MACROS)
            select = f"SELECT id, {columns} FROM range({rows}) t(id)"
            connection.execute(f"COPY ({select}) TO {duckdb_literal(unfinished)} (FORMAT parquet)")
        unfinished.rename(path)
    return path


def tables(settings: Settings) -> dict[str, Path]:
    return {name: generated(settings, name, rows, columns) for name, (rows, columns) in TABLES.items()}


def growing_tables(settings: Settings, rows: int) -> dict[str, Path]:
    return {
        name: generated(settings, name, rows, GROWING_COLUMNS.format(rows=rows, salt=salt))
        for name, salt in (("a", 100), ("b", 200))
    }

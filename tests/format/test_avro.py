"""Avro files that other programs wrote, and that they must be able to read."""

import datetime
import decimal
import io
import json

import fastavro
import pyarrow.parquet as pq
import pytest
from columnar import assert_damage_is_reported, random_table

POINT = {"type": "record", "name": "Point", "fields": [{"name": "x", "type": "float"}]}
FIELDS = {
    "colour": {"type": "enum", "name": "Colour", "symbols": ["RED", "GREEN"]},
    "price": {"type": "fixed", "name": "Price", "size": 4, "logicalType": "decimal", "precision": 6, "scale": 2},
    "seen": {"type": "long", "logicalType": "timestamp-millis"},
    "size": ["int", "long", "null"],
    "either": ["string", "null", "boolean"],
    "start": POINT,
    "path": {"type": "array", "items": "shop.Point"},
}
SCHEMA = {
    "type": "record",
    "name": "shop.Item",
    "fields": [{"name": name, "type": kind} for name, kind in FIELDS.items()],
}
RECORD = {
    "colour": "GREEN",
    "price": decimal.Decimal("-1.50"),
    "seen": datetime.datetime(2024, 1, 2, 3, 4, 5, 6000, datetime.UTC),
    "size": 7,
    "either": True,
    "start": {"x": 0.5},
    "path": [{"x": 1.0}],
}


def write(path, schema, records, codec="null"):
    with open(path, "wb") as file:
        fastavro.writer(file, schema, records, codec)


@pytest.mark.parametrize("codec", ["null", "deflate", "bzip2"])
def test_reads_each_kind_of_type(firesteel, codec):
    write(firesteel.folder / "items.avro", SCHEMA, [RECORD] * 5000, codec)
    assert firesteel.sql("SELECT *, count(*) FROM avro.`items.avro` GROUP BY ALL") == [
        'GREEN\t-1.50\t2024-01-02 03:04:05.006\t7\t{"member0":null,"member1":true}\t{"x":0.5}\t[{"x":1.0}]\t5000'
    ]


def test_declared_columns_are_matched_by_name_and_widened(firesteel):
    write(firesteel.folder / "items.avro", SCHEMA, [RECORD])
    view = "CREATE TEMPORARY VIEW v ({}) USING avro OPTIONS (path 'items.avro'); SELECT * FROM v"
    assert firesteel.sql(view.format("SIZE DOUBLE, added INT, price DECIMAL(20,3)")) == ["7.0\tNULL\t-1.500"]
    assert "AVRO_INCOMPATIBLE_READ_TYPE" in firesteel.error(view.format("colour INT"))


def test_a_table_takes_its_columns_from_a_schema(firesteel):
    assert firesteel.sql(f"""
        CREATE TABLE t STORED AS AVRO TBLPROPERTIES ('avro.schema.literal' = '{json.dumps(POINT)}');
        INSERT INTO t VALUES (1.5); SELECT x FROM t""") == ["1.5"]


def test_a_schema_that_holds_itself_is_refused(firesteel):
    schema = {"type": "record", "name": "Link", "fields": [{"name": "next", "type": ["null", "Link"]}]}
    write(firesteel.folder / "links.avro", schema, [{"next": None}])
    assert "is recursive" in firesteel.error("SELECT * FROM avro.`links.avro`")


def test_others_read_what_is_written(firesteel):
    table = random_table(5, 500).drop_columns(["single", "real", "records"])
    pq.write_table(table, firesteel.folder / "in.parquet")
    firesteel.sql("CREATE TABLE t USING avro OPTIONS (compression 'deflate') AS SELECT * FROM parquet.`in.parquet`")
    (path,) = firesteel.warehouse.glob("t/*.avro")
    with open(path, "rb") as file:
        assert list(fastavro.reader(file)) == table.to_pylist(maps_as_pydicts="strict")


def test_damage_is_reported(firesteel):
    write(firesteel.folder / "items.avro", SCHEMA, [RECORD] * 200)
    assert_damage_is_reported(firesteel, firesteel.folder / "items.avro", "SELECT * FROM avro.`items.avro`", 1, 40)


def test_single_values_agree_with_another_library(firesteel):
    encoded = io.BytesIO()
    fastavro.schemaless_writer(encoded, SCHEMA, RECORD)
    data, schema = encoded.getvalue().hex().upper(), json.dumps(SCHEMA)
    item = f"from_avro(X'{data}', '{schema}')"
    (row,) = firesteel.sql(f"SELECT {item}.price, {item}.path, hex(to_avro({item}, '{schema}'))")
    price, path, again = row.split("\t")
    assert (price, path) == ("-1.50", '[{"x":1.0}]')
    assert fastavro.schemaless_reader(io.BytesIO(bytes.fromhex(again)), SCHEMA) == RECORD
    assert firesteel.sql(
        f"""SELECT hex(to_avro(1)), hex(to_avro(a)), hex(to_avro(struct('x', 1.5))), from_avro(X'02', '"int"'),
                   from_avro(X'09', '{schema}', map('mode', 'PERMISSIVE')).size, schema_of_avro('{json.dumps(POINT)}')
            FROM (SELECT max(id) + 1 a FROM range(1))"""
    ) == ["02\t0002\t02780F\t1\tNULL\tSTRUCT<x: FLOAT NOT NULL>"]
    assert "MALFORMED_AVRO_MESSAGE" in firesteel.error(f"SELECT from_avro(X'09', '{schema}')")
    assert "AVRO_INCOMPATIBLE_WRITE_TYPE" in firesteel.error("""SELECT to_avro('x', '"int"')""")


def test_the_functions_follow_the_rebase_settings(firesteel):
    schema = """'{"type": "int", "logicalType": "date"}'"""
    round_trip = f"SELECT from_avro(to_avro(DATE '1000-01-01', {schema}), {schema}, map())"
    julian = "SET spark.sql.avro.datetimeRebaseModeIn{}=LEGACY; "
    assert firesteel.sql(julian.format("Write") + round_trip)[-1] == "1000-01-06"
    assert firesteel.sql(julian.format("Write") + julian.format("Read") + round_trip)[-1] == "1000-01-01"
    assert "WRITE_ANCIENT" in firesteel.error("SET spark.sql.avro.datetimeRebaseModeInWrite=EXCEPTION; " + round_trip)

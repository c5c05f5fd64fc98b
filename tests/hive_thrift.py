"""The metastore's wire, for tests that play Hive, a metastore or a proxy between them.

A struct is a dict from field numbers to values. A map is a `Map`.
"""

import json
import socket
import struct

BOOL, BYTE, DOUBLE, I16, I32, I64, STRING, STRUCT, MAP, SET, LIST = 2, 3, 4, 6, 8, 10, 11, 12, 13, 14, 15
NUMBERS = {BOOL: "?", BYTE: "b", DOUBLE: "d", I16: "h", I32: "i", I64: "q"}
CALL, REPLY, EXCEPTION = 0x80010001, 0x80010002, 0x80010003


class Map(dict):
    pass


class Short(int):
    pass


def kind_of(value):
    return {bool: BOOL, Short: I16, int: I32, str: STRING, dict: STRUCT, Map: MAP, list: LIST}[type(value)]


def encode(value):
    kind = kind_of(value)
    if kind in NUMBERS:
        return struct.pack(">" + NUMBERS[kind], value)
    if kind == STRING:
        return encode(len(value.encode())) + value.encode()
    if kind == STRUCT:
        return b"".join(struct.pack(">bh", kind_of(item), key) + encode(item) for key, item in value.items()) + b"\0"
    if kind == MAP:
        return struct.pack(">bbi", STRING, STRING, len(value)) + b"".join(encode(k) + encode(value[k]) for k in value)
    return struct.pack(">bi", kind_of(value[0]) if value else STRING, len(value)) + b"".join(map(encode, value))


def unpack(read, form):
    return struct.unpack(">" + form, read(struct.calcsize(">" + form)))


def decode(read, kind):
    if kind in NUMBERS:
        return unpack(read, NUMBERS[kind])[0]
    if kind == STRING:
        return read(decode(read, I32)).decode()
    if kind == MAP:
        key, value, count = unpack(read, "bbi")
        return Map((decode(read, key), decode(read, value)) for _ in range(count))
    if kind in (LIST, SET):
        item, count = unpack(read, "bi")
        return [decode(read, item) for _ in range(count)]
    fields = {}
    while item := decode(read, BYTE):
        number = decode(read, I16)
        fields[number] = decode(read, item)
    return fields


def read_message(stream):
    """The method, the sequence number, the struct and all of the bytes. Raises EOFError if the stream ends first."""
    taken = bytearray()

    def read(size):
        data = stream.read(size)
        if len(data) < size:
            raise EOFError
        taken.extend(data)
        return data

    _, name, sequence, body = (decode(read, kind) for kind in (I32, STRING, I32, STRUCT))
    return name, sequence, body, bytes(taken)


def message(kind, method, sequence, body):
    return struct.pack(">I", kind) + encode(method) + encode(sequence) + encode(body)


def call(port, method, *arguments):
    with socket.create_connection(("127.0.0.1", port)) as connection, connection.makefile("rb") as stream:
        connection.sendall(message(CALL, method, 1, dict(enumerate(arguments, 1))))
        _, _, result, _ = read_message(stream)
    assert set(result) <= {0}, result
    return result.get(0)


def sample_table(name, columns, parameters, kind="EXTERNAL_TABLE"):
    serde = {2: "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe", 3: Map({"field.delim": ","})}
    listed = [{1: column, 2: spelling} for column, spelling in columns.items()]
    storage = {1: listed, 2: "hdfs://lake/t", 3: "org.apache.hadoop.mapred.TextInputFormat", 6: -1, 7: serde}
    return {1: name, 2: "default", 4: 1, 7: storage, 9: Map(parameters), 11: "SELECT 1 + 1", 12: kind}


SCHEMA = "spark.sql.sources.schema"
CODE = {"name": "Code", "type": "string", "nullable": True, "metadata": {"__CHAR_VARCHAR_TYPE_STRING": "char(2)"}}
COLUMNS = json.dumps({"type": "struct", "fields": [CODE, {"name": "Day", "type": "date", "metadata": {}}]})
SOURCE = {"spark.sql.sources.provider": "csv", "spark.sql.partitionProvider": "catalog"}
SOURCE |= {f"{SCHEMA}.numParts": "2", f"{SCHEMA}.part.0": COLUMNS[:30], f"{SCHEMA}.part.1": COLUMNS[30:]}
SOURCE |= {f"{SCHEMA}.numPartCols": "1", f"{SCHEMA}.partCol.0": "Day"}
SAMPLE_TABLES = {
    "by_hive": sample_table("by_hive", {"a": "map<string, array<struct<`x y`:decimal(5),z:varchar(3)>>>"}, {}),
    "by_spark": sample_table("by_spark", {"col": "array<string>"}, SOURCE),
    "a_view": sample_table("a_view", {"_c0": "int"}, {}, "VIRTUAL_VIEW"),
}

"""A bare Thrift client of the metastore, to do what Hive does and to see what is stored.

A struct is a dict from field numbers to values. A map is a `Map`.
"""

import socket
import struct

BOOL, BYTE, DOUBLE, I16, I32, I64, STRING, STRUCT, MAP, SET, LIST = 2, 3, 4, 6, 8, 10, 11, 12, 13, 14, 15
NUMBERS = {BOOL: "?", BYTE: "b", DOUBLE: "d", I16: "h", I32: "i", I64: "q"}
CALL = 0x80010001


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
    """The method's name, the struct and all of the bytes. Raises EOFError if the stream ends first."""
    taken = bytearray()

    def read(size):
        data = stream.read(size)
        if len(data) < size:
            raise EOFError
        taken.extend(data)
        return data

    _, name, _, body = (decode(read, kind) for kind in (I32, STRING, I32, STRUCT))
    return name, body, bytes(taken)


def call(port, method, *arguments):
    with socket.create_connection(("127.0.0.1", port)) as connection, connection.makefile("rb") as stream:
        connection.sendall(struct.pack(">I", CALL) + encode(method) + encode(1) + encode(dict(enumerate(arguments, 1))))
        _, result, _ = read_message(stream)
    assert set(result) <= {0}, result
    return result.get(0)
